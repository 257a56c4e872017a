//! Recognises counters: numbers that an assignment moves up or down.

use crate::mir::*;
use crate::syntax::operator::BinaryOp;

/// `from + stride` or `from - stride`, of integers. It does not wrap, so it cannot be repeated for ever.
#[derive(Clone, Copy)]
pub struct Step {
    pub from: ExprId,
    pub stride: ExprId,
    pub goes_up: bool,
}

/// The statement `local = next`, where `next` is a step from a local that nothing outside the function can change.
#[derive(Clone, Copy)]
pub struct Counter {
    pub local: LocalId,
    pub place: ExprId,
    pub next: ExprId,
    pub step: Step,
}

impl Body {
    pub(super) fn step(&self, value: ExprId) -> Option<Step> {
        match self[value].kind {
            ExprKind::Binary { op: op @ (BinaryOp::Add | BinaryOp::Subtract), check, left, right }
                if check != Check::Wrapping && TypeDef::as_int(self[value].ty).is_some() =>
            {
                Some(Step { from: left, stride: right, goes_up: op == BinaryOp::Add })
            }
            _ => None,
        }
    }

    pub(super) fn counter(&self, stmt: &Stmt) -> Option<Counter> {
        let StmtKind::Assign { place, value: next } = stmt.kind else { return None };
        let (ExprKind::Local(local), step) = (self[place].kind, self.step(next)?) else { return None };
        let is_own = self[local].passing == Passing::Value && !self[local].escapes;
        (is_own && self.same(place, step.from)).then_some(Counter { local, place, next, step })
    }

    /// The value of a literal integer, `char` or `bool`.
    pub(super) fn constant(&self, expr: ExprId) -> Option<i128> {
        let Expr { kind: ExprKind::Int(bits), ty, .. } = self[expr] else { return None };
        Some(bits.int(TypeDef::as_int(ty).unwrap_or(crate::types::IntType::U8)))
    }
}
