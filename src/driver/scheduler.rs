//! Running several compilers at once.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, thread};

use super::Result;
use crate::parallel::lock;

/// Calls a worker on this thread and on at most so many others, and returns when every call has.
pub type Scheduler<'a> = &'a dyn Fn(usize, &(dyn Fn() + Sync));

/// The [`Scheduler`] that shares the machine with nobody.
pub fn on_threads(others: usize, worker: &(dyn Fn() + Sync)) {
    thread::scope(|scope| {
        (0..others).for_each(|_| _ = scope.spawn(worker));
        worker();
    });
}

/// Maps `items` on as many threads as `NUM_JOBS` or the machine allows, and starts no more after a failure.
pub(super) fn in_parallel<T: Sync, U: Send>(
    items: &[T],
    scheduler: Scheduler,
    work: impl Fn(usize, &T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let allowed = env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    let threads = allowed.or_else(|| thread::available_parallelism().ok()).map_or(1, usize::from);
    let next = AtomicUsize::new(0);
    let results = Mutex::new(items.iter().map(|_| None).collect::<Vec<_>>());
    scheduler(threads.min(items.len()).saturating_sub(1), &|| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (index, item) in indices.map_while(|index| Some((index, items.get(index)?))) {
            let result = work(index, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed));
            lock(&results)[index] = Some(result);
        }
    });
    lock(&results).drain(..).flatten().collect()
}
