//! Globals. One whose value is plain data is there from the start, and the program's initialiser assigns the others.

use super::instances::Handle;
use super::lowering::Source;
use super::numbering::Roots;
use super::{Builder, Lowering};
use crate::mir::{
    Changes, ExprId, ExprKind, Function, Global, GlobalId, Site, Static, Ty, TypeDef, TypeKind,
};
use crate::symbols::SymbolId;
use crate::syntax::{Module, ModuleId};
use crate::types::{Bits, Detail, Instance, Linkage, SymbolKind, Types};

impl Builder<'_> {
    pub(super) fn add_global(
        &self,
        name: &str,
        module: ModuleId,
        ty: Ty,
        initial: Static,
        changes: Changes,
    ) -> GlobalId {
        let name = self.program.names.intern(name);
        self.program.add_global(Global {
            name,
            module,
            symbol: None,
            ty,
            initial,
            changes,
            exported: false,
            linkage: Linkage::Crow,
        })
    }

    pub(super) fn declare_globals(&mut self) {
        for (symbol, data) in self.model.symbols.register.iter() {
            if data.kind == SymbolKind::Global
                || (data.kind == SymbolKind::Constant && self.has_storage(symbol))
            {
                self.instances[symbol] =
                    Handle::Global(self.program.add_global(self.describe_global(symbol)));
            }
        }
    }

    fn has_storage(&self, constant: SymbolId) -> bool {
        self.values.contains_key(&constant) && self.literal_of(constant).is_none()
    }

    fn global(&self, symbol: SymbolId) -> GlobalId {
        let Handle::Global(id) = self.instances[symbol] else { unreachable!("it has no storage") };
        id
    }

    fn describe_global(&self, symbol: SymbolId) -> Global {
        let data = &self.model.symbols[symbol];
        Global {
            name: self.model.symbols.tree[symbol].name,
            module: data.module,
            symbol: Some(symbol),
            ty: self.ty(data.ty),
            initial: Static::Zero,
            changes: if data.mutable || self.model.is_resource(data.ty) {
                Changes::Freely
            } else {
                Changes::Never
            },
            exported: data.exported && self.program[data.module].is_root,
            linkage: match &data.detail {
                Detail::Foreign(linkage) => Linkage::clone(linkage),
                _ => Linkage::Crow,
            },
        }
    }

    /// `initialisers` lists the constants first. Zero values come next, since a default may use a constant.
    pub(super) fn initialise_globals(
        &self,
        items: &[SymbolId],
        initialisers: &[SymbolId],
        roots: &mut Roots,
    ) {
        let model = self.model;
        let mut zeros = Vec::new();
        for &symbol in items {
            let data = &model.symbols[symbol];
            let has_value = self.values.contains_key(&symbol);
            let is_defined = match (data.kind, &data.detail) {
                (_, Detail::Foreign(linkage)) => matches!(**linkage, Linkage::DefinedForC(_)),
                (kind, _) => kind == SymbolKind::Global || self.has_storage(symbol),
            };
            if is_defined && self.is_borrowed(symbol) {
                roots.globals.push((self.global(symbol), None));
            } else if is_defined && !self.program[data.module].built_in {
                roots.globals.push((self.global(symbol), Some(Static::Zero)));
                zeros.extend((!has_value && !self.is_zeroed(data.ty)).then_some(symbol));
            }
        }
        let constants =
            initialisers.iter().take_while(|&&symbol| model.symbols[symbol].kind == SymbolKind::Constant);
        let (constants, variables) = initialisers.split_at(constants.count());
        let mut all = [constants, &zeros, variables].concat();
        all.retain(|&symbol| self.literal_of(symbol).is_none() && !self.is_borrowed(symbol));
        let Some(&first) = all.first() else { return };

        let site = Site::offset(model.symbols.tree[first].span.start);
        let function =
            Function { site, ..self.blank("initialise_globals", self.root_module(), &[], TypeDef::VOID) };
        let function = self.program.add_function(function);
        self.define(&mut Vec::new(), function, |lowering| {
            roots
                .globals
                .extend(all.iter().map(|&symbol| (self.global(symbol), lowering.initialise_global(symbol))));
            roots.initialiser = (!lowering.draft.out.is_empty()).then_some(function);
        });
    }

    /// Whether another library gives it its value, and keeps it.
    pub(super) fn is_borrowed(&self, symbol: SymbolId) -> bool {
        let name = &self.program[self.model.symbols.tree[symbol].name];
        self.sharing.lender(self.model.symbols[symbol].module, name).is_some()
    }

    pub(super) fn root_module(&self) -> ModuleId {
        self.program.modules.iter().find(|(_, module)| module.is_root).map_or(Module::PRELUDE, |(id, _)| id)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn global(&mut self, symbol: SymbolId) -> ExprId {
        let global = self.builder.global(symbol);
        self.node(ExprKind::Global(global), self.builder.program[global].ty)
    }

    /// Gives its value if that is known, and else assigns it.
    fn initialise_global(&mut self, symbol: SymbolId) -> Option<Static> {
        let model = self.model;
        self.site = Site::offset(model.symbols.tree[symbol].span.start);
        let (start, frame) = (self.draft.out.len(), self.open_frame());
        let value = match self.builder.values.get(&symbol) {
            Some(body) => {
                let exposures = super::escape::exposures(model, &self.builder.program.modules, body, false);
                let ownership = self.builder.generics.ownership.get(&Instance { symbol, args: Types::NONE });
                self.inline(Source {
                    exposures,
                    ownership,
                    ..Source::new(body, model.types.list(Types::NONE))
                })
            }
            None => self.zero(model.symbols[symbol].ty),
        };
        let known = self.known_value(value).filter(|_| self.draft.out.len() == start);
        if known.is_none() {
            let place = self.global(symbol);
            if self.is_resource(place) { self.overwrite(place, value) } else { self.store(place, value) }
        }
        self.close_frame(frame);
        known
    }

    fn known_value(&self, value: ExprId) -> Option<Static> {
        Some(match (self.kind(value), self.shape(self.ty(value))) {
            (ExprKind::Int(bits), _) => Static::Int(bits),
            (ExprKind::Float(bits), _) => Static::Float(bits),
            (ExprKind::Variant { variant, .. }, _) if self.builder.plain_enum(self.ty(value)).is_some() => {
                Static::Int(Bits::from_int(self.variants(self.ty(value))[variant as usize].tag))
            }
            _ if self.is_all_zero(value) => Static::Zero,
            (ExprKind::Aggregate(parts), TypeKind::Struct(..) | TypeKind::Array(..)) if !self.owns(value) => {
                let parts = self.draft.operands[parts].iter().map(|&part| self.known_value(part));
                Static::Aggregate(parts.collect::<Option<_>>()?)
            }
            _ => return None,
        })
    }
}
