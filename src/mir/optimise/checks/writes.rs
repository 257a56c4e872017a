//! What a piece of code may change, and what is still known afterwards.

use super::interval::Interval;
use super::variables::{Variable, VariableId};
use super::{Context, Prover, Scratch};
use crate::mir::optimise::effects::Effects;
use crate::mir::optimise::induction::Counter;
use crate::mir::place::{Place, Root};
use crate::mir::*;

/// Each costs a look at all the writes of its loop, so only so many are tried.
const MOST_COUNTERS: usize = 2;

#[derive(Clone, Copy)]
pub enum Write {
    To(Place, Trend),
    Unseen(Effects),
}

/// Which way a write can take a number or a length.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trend {
    Up,
    Down,
    Any,
}

/// Lists what code writes, without evaluating it.
pub struct Lister<'a> {
    context: &'a Context<'a>,
    body: &'a Body,
    handles_storage: bool,
    homes: &'a mut [Place],
    writes: &'a mut Vec<Write>,
}

impl Lister<'_> {
    fn place(&self, expr: ExprId) -> Place {
        self.body.place(expr, &|local| self.homes[local.index()])
    }

    /// A local that refers to an element is a root of its own: while it is in use, nothing else reaches that element.
    pub(super) fn note_home(&mut self, local: LocalId, value: ExprId) {
        if self.body[local].passing != Passing::Value {
            let home = self.place(value);
            if home.path.is_exact() || home.root == Root::Pointer {
                self.homes[local.index()] = home;
            }
        }
    }

    /// Lists the writes of a block ahead of running it, as a loop needs.
    pub(super) fn list_writes(&mut self, block: &Block) {
        for stmt in block {
            if let StmtKind::Let(local, value) = stmt.kind {
                self.note_home(local, value);
            }
            // The blocks go first, since the condition of a loop may name what its setup declares.
            stmt.kind.for_each_block(|inner| self.list_writes(inner));
            stmt.kind.for_each_expr(|&expr| self.list_writes_within(expr));
            self.note_store(&stmt.kind);
        }
    }

    pub(super) fn list_writes_within(&mut self, expr: ExprId) {
        if self.handles_storage && !matches!(self.body[expr].kind, ExprKind::Local(_) | ExprKind::Int(_)) {
            let body = self.body;
            body[expr].kind.for_each_operand(&body.operands, |operand| self.list_writes_within(operand));
            self.note_writes(expr);
        }
    }

    /// Lists the write of the statement itself.
    pub(super) fn note_store(&mut self, stmt: &StmtKind) {
        match *stmt {
            StmtKind::Assign { place, value } => self.note_write(place, self.trend(place, value)),
            StmtKind::Write(Sink::Append(place), _) => self.note_write(place, Trend::Up),
            _ => {}
        }
    }

    /// Lists the writes of one node, without those of its operands.
    #[inline]
    pub(super) fn note_writes(&mut self, expr: ExprId) {
        match self.body[expr].kind {
            ExprKind::Move(place) => self.note_write(place, Trend::Any),
            ExprKind::Storage(op, args) => match op {
                StorageOp::Push | StorageOp::Append => self.note_write(self.body[args][0], Trend::Up),
                StorageOp::Pop | StorageOp::Truncate => self.note_write(self.body[args][0], Trend::Down),
                _ => {}
            },
            ExprKind::Call { .. } | ExprKind::CallCode { .. } => self.note_call(expr),
            _ => {}
        }
    }

    fn note_call(&mut self, call: ExprId) {
        let callees = self.context.callees;
        let Some((callee, args)) = callees.of_call(self.body, call) else { return };
        let passed = args.iter().zip(&callees.passings[callees.params(callee)]);
        passed
            .filter(|(_, passing)| **passing == Passing::Place)
            .for_each(|(&arg, _)| self.note_write(arg, Trend::Any));
        let effects = self.context.effects_of_call(self.body, callee, args);
        self.writes.extend(effects.changes_anything().then_some(Write::Unseen(effects)));
    }

    fn note_write(&mut self, target: ExprId, trend: Trend) {
        let place = self.place(target);
        if place.root == Root::Pointer {
            self.writes.push(Write::Unseen(Effects::STORES));
        } else if place.path.is_exact() {
            self.writes.push(Write::To(place, trend));
        }
    }

    /// Recognises `x = x + step` and `x = x - step`, where the step cannot be negative.
    fn trend(&self, place: ExprId, value: ExprId) -> Trend {
        let Some(step) = self.body.step(value).filter(|step| self.body.same(place, step.from)) else {
            return Trend::Any;
        };
        let least = self.body.constant(step.stride).unwrap_or_else(|| match self.body[step.stride].kind {
            ExprKind::Storage(StorageOp::Len, _) => 0,
            _ => TypeDef::as_int(self.body[step.stride].ty).map_or(-1, |int| int.min()),
        });
        match step.goes_up {
            _ if least < 0 => Trend::Any,
            true => Trend::Up,
            false => Trend::Down,
        }
    }
}

impl Prover<'_> {
    #[inline]
    pub(super) fn lister(&mut self) -> Lister<'_> {
        let Scratch { homes, writes, .. } = self.scratch;
        Lister {
            context: self.context,
            body: self.body,
            handles_storage: self.handles_storage,
            homes,
            writes,
        }
    }

    /// Whether each iteration prints, or steps a counter that none of the loop's `writes` takes back.
    pub(super) fn makes_progress(&self, repeat: &Loop, writes: &[Write]) -> bool {
        let advances = |Counter { local, step, .. }| {
            let way = if step.goes_up { Trend::Up } else { Trend::Down };
            let undoes = |write: &Write| matches!(*write, Write::To(place, trend) if place.root == Root::Local(local) && trend != way);
            repeat.condition.is_some()
                && self.body.constant(step.stride) > Some(0)
                && !writes.iter().any(undoes)
        };
        let progresses = |block: &Block| {
            block.iter().any(|stmt| matches!(stmt.kind, StmtKind::Write(Sink::Output | Sink::Errors, _)))
                || block.iter().filter_map(|stmt| self.body.counter(stmt)).take(MOST_COUNTERS).any(advances)
        };
        let mut skips = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Continue(label) if label == repeat.label);
        progresses(&repeat.step) || progresses(&repeat.body) && !any_statement(&repeat.body, &mut skips)
    }

    /// Keeps only what stays true however often, and in whatever order, those listed writes happen.
    pub(super) fn forget(&mut self, writes: std::ops::Range<usize>) {
        for index in writes {
            match self.scratch.writes[index] {
                Write::To(place, trend) => {
                    let mut found = None;
                    while let Some(id) = self.scratch.variables.next_of(place.root, found) {
                        found = Some(id);
                        if self.scratch.variables.get(id).place.overlaps(place) {
                            self.loosen(id, trend);
                        }
                    }
                }
                Write::Unseen(effects) => {
                    for index in 0..self.scratch.variables.exposed.len() {
                        let id = self.scratch.variables.exposed[index];
                        if self.context.threatens(
                            self.body,
                            self.scratch.variables.get(id).place.root,
                            effects,
                        ) {
                            self.scratch.variables.set(id, None);
                        }
                    }
                }
            }
        }
    }

    fn loosen(&mut self, id: VariableId, trend: Trend) {
        let &Variable { value: Some(old), ty, .. } = self.scratch.variables.get(id) else { return };
        let whole = self.range_of(ty);
        let facts = &mut self.scratch.facts;
        let known = || facts.number(old).range.clamped(whole);
        let value = match trend {
            Trend::Up => Some(facts.fresh(Interval { low: known().low, ..whole }, None)),
            Trend::Down => Some(facts.fresh(Interval { high: known().high, ..whole }, Some(old))),
            Trend::Any => None,
        };
        self.scratch.variables.set(id, value);
    }
}
