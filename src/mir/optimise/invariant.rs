//! What stays the same in every iteration of a loop, and can be computed ahead of it.

use std::ops::Range;

use super::Context;
use super::edit::Spot;
use super::timeline::{LoopRange, PointId, Timeline, Use};
use crate::mir::place::Root;
use crate::mir::*;
use crate::syntax::operator::BinaryOp;

/// Moves work from one loop to its setup.
pub struct Hoister<'a> {
    pub context: &'a Context<'a>,
    pub body: &'a mut Body,
    pub timeline: &'a Timeline,
    pub range: LoopRange,
    /// The local that ends the setup, with its plain initial value. The hoisted code goes before it.
    last_declared: Option<(LocalId, ExprId)>,
}

impl<'a> Hoister<'a> {
    pub fn new(
        context: &'a Context<'a>,
        body: &'a mut Body,
        timeline: &'a Timeline,
        range: LoopRange,
    ) -> Self {
        let hoister = Hoister::after_setup(context, body, timeline, range);
        Hoister { last_declared: hoister.last_declared(), ..hoister }
    }

    /// For code that runs after all of the setup.
    pub fn after_setup(
        context: &'a Context<'a>,
        body: &'a mut Body,
        timeline: &'a Timeline,
        range: LoopRange,
    ) -> Self {
        Hoister { context, body, timeline, range, last_declared: None }
    }

    /// Where the hoisted code goes.
    pub fn spot(&self) -> Spot {
        let before_head = 1 + u32::from(self.last_declared.is_some());
        self.timeline.point(self.range.head - before_head).spot.expect("each point of a setup has one")
    }

    pub fn iterations(&self) -> Range<PointId> {
        self.range.head..self.range.last + 1
    }

    pub fn has_no_index(&self, list: ExprId) -> bool {
        !self.body.spine(list).any(|part| matches!(self.body[part].kind, ExprKind::Index { .. }))
    }

    /// Whether a place is found by the same fields and indices in every iteration.
    pub fn is_fixed(&self, place: ExprId) -> bool {
        let (body, timeline) = (&*self.body, self.timeline);
        let is_fixed = |part: ExprId| match body[part].kind {
            ExprKind::Index { index, .. } => self.is_plain(index) && self.is_invariant(index),
            ExprKind::Local(local) => timeline.locals[local.index()].declared < self.range.head,
            ExprKind::Global(_) | ExprKind::Field { .. } | ExprKind::Unique(_) => true,
            _ => false,
        };
        body.spine(place).all(is_fixed)
    }

    /// Whether an integer or a comparison can be computed once more, without effects and without a fault.
    pub fn is_plain(&self, expr: ExprId) -> bool {
        use BinaryOp::*;
        let Expr { kind, ty, .. } = self.body[expr];
        matches!(self.context.types[ty].kind, TypeKind::Int(_) | TypeKind::Bool)
            && match kind {
                ExprKind::Int(_) | ExprKind::Zero => true,
                ExprKind::Convert(operand, _) => self.is_plain(operand),
                ExprKind::Binary { op, left, right, .. } => {
                    !matches!(op, Divide | Remainder | ShiftLeft | ShiftRight)
                        && self.is_plain(left)
                        && self.is_plain(right)
                }
                ExprKind::Storage(StorageOp::Len, list) => self.body.is_variable(self.body[list][0]),
                _ => self.body.is_variable(expr),
            }
    }

    /// Whether the place is a list of one length in every iteration.
    pub fn keeps_length(&self, list: ExprId) -> bool {
        // A pointer to the elements of a list reaches the lists among them.
        self.is_fixed(list)
            && !self.may_replace(list, |_| false)
            && (self.has_no_index(list)
                || !self.timeline.any_effects(self.iterations(), |effects| effects.stores))
    }

    /// Whether the loop may change more of a list than its elements, or make a change to those that `also` picks.
    pub fn may_replace(&self, list: ExprId, also: impl Fn(ExprId) -> bool) -> bool {
        let (context, body, timeline) = (self.context, &*self.body, self.timeline);
        let place = timeline.place(body, list);
        let replaces = |expr: ExprId| context.may_hold(body[expr].ty, body[list].ty) || also(expr);
        timeline.any_change(place, self.iterations(), |change| change.expr.is_none_or(replaces))
            || timeline.may_change_unseen(context, body, place.root, self.iterations())
    }

    pub fn is_invariant(&self, expr: ExprId) -> bool {
        let (body, timeline) = (&*self.body, self.timeline);
        let is_steady = |place: ExprId| {
            let is_outside = |local: LocalId| timeline.locals[local.index()].declared < self.range.head;
            body.named_local(place).is_none_or(is_outside)
                && !timeline.may_change(self.context, body, timeline.place(body, place), self.iterations())
        };
        match body[expr].kind {
            kind if kind.is_place() => is_steady(expr),
            _ => body.operands_of(expr).all(|operand| self.is_invariant(operand)),
        }
    }

    fn last_declared(&self) -> Option<(LocalId, ExprId)> {
        // The point before the head is the end of the setup.
        let at = self.range.head - 2;
        let value =
            self.timeline.point(at).value.filter(|&value| self.range.has_setup && self.is_plain(value))?;
        let declaration = self.timeline.at(at).iter().find(|access| access.kind == Use::Declare)?;
        let Root::Local(local) = declaration.place.root else { return None };
        Some((local, value))
    }

    /// A copy of a plain expression or a fixed place, for use before the loop. Where the original would overflow,
    /// it does not matter what this gives.
    pub fn early(&mut self, expr: ExprId) -> ExprId {
        let first = self.body.exprs.len();
        let copy = self.body.duplicate_for_reading(expr);
        let mut next = first;
        while next < self.body.exprs.len() {
            let node = ExprId::new(next);
            match (self.body[node].kind, self.last_declared) {
                (ExprKind::Local(local), Some((last, start))) if local == last => {
                    let start = self.body.duplicate(start);
                    self.body.unwrap(node, start);
                }
                _ => {
                    self.body.disarm(node);
                    next += 1;
                }
            }
        }
        copy
    }
}
