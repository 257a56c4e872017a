//! The text that brings the imported headers into a C++ file. Questions and generated code stand below the same text.

use std::collections::{BTreeMap, BTreeSet};

#[cfg(feature = "headers")]
use serde::{Deserialize, Serialize};

/// The standard headers that crowc's own C++ may need, by how it writes their names or clang prints them.
const STANDARD: [(&str, &str); 12] = [
    ("::std::string", "string"),
    ("std::basic_string<", "string"),
    ("::std::string_view", "string_view"),
    ("std::basic_string_view<", "string_view"),
    ("std::vector<", "vector"),
    ("std::array<", "array"),
    ("std::optional<", "optional"),
    ("std::pair<", "utility"),
    ("std::tuple<", "tuple"),
    ("::std::set", "set"),
    ("::std::hash", "functional"),
    ("::std::ostringstream", "sstream"),
];

const ALIAS: &str = "crow_type_";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Include {
    pub module: u32,
    pub is_c: bool,
    /// A system header keeps its `<` and `>`.
    pub path: String,
}

/// What reading the headers shows, before any question.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "headers", derive(Serialize, Deserialize))]
pub struct Survey {
    pub has_string: bool,
    pub has_string_view: bool,
    pub has_span: bool,
    /// For a module, the macros of earlier ones that its headers would meet.
    pub leaks: BTreeMap<u32, BTreeSet<String>>,
    /// The macros that not all modules see alike.
    pub partial_macros: BTreeMap<String, PartialMacro>,
}

#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "headers", derive(Serialize, Deserialize))]
pub struct PartialMacro {
    /// The modules that see the definition which stands below all the headers.
    pub seen_by: Vec<u32>,
    /// Those that have another, with what follows its `#define`.
    pub others: Vec<(u32, String)>,
}

#[derive(Clone, Debug, Default)]
pub struct Headers {
    /// By module.
    pub includes: Vec<Include>,
    pub survey: Survey,
}

/// A type that has no spelling is named through an expression that has it. For each such name, these are the
/// candidates, each with its module.
pub type Origins = BTreeMap<String, BTreeSet<(String, u32)>>;

impl Headers {
    pub fn directives(&self) -> String {
        let module = |includes: &[Include]| {
            let lines = includes.iter().map(|Include { is_c, path, .. }| {
                let line = if path.starts_with('<') {
                    format!("#include {path}\n")
                } else {
                    format!("#include \"{path}\"\n")
                };
                let restrict = [("restrict", Some("restrict __restrict"))].into_iter();
                if *is_c { with_macros(restrict, &format!("extern \"C\" {{\n{line}}}\n")) } else { line }
            });
            let leaks = self.survey.leaks.get(&includes[0].module).into_iter().flatten();
            with_macros(leaks.map(|name| (&**name, None)), &lines.collect::<String>())
        };
        self.includes.chunk_by(|a, b| a.module == b.module).map(module).collect()
    }

    /// Whole lines of `code`, with the macros that `module` has and no others.
    pub fn as_seen_by(&self, module: u32, code: &str) -> String {
        let mentioned = BTreeSet::from_iter(words(code));
        let changes = self.survey.partial_macros.iter().filter_map(|(name, partial)| {
            // One macro may use another, so a module's own stand round all its code.
            let own = partial.others.iter().find(|(other, _)| *other == module).map(|(_, text)| &**text);
            let is_foreign = mentioned.contains(&**name) && !partial.seen_by.contains(&module);
            (own.is_some() || is_foreign).then_some((&**name, own))
        });
        with_macros(changes, code)
    }

    /// Defines the names of types without a spelling that `code` uses, each after those that it needs.
    pub fn aliases(&self, origins: &Origins, code: &str) -> String {
        let mut defined: Vec<(&str, &(String, u32))> = Vec::new();
        loop {
            let is_defined = |alias: &str| defined.iter().any(|&(known, _)| known == alias);
            let next =
                origins.iter().filter(|(alias, _)| !is_defined(alias)).find_map(|(alias, candidates)| {
                    Some((
                        &**alias,
                        candidates.iter().find(|(origin, _)| aliases_in(origin).all(is_defined))?,
                    ))
                });
            let Some(next) = next else { break };
            defined.push(next);
        }
        let (mut needed, mut text) = (BTreeSet::from_iter(aliases_in(code)), String::new());
        for (alias, (origin, module)) in defined.into_iter().rev() {
            if needed.contains(alias) {
                needed.extend(aliases_in(origin));
                text.insert_str(0, &self.as_seen_by(*module, &format!("using {alias} = {origin};\n")));
            }
        }
        text
    }
}

pub fn alias_for(id: u64) -> String {
    format!("{ALIAS}{id:016x}")
}

fn aliases_in(code: &str) -> impl Iterator<Item = &str> {
    words(code).filter(|word| word.starts_with(ALIAS))
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// The `#include`s that `code` needs beside the imported ones.
pub fn standard_includes(code: &str) -> String {
    let ends_word = |rest: &str| !rest.starts_with(|c: char| c == '_' || c.is_alphabetic());
    let is_named = |name: &str| {
        code.match_indices(name).any(|(at, _)| name.ends_with('<') || ends_word(&code[at + name.len()..]))
    };
    let headers = BTreeSet::from_iter(STANDARD.iter().filter(|(name, _)| is_named(name)).map(|it| it.1));
    headers.iter().map(|header| format!("#include <{header}>\n")).collect()
}

/// `code`, with each macro defined anew or not at all.
fn with_macros<'m>(macros: impl Iterator<Item = (&'m str, Option<&'m str>)>, code: &str) -> String {
    let (mut before, mut after) = (String::new(), String::new());
    for (name, definition) in macros {
        before += &format!("#pragma push_macro(\"{name}\")\n#undef {name}\n");
        before.extend(definition.map(|text| format!("#define {text}\n")));
        after += &format!("#pragma pop_macro(\"{name}\")\n");
    }
    before + code + &after
}
