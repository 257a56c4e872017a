//! The mid-level IR: typed, monomorphic and structured. All that the language defines is decided here, once, so
//! that a back end only spells it out.

mod call_graph;
mod code;
#[cfg(feature = "cli")]
mod copies;
#[cfg(feature = "cli")]
mod drops;
mod huge_globals;
pub mod libraries;
mod lower;
mod optimise;
mod place;
#[cfg(feature = "cli")]
mod print;
mod program;
mod ty;
#[cfg(feature = "cli")]
mod verify;
mod visit;

pub use call_graph::{CallGraph, Reference, Target};
pub use code::*;
#[cfg(feature = "cli")]
pub use copies::report_copies;
#[cfg(feature = "cli")]
pub use drops::{Handlers, make_drops_explicit};
pub use huge_globals::allocate_huge_globals;
pub use lower::{Goal, Handle, instance_register, lower};
pub use optimise::{Facts, Scratch, analyse, optimise, pass_sites_on};
#[cfg(feature = "cli")]
pub use print::print;
pub use program::*;
pub use ty::*;
#[cfg(feature = "cli")]
pub use verify::{Phase, verify, verify_at};
pub use visit::{any_statement, for_each_statement};
