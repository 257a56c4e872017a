//! What it means to drop a resource of each type. Both back ends call these functions, so they agree on the order.

use rustc_hash::FxHashMap;

use super::Derived;
use crate::mir::lower::{Builder, Lowering};
use crate::mir::{
    Check, ExprId, ExprKind, Function, FunctionId, Loop, Passing, Site, StmtKind, Switch, Ty, TypeDef,
    TypeKind,
};
use crate::syntax::Module;
use crate::syntax::operator::BinaryOp;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forwards,
    Backwards,
}

pub(super) fn is_storage(kind: &TypeKind) -> bool {
    matches!(kind, TypeKind::List(_) | TypeKind::Boxed(_))
}

impl Builder<'_> {
    /// One for each resource type, since unwinding or a host may drop what no code does.
    pub(in crate::mir::lower) fn droppers(&self) -> FxHashMap<Ty, FunctionId> {
        let types = (0..self.program.types.count()).map(Ty::new).filter(|&ty| self.program[ty].is_resource);
        types.map(|ty| (ty, self.derived(Derived::Drop(ty)))).collect()
    }

    /// A destructor has no caller to blame, so the function has a site of its own.
    pub(super) fn describe_dropping(&self, verb: &str, ty: Ty, params: &[(Ty, Passing)]) -> Function {
        let (mut named, mut name) = (ty, verb.to_owned());
        let module = loop {
            name += match self.program[named].kind {
                TypeKind::Struct(own, _) | TypeKind::Enum(own, ..) => {
                    name.extend(["_", &self.program[own.name]]);
                    break own.module;
                }
                TypeKind::List(_) => "_list",
                TypeKind::Array(..) => "_array",
                TypeKind::Boxed(_) => "_box",
                _ => break Module::PRELUDE,
            };
            named = self.program.element(named);
        };
        Function { site: self.site_without_caller(), ..self.blank(&name, module, params, TypeDef::VOID) }
    }

    pub(in crate::mir::lower) fn site_without_caller(&self) -> Site {
        Site::offset(self.program.sources[self.program[self.root_module()].file].start)
    }
}

impl Lowering<'_, '_> {
    pub(super) fn derive_drop(&mut self, ty: Ty) {
        let [value] = self.params(["value"]);
        self.draft.locals[value.index()].0.changed = true;
        let whole = self.local(value);
        if let Some(cycle) = self.builder.cycle_through(ty) {
            return self.drop_recursive(whole, &cycle);
        }
        self.run_own_drop(whole);
        self.for_each_resource_in(whole, Direction::Forwards, Self::drop_resource);
        self.free_storage(whole);
    }

    /// Emits `action` for each resource that the pinned `whole` holds directly.
    pub(super) fn for_each_resource_in(
        &mut self,
        whole: ExprId,
        direction: Direction,
        action: impl Fn(&mut Self, ExprId),
    ) {
        let program = &self.builder.program;
        match &program[self.ty(whole)].kind {
            TypeKind::Struct(_, fields) => {
                let mut held = Vec::from_iter((0..).zip(fields).filter(|(_, it)| program[it.ty].is_resource));
                if direction == Direction::Backwards {
                    held.reverse();
                }
                for (index, _) in held {
                    let base = self.repeat(whole);
                    let field = self.field(base, index);
                    action(self, field);
                }
            }
            TypeKind::Enum(_, _, variants) => {
                let cases = (0..).zip(variants).filter_map(|(variant, declared)| {
                    let ty = declared.payload.filter(|&payload| program[payload].is_resource)?;
                    let base = self.repeat(whole);
                    let payload = self.node(ExprKind::Payload { base, variant }, ty);
                    Some((vec![declared.tag], self.block(|this| action(this, payload))))
                });
                let (cases, base) = (cases.collect(), self.repeat(whole));
                let switch = Switch { cases, value: self.tag(base), otherwise: Vec::new() };
                self.emit(StmtKind::Switch(Box::new(switch)));
            }
            &TypeKind::Boxed(ty) => {
                let is_filled = self.is_filled(whole);
                self.when(is_filled, |this| {
                    let base = this.repeat(whole);
                    let content = this.node(ExprKind::Unbox(base), ty);
                    action(this, content);
                });
            }
            _ => {
                let length = self.less_than_length(whole, 0);
                self.count_up_to(length, |this, counter, _| {
                    let mut index = this.local(counter);
                    if direction == Direction::Backwards {
                        let last = this.less_than_length(whole, 1);
                        index = this.safely(BinaryOp::Subtract, last, index);
                    }
                    let base = this.repeat(whole);
                    let element = this.element(base, index, Check::Safe);
                    action(this, element);
                });
            }
        }
    }

    /// Whether a list or a box holds anything. A box that has been moved from is a null pointer.
    pub(in crate::mir::lower) fn is_filled(&mut self, storage: ExprId) -> ExprId {
        if let TypeKind::List(_) = self.shape(self.ty(storage)) {
            let length = self.less_than_length(storage, 0);
            return self.with_int(BinaryOp::NotEqual, length, 0);
        }
        let (storage, raw) = (self.repeat(storage), self.builder.pointer_to(TypeDef::CHAR));
        let address = self.address_of(storage, Passing::Lent);
        let address = self.convert(address, self.builder.pointer_to(raw), Check::Safe);
        let (block, null) = (self.deref(address, Check::Safe), self.all_zero(raw));
        self.safely(BinaryOp::NotEqual, block, null)
    }

    /// The runtime can neither keep an order at depth nor unwind, so it gets a list or a box only once that is emptied.
    pub(super) fn free_storage(&mut self, whole: ExprId) {
        if is_storage(self.shape(self.ty(whole))) {
            let place = self.repeat(whole);
            let storage = self.take(place);
            self.emit(StmtKind::Eval(storage));
        }
    }

    /// The flag is cleared first, so that a panic in `drop` does not run it again. A `drop` that assigns `self` sets it.
    pub(super) fn run_own_drop(&mut self, whole: ExprId) {
        let ty = self.ty(whole);
        if let Some(object) = self.builder.object_of(ty) {
            return self.destroy_object(whole, object);
        }
        if self.is_deque(whole) {
            return self.unwrap_ring(whole);
        }
        let Some(method) = self.builder.marked(ty).and_then(|marked| self.model.drop_method(marked)) else {
            return;
        };
        let flag = self.shape(ty).held().len() as u32 - 1;
        let [tested, cleared, receiver] = [(); 3].map(|()| self.repeat(whole));
        let (label, condition) = (self.new_label(), Some(self.field(tested, flag)));
        let body = self.block(|this| {
            let (alive, no) = (this.field(cleared, flag), this.bool(false));
            this.assign(alive, no);
            let call = this.apply_to(method, &[receiver]);
            this.discard(call);
        });
        self.emit(match (self.model.symbols[method.symbol].mutable, condition) {
            (false, Some(is_alive)) => {
                StmtKind::If { branches: vec![(is_alive, body)], otherwise: Vec::new() }
            }
            _ => {
                let (setup, step) = Default::default();
                StmtKind::Loop(Box::new(Loop { label, setup, condition, step, body, makes_progress: false }))
            }
        });
    }

    pub(super) fn derive_replace(&mut self) {
        let [place, new] = self.params(["place", "new"]);
        if let Some(object) = self.builder.object_of(self.draft.locals[place.index()].0.ty) {
            self.exchange_objects([place, new], object);
            return self.drop_local(new);
        }
        let (current, new) = (self.local(place), self.local(new));
        let old = self.variable("old", current);
        self.set(place, new);
        self.drop_local(old);
    }
}
