//! Turns checked types, which mention no type parameter, into those of the MIR.

use rustc_hash::FxHashMap;

use super::Builder;
use crate::mir::{Field, Passing, Signature, Ty, TypeDef, TypeKind, TypeName, Variant};
use crate::symbols::SymbolId;
use crate::syntax::{Module, ModuleId};
use crate::types::{ByType, FloatType, IntType, Layout, Type, TypeId, TypeList};

#[derive(Default)]
pub(super) struct TypeCache {
    lowered: ByType<Ty>,
    shapes: FxHashMap<Shape, Ty>,
    owning: ByType<bool>,
    /// Each enum without payloads, and whether its tags ascend.
    pub plain_enums: FxHashMap<Ty, bool>,
    /// Named types get an id first and their parts afterwards, since they may mention each other.
    unfinished: Vec<(Ty, TypeId)>,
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
    pub(super) fn declare_primitives(&mut self) {
        let first = [
            (Type::VOID, TypeKind::Void),
            (Type::BOOL, TypeKind::Bool),
            (Type::CHAR, TypeKind::Char),
            (Type::STR, TypeKind::Str),
        ];
        for (ty, kind) in first {
            self.add_type_for(ty, kind);
        }
        self.add_type(TypeKind::Erased, Layout::POINTER, true);
        self.add_type_for(Type::F32, TypeKind::Float(FloatType::F32));
        self.add_type_for(Type::F64, TypeKind::Float(FloatType::F64));
        for int in IntType::ALL {
            self.add_type_for(Type::int(int), TypeKind::Int(int));
        }
    }

    #[inline(always)]
    pub(super) fn ty(&mut self, ty: TypeId) -> Ty {
        self.types.lowered.get(ty).unwrap_or_else(|| self.new_type(ty))
    }

    #[cold]
    fn new_type(&mut self, ty: TypeId) -> Ty {
        let lowered = self.reserve(ty);
        while let Some((id, ty)) = self.types.unfinished.pop() {
            self.program.types[id].kind = self.named_kind(id, ty);
        }
        lowered
    }

    /// The id of `ty`, whose definition may have to wait.
    fn reserve(&mut self, ty: TypeId) -> Ty {
        if let Some(known) = self.types.lowered.get(ty) {
            return known;
        }
        let shape = match self.model.types.get(ty) {
            Type::Pointer(target) => Shape::Pointer(self.reserve(target)),
            Type::List(element) => Shape::List(self.reserve(element)),
            Type::Array(element, length) => Shape::Array(self.reserve(element), length),
            _ => {
                let id = self.add_type_for(ty, TypeKind::Void);
                self.types.unfinished.push((id, ty));
                return id;
            }
        };
        let owns = self.owns(ty);
        let id = self.shaped(shape, self.model.layout(ty), owns);
        self.types.lowered.set(ty, id)
    }

    fn add_type(&mut self, kind: TypeKind, Layout { size, align }: Layout, owns: bool) -> Ty {
        self.program.types.alloc(TypeDef { kind, size, align, owns })
    }

    fn add_type_for(&mut self, ty: TypeId, kind: TypeKind) -> Ty {
        let owns = self.owns(ty);
        let id = self.add_type(kind, self.model.layout(ty), owns);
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

    pub(super) fn pointer_to(&mut self, target: Ty) -> Ty {
        self.shaped(Shape::Pointer(target), Layout::POINTER, false)
    }

    pub(super) fn list_of(&mut self, element: Ty) -> Ty {
        self.shaped(Shape::List(element), self.model.layout(Type::STR), true)
    }

    pub(super) fn code_type(&mut self, params: Vec<(Ty, Passing)>, result: Ty, foreign: bool) -> Ty {
        self.shaped(Shape::Code { params, result, foreign }, Layout::POINTER, false)
    }

    /// The type of code that takes an `Erased` before these parameters.
    pub(super) fn erased_code_type(&mut self, erased: Passing, params: &[TypeId], result: TypeId) -> Ty {
        let mut all = vec![(TypeDef::ERASED, erased)];
        for &param in params {
            all.push(match self.model.types.get(param) {
                Type::Place(target) => (self.reserve(target), Passing::Place),
                _ => (self.reserve(param), Passing::Value),
            });
        }
        let result = self.reserve(result);
        self.code_type(all, result, false)
    }

    pub(super) fn field_named(&mut self, name: &str, ty: Ty) -> Field {
        Field { name: self.program.names.intern(name), ty, symbol: None }
    }

    fn type_name(&mut self, hint: &str, module: ModuleId) -> TypeName {
        TypeName { name: self.program.names.intern(hint), module, symbol: None }
    }

    /// A struct that the source does not declare.
    pub(super) fn add_struct(&mut self, hint: &str, module: ModuleId, fields: Vec<Field>) -> Ty {
        let (layout, owns) = self.measure(&fields);
        let name = self.type_name(hint, module);
        self.add_type(TypeKind::Struct(name, fields), layout, owns)
    }

    pub(super) fn add_field(&mut self, ty: Ty, field: Field) {
        let TypeKind::Struct(name, mut fields) = self.program[ty].kind.clone() else {
            unreachable!("only a struct has fields")
        };
        fields.push(field);
        let (Layout { size, align }, owns) = self.measure(&fields);
        self.program.types[ty] = TypeDef { kind: TypeKind::Struct(name, fields), size, align, owns };
    }

    fn measure(&self, fields: &[Field]) -> (Layout, bool) {
        let mut types = fields.iter().map(|field| &self.program[field.ty]);
        let layout = Layout::of_struct(types.clone().map(|ty| Layout { size: ty.size, align: ty.align }));
        (layout, types.any(|ty| ty.owns))
    }

    fn named_kind(&mut self, id: Ty, ty: TypeId) -> TypeKind {
        let hint = self.type_hint(ty);
        let name = self.type_name(&hint, self.module_of(ty));
        match self.model.types.get(ty) {
            Type::Struct(symbol, args) => {
                self.struct_kind(TypeName { symbol: Some(symbol), ..name }, symbol, args)
            }
            Type::Enum(symbol, args) => {
                let decl = self.model.decl(symbol);
                if self.model.is_plain_enum(ty) {
                    self.types.plain_enums.insert(id, decl.tags.is_sorted());
                }
                let variants = decl.members.iter().zip(&decl.tags);
                let variants = variants.map(|(&variant, &tag)| self.variant(ty, &hint, variant, args, tag));
                TypeKind::Enum(TypeName { symbol: Some(symbol), ..name }, decl.repr, variants.collect())
            }
            Type::Func(params, result) => {
                let code = self.erased_code_type(Passing::Lent, &self.model.types.list(params), result);
                let fields = vec![self.field_named("code", code), self.field_named("env", TypeDef::ERASED)];
                TypeKind::Struct(name, fields)
            }
            Type::Proto(proto) => {
                let table = self.declare_table_type(proto, &hint);
                let table = self.pointer_to(table);
                let fields =
                    vec![self.field_named("table", table), self.field_named("payload", TypeDef::ERASED)];
                TypeKind::Struct(name, fields)
            }
            other => unreachable!("{other:?} is not the type of a value"),
        }
    }

    fn struct_kind(&mut self, name: TypeName, symbol: SymbolId, args: TypeList) -> TypeKind {
        let model = self.model;
        let decl = model.decl(symbol);
        if decl.opaque {
            return TypeKind::Opaque(name);
        }
        let fields = decl.members.iter().zip(model.fields(symbol, args)).map(|(&field, ty)| Field {
            name: model.symbols.tree[field].name,
            ty: self.reserve(ty),
            symbol: Some(field),
        });
        TypeKind::Struct(name, fields.collect())
    }

    fn variant(&mut self, owner: TypeId, hint: &str, symbol: SymbolId, args: TypeList, tag: i128) -> Variant {
        let (name, values) = (self.model.symbols.tree[symbol].name, self.model.payload(symbol, args));
        let mut payload = match *values {
            [] => None,
            [only] => Some(self.reserve(only)),
            _ => {
                let fields = values.iter().enumerate().map(|(index, &value)| {
                    let ty = self.reserve(value);
                    self.field_named(&format!("v{index}"), ty)
                });
                let fields = fields.collect();
                let hint = format!("{hint}_{}", &self.program[name]);
                Some(self.add_struct(&hint, self.module_of(owner), fields))
            }
        };
        if let Some(content) = payload.filter(|_| self.model.is_boxed(owner, &values)) {
            payload = Some(self.shaped(Shape::Boxed(content), Layout::POINTER, true));
        }
        Variant { name, tag, payload, arity: values.len() as u32, symbol }
    }

    /// The element of an array so large that a hidden copy of it might overflow the stack.
    pub(super) fn element_if_huge(&self, ty: Ty) -> Option<Ty> {
        match self.program[ty] {
            TypeDef { kind: TypeKind::Array(element, _), size: 0x1_0000.., .. } => Some(element),
            _ => None,
        }
    }

    fn owns(&mut self, ty: TypeId) -> bool {
        let model = self.model;
        let kind = model.types.get(ty);
        match kind {
            Type::Str | Type::List(_) | Type::Func(..) | Type::Proto(_) => return true,
            Type::Array(element, 1..) => return self.owns(element),
            Type::Struct(..) | Type::Enum(..) => {}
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

    /// The module that a type, and what is derived for it, belongs to.
    pub(super) fn module_of(&self, ty: TypeId) -> ModuleId {
        match self.model.types.get(ty) {
            Type::Struct(symbol, _) | Type::Enum(symbol, _) | Type::Proto(symbol) => {
                self.model.symbols[symbol].module
            }
            _ => Module::PRELUDE,
        }
    }
}
