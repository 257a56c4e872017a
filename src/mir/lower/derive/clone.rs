//! Copies of values that hold C++ objects. Nothing in such a value is shared, since each copy of an object shows.
//!
//! Types that hold each other are copied in bounded stack, with a list of tasks as in `drop_recursive`. A task stores the
//! *shell* of a value, which has zeros for its resources, and adds a task for each of those. Zeros can be dropped, so a
//! copy that panics leaves nothing behind.

use super::Derived;
use super::drop::Direction;
use super::drop_recursive::Cycle;
use crate::mir::lower::{Builder, Lowering};
use crate::mir::{
    Check, ExprId, ExprKind, Function, LocalId, Passing, Site, StmtKind, StorageOp, Switch, Ty, TypeDef,
    TypeKind,
};
use crate::syntax::operator::BinaryOp;
use crate::types::Instance;

impl Builder<'_> {
    pub(super) fn describe_cloning(
        &self,
        verb: &str,
        ty: Ty,
        params: &[(Ty, Passing)],
        result: Ty,
    ) -> Function {
        Function { result, site: Site::CALLER, ..self.describe_dropping(verb, ty, params) }
    }
}

impl Lowering<'_, '_> {
    /// A value that equals the place `raw`, and leaves that as it is.
    pub(in crate::mir::lower) fn duplicate(&mut self, raw: ExprId) -> ExprId {
        if self.is_resource(raw) {
            self.call_derived(Derived::Clone(self.ty(raw)), &[raw])
        } else {
            self.owned(raw)
        }
    }

    /// Calls `callee` with operands that are only borrowed, and so with a copy of each that it takes.
    pub(in crate::mir::lower) fn apply_to_borrowed(&mut self, callee: Instance, args: &[ExprId]) -> ExprId {
        let given = |(position, &arg): (usize, &ExprId)| {
            if self.builder.takes(callee, position) { self.duplicate(arg) } else { arg }
        };
        let args = Vec::from_iter(args.iter().enumerate().map(given));
        self.apply_to(callee, &args)
    }

    pub(super) fn derive_clone(&mut self, ty: Ty) {
        let [value] = self.params(["value"]);
        let Some(cycle) = self.builder.cycle_through(ty) else {
            return self.give_copy(value, ty, Self::duplicate);
        };
        let made = self.temporary(ty);
        let [source, target] = [value, made].map(|local| self.local(local));
        let (source, [step, target]) = (self.untyped_address(source), self.task(cycle.steps[&ty], target));
        let call = self.call_derived(Derived::CloneCycle(cycle.types[0]), &[step, source, target]);
        self.discard(call);
        let copy = self.last_use(made);
        self.give(copy);
    }

    pub(super) fn derive_clone_shell(&mut self, ty: Ty) {
        let [value] = self.params(["value"]);
        self.give_copy(value, ty, |this, part| {
            if this.is_resource(part) { this.all_zero(this.ty(part)) } else { this.owned(part) }
        });
    }

    pub(super) fn derive_clone_cycle(&mut self, first: Ty) {
        let cycle = self.builder.cycle_of(first).expect("it is the first of a cycle");
        let current @ [_, source, target] = self.params(["step", "source", "target"]);
        self.work_off(current, ["steps", "sources", "targets"], |this, pending| {
            let case = |(number, &ty)| {
                let block = this.block(|this| {
                    let places = [source, target].map(|address| this.target_as(address, ty));
                    this.clone_step(places, &cycle, pending);
                });
                (vec![number], block)
            };
            (0..).zip(&cycle.types).map(case).collect()
        });
    }

    fn clone_step(&mut self, places: [ExprId; 2], cycle: &Cycle, [steps, sources, targets]: [LocalId; 3]) {
        let [source, target] = places.map(|place| self.repeat(place));
        let ty = self.ty(source);
        let is_member = cycle.members.contains(&ty);
        let copy = self
            .call_derived(if is_member { Derived::CloneShell(ty) } else { Derived::Clone(ty) }, &[source]);
        self.overwrite(target, copy);
        if is_member {
            self.for_each_resource_in(places[0], Direction::Backwards, |this, part| {
                let address = this.untyped_address(part);
                this.push_onto(sources, address);
            });
            self.for_each_resource_in(places[1], Direction::Backwards, |this, part| {
                this.postpone(cycle.steps[&this.ty(part)], part, [steps, targets])
            });
        }
    }

    /// Returns what is like `value`, with what `copy_part` makes of each part.
    fn give_copy(&mut self, value: LocalId, ty: Ty, copy_part: fn(&mut Self, ExprId) -> ExprId) {
        let (whole, program) = (self.local(value), &self.builder.program);
        let copy = match &program[ty].kind {
            _ if let Some(object) = self.builder.object_of(ty) => {
                self.object_from("clone", whole, object, Passing::Lent)
            }
            TypeKind::Struct(_, fields) => {
                let parts = Vec::from_iter((0..fields.len() as u32).map(|index| {
                    let field = self.field_of(value, index);
                    copy_part(self, field)
                }));
                self.aggregate(&parts, ty)
            }
            TypeKind::Enum(_, _, variants) => {
                let cases = (0..).zip(variants).map(|(variant, declared)| {
                    let block = self.block(|this| {
                        let payload = declared.payload.map(|payload| {
                            let base = this.local(value);
                            let place = this.node(ExprKind::Payload { base, variant }, payload);
                            copy_part(this, place)
                        });
                        let copy = this.node(ExprKind::Variant { variant, payload }, ty);
                        this.give(copy);
                    });
                    (vec![declared.tag], block)
                });
                let switch = Switch { cases: cases.collect(), value: self.tag(whole), otherwise: Vec::new() };
                self.emit(StmtKind::Switch(Box::new(switch)));
                self.all_zero(ty)
            }
            &TypeKind::Boxed(content) => {
                let is_filled = self.is_filled(whole);
                self.when(is_filled, |this| {
                    let content = this.node(ExprKind::Unbox(whole), content);
                    let copy = copy_part(this, content);
                    let copy = this.boxed(copy, ty);
                    this.give(copy);
                });
                self.all_zero(ty)
            }
            _ => {
                let length = self.length(whole);
                self.made_of(ty, length, |this, counter| {
                    let element = this.element_of(value, counter);
                    copy_part(this, element)
                })
            }
        };
        self.give(copy);
    }

    /// A list of copies of the elements from `start` up to `end`.
    pub(super) fn clone_range(&mut self, sequence: LocalId, start: LocalId, end: LocalId) -> ExprId {
        let (from, to) = (self.local(start), self.local(end));
        let count = self.safely(BinaryOp::Subtract, to, from);
        self.filled_with(self.result(), count, |this, counter| {
            let [whole, from, counter] = [sequence, start, counter].map(|local| this.local(local));
            let index = this.safely(BinaryOp::Add, from, counter);
            this.element(whole, index, Check::Safe)
        })
    }

    /// A list or array with a copy of each of `count` places.
    pub(in crate::mir::lower) fn filled_with(
        &mut self,
        ty: Ty,
        count: ExprId,
        place: impl FnOnce(&mut Self, LocalId) -> ExprId,
    ) -> ExprId {
        self.made_of(ty, count, |this, counter| {
            let place = place(this, counter);
            this.duplicate(place)
        })
    }

    fn made_of(
        &mut self,
        ty: Ty,
        count: ExprId,
        element: impl FnOnce(&mut Self, LocalId) -> ExprId,
    ) -> ExprId {
        let made = self.temporary(ty);
        self.count_up_to(count, |this, counter, _| {
            let (copy, whole) = (element(this, counter), this.local(made));
            if let TypeKind::Array(..) = this.shape(ty) {
                let element = this.element_at(whole, counter);
                this.overwrite(element, copy);
            } else {
                let push = this.storage(StorageOp::Push, &[whole, copy], TypeDef::VOID);
                this.discard(push);
            }
        });
        self.last_use(made)
    }
}
