//! Completion. The word at the cursor is replaced by one that no program uses, and the checker says where it looked
//! for that: in a type, in a module or in the scopes around.

use std::collections::BTreeMap;

use lsp_types::{CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse};

use super::analysis::Analysis;
use super::client::Client;
use super::files::key_of;
use super::repair::{self, Repaired};
use super::workspace::Workspace;
use super::{describe, imported, typed};
use crate::check::ATTRIBUTES;
use crate::source::{FileId, Span};
use crate::symbols::{BuiltIn, NodeId, ScopeKind, SymbolId};
use crate::syntax::ModuleId;
use crate::syntax::ast::{ExprId, ExprKind, IdentId, PatternId, PatternKind, StmtKind};
use crate::syntax::token::TokenKind;
use crate::types::{Instance, SymbolKind, Type, TypeId, Types};

/// Where in the syntax tree a name is being written.
#[derive(Clone, Copy)]
enum Context {
    Bare,
    /// After a value, or after the name of a type or an import, which is given.
    Member(Option<SymbolId>),
    /// After a dot that stands for the expected type.
    Dotted,
    VariantPattern,
    /// In a struct's literal or pattern.
    FieldName,
    Label,
}

pub fn complete(workspace: &Workspace, params: CompletionParams) -> Option<CompletionResponse> {
    let at = params.text_document_position;
    let Repaired { analysis, cursor: word, in_literal } =
        repair::with_blank_word(workspace, &key_of(&at.text_document.uri), at.position)?;
    let file = analysis.parsed.sources.file_at(word.start);
    let ast = analysis.parsed.ast(file);
    let ident = ast.idents.iter().find(|(_, ident)| ident.span == word).map(|(id, _)| id);
    let completer = Completer {
        client: &workspace.client,
        analysis: &analysis,
        word,
        module: module_at(&analysis, file)?,
    };
    let is_after_dot = params.context.is_some_and(|context| context.trigger_character.is_some());
    let mut items: Vec<CompletionItem> = match ident.map(|ident| (ident, context(&analysis, file, ident))) {
        None if in_literal => Vec::new(),
        // The dot was that of a range or a number.
        None | Some((_, Context::Bare)) if is_after_dot => Vec::new(),
        None if analysis.text(Span::new(analysis.parsed.sources[file].start, word.start)).ends_with("[[") => {
            ATTRIBUTES.iter().map(|name| plain(name, CompletionItemKind::KEYWORD)).collect()
        }
        None => {
            TokenKind::KEYWORDS.iter().map(|keyword| plain(keyword, CompletionItemKind::KEYWORD)).collect()
        }
        Some((ident, Context::Bare)) if analysis.checked.meaning(file, ident).is_some() => Vec::new(),
        Some((_, Context::Bare)) => completer.names(),
        Some((_, context)) => completer.members(context),
    };
    if let Some(part) = ident.filter(|_| !is_after_dot).and_then(|ident| payload_part(&analysis, file, ident))
    {
        let label = format!("{}:", analysis.name(part));
        items.insert(0, CompletionItem { label, sort_text: Some(String::new()), ..completer.item(part) });
    }
    if let Some(mention) = imported::mention_at(&analysis, word.start) {
        items.extend(imported::completions(workspace, &analysis, &mention));
    }
    for kind in items.iter_mut().filter_map(|item| item.kind.as_mut()) {
        *kind = workspace.client.completion_kind(*kind);
    }
    Some(CompletionResponse::Array(items))
}

fn module_at(analysis: &Analysis, file: FileId) -> Option<ModuleId> {
    let mut modules = analysis.parsed.modules.iter();
    let found =
        modules.find(|(_, module)| module.file == file || module.items.iter().any(|item| item.file == file));
    found.map(|(id, _)| id)
}

fn context(analysis: &Analysis, file: FileId, ident: IdentId) -> Context {
    let ast = analysis.parsed.ast(file);
    let named = |mut expr: ExprId| loop {
        match ast[expr].kind {
            ExprKind::Name(name) | ExprKind::Member { name, .. } => {
                return analysis.checked.meaning(file, name);
            }
            ExprKind::Index { base, .. } => expr = base,
            _ => return None,
        }
    };
    let in_expr = ast.exprs.iter().find_map(|(_, expr)| match expr.kind {
        ExprKind::Member { base, name } if name == ident => Some(Context::Member(named(base))),
        ExprKind::Dotted(name) if name == ident => Some(Context::Dotted),
        ExprKind::Struct { fields, .. }
            if ast[fields].iter().any(|field| ast[field.name].span == ast[ident].span) =>
        {
            Some(Context::FieldName)
        }
        _ => None,
    });
    let is_field = |&field: &PatternId| matches!(ast[field].kind, PatternKind::Labelled { name, .. } if ast[name].span == ast[ident].span);
    let in_pattern = ast.patterns.iter().filter_map(|(_, pattern)| match pattern.kind {
        PatternKind::Variant { name, .. } if name == ident => Some(Context::VariantPattern),
        PatternKind::Struct { fields, .. } if ast[fields].iter().any(is_field) => Some(Context::FieldName),
        _ => None,
    });
    let in_jump = ast.stmts.iter().filter_map(|(_, stmt)| match stmt.kind {
        StmtKind::Break(label) | StmtKind::Continue(label) if label == Some(ident) => Some(Context::Label),
        _ => None,
    });
    in_expr.into_iter().chain(in_pattern).chain(in_jump).next().unwrap_or(Context::Bare)
}

/// The named part of a variant's payload whose value or pattern is just `ident`.
fn payload_part(analysis: &Analysis, file: FileId, ident: IdentId) -> Option<SymbolId> {
    let ast = analysis.parsed.ast(file);
    let word = ast[ident].span;
    let in_values = ast.exprs.iter().filter_map(|(_, expr)| match expr.kind {
        ExprKind::Call { callee, args } => match ast[callee].kind {
            ExprKind::Dotted(name) | ExprKind::Member { name, .. } => {
                Some((name, ast[args].iter().position(|&arg| ast[arg].span == word)?))
            }
            _ => None,
        },
        _ => None,
    });
    let in_patterns = ast.patterns.iter().filter_map(|(_, pattern)| match pattern.kind {
        PatternKind::Variant { name, payload, .. } => {
            Some((name, ast[payload?].iter().position(|&part| ast[part].span == word)?))
        }
        _ => None,
    });
    let (name, position) = in_values.chain(in_patterns).next()?;
    let model = &analysis.checked.model;
    let variant = analysis
        .occurrences_in(ast[name].span)
        .first()
        .map(|found| found.symbol)
        .filter(|&it| model.symbols[it].kind == SymbolKind::Variant)?;
    model.payload_names(variant).get(position).copied()
}

struct Completer<'a> {
    client: &'a Client,
    analysis: &'a Analysis,
    word: Span,
    module: ModuleId,
}

impl Completer<'_> {
    /// What is in scope, the nearest first.
    fn names(&self) -> Vec<CompletionItem> {
        let (analysis, tree) = (self.analysis, &self.analysis.checked.nodes.tree);
        let is_own = |owner: SymbolId| analysis.checked.nodes[owner] == NodeId::Module(self.module);
        let own = tree.scopes().find(|(_, scope)| scope.owner.is_some_and(is_own)).map(|(id, _)| id);
        let inner = tree
            .ancestors(tree.scope_at(self.word))
            .take_while(|&scope| !matches!(tree[scope].kind, ScopeKind::Module | ScopeKind::Program));
        let mut found = BTreeMap::new();
        for (distance, scope) in inner.chain(own.into_iter().flat_map(|own| tree.ancestors(own))).enumerate()
        {
            for symbol in tree.symbols_in(scope).filter(|&symbol| self.is_declared_by_now(symbol)) {
                let sort_text = || Some(format!("{distance:03}{}", analysis.name(symbol)));
                found
                    .entry(analysis.name(symbol))
                    .or_insert_with(|| CompletionItem { sort_text: sort_text(), ..self.item(symbol) });
            }
        }
        // A built-in type may have a second spelling.
        for &(built_in, spellings) in BuiltIn::ALL.iter().filter(|&&(built_in, _)| built_in != BuiltIn::List)
        {
            for &spelling in spellings {
                found.entry(spelling).or_insert_with(|| plain(spelling, self.kind(built_in.symbol())));
            }
        }
        for &keyword in TokenKind::KEYWORDS.iter().filter(|&&keyword| keyword != "self") {
            found.entry(keyword).or_insert_with(|| plain(keyword, CompletionItemKind::KEYWORD));
        }
        found.into_values().collect()
    }

    fn is_declared_by_now(&self, symbol: SymbolId) -> bool {
        match self.analysis.checked.nodes[symbol] {
            NodeId::Local(stmt) => self.analysis.ast_of(symbol)[stmt].span.end < self.word.start,
            _ => true,
        }
    }

    fn members(&self, context: Context) -> Vec<CompletionItem> {
        use SymbolKind::*;
        let (analysis, model) = (self.analysis, &self.analysis.checked.model);
        let searched = analysis.checked.missing_members.iter().find(|&&(missing, _)| missing == self.word);
        let of_searched =
            |kinds: &[SymbolKind]| searched.map_or(Vec::new(), |&(_, ty)| self.members_of(ty, kinds));
        let symbols = match context {
            Context::Member(base) => match base.map(|base| (base, model.symbols[base].kind)) {
                Some((base, Import)) => self.exports(base),
                Some((base, Struct | Enum | Alias | BuiltInType)) => {
                    return self.statics(model.symbols[base].ty);
                }
                _ => match searched.map_or(&[][..], |&(_, ty)| typed::tuple_parts(analysis, ty)) {
                    [] => of_searched(&[Field, Method, Requirement]),
                    parts => return self.numbered(parts),
                },
            },
            Context::FieldName => of_searched(&[Field]),
            Context::Dotted => of_searched(&[Variant, Function]),
            Context::Label => self.labels(),
            Context::VariantPattern | Context::Bare => of_searched(&[Variant]),
        };
        self.items(symbols)
    }

    fn numbered(&self, parts: &[TypeId]) -> Vec<CompletionItem> {
        let item = |(number, &ty): (usize, &TypeId)| CompletionItem {
            detail: Some(describe::show(self.analysis, ty)),
            ..plain(&number.to_string(), CompletionItemKind::FIELD)
        };
        parts.iter().enumerate().map(item).collect()
    }

    /// Those of the loops around the word.
    fn labels(&self) -> Vec<SymbolId> {
        let file = self.analysis.parsed.sources.file_at(self.word.start);
        let ast = self.analysis.parsed.ast(file);
        let labels = ast.stmts.iter().filter_map(|(_, stmt)| match stmt.kind {
            StmtKind::Loop { label, body, .. } if ast[body].span.contains(self.word) => label,
            _ => None,
        });
        labels.filter_map(|label| self.analysis.checked.meaning(file, label)).collect()
    }

    /// What may follow the name of a type.
    fn statics(&self, ty: TypeId) -> Vec<CompletionItem> {
        let mut items = self.items(self.members_of(ty, &[SymbolKind::Variant, SymbolKind::Function]));
        if Type::is_int(ty) {
            items.extend(["MAX", "MIN"].map(|name| plain(name, CompletionItemKind::CONSTANT)));
        } else if self.analysis.checked.model.is_plain_enum(ty) {
            items.push(plain("from_int", CompletionItemKind::FUNCTION));
        }
        items
    }

    fn members_of(&self, ty: TypeId, kinds: &[SymbolKind]) -> Vec<SymbolId> {
        let model = &self.analysis.checked.model;
        let tree = &model.symbols.tree;
        let owners: Vec<SymbolId> = match model.types.get(ty) {
            Type::Pointer(target) if !matches!(model.types.get(target), Type::Pointer(_)) => {
                return self.members_of(target, kinds);
            }
            Type::Param(param, _) => model.protos_of(param).filter_map(|proto| model.owner(proto)).collect(),
            _ => model.owner(ty).into_iter().collect(),
        };
        let is_offered = |&member: &SymbolId| {
            let data = &model.symbols[member];
            kinds.contains(&data.kind)
                && !self.analysis.is_operator(member)
                && !(data.kind == SymbolKind::Method
                    && model.is_drop(Instance { symbol: member, args: Types::NONE }))
                && (data.module == self.module || !self.analysis.name(member).starts_with('_'))
                && (data.kind != SymbolKind::Method || model.method(ty, tree[member].name).is_some())
        };
        owners
            .into_iter()
            .filter_map(|owner| tree[owner].members)
            .flat_map(|scope| tree.symbols_in(scope))
            .filter(is_offered)
            .collect()
    }

    fn exports(&self, import: SymbolId) -> Vec<SymbolId> {
        let (parsed, checked) = (&self.analysis.parsed, &self.analysis.checked);
        let NodeId::Item(item) = checked.nodes[import] else { return Vec::new() };
        let items = parsed.imports.get(&item).into_iter().flat_map(|&module| &parsed.modules[module].items);
        let exported = items.filter(|&&item| parsed[item].exported);
        let symbols = exported.filter_map(|&item| checked.meaning(item.file, parsed[item].name));
        let tree = &checked.nodes.tree;
        symbols.filter(|&symbol| tree[tree[symbol].scope].kind != ScopeKind::Type).collect()
    }

    fn items(&self, mut symbols: Vec<SymbolId>) -> Vec<CompletionItem> {
        symbols.sort_by_key(|&symbol| self.analysis.name(symbol));
        symbols.dedup();
        symbols.into_iter().map(|symbol| self.item(symbol)).collect()
    }

    fn item(&self, symbol: SymbolId) -> CompletionItem {
        let doc = describe::documentation(self.analysis, symbol);
        CompletionItem {
            detail: describe::declaration(self.analysis, symbol)
                .lines()
                .next()
                .map(|line| line.trim_end_matches([' ', '{']).to_owned()),
            documentation: doc.map(|doc| self.client.completion_documentation(doc)),
            ..plain(self.analysis.name(symbol), self.kind(symbol))
        }
    }

    fn kind(&self, symbol: SymbolId) -> CompletionItemKind {
        use SymbolKind::*;
        match self.analysis.checked.model.symbols[symbol].kind {
            Module | Import | Headers => CompletionItemKind::MODULE,
            BuiltInType | Alias | Struct => CompletionItemKind::STRUCT,
            Enum => CompletionItemKind::ENUM,
            Proto | BuiltInBound => CompletionItemKind::INTERFACE,
            TypeParam => CompletionItemKind::TYPE_PARAMETER,
            Field | PayloadPart => CompletionItemKind::FIELD,
            Variant => CompletionItemKind::ENUM_MEMBER,
            Function | BuiltInFunction | Macro => CompletionItemKind::FUNCTION,
            Method | Requirement => CompletionItemKind::METHOD,
            Constant => CompletionItemKind::CONSTANT,
            Global | Param | Local | Label | MacroParam | Invalid => CompletionItemKind::VARIABLE,
        }
    }
}

fn plain(label: &str, kind: CompletionItemKind) -> CompletionItem {
    CompletionItem { label: label.to_owned(), kind: Some(kind), ..Default::default() }
}
