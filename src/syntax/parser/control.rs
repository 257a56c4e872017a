//! `if`, `loop` and `match`.

use nom::Parser;

use super::combinators::*;
use super::expr::{below_logic, expression};
use super::input::{Context, Input, Parse};
use super::pattern::{alternatives, loop_name, starts_loop_names};
use super::recover::Boundary;
use super::stmt::{block, local, missing_block, simple_statement};
use crate::source::{Few, Run};
use crate::syntax::ast::{
    self, BlockId, Branch, Condition, ExprKind, IdentId, Pattern, PatternKind, StmtId, StmtKind,
};
use crate::syntax::errors;
use crate::syntax::operator::BinaryOp;
use crate::syntax::token::TokenKind::*;

/// An `if` or a `match` where a value is due.
pub fn choice(start: Input<'_>) -> Parse<'_, StmtId> {
    let (input, kind) = if start.kind() == If { if_statement(start) } else { match_statement(start) }?;
    input.stmt_since(start, kind)
}

pub fn if_statement(start: Input<'_>) -> Parse<'_, StmtKind> {
    let (mut input, mut branches) = (start, Few::new());
    let depth = &start.state.mode.block_depth;
    let outer = depth.get();
    let (input, otherwise) = loop {
        let (rest, ((setup, conditions), body)) = headed(input, (setup, conditions))?;
        branches.push(Branch { setup, conditions, body });
        if conditions.len() > 1 {
            // The later branches come to stand in a block that this one can leave.
            depth.set(outer + 1);
        }
        input = match rest.kind() {
            Elif => rest,
            Else if rest.advance().kind() == If => rest.advance(),
            Else => break block.map(Some).parse(rest.advance())?,
            _ => break (rest, None),
        };
    };
    depth.set(outer);
    Ok((input, StmtKind::If { branches: input.ast().branch_runs.add(branches), otherwise }))
}

/// The keyword that is next, then `head` and a body.
fn headed<'a, T>(start: Input<'a>, head: impl Rule<'a, T>) -> Parse<'a, (T, BlockId)> {
    let depth = start.state.mode.block_depth.get();
    let (after_head, head) = within(Context::Head, head).parse(start.advance())?;
    let (input, body) = block(after_head)?;
    start.state.mode.block_depth.set(depth);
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

/// Each after the first is a level of nesting for the body, until [`headed`] ends.
fn conditions(start: Input<'_>) -> Parse<'_, Run<Condition>> {
    let (mut input, first) = condition(start)?;
    let mut all = Few::from_elem(first, 1);
    while matches!(input.kind_on_line(), Comma | And) {
        if input.kind() == And {
            input.report(errors::and_after_case(input.gap().to(input.span())));
        }
        start.state.mode.block_depth.update(|depth| depth + if all.len() == 1 { 2 } else { 1 });
        let (rest, next) = condition(input.advance())?;
        input = rest;
        all.push(next);
    }
    Ok((input, input.ast().condition_runs.add(all)))
}

fn condition(start: Input<'_>) -> Parse<'_, Condition> {
    if start.kind() != Case {
        return test.map(Condition::Test).parse(start);
    }
    let (input, (pattern, ())) = (alternatives, require(Assign)).parse(start.advance())?;
    let kind = input.ast()[pattern].kind;
    let may_be_bool =
        matches!(kind, PatternKind::Name(_) | PatternKind::Value(_) | PatternKind::Alternatives(_));
    let (input, subject) = if may_be_bool { expression(input) } else { below_logic(input) }?;
    Ok((input, Condition::Case { pattern, subject }))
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
pub fn loop_statement(start: Input<'_>, label: Option<IdentId>) -> Parse<'_, StmtKind> {
    let (input, (head, body)) = headed(start, loop_head)?;
    Ok((input, StmtKind::Loop { label, head: input.ast().loops.alloc(head), body }))
}

fn loop_head(input: Input<'_>) -> Parse<'_, ast::Loop> {
    match input.kind() {
        OpenBrace => Ok((input, ast::Loop::While { setup: None, conditions: Run::EMPTY, step: None })),
        _ if starts_loop_names(input) => loop_in(input),
        _ => (setup, conditions, after(Semicolon, simple_statement))
            .map(|(setup, conditions, step)| ast::Loop::While { setup, conditions, step })
            .parse(input),
    }
}

fn loop_in(input: Input<'_>) -> Parse<'_, ast::Loop> {
    let (input, (first, second, (), source)) =
        (loop_name, after(Comma, loop_name), require(In), expression).parse(input)?;
    let written = input.ast()[first].kind;
    match (written, second, input.kind_on_line()) {
        (PatternKind::New(counter), None, dots @ (DotDot | DotDotEqual)) => (expression, step)
            .map(|(end, step)| ast::Loop::Range {
                counter,
                start: source,
                end,
                inclusive: dots == DotDotEqual,
                step,
            })
            .parse(input.advance()),
        (_, None, _) => Ok((input, ast::Loop::Each { key: None, item: first, source })),
        (_, Some(item), _) => Ok((input, ast::Loop::Each { key: Some(first), item, source })),
    }
}

/// `by …`, if it comes next.
fn step(input: Input<'_>) -> Parse<'_, Option<ast::ExprId>> {
    match input.kind_on_line() == Name && input.text() == "by" {
        true => expression.map(Some).parse(input.advance()),
        false => Ok((input, None)),
    }
}

pub fn match_statement(start: Input<'_>) -> Parse<'_, StmtKind> {
    let (after_head, subject) = within(Context::Head, expression).parse(start.advance())?;
    let (open, mut cases, mut has_faulty_case) = (after_head.seek_body(), Vec::new(), false);
    if after_head.kind() != OpenBrace {
        open.damage(start);
    }
    let (input, damaged) = braced(open, Boundary::Case, |input| {
        if input.kind() != Case {
            return Ok((input.fail(errors::not_a_case(input.span())), ()));
        }
        let faults = input.out().damaged.len();
        let (input, ((pattern, guard), body)) = headed(input, (alternatives, after(If, test)))?;
        has_faulty_case |= input.out().damaged.len() > faults;
        cases.push(ast::Case { pattern, guard, body });
        Ok((input, ()))
    })?;
    if damaged || has_faulty_case {
        // Stands for the cases that were lost, so that none is reported as missing.
        let pattern = input.ast().patterns.alloc(Pattern { kind: PatternKind::Error, span: input.gap() });
        let body = missing_block(input);
        cases.push(ast::Case { pattern, guard: None, body });
    }
    Ok((input, StmtKind::Match { subject, cases: input.ast().case_runs.add(cases) }))
}
