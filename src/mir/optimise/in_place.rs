//! Assignments that read the place which they overwrite: `xs[i] = xs[i] + t` and `table = grown(table)`.
//!
//! Liveness follows only locals and their fields. This covers globals and elements too, within one statement.

use super::Context;
use super::edit::{Edits, retain_statements};
use super::moves::Mover;
use super::timeline::{Access, PointId, Taker, Timeline, Use};
use super::unique::may_share;
use crate::mir::place::Root;
use crate::mir::*;

pub fn update_in_place(context: &Context, body: &mut Body, timeline: &Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let (mut appends, mut moved) = (Vec::new(), false);
    for (at, point) in (0..).zip(&timeline.points) {
        moved |= end_temporaries_first(&mut mover, at);
        let (Some(target), Some(value)) = (point.target, point.value) else { continue };
        if !context.owns(mover.body[target].ty) || !stays_put(context, mover.body, timeline, at, target) {
            continue;
        }
        match (appended(mover.body, target, value), point.spot) {
            (Some(_), _) if !may_share_path(&mover, at, target) => appends.push(value),
            (Some(more), Some(spot)) => {
                mover.lift(more, spot, point.site);
                appends.push(value);
            }
            _ => moved |= move_source(&mut mover, at, target),
        }
    }
    mover.edits.apply(body);
    if !appends.is_empty() {
        appends.sort_unstable();
        rewrite_appends(body, &appends);
    }
    moved || !appends.is_empty()
}

/// In `xs.push(sum(xs[1..]))` the slice would last until after the push, and make that copy the list.
fn end_temporaries_first(mover: &mut Mover, at: PointId) -> bool {
    let (context, timeline, body) = (mover.context, mover.timeline, &*mover.body);
    let point = timeline.point(at);
    let (Some(spot), Some(ExprKind::Storage(StorageOp::Push, args))) =
        (point.spot, point.value.map(|top| body[top].kind))
    else {
        return false;
    };
    let (list, element) = (body[args][0], body[args][1]);
    let kind = context.holdings.kind(body[list].ty);
    let mut may_share = |node: ExprId| {
        node != element && !body[node].kind.is_place() && context.holdings.within(body[node].ty) & kind != 0
    };
    let is_lent = |access: &Access| matches!(access.kind, Use::Lend(_) | Use::Take(_));
    let outlasts = timeline.any_access(timeline.place(body, list), at..at + 1, is_lent)
        && body.any_node(element, &mut may_share);
    if outlasts {
        mover.lift(element, spot, point.site);
    }
    outlasts
}

/// Whether evaluating the value leaves alone both the target and whatever is read to find it.
fn stays_put(context: &Context, body: &Body, timeline: &Timeline, at: PointId, target: ExprId) -> bool {
    !body.any_node(target, &mut |node| {
        let place = timeline.place(body, node);
        matches!(body[node].kind, ExprKind::Local(_) | ExprKind::Global(_))
            && (timeline.any_change(place, at..at + 1, |change| change.expr != Some(target))
                || timeline.may_change_unseen(context, body, place.root, at..at + 1))
    })
}

/// The `t` of `place = place + t`, if nothing could tell that `place` is now looked up after it.
fn appended(body: &Body, target: ExprId, value: ExprId) -> Option<ExprId> {
    let ExprKind::Storage(StorageOp::Concat, operands) = body[value].kind else { return None };
    let (first, more) = (body[operands][0], body[operands][1]);
    matches!(body[first].kind, ExprKind::Copy(source) if body.same(source, target)).then_some(more)
}

/// Whether the statement may take a share of a list on the way to its target. That share must be taken before the list
/// is unshared, or `xs[0].kids = xs[0].kids + xs` would store `xs` inside its own storage.
fn may_share_path(mover: &Mover, at: PointId, target: ExprId) -> bool {
    let (context, timeline, body) = (mover.context, mover.timeline, &*mover.body);
    let unshared = body.spine(target).filter(|&part| matches!(body[part].kind, ExprKind::Unique(_)));
    let kinds = unshared.fold(0, |kinds, part| kinds | context.holdings.kind(body[part].ty));
    let place = timeline.place(body, target);
    let shares = |access: &Access| {
        access.expr.is_some_and(|expr| {
            let source = if let ExprKind::Copy(source) = body[expr].kind { source } else { expr };
            !body.same(source, target) && context.holdings.within(body[expr].ty) & kinds != 0
        }) && may_share(context, body, timeline, access, kinds)
    };
    kinds != 0
        && (timeline.any_access(place, at..at + 1, shares)
            || timeline.any_effects(at..at + 1, |effects| context.reaches(body, place.root, effects)))
}

fn rewrite_appends(body: &mut Body, appends: &[ExprId]) {
    let mut block = std::mem::take(&mut body.block);
    retain_statements(&mut block, &mut |stmt| {
        if let StmtKind::Assign { place, value } = *stmt
            && appends.binary_search(&value).is_ok()
            && let ExprKind::Storage(_, operands) = body[value].kind
            && let ExprKind::Copy(source) = body[body[operands][0]].kind
        {
            // The source has the sites at which a bad index was to be reported.
            unshare_like(body, source, place);
            body.operands[operands][0] = source;
            body.set(value, ExprKind::Storage(StorageOp::Append, operands));
            body.exprs[value].ty = TypeDef::VOID;
            *stmt = StmtKind::Eval(value);
        }
        true
    });
    body.block = block;
}

/// Moves from the target where the value copies it, if nothing can see it empty.
fn move_source(mover: &mut Mover, at: PointId, target: ExprId) -> bool {
    let (context, timeline, body) = (mover.context, mover.timeline, &*mover.body);
    let is_source = |access: &&Access| {
        let copies_target =
            |copy: ExprId| matches!(body[copy].kind, ExprKind::Copy(source) if body.same(source, target));
        matches!(access.kind, Use::Take(taker) if taker != Taker::Nobody)
            && access.expr.is_some_and(copies_target)
    };
    let Some(copy) = timeline.at(at).iter().rfind(is_source) else { return false };
    let is_unseen = match copy.place.root {
        Root::Local(local) if body[local].passing == Passing::Value => !body[local].escapes,
        Root::Local(_) => context.may_empty_lent_places,
        Root::Global(global) => {
            !context.unwinds && !timeline.any_effects(at..at + 1, |effects| effects.may_use(global))
        }
        Root::Pointer | Root::Temporary => false,
    };
    let Some(ExprKind::Copy(source)) = copy.expr.map(|copy| body[copy].kind) else { return false };
    let moved = is_unseen && mover.take_ignoring(copy, |other| other.expr == Some(target));
    if moved {
        unshare_like(mover.body, source, target);
    }
    moved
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
