//! Loops over a list or a map whose elements are changed on the way.
//!
//! ```text
//! loop i, row in rows { rows[i].push(row.len()) }     walks `rows` itself, and not a copy
//! loop row in rows { next.push(row + [0]) }           empties each element, if `rows` is not needed again
//! ```

use super::Context;
use super::conventions::Demand;
use super::edit::Edits;
use super::liveness::Liveness;
use super::loans::remove_aliases;
use super::moves::Mover;
use super::timeline::{Access, LoopRange, PointId, Taker, Timeline, Use};
use crate::mir::place::{Place, Root};
use crate::mir::*;
use crate::syntax::operator::BinaryOp;

/// Through how many locals a key is followed back to its entry.
const MOST_HOPS: usize = 3;
/// For so many loops of a function it is worked out whether the list is needed again.
const MOST_DRAINED: usize = 32;

/// A loop whose counter only goes up, so that no two rounds come to the same element.
#[derive(Clone, Copy)]
struct Walk {
    range: LoopRange,
    counter: LocalId,
}

/// The copy that a loop walks is needless if each round changes only the element that it has just read.
pub fn walk_in_place(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mover = Mover { context, body, timeline, edits: Edits::default() };
    let copies =
        Vec::from_iter(timeline.loops.iter().filter_map(|&range| mover.needless_copy(mover.walk(range)?)));
    for &(items, copy) in &copies {
        (body.locals[items].passing, body.locals[items].changed) = (Passing::Lent, false);
        body.unwrap(copy, body.source(copy));
    }
    if !copies.is_empty() {
        remove_aliases(body, timeline);
    }
    !copies.is_empty()
}

pub fn drain(
    context: &Context,
    body: &mut Body,
    timeline: &Timeline,
    demand: &dyn Fn(LocalId) -> Demand,
) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let mut budget = MOST_DRAINED;
    for access in &timeline.accesses {
        if let Use::Take(Taker::Local(element)) = access.kind
            && !access.place.path.is_exact()
            && context.can_hinder(mover.body[element].ty)
            && demand(element) == Demand::Changes
        {
            mover.empty_element(access, &mut budget);
        }
    }
    mover.edits.apply(body)
}

impl Walk {
    fn rounds(self) -> std::ops::Range<PointId> {
        self.range.head..self.range.last + 1
    }
}

impl Mover<'_> {
    fn walk(&self, range: LoopRange) -> Option<Walk> {
        let (timeline, body) = (self.timeline, &*self.body);
        let advance = timeline.point(range.last - 1);
        let (place, step) = (advance.target?, body.step(advance.value?)?);
        let ExprKind::Local(counter) = body[place].kind else { return None };
        let (walk, life) = (Walk { range, counter }, timeline.locals[counter.index()]);
        let counts = matches!(body[counter], Local { passing: Passing::Value, escapes: false, .. })
            && life.declared < range.head
            && step.goes_up
            && body.same(place, step.from)
            && body.constant(step.stride)? > 0
            && !timeline.any_change(life.home, walk.rounds(), |change| change.expr != Some(place));
        counts.then_some(walk)
    }

    /// The list, if the place is in the element that this round has come to.
    fn list_around(&self, place: ExprId, walk: Walk) -> Option<ExprId> {
        let body = &*self.body;
        let element =
            body.spine(place).filter(|&part| matches!(body[part].kind, ExprKind::Index { .. })).last()?;
        let index = body[body.operand(element, 1)?].kind;
        body.operand(element, 0).filter(|_| matches!(index, ExprKind::Local(local) if local == walk.counter))
    }

    /// Whether an access reads the length of the list, or else this round's element before that point.
    fn is_done_by(&self, access: &Access, list: ExprId, walk: Walk, point: PointId) -> bool {
        let body = &*self.body;
        let Some(place) = access.expr.map(|expr| body.source(expr)) else { return false };
        access.kind == Use::Look && access.point == walk.range.head && body.same(place, list)
            || self.timeline.held_until(walk.range.head, access.point) < point
                && self.list_around(place, walk).is_some_and(|other| body.same(other, list))
    }

    /// The temporary that the loop walks, and its value.
    fn needless_copy(&self, walk: Walk) -> Option<(LocalId, ExprId)> {
        let (timeline, body, LoopRange { head, last, .. }) = (self.timeline, &*self.body, walk.range);
        let condition = timeline.point(head).value.filter(|_| walk.range.has_condition)?;
        let ExprKind::Binary { op: BinaryOp::Less, right, .. } = body[condition].kind else { return None };
        let ExprKind::Storage(StorageOp::Len, args) = body[right].kind else { return None };
        let (list, items) = (body[args][0], body.named_local(body[args][0])?);
        let copy = timeline
            .initial_value(items)
            .filter(|_| body[items].temporary && timeline.is_constant(body, items))?;
        let ExprKind::Copy(source) = body[copy].kind else { return None };
        let (place, held) = (timeline.place(body, source), timeline.locals[items.index()].declared..last + 1);
        let first_change = timeline.changes_after(place, held.start).next()?.point;
        let is_read_first = |it: &Access| it.point >= head && self.is_done_by(it, list, walk, first_change);
        let fits = body.is_variable(source)
            && timeline.declaration(items).within == walk.range.outer
            && walk.rounds().contains(&first_change)
            && timeline.accesses_of(items).skip(1).all(is_read_first)
            && !timeline.any_change(place, held.clone(), |it| {
                self.keeps_to_its_round(it, source, list, walk) != Some(true)
            })
            && !timeline.may_change_unseen(self.context, body, place.root, held);
        fits.then_some((items, copy))
    }

    /// Whether a change to `source` stays inside this round's element. `list` is in the copy of `source`.
    fn keeps_to_its_round(&self, change: &Access, source: ExprId, list: ExprId, walk: Walk) -> Option<bool> {
        let (timeline, body) = (self.timeline, &*self.body);
        let place = body.source(change.expr?);
        let is_of_round = |local: LocalId| timeline.locals[local.index()].declared > walk.range.head;
        // What names a place or finds an entry is a change too.
        if body.named_local(place).is_some_and(is_of_round) {
            return Some(true);
        }
        if body[list].ty == body[source].ty {
            return Some(body.same(self.list_around(place, walk)?, source));
        }
        let is_found = |part| match body.operand(part, 1).map(|index| body[index].kind) {
            Some(ExprKind::Local(position)) if is_of_round(position) => {
                let lookup = self.lookup_at(timeline.locals[position.index()].declared);
                lookup.and_then(|(_, call)| body.operand(call, 0)).is_some_and(|map| body.same(map, source))
            }
            _ => false,
        };
        if body.spine(place).any(is_found) {
            return Some(true);
        }
        let (Known::Set | Known::Slot, &[map, key, ..]) =
            self.known_call(timeline.point(change.point).value?)?
        else {
            return None;
        };
        let origin = |&key: &ExprId| match body[key].kind {
            ExprKind::Local(local) if timeline.is_constant(body, local) => {
                Some(body.source(timeline.initial_value(local)?))
            }
            _ => None,
        };
        let key = std::iter::successors(Some(body.source(key)), origin).take(MOST_HOPS + 1).last()?;
        let ExprKind::Field { base: entry, index: ENTRY_KEY } = body[key].kind else { return None };
        let entries = self.list_around(entry, walk).filter(|&it| body[entry].kind.base() == Some(it))?;
        Some(map == place && body.same(map, source) && body.same(entries, list))
    }

    /// Empties the element that an access copies, unless the list is shared.
    fn empty_element(&mut self, copy: &Access, budget: &mut usize) -> Option<()> {
        let (timeline, body, point) = (self.timeline, &*self.body, self.timeline.point(copy.point));
        let walk = self.walk(timeline.loops[point.within?.index()])?;
        let source =
            body.source(point.value.filter(|&value| Some(value) == copy.expr && point.target.is_none())?);
        let list = self.list_around(source, walk).filter(|&list| body.is_variable(list) && !copy.aliased)?;
        let place @ Place { root: Root::Local(local), path } = timeline.place(body, list) else {
            return None;
        };
        let element = body.spine(source).find(|&part| !matches!(body[part].kind, ExprKind::Field { .. }))?;
        let is_in_the_way =
            |it: &Access| it.expr != copy.expr && !self.is_done_by(it, list, walk, copy.point);
        let fits = body[local].passing != Passing::Lent
            && body[element].kind.base() == Some(list)
            && matches!(self.context.types[body[list].ty].kind, TypeKind::List(_))
            && path.is_exact()
            && timeline.locals[local.index()].declared < walk.range.head
            && self.is_unseen(place.root, body[list].ty, walk.rounds())
            && !timeline.any_access(place, walk.rounds(), is_in_the_way);
        let spot = timeline.point(copy.point + 1).room().filter(|_| fits)?;
        *budget = budget.checked_sub(1)?;
        let liveness = Liveness::new(timeline, &[(local, path)]);
        let mut exits =
            walk.rounds().flat_map(|at| timeline.successors(at)).filter(|at| !walk.rounds().contains(at));
        exits.all(|at| liveness.live_at(at) == 0).then_some(())?;

        let body = &mut *self.body;
        let (tested, emptied) = (body.duplicate(list), body.duplicate(source));
        body.locals[local].changed = true;
        let (is_unique, empty) = (body.is_unique(tested), body.empty(emptied));
        self.edits.insert(spot, body.only_if(is_unique, vec![empty], point.site));
        Some(())
    }
}
