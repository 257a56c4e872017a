//! Which types lead back to themselves when they are compared, hashed or printed.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Derived;
use crate::graph::Components;
use crate::mir::lower::Builder;
use crate::parallel::lock;
use crate::source::{Few, Interner};
use crate::types::{Bound, Instance, Type, TypeId};

/// What goes through the parts of a value, or of two side by side.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::mir::lower) enum Visit {
    Equal,
    Order,
    SortOrder,
    Hash,
    Write,
}

pub(super) struct Cycle {
    /// In an order that does not depend on the threads.
    pub types: Vec<TypeId>,
    pub positions: FxHashMap<TypeId, usize>,
}

#[derive(Default)]
pub(in crate::mir::lower) struct Cycles {
    components: std::sync::Mutex<Components<(Visit, TypeId)>>,
    by_component: Interner<usize, Option<Arc<Cycle>>>,
    by_type: Interner<(Visit, TypeId), Option<Arc<Cycle>>>,
}

impl Visit {
    /// Which of the two parameters are values. The other is the text or the state of the hash.
    pub(super) fn values(self) -> &'static [usize] {
        match self {
            Visit::Hash => &[0],
            Visit::Write => &[1],
            _ => &[0, 1],
        }
    }

    /// Of the parameters.
    pub(super) fn names(self) -> [&'static str; 2] {
        match self {
            Visit::Hash => ["value", "state"],
            Visit::Write => ["text", "value"],
            _ => ["left", "right"],
        }
    }

    pub(super) fn on(self, ty: TypeId) -> Derived {
        match self {
            Visit::Equal => Derived::Equal(ty),
            Visit::Order => Derived::Order(ty),
            Visit::SortOrder => Derived::SortOrder(ty),
            Visit::Hash => Derived::Hash(ty),
            Visit::Write => Derived::Write(ty),
        }
    }
}

impl Derived {
    pub(super) fn as_visit(self) -> Option<(Visit, TypeId)> {
        Some(match self {
            Derived::Equal(ty) => (Visit::Equal, ty),
            Derived::Order(ty) => (Visit::Order, ty),
            Derived::SortOrder(ty) => (Visit::SortOrder, ty),
            Derived::Hash(ty) => (Visit::Hash, ty),
            Derived::Write(ty) => (Visit::Write, ty),
            _ => return None,
        })
    }
}

impl Builder<'_> {
    pub(super) fn visit_cycle(&self, visit: Visit, ty: TypeId) -> Option<&Cycle> {
        let find = || {
            let mut components = lock(&self.cycles.components);
            let edges = |(_, ty)| self.visited_parts(visit, ty).into_iter().map(move |part| (visit, part));
            let index = components.of((visit, ty), edges);
            let describe = || {
                let mut types = Vec::from_iter(components.all()[index].iter().map(|&(_, ty)| ty));
                (types.len() > 1 || self.visited_parts(visit, ty).contains(&ty)).then(|| {
                    types.sort_by_cached_key(|&ty| (self.type_hint(ty), self.module_of(ty).index()));
                    Arc::new(Cycle { positions: types.iter().copied().zip(0..).collect(), types })
                })
            };
            self.cycles.by_component.value(index, describe).clone()
        };
        self.cycles.by_type.value((visit, ty), find).as_deref()
    }

    pub(in crate::mir::lower) fn is_compared_recursively(&self, ty: TypeId) -> bool {
        self.visit_cycle(Visit::Equal, ty).is_some()
    }

    pub(in crate::mir::lower) fn is_printed_recursively(&self, ty: TypeId) -> bool {
        self.visit_cycle(Visit::Write, ty).is_some()
    }

    /// Whether the text of a `held`, which `proto` may hold, may in turn need that of a `proto`.
    pub(in crate::mir::lower) fn leads_back_to(&self, held: TypeId, proto: TypeId) -> bool {
        self.visit_cycle(Visit::Write, proto).is_some_and(|cycle| cycle.positions.contains_key(&held))
    }

    pub(super) fn stand_in(&self, visit: Visit, ty: TypeId) -> Option<(Instance, TypeId)> {
        if visit == Visit::Write { self.model.printed_items(ty) } else { self.model.stand_in(ty) }
    }

    /// The types inside a `ty` for which its derived function calls another.
    fn visited_parts(&self, visit: Visit, ty: TypeId) -> Few<TypeId> {
        let model = self.model;
        let parts = match self.stand_in(visit, ty) {
            // A stand-in is kept in a box that cannot drop a resource.
            Some((_, stand_in)) if model.is_resource(stand_in) && !self.gives_pointer(ty) => Few::new(),
            Some((_, stand_in)) => Few::from_elem(stand_in, 1),
            None if let Some(&[_, value]) = model.args_of(ty, model.library.map) => Few::from_elem(value, 1),
            None if let Some(held) = self.generics.printed.get(&ty).filter(|_| visit == Visit::Write) => {
                Few::from_slice(held)
            }
            None => model.contents(ty),
        };
        let is_derived = |&part: &TypeId| match visit {
            _ if Type::is_primitive(part) => false,
            Visit::Equal => model.own_comparison(part, Bound::Eq).is_none(),
            Visit::Order | Visit::SortOrder => !model.has_own_comparison(part),
            Visit::Hash => model.own_comparison(part, Bound::Hash).is_none(),
            Visit::Write => model.printer(part).is_none() || model.printed_items(part).is_some(),
        };
        parts.into_iter().filter(is_derived).collect()
    }

    fn gives_pointer(&self, ty: TypeId) -> bool {
        let result = self.model.stand_in(ty).map(|(method, _)| self.model.signature(method.symbol).result);
        result.is_some_and(|result| matches!(self.model.types.get(result), Type::Pointer(_)))
    }
}
