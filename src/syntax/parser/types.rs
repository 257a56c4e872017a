//! Types, where the grammar knows that one is due. They make the same nodes as expressions.

use nom::Parser;
use nom::combinator::opt;
use nom::multi::separated_list1;
use nom::sequence::preceded;

use super::atom::{name_expr, parenthesised};
use super::combinators::*;
use super::expr::{expression, link, member};
use super::input::{Input, Parse};
use crate::syntax::ast::{ExprId, ExprKind, Generic};
use crate::syntax::errors;
use crate::syntax::operator::UnaryOp;
use crate::syntax::token::TokenKind::*;

pub fn ty<'a>(start: Input<'a>) -> Parse<'a, ExprId> {
    let prefixed = |op| nested(ty).map(move |inner| ExprKind::Unary(op, inner)).parse(start.advance());
    let (input, kind) = match start.kind() {
        Name => return path(start),
        Star => prefixed(UnaryOp::Star)?,
        Ampersand => prefixed(UnaryOp::Ampersand)?,
        OpenBracket => nested(bracketed(OpenBracket, list_or_array)).parse(start)?,
        OpenParen => parenthesised(start, ty)?,
        Func => function_type(start)?,
        _ => (start.expected("a type"), ExprKind::Error),
    };
    input.expr_since(start, if input.is_halted() { ExprKind::Error } else { kind })
}

/// `name`, `module.Name` or `Name[A, B]`, from a name on.
pub fn path(start: Input<'_>) -> Parse<'_, ExprId> {
    let state = start.state;
    let outer = state.mode.deepest.replace(state.mode.depth.get());
    let (mut input, mut base) = name_expr(start)?;
    while matches!(input.kind_on_line(), Dot | OpenBracket) {
        let (rest, kind) = match link(input, base) {
            input if input.kind() == Dot => member(input, base)?,
            input => type_arguments(input, base)?,
        };
        (input, base) = rest.expr_since(start, if rest.is_halted() { ExprKind::Error } else { kind })?;
    }
    state.mode.deepest.set(state.mode.deepest.get().max(outer));
    Ok((input, base))
}

fn type_arguments(input: Input<'_>, base: ExprId) -> Parse<'_, ExprKind> {
    // Only a C++ template takes a number.
    let may_be_template = matches!(input.ast()[base].kind, ExprKind::Member { .. });
    if input.advance().kind() == CloseBracket || input.advance().kind() == Int && !may_be_template {
        return Ok((input.fail(errors::brackets_after_type(input.span())), ExprKind::Error));
    }
    expr_list(OpenBracket, type_argument).map(|args| ExprKind::Index { base, args }).parse(input)
}

fn type_argument(input: Input<'_>) -> Parse<'_, ExprId> {
    let is_sum = input.kind() == Name && input.advance().kind().binary().is_some();
    if is_sum || matches!(input.kind(), Int | Char | Minus | True | False) {
        expression(input)
    } else {
        ty(input)
    }
}

fn list_or_array(input: Input<'_>) -> Parse<'_, ExprKind> {
    if matches!(input.kind(), CloseBracket | Int) {
        return Ok((input.fail(errors::brackets_after_type(input.span())), ExprKind::Error));
    }
    let (input, (value, count)) = (ty, after(Semicolon, expression)).parse(input)?;
    if input.kind() == Colon {
        return Ok((input.fail(errors::map_type_in_brackets(input.span())), ExprKind::Error));
    }
    Ok((
        input,
        count.map_or_else(
            || ExprKind::List(expr_run(input, [value])),
            |count| ExprKind::Repeat { value, count },
        ),
    ))
}

/// From `func` on.
pub fn function_type(input: Input<'_>) -> Parse<'_, ExprKind> {
    (expr_list(OpenParen, ty), nested(result))
        .map(|(params, result)| ExprKind::FuncType { params, result })
        .parse(input.advance())
}

pub fn result(input: Input<'_>) -> Parse<'_, Option<ExprId>> {
    opt(preceded(token_anywhere(Arrow), ty)).parse(input)
}

/// `[T, U: Eq + Hash]`, if it comes next.
pub fn generics(input: Input<'_>) -> Parse<'_, Vec<Generic>> {
    if input.kind_on_line() != OpenBracket {
        return Ok((input, Vec::new()));
    }
    if input.advance().kind() == CloseBracket {
        return Ok((input.advance().expected("a type parameter"), Vec::new()));
    }
    let generic = (name, after(Colon, separated_list1(token(Plus), ty)))
        .map(|(name, bounds)| Generic { name, bounds: bounds.unwrap_or_default() });
    bracketed(OpenBracket, commas(generic)).parse(input)
}
