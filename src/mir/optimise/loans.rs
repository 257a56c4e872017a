//! Refers to a place instead of copying it, where nothing changes the place in the meantime.

use super::Context;
use super::conventions::Demand;
use super::edit::Edits;
use super::timeline::{PointId, Timeline, Use};
use crate::mir::place::{Place, Root};
use crate::mir::*;
use crate::source::Few;
use crate::types::Bits;

/// Gives each `Lent` parameter the place itself, or a copy where the call could change that place.
pub fn lend_arguments(context: &Context, body: &mut Body, params: usize) {
    let mut homes = Vec::new();
    if body.locals.iter().skip(params).any(|(_, local)| local.passing != Passing::Value) {
        homes.extend(body.locals.iter().map(|(local, _)| Place::whole(Root::Local(local))));
        for_each_statement(&body.block, &mut |stmt| match stmt.kind {
            StmtKind::Let(local, place) if body[local].passing != Passing::Value => {
                homes[local.index()] = body.place(place, &|other| homes[other.index()]);
            }
            _ => {}
        });
    }
    let home = |local: LocalId| homes.get(local.index()).copied().unwrap_or(Place::whole(Root::Local(local)));
    let (mut handed, mut lent) = (Few::new(), Few::new());
    for call in (0..body.exprs.len()).map(ExprId::new) {
        let Some((callee, args)) = context.callees.of_call(body, call) else { continue };
        handed.clear();
        lent.clear();
        for (position, &arg) in args.iter().enumerate() {
            match (context.callees.passing(callee, position), body[arg].kind) {
                (Passing::Place, _) | (_, ExprKind::Move(_)) => {
                    handed.push(body.place(body.source(arg), &home))
                }
                (Passing::Lent, ExprKind::Copy(place)) => lent.push((arg, place)),
                (Passing::Lent, kind) if kind.is_place() && !context.types[body[arg].ty].is_resource => {
                    lent.push((arg, arg))
                }
                _ => {}
            }
        }
        if lent.is_empty() {
            continue;
        }
        let mut effects = context.effects_of_call(body, callee, args);
        if handed.iter().any(|place| place.root == Root::Pointer) {
            effects = effects.storing();
        }
        for &(arg, source) in &lent {
            let place = body.place(source, &home);
            let is_handed = |other: &Place| place.root == Root::Pointer || other.overlaps(place);
            let is_safe = !context.threatens(body, place.root, effects) && !handed.iter().any(is_handed);
            if is_safe && arg != source {
                body.unwrap(arg, source);
                // The unused node would count towards the size of the frame.
                body.exprs[source].ty = TypeDef::VOID;
            } else if !is_safe && arg == source {
                body.wrap(arg, ExprKind::Copy);
            }
        }
    }
}

/// Turns `let x = copy(place)` into a loan. A temporary that would refer to a variable or its field disappears.
///
/// Given the `demand` of each local, it leaves alone those for which a loan would stand in the way of a move.
pub fn lend_locals(
    context: &Context,
    body: &mut Body,
    timeline: &Timeline,
    demand: Option<&dyn Fn(LocalId) -> Demand>,
) -> bool {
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
        let hinders_move = match (demand, place.root) {
            (Some(demand), Root::Local(root)) if body[root].passing != Passing::Lent => {
                let is_taken_apart = demand(root) == Demand::Changes && body[root].passing == Passing::Value;
                (place.path.is_exact() || is_taken_apart && context.is_part(body, value, place.path))
                    && demand(local) > Demand::None
                    && context.owns(body[local].ty)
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

/// A named place that is only read need not be unshared.
pub fn lend_unchanged_places(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut changed = false;
    for local in (timeline.params..timeline.locals.len()).map(LocalId::new) {
        let life = timeline.locals[local.index()];
        if matches!(body[local], Local { passing: Passing::Place, changed: false, escapes: false, .. })
            && let Some(place) = timeline.initial_value(local)
            && !context.types[body[local].ty].is_resource
            && !timeline.may_change(context, body, life.home, life.declared + 1..life.end)
        {
            let place_alone = body.duplicate_for_reading(place);
            body.unwrap(place, place_alone);
            (body.locals[local].passing, changed) = (Passing::Lent, true);
        }
    }
    changed
}

/// A loop over a huge array that might change walks a list of copies. If it stays as it is, the array will do.
fn lend_array(context: &Context, body: &mut Body, timeline: &Timeline, items: LocalId) -> Option<()> {
    let first_operand = |expr: ExprId, wanted| match body[expr].kind {
        ExprKind::Storage(op, args) if op == wanted => Some(body[args][0]),
        _ => None,
    };
    let value = timeline.initial_value(items).filter(|_| body[items].temporary)?;
    let array = first_operand(first_operand(value, StorageOp::FromRaw)?, StorageOp::Data)?;
    let (ty, &TypeKind::Array(_, count)) = (body[array].ty, &context.types[body[array].ty].kind) else {
        return None;
    };
    let mut uses = timeline.accesses_of(items).skip(1);
    let head = uses.next()?;
    let ExprKind::Binary { right: length, .. } = body[timeline.point(head.point).value?].kind else {
        return None;
    };
    let in_use = timeline.locals[items.index()].declared + 1..timeline.last_use(items) + 1;
    let fits = first_operand(length, StorageOp::Len) == head.expr
        && uses.all(|used| !used.place.path.is_exact() && !used.kind.changes())
        && body.is_variable(array)
        && body.operand(value, 1).and_then(|copied| body.constant(copied)) == Some(count.into())
        && !timeline.may_change(context, body, timeline.place(body, array), in_use);
    fits.then_some(())?;
    for used in timeline.accesses_of(items).filter_map(|used| used.expr) {
        let root = body.spine(body.source(used)).last()?;
        body.exprs[root].ty = ty;
    }
    body.set(length, ExprKind::Int(Bits::from_int(count.into())));
    body.unwrap(value, array);
    (body.locals[items].ty, body.locals[items].passing, body.locals[items].changed) =
        (ty, Passing::Lent, false);
    Some(())
}

pub fn lend_arrays(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let locals = (timeline.params..timeline.locals.len()).map(LocalId::new);
    locals.filter_map(|local| lend_array(context, body, timeline, local)).count() > 0
}

/// The initial value of a local that only ever holds a copy of a place, and that place.
fn copied_place(
    context: &Context,
    body: &Body,
    timeline: &Timeline,
    local: LocalId,
) -> Option<(ExprId, ExprId)> {
    let about = body[local];
    if about.passing != Passing::Value
        || !context.types[about.ty].is_worth_lending()
        || !timeline.is_constant(body, local)
    {
        return None;
    }
    let value = timeline.initial_value(local)?;
    let source = if let ExprKind::Copy(source) = body[value].kind { source } else { value };
    matches!(timeline.place(body, source).root, Root::Local(_) | Root::Global(_)).then_some((value, source))
}

pub fn remove_aliases(body: &mut Body, timeline: &Timeline) {
    let aliased = |body: &Body, local: LocalId| {
        let is_alias = body[local].temporary && body[local].passing == Passing::Lent;
        timeline.initial_value(local).filter(|&place| is_alias && body.is_variable(place))
    };
    let places = Vec::from_iter(body.locals.iter().map(|(local, _)| aliased(body, local)));
    let mut edits = Edits::default();
    let aliases = (0..places.len()).filter(|&index| places[index].is_some()).map(LocalId::new);
    aliases.filter_map(|local| timeline.declaration(local).spot).for_each(|spot| edits.remove(spot));
    if !edits.apply(body) {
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
}
