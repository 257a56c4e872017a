//! Arithmetic and conversions, and which of them need a check.

use super::Lowering;
use super::derive::Derived;
use super::format::Text;
use super::nodes::ISIZE;
use crate::mir::{Check, ExprId, ExprKind, Sink, Ty, TypeDef, TypeKind};
use crate::syntax::operator::BinaryOp;
use crate::types::{IntType, Type};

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
        if ty == TypeDef::CHAR {
            return self.move_char(op, left, right);
        }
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
        self.node(ExprKind::Binary { op: plain, check, left, right }, ty)
    }

    /// `c + n` or `c - n`, for an integer of any type.
    fn move_char(&mut self, op: BinaryOp, char: ExprId, by: ExprId) -> ExprId {
        let byte = TypeDef::int(IntType::U8);
        let (char, by, op) = if self.convert_check(by, byte, self.overflow()) == Check::Checked {
            let [char, by] = [char, by].map(|operand| self.pin_value(operand, false));
            self.check_char_move(op, char, by);
            (char, by, if op == BinaryOp::Add { BinaryOp::WrappingAdd } else { BinaryOp::WrappingSubtract })
        } else {
            (char, by, op)
        };
        let [left, right] = [char, by].map(|operand| self.convert(operand, byte, Check::Wrapping));
        let moved = self.arithmetic(op, left, right);
        self.convert(moved, TypeDef::CHAR, Check::Wrapping)
    }

    /// Compares the distance with how far the `char` is from each end, since their sum might fit no type.
    fn check_char_move(&mut self, op: BinaryOp, char: ExprId, by: ExprId) {
        let ends = if op == BinaryOp::Add { [0, 255] } else { [255, 0] };
        let faults = [(BinaryOp::Less, ends[0]), (BinaryOp::Greater, ends[1])].map(|(beyond, end)| {
            let (code, by, end) = (self.repeat(char), self.repeat(by), self.int(end, ISIZE));
            let code = self.convert(code, ISIZE, Check::Safe);
            let (from, to) = if op == BinaryOp::Add { (code, end) } else { (end, code) };
            let room = self.safely(BinaryOp::Subtract, to, from);
            let by = if self.convert_check(by, ISIZE, Check::Checked) == Check::Safe {
                self.convert(by, ISIZE, Check::Safe)
            } else {
                by
            };
            self.compare(beyond, by, room, Type::ISIZE)
        });
        let overflows = self.safely(BinaryOp::Or, faults[0], faults[1]);
        self.when(overflows, |this| {
            let (mut message, char, by) = (Text::to(Sink::Panic), this.repeat(char), this.repeat(by));
            message.add(b"integer overflow: ");
            this.put_inner(&mut message, char, Type::CHAR);
            message.add(format!(" {} ", op.spelling()).as_bytes());
            this.put_inner(&mut message, by, Type::ISIZE);
            this.flush(&mut message);
        });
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
