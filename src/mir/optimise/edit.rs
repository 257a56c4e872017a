//! Small changes to a body, which the passes share.

use crate::mir::*;
use crate::source::Name;

/// A position between two statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    stmt: StmtId,
    /// Zero for just before the statement, or else the end of that block of it, counted from one.
    block: u32,
}

impl Spot {
    pub fn before(stmt: StmtId) -> Spot {
        Spot { stmt, block: 0 }
    }

    /// The end of a statement's block, by the order of [`StmtKind::for_each_block`].
    pub fn end_of(stmt: StmtId, block: usize) -> Spot {
        Spot { stmt, block: block as u32 + 1 }
    }
}

/// Statements to add and remove, all in one walk.
#[derive(Default)]
pub struct Edits {
    /// Those for one spot keep their order.
    added: Vec<(Spot, Option<Stmt>)>,
    removed: Vec<Spot>,
}

impl Edits {
    pub fn insert(&mut self, spot: Spot, stmt: Stmt) {
        self.added.push((spot, Some(stmt)));
    }

    /// Removes the statement that follows the spot.
    pub fn remove(&mut self, spot: Spot) {
        self.removed.push(spot);
    }

    /// Tells whether there was anything to do.
    pub fn apply(mut self, body: &mut Body) -> bool {
        if self.added.is_empty() && self.removed.is_empty() {
            return false;
        }
        self.added.sort_by_key(|(spot, _)| *spot);
        self.removed.sort_unstable();
        self.apply_to(&mut body.block, None);
        true
    }

    fn apply_to(&mut self, block: &mut Block, end: Option<Spot>) {
        let mut changes = end.map_or(0, |end| self.added_at(end).len());
        for Stmt { id, kind, .. } in block.iter_mut() {
            let mut number = 0;
            kind.for_each_block_mut(|inner| {
                self.apply_to(inner, Some(Spot::end_of(*id, number)));
                number += 1;
            });
            changes += self.added_at(Spot::before(*id)).len() + usize::from(self.is_removed(*id));
        }
        if changes == 0 {
            return;
        }
        for stmt in std::mem::replace(block, Block::with_capacity(block.len() + changes)) {
            block.extend(self.added_at(Spot::before(stmt.id)).iter_mut().filter_map(|(_, new)| new.take()));
            block.extend(Some(stmt).filter(|stmt| !self.is_removed(stmt.id)));
        }
        if let Some(end) = end {
            block.extend(self.added_at(end).iter_mut().filter_map(|(_, new)| new.take()));
        }
    }

    fn added_at(&mut self, spot: Spot) -> &mut [(Spot, Option<Stmt>)] {
        let first = self.added.partition_point(|added| added.0 < spot);
        let count = self.added[first..].iter().take_while(|added| added.0 == spot).count();
        &mut self.added[first..first + count]
    }

    fn is_removed(&self, stmt: StmtId) -> bool {
        self.removed.binary_search(&Spot::before(stmt)).is_ok()
    }
}

impl Body {
    pub(super) fn add(&mut self, kind: ExprKind, like: ExprId) -> ExprId {
        self.exprs.alloc(Expr { kind, ..self[like] })
    }

    pub(super) fn set(&mut self, expr: ExprId, kind: ExprKind) {
        self.exprs[expr].kind = kind;
    }

    pub(super) fn mark_safe(&mut self, expr: ExprId) {
        use ExprKind::*;
        if let Index { check, .. }
        | Negate(_, check)
        | Binary { check, .. }
        | Convert(_, check)
        | Storage(StorageOp::Slice(check), _) = &mut self.exprs[expr].kind
        {
            *check = Check::Safe;
        }
    }

    /// Puts an operand in the place of the node around it.
    pub(super) fn unwrap(&mut self, node: ExprId, operand: ExprId) {
        self.exprs[node] = self[operand];
        self.set(operand, ExprKind::Zero);
    }

    /// Moves a node down, under a new one of the same type.
    pub(super) fn wrap(&mut self, node: ExprId, wrapper: impl FnOnce(ExprId) -> ExprKind) {
        let inner = self.add(self[node].kind, node);
        self.set(node, wrapper(inner));
    }

    pub(super) fn add_temporary(&mut self, name: Name, ty: Ty) -> LocalId {
        let passing = Passing::Value;
        self.locals.alloc(Local { name, ty, passing, changed: false, escapes: false, temporary: true })
    }

    pub(super) fn has_checked_index(&self) -> bool {
        self.exprs.iter().any(|(_, node)| matches!(node.kind, ExprKind::Index { check: Check::Checked, .. }))
    }
}
