//! Sets of ids, as sorted ranges in one pool. Callers mostly share the set of a callee, so few are ever made.

use std::ops::Range;

use crate::source::{Pool, Run};

/// A union with more ranges than this takes in its narrowest gaps, so that sets cannot grow with the program.
const MOST_RANGES: usize = 128;

/// The start and the end of each range.
pub type Set = Run<[u32; 2]>;

#[derive(Default)]
pub struct Sets {
    ranges: Pool<[u32; 2]>,
    merged: Vec<[u32; 2]>,
}

impl Sets {
    pub fn range(&mut self, range: Range<u32>) -> Set {
        self.ranges.add([[range.start, range.end]])
    }

    pub fn union(&mut self, sets: impl Iterator<Item = Set> + Clone) -> Set {
        let sets = sets.filter(|set| !set.is_empty());
        let Some(first) = sets.clone().next() else { return Set::EMPTY };
        if sets.clone().all(|set| set == first) {
            return first;
        }
        self.merged.clear();
        sets.clone().for_each(|set| self.merged.extend(&self.ranges[set]));
        self.merged.sort_unstable();
        self.close_gaps(0);
        if self.merged.len() > MOST_RANGES {
            let mut gaps = Vec::from_iter(self.merged.windows(2).map(|pair| pair[1][0] - pair[0][1]));
            self.close_gaps(*gaps.select_nth_unstable(self.merged.len() - MOST_RANGES - 1).1);
        }
        let known = sets.into_iter().find(|&set| self.ranges[set] == self.merged[..]);
        known.unwrap_or_else(|| self.ranges.add(self.merged.iter().copied()))
    }

    fn close_gaps(&mut self, widest: u32) {
        self.merged.dedup_by(|next, kept| {
            let is_near = next[0].saturating_sub(kept[1]) <= widest;
            kept[1] = if is_near { kept[1].max(next[1]) } else { kept[1] };
            is_near
        });
    }

    /// Whether the set has any of these ids.
    #[inline]
    pub fn has_any(&self, set: Set, ids: Range<u32>) -> bool {
        let ranges = &self.ranges[set];
        ranges
            .get(ranges.partition_point(|range| range[1] <= ids.start))
            .is_some_and(|range| range[0] < ids.end)
    }

    #[inline]
    pub fn has(&self, set: Set, id: u32) -> bool {
        self.has_any(set, id..id + 1)
    }

    pub fn intersect(&self, left: Set, right: Set) -> bool {
        self.ranges[left].iter().any(|&[start, end]| self.has_any(right, start..end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set_of(sets: &mut Sets, ids: impl Iterator<Item = u32>) -> Set {
        let singles = Vec::from_iter(ids.map(|id| sets.range(id..id + 1)));
        sets.union(singles.into_iter())
    }

    #[test]
    fn a_union_is_exact_while_it_has_few_ranges() {
        let sets = &mut Sets::default();
        let (some, other) = (set_of(sets, (1..5000).chain([7000, 64])), set_of(sets, [0, 5000].into_iter()));
        assert!((0..8000).all(|id| sets.has(some, id) == matches!(id, 1..5000 | 7000)));
        assert!(!sets.intersect(some, other) && sets.intersect(some, some));
    }

    #[test]
    fn a_scattered_union_loses_no_member() {
        let sets = &mut Sets::default();
        let squares = set_of(sets, (0..1000).map(|root| root * root));
        assert!(squares.len() <= MOST_RANGES && (0..1000).all(|root| sets.has(squares, root * root)));
        assert!(!sets.has(squares, 998 * 998 + 1));
    }
}
