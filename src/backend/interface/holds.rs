//! What there is inside a type, which decides whether it can cross and what a host may do with it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::crossing::{code_slots, imported_name, is_callable, is_function, is_handle, parts};
use crate::graph::Components;
use crate::mir::{FunctionId, GlobalUse, Overload, Passing, Program, Ty, TypeKind};
use crate::source::Few;

/// The longest tuple for which Rust implements its traits.
const LONGEST_TUPLE: usize = 12;

/// What there is anywhere inside a type, short of handles and pointers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Holds {
    /// A string, list or box.
    pub storage: bool,
    pub handle: bool,
    pub float: bool,
    /// Also in the signature of a function value or a proto, like the next two.
    pub pointer: bool,
    /// A function value or a proto that cannot cross, or a C++ type without a name.
    pub code: bool,
    /// A type of C++'s own, which the header uses as it is and other hosts leave out.
    pub cpp_only: bool,
    pub function: bool,
    /// A function value or a proto, even inside a handle.
    pub callable: bool,
    /// An enum without payloads, in which C++ can store a number that is no variant.
    pub plain_enum: bool,
    /// An enum whose order is not that of its values.
    pub disorder: bool,
    /// A type that only Crow can compare.
    pub own_comparison: bool,
    /// A tuple of more parts than Rust can print or compare.
    pub long_tuple: bool,
    pub resource: bool,
    /// Storage that is no resource, and of which Crow may therefore keep a share.
    pub shared_storage: bool,
    /// A resource with a pointer in it, through which even a method that is not changing may write.
    pub hidden_pointer: bool,
    /// A resource whose dropping may use a global that changes.
    pub locking_drop: bool,
    /// Anything that C, C++ and Rust would not all lay out as Crow does.
    pub special: bool,
}

pub struct Survey<'p> {
    program: &'p Program,
    /// The types for which the program exports a comparison.
    compared: FxHashSet<Ty>,
    outside_handles: Gathered,
    inside_handles: Gathered,
    in_signatures: Gathered,
    from_host: FxHashMap<Ty, FunctionId>,
}

/// Types that lead to each other, and what each such group holds.
#[derive(Default)]
struct Gathered {
    groups: Components<Ty>,
    holds: Vec<Holds>,
}

impl<'p> Survey<'p> {
    pub fn new(program: &'p Program) -> Self {
        let functions = program.functions.iter().map(|(_, function)| function);
        let comparisons = functions.filter(|it| it.exported && it.overload.is_some_and(Overload::compares));
        let compared = comparisons.filter_map(|function| function.receiver).collect();
        let makers = program.functions.iter().filter(|(_, it)| it.overload == Some(Overload::FromHost));
        Survey {
            program,
            compared,
            outside_handles: Gathered::default(),
            inside_handles: Gathered::default(),
            in_signatures: Gathered::default(),
            from_host: makers.map(|(id, function)| (function.result, id)).collect(),
        }
    }

    /// The function that makes a function value or a proto from an object of the host's.
    pub fn maker_of(&self, ty: Ty) -> Option<FunctionId> {
        self.from_host.get(&ty).copied()
    }

    pub fn holds(&mut self, ty: Ty) -> Holds {
        let Survey { program, compared, outside_handles, inside_handles, in_signatures, from_host } = self;
        let own = |ty: Ty| {
            let (resource, own_comparison) = (program[ty].is_resource, compared.contains(&ty));
            let shared_storage = program[ty].owns && !resource;
            let holds = Holds { resource, own_comparison, shared_storage, ..own_holds(program, ty) };
            if !holds.handle {
                return holds;
            }
            let all_parts = |ty: Ty| program[ty].kind.held().into_iter().flatten().collect();
            let inside = inside_handles.of(ty, all_parts, |ty| hidden_holds(program, ty));
            let met = |ty: Ty| signature(program, ty).map(|(ty, _)| ty).chain(parts(program, ty)).collect();
            let passed =
                in_signatures.of(ty, met, |ty| passed_holds(program, ty, from_host.contains_key(&ty)));
            holds.with(Holds { hidden_pointer: inside.hidden_pointer && resource, ..inside }).with(passed)
        };
        outside_handles.of(ty, |ty| parts(program, ty), own)
    }
}

impl Gathered {
    fn of(&mut self, ty: Ty, parts: impl Fn(Ty) -> Few<Ty>, mut own: impl FnMut(Ty) -> Holds) -> Holds {
        let group = self.groups.of(ty, &parts);
        // A group comes after all those that it leads to.
        for members in &self.groups.all()[self.holds.len()..] {
            let inner = members.iter().flat_map(|&member| parts(member));
            let inner = inner.filter_map(|part| self.holds.get(self.groups.find(part)?).copied());
            let own = members.iter().map(|&member| own(member));
            self.holds.push(own.chain(inner).fold(Holds::default(), Holds::with));
        }
        self.holds[group]
    }
}

/// The parameters and results of a function value or a proto.
fn signature(program: &Program, ty: Ty) -> impl Iterator<Item = (Ty, Passing)> {
    let slots = if is_callable(program, ty) { code_slots(program, ty) } else { &[] };
    let signatures = slots.iter().map(|slot| program.signature(slot.ty));
    signatures.flat_map(|it| it.params[1..].iter().copied().chain([(it.result, Passing::Value)]))
}

/// What a function value or a proto takes on from a type in its signature.
fn passed_holds(program: &Program, ty: Ty, is_from_host: bool) -> Holds {
    // A host's container would have to own its handles.
    let is_lent_container = |(ty, passing): (Ty, Passing)| {
        passing != Passing::Value && program[ty].is_resource && !is_handle(program, ty)
    };
    let Holds { pointer, code, cpp_only, .. } = own_holds(program, ty);
    let is_refused =
        is_callable(program, ty) && (!is_from_host || signature(program, ty).any(is_lent_container));
    let is_cpp_object = cpp_only && program[ty].is_resource;
    Holds { pointer, code: code || is_refused || is_cpp_object, cpp_only, ..Holds::default() }
}

fn hidden_holds(program: &Program, ty: Ty) -> Holds {
    Holds {
        callable: matches!(program[ty].kind, TypeKind::Erased),
        hidden_pointer: matches!(program[ty].kind, TypeKind::Pointer(_)),
        locking_drop: program[ty]
            .dropper
            .is_some_and(|dropper| program[dropper].global_use != GlobalUse::None),
        ..Holds::default()
    }
}

fn own_holds(program: &Program, ty: Ty) -> Holds {
    let (none, kind) = (Holds::default(), &program[ty].kind);
    let special = Holds { special: true, ..none };
    match kind {
        _ if let Some(name) = imported_name(program, ty) => Holds {
            cpp_only: true,
            code: name.is_empty(),
            special: program[ty].is_resource || name.is_empty(),
            ..none
        },
        TypeKind::Bool | TypeKind::Char | TypeKind::Int(_) | TypeKind::Array(_, 1..) => none,
        TypeKind::Float(_) => Holds { float: true, ..none },
        TypeKind::Pointer(_) => Holds { pointer: true, ..none },
        TypeKind::Str | TypeKind::List(_) | TypeKind::Boxed(_) => Holds { storage: true, ..special },
        TypeKind::Erased | TypeKind::Code(_) | TypeKind::Opaque(_) => Holds { code: true, ..special },
        _ if is_handle(program, ty) => Holds { handle: true, function: is_function(program, ty), ..special },
        TypeKind::Struct(name, parts) if name.is_tuple => {
            Holds { long_tuple: parts.len() > LONGEST_TUPLE, ..special }
        }
        TypeKind::Struct(_, fields) if !fields.is_empty() => none,
        TypeKind::Enum(_, _, variants) if kind.is_scalar() && !variants.is_empty() => {
            Holds { plain_enum: true, disorder: !variants.is_sorted_by_key(|variant| variant.tag), ..none }
        }
        _ => special,
    }
}

impl Holds {
    fn with(self, other: Holds) -> Holds {
        Holds {
            storage: self.storage || other.storage,
            handle: self.handle || other.handle,
            float: self.float || other.float,
            pointer: self.pointer || other.pointer,
            code: self.code || other.code,
            cpp_only: self.cpp_only || other.cpp_only,
            function: self.function || other.function,
            callable: self.callable || other.callable,
            plain_enum: self.plain_enum || other.plain_enum,
            disorder: self.disorder || other.disorder,
            own_comparison: self.own_comparison || other.own_comparison,
            long_tuple: self.long_tuple || other.long_tuple,
            resource: self.resource || other.resource,
            shared_storage: self.shared_storage || other.shared_storage,
            hidden_pointer: self.hidden_pointer || other.hidden_pointer,
            locking_drop: self.locking_drop || other.locking_drop,
            special: self.special || other.special,
        }
    }
}
