//! Takes the overflow checks out of short branches. A compiler turns such a branch into a conditional move, which
//! cannot be mispredicted, but only if nothing in it can panic.
//!
//! ```text
//! if x > 0 {              let holds = x > 0
//!   sum = sum +! x        let value = (sum +! x) when holds
//! }                       if holds { sum = value }
//! ```

use super::Context;
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;

/// In a branch with more, a compiler would keep the jump.
const MOST_STATEMENTS: usize = 3;
const MOST_NODES: usize = 7;
/// A function this small is inlined, and perhaps into a loop.
const MOST_NODES_WITHOUT_A_LOOP: usize = 32;

pub fn speculate_checks(context: &Context, body: &mut Body, has_loops: bool) {
    let is_tiny = body.exprs.len() <= MOST_NODES_WITHOUT_A_LOOP && body.callees().next().is_none();
    if has_loops || is_tiny {
        let mut block = std::mem::take(&mut body.block);
        Speculator { context, body }.block(&mut block, is_tiny);
        body.block = block;
    }
}

struct Speculator<'a> {
    context: &'a Context<'a>,
    body: &'a mut Body,
}

impl Speculator<'_> {
    fn block(&mut self, block: &mut Block, is_hot: bool) {
        for at in (0..block.len()).rev() {
            let Stmt { kind, site, .. } = &mut block[at];
            if let StmtKind::If { branches, otherwise } = kind
                && let ([(condition, then)], true) = (&mut branches[..], is_hot)
                && let Some(first) = self.checked_values(then, *condition)
                && let Some(second) = self.checked_values(otherwise, *condition)
                && !(first.is_empty() && second.is_empty())
            {
                let ahead = self.compute_ahead(*condition, [first, second], *site);
                block.splice(at..at, ahead);
            } else {
                let is_hot = is_hot || matches!(kind, StmtKind::Loop(_));
                kind.for_each_block_mut(|inner| self.block(inner, is_hot));
            }
        }
    }

    /// The values with checks that a branch assigns or returns, if all of it could be done before the test.
    fn checked_values(&self, branch: &Block, condition: ExprId) -> Option<Few<ExprId>> {
        let body = &*self.body;
        // After a panic that unwinds, deferred code may look at what the branch has assigned so far.
        let most = if self.context.facts.unwinds { 1 } else { MOST_STATEMENTS };
        let (mut values, mut assigned) = (Few::new(), Few::new());
        (branch.len() <= most).then_some(())?;
        for stmt in branch {
            let (value, target) = match stmt.kind {
                StmtKind::Assign { place, value } if body.is_variable(place) => {
                    (value, Some(body.named_local(place)?))
                }
                StmtKind::Return(Some(value)) => (value, None),
                _ => return None,
            };
            self.can_go_ahead(value, condition, &mut { MOST_NODES }).then_some(())?;
            if body.any_node(value, &mut |node| body[node].kind.check() == Some(Check::Checked)) {
                let mut is_assigned = |node: ExprId| match body[node].kind {
                    ExprKind::Local(read) => assigned.iter().any(|&target| self.may_overlap(read, target)),
                    _ => false,
                };
                (!body.any_node(value, &mut is_assigned)).then_some(())?;
                values.push(value);
            }
            assigned.extend(target);
        }
        Some(values)
    }

    /// A reference may be another name for anything.
    fn may_overlap(&self, first: LocalId, second: LocalId) -> bool {
        first == second || [first, second].iter().any(|&local| self.body[local].passing != Passing::Value)
    }

    /// Whether it is a cheap integer that can be computed whatever the condition gives.
    fn can_go_ahead(&self, expr: ExprId, condition: ExprId, budget: &mut usize) -> bool {
        use BinaryOp::*;
        let body = &*self.body;
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        let has_operands_ahead = match body[expr].kind {
            _ if self.context.int(body[expr].ty).is_none() => return false,
            ExprKind::Int(_) => return true,
            // Another thread may be changing a global.
            ExprKind::Local(_) | ExprKind::Field { .. } if body.is_variable(expr) => {
                return body.named_local(expr).is_some();
            }
            kind if kind.is_place() => return self.is_read_by(condition, expr),
            ExprKind::Convert(_, check) => check != Check::Checked,
            ExprKind::Negate(..) | ExprKind::Binary { op: Add | Subtract | BitAnd | BitOr | BitXor, .. } => {
                true
            }
            _ => false,
        };
        has_operands_ahead && body.operands_of(expr).all(|it| self.can_go_ahead(it, condition, budget))
    }

    /// Whether the condition compares this place and changes nothing, and the place has no check of its own.
    fn is_read_by(&self, condition: ExprId, place: ExprId) -> bool {
        use ExprKind::*;
        let body = &*self.body;
        let mut may_change = |node: ExprId| match body[node].kind {
            Int(_) | Binary { .. } | Convert(..) | Storage(StorageOp::Len, _) => false,
            kind => !kind.is_place(),
        };
        matches!(body[condition].kind, Binary { op, .. } if op.is_comparison())
            && body.operands_of(condition).any(|operand| body.same(operand, place))
            && !body.any_node(condition, &mut may_change)
            && !body.any_node(place, &mut |node| body[node].kind.check() == Some(Check::Checked))
    }

    /// Gives the statements that go before the `if`. `values` are those of each branch.
    fn compute_ahead(&mut self, condition: ExprId, values: [Few<ExprId>; 2], site: Site) -> Block {
        let holds = self.body.add_temporary(self.context.facts.holds, TypeDef::BOOL);
        let mut ahead = vec![self.move_into(holds, condition, site)];
        for (values, is_taken) in values.into_iter().zip([true, false]) {
            for value in values {
                self.speculate(value, holds, is_taken);
                let local = self.body.add_temporary(self.context.facts.temporary, self.body[value].ty);
                ahead.push(self.move_into(local, value, site));
            }
        }
        ahead
    }

    fn move_into(&mut self, local: LocalId, expr: ExprId, site: Site) -> Stmt {
        let value = self.body.add(self.body[expr].kind, expr);
        self.body.set(expr, ExprKind::Local(local));
        self.body.stmts.make(StmtKind::Let(local, value), site)
    }

    /// What was proved safe inside the branch may overflow outside it.
    fn speculate(&mut self, expr: ExprId, holds: LocalId, is_taken: bool) {
        let Expr { kind, site, .. } = self.body[expr];
        if kind.is_place() {
            return;
        }
        Few::from_iter(self.body.operands_of(expr))
            .into_iter()
            .for_each(|it| self.speculate(it, holds, is_taken));
        match kind {
            ExprKind::Negate(_, Check::Checked)
            | ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Subtract, check: Check::Checked, .. } => {
                let when = self.body.name(holds, site);
                if !is_taken {
                    self.body.wrap(when, ExprKind::Not);
                }
                self.body.wrap(expr, |operation| ExprKind::Speculated { operation, when });
            }
            ExprKind::Negate(operand, _) => self.body.set(expr, ExprKind::Negate(operand, Check::Wrapping)),
            _ => self.body.disarm(expr),
        }
    }
}
