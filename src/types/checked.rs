//! All that the checker hands on.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Body;
use super::{Bound, Instance, Model, Ownership, TypeId};
use crate::source::{FileId, Span};
use crate::symbols::{NodeId, Resolution, SymbolId, SymbolRegister, SymbolTable};
use crate::syntax::ast::IdentId;

#[derive(Debug)]
pub struct Checked {
    pub model: Model,
    pub nodes: SymbolTable<NodeId>,
    /// What the names in the files' syntax trees mean, as far as the symbol tree alone can tell.
    pub resolution: Resolution,
    /// What the other names there mean: those of fields, methods and variants.
    pub members: Vec<(Span, SymbolId)>,
    /// Each field, method or variant that was not found, with the type in which it was looked for. An editor
    /// completes names from this.
    pub missing_members: Vec<(Span, TypeId)>,
    /// The code of each function, global initialiser, field default and top-level constant that is not a scalar or
    /// a string, or that a root module exports. A library function has one only if the program may reach it.
    pub bodies: SymbolRegister<Option<Box<Body>>>,
    /// The globals and constants that have a body, in the order in which they get their values.
    pub initialisers: Vec<SymbolId>,
    pub instances: Instances,
    /// The root module's `main`.
    pub main: Option<SymbolId>,
    /// The text of the doc comments on what is exported, without their markers.
    pub docs: FxHashMap<SymbolId, String>,
    /// From `[[link]]`.
    pub libraries: Vec<String>,
    /// From `[[pkg_config]]`, each with where it is first named.
    pub packages: Vec<(String, Span)>,
}

impl Checked {
    /// What an identifier in the syntax tree of `file` declares or refers to, unless it is a member.
    pub fn meaning(&self, file: FileId, ident: IdentId) -> Option<SymbolId> {
        self.resolution.meanings[file.index()][ident.index()]
    }
}

/// What the program's generics expand to.
#[derive(Debug, Default)]
pub struct Instances {
    /// Every instance of a generic function that any code may call, the compiler's own included.
    pub functions: Vec<Instance>,
    /// Those that only a host calls: a map crosses as a handle, which is of no use without its methods.
    pub exported: Vec<Instance>,
    /// How a host may compare the types whose comparison runs the program's own code.
    pub compared: Vec<(TypeId, Bound)>,
    /// The types of which a host may want the text: those with a `to_str`, and errors.
    pub shown: Vec<TypeId>,
    /// Those of which a host may want the zero value.
    pub defaulted: Vec<TypeId>,
    /// The function types and protos that a host may call, and give values of its own for.
    pub callable: Vec<TypeId>,
    /// A host's value of one of these types must not enter the library again, since a global may be lent meanwhile.
    pub called_during_loans: FxHashSet<TypeId>,
    /// The protos of which a value may be printed, each with the types that are converted to it.
    pub printed: FxHashMap<TypeId, Vec<TypeId>>,
    /// For each body, generic or not, that has to do with resources.
    pub ownership: FxHashMap<Instance, Ownership>,
}

/// A method was taken to meet a requirement before it was known whether it is changing.
#[derive(Clone, Copy, Debug)]
pub struct Conformance {
    pub method: SymbolId,
    pub requirement: SymbolId,
    pub span: Span,
}
