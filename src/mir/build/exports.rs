//! What a library needs beside its exported functions, so that C++ and Rust can use all that it exports.

use super::lowering::Source;
use super::numbering::Roots;
use super::{Builder, Goal};
use crate::mir::{Function, FunctionId, Site};
use crate::symbols::SymbolId;
use crate::types::{SymbolKind, TypeId, Types, body as checked};

impl Builder<'_> {
    pub(super) fn is_library(&self) -> bool {
        self.goal == Goal::Library || (self.goal == Goal::Program && self.main.is_none())
    }

    pub(super) fn declare_exports(&self, items: &[SymbolId], roots: &mut Roots) {
        if !self.is_library() {
            return;
        }
        let is_exported_value = |&&symbol: &&SymbolId| {
            let data = &self.model.symbols[symbol];
            matches!(data.kind, SymbolKind::Constant | SymbolKind::Global)
                && data.exported
                && self.program[data.module].is_root
        };
        roots
            .exported
            .extend(items.iter().filter(is_exported_value).filter_map(|&symbol| self.define_getter(symbol)));
        roots.exported.extend(self.generics.exported.iter().map(|&method| self.function(method)));
    }

    /// Defines a function that gives the value of a constant or global.
    fn define_getter(&self, symbol: SymbolId) -> Option<FunctionId> {
        let (model, data) = (self.model, &self.model.symbols[symbol]);
        let literal = self.literal_of(symbol);
        let ty = literal.map_or(data.ty, |(_, ty)| ty);
        if data.kind == SymbolKind::Constant && !self.values.contains_key(&symbol) {
            return None;
        }
        let (name, result) = (format!("get_{}", self.name_of(symbol)), self.ty(ty));
        let site = Site::offset(model.symbols.tree[symbol].span.start);
        let blank = self.blank(&name, data.module, &[], result);
        let getter = self.program.add_function(Function { symbol: Some(symbol), site, ..blank });
        self.define(&mut Vec::new(), getter, |lowering| {
            let value = match lowering.builder.literal_of(symbol) {
                Some((body, _)) => lowering.inline(Source::new(body, model.types.list(Types::NONE))),
                None => lowering.global(symbol),
            };
            lowering.give(value);
        });
        Some(getter)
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
