//! The names that a pattern binds, once it is known to fit.

use super::Lowering;
use super::branch::Arm;
use super::lowering::Binding;
use super::nodes::ISIZE;
use super::pattern::Subject;
use crate::mir::{Check, ExprId, Passing, StmtKind, TypeKind};
use crate::source::Few;
use crate::types::Type;
use crate::types::body::{self as checked, LocalKind, Pattern};

impl Lowering<'_, '_> {
    pub(super) fn bind_names(&mut self, pattern: &Pattern, subject: Subject) {
        match pattern {
            _ if !pattern.binds() => {}
            Pattern::Alternatives(all) => self.bind_first_that_fits(all, subject, true),
            _ => self.each_name(pattern, subject, &mut |this, name, part| {
                if this.is_view(name) {
                    return this.source.bindings[name.index()] = Some(Binding::Alias(part));
                }
                let local = this.declare(name);
                this.initialise(local, part);
            }),
        }
    }

    /// A guard only reads, and later cases need the subject whole.
    pub(super) fn bind_for_guard(&mut self, pattern: &Pattern, subject: Subject) {
        let subject = Subject { is_temporary: false, ..subject };
        match pattern {
            _ if !pattern.binds() => {}
            Pattern::Alternatives(all) => self.bind_first_that_fits(all, subject, false),
            _ => self.each_name(pattern, subject, &mut |this, name, part| {
                let part = if this.kind(part).is_place() { part } else { this.spill_as("rest", part) };
                this.source.bindings[name.index()] = Some(Binding::Alias(part));
            }),
        }
    }

    /// A name that is a place has a pointer if it `may_change`, and otherwise a copy like any other.
    fn bind_first_that_fits(&mut self, alternatives: &[Pattern], subject: Subject, may_change: bool) {
        for name in alternatives[0].names() {
            let declared = self.source.body[name];
            let local = if (declared.kind == LocalKind::Place && may_change) || self.holds_resource(name) {
                self.declare_pointer(name)
            } else {
                let ty = self.lower_type(declared.ty);
                let local = self.new_local(declared.name, ty, Passing::Value);
                self.bind(name, local);
                local
            };
            let zero = self.all_zero(self.draft.locals[local.index()].0.ty);
            self.initialise(local, zero);
        }
        let arms = alternatives.iter().enumerate().map(|(index, pattern)| {
            let test = if index + 1 < alternatives.len() { self.test(pattern, subject.place) } else { None };
            let body = self.block(|this| this.each_name(pattern, subject, &mut Self::assign_name));
            Arm { prelude: Vec::new(), test, body }
        });
        let arms = arms.collect();
        let otherwise = self.block(|this| this.emit(StmtKind::Unreachable));
        self.chain(arms, otherwise);
    }

    fn assign_name(&mut self, name: checked::LocalId, part: ExprId) {
        match self.source.bindings[name.index()] {
            Some(Binding::Pointer(pointer)) => {
                let may_change = self.source.body[name].kind == LocalKind::Place || self.is_taken(name);
                let address = self.address_of(part, if may_change { Passing::Place } else { Passing::Lent });
                self.set(pointer, address);
            }
            Some(Binding::Local(local)) => self.set(local, part),
            _ => unreachable!("the name has a variable"),
        }
    }

    fn each_name(
        &mut self,
        pattern: &Pattern,
        subject: Subject,
        visit: &mut impl FnMut(&mut Self, checked::LocalId, ExprId),
    ) {
        if let Pattern::Bind(name) = *pattern {
            let whole = self.take_apart(subject);
            return visit(self, name, whole);
        }
        let rest = if let Pattern::List { rest, .. } = *pattern { rest } else { None };
        for (position, inner) in
            (0..).zip(pattern.parts()).filter(|&(at, inner)| inner.binds() && Some(at) != rest)
        {
            let whole = self.take_apart(subject);
            let place = self.part_for(pattern, whole, position);
            self.each_name(inner, Subject { place, is_temporary: self.at(place).spent }, visit);
        }
        // It shares the list, so it comes after the names that may have to unshare that.
        if let Some(position) = rest
            && let Pattern::Bind(name) = pattern.parts()[position as usize]
        {
            let rest =
                self.rest_of(subject.place, name, [position, pattern.parts().len() as u32 - 1 - position]);
            visit(self, name, rest);
        }
    }

    /// For `name`: the pinned `sequence` without so many elements at its start and its end.
    fn rest_of(&mut self, sequence: ExprId, name: checked::LocalId, [before, after]: [u32; 2]) -> ExprId {
        let list = self.concrete(self.source.body[name].ty);
        let whole = match (self.shape(self.ty(sequence)), self.model.element(list)) {
            (&TypeKind::Array(_, length), Some(element)) => {
                self.model.types.intern(Type::Array(element, length))
            }
            _ => list,
        };
        let operands =
            [self.repeat(sequence), self.int(before.into(), ISIZE), self.less_than_length(sequence, after)];
        self.slice_of(whole, Few::from_slice(&operands), Check::Safe, self.builder.ty(list))
    }
}
