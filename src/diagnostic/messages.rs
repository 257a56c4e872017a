//! The diagnostics of one or more compilations as text: in order of position, and each once.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Code, Diagnostic, Label, plain};
use crate::source::{FileId, Loader, Sources};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `file:line:column: error[E0001]: text`
    Short,
    /// The short form, then each label under its line of source.
    Plain,
    /// miette's drawing.
    #[cfg(feature = "cli")]
    Report { colour: bool },
    /// One object on a line.
    #[cfg(feature = "cli")]
    Json,
}

impl Format {
    /// The text ends with a line end.
    pub fn render(self, diagnostic: &Diagnostic, sources: &Sources) -> String {
        match self {
            Format::Short => plain::short(diagnostic, sources),
            Format::Plain => plain::with_excerpts(diagnostic, sources),
            #[cfg(feature = "cli")]
            Format::Report { colour } => super::report::draw(diagnostic, sources, colour),
            #[cfg(feature = "cli")]
            Format::Json => super::json::line(diagnostic, sources),
        }
    }
}

#[derive(Debug)]
pub struct Messages {
    format: Format,
    rendered: BTreeMap<Identity, String>,
    errors: usize,
}

/// What stays the same of a diagnostic when its files are reached again from another root, by other paths.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Identity {
    places: Vec<(Arc<OsStr>, u32)>,
    code: Code,
    message: String,
}

impl Messages {
    /// So many come only of a file that is not Crow at all, and more would fill memory.
    pub const MOST_ERRORS: usize = 50_000;

    pub fn new(format: Format) -> Messages {
        Messages { format, rendered: BTreeMap::new(), errors: 0 }
    }

    pub fn add(&mut self, diagnostics: &[Diagnostic], sources: &Sources, loader: &dyn Loader) {
        let mut files: FxHashMap<FileId, Arc<OsStr>> = FxHashMap::default();
        let mut place = |label: &Label| {
            let id = sources.file_at(label.span.start);
            let file = &sources[id];
            let identify =
                || loader.identify(&file.path).unwrap_or_else(|_| file.path.clone()).into_os_string().into();
            (files.entry(id).or_insert_with(identify).clone(), label.span.start - file.start)
        };
        for diagnostic in diagnostics {
            if self.errors == Self::MOST_ERRORS {
                break;
            }
            let places = diagnostic.labels.iter().map(&mut place).collect();
            let identity = Identity { places, code: diagnostic.code, message: diagnostic.message.clone() };
            self.rendered.entry(identity).or_insert_with(|| {
                self.errors += usize::from(diagnostic.is_error());
                self.format.render(diagnostic, sources)
            });
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }
}

impl fmt::Display for Messages {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rendered.values().try_for_each(|text| out.write_str(text))
    }
}
