//! The comparison that C and JavaScript want for sorting, which gives a number. As a `bool` it would only say that the
//! two differ, and sort wrongly without a word.

use super::operand::{Operand, Value};
use crate::check::Checker;
use crate::syntax::operator::BinaryOp;
use crate::types::body::{Conversion, ExprId, ExprKind};
use crate::types::{IntType, TypeId};

pub(super) fn compares_two(params: &[TypeId]) -> bool {
    matches!(params, [left, right] if left == right)
}

impl Checker<'_> {
    /// Notes it if the sign of what is returned as a `bool` seems to be what matters.
    pub(super) fn note_three_way(&mut self, returned: Operand) {
        let has_sign = match returned.value {
            Value::Int(value) => value < 0,
            Value::Code(expr) => returned.is_integer() && self.is_three_way(expr),
            _ => false,
        };
        self.frame.three_way = self.frame.three_way.or(has_sign.then_some(returned.span));
    }

    fn is_three_way(&self, expr: ExprId) -> bool {
        let body = &self.frame.body;
        match body[expr].kind {
            ExprKind::Binary(BinaryOp::Subtract | BinaryOp::WrappingSubtract, ..) => true,
            ExprKind::Binary(BinaryOp::Multiply, left, right) => {
                self.is_three_way(left) || self.is_three_way(right)
            }
            ExprKind::Negate(inner) | ExprKind::Convert(Conversion::Cast | Conversion::Exact, inner) => {
                self.is_three_way(inner)
            }
            ExprKind::Call { args, .. } | ExprKind::CallValue { args, .. } => {
                let types = Vec::from_iter(body[args].iter().map(|&arg| body[arg].ty));
                compares_two(&types) && self.model.types.as_int(body[expr].ty).is_some_and(IntType::is_signed)
            }
            _ => false,
        }
    }
}
