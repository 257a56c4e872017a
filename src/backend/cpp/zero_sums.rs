//! Finds the sums of floats that GCC would give the wrong sign.
//!
//! While it parses, it turns `0.0 - f64(i)` and `-f64(i) + 0.0` into `-f64(i)`, which is -0.0 where it should be 0.0.
//! It sees through constant locals and factors of one, but not through a call.

use super::emitter::Emitter;
use crate::mir::{ExprId, ExprKind, TypeKind};
use crate::syntax::operator::BinaryOp;

impl Emitter<'_> {
    /// Whether `operand` may be a negated integer, and the other one a zero that GCC drops.
    pub fn may_lose_zero(&self, op: BinaryOp, [left, right]: [ExprId; 2], operand: ExprId) -> bool {
        let other = if operand == left { right } else { left };
        let is_subtracted = op == BinaryOp::Subtract && operand == right;
        matches!(op, BinaryOp::Add | BinaryOp::Subtract)
            && self.is_float(operand)
            && (is_subtracted || !self.is_converted_integer(operand))
            && self.may_fold_to(other, &[0.0])
            && self.may_fold_to_conversion(operand)
    }

    fn is_float(&self, id: ExprId) -> bool {
        matches!(self.program[self.body[id].ty].kind, TypeKind::Float(_))
    }

    fn is_converted_integer(&self, id: ExprId) -> bool {
        matches!(self.body[id].kind, ExprKind::Convert(inner, _) if !self.is_float(inner))
    }

    /// Whether GCC may be left with a converted integer, or its negation.
    fn may_fold_to_conversion(&self, id: ExprId) -> bool {
        match self.body[id].kind {
            _ if self.is_converted_integer(id) => true,
            ExprKind::Convert(inner, _) | ExprKind::Negate(inner, _) => self.may_fold_to_conversion(inner),
            ExprKind::Binary { op: BinaryOp::Multiply | BinaryOp::Divide, left, right, .. } => {
                [(left, right), (right, left)].into_iter().any(|(kept, factor)| {
                    self.may_fold_to(factor, &[1.0, -1.0]) && self.may_fold_to_conversion(kept)
                })
            }
            // A sum hides what it negates, but `f64(i) + 0.0` is left as the conversion.
            ExprKind::Binary { left, right, .. } => [(left, right), (right, left)]
                .into_iter()
                .any(|(kept, term)| self.is_converted_integer(kept) && self.may_fold_to(term, &[0.0])),
            _ => false,
        }
    }

    fn may_fold_to(&self, id: ExprId, values: &[f64]) -> bool {
        match self.body[id].kind {
            ExprKind::Float(bits) => values.contains(&bits.float()),
            _ => self.may_be_constant(id),
        }
    }

    fn may_be_constant(&self, id: ExprId) -> bool {
        let params = self.frame.id.map_or(0, |function| self.program[function].param_count as usize);
        match self.body[id].kind {
            ExprKind::Local(local) => local.index() >= params && self.is_const_local(local),
            ExprKind::Global(global) => self.is_const_global(global),
            ExprKind::Field { base, .. } => self.may_be_constant(base),
            // Such as `i - i`.
            _ if self.is_converted_integer(id) => true,
            ExprKind::Convert(..) | ExprKind::Negate(..) | ExprKind::Binary { .. } => {
                self.body.operands_of(id).all(|operand| self.may_be_constant(operand))
            }
            _ => self.is_literal(id),
        }
    }
}
