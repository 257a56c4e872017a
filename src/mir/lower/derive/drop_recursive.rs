//! Dropping resources whose types hold each other, in order and in bounded stack.
//!
//! One function serves a whole cycle of types. It keeps a list of the places that are still to be dropped, each with a
//! step that tells its type. Nothing is moved, so if a `drop` panics, unwinding finds the rest where it was.
//!
//! ```text
//! loop {
//!   switch step { … run the `drop` of *place, and push its parts, last first … }
//!   if steps is empty { return }
//!   step = pop(steps); place = pop(places)
//! }
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::Derived;
use super::drop::{Direction, is_storage};
use crate::graph::Components;
use crate::mir::lower::nodes::INT;
use crate::mir::lower::{Builder, Lowering};
use crate::mir::{Block, Check, ExprId, LocalId, Loop, Passing, StmtKind, Switch, Ty, TypeDef, TypeKind};
use crate::source::Few;
use crate::syntax::operator::BinaryOp;

/// The types of a cycle, and then the other resources that they hold. The step that drops one is its position here, and
/// the step that frees it is the complement of that.
pub(super) struct Cycle {
    pub types: Vec<Ty>,
    pub members: FxHashSet<Ty>,
    pub steps: FxHashMap<Ty, i128>,
}

impl Builder<'_> {
    fn resources_in(&self, ty: Ty) -> Few<Ty> {
        self.program[ty]
            .kind
            .held()
            .into_iter()
            .flatten()
            .filter(|&it| self.program[it].is_resource)
            .collect()
    }

    /// Only a list or a box leads into a cycle, since every cycle has one.
    pub(super) fn cycle_through(&self, storage: Ty) -> Option<Cycle> {
        is_storage(&self.program[storage].kind).then(|| self.cycle_of(storage))?
    }

    pub(super) fn cycle_of(&self, ty: Ty) -> Option<Cycle> {
        let mut components = Components::default();
        let index = components.of(ty, |ty| self.resources_in(ty));
        let members = Some(&components.all()[index]).filter(|members| members.len() > 1)?;
        // The ids of types depend on the order in which threads met them, and their names do not.
        let names = members.iter().filter_map(|&member| match self.program[member].kind {
            TypeKind::Struct(own, _) | TypeKind::Enum(own, ..) => {
                Some((&self.program[own.name], own.module.index(), member))
            }
            _ => None,
        });
        let (.., first) = names.min()?;
        let (types, members) = (vec![first], members.iter().copied().collect());
        let mut cycle = Cycle { types, members, steps: FxHashMap::from_iter([(first, 0)]) };
        let mut next = 0;
        while let Some(&ty) = cycle.types.get(next) {
            for part in self.resources_in(ty).into_iter().filter(|_| cycle.members.contains(&ty)) {
                cycle.steps.entry(part).or_insert_with(|| {
                    cycle.types.push(part);
                    cycle.types.len() as i128 - 1
                });
            }
            next += 1;
        }
        Some(cycle)
    }

    pub(super) fn cycle_params(&self) -> [(Ty, Passing); 2] {
        [INT, self.pointer_to(TypeDef::CHAR)].map(|ty| (ty, Passing::Value))
    }
}

impl Lowering<'_, '_> {
    pub(super) fn drop_recursive(&mut self, storage: ExprId, cycle: &Cycle) {
        let is_filled = self.is_filled(storage);
        self.when(is_filled, |this| {
            let args = this.task(cycle.steps[&this.ty(storage)], storage);
            let call = this.call_derived(Derived::DropCycle(cycle.types[0]), &args);
            this.discard(call);
        });
        self.free_storage(storage);
    }

    pub(super) fn derive_drop_cycle(&mut self, first: Ty) {
        let cycle = self.builder.cycle_of(first).expect("it is the first of a cycle");
        let current @ [_, place] = self.params(["step", "place"]);
        self.work_off(current, ["steps", "places"], |this, pending| {
            let mut cases = Vec::new();
            for (number, &ty) in (0..).zip(&cycle.types) {
                let block = this.block(|this| {
                    let whole = this.target_as(place, ty);
                    this.run_step(whole, &cycle, pending);
                });
                cases.push((vec![number], block));
                if cycle.members.contains(&ty) && is_storage(this.shape(ty)) {
                    let block = this.block(|this| {
                        let whole = this.target_as(place, ty);
                        this.free_storage(whole);
                    });
                    cases.push((vec![!number], block));
                }
            }
            cases
        });
    }

    /// Emits the loop over tasks. Each of the `current` locals has a list, and the first selects one of the `cases`.
    pub(super) fn work_off<const N: usize>(
        &mut self,
        current: [LocalId; N],
        names: [&str; N],
        cases: impl FnOnce(&mut Self, [LocalId; N]) -> Vec<(Vec<i128>, Block)>,
    ) {
        let pending = std::array::from_fn(|at| {
            let empty = self.all_zero(self.builder.list_of(self.draft.locals[current[at].index()].0.ty));
            self.variable(names[at], empty)
        });
        let label = self.new_label();
        let body = self.block(|this| {
            let cases = cases(this, pending);
            let switch = Switch { cases, value: this.local(current[0]), otherwise: Vec::new() };
            this.emit(StmtKind::Switch(Box::new(switch)));
            let left = this.length_of(pending[0]);
            let is_done = this.with_int(BinaryOp::Equal, left, 0);
            this.when(is_done, |this| this.emit(StmtKind::Break(label)));
            for (local, list) in current.into_iter().zip(pending) {
                let last = this.pop_off(list);
                this.set(local, last);
            }
        });
        self.emit_loop(Loop { body, makes_progress: true, ..Loop::new(label) });
    }

    pub(super) fn target_as(&mut self, untyped: LocalId, ty: Ty) -> ExprId {
        let pointer = self.local(untyped);
        let pointer = self.convert(pointer, self.builder.pointer_to(ty), Check::Safe);
        let pointer = self.variable("part", pointer);
        self.target_of(pointer)
    }

    fn run_step(&mut self, whole: ExprId, cycle: &Cycle, pending: [LocalId; 2]) {
        let ty = self.ty(whole);
        if !cycle.members.contains(&ty) {
            return self.drop_resource(whole);
        }
        self.run_own_drop(whole);
        if is_storage(self.shape(ty)) {
            self.postpone(!cycle.steps[&ty], whole, pending);
        }
        self.for_each_resource_in(whole, Direction::Backwards, |this, part| {
            this.postpone(cycle.steps[&this.ty(part)], part, pending)
        });
    }

    pub(super) fn postpone(&mut self, step: i128, pinned: ExprId, pending: [LocalId; 2]) {
        for (list, value) in pending.into_iter().zip(self.task(step, pinned)) {
            self.push_onto(list, value);
        }
    }

    pub(super) fn task(&mut self, step: i128, pinned: ExprId) -> [ExprId; 2] {
        let place = self.repeat(pinned);
        let address = self.address_of(place, Passing::Place);
        [self.int(step, INT), self.convert(address, self.builder.pointer_to(TypeDef::CHAR), Check::Safe)]
    }
}
