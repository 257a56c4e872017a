//! From text to syntax trees. This layer must not know what any name means.

pub mod ast;
mod braces;
mod built_in;
mod doc;
mod errors;
mod format_spec;
pub mod lexer;
mod literal;
mod locate;
mod module;
pub mod operator;
mod parser;
mod program;
pub mod token;

pub use built_in::PUBLIC as LIBRARY_MODULES;
pub use doc::doc_text;
pub use locate::{MAX_FILE_SIZE, read_source};
pub use module::{ErrorSpans, ItemId, Module, ModuleId, Parsed};
pub use parser::{Bodies, Entry, Include, ParsedBody, ParsedFile, is_deferrable, parse_body, parse_file};
pub use program::parse_program;
