//! The diagnostics of one program, kept up to date as it is typed. An edit inside a body has only that body checked again.
//!
//! No span is ever rewritten for that. The edited text joins the sources as a new version of its file, the body is taken
//! from there, and all else keeps its spans in an older version. Those that a diagnostic shows are then brought forward.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::files::{Documents, as_compiled};
use crate::source::{FileId, Span};
use crate::syntax::ast::ItemKind;
use crate::syntax::{ItemId, is_deferrable};

/// Old versions stay until the next whole analysis, which these limits bring about.
const MOST_EDITS: usize = 1000;
const MOST_EDITED_BYTES: usize = 64 << 20;

pub struct Incremental {
    /// Its bodies are deferred, so it serves only for diagnostics.
    pub analysis: Analysis,
    /// The keys of all the files that were looked for, and of those among them that have changed since.
    sought: FxHashSet<PathBuf>,
    stale: Vec<PathBuf>,
    /// For the latest version of each edited file, its deferred bodies and where they are in its text.
    bodies: FxHashMap<FileId, Vec<(ItemId, Range<usize>)>>,
    /// For each older version, the next, and the end of the edited body in the text of each.
    edits: FxHashMap<FileId, (FileId, [usize; 2])>,
    edited_bytes: usize,
}

impl Incremental {
    pub fn new(analysis: Analysis, sought: FxHashSet<PathBuf>) -> Incremental {
        let (stale, bodies, edits) = Default::default();
        Incremental { analysis, sought, stale, bodies, edits, edited_bytes: 0 }
    }

    pub fn invalidate(&mut self, file: &Path) {
        if self.sought.contains(file) && !self.stale.iter().any(|stale| stale == file) {
            self.stale.push(file.to_owned());
        }
    }

    pub fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }

    /// Tells whether that could be done. If not, this is of no further use.
    pub fn update(&mut self, documents: &Documents) -> bool {
        std::mem::take(&mut self.stale).iter().all(|file| {
            documents.get(file).and_then(|buffer| self.edit(file, as_compiled(&buffer.text))).is_some()
        })
    }

    fn edit(&mut self, key: &Path, text: String) -> Option<()> {
        let old = self.analysis.map.file(key)?;
        let file = &self.analysis.parsed.sources[old];
        if file.text == text {
            return Some(());
        }
        self.edited_bytes += text.len();
        // A new body may have new questions about imported headers.
        if self.analysis.front_end.checked.model.has_imports()
            || self.edits.len() == MOST_EDITS
            || self.edited_bytes > MOST_EDITED_BYTES
        {
            return None;
        }
        let mut bodies = self.bodies.remove(&old).or_else(|| self.deferred_bodies(key, old))?;
        let same = file.text.bytes().zip(text.bytes()).take_while(|(old, new)| old == new).count();
        let at = bodies.partition_point(|(_, body)| body.start < same).checked_sub(1)?;
        let (function, Range { start, end: old_end }) = bodies[at].clone();
        let end = text.strip_suffix(&file.text[old_end..])?.len();
        text.get(start..end).filter(|body| is_deferrable(body))?;

        let path = file.path.clone();
        let sources = &mut self.analysis.front_end.parsed.sources;
        let new = sources.add(path, text, false);
        let body = Span::new(sources[new].start + start as u32, sources[new].start + end as u32);
        self.analysis.map.add(key);
        self.analysis.front_end.replace_body(function, body);

        bodies[at].1.end = end;
        bodies[at + 1..]
            .iter_mut()
            .for_each(|(_, later)| *later = later.start + end - old_end..later.end + end - old_end);
        self.bodies.insert(new, bodies);
        self.edits.insert(old, (new, [old_end, end]));
        self.bring_diagnostics_forward();
        Some(())
    }

    /// A file that several modules include has a syntax tree for each, and so is always analysed afresh.
    fn deferred_bodies(&self, key: &Path, file: FileId) -> Option<Vec<(ItemId, Range<usize>)>> {
        let (parsed, start) = (&self.analysis.parsed, self.analysis.parsed.sources[file].start);
        let deferred = |item: ItemId| {
            let ItemKind::Function(function) = parsed[item].kind else { return None };
            let span = parsed.ast(file)[function].deferred?;
            Some((item, (span.start - start) as usize..(span.end - start) as usize))
        };
        (self.analysis.map.count_of(key) == 1).then(|| parsed.items_in(file).filter_map(deferred).collect())
    }

    fn bring_diagnostics_forward(&mut self) {
        let crate::Analysis { parsed, diagnostics, .. } = &mut self.analysis.front_end;
        let latest = |offset: u32| {
            let mut file = parsed.sources.file_at(offset);
            let mut within = (offset - parsed.sources[file].start) as usize;
            while let Some(&(next, [old_end, end])) = self.edits.get(&file) {
                (file, within) =
                    (next, if within < old_end { within.min(end) } else { within + end - old_end });
            }
            parsed.sources[file].start + within as u32
        };
        for diagnostic in diagnostics {
            let labels = diagnostic.labels.iter_mut().map(|label| &mut label.span);
            for span in labels.chain(diagnostic.fix.as_mut().map(|fix| &mut fix.span)) {
                *span = Span::new(latest(span.start), latest(span.end));
            }
        }
    }
}
