//! Fixpoints over the whole program.

use super::groups::Groups;

/// An edge goes from one node to another, whose fact follows from that of the first.
pub type Edge<T> = (usize, usize, T);

/// Applies `follow(from, label, to)` along the edges until nothing changes. Facts may only grow.
pub fn spread<T: Copy + PartialEq + Default, L: Copy>(
    facts: &mut [T],
    edges: Vec<Edge<L>>,
    follow: impl Fn(T, L, T) -> T,
) {
    let mut pending: Vec<usize> = (0..facts.len()).filter(|&node| facts[node] != T::default()).collect();
    if pending.is_empty() {
        return;
    }
    let outgoing = Groups::new(facts.len(), edges.iter().map(|edge| Some(edge.0)));
    while let Some(node) = pending.pop() {
        for (from, to, label) in outgoing.of(node).iter().map(|&edge| edges[edge as usize]) {
            let grown = follow(facts[from], label, facts[to]);
            if std::mem::replace(&mut facts[to], grown) != grown {
                pending.push(to);
            }
        }
    }
}
