//! What a library exports, over one C ABI. `describe` finds it, `plan` says how each part crosses, and a printer for
//! each language spells that.
//!
//! Each export is a C function `bool (char* frame)`. The caller lays its arguments out in the frame just as Crow
//! lays values out in memory, pointing at its own strings and lists, so Crow takes them without converting. The
//! function leaves a result in the frame, or else a failure at its start. The caller reads the result into its own
//! types, and then has Crow drop it. The Crow side of this is written by `cpp::glue`.
//!
//! A resource is always moved by the side that receives it, which leaves a value that owns nothing. So whatever goes
//! wrong in a call, the caller may drop what it gave and Crow what it returned, and each resource is dropped once.

mod beyond_cpp;
mod crossing;
mod describe;
mod header;
mod header_abi;
mod header_operators;
mod holds;
mod obstacle;
mod plan;
mod rust;
mod rust_abi;
mod rust_operators;
mod spelling;

pub use describe::describe;
pub use header::header;
pub use rust::rust;

use self::holds::Holds;
use crate::diagnostic::Diagnostic;
use crate::mir::{FunctionId, Overload, Passing, Ty};
use crate::source::{Arena, Id};
use crate::syntax::ast::index_by;
use crate::types::{FloatType, IntType};

/// The size of a `crow_failure`, with which every frame starts.
const FAILURE_SIZE: u64 = 24;

pub(super) type TypeRef = Id<Crossing>;

#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// Starts every symbol of the library.
    pub(super) prefix: String,
    /// Frees the message of a failure.
    pub(super) free_symbol: String,
    pub(super) modules: Vec<String>,
    pub(super) types: Arena<Crossing>,
    pub(super) exports: Vec<Export>,
    pub(super) constants: Vec<Constant>,
    /// A warning for each export that only C++ gets, for whoever writes the interface of another host.
    pub cpp_only: Vec<Diagnostic>,
}

index_by!(Interface { types[TypeRef] -> Crossing, });

/// Something that has a name and may have a doc comment.
#[derive(Clone, Debug, Default)]
pub(super) struct Documented {
    pub name: String,
    pub doc: String,
}

/// A type that crosses.
#[derive(Clone, Debug)]
pub(super) struct Crossing {
    pub ty: Ty,
    pub size: u64,
    pub shape: Shape,
    pub holds: Holds,
    /// For a type that the interface must define, its name and the index of its module.
    pub definition: Option<(Documented, usize)>,
    /// The indices of the exports that belong to it.
    pub exports: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Void,
    Bool,
    Char,
    Int(IntType),
    Float(FloatType),
    Str,
    /// Untyped, unless it leads to plain data.
    Pointer(Option<TypeRef>),
    Array(TypeRef, u64),
    List(TypeRef),
    Struct(Vec<Part>),
    Tuple(Vec<Part>),
    Enum(EnumKind, IntType, Vec<Case>),
    Handle(Handle),
}

/// A value that stays Crow's.
#[derive(Clone, Debug)]
pub(super) struct Handle {
    /// `void* (const void* value)` gives a value a home on the heap: a copy of it, or a resource itself.
    pub keep_symbol: String,
    /// `bool (void* value, char* failure)`, since the `drop` of a resource may panic.
    pub drop_symbol: String,
    pub kind: HandleKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum HandleKind {
    Declared,
    /// Zero bytes are an empty one, so the host can make that.
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EnumKind {
    Plain,
    Tagged,
    Option,
    Result,
}

/// A field, a part of a tuple, or one value of a variant. Its name is empty if only its position tells it.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub label: Documented,
    pub ty: TypeRef,
    /// From the start of the whole value, or of the content of its case's box.
    pub offset: u64,
    /// It contains its enum again, so the caller's language needs a box round it.
    pub is_recursive: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub label: Documented,
    pub tag: i128,
    pub boxed: Option<Boxed>,
    pub parts: Vec<Part>,
}

/// The parts of a case lie on the heap, 8 bytes into a block that starts with its number of shares.
#[derive(Clone, Copy, Debug)]
pub(super) struct Boxed {
    /// Where the enum has the address of the block.
    pub offset: u64,
    pub content_size: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Export {
    pub label: Documented,
    pub module: usize,
    /// The type that it belongs to.
    pub owner: Option<TypeRef>,
    /// Its first parameter is `self`.
    pub is_method: bool,
    pub overload: Option<Overload>,
    pub target: Target,
    pub params: Vec<Slot>,
    pub result: Option<Slot>,
    pub frame_size: u64,
    pub symbol: String,
    /// Drops the outputs, if they own anything.
    pub release_symbol: Option<String>,
    pub needs_lock: bool,
    /// What it is given may outlive the call, and so cannot stay borrowed.
    pub may_keep: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Function(FunctionId),
    /// Reads a public field of a handle.
    Field(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub name: String,
    pub ty: TypeRef,
    pub offset: u64,
    pub passing: Passing,
    pub mode: Mode,
    /// The frame has the address of the caller's plain data or handle, in place of a value.
    pub is_address: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    In,
    /// A resource, which the caller gives up.
    Take,
    /// The caller's plain data or handle is changed where it is.
    Direct,
    /// The frame has a value, which a successful call replaces.
    InOut,
}

#[derive(Clone, Debug)]
pub(super) struct Constant {
    pub label: Documented,
    pub module: usize,
    pub ty: TypeRef,
    pub value: Literal,
}

#[derive(Clone, Debug)]
pub(super) enum Literal {
    Int(i128),
    Float(f64),
    Str(String),
}

impl Export {
    /// The slots that Crow fills.
    pub fn outputs(&self) -> impl Iterator<Item = &Slot> {
        self.params.iter().filter(|slot| slot.mode == Mode::InOut).chain(&self.result)
    }

    /// Whether an operator has two operands and gives its own type, so that `a += b` can stand for `a = a + b`.
    pub fn has_compound_form(&self) -> bool {
        self.params.len() == 2 && self.result.as_ref().map(|slot| slot.ty) == self.owner
    }
}

impl Interface {
    fn handle(&self, id: TypeRef) -> Option<&Handle> {
        if let Shape::Handle(handle) = &self[id].shape { Some(handle) } else { None }
    }

    fn is_map(&self, id: TypeRef) -> bool {
        self.handle(id).is_some_and(|handle| handle.kind == HandleKind::Map)
    }

    fn is_plain_enum(&self, id: TypeRef) -> bool {
        matches!(self[id].shape, Shape::Enum(EnumKind::Plain, ..))
    }

    /// The index of the export that is this operator of the type.
    fn overload(&self, id: TypeRef, overload: Overload) -> Option<usize> {
        self[id].exports.iter().copied().find(|&index| self.exports[index].overload == Some(overload))
    }

    /// Whether the host compares a struct or enum part by part.
    fn derives_comparison(&self, id: TypeRef) -> bool {
        !self[id].holds.handle && !self[id].holds.own_comparison
    }
}
