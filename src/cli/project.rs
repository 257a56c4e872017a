//! How a command finds the project that its files belong to, and takes on its settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::{Console, Failure, Result, SourceOptions};
use crate::diagnostic::Messages;
use crate::driver::{Disk, PROJECT_FILE, Project, find_sources};

/// Files by their project file, if they have one.
type Groups = BTreeMap<Option<PathBuf>, Vec<PathBuf>>;

/// The project file of the current folder.
pub fn current_project() -> Option<PathBuf> {
    Project::file_above(Path::new(PROJECT_FILE))
}

fn no_project() -> Failure {
    let help = "help: name a file, or start a project with `crowc new NAME`";
    Failure::Usage(format!(
        "no file is named, and there is no {PROJECT_FILE} in this folder or above it\n{help}"
    ))
}

/// The Crow files that `paths` lead to, or without any those of the current project.
pub fn sources_by_project(paths: &[PathBuf]) -> Result<Groups> {
    let current = paths.is_empty().then(|| current_project().ok_or_else(no_project)).transpose()?;
    let folder = current.as_ref().map(|file| Path::new(".").join(file).with_file_name(""));
    let mut groups = Groups::new();
    for file in find_sources(if paths.is_empty() { folder.as_slice() } else { paths })? {
        groups.entry(Project::file_above(&file)).or_default().push(file);
    }
    groups.retain(|project, _| current.is_none() || *project == current);
    Ok(groups)
}

impl SourceOptions {
    /// Takes on the project of `file`, or else the current one, and gives `file` or else the project's root.
    pub(super) fn enter_project_of(&mut self, file: Option<&Path>, console: &Console) -> Result<PathBuf> {
        let project = file.map_or_else(
            || current_project().map(Some).ok_or_else(no_project),
            |it| Ok(Project::file_above(it)),
        )?;
        self.enter_project(project.as_deref(), console)?;
        Ok(file.unwrap_or(&self.project.root).to_owned())
    }

    pub(super) fn enter_project(&mut self, project_file: Option<&Path>, console: &Console) -> Result<()> {
        let disk = Disk::default();
        let (project, mistakes) = project_file.map(|file| Project::read(file, &disk)).unwrap_or_default();
        (self.project, self.disk) = (project, OnceLock::new());
        let mut messages = Messages::new(console.format());
        messages.add(&mistakes.diagnostics, &mistakes.sources, &disk);
        console.show_messages(&messages);
        if mistakes.diagnostics.is_empty() { Ok(()) } else { Err(Failure::Reported) }
    }

    /// The project's C and C++ files, objects and libraries that go with the program of `file`.
    pub(super) fn project_sources(&self, file: &Path) -> Vec<PathBuf> {
        let Project { root, sources, callers, .. } = &self.project;
        let is_root = file.canonicalize().ok() == root.canonicalize().ok();
        sources.iter().chain(callers.iter().filter(|_| is_root)).cloned().collect()
    }
}

/// Gives the failure of any group, but each has its turn.
pub fn for_each_project(
    groups: Groups,
    console: &Console,
    mut work: impl FnMut(Option<&Path>, &[PathBuf]) -> Result<()>,
) -> Result<()> {
    let mut outcome = Ok(());
    for (project_file, files) in groups {
        match work(project_file.as_deref(), &files) {
            Err(failure @ (Failure::Reported | Failure::Driver(_))) => {
                failure.explain(console);
                outcome = Err(Failure::Reported);
            }
            other => other?,
        }
    }
    outcome
}
