//! Where the command keeps its cache. It runs programs from there, so nobody else may be able to write to it.

use std::env;
use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::{Cache, Context, Error, Result};

const DEFAULT_MEBIBYTES: u64 = 1024;

pub fn user_cache() -> Result<Cache> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(chosen) = variable("CROW_CACHE_DIR") {
        return open_private(&chosen.join("builds"));
    }
    let home = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    match home.filter(|home| home.is_absolute()).map(|home| open_private(&home.join("crowc/builds"))) {
        Some(Ok(cache)) => Ok(cache),
        _ => {
            let shared = env::temp_dir();
            open_private(&shared.join(format!("crowc-{}", user_id(&shared)?)))
        }
    }
}

fn open_private(folder: &Path) -> Result<Cache> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).or_cannot("create the cache", folder)?;
    let found = folder.symlink_metadata().or_cannot("use the cache", folder)?;
    if found.is_symlink() || found.uid() != user_id(folder)? || found.mode() & 0o022 != 0 {
        let fault = if found.is_symlink() { "it is a link" } else { "another user can write to it" };
        let reason = format!("{fault}; remove it, or set CROW_CACHE_DIR to a folder of your own");
        return Err(Error::cannot("use the cache", folder, reason));
    }
    if found.mode() & 0o077 != 0 {
        fs::set_permissions(folder, Permissions::from_mode(0o700)).or_cannot("protect the cache", folder)?;
    }
    Cache::open(folder, capacity()?)
}

/// The owner of a new file in `folder`, which also shows that it can be written to.
fn user_id(folder: &Path) -> Result<u32> {
    Ok(tempfile::tempfile_in(folder).and_then(|file| file.metadata()).or_cannot("write to", folder)?.uid())
}

fn capacity() -> Result<u64> {
    let mebibytes = env::var("CROW_CACHE_MIB")
        .ok()
        .filter(|text| !text.is_empty())
        .map_or(Ok(DEFAULT_MEBIBYTES), |text| text.parse());
    let mebibytes =
        mebibytes.map_err(|_| Error("CROW_CACHE_MIB must be a whole number of mebibytes".into()))?;
    Ok(mebibytes.saturating_mul(1 << 20))
}
