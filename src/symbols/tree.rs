//! The nesting of scopes, and nothing else.

use std::ops::Index;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::{Arena, Few, Id, Name, Span};

pub type SymbolId = Id<Symbol>;
pub type ScopeId = Id<Scope>;

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    pub name: Name,
    /// Where the name is declared.
    pub span: Span,
    pub scope: ScopeId,
    /// The scope that a module, type, function or macro opens.
    pub members: Option<ScopeId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Program,
    Module,
    /// Fields or variants, and methods. It encloses no code, so a bare name never reaches it.
    Type,
    /// The type parameters of a struct, enum, alias or proto.
    Generics,
    /// The parameters and outermost block of a function, function literal or macro.
    Function,
    Block,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub kind: ScopeKind,
    pub parent: Option<ScopeId>,
    pub owner: Option<SymbolId>,
    pub span: Span,
    table: FxHashMap<Name, SymbolId>,
}

/// Scopes inside scopes, each a hash table from a name to a [`SymbolId`].
///
/// ```
/// use crowc::source::{Names, Span};
/// use crowc::symbols::{ScopeKind, SymbolTree};
///
/// let x = Names::default().intern("x");
/// let mut tree = SymbolTree::default();
/// let outer = tree.declare(SymbolTree::ROOT, x, Span::NONE).id;
/// let block = tree.open(ScopeKind::Block, SymbolTree::ROOT, Span::NONE);
/// assert_eq!(tree.lookup(block, x), Some(outer));
/// assert_eq!(tree.lookup_in(block, x), None);
///
/// let inner = tree.declare(block, x, Span::NONE).id;
/// assert_eq!(tree.lookup(block, x), Some(inner));
/// assert_eq!(tree.declare(block, x, Span::NONE).clash, Some(inner));
/// ```
#[derive(Clone, Debug)]
pub struct SymbolTree {
    /// Of a [branch](SymbolTree::branch): the tree that it grows from, whose ids its own follow.
    trunk: Option<Arc<SymbolTree>>,
    first_scope: usize,
    first_symbol: usize,
    scopes: Arena<Scope>,
    symbols: Arena<Symbol>,
}

/// A new symbol. If the name was taken, the earlier symbol keeps it and is the `clash`.
pub struct Declared {
    pub id: SymbolId,
    pub clash: Option<SymbolId>,
}

impl SymbolTree {
    pub const ROOT: ScopeId = ScopeId::new(0);

    /// The scopes of one body. It sees all of `trunk` and changes none of it, so any number can grow at once, and each
    /// is dropped when its body has been checked.
    pub fn branch(trunk: &Arc<SymbolTree>) -> SymbolTree {
        SymbolTree {
            trunk: Some(Arc::clone(trunk)),
            first_scope: trunk.scopes.len(),
            first_symbol: trunk.symbols.len(),
            scopes: Arena::new(),
            symbols: Arena::new(),
        }
    }

    pub fn open(&mut self, kind: ScopeKind, parent: ScopeId, span: Span) -> ScopeId {
        let scope = Scope { kind, parent: Some(parent), owner: None, span, table: FxHashMap::default() };
        ScopeId::new(self.first_scope + self.scopes.alloc(scope).index())
    }

    fn table(&mut self, scope: ScopeId) -> &mut FxHashMap<Name, SymbolId> {
        &mut self.scopes[ScopeId::new(scope.index() - self.first_scope)].table
    }

    /// Makes room for so many more names.
    pub fn reserve(&mut self, scope: ScopeId, names: usize) {
        self.table(scope).reserve(names);
    }

    /// Makes `scope` the one that holds the members of `owner`.
    pub fn attach(&mut self, owner: SymbolId, scope: ScopeId) {
        self.scopes[scope].owner = Some(owner);
        self.symbols[owner].members = Some(scope);
    }

    pub fn declare(&mut self, scope: ScopeId, name: Name, span: Span) -> Declared {
        let id = self.declare_hidden(scope, name, span);
        Declared { id, clash: self.bind(scope, name, id) }
    }

    /// A symbol that no lookup finds, such as `_`.
    pub fn declare_hidden(&mut self, scope: ScopeId, name: Name, span: Span) -> SymbolId {
        SymbolId::new(
            self.first_symbol + self.symbols.alloc(Symbol { name, span, scope, members: None }).index(),
        )
    }

    /// Lets `name` in `scope` mean `symbol`, unless it already means another, which is returned.
    pub fn bind(&mut self, scope: ScopeId, name: Name, symbol: SymbolId) -> Option<SymbolId> {
        Some(*self.table(scope).entry(name).or_insert(symbol)).filter(|&holder| holder != symbol)
    }

    /// Lets `name` in `scope` mean `symbol` from now on.
    pub fn rebind(&mut self, scope: ScopeId, name: Name, symbol: SymbolId) {
        self.table(scope).insert(name, symbol);
    }

    /// What `name` means in this very scope.
    #[inline]
    pub fn lookup_in(&self, scope: ScopeId, name: Name) -> Option<SymbolId> {
        self[scope].table.get(&name).copied()
    }

    /// What `name` means in this scope or the nearest one around it.
    #[inline]
    pub fn lookup(&self, scope: ScopeId, name: Name) -> Option<SymbolId> {
        let mut around = &self[scope];
        loop {
            match around.table.get(&name) {
                None => around = &self[around.parent?],
                found => return found.copied(),
            }
        }
    }

    /// What `owner.name` means.
    pub fn lookup_member(&self, owner: SymbolId, name: Name) -> Option<SymbolId> {
        self.lookup_in(self[owner].members?, name)
    }

    /// `scope` and those around it, innermost first.
    #[inline]
    pub fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The innermost scope whose text holds `span`, which answers "which scope is this node in".
    pub fn scope_at(&self, span: Span) -> ScopeId {
        let around =
            self.scopes().filter(|(_, scope)| scope.kind != ScopeKind::Type && scope.span.contains(span));
        around.max_by_key(|&(id, scope)| (scope.span.start, id)).map_or(Self::ROOT, |(id, _)| id)
    }

    /// What a lookup in this very scope can find, in no particular order.
    pub fn symbols_in(&self, scope: ScopeId) -> impl ExactSizeIterator<Item = SymbolId> {
        self[scope].table.values().copied()
    }

    /// What the scope that `owner` opens has in it, in the order of declaration.
    pub fn members_of(&self, owner: SymbolId) -> Few<SymbolId> {
        let mut members = Few::from_iter(self[owner].members.into_iter().flat_map(|it| self.symbols_in(it)));
        members.sort_unstable();
        members
    }

    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        self.symbols.iter()
    }

    pub fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        self.scopes.iter()
    }

    pub fn bytes(&self) -> usize {
        let slots: usize = self.scopes().map(|(_, scope)| scope.table.capacity()).sum();
        self.scopes.len() * size_of::<Scope>()
            + self.symbols.len() * size_of::<Symbol>()
            + slots * (size_of::<(Name, SymbolId)>() + 1)
    }
}

impl Default for SymbolTree {
    fn default() -> SymbolTree {
        let mut scopes = Arena::new();
        let table = FxHashMap::default();
        scopes.alloc(Scope { kind: ScopeKind::Program, parent: None, owner: None, span: Span::NONE, table });
        SymbolTree { trunk: None, first_scope: 0, first_symbol: 0, scopes, symbols: Arena::new() }
    }
}

impl Index<ScopeId> for SymbolTree {
    type Output = Scope;

    #[inline]
    fn index(&self, scope: ScopeId) -> &Scope {
        let tree = self.trunk.as_deref().filter(|_| scope.index() < self.first_scope).unwrap_or(self);
        &tree.scopes[ScopeId::new(scope.index() - tree.first_scope)]
    }
}

impl Index<SymbolId> for SymbolTree {
    type Output = Symbol;

    #[inline]
    fn index(&self, symbol: SymbolId) -> &Symbol {
        let tree = self.trunk.as_deref().filter(|_| symbol.index() < self.first_symbol).unwrap_or(self);
        &tree.symbols[SymbolId::new(symbol.index() - tree.first_symbol)]
    }
}
