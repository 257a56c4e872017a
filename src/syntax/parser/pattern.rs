//! The patterns of `case`.

use nom::Parser;
use nom::combinator::{not, opt};
use nom::multi::many0;
use nom::sequence::preceded;

use super::atom::literal;
use super::combinators::*;
use super::input::{Input, Parse};
use super::types::path;
use crate::source::Run;
use crate::syntax::ast::{ExprId, ExprKind, Pattern, PatternId, PatternKind};
use crate::syntax::errors;
use crate::syntax::operator::UnaryOp;
use crate::syntax::token::TokenKind::*;

/// One pattern, or several parted by commas.
pub fn alternatives(start: Input<'_>) -> Parse<'_, PatternId> {
    let end = token_anywhere(OpenBrace).or(token(If)).or(token(Assign));
    let others = many0(preceded((token(Comma), not(end)), pattern));
    let (input, (first, others, _)) = (pattern, others, opt(token(Comma))).parse(start)?;
    if others.is_empty() {
        return Ok((input, first));
    }
    let all = input.ast().pattern_runs.add([first].into_iter().chain(others));
    finish(input, start, PatternKind::Alternatives(all))
}

fn pattern(start: Input<'_>) -> Parse<'_, PatternId> {
    if start.kind() == Dot {
        let (input, (name, payload)) = (name, payload).parse(start.advance())?;
        return finish(input, start, PatternKind::Variant { owner: None, name, payload });
    }
    let (input, first) = value(start)?;
    let written = input.ast()[first].kind;
    let (input, kind) = match (written, input.kind_on_line()) {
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
    };
    finish(input, start, kind)
}

fn finish<'a>(input: Input<'a>, start: Input, kind: PatternKind) -> Parse<'a, PatternId> {
    let kind = if input.is_halted() { PatternKind::Error } else { kind };
    Ok((input, input.ast().patterns.alloc(Pattern { kind, span: input.since(start) })))
}

fn payload(input: Input<'_>) -> Parse<'_, Option<Run<PatternId>>> {
    if input.kind_on_line() != OpenParen {
        return Ok((input, None));
    }
    nested(bracketed(OpenParen, commas(pattern)))
        .map(|parts| Some(input.ast().pattern_runs.add(parts)))
        .parse(input)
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
