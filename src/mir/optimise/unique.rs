//! Drops each `Unique` whose list is known to be unshared.

use super::Context;
use super::effects::Effects;
use super::liveness::BATCH;
use super::timeline::{Access, PointId, Timeline, Use, any_within};
use crate::mir::place::{Place, Root};
use crate::mir::*;

/// A `Unique` node, at its point.
#[derive(Clone, Copy)]
pub struct Unsharing {
    pub place: Place,
    pub point: PointId,
    pub node: ExprId,
    /// It runs whenever its point does.
    pub is_certain: bool,
}

/// Drops the `Unique` of a variable or field that is unshared on every path to it.
pub fn drop_repeats(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut all = unsharings(body, timeline);
    all.retain(|unsharing| unsharing.place.path.is_exact());
    if all.is_empty() {
        return false;
    }
    all.sort_by_key(|unsharing| unsharing.place);
    let by_place: Vec<&[Unsharing]> = all.chunk_by(|a, b| a.place == b.place).collect();
    // Each place costs a walk over all that its owner does, and the globals have one owner.
    let by_owner =
        by_place.chunk_by(|a, b| timeline.owner(a[0].place.root) == timeline.owner(b[0].place.root));
    let by_place: Vec<&[Unsharing]> =
        by_owner.flat_map(|places| places.iter().take(BATCH).copied()).collect();
    let needless: Vec<ExprId> =
        by_place.chunks(BATCH).flat_map(|batch| repeats(context, body, timeline, batch)).collect();
    needless.iter().for_each(|&node| body.unwrap(node, body.bare(node)));
    // Each access keeps its node.
    false
}

impl Body {
    /// Whether it gives a list or a box that nothing else holds.
    pub(super) fn is_new_storage(&self, value: ExprId) -> bool {
        match self[value].kind {
            ExprKind::Aggregate(parts) => parts.len() < SHORTEST_TABLE,
            kind => {
                matches!(kind, ExprKind::Zero | ExprKind::Box(_) | ExprKind::Storage(StorageOp::Repeat, _))
            }
        }
    }
}

pub fn unsharings(body: &Body, timeline: &Timeline) -> Vec<Unsharing> {
    let mut found = Vec::new();
    for access in timeline.accesses.iter().filter(|access| access.kind.changes()) {
        let (Some(expr), Some(_)) = (access.expr, timeline.owner(access.place.root)) else { continue };
        for node in body.unsharings(body.source(expr)) {
            let is_certain = is_certain(body, timeline, access);
            found.push(Unsharing {
                place: timeline.place(body, node),
                point: access.point,
                node,
                is_certain,
            });
        }
    }
    found
}

/// Whether an access is the target of its statement, or a direct operand of its value.
fn is_certain(body: &Body, timeline: &Timeline, access: &Access) -> bool {
    let point = timeline.point(access.point);
    let is_operand = |value: ExprId| match body[value].kind {
        ExprKind::Call { args, .. } | ExprKind::Storage(_, args) => {
            body[args].iter().any(|&arg| Some(arg) == access.expr)
        }
        _ => Some(value) == access.expr,
    };
    point.target == access.expr || point.value.is_some_and(is_operand)
}

#[derive(Clone, Copy, Default)]
struct State {
    /// Before the point; it starts empty, and grows until it rests.
    shared: u64,
    spoiled: u64,
    made_unique: u64,
}

/// Follows which of up to [`BATCH`] places may be shared, forwards through the function.
fn repeats(context: &Context, body: &Body, timeline: &Timeline, batch: &[&[Unsharing]]) -> Vec<ExprId> {
    let life = |group: &&[Unsharing]| match group[0].place.root {
        Root::Local(local) => (timeline.locals[local.index()].declared, timeline.last_use(local)),
        _ => (0, timeline.points.len() as PointId - 1),
    };
    let (first, last) = batch.iter().map(life).fold((PointId::MAX, 0), |a, b| (a.0.min(b.0), a.1.max(b.1)));
    let mut states = vec![State::default(); (last - first + 1) as usize];
    states[0].shared = u64::MAX;
    for (bit, group) in batch.iter().enumerate() {
        note_events(context, body, timeline, group, |point, is_unique| {
            if let Some(state) = point.checked_sub(first).and_then(|index| states.get_mut(index as usize)) {
                *(if is_unique { &mut state.made_unique } else { &mut state.spoiled }) |= 1 << bit;
            }
        });
    }
    let mut again = true;
    while std::mem::take(&mut again) {
        for point in first..=last {
            let state = states[(point - first) as usize];
            let after = state.shared & !state.made_unique | state.spoiled;
            for next in timeline.successors(point).filter(|next| (first..=last).contains(next)) {
                let shared = &mut states[(next - first) as usize].shared;
                again |= next <= point && after & !*shared != 0;
                *shared |= after;
            }
        }
    }
    let is_needless = |bit: usize, unsharing: &Unsharing| {
        let state = states[(unsharing.point - first) as usize];
        (state.shared | state.spoiled) >> bit & 1 == 0
    };
    let groups = batch.iter().enumerate();
    groups
        .flat_map(|(bit, group)| group.iter().filter(move |one| is_needless(bit, one)).map(|one| one.node))
        .collect()
}

/// Reports each point that leaves the group's place unshared, and each that may leave it shared.
fn note_events(
    context: &Context,
    body: &Body,
    timeline: &Timeline,
    group: &[Unsharing],
    mut note: impl FnMut(PointId, bool),
) {
    let (place, storage) = (group[0].place, body[group[0].node].ty);
    group.iter().filter(|unsharing| unsharing.is_certain).for_each(|unsharing| note(unsharing.point, true));
    for access in timeline.accesses_to(place.root).filter(|access| access.place.overlaps(place)) {
        let value = timeline.point(access.point).value;
        let is_new = value.is_some_and(|value| body.is_new_storage(value));
        let value = value.map(|value| body[value].kind);
        match access.kind {
            // A list without elements may have no storage of its own, but then no change can go through it.
            Use::Assign | Use::Declare if access.place == place && is_new => note(access.point, true),
            // Plain elements may be added to storage that stays shared.
            Use::Change(None)
                if access.place == place
                    && context.elements_own(storage)
                    && matches!(value, Some(ExprKind::Storage(StorageOp::Push, _)))
                    && is_certain(body, timeline, access) =>
            {
                note(access.point, true);
            }
            _ if access.place.path.covers(place.path)
                && may_share(context, body, timeline, access, storage) =>
            {
                note(access.point, false);
            }
            _ => {}
        }
    }
    if matches!(place.root, Root::Global(_)) || context.reaches(body, place.root, Effects::LOADS) {
        let reaching =
            timeline.effects.iter().filter(|&&(_, effects)| context.reaches(body, place.root, effects));
        reaching.for_each(|&(point, _)| note(point, false));
    }
}

/// Whether storage of that type, in what the access names, may be shared or replaced after it.
pub fn may_share(context: &Context, body: &Body, timeline: &Timeline, access: &Access, storage: Ty) -> bool {
    let can_hold = |expr: ExprId| context.may_hold(body[expr].ty, storage);
    let may_keep = |&(_, call): &(PointId, ExprId)| {
        context.callees.of_call(body, call).is_none_or(|(callee, args)| {
            can_hold(call)
                || args
                    .iter()
                    .enumerate()
                    .any(|(at, &arg)| context.callees.passing(callee, at) == Passing::Place && can_hold(arg))
                || context.effects_of_call(body, callee, args).changes_anything()
        })
    };
    match access.kind {
        Use::Look | Use::Change(None) => false,
        Use::Lend(Some(_)) => {
            any_within(&timeline.calls, access.point..access.point + 1, |call| call.0, may_keep)
        }
        _ => true,
    }
}
