//! Small changes to a body, which the passes share.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::mir::*;
use crate::source::Name;
use crate::syntax::operator::BinaryOp;
use crate::types::{Bits, IntType};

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

    /// The spot before the statement, if this one is at the end of a block in it.
    pub fn outside(self) -> Option<Spot> {
        (self.block != 0).then(|| Spot::before(self.stmt))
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

    /// Makes an index or arithmetic go on where it would panic. A division is left as it is.
    pub(super) fn disarm(&mut self, expr: ExprId) {
        use BinaryOp::*;
        match &mut self.exprs[expr].kind {
            ExprKind::Index { check, .. } => *check = Check::Safe,
            ExprKind::Convert(_, check) | ExprKind::Binary { op: Add | Subtract | Multiply, check, .. } => {
                *check = Check::Wrapping
            }
            _ => {}
        }
    }

    /// A second tree like that of a place, but without its unsharing.
    pub(super) fn duplicate_for_reading(&mut self, place: ExprId) -> ExprId {
        let node = self[self.bare(place)];
        self.add_like(node, None, |body, operand| match node.kind.base() == Some(operand) {
            true => body.duplicate_for_reading(operand),
            false => body.duplicate(operand),
        })
    }

    pub(super) fn length(&mut self, sequence: ExprId) -> ExprId {
        let kind = ExprKind::Storage(StorageOp::Len, self.operands.add([sequence]));
        self.exprs.alloc(Expr { kind, ty: TypeDef::int(IntType::Isize), ..self[sequence] })
    }

    /// A comparison, `&&` or `||`.
    pub(super) fn test(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let kind = ExprKind::Binary { op, check: Check::Safe, left, right };
        self.exprs.alloc(Expr { kind, ty: TypeDef::BOOL, ..self[left] })
    }

    /// Compares as unsigned numbers, which rules out a negative index too.
    pub(super) fn is_in_bounds(&mut self, sequence: ExprId, index: ExprId) -> ExprId {
        // A `usize` may have only 32 bits.
        let is_wide = matches!(TypeDef::as_int(self[index].ty), Some(IntType::I64 | IntType::U64));
        let (ty, site) =
            (TypeDef::int(if is_wide { IntType::U64 } else { IntType::Usize }), self[sequence].site);
        let [left, right] = [index, self.length(sequence)].map(|number| {
            self.exprs.alloc(Expr { kind: ExprKind::Convert(number, Check::Wrapping), ty, site })
        });
        self.test(BinaryOp::Less, left, right)
    }

    /// An integer, or a zero of any type.
    pub(super) fn literal(&mut self, number: i128, ty: Ty, site: Site) -> ExprId {
        let is_int = TypeDef::as_int(ty).is_some();
        let kind = if is_int { ExprKind::Int(Bits::from_int(number)) } else { ExprKind::Zero };
        self.exprs.alloc(Expr { kind, ty, site })
    }

    pub(super) fn name(&mut self, local: LocalId, site: Site) -> ExprId {
        self.exprs.alloc(Expr { kind: ExprKind::Local(local), ty: self[local].ty, site })
    }

    pub(super) fn assign(&mut self, place: ExprId, value: ExprId) -> Stmt {
        self.stmts.make(StmtKind::Assign { place, value }, self[place].site)
    }

    pub(super) fn empty(&mut self, place: ExprId) -> Stmt {
        let zero = self.add(ExprKind::Zero, place);
        self.assign(place, zero)
    }

    pub(super) fn is_unique(&mut self, list: ExprId) -> ExprId {
        let kind = ExprKind::Storage(StorageOp::IsUnique, self.operands.add([list]));
        self.exprs.alloc(Expr { kind, ty: TypeDef::BOOL, ..self[list] })
    }

    pub(super) fn only_if(&mut self, condition: ExprId, block: Block, site: Site) -> Stmt {
        self.stmts.make(StmtKind::If { branches: vec![(condition, block)], otherwise: Block::new() }, site)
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
