//! Lets a guard cover the checks of a small function of numbers that the loop calls.
//!
//! The function is inlined only into the copy of the loop in which none of its checks is left, so their order cannot matter.

use rustc_hash::FxHashMap;

use crate::mir::optimise::summary::Summary;
use crate::mir::*;
use crate::source::Few;

const MOST_NODES: usize = 32;
const MOST_STATEMENTS: usize = 4;
/// An argument is repeated wherever its parameter stands.
const MOST_ARGUMENT_NODES: usize = 7;

/// A copy of each one's body as it was built.
#[derive(Default)]
pub struct Formulas(FxHashMap<FunctionId, Body>);

/// Calls, each with the node that takes turns with it.
pub struct Inlined(Few<(ExprId, Expr)>);

fn is_arithmetic(body: &Body, node: ExprId) -> bool {
    use ExprKind::*;
    let is_number =
        TypeDef::as_int(body[node].ty).is_some() || [TypeDef::F32, TypeDef::F64].contains(&body[node].ty);
    is_number && matches!(body[node].kind, Local(_) | Int(_) | Float(_) | Binary { .. } | Convert(..))
}

fn value_of(stmt: &Stmt) -> Option<ExprId> {
    if let StmtKind::Let(_, value) | StmtKind::Return(Some(value)) = stmt.kind { Some(value) } else { None }
}

/// Whether it only computes its result. It must use every local, or the checks in making one would be lost.
pub fn is_formula(body: &Body) -> bool {
    let mut values = body.block.iter().map(value_of);
    let is_used = |(local, about): (LocalId, &Local)| {
        let mut names_it = |node: ExprId| matches!(body[node].kind, ExprKind::Local(it) if it == local);
        about.passing == Passing::Value
            && body.block.iter().filter_map(value_of).any(|value| body.any_node(value, &mut names_it))
    };
    body.exprs.len() <= MOST_NODES
        && body.block.len() <= MOST_STATEMENTS
        && body.block.iter().position(|stmt| stmt.kind.leaves()).is_some_and(|at| at + 1 == body.block.len())
        && values.all(|value| {
            value.is_some_and(|value| !body.any_node(value, &mut |node| !is_arithmetic(body, node)))
        })
        && body.locals.iter().all(is_used)
}

impl Formulas {
    pub fn new(program: &Program, summaries: &[Summary]) -> Formulas {
        let all = program.functions.iter().zip(summaries).filter(|(_, summary)| summary.is_formula);
        Formulas(all.map(|((id, function), _)| (id, function.body.clone())).collect())
    }

    pub fn called_by(&self, kind: ExprKind) -> Option<&Body> {
        if let ExprKind::Call { callee, .. } = kind { self.0.get(&callee) } else { None }
    }

    pub fn inline(&self, body: &mut Body, repeat: &Loop) -> Inlined {
        let mut calls = Few::new();
        let is_repeatable = |arg| {
            let mut nodes = 0..MOST_ARGUMENT_NODES;
            !body.any_node(arg, &mut |node| nodes.next().is_none() || !is_arithmetic(body, node))
        };
        let mut note = |node: ExprId| {
            let formula =
                self.called_by(body[node].kind).filter(|_| body.operands_of(node).all(is_repeatable));
            calls.extend(formula.map(|formula| (node, formula)));
            false
        };
        for_each_statement(&repeat.body, &mut |stmt| {
            stmt.kind.for_each_expr(|&expr| _ = body.any_node(expr, &mut note))
        });
        let mut inlined = Inlined(Few::new());
        for (call, formula) in calls {
            let result = formula.block.last().and_then(value_of).expect("it returns a value");
            let result = expand(body, call, formula, result);
            inlined.0.push((call, body[result]));
            body.set(result, ExprKind::Zero);
        }
        inlined.toggle(body);
        inlined
    }
}

fn expand(body: &mut Body, call: ExprId, formula: &Body, expr: ExprId) -> ExprId {
    let ExprKind::Local(local) = formula[expr].kind else {
        let node = Expr { site: body[call].site, ..formula[expr] };
        return body
            .add_like(node, Some(&formula.operands), |body, operand| expand(body, call, formula, operand));
    };
    let declaration =
        formula.block.iter().find(|stmt| matches!(stmt.kind, StmtKind::Let(it, _) if it == local));
    match declaration.and_then(value_of) {
        Some(value) => expand(body, call, formula, value),
        None => body.duplicate(body.operand(call, local.index()).expect("each parameter has an argument")),
    }
}

impl Inlined {
    /// Puts the calls back, or takes them out again.
    pub fn toggle(&mut self, body: &mut Body) {
        self.0.iter_mut().for_each(|(call, other)| std::mem::swap(&mut body.exprs[*call], other));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_no_check_but(&self, body: &Body, needless: &[ExprId]) -> bool {
        let mut is_left =
            |node: ExprId| body[node].kind.check() == Some(Check::Checked) && !needless.contains(&node);
        !self.0.iter().any(|&(call, _)| body.any_node(call, &mut is_left))
    }

    /// Puts the calls back for good.
    pub fn undo(&mut self, body: &mut Body) {
        self.toggle(body);
        self.0.clear();
    }
}
