//! `if`, `loop` and `match`.

use nom::Parser;

use super::combinators::*;
use super::expr::expression;
use super::input::{Context, Input, Parse};
use super::pattern::alternatives;
use super::recover::Boundary;
use super::stmt::{block, local, missing_block, simple_statement};
use crate::source::Few;
use crate::syntax::ast::{
    self, BlockId, Branch, Condition, ExprKind, Pattern, PatternKind, StmtId, StmtKind,
};
use crate::syntax::errors;
use crate::syntax::operator::BinaryOp;
use crate::syntax::token::TokenKind::*;

pub fn if_statement(start: Input<'_>) -> Parse<'_, StmtKind> {
    let (mut input, mut branches) = (start, Few::new());
    let (input, otherwise) = loop {
        let (rest, ((setup, condition), body)) = headed(input, (setup, condition))?;
        branches.push(Branch { setup, condition, body });
        input = match rest.kind() {
            Elif => rest,
            Else if rest.advance().kind() == If => rest.advance(),
            Else => break block.map(Some).parse(rest.advance())?,
            _ => break (rest, None),
        };
    };
    Ok((input, StmtKind::If { branches: input.ast().branch_runs.add(branches), otherwise }))
}

/// The keyword that is next, then `head` and a body.
fn headed<'a, T>(start: Input<'a>, head: impl Rule<'a, T>) -> Parse<'a, (T, BlockId)> {
    let (after_head, head) = within(Context::Head, head).parse(start.advance())?;
    let (input, body) = block(after_head)?;
    if after_head.kind() != OpenBrace {
        // A faulty head may have been meant to declare names that the body uses.
        let only_tests =
            matches!(start.kind(), If | Elif) && !matches!(start.advance().kind(), Let | Var | Case);
        if only_tests { after_head.seek_body().damage(start) } else { input.damage(start) }
    }
    Ok((input, (head, body)))
}

/// `let d = …;`, if it comes next.
fn setup(input: Input<'_>) -> Parse<'_, Option<StmtId>> {
    if !matches!(input.kind(), Let | Var | Const) {
        return Ok((input, None));
    }
    let name = input.advance();
    if name.kind() == Dot || (name.kind() == Name && name.advance().kind() == OpenParen) {
        return Ok((input.fail(errors::let_with_pattern(input.span())), None));
    }
    (local, require(Semicolon)).map(|(setup, ())| Some(setup)).parse(input)
}

fn condition(start: Input<'_>) -> Parse<'_, Condition> {
    if start.kind() == Case {
        return (alternatives, require(Assign), expression)
            .map(|(pattern, (), subject)| Condition::Case { pattern, subject })
            .parse(start.advance());
    }
    test.map(Condition::Test).parse(start)
}

fn test(start: Input<'_>) -> Parse<'_, ast::ExprId> {
    let (input, left) = expression(start)?;
    if input.kind_on_line() != Assign {
        return Ok((input, left));
    }
    let (rest, right) = expression(input.advance())?;
    let rest = match rest.kind() {
        Semicolon => rest.fail(errors::setup_without_var(rest.since(start))),
        _ => rest.fail(errors::assignment_in_condition(input.span())),
    };
    rest.expr_since(start, ExprKind::Binary(BinaryOp::Equal, left, right))
}

/// From `loop`, or a word that was meant as it, on.
pub fn loop_statement(start: Input<'_>) -> Parse<'_, StmtKind> {
    let (input, (head, body)) = headed(start, loop_head)?;
    Ok((input, StmtKind::Loop { head: input.ast().loops.alloc(head), body }))
}

fn loop_head(input: Input<'_>) -> Parse<'_, ast::Loop> {
    match input.kind() {
        OpenBrace => Ok((input, ast::Loop::While { setup: None, condition: None, step: None })),
        Name if matches!(input.advance().kind(), In | Comma) => loop_in(input),
        _ => (setup, condition, after(Semicolon, simple_statement))
            .map(|(setup, condition, step)| ast::Loop::While { setup, condition: Some(condition), step })
            .parse(input),
    }
}

fn loop_in(input: Input<'_>) -> Parse<'_, ast::Loop> {
    let (input, (first, second, (), source)) =
        (word, after(Comma, first_name), require(In), expression).parse(input)?;
    match (second, input.kind_on_line()) {
        (None, dots @ (DotDot | DotDotEqual)) => expression
            .map(|end| ast::Loop::Range {
                counter: first,
                start: source,
                end,
                inclusive: dots == DotDotEqual,
            })
            .parse(input.advance()),
        (None, _) => Ok((input, ast::Loop::Each { key: None, item: first, source })),
        (Some(item), _) => Ok((input, ast::Loop::Each { key: Some(first), item, source })),
    }
}

pub fn match_statement(start: Input<'_>) -> Parse<'_, StmtKind> {
    let (after_head, subject) = within(Context::Head, expression).parse(start.advance())?;
    let (open, mut cases) = (after_head.seek_body(), Vec::new());
    if after_head.kind() != OpenBrace {
        open.damage(start);
    }
    let (input, damaged) = braced(open, Boundary::Case, |input| {
        if input.kind() != Case {
            return Ok((input.fail(errors::not_a_case(input.span())), ()));
        }
        let (input, ((pattern, guard), body)) = headed(input, (alternatives, after(If, test)))?;
        cases.push(ast::Case { pattern, guard, body });
        Ok((input, ()))
    })?;
    if damaged {
        // Stands for the cases that were lost, so that none is reported as missing.
        let pattern = input.ast().patterns.alloc(Pattern { kind: PatternKind::Error, span: input.gap() });
        let body = missing_block(input);
        cases.push(ast::Case { pattern, guard: None, body });
    }
    Ok((input, StmtKind::Match { subject, cases: input.ast().case_runs.add(cases) }))
}
