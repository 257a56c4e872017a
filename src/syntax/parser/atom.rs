//! The expressions that no operator takes apart: names, literals, lists and parentheses.

use nom::Parser;

use super::combinators::*;
use super::expr::expression;
use super::foreign;
use super::format::format_pieces;
use super::function::function_literal;
use super::input::{Input, Parse};
use crate::syntax::ast::{ExprId, ExprKind, StringLiteral};
use crate::syntax::literal::{self, Decoded};
use crate::syntax::token::TokenKind::*;

#[inline]
pub fn atom(start: Input<'_>) -> Parse<'_, ExprId> {
    let (input, kind) = match start.kind() {
        Name if foreign::is_function_literal(start) => function_literal(start)?,
        Name | SelfValue => return name_expr(start),
        Int | Float | Char | Str | True | False | Null => return literal(start),
        Dot => name.map(ExprKind::Dotted).parse(start.advance())?,
        OpenParen => nested(bracketed(OpenParen, expression)).map(ExprKind::Paren).parse(start)?,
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

/// What stands between the brackets of `[a, b]` or `[value; count]`.
fn list(input: Input<'_>) -> Parse<'_, ExprKind> {
    let (input, elements) = commas(expression).parse(input)?;
    match elements[..] {
        [value] if input.previous().is_some_and(|token| token.kind != Comma) && input.kind() == Semicolon => {
            expression.map(|count| ExprKind::Repeat { value, count }).parse(input.advance())
        }
        _ => Ok((input, ExprKind::List(expr_run(input, elements)))),
    }
}
