//! Operators, by precedence climbing, and chains of calls, indices and members.

use nom::Parser;
use nom::combinator::opt;

use super::atom::atom;
use super::combinators::*;
use super::input::{Context, Input, Parse};
use super::stmt::block;
use super::types::ty;
use crate::source::Span;
use crate::syntax::ast::{Expr, ExprId, ExprKind, FieldValue};
use crate::syntax::errors;
use crate::syntax::operator::BinaryOp;
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::*;

pub fn expression(start: Input<'_>) -> Parse<'_, ExprId> {
    let (input, left) = operand(start)?;
    if operator_above(input, 0).is_some() { operators(input, left, 0) } else { Ok((input, left)) }
}

/// An expression that stops before any `&&` or `||`.
pub fn below_logic(start: Input<'_>) -> Parse<'_, ExprId> {
    let (input, left) = operand(start)?;
    operators(input, left, And.binary().map_or(0, |(_, precedence)| precedence))
}

/// `name: …` if that comes next, and else just `rule`.
pub fn labelled<'a>(mut rule: impl Rule<'a, ExprId>) -> impl Rule<'a, ExprId> {
    move |start: Input<'a>| {
        if !start.is_at_label() {
            return rule.parse(start);
        }
        let (input, name) = word(start)?;
        let (input, value) = rule.parse(input.advance())?;
        input.expr_since(start, ExprKind::Labelled { name, value })
    }
}

/// The operators that follow `left` and bind more tightly than `floor`, with their right operands.
fn operators(mut input: Input<'_>, mut left: ExprId, floor: u8) -> Parse<'_, ExprId> {
    let mut comparison: Option<Span> = None;
    while let Some((op, precedence)) = operator_above(input, floor) {
        if op.is_comparison()
            && let Some(first) = comparison.replace(input.span())
        {
            return Ok((input.fail(errors::chained_comparison(input.span(), first)), input.missing()));
        }
        let (mut rest, mut right) = operand(input.advance())?;
        if operator_above(rest, precedence).is_some() {
            (rest, right) = operators(rest, right, precedence)?;
        }
        let mut ast = rest.ast();
        let span = ast[left].span.to(rest.gap());
        (input, left) = (rest, ast.exprs.alloc(Expr { kind: ExprKind::Binary(op, left, right), span }));
    }
    Ok((input, left))
}

#[inline]
fn operator_above(input: Input<'_>, floor: u8) -> Option<(BinaryOp, u8)> {
    input.kind_on_line().binary().filter(|&(_, precedence)| precedence > floor)
}

/// Keeps the `x` of a half-typed `x.` in the tree, as the argument of a call of `Error`.
#[cold]
fn salvage(input: Input<'_>, base: ExprId) -> ExprKind {
    let callee = input.missing();
    ExprKind::Call { callee, args: input.ast().expr_runs.add([base]) }
}

/// All that binds more tightly than a binary operator.
fn operand(start: Input<'_>) -> Parse<'_, ExprId> {
    let state = start.state;
    let outer = state.mode.deepest.replace(state.mode.depth.get());
    let (mut input, mut value) = prefixed(start)?;
    while input.kind_on_line() == As {
        let (rest, ty) = ty(link(input.advance(), value))?;
        (input, value) = rest.expr_since(start, ExprKind::Cast { value, ty })?;
    }
    state.mode.deepest.set(state.mode.deepest.get().max(outer));
    Ok((input, value))
}

#[inline]
fn prefixed(start: Input<'_>) -> Parse<'_, ExprId> {
    match start.kind().unary() {
        Some(op) => {
            let input = start.advance();
            let is_one_level = input.kind() == OpenParen;
            let (input, value) = if is_one_level { postfixed(input) } else { nested(prefixed).parse(input) }?;
            input.expr_since(start, ExprKind::Unary(op, value))
        }
        None => postfixed(start),
    }
}

/// Counts one more level around `base`, for the operator that is next. `(x).a` and `x.f()` are one level each.
pub fn link(input: Input<'_>, base: ExprId) -> Input<'_> {
    let base = input.ast()[base].kind;
    match base {
        ExprKind::Paren(_) => input,
        ExprKind::Member { .. }
            if input.kind() == OpenParen && input.previous().is_some_and(|token| token.kind == Name) =>
        {
            input
        }
        _ => reach_depth(input, input.state.mode.deepest.get() + 1),
    }
}

#[inline]
fn postfixed(start: Input<'_>) -> Parse<'_, ExprId> {
    let (mut input, mut base) = atom(start)?;
    loop {
        let rule = match input.kind() {
            Dot => member,
            OpenParen | OpenBracket | Question | Bang if input.kind_on_line() == End => break,
            OpenParen => call,
            OpenBracket => index,
            Question => try_operator,
            Bang if input.advance().kind() == OpenParen && is_path(input, base) => macro_use,
            OpenBrace if starts_struct_literal(input, base) => struct_literal,
            _ => break,
        };
        input = link(input, base);
        if !input.is_halted() {
            let (rest, kind) = rule(input, base)?;
            (input, base) = rest.expr_since(start, kind)?;
        }
    }
    Ok((input, base))
}

/// From the `.` on.
pub fn member(input: Input<'_>, base: ExprId) -> Parse<'_, ExprKind> {
    let input = input.advance();
    match input.kind_on_line() {
        Name => word.map(|name| ExprKind::Member { base, name }).parse(input),
        // What a header declares may have any name.
        kind if kind.is_keyword() => word.map(|name| ExprKind::Member { base, name }).parse(input),
        Int if let Ok(index) = input.text().parse() => Ok((input.advance(), ExprKind::Part { base, index })),
        _ if matches!(input.ast()[base].kind, ExprKind::Int(_)) => {
            Ok((input.fail(errors::bare_point(input.gap())), ExprKind::Error))
        }
        _ => Ok((input.expected("a name"), salvage(input, base))),
    }
}

fn call(input: Input<'_>, callee: ExprId) -> Parse<'_, ExprKind> {
    expr_list(OpenParen, labelled(expression)).map(|args| ExprKind::Call { callee, args }).parse(input)
}

fn try_operator(input: Input<'_>, value: ExprId) -> Parse<'_, ExprKind> {
    Ok((input.advance(), ExprKind::Try(value)))
}

fn index<'a>(input: Input<'a>, base: ExprId) -> Parse<'a, ExprKind> {
    let slice = |input: Input<'a>, start| {
        let (input, end) = match input.kind() {
            CloseBracket => (input, None),
            _ => opt(expression).parse(input)?,
        };
        Ok((input, ExprKind::Slice { base, bounds: input.ast().bounds.alloc([start, end]) }))
    };
    let inside = |input: Input<'a>| {
        if input.kind() == DotDot {
            return slice(input.advance(), None);
        }
        let (input, first) = expression(input)?;
        if input.kind() == DotDot {
            return slice(input.advance(), Some(first));
        }
        let (input, others) = after(Comma, commas(expression)).parse(input)?;
        let args = expr_run(input, [first].into_iter().chain(others.into_iter().flatten()));
        Ok((input, ExprKind::Index { base, args }))
    };
    nested(bracketed(OpenBracket, inside)).parse(input)
}

fn macro_use(input: Input<'_>, path: ExprId) -> Parse<'_, ExprKind> {
    expr_list(OpenParen, macro_argument).map(|args| ExprKind::Macro { path, args }).parse(input.advance())
}

fn macro_argument(input: Input<'_>) -> Parse<'_, ExprId> {
    if input.kind() == OpenBrace { block_expression(input) } else { expression(input) }
}

pub fn block_expression(start: Input<'_>) -> Parse<'_, ExprId> {
    let (input, body) = block(start)?;
    input.expr_since(start, ExprKind::Block(body))
}

fn is_path(input: Input<'_>, expr: ExprId) -> bool {
    matches!(input.ast()[expr].kind, ExprKind::Name(_) | ExprKind::Member { .. })
}

fn starts_struct_literal(input: Input<'_>, base: ExprId) -> bool {
    let may_be_type = is_path(input, base) || matches!(input.ast()[base].kind, ExprKind::Index { .. });
    let may_be_literal =
        || if input.context() == Context::Head { cannot_be_body(input) } else { !can_only_be_body(input) };
    may_be_type && !input.token().starts_line && may_be_literal()
}

/// Whether the braces that are next hold statements, as they do when the head before them lacks a `)`.
fn can_only_be_body(input: Input<'_>) -> bool {
    let holds_statement = match input.remaining() {
        [_, Token { kind: Name, .. }, next, ..] => {
            matches!(next.kind, Dot | OpenParen | OpenBracket | OperatorAssign | PlusPlus | MinusMinus)
        }
        [_, _, Token { kind: Colon, .. }, ..] => false,
        [_, first, ..] => first.kind.is_keyword(),
        _ => false,
    };
    holds_statement && input.gap().end < input.span().start
}

/// Whether the braces that are next can only be a struct literal, although a body is due.
fn cannot_be_body(input: Input<'_>) -> bool {
    let kind = |ahead: usize| input.remaining().get(ahead).map_or(End, |token| token.kind);
    let goes_on = |ahead: usize| {
        let joins = matches!(kind(ahead), OpenBrace | Dot) || kind(ahead).binary().is_some();
        joins && !input.remaining()[ahead].starts_line
    };
    match (kind(1), kind(2)) {
        (Name, Colon) => !matches!(kind(3), Assign | Colon | Loop),
        (Name, CloseBrace) => goes_on(3),
        (Name, Comma) => kind(4) != Assign,
        (CloseBrace, _) => goes_on(2),
        _ => false,
    }
}

fn struct_literal(open: Input<'_>, ty: ExprId) -> Parse<'_, ExprKind> {
    let (input, (fields, incomplete)) = nested(members(field_value)).parse(open)?;
    let span = input.ast()[ty].span.to(input.gap());
    if open.context() == Context::Head {
        input.report(errors::struct_literal_in_head(span, input.text_at(span)));
    }
    if incomplete {
        input.out().damaged.push(span);
    }
    Ok((input, ExprKind::Struct { ty, fields: input.ast().field_runs.add(fields) }))
}

fn field_value(start: Input<'_>) -> Parse<'_, FieldValue> {
    // A struct from a header may have a field that is named like a keyword.
    let is_keyword =
        start.kind().is_keyword() && start.remaining().get(1).is_some_and(|next| next.kind == Colon);
    let name = |input| if is_keyword { word(input) } else { first_name(input) };
    let (input, (name, value)) = (name, after(Colon, expression)).parse(start)?;
    let value = match value {
        Some(value) => value,
        None if input.is_halted() => input.missing(),
        None if input.kind() == Assign => {
            return Ok((
                input.fail(errors::field_with_equals(input.span())),
                FieldValue { name, value: input.missing() },
            ));
        }
        None => input.add_expr(ExprKind::Name(word(start)?.1), start.span()),
    };
    Ok((input, FieldValue { name, value }))
}
