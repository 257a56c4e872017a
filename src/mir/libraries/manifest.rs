//! What a library tells those that depend on it, and the text that carries it: a line for each fact, parted by tabs.

use std::fmt::Write;
use std::path::PathBuf;

use crate::source::Digest;

const FIRST_LINE: &str = concat!("crowc ", env!("CARGO_PKG_VERSION"), " library");

#[derive(Clone, Debug, Default)]
pub struct Library {
    pub name: String,
    /// `bool (usize request, void* answer)`, for the requests of `crow_share_request`. Dependents have copies of the
    /// library's code, so this name changes with its source.
    pub symbol: String,
    /// As `#include` names its header.
    pub header: String,
    /// The Rust module that holds its bindings. Whoever reads the manifest sets this.
    pub rust_path: String,
    /// The names of the libraries that it depends on, directly or not.
    pub uses: Vec<String>,
    pub import_dirs: Vec<PathBuf>,
    /// Those that no library in `uses` has.
    pub modules: Vec<(Digest, PathBuf)>,
    pub globals: Vec<SharedGlobal>,
    pub types: Vec<SharedType>,
}

#[derive(Clone, Debug)]
pub struct SharedGlobal {
    pub module: Digest,
    pub name: String,
    /// Its position among those whose addresses the library gives.
    pub index: usize,
    pub layout: Digest,
    pub is_variable: bool,
}

/// A type that the library's header and bindings define.
#[derive(Clone, Debug)]
pub struct SharedType {
    pub layout: Digest,
    pub cpp: String,
    /// From the module that holds the bindings.
    pub rust: String,
}

/// For a library, followed by those that it uses.
pub fn write_manifest<'a>(libraries: impl IntoIterator<Item = &'a Library>) -> String {
    let mut text = format!("{FIRST_LINE}\n");
    let mut line = |fields: &[&str]| {
        if !fields.iter().any(|field| field.contains(char::is_control)) {
            _ = writeln!(text, "{}", fields.join("\t"));
        }
    };
    let hex = |digest: Digest| format!("{digest:x}");
    for library in libraries {
        line(&["library", &library.name, &library.symbol]);
        line(&["header", &library.header]);
        library.uses.iter().for_each(|name| line(&["uses", name]));
        library.import_dirs.iter().for_each(|folder| line(&["imports", &folder.to_string_lossy()]));
        for (digest, path) in &library.modules {
            line(&["module", &hex(*digest), &path.to_string_lossy().replace(char::is_control, "?")]);
        }
        for it in &library.globals {
            let kind = if it.is_variable { "var" } else { "let" };
            line(&[kind, &hex(it.module), &it.name, &it.index.to_string(), &hex(it.layout)]);
        }
        library.types.iter().for_each(|ty| line(&["type", &hex(ty.layout), &ty.cpp, &ty.rust]));
    }
    text
}

/// Gives nothing for a text that this version of crowc has not written.
pub fn read_manifest(text: &str) -> Option<Vec<Library>> {
    let mut libraries: Vec<Library> = Vec::new();
    let hex = |digits| Digest::from_str_radix(digits, 16).ok();
    for line in text.strip_prefix(FIRST_LINE)?.strip_prefix('\n')?.lines() {
        match (&Vec::from_iter(line.split('\t'))[..], libraries.last_mut()) {
            (&["library", name, symbol], _) => {
                libraries.push(Library { name: name.into(), symbol: symbol.into(), ..Library::default() });
            }
            (&["header", name], Some(library)) => library.header = name.into(),
            (&["uses", name], Some(library)) => library.uses.push(name.into()),
            (&["imports", folder], Some(library)) => library.import_dirs.push(folder.into()),
            (&["module", digest, path], Some(library)) => library.modules.push((hex(digest)?, path.into())),
            (&[kind @ ("var" | "let"), module, name, index, layout], Some(library)) => {
                let (module, index, layout) = (hex(module)?, index.parse().ok()?, hex(layout)?);
                library.globals.push(SharedGlobal {
                    module,
                    name: name.into(),
                    index,
                    layout,
                    is_variable: kind == "var",
                });
            }
            (&["type", layout, cpp, rust], Some(library)) => {
                library.types.push(SharedType { layout: hex(layout)?, cpp: cpp.into(), rust: rust.into() });
            }
            _ => return None,
        }
    }
    Some(libraries).filter(|all| !all.is_empty())
}
