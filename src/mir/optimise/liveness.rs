//! Finds the points at which a part of a local holds a value that may still be read.
//!
//! The parts are taken 64 at a time, one bit each, and only over the stretch of the function that uses them.

use std::ops::RangeInclusive;

use super::timeline::{Access, PointId, Timeline, Use};
use crate::mir::LocalId;
use crate::mir::place::Path;

/// A local, or a field or payload of it.
pub type Slot = (LocalId, Path);

pub const BATCH: usize = u64::BITS as usize;

pub struct Liveness<'a> {
    timeline: &'a Timeline,
    /// Outside these, no slot is live.
    pub points: RangeInclusive<PointId>,
    states: Vec<State>,
}

#[derive(Clone, Copy, Default)]
struct State {
    read: u64,
    replaced: u64,
    live: u64,
}

impl<'a> Liveness<'a> {
    /// Of up to [`BATCH`] slots, in which those of one local stand together and in order.
    pub fn new(timeline: &'a Timeline, slots: &[Slot]) -> Self {
        let first = slots.iter().map(|slot| timeline.locals[slot.0.index()].declared).min().unwrap_or(0);
        let last = slots.iter().map(|slot| timeline.last_use(slot.0)).max().unwrap_or(0);
        let states = vec![State::default(); (last - first + 1) as usize];
        let mut liveness = Liveness { timeline, points: first..=last, states };
        let mut first_bit = 0;
        for group in slots.chunk_by(|a, b| a.0 == b.0) {
            liveness.note_accesses(group, first_bit);
            first_bit += group.len();
        }
        while liveness.sweep() {}
        liveness
    }

    fn note_accesses(&mut self, slots: &[Slot], first_bit: usize) {
        // A struct of many fields takes many batches, and most accesses to it are to the fields of another.
        let (first, last) = (slots[0].1, slots[slots.len() - 1].1);
        let is_near = |access: &&Access| access.place.path.may_overlap_any(first, last);
        for access in self.timeline.accesses_of(slots[0].0).filter(is_near) {
            let state = &mut self.states[(access.point - self.points.start()) as usize];
            let replaces = matches!(access.kind, Use::Assign | Use::Declare) && !access.aliased;
            for (index, &(_, path)) in slots.iter().enumerate() {
                if replaces && access.place.path.covers(path) {
                    state.replaced |= 1 << (first_bit + index);
                } else if access.place.path.overlaps(path) {
                    state.read |= 1 << (first_bit + index);
                }
            }
        }
    }

    /// One pass from the last point to the first. Tells whether another may find more.
    fn sweep(&mut self) -> bool {
        let mut grew = false;
        for point in self.points.clone().rev() {
            let after = self.kept_past(point);
            let state = &mut self.states[(point - self.points.start()) as usize];
            grew |= std::mem::replace(&mut state.live, state.read | after) != state.live;
        }
        grew && !self.timeline.loops.is_empty()
    }

    #[inline]
    fn state(&self, point: PointId) -> State {
        let index = point.checked_sub(*self.points.start());
        index.and_then(|index| self.states.get(index as usize)).copied().unwrap_or_default()
    }

    /// The slots whose values may be read at this point or later.
    #[inline]
    pub fn live_at(&self, point: PointId) -> u64 {
        self.state(point).live
    }

    /// The slots that get a new value at this point.
    #[inline]
    pub fn replaced_at(&self, point: PointId) -> u64 {
        self.state(point).replaced
    }

    /// The slots whose values from before this point may be read after it.
    #[inline]
    pub fn kept_past(&self, point: PointId) -> u64 {
        let about = self.timeline.point(point);
        let next = if about.falls { self.live_at(point + 1) } else { 0 };
        (next | about.jump.map_or(0, |target| self.live_at(target))) & !self.replaced_at(point)
    }
}

impl Timeline {
    pub fn successors(&self, point: PointId) -> impl Iterator<Item = PointId> + use<> {
        let about = self.point(point);
        about.falls.then_some(point + 1).into_iter().chain(about.jump)
    }
}
