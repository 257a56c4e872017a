//! What the semantic register holds.

use std::sync::Arc;

use super::{Bound, IntType, TypeId, TypeList};
use crate::symbols::SymbolId;
use crate::syntax::ModuleId;
use crate::syntax::operator::Operator;

#[derive(Clone, Debug)]
pub struct SymbolData {
    pub kind: SymbolKind,
    /// The type of a value, or the type that a type's name stands for, in terms of its own parameters.
    /// It is `Unknown` for what has none, which includes a constant that takes its type from each use.
    pub ty: TypeId,
    /// A variable that may change, or a changing method.
    pub mutable: bool,
    /// Visible to other modules.
    pub exported: bool,
    pub module: ModuleId,
    pub detail: Detail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// An item that could not be parsed, or an import that failed.
    Invalid,
    Module,
    Import,
    /// The `c` or `cpp` of imported headers.
    Headers,
    BuiltInType,
    BuiltInBound,
    BuiltInFunction,
    Alias,
    Struct,
    Enum,
    Proto,
    TypeParam,
    Field,
    Variant,
    PayloadPart,
    /// It may live in a type, as `Point.origin` does.
    Function,
    Method,
    /// A method of a proto. Its type arguments are the proto's, and then the type that it is called on.
    Requirement,
    Macro,
    MacroParam,
    Constant,
    Global,
    Param,
    Local,
    Label,
}

impl SymbolKind {
    /// The word for it in messages and listings.
    pub fn noun(self) -> &'static str {
        match self {
            SymbolKind::Invalid => "item",
            SymbolKind::Module => "module",
            SymbolKind::Import | SymbolKind::Headers => "import",
            SymbolKind::BuiltInType => "type",
            SymbolKind::BuiltInBound => "bound",
            SymbolKind::Alias => "alias",
            SymbolKind::Struct => "struct",
            SymbolKind::Enum => "enum",
            SymbolKind::Proto => "proto",
            SymbolKind::TypeParam => "type parameter",
            SymbolKind::Field => "field",
            SymbolKind::Variant => "variant",
            SymbolKind::Function | SymbolKind::BuiltInFunction => "function",
            SymbolKind::Method | SymbolKind::Requirement => "method",
            SymbolKind::Macro => "macro",
            SymbolKind::MacroParam => "macro parameter",
            SymbolKind::Constant => "constant",
            SymbolKind::Global => "global",
            SymbolKind::Param => "parameter",
            SymbolKind::Local => "local",
            SymbolKind::Label => "label",
            SymbolKind::PayloadPart => "part",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Detail {
    None,
    Function(Arc<Signature>),
    Type(Arc<TypeDecl>),
    /// A default is the body of the field's symbol.
    Field {
        index: u32,
        has_default: bool,
    },
    /// Its `ty` is the enum.
    Variant {
        index: u32,
        payload: TypeList,
    },
    Bounds(Arc<Vec<Bound>>),
    /// A global under `[[extern]]`.
    Foreign(Arc<Linkage>),
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// Those of the receiver, then its own.
    pub generics: Vec<SymbolId>,
    /// The type of `self`. If that is a `View`, a call gives the list or array type as one more type argument.
    pub receiver: Option<TypeId>,
    /// Without `self`.
    pub params: Vec<TypeId>,
    pub result: TypeId,
    pub linkage: Linkage,
    pub intrinsic: Option<Intrinsic>,
    pub operator: Option<Operator>,
    /// It is the library's.
    pub built_in: bool,
    pub inline_hint: bool,
    pub unchecked: bool,
    pub test: bool,
    /// A syntax error cut it short, so there may be more parameters.
    pub incomplete: bool,
}

/// A struct, enum, alias or proto.
#[derive(Clone, Debug)]
pub struct TypeDecl {
    pub generics: Vec<SymbolId>,
    /// Fields, variants or required methods, as declared.
    pub members: Vec<SymbolId>,
    /// For an enum, the type of its tag and the tag of each variant.
    pub repr: IntType,
    pub tags: Vec<i128>,
    /// A proto that mentions `Self`, and so is no type.
    pub is_only_bound: bool,
    /// It has `[[resource]]`.
    pub is_marked: bool,
    /// A foreign struct without fields.
    pub opaque: bool,
    /// That has been reported, and no walk may go round it.
    pub contains_itself: bool,
    /// Some member could not be parsed.
    pub incomplete: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linkage {
    Crow,
    /// Defined here, and callable from C by this name.
    DefinedForC(String),
    /// Defined in C or Rust.
    C {
        name: String,
        variadic: bool,
    },
    /// A function that a C++ header declares.
    Cpp {
        name: String,
        header: String,
        /// Its include guard, if a different header has that too.
        shared_guard: Option<String>,
    },
    /// C++ statements that use what this module imports, on the parameters `crow_p0`, `crow_p1` and so on.
    Imported {
        module: u32,
        code: String,
    },
    /// A function of crowc's runtime, which the library declares with `[[runtime]]`. It takes and returns only
    /// scalars and pointers.
    Runtime(String),
    /// The code of a function value, or a method of a proto, whose payload is an object of the host's.
    Host {
        method: u32,
        /// No global is lent while it runs, so the host may call any export from it.
        may_reenter: bool,
    },
}

/// What the library declares with `[[intrinsic]]`, and the compiler knows by its name. A receiver counts as the
/// first argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// `len(sequence) -> isize`
    Len,
    /// `push(&sequence, element)`
    Push,
    /// `reserve(&sequence, more)`
    Reserve,
    /// `truncate(&sequence, length)`
    Truncate,
    /// `skip_first(&list, count)`: leaves out so many elements, which own nothing, in constant time.
    SkipFirst,
    /// `pop_last(&list) -> T`; the list is not empty.
    PopLast,
    /// `ptr(sequence) -> *T`: the first element, unshared first if the sequence is a place that may change.
    Ptr,
    /// `data_of(sequence) -> *T`: the first element, only for reading, and only while the sequence lives.
    DataOf,
    /// `data_within(value) -> *u8`: the data of a list or string, or that within a struct's first field that owns
    /// storage; else null.
    DataWithin,
    /// `from_raw(pointer, count) -> S`: a list or string of copies.
    FromRaw,
    /// `take_from(&place) -> T`: moves the value out. What is left may only be dropped or assigned.
    TakeFrom,
    /// `zeroed[T]() -> T`: all-zero bytes, which may only be dropped or assigned.
    Zeroed,
    /// `seeded_hash(value, seed) -> u64`, with all bits well mixed.
    HashOf,
    /// `sorts_before(a, b) -> bool`: as `a < b`, but a NaN comes after every other float and ties with a NaN.
    SortsBefore,
    /// `size_of[T]() -> isize`
    SizeOf,
    IsResource,
    IsFloat,
    /// `is_scalar[T]() -> bool`: whether it is a number, a `char` or a `bool`.
    IsScalar,
    /// `zeros[T](count) -> [T]`, of a scalar type.
    Zeros,
}

impl Intrinsic {
    /// A leading `_`, which hides a method from other modules, makes no difference.
    pub fn named(name: &str) -> Option<Intrinsic> {
        Some(match name.trim_start_matches('_') {
            "len" => Intrinsic::Len,
            "push" => Intrinsic::Push,
            "reserve" => Intrinsic::Reserve,
            "truncate" => Intrinsic::Truncate,
            "skip_first" => Intrinsic::SkipFirst,
            "pop_last" => Intrinsic::PopLast,
            "ptr" => Intrinsic::Ptr,
            "data_of" => Intrinsic::DataOf,
            "data_within" => Intrinsic::DataWithin,
            "from_raw" => Intrinsic::FromRaw,
            "take_from" => Intrinsic::TakeFrom,
            "zeroed" => Intrinsic::Zeroed,
            "sorts_before" => Intrinsic::SortsBefore,
            "seeded_hash" => Intrinsic::HashOf,
            "size_of" => Intrinsic::SizeOf,
            "is_resource" => Intrinsic::IsResource,
            "is_float" => Intrinsic::IsFloat,
            "is_scalar" => Intrinsic::IsScalar,
            "zeros" => Intrinsic::Zeros,
            _ => return None,
        })
    }

    pub fn changes_first_argument(self) -> bool {
        use Intrinsic::*;
        matches!(self, Push | Reserve | Truncate | SkipFirst | PopLast | TakeFrom)
    }
}
