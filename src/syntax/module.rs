use rustc_hash::FxHashMap;

use super::ast::{Ast, ItemId};
use crate::diagnostic::Diagnostic;
use crate::source::{Arena, FileId, Id, Name, Names, Sources, Span};

pub type ModuleId = Id<Module>;

/// A program's root files and all that they import, parsed.
#[derive(Debug, Default)]
pub struct Parsed {
    pub sources: Sources,
    pub names: Names,
    pub ast: Ast,
    /// The prelude comes first.
    pub modules: Arena<Module>,
    /// The module that each import found. One that failed has been reported and has no entry.
    pub imports: FxHashMap<ItemId, ModuleId>,
    /// Where the tree is a guess because of a syntax error: in order, and apart from each other.
    pub(super) damaged: Vec<Span>,
}

impl Parsed {
    /// Whether a later stage's `diagnostic` is about text that has a syntax error, and so is best left out.
    pub fn is_follow_on(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.labels.iter().map(|label| label.span).any(|cause| {
            let before = self.damaged.partition_point(|damaged| damaged.start <= cause.start);
            self.damaged[..before].last().is_some_and(|damaged| cause.start <= damaged.end)
        })
    }

    pub(super) fn merge_damage(&mut self) {
        self.damaged.sort_unstable();
        self.damaged.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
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
