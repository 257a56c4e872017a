//! Marks one function on each cycle of calls that might go on for ever, since a C++ compiler may assume that none does.

use super::survey::{Callee, Survey};
use crate::mir::*;
use crate::syntax::operator::BinaryOp;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Closed,
}

/// A walk in depth meets a call to something still open on every cycle.
pub fn mark_recursion(program: &mut Program, survey: &Survey) {
    let (functions, mut calls) = (program.functions.len(), survey.calls.clone());
    calls.sort_unstable_by_key(|(caller, callee)| (caller.0, callee.0));
    calls.dedup();
    // By callee, the position in `calls` of the next of its own to follow.
    let mut next = vec![calls.len(); survey.callees.effects.len()];
    calls.iter().enumerate().rev().for_each(|(at, call)| next[call.0.index()] = at);
    let (mut visits, mut open) = (vec![Visit::Waiting; next.len()], Vec::new());
    for first in 0..functions {
        open.push(first);
        while let Some(&caller) = open.last() {
            let Some(&(_, callee)) = calls.get(next[caller]).filter(|call| call.0.index() == caller) else {
                visits[caller] = Visit::Closed;
                open.pop();
                continue;
            };
            (visits[caller], next[caller]) = (Visit::Open, next[caller] + 1);
            match visits[callee.index()] {
                Visit::Waiting => open.push(callee.index()),
                Visit::Open => {
                    // One end may be a type of function values, but not both.
                    let id = FunctionId::new(caller.min(callee.index()));
                    let ends = callee == Callee(caller as u32) && calls_to_itself_end(program, id);
                    program.functions[id].may_recur_for_ever |= !ends;
                }
                Visit::Closed => {}
            }
        }
    }
}

/// Whether it is the compiler's own, or each such call takes one parameter a checked step further the same way.
fn calls_to_itself_end(program: &Program, id: FunctionId) -> bool {
    let (function, body) = (&program[id], &program[id].body);
    let steps = |param: LocalId, way: BinaryOp, arg: ExprId| {
        let ExprKind::Binary { op, check, left, right } = body[arg].kind else { return false };
        let is_positive = match (body[right].kind, &program[body[right].ty].kind) {
            (ExprKind::Int(bits), &TypeKind::Int(int)) => bits.int(int) > 0,
            _ => false,
        };
        let is_param = matches!(body[left].kind, ExprKind::Local(local) if local == param);
        op == way && check != Check::Wrapping && is_param && is_positive
    };
    let counts = |param: LocalId, way: BinaryOp| {
        body.exprs.iter().all(|(_, expr)| match expr.kind {
            ExprKind::Call { callee, args } if callee == id => steps(param, way, body[args][param.index()]),
            _ => true,
        })
    };
    let is_steady = |&param: &LocalId| {
        body[param].passing == Passing::Value && !body[param].changed && !body[param].escapes
    };
    let mut counters = function.params().filter(is_steady);
    program[function.module].built_in
        || function.symbol.is_none()
        || counters.any(|param| counts(param, BinaryOp::Subtract) || counts(param, BinaryOp::Add))
}
