//! What it means to drop a resource of each type. Both back ends call these functions, so they agree on the order.

use rustc_hash::FxHashMap;

use super::Derived;
use crate::mir::lower::{Builder, Lowering};
use crate::mir::{
    ExprKind, Function, FunctionId, LocalId, Loop, Passing, Site, StmtKind, Switch, Ty, TypeDef, TypeKind,
};
use crate::syntax::Module;

impl Builder<'_> {
    /// One for each resource type, since unwinding or a host may drop what no code does.
    pub(in crate::mir::lower) fn droppers(&self) -> FxHashMap<Ty, FunctionId> {
        let types = (0..self.program.types.count()).map(Ty::new).filter(|&ty| self.program[ty].is_resource);
        types.map(|ty| (ty, self.derived(Derived::Drop(ty)))).collect()
    }

    /// A destructor has no caller to blame, so the function has a site of its own.
    pub(super) fn describe_dropping(&self, verb: &str, ty: Ty, more: &[(Ty, Passing)]) -> Function {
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
        let site = Site::offset(self.program.sources[self.program[self.root_module()].file].start);
        Function {
            site,
            ..self.blank(&name, module, &[&[(ty, Passing::Place)], more].concat(), TypeDef::VOID)
        }
    }
}

impl Lowering<'_, '_> {
    pub(super) fn derive_drop(&mut self, ty: Ty) {
        let [value] = self.params(["value"]);
        self.draft.locals[value.index()].0.changed = true;
        let (whole, program) = (self.local(value), &self.builder.program);
        match &program[ty].kind {
            TypeKind::Struct(_, fields) => {
                self.run_own_drop(value, ty, fields.len().saturating_sub(1) as u32);
                for (index, _) in (0..).zip(fields).filter(|(_, field)| program[field.ty].is_resource) {
                    let field = self.field(whole, index);
                    self.drop_resource(field);
                }
            }
            TypeKind::Enum(_, _, variants) => {
                let cases = (0..).zip(variants).filter_map(|(variant, declared)| {
                    let ty = declared.payload.filter(|&payload| program[payload].is_resource)?;
                    let payload = self.node(ExprKind::Payload { base: whole, variant }, ty);
                    Some((vec![declared.tag], self.block(|this| this.drop_resource(payload))))
                });
                let switch = Switch { cases: cases.collect(), value: self.tag(whole), otherwise: Vec::new() };
                self.emit(StmtKind::Switch(Box::new(switch)));
            }
            TypeKind::Array(..) => {
                let length = self.length_of(value);
                self.count_up_to(length, |this, counter, _| {
                    let element = this.element_at(whole, counter);
                    this.drop_resource(element);
                });
            }
            // The runtime goes through a list or a box, since it can do so at any depth.
            _ => {
                let storage = self.take(whole);
                self.emit(StmtKind::Eval(storage));
            }
        }
    }

    /// The flag is cleared first, so that a panic in `drop` does not run it again. A `drop` that assigns `self` sets it.
    fn run_own_drop(&mut self, value: LocalId, ty: Ty, flag: u32) {
        let Some(method) = self.builder.marked(ty).and_then(|marked| self.model.drop_method(marked)) else {
            return;
        };
        let (label, condition) = (self.new_label(), Some(self.field_of(value, flag)));
        let body = self.block(|this| {
            let (alive, no, receiver) = (this.field_of(value, flag), this.bool(false), this.local(value));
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
        let (current, new) = (self.local(place), self.local(new));
        let old = self.variable("old", current);
        self.set(place, new);
        self.drop_local(old);
    }
}
