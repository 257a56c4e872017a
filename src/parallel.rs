//! Independent jobs on all cores, with their results in order. This layer must not know what a job is.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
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

/// Runs `worker` here and on other threads. It calls its argument before each batch of the `count` jobs.
fn share(count: usize, worker: &(dyn Fn(&mut dyn FnMut()) + Sync)) {
    thread::scope(|scope| {
        let (start, mut others) = (Instant::now(), None);
        worker(&mut || {
            if others.is_none() && (count > SHORT_LIST || start.elapsed() > TIME_ALONE) {
                let builder = || thread::Builder::new().stack_size(STACK_BYTES);
                // Where there is no address space for another stack, fewer threads do the same work.
                let spawn = |_| builder().spawn_scoped(scope, || worker(&mut || ())).ok();
                others = Some(Vec::from_iter((1..count.min(*THREADS)).map_while(spawn)));
            }
        });
        for other in others.into_iter().flatten() {
            other.join().unwrap_or_else(|panic| resume_unwind(panic));
        }
    });
}

/// A panic in another thread ends the compilation with its own message, so it need not cause a second.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
