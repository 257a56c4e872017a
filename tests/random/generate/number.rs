//! Integer arithmetic.

use super::Generator;
use crate::tree::*;
use crate::types::{Int, Type};

const OPERATORS: &[&str] = &[
    "+", "+", "+", "+", "-", "-", "-", "*", "*", "/", "%", "%", "&", "&", "|", "^", "+%", "-%", "*%", "<<",
    ">>", ">>",
];

impl Generator {
    pub(super) fn arithmetic(&mut self, int: Int, depth: usize) -> Expr {
        let ty = &Type::Int(int);
        let as_wanted = |expr: Expr| if expr.ty == *ty { expr } else { expr.cast(ty) };
        self.one_of(&[
            (10, &|it| {
                let other = it.any_int().int().filter(|other| it.chance(30) && int.meet(*other) == Some(int));
                let left = other.unwrap_or(int);
                let (op, right, result) = it.operation(left, depth);
                let mut operands = [it.varying(&Type::Int(left), depth), right];
                if !["<<", ">>"].contains(&op) && it.chance(25) {
                    operands.reverse();
                }
                Some(as_wanted(Expr::new(Kind::Binary(op), operands, &result)))
            }),
            (1, &|it| {
                let op = if int.signed || it.chance(20) { it.pick(&["-", "~"]) } else { "~" };
                Some(Expr::new(Kind::Unary(op), [it.varying(ty, depth)], ty))
            }),
            (3, &|it| {
                let source = if it.chance(85) { it.any_int() } else { it.pick(&[Type::Bool, Type::Char]) };
                Some(it.typed(&source, depth).cast(ty))
            }),
            // Only its number is shown, since the oracle's strings are ASCII.
            (1, &|it| {
                let (op, distance) = (it.pick(&["+", "-"]), it.any_int());
                Some(it.varying(&Type::Char, depth).with(op, it.typed(&distance, depth)).cast(ty))
            }),
            (4, &|it| it.any_float().map(|source| it.typed(&source, depth).cast(ty))),
            (3, &|it| it.call_giving(depth, |result| result.int().is_some()).map(as_wanted)),
            (2, &|it| {
                let whole = Some(it.any_type()).filter(|ty| ty.element().is_some())?;
                Some(as_wanted(it.typed(&whole, depth).length()))
            }),
        ])
    }

    /// An operator and a right operand for a left one of this type, and the type in which they work.
    pub(super) fn operation(&mut self, left: Int, depth: usize) -> (&'static str, Expr, Type) {
        let (op, own) = (self.pick(OPERATORS), Type::Int(left));
        let other = self.any_int();
        if ["<<", ">>"].contains(&op) {
            let most = i128::from(left.bits) - 1;
            let count = match self.rng.u32(..10) {
                0..5 => Expr::number(self.pick(&[0, 1, 1, 2, 3, most - 1, most]), &other),
                5 => self.varying(&other, depth),
                6 => self.varying(&other, depth).with_number("%", most + self.rng.i128(1..=2)),
                _ => self.varying(&other, depth).with_number("&", most),
            };
            return (op, count, own);
        }
        let wraps = op.len() == 2;
        match other.int().and_then(|other| left.meet(other)) {
            _ if self.chance(40) => (op, self.integer(left), own),
            Some(both) if !wraps && self.chance(40) => (op, self.typed(&other, depth), Type::Int(both)),
            _ => (op, self.typed(&own, depth), own),
        }
    }
}
