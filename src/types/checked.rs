//! All that the checker hands on.

use rustc_hash::FxHashMap;

use super::body::Body;
use super::{Model, TypeId};
use crate::source::Span;
use crate::symbols::{NodeId, SymbolId, SymbolRegister, SymbolTable};
use crate::syntax::ast::IdentId;

#[derive(Debug)]
pub struct Checked {
    pub model: Model,
    pub nodes: SymbolTable<NodeId>,
    /// What each identifier means, indexed by its id, as far as the symbol tree alone can tell.
    pub meanings: Vec<Option<SymbolId>>,
    /// What the other identifiers mean: those of fields, methods and variants.
    pub members: Vec<(IdentId, SymbolId)>,
    /// Each field, method or variant that was not found, with the type in which it was looked for. An editor
    /// completes names from this.
    pub missing_members: Vec<(IdentId, TypeId)>,
    /// The code of each function, global initialiser, field default and top-level constant that is not a scalar or
    /// a string, or that a root module exports. A library function has one only if the program may reach it.
    pub bodies: SymbolRegister<Option<Box<Body>>>,
    /// The globals and constants that have a body, in the order in which they get their values.
    pub initialisers: Vec<SymbolId>,
    /// The root module's `main`.
    pub main: Option<SymbolId>,
    /// The text of the doc comments on what is exported, without their markers.
    pub docs: FxHashMap<SymbolId, String>,
    /// From `[[link]]`.
    pub libraries: Vec<String>,
}

/// A method was taken to meet a requirement before it was known whether it is changing.
#[derive(Clone, Copy, Debug)]
pub struct Conformance {
    pub method: SymbolId,
    pub requirement: SymbolId,
    pub span: Span,
}
