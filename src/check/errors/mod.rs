//! The checker's diagnostics, one small function each. Types arrive here as text.

mod calls;
mod code;
mod explain;
mod items;
mod values;

pub(super) use calls::*;
pub(super) use code::*;
pub(super) use explain::BY_LINES;
pub(super) use items::*;
pub(super) use values::*;

/// A cycle may be thousands of steps long. The message names them all, but only so many get a label.
const LABELLED_STEPS: usize = 20;
