//! Follows imports and includes from the root files, until every module is parsed.
//!
//! It goes in waves: all the files that the last wave named are found, read and parsed at once. What gives out ids and
//! offsets runs between those steps, in the order of the source.

use std::collections::hash_map::Entry as MapEntry;
use std::mem::take;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::ast::{Ident, ItemKind};
use super::locate::{Found, Located, Locator, Origin};
use super::parser::{Bodies, Entry, ParsedFile, parse_file};
use super::{ItemId, Module, ModuleId, Parsed, errors};
use crate::diagnostic::Diagnostic;
use crate::parallel;
use crate::source::{FileId, Loader, Span};

/// Parses the prelude, `roots` and all that they import or include.
pub fn parse_program(
    roots: &[PathBuf],
    import_dirs: &[PathBuf],
    loader: &dyn Loader,
    bodies: Bodies,
) -> (Parsed, Vec<Diagnostic>) {
    let locator = Locator { import_dirs, loader };
    let mut program = Program::default();
    program.want(Ok(Located::prelude()), None, Span::NONE);
    let roots = Vec::from_iter(roots.iter().map(|root| program.want(locator.root(root), None, Span::NONE)));
    while !program.wanted.is_empty() {
        let files = program.read(loader);
        program.parse(&files, bodies);
        program.follow(&files, &locator);
    }
    for module in Vec::from_iter(roots.iter().filter_map(|root| program.found(root.as_ref()))) {
        program.parsed.modules[module.0].is_root = true;
    }
    (0..program.parsed.modules.len()).for_each(|module| program.assemble(ModuleId::new(module)));
    program.check_names();
    (program.parsed, program.diagnostics)
}

/// A file, and the module that includes it. A file that is a module of its own has none.
type Key = (Origin, Option<ModuleId>);

#[derive(Default)]
struct Program {
    parsed: Parsed,
    diagnostics: Vec<Diagnostic>,
    /// Each file that has been named, with its module once it has been read.
    known: FxHashMap<Key, Option<(ModuleId, FileId)>>,
    /// The next wave, each with the place that first named it.
    wanted: Vec<(Located, Option<ModuleId>, Span)>,
    /// The top level of each file, with what each import or include there names.
    entries: FxHashMap<FileId, Vec<(Entry, Option<Key>)>>,
    /// For each module, its file and the import that first named it.
    discovered: Vec<(Origin, Span)>,
}

impl Program {
    fn want(&mut self, located: Found<Located>, includer: Option<ModuleId>, named_at: Span) -> Option<Key> {
        let located = self.or_report(located)?;
        let is_part = |module: &ModuleId| self.discovered[module.index()].0 != located.origin;
        let key = (located.origin.clone(), includer.filter(is_part));
        if let MapEntry::Vacant(new) = self.known.entry(key.clone()) {
            new.insert(None);
            self.wanted.push((located, key.1, named_at));
        }
        Some(key)
    }

    fn found(&self, key: Option<&Key>) -> Option<(ModuleId, FileId)> {
        self.known[key?]
    }

    fn read(&mut self, loader: &dyn Loader) -> Vec<(ModuleId, FileId)> {
        let wanted = take(&mut self.wanted);
        let texts =
            parallel::map(&wanted, || (), |(), (located, _, named_at)| located.read(loader, *named_at));
        let add = |((located, includer, named_at), text): ((Located, Option<ModuleId>, Span), Found<_>)| {
            let file = text.and_then(|bytes| located.add(bytes, named_at, &mut self.parsed.sources));
            let file = self.or_report(file)?;
            let module = includer.unwrap_or_else(|| self.add_module(file, located.origin.clone(), named_at));
            self.known.insert((located.origin, includer), Some((module, file)));
            Some((module, file))
        };
        wanted.into_iter().zip(texts).filter_map(add).collect()
    }

    fn add_module(&mut self, file: FileId, origin: Origin, named_at: Span) -> ModuleId {
        self.discovered.push((origin, named_at));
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

    fn parse(&mut self, files: &[(ModuleId, FileId)], bodies: Bodies) {
        let Parsed { sources, names, trees, modules, damaged, .. } = &mut self.parsed;
        let parse = |(): &mut (), &(_, file): &(ModuleId, FileId)| {
            parse_file(&sources[file].text, sources[file].start, names, bodies)
        };
        trees.resize_with(sources.iter().len(), Default::default);
        for (&(module, file), parsed) in files.iter().zip(parallel::map(files, || (), parse)) {
            let ParsedFile { ast, module: line, entries, diagnostics, cut_short, damaged: guessed } = parsed;
            let module = &mut modules[module];
            if let Some(Ident { name, span }) = line.filter(|_| module.file == file) {
                (module.name, module.name_span) = (name, span);
            }
            module.incomplete |= cut_short;
            trees[file.index()] = ast;
            damaged.extend(guessed);
            self.diagnostics.extend(diagnostics);
            self.entries.insert(file, entries.into_iter().map(|entry| (entry, None)).collect());
        }
    }

    fn follow(&mut self, files: &[(ModuleId, FileId)], locator: &Locator) {
        let (parsed, mut links) = (&self.parsed, Vec::new());
        for &(module, file) in files {
            let is_link = |(_, (entry, _)): &(usize, &(Entry, _))| match *entry {
                Entry::Item(item) => matches!(parsed.ast(file)[item].kind, ItemKind::Import { .. }),
                Entry::Include(_) => true,
            };
            links.extend(
                self.entries[&file].iter().enumerate().filter(is_link).map(|(at, _)| (module, file, at)),
            );
        }
        let locate = |(): &mut (), &(module, file, at): &(ModuleId, FileId, usize)| {
            let from = &parsed.sources[file];
            match &self.entries[&file][at].0 {
                Entry::Include(it) if it.built_in => (Located::core(&it.path, it.span), None, it.span),
                Entry::Include(it) => (locator.include(&it.path, it.span, from), Some(module), it.span),
                &Entry::Item(item) => {
                    let ItemKind::Import { path, path_span } = &parsed.ast(file)[item].kind else {
                        unreachable!("no other item names a file")
                    };
                    (locator.import(path, *path_span, from), None, *path_span)
                }
            }
        };
        for (&(_, file, at), (located, includer, span)) in
            links.iter().zip(parallel::map(&links, || (), locate))
        {
            let key = self.want(located, includer, span);
            self.entries.entry(file).or_default()[at].1 = key;
        }
    }

    /// Lists the items of a module, with those of each included file where it is first included.
    fn assemble(&mut self, id: ModuleId) {
        let file = self.parsed.modules[id].file;
        let mut open = Vec::from_iter(self.entries.remove(&file).map(|entries| (file, entries.into_iter())));
        while let Some((file, entries)) = open.last_mut() {
            let (file, Some((entry, key))) = (*file, entries.next()) else {
                open.pop();
                continue;
            };
            let (found, module) = (self.found(key.as_ref()), &mut self.parsed.modules[id]);
            match (entry, found) {
                (Entry::Item(index), _) => {
                    module.items.push(ItemId { file, index });
                    self.parsed.imports.extend(found.map(|(imported, _)| (ItemId { file, index }, imported)));
                }
                (Entry::Include(_), None) => module.incomplete = true,
                (Entry::Include(include), Some((opened, _))) if include.built_in => {
                    module.opened.extend(Some(opened).filter(|opened| !module.opened.contains(opened)));
                }
                (Entry::Include(_), Some((_, part))) => {
                    open.extend(self.entries.remove(&part).map(|entries| (part, entries.into_iter())));
                }
            }
        }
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
            let owner = *owners.entry(module.name).or_insert(id);
            if owner != id {
                self.diagnostics.push(errors::duplicate_module(&names[module.name], place(id), place(owner)));
            }
        }
    }

    fn or_report<T>(&mut self, result: Found<T>) -> Option<T> {
        result.map_err(|error| self.diagnostics.push(*error)).ok()
    }
}
