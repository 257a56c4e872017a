//! Dependency files in Make's syntax, which Ninja, CMake and Meson read too and C++ compilers write.

#[cfg(feature = "cli")]
mod writing;

use std::path::PathBuf;

use super::platform::os_str;

#[cfg(feature = "cli")]
pub use writing::{Reader, write};

/// The inputs of the first rule in what a C++ compiler wrote.
pub fn read(text: &[u8]) -> Vec<PathBuf> {
    let mut words = vec![Vec::new()];
    let mut rest = text;
    loop {
        let (byte, length) = match rest {
            [] | [b'\n', ..] => break,
            [b'\\', b'\n', ..] => (None, 2),
            [b' ', ..] => (None, 1),
            [b'\\', byte @ (b' ' | b'\t' | b'#' | b':'), ..] | [b'$', byte @ b'$', ..] => (Some(*byte), 2),
            [byte, ..] => (Some(*byte), 1),
        };
        match (byte, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
        rest = &rest[length..];
    }
    let inputs = words.into_iter().skip_while(|word| !word.ends_with(b":")).skip(1);
    inputs.filter(|word| !word.is_empty()).map(|word| os_str(&word).into()).collect()
}
