//! Arithmetic and conversions, and which of them need a check.

use super::Lowering;
use super::derive::Derived;
use crate::mir::{Check, ExprId, ExprKind, Ty, TypeKind};
use crate::syntax::operator::BinaryOp;
use crate::types::IntType;

/// The least and the greatest value that something may have.
type Range = (i128, i128);

impl Lowering<'_, '_> {
    /// Any operator on numbers or pointers that is not a comparison.
    pub(super) fn arithmetic(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        use BinaryOp::*;
        let ty = self.ty(left);
        let plain = match op {
            WrappingAdd => Add,
            WrappingSubtract => Subtract,
            WrappingMultiply => Multiply,
            _ => op,
        };
        let Some(int) = self.int_type(ty) else { return self.safely(plain, left, right) };
        let unless = |is_safe: bool, check| if is_safe { Check::Safe } else { check };
        let count = || self.constant(right);
        let check = match op {
            WrappingAdd | WrappingSubtract | WrappingMultiply => Check::Wrapping,
            Add | Subtract | Multiply => unless(self.cannot_overflow(op, left, right, int), self.overflow()),
            Divide | Remainder if count().is_some_and(|divisor| divisor != 0 && divisor != -1) => Check::Safe,
            Divide if self.source.unchecked && int.is_signed() => {
                return self.call_derived(Derived::WrappingDivide(int), &[left, right]);
            }
            Divide | Remainder => Check::Checked,
            ShiftLeft | ShiftRight => {
                unless(count().is_some_and(|count| (0..int.bits().into()).contains(&count)), Check::Checked)
            }
            _ => Check::Safe,
        };
        self.node_in_line(ExprKind::Binary { op: plain, check, left, right }, ty)
    }

    pub(super) fn negate(&mut self, operand: ExprId) -> ExprId {
        let ty = self.ty(operand);
        let check = if self.int_type(ty).is_some() { self.overflow() } else { Check::Safe };
        self.node(ExprKind::Negate(operand, check), ty)
    }

    fn overflow(&self) -> Check {
        if self.source.unchecked { Check::Wrapping } else { Check::Checked }
    }

    fn cannot_overflow(&self, op: BinaryOp, left: ExprId, right: ExprId, int: IntType) -> bool {
        let Some(((a, b), (c, d))) =
            self.narrow_range(left).and_then(|l| Some((l, self.narrow_range(right)?)))
        else {
            return false;
        };
        let extremes = match op {
            BinaryOp::Add => [a + c, b + d, 0, 0],
            BinaryOp::Subtract => [a - d, b - c, 0, 0],
            _ => [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| x.saturating_mul(y)),
        };
        extremes.into_iter().all(|value| int.holds(value))
    }

    /// The range of a constant, or of an integer that has been widened.
    #[inline]
    fn narrow_range(&self, value: ExprId) -> Option<Range> {
        match self.at(value).expr.kind {
            ExprKind::Convert(inner, Check::Safe) => self.range_before_widening(inner),
            _ => self.constant(value).map(|constant| (constant, constant)),
        }
    }

    fn range_before_widening(&self, value: ExprId) -> Option<Range> {
        let int = self.int_type(self.ty(value))?;
        Some(self.narrow_range(value).unwrap_or((int.min(), int.max())))
    }

    pub(super) fn convert_exactly(&mut self, value: ExprId, to: Ty) -> ExprId {
        self.convert(value, to, self.overflow())
    }

    /// Converts between scalars. `misfit` says what becomes of an integer that the new type does not hold.
    pub(super) fn convert(&mut self, value: ExprId, to: Ty, misfit: Check) -> ExprId {
        let is_enum = matches!(self.shape(self.ty(value)), TypeKind::Enum(..));
        let value = if is_enum && self.ty(value) != to { self.tag(value) } else { value };
        if self.ty(value) == to {
            return value;
        }
        let check = self.convert_check(value, to, misfit);
        match (self.constant(value), self.int_type(to)) {
            (Some(constant), Some(int)) if check != Check::Checked => self.int(int.wrap(constant), to),
            _ => self.node(ExprKind::Convert(value, check), to),
        }
    }

    pub(super) fn convert_check(&self, value: ExprId, to: Ty, misfit: Check) -> Check {
        let (Some(from), Some(to)) = (self.int_type(self.ty(value)), self.int_type(to)) else {
            return Check::Safe;
        };
        let (least, greatest) = self.narrow_range(value).unwrap_or((from.min(), from.max()));
        if to.holds(least) && to.holds(greatest) { Check::Safe } else { misfit }
    }
}
