//! Small changes to a body, which the passes share.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::mir::*;
use crate::source::Name;

/// A position between two statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    added: FxHashMap<Spot, Block>,
    removed: FxHashSet<Spot>,
}

impl Edits {
    pub fn insert(&mut self, spot: Spot, stmt: Stmt) {
        self.added.entry(spot).or_default().push(stmt);
    }

    /// Removes the statement that follows the spot.
    pub fn remove(&mut self, spot: Spot) {
        self.removed.insert(spot);
    }

    /// Tells whether there was anything to do.
    pub fn apply(mut self, body: &mut Body) -> bool {
        let has_any = !self.added.is_empty() || !self.removed.is_empty();
        if has_any {
            self.apply_to(&mut body.block, Block::new());
        }
        has_any
    }

    fn apply_to(&mut self, block: &mut Block, at_end: Block) {
        let mut is_changed = !at_end.is_empty();
        for Stmt { id, kind, .. } in block.iter_mut() {
            let mut ends = (0..).map(|number| Spot::end_of(*id, number));
            kind.for_each_block_mut(|inner| {
                let at_end = ends.next().and_then(|end| self.added.remove(&end));
                self.apply_to(inner, at_end.unwrap_or_default());
            });
            is_changed |=
                self.added.contains_key(&Spot::before(*id)) || self.removed.contains(&Spot::before(*id));
        }
        if is_changed {
            for stmt in std::mem::take(block) {
                block.extend(self.added.remove(&Spot::before(stmt.id)).unwrap_or_default());
                block.extend(Some(stmt).filter(|stmt| !self.removed.contains(&Spot::before(stmt.id))));
            }
            block.extend(at_end);
            block.shrink_to_fit();
        }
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
            && *check == Check::Checked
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
