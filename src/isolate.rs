//! A stack of its own for the pipeline, so that neither the caller's stack nor a fault in crowc is the caller's care.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use crate::diagnostic::printable;

/// Room for every pass to recurse as deep as the language lets a program nest. Only what is used takes memory.
const STACK_BYTES: usize = 512 << 20;

/// crowc itself failed, whatever the program was.
#[derive(Debug)]
pub struct Crash(String);

/// Runs `work`, and turns a panic into an error that names the `files` being compiled.
pub fn on_large_stack<T: Send>(files: &[PathBuf], work: impl FnOnce() -> T + Send) -> Result<T, Crash> {
    catch_unwind(AssertUnwindSafe(|| switch_stack(work))).map_err(|panic| {
        let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
        let names: Vec<String> = files.iter().map(|file| format!("`{}`", printable(&file.to_string_lossy()))).collect();
        Crash(format!(
            "internal error while compiling {}: {}\nThis is a bug in crowc {}, not in your program. Please report it.",
            names.join(", "),
            reason.unwrap_or("a panic"),
            env!("CARGO_PKG_VERSION"),
        ))
    })
}

/// Runs `second`, which recurses at most `depth` deep, on another core while `first` runs here.
#[cfg(feature = "cli")]
pub fn alongside<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
    depth: usize,
) -> (A, B) {
    // Where address space is capped, a second full stack could leave none for the heap.
    let bytes = ((8 << 20) + depth * (8 << 10)).min(STACK_BYTES);
    std::thread::scope(|scope| {
        let started = std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, &second);
        let first = first();
        match started {
            Ok(running) => (first, running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            // There may be no address space for a second stack.
            Err(_) => (first, second()),
        }
    })
}

/// The command stays on its main thread, because glibc grows the heap of any other with a system call for each page.
#[cfg(all(feature = "cli", target_os = "linux"))]
fn switch_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    stacker::grow(STACK_BYTES, work)
}

/// A thread needs no further crates, which every user of `crow-build` would have to compile.
#[cfg(not(all(feature = "cli", target_os = "linux")))]
fn switch_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let started = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
        let running = started.expect("there is no room for a stack of 512 MiB");
        running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl fmt::Display for Crash {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Crash {}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_is_owned_up_to() {
        let crash =
            super::on_large_stack(&["a.crow".into()], || panic!("lost the thread")).unwrap_err().to_string();
        assert!(crash.contains("`a.crow`: lost the thread") && crash.contains("a bug in crowc"), "{crash}");
    }
}
