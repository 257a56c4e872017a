//! `defer`, and the jumps that have to run it.
//!
//! Deferred code is usually copied to each way out of its block, which is what a reader expects. Where that would
//! multiply the size of a function, the rest of the block becomes a *region*, with one copy after it:
//!
//! ```text
//! let armed = 0; let exit = 0; let x = zero
//! region: { armed = 1; x = …; armed = 2; if … { result = …; exit = 1; break region } … }
//! if armed >= 2 { the second deferred block }
//! if armed >= 1 { the first }
//! if exit == 1 { return result }
//! ```

use super::Lowering;
use super::effects::Effects;
use super::nodes::INT;
use super::unwind::Cleanup;
use crate::mir::{ExprId, ExprKind, Label, LocalId, Passing, StmtKind, TypeDef};
use crate::syntax::operator::BinaryOp;
use crate::types::body::{self as checked, LoopId};
use crate::types::walk::Part;

/// The most statements that copying deferred code may add to a function.
const MOST_COPIED: usize = 200;

pub(super) enum Scope<'a> {
    Loop(LoopId, Label),
    Deferred(Deferred<'a>),
    /// `exit` tells which of `exits` was taken, counting from 1.
    Region {
        label: Label,
        exit: LocalId,
        exits: Vec<Exit>,
    },
}

#[derive(Clone)]
pub(super) enum Deferred<'a> {
    Block(&'a [checked::Stmt]),
    /// In a library, where unwinding must run it too.
    Function(Cleanup),
    /// The resource in this pinned place, if it is still there.
    Drop(ExprId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Return,
    Break(LoopId),
    Continue(LoopId),
}

impl<'a> Lowering<'a, '_> {
    /// Jumps, by way of the deferred code of each block that is left.
    pub(super) fn leave(&mut self, exit: Exit, mut value: Option<ExprId>) {
        self.draft.emitted |= Effects::VISIBLE;
        let target = self.scopes.iter().enumerate().rev().find_map(|(index, scope)| match (scope, exit) {
            (&Scope::Loop(id, label), Exit::Break(wanted)) if id == wanted => {
                Some((index, StmtKind::Break(label)))
            }
            (&Scope::Loop(id, label), Exit::Continue(wanted)) if id == wanted => {
                Some((index, StmtKind::Continue(label)))
            }
            _ => None,
        });
        let floor = target.as_ref().map_or(0, |&(index, _)| index);
        if let Some(resource) = value.filter(|&value| self.is_resource(value)) {
            value = Some(self.owned(resource));
        }
        let region =
            self.scopes.iter_mut().enumerate().skip(floor).rev().find_map(|(index, scope)| match scope {
                Scope::Region { label, exit: taken, exits } => {
                    Some((index, *label, *taken, number_of(exit, exits)))
                }
                _ => None,
            });
        if let Some((index, label, taken, number)) = region {
            self.set_result(value);
            self.run_deferred(index);
            self.set_to(taken, number);
            return self.emit(StmtKind::Break(label));
        }
        if self.scopes[floor..].iter().any(|scope| matches!(scope, Scope::Deferred(_))) {
            value = value.map(|value| match self.effects(value).is_fixed() {
                true => value,
                false if self.is_resource(value) => {
                    let result = self.variable("result", value);
                    self.local(result)
                }
                false => self.spill_as("result", value),
            });
            self.run_deferred(floor);
        }
        let value = value.map(|value| self.owned(value)).map(|value| self.noted(value));
        self.emit(target.map_or(StmtKind::Return(value), |(_, jump)| jump));
    }

    /// Emits a copy of what has been deferred in the scopes from `floor` on, last first.
    pub(super) fn run_deferred(&mut self, floor: usize) {
        for index in (floor..self.scopes.len()).rev() {
            if let Scope::Deferred(deferred) = &self.scopes[index] {
                self.run_now(deferred.clone());
            }
        }
    }

    pub(super) fn deferred(&mut self, block: &'a [checked::Stmt]) -> Deferred<'a> {
        if self.builder.is_library() {
            Deferred::Function(self.cleanup(block))
        } else {
            Deferred::Block(block)
        }
    }

    fn run_now(&mut self, deferred: Deferred<'a>) {
        match deferred {
            Deferred::Block(block) => self.scoped(block),
            // The end of a block has no position, so the drop has that of the declaration.
            Deferred::Drop(place) => {
                let declared = self.at(place).expr.site;
                let outer = std::mem::replace(&mut self.site, declared);
                self.drop_resource(place);
                self.site = outer;
            }
            Deferred::Function(cleanup) => {
                let call = self.call_cleanup(&cleanup);
                self.discard(call);
            }
        }
    }

    pub(super) fn run_on_unwind(&mut self, deferred: &Deferred) {
        if let Deferred::Function(cleanup) = deferred {
            let call = self.call_cleanup(cleanup);
            self.emit(StmtKind::OnUnwind(call));
        }
    }

    fn set_result(&mut self, value: Option<ExprId>) {
        if let Some(value) = value {
            let slot = self.draft.result_slot.unwrap_or_else(|| {
                let name = self.name("result");
                self.new_local(name, self.result(), Passing::Value)
            });
            self.draft.result_slot = Some(slot);
            let source = if let ExprKind::Move(place) = self.kind(value) { place } else { value };
            if !matches!(self.kind(source), ExprKind::Local(local) if local == slot) {
                self.set(slot, value);
            }
        }
    }

    fn set_to(&mut self, variable: LocalId, number: usize) {
        let number = self.int(number as i128, INT);
        self.set(variable, number);
    }

    /// Lowers the rest of a block, from the first statement on that defers something.
    pub(super) fn region(&mut self, rest: &'a [checked::Stmt]) {
        let [armed, exit] = ["armed", "exit"].map(|name| {
            let zero = self.int(0, INT);
            self.variable(name, zero)
        });
        let (label, mut deferred) = (self.new_label(), Vec::new());
        self.scopes.push(Scope::Region { label, exit, exits: Vec::new() });
        let body = self.block(|this| {
            for stmt in rest {
                if let checked::Stmt::Defer(block) = stmt {
                    deferred.push(this.deferred(block));
                    this.set_to(armed, deferred.len());
                } else {
                    let floor = this.scopes.len();
                    this.contained(stmt, false);
                    for scope in this.scopes.split_off(floor) {
                        if let Scope::Deferred(drop) = scope {
                            deferred.push(drop);
                            this.set_to(armed, deferred.len());
                        }
                    }
                }
            }
        });
        let Some(Scope::Region { exits, .. }) = self.scopes.pop() else { unreachable!("scopes nest") };
        let body = self.hoist_with_cleanups(body, &deferred);
        self.emit(StmtKind::Labelled(label, body));
        for (index, code) in deferred.into_iter().enumerate().rev() {
            let armed = self.local(armed);
            let was_reached = self.with_int(BinaryOp::Greater, armed, index as i128);
            self.when(was_reached, |this| match code {
                Deferred::Block(block) => this.statements(block),
                cleanup => this.run_now(cleanup),
            });
        }
        self.go_on_leaving(exit, exits);
    }

    /// Runs `write` in a region, and `finish` on every way out of it.
    pub(super) fn with_one_exit(&mut self, write: impl FnOnce(&mut Self), finish: impl FnOnce(&mut Self)) {
        let (zero, label) = (self.int(0, INT), self.new_label());
        let exit = self.variable("exit", zero);
        self.scopes.push(Scope::Region { label, exit, exits: Vec::new() });
        let body = self.block(write);
        let Some(Scope::Region { exits, .. }) = self.scopes.pop() else { unreachable!("scopes nest") };
        let body = self.hoist(body);
        self.emit(StmtKind::Labelled(label, body));
        finish(self);
        self.go_on_leaving(exit, exits);
    }

    fn go_on_leaving(&mut self, exit: LocalId, exits: Vec<Exit>) {
        for (number, taken) in (1..).zip(exits) {
            let exit = self.local(exit);
            let was_taken = self.with_int(BinaryOp::Equal, exit, number);
            self.when(was_taken, |this| {
                let slot = this
                    .draft
                    .result_slot
                    .filter(|_| taken == Exit::Return && this.result() != TypeDef::VOID);
                let result = slot.map(|slot| this.last_use(slot));
                this.leave(taken, result);
            });
        }
    }

    pub(super) fn shares_deferred_code(&mut self) -> bool {
        let body = self.source.body;
        let shares = self.source.shares_deferred_code.unwrap_or_else(|| {
            let owners = body.locals.iter().filter(|&(local, _)| self.holds_resource(local));
            let mut counts = DeferCounts { deferred: owners.count(), ..DeferCounts::default() };
            counts.count(body, &body.block, false);
            (counts.nests && counts.exits > 0) || counts.deferred * counts.exits > MOST_COPIED
        });
        *self.source.shares_deferred_code.insert(shares)
    }
}

fn number_of(exit: Exit, exits: &mut Vec<Exit>) -> usize {
    let known = exits.iter().position(|&other| other == exit);
    exits.extend(known.is_none().then_some(exit));
    known.map_or(exits.len(), |index| index + 1)
}

#[derive(Default)]
struct DeferCounts {
    exits: usize,
    /// How many statements are deferred, and resources dropped.
    deferred: usize,
    /// A `defer` stands in deferred code, so copies would be copied.
    nests: bool,
}

impl DeferCounts {
    fn count(&mut self, body: &checked::Body, block: &[checked::Stmt], is_deferred: bool) {
        use checked::Stmt::*;
        body.walk_block(block, &mut |part| {
            self.deferred += usize::from(is_deferred && matches!(part, Part::Stmt(_)));
            match part {
                Part::Stmt(Break(_) | Continue(_) | Return(_) | Yield(_)) => self.exits += 1,
                Part::Stmt(Defer(inner)) => {
                    self.nests |= is_deferred;
                    self.deferred += usize::from(inner.is_empty());
                    self.count(body, inner, true);
                    return false;
                }
                Part::Expr(expr) => {
                    self.exits += usize::from(matches!(body[expr].kind, checked::ExprKind::Try { .. }))
                }
                Part::Stmt(_) => {}
            }
            true
        });
    }
}
