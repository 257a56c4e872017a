//! Enters the names that modules and types declare.

use super::{SymbolTreeFactory, errors};
use crate::source::Names;
use crate::symbols::{BuiltIn, NodeId, ScopeKind, SymbolId, SymbolTree};
use crate::syntax::ast::{ExprKind, IdentId, ItemKind, Receiver, Variant};
use crate::syntax::{ItemId, Module};

impl<'a> SymbolTreeFactory<'a> {
    pub(super) fn enter_items(&mut self) {
        let module = &self.parsed.modules[self.module];
        let symbol = self.tree.declare_hidden(SymbolTree::ROOT, module.name, module.name_span);
        self.nodes.push(NodeId::Module(self.module));
        let scope = self.open_members(symbol, ScopeKind::Module, self.parsed.sources[module.file].span());
        self.found.module_scopes.push(scope);
        for item in self.definitions_then_decls() {
            if self.receiver(item).is_none() {
                self.within(scope, |this| this.enter_item(item));
            }
        }
    }

    /// The prelude's exports go around all modules, and those of `#include <…>` into the one that asks for them.
    /// Either way a program may declare the same names again.
    pub(super) fn share_built_in_exports(&mut self) {
        let own = self.scope_of(self.module);
        let opened = self.parsed.modules[self.module].opened.iter().map(|&from| (self.scope_of(from), own));
        let prelude = (self.module == Module::PRELUDE).then_some((own, SymbolTree::ROOT));
        for (from, into) in opened.chain(prelude).collect::<Vec<_>>() {
            for symbol in
                self.tree.symbols_in(from).filter(|&symbol| self.is_exported(symbol)).collect::<Vec<_>>()
            {
                self.tree.bind(into, self.tree[symbol].name, symbol);
            }
        }
    }

    pub(super) fn enter_methods(&mut self) {
        let scope = self.scope_of(self.module);
        for item in self.definitions_then_decls() {
            let Some(receiver) = self.receiver(item) else { continue };
            self.turn_to(item.file);
            self.within(scope, |this| {
                match this.receiver_type(receiver).and_then(|ty| this.tree[ty].members) {
                    Some(members) => this.within(members, |this| this.enter_item(item)),
                    None => drop(this.declare_hidden(this.parsed[item].name, NodeId::Item(item))),
                }
            });
        }
    }

    /// A `decl` comes last so that it can find the definition which it restates.
    fn definitions_then_decls(&self) -> impl Iterator<Item = ItemId> + use<'a> {
        let (parsed, items) = (self.parsed, self.parsed.modules[self.module].items.iter().copied());
        items
            .clone()
            .filter(move |&item| !parsed[item].is_decl)
            .chain(items.filter(move |&item| parsed[item].is_decl))
    }

    fn receiver(&self, item: ItemId) -> Option<&'a Receiver> {
        match self.parsed[item].kind {
            ItemKind::Function(function) => self.parsed.ast(item.file)[function].receiver.as_deref(),
            _ => None,
        }
    }

    fn enter_item(&mut self, id: ItemId) {
        self.turn_to(id.file);
        let item = &self.parsed[id];
        let ident = self.ast[item.name];
        let earlier = self.tree.lookup_in(self.scope, ident.name);
        if let Some(earlier) = earlier.filter(|&earlier| self.repeats(id, earlier)) {
            self.meanings[item.name.index()] = Some(earlier);
            self.found.restatements.extend(item.is_decl.then_some((id, earlier)));
            return;
        }
        if ident.name == Names::DISCARD && !matches!(item.kind, ItemKind::Error | ItemKind::Import { .. }) {
            self.diagnostics.push(errors::nameless_item(ident.span));
        }
        let symbol = self.declare(item.name, NodeId::Item(id));
        let members: Vec<IdentId> = match &item.kind {
            ItemKind::Struct { fields, .. } => fields.iter().map(|field| field.name).collect(),
            ItemKind::Enum { variants, .. } => variants.iter().map(|variant| variant.name).collect(),
            ItemKind::Proto { methods, .. } => methods.iter().map(|method| method.name).collect(),
            _ => return,
        };
        let scope = self.open_members(symbol, ScopeKind::Type, item.span);
        for (index, member) in members.into_iter().enumerate() {
            let member = self.within(scope, |this| this.declare(member, NodeId::Member(id, index as u32)));
            if let ItemKind::Enum { variants, .. } = &item.kind {
                self.enter_payload(member, &variants[index]);
            }
        }
    }

    fn enter_payload(&mut self, symbol: SymbolId, variant: &Variant) {
        for (position, &part) in (0..).zip(&self.ast[variant.payload]) {
            let (Some(name), _) = self.ast.label_of(part) else { continue };
            let scope = self.tree[symbol].members;
            let scope =
                scope.unwrap_or_else(|| self.open_members(symbol, ScopeKind::Type, self.ast[part].span));
            self.within(scope, |this| this.declare(name, NodeId::PayloadPart(position)));
        }
    }

    /// Whether `item` only says again what `earlier` is. Included files may well import the same module.
    fn repeats(&self, item: ItemId, earlier: SymbolId) -> bool {
        let NodeId::Item(earlier) = self.node(earlier) else { return false };
        let target = |import| self.parsed.imports.get(&import);
        let is_header = |item: ItemId| matches!(self.parsed[item].kind, ItemKind::Header { .. });
        self.parsed[item].is_decl
            || is_header(item) && is_header(earlier)
            || target(item).is_some() && target(item) == target(earlier)
    }

    fn receiver_type(&mut self, receiver: &Receiver) -> Option<SymbolId> {
        let named = match receiver.type_name {
            Some(name) => self.resolve(name)?,
            None => BuiltIn::List.symbol(),
        };
        let ty =
            std::iter::successors(Some(named), |&alias| self.renamed_by(alias)).take(ALIAS_STEPS).last()?;
        let problem = match self.node(ty) {
            NodeId::BuiltIn(ty) if ty.has_methods() && self.parsed.modules[self.module].built_in => {
                return Some(ty.symbol());
            }
            NodeId::Item(item) => match self.parsed[item].kind {
                ItemKind::Error => return None,
                ItemKind::Struct { .. } | ItemKind::Enum { .. } if self.tree[ty].scope == self.scope => {
                    return Some(ty);
                }
                ItemKind::Struct { .. } | ItemKind::Enum { .. } => "this type belongs to another module",
                _ => "this is not a struct or an enum",
            },
            _ => "this type is built in",
        };
        self.diagnostics.push(errors::bad_receiver(receiver.span, problem));
        None
    }

    /// For `alias A = B`, the symbol of `B`.
    fn renamed_by(&self, alias: SymbolId) -> Option<SymbolId> {
        let NodeId::Item(item) = self.node(alias) else { return None };
        let ItemKind::Alias { ty, ref generics } = self.parsed[item].kind else { return None };
        let ast = self.parsed.ast(item.file);
        let ExprKind::Name(target) = ast[ty].kind else { return None };
        self.tree.lookup(self.tree[alias].scope, ast[target].name).filter(|_| generics.is_empty())
    }
}

/// Ends the walk round a cycle of aliases, which the checker reports.
const ALIAS_STEPS: usize = 200;
