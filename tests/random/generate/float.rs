//! Floating-point arithmetic.

use super::Generator;
use crate::tree::*;
use crate::types::Type;

pub const OPERATORS: &[&str] = &["+", "-", "*", "/"];

/// At the edges of the integer types, of an `f32`'s digits and range, and of the layouts in which floats print.
const EDGES: &[f64] = &[
    0.0,
    0.1,
    0.5,
    2.5,
    1e-4,
    1e-5,
    1e-45,
    127.9,
    128.0,
    256.0,
    65535.5,
    16777217.0,
    2147483648.0,
    4294967296.0,
    1e15,
    1e16,
    9223372036854775808.0,
    18446744073709551616.0,
    3e38,
];

impl Generator {
    pub(super) fn float(&mut self, ty: &Type) -> Expr {
        let size = match self.rng.u32(..10) {
            0 => return Expr::number(self.rng.i128(0..8), ty),
            1 if *ty == Type::F64 => self.pick(&[f64::MAX, f64::MIN_POSITIVE, 5e-324, 1e23]),
            2 | 3 => self.rng.f64() * 100.0,
            4 | 5 => f64::from(self.rng.u8(..40)) / 8.0,
            _ => self.pick(EDGES),
        };
        Expr::new(Kind::Float(if self.chance(25) { -size } else { size }), [], ty)
    }

    /// None in a program without floats.
    pub(super) fn any_float(&mut self) -> Option<Type> {
        let own = self.palette.iter().find(|ty| ty.is_float())?.clone();
        Some(if self.chance(80) { own } else { self.pick(&[Type::F32, Type::F64]) })
    }

    /// What can stand beside a float of this type.
    pub(super) fn float_operand(&mut self, ty: &Type, depth: usize) -> Expr {
        match self.rng.u32(..10) {
            0..4 => self.float(ty),
            4 if *ty == Type::F64 => Expr::new(Kind::Convert, [self.varying(&Type::F32, depth)], ty),
            _ => self.typed(ty, depth),
        }
    }

    pub(super) fn float_arithmetic(&mut self, ty: &Type, depth: usize) -> Expr {
        self.one_of(&[
            (10, &|it| {
                let mut operands = [it.varying(ty, depth), it.float_operand(ty, depth)];
                it.rng.shuffle(&mut operands);
                Some(Expr::new(Kind::Binary(it.pick(OPERATORS)), operands, ty))
            }),
            (1, &|it| Some(Expr::new(Kind::Unary("-"), [it.varying(ty, depth)], ty))),
            (4, &|it| {
                let source = if it.chance(60) { it.any_int() } else { it.pick(&[Type::F32, Type::F64]) };
                Some(it.typed(&source, depth).cast(ty))
            }),
        ])
    }
}
