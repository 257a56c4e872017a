//! Where the compiler looked for headers. It lists only those that it read, so the rest is worked out from the
//! folders that it says it searches.

use std::fs;
use std::path::{Path, PathBuf};

use super::inputs::{Folders, is_installed};
use super::platform::os_str;

#[derive(Clone, Default)]
pub(super) struct IncludePath {
    /// In order. Each comes with its real path, by which GCC names some headers.
    folders: Vec<(PathBuf, PathBuf)>,
    /// Those before this are only for `#include "…"`.
    first_angled: usize,
    /// These would be searched if they existed.
    missing: Vec<PathBuf>,
}

impl IncludePath {
    /// From what a compiler prints for `-v`.
    pub fn parse(report: &[u8]) -> IncludePath {
        let (mut path, mut is_listing) = (IncludePath::default(), false);
        for line in report.split(|&byte| byte == b'\n') {
            if let Some([b'"', name @ .., b'"']) = line.strip_prefix(b"ignoring nonexistent directory ") {
                path.missing.push(to_path(name).to_owned());
            } else if line.starts_with(b"#include ") {
                (path.first_angled, is_listing) = (path.folders.len(), true);
            } else if let (true, [b' ', name @ ..]) = (is_listing, line) {
                let folder = to_path(name);
                path.folders.push((folder.to_owned(), folder.canonicalize().unwrap_or_default()));
            } else {
                is_listing = false;
            }
        }
        path
    }

    /// The folders that are only for `#include "…"`.
    #[cfg(feature = "headers")]
    pub fn quoted(&self) -> impl Iterator<Item = &Path> {
        self.folders[..self.first_angled].iter().map(|(folder, _)| &**folder)
    }

    #[cfg(feature = "headers")]
    pub fn angled(&self) -> impl Iterator<Item = &Path> {
        self.folders[self.first_angled..].iter().map(|(folder, _)| &**folder)
    }

    /// All that were named, whether they exist or not.
    #[cfg(feature = "headers")]
    pub fn folders(&self) -> Vec<PathBuf> {
        self.folders.iter().map(|(folder, _)| folder).chain(&self.missing).cloned().collect()
    }

    /// The paths at which a new file could change what a compilation sees, given the files that it `read`.
    pub fn probed(&self, read: &[PathBuf]) -> Vec<PathBuf> {
        let (mut probed, mut known) = (self.missing.clone(), Folders::default());
        let mut beside_macro_includes = Vec::new();
        for file in read.iter().filter(|file| !is_installed(file)) {
            let beside = file.parent().unwrap_or(file);
            for include in includes(&fs::read(file).unwrap_or_default()) {
                let (beside, first, name) = match include {
                    Include::Quoted(name) => (Some(beside), 0, name),
                    Include::Angled(name) => (None, self.first_angled, name),
                    Include::Assembled(name) => (Some(Path::new(".")), 0, name),
                    Include::Macro => {
                        beside_macro_includes.push(beside);
                        continue;
                    }
                };
                for folder in beside.into_iter().chain(self.folders[first..].iter().map(|(it, _)| &**it)) {
                    probed.push(known.first_missing_part(folder, name));
                    if folder.join(name).is_file() {
                        break;
                    }
                }
            }
        }
        // This covers what the text does not show: macros, `-include`, and the system's own headers.
        for file in read {
            let real = std::path::absolute(file).unwrap_or_default();
            let first = if is_installed(file) { self.first_angled } else { 0 };
            for (at, (folder, real_folder)) in self.folders.iter().enumerate() {
                if let Ok(name) = file.strip_prefix(folder).or_else(|_| real.strip_prefix(real_folder)) {
                    let earlier = self.folders[first.min(at)..at].iter().map(|(folder, _)| folder.as_path());
                    let earlier = earlier.chain(beside_macro_includes.iter().copied());
                    probed.extend(earlier.map(|folder| known.first_missing_part(folder, name)));
                }
            }
        }
        probed
    }
}

pub(super) enum Include<'a> {
    Quoted(&'a Path),
    Angled(&'a Path),
    /// By the assembler's `.include` or `.incbin`.
    Assembled(&'a Path),
    Macro,
}

/// What `text` may include or ask `__has_include` about, whatever conditions stand round it.
pub(super) fn includes(text: &[u8]) -> Vec<Include<'_>> {
    let include_at = |at: usize| {
        let (before, rest) = text.split_at(at);
        let word = rest.iter().take_while(|&&byte| byte.is_ascii_lowercase() || byte == b'_').count();
        let after = rest[word..].trim_ascii_start();
        match (&rest[..word], before.trim_ascii_end().last()?) {
            (b"include" | b"include_next", b'#') => Some(operand(after)),
            (b"include" | b"include_next", b'_') if before.ends_with(b"__has_") => {
                Some(operand(after.strip_prefix(b"(")?))
            }
            // In a string of C, the quotes have backslashes before them.
            (b"include" | b"incbin", b'.') => match operand(after.strip_prefix(b"\\").unwrap_or(after)) {
                Include::Quoted(name) => Some(Include::Assembled(name)),
                _ => None,
            },
            _ => None,
        }
    };
    memchr::memmem::find_iter(text, "inc").filter_map(include_at).collect()
}

fn operand(text: &[u8]) -> Include<'_> {
    let name =
        |rest| to_path(<[u8]>::split(rest, |byte| b"\">\\\n".contains(byte)).next().unwrap_or_default());
    match text.trim_ascii_start() {
        [b'"', rest @ ..] => Include::Quoted(name(rest)),
        [b'<', rest @ ..] => Include::Angled(name(rest)),
        _ => Include::Macro,
    }
}

fn to_path(name: &[u8]) -> &Path {
    Path::new(os_str(name))
}
