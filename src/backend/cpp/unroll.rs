//! Which loops GCC is told to unroll. It counts the failure path of each check in a loop's size, and so leaves alone
//! even one over the four neighbours of a cell.

use super::emitter::Emitter;
use crate::mir::{ExprKind, Loop, Stmt, StmtKind, any_statement};
use crate::syntax::operator::BinaryOp;

/// As in `CROW_UNROLL`.
const MOST_ROUNDS: i128 = 8;
const MOST_NODES: usize = 80;

impl Emitter<'_> {
    /// Whether it counts a few rounds, and is small, and has no loop or output inside.
    pub fn is_worth_unrolling(&self, repeated: &Loop) -> bool {
        let mut nodes = 0..MOST_NODES;
        let mut is_too_much = |Stmt { kind, .. }: &Stmt| {
            let mut found = matches!(kind, StmtKind::Loop(_) | StmtKind::Write(..));
            kind.for_each_expr(|&expr| found |= self.body.any_node(expr, &mut |_| nodes.next().is_none()));
            found
        };
        self.span_of_counter(repeated).is_some_and(|span| span < MOST_ROUNDS)
            && !any_statement(&repeated.body, &mut is_too_much)
    }

    /// The last value of the counter less the first, where those are constants.
    fn span_of_counter(&self, repeated: &Loop) -> Option<i128> {
        let StmtKind::Let(counter, start) = repeated.setup.last()?.kind else { return None };
        let ExprKind::Binary { op: op @ (BinaryOp::Less | BinaryOp::LessEqual), left, right: end, .. } =
            self.body[repeated.condition?].kind
        else {
            return None;
        };
        matches!(self.body[left].kind, ExprKind::Local(tested) if tested == counter).then_some(())?;
        Some(self.whole_value(end)? - self.whole_value(start)? - i128::from(op == BinaryOp::Less))
    }
}
