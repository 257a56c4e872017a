//! Reads as much of C++ as it takes to tell where a definition ends, however it is laid out.

use memchr::{memchr2, memchr3};

/// Words, literals, whole preprocessor lines and single marks, without the comments.
#[derive(Clone)]
pub struct Tokens {
    text: &'static str,
    /// Where the last token ended.
    pub end: usize,
    /// Where the next one starts.
    pub start: usize,
}

const IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

pub fn is_word_byte(byte: u8) -> bool {
    IS_IN_WORD[usize::from(byte)]
}

impl Tokens {
    pub fn new(text: &'static str) -> Tokens {
        let mut tokens = Tokens { text, end: 0, start: 0 };
        tokens.move_to(0);
        tokens
    }

    /// The first byte of the next token.
    pub fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.start).copied()
    }

    pub fn next_is(&self, word: &str) -> bool {
        let rest = self.text[self.start..].strip_prefix(word);
        rest.is_some_and(|rest| !rest.bytes().next().is_some_and(is_word_byte))
    }

    /// The text from `start` to the end of the last token.
    pub fn since(&self, start: usize) -> &'static str {
        &self.text[start..self.end]
    }

    /// Goes past the `close` that matches the `open` just read. Most of the runtime is passed in this way, on every
    /// run of the compiler, so it reads only the tokens that could hide a bracket.
    pub fn skip_group(&mut self, open: u8, close: u8) {
        let (bytes, mut at, mut depth) = (self.text.as_bytes(), self.start, 1);
        while depth != 0 {
            let bracket = at + memchr2(open, close, &bytes[at..]).expect("a bracket is closed");
            while let Some(offset) = bytes.get(at..bracket).and_then(|gap| memchr3(b'/', b'"', b'\'', gap)) {
                at = self.end_of_comment(at + offset).unwrap_or_else(|| self.end_of_token(at + offset));
            }
            if at <= bracket {
                depth += if bytes[bracket] == open { 1 } else { -1 };
                at = bracket + 1;
            }
        }
        self.move_to(at);
    }

    fn move_to(&mut self, end: usize) {
        (self.end, self.start) = (end, end);
        while let Some(byte) = self.peek() {
            self.start = match byte {
                ..=b' ' => self.start + 1,
                b'/' => match self.end_of_comment(self.start) {
                    Some(after) => after,
                    None => return,
                },
                _ => return,
            };
        }
    }

    fn end_of_comment(&self, start: usize) -> Option<usize> {
        match &self.text.as_bytes()[start..] {
            [b'/', b'/', ..] => Some(self.find_unescaped(start, b'\n')),
            [b'/', b'*', ..] => Some(start + self.text[start + 2..].find("*/")? + 4),
            _ => None,
        }
    }

    #[inline]
    fn end_of_token(&self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        match bytes[start] {
            byte if is_word_byte(byte) => {
                start + bytes[start..].iter().take_while(|&&byte| is_word_byte(byte)).count()
            }
            b'#' => self.find_unescaped(start, b'\n'),
            // After a digit it separates thousands.
            b'\'' if start != 0 && bytes[start - 1].is_ascii_hexdigit() => start + 1,
            quote @ (b'"' | b'\'') => self.find_unescaped(start + 1, quote) + 1,
            _ => start + 1,
        }
    }

    /// The position of the first `end` that no backslash escapes.
    fn find_unescaped(&self, mut from: usize, end: u8) -> usize {
        let bytes = self.text.as_bytes();
        loop {
            match memchr2(end, b'\\', &bytes[from..]).map(|offset| from + offset) {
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
        self.peek()?;
        let start = self.start;
        self.move_to(self.end_of_token(start));
        Some(self.since(start))
    }
}

/// The name of a preprocessor line, and what follows it.
pub fn directive(token: &'static str) -> Option<(&'static str, &'static str)> {
    let line = token.strip_prefix('#')?.trim_start();
    let (name, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_alphabetic).count());
    Some((name, rest.trim()))
}
