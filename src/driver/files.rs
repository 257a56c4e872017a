//! Finding and reading source files.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::{DirEntry, WalkDir};

use super::{Cache, CppSettings, Dependencies, Error, Result, packages};
use crate::parallel::lock;
use crate::source::{Loader, Package, Sources};

/// Reads from the file system, and from standard input for the path [`Disk::STANDARD_INPUT`].
#[derive(Debug, Default)]
pub struct Disk {
    pub cpp: CppSettings,
    /// It can be read only once, but may be compiled more often.
    standard_input: OnceLock<Vec<u8>>,
    /// Beside the Crow sources.
    read: Mutex<BTreeSet<PathBuf>>,
    missed: Mutex<BTreeSet<PathBuf>>,
    packages: Mutex<FxHashMap<String, std::result::Result<Package, String>>>,
    cache: OnceLock<Result<Cache>>,
}

impl Disk {
    pub const STANDARD_INPUT: &str = "<stdin>";

    pub fn new(cpp: CppSettings) -> Disk {
        Disk { cpp, ..Disk::default() }
    }

    /// Notes files that were read in another way, as headers are by libclang, and places where one was looked for.
    pub fn record(&self, dependencies: Dependencies) {
        lock(&self.read).extend(dependencies.read);
        lock(&self.missed).extend(dependencies.probed);
    }

    /// The files of `sources` and those recorded, and the paths at which a new file would take another's place.
    pub fn dependencies(&self, sources: &Sources) -> Dependencies {
        let mut read = files_read(sources);
        read.extend(lock(&self.read).iter().cloned());
        super::keep_first_of_each(&mut read);
        Dependencies {
            read,
            probed: lock(&self.missed).iter().filter(|path| !path.exists()).cloned().collect(),
        }
    }

    /// For answers about headers.
    pub fn cache(&self) -> Result<&Cache> {
        let open = || match &self.cpp.cache_dir {
            Some(folder) => Cache::open(folder, Cache::PRIVATE_CAPACITY),
            #[cfg(feature = "cli")]
            None => super::user_cache(),
            #[cfg(not(feature = "cli"))]
            None => Err(Error("no folder was named for the cache".into())),
        };
        self.cache.get_or_init(open).as_ref().map_err(Error::clone)
    }

    /// The packages of the settings, as one.
    pub fn named_packages(&self) -> Result<Package> {
        let mut all = Package::default();
        for name in &self.cpp.packages {
            all.add(
                self.find_package(name)
                    .map_err(|why| Error::cannot("use the package", name.as_ref(), why))?,
            );
        }
        Ok(all)
    }

    /// Those of the settings and of their packages.
    pub fn compile_flags(&self) -> Result<Vec<OsString>> {
        let of_packages = self.named_packages()?.compile_flags.into_iter().map(OsString::from);
        Ok(self.cpp.to_flags().into_iter().chain(of_packages).collect())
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
                lock(&self.missed).insert(path.to_owned());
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

    fn find_package(&self, name: &str) -> std::result::Result<Package, String> {
        let find = || {
            let (package, dependencies) = packages::find(name)?;
            self.record(dependencies);
            Ok(package)
        };
        lock(&self.packages).entry(name.to_owned()).or_insert_with(find).clone()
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
