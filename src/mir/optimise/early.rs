//! Evaluates an expression a second time, ahead of its statement, with tests in place of its checks.

use std::ops::Range;

use super::moves::Mover;
use super::timeline::{Access, PointId};
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;

impl Mover<'_> {
    /// Whether an expression can be evaluated at the first of those points, and comes out the same at all of them.
    ///
    /// The locals that are `remade` are taken on trust. `is_harmless` is asked of each change to a place that it reads.
    pub fn is_steady(
        &self,
        expr: ExprId,
        points: Range<PointId>,
        remade: &[LocalId],
        is_harmless: impl Fn(ExprId, &Access) -> bool,
    ) -> bool {
        use ExprKind::*;
        let (context, timeline, body) = (self.context, self.timeline, &*self.body);
        let is_fit = |node: ExprId| match body[node].kind {
            Local(local) => {
                remade.contains(&local)
                    || timeline.locals.get(local.index()).is_some_and(|life| life.declared < points.start)
            }
            Binary { op: BinaryOp::ShiftLeft | BinaryOp::ShiftRight, check, right, .. } => {
                check != Check::Checked && body.constant(right).is_some()
            }
            Binary { op, .. } => !op.is_logical() && TypeDef::as_int(body[node].ty).is_some(),
            Convert(number, _) => [node, number]
                .iter()
                .all(|&it| matches!(context.types[body[it].ty].kind, TypeKind::Int(_) | TypeKind::Char)),
            Global(_) | Field { .. } | Index { .. } | Unique(_) | Copy(_) | Int(_) | Str(_) | Zero => true,
            Aggregate(_) | Variant { .. } | Storage(StorageOp::Len, _) => true,
            _ => false,
        };
        let mut inner = Few::new();
        let mut may_differ = |node: ExprId| {
            let kind = body[node].kind;
            let is_whole = kind.is_place() && !inner.contains(&node);
            inner.extend(kind.base());
            is_whole && !matches!(kind, Local(local) if remade.contains(&local)) && {
                let place = timeline.place(body, node);
                timeline.any_change(place, points.clone(), |change| {
                    !is_harmless(node, change) && !self.passes_by(change, place)
                }) || timeline.may_change_unseen(context, body, place.root, points.clone())
            }
        };
        !body.any_node(expr, &mut |node| !is_fit(node)) && !body.any_node(expr, &mut may_differ)
    }
}

/// Copies steady expressions. None may be evaluated unless the `tests` that came with it hold.
pub struct Early<'a> {
    pub body: &'a mut Body,
    pub renamed: Few<(LocalId, LocalId)>,
    pub tests: Few<ExprId>,
}

impl<'a> Early<'a> {
    pub fn new(body: &'a mut Body) -> Self {
        Early { body, renamed: Few::new(), tests: Few::new() }
    }

    pub fn copy(&mut self, expr: ExprId) -> ExprId {
        let copy = self.body.duplicate(expr);
        self.disarm(copy);
        copy
    }

    /// As `copy`, without the unsharing.
    pub fn read(&mut self, expr: ExprId) -> ExprId {
        let copy = self.body.duplicate_for_reading(expr);
        self.disarm(copy);
        copy
    }

    pub fn require(&mut self, op: BinaryOp, left: ExprId, right: ExprId) {
        self.tests.push(self.body.test(op, left, right));
    }

    /// Runs the block if the tests so far hold, and forgets them.
    pub fn guarded(&mut self, block: impl FnOnce(&mut Self) -> Block, site: Site) -> Block {
        let (tests, block) = (std::mem::take(&mut self.tests), block(self));
        match tests.into_iter().reduce(|left, right| self.body.test(BinaryOp::And, left, right)) {
            Some(condition) => vec![self.body.only_if(condition, block, site)],
            None => block,
        }
    }

    fn disarm(&mut self, node: ExprId) {
        Few::from_iter(self.body.operands_of(node)).into_iter().for_each(|operand| self.disarm(operand));
        match self.body[node].kind {
            ExprKind::Local(local) => {
                if let Some(&(_, new)) = self.renamed.iter().find(|&&(old, _)| old == local) {
                    self.body.set(node, ExprKind::Local(new));
                }
            }
            ExprKind::Index { base, index, .. } => {
                let (list, index) = (self.body.duplicate_for_reading(base), self.body.duplicate(index));
                self.tests.push(self.body.is_in_bounds(list, index));
            }
            ExprKind::Binary { op: BinaryOp::Divide | BinaryOp::Remainder, right, .. } => {
                let zero = self.body.literal(0, self.body[right].ty, self.body[right].site);
                let divisor = self.body.duplicate(right);
                self.require(BinaryOp::Less, zero, divisor);
                self.body.mark_safe(node);
            }
            _ => {}
        }
        self.body.disarm(node);
    }
}
