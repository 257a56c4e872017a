//! What stays the same in every round of a loop, and can be computed ahead of it.

use std::ops::Range;

use super::Context;
use super::edit::Spot;
use super::timeline::{Lap, PointId, Timeline, Use};
use crate::mir::place::Root;
use crate::mir::*;
use crate::syntax::operator::BinaryOp;

/// Moves work from one loop to its setup.
pub struct Lifter<'a> {
    pub context: &'a Context<'a>,
    pub body: &'a mut Body,
    pub timeline: &'a Timeline,
    pub lap: Lap,
    /// The local that ends the setup, with its plain initial value. The lifted code goes before it.
    counter: Option<(LocalId, ExprId)>,
}

impl<'a> Lifter<'a> {
    pub fn new(context: &'a Context<'a>, body: &'a mut Body, timeline: &'a Timeline, lap: Lap) -> Self {
        let lifter = Lifter::after_setup(context, body, timeline, lap);
        Lifter { counter: lifter.counter(), ..lifter }
    }

    /// For code that runs after all of the setup.
    pub fn after_setup(
        context: &'a Context<'a>,
        body: &'a mut Body,
        timeline: &'a Timeline,
        lap: Lap,
    ) -> Self {
        Lifter { context, body, timeline, lap, counter: None }
    }

    /// Where the lifted code goes.
    pub fn spot(&self) -> Spot {
        Spot { index: self.lap.entry.index - u32::from(self.counter.is_some()), ..self.lap.entry }
    }

    pub fn rounds(&self) -> Range<PointId> {
        self.lap.head..self.lap.last + 1
    }

    pub fn has_no_index(&self, list: ExprId) -> bool {
        !self.body.spine(list).any(|part| matches!(self.body[part].kind, ExprKind::Index { .. }))
    }

    /// Whether a place is found by the same fields and indices in every round.
    pub fn is_fixed(&self, place: ExprId) -> bool {
        let (body, timeline) = (&*self.body, self.timeline);
        let is_fixed = |part: ExprId| match body[part].kind {
            ExprKind::Index { index, .. } => self.is_plain(index) && self.is_invariant(index),
            ExprKind::Local(local) => timeline.locals[local.index()].declared < self.lap.head,
            ExprKind::Global(_) | ExprKind::Field { .. } | ExprKind::Unique(_) => true,
            _ => false,
        };
        body.spine(place).all(is_fixed)
    }

    /// Whether an integer or a comparison can be computed once more, without effects and without a fault.
    pub fn is_plain(&self, expr: ExprId) -> bool {
        use BinaryOp::*;
        let Expr { kind, ty, .. } = self.body[expr];
        let is_variable = |place: ExprId| {
            let mut parts = self.body.spine(place).map(|part| self.body[part].kind);
            parts
                .all(|kind| matches!(kind, ExprKind::Local(_) | ExprKind::Global(_) | ExprKind::Field { .. }))
        };
        matches!(self.context.types[ty].kind, TypeKind::Int(_) | TypeKind::Bool)
            && match kind {
                ExprKind::Int(_) | ExprKind::Zero => true,
                ExprKind::Convert(operand, _) => self.is_plain(operand),
                ExprKind::Binary { op, left, right, .. } => {
                    !matches!(op, Divide | Remainder | ShiftLeft | ShiftRight)
                        && self.is_plain(left)
                        && self.is_plain(right)
                }
                ExprKind::Storage(StorageOp::Len, list) => is_variable(self.body[list][0]),
                _ => is_variable(expr),
            }
    }

    /// Whether the place is a list of one length in every round.
    pub fn keeps_length(&self, list: ExprId) -> bool {
        // A pointer to the elements of a list reaches the lists among them.
        self.is_fixed(list)
            && !self.may_replace(list, |_| false)
            && (self.has_no_index(list)
                || !self.timeline.any_effects(self.rounds(), |effects| effects.stores))
    }

    /// Whether the loop may change more of a list than its elements, or make a change to those that `also` picks.
    pub fn may_replace(&self, list: ExprId, also: impl Fn(ExprId) -> bool) -> bool {
        let (context, body, timeline) = (self.context, &*self.body, self.timeline);
        let (place, kind) = (timeline.place(body, list), context.holdings.kind(body[list].ty));
        let replaces = |expr: ExprId| context.holdings.within(body[expr].ty) & kind != 0 || also(expr);
        timeline.any_change(place, self.rounds(), |change| change.expr.is_none_or(replaces))
            || timeline.may_change_unseen(context, body, place.root, self.rounds())
    }

    pub fn is_invariant(&self, expr: ExprId) -> bool {
        let (body, timeline) = (&*self.body, self.timeline);
        let is_steady = |place: ExprId| {
            let is_outside = |local: LocalId| timeline.locals[local.index()].declared < self.lap.head;
            body.named_local(place).is_none_or(is_outside)
                && !timeline.may_change(self.context, body, timeline.place(body, place), self.rounds())
        };
        match body[expr].kind {
            kind if kind.is_place() => is_steady(expr),
            _ => body.operands_of(expr).all(|operand| self.is_invariant(operand)),
        }
    }

    fn counter(&self) -> Option<(LocalId, ExprId)> {
        // The point before the head is the end of the setup.
        let at = self.lap.head - 2;
        let value = self
            .timeline
            .point(at)
            .value
            .filter(|&value| self.lap.entry.index > 0 && self.is_plain(value))?;
        let declaration = self.timeline.at(at).iter().find(|access| access.kind == Use::Declare)?;
        let Root::Local(local) = declaration.place.root else { return None };
        Some((local, value))
    }

    /// A copy of a plain expression or a fixed place, for use before the loop. Where the original would overflow,
    /// it does not matter what this gives.
    pub fn early(&mut self, expr: ExprId) -> ExprId {
        let first = self.body.exprs.len();
        let copy = self.body.duplicate(expr);
        let mut next = first;
        while next < self.body.exprs.len() {
            let node = ExprId::new(next);
            match (&mut self.body.exprs[node].kind, self.counter) {
                (&mut ExprKind::Local(local), Some((counter, start))) if local == counter => {
                    let start = self.body.duplicate(start);
                    self.body.unwrap(node, start);
                    continue;
                }
                (&mut ExprKind::Unique(inner), _) => {
                    self.body.unwrap(node, inner);
                    continue;
                }
                (ExprKind::Index { check, .. }, _) => *check = Check::Safe,
                (ExprKind::Convert(_, check), _)
                | (
                    ExprKind::Binary {
                        op: BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply,
                        check,
                        ..
                    },
                    _,
                ) => {
                    *check = Check::Wrapping;
                }
                _ => {}
            }
            next += 1;
        }
        copy
    }
}
