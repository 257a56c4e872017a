//! The functions that the compiler writes itself: what comparing, hashing and printing mean for each type, the
//! operations behind `map[key]`, and thunks. Each is made once, when it is first called.

mod clone;
mod compare;
mod cycles;
mod depth;
mod drop;
mod drop_recursive;
mod hash;
mod operations;
mod steps;
mod tail;
mod write;

pub(super) use self::cycles::Cycles;
use self::cycles::Visit;
pub(super) use self::depth::Nesting;
use self::depth::Stage;
pub(super) use self::tail::Tail;
use super::dynamic::WRITE_HELD;
use super::effects::Effects;
use super::nodes::{INT, ISIZE, U64};
use super::{Builder, Lowering};
use crate::mir::{
    Block, ExprId, Function, FunctionId, Known, LocalId, Passing, Site, StmtKind, Switch, Ty, TypeDef,
};
use crate::parallel::lock;
use crate::source::Few;
use crate::symbols::SymbolId;
use crate::types::{Instance, IntType, Model, Type, TypeId};

/// A thunk is called through a pointer, so it has a site of its own to blame. The others blame their caller.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Derived {
    /// `(left, right) -> bool`
    Equal(TypeId),
    /// `(left, right) -> int`
    Order(TypeId),
    /// `(left, right) -> int`, with NaN last.
    SortOrder(TypeId),
    /// `(value, state) -> u64`
    Hash(TypeId),
    /// `(&text, value)`
    Write(TypeId),
    /// One of those five, for a type in a cycle.
    Nested(Visit, TypeId, Stage),
    /// `() -> struct`
    Zero(TypeId),
    /// `(number) -> option`
    FromInt {
        option: TypeId,
        number: TypeId,
    },
    /// `(map, key) -> value`
    MapGet(TypeId),
    /// `(map, key) -> isize`: the position of the key's entry, which must exist.
    MapFind(TypeId),
    /// `(&map, key, value)`
    MapSet(TypeId),
    /// `(&map, key) -> isize`: the position of the key's entry, which is added if it is missing.
    MapSlot(TypeId),
    /// `(array, start, end) -> list`
    ArraySlice(TypeId),
    /// `(dividend, divisor) -> quotient`
    WrappingDivide(IntType),
    /// `(enum) -> enum`: panics on a number that is no variant.
    CheckedEnum(TypeId),
    /// `(&resource)`
    Drop(Ty),
    /// `(step, place)`, for all the types in a cycle with this one.
    DropCycle(Ty),
    /// `(&resource, new)`: stores, and then drops what was there.
    Replace(Ty),

    /// `(resource) -> resource`
    Clone(Ty),
    /// `(resource) -> resource`, with zeros for the resources in it.
    CloneShell(Ty),
    /// `(step, source, target)`, for all the types in a cycle with this one.
    CloneCycle(Ty),
    Hook(super::imported::Hook),
    /// The code of a named function as a value.
    Value {
        function: Instance,
        code: Ty,
        site: Site,
    },
    /// The entry for `requirement` in the table of a proto that holds a `held`.
    Method {
        held: TypeId,
        requirement: SymbolId,
        code: Ty,
        site: Site,
    },
    /// The entry that prints what a proto holds.
    WriteHeld(TypeId, Site),
    /// A function as C calls it through a pointer.
    Callback(Instance, Site),
    /// A function as C calls it by name.
    EntryFromC(Instance, Site),
    /// The code of a function value that came from C.
    CallIntoC(TypeId, Site),
}

impl Derived {
    /// What a call does, beside changing what it is lent.
    pub fn effects(self, model: &Model) -> Effects {
        use Derived::*;
        match self {
            _ if self.compares_by_calls(model) => Effects::CALL,
            Zero(ty) | ArraySlice(ty)
                if model.has_imports() && model.holds(ty, |part| model.class(part).is_some()) =>
            {
                Effects::CALL
            }
            MapSet(map) if model.is_resource(map) => Effects::CALL,
            Equal(_) | Order(_) | SortOrder(_) | Hash(_) | Zero(_) | FromInt { .. } => Effects::NONE,
            MapGet(_) | MapFind(_) | MapSet(_) | MapSlot(_) | ArraySlice(_) | WrappingDivide(_)
            | CheckedEnum(_) => Effects::VISIBLE | Effects::SHARES,
            _ => Effects::CALL,
        }
    }

    /// Whether it may run the program's own `==`, `<` or `hash`.
    pub fn compares_by_calls(self, model: &Model) -> bool {
        use Derived::*;
        match self {
            Equal(ty) | Order(ty) | SortOrder(ty) | Hash(ty) => model.compares_by_calls(ty),
            MapGet(map) | MapFind(map) | MapSet(map) | MapSlot(map) => {
                model.compares_by_calls(model.contents(map)[0])
            }
            _ => false,
        }
    }
}

impl Builder<'_> {
    pub(super) fn derived(&self, derived: Derived) -> FunctionId {
        *self.derived.value(derived, || {
            let id = self.program.add_function(self.describe_derived(derived));
            lock(&self.queue).push((id, derived));
            id
        })
    }

    fn describe_derived(&self, derived: Derived) -> Function {
        use Derived::*;
        let (isize, types) = ((ISIZE, Passing::Value), &self.model.types);
        let (ty, verb, params, result) = match derived {
            Equal(ty) => (ty, "equal", vec![self.looked_at(ty); 2], TypeDef::BOOL),
            Order(ty) => (ty, "order", vec![self.looked_at(ty); 2], INT),
            SortOrder(ty) => (ty, "sort_order", vec![self.looked_at(ty); 2], INT),
            Hash(ty) => (ty, "hash", vec![self.looked_at(ty), (U64, Passing::Value)], U64),
            Write(ty) => {
                (ty, "write", vec![(TypeDef::STR, Passing::Place), self.looked_at(ty)], TypeDef::VOID)
            }
            CheckedEnum(ty) => (ty, "checked", vec![self.looked_at(ty)], self.ty(ty)),
            Zero(ty) => (ty, "zero", Vec::new(), self.ty(ty)),
            FromInt { option, number } => {
                (types.parts(types.get(option))[0], "from_int", vec![self.looked_at(number)], self.ty(option))
            }
            MapGet(map) | MapFind(map) | MapSet(map) | MapSlot(map) => {
                let args = types.parts(types.get(map));
                let (place, key, value) =
                    ((self.ty(map), Passing::Place), self.looked_at(args[0]), self.ty(args[1]));
                match derived {
                    MapGet(_) => (map, "at", vec![self.looked_at(map), key], value),
                    MapFind(_) => (map, "find", vec![self.looked_at(map), key], ISIZE),
                    MapSet(_) => (map, "set", vec![place, key, (value, Passing::Value)], TypeDef::VOID),
                    _ => (map, "slot", vec![place, key], ISIZE),
                }
            }
            ArraySlice(ty) => {
                let list = types.intern(Type::List(types.parts(types.get(ty))[0]));
                (ty, "slice", vec![(self.ty(ty), Passing::Lent), isize, isize], self.ty(list))
            }
            WrappingDivide(int) => (
                Type::int(int),
                "wrapping_divide",
                vec![self.looked_at(Type::int(int)); 2],
                TypeDef::int(int),
            ),
            Drop(ty) => return self.describe_dropping("drop", ty, &[(ty, Passing::Place)]),
            Clone(ty) => return self.describe_cloning("clone", ty, &[(ty, Passing::Lent)], ty),
            CloneShell(ty) => return self.describe_cloning("clone_shell", ty, &[(ty, Passing::Lent)], ty),
            CloneCycle(ty) => {
                let [step, place] = self.cycle_params();
                return self.describe_cloning("clone_nested", ty, &[step, place, place], TypeDef::VOID);
            }
            Hook(hook) => return self.describe_hook(hook),
            Nested(visit, ty, stage) => return self.describe_nested(visit, ty, stage),
            DropCycle(ty) => return self.describe_dropping("drop_nested", ty, &self.cycle_params()),
            Replace(ty) => {
                return self.describe_dropping("replace", ty, &[(ty, Passing::Place), (ty, Passing::Value)]);
            }
            _ => return self.describe_thunk(derived),
        };
        let name = format!("{verb}_{}", self.type_hint(ty));
        Function { known: self.known(derived), ..self.blank(&name, self.module_of(ty), &params, result) }
    }

    fn known(&self, derived: Derived) -> Option<Known> {
        let model = self.model;
        let (map, known) = match derived {
            Derived::MapGet(map) => (map, Known::Read),
            Derived::MapSet(map) => (map, Known::Set),
            Derived::MapSlot(map) if model.zeroless_part(model.contents(map)[1]).is_none() => {
                (map, Known::Slot)
            }
            _ => return None,
        };
        (!model.is_resource(map) && !derived.compares_by_calls(model)).then_some(known)
    }

    fn describe_thunk(&self, derived: Derived) -> Function {
        use Derived::*;
        let of_code = |this: &Self, code| {
            let signature = this.program.signature(code).clone();
            (signature.params, signature.result)
        };
        let of_function = |this: &Self, function: Instance, role| {
            (format!("{}_{role}", this.function_hint(function)), this.model.symbols[function.symbol].module)
        };
        let of_type = |this: &Self, ty, role: &str| {
            (format!("{}_{role}_thunk", this.type_hint(ty)), this.module_of(ty))
        };
        let ((name, module), (params, result), site) = match derived {
            Value { function, code, site } => {
                (of_function(self, function, "thunk"), of_code(self, code), site)
            }
            Method { held, requirement, code, site } => {
                (of_type(self, held, self.word_for(requirement)), of_code(self, code), site)
            }
            WriteHeld(held, site) => {
                (of_type(self, held, "write"), (WRITE_HELD.to_vec(), TypeDef::VOID), site)
            }
            Callback(function, site) | EntryFromC(function, site) => {
                let (params, result) = self.signature_of(function);
                let role = if matches!(derived, Callback(..)) { "callback" } else { "for_c" };
                (of_function(self, function, role), self.c_signature(&params, result), site)
            }
            CallIntoC(ty, site) => {
                let value = self.ty(ty);
                (of_type(self, ty, "c"), of_code(self, self.program.part(value, 0)), site)
            }
            _ => unreachable!("not a thunk"),
        };
        let mut thunk = Function { site, ..self.blank(&name, module, &params, result) };
        if let EntryFromC(function, _) = derived {
            thunk.linkage = self.model.signature(function.symbol).linkage.clone();
        }
        thunk
    }

    /// A parameter that is only read.
    pub(super) fn looked_at(&self, ty: TypeId) -> (Ty, Passing) {
        let ty = self.ty(ty);
        (ty, if self.program[ty].is_worth_lending() { Passing::Lent } else { Passing::Value })
    }
}

impl Lowering<'_, '_> {
    pub(super) fn derive(&mut self, derived: Derived) {
        let frame = self.open_frame();
        match derived {
            _ if self.derive_for_cpp(derived).is_some() => {}
            Derived::Clone(ty) => self.derive_clone(ty),
            Derived::CloneShell(ty) => self.derive_clone_shell(ty),
            Derived::CloneCycle(first) => self.derive_clone_cycle(first),
            Derived::Hook(hook) => self.derive_hook(hook),
            Derived::Equal(_)
            | Derived::Order(_)
            | Derived::SortOrder(_)
            | Derived::Hash(_)
            | Derived::Write(_) => {
                let (visit, ty) = derived.as_visit().expect("it is one of the five");
                let operands = self.params(visit.names());
                self.derive_visit(visit, operands, ty);
            }
            Derived::Nested(visit, ty, stage) => self.derive_nested(visit, ty, stage),
            Derived::Zero(ty) => {
                let zero = self.struct_literal(ty, &[]);
                self.give(zero);
            }
            Derived::FromInt { option, .. } => self.derive_from_int(option),
            Derived::MapGet(map) => self.derive_map_get(map),
            Derived::MapFind(map) => self.derive_map_find(map),
            Derived::Drop(ty) => self.derive_drop(ty),
            Derived::DropCycle(first) => self.derive_drop_cycle(first),
            Derived::Replace(_) => self.derive_replace(),
            Derived::MapSet(map) => self.derive_map_set(map),
            Derived::MapSlot(map) => self.derive_map_slot(map),
            Derived::ArraySlice(_) => self.derive_array_slice(),
            Derived::WrappingDivide(_) => self.derive_wrapping_divide(),
            Derived::CheckedEnum(ty) => self.check_enum(ty),
            Derived::Value { function, .. } => self.value_thunk(function),
            Derived::Method { held, requirement, .. } => self.method_thunk(held, requirement),
            Derived::WriteHeld(held, _) => self.write_thunk(held),
            Derived::Callback(function, _) | Derived::EntryFromC(function, _) => self.enter_from_c(function),
            Derived::CallIntoC(ty, _) => self.call_into_c(ty),
        }
        self.close_frame(frame);
    }

    fn derive_visit(&mut self, visit: Visit, operands: [LocalId; 2], ty: TypeId) {
        match visit {
            _ if self.visit_stand_ins(visit, operands, ty).is_some() => {}
            Visit::Equal => self.derive_equal(operands, ty),
            Visit::Order => self.derive_order(operands, ty, Self::decide_unless_equal),
            Visit::SortOrder => self.derive_order(operands, ty, Self::decide_unless_tied),
            Visit::Hash => self.derive_hash(operands, ty),
            Visit::Write => self.derive_write(operands, ty),
        }
    }

    /// The fields of a struct, or what one variant of an enum carries.
    fn parts(&self, ty: TypeId, variant: Option<u32>) -> Vec<Part> {
        let types: Few<_> = match (self.model.types.get(ty), variant) {
            (Type::Enum(symbol, args), Some(variant)) => {
                self.model.payload(self.model.decl(symbol).members[variant as usize], args)[..].into()
            }
            _ => self.model.contents(ty),
        };
        let count = types.len() as u32;
        (0..)
            .zip(types)
            .map(|(position, ty)| Part { variant, position, ty, is_last: position + 1 == count })
            .collect()
    }

    fn part_of(&mut self, whole: LocalId, part: Part) -> ExprId {
        let whole = self.local(whole);
        match part.variant {
            Some(variant) => self.carried(whole, variant, part.position),
            None => self.field(whole, part.position),
        }
    }

    /// Emits what `write` does for the variant that `value` holds. A variant for which it emits nothing gets no case.
    fn for_each_variant(&mut self, value: LocalId, mut write: impl FnMut(&mut Self, u32)) {
        let value = self.local(value);
        let tags: Vec<i128> = self.variants(self.ty(value)).iter().map(|variant| variant.tag).collect();
        let cases =
            (0..).zip(tags).map(|(variant, tag)| (vec![tag], self.block(|this| write(this, variant))));
        let cases: Vec<(_, Block)> = cases.filter(|(_, block)| !block.is_empty()).collect();
        if !cases.is_empty() {
            let switch = Switch { value: self.tag(value), cases, otherwise: Vec::new() };
            self.emit(StmtKind::Switch(Box::new(switch)));
        }
    }

    fn length_of(&mut self, sequence: LocalId) -> ExprId {
        let sequence = self.local(sequence);
        self.length(sequence)
    }

    fn element_of(&mut self, sequence: LocalId, counter: LocalId) -> ExprId {
        let sequence = self.local(sequence);
        self.element_at(sequence, counter)
    }
}

#[derive(Clone, Copy)]
struct Part {
    variant: Option<u32>,
    position: u32,
    is_last: bool,
    ty: TypeId,
}
