//! Writes the tokens and comments out again, with new white space between them.

use super::indent::Indenter;
use super::roles::{Role, Roles};
use super::{START, spacing};
use crate::source::Span;
use crate::syntax::lexer::Lexed;
use crate::syntax::token::{Token, TokenKind};

const INDENT: &str = "  ";

pub fn print(text: &str, lexed: &Lexed, mut roles: Roles) -> String {
    let mut page =
        Page { text, out: String::with_capacity(text.len()), read: START, level: 0, after_opener: false };
    let (mut indenter, mut comments) = (Indenter::new(), lexed.comments.iter().peekable());
    let start = Token { kind: TokenKind::Semicolon, starts_line: true, indent: 0, span: Span::NONE };
    let mut previous = (&start, Role::Plain);
    for token in &lexed.tokens {
        let role = roles.next(token, previous, indenter.in_brackets());
        let (left, right, in_literal) =
            ((previous.0.kind, previous.1), (token.kind, role), indenter.in_literal());
        let starts_element = indenter.starts_element(token, left);
        let mut space = spacing::between(left, right, in_literal);
        let mut space_before_comment = spacing::wanted_after(left.0, in_literal);
        while let Some(&comment) = comments.next_if(|comment| comment.start < token.span.start) {
            page.comment(comment, space_before_comment, indenter.comment_level(token.kind, starts_element));
            (space, space_before_comment) = (spacing::wanted_before(token.kind, in_literal), true);
        }
        if token.kind == TokenKind::End {
            break;
        }
        page.token(token, space, || indenter.level(token.kind, starts_element));
        indenter.pass(token, role, starts_element, page.level);
        previous = (token, role);
    }
    if !page.out.is_empty() {
        page.out.push('\n');
    }
    page.out
}

struct Page<'a> {
    text: &'a str,
    out: String,
    /// The offset up to which the text has been written.
    read: u32,
    /// The indentation of the line being written.
    level: usize,
    after_opener: bool,
}

impl<'a> Page<'a> {
    #[inline]
    fn token(&mut self, token: &Token, space: bool, level: impl FnOnce() -> usize) {
        let line_ends = if token.starts_line { self.line_ends(token.span) } else { 0 };
        match line_ends {
            0 if space && !self.out.is_empty() => self.out.push(' '),
            0 => {}
            _ => self.new_line(line_ends > 1 && !token.kind.closes(), level()),
        }
        match token.kind {
            TokenKind::Str => self.push_lines(self.slice(token.span)),
            _ => self.out.push_str(self.slice(token.span)),
        }
        (self.read, self.after_opener) = (token.span.end, token.kind.opens());
    }

    fn comment(&mut self, comment: Span, space: bool, level: usize) {
        let text = self.slice(comment);
        match self.line_ends(comment) {
            0 if (space || text.starts_with("//")) && !self.out.is_empty() => self.out.push(' '),
            0 => {}
            line_ends => self.new_line(line_ends > 1, level),
        }
        self.push_lines(text.trim_end_matches([' ', '\t', '\r']));
        (self.read, self.after_opener) = (comment.end, false);
    }

    /// Counts those between what was last written and `next`.
    fn line_ends(&self, next: Span) -> usize {
        self.slice(Span::new(self.read, next.start)).bytes().filter(|&byte| byte == b'\n').count()
    }

    fn new_line(&mut self, blank_line: bool, level: usize) {
        if !self.out.is_empty() {
            self.out.push_str(if blank_line && !self.after_opener { "\n\n" } else { "\n" });
        }
        (0..level).for_each(|_| self.out.push_str(INDENT));
        self.level = level;
    }

    /// Writes text that may span lines. In a raw string, the first CR of CR CR LF is part of the value.
    fn push_lines(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            match line.strip_suffix("\r\n").filter(|line| !line.ends_with('\r')) {
                Some(line) => self.out.extend([line, "\n"]),
                None => self.out.push_str(line),
            }
        }
    }

    #[inline]
    fn slice(&self, span: Span) -> &'a str {
        &self.text[(span.start - START) as usize..(span.end - START) as usize]
    }
}
