//! Turns the last copy of a local, or of a field of one, into a move.

use super::edit::Edits;
use super::liveness::{BATCH, Liveness, Slot};
use super::timeline::{Access, Taker, Timeline, Use};
use super::{BUDGET, Context};
use crate::mir::place::{Place, Root};
use crate::mir::*;
use crate::syntax::operator::BinaryOp;

pub fn move_last_uses(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let has_moved = move_from_results(context, mover.body, timeline) | move_from_locals(&mut mover);
    let is_stale = mover.edits.apply(body);
    if has_moved && !is_stale {
        timeline.note_moves(body);
    }
    is_stale
}

fn move_from_locals(mover: &mut Mover) -> bool {
    let (context, timeline, body) = (mover.context, mover.timeline, &*mover.body);
    let mut copies: Vec<(Slot, &Access)> = timeline
        .accesses
        .iter()
        .filter_map(|access| Some((movable(context, body, access)?, access)))
        .collect();
    let mut changed = false;
    copies.sort_by_key(|&(slot, _)| slot);
    let by_slot: Vec<&[(Slot, &Access)]> = copies.chunk_by(|a, b| a.0 == b.0).collect();
    let mut last_uses = Vec::new();
    for batch in by_slot.chunks(BATCH) {
        let slots: Vec<Slot> = batch.iter().map(|copies| copies[0].0).collect();
        let liveness = Liveness::new(timeline, &slots);
        for (bit, copies) in batch.iter().enumerate() {
            last_uses
                .extend(copies.iter().filter(|(_, copy)| liveness.kept_past(copy.point) >> bit & 1 == 0));
        }
    }
    // From right to left, so that of two copies in one statement it is the later that becomes a move.
    for &((local, _), copy) in last_uses.into_iter().rev() {
        if mover.take(copy) {
            mover.body.locals[local].changed = true;
            changed = true;
        }
    }
    changed
}

/// The rest of what a call gave is about to be dropped, so its field need not be copied.
fn move_from_results(context: &Context, body: &mut Body, timeline: &Timeline) -> bool {
    let mut moved = false;
    for access in timeline.accesses.iter().filter(|access| access.place.root == Root::Temporary) {
        if let Some(copy) =
            access.expr.filter(|&copy| access.place.path.is_exact() && context.owns(body[copy].ty))
            && let ExprKind::Copy(part) = body[copy].kind
            && body.spine(part).last().is_some_and(|whole| context.callees.of_call(body, whole).is_some())
        {
            body.set(copy, ExprKind::Move(part));
            moved = true;
        }
    }
    moved
}

/// The builder moves from a temporary at its last use. As a copy, that can also become a loan.
pub fn undo_move_of_temporary(context: &Context, body: &mut Body, node: ExprId) {
    let place = body.source(node);
    if let Place { root: Root::Local(local), path } =
        body.place(place, &|local| Place::whole(Root::Local(local)))
        && matches!(body[local], Local { temporary: true, passing: Passing::Value, escapes: false, .. })
        && path.is_exact()
        && !context.types[body[local].ty].is_resource
        && !context.types[body[node].ty].is_resource
    {
        body.set(node, ExprKind::Copy(place));
    }
}

fn movable(context: &Context, body: &Body, access: &Access) -> Option<Slot> {
    let (Root::Local(local), Use::Take(taker)) = (access.place.root, access.kind) else { return None };
    let is_ours = match body[local].passing {
        _ if context.is_seen_by_unwinding(body[local].ty) => false,
        Passing::Value => true,
        Passing::Lent => false,
        Passing::Place => context.may_empty_lent_place(body[access.expr?].ty),
    };
    let is_direct = access.place.path.is_exact() && !access.aliased && !body[local].escapes;
    let is_wanted = taker != Taker::Nobody && context.owns(body[access.expr?].ty);
    (is_ours && is_direct && is_wanted).then_some((local, access.place.path))
}

pub struct Mover<'a> {
    pub context: &'a Context<'a>,
    pub body: &'a mut Body,
    pub timeline: &'a Timeline,
    pub edits: Edits,
}

impl Mover<'_> {
    /// Makes a move of a copy whose source is not read after its point, if the rest of that point allows it.
    fn take(&mut self, copy: &Access) -> bool {
        let replaced = |other: &Access| {
            other.kind == Use::Assign && !other.aliased && other.place.path.covers(copy.place.path)
        };
        self.take_ignoring(copy, replaced)
    }

    /// As [`Self::take`], where `replaces` picks out the assignment that puts a value back.
    pub fn take_ignoring(&mut self, copy: &Access, replaces: impl Fn(&Access) -> bool) -> bool {
        let Some(expr) = copy.expr else { return false };
        let ExprKind::Copy(source) = self.body[expr].kind else { return false };
        let (point, here) = (self.timeline.point(copy.point), self.timeline.at(copy.point));
        if here.len() > BUDGET {
            let is_other = |other: &Access| other.expr != copy.expr && !replaces(other);
            if self.timeline.any_access(copy.place, copy.point..copy.point + 1, is_other) {
                return false;
            }
        } else {
            let overlapping =
                here.iter().filter(|other| other.place.overlaps(copy.place) && other.expr != copy.expr);
            let is_self_assignment = point.value == copy.expr && overlapping.clone().any(&replaces);
            let others: Vec<ExprId> =
                overlapping.filter(|other| !replaces(other)).filter_map(|other| other.expr).collect();
            if is_self_assignment || !others.is_empty() && !self.put_first(copy, expr, &others) {
                return false;
            }
        }
        self.body.set(expr, ExprKind::Move(source));
        true
    }

    /// Sees to it that the `others` are evaluated before `expr`: `f(x.len(), x)` gets a local for the length.
    fn put_first(&mut self, copy: &Access, expr: ExprId, others: &[ExprId]) -> bool {
        let point = self.timeline.point(copy.point);
        let Some(early) = point.value.and_then(|top| self.operands_to_spill(top, expr, others)) else {
            return false;
        };
        let Some(spot) = point.room() else { return early.is_empty() };
        early.into_iter().for_each(|operand| _ = self.spill(operand, spot, point.site));
        true
    }

    /// The operands that hold the `others` and may run after `expr`, if each of them can have a statement of its own.
    fn operands_to_spill(&self, top: ExprId, expr: ExprId, others: &[ExprId]) -> Option<Vec<ExprId>> {
        let body = &*self.body;
        let (mut node, mut early, mut found, mut runs_first) = (top, Vec::new(), 0, true);
        while node != expr {
            let operands = Vec::from_iter(body.operands_of(node));
            let way =
                operands.iter().position(|&operand| body.any_node(operand, &mut |inner| inner == expr))?;
            let is_ordered = matches!(
                body[node].kind,
                ExprKind::Aggregate(_) | ExprKind::Binary { op: BinaryOp::And | BinaryOp::Or, .. }
            );
            for (index, &operand) in operands.iter().enumerate().filter(|&(index, _)| index != way) {
                let before = found;
                body.any_node(operand, &mut |inner| {
                    found += others.iter().filter(|&&other| other == inner).count();
                    false
                });
                match (found > before, is_ordered) {
                    (false, _) => {}
                    (true, true) if index < way => {}
                    (true, false) if runs_first && self.can_spill(node, index, operand) => {
                        early.push(operand)
                    }
                    _ => return None,
                }
            }
            runs_first &= !is_ordered || way == 0;
            node = operands[way];
        }
        (found == others.len()).then_some(early)
    }

    /// Whether a local can stand in for an operand, without holding a share of the whole of what is moved.
    fn can_spill(&self, parent: ExprId, index: usize, operand: ExprId) -> bool {
        let body = &*self.body;
        let source = if let ExprKind::Copy(source) = body[operand].kind { source } else { operand };
        let is_share = body[source].kind.is_place()
            && self.context.owns(body[source].ty)
            && self.timeline.place(body, source).path.is_exact();
        matches!(self.passing(parent, index), Some(Passing::Value | Passing::Lent)) && !is_share
    }
}
