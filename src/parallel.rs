//! Independent jobs on all cores, with their results in order. This layer must not know what a job is.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

/// Room to recurse as deep as the language lets a program nest. Only what is used takes memory.
const STACK_BYTES: usize = 256 << 20;
/// A short list is started alone, and gets more threads only once it has taken longer than starting them would.
const SHORT_LIST: usize = 64;
const TIME_ALONE: Duration = Duration::from_micros(500);
/// Jobs are handed out in this many batches or so, which spreads the load and keeps neighbours on one core.
const BATCHES: usize = 256;

static THREADS: LazyLock<usize> = LazyLock::new(|| {
    let asked = std::env::var("CROW_JOBS").ok().and_then(|jobs| jobs.parse().ok());
    asked.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZero::get)
});

/// What `work` gives for each job, in the order of the jobs.
///
/// Each thread has one `state`, for buffers and caches. No result may depend on it, since which jobs share a thread is
/// left to chance.
///
/// ```
/// let squares = crowc::parallel::map(0..1000, || (), |(), number: u32| number * number);
/// assert!(squares.is_sorted() && squares.len() == 1000);
/// ```
pub fn map<Job: Send, State, Output: Send>(
    jobs: impl IntoIterator<Item = Job, IntoIter: ExactSizeIterator + Send>,
    state: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, Job) -> Output + Sync,
) -> Vec<Output> {
    let jobs = jobs.into_iter();
    let count = jobs.len();
    let mut outputs: Vec<Option<Output>> = std::iter::repeat_with(|| None).take(count).collect();
    let waiting = Mutex::new(jobs.zip(&mut outputs));
    share(count, &|before_batch| {
        let (mut state, mut batch) = (state(), Vec::new());
        loop {
            batch.extend(lock(&waiting).by_ref().take(count.div_ceil(BATCHES)));
            if batch.is_empty() {
                break;
            }
            before_batch();
            batch.drain(..).for_each(|(job, output)| *output = Some(work(&mut state, job)));
        }
    });
    drop(waiting);
    outputs.into_iter().map(|output| output.expect("every job has been taken")).collect()
}

/// Runs `first` here and `second` beside it, for two steps that each have work for only one core.
///
/// ```
/// assert_eq!(crowc::parallel::join(|| 1, || "two"), (1, "two"));
/// ```
pub fn join<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    let waiting = Mutex::new(Some(second));
    let run_second = || {
        let second = lock(&waiting).take();
        second.map(|second| second())
    };
    thread::scope(|scope| {
        let other = (*THREADS > 1).then(|| spawn(scope, run_second)).flatten();
        let first = first();
        let second = [run_second(), other.and_then(finish)].into_iter().flatten().next();
        (first, second.expect("one of the threads has taken it"))
    })
}

/// Where there is no address space for another stack, fewer threads do the same work.
fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> Option<ScopedJoinHandle<'s, T>> {
    thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok()
}

fn finish<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs `worker` here and on other threads. It calls its argument before each batch of the `count` jobs.
fn share(count: usize, worker: &(dyn Fn(&mut dyn FnMut()) + Sync)) {
    thread::scope(|scope| {
        let (start, mut others) = (Instant::now(), None);
        worker(&mut || {
            if others.is_none() && (count > SHORT_LIST || start.elapsed() > TIME_ALONE) {
                let start_other = |_| spawn(scope, || worker(&mut || ()));
                others = Some(Vec::from_iter((1..count.min(*THREADS)).map_while(start_other)));
            }
        });
        others.into_iter().flatten().for_each(finish);
    });
}

/// A panic in another thread ends the compilation with its own message, so it need not cause a second.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
