//! Loops over ranges. The counter never overflows: where the next value might, the step leaves the loop first.

use super::Lowering;
use super::defer::Scope;
use super::effects::Effects;
use super::format::Text;
use super::nodes::U64;
use super::order::Order;
use crate::mir::{Check, ExprId, ExprKind, Label, LocalId, Loop, Sink, StmtKind, StorageOp};
use crate::syntax::operator::BinaryOp::{self, *};
use crate::types::walk::Part;
use crate::types::{IntType, body as checked};

const MOST_COPIED_PARTS: usize = 60;

/// A range whose counter is declared, and whose other operands are in order but not yet evaluated.
#[derive(Clone, Copy)]
struct Range {
    label: Label,
    counter: LocalId,
    start: ExprId,
    end: ExprId,
    inclusive: bool,
    int: IntType,
}

impl<'a> Lowering<'a, '_> {
    /// The `operands` are the start, the end and the step.
    pub(super) fn range_loop(
        &mut self,
        label: Label,
        counter: checked::LocalId,
        operands: [Option<checked::ExprId>; 3],
        inclusive: bool,
        body: &'a [checked::Stmt],
    ) -> Loop {
        self.site = operands[0].map_or(self.site, |start| self.site_of(start));
        let operands = self.all_in_order(operands.into_iter().flatten(), Order::Any);
        let (name, source) = (counter, body);
        let (counter, start, end) = (self.declare(counter), operands[0], operands[1]);
        let int = self.int_type(self.ty(start)).expect("a counter is an integer");
        let (range, (body, effects)) =
            (Range { label, counter, start, end, inclusive, int }, self.loop_body(body));
        let empty = match operands.get(2).map_or(Some(1), |&step| self.constant(step)) {
            Some(step) if int.holds(step.abs()) => self.by_constant(range, step, effects),
            _ => self.by_distance(range, operands[2], name, source),
        };
        Loop { body, ..empty }
    }

    /// Has the shape that the optimiser knows as a counting loop. Its body has these `effects`.
    fn by_constant(&mut self, range: Range, by: i128, effects: Effects) -> Loop {
        let Range { label, counter, start, end, inclusive, int } = range;
        let (setup, end) = self.capture(|this| {
            this.initialise(counter, start);
            let is_cheap = match this.kind(end) {
                ExprKind::Storage(StorageOp::Len, list) => {
                    !inclusive && this.is_trivial(this.draft.operands[list][0])
                }
                _ => this.is_trivial(end),
            };
            if is_cheap && !this.effects(end).conflicts_with(effects) {
                return end;
            }
            let end = this.variable("end", end);
            this.local(end)
        });
        let (limit, beyond, moving) =
            if by > 0 { (int.max(), Greater, Add) } else { (int.min(), Less, Subtract) };
        let last = self.constant(end).unwrap_or(limit) - if inclusive { 0 } else { by.signum() };
        let step = self.block(|this| {
            if !int.holds(last + by) {
                let count = this.local(counter);
                let is_last = match by.abs() {
                    1 => {
                        let end = this.repeat(end);
                        this.safely(Equal, count, end)
                    }
                    _ => this.with_int(beyond, count, limit - by),
                };
                this.when(is_last, |this| this.emit(StmtKind::Break(label)));
            }
            let by = this.int(by.abs(), this.ty(start));
            this.advance(counter, moving, by);
        });
        Loop { setup, step, ..self.bounded(label, counter, within(by > 0, inclusive), end) }
    }

    /// For a step of any size and sign: counts down the distance to the last value that is in the range.
    fn by_distance(
        &mut self,
        range: Range,
        by: ExprId,
        name: checked::LocalId,
        body: &'a [checked::Stmt],
    ) -> Loop {
        let Range { label, counter, start, end, inclusive, int } = range;
        let is_plain =
            self.int_type(self.ty(by)).is_some_and(|step| int.holds_all(step)) && self.is_small(body);
        let (setup, [by, stride, distance, has_rounds]) = self.capture(|this| {
            this.initialise(counter, start);
            let (end, by) = (this.variable("end", end), this.variable("step", by));
            let is_zero = this.test_local(by, Equal, 0);
            this.when(is_zero, |this| {
                let mut message = Text::to(Sink::Panic);
                message.add(b"value out of range: the step of a range is 0");
                this.flush(&mut message);
            });
            let upwards = this.course([counter, end, by], true, inclusive);
            let [stride, distance, has_rounds] =
                [0, 1, 2].map(|at| this.variable(["stride", "distance", "has_rounds"][at], upwards[at]));
            if this.int_type(this.draft.locals[by.index()].0.ty).is_some_and(IntType::is_signed) {
                let is_negative = this.test_local(by, Less, 0);
                this.when(is_negative, |this| {
                    let downwards = this.course([counter, end, by], false, inclusive);
                    [stride, distance, has_rounds]
                        .into_iter()
                        .zip(downwards)
                        .for_each(|(it, value)| this.set(it, value));
                });
            }
            if is_plain {
                this.count_upwards([counter, end, by, has_rounds], inclusive, name, body);
            }
            [by, stride, distance, has_rounds]
        });
        let step = self.block(|this| {
            let [left, needed, covered] = [distance, stride, stride].map(|it| this.local(it));
            let is_last = this.safely(Less, left, needed);
            this.when(is_last, |this| this.emit(StmtKind::Break(label)));
            this.advance(distance, Subtract, covered);
            let [count, by] = [counter, by].map(|it| this.local(it));
            let by = this.convert(by, this.ty(count), Check::Wrapping);
            let next = this.arithmetic(WrappingAdd, count, by);
            this.set(counter, next);
        });
        Loop { setup, condition: Some(self.local(has_rounds)), step, ..Loop::new(label) }
    }

    /// Whether `body` is worth a second copy.
    fn is_small(&self, body: &'a [checked::Stmt]) -> bool {
        let mut parts = 0;
        self.source.body.walk_block(body, &mut |part| {
            parts += if let Part::Stmt(checked::Stmt::Loop(_)) = part { MOST_COPIED_PARTS } else { 1 };
            parts < MOST_COPIED_PARTS
        });
        parts < MOST_COPIED_PARTS && !self.is_deep()
    }

    /// Where the step is positive and cannot overflow, runs all the rounds in a loop that the optimiser can guard.
    fn count_upwards(
        &mut self,
        [start, end, by, has_rounds]: [LocalId; 4],
        inclusive: bool,
        name: checked::LocalId,
        body: &'a [checked::Stmt],
    ) {
        let ([first, last, same_last, step], label) =
            ([start, end, end, by].map(|it| self.local(it)), self.new_label());
        let (ty, Some(&Scope::Loop(id, _))) = (self.ty(first), self.scopes.last()) else { return };
        let Some(int) = self.int_type(ty) else { return };
        let step = self.convert(step, ty, Check::Safe);
        let stride = self.variable("step", step);
        let (greatest, step) = (self.int(int.max(), ty), self.local(stride));
        let room = self.safely(Subtract, greatest, step);
        let (is_up, fits) = (self.test_local(stride, Greater, 0), self.safely(LessEqual, last, room));
        let suits = self.safely(And, is_up, fits);
        self.when(suits, |this| {
            let (counter, no) = (this.declare(name), this.bool(false));
            this.set(has_rounds, no);
            this.scopes.push(Scope::Loop(id, label));
            let (body, _) = this.loop_body(body);
            this.scopes.pop();
            let setup = this.block(|this| this.initialise(counter, first));
            let stride = this.local(stride);
            let step = this.block(|this| this.advance(counter, Add, stride));
            let head = this.bounded(label, counter, within(true, inclusive), same_last);
            this.emit_loop(Loop { setup, step, body, makes_progress: true, ..head });
        });
    }

    fn test_local(&mut self, local: LocalId, op: BinaryOp, number: i128) -> ExprId {
        let value = self.local(local);
        self.with_int(op, value, number)
    }

    /// For one direction: the size of the step and the distance to go, as `u64`s, and whether there is any round.
    fn course(&mut self, [counter, end, by]: [LocalId; 3], is_up: bool, inclusive: bool) -> [ExprId; 3] {
        let [from, to, by] = [counter, end, by].map(|local| {
            let value = self.local(local);
            self.convert(value, U64, Check::Wrapping)
        });
        let (stride, mut distance) = match is_up {
            true => (by, self.arithmetic(WrappingSubtract, to, from)),
            false => (
                self.node(ExprKind::Negate(by, Check::Wrapping), U64),
                self.arithmetic(WrappingSubtract, from, to),
            ),
        };
        if !inclusive {
            let one = self.int(1, U64);
            distance = self.arithmetic(WrappingSubtract, distance, one);
        }
        let [first, end] = [counter, end].map(|local| self.local(local));
        [stride, distance, self.safely(within(is_up, inclusive), first, end)]
    }
}

/// How the counter compares with the end while it is in the range.
fn within(is_up: bool, inclusive: bool) -> BinaryOp {
    match (is_up, inclusive) {
        (true, false) => Less,
        (true, true) => LessEqual,
        (false, false) => Greater,
        (false, true) => GreaterEqual,
    }
}
