//! Refers to a place instead of copying it, where nothing changes the place in the meantime.

use super::Context;
use super::conventions::{Demand, Demands};
use super::edit::retain_statements;
use super::effects::Effects;
use super::timeline::{PointId, Timeline, Use};
use crate::mir::place::{Place, Root};
use crate::mir::*;

/// Gives each `Lent` parameter the place itself, or a copy where the call could change that place.
pub fn lend_arguments(context: &Context, body: &mut Body, timeline: &Timeline) -> bool {
    let mut changed = false;
    let mut handed = Vec::new();
    let mut lent = Vec::new();
    for &(_, call) in &timeline.calls {
        let Some((callee, args)) = context.callees.of_call(body, call) else { continue };
        let mut effects = context.effects_of_call(body, callee, args);
        handed.clear();
        for (&arg, passing) in args.iter().zip(context.callees.passings(callee)) {
            match (passing, body[arg].kind) {
                (Passing::Place, _) => handed.push(timeline.place(body, arg)),
                (_, ExprKind::Move(place)) => handed.push(timeline.place(body, place)),
                (Passing::Lent, ExprKind::Copy(place)) => lent.push((arg, place)),
                (Passing::Lent, kind) if kind.is_place() => lent.push((arg, arg)),
                _ => {}
            }
        }
        if handed.iter().any(|place| place.root == Root::Pointer) {
            effects = effects.with(Effects::STORES);
        }
        for (arg, source) in lent.drain(..) {
            let place = timeline.place(body, source);
            let is_handed = |other: &Place| place.root == Root::Pointer || other.overlaps(place);
            let is_safe = !context.threatens(body, place.root, effects) && !handed.iter().any(is_handed);
            match (is_safe, arg == source) {
                (true, false) => body.unwrap(arg, source),
                (false, true) => body.wrap(arg, ExprKind::Copy),
                _ => continue,
            }
            changed = true;
        }
    }
    changed
}

#[derive(Clone, Copy)]
pub enum Round<'a> {
    /// Leaves alone each local for which a loan would stand in the way of a move.
    BeforeMoves(Demands<'a>),
    AfterMoves,
}

/// Turns `let x = copy(place)` into a loan. A temporary that would refer to a variable or its field disappears.
pub fn lend_locals(context: &Context, body: &mut Body, timeline: &Timeline, round: Round) -> bool {
    let mut copies: Vec<(PointId, LocalId)> = (timeline.params..timeline.locals.len())
        .map(|index| (timeline.locals[index].declared, LocalId::new(index)))
        .filter(|&(declared, local)| declared > 0 && copied_place(context, body, timeline, local).is_some())
        .collect();
    if copies.is_empty() {
        return false;
    }
    // The latest goes first, since a loan from a local keeps that local in use.
    copies.sort_unstable_by(|a, b| b.cmp(a));
    let mut lent_until = vec![0; timeline.locals.len()];
    let mut changed = false;
    for (declared, local) in copies {
        let Some((value, source)) = copied_place(context, body, timeline, local) else { continue };
        let place = timeline.place(body, source);
        let last_use = timeline.last_use(local).max(lent_until[local.index()]);
        let in_use = declared + 1..last_use + 1;
        let hinders_move = match (round, place.root) {
            (Round::BeforeMoves(demands), Root::Local(root)) if body[root].passing != Passing::Lent => {
                place.path.is_exact() && demands.of(local) > Demand::None && context.owns(body[local].ty)
                    || timeline.any_access(place, in_use.clone(), |access| {
                        matches!(access.kind, Use::Take(_)) && access.place.path.is_exact() && !access.aliased
                    })
            }
            _ => false,
        };
        if hinders_move || timeline.may_change(context, body, place, in_use) {
            continue;
        }
        if let Root::Local(root) = place.root {
            let until = timeline.held_until(timeline.locals[root.index()].declared, last_use);
            lent_until[root.index()] = lent_until[root.index()].max(until);
        }
        (body.locals[local].passing, body.locals[local].changed) = (Passing::Lent, false);
        if value != source {
            body.unwrap(value, source);
        }
        changed = true;
    }
    if changed {
        remove_aliases(body, timeline);
    }
    changed
}

/// The initial value of a local that only ever holds a copy of a place, and that place.
fn copied_place(
    context: &Context,
    body: &Body,
    timeline: &Timeline,
    local: LocalId,
) -> Option<(ExprId, ExprId)> {
    let about = body[local];
    let is_plain = about.passing == Passing::Value && !about.escapes && !timeline.is_changed(local);
    if !is_plain || !context.types[about.ty].is_worth_lending() {
        return None;
    }
    let value = timeline.point(timeline.locals[local.index()].declared).value?;
    let source = if let ExprKind::Copy(source) = body[value].kind { source } else { value };
    matches!(timeline.place(body, source).root, Root::Local(_) | Root::Global(_)).then_some((value, source))
}

fn remove_aliases(body: &mut Body, timeline: &Timeline) {
    let is_variable = |place| {
        let is_step = |part: ExprId| {
            matches!(body[part].kind, ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Field { .. })
        };
        body.spine(place).all(is_step)
    };
    let aliased = |(id, local): (LocalId, &Local)| {
        let is_alias = local.temporary && local.passing == Passing::Lent && id.index() >= timeline.params;
        timeline
            .point(timeline.locals[id.index()].declared)
            .value
            .filter(|&place| is_alias && is_variable(place))
    };
    let places: Vec<Option<ExprId>> = body.locals.iter().map(aliased).collect();
    if places.iter().all(Option::is_none) {
        return;
    }
    // The nodes that this adds are visited too, which resolves an alias of an alias.
    let mut next = 0;
    while next < body.exprs.len() {
        let expr = ExprId::new(next);
        if let ExprKind::Local(local) = body[expr].kind
            && let Some(place) = places[local.index()]
        {
            let copy = body.duplicate(place);
            body.unwrap(expr, copy);
        } else {
            next += 1;
        }
    }
    retain_statements(
        &mut body.block,
        &mut |stmt| !matches!(stmt, StmtKind::Let(local, _) if places[local.index()].is_some()),
    );
}
