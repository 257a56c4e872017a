//! The back ends, which spell out the MIR in another language. They decide nothing that Crow defines, and never
//! read the syntax tree or the checker's tables.

pub mod cpp;
pub mod debug;
mod identifier;
pub mod interface;
#[cfg(feature = "cli")]
pub mod llvm;
pub mod runtime;
pub mod sites;
mod template;
