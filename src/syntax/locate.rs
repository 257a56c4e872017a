//! Finds the file that a path means, on disk or in the library, and turns its bytes into text.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use super::{built_in, errors};
use crate::diagnostic::Diagnostic;
use crate::source::{File, FileId, Loader, Sources, Span};

/// The most bytes that one source file may have.
pub const MAX_FILE_SIZE: u64 = 256 << 20;
/// Offsets have 31 bits.
const MAX_OFFSET: u64 = (1 << 31) - 1;
const EXTENSIONS: [&str; 2] = [".crow", ".cw"];

pub type Found<T> = Result<T, Box<Diagnostic>>;

/// Adds the file at `path` to `sources`, as text.
pub fn read_source(
    path: &Path,
    loader: &dyn Loader,
    sources: &mut Sources,
) -> Result<FileId, Box<Diagnostic>> {
    let located = Locator { import_dirs: &[], loader }.root(path)?;
    located.add(located.read(loader, Span::NONE)?, Span::NONE, sources)
}

pub struct Locator<'a> {
    pub import_dirs: &'a [PathBuf],
    pub loader: &'a dyn Loader,
}

pub struct Located {
    /// For messages, and for finding the file's neighbours.
    path: PathBuf,
    pub origin: Origin,
}

/// The same for every path to one file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Origin {
    BuiltIn(usize),
    Disk(PathBuf),
}

impl Locator<'_> {
    pub fn root(&self, path: &Path) -> Found<Located> {
        let key = self.loader.identify(path).map_err(|error| errors::unreadable(path, Span::NONE, &error))?;
        Ok(Located { path: path.to_owned(), origin: Origin::Disk(key) })
    }

    pub fn import(&self, path: &str, span: Span, from: &File) -> Found<Located> {
        if let Some(name) = path.strip_prefix("std/") {
            let located =
                Located::built_in(name).filter(|_| from.built_in || built_in::PUBLIC.contains(&name));
            return located
                .ok_or_else(|| errors::unknown_library_module(span, path, built_in::PUBLIC).into());
        }
        self.search(path, &EXTENSIONS, span, from).map_err(|error| {
            let stem = EXTENSIONS.iter().find_map(|extension| path.strip_suffix(extension));
            stem.map_or(error, |stem| errors::import_with_extension(span, stem).into())
        })
    }

    pub fn include(&self, path: &str, span: Span, from: &File) -> Found<Located> {
        if from.built_in {
            let located = Located::built_in(path.trim_end_matches(".crow"));
            return located.ok_or_else(|| errors::unknown_built_in_include(span).into());
        }
        let endings: &[&str] =
            if Path::new(path).extension().is_some() { &[""] } else { &[".crow", ".cw", ""] };
        self.search(path, endings, span, from)
    }

    fn search(&self, path: &str, endings: &[&str], span: Span, from: &File) -> Found<Located> {
        let folders = from.path.parent().into_iter().chain(self.import_dirs.iter().map(PathBuf::as_path));
        let mut searched = Vec::new();
        for candidate in folders
            .flat_map(|folder| endings.iter().map(move |ending| folder.join(format!("{path}{ending}"))))
        {
            match self.loader.identify(&candidate) {
                Ok(key) => {
                    return Ok(Located { path: self.shortest(candidate, &key), origin: Origin::Disk(key) });
                }
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    searched.push(tidy(&candidate));
                }
                Err(error) => return Err(errors::unreadable(&candidate, span, &error).into()),
            }
        }
        Err(errors::not_found(span, path, &searched).into())
    }

    /// Past a symbolic link, `a/../b` need not be `b`.
    fn shortest(&self, path: PathBuf, key: &Path) -> PathBuf {
        let short = tidy(&path);
        let is_same = short == path || self.loader.identify(&short).is_ok_and(|other| other == key);
        if is_same { short } else { path }
    }
}

fn tidy(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if short.file_name().is_some() => _ = short.pop(),
            _ => short.push(part),
        }
    }
    short
}

impl Located {
    pub fn prelude() -> Located {
        Located::built_in("prelude").expect("the prelude is built in")
    }

    /// The file that `#include <path>` means.
    pub fn core(path: &str, span: Span) -> Found<Located> {
        let stem = path
            .split_once('.')
            .filter(|(_, extension)| !extension.contains('/'))
            .map_or(path, |(stem, _)| stem);
        let located = Located::built_in("core").filter(|_| matches!(stem, "core/core" | "core/linux/core"));
        located.ok_or_else(|| errors::unknown_built_in_include(span).into())
    }

    fn built_in(name: &str) -> Option<Located> {
        let row = built_in::FILES.iter().position(|(known, _)| *known == name)?;
        Some(Located { path: format!("std/{name}.crow").into(), origin: Origin::BuiltIn(row) })
    }

    pub fn read(&self, loader: &dyn Loader, named_at: Span) -> Found<Vec<u8>> {
        match self.origin {
            Origin::BuiltIn(row) => Ok(built_in::FILES[row].1.into()),
            Origin::Disk(_) => {
                Ok(loader.read(&self.path, MAX_FILE_SIZE).map_err(|error| match error.kind() {
                    ErrorKind::FileTooLarge => errors::file_too_large(&self.path, named_at),
                    _ => errors::unreadable(&self.path, named_at, &error),
                })?)
            }
        }
    }

    /// Adds what was read of the file to `sources`.
    pub fn add(&self, mut bytes: Vec<u8>, named_at: Span, sources: &mut Sources) -> Found<FileId> {
        let (path, built_in) = (&self.path, matches!(self.origin, Origin::BuiltIn(_)));
        // The margin leaves room for the library's files.
        if !built_in && u64::from(sources.end()) + bytes.len() as u64 > MAX_OFFSET - (1 << 20) {
            return Err(errors::program_too_large(path, named_at).into());
        }
        if bytes.starts_with("\u{FEFF}".as_bytes()) {
            bytes.drain(.."\u{FEFF}".len());
        }
        match String::from_utf8(bytes) {
            Ok(text) => Ok(sources.add(path.clone(), text, built_in)),
            Err(error) => {
                Err(self.not_utf8(error.as_bytes(), error.utf8_error().valid_up_to(), sources).into())
            }
        }
    }

    /// Adds the text up to the first bad byte, so that the error has a line to show.
    fn not_utf8(&self, bytes: &[u8], valid: usize, sources: &mut Sources) -> Diagnostic {
        let file =
            sources.add(self.path.clone(), String::from_utf8_lossy(&bytes[..=valid]).into_owned(), false);
        errors::not_utf8(
            Span::new(sources[file].start + valid as u32, sources[file].span().end),
            bytes,
            valid,
        )
    }
}
