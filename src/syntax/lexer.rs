//! Splits text into tokens and comments. It finds where a literal ends; `literal` works out its value.

use memchr::{memchr, memchr_iter, memmem};
use unicode_ident::{is_xid_continue, is_xid_start};

use super::errors;
use super::token::{Token, TokenKind};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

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

/// Reads `text`, whose first byte has the offset `start`.
pub fn lex(text: &str, start: u32) -> Lexed {
    let tokens = Vec::with_capacity((text.len() / 3 + 1).min(1 << 22));
    let mut lexer = Lexer { text, start, out: Lexed { tokens, ..Lexed::default() } };
    lexer.refuse_direction_overrides();
    lexer.read_all();
    lexer.out
}

/// The length of the identifier or keyword that `text` starts with, or 0.
pub fn word_len(text: &str) -> usize {
    match text.starts_with(|first| first == '_' || is_xid_start(first)) {
        true => word_end(text, 0),
        false => 0,
    }
}

struct Lexer<'a> {
    text: &'a str,
    start: u32,
    out: Lexed,
}

/// What was read, unless it is no token, and the position after it.
type Read = (Option<TokenKind>, usize);

impl Lexer<'_> {
    fn read_all(&mut self) {
        let text = self.text;
        let mut at = if text.starts_with("#!") { self.comment(0, self.line_end(0)).1 } else { 0 };
        let (mut starts_line, mut line_start, mut indent) = (true, 0, 0);
        while let Some(&byte) = text.as_bytes().get(at) {
            let (kind, end) = match byte {
                b' ' | b'\t' | b'\r' => {
                    at += 1;
                    continue;
                }
                b'\n' => {
                    at += 1;
                    (starts_line, line_start) = (true, at);
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => self.word(at),
                b'0'..=b'9' => self.number(at),
                b'/' if self.byte(at + 1) == b'/' => self.comment(at, self.line_end(at)),
                b'/' if self.byte(at + 1) == b'*' => {
                    let read = self.block_comment(at);
                    starts_line |= text[at..read.1].contains('\n');
                    read
                }
                b'"' | b'\'' => self.quoted(at, byte),
                b'`' => self.raw_string(at),
                b'<' if self.follows_include() => self.angle_path(at),
                _ => match mark(&text.as_bytes()[at..]) {
                    Some((kind, len)) => (Some(kind), at + len),
                    None => self.unusual(at),
                },
            };
            if let Some(kind) = kind {
                if starts_line {
                    indent = u16::try_from(at - line_start).unwrap_or(u16::MAX);
                }
                self.out.tokens.push(Token { kind, starts_line, indent, span: self.span(at, end) });
                starts_line = false;
            }
            at = end;
        }
        let span = self.span(at, at);
        self.out.tokens.push(Token { kind: TokenKind::End, starts_line: true, indent: 0, span });
    }

    #[inline]
    fn word(&self, at: usize) -> Read {
        let end = word_end(self.text, at);
        (Some(TokenKind::of_word(&self.text[at..end])), end)
    }

    /// Takes in any letters that touch the digits, so that `12px` is one wrong number.
    #[inline]
    fn number(&self, at: usize) -> Read {
        let mut end = word_end(self.text, at);
        if matches!(self.byte(at + 1), b'x' | b'o' | b'b') {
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

    fn follows_include(&self) -> bool {
        self.out.tokens.last().is_some_and(|token| token.kind == TokenKind::Include)
    }

    fn angle_path(&mut self, at: usize) -> Read {
        match self.text[at..].find(['>', '\n']) {
            Some(len) if self.byte(at + len) == b'>' => (Some(TokenKind::AnglePath), at + len + 1),
            _ => self.invalid(errors::unclosed_text(self.span(at, at + 1), "path", ">"), self.line_end(at)),
        }
    }

    /// `#include`, a name that starts outside ASCII, or a mistake.
    #[cold]
    fn unusual(&mut self, at: usize) -> Read {
        let rest = &self.text[at..];
        let Some(first) = rest.chars().next() else { return (None, at) };
        let run_end = |belongs: fn(char) -> bool| at + rest.len() - rest.trim_start_matches(belongs).len();
        match first {
            '#' => self.directive(at),
            '\0' => self.give_up(errors::nul_byte(self.span(at, at + 1))),
            '“' | '”' | '„' | '‘' | '’' => self.curly_quoted(at, first),
            _ if is_xid_start(first) => self.word(at),
            _ if is_direction_override(first) => (None, at + first.len_utf8()),
            _ if is_odd_space(first) => {
                let end = run_end(is_odd_space);
                self.out.diagnostics.push(errors::odd_space(self.span(at, end), first));
                (None, end)
            }
            _ => {
                let end = run_end(is_stray).max(at + first.len_utf8());
                self.invalid(errors::stray_character(self.span(at, end), first), end)
            }
        }
    }

    fn directive(&mut self, at: usize) -> Read {
        let end = word_end(self.text, at + 1);
        match &self.text[at..end] {
            "#include" | "#include_once" => (Some(TokenKind::Include), end),
            _ => self.invalid(errors::unknown_directive(self.span(at, end)), self.line_end(at)),
        }
    }

    /// Takes the text up to the matching quote too, as it is not meant as code.
    fn curly_quoted(&mut self, at: usize, quote: char) -> Read {
        let (straight, closers) = match quote {
            '‘' | '’' => ('\'', ['‘', '’', '\'', '\n']),
            _ => ('"', ['“', '”', '"', '\n']),
        };
        let from = at + quote.len_utf8();
        let (inside, end) = match self.text[from..].match_indices(closers).next() {
            Some((len, closer)) if closer != "\n" => (len, from + len + closer.len()),
            _ => (self.line_end(from) - from, self.line_end(from)),
        };
        let mended = format!("{straight}{}{straight}", &self.text[from..from + inside]);
        self.invalid(errors::curly_quote(self.span(at, end), straight, mended), end)
    }

    /// These reorder what an editor shows, so that code can pose as a comment or a string.
    fn refuse_direction_overrides(&mut self) {
        const FIRST_BYTE: u8 = 0xE2;
        let mut reported_up_to = 0;
        for at in memchr_iter(FIRST_BYTE, self.text.as_bytes()) {
            let found = self.text[at..].chars().next().filter(|&found| is_direction_override(found));
            if let Some(found) = found.filter(|_| at >= reported_up_to) {
                let span = self.span(at, at + found.len_utf8());
                self.out.diagnostics.push(errors::direction_override(span, found));
                reported_up_to = self.line_end(at);
            }
        }
    }

    fn invalid(&mut self, diagnostic: Diagnostic, end: usize) -> Read {
        self.out.diagnostics.push(diagnostic);
        (Some(TokenKind::Invalid), end)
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

#[inline]
fn word_end(text: &str, mut at: usize) -> usize {
    while let Some(&byte) = text.as_bytes().get(at) {
        if byte.is_ascii_alphanumeric() || byte == b'_' {
            at += 1;
        } else if byte.is_ascii() {
            break;
        } else {
            return text.len() - text[at..].trim_start_matches(is_xid_continue).len();
        }
    }
    at
}

/// The longest operator or punctuation mark that `text` starts with, and its length.
#[inline]
pub(super) fn mark(text: &[u8]) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    let arithmetic = |kind, len| match text.get(len) {
        Some(b'=') => (OperatorAssign, len + 1),
        _ => (kind, len),
    };
    Some(match (*text.first()?, text.get(1).copied().unwrap_or(0)) {
        (b'(', _) => (OpenParen, 1),
        (b')', _) => (CloseParen, 1),
        (b'[', _) => (OpenBracket, 1),
        (b']', _) => (CloseBracket, 1),
        (b'{', _) => (OpenBrace, 1),
        (b'}', _) => (CloseBrace, 1),
        (b',', _) => (Comma, 1),
        (b';', _) => (Semicolon, 1),
        (b':', _) => (Colon, 1),
        (b'?', _) => (Question, 1),
        (b'~', _) => (Tilde, 1),
        (b'.', b'.') => match text.get(2) {
            Some(b'.') => (Ellipsis, 3),
            Some(b'=') => (DotDotEqual, 3),
            _ => (DotDot, 2),
        },
        (b'.', _) => (Dot, 1),
        (b'=', b'=') => (Equal, 2),
        (b'=', _) => (Assign, 1),
        (b'!', b'=') => (NotEqual, 2),
        (b'!', _) => (Bang, 1),
        (b'+', b'+') => (PlusPlus, 2),
        (b'+', b'%') => arithmetic(PlusPercent, 2),
        (b'+', _) => arithmetic(Plus, 1),
        (b'-', b'-') => (MinusMinus, 2),
        (b'-', b'>') => (Arrow, 2),
        (b'-', b'%') => arithmetic(MinusPercent, 2),
        (b'-', _) => arithmetic(Minus, 1),
        (b'*', b'%') => arithmetic(StarPercent, 2),
        (b'*', _) => arithmetic(Star, 1),
        (b'/', _) => arithmetic(Slash, 1),
        (b'%', _) => arithmetic(Percent, 1),
        (b'^', _) => arithmetic(Caret, 1),
        (b'&', b'&') => (And, 2),
        (b'&', _) => arithmetic(Ampersand, 1),
        (b'|', b'|') => (Or, 2),
        (b'|', _) => arithmetic(Pipe, 1),
        (b'<', b'<') => arithmetic(ShiftLeft, 2),
        (b'<', b'=') => (LessEqual, 2),
        (b'<', _) => (Less, 1),
        (b'>', b'>') => arithmetic(ShiftRight, 2),
        (b'>', b'=') => (GreaterEqual, 2),
        (b'>', _) => (Greater, 1),
        _ => return None,
    })
}

fn is_direction_override(character: char) -> bool {
    matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

fn is_odd_space(character: char) -> bool {
    let invisible = matches!(character, '\u{200B}' | '\u{2060}' | '\u{FEFF}');
    invisible || (character.is_whitespace() && !matches!(character, ' ' | '\t' | '\r' | '\n'))
}

fn is_stray(character: char) -> bool {
    let is_used = character.is_ascii_graphic() || character.is_whitespace() || is_xid_start(character);
    !is_used || matches!(character, '@' | '$' | '\\')
}
