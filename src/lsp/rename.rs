//! Renaming. The edit is tried first on a copy, and refused unless every name still means what it did.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use lsp_types::{PrepareRenameResponse, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};

use super::analysis::{Analysis, Occurrence};
use super::files::Overrides;
use super::navigate::{Search, look_up};
use super::workspace::Workspace;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::symbols::{NodeId, SymbolId};
use crate::syntax::ast::ItemKind;
use crate::syntax::lexer::word_len;
use crate::syntax::token::TokenKind;
use crate::types::{Detail, Linkage, SymbolKind};

const NO_NAME: &str = "there is no name here that can be renamed";

/// For each file, the new text for ranges of its bytes.
type Edits<'a> = BTreeMap<&'a Path, FileEdits>;
type FileEdits = BTreeMap<(usize, usize), (Span, String)>;

pub fn prepare(
    workspace: &Workspace,
    at: TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResponse>, String> {
    let (analysis, found) = look_up(workspace, &at).ok_or(NO_NAME)?;
    check_renamable(&analysis, found.symbol)?;
    Ok(Some(PrepareRenameResponse::Range(analysis.range(found.span))))
}

pub fn rename(workspace: &Workspace, params: RenameParams) -> Result<Option<WorkspaceEdit>, String> {
    let new = params.new_name.as_str();
    if word_len(new) != new.len()
        || TokenKind::of_word(new.as_bytes()).is_keyword()
        || matches!(new, "" | "_")
    {
        return Err(format!("`{new}` cannot be a name"));
    }
    prepare(workspace, params.text_document_position.clone())?;
    let search = Search::new(workspace, &params.text_document_position).ok_or(NO_NAME)?;
    let before = &search.analysis;
    let edits = edits(&search, new);
    let after = workspace.analyse(&search.roots, &applied(before, &edits));
    check_unchanged(before, &after).map_err(|problem| format!("cannot rename this to `{new}`: {problem}"))?;
    // The symbols are numbered as before, since the same things are declared in the same order.
    search.symbols.iter().try_for_each(|&symbol| check_renamable(&after, symbol))?;

    let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (span, text) in edits.into_values().flat_map(BTreeMap::into_values) {
        let location = before.location(workspace, span).ok_or(NO_NAME)?;
        changes.entry(location.uri).or_default().push(TextEdit::new(location.range, text));
    }
    Ok(Some(workspace.edit_of(changes)))
}

/// Refuses a name that means something to the language or to foreign code.
fn check_renamable(analysis: &Analysis, symbol: SymbolId) -> Result<(), String> {
    let (name, data) = (analysis.name(symbol), &analysis.checked.model.symbols[symbol]);
    let linkage = match &data.detail {
        Detail::Function(signature) => &signature.linkage,
        Detail::Foreign(linkage) => linkage,
        _ => &Linkage::Crow,
    };
    let is_foreign_name = matches!(linkage,
        Linkage::DefinedForC(foreign) | Linkage::C { name: foreign, .. } | Linkage::Cpp { name: foreign, .. } if foreign == name);
    let has_sibling = |name| {
        let sibling = analysis.owner(symbol).zip(analysis.parsed.names.find(name));
        sibling.is_some_and(|(owner, name)| analysis.checked.nodes.tree.lookup_member(owner, name).is_some())
    };
    let reason = match (data.kind, name) {
        _ if analysis.is_built_in(symbol) => "is built in",
        _ if analysis.checked.nodes[symbol] == NodeId::Receiver => "is a keyword",
        _ if analysis.is_operator(symbol) => "is an operator",
        (SymbolKind::TypeParam, "Self") => "stands for the type that meets a proto",
        (SymbolKind::Method, "next") if has_sibling("iter") => "is what a loop calls in place of `iter`",
        _ if is_foreign_name => "is also the foreign name; state that with `[[name(…)]]` first",
        (SymbolKind::Function, "main") => "is where a program starts",
        (SymbolKind::Method, "to_str") => "is the method through which a type prints",
        _ => return Ok(()),
    };
    Err(format!("`{name}` {reason}"))
}

fn edits<'a>(search: &'a Search, new: &str) -> Edits<'a> {
    let analysis = &search.analysis;
    let mut edits = Edits::new();
    for &found in search.occurrences() {
        let (span, text) = edit(analysis, found, new);
        let sources = &analysis.parsed.sources;
        let within = |offset: u32| (offset - sources[sources.file_at(span.start)].start) as usize;
        edits
            .entry(analysis.key(span))
            .or_default()
            .insert((within(span.start), within(span.end)), (span, text));
    }
    edits
}

fn edit(analysis: &Analysis, found: Occurrence, new: &str) -> (Span, String) {
    let old = analysis.text(found.span);
    let is_field =
        |found: &Occurrence| analysis.checked.model.symbols[found.symbol].kind == SymbolKind::Field;
    let is_short_form =
        analysis.occurrences_in(found.span).iter().any(|other| is_field(other) != is_field(&found));
    if is_short_form {
        return (
            found.span,
            if is_field(&found) { format!("{new}: {old}") } else { format!("{old}: {new}") },
        );
    }
    // An import that goes by the end of its path gets a name of its own.
    if let NodeId::Item(item) = analysis.checked.nodes[found.symbol]
        && let ItemKind::Import { path_span, .. } = analysis.parsed[item].kind
        && path_span.contains(found.span)
    {
        return (Span::new(path_span.start, path_span.start), format!("{new} = "));
    }
    (found.span, new.to_owned())
}

fn applied(analysis: &Analysis, edits: &Edits) -> Overrides {
    let apply = |(&file, edits): (&&Path, &FileEdits)| {
        let old = &analysis.parsed.sources[analysis.map.file(file)?].text;
        let (mut new, mut done) = (String::new(), 0);
        for (&(start, end), (_, text)) in edits {
            new.extend([&old[done..start], text]);
            done = end;
        }
        Some((file.to_owned(), new + &old[done..]))
    };
    edits.iter().filter_map(apply).collect()
}

fn check_unchanged(before: &Analysis, after: &Analysis) -> Result<(), String> {
    let mut known: HashMap<_, usize> = HashMap::new();
    before.diagnostics.iter().for_each(|old| *known.entry(old.code).or_default() += 1);
    let is_new = |found: &&Diagnostic| {
        let left = known.entry(found.code).or_default();
        left.checked_sub(1).map(|fewer| *left = fewer).is_none()
    };
    if let Some(error) = after.diagnostics.iter().filter(|found| found.is_error()).find(is_new) {
        return Err(error.span().map_or_else(
            || error.message.clone(),
            |span| format!("{} ({})", error.message, after.place(span)),
        ));
    }

    match after
        .identifiers()
        .zip(before.identifiers())
        .find(|((_, now), (_, was))| was.is_some() && now != was)
    {
        Some(((ident, _), _)) => Err(format!(
            "`{}` would then mean something else ({})",
            after.text(ident.span),
            after.place(ident.span)
        )),
        None => Ok(()),
    }
}
