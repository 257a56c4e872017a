//! Characters that start no common token. Most are mistakes, and each gets a message that names its likely cause.

use memchr::memchr_iter;
use unicode_ident::is_xid_start;

use super::{Lexer, Read, word_end};
use crate::syntax::errors;
use crate::syntax::token::TokenKind;

impl Lexer<'_> {
    /// `#include`, a name that starts outside ASCII, or a mistake.
    #[cold]
    pub(super) fn unusual(&mut self, at: usize) -> Read {
        let rest = &self.text[at..];
        let Some(first) = rest.chars().next() else { return (None, at) };
        let run_end = |belongs: fn(char) -> bool| at + rest.len() - rest.trim_start_matches(belongs).len();
        match first {
            '#' => self.directive(at),
            '\r' => self.give_up(errors::lone_carriage_return(self.span(at, at + 1))),
            '\0' => {
                // In UTF-16, the letter before it is no token either.
                self.out.tokens.pop_if(|token| token.starts_line);
                self.give_up(errors::nul_byte(self.span(at, at + 1)))
            }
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
    pub(super) fn refuse_direction_overrides(&mut self) {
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
