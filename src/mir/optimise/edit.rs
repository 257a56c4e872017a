//! Small changes to a body, which the passes share.

use crate::mir::*;
use crate::source::Name;

/// A position between two statements. Blocks are numbered as they begin, in the order of a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub block: u32,
    pub index: u32,
}

/// Statements to add. They wait until a pass is done, so that its spots stay true.
#[derive(Default)]
pub struct Edits {
    /// Those for one spot keep their order.
    added: Vec<(Spot, StmtKind, Site)>,
}

impl Edits {
    pub fn insert(&mut self, spot: Spot, kind: StmtKind, site: Site) {
        self.added.push((spot, kind, site));
    }

    /// Tells whether there was anything to do.
    pub fn apply(mut self, body: &mut Body) -> bool {
        if self.added.is_empty() {
            return false;
        }
        self.added.sort_by_key(|(spot, ..)| *spot);
        self.apply_to(&mut body.block, &mut body.stmts, &mut 0);
        true
    }

    fn apply_to(&self, block: &mut Block, stmts: &mut StmtMaker, begun: &mut u32) {
        let number = *begun;
        *begun += 1;
        for stmt in block.iter_mut() {
            stmt.kind.for_each_block_mut(|inner| self.apply_to(inner, stmts, begun));
        }
        let first = self.added.partition_point(|(spot, ..)| spot.block < number);
        let mut added = self.added[first..].iter().take_while(|(spot, ..)| spot.block == number).peekable();
        if added.peek().is_none() {
            return;
        }
        for (index, stmt) in std::mem::take(block).into_iter().enumerate() {
            let before = std::iter::from_fn(|| added.next_if(|(spot, ..)| spot.index as usize == index));
            block.extend(before.map(|(_, kind, site)| stmts.make(kind.clone(), *site)).chain([stmt]));
        }
        block.extend(added.map(|(_, kind, site)| stmts.make(kind.clone(), *site)));
    }
}

/// Keeps the statements, at any depth, that `keep` wants. It may rewrite them too.
pub fn retain_statements(block: &mut Block, keep: &mut impl FnMut(&mut StmtKind) -> bool) {
    block.retain_mut(|stmt| {
        stmt.kind.for_each_block_mut(|inner| retain_statements(inner, keep));
        keep(&mut stmt.kind)
    });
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

    pub(super) fn add_temporary(&mut self, name: Name, ty: Ty, passing: Passing) -> LocalId {
        self.locals.alloc(Local { name, ty, passing, changed: false, escapes: false, temporary: true })
    }

    pub(super) fn has_checked_index(&self) -> bool {
        self.exprs.iter().any(|(_, node)| matches!(node.kind, ExprKind::Index { check: Check::Checked, .. }))
    }
}
