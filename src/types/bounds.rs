//! Which types can be compared, hashed, used as numbers or as a proto, and which have a zero value.

use rustc_hash::FxHashSet;

use super::{Detail, Instance, Model, SymbolKind, Type, TypeId};
use crate::source::{Few, Interner};
use crate::symbols::SymbolId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    Eq,
    Ord,
    Hash,
    Number,
    Proto(SymbolId),
}

/// Why a type does not meet a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmet {
    /// It is, or holds, this type.
    Part(TypeId),
    Lacks {
        requirement: SymbolId,
    },
    Differs {
        requirement: SymbolId,
        method: SymbolId,
    },
}

#[derive(Debug, Default)]
pub(super) struct Memo {
    met: Interner<(TypeId, Bound)>,
    zeroless: Interner<TypeId, Option<TypeId>>,
}

/// The questions about protos that are being answered, so that one which needs itself ends.
type Asking = Few<(TypeId, SymbolId)>;

impl Bound {
    fn includes(self, other: Bound) -> bool {
        use Bound::*;
        self == other || matches!((self, other), (Ord | Hash | Number, Eq) | (Number, Ord))
    }
}

impl Model {
    pub fn bounds_of(&self, param: SymbolId) -> &[Bound] {
        match &self.symbols[param].detail {
            Detail::Bounds(bounds) => bounds,
            _ => &[],
        }
    }

    pub fn protos_of(&self, param: SymbolId) -> impl Iterator<Item = SymbolId> {
        self.bounds_of(param).iter().filter_map(|bound| match bound {
            Bound::Proto(proto) => Some(*proto),
            _ => None,
        })
    }

    pub fn satisfies(&self, ty: TypeId, bound: Bound) -> Result<(), Unmet> {
        self.meets(ty, bound, &mut Asking::new())
    }

    fn is_known_to_meet(&self, ty: TypeId, bound: Bound) -> bool {
        self.memo.met.find(&(ty, bound)).is_some()
    }

    fn meets(&self, ty: TypeId, bound: Bound, asking: &mut Asking) -> Result<(), Unmet> {
        if self.types.has_error(ty) || self.is_known_to_meet(ty, bound) {
            return Ok(());
        }
        match bound {
            Bound::Proto(proto) => self.has_methods_of(ty, proto, asking),
            _ => self.all_parts_allow(ty, bound),
        }
    }

    /// Whether the type arguments that a method has from its receiver meet the bounds that it puts on them.
    pub(super) fn meets_own_bounds(&self, method: Instance, asking: &mut Asking) -> bool {
        let args = self.types.list(method.args);
        let mut pairs = self.signature(method.symbol).generics.iter().zip(args.iter());
        pairs.all(|(&param, &arg)| {
            self.bounds_of(param).iter().all(|&bound| self.meets(arg, bound, asking).is_ok())
        })
    }

    fn all_parts_allow(&self, ty: TypeId, bound: Bound) -> Result<(), Unmet> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([ty]), vec![ty]);
        while let Some(part) = pending.pop() {
            if !self.allows(part, bound) {
                return Err(Unmet::Part(part));
            }
            pending.extend(
                self.contents(part)
                    .into_iter()
                    .filter(|&t| !self.is_known_to_meet(t, bound) && seen.insert(t)),
            );
        }
        seen.into_iter().for_each(|part| _ = self.memo.met.add((part, bound), ()));
        Ok(())
    }

    /// Whether `ty` meets a built-in bound, supposing that its contents do.
    fn allows(&self, ty: TypeId, bound: Bound) -> bool {
        match self.types.get(ty) {
            Type::Error | Type::Int(_) => true,
            Type::Float(_) => bound != Bound::Hash,
            Type::Param(param, _) => self.bounds_of(param).iter().any(|declared| declared.includes(bound)),
            Type::Proto(_) | Type::Func(..) | Type::Place(_) | Type::Unknown => false,
            _ if bound == Bound::Number => false,
            Type::Pointer(_) => bound != Bound::Ord,
            Type::Struct(symbol, _) if symbol == self.library.map => bound == Bound::Eq,
            _ => true,
        }
    }

    fn has_methods_of(&self, ty: TypeId, proto: SymbolId, asking: &mut Asking) -> Result<(), Unmet> {
        if asking.contains(&(ty, proto)) {
            return Ok(());
        }
        asking.push((ty, proto));
        let answer = self
            .decl(proto)
            .members
            .iter()
            .try_for_each(|&requirement| self.has_method(ty, requirement, asking));
        asking.pop();
        answer
    }

    fn has_method(&self, ty: TypeId, requirement: SymbolId, asking: &mut Asking) -> Result<(), Unmet> {
        let method = self.implementation(ty, requirement).ok_or(Unmet::Lacks { requirement })?;
        let (wanted, found) = (self.signature(requirement), self.signature(method.symbol));
        let args = self.types.list(method.args);
        let is_view =
            found.receiver.is_some_and(|receiver| matches!(self.types.get(receiver), Type::View(_)));
        let given = args.len() - usize::from(is_view);
        let same = |found: TypeId, wanted: TypeId| {
            let found = self.types.substitute(found, &args);
            found == wanted || self.types.has_error(found) || self.types.has_error(wanted)
        };
        let fits = (self.symbols[method.symbol].kind == SymbolKind::Requirement
            || found.generics.len() == given)
            && found.params.len() == wanted.params.len()
            && found.params.iter().zip(&wanted.params).all(|(&found, &wanted)| same(found, wanted))
            && same(found.result, wanted.result)
            && self.meets_own_bounds(method, asking);
        if fits { Ok(()) } else { Err(Unmet::Differs { requirement, method: method.symbol }) }
    }

    /// The part of `ty` that keeps it from having a zero value, if any does.
    pub fn zeroless_part(&self, ty: TypeId) -> Option<TypeId> {
        *self.memo.zeroless.value(ty, || self.find_zeroless(ty))
    }

    fn find_zeroless(&self, ty: TypeId) -> Option<TypeId> {
        match self.types.get(ty) {
            Type::Struct(symbol, _) if self.decl(symbol).contains_itself => None,
            Type::Func(..) | Type::Proto(_) | Type::Param(..) | Type::View(_) => Some(ty),
            Type::Array(element, 1..) => self.zeroless_part(element),
            Type::Enum(symbol, args) => self
                .decl(symbol)
                .members
                .first()
                .filter(|&&first| !self.payload(first, args).is_empty())
                .map(|_| ty),
            Type::Struct(symbol, args) => (self.decl(symbol).members.iter().zip(self.fields(symbol, args)))
                .filter(|&(&field, _)| {
                    !matches!(self.symbols[field].detail, Detail::Field { has_default: true, .. })
                })
                .find_map(|(_, field)| self.zeroless_part(field)),
            _ => None,
        }
    }
}
