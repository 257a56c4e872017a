//! What the comparisons and `?` do on a type, where that depends on what the program defines.

use super::{Bound, Instance, IntType, Model, SymbolKind, Type, TypeId};
use crate::graph::reachable;
use crate::source::Few;

/// How `?` makes an error into the one that its function returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorConversion {
    Same,
    Text,
    Proto,
    /// It becomes the payload of the variant at this position.
    Variant(u32),
}

impl Model {
    /// The method by which a struct or enum itself says what `bound` means: its `==`, its `<`, or beside an `==` its `hash`.
    pub fn own_comparison(&self, ty: TypeId, bound: Bound) -> Option<Instance> {
        let name = match bound {
            Bound::Eq => self.library.equal?,
            Bound::Ord => self.library.less?,
            _ => {
                self.own_comparison(ty, Bound::Eq)?;
                return self.getter(ty, self.library.hash?, Type::int(IntType::U64));
            }
        };
        self.method(ty, name).filter(|method| self.symbols[method.symbol].kind == SymbolKind::Method)
    }

    pub fn has_own_comparison(&self, ty: TypeId) -> bool {
        [Bound::Eq, Bound::Ord].into_iter().any(|bound| self.own_comparison(ty, bound).is_some())
    }

    /// Whether comparing or hashing a `ty` may run the program's own code.
    pub fn compares_by_calls(&self, ty: TypeId) -> bool {
        self.library.equal.or(self.library.less).is_some()
            && *self.memo.compares_by_calls.value(ty, || self.holds(ty, |part| self.has_own_comparison(part)))
    }

    /// The ways to compare a `ty` that a host cannot derive from its parts.
    pub fn comparisons_by_calls(&self, ty: TypeId) -> Few<Bound> {
        let applies = |&bound: &Bound| match bound {
            _ if !self.compares_by_calls(ty) => false,
            Bound::Hash => self.satisfies(ty, bound).is_ok(),
            _ => self.may_compare(ty, bound),
        };
        [Bound::Eq, Bound::Ord, Bound::Hash].into_iter().filter(applies).collect()
    }

    /// Whether `ty`, or any value inside one, is `wanted`.
    pub fn holds(&self, ty: TypeId, wanted: impl Fn(TypeId) -> bool) -> bool {
        self.find_held(ty, wanted).is_some()
    }

    pub(super) fn find_held(&self, ty: TypeId, wanted: impl Fn(TypeId) -> bool) -> Option<TypeId> {
        reachable([ty], |ty| self.contents(ty)).find(|&ty| wanted(ty))
    }

    /// The positions of the variants of `ty` whose whole payload is a `carried`.
    pub fn variants_carrying(&self, ty: TypeId, carried: TypeId) -> Vec<u32> {
        let Type::Enum(symbol, args) = self.types.get(ty) else { return Vec::new() };
        let variants = (0..).zip(&self.decl(symbol).members);
        variants
            .filter(|&(_, &variant)| self.payload(variant, args) == [carried])
            .map(|(index, _)| index)
            .collect()
    }

    /// Whether the error meets a proto is still to be asked.
    pub fn error_conversion(&self, from: TypeId, to: TypeId) -> Option<ErrorConversion> {
        match self.types.get(to) {
            _ if from == to => Some(ErrorConversion::Same),
            Type::Str => Some(ErrorConversion::Text),
            Type::Proto(..) => Some(ErrorConversion::Proto),
            _ if let [only] = self.variants_carrying(to, from)[..] => Some(ErrorConversion::Variant(only)),
            _ => None,
        }
    }
}
