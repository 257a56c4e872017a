//! Files, positions, interned names and the arenas that every later stage stores its nodes in.
//!
//! This layer knows nothing of Crow's grammar and does no I/O: text arrives through a [`Loader`].

mod arena;
mod digest;
mod files;
mod interner;
mod loader;
mod names;
mod span;

pub(crate) use arena::index_by;
pub use arena::{Arena, Few, Id, Pool, Run, arena_of};
pub use digest::{Digest, digest};
pub use files::{File, FileId, Position, Sources};
pub use interner::Interner;
pub use loader::{Loader, Package};
pub use names::{Name, Names};
pub use span::Span;
