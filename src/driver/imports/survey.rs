//! The first look at the headers: whether they compile, which files they are, and which macros each module has.
//!
//! All modules' headers stand in one file. Where one meets a macro that only an earlier module's headers define, that
//! macro is hidden from it, and the file is read again.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clang::diagnostic::Severity;
use clang::source::File;
use clang::{Entity, EntityKind, EntityVisitResult, TranslationUnit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Fault;
use super::libclang::{self, HEADERS, Libclang};
use crate::backend::cpp::bridge;
use crate::types::imported::{Headers, PartialMacro, Survey};

/// What the preprocessor did. Each event has the position of the import during which it happened.
#[derive(Default)]
struct Record<'tu> {
    roots: Vec<Option<File<'tu>>>,
    /// Those of `-include` and `-imacros`, which every module sees.
    forced: Vec<File<'tu>>,
    included: FxHashMap<File<'tu>, Vec<File<'tu>>>,
    definitions: Vec<(usize, Entity<'tu>)>,
    expansions: Vec<(usize, Entity<'tu>)>,
}

/// Fills in the survey of `headers`, precompiles them to `output`, and adds the files that were `read`.
pub fn survey(
    libclang: &Libclang,
    headers: &mut Headers,
    arguments: &[String],
    output: &Path,
    read: &mut Vec<PathBuf>,
) -> Result<(), Fault> {
    let index = libclang.index();
    loop {
        let text = [
            &bridge("crow_program"),
            include_str!("../../../cpp-templates/questions.hpp"),
            &headers.directives(),
        ]
        .concat();
        let unit = libclang::parse(&index, HEADERS, &text, &[arguments])?;
        let has_several = headers.includes.iter().any(|include| include.module != headers.includes[0].module);
        let record = Record::of(&unit, has_several);
        let closures = Vec::from_iter(headers.includes.iter().map(|include| {
            let own = headers
                .includes
                .iter()
                .zip(&record.roots)
                .filter(|(other, _)| other.module == include.module);
            record.closure(own.filter_map(|(_, root)| *root).chain(record.forced.iter().copied()))
        }));
        let before = headers.survey.leaks.clone();
        for (position, name) in record.leaks(&closures) {
            headers.survey.leaks.entry(headers.includes[position].module).or_default().insert(name);
        }
        if headers.survey.leaks != before {
            continue;
        }
        *read = Vec::from_iter(BTreeSet::from_iter(closures.iter().flatten().map(File::get_path)));
        check(&unit, &record, &text)?;
        let has = |name: &str| read.iter().any(|path| path.ends_with(name));
        let partial_macros = record.partial_macros(headers, &closures);
        headers.survey = Survey {
            has_string: has("string"),
            has_string_view: has("string_view"),
            has_span: has("span"),
            leaks: before,
            partial_macros,
        };
        return unit.save(output).map_err(|error| (0, format!("cannot write to the cache: {error}"), None));
    }
}

/// Fails with the first error.
fn check(unit: &TranslationUnit, record: &Record, text: &str) -> Result<(), Fault> {
    let diagnostics = unit.get_diagnostics();
    let Some(error) = diagnostics.iter().find(|it| it.get_severity() >= Severity::Error) else {
        return Ok(());
    };
    let (location, message) = (error.get_location().get_expansion_location(), error.get_text());
    let last = record.roots.len().saturating_sub(1);
    match location.file.filter(|file| file.get_path() != Path::new(HEADERS)) {
        _ if message == "'stddef.h' file not found" => {
            Err(libclang::missing("its own headers were not found".to_owned()))
        }
        Some(file) => {
            let position = record.roots.iter().position(|root| record.closure(*root).contains(&file));
            let at =
                format!("{}:{}:{}: {message}", file.get_path().display(), location.line, location.column);
            Err((position.unwrap_or(last), "it does not compile as C++".to_owned(), Some(at)))
        }
        None if message.contains("file not found") => {
            let position = text[..location.offset as usize].matches("\n#include ").count().saturating_sub(1);
            let help = "a header is looked for beside the module, in the folders of `-I` and `[[pkg_config]]`, and in the system's";
            Err((position, "it was not found".to_owned(), Some(help.to_owned())))
        }
        None => Err((last, "it does not compile as C++".to_owned(), Some(message))),
    }
}

fn file_of<'tu>(entity: Entity<'tu>) -> Option<File<'tu>> {
    entity.get_location()?.get_expansion_location().file
}

impl<'tu> Record<'tu> {
    fn of(unit: &'tu TranslationUnit<'tu>, has_macros: bool) -> Self {
        let (mut record, main) = (Record::default(), unit.get_file(HEADERS));
        unit.get_entity().visit_children(|entity, _| {
            let during =
                record.roots.len().checked_sub(1).filter(|_| has_macros).map(|position| (position, entity));
            match entity.get_kind() {
                EntityKind::InclusionDirective => match file_of(entity) {
                    from if from == main => record.roots.push(entity.get_file()),
                    Some(from) => record.included.entry(from).or_default().extend(entity.get_file()),
                    None => record.forced.extend(entity.get_file()),
                },
                EntityKind::MacroDefinition => record.definitions.extend(during),
                EntityKind::MacroExpansion => record.expansions.extend(during),
                _ => {}
            }
            EntityVisitResult::Continue
        });
        record
    }

    fn closure(&self, roots: impl IntoIterator<Item = File<'tu>>) -> FxHashSet<File<'tu>> {
        let (mut waiting, mut seen) = (Vec::from_iter(roots), FxHashSet::default());
        while let Some(file) = waiting.pop() {
            if seen.insert(file) {
                waiting.extend(self.included.get(&file).into_iter().flatten());
            }
        }
        seen
    }

    /// The name of a macro, unless it is one by which the system's headers agree among themselves.
    fn name_of(definition: Entity) -> Option<String> {
        definition.get_name().filter(|name| {
            !(name.starts_with("__") || name.starts_with('_') && definition.is_in_system_header())
        })
    }

    /// The macros that an import has used, tested or defined again, though only an earlier module has them.
    fn leaks(&self, closures: &[FxHashSet<File<'tu>>]) -> Vec<(usize, String)> {
        let is_others = |position: usize, definition| {
            file_of(definition).is_some_and(|file| {
                !closures[position].contains(&file) && closures.iter().any(|it| it.contains(&file))
            })
        };
        let mut met = Vec::from_iter(
            self.expansions.iter().filter_map(|&(position, used)| Some((position, used.get_reference()?))),
        );
        let mut first = FxHashMap::default();
        met.extend(self.definitions.iter().map(|&(position, it)| {
            (position, first.entry(it.get_name().unwrap_or_default()).or_insert((position, it)).1)
        }));
        // An `#undef` leaves no record, so it is looked for in the text.
        let mut undefined = FxHashMap::default();
        for (position, closure) in closures.iter().enumerate().filter(|_| !first.is_empty()) {
            for &file in closure {
                let names = undefined.entry(file).or_insert_with(|| undefined_in(file)).iter();
                met.extend(
                    names
                        .filter_map(|name| first.get(name))
                        .filter(|it| it.0 < position)
                        .map(|it| (position, it.1)),
                );
            }
        }
        met.into_iter()
            .filter(|&(position, it)| is_others(position, it))
            .filter_map(|(position, it)| Some((position, Self::name_of(it)?)))
            .collect()
    }

    fn partial_macros(
        &self,
        headers: &Headers,
        closures: &[FxHashSet<File<'tu>>],
    ) -> std::collections::BTreeMap<String, PartialMacro> {
        let modules = BTreeSet::from_iter(headers.includes.iter().map(|include| include.module));
        let mut macros = std::collections::BTreeMap::<String, PartialMacro>::new();
        for &(position, definition) in &self.definitions {
            let (Some(name), Some(file)) = (Self::name_of(definition), file_of(definition)) else { continue };
            let having = headers.includes.iter().zip(closures).filter(|(_, closure)| closure.contains(&file));
            let having = BTreeSet::from_iter(having.map(|(include, _)| include.module));
            let is_passing = headers
                .survey
                .leaks
                .get(&headers.includes[position].module)
                .is_some_and(|it| it.contains(&name));
            let entry = macros.entry(name).or_default();
            match is_passing.then(|| text_of(definition, file)) {
                Some(text) => entry
                    .others
                    .extend(text.iter().flat_map(|text| having.iter().map(|&module| (module, text.clone())))),
                None => entry.seen_by = Vec::from_iter(having),
            }
        }
        macros.retain(|_, partial| partial.seen_by.len() < modules.len() || !partial.others.is_empty());
        macros
    }
}

fn undefined_in(file: File) -> Vec<String> {
    let bytes = std::fs::read(file.get_path()).unwrap_or_default();
    let name = |line: &str| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("undef")?.trim_start();
        rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().map(str::to_owned)
    };
    String::from_utf8_lossy(&bytes).lines().filter_map(name).collect()
}

/// What follows the `#define`.
pub fn text_of(definition: Entity, file: File) -> Option<String> {
    let range = definition.get_range()?;
    let [start, end] = [range.get_start(), range.get_end()].map(|it| it.get_file_location().offset as usize);
    Some(String::from_utf8_lossy(std::fs::read(file.get_path()).ok()?.get(start..end)?).into_owned())
}
