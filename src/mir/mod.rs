//! The mid-level IR: typed, monomorphic and structured. All that the language defines is decided here, once, so
//! that a back end only spells it out.

mod build;
mod code;
#[cfg(feature = "cli")]
mod drops;
mod optimise;
mod prefetch;
mod print;
mod program;
mod ty;
mod verify;

pub use build::{Goal, Handle, build, instance_register};
pub use code::*;
#[cfg(feature = "cli")]
pub use drops::{Handlers, make_drops_explicit};
pub use optimise::optimise;
pub use print::print;
pub use program::*;
pub use ty::*;
pub use verify::{Phase, verify, verify_at};
