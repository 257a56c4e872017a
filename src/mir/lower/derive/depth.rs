//! Comparing, hashing and printing at any depth. A type in a cycle gets two functions from the same code.
//!
//! The *counted* one recurses as usual, and is given its depth. Past [`DEEPEST`] it hands its value to the *walk* of the
//! cycle, which keeps a stack of tasks and calls the *step* of each. Where the counted function would recurse, the step
//! pushes the rest of its own work and then the part, and returns. No result has to come back to it, since the first
//! difference ends the whole walk, and the state of a hash is passed along.
//!
//! ```text
//! step(left, right, position) {
//!   if position <= 0 { position = 1; … the first part … }
//!   if position <= 1 { position = 2; push(own, left, right, position); push(other, &left.1, &right.1, 0); return }
//!   …
//! }
//! ```

use super::Derived;
use super::cycles::Visit;
use crate::mir::lower::nodes::ISIZE;
use crate::mir::lower::{Builder, Lowering};
use crate::mir::{Check, ExprId, Function, LocalId, Loop, Passing, StmtKind, StorageOp, Switch, Ty, TypeDef};
use crate::source::Few;
use crate::syntax::Module;
use crate::syntax::operator::BinaryOp;
use crate::types::{Type, TypeId};

/// So many calls take some tens of kilobytes of stack.
const DEEPEST: i128 = 400;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::mir::lower) enum Stage {
    /// The usual parameters, and the depth.
    Counted,
    /// The usual parameters with an address for each value, and then the position, the tasks and the stand-ins.
    Step,
    /// The usual parameters with an address for each value, and then which type of the cycle they have.
    Walk,
}

/// The function that is being written, if its type is in a cycle.
#[derive(Clone, Copy)]
pub(in crate::mir::lower) struct Nesting {
    visit: Visit,
    ty: TypeId,
    pub(super) mode: Mode,
}

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Counted { depth: LocalId },
    Step { position: LocalId, tasks: LocalId, stand_ins: LocalId },
}

impl Builder<'_> {
    fn address_type(&self) -> Ty {
        self.pointer_to(TypeDef::CHAR)
    }

    /// The step, the position, and the addresses of the values.
    fn task_type(&self) -> Ty {
        self.ty(self.model.types.intern(Type::Array(Type::CSTR, 4)))
    }

    /// It belongs to the library, of which the optimiser knows that it keeps no pointer.
    pub(super) fn describe_nested(&self, visit: Visit, ty: TypeId, stage: Stage) -> Function {
        let usual = self.describe_derived(visit.on(ty));
        let mut params = Vec::from_iter(usual.param_types());
        if stage != Stage::Counted {
            visit.values().iter().for_each(|&at| params[at] = (self.address_type(), Passing::Value));
        }
        params.push((ISIZE, Passing::Value));
        if stage == Stage::Step {
            params.extend([self.task_type(), TypeDef::ERASED].map(|ty| (self.list_of(ty), Passing::Place)));
        }
        let suffix = match stage {
            Stage::Counted => "",
            Stage::Step => "_step",
            Stage::Walk => "_walk",
        };
        let name = [&self.program[usual.name], suffix].concat();
        let mut function = self.blank(&name, Module::PRELUDE, &params, usual.result);
        function.stays_apart = stage == Stage::Walk;
        // Only a want of memory would be blamed on the caller, which is not worth an argument in each counted call.
        if stage == Stage::Walk && visit != Visit::Write && !self.model.has_imports() {
            function.site = self.site_without_caller();
        }
        function
    }
}

impl Lowering<'_, '_> {
    /// A call of `derived`, if that is for a type in a cycle, with the arguments that it is to get.
    pub(in crate::mir::lower) fn counted(&mut self, derived: Derived, args: &mut Few<ExprId>) -> Derived {
        let Some((visit, ty)) = derived.as_visit() else { return derived };
        if self.builder.visit_cycle(visit, ty).is_none() {
            return derived;
        }
        args.push(match self.draft.nesting {
            Some(Nesting { mode: Mode::Counted { depth }, .. }) => {
                let depth = self.local(depth);
                self.with_int(BinaryOp::Add, depth, 1)
            }
            _ => self.int(0, ISIZE),
        });
        Derived::Nested(visit, ty, Stage::Counted)
    }

    /// In a step, leaves a call within the cycle to the walk. What it gives is never looked at.
    pub(in crate::mir::lower) fn postponed(&mut self, derived: Derived, args: &[ExprId]) -> Option<ExprId> {
        let Nesting { visit, ty: own, mode: Mode::Step { position, .. } } = self.draft.nesting? else {
            return None;
        };
        let (_, ty) = derived.as_visit().filter(|called| called.0 == visit)?;
        let cycle = self.builder.visit_cycle(visit, own)?;
        let number = *cycle.positions.get(&ty)?;
        let addresses = Few::from_iter(visit.values().iter().map(|&at| self.local(LocalId::new(at))));
        let position = self.local(position);
        self.push_task(cycle.positions[&own], position, addresses);
        let addresses = Few::from_iter(visit.values().iter().map(|&at| self.untyped_address(args[at])));
        let start = self.int(0, ISIZE);
        self.push_task(number, start, addresses);
        self.return_undecided(visit);
        Some(self.all_zero(self.result()))
    }

    fn push_task(&mut self, number: usize, position: ExprId, addresses: Few<ExprId>) {
        let Some(Nesting { mode: Mode::Step { tasks, .. }, .. }) = self.draft.nesting else { return };
        let numbers = [self.int(number as i128, ISIZE), position];
        let numbers =
            numbers.map(|number| self.convert(number, self.builder.address_type(), Check::Wrapping));
        let mut words = Few::from_iter(numbers.into_iter().chain(addresses));
        words.resize_with(4, || self.all_zero(self.builder.address_type()));
        let task = self.aggregate(&words, self.builder.task_type());
        self.push_onto(tasks, task);
    }

    pub(super) fn push_onto(&mut self, list: LocalId, value: ExprId) {
        let list = self.local(list);
        let push = self.storage(StorageOp::Push, &[list, value], TypeDef::VOID);
        self.discard(push);
    }

    pub(super) fn pop_off(&mut self, list: LocalId) -> ExprId {
        let list = self.local(list);
        self.storage(StorageOp::Pop, &[list], self.builder.program.element(self.ty(list)))
    }

    pub(super) fn untyped_address(&mut self, place: ExprId) -> ExprId {
        let address = self.address_of(place, Passing::Lent);
        self.convert(address, self.builder.address_type(), Check::Safe)
    }

    pub(super) fn return_undecided(&mut self, visit: Visit) {
        match visit {
            Visit::Write => self.return_value(None),
            Visit::Hash => {
                let state = self.local(LocalId::new(1));
                self.give(state)
            }
            _ => self.return_int((visit == Visit::Equal).into()),
        }
    }

    pub(super) fn derive_nested(&mut self, visit: Visit, ty: TypeId, stage: Stage) {
        match stage {
            Stage::Counted => self.derive_counted(visit, ty),
            Stage::Step => self.derive_step(visit, ty),
            Stage::Walk => self.derive_walk(visit, ty),
        }
        self.draft.nesting = None;
    }

    fn derive_counted(&mut self, visit: Visit, ty: TypeId) {
        let [first, second] = visit.names();
        let [first, second, depth] = self.params([first, second, "depth"]);
        let has_tail = self.has_tail(visit, ty);
        // Every cycle has a type that is more than its fields.
        let is_only_fields = match self.model.types.get(ty) {
            Type::Struct(symbol, _) => {
                symbol != self.model.library.map && self.builder.stand_in(visit, ty).is_none()
            }
            kind => matches!(kind, Type::Tuple(_) | Type::Array(..)),
        };
        if let Some(cycle) = self.builder.visit_cycle(visit, ty).filter(|_| !is_only_fields || has_tail) {
            let tested = self.local(depth);
            let is_deep = self.with_int(BinaryOp::Greater, tested, DEEPEST);
            self.when(is_deep, |this| {
                let mut args =
                    [this.local(first), this.local(second), this.int(cycle.positions[&ty] as i128, ISIZE)];
                visit.values().iter().for_each(|&at| args[at] = this.untyped_address(args[at]));
                let walk = this.call_derived(Derived::Nested(visit, cycle.types[0], Stage::Walk), &args);
                this.return_value(Some(walk));
            });
        }
        self.draft.nesting = Some(Nesting { visit, ty, mode: Mode::Counted { depth } });
        if has_tail {
            self.visit_in_loop(visit, [first, second], ty)
        } else {
            self.derive_visit(visit, [first, second], ty)
        }
    }

    fn derive_step(&mut self, visit: Visit, ty: TypeId) {
        let [first, second] = visit.names();
        let [first, second, position, tasks, stand_ins] =
            self.params([first, second, "position", "tasks", "stand_ins"]);
        let mut operands = [first, second];
        for &at in visit.values() {
            let target = self.target_as(operands[at], self.builder.ty(ty));
            operands[at] = self.lent_as(visit.names()[at], target);
        }
        self.draft.nesting = Some(Nesting { visit, ty, mode: Mode::Step { position, tasks, stand_ins } });
        self.derive_visit(visit, operands, ty);
    }

    fn derive_walk(&mut self, visit: Visit, first: TypeId) {
        let cycle = self.builder.visit_cycle(visit, first).expect("it is the first of a cycle");
        let [first, second] = visit.names();
        let [first, second, number] = self.params([first, second, "step"]);
        let lists = [self.builder.task_type(), TypeDef::ERASED].map(|ty| self.builder.list_of(ty));
        let [position, tasks, stand_ins] =
            [("position", ISIZE), ("tasks", lists[0]), ("stand_ins", lists[1])].map(|(name, ty)| {
                let zero = self.all_zero(ty);
                self.variable(name, zero)
            });
        let label = self.new_label();
        let body = self.block(|this| {
            let cases = (0..).zip(&cycle.types).map(|(case, &ty)| {
                (
                    vec![case],
                    this.block(|this| this.call_step(visit, ty, [first, second, position, tasks, stand_ins])),
                )
            });
            let switch = Switch { cases: cases.collect(), value: this.local(number), otherwise: Vec::new() };
            this.emit(StmtKind::Switch(Box::new(switch)));
            let left = this.length_of(tasks);
            let is_done = this.with_int(BinaryOp::Equal, left, 0);
            this.when(is_done, |this| this.return_undecided(visit));
            let addresses = visit.values().iter().map(|&at| LocalId::new(at));
            let task = this.pop_off(tasks);
            let task = this.variable("task", task);
            for (at, local) in (0..).zip([number, position].into_iter().chain(addresses)) {
                let (task, at) = (this.local(task), this.int(at, ISIZE));
                let word = this.element(task, at, Check::Safe);
                let word = this.convert(word, this.draft.locals[local.index()].0.ty, Check::Wrapping);
                this.set(local, word);
            }
        });
        self.emit_loop(Loop { body, makes_progress: true, ..Loop::new(label) });
    }

    fn call_step(&mut self, visit: Visit, ty: TypeId, locals: [LocalId; 5]) {
        let args = locals.map(|local| self.local(local));
        let result = self.call_derived(Derived::Nested(visit, ty, Stage::Step), &args);
        match visit {
            Visit::Write => self.discard(result),
            Visit::Hash => self.set(locals[1], result),
            Visit::Equal => {
                let differ = self.not(result);
                self.when(differ, |this| this.return_int(0));
            }
            Visit::Order | Visit::SortOrder => self.decide_unless_zero(result),
        }
    }
}
