//! Arithmetic at compile time. It agrees with the program's own, and what would panic there is an error here.

use std::cmp::Ordering;

use crate::syntax::operator::BinaryOp::{self, *};
use crate::types::IntType;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::check) enum Fault {
    Overflow,
    DivisionByZero,
    ShiftOutOfRange,
}

/// Computes in `ty`, or without one in 128 bits.
pub(super) fn integers(op: BinaryOp, a: i128, b: i128, ty: Option<IntType>) -> Result<i128, Fault> {
    let wrap = |value| ty.map_or(value, |ty| ty.wrap(value));
    let exact = match op {
        Divide | Remainder if b == 0 => return Err(Fault::DivisionByZero),
        ShiftLeft | ShiftRight if !(0..i128::from(ty.map_or(128, IntType::bits))).contains(&b) => {
            return Err(Fault::ShiftOutOfRange);
        }
        Add => a.checked_add(b),
        Subtract => a.checked_sub(b),
        Multiply => a.checked_mul(b),
        Divide => a.checked_div(b),
        Remainder => Some(a.wrapping_rem(b)),
        WrappingAdd => Some(wrap(a.wrapping_add(b))),
        WrappingSubtract => Some(wrap(a.wrapping_sub(b))),
        WrappingMultiply => Some(wrap(a.wrapping_mul(b))),
        ShiftLeft => Some(wrap(a << b)).filter(|shifted| ty.is_some() || shifted >> b == a),
        ShiftRight => Some(a >> b),
        BitAnd | And => Some(a & b),
        BitOr | Or => Some(a | b),
        BitXor => Some(a ^ b),
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => {
            return Ok(holds(op, Some(a.cmp(&b))).into());
        }
    };
    exact.filter(|&value| ty.is_none_or(|ty| ty.holds(value))).ok_or(Fault::Overflow)
}

/// An `f32` result is this one rounded, which for these four operations is exact.
pub(super) fn floats(op: BinaryOp, a: f64, b: f64) -> Option<f64> {
    match op {
        Add => Some(a + b),
        Subtract => Some(a - b),
        Multiply => Some(a * b),
        Divide => Some(a / b),
        _ => None,
    }
}

/// Whether a comparison holds of two operands that stand in this order; a NaN stands in none.
pub(super) fn holds(op: BinaryOp, order: Option<Ordering>) -> bool {
    order.map_or(op == NotEqual, |order| match op {
        Equal => order.is_eq(),
        NotEqual => order.is_ne(),
        Less => order.is_lt(),
        LessEqual => order.is_le(),
        Greater => order.is_gt(),
        _ => order.is_ge(),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_rust_on_bytes(a: i8, b in -2i8..10) {
            let fold = |op| integers(op, a.into(), b.into(), Some(IntType::I8)).ok();
            prop_assert_eq!(fold(Multiply), a.checked_mul(b).map(i128::from));
            prop_assert_eq!(fold(Divide), a.checked_div(b).map(i128::from));
            prop_assert_eq!(fold(WrappingMultiply), Some(a.wrapping_mul(b).into()));
            prop_assert_eq!(fold(ShiftLeft), a.checked_shl(b as u32).map(i128::from));
        }
    }

    #[test]
    fn a_constant_without_a_type_loses_no_bits() {
        assert_eq!(integers(ShiftLeft, 1, 100, None), Ok(1 << 100));
        assert_eq!(integers(ShiftLeft, 4, 126, None), Err(Fault::Overflow));
    }
}
