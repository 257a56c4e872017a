//! Objects and programs, kept by all that went into them.
//!
//! A *key* covers what is known before the compiler runs. Which headers it reads is known only afterwards, so the key
//! names a list of those inputs, and the key together with their state names the result. Every file arrives by a
//! rename and none changes afterwards, so builds need no lock, and a killed one leaves only its scratch folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::inputs::{Dependencies, Digest, Inputs, digest, keep_first_of_each};
use super::platform::os_str;
use super::{Context, Result};

const SCRATCH_PREFIX: &str = "crowc-scratch-";
const TRIM_INTERVAL: Duration = Duration::from_secs(60);
/// What was used this recently may belong to a build that is still running.
const IN_USE: Duration = Duration::from_secs(60 * 60);

#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    /// In bytes.
    capacity: u64,
}

#[derive(Debug)]
pub struct Entry {
    pub file: PathBuf,
    pub dependencies: Dependencies,
}

impl Cache {
    /// For one that belongs to a single package, in bytes.
    pub const PRIVATE_CAPACITY: u64 = 256 << 20;

    pub fn open(folder: &Path, capacity: u64) -> Result<Cache> {
        let folder =
            fs::create_dir_all(folder).and_then(|()| folder.canonicalize()).or_cannot("create", folder)?;
        Ok(Cache { folder, capacity })
    }

    pub(super) fn find(&self, key: Digest, known: &Inputs) -> Option<Entry> {
        let list = self.path(key, "inputs");
        let names = fs::read(&list).ok()?;
        let mut names = names.split(|&byte| byte == 0);
        let mut next_list =
            || names.by_ref().take_while(|name| !name.is_empty()).map(|name| os_str(name).into()).collect();
        let dependencies = Dependencies { read: next_list(), probed: next_list() };
        let file = self.path(digest((key, known.state(&dependencies))), "o");
        // A power cut can leave a renamed file empty.
        file.metadata().ok().filter(|found| found.len() > 0)?;
        for used in [&list, &file] {
            File::open(used).and_then(|used| used.set_modified(SystemTime::now())).ok()?;
        }
        Some(Entry { file, dependencies })
    }

    /// Moves `made`, which is in a scratch folder, into the cache.
    pub(super) fn store(
        &self,
        key: Digest,
        made: &Path,
        mut dependencies: Dependencies,
        known: &Inputs,
    ) -> Result<Entry> {
        let mut names = Vec::new();
        for list in dependencies.lists() {
            list.retain(|path| !path.as_os_str().is_empty());
            keep_first_of_each(list);
            names.extend(list.iter().flat_map(|path| path.as_os_str().as_encoded_bytes().iter().chain(&[0])));
            names.push(0);
        }
        let file = match known.changed_during_build(&dependencies) {
            true => self.path(digest(made), "o"),
            false => self.path(digest((key, known.state(&dependencies))), "o"),
        };
        let list = made.with_extension("inputs");
        fs::write(&list, names)
            .and_then(|()| fs::rename(made, &file))
            .and_then(|()| fs::rename(&list, self.path(key, "inputs")))
            .or_cannot("write to", &self.folder)?;
        Ok(Entry { file, dependencies })
    }

    /// What `compute` gave for this `key`, if all that it depended on is unchanged, or else what it gives now.
    /// It is lent an empty folder.
    #[cfg(feature = "headers")]
    pub fn remember(
        &self,
        key: Digest,
        compute: impl FnOnce(&Path) -> Result<(Vec<u8>, Dependencies)>,
    ) -> Result<(Vec<u8>, Dependencies)> {
        let known = Inputs::new(&[]);
        if let Some(entry) = self.find(key, &known)
            && let Ok(answer) = fs::read(&entry.file)
        {
            return Ok((answer, entry.dependencies));
        }
        self.trim();
        let scratch = self.scratch()?;
        let (answer, dependencies) = compute(scratch.path())?;
        let made = scratch.path().join("answer");
        fs::write(&made, &answer).or_cannot("write to", &self.folder)?;
        Ok((answer, self.store(key, &made, dependencies, &known)?.dependencies))
    }

    /// A folder for the files of one build, removed with it.
    #[cfg(feature = "headers")]
    pub(super) fn scratch(&self) -> Result<tempfile::TempDir> {
        tempfile::Builder::new()
            .prefix(SCRATCH_PREFIX)
            .tempdir_in(&self.folder)
            .or_cannot("write to", &self.folder)
    }

    /// Deletes what was used longest ago until the rest fits, and what killed builds left behind. This is only
    /// housekeeping, and another build may be doing the same, so failures are of no interest.
    pub(super) fn trim(&self) {
        let stamp = self.folder.join("trimmed");
        if stamp.metadata().is_ok_and(|stamp| age(&stamp) < TRIM_INTERVAL) || fs::write(&stamp, "\n").is_err()
        {
            return;
        }
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let entries = entries.filter(|entry| is_own_name(entry.file_name().as_encoded_bytes()));
        let mut entries: Vec<_> =
            entries.filter_map(|entry| Some((entry.metadata().ok()?, entry.path()))).collect();
        entries.sort_by_key(|(entry, _)| std::cmp::Reverse(entry.modified().ok()));
        let mut total = 0;
        for (entry, path) in entries {
            total += entry.len();
            match age(&entry) > IN_USE {
                true if entry.is_dir() => _ = fs::remove_dir_all(path),
                true if total > self.capacity => _ = fs::remove_file(path),
                _ => {}
            }
        }
    }

    fn path(&self, name: Digest, extension: &str) -> PathBuf {
        self.folder.join(format!("{name:032x}.{extension}"))
    }
}

/// The folder may hold the user's files too.
fn is_own_name(name: &[u8]) -> bool {
    name.starts_with(SCRATCH_PREFIX.as_bytes())
        || name.split_at_checked(32).is_some_and(|(digest, ending)| {
            digest.iter().all(u8::is_ascii_hexdigit) && matches!(ending, b".o" | b".inputs")
        })
}

fn age(file: &fs::Metadata) -> Duration {
    file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}
