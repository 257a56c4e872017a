//! Directed graphs: their cycles, and facts that flow along their edges.
//! Nothing here recurses, so a chain of any length is fine.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::Few;

/// The `starts` and all that they lead to, each once, depth first.
pub fn reachable<N: Copy + Eq + Hash, E: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    mut edges: impl FnMut(N) -> E,
) -> impl Iterator<Item = N> {
    let mut seen = FxHashSet::default();
    let mut waiting = Vec::from_iter(starts.into_iter().filter(|&start| seen.insert(start)));
    std::iter::from_fn(move || {
        let node = waiting.pop()?;
        waiting.extend(edges(node).into_iter().filter(|&next| seen.insert(next)));
        Some(node)
    })
}

/// A shortest path from one of `starts` to a node that `is_goal`, both included.
pub fn shortest_path<N: Copy + Eq + Hash, E: IntoIterator<Item = N>>(
    starts: impl IntoIterator<Item = N>,
    mut edges: impl FnMut(N) -> E,
    is_goal: impl Fn(N) -> bool,
) -> Option<Vec<N>> {
    let mut queue = VecDeque::from_iter(starts);
    let mut came_from = FxHashMap::from_iter(queue.iter().map(|&start| (start, None)));
    while let Some(node) = queue.pop_front() {
        if is_goal(node) {
            let mut path = Vec::from_iter(std::iter::successors(Some(node), |node| came_from[node]));
            path.reverse();
            return Some(path);
        }
        for next in edges(node) {
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some(node)
            });
        }
    }
    None
}

/// Strongly connected components, by Tarjan's algorithm. Each is listed after all those that it reaches.
#[derive(Debug)]
pub struct Components<N> {
    marks: FxHashMap<N, Mark>,
    members: Vec<Few<N>>,
    /// The nodes whose component is not yet known.
    open: Vec<N>,
    back_edges: Vec<(N, N)>,
}

#[derive(Clone, Copy, Debug)]
enum Mark {
    /// Its place among the open nodes.
    Open(u32),
    Closed {
        component: u32,
    },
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
            match next.map(|node| (node, self.marks.entry(node))) {
                Some((node, Entry::Vacant(entry))) => {
                    let place = self.open.len();
                    entry.insert(Mark::Open(place as u32));
                    path.push(Visit { edges: edges(node).into_iter(), place, lowest: place });
                    self.open.push(node);
                }
                Some((node, Entry::Occupied(entry))) if let Mark::Open(place) = *entry.get() => {
                    let is_on_path =
                        path.binary_search_by_key(&(place as usize), |visit| visit.place).is_ok();
                    let visit = path.last_mut().expect("an open node is reached by an edge");
                    visit.lowest = visit.lowest.min(place as usize);
                    self.back_edges.extend(is_on_path.then_some((self.open[visit.place], node)));
                }
                _ => {}
            }
            let Some(visit) = path.last_mut() else { return self.members.len() - 1 };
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
            self.marks.insert(*member, Mark::Closed { component: self.members.len() as u32 });
        }
        self.members.push(members);
    }

    pub fn all(&self) -> &[Few<N>] {
        &self.members
    }

    /// The index of the component of a node that has been explored.
    pub fn find(&self, node: N) -> Option<usize> {
        if let Mark::Closed { component } = *self.marks.get(&node)? { Some(component as usize) } else { None }
    }

    /// The edges that led back to a node on the path of the search. Every cycle has one.
    pub fn back_edges(&self) -> &[(N, N)] {
        &self.back_edges
    }

    /// A shortest cycle through `start`, which has been explored, beginning with `start`.
    pub fn cycle_through<E: IntoIterator<Item = N>>(
        &self,
        start: N,
        mut edges: impl FnMut(N) -> E,
    ) -> Option<Vec<N>> {
        let is_inside = |&node: &N| self.find(node) == self.find(start);
        let mut inner_edges = |node| Few::from_iter(edges(node).into_iter().filter(is_inside));
        let mut cycle = shortest_path(inner_edges(start), inner_edges, |node| node == start)?;
        cycle.rotate_right(1);
        Some(cycle)
    }
}

impl<N> Default for Components<N> {
    fn default() -> Self {
        Components {
            marks: FxHashMap::default(),
            members: Vec::new(),
            open: Vec::new(),
            back_edges: Vec::new(),
        }
    }
}

/// Many items, filed by a small number in two flat tables.
#[derive(Default)]
pub struct Groups<T> {
    /// Where each group starts in `members`, and then where the last ends.
    starts: Vec<u32>,
    members: Vec<T>,
}

/// The nodes are numbers, and each has the group of its successors.
pub type Graph = Groups<u32>;

impl<T: Copy + Default> Groups<T> {
    /// Each item comes with its group, of which there are `count`.
    pub fn new(count: usize, items: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut groups = Groups::default();
        groups.fill(count, items);
        groups
    }

    /// As `new`, in the room that is there. It is a counting sort.
    pub fn fill(&mut self, count: usize, items: impl Iterator<Item = (usize, T)> + Clone) {
        self.starts.clear();
        self.starts.resize(count + 2, 0);
        items.clone().for_each(|(key, _)| self.starts[key + 2] += 1);
        let total = self.starts.iter_mut().fold(0, |before, start| {
            *start += before;
            *start
        });
        self.members.resize(total as usize, T::default());
        // Each start is one place too far on. It serves as a cursor, and ends as the start of the next group.
        items.for_each(|(key, item)| {
            self.members[self.starts[key + 1] as usize] = item;
            self.starts[key + 1] += 1;
        });
    }

    /// In the order in which they came.
    #[inline]
    pub fn of(&self, key: usize) -> &[T] {
        &self.members[self.starts[key] as usize..self.starts[key + 1] as usize]
    }
}

impl Graph {
    /// Of what the roots reach, without the nodes that have no edge.
    pub fn components(&self, roots: impl Iterator<Item = usize>) -> Components<u32> {
        let mut components = Components::default();
        let has_edges = |node: &u32| !self.of(*node as usize).is_empty();
        for root in roots.map(|root| root as u32).filter(has_edges) {
            components.of(root, |node| self.of(node as usize).iter().copied().filter(has_edges));
        }
        components
    }

    /// Gives each node of the components the `join` of its own fact and those of all that it reaches.
    pub fn gather<T: Copy>(
        &self,
        components: &Components<u32>,
        facts: &mut [T],
        mut join: impl FnMut(&[T]) -> T,
    ) {
        let mut reached = Vec::new();
        for members in components.all() {
            reached.clear();
            for &member in members {
                reached.push(facts[member as usize]);
                reached.extend(self.of(member as usize).iter().map(|&next| facts[next as usize]));
            }
            let joined = join(&reached);
            members.iter().for_each(|&member| facts[member as usize] = joined);
        }
    }
}

/// Applies `follow(from, label, to)` along the edges until nothing changes. A fact may grow only a few times.
pub fn propagate<T: Copy + PartialEq + Default, L: Copy + Default>(
    facts: &mut [T],
    edges: impl Iterator<Item = (usize, usize, L)> + Clone,
    follow: impl Fn(T, L, T) -> T,
) {
    let outgoing = Groups::new(facts.len(), edges.map(|(from, to, label)| (from, (to as u32, label))));
    let mut pending: Vec<usize> = (0..facts.len()).filter(|&node| facts[node] != T::default()).collect();
    while let Some(from) = pending.pop() {
        for &(to, label) in outgoing.of(from) {
            let grown = follow(facts[from], label, facts[to as usize]);
            if std::mem::replace(&mut facts[to as usize], grown) != grown {
                pending.push(to as usize);
            }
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
        assert_eq!(components.back_edges(), [(3, 1), (2, 1)]);
    }

    #[test]
    fn a_search_meets_each_node_once_and_finds_the_shortest_path() {
        assert_eq!(Vec::from_iter(reachable([2, 2], edges)), [2, 1, 4, 3]);
        assert_eq!(shortest_path([5], edges, |node| node == 4), Some(vec![5, 0, 1, 4]));
        assert_eq!(shortest_path([1], edges, |node| node == 0), None);
    }

    #[test]
    fn each_item_is_in_its_group_in_order() {
        let groups = Groups::new(4, [(3, 'a'), (0, 'b'), (3, 'c'), (1, 'd')].into_iter());
        assert_eq!([0, 1, 2, 3].map(|key| groups.of(key)), [&['b'][..], &['d'], &[], &['a', 'c']]);
    }

    #[test]
    fn a_node_gathers_from_all_that_it_reaches() {
        let all = (0..6).flat_map(|node| edges(node).into_iter().map(move |next| (node as usize, next)));
        let (graph, mut bits) = (Graph::new(6, all), [1, 2, 4, 8, 16, 32]);
        graph
            .gather(&graph.components(0..6), &mut bits, |all| all.iter().fold(0, |left, right| left | right));
        assert_eq!(bits, [31, 30, 30, 30, 16, 63]);
    }

    #[test]
    fn a_long_chain_needs_no_stack() {
        let chain = |node: u32| if node < 100_000 { vec![node + 1] } else { vec![] };
        assert_eq!(Components::default().of(0, chain), 100_000);
    }
}
