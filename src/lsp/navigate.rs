//! Hover, definition and references.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use lsp_types::{
    DocumentHighlight, DocumentHighlightParams, GotoDefinitionParams, GotoDefinitionResponse, Hover,
    HoverContents, HoverParams, Location, MarkupContent, MarkupKind, ReferenceParams,
    TextDocumentPositionParams,
};
use rustc_hash::FxHashSet;

use super::analysis::{Analysis, Occurrence};
use super::files::{Overrides, key_of};
use super::workspace::Workspace;
use super::{describe, imported, typed};
use crate::source::Span;
use crate::symbols::{NodeId, SymbolId};
use crate::syntax::ast::ItemKind;
use crate::types::{Bound, SymbolKind, Type, Types};

pub fn hover(workspace: &Workspace, params: HoverParams) -> Option<Hover> {
    let at = &params.text_document_position_params;
    let file = key_of(&at.text_document.uri);
    let analysis = workspace.analysis(&file);
    let (found, offset) = (analysis.occurrence_at(&file, at.position), analysis.offset(&file, at.position)?);
    let (span, language, (mut text, doc)) = match (imported::mention_at(&analysis, offset), found) {
        (Some(mention), _) => {
            (mention.span, "cpp", imported::summary(&imported::declarations(workspace, &analysis, &mention))?)
        }
        (None, Some(Occurrence { span, symbol })) => (
            span,
            "crow",
            (describe::declaration(&analysis, symbol), describe::documentation(&analysis, symbol)),
        ),
        (None, None) => {
            let (number, ty) = typed::tuple_part_at(&analysis, offset)?;
            (number, "crow", (format!("{}: {}", analysis.text(number), describe::show(&analysis, ty)), None))
        }
    };
    let kind = workspace.client.hover_markup();
    if kind == MarkupKind::Markdown {
        text = format!("```{language}\n{text}\n```");
    }
    if let Some(doc) = doc {
        text = format!("{text}\n\n{doc}");
    }
    Some(Hover {
        contents: HoverContents::Markup(MarkupContent { kind, value: text }),
        range: Some(analysis.range(span)),
    })
}

pub fn definition(workspace: &Workspace, params: GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
    let at = &params.text_document_position_params;
    let file = key_of(&at.text_document.uri);
    let analysis = workspace.analysis(&file);
    let (parsed, offset) = (&analysis.parsed, analysis.offset(&file, at.position)?);
    if let Some(mention) = imported::mention_at(&analysis, offset) {
        let declarations = imported::declarations(workspace, &analysis, &mention);
        return Some(GotoDefinitionResponse::Array(
            declarations.iter().filter_map(imported::location).collect(),
        ));
    }
    let symbol = analysis.occurrence_at(&file, at.position).map(|found| found.symbol);
    let import = match symbol.map(|symbol| analysis.checked.nodes[symbol]) {
        Some(NodeId::Item(item)) => Some(item),
        Some(_) => None,
        None => {
            let is_here = |kind: &ItemKind| matches!(kind, ItemKind::Import { path_span, .. } if path_span.contains(Span::new(offset, offset)));
            parsed.items_in(parsed.sources.file_at(offset)).find(|&item| is_here(&parsed[item].kind))
        }
    };
    let module = import.and_then(|import| parsed.imports.get(&import));
    let start_of_file = module
        .map(|&module| parsed.sources[parsed.modules[module].file].start)
        .map(|start| Span::new(start, start));
    let span = start_of_file.or_else(|| Some(analysis.declaration(symbol?)))?;
    analysis.location(workspace, span).map(GotoDefinitionResponse::Scalar)
}

pub fn references(workspace: &Workspace, params: ReferenceParams) -> Option<Vec<Location>> {
    let search = Search::new(workspace, &params.text_document_position)?;
    let analysis = &search.analysis;
    let is_wanted = |found: &&Occurrence| {
        params.context.include_declaration || found.span != analysis.declaration(found.symbol)
    };
    let mut locations: Vec<Location> = search
        .occurrences()
        .filter(is_wanted)
        .filter_map(|found| analysis.location(workspace, found.span))
        .collect();
    locations.sort_by(|a, b| (&a.uri, a.range.start).cmp(&(&b.uri, b.range.start)));
    locations.dedup();
    Some(locations)
}

pub fn highlights(workspace: &Workspace, params: DocumentHighlightParams) -> Option<Vec<DocumentHighlight>> {
    let (analysis, wanted) = look_up(workspace, &params.text_document_position_params)?;
    let sources = &analysis.parsed.sources;
    let in_file = analysis.occurrences_in(sources[sources.file_at(wanted.span.start)].span());
    let same = in_file.iter().filter(|found| found.symbol == wanted.symbol);
    Some(same.map(|found| DocumentHighlight { range: analysis.range(found.span), kind: None }).collect())
}

pub fn look_up(workspace: &Workspace, at: &TextDocumentPositionParams) -> Option<(Rc<Analysis>, Occurrence)> {
    let file = key_of(&at.text_document.uri);
    let analysis = workspace.analysis(&file);
    let found = analysis.occurrence_at(&file, at.position)?;
    Some((analysis, found))
}

/// Every use of one name in the workspace. Only a file that spells the name can use it, so those files are checked
/// together, as the roots of one program.
pub struct Search {
    pub roots: Vec<PathBuf>,
    pub analysis: Analysis,
    /// A file that two modules include declares everything twice, and a proto's method goes with those that meet it.
    pub symbols: FxHashSet<SymbolId>,
}

impl Search {
    pub fn new(workspace: &Workspace, at: &TextDocumentPositionParams) -> Option<Search> {
        let (own, found) = look_up(workspace, at)?;
        let is_local = matches!(
            own.checked.model.symbols[found.symbol].kind,
            SymbolKind::Local
                | SymbolKind::Param
                | SymbolKind::TypeParam
                | SymbolKind::MacroParam
                | SymbolKind::Label
                | SymbolKind::Import
        );
        let mut roots = match () {
            _ if is_local => Vec::new(),
            // It has several spellings: `a > b` calls `<`.
            _ if own.is_operator(found.symbol) => workspace.files(),
            _ => workspace.files_containing(own.text(found.span)),
        };
        roots.extend([key_of(&at.text_document.uri)].into_iter().filter(|file| !workspace.is_library(file)));
        let analysis = workspace.analyse(&roots, &Overrides::default());

        let wanted = identity(&own, found.symbol);
        let named = analysis
            .checked
            .nodes
            .tree
            .symbols()
            .map(|(id, _)| id)
            .filter(|&id| analysis.name(id) == own.name(found.symbol));
        let named: Vec<SymbolId> = named.collect();
        let mut symbols = named.iter().copied().filter(|&id| identity(&analysis, id) == wanted).collect();
        add_counterparts(&analysis, &named, &mut symbols);
        Some(Search { roots, analysis, symbols })
    }

    pub fn occurrences(&self) -> impl Iterator<Item = &Occurrence> {
        self.analysis.occurrences().iter().filter(|found| self.symbols.contains(&found.symbol))
    }
}

/// Where a symbol is declared, which is what stays the same from one analysis to another.
fn identity(analysis: &Analysis, symbol: SymbolId) -> Option<(&Path, lsp_types::Range, bool)> {
    let span = Some(analysis.declaration(symbol)).filter(|&span| span != Span::NONE)?;
    Some((
        analysis.key(span),
        analysis.range(span),
        matches!(analysis.checked.nodes[symbol], NodeId::Module(_)),
    ))
}

/// Adds the requirements that `symbols` meet and the methods that meet them, from the symbols of the same name.
fn add_counterparts(analysis: &Analysis, named: &[SymbolId], symbols: &mut FxHashSet<SymbolId>) {
    let model = &analysis.checked.model;
    let tree = &model.symbols.tree;
    let of_kind = |kind| {
        named.iter().copied().filter(move |&id| model.symbols[id].kind == kind && !analysis.is_built_in(id))
    };
    let meets = |&(method, requirement): &(SymbolId, SymbolId)| {
        let Some((ty, proto)) = model.signature(method).receiver.zip(analysis.owner(requirement)) else {
            return false;
        };
        let proto = model.symbols[proto].ty;
        let has_like = |&wanted: &SymbolId| {
            let count = |function| model.signature(function).params.len();
            model.method(ty, tree[wanted].name).is_some_and(|own| count(own.symbol) == count(wanted))
        };
        // Which type arguments a generic proto would have is not known here.
        match model.types.get(proto) {
            Type::Proto(_, args) if args != Types::NONE => model.requirements(proto).iter().all(has_like),
            _ => model.satisfies(ty, Bound::Proto(proto)).is_ok(),
        }
    };
    let pairs = of_kind(SymbolKind::Requirement)
        .flat_map(|wanted| of_kind(SymbolKind::Method).map(move |method| (method, wanted)));
    let pairs: Vec<_> = pairs.filter(meets).collect();
    while let Some(&(method, requirement)) =
        pairs.iter().find(|(a, b)| symbols.contains(a) != symbols.contains(b))
    {
        symbols.extend([method, requirement]);
    }
}
