use std::io;
use std::path::{Path, PathBuf};

/// How the compiler reads files: from disk, from an editor's buffers or from a test's table.
pub trait Loader: Sync {
    /// A key that is the same for every path to one file. Fails with `NotFound` where there is no such file.
    fn identify(&self, path: &Path) -> io::Result<PathBuf>;

    /// The file's bytes. Fails with `FileTooLarge`, without reading it all, if there are more than `limit`.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;
}
