//! Empties a place that is sure to be overwritten, so that a value which came from it can be changed in place.
//!
//! ```text
//! var row = table[key]
//! table[key] = zero        // added
//! row.push(x)
//! table[key] = row
//! ```
//!
//! The added store cannot panic. Where the real one would, it does nothing, or else something that nobody will see.

use rustc_hash::FxHashMap;

use super::early::Early;
use super::edit::Edits;
use super::moves::Mover;
use super::siblings::Apart;
use super::stores::Store;
use super::timeline::{Access, PointId, Taker, Timeline, Use};
use super::{BUDGET, Context};
use crate::mir::place::{Path, Place, Root};
use crate::mir::*;
use crate::source::Few;

/// Through how many locals a value is followed back to its place.
const MOST_HOPS: usize = 3;
/// How many accesses are looked at in each search.
const MOST_ACCESSES: usize = 8;
/// How many conditions an emptying may have.
const MOST_TESTS: usize = 6;

/// By the last point of a store, the point at which its place was last emptied.
type Emptied = FxHashMap<PointId, PointId>;

/// What lies between a point and the stores that end the paths from it.
struct Passage {
    end: PointId,
    /// The accesses of those stores.
    own: Few<ExprId>,
    has_other_accesses: bool,
    /// What keeps each other access from seeing the place, with its point.
    tests: Few<(Apart, PointId)>,
}

pub fn empty_before_changes(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let mut emptied = Emptied::default();
    for local in (0..timeline.locals.len()).map(LocalId::new) {
        let about = mover.body[local];
        if about.passing != Passing::Value || !context.owns(about.ty) {
            continue;
        }
        let mut settled = None;
        for change in timeline.accesses_of(local).take(2 * MOST_ACCESSES) {
            if mover.changes_storage(change) && !settled.is_some_and(|at| timeline.leads_to(at, change.point))
            {
                settled = Some(change.point);
                let mut stores = Few::new();
                mover.list_origins(local, change.point, MOST_HOPS, &mut stores);
                stores.extend(mover.destination(local, change.point));
                stores
                    .iter()
                    .any(|&first| mover.empty(first, about.ty, change.point, &mut emptied).is_some());
            }
        }
    }
    mover.edits.apply(body)
}

impl Mover<'_> {
    fn changes_storage(&self, access: &Access) -> bool {
        match access.kind {
            Use::Change(_) => true,
            Use::Take(taker) | Use::Move(taker) => self.context.changes_at_once(taker),
            Use::Assign => !access.place.path.is_exact(),
            _ => false,
        }
    }

    /// Lists the later changes to the places from which a local may have got its value.
    fn list_origins(&self, local: LocalId, changed: PointId, hops: usize, stores: &mut Few<PointId>) {
        let timeline = self.timeline;
        let earlier = timeline.accesses_of(local).take(MOST_ACCESSES).take_while(|it| it.point < changed);
        let given = earlier
            .filter(|it| matches!(it.kind, Use::Declare | Use::Assign) && it.place.path == Path::WHOLE);
        let sources = given.flat_map(|it| timeline.at(it.point).iter().take(MOST_ACCESSES));
        for source in sources.filter(|source| source.kind.shares()).take(MOST_ACCESSES) {
            match source.place.root {
                Root::Local(other) if other == local => continue,
                Root::Local(other) if hops > 0 => self.list_origins(other, changed, hops - 1, stores),
                _ => {}
            }
            for change in timeline.changes_after(source.place, changed - 1).take(MOST_ACCESSES) {
                if stores.len() < 2 * MOST_ACCESSES && !stores.contains(&change.point) {
                    stores.push(change.point);
                }
            }
        }
    }

    /// Where a local is copied to next, if that place may hold it already: the caller, a getter of a global or the
    /// last round may have taken it from there.
    fn destination(&self, local: LocalId, changed: PointId) -> Option<PointId> {
        let timeline = self.timeline;
        let (whole, declared) = (Place::whole(Root::Local(local)), timeline.locals[local.index()].declared);
        let is_stored =
            |it: &&Access| matches!(it.kind, Use::Take(Taker::Keeper | Taker::Local(_) | Taker::Param(_)));
        let uses_globals = |effects| self.context.touches_global_storage(effects).0;
        let last = timeline
            .accesses_after(whole, changed)
            .take(MOST_ACCESSES)
            .filter(is_stored)
            .find(|it| it.place == whole)?
            .point;
        let may_be_there = declared == 0
            || timeline.loops_entered(declared, last).any(|range| range.head <= changed)
            || timeline.any_effects(declared..declared + 1, uses_globals)
            || matches!(self.setter_at(last), Some((_, None)));
        may_be_there.then_some(())?;
        (1..=last).rev().find(|&at| self.lookup_at(at - 1).is_none())
    }

    /// Empties the place of the store that begins at `first`, for the sake of a change to a value of this type.
    fn empty(&mut self, first: PointId, ty: Ty, changed: PointId, emptied: &mut Emptied) -> Option<()> {
        let (context, timeline) = (self.context, self.timeline);
        let store = self.store_at(first).filter(|store| context.may_share_storage(store.ty, ty))?;
        if emptied.get(&store.last).is_some_and(|&at| timeline.leads_to(at, changed)) {
            return None;
        }
        let loops = timeline.loops_entered(0, changed).take_while(|range| range.last < first);
        let at = timeline
            .points_leading_to(loops.last().map_or(changed.min(first), |range| range.head - 1))
            .next()?;
        let (stops, positions) = (store.stops(self.body), store.positions());
        let place = timeline.place(self.body, stops[0].0);
        let Passage { mut end, own, has_other_accesses, tests } = self.passage(at, &store, place)?;
        // `release` looks after a local that is dead.
        (has_other_accesses || !store.is_local).then_some(())?;
        end -= PointId::from(store.precedes_effects && end == store.last + 1);
        let is_own = |change: &Access| change.expr.is_some_and(|expr| own.contains(&expr));
        let is_found_alike = |&(stop, key): &(ExprId, Option<ExprId>)| {
            timeline.place(self.body, stop).overlaps(place)
                && [stop].into_iter().chain(key).all(|operand| {
                    // The passage has seen each change to the list or map itself.
                    self.is_steady(operand, at..end, &positions, |node, change| {
                        node == stop || is_own(change)
                    })
                })
        };
        let is_testable = |&(test, point): &(Apart, PointId)| {
            let points = at..timeline.held_until(at, point) + 1;
            test.operand()
                .is_none_or(|operand| self.is_steady(operand, points, &[], |_, change| is_own(change)))
        };
        let fits = self.is_unseen(place.root, store.ty, at..end)
            && stops.iter().all(is_found_alike)
            && tests.iter().all(is_testable);
        let spot = timeline.point(at).room().filter(|_| fits)?;
        let finder = context.facts.finders.get(&self.body[stops[0].0].ty).copied();
        let mut early = Early::new(self.body);
        early.require_apart(&Few::from_iter(tests.iter().map(|&(test, _)| test)), stops[0], finder);
        early.store(&store, 0).into_iter().for_each(|stmt| self.edits.insert(spot, stmt));
        emptied.insert(store.last, at);
        Some(())
    }

    /// Follows each path from a point until it comes to a store like this one, panics, or drops the variable.
    fn passage(&mut self, from: PointId, store: &Store, place: Place) -> Option<Passage> {
        let (timeline, stop) = (self.timeline, store.stops(self.body)[0]);
        let is_ours = matches!(place.root, Root::Local(local) if self.body[local].passing == Passing::Value);
        let mut passage =
            Passage { end: store.last + 1, own: Few::new(), has_other_accesses: false, tests: Few::new() };
        let (mut waiting, mut is_seen, mut budget) = (vec![from], [false; BUDGET], 4 * BUDGET);
        while let Some(at) = waiting.pop() {
            if at as usize == timeline.points.len() - 1 {
                is_ours.then_some(())?;
                continue;
            }
            if std::mem::replace(is_seen.get_mut(at.checked_sub(from)? as usize)?, true) {
                continue;
            }
            let accesses = |at| timeline.at(at).iter().filter(|access| access.place.overlaps(place));
            budget = budget.checked_sub(timeline.at(at).len())?;
            let may_store = at == store.first || accesses(at).any(|access| access.kind.changes());
            let found = may_store.then(|| self.store_at(at)).flatten();
            let found = found.filter(|other| other.is_like(store, self.body));
            let last = found.as_ref().map_or(at, |other| other.last);
            match found {
                Some(other) => passage.own.extend(other.own(self.body)),
                None => waiting.extend(timeline.successors(at)),
            }
            passage.end = passage.end.max(last + 1);
            for access in (at..=last)
                .flat_map(accesses)
                .filter(|it| it.expr.is_none_or(|it| !passage.own.contains(&it)))
            {
                passage.has_other_accesses = true;
                match self.apart(access, stop, store.kind, from)? {
                    Apart::Always => {}
                    test if passage.tests.len() < MOST_TESTS => passage.tests.push((test, access.point)),
                    _ => return None,
                }
            }
        }
        (!passage.own.is_empty()).then_some(passage)
    }
}
