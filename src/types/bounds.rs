//! Which types can be compared, hashed, used as numbers or as a proto, and which have a zero value.

use rustc_hash::FxHashSet;

use super::imported::{Ability, ClassKind};
use super::{Detail, Instance, Model, SymbolKind, Type, TypeId, Types};
use crate::source::{Few, Interner};
use crate::symbols::SymbolId;
use crate::syntax::operator::{BinaryOp, Operator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bound {
    Eq,
    Ord,
    Hash,
    Number,
    Proto(TypeId),
}

/// Why a type does not meet a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmet {
    /// It is, or holds, this type.
    Part(TypeId),
    /// It is, or holds, this type, which has its own `==` and no `hash`.
    Unhashed(TypeId),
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
    pub compares_by_calls: Interner<TypeId, bool>,
    pub uncopyable_part: Interner<TypeId, Option<TypeId>>,
    pub marked_part: Interner<TypeId, Option<TypeId>>,
}

/// The questions that are being answered, so that one which needs itself ends.
type Asking = Few<(TypeId, Bound)>;
/// Bounds on methods may ask about ever larger types.
const MOST_OPEN_QUESTIONS: usize = 256;

impl Bound {
    /// The bound with each type parameter replaced by its argument.
    pub fn substituted(self, types: &Types, args: &[TypeId]) -> Bound {
        if let Bound::Proto(proto) = self { Bound::Proto(types.substitute(proto, args)) } else { self }
    }

    /// What it takes to be compared with `op`.
    pub fn for_comparison(op: BinaryOp) -> Bound {
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual) { Bound::Eq } else { Bound::Ord }
    }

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

    pub fn protos_of(&self, param: SymbolId) -> impl Iterator<Item = TypeId> {
        self.bounds_of(param).iter().filter_map(|bound| match bound {
            Bound::Proto(proto) => Some(*proto),
            _ => None,
        })
    }

    pub fn satisfies(&self, ty: TypeId, bound: Bound) -> Result<(), Unmet> {
        self.meets(ty, bound, &mut Asking::new())
    }

    /// Whether the operators of `Eq` or `Ord` take a `ty`. Its own `<` serves even without an `==`.
    pub fn may_compare(&self, ty: TypeId, bound: Bound) -> bool {
        match self.own_comparison(ty, bound) {
            Some(method) => self.meets_own_bounds(method, &mut Asking::new()),
            None => self.satisfies(ty, bound).is_ok(),
        }
    }

    fn is_known_to_meet(&self, ty: TypeId, bound: Bound) -> bool {
        self.memo.met.find(&(ty, bound)).is_some()
    }

    fn meets(&self, ty: TypeId, bound: Bound, asking: &mut Asking) -> Result<(), Unmet> {
        if self.types.has_error(ty) || self.is_known_to_meet(ty, bound) || asking.contains(&(ty, bound)) {
            return Ok(());
        } else if asking.len() == MOST_OPEN_QUESTIONS {
            return Err(Unmet::Part(ty));
        }
        asking.push((ty, bound));
        let answer = match bound {
            Bound::Proto(proto) => self
                .requirements(proto)
                .iter()
                .try_for_each(|&wanted| self.has_method(ty, proto, wanted, asking)),
            _ => self.all_parts_allow(ty, bound, asking),
        };
        asking.pop();
        answer
    }

    /// Whether the type arguments that a method has from its receiver meet the bounds that it puts on them.
    pub(super) fn meets_own_bounds(&self, method: Instance, asking: &mut Asking) -> bool {
        let args = self.types.list(method.args);
        let mut pairs = self.signature(method.symbol).generics.iter().zip(args.iter());
        pairs.all(|(&param, &arg)| {
            self.bounds_of(param)
                .iter()
                .all(|&bound| self.meets(arg, bound.substituted(&self.types, args), asking).is_ok())
        })
    }

    fn all_parts_allow(&self, ty: TypeId, bound: Bound, asking: &mut Asking) -> Result<(), Unmet> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([ty]), vec![ty]);
        while let Some(part) = pending.pop() {
            if !self.allows(part, bound) {
                return Err(Unmet::Part(part));
            } else if self.decides_itself(part, bound, asking)? {
                continue;
            }
            pending.extend(
                self.contents(part)
                    .into_iter()
                    .filter(|&t| !self.is_known_to_meet(t, bound) && seen.insert(t)),
            );
        }
        // An inner answer may rest on an outer question that is yet to fail.
        if asking.len() == 1 {
            seen.into_iter().for_each(|part| _ = self.memo.met.add((part, bound), ()));
        }
        Ok(())
    }

    /// Whether `ty` meets a built-in bound by its own methods, whatever its contents are.
    fn decides_itself(&self, ty: TypeId, bound: Bound, asking: &mut Asking) -> Result<bool, Unmet> {
        if !self.has_own_comparison(ty) {
            return Ok(false);
        }
        if bound != Bound::Eq {
            self.meets(ty, Bound::Eq, asking)?;
        }
        match self.own_comparison(ty, bound) {
            Some(method) if self.meets_own_bounds(method, asking) => Ok(true),
            Some(_) => Err(Unmet::Part(ty)),
            None if bound == Bound::Hash && self.own_comparison(ty, Bound::Eq).is_some() => {
                Err(Unmet::Unhashed(ty))
            }
            None => Ok(false),
        }
    }

    /// A proto that lists `==` or `<` asks for `Eq` or `Ord`.
    fn implies(&self, declared: Bound, bound: Bound) -> bool {
        let Bound::Proto(proto) = declared else { return declared.includes(bound) };
        let mut asked =
            self.requirements(proto).iter().filter_map(|&wanted| self.comparison_asked_by(wanted));
        asked.any(|asked| asked.includes(bound))
    }

    fn comparison_asked_by(&self, requirement: SymbolId) -> Option<Bound> {
        match self.signature(requirement).operator? {
            Operator::Binary(op) if op.is_comparison() => Some(Bound::for_comparison(op)),
            _ => None,
        }
    }

    pub fn is_number(&self, ty: TypeId) -> bool {
        match self.types.get(ty) {
            Type::Int(_) | Type::Float(_) => true,
            Type::Param(param, _) => self.bounds_of(param).contains(&Bound::Number),
            _ => false,
        }
    }

    /// Whether `ty` meets a built-in bound, supposing that its contents do.
    fn allows(&self, ty: TypeId, bound: Bound) -> bool {
        match self.types.get(ty) {
            Type::Error | Type::Int(_) => true,
            Type::Float(_) => bound != Bound::Hash,
            Type::Param(param, _) => {
                self.bounds_of(param).iter().any(|&declared| self.implies(declared, bound))
            }
            Type::Proto(..) | Type::Func(..) | Type::Place(_) | Type::Unknown => false,
            _ if bound == Bound::Number => false,
            Type::Cpp(_) if let Some(class) = self.class(ty) => {
                let needed: &[Ability] = match bound {
                    _ if matches!(class.kind, ClassKind::Enum(_)) => &[],
                    Bound::Ord => &[Ability::Equal, Ability::Less],
                    Bound::Hash => &[Ability::Equal, Ability::Hash],
                    _ => &[Ability::Equal],
                };
                needed.iter().all(|&ability| self.is_able(class, ability))
            }
            Type::Pointer(_) => bound != Bound::Ord,
            Type::Struct(symbol, _) if symbol == self.library.map => bound == Bound::Eq,
            _ => true,
        }
    }

    fn has_method(
        &self,
        ty: TypeId,
        proto: TypeId,
        requirement: SymbolId,
        asking: &mut Asking,
    ) -> Result<(), Unmet> {
        if let Some(bound) = self.comparison_asked_by(requirement) {
            return self.meets(ty, bound, asking).map_err(|_| Unmet::Lacks { requirement });
        }
        let (wanted, proto_args) = (self.signature(requirement), self.requirement_args(proto, ty));
        if let Some(operator) = wanted.operator.filter(|_| self.is_number(ty)) {
            let is_own = |&part: &TypeId| self.types.substitute(part, &proto_args) == ty;
            let has_it = operator != Operator::Binary(BinaryOp::Remainder) || Type::is_int(ty);
            let fits = has_it && wanted.params.iter().chain([&wanted.result]).all(is_own);
            return if fits { Ok(()) } else { Err(Unmet::Lacks { requirement }) };
        }
        let method = self.implementation(ty, requirement).ok_or(Unmet::Lacks { requirement })?;
        let found = self.signature(method.symbol);
        let args = self.types.list(method.args);
        let is_view =
            found.receiver.is_some_and(|receiver| matches!(self.types.get(receiver), Type::View(_)));
        let given = args.len() - usize::from(is_view);
        let same = |found: TypeId, wanted: TypeId| {
            let (found, wanted) =
                (self.types.substitute(found, args), self.types.substitute(wanted, &proto_args));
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
            Type::Cpp(_) => self.class(ty).filter(|class| !self.is_able(class, Ability::Default)).map(|_| ty),
            _ if self.is_marked(ty) => Some(ty),
            Type::Func(..) | Type::Proto(..) | Type::Param(..) | Type::View(_) => Some(ty),
            Type::Array(element, 1..) => self.zeroless_part(element),
            Type::Tuple(parts) => self.types.list(parts).iter().find_map(|&part| self.zeroless_part(part)),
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
