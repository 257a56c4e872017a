//! A program that imports the modules of a library which it is linked with.
//!
//! It compiles its own copy of their code, so that generics and the optimiser work as ever. Their globals stay the
//! library's: the program reaches each through a pointer, which it asks for when it starts.

mod layout;
mod manifest;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::layout::{Layout, Layouts};
pub use self::manifest::{Library, SharedGlobal, SharedType, read_manifest, write_manifest};
use super::huge_globals::{Provider, move_behind_pointers};
use super::{Changes, ExprKind, GlobalId, Program, Ty};
use crate::diagnostic::{Code, Diagnostic};
use crate::graph::reachable;
use crate::source::{Digest, FileId, Names, Sources, digest};
use crate::syntax::{Module, ModuleId, Parsed};
use crate::types::Linkage;

#[derive(Debug, Default)]
pub struct Sharing {
    /// Each comes after those that it uses, and any two are in the same order in every program. They are locked in it.
    pub libraries: Vec<Library>,
    /// For each module that one of them has: which, and its globals by name.
    borrowed: FxHashMap<ModuleId, (usize, FxHashMap<String, SharedGlobal>)>,
    /// The program's own globals that others can ask for.
    pub lent: Vec<Lent>,
}

#[derive(Debug)]
pub struct Lent {
    pub global: GlobalId,
    /// The global itself may since have become a pointer to this.
    pub ty: Ty,
    pub is_variable: bool,
}

/// Two modules are the same if they have the same name and text, wherever they lie.
pub fn module_digest(module: &Module, names: &Names, sources: &Sources) -> Digest {
    let mut files: Vec<FileId> = module.items.iter().map(|item| item.file).collect();
    let mut seen = FxHashSet::default();
    files.insert(0, module.file);
    files.retain(|&file| seen.insert(file));
    digest((&names[module.name], Vec::from_iter(files.iter().map(|&file| &sources[file].text))))
}

impl Sharing {
    /// Finds those of the `linked` libraries whose modules the program imports. `is_same_file` compares two paths.
    pub fn new(
        linked: &[Library],
        parsed: &Parsed,
        is_same_file: impl Fn(&std::path::Path, &std::path::Path) -> bool,
    ) -> (Sharing, Vec<Diagnostic>) {
        let mut owners: FxHashMap<Digest, Vec<&Library>> = FxHashMap::default();
        let mut by_file_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for library in linked {
            for (digest, path) in &library.modules {
                owners.entry(*digest).or_default().push(library);
                by_file_name.entry(path.file_name()).or_default().push((library, path));
            }
        }
        let (mut found, mut errors) = (Vec::new(), Vec::new());
        for (id, module) in parsed.modules.iter().filter(|(_, it)| !it.built_in && !linked.is_empty()) {
            let (digest, name) =
                (module_digest(module, &parsed.names, &parsed.sources), &parsed.names[module.name]);
            let path = &parsed.sources[module.file].path;
            let has_variables =
                |it: &Library| it.globals.iter().any(|it| it.module == digest && it.is_variable);
            match owners.get(&digest).map(Vec::as_slice) {
                Some([first, second, ..]) if has_variables(first) => errors.push(
                    Diagnostic::new(Code::DuplicateModule, format!("the libraries `{}` and `{}` each have their own variables of the module `{name}`", first.name, second.name))
                        .help("make a library of that module, and let both depend on it"),
                ),
                Some([first, ..]) => found.push((id, digest, *first)),
                _ => {
                    let mut namesakes = by_file_name.get(&path.file_name()).into_iter().flatten();
                    errors.extend(namesakes.find(|(_, other)| is_same_file(path, other)).map(|(library, _)| {
                        let message = format!("the module `{name}` has changed since the library `{}` was built", library.name);
                        Diagnostic::new(Code::DuplicateModule, message).help("build that library first")
                    }));
                }
            }
        }
        let used = found.iter().flat_map(|(.., library)| library.uses.iter().chain([&library.name]));
        let used = FxHashSet::from_iter(used);
        let mut libraries = Vec::from_iter(linked.iter().filter(|it| used.contains(&it.name)).cloned());
        libraries.sort_by_cached_key(|library| (library.uses.len(), library.name.clone()));
        let borrow = |&(id, digest, library): &(ModuleId, Digest, &Library)| {
            let globals = library.globals.iter().filter(|global| global.module == digest);
            let position = libraries.iter().position(|it| it.name == library.name).expect("it is used");
            (id, (position, globals.map(|global| (global.name.clone(), global.clone())).collect()))
        };
        let borrowed = found.iter().map(borrow).collect();
        (Sharing { libraries, borrowed, lent: Vec::new() }, errors)
    }

    pub fn is_borrowed(&self, module: ModuleId) -> bool {
        self.borrowed.contains_key(&module)
    }

    /// The position of the library that has this global, and what it says of it.
    pub fn lender(&self, module: ModuleId, global: &str) -> Option<(usize, &SharedGlobal)> {
        let (library, globals) = self.borrowed.get(&module)?;
        Some((*library, globals.get(global)?))
    }
}

/// Turns the borrowed globals into pointers, and notes those that can be lent. This follows the optimiser.
pub fn share_globals(program: &mut Program) -> Vec<Diagnostic> {
    let (mut borrowed, mut unusable, mut lent) = (Vec::new(), Vec::new(), Vec::new());
    let mut layouts = Layouts::new(program);
    for (id, global) in
        program.globals.iter().filter(|(_, it)| it.symbol.is_some() && !program[it.module].built_in)
    {
        if let Some((library, shared)) = program.sharing.lender(global.module, &program[global.name]) {
            let layout = layouts.of(global.ty);
            match layout.digest == shared.layout && !layout.holds_code {
                true => borrowed.push((
                    id,
                    Provider { name: "crow_borrow_global", args: vec![library as u64, shared.index as u64] },
                )),
                false => unusable.push((id, library, layout.holds_code)),
            }
        } else if global.changes != Changes::Never
            && !matches!(global.linkage, Linkage::C { .. })
            && !program.sharing.is_borrowed(global.module)
        {
            lent.push(Lent { global: id, ty: global.ty, is_variable: global.changes == Changes::Freely });
        }
    }
    program.sharing.lent = lent;
    if program.sharing.libraries.is_empty() {
        return Vec::new();
    }
    // C's names for these belong to the library.
    let functions = program.functions.iter_mut().map(|(_, it)| (it.module, &mut it.linkage));
    for (module, linkage) in
        functions.chain(program.globals.iter_mut().map(|(_, it)| (it.module, &mut it.linkage)))
    {
        if matches!(linkage, Linkage::DefinedForC(_)) && program.sharing.is_borrowed(module) {
            *linkage = Linkage::Crow;
        }
    }
    let used = if unusable.is_empty() { FxHashSet::default() } else { globals_in_use(program) };
    let errors =
        unusable.into_iter().filter(|(id, ..)| used.contains(id)).map(|(id, library, holds_code)| {
            let (global, library) = (&program[id], &program.sharing.libraries[library].name);
            let symbol = &program.nodes.tree[global.symbol.expect("it was declared")];
            let (label, help) = match holds_code {
                true => {
                    ("it holds a function value or a proto", "only that library's own exports can use it")
                }
                false => ("its type is not the same there", "import the same modules as that library does"),
            };
            let message =
                format!("`{}` cannot be shared with the library `{library}`", &program[global.name]);
            Diagnostic::new(Code::UnsupportedUse, message).label(symbol.span, label).help(help)
        });
    let errors = errors.collect();
    move_behind_pointers(program, &borrowed);
    errors
}

/// Those that a call from outside can reach.
fn globals_in_use(program: &Program) -> FxHashSet<GlobalId> {
    let entries = program
        .functions
        .iter()
        .filter(|(_, it)| it.exported || matches!(it.linkage, Linkage::DefinedForC(_)));
    let starts = (entries.map(|(id, _)| id).chain(program.main).chain(program.initialiser))
        .chain(program.types.iter().filter_map(|(_, ty)| ty.dropper))
        .chain(program.addresses_in_globals().into_iter().map(|(id, _)| id));
    let nodes = reachable(starts, |id| program[id].body.functions_named())
        .flat_map(|id| program[id].body.exprs.iter());
    nodes
        .filter_map(|(_, node)| if let ExprKind::Global(global) = node.kind { Some(global) } else { None })
        .collect()
}
