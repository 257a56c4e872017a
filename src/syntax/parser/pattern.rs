//! The patterns of `case`, `let` and `loop`.

use nom::Parser;
use nom::combinator::{not, opt};
use nom::multi::many0;
use nom::sequence::preceded;

use super::atom::{literal, name_expr};
use super::combinators::*;
use super::input::{Input, Parse};
use super::types::path;
use crate::source::Run;
use crate::syntax::ast::{ExprId, ExprKind, Pattern, PatternId, PatternKind};
use crate::syntax::errors;
use crate::syntax::operator::UnaryOp;
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::{self, *};

/// One pattern, or several parted by commas.
pub fn alternatives(start: Input<'_>) -> Parse<'_, PatternId> {
    let end = token_anywhere(OpenBrace).or(token(If)).or(token(Assign));
    let others = many0(preceded((token(Comma), not(end)), alternative));
    let (input, (first, others, _)) = (alternative, others, opt(token(Comma))).parse(start)?;
    if others.is_empty() {
        return Ok((input, first));
    }
    let all = input.ast().pattern_runs.add([first].into_iter().chain(others));
    finish(input, start, PatternKind::Alternatives(all))
}

/// The braces after a name may be the body of the case.
fn alternative(start: Input<'_>) -> Parse<'_, PatternId> {
    let takes_braces = || {
        matches!(
            after_pattern(start.remaining()),
            [Token { kind: OpenBrace | Comma | Assign | If | In, .. }, ..]
        )
    };
    pattern_or_name(start, start.kind() == Name && takes_braces())
}

pub fn pattern(start: Input<'_>) -> Parse<'_, PatternId> {
    pattern_or_name(start, true)
}

/// A name or a pattern before the `in` of a loop.
pub fn loop_name(start: Input<'_>) -> Parse<'_, PatternId> {
    if starts_unpacking(start) { pattern(start) } else { new_name(start) }
}

fn new_name(start: Input<'_>) -> Parse<'_, PatternId> {
    let (input, name) = first_name(start)?;
    finish(input, start, PatternKind::New(name))
}

/// Whether a pattern that is more than a name comes next.
#[inline]
pub fn starts_unpacking(input: Input<'_>) -> bool {
    match input.kind() {
        Name => match input.advance().kind_on_line() {
            OpenBrace | OpenParen | Dot => true,
            OpenBracket => {
                let length = input.remaining().len() - after_pattern(input.remaining()).len();
                input.remaining()[length - 1].kind != CloseBracket
            }
            _ => false,
        },
        kind => matches!(kind, OpenParen | OpenBracket | Dot),
    }
}

/// Whether one or two patterns and then `in` come next.
pub fn starts_loop_names(input: Input<'_>) -> bool {
    let rest = match after_pattern(input.remaining()) {
        [Token { kind: Comma, .. }, second @ ..] => after_pattern(second),
        rest => rest,
    };
    matches!(rest, [Token { kind: In, .. }, ..])
}

/// What follows the pattern that `tokens` start with, going by its brackets. It is empty if they hold other things.
fn after_pattern(tokens: &[Token]) -> &[Token] {
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            kind if kind.opens() => depth += 1,
            CloseBrace if depth == 1 => return &tokens[at + 1..],
            kind if kind.closes() && depth > 0 => depth -= 1,
            Name | Dot => {}
            _ if depth == 0 => return &tokens[at..],
            Comma | Colon | Semicolon | DotDot | DotDotEqual | Minus | Star => {}
            Int | Float | Char | Str | True | False | Null => {}
            _ => break,
        }
    }
    &[]
}

fn pattern_or_name(start: Input<'_>, takes_braces: bool) -> Parse<'_, PatternId> {
    let (input, kind) = match start.kind() {
        Dot => (name, payload)
            .map(|(name, payload)| PatternKind::Variant { owner: None, name, payload })
            .parse(start.advance())?,
        OpenParen if start.advance().kind() == CloseParen => {
            (start.advance().expected("a pattern"), PatternKind::Error)
        }
        OpenParen => {
            let (input, parts) = parts(OpenParen, pattern).parse(start)?;
            if let [only] = input.ast()[parts] {
                return Ok((input, only));
            }
            (input, PatternKind::Tuple(parts))
        }
        OpenBracket => parts(OpenBracket, element).map(PatternKind::List).parse(start)?,
        _ => from_value(start, takes_braces)?,
    };
    finish(input, start, kind)
}

fn from_value(start: Input<'_>, takes_braces: bool) -> Parse<'_, PatternKind> {
    let (input, first) = value(start)?;
    let written = input.ast()[first].kind;
    Ok(match (written, input.kind_on_line()) {
        (ExprKind::Name(_) | ExprKind::Member { .. } | ExprKind::Index { .. }, OpenBrace) if takes_braces => {
            let (input, (fields, incomplete)) = nested(members(field)).parse(input)?;
            if incomplete {
                input.damage(start);
            }
            (input, PatternKind::Struct { ty: first, fields: input.ast().pattern_runs.add(fields) })
        }
        (_, dots @ (DotDot | DotDotEqual)) => {
            let range = |end| PatternKind::Range { start: first, end, inclusive: dots == DotDotEqual };
            value.map(range).parse(input.advance())?
        }
        (ExprKind::Member { base, name }, OpenParen) => {
            payload.map(|payload| PatternKind::Variant { owner: Some(base), name, payload }).parse(input)?
        }
        (ExprKind::Name(name), OpenParen) => {
            input.report(errors::variant_without_dot(start.span(), start.text()));
            payload.map(|payload| PatternKind::Variant { owner: None, name, payload }).parse(input)?
        }
        (ExprKind::Error, _) => (input, PatternKind::Error),
        (ExprKind::Name(_), _) => (input, PatternKind::Name(first)),
        _ => (input, PatternKind::Value(first)),
    })
}

/// `name: pattern`, or a name that is both.
fn field(start: Input<'_>) -> Parse<'_, PatternId> {
    if start.kind() == DotDot {
        return finish(start.fail(errors::rest_in_struct(start.span())), start, PatternKind::Error);
    }
    let (input, name) = first_name(start)?;
    let (input, inner) = match input.kind_on_line() {
        Colon => pattern(input.advance())?,
        _ if input.is_halted() => return finish(input, start, PatternKind::Error),
        _ => finish(input, start, PatternKind::Name(name_expr(start)?.1))?,
    };
    finish(input, start, PatternKind::Labelled { name, pattern: inner })
}

/// A pattern in a list, which may be `..` or `rest..`.
fn element(start: Input<'_>) -> Parse<'_, PatternId> {
    let kind = |ahead: usize| start.remaining().get(ahead).map_or(End, |token| token.kind);
    match (kind(0), kind(1), kind(2)) {
        (DotDot, ..) => finish(start.advance(), start, PatternKind::Rest(None)),
        (Name, DotDot, Comma | CloseBracket) => {
            let (input, name) = new_name(start)?;
            finish(input.advance(), start, PatternKind::Rest(Some(name)))
        }
        _ => pattern(start),
    }
}

fn parts<'a>(open: TokenKind, part: impl Rule<'a, PatternId>) -> impl Rule<'a, Run<PatternId>> {
    let mut all = nested(bracketed(open, commas(part)));
    move |input: Input<'a>| all.parse(input).map(|(rest, parts)| (rest, rest.ast().pattern_runs.add(parts)))
}

fn finish<'a>(input: Input<'a>, start: Input, kind: PatternKind) -> Parse<'a, PatternId> {
    let kind = if input.is_halted() { PatternKind::Error } else { kind };
    Ok((input, input.ast().patterns.alloc(Pattern { kind, span: input.since(start) })))
}

fn payload(input: Input<'_>) -> Parse<'_, Option<Run<PatternId>>> {
    if input.kind_on_line() != OpenParen {
        return Ok((input, None));
    }
    parts(OpenParen, payload_part).map(Some).parse(input)
}

fn payload_part(input: Input<'_>) -> Parse<'_, PatternId> {
    if input.is_at_label() { field(input) } else { pattern(input) }
}

/// A literal or a path, perhaps negated.
fn value(start: Input<'_>) -> Parse<'_, ExprId> {
    let negated = start.kind() == Minus;
    let input = if negated { start.advance() } else { start };
    let (input, value) = match input.kind() {
        Name => path(input)?,
        Int | Float | Char | Str | True | False | Null => literal(input)?,
        _ => (input.expected("a pattern"), input.missing()),
    };
    if negated {
        input.expr_since(start, ExprKind::Unary(UnaryOp::Negate, value))
    } else {
        Ok((input, value))
    }
}
