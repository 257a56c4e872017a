//! Builds the tree, once, filling the node register and resolving every lexical name in the same walk.
//!
//! The items of all modules are entered before any body is looked into. That alone is what makes the top level
//! independent of order, across cyclic imports too.

mod bodies;
mod errors;
mod items;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BuiltIn, NodeId, ScopeId, ScopeKind, SymbolId, SymbolRegister, SymbolTable, SymbolTree};
use crate::diagnostic::Diagnostic;
use crate::source::{Id, Names, Span};
use crate::syntax::ast::{Ast, IdentId, ItemId, StringLiteral};
use crate::syntax::{ModuleId, Parsed};

/// The tree with its first register, and what the walk found out about each name.
#[derive(Debug)]
pub struct Symbols {
    pub nodes: SymbolTable<NodeId>,
    /// What each identifier declares or refers to, indexed by its id. It is `None` for a member, which takes a type
    /// to look up, and for a mistake that has been reported.
    pub meanings: Vec<Option<SymbolId>>,
    /// Each `decl` of an item that its module also defines.
    pub restatements: Vec<(ItemId, SymbolId)>,
    /// What is wrong with the names in a string literal, should it turn out to be a format.
    pub format_faults: FxHashMap<Id<StringLiteral>, Vec<Diagnostic>>,
}

pub struct SymbolTreeFactory<'a> {
    parsed: &'a Parsed,
    ast: &'a Ast,
    tree: SymbolTree,
    nodes: SymbolRegister<NodeId>,
    meanings: Vec<Option<SymbolId>>,
    module_scopes: Vec<ScopeId>,
    module: ModuleId,
    scope: ScopeId,
    restatements: Vec<(ItemId, SymbolId)>,
    format_faults: FxHashMap<Id<StringLiteral>, Vec<Diagnostic>>,
    diagnostics: Vec<Diagnostic>,
    suggestions_made: usize,
    /// The local whose value is being walked.
    declaring: Option<IdentId>,
    /// By name: the scope in which it was last declared or found, and what it meant there. Only `declare` may
    /// bind a name in a scope in which it has been looked up.
    recent: Vec<Option<(ScopeId, SymbolId)>>,
}

impl<'a> SymbolTreeFactory<'a> {
    pub fn build(parsed: &'a Parsed) -> (Symbols, Vec<Diagnostic>) {
        let mut factory = SymbolTreeFactory::new(parsed);
        factory.enter_built_ins();
        for pass in [Self::enter_items, Self::share_built_in_exports, Self::enter_methods, Self::walk_items] {
            for (module, _) in parsed.modules.iter() {
                factory.module = module;
                pass(&mut factory);
            }
        }
        let SymbolTreeFactory { tree, nodes, meanings, restatements, format_faults, diagnostics, .. } =
            factory;
        let nodes = SymbolTable { tree: Arc::new(tree), register: nodes };
        (Symbols { nodes, meanings, restatements, format_faults }, diagnostics)
    }

    fn new(parsed: &'a Parsed) -> Self {
        SymbolTreeFactory {
            parsed,
            ast: &parsed.ast,
            tree: SymbolTree::default(),
            nodes: SymbolRegister::default(),
            meanings: vec![None; parsed.ast.idents.len()],
            module_scopes: Vec::new(),
            module: ModuleId::new(0),
            scope: SymbolTree::ROOT,
            restatements: Vec::new(),
            format_faults: FxHashMap::default(),
            diagnostics: Vec::new(),
            suggestions_made: 0,
            declaring: None,
            recent: vec![None; parsed.names.count()],
        }
    }

    fn enter_built_ins(&mut self) {
        for &(built_in, spellings) in BuiltIn::ALL {
            // A spelling that no file uses has no name, and nothing will look it up.
            let names = spellings.iter().filter_map(|spelling| self.parsed.names.find(spelling));
            let name = names.clone().next().unwrap_or(Names::DISCARD);
            let symbol = self.tree.declare_hidden(SymbolTree::ROOT, name, Span::NONE);
            self.nodes.push(symbol, NodeId::BuiltIn(built_in));
            for name in names {
                self.tree.bind(SymbolTree::ROOT, name, symbol);
            }
            if built_in.has_methods() {
                self.open_members(symbol, ScopeKind::Type, Span::NONE);
            }
        }
    }

    fn open_members(&mut self, owner: SymbolId, kind: ScopeKind, span: Span) -> ScopeId {
        let scope = self.tree.open(kind, self.scope, span);
        self.tree.attach(owner, scope);
        scope
    }

    /// Runs `walk` with `scope` as the current one.
    fn within<T>(&mut self, scope: ScopeId, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = walk(self);
        self.scope = outer;
        result
    }

    /// Declares `ident` in the current scope.
    fn declare(&mut self, ident: IdentId, node: NodeId) -> SymbolId {
        let (name, span) = (self.ast[ident].name, self.ast[ident].span);
        if name == Names::DISCARD {
            return self.declare_hidden(ident, node);
        }
        let declared = self.tree.declare(self.scope, name, span);
        self.recent[name.index()] = declared.clash.is_none().then_some((self.scope, declared.id));
        if let Some(earlier) = declared.clash {
            self.diagnostics.push(errors::declared_twice(
                &self.parsed.names[name],
                span,
                self.tree[earlier].span,
            ));
            // What follows a second local was written with that one in mind.
            if matches!(node, NodeId::Local(_)) {
                self.tree.rebind(self.scope, name, declared.id);
            }
        }
        self.record(ident, declared.id, node)
    }

    fn declare_hidden(&mut self, ident: IdentId, node: NodeId) -> SymbolId {
        let symbol = self.tree.declare_hidden(self.scope, self.ast[ident].name, self.ast[ident].span);
        self.record(ident, symbol, node)
    }

    fn record(&mut self, ident: IdentId, symbol: SymbolId, node: NodeId) -> SymbolId {
        self.nodes.push(symbol, node);
        self.meanings[ident.index()] = Some(symbol);
        symbol
    }

    /// Looks `ident` up from the current scope outwards.
    #[inline(always)]
    fn resolve(&mut self, ident: IdentId) -> Option<SymbolId> {
        match self.recent[self.ast[ident].name.index()] {
            Some((scope, symbol)) if scope == self.scope => {
                Some(*self.meanings[ident.index()].insert(symbol))
            }
            _ => self.look_up(ident),
        }
    }

    fn look_up(&mut self, ident: IdentId) -> Option<SymbolId> {
        let name = self.ast[ident].name;
        let meaning = self.tree.lookup(self.scope, name);
        self.recent[name.index()] = meaning.map(|symbol| (self.scope, symbol));
        self.meanings[ident.index()] = meaning;
        if meaning.is_none() && !self.parsed.modules[self.module].incomplete {
            self.report_unknown(ident);
        }
        meaning
    }

    /// Looks `ident` up among the exports of the module that `import` names.
    fn resolve_export(&mut self, import: ItemId, ident: IdentId) -> Option<SymbolId> {
        let module = *self.parsed.imports.get(&import)?;
        let scope = self.module_scopes[module.index()];
        let found =
            self.tree.lookup_in(scope, self.ast[ident].name).filter(|&item| self.tree[item].scope == scope);
        if !found.is_some_and(|item| self.is_exported(item)) && !self.parsed.modules[module].incomplete {
            self.report_not_exported(module, ident, found);
        }
        self.meanings[ident.index()] = found;
        found
    }

    fn is_exported(&self, symbol: SymbolId) -> bool {
        matches!(self.nodes[symbol], NodeId::Item(item) if self.ast[item].exported)
    }
}
