//! Turns checked types, which mention no type parameter, into those of the MIR.

mod named;

use std::sync::{Mutex, MutexGuard};

use rustc_hash::FxHashMap;

use super::Builder;
use crate::mir::{Field, Passing, Signature, Ty, TypeDef, TypeKind, TypeName};
use crate::parallel::lock;
use crate::source::Interner;
use crate::syntax::{Module, ModuleId};
use crate::types::imported::ClassKind;
use crate::types::{ByType, FloatType, IntType, Layout, Model, Type, TypeId};

/// In bytes.
const HUGE_ARRAY: u64 = 64 << 10;

#[derive(Default)]
pub(super) struct TypeCache {
    /// The finished ones, which need no lock.
    finished: Interner<TypeId, Ty>,
    plain_enums: Interner<Ty, Option<bool>>,
    /// Whether a type's zero value is all-zero bytes.
    pub zeroed: Interner<TypeId, bool>,
    making: Mutex<TypeTables>,
}

#[derive(Default)]
struct TypeTables {
    lowered: ByType<Ty>,
    shapes: FxHashMap<Shape, Ty>,
    owning: ByType<bool>,
    marked: FxHashMap<Ty, TypeId>,
    /// Those that are not yet in the program.
    new: Vec<TypeDef>,
    /// Named types get an id first and their parts afterwards, since they may mention each other.
    unfinished: Vec<(Ty, TypeId)>,
}

/// One thread's turn at making types.
struct TypeBuilder<'a> {
    builder: &'a Builder<'a>,
    model: &'a Model,
    types: MutexGuard<'a, TypeTables>,
}

/// A type that is told from others by its parts alone.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Shape {
    Pointer(Ty),
    List(Ty),
    Array(Ty, u64),
    Boxed(Ty),
    Code { params: Vec<(Ty, Passing)>, result: Ty, foreign: bool },
}

impl Builder<'_> {
    pub(super) fn declare_primitives(&self) {
        self.make(|maker| maker.declare_primitives());
    }

    #[inline]
    pub(super) fn ty(&self, ty: TypeId) -> Ty {
        match self.model.types.as_int(ty) {
            Some(int) => TypeDef::int(int),
            None if ty == Type::BOOL => TypeDef::BOOL,
            None => *self.types.finished.value(ty, || self.make(|maker| maker.reserve(ty))),
        }
    }

    /// Adds what `work` makes to the program, once it is all finished.
    #[cold]
    fn make<T>(&self, work: impl FnOnce(&mut TypeBuilder) -> T) -> T {
        let mut maker = TypeBuilder { builder: self, model: self.model, types: lock(&self.types.making) };
        let made = work(&mut maker);
        while let Some((id, ty)) = maker.types.unfinished.pop() {
            let kind = maker.named_kind(ty);
            maker.types.new[id.index() - self.program.types.count()].kind = kind;
        }
        maker.types.new.drain(..).for_each(|ty| _ = self.program.types.push(ty));
        made
    }

    pub(super) fn pointer_to(&self, target: Ty) -> Ty {
        self.make(|maker| maker.pointer_to(target))
    }

    pub(super) fn list_of(&self, element: Ty) -> Ty {
        self.make(|maker| maker.shaped(Shape::List(element), self.model.layout(Type::STR), true))
    }

    /// The array of so many elements of a `list`.
    pub(super) fn array_for(&self, list: Ty, length: u64) -> Ty {
        let TypeKind::List(element) = self.program[list].kind else { unreachable!("it is a list") };
        let TypeDef { size, align, owns, .. } = self.program[element];
        self.make(|maker| {
            maker.shaped(Shape::Array(element, length), Layout { size: size * length, align }, owns)
        })
    }

    pub(super) fn code_type(&self, params: Vec<(Ty, Passing)>, result: Ty, foreign: bool) -> Ty {
        self.make(|maker| maker.code_type(params, result, foreign))
    }

    /// A struct that the source does not declare.
    pub(super) fn add_struct(&self, hint: &str, module: ModuleId, fields: Vec<Field>) -> Ty {
        self.make(|maker| maker.add_struct(hint, module, fields))
    }

    /// A struct of bytes, which are aligned as `layout` says.
    pub(super) fn add_aligned_struct(
        &self,
        hint: &str,
        module: ModuleId,
        bytes: Field,
        layout: Layout,
    ) -> Ty {
        self.make(|maker| {
            let name = maker.type_name(hint, module);
            maker.add_type(TypeKind::Struct(name, vec![bytes]), layout, false)
        })
    }

    /// The marked type that `ty` is.
    pub(super) fn marked(&self, ty: Ty) -> Option<TypeId> {
        self.program[ty].is_resource.then(|| lock(&self.types.making).marked.get(&ty).copied())?
    }

    /// If `ty` is an enum without payloads, whether its tags ascend.
    pub(super) fn plain_enum(&self, ty: Ty) -> Option<bool> {
        let kind @ TypeKind::Enum(_, _, variants) = &self.program[ty].kind else { return None };
        *self.types.plain_enums.value(ty, || kind.is_scalar().then(|| variants.is_sorted_by_key(|it| it.tag)))
    }

    /// The element of an array so large that a hidden copy of it might overflow the stack.
    pub(super) fn element_if_huge(&self, ty: Ty) -> Option<Ty> {
        match self.program[ty] {
            TypeDef { kind: TypeKind::Array(element, _), size: HUGE_ARRAY.., .. } => Some(element),
            _ => None,
        }
    }

    /// The module that a type, and what is derived for it, belongs to.
    pub(super) fn module_of(&self, ty: TypeId) -> ModuleId {
        match self.model.types.get(ty) {
            Type::Struct(symbol, _) | Type::Enum(symbol, _) | Type::Proto(symbol, _) => {
                self.model.symbols[symbol].module
            }
            _ => Module::PRELUDE,
        }
    }
}

impl TypeBuilder<'_> {
    fn declare_primitives(&mut self) {
        let first = [
            (Type::VOID, TypeKind::Void),
            (Type::BOOL, TypeKind::Bool),
            (Type::CHAR, TypeKind::Char),
            (Type::STR, TypeKind::Str),
        ];
        for (ty, kind) in first {
            self.add_type_for(ty, kind);
        }
        self.add_type(TypeKind::Erased, self.model.types.data_model.pointer(), true);
        self.add_type_for(Type::F32, TypeKind::Float(FloatType::F32));
        self.add_type_for(Type::F64, TypeKind::Float(FloatType::F64));
        for int in IntType::ALL {
            self.add_type_for(Type::int(int), TypeKind::Int(self.model.types.data_model.resolve(int)));
        }
    }

    /// The id of `ty`, whose definition may have to wait.
    fn reserve(&mut self, ty: TypeId) -> Ty {
        if let Some(known) = self.types.lowered.get(ty) {
            return known;
        }
        let shape = match self.model.types.get(ty) {
            Type::Cpp(_) if let Some(ClassKind::Enum(tag)) = self.model.class_kind(ty) => {
                return self.add_type_for(ty, TypeKind::Int(tag));
            }
            Type::Cpp(_)
                if !matches!(self.model.class_kind(ty), Some(ClassKind::Plain | ClassKind::Object)) =>
            {
                return self.add_type_for(ty, TypeKind::Void);
            }
            Type::Pointer(target) => Shape::Pointer(self.reserve(target)),
            Type::List(element) => Shape::List(self.reserve(element)),
            Type::Array(element, length) => Shape::Array(self.reserve(element), length),
            _ => {
                let id = self.add_type_for(ty, TypeKind::Void);
                self.types.unfinished.push((id, ty));
                self.types.marked.extend(self.model.is_marked(ty).then_some((id, ty)));
                return id;
            }
        };
        let owns = self.owns(ty);
        let id = self.shaped(shape, self.model.layout(ty), owns);
        self.types.lowered.set(ty, id)
    }

    fn add_type(&mut self, kind: TypeKind, Layout { size, align }: Layout, owns: bool) -> Ty {
        let is_resource = self.model.has_resources
            && kind.held().into_iter().flatten().any(|part| self.def(part).is_resource);
        self.types.new.push(TypeDef { kind, size, align, owns, is_resource, dropper: None, imported: None });
        Ty::new(self.builder.program.types.count() + self.types.new.len() - 1)
    }

    fn def(&self, ty: Ty) -> &TypeDef {
        let done = &self.builder.program.types;
        done.get(ty.index()).unwrap_or_else(|| &self.types.new[ty.index() - done.count()])
    }

    fn add_type_for(&mut self, ty: TypeId, kind: TypeKind) -> Ty {
        let owns = self.owns(ty);
        let id = self.add_type(kind, self.model.layout(ty), owns);
        let def = self.types.new.last_mut().expect("just added");
        def.is_resource = self.model.is_resource(ty);
        def.imported = self
            .model
            .class(ty)
            .map(|class| self.builder.program.names.intern(&self.model.public_name(class)));
        self.types.lowered.set(ty, id)
    }

    fn shaped(&mut self, shape: Shape, layout: Layout, owns: bool) -> Ty {
        if let Some(&known) = self.types.shapes.get(&shape) {
            return known;
        }
        let kind = match shape.clone() {
            Shape::Pointer(target) => TypeKind::Pointer(target),
            Shape::List(element) => TypeKind::List(element),
            Shape::Array(element, length) => TypeKind::Array(element, length),
            Shape::Boxed(content) => TypeKind::Boxed(content),
            Shape::Code { params, result, foreign } => TypeKind::Code(Signature { params, result, foreign }),
        };
        let id = self.add_type(kind, layout, owns);
        self.types.shapes.insert(shape, id);
        id
    }

    fn pointer_to(&mut self, target: Ty) -> Ty {
        self.shaped(Shape::Pointer(target), self.model.types.data_model.pointer(), false)
    }

    fn code_type(&mut self, params: Vec<(Ty, Passing)>, result: Ty, foreign: bool) -> Ty {
        self.shaped(Shape::Code { params, result, foreign }, self.model.types.data_model.pointer(), false)
    }

    /// The type of code that takes an `Erased` before these parameters.
    fn erased_code_type(&mut self, erased: Passing, params: &[TypeId], result: TypeId) -> Ty {
        let mut all = vec![(TypeDef::ERASED, erased)];
        for &param in params {
            all.push(match self.model.types.get(param) {
                Type::Place(target) => (self.reserve(target), Passing::Place),
                _ if self.model.is_resource(param) => (self.reserve(param), Passing::Lent),
                _ => (self.reserve(param), Passing::Value),
            });
        }
        let result = self.reserve(result);
        self.code_type(all, result, false)
    }

    fn field_named(&mut self, name: &str, ty: Ty) -> Field {
        Field { name: self.builder.program.names.intern(name), ty, symbol: None }
    }

    fn type_name(&mut self, hint: &str, module: ModuleId) -> TypeName {
        TypeName { name: self.builder.program.names.intern(hint), module, symbol: None, is_tuple: false }
    }

    fn add_struct(&mut self, hint: &str, module: ModuleId, fields: Vec<Field>) -> Ty {
        let mut types = fields.iter().map(|field| self.def(field.ty));
        let layout = Layout::of_struct(types.clone().map(|ty| Layout { size: ty.size, align: ty.align }));
        let owns = types.any(|ty| ty.owns);
        let name = self.type_name(hint, module);
        self.add_type(TypeKind::Struct(name, fields), layout, owns)
    }

    fn owns(&mut self, ty: TypeId) -> bool {
        let model = self.model;
        let kind = model.types.get(ty);
        match kind {
            Type::Str | Type::List(_) | Type::Func(..) | Type::Proto(..) => return true,
            _ if model.is_resource(ty) => return true,
            Type::Array(element, 1..) => return self.owns(element),
            Type::Struct(..) | Type::Enum(..) | Type::Tuple(_) => {}
            _ => return false,
        }
        if let Some(known) = self.types.owning.get(ty) {
            return known;
        }
        // A type is met again only on a cycle, and a cycle goes through a box.
        self.types.owning.set(ty, true);
        let parts = match kind {
            Type::Struct(symbol, args) => model.fields(symbol, args),
            _ => model.contents(ty),
        };
        let owns = parts.into_iter().any(|part| self.owns(part));
        self.types.owning.set(ty, owns)
    }
}
