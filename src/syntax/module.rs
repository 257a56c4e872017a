use rustc_hash::FxHashMap;

use super::ast::{Ast, ItemId};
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
