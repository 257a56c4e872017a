//! Comparing and hashing go on to the last part of a value in a loop, if that has the value's own type. A linked list
//! then takes neither stack nor tasks.

use super::Derived;
use super::cycles::Visit;
use crate::mir::lower::Lowering;
use crate::mir::{ExprId, Label, LocalId, Loop, Passing, StmtKind};
use crate::types::{Type, TypeId};

#[derive(Clone, Copy)]
pub(in crate::mir::lower) struct Tail {
    visit: Visit,
    ty: TypeId,
    label: Label,
    /// A pointer for each operand that is a value.
    pointers: [LocalId; 2],
    /// Nothing is left to do after the part at hand.
    pub is_at_last_part: bool,
}

impl Lowering<'_, '_> {
    fn last_parts(&self, visit: Visit, ty: TypeId) -> Vec<TypeId> {
        let variants = match self.model.types.get(ty) {
            _ if self.builder.visit_cycle(visit, ty).is_none() || self.model.stand_in(ty).is_some() => {
                Vec::new()
            }
            Type::Enum(symbol, _) => (0..self.model.decl(symbol).members.len() as u32).map(Some).collect(),
            Type::Struct(symbol, _) if symbol != self.model.library.map => vec![None],
            _ => Vec::new(),
        };
        variants.into_iter().filter_map(|variant| Some(self.parts(ty, variant).last()?.ty)).collect()
    }

    /// Whether `part` only leads back to `ty`, as `Option[Node]` does to `Node`. Its code is then written in place.
    fn is_link(&self, visit: Visit, part: TypeId, ty: TypeId) -> bool {
        self.last_parts(visit, part) == [ty]
    }

    pub(super) fn has_tail(&self, visit: Visit, ty: TypeId) -> bool {
        let leads_back = |part| part == ty || self.is_link(visit, part, ty);
        visit != Visit::Write && self.last_parts(visit, ty).into_iter().any(leads_back)
    }

    pub(super) fn visit_in_loop(&mut self, visit: Visit, mut operands: [LocalId; 2], ty: TypeId) {
        let (label, mut pointers) = (self.new_label(), operands);
        for &at in visit.values() {
            let value = self.local(operands[at]);
            let address = self.address_of(value, Passing::Lent);
            pointers[at] = self.variable("next", address);
        }
        self.draft.tail = Some(Tail { visit, ty, label, pointers, is_at_last_part: false });
        let body = self.block(|this| {
            for &at in visit.values() {
                let target = this.target_of(pointers[at]);
                operands[at] = this.lent_as(visit.names()[at], target);
            }
            this.derive_visit(visit, operands, ty);
        });
        self.draft.tail = None;
        self.emit_loop(Loop { body, makes_progress: true, ..Loop::new(label) });
    }

    /// Emits what replaces a call for a last part. What it gives is never looked at.
    pub(in crate::mir::lower) fn continued(&mut self, derived: Derived, args: &[ExprId]) -> Option<ExprId> {
        let Tail { visit, ty, label, mut pointers, .. } =
            self.draft.tail.filter(|tail| tail.is_at_last_part)?;
        let (_, part) = derived.as_visit().filter(|called| called.0 == visit)?;
        if part == ty {
            for &at in visit.values() {
                let address = self.address_of(args[at], Passing::Lent);
                self.set(pointers[at], address);
            }
            self.emit(StmtKind::Continue(label));
        } else if self.is_link(visit, part, ty) {
            visit.values().iter().for_each(|&at| pointers[at] = self.lent_as(visit.names()[at], args[at]));
            self.draft.tail.iter_mut().for_each(|tail| tail.is_at_last_part = false);
            self.derive_visit(visit, pointers, part);
        } else {
            return None;
        }
        Some(self.all_zero(self.result()))
    }
}
