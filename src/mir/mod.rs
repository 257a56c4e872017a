//! The mid-level IR: typed, monomorphic and structured. All that the language defines is decided here, once, so
//! that a back end only spells it out.

mod code;
mod optimise;
mod print;
mod program;
mod ty;
mod verify;

pub use code::*;
pub use optimise::optimise;
pub use print::print;
pub use program::*;
pub use ty::*;
pub use verify::{Phase, verify, verify_at};
