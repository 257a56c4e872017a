//! Reads as much of C++ as it takes to tell where a definition ends, however it is laid out.

/// Words, literals, whole preprocessor lines and single marks, without the comments.
#[derive(Clone)]
pub struct Tokens {
    text: &'static str,
    /// Where the last token ended.
    pub end: usize,
}

/// The bytes at which skipping a block must stop and look.
const NOTABLE: [bool; 256] = {
    let mut table = [false; 256];
    let (bytes, mut index) = (b"{}/\"'#", 0);
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Tokens {
    pub fn new(text: &'static str) -> Tokens {
        Tokens { text, end: 0 }
    }

    pub fn peek(&self) -> Option<&'static str> {
        self.clone().next()
    }

    /// The text from `start` to the end of the last token.
    pub fn since(&self, start: usize) -> &'static str {
        &self.text[start..self.end]
    }

    /// Goes past the `}` that matches the `{` just read. Most of the runtime is passed in this way.
    pub fn skip_block(&mut self) {
        let mut depth = 1;
        while depth != 0 {
            self.end = self.first_where(self.end, |byte| NOTABLE[usize::from(byte)]);
            match self.next().expect("a block is closed") {
                "{" => depth += 1,
                "}" => depth -= 1,
                _ => {}
            }
        }
    }

    /// Goes past the `close` that matches the `open` just read.
    pub fn skip_group(&mut self, open: &str, close: &str) {
        let mut depth = 1;
        while depth != 0 {
            let token = self.next().expect("a bracket is closed");
            depth += i32::from(token == open) - i32::from(token == close);
        }
    }

    fn first_where(&self, from: usize, stops: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[from..];
        from + rest.iter().position(|&byte| stops(byte)).unwrap_or(rest.len())
    }

    /// The position of the first `end` that no backslash escapes.
    fn find_unescaped(&self, mut from: usize, end: u8) -> usize {
        let bytes = self.text.as_bytes();
        loop {
            match memchr::memchr2(end, b'\\', &bytes[from..]).map(|offset| from + offset) {
                Some(at) if bytes[at] == end => return at,
                Some(at) => from = at + if bytes[at + 1] == b'\r' { 3 } else { 2 },
                None => return bytes.len(),
            }
        }
    }
}

impl Iterator for Tokens {
    type Item = &'static str;

    fn next(&mut self) -> Option<&'static str> {
        let bytes = self.text.as_bytes();
        let mut start = self.end;
        loop {
            start = self.first_where(start, |byte| !byte.is_ascii_whitespace());
            match &bytes[start..] {
                [] => return None,
                [b'/', b'/', ..] => start = self.find_unescaped(start, b'\n'),
                [b'/', b'*', ..] => start += self.text[start + 2..].find("*/")? + 4,
                _ => break,
            }
        }
        self.end = match bytes[start] {
            b'#' => self.find_unescaped(start, b'\n'),
            // After a digit it separates thousands.
            b'\'' if start != 0 && bytes[start - 1].is_ascii_hexdigit() => start + 1,
            quote @ (b'"' | b'\'') => self.find_unescaped(start + 1, quote) + 1,
            byte if is_word_byte(byte) => self.first_where(start, |byte| !is_word_byte(byte)),
            _ => start + 1,
        };
        Some(self.since(start))
    }
}

/// The name of a preprocessor line, and what follows it.
pub fn directive(token: &'static str) -> Option<(&'static str, &'static str)> {
    let line = token.strip_prefix('#')?.trim_start();
    let (name, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_alphabetic).count());
    Some((name, rest.trim()))
}
