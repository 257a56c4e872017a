//! What one pass knows about each symbol.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use super::{NodeId, ScopeId, SymbolId, SymbolTree};
use crate::source::Name;

/// A dense table from [`SymbolId`] to `T`. It has one writer, and is dropped when its readers are done.
#[derive(Clone, Debug)]
pub struct SymbolRegister<T>(Vec<T>);

impl<T> SymbolRegister<T> {
    /// Gives `None` for a symbol of a branch.
    #[inline]
    pub fn get(&self, symbol: SymbolId) -> Option<&T> {
        self.0.get(symbol.index())
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (SymbolId, &T)> {
        self.0.iter().enumerate().map(|(index, entry)| (SymbolId::new(index), entry))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (SymbolId, &mut T)> {
        self.0.iter_mut().enumerate().map(|(index, entry)| (SymbolId::new(index), entry))
    }

    /// The size of the table itself, without what its entries point to.
    pub fn bytes(&self) -> usize {
        size_of_val(self.0.as_slice())
    }
}

impl<T> FromIterator<T> for SymbolRegister<T> {
    fn from_iter<I: IntoIterator<Item = T>>(entries: I) -> Self {
        SymbolRegister(Vec::from_iter(entries))
    }
}

impl<T> Default for SymbolRegister<T> {
    fn default() -> Self {
        SymbolRegister(Vec::new())
    }
}

impl<T> Index<SymbolId> for SymbolRegister<T> {
    type Output = T;

    fn index(&self, symbol: SymbolId) -> &T {
        &self.0[symbol.index()]
    }
}

impl<T> IndexMut<SymbolId> for SymbolRegister<T> {
    fn index_mut(&mut self, symbol: SymbolId) -> &mut T {
        &mut self.0[symbol.index()]
    }
}

/// The one shared tree, paired with one register.
#[derive(Clone, Debug)]
pub struct SymbolTable<T> {
    pub tree: Arc<SymbolTree>,
    pub register: SymbolRegister<T>,
}

impl<T> SymbolTable<T> {
    /// What `name` means in `scope`, with this table's entry for it.
    pub fn resolve(&self, scope: ScopeId, name: Name) -> Option<(SymbolId, &T)> {
        self.tree.lookup(scope, name).map(|symbol| (symbol, &self[symbol]))
    }

    /// The same for `owner.name`.
    pub fn resolve_member(&self, owner: SymbolId, name: Name) -> Option<(SymbolId, &T)> {
        self.tree.lookup_member(owner, name).map(|symbol| (symbol, &self[symbol]))
    }
}

impl<T> Index<SymbolId> for SymbolTable<T> {
    type Output = T;

    fn index(&self, symbol: SymbolId) -> &T {
        &self.register[symbol]
    }
}

impl<T> IndexMut<SymbolId> for SymbolTable<T> {
    fn index_mut(&mut self, symbol: SymbolId) -> &mut T {
        &mut self.register[symbol]
    }
}

/// Makes the table of a further pass by walking the node register, not the syntax tree.
///
/// ```
/// use std::sync::Arc;
/// use crowc::source::{Names, Span};
/// use crowc::symbols::*;
///
/// let answer = Names::default().intern("answer");
/// let mut tree = SymbolTree::default();
/// let id = tree.declare(SymbolTree::ROOT, answer, Span::NONE).id;
/// let register = SymbolRegister::from_iter([NodeId::Receiver]);
/// let nodes = SymbolTable { tree: Arc::new(tree), register };
///
/// let factory = SymbolTableFactory::new(&nodes);
/// let numbers = factory.derive(|_, _| 42);
/// let words = factory.derive(|_, _| "forty-two");
/// assert_eq!(numbers.resolve(SymbolTree::ROOT, answer), Some((id, &42)));
/// assert_eq!(words.resolve(SymbolTree::ROOT, answer), Some((id, &"forty-two")));
/// assert!(Arc::ptr_eq(&numbers.tree, &words.tree));
/// ```
pub struct SymbolTableFactory<'a> {
    nodes: &'a SymbolTable<NodeId>,
}

impl<'a> SymbolTableFactory<'a> {
    pub fn new(nodes: &'a SymbolTable<NodeId>) -> Self {
        SymbolTableFactory { nodes }
    }

    pub fn derive<T>(&self, mut entry: impl FnMut(SymbolId, NodeId) -> T) -> SymbolTable<T> {
        let entries = self.nodes.register.iter().map(|(symbol, &node)| entry(symbol, node)).collect();
        SymbolTable { tree: Arc::clone(&self.nodes.tree), register: entries }
    }
}
