//! The pieces of which comparing, hashing and printing are made. In a step, each is skipped if it has been done.

use super::cycles::Visit;
use super::depth::{Mode, Nesting};
use crate::mir::lower::Lowering;
use crate::mir::lower::nodes::ISIZE;
use crate::mir::{Check, ExprId, ExprKind, Label, LocalId, Loop, Passing, TypeDef, TypeKind};
use crate::syntax::operator::BinaryOp;
use crate::types::TypeId;

impl Lowering<'_, '_> {
    fn position(&self) -> Option<LocalId> {
        if let Mode::Step { position, .. } = self.draft.nesting?.mode { Some(position) } else { None }
    }

    pub(super) fn is_step(&self) -> bool {
        self.position().is_some()
    }

    /// Whether a step has done some of its work already.
    pub(super) fn is_resumed(&mut self) -> ExprId {
        let Some(position) = self.position() else { return self.bool(false) };
        let position = self.local(position);
        self.with_int(BinaryOp::NotEqual, position, 0)
    }

    /// Emits what comes before the parts, and must not be done again.
    pub(super) fn at_start(&mut self, write: impl FnOnce(&mut Self)) {
        if !self.is_step() {
            return write(self);
        }
        let is_resumed = self.is_resumed();
        let is_new = self.not(is_resumed);
        self.when(is_new, write);
    }

    /// Emits the visit of the part with this number.
    pub(super) fn at_part(&mut self, number: u32, is_last: bool, write: impl FnOnce(&mut Self)) {
        let Some(position) = self.position() else {
            self.draft.tail.iter_mut().for_each(|tail| tail.is_at_last_part = is_last);
            write(self);
            return self.draft.tail.iter_mut().for_each(|tail| tail.is_at_last_part = false);
        };
        let tested = self.local(position);
        let is_due = self.with_int(BinaryOp::LessEqual, tested, number.into());
        self.when(is_due, |this| {
            let next = this.int(i128::from(number) + 1, ISIZE);
            this.set(position, next);
            write(this);
        });
    }

    /// Emits a loop over the elements that have not been visited.
    pub(super) fn at_each_element(&mut self, length: ExprId, write: impl FnOnce(&mut Self, LocalId, Label)) {
        let Some(position) = self.position() else { return self.count_up_to(length, write) };
        let (label, length) = (self.new_label(), self.variable("length", length));
        let [next, length] = [position, length].map(|local| self.local(local));
        let condition = Some(self.safely(BinaryOp::Less, next, length));
        let body = self.block(|this| {
            let [current, last] = [(); 2].map(|()| this.local(position));
            let (counter, next) = (this.variable("index", current), this.with_int(BinaryOp::Add, last, 1));
            this.set(position, next);
            write(this, counter, label);
        });
        self.emit_loop(Loop { condition, body, makes_progress: true, ..Loop::new(label) });
    }

    /// Emits `write` for a part that is visited by a call even in a step.
    pub(super) fn at_once(&mut self, write: impl FnOnce(&mut Self)) {
        let step = self.is_step().then(|| self.draft.nesting.take()).flatten();
        write(self);
        self.draft.nesting = self.draft.nesting.or(step);
    }

    /// Visits what stands in for the values, if anything does. A step has the walk keep those until it is resumed.
    pub(super) fn visit_stand_ins(
        &mut self,
        visit: Visit,
        mut operands: [LocalId; 2],
        ty: TypeId,
    ) -> Option<()> {
        let (method, stand_in) = self.builder.stand_in(visit, ty)?;
        let kept = match self.draft.nesting {
            Some(Nesting { mode: Mode::Step { stand_ins, .. }, .. }) => Some(stand_ins),
            _ => None,
        };
        let mut boxes = 0;
        self.at_part(0, false, |this| {
            for &at in visit.values() {
                let value = this.local(operands[at]);
                let value = this.apply_to(method, &[value]);
                operands[at] = match (this.shape(this.ty(value)), kept) {
                    (TypeKind::Pointer(_), _) => {
                        let pointer = this.variable("address", value);
                        let target = this.target_of(pointer);
                        this.lent_as("stand_in", target)
                    }
                    (_, Some(kept)) => {
                        boxes += 1;
                        let content = this.keep_in(kept, value);
                        let address = this.untyped_address(content);
                        let address = this.variable("address", address);
                        let target = this.target_as(address, this.builder.ty(stand_in));
                        this.lent_as("stand_in", target)
                    }
                    _ => this.variable("stand_in", value),
                };
            }
            let args = operands.map(|operand| this.local(operand));
            let result = this.call_derived(visit.on(stand_in), &args);
            this.return_value(Some(result));
        });
        if let Some(kept) = kept {
            for _ in 0..boxes {
                let last = self.pop_off(kept);
                self.discard(last);
            }
            self.return_undecided(visit);
        }
        Some(())
    }

    /// The place of `value`, in a box at the end of `list`.
    fn keep_in(&mut self, list: LocalId, value: ExprId) -> ExprId {
        let (ty, boxed) = (self.ty(value), self.boxed(value, TypeDef::ERASED));
        self.push_onto(list, boxed);
        let (list, length) = (self.local(list), self.length_of(list));
        let last = self.with_int(BinaryOp::Subtract, length, 1);
        let boxed = self.element(list, last, Check::Safe);
        self.node(ExprKind::Unbox(boxed), ty)
    }

    pub(super) fn lent_as(&mut self, name: &str, place: ExprId) -> LocalId {
        let name = self.name(name);
        let local = self.new_local(name, self.ty(place), Passing::Lent);
        self.initialise(local, place);
        local
    }
}
