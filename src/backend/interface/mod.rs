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
//!
//! A function value or a proto is a handle whose methods are exports. A host also makes one of an object of its own and
//! a function `bool serve(void* object, u32 method, void* const* slots, Failure*)`, as `plan::Callback` describes.
//!
//! A failure is `{ char* message; isize count; const char* site; Thrown* thrown; }`. Where a callback throws, `serve`
//! fills one with a message that it keeps, and a `Thrown { u64 language; void (*release)(Thrown*); … }` that holds the
//! exception. The export fails with that same `thrown`, which its caller throws again if the language is its own:
//! 1 is C++, 2 Rust and 3 Python. Either way the caller releases it.

mod beyond_cpp;
mod crossing;
mod describe;
mod escape;
mod header;
mod header_abi;
mod header_callbacks;
mod header_operators;
mod holds;
mod obstacle;
mod plan;
#[cfg(feature = "cli")]
mod python;
mod rust;
mod rust_abi;
mod rust_callbacks;
mod rust_habits;
mod rust_operators;
mod rust_tests;
mod sharing;
mod spelling;

pub use describe::describe;
pub use header::header;
#[cfg(feature = "cli")]
pub use python::{Extension, python};
pub use rust::{rust, rust_with};
pub use rust_habits::RustOptions;
pub use sharing::{manifest, reexport_name, share_symbol};

use self::holds::Holds;
use crate::diagnostic::Diagnostic;
use crate::mir::libraries::Layout;
use crate::mir::{FunctionId, Overload, Passing, Ty};
use crate::source::index_by;
use crate::source::{Arena, Id};
use crate::types::{FloatType, IntType};

/// The size of a `crow_failure`, with which every frame starts.
const FAILURE_SIZE: u64 = 32;

pub(super) type TypeRef = Id<Crossing>;

#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// Starts every symbol of the library, and keeps its C++ names apart from those of any other.
    pub(super) namespace: String,
    /// The same, with a digest of the interface once that is complete.
    pub(super) prefix: String,
    /// Frees the message of a failure.
    pub(super) free_symbol: String,
    /// `void (void* handle)` ends the loan of a callback and drops its handle. A library without callbacks has none.
    pub(super) recall_symbol: Option<String>,
    /// The `#include`s that its imported types need.
    pub(super) includes: String,
    /// In bytes, on the target whose layouts these are.
    pub(super) pointer_size: u64,
    /// For each library that this one depends on, the path of its Rust bindings and the name that passes them on.
    pub(super) reexports: Vec<(String, String)>,
    pub(super) modules: Vec<String>,
    pub(super) types: Arena<Crossing>,
    pub(super) exports: Vec<Export>,
    pub(super) constants: Vec<Constant>,
    /// The module and the name of each test.
    pub(super) tests: Vec<(usize, String)>,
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

#[derive(Clone, Debug)]
pub(super) struct Borrowed {
    pub header: String,
    pub cpp: String,
    pub rust: String,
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
    pub layout: Layout,
    /// Another library defines it, and the definition here is only a second name.
    pub borrowed: Option<Borrowed>,
    /// The indices of the exports that belong to it.
    pub exports: Vec<usize>,
    /// Likewise those that have a [`Role`] in place of a name.
    pub helpers: Vec<usize>,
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
    /// A type from a header, or a pointer to one, by its name in C++. If it is a resource, Crow holds it by its address.
    Imported(String),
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
    /// It has no definition, and one method, with [`Role::Call`].
    Function(Callable),
    /// Its exports are its methods.
    Proto(Callable),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Callable {
    /// `void* (void* object, Serve serve, void (*release)(void*))` gives a new handle, or null if there is no room.
    /// Without `release` the object is only lent to this thread, and the handle is to be recalled.
    pub wrap_symbol: String,
    pub from_host: FunctionId,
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
    /// An operator, or the hash.
    pub overload: Option<Overload>,
    pub role: Option<Role>,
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
    /// An argument may hold a callback of the host's.
    pub calls_back: bool,
}

/// What an export does for its type that only the interface itself calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Calls a function value. The first parameter is its handle.
    Call,
    /// `(address: usize, value)` stores a value in a slot of a callback.
    Assign,
    /// What Crow prints, for a type that has a `to_str` or is an error.
    Text,
    /// Gives the zero value, with the defaults of its fields.
    Zero,
    /// It has no type. It runs the test whose index is in `CROW_TEST`, and gives the status with which to exit.
    RunTest,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Target {
    Function(FunctionId),
    /// Reads a public field of a handle.
    Field(usize),
    Assign,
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
    /// The frame has a list that points at the caller's plain data, which is changed where it is and keeps its length.
    /// If a share of it may outlive the call, Crow works on a copy and copies that back.
    InPlace {
        may_be_kept: bool,
    },
    /// A function value or a proto that Crow neither keeps nor replaces, so the caller need only lend its object.
    Callback,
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

    pub(super) fn callable(&self, id: TypeRef) -> Option<&Callable> {
        match &self.handle(id)?.kind {
            HandleKind::Function(callable) | HandleKind::Proto(callable) => Some(callable),
            _ => None,
        }
    }

    fn is_function(&self, id: TypeRef) -> bool {
        self.handle(id).is_some_and(|handle| matches!(handle.kind, HandleKind::Function(_)))
    }

    fn is_proto(&self, id: TypeRef) -> bool {
        self.callable(id).is_some() && !self.is_function(id)
    }

    /// Whether a proto has a `var func`.
    fn is_changed_by_calls(&self, id: TypeRef) -> bool {
        self[id].exports.iter().any(|&index| self.exports[index].params[0].mode != Mode::In)
    }

    /// The index of the export that has this role for the type.
    fn helper(&self, id: TypeRef, role: Role) -> Option<usize> {
        self[id].helpers.iter().copied().find(|&index| self.exports[index].role == Some(role))
    }

    /// The indices of the exports that call a function value or a proto, by the numbers that `serve` is given.
    fn methods(&self, id: TypeRef) -> Vec<usize> {
        self.helper(id, Role::Call).map_or_else(|| self[id].exports.clone(), |call| vec![call])
    }

    fn add(&mut self, export: Export) {
        if let Some(owner) = export.owner {
            let Crossing { exports, helpers, .. } = &mut self.types[owner];
            if export.role.is_some() { helpers } else { exports }.push(self.exports.len());
        }
        self.exports.push(export);
    }

    pub(super) fn is_cpp_object(&self, id: TypeRef) -> bool {
        matches!(self[id].shape, Shape::Imported(_)) && self[id].holds.resource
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
        let Holds { handle, own_comparison, cpp_only, .. } = self[id].holds;
        !handle && !own_comparison && !cpp_only
    }
}
