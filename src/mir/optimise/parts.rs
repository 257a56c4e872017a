//! Reads a local early, where a change to another variable would otherwise have to copy the storage that they share.
//!
//! ```text
//! let node = nodes[0]            let node = nodes[0]
//! nodes[0].edges.push(x)         let value = node.weight     // `release` can now empty `node`
//! print(node.weight)             nodes[0].edges.push(x)
//!                                print(value)
//! ```

use rustc_hash::FxHashMap;

use super::moves::Mover;
use super::timeline::{Access, PointId, Use};
use crate::mir::*;
use crate::source::Few;

const MOST_PARTS: usize = 8;
const LARGEST_PART: u64 = 256;

/// By its operand, each node that gives a small fact about a value, and can neither fail nor have an effect.
pub type Measures = FxHashMap<ExprId, ExprId>;

impl Mover<'_> {
    /// If only fields and measures of a local are needed from the change at this point on, reads those beforehand.
    pub fn read_parts_before(
        &mut self,
        local: LocalId,
        change: PointId,
        measures: &mut Option<Measures>,
    ) -> Option<()> {
        let timeline = self.timeline;
        let declared = timeline.locals[local.index()].declared;
        let is_changed = |access: &Access| matches!(access.kind, Use::Assign | Use::Change(_) | Use::Pin);
        if timeline.accesses_of(local).any(is_changed) {
            return None;
        }
        let mut parts = Few::new();
        for access in
            timeline.accesses_of(local).filter(|it| timeline.held_until(declared, it.point) >= change)
        {
            let part = self.part_read_by(access, measures).filter(|_| parts.len() < MOST_PARTS)?;
            let name = self.body.named_local(self.body.source(access.expr?))?;
            let after = timeline.locals[name.index()].declared + 1;
            let point = (after <= change).then(|| timeline.point(after))?;
            parts.push((part, point.room()?, point.site, access.kind.changes()));
        }
        for (part, spot, site, is_moved) in parts {
            let copy = self.spill(part, spot, site);
            self.body.locals[copy].changed |= is_moved;
        }
        Some(())
    }

    /// For `xs[i] = window.sum()`, where that is the last use of `window`.
    pub fn spill_readers(&mut self, local: LocalId, at: PointId) -> Option<LocalId> {
        let (timeline, body) = (self.timeline, &*self.body);
        let is_of_local = |access: &&Access| timeline.owner(access.place.root) == Some(local.index());
        let here = timeline.at(at).iter().take(4 * MOST_PARTS);
        let reads = Few::from_iter(here.clone().filter(is_of_local).filter_map(|access| access.expr));
        let is_in_place = |it: &&Access| matches!(it.kind, Use::Change(_) | Use::Assign) && !is_of_local(it);
        let mut operands = self.operands_of_change(here.clone().find(is_in_place)?);
        let keeps_share = |operand: ExprId| reads.contains(&operand) && body[operand].ty == body[local].ty;
        operands.retain(|operand| body.contains_any(*operand, &reads) && !keeps_share(*operand));
        self.spill_all(timeline.point(at), &operands)
    }

    /// The node with a field or a measure of the variable, if that is all that the access needs.
    fn part_read_by(&self, access: &Access, measures: &mut Option<Measures>) -> Option<ExprId> {
        let body = &*self.body;
        let fields = body.spine(body.source(access.expr?)).find(|&part| body.is_variable(part))?;
        match measures.get_or_insert_with(|| self.measures()).get(&fields) {
            Some(&measure) => Some(measure),
            None => {
                let ty = &self.context.types[body[fields].ty];
                let is_field = matches!(body[fields].kind, ExprKind::Field { .. });
                (is_field && ty.size <= LARGEST_PART && body[fields].ty != TypeDef::VOID).then_some(fields)
            }
        }
    }

    fn measures(&self) -> Measures {
        let body = &*self.body;
        let measure = |(id, node): (ExprId, &Expr)| match node.kind {
            ExprKind::Tag(whole) => Some((whole, id)),
            ExprKind::Storage(StorageOp::Len, args) => Some((body[args][0], id)),
            ExprKind::Call { callee, args } if self.context.facts.work[callee.index()].is_measure => {
                Some((body[args][0], id))
            }
            _ => None,
        };
        body.exprs.iter().filter_map(measure).collect()
    }
}
