//! Globals. One whose value is plain data is there from the start, and the program's initialiser assigns the others.

use super::instances::Handle;
use super::lowering::Source;
use super::{Builder, Lowering};
use crate::mir::{
    Changes, ExprId, ExprKind, Function, Global, GlobalId, Site, Static, Ty, TypeDef, TypeKind,
};
use crate::symbols::SymbolId;
use crate::syntax::{Module, ModuleId};
use crate::types::{Bits, Detail, Linkage, SymbolKind, Types};

impl Builder<'_> {
    pub(super) fn add_global(
        &mut self,
        name: &str,
        module: ModuleId,
        ty: Ty,
        initial: Static,
        changes: Changes,
    ) -> GlobalId {
        let name = self.program.names.intern(name);
        self.program.globals.alloc(Global {
            name,
            module,
            symbol: None,
            ty,
            initial,
            changes,
            linkage: Linkage::Crow,
        })
    }

    fn global(&mut self, symbol: SymbolId) -> GlobalId {
        if let Handle::Global(known) = self.instances[symbol] {
            return known;
        }
        let data = &self.model.symbols[symbol];
        let global = Global {
            name: self.model.symbols.tree[symbol].name,
            module: data.module,
            symbol: Some(symbol),
            ty: self.ty(data.ty),
            initial: Static::Zero,
            changes: if data.mutable { Changes::Freely } else { Changes::Never },
            linkage: match &data.detail {
                Detail::Foreign(linkage) => Linkage::clone(linkage),
                _ => Linkage::Crow,
            },
        };
        let id = self.program.globals.alloc(global);
        self.instances[symbol] = Handle::Global(id);
        id
    }

    /// `initialisers` lists the constants first. Zero values come next, since a default may use a constant.
    pub(super) fn initialise_globals(&mut self, items: &[SymbolId], initialisers: &[SymbolId]) {
        let model = self.model;
        let mut zeros = Vec::new();
        for &symbol in items {
            let data = &model.symbols[symbol];
            let has_value = self.values.contains_key(&symbol);
            let is_defined = match (data.kind, &data.detail) {
                (_, Detail::Foreign(linkage)) => matches!(**linkage, Linkage::DefinedForC(_)),
                (kind, _) => kind == SymbolKind::Global || (has_value && self.literal_of(symbol).is_none()),
            };
            if is_defined && !self.program[data.module].built_in {
                self.global(symbol);
                zeros.extend((!has_value && !self.is_zeroed(data.ty)).then_some(symbol));
            }
        }
        let constants =
            initialisers.iter().take_while(|&&symbol| model.symbols[symbol].kind == SymbolKind::Constant);
        let (constants, variables) = initialisers.split_at(constants.count());
        let mut all = [constants, &zeros, variables].concat();
        all.retain(|&symbol| self.literal_of(symbol).is_none());
        let Some(&first) = all.first() else { return };

        let site = Site::offset(model.symbols.tree[first].span.start);
        let function =
            Function { site, ..self.blank("initialise_globals", self.root_module(), &[], TypeDef::VOID) };
        let function = self.program.functions.alloc(function);
        self.define(function, |lowering| all.iter().for_each(|&symbol| lowering.initialise_global(symbol)));
        self.program.initialiser =
            Some(function).filter(|&function| !self.program[function].body.block.is_empty());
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

    fn initialise_global(&mut self, symbol: SymbolId) {
        let model = self.model;
        self.site = Site::offset(model.symbols.tree[symbol].span.start);
        let (id, start) = (self.builder.global(symbol), self.draft.out.len());
        let value = match self.builder.values.get(&symbol) {
            Some(body) => {
                let exposures = super::escape::exposures(model, &self.builder.program.modules, body, false);
                self.inline(Source { exposures, ..Source::new(body, model.types.list(Types::NONE)) })
            }
            None => self.zero(model.symbols[symbol].ty),
        };
        if let Some(initial) = self.known_value(value).filter(|_| self.draft.out.len() == start) {
            self.builder.program.globals[id].initial = initial;
            return;
        }
        let global = &mut self.builder.program.globals[id];
        if global.changes == Changes::Never {
            global.changes = Changes::Once;
        }
        let place = self.global(symbol);
        self.store(place, value);
    }

    fn known_value(&self, value: ExprId) -> Option<Static> {
        Some(match (self.kind(value), self.shape(self.ty(value))) {
            (ExprKind::Int(bits), _) => Static::Int(bits),
            (ExprKind::Float(bits), _) => Static::Float(bits),
            (ExprKind::Variant { variant, .. }, _)
                if self.builder.types.plain_enums.contains_key(&self.ty(value)) =>
            {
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
