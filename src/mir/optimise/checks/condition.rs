//! What a condition shows about numbers when it holds, and when it does not.

use super::Prover;
use super::facts::{Number, Order};
use crate::mir::*;
use crate::syntax::operator::BinaryOp;

/// An order that holds if the condition has this result.
pub type Outcome = (bool, Order);

impl Prover<'_> {
    /// Evaluates a condition, and adds its outcomes to the list.
    pub(super) fn test(&mut self, condition: ExprId) {
        match self.body[condition].kind {
            ExprKind::Not(operand) => {
                let first = self.scratch.outcomes.len();
                self.test(operand);
                self.scratch.outcomes[first..].iter_mut().for_each(|(result, _)| *result = !*result);
            }
            ExprKind::Binary { op, .. } if op.is_logical() => {
                let mark = self.mark();
                self.chain(condition, op, true);
                if self.scratch.writes.len() == mark.writes {
                    // The outcomes speak of the values that the variables were given on being read.
                    self.scratch.facts.undo_to(mark.facts);
                } else {
                    let writes = self.rewind(mark);
                    self.forget(writes);
                }
            }
            ExprKind::Binary { op, left, right, .. }
                if op.is_comparison() && self.is_integer(self.body[left].ty) =>
            {
                let (left, right) = (self.evaluate(left), self.evaluate(right));
                self.compare(op, left, right);
            }
            _ => self.pass_over(condition),
        }
    }

    /// Each link of `a && b && c` runs only if those before it held, and the whole shows something only if it holds.
    fn chain(&mut self, condition: ExprId, op: BinaryOp, is_first: bool) {
        if let ExprKind::Binary { op: inner, left, right, .. } = self.body[condition].kind
            && inner == op
        {
            self.chain(left, op, is_first);
            return self.chain(right, op, false);
        }
        let (first, passed, goes_on) =
            (self.scratch.outcomes.len(), self.scratch.passed.len(), op == BinaryOp::And);
        self.test(condition);
        if !is_first {
            self.scratch.passed.truncate(passed);
        }
        self.assume(first, goes_on);
        self.scratch.outcomes.extract_if(first.., |(result, _)| *result != goes_on).for_each(drop);
    }

    fn compare(&mut self, op: BinaryOp, left: Number, right: Number) {
        let order = |left, gap, right| Order { left, gap, right };
        let outcomes = &mut self.scratch.outcomes;
        match op {
            BinaryOp::Less => {
                outcomes.extend([(true, order(left, 1, right)), (false, order(right, 0, left))])
            }
            BinaryOp::LessEqual => {
                outcomes.extend([(true, order(left, 0, right)), (false, order(right, 1, left))])
            }
            BinaryOp::Greater => self.compare(BinaryOp::Less, right, left),
            BinaryOp::GreaterEqual => self.compare(BinaryOp::LessEqual, right, left),
            _ if left.term.is_none() && right.term.is_none() => {}
            _ => {
                let if_equal = op == BinaryOp::Equal;
                for (lesser, greater) in [(left, right), (right, left)] {
                    outcomes.push((if_equal, order(lesser, 0, greater)));
                    if self.scratch.facts.proves(order(lesser, 0, greater)) {
                        outcomes.push((!if_equal, order(lesser, 1, greater)));
                    }
                }
            }
        }
    }

    /// Takes as true the outcomes from `first` on that go with this result.
    pub(super) fn assume(&mut self, first: usize, result: bool) {
        for &(_, order) in self.scratch.outcomes[first..].iter().filter(|outcome| outcome.0 == result) {
            self.scratch.facts.assume(order);
        }
    }
}
