//! Finds the end of a function's body without making tokens of it.

use memchr::memmem;

use super::{IN_WORD, Lexer};

/// The bytes that count, and those that start something in which a brace does not. Curly quotes start with 0xE2.
const NOTABLE: [bool; 256] = {
    let (mut table, mut rest) = ([false; 256], b"{}\n\"'`/#\xE2".as_slice());
    while let [byte, later @ ..] = rest {
        (table[*byte as usize], rest) = (true, later);
    }
    table
};

/// Whether the text starts with a function that has a name, unlike a function literal.
pub fn starts_function(mut text: &[u8]) -> bool {
    let after = |text: &'_ [u8], mark: u8| {
        text.iter().position(|&byte| byte == mark || byte == b'\n').map_or(text.len(), |at| at + 1)
    };
    while text.starts_with(b"[[") {
        let Some(rest) = text[after(text, b']')..].strip_prefix(b"] ") else { return false };
        text = rest;
    }
    match text.strip_prefix(b"export ").unwrap_or(text).strip_prefix(b"func ") {
        Some(method @ [b'(', ..]) => match method[after(method, b')')..] {
            [b' ', first, ..] if IN_WORD[usize::from(first)] => true,
            [b' ', b'=', b'=', ..] | [b' ', b'+' | b'-' | b'*' | b'/' | b'%' | b'<', b'(', ..] => true,
            _ => false,
        },
        Some(&[first, ..]) => IN_WORD[usize::from(first)],
        _ => false,
    }
}

impl Lexer<'_> {
    /// The position after the body whose `{` is at `open`, if it can be read apart from the rest of the file.
    ///
    /// An unindented line inside suggests that a brace is missing, and mending that takes the tokens of whole items.
    /// A local constant has storage of its own, like an item, so it must be seen with them.
    pub fn skip_body(&mut self, open: usize) -> Option<usize> {
        let (comments, mistakes) = (self.out.comments.len(), self.out.diagnostics.len());
        let end = self.matching_brace(open).filter(|_| self.out.diagnostics.len() == mistakes);
        self.out.comments.truncate(comments);
        let ends_word = |at: usize| !IN_WORD[usize::from(self.byte(open + at + "const".len()))];
        end.filter(|&end| !memmem::find_iter(&self.text.as_bytes()[open..end], "const").any(ends_word))
    }

    fn matching_brace(&mut self, mut at: usize) -> Option<usize> {
        let (bytes, mut depth) = (self.text.as_bytes(), 0);
        loop {
            at += bytes[at..].iter().position(|&byte| NOTABLE[usize::from(byte)])?;
            match (bytes[at], self.byte(at + 1)) {
                (b'}', _) if depth == 1 => return Some(at + 1),
                (b'}', _) => depth -= 1,
                (b'{', _) => depth += 1,
                (b'\n', b' ' | b'\t' | b'\r' | b'\n' | b'/') => {}
                (b'\n', b'}') if depth == 1 => {}
                (b'\n', _) => return None,
                (byte, _) => at = self.read(at, byte).1 - 1,
            }
            at += 1;
        }
    }
}
