//! Telling whether the files that a compiler read are still as they were.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use rustc_hash::{FxHashMap, FxHashSet};

pub use crate::source::{Digest, digest};

/// The folder that generated files are recorded under, since their real one is new for every build.
pub const GENERATED: &str = "<generated>";
const LARGEST_READ: u64 = 1 << 20;

/// The paths on which a result depends.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    pub read: Vec<PathBuf>,
    /// These were looked for, or may have been. Most do not exist, and would matter if they came to.
    pub probed: Vec<PathBuf>,
}

impl Dependencies {
    pub fn add(&mut self, other: Dependencies) {
        self.read.extend(other.read);
        self.probed.extend(other.probed);
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.read.iter().chain(&self.probed)
    }

    pub fn lists(&mut self) -> [&mut Vec<PathBuf>; 2] {
        [&mut self.read, &mut self.probed]
    }
}

/// Which folders exist. Each is looked at once, though every header leads through the same few.
#[derive(Default)]
pub struct Folders(FxHashMap<OsString, bool>);

impl Folders {
    /// `folder/name`, cut after its first part that does not exist, so that one path stands for all below it.
    pub fn first_missing_part(&mut self, folder: &Path, name: &Path) -> PathBuf {
        let mut path = folder.to_owned();
        for part in name {
            if path != Path::new("") && !*self.0.entry(path.clone().into()).or_insert_with(|| path.exists()) {
                break;
            }
            path.push(part);
        }
        path
    }
}

pub fn keep_first_of_each(paths: &mut Vec<PathBuf>) {
    let mut seen = FxHashSet::default();
    paths.retain(|path| seen.insert(path.clone()));
}

pub fn is_installed(path: &Path) -> bool {
    ["/usr/", "/lib/", "/lib64/"]
        .iter()
        .any(|root| path.as_os_str().as_encoded_bytes().starts_with(root.as_bytes()))
}

/// The state of files during one build. Each is looked at once.
pub struct Inputs {
    started: SystemTime,
    seen: Mutex<FxHashMap<OsString, Digest>>,
}

impl Inputs {
    pub fn new(generated: &[(String, String)]) -> Inputs {
        let seen =
            generated.iter().map(|(name, text)| (Path::new(GENERATED).join(name).into(), digest(text)));
        Inputs { started: SystemTime::now(), seen: Mutex::new(seen.collect()) }
    }

    pub fn state(&self, dependencies: &Dependencies) -> Digest {
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let state = |path: &PathBuf| *seen.entry(path.into()).or_insert_with(|| state_of(path));
        let names = dependencies.paths().map(|path| path.as_os_str());
        digest(names.zip(dependencies.paths().map(state)).collect::<Vec<_>>())
    }

    /// If so, nobody knows which version the compiler read.
    pub fn changed_during_build(&self, dependencies: &Dependencies) -> bool {
        let build = self.started..=SystemTime::now();
        let files =
            dependencies.paths().filter_map(|path| path.metadata().ok()).filter(fs::Metadata::is_file);
        files.filter_map(|file| file.modified().ok()).any(|time| build.contains(&time))
    }
}

/// A file is known by its content, but by its stamp if it is large or installed. Being missing is a state too, and
/// so is being a folder, whatever it holds.
fn state_of(path: &Path) -> Digest {
    match path.metadata() {
        Err(_) => 0,
        Ok(file) if file.is_dir() => 1,
        Ok(file) if file.len() > LARGEST_READ || is_installed(path) || !file.is_file() => {
            digest(super::platform::change_stamp(&file))
        }
        Ok(_) => digest(fs::read(path).ok()),
    }
}
