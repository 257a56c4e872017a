//! Finds the counts and sums of a loop that move by so little in an iteration that a guard can rule out an overflow.

use super::guard::{Guard, Value};
use crate::mir::optimise::checks::Interval;
use crate::mir::optimise::induction::Counter;
use crate::mir::optimise::invariant::Hoister;
use crate::mir::optimise::timeline::Access;
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;

/// The type must have room for this many of the largest steps, or the guard would fail too often.
const FEWEST_STEPS: i128 = 1 << 15;
/// Two such amounts can be added in a guard.
const LARGEST_AMOUNT: i128 = 1 << 61;

/// Has the guard test that `steps`, all of one local and each made at most once an iteration, cannot overflow in
/// `rounds` iterations.
pub fn require_room(guard: &mut Guard, hoister: &Hoister, steps: &[Counter], rounds: Value) -> Option<()> {
    let (body, &Counter { local, place, .. }) = (&*hoister.body, steps.first()?);
    let (life, ty) = (hoister.timeline.locals[local.index()], hoister.context.int(body[local].ty)?);
    let is_other = |change: &Access| !steps.iter().any(|step| change.expr == Some(step.place));
    if life.declared >= hoister.range.head
        || hoister.timeline.any_change(life.home, hoister.iterations(), is_other)
    {
        return None;
    }
    let reaches: Few<Interval> = steps.iter().map(|step| reach(hoister, step)).collect::<Option<_>>()?;
    let Interval { low, high } = reaches.into_iter().reduce(Interval::plus)?;
    let largest = high.max(-low).max(1);
    (largest * FEWEST_STEPS <= ty.max()).then_some(())?;

    let start = guard.read(hoister, place)?;
    guard.confine(start, Interval::new(-LARGEST_AMOUNT, LARGEST_AMOUNT))?;
    guard.confine(rounds, Interval::new(0, LARGEST_AMOUNT / largest))?;
    for step in [low, high].into_iter().filter(|&step| step != 0) {
        let moved = guard.operation(BinaryOp::Multiply, rounds, Value::constant(step.abs()))?;
        let end = guard.operation(if step < 0 { BinaryOp::Subtract } else { BinaryOp::Add }, start, moved)?;
        guard.confine(end, Interval::of(ty))?;
    }
    Some(())
}

/// How far a step may move its local, if it is made or not.
fn reach(hoister: &Hoister, Counter { step, .. }: &Counter) -> Option<Interval> {
    let body = &*hoister.body;
    let range = match (body.constant(step.stride), body[step.stride].kind) {
        (Some(constant), _) => Interval::point(constant),
        (None, ExprKind::Convert(narrow, _)) => {
            let [from, to] =
                [narrow, step.stride].map(|it| hoister.context.facts.measures.range_of(body[it].ty));
            from.within(to).then_some(from)?
        }
        _ => return None,
    };
    let range = if step.goes_up { range } else { range.negated() };
    Some(Interval::new(range.low.min(0), range.high.max(0)))
}
