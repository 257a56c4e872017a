//! How far each line is indented.
//!
//! What stands in brackets is one level further in than the line that opens them, however many open there. A line
//! that carries on a statement or a list's element is one level further in than that one's first line.

use super::roles::Role;
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::{self, *};

pub struct Indenter {
    current: Frame,
    /// An `if` or `match` that is a value has a frame too, which lasts until its `choice_end`.
    outer: Vec<Frame>,
}

/// An open bracket, or the file.
#[derive(Clone, Copy)]
struct Frame {
    opener: (TokenKind, Role),
    /// The level of the lines inside.
    inside: usize,
    /// The level of the line on which the latest statement or element began.
    element: usize,
    /// The level of the line that a body would belong to: `element`, or that of a later `func`.
    head: usize,
    /// In the head of an `if` or its kin, where `,` and `;` end no element.
    in_head: bool,
    choice_end: Option<u32>,
}

impl Frame {
    fn new(opener: (TokenKind, Role), inside: usize) -> Frame {
        Frame { opener, inside, element: inside, head: inside, in_head: false, choice_end: None }
    }
}

impl Indenter {
    pub fn new() -> Indenter {
        Indenter { current: Frame::new((OpenBrace, Role::Plain), 0), outer: Vec::new() }
    }

    pub fn in_brackets(&self) -> bool {
        self.current.opener.0 != OpenBrace
    }

    pub fn in_literal(&self) -> bool {
        self.current.opener == (OpenBrace, Role::Postfix)
    }

    /// Whether `token` is the first of a statement, an item, a member or a list's element.
    #[inline]
    pub fn starts_element(&self, token: &Token, previous: (TokenKind, Role)) -> bool {
        match previous {
            (OpenParen | OpenBracket | OpenBrace, _) => true,
            _ if self.current.choice_end.is_some() => false,
            _ if !token.starts_line => matches!(previous.0, Comma | Semicolon) && !self.current.in_head,
            _ if token.kind == OpenBrace && !self.in_brackets() => true,
            (Comma | Semicolon, _) => !self.current.in_head,
            (_, Role::Operand) if self.in_brackets() => matches!(token.kind, Name | Str),
            (_, Role::Operand) => !matches!(token.kind, Dot | Arrow | Assign),
            (_, Role::AttributeEnd) | (PlusPlus | MinusMinus | Break | Continue | Return, _) => true,
            _ => false,
        }
    }

    /// The level of a line that starts with `kind`.
    pub fn level(&self, kind: TokenKind, starts_element: bool) -> usize {
        match kind {
            CloseParen | CloseBracket | CloseBrace => self.current.inside - 1,
            _ if starts_element => self.current.inside,
            OpenBrace | Else | Elif => self.current.head,
            _ => self.current.element + 1,
        }
    }

    /// The level of a comment on a line of its own, before `kind`.
    pub fn comment_level(&self, kind: TokenKind, starts_element: bool) -> usize {
        if kind.closes() || kind == End { self.current.inside } else { self.level(kind, starts_element) }
    }

    /// Takes note of a token that was written on a line at `level`.
    #[inline]
    pub fn pass(&mut self, token: &Token, role: Role, starts_element: bool, level: usize) {
        let kind = token.kind;
        if starts_element {
            (self.current.element, self.current.head) = (level, level);
        }
        if let Role::Choice(end) = role {
            let choice = Frame { element: level, head: level, choice_end: Some(end), ..self.current };
            self.outer.push(std::mem::replace(&mut self.current, choice));
        }
        match kind {
            If | Elif | Loop | Match | Case if role == Role::Plain => self.current.in_head = true,
            Func => self.current.head = level,
            OpenBrace if role == Role::Plain => {
                self.current.in_head = false;
                self.open((kind, role), self.current.head);
            }
            OpenParen | OpenBracket | OpenBrace => self.open((kind, role), level),
            CloseParen | CloseBracket | CloseBrace => self.close(),
            _ => {}
        }
        if self.current.choice_end == Some(token.span.end) {
            self.close();
        }
    }

    fn close(&mut self) {
        self.current = self.outer.pop().unwrap_or(self.current);
    }

    fn open(&mut self, opener: (TokenKind, Role), level: usize) {
        self.outer.push(std::mem::replace(&mut self.current, Frame::new(opener, level + 1)));
    }
}
