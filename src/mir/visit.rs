//! The one way to go through a body. Only this file knows where each kind of node keeps its parts.

use super::*;
use crate::source::{Few, Pool, Run};
use crate::syntax::ast::Count;

/// Writes the visitors of a statement's parts, once for shared and once for mutable references.
macro_rules! statement_visitors {
    ($exprs:ident, $blocks:ident, $($mut:tt)?) => {
        /// Visits the expressions that are not in an inner block.
        pub fn $exprs<'a>(&'a $($mut)? self, mut visit: impl FnMut(&'a $($mut)? ExprId)) {
            use StmtKind::*;
            match self {
                Let(_, value) | Eval(value) | OnUnwind(value) | Return(Some(value)) => visit(value),
                Assign { place, value } => [value, place].into_iter().for_each(visit),
                If { branches, .. } => branches.into_iter().for_each(|(condition, _)| visit(condition)),
                Switch(switch) => visit(&$($mut)? switch.value),
                Loop(repeat) => (&$($mut)? repeat.condition).into_iter().for_each(visit),
                Write(sink, pieces) => {
                    for piece in pieces {
                        if let Piece::Value { value, spec, .. } = piece {
                            visit(value);
                            for count in [&$($mut)? spec.width, &$($mut)? spec.decimals] {
                                if let Some(Count::Named(count)) = count {
                                    visit(count);
                                }
                            }
                        }
                    }
                    if let Sink::Append(place) = sink {
                        visit(place);
                    }
                }
                Block(_) | Labelled(..) | Break(_) | Continue(_) | Return(None) | Unreachable => {}
            }
        }

        /// Visits the blocks directly inside. Those of a loop come as they run: setup, body, step.
        pub fn $blocks<'a>(&'a $($mut)? self, mut visit: impl FnMut(&'a $($mut)? Block)) {
            use StmtKind::*;
            match self {
                Block(block) | Labelled(_, block) => visit(block),
                If { branches, otherwise } => {
                    branches.into_iter().for_each(|(_, block)| visit(block));
                    visit(otherwise);
                }
                Switch(switch) => {
                    (&$($mut)? switch.cases).into_iter().for_each(|(_, block)| visit(block));
                    visit(&$($mut)? switch.otherwise);
                }
                Loop(repeat) => {
                    visit(&$($mut)? repeat.setup);
                    visit(&$($mut)? repeat.body);
                    visit(&$($mut)? repeat.step);
                }
                Let(..) | Assign { .. } | Eval(_) | OnUnwind(_) | Write(..) | Return(_) => {}
                Break(_) | Continue(_) | Unreachable => {}
            }
        }
    };
}

impl StmtKind {
    statement_visitors!(for_each_expr, for_each_block,);
    statement_visitors!(for_each_expr_mut, for_each_block_mut, mut);
}

/// Visits the statements at any depth, each before those inside it.
pub fn for_each_statement<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.kind.for_each_block(|inner| for_each_statement(inner, visit));
    }
}

/// Whether a statement at any depth passes the test.
pub fn any_statement(block: &[Stmt], test: &mut impl FnMut(&Stmt) -> bool) -> bool {
    block.iter().any(|stmt| {
        let mut found = test(stmt);
        stmt.kind.for_each_block(|inner| found = found || any_statement(inner, test));
        found
    })
}

impl ExprKind {
    /// The operands in the node itself, and then those in the pool.
    #[inline]
    fn operands_mut(&mut self) -> (Option<&mut ExprId>, Option<&mut ExprId>, Option<&mut Run<ExprId>>) {
        use ExprKind::*;
        match self {
            Local(_) | Global(_) | Zero | Int(_) | Float(_) | Str(_) | Function(_) => (None, None, None),
            Field { base: inner, .. }
            | Payload { base: inner, .. }
            | Deref { pointer: inner, .. }
            | Unbox(inner)
            | Unique(inner)
            | Copy(inner)
            | Move(inner)
            | AddressOf(inner)
            | Negate(inner, _)
            | Not(inner)
            | Complement(inner)
            | Convert(inner, _)
            | Tag(inner)
            | Box(inner) => (Some(inner), None, None),
            Index { base: left, index: right, .. }
            | Binary { left, right, .. }
            | Speculated { operation: left, when: right } => (Some(left), Some(right), None),
            Variant { payload, .. } => (payload.as_mut(), None, None),
            CallCode { code, args } => (Some(code), None, Some(args)),
            Call { args, .. } | Aggregate(args) | Storage(_, args) => (None, None, Some(args)),
        }
    }

    /// Calls `visit` on each operand, in the order in which the source has them.
    #[inline]
    pub fn for_each_operand(mut self, pool: &Pool<ExprId>, mut visit: impl FnMut(ExprId)) {
        let (first, second, rest) = self.operands_mut();
        first.into_iter().for_each(|operand| visit(*operand));
        second.into_iter().for_each(|operand| visit(*operand));
        rest.into_iter().for_each(|run| pool[*run].iter().for_each(|operand| visit(*operand)));
    }
}

impl Program {
    /// The functions whose addresses the globals start with, each with the type of that address.
    pub fn addresses_in_globals(&self) -> Vec<(FunctionId, Ty)> {
        let mut found = Vec::new();
        self.globals
            .iter()
            .for_each(|(_, global)| self.list_addresses(&global.initial, global.ty, &mut found));
        found
    }

    fn list_addresses(&self, value: &Static, ty: Ty, found: &mut Vec<(FunctionId, Ty)>) {
        match value {
            &Static::Function(function) => found.push((function, ty)),
            Static::Aggregate(parts) => (0..)
                .zip(parts)
                .for_each(|(index, part)| self.list_addresses(part, self.part(ty, index), found)),
            Static::Zero | Static::Int(_) | Static::Float(_) => {}
        }
    }
}

impl Body {
    /// The operand at this position. It borrows nothing, so a pass may change the body between two calls.
    #[inline]
    pub fn operand(&self, expr: ExprId, position: usize) -> Option<ExprId> {
        let mut kind = self[expr].kind;
        match (kind.operands_mut(), position) {
            ((Some(operand), ..), 0) | ((_, Some(operand), _), 1) => Some(*operand),
            ((first, _, Some(run)), _) => self[*run].get(position - usize::from(first.is_some())).copied(),
            _ => None,
        }
    }

    pub fn operands_of(&self, expr: ExprId) -> impl Iterator<Item = ExprId> {
        (0..).map_while(move |position| self.operand(expr, position))
    }

    /// The functions that it calls by name, with repeats.
    pub fn callees(&self) -> impl Iterator<Item = FunctionId> + Clone {
        (0..self.exprs.len()).filter_map(|index| match self[ExprId::new(index)].kind {
            ExprKind::Call { callee, .. } => Some(callee),
            _ => None,
        })
    }

    /// The functions whose addresses it takes, each with the type of that address.
    pub fn addresses(&self) -> impl Iterator<Item = (FunctionId, Ty)> {
        self.exprs.iter().filter_map(|(_, node)| match node.kind {
            ExprKind::Function(function) => Some((function, node.ty)),
            _ => None,
        })
    }

    /// What it calls or takes the address of.
    pub fn functions_named(&self) -> impl Iterator<Item = FunctionId> {
        self.callees().chain(self.addresses().map(|(function, _)| function))
    }

    /// Whether any node of the tree passes the test.
    pub fn any_node(&self, expr: ExprId, test: &mut impl FnMut(ExprId) -> bool) -> bool {
        test(expr) || self.operands_of(expr).any(|operand| self.any_node(operand, test))
    }

    /// Adds a node like one of the body that has this `pool`, with what `replace` gives for each of its operands.
    pub fn add_like(
        &mut self,
        mut node: Expr,
        pool: Option<&Pool<ExprId>>,
        mut replace: impl FnMut(&mut Body, ExprId) -> ExprId,
    ) -> ExprId {
        let (first, second, rest) = node.kind.operands_mut();
        first.into_iter().chain(second).for_each(|operand| *operand = replace(self, *operand));
        if let Some(run) = rest {
            let old = Few::from_slice(&pool.unwrap_or(&self.operands)[*run]);
            let new: Few<ExprId> = old.into_iter().map(|operand| replace(self, operand)).collect();
            *run = self.operands.add(new);
        }
        self.exprs.alloc(node)
    }

    /// A second tree like the one at `expr`.
    pub fn duplicate(&mut self, expr: ExprId) -> ExprId {
        self.add_like(self[expr], None, Body::duplicate)
    }
}
