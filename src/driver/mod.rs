//! All the I/O: reading sources, writing outputs, and driving the C++ compiler with a cache in front of it.
//!
//! This layer must not know the rules of Crow, nor what the command line looks like.

mod cache;
#[cfg(feature = "cli")]
mod clang;
pub mod depfile;
mod error;
#[cfg(feature = "cli")]
mod executable;
mod files;
mod inputs;
mod job;
mod objects;
#[cfg(feature = "cli")]
mod output;
mod toolchain;
#[cfg(feature = "cli")]
mod user_cache;

pub use cache::{Cache, Entry};
#[cfg(feature = "cli")]
pub use clang::{Clang, Ir};
pub use error::{Context, Error, Result};
#[cfg(feature = "cli")]
pub use executable::Native;
pub use files::{Disk, files_read, find_sources, is_source};
pub use job::{Job, foreign_headers};
pub use objects::{Event, Observer, Workshop};
#[cfg(feature = "cli")]
pub use output::{Outputs, write_standard_output};
pub use toolchain::Toolchain;
#[cfg(feature = "cli")]
pub use user_cache::user_cache;
