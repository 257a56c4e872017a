//! Interned types: two types are the same exactly when their ids are.

use super::{DataModel, FloatType, IntType};
use crate::graph::reachable;
use crate::source::{Few, Id, Interner};
use crate::symbols::SymbolId;

pub type TypeId = Id<Type>;
/// Interned type arguments, parameter types or payload types.
pub type TypeList = Id<Vec<TypeId>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The type of a mistake that has been reported. It fits everywhere, so that one mistake causes no others.
    Error,
    /// A part of an expected type that inference has yet to find. No checked code has it.
    Unknown,
    Void,
    Bool,
    Char,
    Str,
    Int(IntType),
    Float(FloatType),
    Pointer(TypeId),
    List(TypeId),
    Array(TypeId, u64),
    /// `&T`, which only the parameters in a signature or a function type have.
    Place(TypeId),
    Struct(SymbolId, TypeList),
    Enum(SymbolId, TypeList),
    Tuple(TypeList),
    Proto(SymbolId, TypeList),
    Func(TypeList, TypeId),
    /// From an imported header.
    Cpp(Id<super::imported::Class>),
    /// Stands for the type argument at this position.
    Param(SymbolId, u32),
    /// The `self` of a library method that serves both lists and arrays. It stands for the last type argument.
    View(TypeId),
}

/// The first types of every table.
impl Type {
    pub const ERROR: TypeId = TypeId::new(0);
    pub const UNKNOWN: TypeId = TypeId::new(1);
    pub const VOID: TypeId = TypeId::new(2);
    pub const BOOL: TypeId = TypeId::new(3);
    pub const CHAR: TypeId = TypeId::new(4);
    pub const STR: TypeId = TypeId::new(5);
    pub const F32: TypeId = TypeId::new(6);
    pub const F64: TypeId = TypeId::new(7);
    pub const CSTR: TypeId = TypeId::new(8);
    pub const INT: TypeId = Type::int(IntType::I32);
    pub const ISIZE: TypeId = Type::int(IntType::Isize);

    pub const fn int(ty: IntType) -> TypeId {
        TypeId::new(9 + ty.position())
    }

    /// Whether it is one of these first types, which have nothing in them to look into.
    #[inline]
    pub fn is_primitive(id: TypeId) -> bool {
        id <= Type::int(IntType::Usize)
    }

    #[inline]
    pub fn is_int(id: TypeId) -> bool {
        (Type::int(IntType::I8)..=Type::int(IntType::Usize)).contains(&id)
    }
}

/// What is known of a type without walking it.
#[derive(Clone, Copy, Debug, Default)]
struct Properties {
    has_error: bool,
    has_unknown: bool,
    has_param: bool,
    depth: u32,
    parts: u32,
}

/// Interning changes no answer that the table has given, so all threads share it. No output may depend on the order of
/// two ids.
#[derive(Debug)]
pub struct Types {
    pub data_model: DataModel,
    types: Interner<Type, Properties>,
    lists: Interner<Box<[TypeId]>>,
}

impl Types {
    pub const NONE: TypeList = TypeList::new(0);
    /// No type nests deeper than this.
    pub const MAX_DEPTH: u32 = 201;

    #[inline]
    pub fn get(&self, id: TypeId) -> Type {
        self.types.entry(id.index()).0
    }

    #[inline]
    pub fn list(&self, id: TypeList) -> &[TypeId] {
        if id == Types::NONE { &[] } else { &self.lists.entry(id.index()).0 }
    }

    pub fn intern(&self, ty: Type) -> TypeId {
        TypeId::new(self.types.find(&ty).unwrap_or_else(|| self.types.add(ty, self.properties_of(ty))))
    }

    pub fn intern_list(&self, types: &[TypeId]) -> TypeList {
        match types {
            [] => Types::NONE,
            _ => TypeList::new(self.lists.find(types).unwrap_or_else(|| self.lists.add(types.into(), ()))),
        }
    }

    pub fn tuple(&self, parts: &[TypeId]) -> TypeId {
        self.intern(Type::Tuple(self.intern_list(parts)))
    }

    /// The types that are written inside `ty`.
    pub fn parts(&self, ty: Type) -> Few<TypeId> {
        match ty {
            Type::Pointer(inner)
            | Type::List(inner)
            | Type::Array(inner, _)
            | Type::Place(inner)
            | Type::View(inner) => Few::from_slice(&[inner]),
            Type::Struct(_, args) | Type::Enum(_, args) | Type::Proto(_, args) | Type::Tuple(args) => {
                Few::from_slice(self.list(args))
            }
            Type::Func(params, result) => self.list(params).iter().copied().chain([result]).collect(),
            _ => Few::new(),
        }
    }

    /// The `roots` and all the types that are written inside them, each once.
    pub fn all_parts(&self, roots: Vec<TypeId>) -> Vec<TypeId> {
        reachable(roots, |ty| self.parts(self.get(ty))).collect()
    }

    #[inline]
    pub fn substitute_from(&self, ty: TypeId, args: TypeList) -> TypeId {
        if args == Types::NONE { ty } else { self.substitute(ty, self.list(args)) }
    }

    /// `ty` with each `Unknown` in it replaced by what `fill` gives.
    pub fn fill_unknown(&self, ty: TypeId, fill: &mut dyn FnMut() -> TypeId) -> TypeId {
        match self.get(ty) {
            Type::Unknown => fill(),
            _ if !self.has_unknown(ty) => ty,
            shape => self.with_parts(shape, &mut |part| self.fill_unknown(part, fill)),
        }
    }

    /// `ty` with each type parameter replaced by its argument.
    #[inline]
    pub fn substitute(&self, ty: TypeId, args: &[TypeId]) -> TypeId {
        if args.is_empty() || !self.has_param(ty) { ty } else { self.replace_params(ty, args) }
    }

    pub fn substitute_list(&self, list: TypeList, args: &[TypeId]) -> TypeList {
        if args.is_empty() || list == Types::NONE {
            return list;
        }
        self.map_list(list, |ty| self.substitute(ty, args))
    }

    fn map_list(&self, list: TypeList, mut change: impl FnMut(TypeId) -> TypeId) -> TypeList {
        let mut types = Few::from_slice(self.list(list));
        types.iter_mut().for_each(|ty| *ty = change(*ty));
        self.intern_list(&types)
    }

    fn replace_params(&self, ty: TypeId, args: &[TypeId]) -> TypeId {
        match self.get(ty) {
            Type::Param(_, index) => args[index as usize],
            Type::View(_) => args[args.len() - 1],
            shape => self.with_parts(shape, &mut |part| self.substitute(part, args)),
        }
    }

    /// A type of the same shape, with each part put through `change`.
    fn with_parts(&self, shape: Type, change: &mut dyn FnMut(TypeId) -> TypeId) -> TypeId {
        let mut all = |list| self.map_list(list, &mut *change);
        self.intern(match shape {
            Type::Struct(symbol, list) => Type::Struct(symbol, all(list)),
            Type::Enum(symbol, list) => Type::Enum(symbol, all(list)),
            Type::Proto(symbol, list) => Type::Proto(symbol, all(list)),
            Type::Tuple(list) => Type::Tuple(all(list)),
            Type::Func(params, result) => Type::Func(all(params), change(result)),
            Type::Pointer(inner) => Type::Pointer(change(inner)),
            Type::List(inner) => Type::List(change(inner)),
            Type::Array(inner, length) => Type::Array(change(inner), length),
            Type::Place(inner) => Type::Place(change(inner)),
            plain => plain,
        })
    }

    #[inline]
    pub fn has_error(&self, ty: TypeId) -> bool {
        self.properties(ty).has_error
    }

    #[inline]
    pub fn has_unknown(&self, ty: TypeId) -> bool {
        self.properties(ty).has_unknown
    }

    #[inline]
    pub fn has_param(&self, ty: TypeId) -> bool {
        !Type::is_primitive(ty) && self.properties(ty).has_param
    }

    /// Whether it is the type of a value in some instance of a correct program.
    pub fn is_concrete(&self, ty: TypeId) -> bool {
        let Properties { has_error, has_unknown, has_param, .. } = self.properties(ty);
        !(has_error || has_unknown || has_param)
    }

    /// How deep `ty` nests as written; `int` has depth 1.
    pub fn depth(&self, ty: TypeId) -> u32 {
        self.properties(ty).depth
    }

    /// How many types it takes to write `ty` out.
    pub fn part_count(&self, ty: TypeId) -> u32 {
        self.properties(ty).parts
    }

    #[inline]
    fn properties(&self, ty: TypeId) -> Properties {
        self.types.entry(ty.index()).1
    }

    fn properties_of(&self, ty: Type) -> Properties {
        let own = Properties {
            has_error: ty == Type::Error,
            has_unknown: ty == Type::Unknown,
            has_param: matches!(ty, Type::Param(..)),
            depth: 1,
            parts: 1,
        };
        self.parts(ty).into_iter().map(|part| self.properties(part)).fold(own, |whole, part| Properties {
            has_error: whole.has_error | part.has_error,
            has_unknown: whole.has_unknown | part.has_unknown,
            has_param: whole.has_param | part.has_param,
            depth: whole.depth.max(part.depth + 1),
            parts: whole.parts.saturating_add(part.parts),
        })
    }
}

/// What has been worked out about each type so far.
#[derive(Debug)]
pub struct ByType<T>(Vec<Option<T>>);

impl<T: Copy> ByType<T> {
    #[inline]
    pub fn get(&self, ty: TypeId) -> Option<T> {
        *self.0.get(ty.index())?
    }

    /// Gives `value` back.
    pub fn set(&mut self, ty: TypeId, value: T) -> T {
        self.0.resize(self.0.len().max(ty.index() + 1), None);
        *self.0[ty.index()].insert(value)
    }
}

impl<T> Default for ByType<T> {
    fn default() -> Self {
        ByType(Vec::new())
    }
}

impl Types {
    pub fn new(data_model: DataModel) -> Types {
        use Type::*;
        let types = Types { data_model, types: Interner::default(), lists: Interner::default() };
        types.lists.add([].into(), ());
        let floats = [Float(FloatType::F32), Float(FloatType::F64)];
        let first =
            [Error, Unknown, Void, Bool, Char, Str].into_iter().chain(floats).chain([Pointer(Type::CHAR)]);
        for ty in first.chain(IntType::ALL.map(|int| Int(data_model.resolve(int)))) {
            types.intern(ty);
        }
        types
    }

    /// Tells an integer type by its id alone.
    #[inline]
    pub fn as_int(&self, id: TypeId) -> Option<IntType> {
        IntType::ALL.get(id.index().wrapping_sub(9)).map(|&int| self.data_model.resolve(int))
    }
}
