//! From text to syntax trees. This layer must not know what any name means.

pub mod ast;
mod module;
pub mod operator;

pub use module::{Module, ModuleId, Parsed};
