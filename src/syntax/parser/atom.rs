//! The expressions that no operator takes apart: names, literals, brackets, and `if` or `match`.

use nom::Parser;

use super::combinators::*;
use super::control::choice;
use super::expr::expression;
use super::foreign;
use super::format::format_pieces;
use super::function::function_literal;
use super::input::{Input, Parse};
use crate::source::Run;
use crate::syntax::ast::{ExprId, ExprKind, StringLiteral};
use crate::syntax::errors;
use crate::syntax::literal::{self, Decoded};
use crate::syntax::token::TokenKind::*;

#[inline]
pub fn atom(start: Input<'_>) -> Parse<'_, ExprId> {
    let (input, kind) = match start.kind() {
        Name if foreign::is_function_literal(start) => function_literal(start)?,
        Name | SelfValue => return name_expr(start),
        Int | Float | Char | Str | True | False | Null => return literal(start),
        Dot => name.map(ExprKind::Dotted).parse(start.advance())?,
        OpenParen => parenthesised(start, expression)?,
        If | Match => nested(choice).map(ExprKind::Choice).parse(start)?,
        OpenBracket => nested(bracketed(OpenBracket, list)).parse(start)?,
        Func if start.advance().kind() == OpenParen => function_literal(start)?,
        _ => (start.expected("an expression"), ExprKind::Error),
    };
    input.expr_since(start, kind)
}

/// Takes the next token as a name.
#[inline]
pub fn name_expr(input: Input<'_>) -> Parse<'_, ExprId> {
    word(input).map(|(rest, name)| (rest, input.add_expr(ExprKind::Name(name), input.span())))
}

/// Takes the next token as a literal.
pub fn literal(input: Input<'_>) -> Parse<'_, ExprId> {
    let kind = literal_value(input).unwrap_or_else(|error| {
        input.report(*error);
        ExprKind::Error
    });
    Ok((input.advance(), input.add_expr(kind, input.span())))
}

fn literal_value(input: Input<'_>) -> Decoded<ExprKind> {
    let (text, span) = (input.text(), input.span());
    Ok(match input.kind() {
        Int => ExprKind::Int(input.ast().integers.alloc(literal::integer(text, span)?)),
        Float => ExprKind::Float(input.ast().floats.alloc(literal::float(text, span)?)),
        Char => ExprKind::Char(literal::character(text, span)?),
        Str => {
            let bytes = literal::string(text, span)?;
            let format = text.bytes().any(|byte| matches!(byte, b'{' | b'}')).then(|| format_pieces(input));
            ExprKind::Str(input.ast().strings.alloc(StringLiteral { bytes, format }))
        }
        Null => ExprKind::Null,
        kind => ExprKind::Bool(kind == True),
    })
}

/// `(a)` or `(a, b)`, of expressions or types.
pub fn parenthesised<'a>(start: Input<'a>, mut part: impl Rule<'a, ExprId>) -> Parse<'a, ExprKind> {
    let inside = |input: Input<'a>| {
        let (input, first) = part.parse(input)?;
        if input.kind() != Comma {
            return Ok((input, ExprKind::Paren(first)));
        }
        let (rest, others) = commas(|input| part.parse(input)).parse(input.advance())?;
        if others.is_empty() {
            rest.report(errors::tuple_of_one(input.span()));
            return Ok((rest, ExprKind::Paren(first)));
        }
        Ok((rest, ExprKind::Tuple(expr_run(rest, [first].into_iter().chain(others)))))
    };
    nested(bracketed(OpenParen, inside)).parse(start)
}

/// What stands between the brackets of `[a, b]`, `[value; count]` or `[key: value]`.
fn list(input: Input<'_>) -> Parse<'_, ExprKind> {
    let (input, elements) =
        if input.kind() == Colon { (input, Vec::new()) } else { commas(expression).parse(input)? };
    let is_first = input.previous().is_some_and(|token| token.kind != Comma);
    match (&elements[..], input.kind()) {
        (&[value], Semicolon) if is_first => {
            expression.map(|count| ExprKind::Repeat { value, count }).parse(input.advance())
        }
        (&[key], Colon) if is_first => map(input.advance(), key),
        ([], Colon) => Ok((input.advance(), ExprKind::Map(Run::EMPTY))),
        _ => Ok((input, ExprKind::List(expr_run(input, elements)))),
    }
}

/// From its first value on.
fn map(input: Input<'_>, key: ExprId) -> Parse<'_, ExprKind> {
    let entry = (expression, require(Colon), expression).map(|(key, (), value)| [key, value]);
    let (input, (value, others)) = (expression, after(Comma, commas(entry))).parse(input)?;
    let parts = [[key, value]].into_iter().chain(others.into_iter().flatten()).flatten();
    Ok((input, ExprKind::Map(input.ast().expr_runs.add(parts))))
}
