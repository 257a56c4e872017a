//! Which functions may take long. Releasing the GIL costs more than the whole call of any other.

use crate::mir::{CallGraph, ExprKind, Function, Program, Sink, StmtKind, StorageOp, any_statement};
use crate::syntax::Module;
use crate::types::Linkage;

/// For each function, whether it may loop, recur, wait or run foreign code, by itself or through a call.
pub fn may_be_long(program: &Program) -> Vec<bool> {
    let (CallGraph { calls, components, .. }, types) = (CallGraph::of_bodies(program), program.types.len());
    let mut is_long = vec![false; types];
    is_long.extend(program.functions.iter().map(|(_, function)| is_long_itself(program, function)));
    components.back_edges().iter().for_each(|&(caller, _)| is_long[caller as usize] = true);
    calls.gather(&components, &mut is_long, |facts| facts.contains(&true));
    is_long.split_off(types)
}

fn is_long_itself(program: &Program, function: &Function) -> bool {
    if let Linkage::Runtime(_) = function.linkage {
        return function.module != Module::PRELUDE && &program[program[function.module].name] != "math";
    }
    let is_unbounded =
        |kind| matches!(kind, ExprKind::CallCode { .. } | ExprKind::Storage(StorageOp::Repeat, _));
    !function.is_defined()
        || function.body.exprs.iter().any(|(_, expr)| is_unbounded(expr.kind))
        || any_statement(&function.body.block, &mut |statement| {
            matches!(statement.kind, StmtKind::Loop(_) | StmtKind::Write(Sink::Output | Sink::Errors, _))
        })
}
