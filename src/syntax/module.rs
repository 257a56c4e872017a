use std::ops::Index;

use rustc_hash::FxHashMap;

use super::ast::{Ast, Ident, Item};
use crate::diagnostic::Diagnostic;
use crate::source::{Arena, FileId, Id, Name, Names, Sources, Span};

pub type ModuleId = Id<Module>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId {
    pub file: FileId,
    pub index: Id<Item>,
}

/// A program's root files and all that they import, parsed.
#[derive(Debug, Default)]
pub struct Parsed {
    pub sources: Sources,
    pub names: Names,
    /// By file.
    pub trees: Vec<Ast>,
    /// The prelude comes first.
    pub modules: Arena<Module>,
    /// The module that each import found. One that failed has been reported and has no entry.
    pub imports: FxHashMap<ItemId, ModuleId>,
    /// Where a tree is a guess because of a syntax error.
    pub damaged: Vec<Span>,
}

impl Parsed {
    pub fn ast(&self, file: FileId) -> &Ast {
        &self.trees[file.index()]
    }

    /// The tree of the file that holds `span`.
    pub fn ast_at(&self, span: Span) -> &Ast {
        self.ast(self.sources.file_at(span.start))
    }

    pub fn name_of(&self, item: ItemId) -> Ident {
        self.ast(item.file)[self[item].name]
    }

    pub fn items_in(&self, file: FileId) -> impl Iterator<Item = ItemId> {
        self.ast(file).items.iter().map(move |(index, _)| ItemId { file, index })
    }
}

impl Index<ItemId> for Parsed {
    type Output = Item;

    fn index(&self, item: ItemId) -> &Item {
        &self.ast(item.file)[item.index]
    }
}

/// The text that has syntax errors: in order, and apart from each other.
pub struct ErrorSpans(Vec<Span>);

impl ErrorSpans {
    pub fn new(mut spans: Vec<Span>) -> ErrorSpans {
        spans.sort_unstable();
        spans.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        ErrorSpans(spans)
    }

    /// Whether a later stage's `diagnostic` is about such text, and so is best left out.
    pub fn explains(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.labels.iter().map(|label| label.span).any(|cause| {
            let before = self.0.partition_point(|damaged| damaged.start <= cause.start);
            self.0[..before].last().is_some_and(|damaged| cause.start <= damaged.end)
        })
    }
}

#[derive(Clone, Debug)]
pub struct Module {
    /// From the `module` line, else the file's stem. It need not be an identifier.
    pub name: Name,
    pub name_span: Span,
    pub file: FileId,
    /// In source order, with those of included files in place of the `#include`.
    pub items: Vec<ItemId>,
    /// Built-in modules named by `#include <…>`, whose exports need no qualifier here.
    pub opened: Vec<ModuleId>,
    /// Named outright, not found through an import.
    pub is_root: bool,
    pub built_in: bool,
    /// An included file could not be read, so a name that is missing here may be no mistake of its own.
    pub incomplete: bool,
}

impl Module {
    pub const PRELUDE: ModuleId = ModuleId::new(0);
}
