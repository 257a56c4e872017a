//! One tree of scopes, and a register of data for each pass.
//!
//! Every pass looks names up, and each wants different data about them. So structure and data are kept apart: the
//! [`SymbolTree`] knows only how scopes nest and which [`SymbolId`] a name stands for, and a [`SymbolRegister`] maps
//! those ids to whatever one pass needs. This layer must not know about types.

mod factory;
mod node;
mod register;
mod tree;

pub use factory::{Branch, FormatFaults, Meanings, Resolution, SymbolTreeFactory};
pub use node::{BuiltIn, NodeId};
pub use register::{SymbolRegister, SymbolTable, SymbolTableFactory};
pub use tree::{Declared, Scope, ScopeId, ScopeKind, Symbol, SymbolId, SymbolTree};
