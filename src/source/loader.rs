use std::io;
use std::path::{Path, PathBuf};

/// How the compiler reads files: from disk, from an editor's buffers or from a test's table.
pub trait Loader: Sync {
    /// A key that is the same for every path to one file. Fails with `NotFound` where there is no such file.
    fn identify(&self, path: &Path) -> io::Result<PathBuf>;

    /// The file's bytes. Fails with `FileTooLarge`, without reading it all, if there are more than `limit`.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// What pkg-config says of a package, or why it cannot be used.
    fn find_package(&self, _name: &str) -> Result<Package, String> {
        Err("packages cannot be found here".into())
    }
}

/// What the C++ compiler needs to be told to use a library.
#[derive(Clone, Debug, Default)]
pub struct Package {
    pub compile_flags: Vec<String>,
    pub link_flags: Vec<String>,
}

impl Package {
    pub fn add(&mut self, other: Package) {
        self.compile_flags.extend(other.compile_flags);
        self.link_flags.extend(other.link_flags);
    }
}
