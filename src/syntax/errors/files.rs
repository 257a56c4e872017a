//! Files that cannot be found, read or told apart.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// `named_at` is the import or include, or `Span::NONE` for a root file.
pub fn unreadable(path: &Path, named_at: Span, error: &io::Error) -> Diagnostic {
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "there is no such file".to_owned(),
        io::ErrorKind::IsADirectory => "it is a folder".to_owned(),
        _ => error.to_string(),
    };
    Diagnostic::new(Code::UnreadableFile, format!("cannot read `{}`: {reason}", path.display()))
        .label(named_at, "named here")
}

pub fn file_too_large(path: &Path, named_at: Span) -> Diagnostic {
    Diagnostic::new(
        Code::SourceTooLarge,
        format!("`{}` is past the limit of 256 MiB for a source file", path.display()),
    )
    .label(named_at, "named here")
}

pub fn program_too_large(path: &Path, named_at: Span) -> Diagnostic {
    let message = format!("with `{}`, the sources are past the limit of 2 GiB for a program", path.display());
    Diagnostic::new(Code::SourceTooLarge, message).label(named_at, "named here")
}

/// `bytes` are the whole file, of which the first `valid` are UTF-8.
pub fn not_utf8(span: Span, bytes: &[u8], valid: usize) -> Diagnostic {
    let cause = match bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, ..] | [_, 0, ..] => "it looks like UTF-16".to_owned(),
        _ => format!("the byte 0x{:02X} suggests Latin-1 or Windows-1252", bytes[valid]),
    };
    Diagnostic::new(Code::NotUtf8, format!("this file is not UTF-8: {cause}"))
        .label(span, "not valid UTF-8")
        .help("save the file as UTF-8")
}

pub fn not_found(span: Span, path: &str, searched: &[PathBuf]) -> Diagnostic {
    let searched: Vec<String> = searched.iter().map(|path| format!("`{}`", path.display())).collect();
    Diagnostic::new(Code::ModuleNotFound, format!("cannot find `{}`", path.escape_debug()))
        .label(span, "no such file")
        .help(format!("looked for {}; `-I FOLDER` adds a place to look", searched.join(", ")))
}

pub fn import_with_extension(span: Span, stem: &str) -> Diagnostic {
    Diagnostic::new(Code::ModuleNotFound, "an import's path has no extension")
        .label(span, "`.crow` or `.cw` is added to this")
        .help(format!("write `\"{stem}\"`"))
        .fix(span, format!("\"{stem}\""))
}

pub fn unknown_library_module(span: Span, path: &str, known: &[&str]) -> Diagnostic {
    Diagnostic::new(Code::ModuleNotFound, format!("the library has no module `{}`", path.escape_debug()))
        .label(span, "not built in")
        .help(format!("the modules are `std/{}`", known.join("`, `std/")))
}

pub fn unknown_built_in_include(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ModuleNotFound, "only `<core/linux/core.cw>` and `<core/core.cw>` are built in")
        .label(span, "not built in")
        .help("the path of a Crow file goes in quotes; a C function is declared with `[[extern(\"C\")]] decl func`")
}

pub fn duplicate_module(
    name: &str,
    (span, path): (Span, &Path),
    (earlier, earlier_path): (Span, &Path),
) -> Diagnostic {
    Diagnostic::new(Code::DuplicateModule, format!("two modules are named `{name}`"))
        .label(span, format!("`{}` has this name", path.display()))
        .label(earlier, format!("and so has `{}`", earlier_path.display()))
        .help("start one of the files with a line `module other_name`")
}
