//! Follows imports and includes from the root files, until every module is parsed.

use std::collections::hash_map::Entry as MapEntry;
use std::path::{Path, PathBuf};
use std::vec::IntoIter;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Ast, Ident, ItemId, ItemKind};
use super::locate::{Located, Locator, Origin};
use super::parser::{Entry, Include, parse_file};
use super::{Module, ModuleId, Parsed, errors};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Loader, Span};

/// Parses the prelude, `roots` and all that they import or include.
pub fn parse_program(
    roots: &[PathBuf],
    import_dirs: &[PathBuf],
    loader: &dyn Loader,
) -> (Parsed, Vec<Diagnostic>) {
    let mut program = Program {
        locator: Locator { import_dirs, loader },
        parsed: Parsed::default(),
        diagnostics: Vec::new(),
        known: FxHashMap::default(),
        discovered: Vec::new(),
    };
    program.module_at(Ok(Located::prelude()), Span::NONE);
    for root in roots {
        if let Some(module) = program.module_at(program.locator.root(root), Span::NONE) {
            program.parsed.modules[module].is_root = true;
        }
    }
    program.parsed.ast = Ast::with_room_for(program.parsed.sources.end() as usize);
    // Parsing a module discovers more of them.
    let mut next = 0;
    while next < program.discovered.len() {
        program.parse_module(ModuleId::new(next));
        next += 1;
    }
    program.check_names();
    program.parsed.merge_damage();
    (program.parsed, program.diagnostics)
}

struct Program<'a> {
    locator: Locator<'a>,
    parsed: Parsed,
    diagnostics: Vec<Diagnostic>,
    /// The module that each file is, unless it could not be read.
    known: FxHashMap<Origin, Option<ModuleId>>,
    /// For each module, its file and the import that first named it.
    discovered: Vec<(Origin, Span)>,
}

impl Program<'_> {
    /// The module in a file, which is read now if it is new, and parsed in its turn.
    fn module_at(&mut self, located: Result<Located, Box<Diagnostic>>, named_at: Span) -> Option<ModuleId> {
        let located = self.or_report(located)?;
        if let Some(&module) = self.known.get(&located.origin) {
            return module;
        }
        let module = self.read(&located, named_at).map(|file| self.add_module(file));
        self.discovered.extend(module.map(|_| (located.origin.clone(), named_at)));
        self.known.insert(located.origin, module);
        module
    }

    fn add_module(&mut self, file: FileId) -> ModuleId {
        let source = &self.parsed.sources[file];
        self.parsed.modules.alloc(Module {
            name: self.parsed.names.intern(&source.path.file_stem().unwrap_or_default().to_string_lossy()),
            name_span: Span::new(source.start, source.start),
            file,
            items: Vec::new(),
            opened: Vec::new(),
            is_root: false,
            built_in: source.built_in,
            incomplete: false,
        })
    }

    fn parse_module(&mut self, module: ModuleId) {
        let file = self.parsed.modules[module].file;
        let (line, entries) = self.parse(file, module);
        if let Some(Ident { name, span }) = line {
            (self.parsed.modules[module].name, self.parsed.modules[module].name_span) = (name, span);
        }
        let mut included = FxHashSet::from_iter([self.discovered[module.index()].0.clone()]);
        let mut open = vec![(file, entries)];
        while let Some((file, entries)) = open.last_mut() {
            match (*file, entries.next()) {
                (file, Some(Entry::Item(item))) => self.add_item(module, item, file),
                (_, Some(Entry::Include(include))) if include.built_in => {
                    self.open_built_in(module, &include)
                }
                (file, Some(Entry::Include(include))) => {
                    open.extend(self.include(module, &include, file, &mut included))
                }
                (_, None) => _ = open.pop(),
            }
        }
    }

    fn parse(&mut self, file: FileId, module: ModuleId) -> (Option<Ident>, IntoIter<Entry>) {
        let Parsed { sources, ast, names, modules, damaged, .. } = &mut self.parsed;
        let parsed = parse_file(&sources[file].text, sources[file].start, ast, names);
        modules[module].incomplete |= parsed.cut_short;
        damaged.extend(parsed.damaged);
        self.diagnostics.extend(parsed.diagnostics);
        (parsed.module, parsed.entries.into_iter())
    }

    fn add_item(&mut self, module: ModuleId, item: ItemId, file: FileId) {
        self.parsed.modules[module].items.push(item);
        if let ItemKind::Import { ref path, path_span } = self.parsed.ast[item].kind {
            let located = self.locator.import(path, path_span, &self.parsed.sources[file]);
            let found = self.module_at(located, path_span);
            self.parsed.imports.extend(found.map(|found| (item, found)));
        }
    }

    fn open_built_in(&mut self, module: ModuleId, include: &Include) {
        let found = self.module_at(Located::core(&include.path, include.span), include.span);
        let module = &mut self.parsed.modules[module];
        module.incomplete |= found.is_none();
        module.opened.extend(found.filter(|found| !module.opened.contains(found)));
    }

    /// The entries of an included file, unless the module has them already.
    fn include(
        &mut self,
        module: ModuleId,
        include: &Include,
        from: FileId,
        included: &mut FxHashSet<Origin>,
    ) -> Option<(FileId, IntoIter<Entry>)> {
        let located = self.locator.include(&include.path, include.span, &self.parsed.sources[from]);
        let file = match self.or_report(located) {
            Some(located) if !included.insert(located.origin.clone()) => return None,
            located => located.and_then(|located| self.read(&located, include.span)),
        };
        self.parsed.modules[module].incomplete |= file.is_none();
        file.map(|file| (file, self.parse(file, module).1))
    }

    fn read(&mut self, located: &Located, named_at: Span) -> Option<FileId> {
        let file = located.read(self.locator.loader, named_at, &mut self.parsed.sources);
        self.or_report(file)
    }

    fn check_names(&mut self) {
        let Parsed { modules, sources, names, .. } = &self.parsed;
        // A name that is only the file's stem is shown at the import.
        let place = |id: ModuleId| -> (Span, &Path) {
            let (name, import) = (modules[id].name_span, self.discovered[id.index()].1);
            let span = if name.start == name.end && import != Span::NONE { import } else { name };
            (span, &sources[modules[id].file].path)
        };
        let mut owners = FxHashMap::default();
        for (id, module) in modules.iter().filter(|(_, module)| !module.built_in) {
            match owners.entry(module.name) {
                MapEntry::Vacant(free) => _ = free.insert(id),
                MapEntry::Occupied(owner) => {
                    self.diagnostics.push(errors::duplicate_module(
                        &names[module.name],
                        place(id),
                        place(*owner.get()),
                    ));
                }
            }
        }
    }

    fn or_report<T>(&mut self, result: Result<T, Box<Diagnostic>>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(*error)).ok()
    }
}
