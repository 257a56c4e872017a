//! Projects: the `crow.toml` that governs a file, merged with those of its dependencies.

mod manifest;

use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use rustc_hash::FxHashSet;

use self::manifest::Manifest;
use super::{CppSettings, keep_first_of_each};
use crate::diagnostic::{Code, Diagnostic, printable};
use crate::source::{Loader, Sources, Span};
use crate::syntax::read_source;

pub const PROJECT_FILE: &str = "crow.toml";

/// Its paths start from the current folder. The default is that of a file outside any project.
#[derive(Clone, Debug, Default)]
pub struct Project {
    pub folder: PathBuf,
    pub name: Option<String>,
    pub root: PathBuf,
    pub cpp: CppSettings,
    /// What is compiled and linked into every program.
    pub sources: Vec<PathBuf>,
    /// The sources that include the root's header, and so can be built only with it.
    pub callers: Vec<PathBuf>,
    /// Its project file, and those of its dependencies.
    pub files: Vec<PathBuf>,
}

/// What is wrong with the project files, and their text.
#[derive(Default)]
pub struct Mistakes {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

impl Project {
    /// The project file that is nearest above the source `file`.
    pub fn file_above(file: &Path) -> Option<PathBuf> {
        let here = env::current_dir().ok()?;
        let path = here.join(file);
        let folder = path.parent()?;
        let has_detour = folder.components().any(|part| part == Component::ParentDir);
        let folder = if has_detour { folder.canonicalize().ok()? } else { folder.to_owned() };
        let found = folder.ancestors().map(|folder| folder.join(PROJECT_FILE)).find(|it| it.is_file())?;
        Some(if file.is_absolute() { found } else { relative(&found, &here) })
    }

    /// As much of the project as can be understood.
    pub fn read(file: &Path, loader: &dyn Loader) -> (Project, Mistakes) {
        let (mut project, mut mistakes) = (Project::default(), Mistakes::default());
        let (mut waiting, mut seen) = (vec![(file.to_owned(), Span::NONE)], FxHashSet::default());
        while let Some((file, named_at)) = waiting.pop() {
            if !seen.insert(loader.identify(&file).unwrap_or_else(|_| file.clone())) {
                continue;
            }
            let source =
                usable(&file, named_at).and_then(|()| read_source(&file, loader, &mut mistakes.sources));
            match source {
                Ok(source) => {
                    let manifest = Manifest::parse(&mistakes.sources[source], &mut mistakes.diagnostics);
                    let dependencies = manifest.dependencies.into_iter().rev();
                    waiting.extend(dependencies.map(|(folder, span)| (folder.join(PROJECT_FILE), span)));
                    project.absorb(manifest.project);
                }
                Err(error) => mistakes.diagnostics.push(*error),
            }
        }
        (project, mistakes)
    }

    fn absorb(&mut self, other: Project) {
        if self.files.is_empty() {
            *self = other;
            return;
        }
        let newest = self.cpp.standard.max(other.cpp.standard);
        other.add_to(&mut self.cpp);
        self.cpp.standard = newest;
        self.sources.extend(other.sources);
        self.files.extend(other.files);
    }

    /// Adds its settings to others, which win where they disagree.
    pub fn add_to(&self, settings: &mut CppSettings) {
        let name = |definition: &str| definition.split(['=', '(']).next().map(str::to_owned);
        let defined = FxHashSet::from_iter(settings.definitions.iter().map(|it| name(it)));
        settings
            .definitions
            .extend(self.cpp.definitions.iter().filter(|it| !defined.contains(&name(it))).cloned());
        settings.include_dirs.extend_from_slice(&self.cpp.include_dirs);
        keep_first_of_each(&mut settings.include_dirs);
        settings.packages.extend_from_slice(&self.cpp.packages);
        settings.flags.splice(..0, self.cpp.flags.iter().cloned());
        settings.standard = settings.standard.or(self.cpp.standard);
    }
}

/// Flags can make a compiler run anything, so a file that a stranger has left in a folder such as `/tmp` is not obeyed.
fn usable(file: &Path, named_at: Span) -> Result<(), Box<Diagnostic>> {
    let is_open_to_all =
        fs::metadata(file.with_file_name(".")).is_ok_and(|it| super::platform::is_open_to_all(&it));
    let is_own = |file: fs::Metadata| super::platform::is_own(&file);
    let reason = if !file.is_file() {
        "there is no such file"
    } else if is_open_to_all && !fs::symlink_metadata(file).is_ok_and(is_own) {
        "another user has put it in a folder that is open to all"
    } else {
        return Ok(());
    };
    let message = format!("cannot use `{}`: {reason}", printable(&file.to_string_lossy()));
    Err(Diagnostic::new(Code::BadProjectFile, message).label(named_at, "needed for this").into())
}

/// The way to `path` from `here`, which has no symbolic link in it.
fn relative(path: &Path, here: &Path) -> PathBuf {
    let from = |(depth, folder)| {
        let rest = path.strip_prefix(folder).ok()?.components();
        Some(std::iter::repeat_n(Component::ParentDir, depth).chain(rest).collect())
    };
    here.ancestors().enumerate().find_map(from).unwrap_or_else(|| path.to_owned())
}
