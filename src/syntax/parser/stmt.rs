//! Blocks, and the statements that have no body of their own.

use nom::Parser;
use nom::combinator::{cond, opt};
use nom::sequence::preceded;

use super::combinators::*;
use super::control::{if_statement, loop_statement, match_statement};
use super::expr::{block_expression, expression};
use super::foreign;
use super::input::{Context, Input, Parse};
use super::pattern::{pattern, starts_unpacking};
use super::recover::Boundary;
use super::types::ty;
use crate::source::Span;
use crate::syntax::ast::{
    Binding, Block, BlockId, Expr, ExprId, ExprKind, Stmt, StmtId, StmtKind, Unpack, Variable,
};
use crate::syntax::operator::BinaryOp;
use crate::syntax::token::TokenKind::*;
use crate::syntax::{errors, lexer};

/// A block that has to come next.
pub fn block<'a>(start: Input<'a>) -> Parse<'a, BlockId> {
    let state = start.state;
    let mut open = start.seek_body();
    let depth = state.mode.block_depth.get();
    if depth >= MAX_NESTING {
        open = open.fail(errors::nested_too_deeply(open.span(), MAX_NESTING));
    }
    if open.is_halted() {
        return Ok((open, missing_block(open)));
    }
    let first = start.out().open_statements.len();
    let keep = |(input, stmt): (Input<'a>, StmtId)| {
        input.out().open_statements.push(stmt);
        (input, ())
    };
    state.mode.block_depth.set(depth + 1);
    let (input, _) = braced(open, Boundary::Statement, |input| statement(input).map(keep))?;
    state.mode.block_depth.set(depth);
    let out = &mut *input.out();
    let stmts = out.ast.stmt_runs.add(out.open_statements.drain(first..));
    Ok((input, out.ast.blocks.alloc(Block { stmts, span: input.since(open) })))
}

/// Stands for a block that a mistake has hidden.
pub fn missing_block(input: Input<'_>) -> BlockId {
    lone_block(input, StmtKind::Error, input.gap())
}

/// From the `=` on.
pub fn short_body(start: Input<'_>) -> Parse<'_, BlockId> {
    let (input, value) = nested(expression).parse(start.advance())?;
    Ok((input, lone_block(input, StmtKind::ShortBody(value), input.since(start))))
}

fn lone_block(input: Input<'_>, kind: StmtKind, span: Span) -> BlockId {
    let mut ast = input.ast();
    let only = ast.stmts.alloc(Stmt { kind, span });
    let stmts = ast.stmt_runs.add([only]);
    ast.blocks.alloc(Block { stmts, span })
}

fn statement(start: Input<'_>) -> Parse<'_, StmtId> {
    let (input, kind) = match start.kind() {
        Let | Var | Const => return local(start),
        If => if_statement(start)?,
        Loop => loop_statement(start, None)?,
        Match => match_statement(start)?,
        Defer => deferred.map(StmtKind::Defer).parse(start.advance())?,
        OpenBrace => block.map(StmtKind::Block).parse(start)?,
        jump @ (Break | Continue) => cond(start.advance().kind_on_line() == Name, word)
            .map(if jump == Break { StmtKind::Break } else { StmtKind::Continue })
            .parse(start.advance())?,
        Name if start.is_at_label() && start.advance().advance().kind() == Loop => {
            let (input, label) = word(start)?;
            loop_statement(input.advance(), Some(label))?
        }
        Return => match start.advance().kind_on_line() {
            End | Semicolon | CloseBrace => (start.advance(), StmtKind::Return(None)),
            _ => expression.map(|value| StmtKind::Return(Some(value))).parse(start.advance())?,
        },
        Name => match foreign::statement(start) {
            Some(parsed) => parsed?,
            None => return simple_statement(start),
        },
        kind if kind == Func || kind.starts_only_item() => match foreign::local_item(start) {
            Some(parsed) => parsed?,
            None => return simple_statement(start),
        },
        SelfValue | OpenParen | OpenBracket | Dot | Int | Float | Char | Str | True | False | Null => {
            return simple_statement(start);
        }
        kind if kind.unary().is_some() => return simple_statement(start),
        _ => (start.unexpected("a statement"), StmtKind::Error),
    };
    input.stmt_since(start, kind)
}

fn deferred(input: Input<'_>) -> Parse<'_, StmtId> {
    match input.kind_on_line() {
        _ if input.kind() == OpenBrace => statement(input),
        End | Let | Var | Const => input.expected("a call or a block").stmt_since(input, StmtKind::Error),
        Defer => nested(statement).parse(input),
        _ => statement(input),
    }
}

/// An assignment, a step or an expression.
pub fn simple_statement(start: Input<'_>) -> Parse<'_, StmtId> {
    let (input, target) = expression(start)?;
    let assign = |op| expression.map(|value| StmtKind::Assign { op, target, value }).parse(input.advance());
    let (input, kind) = match input.kind_on_line() {
        Assign => assign(None)?,
        OperatorAssign => assign(assigning_operator(input.text()))?,
        PlusPlus => (input.advance(), StmtKind::Step { op: BinaryOp::Add, target }),
        MinusMinus => (input.advance(), StmtKind::Step { op: BinaryOp::Subtract, target }),
        OpenBrace if input.context() != Context::Head => trailing_block(input, target)?,
        _ => (input, StmtKind::Expr(target)),
    };
    input.stmt_since(start, kind)
}

fn assigning_operator(spelling: &str) -> Option<BinaryOp> {
    let (operator, _) = lexer::mark(spelling.trim_end_matches('=').as_bytes())?;
    operator.binary().map(|(op, _)| op)
}

/// If `expr` is the use of a macro, makes the block that is next its last argument.
fn trailing_block(input: Input<'_>, expr: ExprId) -> Parse<'_, StmtKind> {
    let Expr { kind: ExprKind::Macro { path, args }, span } = input.ast()[expr] else {
        return Ok((input, StmtKind::Expr(expr)));
    };
    let (input, last) = block_expression(input)?;
    let mut ast = input.ast();
    let args = [&ast[args], &[last][..]].concat();
    let kind = ExprKind::Macro { path, args: ast.expr_runs.add(args) };
    ast.exprs[expr] = Expr { kind, span: span.to(input.gap()) };
    Ok((input, StmtKind::Expr(expr)))
}

fn unpack(start: Input<'_>) -> Parse<'_, StmtId> {
    let binding = if start.kind() == Var { Binding::Var } else { Binding::Let };
    let otherwise = opt(preceded(token_anywhere(Else), block));
    let (input, (pattern, ty, (), value, otherwise)) =
        (pattern, after(Colon, ty), require(Assign), expression, otherwise).parse(start.advance())?;
    let unpack = input.ast().unpacks.alloc(Unpack { binding, pattern, ty, value, otherwise });
    input.stmt_since(start, StmtKind::Unpack(unpack))
}

pub fn local(start: Input<'_>) -> Parse<'_, StmtId> {
    if start.kind() != Const && starts_unpacking(start.advance()) {
        return unpack(start);
    }
    let (input, variable) = variable(start, false)?;
    input.stmt_since(start, StmtKind::Let(variable))
}

/// From `let`, `var` or `const` on.
pub fn variable(start: Input<'_>, is_decl: bool) -> Parse<'_, Variable> {
    let (input, binding) = match start.kind() {
        Const => (start.advance(), Binding::Const),
        Var => (start.advance(), Binding::Var),
        _ => foreign::let_mut(start),
    };
    let (input, (name, mut ty, mut value)) =
        (name, after(Colon, ty), after(Assign, expression)).parse(input)?;
    let ends = !input.is_halted() && matches!(input.kind_on_line(), End | Semicolon | CloseBrace);
    if is_decl && (value.is_some() || ty.is_none()) {
        input.report(errors::malformed_decl_variable(input.since(start)));
        input.damage(start);
        (ty, value) = (ty.or_else(|| Some(input.missing())), None);
    } else if !is_decl && value.is_none() && !(ends && binding == Binding::Var && ty.is_some()) {
        let input = if ends { input } else { input.expected("`=`") };
        input.report(errors::missing_value(input.since(start), binding));
        return Ok((
            input,
            Variable { binding, name, ty: ty.filter(|_| ends), value: Some(input.missing()) },
        ));
    }
    Ok((input, Variable { binding, name, ty, value }))
}
