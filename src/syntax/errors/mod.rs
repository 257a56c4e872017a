//! Every diagnostic of this stage.

mod files;
mod grammar;
mod tokens;

pub use files::*;
pub use grammar::*;
pub use tokens::*;
