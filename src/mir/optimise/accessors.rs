//! Writes out the calls of one-line accessors in innermost loops, so that the passes over loops see their indices.
//!
//! ```text
//! func (Grid) get(x, y) { return self.cells[y * self.width + x] }
//! loop x in 0..n { sum += grid.get(x, y) }     loop x in 0..n { sum += grid.cells[y * grid.width + x] }
//! ```
//!
//! A C++ compiler inlines these too, but keeps their checks.

use super::Context;
use super::survey::Callee;
use crate::mir::*;
use crate::source::Arena;
use crate::syntax::ModuleId;

const MOST_NODES: usize = 32;
/// An argument is repeated wherever its parameter stands.
const MOST_ARGUMENT_NODES: usize = 7;
/// Each call in an accessor may be written out in its turn.
const MOST_CALLS: usize = 2;

pub fn expand_accessors(context: &Context, functions: &mut Arena<Function>, id: FunctionId) {
    let mut body = std::mem::take(&mut functions[id].body);
    let mut block = std::mem::take(&mut body.block);
    Expander { context, functions, module: functions[id].module, body: &mut body }.loops(&mut block);
    functions[id].body = Body { block, ..body };
}

struct Expander<'a> {
    context: &'a Context<'a>,
    functions: &'a Arena<Function>,
    module: ModuleId,
    body: &'a mut Body,
}

/// A call that can be written out.
struct Use<'a> {
    callee: &'a Body,
    args: Vec<ExprId>,
}

impl<'a> Expander<'a> {
    /// Tells whether the block has a loop.
    fn loops(&mut self, block: &mut Block) -> bool {
        let mut has_loop = false;
        for Stmt { kind, .. } in block {
            let mut has_inner = false;
            kind.for_each_block_mut(|inner| has_inner |= self.loops(inner));
            if let StmtKind::Loop(repeat) = kind {
                if !has_inner {
                    self.statements(&mut repeat.body);
                }
                has_loop = true;
            }
            has_loop |= has_inner;
        }
        has_loop
    }

    fn statements(&mut self, block: &mut Block) {
        for Stmt { kind, .. } in block {
            if let StmtKind::Eval(call) = *kind
                && let Some(store) = self.store(call)
            {
                self.body.set(call, ExprKind::Zero);
                *kind = store;
            }
            kind.for_each_expr(|&expr| self.expression(expr, false));
            kind.for_each_block_mut(|inner| self.statements(inner));
        }
    }

    /// What computes an index is written out even if it has none itself.
    fn expression(&mut self, expr: ExprId, is_index: bool) {
        while let Some(value) = self.value(expr, is_index) {
            self.body.unwrap(expr, value);
        }
        let kind = self.body[expr].kind;
        for operand in Vec::from_iter(self.body.operands_of(expr)) {
            let picks = matches!(kind, ExprKind::Index { index, .. } if index == operand);
            self.expression(operand, is_index || picks);
        }
    }

    fn value(&mut self, call: ExprId, is_index: bool) -> Option<ExprId> {
        let (used, &StmtKind::Return(Some(value))) = self.accessor(call, is_index)? else { return None };
        let fits = self.is_scalar(self.body[call].ty) && used.args.iter().all(|&arg| self.is_repeatable(arg));
        fits.then(|| Self::written_out(self.body, &used, value))
    }

    /// A store evaluates its value first, as a call does its arguments, so the argument for that may be anything.
    fn store(&mut self, call: ExprId) -> Option<StmtKind> {
        let (used, &StmtKind::Assign { place, value }) = self.accessor(call, false)? else { return None };
        let callee = used.callee;
        let stored = match callee[value].kind {
            ExprKind::Local(param)
                if callee[param].passing == Passing::Value
                    && !callee.any_node(place, &mut |node| callee.same(node, value)) =>
            {
                Some(used.args[param.index()])
            }
            _ => None,
        };
        let fits = self.is_scalar(callee[value].ty)
            && used.args.iter().all(|&arg| Some(arg) == stored || self.is_repeatable(arg));
        fits.then(|| StmtKind::Assign {
            place: Self::written_out(self.body, &used, place),
            value: stored.unwrap_or_else(|| Self::written_out(self.body, &used, value)),
        })
    }

    /// The only statement of the callee, if nothing in its expressions can change what the arguments read.
    fn accessor(&self, call: ExprId, is_index: bool) -> Option<(Use<'a>, &'a StmtKind)> {
        let ExprKind::Call { callee, args } = self.body[call].kind else { return None };
        let function = &self.functions[callee];
        let (callee, [only]) = (&function.body, &function.body.block[..]) else { return None };
        let only_refers = |(_, param): (LocalId, &Local)| {
            !param.escapes
                && (param.passing != Passing::Value || !param.changed && !self.context.owns(param.ty))
        };
        let fits = function.module == self.module
            && !function.takes_site
            && callee.exprs.len() <= MOST_NODES
            && (is_index || callee.has_checked_index())
            && count_calls(callee) <= MOST_CALLS
            && callee.locals.iter().all(only_refers)
            && callee.exprs.iter().all(|(_, node)| self.only_reads(node.kind));
        fits.then(|| (Use { callee, args: self.body[args].to_vec() }, &only.kind))
    }

    fn only_reads(&self, kind: ExprKind) -> bool {
        use ExprKind::*;
        match kind {
            Call { callee, args } => {
                // A cycle of calls has its barrier in one function only, so no link may be taken out of one.
                let inner = &self.functions[callee].body;
                let is_leaf =
                    !inner.block.is_empty() && inner.exprs.len() <= MOST_NODES && count_calls(inner) == 0;
                let (callees, callee) = (self.context.callees, Callee::function(callee));
                is_leaf
                    && !callees.effects[callee.index()].changes_anything()
                    && callees.passings(callee).take(args.len()).all(|passing| passing != Passing::Place)
            }
            Local(_) | Global(_) | Field { .. } | Index { .. } | Unique(_) | Copy(_) => true,
            Zero | Int(_) | Float(_) | Binary { .. } | Convert(..) | Storage(StorageOp::Len, _) => true,
            _ => false,
        }
    }

    fn is_scalar(&self, ty: Ty) -> bool {
        let kind = &self.context.types[ty].kind;
        matches!(kind, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Bool | TypeKind::Char)
    }

    /// Whether it can be evaluated later, and any number of times.
    fn is_repeatable(&self, arg: ExprId) -> bool {
        use ExprKind::*;
        let mut nodes = 0;
        !self.body.any_node(arg, &mut |node| {
            nodes += 1;
            let kind = self.body[node].kind;
            let is_pure = matches!(kind, Local(_) | Global(_) | Field { .. } | Copy(_) | Int(_) | Float(_))
                || matches!(kind, Binary { check, .. } | Convert(_, check) if check != Check::Checked);
            nodes > MOST_ARGUMENT_NODES || !is_pure
        })
    }

    fn written_out(body: &mut Body, used: &Use, expr: ExprId) -> ExprId {
        if let ExprKind::Local(param) = used.callee[expr].kind {
            let arg = used.args[param.index()];
            return body.duplicate(if let ExprKind::Copy(place) = body[arg].kind { place } else { arg });
        }
        body.add_like(used.callee[expr], Some(&used.callee.operands), |body, operand| {
            Self::written_out(body, used, operand)
        })
    }
}

fn count_calls(body: &Body) -> usize {
    body.exprs
        .iter()
        .filter(|(_, node)| matches!(node.kind, ExprKind::Call { .. } | ExprKind::CallCode { .. }))
        .count()
}
