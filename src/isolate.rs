//! A thread of its own for the pipeline, so that neither the caller's stack nor a fault in crowc is the caller's care.

use std::path::PathBuf;
use std::{fmt, thread};

use crate::diagnostic::printable;

/// Room for every pass to recurse as deep as the language lets a program nest. Only what is used takes memory.
const STACK_BYTES: usize = 512 << 20;

/// crowc itself failed, whatever the program was.
#[derive(Debug)]
pub struct Crash(String);

/// Runs `work`, and turns a panic into an error that names the `files` being compiled.
pub fn on_large_stack<T: Send>(files: &[PathBuf], work: impl FnOnce() -> T + Send) -> Result<T, Crash> {
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("crowc".into()).stack_size(STACK_BYTES);
        let started = builder.spawn_scoped(scope, work);
        let running =
            started.map_err(|error| Crash(format!("cannot start a thread with a 512 MiB stack: {error}")))?;
        running.join().map_err(|panic| {
            let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            let names: Vec<String> = files.iter().map(|file| format!("`{}`", printable(&file.to_string_lossy()))).collect();
            Crash(format!(
                "internal error while compiling {}: {}\nThis is a bug in crowc {}, not in your program. Please report it.",
                names.join(", "),
                reason.unwrap_or("a panic"),
                env!("CARGO_PKG_VERSION"),
            ))
        })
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
