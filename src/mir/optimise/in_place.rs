//! Assignments that read the place which they overwrite: `xs[i] = xs[i] + t` and `table = grown(table)`.
//!
//! Liveness follows only locals and their fields. This covers globals and elements too, within one statement.

use std::ops::Range;

use super::Context;
use super::edit::Edits;
use super::moves::Mover;
use super::timeline::{Access, PointId, Taker, Timeline, Use};
use super::unique::may_share;
use crate::mir::place::Root;
use crate::mir::*;

pub fn update_in_place(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let mut changed = false;
    for (at, point) in (0..).zip(&timeline.points) {
        let (Some(value), Some(target)) = (point.value, point.target) else { continue };
        let may_read_it = context.owns(mover.body[target].ty) && timeline.at(at).len() > 1;
        if may_read_it && stays_put(context, mover.body, timeline, at..at + 1, target) {
            changed |= append(&mut mover, at, target, value).is_some() || move_source(&mut mover, at, target);
        }
    }
    mover.edits.apply(body) || changed
}

/// Whether those points, but for the assignment itself, leave alone both the target and whatever is read to find it.
pub fn stays_put(
    context: &Context,
    body: &Body,
    timeline: &Timeline,
    points: Range<PointId>,
    target: ExprId,
) -> bool {
    !body.any_node(target, &mut |node| {
        let place = timeline.place(body, node);
        matches!(body[node].kind, ExprKind::Local(_) | ExprKind::Global(_))
            && (timeline.any_change(place, points.clone(), |change| change.expr != Some(target))
                || timeline.may_change_unseen(context, body, place.root, points.clone()))
    })
}

/// Makes an append of `place = place + more`. Nothing can tell that `place` is then looked up after `more`.
fn append(mover: &mut Mover, at: PointId, target: ExprId, value: ExprId) -> Option<()> {
    let (body, point) = (&*mover.body, mover.timeline.point(at));
    let ExprKind::Storage(StorageOp::Concat, operands) = body[value].kind else { return None };
    let (ExprKind::Copy(source), more) = (body[body[operands][0]].kind, body[operands][1]) else {
        return None;
    };
    let spot = point.spot.filter(|_| body.same(source, target))?;
    if may_share_path(mover, at, target) {
        mover.spill(more, point.room()?, point.site);
    }
    let body = &mut *mover.body;
    // The source has the sites at which a bad index was to be reported.
    unshare_like(body, source, target);
    body.operands[operands][0] = source;
    body.set(value, ExprKind::Storage(StorageOp::Append, operands));
    body.exprs[value].ty = TypeDef::VOID;
    mover.edits.insert(spot, body.stmts.make(StmtKind::Eval(value), point.site));
    mover.edits.remove(spot);
    Some(())
}

/// Whether the statement may take a share of a list on the way to its target. That share must be taken before the list
/// is unshared, or `xs[0].kids = xs[0].kids + xs` would store `xs` inside its own storage.
fn may_share_path(mover: &Mover, at: PointId, target: ExprId) -> bool {
    let (context, timeline, body) = (mover.context, mover.timeline, &*mover.body);
    let place = timeline.place(body, target);
    body.unsharings(target).any(|list| {
        let shares = |access: &Access| {
            let is_other = |expr| {
                !body.same(body.source(expr), target) && context.may_hold(body[expr].ty, body[list].ty)
            };
            access.expr.is_some_and(is_other) && may_share(context, body, timeline, access, body[list].ty)
        };
        timeline.any_access(place, at..at + 1, shares)
            || timeline.any_effects(at..at + 1, |effects| context.reaches(body, place.root, effects))
    })
}

/// Moves from the target where the value copies it, if nothing can see it empty.
fn move_source(mover: &mut Mover, at: PointId, target: ExprId) -> bool {
    let (timeline, body) = (mover.timeline, &*mover.body);
    let is_source = |access: &&Access| {
        let copies_target =
            |copy: ExprId| matches!(body[copy].kind, ExprKind::Copy(source) if body.same(source, target));
        matches!(access.kind, Use::Take(taker) if taker != Taker::Nobody)
            && access.expr.is_some_and(copies_target)
    };
    let Some(copy) = timeline.at(at).iter().rfind(is_source) else { return false };
    let is_unseen = mover.is_unseen(copy.place.root, body[target].ty, at..at + 1);
    let Some(ExprKind::Copy(source)) = copy.expr.map(|copy| body[copy].kind) else { return false };
    let moved = is_unseen && mover.take_ignoring(copy, |other| other.expr == Some(target));
    if moved {
        unshare_like(mover.body, source, target);
    }
    moved
}

impl Mover<'_> {
    /// Whether no callee, pointer or unwinding can see a part of this root, of this type, empty at those points.
    pub fn is_unseen(&self, root: Root, ty: Ty, points: Range<PointId>) -> bool {
        let (context, body) = (self.context, &*self.body);
        match root {
            Root::Local(local) if context.is_seen_by_unwinding(body[local].ty) => false,
            Root::Local(local) if body[local].passing == Passing::Value => !body[local].escapes,
            Root::Local(_) => context.may_empty_lent_place(ty),
            Root::Global(_) => {
                !context.facts.unwinds
                    && !self.timeline.any_effects(points, |effects| context.reaches(body, root, effects))
            }
            Root::Pointer | Root::Temporary => false,
        }
    }
}

/// Wraps in `Unique` the parts of `place` that are wrapped in `model`, which is otherwise the same.
fn unshare_like(body: &mut Body, place: ExprId, model: ExprId) {
    if let ExprKind::Unique(inner) = body[model].kind {
        unshare_like(body, place, inner);
        body.wrap(place, ExprKind::Unique);
    } else if let (Some(base), Some(model)) = (body[place].kind.base(), body[model].kind.base()) {
        unshare_like(body, base, model);
    }
}
