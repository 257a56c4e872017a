//! Where the command keeps its cache. It runs programs from there, so nobody else may be able to write to it.

use std::env;
use std::path::{Path, PathBuf};

use super::{Cache, Context, Error, Result, platform};

const DEFAULT_MEBIBYTES: u64 = 1024;

pub fn user_cache() -> Result<Cache> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    if let Some(chosen) = variable("CROW_CACHE_DIR") {
        return open_private(&chosen.join("builds"));
    }
    let home = variable("XDG_CACHE_HOME")
        .or_else(|| Some(variable("HOME")?.join(".cache")))
        .or_else(|| variable("LOCALAPPDATA"));
    match home.filter(|home| home.is_absolute()).map(|home| open_private(&home.join("crowc/builds"))) {
        Some(Ok(cache)) => Ok(cache),
        _ => open_private(&env::temp_dir().join(format!("crowc-{}", platform::user_id()))),
    }
}

fn open_private(folder: &Path) -> Result<Cache> {
    platform::create_private_folder(folder).or_cannot("create the cache", folder)?;
    let found = folder.symlink_metadata().or_cannot("use the cache", folder)?;
    if found.is_symlink() || !platform::is_own(&found) || platform::others_may_write(&found) {
        let fault = if found.is_symlink() { "it is a link" } else { "another user can write to it" };
        let reason = format!("{fault}; remove it, or set CROW_CACHE_DIR to a folder of your own");
        return Err(Error::cannot("use the cache", folder, reason));
    }
    platform::hide_from_others(folder, &found).or_cannot("protect the cache", folder)?;
    // A folder that cannot be written to is no use.
    tempfile::tempfile_in(folder).or_cannot("write to", folder)?;
    Cache::open(folder, capacity()?)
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
