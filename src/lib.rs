//! A compiler from Crow to C++ and LLVM IR.

pub mod check;
pub mod diagnostic;
pub mod expand;
#[cfg(feature = "cli")]
pub mod format;
pub mod driver;
pub mod graph;
pub mod mir;
pub mod source;
pub mod symbols;
pub mod syntax;
pub mod types;
