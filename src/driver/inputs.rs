//! Telling whether the files that a compiler read are still as they were.

use std::collections::HashMap;
use std::fs;
use std::hash::Hash;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3Default;

pub type Digest = u128;

/// The folder that generated files are recorded under, since their real one is new for every build.
pub const GENERATED: &str = "<generated>";
const LARGEST_READ: u64 = 1 << 20;

pub fn digest(value: impl Hash) -> Digest {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// The state of files during one build. Each is looked at once.
pub struct Inputs {
    started: SystemTime,
    seen: Mutex<HashMap<PathBuf, Digest>>,
}

impl Inputs {
    pub fn new(generated: &[(String, String)]) -> Inputs {
        let seen = generated.iter().map(|(name, text)| (Path::new(GENERATED).join(name), digest(text)));
        Inputs { started: SystemTime::now(), seen: Mutex::new(seen.collect()) }
    }

    pub fn state(&self, paths: &[PathBuf]) -> Digest {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let states =
            paths.iter().map(|path| (path, *seen.entry(path.clone()).or_insert_with(|| state_of(path))));
        digest(states.collect::<Vec<_>>())
    }

    /// If so, nobody knows which version the compiler read.
    pub fn changed_during_build(&self, paths: &[PathBuf]) -> bool {
        let build = self.started..=SystemTime::now();
        paths
            .iter()
            .filter_map(|path| path.metadata().ok()?.modified().ok())
            .any(|time| build.contains(&time))
    }
}

/// A file is known by its content, but by its stamp if it is large or installed. Being missing is a state too.
fn state_of(path: &Path) -> Digest {
    match path.metadata() {
        Ok(file) if file.len() > LARGEST_READ || path.starts_with("/usr") || !file.is_file() => {
            digest((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
        }
        Ok(_) => digest(fs::read(path).ok()),
        Err(_) => 0,
    }
}
