//! What there is inside a type, which decides whether it can cross and what a host may do with it.

use rustc_hash::FxHashSet;

use super::crossing::{is_handle, parts};
use crate::graph::Components;
use crate::mir::{GlobalUse, Overload, Program, Ty, TypeKind};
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
    pub pointer: bool,
    /// A function value or a proto, which cannot cross.
    pub code: bool,
    /// A type of C++'s own, which the header uses as it is and other hosts leave out.
    pub cpp_only: bool,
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
    inside_resources: Gathered,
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
        Survey {
            program,
            compared,
            outside_handles: Gathered::default(),
            inside_resources: Gathered::default(),
        }
    }

    pub fn holds(&mut self, ty: Ty) -> Holds {
        let Survey { program, compared, outside_handles, inside_resources } = self;
        let own = |ty: Ty| {
            let (resource, own_comparison) = (program[ty].is_resource, compared.contains(&ty));
            let shared_storage = program[ty].owns && !resource;
            let holds = Holds { resource, own_comparison, shared_storage, ..own_holds(program, ty) };
            if !(resource && holds.handle) {
                return holds;
            }
            let all_parts = |ty: Ty| program[ty].kind.held().into_iter().flatten().collect();
            holds.with(inside_resources.of(ty, all_parts, |ty| hidden_holds(program, ty)))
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

fn hidden_holds(program: &Program, ty: Ty) -> Holds {
    Holds {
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
        TypeKind::Bool | TypeKind::Char | TypeKind::Int(_) | TypeKind::Array(_, 1..) => none,
        TypeKind::Float(_) => Holds { float: true, ..none },
        TypeKind::Pointer(_) => Holds { pointer: true, ..none },
        TypeKind::Str | TypeKind::List(_) | TypeKind::Boxed(_) => Holds { storage: true, ..special },
        TypeKind::Erased | TypeKind::Code(_) | TypeKind::Opaque(_) => Holds { code: true, ..special },
        _ if is_handle(program, ty) => Holds { handle: true, ..special },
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
