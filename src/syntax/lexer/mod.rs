//! Splits text into tokens and comments. It finds where a literal ends; `literal` works out its value.

mod marks;
mod skip;
mod unusual;

use memchr::{memchr, memchr2, memmem};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::errors;
use super::token::{Token, TokenKind};
use crate::diagnostic::{Diagnostic, Messages};
use crate::source::Span;
pub(super) use marks::mark;

#[derive(Debug, Default)]
pub struct Lexed {
    /// The last one is `End`.
    pub tokens: Vec<Token>,
    /// In order. A `#!` line counts as one.
    pub comments: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
    /// An error, such as a comment that is never closed, hides the rest of the text.
    pub cut_short: bool,
}

/// Reads all of `text`, whose first byte has the offset `start`.
pub fn lex(text: &str, start: u32) -> Lexed {
    let mut lexer = Lexer::new(text, start);
    lexer.out.tokens.reserve(text.len() / 2);
    lexer.read_batch(usize::MAX);
    lexer.out
}

/// The length of the identifier or keyword that `text` starts with, or 0.
pub fn word_len(text: &str) -> usize {
    match text.starts_with(|first| first == '_' || is_xid_start(first)) {
        true => word_end(text, 0),
        false => 0,
    }
}

/// Gives the tokens a few items at a time, so that they stay in the processor's cache and their room is used again.
pub struct Lexer<'a> {
    text: &'a str,
    start: u32,
    at: usize,
    /// Whether to give a function's body as one token, where that is sure to be right.
    pub skips_bodies: bool,
    /// The latest batch of tokens, and all else that has been found so far.
    pub out: Lexed,
}

#[derive(Clone, Copy)]
pub struct Batch {
    pub is_last: bool,
    /// Its braces do not balance, or an unindented line stands between two of them.
    pub has_doubtful_braces: bool,
}

/// What was read, unless it is no token, and the position after it.
type Read = (Option<TokenKind>, usize);

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, start: u32) -> Self {
        let mut lexer = Lexer { text, start, at: 0, skips_bodies: false, out: Lexed::default() };
        lexer.refuse_direction_overrides();
        if text.starts_with("#!") {
            lexer.at = lexer.line_comment(0).1;
        }
        lexer
    }

    /// Replaces the tokens with the next ones: at least `enough`, up to the end of an item, and then `End`.
    pub fn read_batch(&mut self, enough: usize) -> Batch {
        let bytes = self.text.as_bytes();
        let (mut at, mut line_start, mut starts_line, mut indent) = (self.at, self.at, true, 0);
        let (mut braces, mut doubtful, mut in_function) = (0, false, false);
        self.out.tokens.clear();
        while let Some(&byte) = bytes.get(at) {
            if matches!(byte, b' ' | b'\n' | b'\t') || (byte == b'\r' && self.is_before_line_feed(at)) {
                at += 1;
                if byte == b'\n' {
                    (starts_line, line_start) = (true, at);
                    at += bytes[at..].iter().take_while(|&&byte| byte == b' ').count();
                }
                continue;
            }
            let (kind, mut end) = self.read(at, byte);
            let Some(mut kind) = kind else {
                if let Some(line_end) = bytes[at..end].iter().rposition(|&byte| byte == b'\n') {
                    (starts_line, line_start) = (true, at + line_end + 1);
                }
                at = end;
                continue;
            };
            if starts_line {
                indent = u16::try_from(at - line_start).unwrap_or(u16::MAX);
                doubtful |= indent == 0 && braces != i32::from(kind == TokenKind::CloseBrace);
                if indent == 0 && braces == 0 && !matches!(byte, b')' | b'{') {
                    if self.out.tokens.len() >= enough && self.is_between_items(kind) {
                        break;
                    }
                    in_function = self.skips_bodies && skip::starts_function(&bytes[at..]);
                } else if braces == 1 {
                    // As under `[[unchecked]] {`.
                    in_function = self.skips_bodies && skip::starts_function(&bytes[at..]);
                }
            }
            in_function &= kind != TokenKind::Assign;
            if byte == b'{'
                && std::mem::take(&mut in_function)
                && let Some(after) = self.skip_body(at)
            {
                (kind, end) = (TokenKind::Body, after);
            }
            braces += i32::from(kind == TokenKind::OpenBrace) - i32::from(kind == TokenKind::CloseBrace);
            self.out.tokens.push(Token { kind, starts_line, indent, span: self.span(at, end) });
            (at, starts_line) = (end + usize::from(self.byte(end) == b' '), false);
        }
        self.out.tokens.push(Token {
            kind: TokenKind::End,
            starts_line: true,
            indent: 0,
            span: self.span(at, at),
        });
        self.at = at;
        Batch { is_last: at == bytes.len(), has_doubtful_braces: doubtful || braces != 0 }
    }

    fn is_between_items(&self, next: TokenKind) -> bool {
        (next == TokenKind::Func || next.starts_only_item())
            && (self.follows(TokenKind::CloseBrace) || self.follows(TokenKind::Body))
    }

    /// A call for each token would be a fifth of the lexer's work.
    #[inline(always)]
    fn read(&mut self, at: usize, first: u8) -> Read {
        match first {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(at),
            b'0'..=b'9' => self.number(at),
            b'/' if self.byte(at + 1) == b'/' => self.line_comment(at),
            b'/' if self.byte(at + 1) == b'*' => self.block_comment(at),
            b'"' | b'\'' => self.quoted(at, first),
            b'`' => self.raw_string(at),
            b'<' if self.follows(TokenKind::Include) => self.angle_path(at),
            _ => match mark(&self.text.as_bytes()[at..]) {
                Some((kind, len)) => (Some(kind), at + len),
                None => self.unusual(at),
            },
        }
    }

    #[inline]
    fn word(&self, at: usize) -> Read {
        let end = word_end(self.text, at);
        (Some(TokenKind::of_word(&self.text.as_bytes()[at..end])), end)
    }

    /// Takes in any letters that touch the digits, so that `12px` is one wrong number.
    fn number(&self, at: usize) -> Read {
        let mut end = word_end(self.text, at);
        // `t.0.1` has two parts, and no float.
        if matches!(self.byte(at + 1), b'x' | b'o' | b'b') || self.follows(TokenKind::Dot) {
            return (Some(TokenKind::Int), end);
        }
        if self.byte(end) == b'.' && self.byte(end + 1).is_ascii_digit() {
            end = word_end(self.text, end + 1);
        }
        if matches!((self.byte(end - 1), self.byte(end)), (b'e' | b'E', b'+' | b'-'))
            && self.byte(end + 1).is_ascii_digit()
        {
            end = word_end(self.text, end + 1);
        }
        let is_float = self.text.as_bytes()[at..end].iter().any(|byte| matches!(byte, b'.' | b'e' | b'E'));
        (Some(if is_float { TokenKind::Float } else { TokenKind::Int }), end)
    }

    fn comment(&mut self, at: usize, end: usize) -> Read {
        self.out.comments.push(self.span(at, end));
        (None, end)
    }

    /// A CR stops it, so that a file with only those for line ends is not taken for one comment.
    fn line_comment(&mut self, at: usize) -> Read {
        let rest = &self.text.as_bytes()[at..];
        self.comment(at, at + memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()))
    }

    fn is_before_line_feed(&self, at: usize) -> bool {
        matches!(self.text.as_bytes()[at + 1..], [] | [b'\n', ..] | [b'\r', b'\n', ..])
    }

    fn block_comment(&mut self, at: usize) -> Read {
        match memmem::find(&self.text.as_bytes()[at + 2..], b"*/") {
            Some(len) => self.comment(at, at + len + 4),
            None => self.give_up(errors::unclosed_text(self.span(at, at + 2), "comment", "*/")),
        }
    }

    fn quoted(&mut self, at: usize, quote: u8) -> Read {
        let mut end = at + 1;
        while end < self.text.len() && self.byte(end) != b'\n' {
            match self.byte(end) {
                b'"' if quote == b'"' => return (Some(TokenKind::Str), end + 1),
                b'\'' if quote == b'\'' => return (Some(TokenKind::Char), end + 1),
                b'\\' if self.byte(end + 1) != b'\n' => end += 2,
                _ => end += 1,
            }
        }
        let end = self.line_end(at);
        self.invalid(errors::unclosed_quote(self.span(at, end), quote), end)
    }

    fn raw_string(&mut self, at: usize) -> Read {
        match memchr(b'`', &self.text.as_bytes()[at + 1..]) {
            Some(len) => (Some(TokenKind::Str), at + len + 2),
            None => self.give_up(errors::unclosed_text(self.span(at, at + 1), "raw string", "`")),
        }
    }

    fn follows(&self, kind: TokenKind) -> bool {
        self.out.tokens.last().is_some_and(|token| token.kind == kind)
    }

    fn angle_path(&mut self, at: usize) -> Read {
        match self.text[at..].find(['>', '\n']) {
            Some(len) if self.byte(at + len) == b'>' => (Some(TokenKind::AnglePath), at + len + 1),
            _ => self.invalid(errors::unclosed_text(self.span(at, at + 1), "path", ">"), self.line_end(at)),
        }
    }

    fn invalid(&mut self, diagnostic: Diagnostic, end: usize) -> Read {
        self.out.diagnostics.push(diagnostic);
        self.out.cut_short |= self.out.diagnostics.len() >= Messages::MOST_ERRORS;
        (Some(TokenKind::Invalid), if self.out.cut_short { self.text.len() } else { end })
    }

    fn give_up(&mut self, diagnostic: Diagnostic) -> Read {
        self.out.cut_short = true;
        self.invalid(diagnostic, self.text.len())
    }

    /// The position of the LF or CRLF that ends the line.
    fn line_end(&self, at: usize) -> usize {
        let rest = &self.text[at..];
        at + rest[..memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())].trim_end_matches('\r').len()
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    fn span(&self, from: usize, to: usize) -> Span {
        Span::new(self.start + from as u32, self.start + to as u32)
    }
}

const IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline]
fn word_end(text: &str, mut at: usize) -> usize {
    while let Some(&byte) = text.as_bytes().get(at) {
        if !IN_WORD[usize::from(byte)] {
            return if byte.is_ascii() { at } else { unicode_word_end(text, at) };
        }
        at += 1;
    }
    at
}

#[cold]
fn unicode_word_end(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches(is_xid_continue).len()
}
