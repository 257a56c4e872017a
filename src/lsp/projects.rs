//! The project that each file belongs to, as it is on disk.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lsp_types::Url;
use rustc_hash::FxHashMap;

use super::files::key;
use super::lines::Lines;
use super::problems::with_notes;
use crate::driver::{Disk, Mistakes, Project};

/// By the path of the project file.
#[derive(Default)]
pub struct Projects(RefCell<FxHashMap<PathBuf, Rc<(Project, Mistakes)>>>);

impl Projects {
    pub fn of(&self, file: &Path) -> Option<Rc<(Project, Mistakes)>> {
        let mut known = self.0.borrow_mut();
        let entry = known.entry(Project::file_above(file).filter(|_| file.is_absolute())?);
        Some(Rc::clone(entry.or_insert_with_key(|path| Rc::new(Project::read(path, &Disk::default())))))
    }

    /// What is wrong with the project of `file`, with the address of the project file in which it is.
    pub fn mistakes(&self, file: &Path) -> Vec<(Option<Url>, lsp_types::Diagnostic)> {
        let Some(project) = self.of(file) else { return Vec::new() };
        let Mistakes { diagnostics, sources } = &project.1;
        let converted = diagnostics.iter().map(|diagnostic| {
            let place = diagnostic.span().map(|span| {
                let file = &sources[sources.file_at(span.start)];
                let (start, end) = (span.start - file.start, span.end - file.start);
                (&file.path, Lines::new(&file.text).range(start as usize, end as usize))
            });
            let shown = with_notes(diagnostic, place.map(|(_, range)| range), Vec::new());
            (place.and_then(|(path, _)| Url::from_file_path(key(path)).ok()), shown)
        });
        converted.collect()
    }
}
