//! Every occurrence of an identifier.

use std::iter::successors;

use rustc_hash::FxHashSet;

use super::{Listing, View};
use crate::source::{Name, Names, Span};
use crate::symbols::SymbolId;
use crate::syntax::ast::{Ast, ExprId, ExprKind, FormatPiece, IdentId, ItemKind};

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

/// In source order. The keyword `self` and the path of an import are names to the compiler, but no identifiers.
pub fn occurrences(view: &View) -> Vec<Occurrence> {
    let (parsed, checked) = (&view.analysis.parsed, &view.analysis.checked);
    let ast = &parsed.ast;
    let mut meanings = checked.meanings.clone();
    checked.members.iter().for_each(|&(ident, symbol)| meanings[ident.index()] = Some(symbol));
    let unresolved = in_braces(ast).filter(|ident| meanings[ident.index()].is_none());
    let only_text: FxHashSet<IdentId> = in_import_paths(ast).chain(unresolved).collect();

    let written =
        ast.idents.iter().filter(|(id, ident)| ident.name != Names::SELF && !only_text.contains(id));
    let written = written.map(|(id, ident)| Occurrence {
        name: ident.name,
        span: ident.span,
        meaning: meanings[id.index()],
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
    let paths = pieces.filter_map(|piece| match piece {
        FormatPiece::Hole { path, .. } => *path,
        FormatPiece::Text(_) => None,
    });
    let base =
        |&path: &ExprId| if let ExprKind::Member { base, .. } = ast[path].kind { Some(base) } else { None };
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
