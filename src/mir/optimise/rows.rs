//! Finds the row of a table once before a loop, instead of in every iteration.
//!
//! ```text
//! loop j in 0..n { c[i][j] += b[k][j] }        let row = row(c, i)
//!                                              let row'2 = row(b, k)
//!                                              loop j in 0..n { row[j] += row'2[j] }
//! ```
//!
//! The row's pointer and length then stay in registers, which a back end cannot arrange across checks and stores.
//! It is done only where the row's own index needs no check.

use super::edit::Edits;
use super::invariant::Hoister;
use super::timeline::{Access, Timeline};
use super::{BUDGET, Context};
use crate::mir::*;
use crate::types::IntType;

/// More would not fit in registers.
const MOST_ROWS: usize = 4;

pub fn hoist_rows(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut edits = Edits::default();
    for (index, &range) in timeline.loops.iter().enumerate() {
        if timeline.loops.get(index + 1).is_none_or(|next| next.head > range.last) {
            Hoister::new(context, body, timeline, range).hoist_rows(&mut edits);
        }
    }
    edits.apply(body)
}

impl Hoister<'_> {
    fn hoist_rows(&mut self, edits: &mut Edits) {
        let accesses = self.iterations().flat_map(|point| self.timeline.at(point)).take(BUDGET);
        let mut uses: Vec<(ExprId, bool)> =
            accesses.filter_map(|access| Some((self.indexed_row(access)?, access.kind.changes()))).collect();
        uses.retain(|&(row, _)| self.is_fixed(row) && self.stays_in_place(row));
        for _ in 0..MOST_ROWS {
            let Some(&(first, _)) = uses.first() else { break };
            let alike: Vec<(ExprId, bool)> =
                uses.extract_if(.., |(row, _)| self.body.same(*row, first)).collect();
            let Expr { kind: ExprKind::Index { base, index, .. }, ty, site } = self.body[first] else {
                continue;
            };
            let (table, mut index) = (self.early(base), self.early(index));
            if self.body[index].ty != TypeDef::int(IntType::Isize) {
                let kind = ExprKind::Convert(index, Check::Wrapping);
                index = self.body.exprs.alloc(Expr { kind, ty: TypeDef::int(IntType::Isize), site });
            }
            let operands = self.body.operands.add([table, index]);
            let value = self.body.add(ExprKind::Storage(StorageOp::Row, operands), first);
            let local = self.body.add_temporary(self.context.facts.row, ty);
            for (row, changes) in alike {
                self.body.set(row, ExprKind::Local(local));
                self.body.locals[local].changed |= changes;
            }
            edits.insert(self.spot(), self.body.stmts.make(StmtKind::Let(local, value), site));
        }
    }

    /// The `table[i]` of an access to `table[i][j]` or a part of that.
    fn indexed_row(&self, access: &Access) -> Option<ExprId> {
        let body = &*self.body;
        let place = body.source(access.expr?);
        let is_list = |expr: ExprId| {
            matches!(self.context.types[body[expr].ty].kind, TypeKind::List(_) | TypeKind::Str)
        };
        body.spine(place).skip(1).find(|&row| match body[row].kind {
            ExprKind::Index { base, check: Check::Safe, .. } => {
                is_list(row) && is_list(base) && self.has_no_index(base)
            }
            _ => false,
        })
    }

    /// Whether the loop changes nothing of the table but what is inside its rows.
    fn stays_in_place(&self, row: ExprId) -> bool {
        let is_unsharing = |node: ExprId| matches!(self.body[node].kind, ExprKind::Unique(_));
        !self.may_replace(row, |change| self.body.any_node(change, &mut { is_unsharing }))
    }
}
