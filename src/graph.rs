//! Cycles in directed graphs whose edges are found on demand. Nothing here recurses, so a chain of any length is fine.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::source::Few;

/// Strongly connected components, by Tarjan's algorithm. Each is listed after all those that it reaches.
#[derive(Debug)]
pub struct Components<N> {
    component: FxHashMap<N, u32>,
    members: Vec<Few<N>>,
    /// The nodes whose component is not yet known, and the place of each among them.
    open: Vec<N>,
    places: FxHashMap<N, usize>,
}

struct Visit<E> {
    edges: E,
    /// Where the node is on the stack of open nodes, and the lowest such place that it reaches.
    place: usize,
    lowest: usize,
}

impl<N: Copy + Eq + Hash> Components<N> {
    /// The index of the component of `start`. It explores what `start` reaches, unless an earlier call has.
    pub fn of<E: IntoIterator<Item = N>>(&mut self, start: N, edges: impl FnMut(N) -> E) -> usize {
        self.find(start).unwrap_or_else(|| self.explore(start, edges))
    }

    fn explore<E: IntoIterator<Item = N>>(&mut self, start: N, mut edges: impl FnMut(N) -> E) -> usize {
        let mut path: Few<Visit<E::IntoIter>> = Few::new();
        let mut next = Some(start);
        loop {
            if let Some(node) = next.filter(|node| !self.component.contains_key(node)) {
                match (self.places.get(&node), path.last_mut()) {
                    (Some(&place), Some(visit)) => visit.lowest = visit.lowest.min(place),
                    _ => {
                        let place = self.open.len();
                        self.places.insert(node, place);
                        path.push(Visit { edges: edges(node).into_iter(), place, lowest: place });
                        self.open.push(node);
                    }
                }
            }
            let Some(visit) = path.last_mut() else { return self.component[&start] as usize };
            next = visit.edges.next();
            if next.is_none() {
                let (place, lowest) = (visit.place, visit.lowest);
                path.pop();
                match path.last_mut() {
                    Some(caller) if lowest < place => caller.lowest = caller.lowest.min(lowest),
                    _ => self.close(place),
                }
            }
        }
    }

    fn close(&mut self, first: usize) {
        let members: Few<N> = self.open.drain(first..).collect();
        for member in &members {
            self.places.remove(member);
            self.component.insert(*member, self.members.len() as u32);
        }
        self.members.push(members);
    }

    pub fn all(&self) -> &[Few<N>] {
        &self.members
    }

    /// The index of the component of a node that has been explored.
    pub fn find(&self, node: N) -> Option<usize> {
        self.component.get(&node).map(|&index| index as usize)
    }

    /// A shortest cycle through `start`, which has been explored, beginning with `start`.
    pub fn cycle_through<E: IntoIterator<Item = N>>(
        &self,
        start: N,
        mut edges: impl FnMut(N) -> E,
    ) -> Option<Vec<N>> {
        let (mut came_from, mut queue) = (FxHashMap::default(), VecDeque::from([start]));
        while let Some(node) = queue.pop_front() {
            for next in edges(node).into_iter().filter(|&next| self.find(next) == self.find(start)) {
                if next == start {
                    let mut cycle: Vec<N> =
                        std::iter::successors(Some(node), |n| came_from.get(n).copied()).collect();
                    cycle.reverse();
                    return Some(cycle);
                }
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    node
                });
            }
        }
        None
    }
}

impl<N> Default for Components<N> {
    fn default() -> Self {
        Components {
            component: FxHashMap::default(),
            members: Vec::new(),
            open: Vec::new(),
            places: FxHashMap::default(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edges(node: u32) -> Vec<u32> {
        [vec![1], vec![2, 4], vec![3, 1], vec![1], vec![], vec![0]][node as usize].clone()
    }

    #[test]
    fn components_come_after_what_they_reach() {
        let mut components = Components::default();
        components.of(0, edges);
        components.of(5, edges);
        assert_eq!(
            Vec::from_iter(components.all().iter().map(|members| members.to_vec())),
            [vec![4], vec![1, 2, 3], vec![0], vec![5]]
        );
        assert_eq!(components.cycle_through(3, edges), Some(vec![3, 1, 2]));
        assert_eq!(components.cycle_through(0, edges), None);
    }

    #[test]
    fn a_long_chain_needs_no_stack() {
        let chain = |node: u32| if node < 100_000 { vec![node + 1] } else { vec![] };
        assert_eq!(Components::default().of(0, chain), 100_000);
    }
}
