//! Types that cannot exist: those that contain themselves, and those with endlessly many instances.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Checker, errors};
use crate::graph::Components;
use crate::source::Few;
use crate::symbols::SymbolId;
use crate::syntax::ast::ItemKind;
use crate::types::{Detail, Model, Type, TypeId, Types};

/// A type parameter is put into the argument for another, in the type of `member`.
#[derive(Clone, Copy)]
struct Flow {
    into: SymbolId,
    /// The argument is more than just the parameter.
    grows: bool,
    member: SymbolId,
}

impl Checker<'_> {
    /// `struct Nest[T] { inner: [Nest[[T]]] }` needs `Nest[[T]]`, then `Nest[[[T]]]`, and so on. That happens exactly
    /// when a parameter flows back into itself and grows on the way.
    pub(super) fn refuse_endless_types(&mut self) {
        let mut flows: FxHashMap<SymbolId, Vec<Flow>> = FxHashMap::default();
        let generic = self.items().filter(|(_, item)| {
            matches!(&item.kind, ItemKind::Struct { generics, .. } | ItemKind::Enum { generics, .. } if !generics.is_empty())
        });
        let generic: Vec<SymbolId> = generic.map(|(symbol, _)| symbol).collect();
        for &member in generic.iter().flat_map(|&symbol| &self.model.decl(symbol).members) {
            self.find_flows(member, &mut flows);
        }
        let mut components = Components::default();
        let targets = |param| flows.get(&param).into_iter().flatten().map(|flow| flow.into);
        for param in
            generic.iter().flat_map(|&symbol| self.model.decl(symbol).generics.clone()).collect::<Vec<_>>()
        {
            let own = components.of(param, targets);
            let mut from_here = flows
                .get(&param)
                .into_iter()
                .flatten()
                .filter(|flow| flow.grows && components.find(flow.into) == Some(own));
            if let Some(first) = from_here.next() {
                self.report(errors::endless_type(self.declared_at(first.member), self.name_of(param)));
                std::iter::once(first).chain(from_here).for_each(|flow| self.spoil(flow.member));
            }
        }
    }

    fn find_flows(&self, member: SymbolId, flows: &mut FxHashMap<SymbolId, Vec<Flow>>) {
        let types = &self.model.types;
        let written = match self.model.symbols[member].detail {
            Detail::Variant { payload, .. } => types.list(payload).to_vec(),
            _ => vec![self.model.symbols[member].ty],
        };
        for part in types.all_parts(written) {
            let (Type::Struct(applied, args) | Type::Enum(applied, args)) = types.get(part) else { continue };
            for (&into, &arg) in self.model.decl(applied).generics.iter().zip(types.list(args).iter()) {
                for inner in types.all_parts(vec![arg]) {
                    if let Type::Param(from, _) = types.get(inner) {
                        flows.entry(from).or_default().push(Flow { into, grows: inner != arg, member });
                    }
                }
            }
        }
    }

    fn spoil(&mut self, member: SymbolId) {
        let Model { types, symbols, .. } = self.model.open();
        let data = &mut symbols[member];
        match &mut data.detail {
            Detail::Variant { payload, .. } => {
                *payload = types.intern_list(&vec![Type::ERROR; types.list(*payload).len()])
            }
            _ => data.ty = Type::ERROR,
        }
    }

    pub(super) fn refuse_self_containment(&mut self) {
        let mut components = Components::default();
        for (symbol, item) in self.items() {
            if matches!(item.kind, ItemKind::Struct { .. }) {
                components.of(self.model.symbols[symbol].ty, |ty| self.held_directly(ty));
            }
        }
        let mut reported = FxHashSet::default();
        for component in components.all() {
            let structs = component.iter().filter_map(|&ty| match self.kind_of(ty) {
                Type::Struct(symbol, args) => Some((args != Types::NONE, symbol, ty)),
                _ => None,
            });
            let Some((_, symbol, start)) = structs.min() else { continue };
            if component.len() == 1 && !self.held_directly(start).contains(&start) {
                continue;
            }
            if let Some(cycle) = components.cycle_through(start, |ty| self.held_directly(ty))
                && reported.insert(symbol)
            {
                self.report_containment(&cycle);
            }
            for &ty in component {
                if let Type::Struct(symbol, _) = self.kind_of(ty)
                    && let Detail::Type(decl) = &mut self.model.open().symbols[symbol].detail
                {
                    Arc::make_mut(decl).contains_itself = true;
                }
            }
        }
    }

    fn held_directly(&self, ty: TypeId) -> Few<TypeId> {
        match self.kind_of(ty) {
            Type::Array(element, _) => Few::from_elem(element, 1),
            _ => self.model.fields_of(ty),
        }
    }

    fn report_containment(&mut self, cycle: &[TypeId]) {
        let next_types = cycle.iter().cycle().skip(1);
        let steps = cycle.iter().zip(next_types).filter_map(|(&ty, &next)| {
            let Type::Struct(symbol, args) = self.kind_of(ty) else { return None };
            let position = self.model.fields(symbol, args).iter().position(|&field| field == next)?;
            Some((
                self.show(ty),
                self.declared_at(self.model.decl(symbol).members[position]),
                self.show(next),
            ))
        });
        self.report(errors::contains_itself(steps.collect()));
    }
}
