//! Builds the tree, once, filling the node register and resolving every lexical name in the same walk.
//!
//! The items of all modules are entered before any body is looked into. That alone is what makes the top level
//! independent of order, across cyclic imports too. A deferred body is walked later, in the same way, into a [`Branch`].

mod bodies;
mod errors;
mod items;
mod patterns;
mod signatures;

use std::mem::take;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BuiltIn, NodeId, ScopeId, ScopeKind, SymbolId, SymbolRegister, SymbolTable, SymbolTree};
use crate::diagnostic::{Diagnostic, Suggestions};
use crate::source::{FileId, Names, Span};
use crate::syntax::ast::{Ast, IdentId};
use crate::syntax::{ItemId, Module, ModuleId, Parsed, ParsedBody};

/// What each identifier of a syntax tree declares or refers to, indexed by its id. It is `None` for a member, which takes
/// a type to look up, and for a mistake that has been reported.
pub type Meanings = Vec<Option<SymbolId>>;
/// What is wrong with the names in the string literal at each place, should it turn out to be a format.
pub type FormatFaults = FxHashMap<Span, Vec<Diagnostic>>;

/// What the walk found out about the names in the files' trees.
#[derive(Debug, Default)]
pub struct Resolution {
    /// By file.
    pub meanings: Vec<Meanings>,
    /// Each `decl` of an item that its module also defines.
    pub restatements: Vec<(ItemId, SymbolId)>,
    pub format_faults: FormatFaults,
    pub module_scopes: Vec<ScopeId>,
}

/// The same for one deferred body, with the symbols that it declares.
#[derive(Debug)]
pub struct Branch {
    pub tree: SymbolTree,
    /// The node register, from the branch's first symbol on.
    pub nodes: Vec<NodeId>,
    pub meanings: Meanings,
    pub format_faults: FormatFaults,
}

pub struct SymbolTreeFactory<'a> {
    parsed: &'a Parsed,
    suggestions: &'a Suggestions,
    /// For a branch: the nodes of the trunk, and the scope of the function with that of its outermost locals.
    trunk: &'a SymbolRegister<NodeId>,
    function: Option<(ScopeId, ScopeId)>,
    module_scopes: &'a [ScopeId],
    tree: SymbolTree,
    nodes: Vec<NodeId>,
    found: Resolution,
    diagnostics: Vec<Diagnostic>,
    /// The syntax at hand. Its meanings are out of `found` meanwhile.
    file: FileId,
    ast: &'a Ast,
    meanings: Meanings,
    module: ModuleId,
    scope: ScopeId,
    /// The local whose value is being walked.
    declaring: Option<IdentId>,
    /// Those of the loops around the code at hand. They are in no scope's table, since no other name hides them.
    labels: Vec<SymbolId>,
}

impl<'a> SymbolTreeFactory<'a> {
    pub fn build(parsed: &Parsed) -> (SymbolTable<NodeId>, Resolution, Vec<Diagnostic>) {
        let (suggestions, no_trunk) = Default::default();
        let mut factory = SymbolTreeFactory::new(parsed, SymbolTree::default(), &no_trunk, &suggestions);
        factory.found.meanings = parsed.trees.iter().map(|ast| vec![None; ast.idents.len()]).collect();
        factory.meanings = take(&mut factory.found.meanings[factory.file.index()]);
        factory.enter_built_ins();
        let passes = [
            SymbolTreeFactory::enter_items,
            SymbolTreeFactory::share_built_in_exports,
            SymbolTreeFactory::enter_methods,
            SymbolTreeFactory::walk_items,
        ];
        for pass in passes {
            for (module, _) in parsed.modules.iter() {
                factory.module = module;
                pass(&mut factory);
            }
        }
        let SymbolTreeFactory { tree, nodes, mut found, diagnostics, file, meanings, .. } = factory;
        found.meanings[file.index()] = meanings;
        (SymbolTable { tree: Arc::new(tree), register: nodes.into_iter().collect() }, found, diagnostics)
    }

    /// Resolves the names in the deferred `body` of `function`, which is in `module`.
    pub fn branch(
        parsed: &'a Parsed,
        (nodes, resolution): (&'a SymbolTable<NodeId>, &'a Resolution),
        (function, module): (SymbolId, ModuleId),
        body: &'a ParsedBody,
        suggestions: &'a Suggestions,
    ) -> (Branch, Vec<Diagnostic>) {
        let mut tree = SymbolTree::branch(&nodes.tree);
        let head = tree[function].members.expect("a function has a scope");
        let scope = tree.open(ScopeKind::Block, head, body.ast[body.block].span);
        let mut factory = SymbolTreeFactory {
            function: Some((head, scope)),
            module_scopes: &resolution.module_scopes,
            ast: &body.ast,
            meanings: vec![None; body.ast.idents.len()],
            module,
            scope,
            ..SymbolTreeFactory::new(parsed, tree, &nodes.register, suggestions)
        };
        factory.outermost_block(body.block);
        let SymbolTreeFactory { tree, nodes, meanings, found, diagnostics, .. } = factory;
        (Branch { tree, nodes, meanings, format_faults: found.format_faults }, diagnostics)
    }

    fn new(
        parsed: &'a Parsed,
        tree: SymbolTree,
        trunk: &'a SymbolRegister<NodeId>,
        suggestions: &'a Suggestions,
    ) -> Self {
        let file = parsed.modules[Module::PRELUDE].file;
        SymbolTreeFactory {
            parsed,
            suggestions,
            trunk,
            function: None,
            module_scopes: &[],
            tree,
            nodes: Vec::new(),
            found: Resolution::default(),
            diagnostics: Vec::new(),
            file,
            ast: parsed.ast(file),
            meanings: Vec::new(),
            module: Module::PRELUDE,
            scope: SymbolTree::ROOT,
            declaring: None,
            labels: Vec::new(),
        }
    }

    /// Goes on in the syntax tree of `file`.
    fn turn_to(&mut self, file: FileId) {
        self.found.meanings[self.file.index()] = take(&mut self.meanings);
        self.meanings = take(&mut self.found.meanings[file.index()]);
        (self.file, self.ast) = (file, self.parsed.ast(file));
    }

    fn node(&self, symbol: SymbolId) -> NodeId {
        *self.trunk.get(symbol).unwrap_or_else(|| &self.nodes[symbol.index() - self.trunk.count()])
    }

    fn scope_of(&self, module: ModuleId) -> ScopeId {
        *self.module_scopes.get(module.index()).unwrap_or_else(|| &self.found.module_scopes[module.index()])
    }

    fn enter_built_ins(&mut self) {
        for &(built_in, spellings) in BuiltIn::ALL {
            let name = self.parsed.names.intern(spellings[0]);
            let symbol = self.tree.declare_hidden(SymbolTree::ROOT, name, Span::NONE);
            self.nodes.push(NodeId::BuiltIn(built_in));
            for spelling in spellings {
                self.tree.bind(SymbolTree::ROOT, self.parsed.names.intern(spelling), symbol);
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
        let head = self.function.filter(|&(_, outermost)| outermost == self.scope);
        if let Some(earlier) = head.and_then(|(head, _)| self.tree.lookup_in(head, name)).or(declared.clash) {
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
        self.nodes.push(node);
        self.meanings[ident.index()] = Some(symbol);
        symbol
    }

    /// Looks `ident` up from the current scope outwards.
    fn resolve(&mut self, ident: IdentId) -> Option<SymbolId> {
        let meaning = self.tree.lookup(self.scope, self.ast[ident].name);
        self.meanings[ident.index()] = meaning;
        if meaning.is_none() && !self.parsed.modules[self.module].incomplete {
            self.report_unknown(ident);
        }
        meaning
    }

    /// Looks `ident` up among the exports of the module that `import` names.
    fn resolve_export(&mut self, import: ItemId, ident: IdentId) -> Option<SymbolId> {
        let module = *self.parsed.imports.get(&import)?;
        let scope = self.scope_of(module);
        let found =
            self.tree.lookup_in(scope, self.ast[ident].name).filter(|&item| self.tree[item].scope == scope);
        if !found.is_some_and(|item| self.is_exported(item)) && !self.parsed.modules[module].incomplete {
            self.report_not_exported(module, ident, found);
        }
        self.meanings[ident.index()] = found;
        found
    }

    fn is_exported(&self, symbol: SymbolId) -> bool {
        matches!(self.node(symbol), NodeId::Item(item) if self.parsed[item].exported)
    }
}
