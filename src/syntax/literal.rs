//! The values of numbers, chars and strings. Each function takes a whole token and its span.

use std::num::IntErrorKind;

use super::errors;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

pub type Decoded<T> = Result<T, Box<Diagnostic>>;

pub fn integer(text: &str, span: Span) -> Decoded<i128> {
    match text.parse::<u64>() {
        Ok(value) if !has_leading_zero(text) => Ok(value.into()),
        _ => unusual_integer(text, span),
    }
}

fn unusual_integer(text: &str, span: Span) -> Decoded<i128> {
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text),
    };
    match i128::from_str_radix(&digits.replace('_', ""), radix) {
        Ok(_) if has_leading_zero(text) => Err(errors::leading_zero(span, text).into()),
        Ok(value) => Ok(value),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            Err(errors::number_too_large(span, "a 128-bit integer").into())
        }
        Err(_) => Err(errors::malformed_number(span, radix).into()),
    }
}

pub fn float(text: &str, span: Span) -> Decoded<f64> {
    match text.replace('_', "").parse::<f64>() {
        Ok(_) if has_leading_zero(text) => Err(errors::leading_zero(span, text).into()),
        Ok(value) if value.is_finite() => Ok(value),
        Ok(_) => Err(errors::number_too_large(span, "`f64`").into()),
        Err(_) => Err(errors::malformed_number(span, 10).into()),
    }
}

fn has_leading_zero(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9' | b'_', ..])
}

pub fn character(text: &str, span: Span) -> Decoded<u8> {
    match string(text, span)?[..] {
        [byte] if !text.starts_with("'\\u") => Ok(byte),
        _ => Err(errors::not_one_byte(span, &text[1..text.len() - 1]).into()),
    }
}

pub fn string(text: &str, span: Span) -> Decoded<Vec<u8>> {
    let mut reader = StringReader::new(text, span);
    let mut bytes = Vec::with_capacity(reader.rest.len());
    while !reader.rest.is_empty() {
        reader.read_into(&mut bytes)?;
    }
    Ok(bytes)
}

/// Goes through what stands between a literal's quotes, knowing the offset of each part.
pub struct StringReader<'a> {
    pub rest: &'a str,
    end: u32,
    raw: bool,
}

impl<'a> StringReader<'a> {
    pub fn new(text: &'a str, span: Span) -> Self {
        StringReader { rest: &text[1..text.len() - 1], end: span.end - 1, raw: text.starts_with('`') }
    }

    pub fn offset(&self) -> u32 {
        self.end - self.rest.len() as u32
    }

    /// Passes over `len` bytes, and gives their span.
    pub fn skip(&mut self, len: usize) -> Span {
        let start = self.offset();
        self.rest = &self.rest[len..];
        Span::new(start, self.offset())
    }

    /// Reads one escape, or plain text up to the next escape or brace.
    pub fn read_into(&mut self, bytes: &mut Vec<u8>) -> Decoded<()> {
        match self.rest.as_bytes() {
            [b'\\', ..] if !self.raw => return self.escape(bytes),
            [b'\r', b'\n', ..] => _ = self.skip(1),
            rest => {
                let plain = |byte: &&u8| !matches!(byte, b'\\' | b'\r' | b'{' | b'}');
                let len = 1 + rest[1..].iter().take_while(plain).count();
                bytes.extend_from_slice(&rest[..len]);
                self.skip(len);
            }
        }
        Ok(())
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Decoded<()> {
        let letter = self.rest[1..].chars().next().unwrap_or_default();
        let span = self.skip(1 + letter.len_utf8());
        let bad = || errors::bad_escape(span, letter);
        match letter {
            'n' => bytes.push(b'\n'),
            'r' => bytes.push(b'\r'),
            't' => bytes.push(b'\t'),
            '0' => bytes.push(0),
            '\\' | '\'' | '"' => bytes.push(letter as u8),
            'x' => {
                bytes.push(self.rest.get(..2).and_then(hexadecimal).ok_or_else(bad)? as u8);
                self.skip(2);
            }
            'u' => {
                let braced = self.rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
                let (digits, _) = braced.ok_or_else(bad)?;
                let character = hexadecimal(digits).and_then(char::from_u32).ok_or_else(bad)?;
                bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                self.skip(digits.len() + 2);
            }
            _ => return Err(bad().into()),
        }
        Ok(())
    }
}

fn hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}
