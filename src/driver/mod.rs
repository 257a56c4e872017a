//! All the I/O: reading sources, writing outputs, and driving the C++ compiler with a cache in front of it.
//!
//! This layer must not know the rules of Crow, nor what the command line looks like.

mod cache;
#[cfg(feature = "cli")]
mod clang;
#[cfg(feature = "headers")]
mod clang_arguments;
pub mod depfile;
mod error;
#[cfg(feature = "cli")]
mod executable;
mod files;
mod flags;
mod headers;
mod imports;
mod includes;
mod inputs;
mod job;
mod libraries;
#[cfg(feature = "cli")]
mod link;
mod objects;
#[cfg(feature = "cli")]
mod output;
mod packages;
pub(crate) mod platform;
#[cfg(feature = "cli")]
mod project;
mod scheduler;
mod settings;
#[cfg(feature = "cli")]
mod target;
mod toolchain;
#[cfg(feature = "cli")]
mod units;
#[cfg(feature = "cli")]
mod user_cache;

pub use cache::{Cache, Entry};
#[cfg(feature = "cli")]
pub use clang::{Clang, Ir};
pub use error::{Context, Error, Result};
#[cfg(feature = "cli")]
pub use executable::Profile;
pub use files::{Disk, files_read, find_sources, is_source};
pub use flags::{response_file, split as split_words};
pub use headers::locate_headers;
#[cfg(feature = "cli")]
pub use headers::{foreign_headers, relate_headers};
#[cfg(feature = "headers")]
pub use imports::{Browser, Declaration, DeclarationKind, has_libclang};
pub use imports::{Host, with_imports};
pub use inputs::{Dependencies, Digest, digest, keep_first_of_each};
pub use job::Job;
pub use libraries::{Linked, MANIFEST_EXTENSION, manifest_text};
pub use objects::{Compilation, Event, Observer};
#[cfg(feature = "cli")]
pub use output::{Outputs, remove_outdated_units, write_standard_output};
pub use packages::{PACKAGE_VARIABLES, find_packages};
#[cfg(feature = "cli")]
pub use project::{Mistakes, PROJECT_FILE, Project};
pub use scheduler::{Scheduler, on_threads};
pub use settings::{CppSettings, Standard};
#[cfg(feature = "cli")]
pub use target::Target;
pub use toolchain::{COMPILER_VARIABLES, Toolchain};
#[cfg(feature = "cli")]
pub use user_cache::user_cache;
