//! What a library needs beside its exported functions, so that C++ and Rust can use all that it exports.

use super::format::Text;
use super::lowering::Source;
use super::nodes::U64;
use super::numbering::Roots;
use super::{Builder, Goal};
use crate::mir::{Function, FunctionId, Overload, Passing, Site, Ty, TypeDef};
use crate::symbols::SymbolId;
use crate::syntax::ast::FormatSpec;
use crate::syntax::operator::Operator;
use crate::types::{Bound, SymbolKind, TypeId, Types, body as checked};

impl Builder<'_> {
    pub(super) fn is_library(&self) -> bool {
        self.goal == Goal::Library || (self.goal == Goal::Program && self.main.is_none())
    }

    pub(super) fn declare_exports(&self, items: &[SymbolId], roots: &mut Roots) {
        let comparisons = self.generics.compared.iter();
        roots.exported.extend(comparisons.map(|&(ty, bound)| self.define_comparison(ty, bound)));
        roots.exported.extend(self.generics.callable.iter().flat_map(|&ty| self.define_callable(ty)));
        if !self.is_library() {
            return;
        }
        roots.exported.extend(self.generics.shown.iter().map(|&ty| self.define_text(ty)));
        roots.exported.extend(self.generics.defaulted.iter().map(|&ty| self.define_zero(ty)));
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

    pub(super) fn for_host(
        &self,
        ty: TypeId,
        overload: Overload,
        params: &[(Ty, Passing)],
        result: Ty,
    ) -> Function {
        let name = format!("{}_{}_for_host", self.type_hint(ty), overload.word());
        Function { overload: Some(overload), ..self.blank(&name, self.module_of(ty), params, result) }
    }

    fn define_text(&self, ty: TypeId) -> FunctionId {
        let blank = self.for_host(ty, Overload::Text, &[self.looked_at(ty)], TypeDef::STR);
        let function = self.program.add_function(Function { receiver: Some(self.ty(ty)), ..blank });
        self.define(&mut Vec::new(), function, |lowering| {
            let [value] = lowering.params(["value"]).map(|param| lowering.local(param));
            let shown = lowering.empty_text();
            let mut text = Text::onto(shown);
            lowering.put(&mut text, value, ty, FormatSpec::default(), false);
            lowering.flush(&mut text);
            let shown = lowering.last_use(shown);
            lowering.give(shown);
        });
        function
    }

    fn define_zero(&self, ty: TypeId) -> FunctionId {
        let function = self.program.add_function(self.for_host(ty, Overload::Zero, &[], self.ty(ty)));
        self.define(&mut Vec::new(), function, |lowering| {
            let zero = lowering.zero(ty);
            lowering.give(zero);
        });
        function
    }

    /// Defines a function that does what `==`, `<` or hashing does on a `ty`.
    fn define_comparison(&self, ty: TypeId, bound: Bound) -> FunctionId {
        let (overload, count, result) = match bound {
            Bound::Eq => (Overload::EQUAL, 2, TypeDef::BOOL),
            Bound::Ord => (Overload::LESS, 2, TypeDef::BOOL),
            _ => (Overload::Hash, 1, U64),
        };
        let blank = self.for_host(ty, overload, &vec![self.looked_at(ty); count], result);
        let function = Function { receiver: Some(self.ty(ty)), ..blank };
        let function = self.program.add_function(function);
        self.define(&mut Vec::new(), function, |lowering| {
            let answer = if let Overload::Operator(Operator::Binary(op)) = overload {
                let [left, right] = lowering.params(["left", "right"]).map(|param| lowering.local(param));
                lowering.compare(op, left, right, ty)
            } else {
                let [value] = lowering.params(["value"]).map(|param| lowering.local(param));
                let seed = lowering.int(0, U64);
                lowering.hash(value, ty, seed)
            };
            lowering.give(answer);
        });
        function
    }

    /// Defines a function that gives the value of a constant or global, which takes a copy.
    fn define_getter(&self, symbol: SymbolId) -> Option<FunctionId> {
        let (model, data) = (self.model, &self.model.symbols[symbol]);
        let literal = self.literal_of(symbol);
        let ty = literal.map_or(data.ty, |(_, ty)| ty);
        if model.is_resource(ty) || (data.kind == SymbolKind::Constant && !self.values.contains_key(&symbol))
        {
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
