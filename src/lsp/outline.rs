//! The items of a file, or of the whole workspace. The syntax tree alone tells them.

use lsp_types::{
    DocumentSymbolParams, DocumentSymbolResponse, Location, SymbolKind, WorkspaceSymbolParams,
    WorkspaceSymbolResponse,
};
use serde_json::{Value, json};

use super::analysis::SourceMap;
use super::client::{Client, Feature};
use super::files::key_of;
use super::workspace::Workspace;
use crate::source::Span;
use crate::syntax::ast::{Binding, ExprKind, IdentId, ItemKind, Variant};
use crate::syntax::{ItemId, Parsed};

const MOST_MATCHES: usize = 500;

struct Entry<'a> {
    name: &'a str,
    kind: SymbolKind,
    /// The type that it is a member of.
    container: Option<&'a str>,
    name_span: Span,
    span: Span,
    members: Vec<Entry<'a>>,
}

pub fn of_document(workspace: &Workspace, params: DocumentSymbolParams) -> Option<DocumentSymbolResponse> {
    let file = key_of(&params.text_document.uri);
    let analysis = workspace.analysis(&file);
    let parsed = &analysis.parsed;
    let items = parsed.items_in(analysis.map.file(&file)?);
    let (client, entries) = (&workspace.client, items.filter_map(|item| entry(parsed, item)));
    // The protocol's structs have a field that is deprecated, which would have to be named to build one.
    if client.supports(Feature::HierarchicalSymbols) {
        let symbols = entries.map(|entry| nested(client, parsed, &analysis.map, &entry));
        return serde_json::from_value(symbols.collect()).map(DocumentSymbolResponse::Nested).ok();
    }
    let entries: Vec<Entry> = entries.collect();
    let symbols = with_members(&entries).map(|entry| {
        let location = Location::new(params.text_document.uri.clone(), analysis.range(entry.span));
        flat(entry, client.document_symbol_kind(entry.kind), location)
    });
    serde_json::from_value(symbols.collect()).map(DocumentSymbolResponse::Flat).ok()
}

fn with_members<'a>(entries: &'a [Entry<'a>]) -> impl Iterator<Item = &'a Entry<'a>> {
    let and_members = |entry: &'a Entry<'a>| [entry].into_iter().chain(&entry.members);
    entries
        .iter()
        .flat_map(move |entry| [entry].into_iter().chain(entry.members.iter().flat_map(and_members)))
}

fn flat(entry: &Entry, kind: SymbolKind, location: Location) -> Value {
    json!({ "name": entry.name, "kind": kind, "containerName": entry.container, "location": location })
}

fn nested(client: &Client, parsed: &Parsed, map: &SourceMap, entry: &Entry) -> Value {
    json!({
        "name": entry.name,
        "kind": client.document_symbol_kind(entry.kind),
        "detail": entry.container,
        "range": map.range(&parsed.sources, entry.span),
        "selectionRange": map.range(&parsed.sources, entry.name_span),
        "children": entry.members.iter().map(|member| nested(client, parsed, map, member)).collect::<Value>(),
    })
}

/// Those whose names have the letters of the query in order, the shortest first.
pub fn of_workspace(workspace: &Workspace, params: WorkspaceSymbolParams) -> Option<WorkspaceSymbolResponse> {
    let parsed = workspace.parse(&workspace.files());
    let (sources, map) = (&parsed.sources, SourceMap::new(workspace, &parsed.sources));
    let items = sources.iter().filter(|(_, file)| !file.built_in).flat_map(|(file, _)| parsed.items_in(file));
    let entries: Vec<Entry> = items.filter_map(|item| entry(&parsed, item)).collect();
    let query = params.query.to_lowercase();
    let is_match = |entry: &&Entry| {
        let mut letters = entry.name.chars().flat_map(char::to_lowercase);
        query.chars().all(|wanted| letters.any(|letter| letter == wanted))
    };
    let mut matches: Vec<&Entry> = with_members(&entries).filter(is_match).collect();
    matches.sort_by_key(|entry| (entry.name.len(), entry.name));
    let mut symbols: Vec<Value> = (matches.iter().take(MOST_MATCHES))
        .filter_map(|entry| {
            let location = map.location(workspace, sources, entry.name_span)?;
            Some(flat(entry, workspace.client.workspace_symbol_kind(entry.kind), location))
        })
        .collect();
    symbols.dedup();
    serde_json::from_value(symbols.into()).map(WorkspaceSymbolResponse::Flat).ok()
}

fn entry(parsed: &Parsed, item: ItemId) -> Option<Entry<'_>> {
    let (ast, item) = (parsed.ast(item.file), &parsed[item]);
    let name = |ident: IdentId| &parsed.names[ast[ident].name];
    let member = |ident: IdentId, kind| {
        let span = ast[ident].span;
        Entry {
            name: name(ident),
            kind,
            container: Some(name(item.name)),
            name_span: span,
            span,
            members: Vec::new(),
        }
    };
    let variant = |variant: &Variant| {
        let parts = ast[variant.payload].iter().filter_map(|&part| match ast[part].kind {
            ExprKind::Labelled { name: label, .. } => {
                Some(Entry { container: Some(name(variant.name)), ..member(label, SymbolKind::FIELD) })
            }
            _ => None,
        });
        let start = ast[variant.name].span;
        let span =
            ast[variant.payload].last().map_or(start, |&last| Span::new(start.start, ast[last].span.end));
        Entry { span, members: parts.collect(), ..member(variant.name, SymbolKind::ENUM_MEMBER) }
    };
    let mut container = None;
    let (kind, members) = match &item.kind {
        ItemKind::Error | ItemKind::Import { .. } | ItemKind::Header { .. } => return None,
        ItemKind::Function(function) => {
            let receiver = ast[*function].receiver.as_ref();
            container = receiver.and_then(|receiver| receiver.type_name).map(name);
            (if ast[*function].has_self() { SymbolKind::METHOD } else { SymbolKind::FUNCTION }, Vec::new())
        }
        ItemKind::Macro { .. } => (SymbolKind::FUNCTION, Vec::new()),
        ItemKind::Variable(variable) if variable.binding == Binding::Const => {
            (SymbolKind::CONSTANT, Vec::new())
        }
        ItemKind::Variable(_) => (SymbolKind::VARIABLE, Vec::new()),
        ItemKind::Alias { .. } => (SymbolKind::TYPE_PARAMETER, Vec::new()),
        ItemKind::Struct { fields, .. } => {
            (SymbolKind::STRUCT, fields.iter().map(|field| member(field.name, SymbolKind::FIELD)).collect())
        }
        ItemKind::Enum { variants, .. } => (SymbolKind::ENUM, variants.iter().map(variant).collect()),
        ItemKind::Proto { methods, .. } => (
            SymbolKind::INTERFACE,
            methods.iter().map(|method| member(method.name, SymbolKind::METHOD)).collect(),
        ),
    };
    Some(Entry {
        name: name(item.name),
        kind,
        container,
        name_span: ast[item.name].span,
        span: item.span,
        members,
    })
}
