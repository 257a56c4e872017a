//! Statements, as blocks and jumps.

use super::{Address, Binding, Emitter, Target};
use crate::backend::llvm::aliasing::Region;
use crate::backend::llvm::ir;
use crate::mir::*;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn block(&mut self, block: &[Stmt]) {
        let (outer, scope) = (self.live_slots.len(), self.subprogram);
        self.open_scope(block);
        self.statements(block);
        self.end_slots(outer);
        self.subprogram = scope;
    }

    fn statements(&mut self, block: &[Stmt]) {
        for stmt in block {
            if !self.code.is_reachable() {
                return;
            }
            self.locate(stmt.site);
            if let StmtKind::Let(local, value) = stmt.kind {
                self.declare(local, value);
                self.describe_local(local, stmt.site, false);
            } else {
                let outer = self.live_slots.len();
                self.statement(stmt);
                self.end_slots(outer);
            }
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match &stmt.kind {
            StmtKind::Let(..) => unreachable!("a local outlives its statement"),
            &StmtKind::Assign { place, value } => self.assign(place, value),
            StmtKind::OnUnwind(_) => unreachable!("a program does not unwind"),
            &StmtKind::Eval(value) => match self.body[value] {
                Expr { kind: ExprKind::Move(place), ty, .. } if self.program[ty].owns => self.release(place),
                _ => self.discard(value),
            },
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { branches, otherwise } => self.choice(branches, otherwise),
            StmtKind::Switch(switch) => self.switch(switch),
            StmtKind::Loop(repeat) => self.repeat(repeat, stmt.site),
            &StmtKind::Labelled(label, ref block) => {
                let end = self.code.label();
                self.targets.push(Target { label, on_break: end, on_continue: end });
                self.block(block);
                self.targets.pop();
                self.code.place(end);
            }
            &StmtKind::Break(label) => self.jump(label, |target| target.on_break),
            &StmtKind::Continue(label) => self.jump(label, |target| target.on_continue),
            &StmtKind::Return(value) => self.give_back(value),
            StmtKind::Write(sink, pieces) => self.write(*sink, pieces, stmt.site),
            StmtKind::Unreachable => self.code.unreachable(),
        }
    }

    fn declare(&mut self, id: LocalId, value: ExprId) {
        let local = self.body[id];
        match (local.passing, self.body[value].kind) {
            (Passing::Value, _) if self.needs_memory(id) => {
                let slot = self.bind_slot(id);
                let outer = self.live_slots.len();
                self.build(value, slot);
                self.end_slots(outer);
            }
            (Passing::Value, _) => {
                let outer = self.live_slots.len();
                self.bindings[id.index()] = Binding::Value(self.scalar(value));
                self.end_slots(outer);
            }
            _ => {
                let Address { pointer, region } = self.address(value);
                self.bind_memory(id, pointer, region);
            }
        }
    }

    fn assign(&mut self, place: ExprId, value: ExprId) {
        if self.can_build_in(place, value) {
            let to = self.address(place);
            self.build(value, to);
        } else {
            self.evaluate_into(value, |emitter| emitter.address(place));
        }
    }

    /// Evaluates `value`, then finds where it goes, and stores it there.
    pub(super) fn evaluate_into(&mut self, value: ExprId, find: impl FnOnce(&mut Self) -> Address<'a>) {
        let ty = self.body[value].ty;
        if self.types.scalar(ty).is_some() {
            let (value, to) = (self.scalar(value), find(self));
            self.store(value, to);
        } else {
            let (from, to) = (self.in_temporary(value), find(self));
            self.copy_bytes(to, from, ty);
        }
    }

    /// Whether an assignment needs no temporary, which for a large array would not fit on the stack.
    fn can_build_in(&self, place: ExprId, value: ExprId) -> bool {
        let Expr { kind, ty, .. } = self.body[value];
        match self.body[place].kind {
            ExprKind::Field { base, .. } => self.can_build_in(base, value),
            ExprKind::Global(global) if self.program[global].changes == Changes::Once => true,
            ExprKind::Local(_) | ExprKind::Global(_) => match kind {
                ExprKind::Storage(StorageOp::Repeat, _) => {
                    matches!(self.program[ty].kind, TypeKind::Array(..))
                }
                ExprKind::Copy(_) | ExprKind::Move(_) => !self.program[ty].owns,
                _ => kind.is_place() || matches!(kind, ExprKind::Zero),
            },
            _ => false,
        }
    }

    fn give_back(&mut self, value: Option<ExprId>) {
        let scalar = value.and_then(|value| match self.body[value].ty {
            ty if self.types.scalar(ty).is_some() => Some(self.scalar(value)),
            _ => {
                self.build(value, Address { pointer: self.result, region: Region::Typed });
                None
            }
        });
        self.code.give_back(scalar);
    }

    fn jump(&mut self, label: Label, pick: fn(&Target) -> ir::Label) {
        let target = self.targets.iter().rfind(|target| target.label == label);
        self.code.jump(pick(target.expect("a jump is inside its target")));
    }

    fn choice(&mut self, branches: &[(ExprId, Block)], otherwise: &[Stmt]) {
        let end = self.code.label();
        for (index, (condition, block)) in branches.iter().enumerate() {
            let is_last = index + 1 == branches.len() && otherwise.is_empty();
            let (yes, no) = (self.code.label(), if is_last { end } else { self.code.label() });
            self.locate(self.body[*condition].site);
            self.test(*condition, yes, no);
            self.arm(yes, block, end);
            if !is_last {
                self.code.place(no);
            }
        }
        self.block(otherwise);
        self.code.place(end);
    }

    fn switch(&mut self, switch: &Switch) {
        let value = self.scalar(switch.value);
        let [otherwise, end] = [(); 2].map(|()| self.code.label());
        let labels: Vec<_> = switch.cases.iter().map(|_| self.code.label()).collect();
        let arms = || switch.cases.iter().zip(labels.iter().copied());
        let cases = arms().flat_map(|((values, _), label)| values.iter().map(move |&value| (value, label)));
        self.code.switch(value, &cases.collect::<Vec<_>>(), otherwise);
        arms().for_each(|((_, block), label)| self.arm(label, block, end));
        self.arm(otherwise, &switch.otherwise, end);
        self.code.place(end);
    }

    fn arm(&mut self, start: ir::Label, block: &[Stmt], end: ir::Label) {
        self.code.place(start);
        self.block(block);
        self.code.jump(end);
    }

    /// No function is `mustprogress`, so LLVM keeps a loop that never ends.
    fn repeat(&mut self, repeat: &Loop, site: Site) {
        self.statements(&repeat.setup);
        if !self.code.is_reachable() {
            return;
        }
        let [head, body, step, end] = [(); 4].map(|()| self.code.label());
        let step = if repeat.step.is_empty() { head } else { step };
        self.targets.push(Target { label: repeat.label, on_break: end, on_continue: step });
        self.code.place(head);
        if let Some(condition) = repeat.condition {
            self.locate(site);
            self.test(condition, body, end);
            self.code.place(body);
        }
        self.block(&repeat.body);
        if step != head {
            self.code.place(step);
            self.block(&repeat.step);
        }
        self.code.jump(head);
        self.targets.pop();
        self.code.place(end);
    }
}
