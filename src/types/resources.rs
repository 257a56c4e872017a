//! Which types are resources, and what a body does with values of them.

use rustc_hash::FxHashSet;

use super::body::{ExprId, LocalId};
use super::{Instance, Model, SymbolKind, Type, TypeId};
use crate::symbols::SymbolId;

/// A generic type may hold ever larger instances of itself. Only those that the program uses are held to the limits.
const MOST_GENERIC_PARTS: usize = 1000;

/// What one instance of a body does with resources. It borrows whatever is not listed here.
#[derive(Clone, Debug, Default)]
pub struct Ownership {
    /// The names that give up their value, and the operands that a loop or a pattern takes.
    pub moved: FxHashSet<ExprId>,
    /// The locals that are moved or changed. A parameter or a pattern's name among them takes its value.
    pub taken: FxHashSet<LocalId>,
    /// The places whose C++ objects are copied instead. A function literal stands for what it captures.
    pub copied: FxHashSet<ExprId>,
    /// The locals whose C++ objects may outlive them, and so cannot be on the stack.
    pub mobile: FxHashSet<LocalId>,
}

impl Ownership {
    /// Whether it takes the argument at `position`, where a receiver comes first.
    pub fn takes(&self, position: usize) -> bool {
        self.taken.contains(&LocalId::new(position))
    }
}

impl Model {
    /// Whether `ty` itself has `[[resource]]`, or is a C++ object.
    pub fn is_marked(&self, ty: TypeId) -> bool {
        self.has_resources
            && match self.types.get(ty) {
                Type::Struct(symbol, _) | Type::Enum(symbol, _) => self.decl(symbol).is_marked,
                _ => self.is_object(ty),
            }
    }

    /// Whether `ty` is or holds a marked type. A type parameter does not.
    #[inline]
    pub fn is_resource(&self, ty: TypeId) -> bool {
        self.has_resources && !Type::is_primitive(ty) && self.marked_part(ty).is_some()
    }

    /// The marked type that makes `ty` a resource.
    pub fn marked_part(&self, ty: TypeId) -> Option<TypeId> {
        *self.memo.marked_part.value(ty, || self.find_marked_part(ty))
    }

    fn find_marked_part(&self, ty: TypeId) -> Option<TypeId> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([ty]), vec![ty]);
        while let Some(part) = pending.pop() {
            match self.memo.marked_part.find(&part).map(|at| self.memo.marked_part.entry(at).1) {
                _ if self.is_marked(part) => return Some(part),
                Some(None) => continue,
                Some(known) => return known,
                None if self.types.has_param(ty) && seen.len() > MOST_GENERIC_PARTS => return None,
                None => pending.extend(self.contents(part).into_iter().filter(|&inner| seen.insert(inner))),
            }
        }
        seen.into_iter().for_each(|part| _ = self.memo.marked_part.add(part, None));
        None
    }

    /// Whether `ty` would have to be copied as the first type argument of `container`, and cannot be.
    pub fn is_unfit_key(&self, container: SymbolId, ty: TypeId) -> bool {
        self.is_resource(ty) && self.library.keyed.contains(&Some(container)) && !self.is_copied_resource(ty)
    }

    /// The key of a map or a set, if it is unfit.
    pub fn unfit_key(&self, ty: TypeId) -> Option<TypeId> {
        let Type::Struct(symbol, args) = self.types.get(ty) else { return None };
        self.types.list(args).first().copied().filter(|&key| self.is_unfit_key(symbol, key))
    }

    /// The `drop` of a marked type.
    pub fn drop_method(&self, ty: TypeId) -> Option<Instance> {
        let method = self.method(Some(ty).filter(|&ty| self.is_marked(ty))?, self.library.drop?)?;
        (self.symbols[method.symbol].kind == SymbolKind::Method).then_some(method)
    }

    /// Whether `function` is the `drop` of a marked type.
    pub fn is_drop(&self, function: Instance) -> bool {
        Some(self.symbols.tree[function.symbol].name) == self.library.drop
            && self.signature(function.symbol).receiver.is_some_and(|receiver| self.is_marked(receiver))
    }
}
