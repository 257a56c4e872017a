//! A compiler from Crow to C++ and LLVM IR.

pub mod backend;
pub mod check;
pub mod diagnostic;
pub mod driver;
pub mod expand;
#[cfg(feature = "cli")]
pub mod format;
pub mod graph;
pub mod mir;
pub mod source;
pub mod symbols;
pub mod syntax;
pub mod types;
