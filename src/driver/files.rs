//! Finding and reading source files.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashSet;
use walkdir::{DirEntry, WalkDir};

use super::{Error, Result};
use crate::source::{Loader, Sources};

/// Reads from the file system, and from standard input for the path [`Disk::STANDARD_INPUT`].
#[derive(Debug, Default)]
pub struct Disk {
    /// It can be read only once, but may be compiled more often.
    standard_input: OnceLock<Vec<u8>>,
    missed: Mutex<BTreeSet<PathBuf>>,
}

impl Disk {
    pub const STANDARD_INPUT: &str = "<stdin>";

    /// The paths that were looked for and not found. A new file at one of them would take another's place.
    pub fn missed(&self) -> Vec<PathBuf> {
        self.missed.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }
}

impl Loader for Disk {
    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        if path == Disk::STANDARD_INPUT {
            return Ok(path.to_owned());
        }
        match fs::canonicalize(path) {
            // A pipe under /dev/fd exists, but has no name of its own.
            Err(_) if path.exists() => Ok(path.to_owned()),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                self.missed.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
                Err(if error.kind() == ErrorKind::NotFound { error } else { ErrorKind::NotFound.into() })
            }
            result => result,
        }
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        if path != Disk::STANDARD_INPUT {
            let file = fs::File::open(path)?;
            return read_within(&file, file.metadata()?.len(), limit);
        }
        if let Some(bytes) = self.standard_input.get() {
            return Ok(bytes.clone());
        }
        let bytes = read_within(io::stdin(), 0, limit)?;
        Ok(self.standard_input.get_or_init(|| bytes).clone())
    }
}

fn read_within(reader: impl Read, expected: u64, limit: u64) -> io::Result<Vec<u8>> {
    if expected > limit {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let mut bytes = Vec::with_capacity(expected as usize);
    let length = reader.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if length as u64 > limit { Err(ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

/// The files on disk that a compilation read.
pub fn files_read(sources: &Sources) -> Vec<PathBuf> {
    let on_disk =
        sources.iter().filter(|(_, file)| !file.built_in && file.path != Path::new(Disk::STANDARD_INPUT));
    let mut seen = FxHashSet::default();
    on_disk.filter(|(_, file)| seen.insert(&file.path)).map(|(_, file)| file.path.clone()).collect()
}

/// `paths`, with each folder replaced by the Crow files under it in order of name. No file comes twice.
pub fn find_sources(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        match path.is_dir() {
            true => found.extend(search(path)?),
            false => found.push(path.clone()),
        }
    }
    let mut seen = FxHashSet::default();
    found.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
    Ok(found)
}

fn search(folder: &Path) -> Result<Vec<PathBuf>> {
    // Links may lead to one folder by any number of paths.
    let mut visited = FxHashSet::default();
    let walk =
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(|entry| {
            let is_wanted = entry.depth() == 0 || !is_ignored(entry);
            is_wanted && (!entry.file_type().is_dir() || visited.insert(fs::canonicalize(entry.path()).ok()))
        });
    let mut found = Vec::new();
    for entry in walk {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_source(entry.path()) => {
                found.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned());
            }
            // A link that loops or leads nowhere hides no source.
            Err(error) if !error.path().is_some_and(Path::is_symlink) && error.loop_ancestor().is_none() => {
                let path = error.path().unwrap_or(folder).to_owned();
                return Err(Error::cannot("search", &path, io::Error::from(error).kind()));
            }
            _ => {}
        }
    }
    match found.is_empty() {
        true => Err(Error::cannot("use", folder, "it holds no `.crow` or `.cw` file")),
        false => Ok(found),
    }
}

/// Hidden files and folders, and folders that a build tool has marked as its own, such as Cargo's `target`.
fn is_ignored(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
        || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists()
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "crow" || extension == "cw")
}
