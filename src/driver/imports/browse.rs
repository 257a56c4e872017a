//! What an editor wants to know of the headers: what a name is declared as, and which names could stand in its place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clang::completion::{CompletionChunk, CompletionString};
use clang::{Availability, Entity, EntityKind, PrintingPolicyFlag, TranslationUnit};

use super::reader::Reader;
use super::{Host, packages};
use crate::driver::Disk;
use crate::syntax::Parsed;
use crate::types::imported::{Imports, Mention, Owner, standard_includes};

/// Stands where the name is to be written.
const HOLE: &str = "crow_hole";

#[derive(Clone, Debug)]
pub struct Declaration {
    pub name: String,
    pub kind: DeclarationKind,
    /// In C++.
    pub signature: String,
    /// Each as it stands in the signature.
    pub params: Vec<String>,
    pub comment: Option<String>,
    /// The file, and the offset of the name in it.
    pub place: Option<(PathBuf, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Namespace,
    Class,
    Enum,
    Enumerator,
    Function,
    Method,
    Field,
    Variable,
    Macro,
}

/// The headers of a program that has been checked. Whatever fails here gives nothing, and the check has said why.
pub struct Browser<'a> {
    pub parsed: &'a Parsed,
    pub imports: &'a Imports,
    pub host: &'a dyn Host,
}

impl Browser<'_> {
    /// All overloads of what `mention` names.
    pub fn declarations(&self, mention: &Mention) -> Vec<Declaration> {
        let name = self.parsed.sources.text(mention.span);
        let mut lines = vec![in_functions(&mention.owner)];
        if let Owner::Path(path) = &mention.owner {
            lines.push(format!("namespace crow_using {{ using {path}::{HOLE}; }}\n"));
            lines.insert(0, format!("namespace crow_namespace = {path}::{HOLE};\n"));
            lines.splice(..0, path.is_empty().then(|| format!("#ifdef {HOLE}\n#endif\n")));
        }
        let text = self.sheet(mention, &lines.concat(), name);
        let pieces = Vec::from_iter(text.split(HOLE));
        self.read(&pieces.join(name), |unit, path| {
            let (file, mut end) = (unit.get_file(path)?, 0);
            pieces[..pieces.len() - 1].iter().find_map(|piece| {
                end += piece.len() + name.len();
                let used =
                    file.get_offset_location((end - name.len()) as u32).get_entity()?.get_reference()?;
                let all = used.get_overloaded_declarations().unwrap_or_else(|| vec![used]);
                let named =
                    all.into_iter().map(behind_using).filter(|it| it.get_name().as_deref() == Some(name));
                Some(Vec::from_iter(named.filter_map(declared))).filter(|found| !found.is_empty())
            })
        })
    }

    /// One for each name that could be written in place of `mention`.
    pub fn completions(&self, mention: &Mention) -> Vec<Declaration> {
        let text = self.sheet(mention, &in_functions(&mention.owner), "");
        let is_global = matches!(&mention.owner, Owner::Path(path) if path.is_empty());
        let is_others = |name: &str| {
            let partial = self.imports.known.headers.survey.partial_macros.get(name);
            partial.is_some_and(|it| {
                !it.seen_by.iter().chain(it.others.iter().map(|it| &it.0)).any(|&it| it == mention.module)
            })
        };
        self.read(&text, |unit, path| {
            let mut found = BTreeMap::new();
            for before in text.match_indices(HOLE).map(|(at, _)| &text[..at]) {
                let (line, column) = (before.split('\n').count(), before.rsplit('\n').next()?.len() + 1);
                let mut completer = unit.completer(path, line as u32, column as u32);
                let results = completer.macros(is_global).briefs(true).complete();
                let offered = results.get_results().into_iter().filter_map(|it| offered(it.kind, it.string));
                for declaration in offered.filter(|it| may_follow(&mention.owner, it.kind)) {
                    found.entry(declaration.name.clone()).or_insert(declaration);
                }
            }
            Some(found.into_values().filter(|it| !is_others(&it.name)).collect())
        })
    }

    fn sheet(&self, mention: &Mention, code: &str, name: &str) -> String {
        let (headers, origins) = (&self.imports.known.headers, crate::parallel::lock(&self.imports.origins));
        let seen = headers.as_seen_by(mention.module, &format!("// {name}\n{code}"));
        standard_includes(code) + &headers.aliases(&origins, code) + &seen
    }

    fn read(
        &self,
        text: &str,
        find: impl FnOnce(&TranslationUnit, &Path) -> Option<Vec<Declaration>>,
    ) -> Vec<Declaration> {
        let read = |disk: &Disk| {
            let mut reader = Reader::open(&self.imports.known.headers, &packages(self.parsed), disk).ok()?;
            reader.load(true).ok()?;
            // The `clang` crate cannot complete in a file that is only in memory.
            let scratch = disk.cache().ok()?.scratch().ok()?;
            let path = scratch.path().join("question.cpp");
            std::fs::write(&path, text).ok()?;
            reader.with_unit(path.to_str()?, text, |unit| find(unit, &path)).ok()?
        };
        self.host.disk().and_then(read).unwrap_or_default()
    }
}

/// Each way in which the name may be used. With an argument of unknown type, clang keeps all overloads, and minds no
/// name that cannot be called.
fn in_functions(owner: &Owner) -> String {
    let starts = match owner {
        Owner::Path(path) if path.is_empty() => vec![String::new()],
        Owner::Path(path) => vec![format!("{path}::")],
        Owner::Value(ty) => [".", "->"].map(|access| format!("crow_some<{ty}&>(){access}")).into(),
    };
    let function = |(at, start)| {
        format!("template <class crow_T> void crow_{at}(crow_T crow_any) {{ {start}{HOLE}(crow_any); }}\n")
    };
    starts.iter().enumerate().map(function).collect()
}

fn may_follow(owner: &Owner, kind: DeclarationKind) -> bool {
    match owner {
        Owner::Path(path) => path.is_empty() || kind != DeclarationKind::Macro,
        Owner::Value(_) => {
            !matches!(kind, DeclarationKind::Macro | DeclarationKind::Class | DeclarationKind::Enum)
        }
    }
}

fn behind_using(entity: Entity) -> Entity {
    let target = entity.get_reference().and_then(|it| it.get_overloaded_declarations()?.into_iter().next());
    target.filter(|_| entity.get_kind() == EntityKind::UsingDeclaration).unwrap_or(entity)
}

fn kind_of(kind: EntityKind) -> Option<DeclarationKind> {
    use EntityKind::*;
    Some(match kind {
        Namespace | NamespaceAlias => DeclarationKind::Namespace,
        StructDecl
        | ClassDecl
        | UnionDecl
        | ClassTemplate
        | TypedefDecl
        | TypeAliasDecl
        | TypeAliasTemplateDecl => DeclarationKind::Class,
        EnumDecl => DeclarationKind::Enum,
        EnumConstantDecl => DeclarationKind::Enumerator,
        FunctionDecl | FunctionTemplate => DeclarationKind::Function,
        Method => DeclarationKind::Method,
        FieldDecl => DeclarationKind::Field,
        VarDecl => DeclarationKind::Variable,
        MacroDefinition => DeclarationKind::Macro,
        _ => return None,
    })
}

fn declared(entity: Entity) -> Option<Declaration> {
    let (name, kind) = (entity.get_name()?, kind_of(entity.get_kind())?);
    let printed = |entity: Entity| {
        let printer = entity.get_pretty_printer();
        printer.set_flag(PrintingPolicyFlag::UseTerseOutput, true);
        printer.set_flag(PrintingPolicyFlag::PolishForDeclaration, true).print()
    };
    let location = entity.get_location()?.get_expansion_location();
    let signature = match kind {
        DeclarationKind::Macro => format!("#define {}", super::survey::text_of(entity, location.file?)?),
        _ => printed(entity).trim_end_matches([' ', '\n', '{', '}']).to_owned(),
    };
    let params = entity.get_children().into_iter().filter(|it| it.get_kind() == EntityKind::ParmDecl);
    Some(Declaration {
        name,
        kind,
        signature,
        params: params.map(printed).collect(),
        comment: entity.get_comment().map(|comment| without_markers(&comment)),
        place: location.file.map(|file| (file.get_path(), location.offset as usize)),
    })
}

fn offered(kind: EntityKind, string: CompletionString) -> Option<Declaration> {
    let is_usable = matches!(string.get_availability(), Availability::Available | Availability::Deprecated);
    let is_public = |name: &String| {
        let is_own = name.starts_with("crow_") || name.starts_with("CROW_") || name.starts_with('_');
        !is_own && name.chars().all(unicode_ident::is_xid_continue)
    };
    Some(Declaration {
        name: string.get_typed_text().filter(|name| is_usable && is_public(name))?,
        kind: kind_of(kind)?,
        signature: spelled_out(string),
        params: Vec::new(),
        comment: string.get_comment_brief(),
        place: None,
    })
}

fn spelled_out(string: CompletionString) -> String {
    let spell = |chunk| match chunk {
        CompletionChunk::Optional(inner) => spelled_out(inner),
        CompletionChunk::ResultType(ty) => ty + " ",
        CompletionChunk::Comma => ", ".to_owned(),
        other => other.get_text().unwrap_or_default(),
    };
    string.get_chunks().into_iter().map(spell).collect()
}

fn without_markers(comment: &str) -> String {
    let bare = |line: &'_ str| {
        line.trim().trim_end_matches("*/").trim_start_matches(['/', '*', '!', '<']).trim().to_owned()
    };
    Vec::from_iter(comment.lines().map(bare)).join("\n").trim().to_owned()
}
