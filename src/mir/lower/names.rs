//! Names for places. One is a reference, unless it may move or must outlive a block of the compiler's own. Then it is
//! a pointer.

use super::Lowering;
use super::defer::Scope;
use super::effects::Effects;
use super::lowering::Binding;
use super::place::Access;
use crate::mir::{ExprId, ExprKind, LocalId, Passing};
use crate::types::body::{self as checked, LocalKind};
use crate::types::walk::Part;

impl Lowering<'_, '_> {
    /// `var name = &place`
    pub(super) fn name_place(&mut self, name: checked::LocalId, lent: checked::ExprId) {
        let place = self.place(lent, Access::Change);
        let may_be_hoisted =
            self.is_deep() || self.scopes.iter().any(|scope| matches!(scope, Scope::Region { .. }));
        if may_be_hoisted || self.source.body.redirected.contains(&name) {
            let (pointer, address) = (self.declare_pointer(name), self.address(place));
            self.initialise(pointer, address);
        } else {
            self.expose(lent, false);
            let local = self.declare(name);
            self.draft.locals[local.index()].1 |= Effects::READS_MEMORY;
            self.initialise(local, place);
        }
    }

    /// A new pointer that stands for `name`, whose `Let` is still to come.
    pub(super) fn declare_pointer(&mut self, name: checked::LocalId) -> LocalId {
        let declared = self.source.body[name];
        self.source.body.lender(name).into_iter().for_each(|lent| self.expose(lent, true));
        let ty = self.lower_type(declared.ty);
        let pointer = self.new_local(declared.name, self.builder.pointer_to(ty), Passing::Value);
        self.bind(name, pointer);
        self.source.bindings[name.index()] = Some(Binding::Pointer(pointer));
        pointer
    }

    pub(super) fn address(&mut self, place: ExprId) -> ExprId {
        let (place, pointer) = (self.for_change(place), self.builder.pointer_to(self.ty(place)));
        self.node(ExprKind::AddressOf(place), pointer)
    }

    /// `name = &place`
    pub(super) fn redirect(&mut self, name: checked::ExprId, lend: checked::ExprId) {
        let body = self.source.body;
        let binding = body.local_around(self.model, name).and_then(|name| self.source.bindings[name.index()]);
        let (Some(Binding::Pointer(pointer)), Some(lent)) = (binding, body.lent(lend)) else {
            unreachable!("a name that moves is a pointer")
        };
        self.expose(lent, true);
        let place = self.place(lent, Access::Change);
        let address = self.address(place);
        self.set(pointer, address);
    }

    /// From here on, the variables around `place` can change under another name, and a pointer to them `escapes`.
    fn expose(&mut self, place: checked::ExprId, escapes: bool) {
        let (model, body) = (self.model, self.source.body);
        for variable in
            body.local_around(model, place).into_iter().flat_map(|local| body.lenders_of(model, local))
        {
            if let Some(Binding::Local(local)) = self.source.bindings[variable.index()] {
                let (local, reading) = &mut self.draft.locals[local.index()];
                local.escapes |= escapes;
                *reading |= Effects::READS_MEMORY;
            }
        }
    }

    /// Whether `operand` reads a name for a part of the variable that `changed` is in. The last use of such a name may
    /// stand in the statement that changes the whole, where a back end would not see that the two overlap.
    pub(super) fn reads_part_by_name(&self, operand: checked::ExprId, changed: checked::ExprId) -> bool {
        let (model, body, mut found) = (self.model, self.source.body, false);
        if body.lenders.is_empty() {
            return false;
        }
        let variable = body.local_around(model, changed);
        body.walk_expr(operand, &mut |part| {
            if let Part::Expr(expr) = part
                && let checked::ExprKind::Local(local) = body[expr].kind
                && body[local].kind == LocalKind::Place
            {
                let mut lent = body.lenders_of(model, local).filter_map(|name| body.lender(name));
                found |= lent.any(|place| body.local_around(model, place) == variable);
            }
            !found
        });
        found
    }
}
