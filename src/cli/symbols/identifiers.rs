//! Every occurrence of an identifier.

use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Listing, View};
use crate::source::{Name, Names, Span};
use crate::symbols::SymbolId;
use crate::syntax::ast::{Ast, ExprId, ExprKind, FormatPiece, Ident, IdentId, ItemKind};
use crate::syntax::lexer::word_len;

pub struct Identifiers {
    pub as_json: bool,
    pub text: String,
}

pub struct Occurrence {
    pub name: Name,
    span: Span,
    meaning: Option<SymbolId>,
}

impl Listing for Identifiers {
    fn add(&mut self, view: &View) {
        for occurrence in occurrences(view) {
            match self.as_json {
                true => self.text += &describe(&occurrence, view).to_string(),
                false => self.text += &view.analysis.parsed.names[occurrence.name],
            }
            self.text.push('\n');
        }
    }

    fn finish(&mut self) -> String {
        std::mem::take(&mut self.text)
    }
}

/// In source order. The keyword `self`, an operator and an import's path are names to the compiler, but no identifiers.
pub fn occurrences(view: &View) -> Vec<Occurrence> {
    let (parsed, checked) = (&view.analysis.parsed, &view.analysis.checked);
    let members = FxHashMap::from_iter(checked.members.iter().copied());
    let spans = |find: fn(&Ast) -> Vec<IdentId>| -> FxHashSet<Span> {
        parsed.trees.iter().flat_map(|ast| find(ast).into_iter().map(|ident| ast[ident].span)).collect()
    };
    let (in_paths, in_formats) =
        (spans(|ast| in_import_paths(ast).collect()), spans(|ast| in_braces(ast).collect()));
    let written = view.analysis.identifiers().filter_map(|(Ident { name, span }, meaning)| {
        let meaning = members.get(&span).copied().or(meaning);
        let is_text = in_paths.contains(&span) || meaning.is_none() && in_formats.contains(&span);
        let is_word = word_len(view.sources.text(span)) > 0;
        (name != Names::SELF && is_word && !is_text).then_some(Occurrence { name, span, meaning })
    });
    let modules = parsed.modules.iter().map(|(_, module)| Occurrence {
        name: module.name,
        span: module.name_span,
        meaning: None,
    });
    let mut all: Vec<Occurrence> =
        written.chain(modules).filter(|it| it.span.start < it.span.end && view.shows(it.span)).collect();
    all.sort_by_key(|occurrence| occurrence.span);
    all.dedup_by_key(|occurrence| occurrence.span);
    all
}

fn in_import_paths(ast: &Ast) -> impl Iterator<Item = IdentId> {
    ast.items.iter().filter_map(|(_, item)| match item.kind {
        ItemKind::Import { path_span, .. } if path_span.contains(ast[item.name].span) => Some(item.name),
        _ => None,
    })
}

/// The names between braces in string literals, which mean something only in a format.
fn in_braces(ast: &Ast) -> impl Iterator<Item = IdentId> {
    let pieces =
        ast.strings.iter().filter_map(|(_, literal)| literal.format.as_ref()?.as_ref().ok()).flatten();
    let paths = pieces.flat_map(FormatPiece::paths);
    let base = |&path: &ExprId| match ast[path].kind {
        ExprKind::Member { base, .. } | ExprKind::Part { base, .. } => Some(base),
        _ => None,
    };
    paths.flat_map(move |path| successors(Some(path), base)).filter_map(|part| match ast[part].kind {
        ExprKind::Name(name) | ExprKind::Member { name, .. } => Some(name),
        _ => None,
    })
}

fn describe(occurrence: &Occurrence, view: &View) -> serde_json::Value {
    let symbols = &view.analysis.checked.model.symbols;
    let declared =
        occurrence.meaning.map(|symbol| symbols.tree[symbol].span).filter(|&span| span != Span::NONE);
    let mut object = view.locate(occurrence.span);
    object["name"] = view.analysis.parsed.names[occurrence.name].into();
    object["kind"] = occurrence.meaning.map(|symbol| symbols[symbol].kind.noun()).into();
    object["declared"] = declared.map(|span| view.locate(span)).into();
    object
}
