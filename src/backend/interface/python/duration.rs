//! Which functions may take long. Releasing the GIL costs more than the whole call of any other.

use crate::graph::Graph;
use crate::mir::{ExprKind, Function, FunctionId, Program, Sink, StmtKind, StorageOp, any_statement};
use crate::syntax::Module;
use crate::types::Linkage;

/// For each function, whether it may loop, recur, wait or run foreign code, by itself or through a call.
pub fn may_be_long(program: &Program) -> Vec<bool> {
    let calls_of =
        |caller| program[FunctionId::new(caller)].body.callees().map(move |it| (caller, it.index() as u32));
    let graph = Graph::new(program.functions.len(), (0..program.functions.len()).flat_map(calls_of));
    let components = graph.components(0..program.functions.len());
    let mut is_long =
        Vec::from_iter(program.functions.iter().map(|(_, function)| is_long_itself(program, function)));
    components.back_edges().iter().for_each(|&(caller, _)| is_long[caller as usize] = true);
    graph.gather(&components, &mut is_long, |facts| facts.contains(&true));
    is_long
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
