//! The semantic register with the types that it mentions, and the questions that later passes ask of them.

use std::sync::Arc;

use super::bounds::Memo;
use super::imported::Imports;
use super::layout::Layouts;
use super::{Detail, Signature, SymbolData, SymbolKind, Type, TypeDecl, TypeId, TypeList, Types};
use crate::source::{Few, Name};
use crate::symbols::{BuiltIn, SymbolId, SymbolTable};

#[derive(Debug)]
pub struct Model {
    pub types: Types,
    pub symbols: SymbolTable<SymbolData>,
    pub library: Library,
    /// Some type is marked `[[resource]]`, or may come from a header. Otherwise nothing about resources is worked out.
    pub has_resources: bool,
    pub imports: Imports,
    pub(super) layouts: Layouts,
    pub(super) memo: Memo,
}

/// The items of the prelude that the language itself refers to.
#[derive(Clone, Copy, Debug)]
pub struct Library {
    /// `None` is variant 0 and `Some` is 1.
    pub option: SymbolId,
    /// `Ok` is variant 0 and `Err` is 1.
    pub result: SymbolId,
    /// Its first field lists its entries in order. An entry has the fields `hash`, `key` and `value`, and a `hash`
    /// of 0 marks one that has been removed.
    pub map: SymbolId,
    /// `_find(key) -> isize`: the position of the key's entry, or -1.
    pub map_find: SymbolId,
    /// `_add(key, value) -> isize`: adds a key that is missing, and gives the position of its entry.
    pub map_add: SymbolId,
    /// `_equals(other) -> bool`
    pub map_equals: SymbolId,
    /// `len() -> isize`, which `_equals` calls.
    pub map_len: SymbolId,
    /// If `std/collections` is imported. Its fields are a ring of options whose length is a power of two, the position
    /// of the front, and the number of elements.
    pub deque: Option<SymbolId>,
    /// The types whose first argument is a key: `Map`, and `Set` and `SortedMap` if they are imported.
    pub keyed: [Option<SymbolId>; 3],
    /// If `std/parallel` is imported. It only calls the function literal that it is given.
    pub run_rounds: Option<SymbolId>,
    pub exit: SymbolId,
    /// `_string_from_c(text: cstr) -> str`
    pub string_from_c: SymbolId,
    /// These are missing if no file has the name.
    pub to_str: Option<Name>,
    pub equal: Option<Name>,
    pub less: Option<Name>,
    pub hash: Option<Name>,
    pub drop: Option<Name>,
    /// `_stand_in() -> S`: a type of the library that has this method is compared and hashed as its result.
    pub stand_in: Option<Name>,
    /// `items() -> [T]`: a container of the library prints as this list.
    pub items: Option<Name>,
}

/// A function with its type arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    pub symbol: SymbolId,
    pub args: TypeList,
}

impl Model {
    pub fn new(types: Types, symbols: SymbolTable<SymbolData>, library: Library, imports: Imports) -> Model {
        let is_marked = |data: &SymbolData| matches!(&data.detail, Detail::Type(decl) if decl.is_marked);
        let has_resources = !imports.known.headers.includes.is_empty()
            || symbols.register.iter().any(|(_, data)| is_marked(data));
        Model {
            types,
            symbols,
            library,
            has_resources,
            imports,
            layouts: Layouts::default(),
            memo: Memo::default(),
        }
    }

    pub fn signature(&self, function: SymbolId) -> &Arc<Signature> {
        match &self.symbols[function].detail {
            Detail::Function(signature) => signature,
            other => unreachable!("{other:?} is not a function"),
        }
    }

    pub fn decl(&self, ty: SymbolId) -> &Arc<TypeDecl> {
        match &self.symbols[ty].detail {
            Detail::Type(decl) => decl,
            other => unreachable!("{other:?} is not a type"),
        }
    }

    /// The types of the fields of a struct with these type arguments.
    pub fn fields(&self, symbol: SymbolId, args: TypeList) -> Few<TypeId> {
        let args = self.types.list(args);
        self.decl(symbol)
            .members
            .iter()
            .map(|&field| self.types.substitute(self.symbols[field].ty, args))
            .collect()
    }

    /// The types that a variant of an enum with these type arguments carries.
    pub fn payload(&self, variant: SymbolId, args: TypeList) -> &[TypeId] {
        let Detail::Variant { payload, .. } = self.symbols[variant].detail else {
            unreachable!("not a variant")
        };
        self.types.list(self.types.substitute_list(payload, self.types.list(args)))
    }

    /// The names of what a variant carries, in order, if it has any.
    pub fn payload_names(&self, variant: SymbolId) -> Few<SymbolId> {
        self.symbols.tree.members_of(variant)
    }

    /// The types of the fields of a struct or the parts of a tuple.
    pub fn fields_of(&self, ty: TypeId) -> Few<TypeId> {
        match self.types.get(ty) {
            Type::Struct(symbol, args) => self.fields(symbol, args),
            Type::Tuple(parts) => Few::from_slice(self.types.list(parts)),
            _ => Few::new(),
        }
    }

    /// The methods that the type `proto` asks for.
    pub fn requirements(&self, proto: TypeId) -> &[SymbolId] {
        self.owner(proto).map_or(&[], |owner| &self.decl(owner).members)
    }

    /// The type arguments of a requirement of `proto`, when it is called on a `ty`.
    pub fn requirement_args(&self, proto: TypeId, ty: TypeId) -> Few<TypeId> {
        self.types.parts(self.types.get(proto)).into_iter().chain([ty]).collect()
    }

    /// The type that a requirement is called on.
    pub fn called_on(&self, requirement: Instance) -> TypeId {
        *self.types.list(requirement.args).last().expect("a requirement is called on something")
    }

    /// The types of all the values that one of type `ty` may hold, in place or on the heap, one level down.
    pub fn contents(&self, ty: TypeId) -> Few<TypeId> {
        match self.types.get(ty) {
            Type::List(element) | Type::Array(element, _) | Type::View(element) => {
                Few::from_slice(&[element])
            }
            Type::Struct(symbol, args) if symbol == self.library.map => {
                Few::from_slice(self.types.list(args))
            }
            Type::Struct(symbol, args) => self.fields(symbol, args),
            Type::Tuple(parts) => Few::from_slice(self.types.list(parts)),
            Type::Enum(symbol, args) => self
                .decl(symbol)
                .members
                .iter()
                .flat_map(|&variant| Few::from_slice(self.payload(variant, args)))
                .collect(),
            _ => Few::new(),
        }
    }

    /// An enum in which no variant has a payload, and which is no resource.
    pub fn is_plain_enum(&self, ty: TypeId) -> bool {
        let is_bare = |&variant: &SymbolId| matches!(self.symbols[variant].detail, Detail::Variant { payload, .. } if payload == Types::NONE);
        matches!(self.types.get(ty), Type::Enum(symbol, _) if self.decl(symbol).members.iter().all(is_bare))
            && !self.is_marked(ty)
    }

    /// What indexing a list, array or string gives.
    pub fn element(&self, ty: TypeId) -> Option<TypeId> {
        match self.types.get(ty) {
            Type::List(element) | Type::Array(element, _) | Type::View(element) => Some(element),
            Type::Str => Some(Type::CHAR),
            _ => None,
        }
    }

    /// The type arguments of `ty`, if it is an instance of `generic`.
    pub fn args_of(&self, ty: TypeId, generic: SymbolId) -> Option<&[TypeId]> {
        match self.types.get(ty) {
            Type::Struct(symbol, args) | Type::Enum(symbol, args) if symbol == generic => {
                Some(self.types.list(args))
            }
            _ => None,
        }
    }

    /// The symbol whose scope holds the members of `ty`.
    pub fn owner(&self, ty: TypeId) -> Option<SymbolId> {
        match self.types.get(ty) {
            Type::Struct(symbol, _) | Type::Enum(symbol, _) | Type::Proto(symbol, _) => Some(symbol),
            Type::List(_) | Type::Array(..) | Type::View(_) => Some(BuiltIn::List.symbol()),
            Type::Str => Some(BuiltIn::Str.symbol()),
            Type::Char => Some(BuiltIn::Char.symbol()),
            _ => None,
        }
    }

    /// The method `name` of `ty`, with the type arguments that the receiver gives it. For a proto or a type
    /// parameter that is a requirement.
    pub fn method(&self, ty: TypeId, name: Name) -> Option<Instance> {
        let member_of = |holder| Some((holder, self.symbols.tree.lookup_member(self.owner(holder)?, name)?));
        let (holder, symbol) = match self.types.get(ty) {
            Type::Param(param, _) => self.protos_of(param).find_map(member_of)?,
            _ => member_of(ty)?,
        };
        let args = match self.symbols[symbol].kind {
            SymbolKind::Requirement => self.requirement_args(holder, ty),
            SymbolKind::Method => self.receiver_args(ty, self.signature(symbol).receiver?)?,
            _ => return None,
        };
        Some(Instance { symbol, args: self.types.intern_list(&args) })
    }

    /// The methods that a type shows to other modules, as they are declared.
    pub fn public_methods(&self, owner: SymbolId) -> Vec<SymbolId> {
        let mut methods = self.symbols.tree.members_of(owner).into_vec();
        methods.retain(|&member| {
            self.symbols[member].exported && self.symbols[member].kind == SymbolKind::Method
        });
        methods
    }

    fn receiver_args(&self, ty: TypeId, declared: TypeId) -> Option<Few<TypeId>> {
        match (self.types.get(declared), self.types.get(ty)) {
            (Type::View(_), _) => Some(Few::from_slice(&[self.element(ty)?, ty])),
            (Type::Struct(..) | Type::Enum(..), actual) => Some(self.types.parts(actual)),
            (Type::List(inner), Type::List(element)) if self.types.has_param(declared) => {
                self.receiver_args(element, inner)
            }
            (Type::Param(..), _) => Some(Few::from_slice(&[ty])),
            _ => (declared == ty || declared == Type::ERROR).then(Few::new),
        }
    }

    /// The method of `ty` that meets `requirement`. For a proto that is a requirement again.
    pub fn implementation(&self, ty: TypeId, requirement: SymbolId) -> Option<Instance> {
        self.method(ty, self.symbols.tree[requirement].name)
    }

    /// The function that a call of `callee` runs, from a body with the type arguments `args`. A requirement stays one on
    /// a proto or a type parameter, and gives `None` on a type that has no such method, as a number has none for `+`.
    pub fn instantiate(&self, callee: Instance, args: &[TypeId]) -> Option<Instance> {
        let callee = Instance { args: self.types.substitute_list(callee.args, args), ..callee };
        match self.symbols[callee.symbol].kind {
            SymbolKind::Requirement => self.implementation(self.called_on(callee), callee.symbol),
            _ => Some(callee),
        }
    }

    /// The method whose result is compared and hashed in place of a `ty`, and the type of that result, or of what it
    /// points to. Two equal deques, for one, may be laid out differently.
    pub fn stand_in(&self, ty: TypeId) -> Option<(Instance, TypeId)> {
        let method = self.method(ty, self.library.stand_in?)?;
        let signature = self.signature(method.symbol);
        let result = if let Type::Pointer(target) = self.types.get(signature.result) {
            target
        } else {
            signature.result
        };
        signature.built_in.then(|| (method, self.types.substitute_from(result, method.args)))
    }

    /// The method through which `ty` prints, if it has one.
    pub fn printer(&self, ty: TypeId) -> Option<Instance> {
        self.getter(ty, self.library.to_str?, Type::STR).filter(|method| !self.symbols[method.symbol].mutable)
    }

    /// For a container of the library that may lie inside its own elements, the method that lists them and its result. That
    /// is printed instead of calling `to_str`, which would recurse.
    pub fn printed_items(&self, ty: TypeId) -> Option<(Instance, TypeId)> {
        self.printer(ty)
            .filter(|printer| self.signature(printer.symbol).built_in && !self.is_resource(ty))?;
        let method = self.method(ty, self.library.items?)?;
        let list = self.types.substitute_from(self.signature(method.symbol).result, method.args);
        let may_lead_back = |part| part == ty || matches!(self.types.get(part), Type::Proto(..));
        (self.signature(method.symbol).built_in && self.holds(list, may_lead_back)).then_some((method, list))
    }

    /// The method `name` of `ty`, if it can be called without arguments and gives a `result`.
    pub(super) fn getter(&self, ty: TypeId, name: Name, result: TypeId) -> Option<Instance> {
        let method = self.method(ty, name)?;
        let (signature, args) = (self.signature(method.symbol), self.types.list(method.args));
        let fits = self.symbols[method.symbol].kind == SymbolKind::Method
            && signature.params.is_empty()
            && signature.generics.len() == args.len()
            && self.types.substitute(signature.result, args) == result;
        (fits && self.meets_own_bounds(method, &mut Few::new())).then_some(method)
    }
}
