//! The mid-level IR: typed, monomorphic and structured. All that the language defines is decided here, once, so
//! that a back end only spells it out.

mod code;
mod program;
mod ty;

pub use code::*;
pub use program::*;
pub use ty::*;
