//! Fixpoints over the whole program.

/// An edge goes from one node to another, whose fact follows from that of the first.
pub type Edge<T> = (usize, usize, T);

/// Applies `follow(from, label, to)` along the edges until nothing changes. Facts may only grow.
pub fn spread<T: Copy + PartialEq + Default, L: Copy>(
    facts: &mut [T],
    mut edges: Vec<Edge<L>>,
    follow: impl Fn(T, L, T) -> T,
) {
    let mut pending: Vec<usize> = (0..facts.len()).filter(|&node| facts[node] != T::default()).collect();
    if !pending.is_empty() {
        edges.sort_unstable_by_key(|edge| edge.0);
    }
    while let Some(node) = pending.pop() {
        let first = edges.partition_point(|edge| edge.0 < node);
        for &(from, to, label) in edges[first..].iter().take_while(|edge| edge.0 == node) {
            let grown = follow(facts[from], label, facts[to]);
            if std::mem::replace(&mut facts[to], grown) != grown {
                pending.push(to);
            }
        }
    }
}
