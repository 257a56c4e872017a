//! Reporting a mistake, and finding the place from which to go on.
//!
//! A mistake halts the input, so the rules that are under way close their nodes in silence. The nearest list of
//! statements, items or members then skips to its next element, which it tells by keywords and indentation.

use nom::Input as _;

use super::hints;
use super::input::Input;
use crate::diagnostic::Diagnostic;

use crate::syntax::ast::StmtKind;
use crate::syntax::errors;
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::{self, *};

/// What a sequence is made of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Boundary {
    Item,
    Statement,
    Case,
    Member,
    /// In `import (…)`.
    Import,
}

impl Boundary {
    pub fn takes_commas(self) -> bool {
        matches!(self, Boundary::Member | Boundary::Import)
    }
}

impl Input<'_> {
    /// Reports a mistake that leaves no doubt about what was meant.
    #[cold]
    pub fn report(self, diagnostic: Diagnostic) {
        if !self.is_halted() {
            self.out().diagnostics.push(diagnostic);
        }
    }

    /// Reports a mistake and halts.
    #[cold]
    pub fn fail(self, diagnostic: Diagnostic) -> Self {
        let is_reported = |token: &Token| token.kind == Invalid;
        let at_end_of_invalid = self.token().kind == End && self.previous().is_some_and(is_reported);
        let last_halt = self.state.mode.last_halt.replace(Some(self.at()));
        let is_repeat = last_halt.is_some_and(|last| self.is_same_statement(last, &diagnostic));
        if !(is_repeat || is_reported(self.token()) || at_end_of_invalid) {
            self.report(diagnostic);
        }
        self.halt()
    }

    /// Whether no line end or `;` parts `error` from the halt at token `last`, of which it is then likely an echo.
    fn is_same_statement(self, last: u32, error: &Diagnostic) -> bool {
        let since = self.state.tokens.get(last as usize..=self.at() as usize).unwrap_or_default();
        let mut between = since
            .iter()
            .take_while(|token| error.span().is_some_and(|cause| token.span.start <= cause.start));
        last == self.at() || between.all(|token| !token.starts_line && token.kind != Semicolon)
    }

    /// Fails because `what` does not come next. At a line end, the line that stops short is at fault.
    #[cold]
    pub fn expected(self, what: &str) -> Self {
        if self.is_halted() || !self.token().starts_line {
            return self.unexpected(what);
        }
        let found = if self.kind() == End { End.description() } else { "the end of the line" };
        self.fail(hints::explain(self, errors::expected(self.gap(), what, found)))
    }

    /// Fails because the next token is not `what`.
    #[cold]
    pub fn unexpected(self, what: &str) -> Self {
        let found = match self.kind() {
            End if self.is_halted() => return self,
            Name | OperatorAssign if self.text().len() < 40 => &format!("`{}`", self.text()),
            kind => kind.description(),
        };
        self.fail(hints::explain(self, errors::expected(self.span(), what, found)))
    }

    /// Fails because the bracket at `open` is not closed here.
    #[cold]
    pub fn unclosed(self, open: Input, close: TokenKind) -> Self {
        if self.is_halted() {
            return self;
        }
        let rest = self.lookahead();
        let end = skip(rest, open.token().indent, |token, _| token.kind == close);
        let closes_later = end.is_none_or(|end| rest[end].kind == close);
        if rest[..end.unwrap_or(0)].iter().any(|token| token.kind == Invalid) {
            self.halt()
        } else if self.kind() == Comma {
            self.expected(close.description())
        } else if closes_later || matches!(self.kind(), CloseParen | CloseBracket) {
            self.expected(&format!("`,` or {}", close.description()))
        } else {
            self.fail(errors::unclosed_bracket(open.span(), open.token().kind, self.gap(), close))
        }
    }

    /// Goes to the `{` that should be next, passing over the rest of a faulty head. Halts if there is none.
    #[inline]
    pub fn seek_body(self) -> Self {
        if self.kind() == OpenBrace { self } else { self.skip_head() }
    }

    #[cold]
    fn skip_head(self) -> Self {
        let halted = self.expected("`{`");
        let input = halted.resume();
        let indent = input.previous().map_or(0, |token| token.indent);
        let body =
            input.take_from(skip(input.lookahead(), indent, |token, _| token.kind == OpenBrace).unwrap_or(0));
        if body.kind() == OpenBrace { body } else { halted }
    }

    /// Goes on at the element after the faulty one that began at `start`.
    #[cold]
    pub fn recover(self, start: Input, boundary: Boundary) -> Self {
        let stuck = self.at() == start.at();
        let mut input = self.resume();
        if stuck && input.kind() != OpenBrace {
            input = input.advance();
        }
        let read = &start.remaining()[..(input.at() - start.at()) as usize];
        let open = read.iter().fold(0, |open, token| bracket_depth(open, token.kind));
        let ends = |token: &Token, depth: i32| {
            let parts = match token.kind {
                Comma => boundary.takes_commas(),
                CloseParen => boundary == Boundary::Import,
                kind => kind == Semicolon,
            };
            let starts_member = token.starts_line && boundary != Boundary::Statement && token.kind == Func;
            (parts || starts_member) && open + depth <= 0
        };
        input = input.take_from(skip(input.remaining(), start.token().indent, ends).unwrap_or(0));
        input.damage(start);
        if boundary == Boundary::Statement {
            // What was skipped may have been a `return`.
            let skipped = input.stmt_since(self, StmtKind::Error).map(|(_, skipped)| skipped);
            input.out().open_statements.extend(skipped);
        }
        if input.kind() == Comma { input.advance() } else { input }
    }

    /// Records that the tree for the text from `start` up to here is a guess.
    pub fn damage(self, start: Input) {
        self.out().damaged.push(self.since(start));
    }
}

/// Counts the tokens up to the end of a statement whose line has `indent`, or to one that `stops`, which is also
/// told how many more brackets are open. What stands between braces is passed over whole.
fn skip(tokens: &[Token], indent: u16, stops: impl Fn(&Token, i32) -> bool) -> Option<usize> {
    let (mut braces, mut brackets) = (0, 0);
    let is_last = |token: &Token| {
        let ends = token.kind == CloseBrace || stops(token, brackets) || starts_element(token, indent);
        let is_last = token.kind == End || (braces == 0 && ends);
        braces += i32::from(token.kind == OpenBrace) - i32::from(token.kind == CloseBrace);
        brackets = bracket_depth(brackets, token.kind);
        is_last
    };
    tokens.iter().position(is_last)
}

fn bracket_depth(depth: i32, kind: TokenKind) -> i32 {
    depth + i32::from(kind.opens()) - i32::from(kind.closes())
}

fn starts_element(token: &Token, indent: u16) -> bool {
    token.starts_line
        && match token.kind {
            Let | Var | Const | If | Loop | Match | Case | Return | Break | Continue | Defer => true,
            CloseParen | CloseBracket | OpenBrace | Dot | Arrow | Else | Elif => false,
            kind => kind.starts_only_item() || token.indent <= indent,
        }
}
