//! Finds the least and the greatest value of each index over all iterations, and what must hold of those.

use super::guard::{Guard, Value};
use super::shape::{Counting, ShortLoop, ShortLoops};
use super::sums;
use crate::mir::optimise::BUDGET;
use crate::mir::optimise::induction::Counter;
use crate::mir::optimise::invariant::Hoister;
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;

/// A guard is worth its cost if it spares this much in each iteration, and is no longer than this.
const FEWEST_SPARED: usize = 2;
const MOST_TESTS: usize = 48;
/// Sparing less pays too if no check is left in a loop this short, which can then be vectorised or lose its branches.
const MOST_POINTS_FOR_ONE_CHECK: usize = 16;
/// A search often stops in its first iteration.
const MOST_TESTS_OF_A_SEARCH: usize = 6;

#[derive(Clone, Copy)]
struct Bounds {
    low: Value,
    high: Value,
}

/// A local of the loop's body.
#[derive(Clone, Copy)]
struct Declared {
    local: LocalId,
    value: ExprId,
    follows_counter: bool,
}

pub struct Analysis<'a> {
    hoister: &'a Hoister<'a>,
    guard: Guard,
    counter: LocalId,
    /// Whether the counter is sure to move in each iteration.
    advances: bool,
    /// Of the counter, once they are known.
    range: Option<Bounds>,
    declared: Vec<Declared>,
    short_loops: &'a ShortLoops,
    /// Those in this loop.
    inner_loops: Vec<ShortLoop>,
    may_stop_early: bool,
    has_calls: bool,
    /// The assignments that add to a local, or take from it, at most once in an iteration.
    steps: Vec<Counter>,
    /// Each checked index and `Unique`, and whether a test of the counter may keep it from some iterations.
    candidates: Vec<(ExprId, bool)>,
    /// The same of all other checks.
    other_checks: Vec<(ExprId, bool)>,
    /// The nodes whose check or unsharing the guard makes needless.
    needless: Vec<ExprId>,
    budget: usize,
}

impl<'a> Analysis<'a> {
    pub fn of(
        hoister: &'a Hoister<'a>,
        repeat: &Loop,
        counting: Counting,
        short_loops: &'a ShortLoops,
    ) -> Option<(Guard, Vec<ExprId>)> {
        let may_skip_step = repeat.step.is_empty()
            && any_statement(&repeat.body, &mut |stmt| matches!(stmt.kind, StmtKind::Continue(_)));
        let mut analysis = Analysis {
            hoister,
            guard: Guard::new(),
            counter: counting.counter.local,
            advances: hoister.body.constant(counting.counter.step.stride) > Some(0) && !may_skip_step,
            range: None,
            declared: Vec::new(),
            short_loops,
            inner_loops: Vec::new(),
            may_stop_early: false,
            has_calls: false,
            steps: Vec::new(),
            candidates: Vec::new(),
            other_checks: Vec::new(),
            needless: Vec::new(),
            budget: 4 * BUDGET,
        };
        analysis.range = Some(analysis.counter_range(counting)?);
        analysis.gather(&repeat.body, false);
        let of_the_head = analysis.needless.len();
        // In `if i > 0 { xs[i - 1] }` a test for all iterations would always fail.
        // Such an index comes last, and adds none.
        analysis.candidates.sort_by_key(|&(_, is_fenced)| is_fenced);
        for (node, is_fenced) in analysis.candidates.clone() {
            analysis.guard.is_open = !is_fenced;
            match hoister.body[node].kind {
                ExprKind::Unique(_) => analysis.spare_unsharing(node),
                _ => analysis.spare_index(node),
            };
        }
        let is_bare = !analysis.may_stop_early && analysis.spare_the_rest();
        let pays_for_one = is_bare
            && analysis.needless.len() > of_the_head
            && hoister.iterations().len() <= MOST_POINTS_FOR_ONE_CHECK;
        analysis.guard.is_open = true;
        analysis.bounds(counting.counter.next);
        let is_worth_it = pays_for_one || analysis.needless.len() - of_the_head >= FEWEST_SPARED;
        let most_tests = if analysis.may_stop_early { MOST_TESTS_OF_A_SEARCH } else { MOST_TESTS };
        (is_worth_it && analysis.guard.size() <= most_tests).then_some((analysis.guard, analysis.needless))
    }

    /// Spares all the checks that are left, or none, since each test is one more chance for the guard to fail.
    fn spare_the_rest(&mut self) -> bool {
        if !self.candidates.iter().all(|(node, _)| self.needless.contains(node)) {
            return false;
        }
        let (guard, spared) = (self.guard.clone(), self.needless.len());
        let are_spared = std::mem::take(&mut self.other_checks).into_iter().all(|(node, is_fenced)| {
            self.guard.is_open = !is_fenced;
            self.needless.contains(&node) || self.spare_sum(node).is_some() || self.bounds(node).is_some()
        });
        if !are_spared || self.guard.size() > MOST_TESTS {
            self.guard = guard;
            self.needless.truncate(spared);
            return false;
        }
        true
    }

    /// Spares all the steps of the local that `node` steps. Beside a call, the check costs too little for that.
    fn spare_sum(&mut self, node: ExprId) -> Option<()> {
        let local = self.steps.iter().find(|step| step.next == node)?.local;
        (local != self.counter && self.advances && !self.has_calls).then_some(())?;
        let steps = Few::from_iter(self.steps.iter().copied().filter(|step| step.local == local));
        let Bounds { low, high } = self.range?;
        self.guard.is_open = true;
        let rounds = self.guard.operation(BinaryOp::Subtract, high, low)?.plus(1);
        sums::require_room(&mut self.guard, self.hoister, &steps, rounds)?;
        steps.iter().for_each(|step| self.spare(step.next));
        Some(())
    }

    fn counter_range(&mut self, counting: Counting) -> Option<Bounds> {
        let (stride, end) = (self.bounds(counting.counter.step.stride)?, self.bounds(counting.end)?);
        self.guard.require(Value::constant(0), stride.low)?;
        let start = match counting.start {
            Some(start) => self.bounds(start)?.low,
            None => self.guard.read(self.hoister, counting.counter.place)?,
        };
        let short = i128::from(!counting.is_inclusive);
        let (low, high) = if counting.counter.step.goes_up {
            let (high, stride) =
                (end.high.plus(-short), self.hoister.body.constant(counting.counter.step.stride));
            (start, stride.and_then(|stride| self.last_step(start, stride, high)).unwrap_or(high))
        } else {
            (end.low.plus(short), start)
        };
        Some(Bounds { low, high })
    }

    /// The last of the steps from `start` that do not pass `high`. A test of `i + 2` needs that in a loop by 3.
    fn last_step(&mut self, start: Value, stride: i128, high: Value) -> Option<Value> {
        let stride = (stride > 1).then_some(Value::constant(stride))?;
        let distance = self.guard.operation(BinaryOp::Subtract, high, start)?;
        let steps = self.guard.operation(BinaryOp::Divide, distance, stride)?;
        let covered = self.guard.operation(BinaryOp::Multiply, steps, stride)?;
        self.guard.operation(BinaryOp::Add, start, covered)
    }

    /// Lists the candidates, and tells whether what follows the block is fenced by a jump in it.
    fn gather(&mut self, block: &Block, mut is_fenced: bool) -> bool {
        let mut fences_rest = false;
        for stmt @ Stmt { kind, .. } in block {
            if !matches!(kind, StmtKind::If { .. }) {
                kind.for_each_expr(|&expr| self.gather_within(expr, is_fenced));
            }
            match kind {
                &StmtKind::Let(local, value) => self.declared.push(Declared {
                    local,
                    value,
                    follows_counter: self.follows_counter(value),
                }),
                StmtKind::Assign { .. } => self.steps.extend(self.hoister.body.counter(stmt)),
                StmtKind::Block(inner) => fences_rest |= self.gather(inner, is_fenced),
                StmtKind::If { branches, otherwise } => {
                    let mut inside = is_fenced;
                    for (condition, inner) in branches {
                        self.gather_within(*condition, inside);
                        inside |= self.follows_counter(*condition);
                        fences_rest |= self.gather(inner, inside);
                    }
                    fences_rest |= self.gather(otherwise, inside);
                }
                StmtKind::Switch(switch) => {
                    let inside = is_fenced || self.follows_counter(switch.value);
                    kind.for_each_block(|inner| fences_rest |= self.gather(inner, inside));
                }
                StmtKind::Loop(inner) => {
                    self.inner_loops.push(self.short_loops[&inner.label]);
                    let steps = self.steps.len();
                    fences_rest |= self.gather(&inner.body, is_fenced);
                    self.steps.truncate(steps);
                }
                StmtKind::Continue(_) => fences_rest |= is_fenced,
                StmtKind::Break(_) | StmtKind::Return(_) => {
                    (self.may_stop_early, fences_rest) = (true, fences_rest || is_fenced)
                }
                _ => {}
            }
            is_fenced |= fences_rest;
        }
        fences_rest
    }

    fn gather_within(&mut self, expr: ExprId, mut is_fenced: bool) {
        let body = &*self.hoister.body;
        let kind = body[expr].kind;
        if let ExprKind::Index { check: Check::Checked, .. } | ExprKind::Unique(_) = kind {
            self.candidates.push((expr, is_fenced));
        } else if kind.check() == Some(Check::Checked) {
            self.other_checks.push((expr, is_fenced));
        }
        self.has_calls |= matches!(kind, ExprKind::Call { .. } | ExprKind::CallCode { .. });
        kind.for_each_operand(&body.operands, |operand| {
            self.gather_within(operand, is_fenced);
            is_fenced |= matches!(kind, ExprKind::Binary { op, .. } if op.is_logical() && self.follows_counter(operand));
        });
    }

    /// Whether it is computed from the counter, other than through an element that the counter picks.
    fn follows_counter(&self, expr: ExprId) -> bool {
        let body = &*self.hoister.body;
        match body[expr].kind {
            ExprKind::Local(local) => {
                local == self.counter || self.declaration(local).is_some_and(|found| found.follows_counter)
            }
            ExprKind::Index { .. } => false,
            _ => body.operands_of(expr).any(|operand| self.follows_counter(operand)),
        }
    }

    fn declaration(&self, local: LocalId) -> Option<Declared> {
        self.declared.iter().find(|declared| declared.local == local).copied()
    }

    fn spare(&mut self, node: ExprId) {
        let kind = self.hoister.body[node].kind;
        let costs = kind.check() == Some(Check::Checked) || matches!(kind, ExprKind::Unique(_));
        if costs && !self.needless.contains(&node) {
            self.needless.push(node);
        }
    }

    fn spare_index(&mut self, node: ExprId) -> Option<()> {
        let ExprKind::Index { base, index, .. } = self.hoister.body[node].kind else { return Some(()) };
        let (length, index) = (self.length(base)?, self.bounds(index)?);
        self.guard.require(Value::constant(0), index.low)?;
        self.guard.require(index.high.plus(1), length)?;
        self.spare(node);
        Some(())
    }

    /// A list is unshared only if each list around it is too.
    fn spare_unsharing(&mut self, node: ExprId) -> Option<()> {
        let (context, body) = (self.hoister.context, &*self.hoister.body);
        self.hoister.stays_unshared(node).then_some(())?;
        self.reach(node)?;
        for part in
            body.spine(node).filter(|&part| matches!(context.types[body[part].ty].kind, TypeKind::List(_)))
        {
            self.guard.require_unshared(body, part);
        }
        self.spare(node);
        Some(())
    }

    /// Lets the guard look at a fixed place, by testing the indices on the way to it.
    fn reach(&mut self, place: ExprId) -> Option<()> {
        self.hoister.body.spine(place).try_for_each(|part| self.spare_index(part))
    }

    fn length(&mut self, sequence: ExprId) -> Option<Value> {
        self.budget = self.budget.checked_sub(1)?;
        let body = &*self.hoister.body;
        if let TypeKind::Array(_, length) = self.hoister.context.types[body[sequence].ty].kind {
            return Some(Value::constant(length.into()));
        }
        if let ExprKind::Str(text) = body[sequence].kind {
            return Some(Value::constant(self.hoister.context.facts.lengths[text.index()] as i128));
        }
        self.hoister.keeps_length(sequence).then_some(())?;
        self.reach(sequence)?;
        self.guard.read(self.hoister, sequence)
    }

    /// If it gives any, the guard sees to it that nothing overflows or wraps in computing the number.
    fn bounds(&mut self, expr: ExprId) -> Option<Bounds> {
        self.budget = self.budget.checked_sub(1)?;
        let (hoister, body) = (self.hoister, &*self.hoister.body);
        let ty = self.hoister.context.int(body[expr].ty)?;
        let exactly = |value: Value| Bounds { low: value, high: value };
        let exact = match body[expr].kind {
            ExprKind::Int(bits) => return Some(exactly(Value::constant(bits.int(ty)))),
            ExprKind::Local(local) if local == self.counter => return self.range,
            ExprKind::Local(local)
                if let Some(short) = self.inner_loops.iter().find(|short| short.counter == local) =>
            {
                return Some(Bounds { low: Value::constant(short.low), high: Value::constant(short.high) });
            }
            ExprKind::Local(local) if let Some(declared) = self.declaration(local) => {
                let is_fixed = body[local].passing == Passing::Value && !body[local].escapes;
                return (is_fixed && !hoister.timeline.is_changed(local))
                    .then(|| self.bounds(declared.value))?;
            }
            kind if kind.is_place() && hoister.is_plain(expr) && hoister.is_invariant(expr) => {
                return self.guard.read(hoister, expr).map(exactly);
            }
            ExprKind::Storage(StorageOp::Len, list) => return self.length(body[list][0]).map(exactly),
            ExprKind::Convert(operand, _) => self.bounds(operand)?,
            ExprKind::Binary { op, left, right, .. } => self.arithmetic(op, left, right)?,
            _ => return None,
        };
        self.guard.require(Value::constant(ty.min()), exact.low)?;
        self.guard.require(exact.high, Value::constant(ty.max()))?;
        self.spare(expr);
        Some(exact)
    }

    fn arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Bounds> {
        match op {
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => self.sum_or_product(op, left, right),
            BinaryOp::BitAnd | BinaryOp::Remainder => self.wrapped(op, left, right),
            BinaryOp::Divide | BinaryOp::ShiftRight => self.quotient(op, left, right),
            _ => None,
        }
    }

    /// Of a number that a mask or a remainder keeps small, whatever it is.
    fn wrapped(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Bounds> {
        let (limit, short) = (self.bounds(right)?, i128::from(op == BinaryOp::Remainder));
        if op == BinaryOp::Remainder && self.hoister.context.int(self.hoister.body[left].ty)?.is_signed() {
            let least = self.bounds(left)?.low;
            self.guard.require(Value::constant(0), least)?;
        }
        self.guard.require(Value::constant(short), limit.low)?;
        Some(Bounds { low: Value::constant(0), high: limit.high.plus(-short) })
    }

    fn quotient(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Bounds> {
        let bits = self.hoister.context.int(self.hoister.body[left].ty)?.bits();
        let divisor = match (op, self.hoister.body.constant(right)?) {
            (BinaryOp::Divide, divisor @ 1..) => divisor,
            (BinaryOp::ShiftRight, count @ 0..) if count < i128::from(bits) => 1 << count,
            _ => return None,
        };
        let Bounds { low, high } = self.bounds(left)?;
        // A shift rounds a negative number the other way.
        self.guard.require(Value::constant(0), low)?;
        let [low, high] =
            [low, high].map(|it| self.guard.operation(BinaryOp::Divide, it, Value::constant(divisor)));
        Some(Bounds { low: low?, high: high? })
    }

    fn sum_or_product(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> Option<Bounds> {
        let (left, mut right) = (self.bounds(left)?, self.bounds(right)?);
        if op == BinaryOp::Subtract {
            right = Bounds { low: right.high, high: right.low };
        } else if op == BinaryOp::Multiply && (left.low != left.high || right.low != right.high) {
            // A product grows with its factors only if neither is negative.
            self.guard.require(Value::constant(0), left.low)?;
            self.guard.require(Value::constant(0), right.low)?;
        }
        let low = self.guard.operation(op, left.low, right.low)?;
        Some(Bounds { low, high: self.guard.operation(op, left.high, right.high)? })
    }
}
