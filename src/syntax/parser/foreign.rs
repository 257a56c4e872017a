//! Statements that are written as in another language, or in the wrong place. Each is reported with its Crow
//! spelling, and parsed as what was meant so that the names it declares stay known.

use super::combinators::word;
use super::control::loop_statement;
use super::input::{Input, Parse};
use crate::syntax::ast::{Binding, StmtKind, Variable};
use crate::syntax::errors;
use crate::syntax::token::TokenKind::*;

/// The statement that starts with the name that is next, if it is not Crow.
#[inline]
pub fn statement(start: Input<'_>) -> Option<Parse<'_, StmtKind>> {
    let next = start.advance();
    match next.kind_on_line() {
        End | Assign | OperatorAssign | Dot | PlusPlus | MinusMinus => None,
        _ if matches!(start.text(), "while" | "for") && has_body(next) => {
            start.report(errors::foreign_word(start.span(), start.text(), "loop"));
            let input = if start.text() == "for" && next.kind() == OpenParen { start.halt() } else { start };
            Some(if input.is_halted() { Ok((input, StmtKind::Error)) } else { loop_statement(input) })
        }
        Colon if next.advance().kind() == Assign => Some(keep_name(
            start,
            next.fail(errors::short_declaration(start.span().to(next.advance().span()), start.text())),
        )),
        Name if start.text() == "fn" => Some(keep_name(next, start.fail(errors::local_item(start.span())))),
        Name if matches!(next.advance().kind_on_line(), Assign | Semicolon) && start.text() != "goto" => {
            let error = errors::type_before_name(start.span().to(next.span()), start.text(), next.text());
            Some(if next.advance().kind() == Assign {
                keep_name(next, next.fail(error))
            } else {
                keep_name(next, next.expected("the end of the line"))
            })
        }
        _ => None,
    }
}

/// Whether a `{` outside brackets comes before the statement ends, so that this is no call or assignment.
fn has_body(input: Input<'_>) -> bool {
    let mut depth = 0;
    for token in input.remaining() {
        match token.kind {
            OpenBrace if depth == 0 => return !token.starts_line || input.kind() != OpenParen,
            Name if depth == 0 && token.span == input.span() => return true,
            Assign | OperatorAssign | Semicolon | CloseBrace if depth == 0 => return false,
            _ if token.starts_line && depth == 0 => return false,
            kind => depth += i32::from(kind.opens()) - i32::from(kind.closes()),
        }
    }
    false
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
