//! The pieces that the rules are put together from, beside nom's own.

use nom::Parser;
use nom::combinator::{not, opt};
use nom::multi::separated_list0;
use nom::sequence::{preceded, terminated};

use super::input::{Context, Input, Parse};
use super::recover::Boundary;
use crate::source::Run;
use crate::syntax::ast::{ExprId, IdentId};
use crate::syntax::errors;
use crate::syntax::token::TokenKind::{self, *};

pub const MAX_NESTING: u32 = 200;

pub trait Rule<'a, T>: Parser<Input<'a>, Output = T, Error = ()> {}

impl<'a, T, P: Parser<Input<'a>, Output = T, Error = ()>> Rule<'a, T> for P {}

/// A token that carries on what came before, so not one that starts a new statement's line.
#[inline]
pub fn token<'a>(kind: TokenKind) -> impl Rule<'a, ()> {
    move |input: Input<'a>| match input.kind_on_line() == kind {
        true => Ok((input.advance(), ())),
        false => Err(nom::Err::Error(())),
    }
}

/// A token that may start a line.
#[inline]
pub fn token_anywhere<'a>(kind: TokenKind) -> impl Rule<'a, ()> {
    move |input: Input<'a>| match input.kind() == kind {
        true => Ok((input.advance(), ())),
        false => Err(nom::Err::Error(())),
    }
}

/// A token that has to come next.
#[inline]
pub fn require<'a>(kind: TokenKind) -> impl Rule<'a, ()> {
    move |input: Input<'a>| match input.kind_on_line() == kind {
        true => Ok((input.advance(), ())),
        false => Ok((input.expected(kind.description()), ())),
    }
}

/// `rule`, if `kind` comes next to introduce it.
#[inline]
pub fn after<'a, T>(kind: TokenKind, rule: impl Rule<'a, T>) -> impl Rule<'a, Option<T>> {
    opt(preceded(token(kind), rule))
}

/// Takes the next token as a name.
#[inline]
pub fn word(input: Input<'_>) -> Parse<'_, IdentId> {
    Ok((input.advance(), input.add_ident(input.text(), input.span())))
}

/// A name that has to come next. `_` stands in for one that is missing.
#[inline]
pub fn name(input: Input<'_>) -> Parse<'_, IdentId> {
    match input.kind_on_line() {
        Name => word(input),
        _ => first_name(input.expected("a name")),
    }
}

/// Like [`name`], where it may start a line.
pub fn first_name(input: Input<'_>) -> Parse<'_, IdentId> {
    match input.kind() {
        Name => word(input),
        _ => Ok((input.unexpected("a name"), input.add_ident("_", input.gap()))),
    }
}

#[inline]
pub fn within<'a, T>(context: Context, mut rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    move |input: Input<'a>| {
        let outer = input.state.mode.context.replace(context);
        let result = rule.parse(input);
        input.state.mode.context.set(outer);
        result
    }
}

/// `rule`, one level deeper in an expression, type or pattern.
#[inline]
pub fn nested<'a, T>(mut rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    move |input: Input<'a>| {
        let state = input.state;
        let depth = state.mode.depth.get() + 1;
        state.mode.depth.set(depth);
        let result = rule.parse(reach_depth(input, depth));
        state.mode.depth.set(depth - 1);
        result
    }
}

#[inline]
pub fn reach_depth(input: Input<'_>, depth: u32) -> Input<'_> {
    if depth > MAX_NESTING {
        return input.fail(errors::nested_too_deeply(input.span(), MAX_NESTING));
    }
    input.state.mode.deepest.set(input.state.mode.deepest.get().max(depth));
    input
}

/// `rule` between the bracket `open`, which has to come next, and its partner.
pub fn bracketed<'a, T>(open: TokenKind, rule: impl Rule<'a, T>) -> impl Rule<'a, T> {
    let mut inside = within(Context::Brackets, rule);
    move |start: Input<'a>| {
        let input = if start.kind() == open { start.advance() } else { start.expected(open.description()) };
        let (input, value) = inside.parse(input)?;
        let close = if open == OpenParen { CloseParen } else { CloseBracket };
        Ok((if input.kind() == close { input.advance() } else { input.unclosed(start, close) }, value))
    }
}

/// Elements parted by commas, with perhaps one more at the end, up to a closing bracket.
pub fn commas<'a, T>(element: impl Rule<'a, T>) -> impl Rule<'a, Vec<T>> {
    let closer = |input: Input<'a>| match input.kind() {
        CloseParen | CloseBracket => Ok((input, ())),
        _ if input.is_halted() => Ok((input, ())),
        _ => Err(nom::Err::Error(())),
    };
    terminated(separated_list0(token(Comma), preceded(not(closer), element)), opt(token(Comma)))
}

/// A bracketed list of expressions or types. One that is cut short by a mistake ends in an `Error`.
pub fn expr_list<'a>(open: TokenKind, element: impl Rule<'a, ExprId>) -> impl Rule<'a, Run<ExprId>> {
    let mut list = nested(bracketed(open, commas(element)));
    move |input: Input<'a>| {
        let (input, elements) = list.parse(input)?;
        Ok((input, expr_run(input, elements)))
    }
}

pub fn expr_run(input: Input<'_>, elements: impl IntoIterator<Item = ExprId>) -> Run<ExprId> {
    let rest = input.is_halted().then(|| input.missing());
    input.ast().expr_runs.add(elements.into_iter().chain(rest))
}

/// The members between the `{` that is next and its `}`, and whether a mistake may have hidden some.
pub fn members<'a, T>(mut member: impl Rule<'a, T>) -> impl Rule<'a, (Vec<T>, bool)> {
    move |start: Input<'a>| {
        let mut found = Vec::new();
        let (input, damaged) = braced(start, Boundary::Member, |input| {
            let (rest, value) = member.parse(input)?;
            found.extend((rest.at() > input.at()).then_some(value));
            Ok((rest, ()))
        })?;
        Ok((input, (found, damaged)))
    }
}

/// Calls `element` for each part between the `{` that is next and its `}`. Tells whether any was damaged.
pub fn braced<'a>(
    open: Input<'a>,
    boundary: Boundary,
    element: impl FnMut(Input<'a>) -> Parse<'a, ()>,
) -> Parse<'a, bool> {
    if open.is_halted() {
        return Ok((open, true));
    }
    let (input, damaged) = sequence(open.advance(), CloseBrace, boundary, element)?;
    match input.kind() {
        CloseBrace => Ok((input.advance(), damaged)),
        _ => Ok((input.unclosed(open, CloseBrace), true)),
    }
}

/// Calls `element` for each statement, item or member up to `close`, and recovers from its mistakes.
pub fn sequence<'a>(
    mut input: Input<'a>,
    close: TokenKind,
    boundary: Boundary,
    mut element: impl FnMut(Input<'a>) -> Parse<'a, ()>,
) -> Parse<'a, bool> {
    let outer = input.state.mode.context.replace(Context::Statement);
    let mut damaged = false;
    loop {
        let start = input;
        match input.kind() {
            Semicolon => input = input.advance(),
            kind if kind == close || kind == End => break,
            kind if boundary == Boundary::Import && !matches!(kind, Str | Name) => break,
            _ => {
                input = end_of_element(element(input)?.0, close, boundary);
                if input.is_halted() {
                    input = input.recover(start, boundary);
                    damaged = true;
                }
            }
        }
    }
    input.state.mode.context.set(outer);
    Ok((input, damaged))
}

#[inline]
fn end_of_element(input: Input<'_>, close: TokenKind, boundary: Boundary) -> Input<'_> {
    match input.kind_on_line() {
        End | Semicolon => input,
        Comma if boundary.takes_commas() => input.advance(),
        kind if kind == close => input,
        Case if boundary == Boundary::Case => input,
        _ if boundary.takes_commas() => input.expected("`,` or the end of the line"),
        _ => input.expected("the end of the line"),
    }
}
