//! Code that is written as in another language, or in the wrong place. Each case is reported with its Crow
//! spelling, and parsed as what was meant so that the names it declares stay known.

use super::combinators::word;
use super::control::loop_statement;
use super::input::{Context, Input, Parse};
use super::pattern::starts_loop_names;
use crate::syntax::ast::{Binding, StmtKind, Variable};
use crate::syntax::errors;
use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::*;

/// The statement that starts with the name that is next, if it is not Crow.
#[inline]
pub fn statement(start: Input<'_>) -> Option<Parse<'_, StmtKind>> {
    let next = start.advance();
    let is_usual = matches!(next.kind_on_line(), End | Assign | OperatorAssign | Dot | PlusPlus | MinusMinus);
    if is_usual { None } else { unusual_statement(start) }
}

fn unusual_statement(start: Input<'_>) -> Option<Parse<'_, StmtKind>> {
    let next = start.advance();
    match (next.kind_on_line(), start.text()) {
        (Bang, _) if next.advance().kind() == OpenParen => None,
        (kind, "while" | "for") if kind == Name || body_follows(next) => Some(other_loop(start)),
        (Colon, name) if next.advance().kind() == Assign => {
            let error = errors::short_declaration(start.span().to(next.advance().span()), name);
            Some(keep_name(start, next.fail(error)))
        }
        (Colon, name) if !matches!(next.advance().kind_on_line(), Colon | End) => {
            Some(keep_name(start, next.fail(errors::missing_keyword(start.span(), name))))
        }
        (Name, "fn") => Some(keep_name(next, start.fail(errors::local_item(start.span())))),
        (Name, ty) if next.advance().kind_on_line() == Assign => {
            let error = errors::type_before_name(start.span().to(next.span()), ty, next.text());
            Some(keep_name(next, next.fail(error)))
        }
        _ => None,
    }
}

fn other_loop(start: Input<'_>) -> Parse<'_, StmtKind> {
    start.report(errors::foreign_word(start.span(), start.text(), "loop"));
    match (start.text(), start.advance().kind()) {
        ("for", OpenParen) if !starts_loop_names(start.advance()) => Ok((start.halt(), StmtKind::Error)),
        _ => loop_statement(start, None),
    }
}

/// Whether the name that is next is `fn` used as `func`, and no call. Reports it if so.
#[inline]
pub fn is_function_literal(start: Input<'_>) -> bool {
    let next = start.advance();
    let is_meant = next.kind() == OpenParen && start.text() == "fn" && start.context() != Context::Head && {
        matches!(outside_brackets(next).nth(1), Some([Token { kind: OpenBrace | Arrow, .. }, ..]))
    };
    if is_meant {
        start.report(errors::foreign_word(start.span(), "fn", "func"));
    }
    is_meant
}

/// Whether a body comes before the statement ends, so that this is no call or assignment. Braces that may belong
/// to a struct or function literal are none, since a hint must never refuse a valid program.
pub fn body_follows(input: Input<'_>) -> bool {
    let mut may_be_type = input.previous().is_some_and(|token| token.kind == Name);
    for tokens in outside_brackets(input) {
        match tokens[0].kind {
            OpenBrace => return !(may_be_type && may_be_fields(&tokens[1..])),
            Assign | OperatorAssign | Semicolon | Func => return false,
            kind => may_be_type = matches!(kind, Name | OpenBracket),
        }
    }
    false
}

fn may_be_fields(tokens: &[Token]) -> bool {
    let kind = |ahead: usize| tokens.get(ahead).map_or(End, |token| token.kind);
    match (kind(0), kind(1)) {
        (CloseBrace, _) | (Name, Comma | CloseBrace) => true,
        (Name, Colon) => kind(2) != Assign,
        (Name, Name) => tokens[1].starts_line,
        _ => false,
    }
}

/// The rest of the line from each token on, where a pair of brackets with all that it holds is only its opening one.
fn outside_brackets(input: Input<'_>) -> impl Iterator<Item = &[Token]> {
    let tokens = input.lookahead();
    let with_depths = tokens.iter().enumerate().scan(0, move |depth, (at, token)| {
        let before = *depth;
        *depth += i32::from(token.kind.opens()) - i32::from(token.kind.closes());
        Some((&tokens[at..], before))
    });
    let outside = with_depths.filter(|(_, depth)| *depth <= 0).map(|(rest, _)| rest);
    outside.take_while(|rest| !rest[0].starts_line && !rest[0].kind.closes())
}

/// The item that is next, inside a function, unless it is a function literal.
pub fn local_item(start: Input<'_>) -> Option<Parse<'_, StmtKind>> {
    let next = start.advance();
    if start.kind() == Func && next.kind() == OpenParen {
        return None;
    }
    let input = start.fail(errors::local_item(start.span()));
    Some(if next.kind() == Name { keep_name(next, input) } else { Ok((input, StmtKind::Error)) })
}

fn keep_name<'a>(name: Input<'a>, input: Input<'a>) -> Parse<'a, StmtKind> {
    let (_, name) = word(name)?;
    Ok((
        input,
        StmtKind::Let(Variable { binding: Binding::Var, name, ty: None, value: Some(input.missing()) }),
    ))
}

/// Passes over the `let` that is next, and a `mut` between it and the name.
#[inline]
pub fn let_mut(start: Input<'_>) -> (Input<'_>, Binding) {
    let next = start.advance();
    if next.kind() == Name && next.advance().kind_on_line() == Name && next.text() == "mut" {
        start.report(errors::foreign_word(start.span().to(next.span()), "let mut", "var"));
        return (next.advance(), Binding::Var);
    }
    (next, Binding::Let)
}
