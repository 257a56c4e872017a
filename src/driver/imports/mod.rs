//! Answers the checker's questions about imported headers: from the cache, or else through libclang.

#[cfg(feature = "headers")]
mod answers;
#[cfg(feature = "headers")]
mod browse;
#[cfg(feature = "headers")]
mod defaults;
#[cfg(feature = "headers")]
mod libclang;
#[cfg(feature = "headers")]
mod questions;
#[cfg(feature = "headers")]
mod reader;
#[cfg(feature = "headers")]
mod refusal;
#[cfg(feature = "headers")]
mod survey;
#[cfg(feature = "headers")]
mod temporaries;
#[cfg(feature = "headers")]
mod types;

use std::path::{self, Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "headers")]
pub use self::browse::{Browser, Declaration, DeclarationKind};
use super::Disk;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Loader, Span};
use crate::syntax::Parsed;
use crate::syntax::ast::{ExprKind, ItemKind};
use crate::types::imported::{Headers, Imports, Include, Knowledge};

/// A loader with a file system behind it, on which headers can be read.
pub trait Host: Loader {
    fn disk(&self) -> Option<&Disk> {
        None
    }
}

impl Host for Disk {
    fn disk(&self) -> Option<&Disk> {
        Some(self)
    }
}

/// Whether headers can be read on this machine.
#[cfg(feature = "headers")]
pub fn has_libclang() -> bool {
    static IS_THERE: std::sync::LazyLock<bool> =
        std::sync::LazyLock::new(|| libclang::Libclang::load().is_ok());
    *IS_THERE
}

/// Why the headers cannot be read, and the position of the one to blame.
type Fault = (usize, String, Option<String>);

/// Runs `check` until it has no open question, and gives its last result.
pub fn with_imports<T>(
    parsed: &Parsed,
    import_dirs: &[PathBuf],
    host: &dyn Host,
    diagnostics: &mut Vec<Diagnostic>,
    mut check: impl FnMut(Imports, Option<T>) -> T,
    imports_of: impl Fn(&T) -> &Imports,
) -> T {
    let (includes, spans): (Vec<_>, Vec<_>) = includes(parsed, import_dirs, host).into_iter().unzip();
    let unread = Knowledge { headers: Headers { includes, ..Headers::default() }, ..Knowledge::default() };
    let mut last = None;
    if !spans.is_empty() {
        let round = |known| {
            let result = check(Imports::new(known), last.take());
            let imports = imports_of(last.insert(result));
            (imports.take_open_questions(), crate::parallel::lock(&imports.origins).clone())
        };
        match read(&unread.headers, &packages(parsed), host, round) {
            Ok(()) => return last.expect("there has been a round"),
            Err((position, problem, help)) => {
                let path = &unread.headers.includes[position].path;
                let name = Path::new(path)
                    .file_name()
                    .filter(|_| !path.starts_with('<'))
                    .map_or(path.into(), |name| name.to_string_lossy());
                let diagnostic = Diagnostic::new(Code::UnreadableHeader, format!("cannot import `{name}`"))
                    .label(spans[position], problem);
                diagnostics.push(help.into_iter().fold(diagnostic, Diagnostic::help));
            }
        }
    }
    check(Imports::new(Arc::new(unread)), last)
}

type Round = (Vec<(crate::types::imported::Question, Vec<Span>)>, crate::types::imported::Origins);

fn read(
    headers: &Headers,
    packages: &[&str],
    host: &dyn Host,
    round: impl FnMut(Arc<Knowledge>) -> Round,
) -> Result<(), Fault> {
    if let Some(position) = headers.includes.iter().position(|include| !can_be_included(&include.path)) {
        return Err((position, "`#include` cannot spell this path".to_owned(), None));
    }
    let disk = host.disk().ok_or_else(|| (0, "headers cannot be read here".to_owned(), None))?;
    #[cfg(feature = "headers")]
    return reader::Reader::open(headers, packages, disk)?.run(round);
    #[cfg(not(feature = "headers"))]
    {
        _ = (packages, disk, round);
        let help = "turn on the feature `headers` of crow-build, in `[build-dependencies]`";
        Err((0, "this build of the compiler cannot read headers".to_owned(), Some(help.to_owned())))
    }
}

fn can_be_included(path: &str) -> bool {
    let system = path.strip_prefix('<').map(|rest| rest.strip_suffix('>').unwrap_or(">"));
    let name = system.unwrap_or(path);
    !name.is_empty()
        && !name.contains("??")
        && !name.contains(|c: char| c.is_control() || c == '"' || c == '>' && system.is_some())
}

/// A header beside its module, or else in a folder for imports, gets its absolute path. The compiler finds the others.
fn includes(parsed: &Parsed, import_dirs: &[PathBuf], loader: &dyn Loader) -> Vec<(Include, Span)> {
    let mut found = Vec::new();
    for (id, module) in parsed.modules.iter().filter(|(_, module)| !module.built_in) {
        for &item in &module.items {
            let ItemKind::Header { path, path_span } = &parsed[item].kind else { continue };
            let folders = parsed.sources[item.file]
                .path
                .parent()
                .into_iter()
                .chain(import_dirs.iter().map(PathBuf::as_path));
            let mut candidates = folders.map(|folder| folder.join(path)).filter(|_| !path.starts_with('<'));
            let located = candidates.find(|path| loader.identify(path).is_ok() && path.is_file());
            let located =
                located.and_then(|path| path::absolute(path).ok()?.into_os_string().into_string().ok());
            let is_c = &parsed.names[parsed.ast(item.file)[parsed[item].name].name] == "c";
            found.push((
                Include { module: id.index() as u32, is_c, path: located.unwrap_or_else(|| path.clone()) },
                *path_span,
            ));
        }
    }
    found
}

/// They are needed before the checker has read any attribute.
fn packages(parsed: &Parsed) -> Vec<&str> {
    let mut names = Vec::new();
    for ast in &parsed.trees {
        let attributes = ast.items.iter().flat_map(|(_, item)| &item.attributes);
        for attribute in attributes.filter(|attribute| &parsed.names[attribute.name] == "pkg_config") {
            if let &[arg] = &ast[attribute.args]
                && let ExprKind::Str(text) = ast[arg].kind
                && let Ok(name) = std::str::from_utf8(&ast[text].bytes)
                && !name.starts_with('-')
                && !names.contains(&name)
            {
                names.push(name);
            }
        }
    }
    names
}
