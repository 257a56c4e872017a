//! How headers are read and generated code is compiled, whichever way crowc was started.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

#[derive(Clone, Debug, Default, Hash)]
pub struct CppSettings {
    /// `-I`: these hold headers, and Crow imports too.
    pub include_dirs: Vec<PathBuf>,
    pub system_dirs: Vec<PathBuf>,
    /// Each is `NAME` or `NAME=VALUE`.
    pub definitions: Vec<String>,
    /// Without one here or among the flags, it is C++17.
    pub standard: Option<Standard>,
    /// Any others, for compiling and linking.
    pub flags: Vec<OsString>,
    /// For pkg-config, beside those that the source names.
    pub packages: Vec<String>,
    /// The command that will compile the output, with flags of its own. If empty, it is `CXX` with `CXXFLAGS`.
    pub compiler: Vec<OsString>,
    /// Where answers about headers are kept. Without one, that is the user's cache.
    pub cache_dir: Option<PathBuf>,
    /// Without one, it is this system.
    #[cfg(feature = "cli")]
    pub target: Option<super::Target>,
}

impl CppSettings {
    #[cfg(feature = "cli")]
    pub fn data_model(&self) -> crate::types::DataModel {
        self.target.as_ref().map(|target| target.data_model).unwrap_or_default()
    }

    /// All but the compiler and the packages, as the compiler takes them.
    pub fn to_flags(&self) -> Vec<OsString> {
        let joined = |option: &str, value: &OsStr| OsString::from_iter([option.as_ref(), value]);
        let folder =
            |option, path: &PathBuf| joined(option, if path == "" { ".".as_ref() } else { path.as_ref() });
        let mut flags = Vec::from_iter(self.standard.map(|standard| standard.flag().into()));
        flags.extend(self.definitions.iter().map(|definition| joined("-D", definition.as_ref())));
        flags.extend(self.include_dirs.iter().map(|path| folder("-I", path)));
        flags.extend(self.system_dirs.iter().map(|path| folder("-isystem", path)));
        flags.extend_from_slice(&self.flags);
        flags
    }
}

/// A version of C++ in which the generated code compiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Standard {
    pub year: u8,
    pub has_extensions: bool,
}

/// Each year, with the name that compilers knew before it was published and still accept.
const YEARS: [(u8, &str); 4] = [(17, "1z"), (20, "2a"), (23, "2b"), (26, "2c")];

impl Standard {
    pub const OLDEST: Standard = Standard { year: 17, has_extensions: false };

    pub fn flag(self) -> String {
        let dialect = if self.has_extensions { "gnu" } else { "c" };
        match YEARS.iter().find(|&&(year, _)| year == self.year && year > 20) {
            Some((_, draft)) => format!("-std={dialect}++{draft}"),
            None => format!("-std={dialect}++{}", self.year),
        }
    }
}

impl std::str::FromStr for Standard {
    type Err = String;

    /// Takes `20`, `c++20` and `gnu++20`.
    fn from_str(text: &str) -> Result<Standard, String> {
        let gnu = text.strip_prefix("gnu++");
        let name = gnu.or(text.strip_prefix("c++")).unwrap_or(text);
        let found = YEARS.iter().find(|(year, draft)| name == *draft || name == year.to_string());
        let &(year, _) =
            found.ok_or("the standards are c++17, c++20, c++23 and c++26, and gnu++17 and so on")?;
        Ok(Standard { year, has_extensions: gnu.is_some() })
    }
}
