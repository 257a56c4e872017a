//! Inlines the calls of one-line accessors in innermost loops, so that the passes over loops see their indices.
//!
//! ```text
//! func (Grid) get(x, y) { return self.cells[y * self.width + x] }
//! loop x in 0..n { sum += grid.get(x, y) }     loop x in 0..n { sum += grid.cells[y * grid.width + x] }
//! ```
//!
//! A C++ compiler inlines these too, but keeps their checks.

use rustc_hash::FxHashMap;

use super::summary::{Note, Summary};
use super::{Context, Facts};
use crate::mir::*;
use crate::source::Few;
use crate::syntax::ModuleId;

const MOST_NODES: usize = 32;
/// An argument is repeated wherever its parameter stands.
const MOST_ARGUMENT_NODES: usize = 7;
/// Each call in an accessor may be inlined in its turn.
const MOST_CALLS: usize = 2;

/// A copy of each one's body as it was built.
#[derive(Default)]
pub struct Accessors(FxHashMap<FunctionId, (ModuleId, Body)>);

/// Whether it only returns or assigns one scalar.
pub fn has_the_shape(context: &Context, body: &Body) -> bool {
    use ExprKind::*;
    let [Stmt { kind: StmtKind::Return(Some(value)) | StmtKind::Assign { value, .. }, .. }] = body.block[..]
    else {
        return false;
    };
    let only_reads = |(_, &Expr { kind, .. }): (ExprId, &Expr)| {
        matches!(kind, Local(_) | Global(_) | Field { .. } | Index { .. } | Unique(_) | Copy(_) | Call { .. })
            || matches!(
                kind,
                Zero | Int(_) | Float(_) | Binary { .. } | Convert(..) | Storage(StorageOp::Len, _)
            )
    };
    let kind = &context.types[body[value].ty].kind;
    matches!(kind, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Bool | TypeKind::Char)
        && body.exprs.len() <= MOST_NODES
        && body.exprs.iter().all(only_reads)
}

fn callees(summary: &Summary) -> impl Iterator<Item = Option<FunctionId>> {
    summary.notes.iter().filter_map(|note| match *note {
        Note::Call(callee, _) => Some(Some(callee)),
        Note::CallCode(_) => Some(None),
        _ => None,
    })
}

impl Accessors {
    /// Keeps those in whose expressions nothing can change what the arguments read.
    pub fn new(program: &Program, facts: &Facts, summaries: &[Summary]) -> Accessors {
        // A cycle of calls has its barrier in one function only, so no link may be taken out of one.
        let is_harmless_leaf = |id: FunctionId| {
            let (summary, callee) = (&summaries[id.index()], facts.callees.function(id));
            program[id].is_defined()
                && summary.nodes as usize <= MOST_NODES
                && callees(summary).next().is_none()
                && !facts.callees.effects[callee.index()].changes_anything()
                && !facts.callees.passings[facts.callees.params(callee)].contains(&Passing::Place)
        };
        let only_refers = |(_, param): (LocalId, &Local)| {
            !param.escapes && (param.passing != Passing::Value || !param.changed && !program[param.ty].owns)
        };
        let fitting = program.functions.iter().zip(summaries).filter(|((_, function), summary)| {
            summary.may_be_accessor
                && !function.takes_site
                && callees(summary).count() <= MOST_CALLS
                && callees(summary).flatten().all(is_harmless_leaf)
                && function.body.locals.iter().all(only_refers)
        });
        Accessors(fitting.map(|((id, function), _)| (id, (function.module, function.body.clone()))).collect())
    }

    /// Tells whether it has inlined any.
    pub fn inline(&self, module: ModuleId, body: &mut Body) -> bool {
        let is_accessor = |(_, node): (ExprId, &Expr)| matches!(node.kind, ExprKind::Call { callee, .. } if self.0.contains_key(&callee));
        let nodes = body.exprs.len();
        if body.exprs.iter().any(is_accessor) {
            let mut block = std::mem::take(&mut body.block);
            Inliner { accessors: self, module, body }.loops(&mut block);
            body.block = block;
        }
        body.exprs.len() > nodes
    }
}

struct Inliner<'a> {
    accessors: &'a Accessors,
    module: ModuleId,
    body: &'a mut Body,
}

/// A call that may be inlined.
pub struct Call<'a> {
    pub callee: &'a Body,
    pub args: Few<ExprId>,
}

impl<'a> Inliner<'a> {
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

    /// What computes an index is inlined even if it has none itself.
    fn expression(&mut self, expr: ExprId, is_index: bool) {
        while let Some((call, &StmtKind::Return(Some(value)))) = self.accessor(expr, is_index)
            && call.args.iter().all(|&arg| self.is_repeatable(arg))
        {
            let value = call.inlined(self.body, value);
            self.body.unwrap(expr, value);
        }
        for position in 0.. {
            let Some(operand) = self.body.operand(expr, position) else { break };
            self.expression(
                operand,
                is_index || position == 1 && matches!(self.body[expr].kind, ExprKind::Index { .. }),
            );
        }
    }

    /// A store evaluates its value first, as a call does its arguments, so the argument for that may be anything.
    fn store(&mut self, call: ExprId) -> Option<StmtKind> {
        let (call, &StmtKind::Assign { place, value }) = self.accessor(call, false)? else { return None };
        let callee = call.callee;
        let stored = match callee[value].kind {
            ExprKind::Local(param)
                if callee[param].passing == Passing::Value
                    && !callee.any_node(place, &mut |node| callee.same(node, value)) =>
            {
                Some(call.args[param.index()])
            }
            _ => None,
        };
        call.args.iter().all(|&arg| Some(arg) == stored || self.is_repeatable(arg)).then(|| {
            StmtKind::Assign {
                place: call.inlined(self.body, place),
                value: stored.unwrap_or_else(|| call.inlined(self.body, value)),
            }
        })
    }

    /// The call, and the only statement of its callee.
    fn accessor(&self, call: ExprId, is_index: bool) -> Option<(Call<'a>, &'a StmtKind)> {
        let ExprKind::Call { callee, args } = self.body[call].kind else { return None };
        let (module, callee) = self.accessors.0.get(&callee)?;
        let fits = *module == self.module && (is_index || callee.has_checked_index());
        fits.then(|| (Call { callee, args: self.body[args].into() }, &callee.block[0].kind))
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
}

impl Call<'_> {
    /// A copy in `body` of one of the callee's expressions.
    pub fn inlined(&self, body: &mut Body, expr: ExprId) -> ExprId {
        if let ExprKind::Local(param) = self.callee[expr].kind {
            let arg = self.args[param.index()];
            return body.duplicate(if let ExprKind::Copy(place) = body[arg].kind { place } else { arg });
        }
        if let ExprKind::Copy(source) = self.callee[expr].kind
            && let ExprKind::Local(param) = self.callee[source].kind
            && !body[self.args[param.index()]].kind.is_place()
        {
            return body.duplicate(self.args[param.index()]);
        }
        body.add_like(self.callee[expr], Some(&self.callee.operands), |body, operand| {
            self.inlined(body, operand)
        })
    }
}
