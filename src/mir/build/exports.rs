//! What a library needs beside its exported functions, so that C++ and Rust can use all that it exports.

use rustc_hash::FxHashSet;

use super::lowering::Source;
use super::{Builder, Goal};
use crate::mir::{Function, Site};
use crate::symbols::SymbolId;
use crate::types::{Detail, Instance, SymbolKind, Type, TypeId, Types, body as checked};

impl Builder<'_> {
    pub(super) fn is_library(&self) -> bool {
        self.goal == Goal::Library || (self.goal == Goal::Program && self.main.is_none())
    }

    pub(super) fn declare_exports(&mut self, items: &[SymbolId]) {
        if !self.is_library() {
            return;
        }
        let mut mentioned = Vec::new();
        for &symbol in items {
            let data = &self.model.symbols[symbol];
            if !(data.exported && self.program[data.module].is_root) {
                continue;
            }
            match (data.kind, &data.detail) {
                (SymbolKind::Constant | SymbolKind::Global, _) => {
                    mentioned.extend(self.define_getter(symbol))
                }
                (SymbolKind::Struct | SymbolKind::Enum, _) => mentioned.push(data.ty),
                (_, Detail::Function(signature)) => {
                    mentioned.extend(signature.params.iter().chain([&signature.result]))
                }
                _ => {}
            }
        }
        self.export_map_methods(mentioned);
    }

    /// Defines a function that gives the value of a constant or global, and gives the type of that value.
    fn define_getter(&mut self, symbol: SymbolId) -> Option<TypeId> {
        let (model, data) = (self.model, &self.model.symbols[symbol]);
        let literal = self.literal_of(symbol);
        let ty = literal.map_or(data.ty, |(_, ty)| ty);
        if data.kind == SymbolKind::Constant && !self.values.contains_key(&symbol) {
            return None;
        }
        let (name, result) = (format!("get_{}", self.name_of(symbol)), self.ty(ty));
        let site = Site::offset(model.symbols.tree[symbol].span.start);
        let blank = self.blank(&name, data.module, &[], result);
        let getter =
            self.program.functions.alloc(Function { symbol: Some(symbol), exported: true, site, ..blank });
        self.define(getter, |lowering| {
            let value = match lowering.builder.literal_of(symbol) {
                Some((body, _)) => lowering.inline(Source::new(body, model.types.list(Types::NONE))),
                None => lowering.global(symbol),
            };
            lowering.give(value);
        });
        Some(ty)
    }

    /// A map crosses as a handle, which is of no use without its methods.
    fn export_map_methods(&mut self, mut pending: Vec<TypeId>) {
        let (model, mut seen) = (self.model, FxHashSet::default());
        let (map, methods) = (model.library.map, model.public_methods(model.library.map));
        while let Some(ty) = pending.pop() {
            if model.types.has_param(ty) || !seen.insert(ty) {
                continue;
            }
            match model.types.get(ty) {
                Type::Place(target) | Type::Pointer(target) => pending.push(target),
                _ => pending.extend(model.contents(ty)),
            }
            if let Type::Struct(owner, args) = model.types.get(ty)
                && owner == map
            {
                for &symbol in &methods {
                    let function = self.function(Instance { symbol, args });
                    self.program.functions[function].exported = true;
                }
            }
        }
    }
}

impl<'m> Builder<'m> {
    /// The body and type of a constant that is a plain literal. Crow code has the literal in its place, so it needs
    /// no global.
    pub(super) fn literal_of(&self, symbol: SymbolId) -> Option<(&'m checked::Body, TypeId)> {
        use checked::ExprKind::{Float, Int, Str};
        let body =
            self.values.get(&symbol).filter(|_| self.model.symbols[symbol].kind == SymbolKind::Constant)?;
        let [checked::Stmt::Return(Some(value))] = body.block[..] else { return None };
        matches!(body[value].kind, Int(_) | Float(_) | Str(_)).then_some((body, body[value].ty))
    }
}
