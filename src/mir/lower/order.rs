//! Keeps evaluation left to right, with a temporary only where the order could show.
//!
//! The operands of a node are lowered one by one onto a stack. Each may emit statements, and leaves a tree that has
//! yet to be evaluated. `settle` then goes through them from the last, and moves into a temporary each tree that
//! conflicts with what follows it. In `x + bump(&x)` the call writes what `x` reads, so this comes out:
//!
//! ```text
//! let temp = x
//! … temp + bump(&x) …
//! ```
//!
//! In `y + bump(&x)` nothing conflicts, and the tree stays whole. What is left on the stack may thus be evaluated in
//! any order, and at any time until the next statement that is not part of the same node.

use std::mem;
use std::ops::Range;

use super::Lowering;
use super::effects::Effects;
use crate::mir::{ExprId, TypeDef};
use crate::source::Few;
use crate::types::body as checked;

#[derive(Clone, Copy)]
pub(super) struct Pending {
    pub value: ExprId,
    /// Where its turn is among the open statements.
    turn: usize,
    /// Of the statements that it emitted.
    emitted: Effects,
    /// It needs a temporary for some reason beside the later operands.
    pub early: bool,
}

/// How the node that takes the operands evaluates them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Any,
    LeftToRight,
}

impl Lowering<'_, '_> {
    /// Lowers the next operand onto the stack.
    #[inline]
    pub(super) fn push(&mut self, operand: checked::ExprId) {
        let operand = self.pending(operand);
        self.draft.pending.push(operand);
    }

    #[inline]
    fn pending(&mut self, operand: checked::ExprId) -> Pending {
        let before = mem::take(&mut self.draft.emitted);
        let value = self.expr(operand);
        let emitted = self.draft.emitted;
        self.draft.emitted |= before;
        Pending { value, turn: self.draft.out.len(), emitted, early: false }
    }

    /// The height of the stack.
    #[inline]
    pub(super) fn mark(&self) -> usize {
        self.draft.pending.len()
    }

    /// Makes sure that these operands are evaluated before something with the effects `later`.
    pub(super) fn precede(&mut self, slots: Range<usize>, later: Effects) {
        for slot in slots {
            self.draft.pending[slot].early |=
                self.effects(self.draft.pending[slot].value).conflicts_with(later);
        }
    }

    /// Puts the operands from `first` on in order.
    #[inline]
    pub(super) fn settle(&mut self, first: usize, order: Order) {
        let (mut later, mut any_early) = (Effects::NONE, false);
        if self.hands_over_resource(first) {
            for slot in first..self.mark() {
                let value = self.draft.pending[slot].value;
                self.draft.pending[slot].early |=
                    self.effects(value).does_something() && self.ty(value) != TypeDef::VOID;
            }
        }
        let draft = &mut self.draft;
        for operand in draft.pending[first..].iter_mut().rev() {
            let own = draft.nodes[operand.value.index()].effects;
            operand.early |= own.conflicts_with(later);
            any_early |= operand.early;
            later |= operand.emitted;
            if operand.early || order == Order::Any {
                later |= own;
            }
        }
        if any_early {
            self.spill_early(first);
        }
    }

    /// Whether a panic among the operands from `first` on could unwind past a resource that has left its temporary,
    /// and so drop that out of turn.
    #[inline]
    pub(super) fn hands_over_resource(&self, first: usize) -> bool {
        let is_handed_over =
            |it: &Pending| self.is_resource(it.value) && self.spent_local(it.value).is_some();
        self.model.has_resources
            && self.builder.is_library()
            && self.draft.pending[first..].iter().any(is_handed_over)
    }

    /// Gives each early operand its `Let`, after its own statements and before those of the next.
    fn spill_early(&mut self, first: usize) {
        let mut reached = self.draft.pending[first].turn;
        let mut later = self.draft.out.split_off(reached).into_iter();
        for slot in first..self.mark() {
            let Pending { value, turn, early, .. } = self.draft.pending[slot];
            self.draft.out.extend(later.by_ref().take(turn - reached));
            reached = turn;
            if early {
                self.draft.pending[slot].value = self.spill(value);
            }
        }
        self.draft.out.extend(later);
    }

    /// Evaluates `value` now, into a temporary.
    pub(super) fn spill(&mut self, value: ExprId) -> ExprId {
        self.spill_as("temp", value)
    }

    pub(super) fn spill_as(&mut self, name: &str, value: ExprId) -> ExprId {
        if self.spent_local(value).is_some() {
            return value;
        } else if self.is_resource(value) {
            // The checker has seen to it that a borrowed place stays as it is.
            return if self.kind(value).is_place() { self.locate(value, true) } else { self.hold(value) };
        }
        let local = self.variable(name, value);
        self.last_use(local)
    }

    /// Two operands in order. Most pairs have no conflict, and then need no stack.
    #[inline]
    pub(super) fn pair(&mut self, left: checked::ExprId, right: checked::ExprId) -> [ExprId; 2] {
        let (left, right) = (self.pending(left), self.pending(right));
        if self.effects(left.value).conflicts_with(right.emitted | self.effects(right.value)) {
            return [self.spill_first_of(left, right), right.value];
        }
        [left.value, right.value]
    }

    fn spill_first_of(&mut self, left: Pending, right: Pending) -> ExprId {
        let first = self.mark();
        self.draft.pending.extend([Pending { early: true, ..left }, right]);
        self.spill_early(first);
        self.draft.pending.pop();
        self.draft.pending.pop().expect("just pushed").value
    }

    pub(super) fn all_in_order(
        &mut self,
        operands: impl IntoIterator<Item = checked::ExprId>,
        order: Order,
    ) -> Few<ExprId> {
        let first = self.mark();
        operands.into_iter().for_each(|operand| self.push(operand));
        self.settle(first, order);
        self.pop_from(first)
    }

    pub(super) fn pop_from(&mut self, first: usize) -> Few<ExprId> {
        self.draft.pending.drain(first..).map(|operand| operand.value).collect()
    }
}
