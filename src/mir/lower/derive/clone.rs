//! Copies of values that hold C++ objects. Nothing in such a value is shared, since each copy of an object shows.

use super::Derived;
use crate::mir::lower::Lowering;
use crate::mir::{
    Check, ExprId, ExprKind, LocalId, Passing, StmtKind, StorageOp, Switch, Ty, TypeDef, TypeKind,
};
use crate::syntax::operator::BinaryOp;
use crate::types::Instance;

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
        let (whole, program) = (self.local(value), &self.builder.program);
        let copy = match &program[ty].kind {
            _ if let Some(object) = self.builder.object_of(ty) => {
                self.object_from("clone", whole, object, Passing::Lent)
            }
            TypeKind::Struct(_, fields) => {
                let parts = Vec::from_iter((0..fields.len() as u32).map(|index| {
                    let field = self.field_of(value, index);
                    self.duplicate(field)
                }));
                self.aggregate(&parts, ty)
            }
            TypeKind::Enum(_, _, variants) => {
                let cases = (0..).zip(variants).map(|(variant, declared)| {
                    let block = self.block(|this| {
                        let payload = declared.payload.map(|payload| {
                            let base = this.local(value);
                            let place = this.node(ExprKind::Payload { base, variant }, payload);
                            this.duplicate(place)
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
                    let copy = this.duplicate(content);
                    let copy = this.boxed(copy, ty);
                    this.give(copy);
                });
                self.all_zero(ty)
            }
            _ => {
                let length = self.length(whole);
                self.filled_with(ty, length, |this, counter| this.element_of(value, counter))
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
        let made = self.temporary(ty);
        self.count_up_to(count, |this, counter, _| {
            let place = place(this, counter);
            let (copy, whole) = (this.duplicate(place), this.local(made));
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
