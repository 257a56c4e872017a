//! The budget for "did you mean". Without one, a file full of unknown names would take quadratic time.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// So many suggestions get the full budget.
const FIRST: usize = 20;

/// Counts the suggestions that have been looked for.
#[derive(Debug, Default)]
pub struct Suggestions(AtomicUsize);

impl Suggestions {
    /// The candidates to weigh for one more suggestion. A group is in no particular order, so it is taken whole or not.
    pub fn afford<G: ExactSizeIterator>(
        &self,
        groups: impl IntoIterator<Item = G>,
    ) -> impl Iterator<Item = G::Item> {
        let mut budget: usize = match self.0.fetch_add(1, Relaxed) {
            ..FIRST => 20_000,
            FIRST..100 => 1_000,
            _ => 16,
        };
        let fits = move |group: &G| budget.checked_sub(group.len()).map(|left| budget = left).is_some();
        groups.into_iter().filter(fits).flatten()
    }

    /// Whether it has begun to matter who asks first.
    pub fn is_scarce(&self) -> bool {
        self.0.load(Relaxed) > FIRST
    }
}
