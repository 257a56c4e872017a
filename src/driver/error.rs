use std::path::Path;
use std::{fmt, io};

use crate::diagnostic::printable;

pub type Result<T> = std::result::Result<T, Error>;

/// A failure that has no position in Crow source, in words for the user.
#[derive(Clone, Debug)]
pub struct Error(pub String);

impl Error {
    /// With the text of another error.
    pub fn other(error: impl fmt::Display) -> Error {
        Error(error.to_string())
    }

    /// "cannot `action` `path`: `reason`"
    pub fn cannot(action: &str, path: &Path, reason: impl fmt::Display) -> Error {
        Error(format!("cannot {action} `{}`: {reason}", printable(&path.to_string_lossy())))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

pub trait Context<T> {
    /// Says what was being done, and to which file.
    fn or_cannot(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn or_cannot(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::cannot(action, path, error))
    }
}
