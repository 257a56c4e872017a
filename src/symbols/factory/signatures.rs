//! Walks what each item says of itself: its type parameters, types and parameters.

use super::SymbolTreeFactory;
use crate::source::{Names, Span};
use crate::symbols::{BuiltIn, NodeId, ScopeKind, SymbolId};
use crate::syntax::ItemId;
use crate::syntax::ast::*;

impl SymbolTreeFactory<'_> {
    pub(super) fn walk_items(&mut self) {
        let scope = self.scope_of(self.module);
        for &item in &self.parsed.modules[self.module].items {
            self.within(scope, |this| this.item(item));
        }
    }

    fn item(&mut self, id: ItemId) {
        self.turn_to(id.file);
        let item = &self.parsed[id];
        let own = self.meanings[item.name.index()].filter(|&symbol| self.node(symbol) == NodeId::Item(id));
        match &item.kind {
            ItemKind::Error | ItemKind::Import { .. } | ItemKind::Header { .. } => {}
            ItemKind::Variable(variable) => self.each([variable.ty, variable.value]),
            ItemKind::Function(function) => {
                self.open_function(own, item.span);
                self.named_function(id, &self.ast[*function]);
            }
            ItemKind::Struct { generics, fields, .. } => {
                self.open_generics(id, generics);
                fields.iter().for_each(|field| self.each([Some(field.ty), field.default]));
            }
            ItemKind::Enum { generics, repr, variants, .. } => {
                self.open_generics(id, generics);
                self.each([*repr]);
                for variant in variants {
                    self.exprs(variant.payload);
                    self.each([variant.value]);
                }
            }
            ItemKind::Alias { generics, ty } => {
                self.open_generics(id, generics);
                self.expr(*ty);
            }
            ItemKind::Proto { generics, methods, .. } => {
                self.open_generics(id, generics);
                self.declare_self_type(id, generics.len());
                for method in methods {
                    self.within(self.scope, |this| {
                        this.open_function(
                            this.meanings[method.name.index()],
                            this.ast[method.function].span,
                        );
                        this.named_function(id, &this.ast[method.function]);
                    });
                }
            }
            ItemKind::Macro { params, body } => {
                self.open_function(own, item.span);
                for (index, &param) in params.iter().enumerate() {
                    self.declare(param, NodeId::MacroParam(index as u32));
                }
                self.possible_format(*body);
                self.expr(*body);
            }
        }
    }

    pub(super) fn open(&mut self, kind: ScopeKind, span: Span) {
        self.scope = self.tree.open(kind, self.scope, span);
    }

    pub(super) fn open_function(&mut self, owner: Option<SymbolId>, span: Span) {
        self.open(ScopeKind::Function, span);
        if let Some(owner) = owner {
            self.tree.attach(owner, self.scope);
        }
    }

    fn open_generics(&mut self, item: ItemId, generics: &[Generic]) {
        if !generics.is_empty() {
            self.open(ScopeKind::Generics, self.parsed[item].span);
            self.generics(item, generics.iter());
        }
    }

    /// A parameter may have the name of its bound, and the arguments of a bound may be any of the parameters.
    fn generics<'g>(&mut self, item: ItemId, generics: impl Iterator<Item = &'g Generic>) {
        let mut arguments = Vec::new();
        for (index, generic) in generics.enumerate() {
            for &bound in &generic.bounds {
                match self.ast[bound].kind {
                    ExprKind::Index { base, args } => {
                        self.expr(base);
                        arguments.push(args);
                    }
                    _ => self.expr(bound),
                }
            }
            self.declare(generic.name, NodeId::Generic(item, index as u32));
        }
        arguments.into_iter().for_each(|args| self.exprs(args));
    }

    /// Gives a proto that mentions `Self` one more type parameter, unless there is a type of that name.
    fn declare_self_type(&mut self, proto: ItemId, position: usize) {
        let Some(name) = self.parsed.names.find("Self") else { return };
        let is_type = |symbol| match self.node(symbol) {
            NodeId::Item(item) => !matches!(
                self.parsed[item].kind,
                ItemKind::Function(_) | ItemKind::Variable(_) | ItemKind::Macro { .. }
            ),
            _ => true,
        };
        let mut idents = self.parsed[proto].idents.clone().map(|index| IdentId::new(index as usize));
        let mention =
            idents.find(|&ident| self.ast[ident].name == name && self.meanings[ident.index()].is_none());
        if let Some(mention) = mention.filter(|_| !self.tree.lookup(self.scope, name).is_some_and(is_type)) {
            self.open(ScopeKind::Generics, self.parsed[proto].span);
            self.declare(mention, NodeId::Generic(proto, position as u32));
        }
    }

    fn named_function(&mut self, item: ItemId, function: &Function) {
        let mut inherited = function.receiver.as_ref().map_or(&[][..], |receiver| &receiver.generics);
        if let (Some(Receiver { type_name: None, .. }), [element]) = (function.receiver.as_deref(), inherited)
            && self.tree.lookup(self.scope, self.ast[element.name].name) == Some(BuiltIn::Str.symbol())
        {
            // The library's `([str])` declares nothing.
            self.resolve(element.name);
            inherited = &[];
        }
        self.generics(item, inherited.iter().chain(&function.generics));
        if let Some(receiver) = function.receiver.as_ref().filter(|receiver| receiver.has_self) {
            self.tree.declare(self.scope, Names::SELF, receiver.span);
            self.nodes.push(NodeId::Receiver);
        }
        self.function(function);
    }

    pub(super) fn function(&mut self, function: &Function) {
        // All types come first, so that a parameter may have the name of one.
        function.params.iter().for_each(|param| self.each([param.ty]));
        self.each([function.result]);
        for param in &function.params {
            self.declare(param.name, NodeId::Param(param.name));
        }
        function.body.into_iter().for_each(|body| self.outermost_block(body));
    }
}
