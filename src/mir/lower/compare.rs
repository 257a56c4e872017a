//! Comparisons. Those of types with parts call functions from `derive`.

use super::Lowering;
use super::derive::Derived;
use super::nodes::{INT, U64};
use crate::mir::{Check, ExprId, ExprKind, StorageOp, TypeDef, TypeKind};
use crate::syntax::operator::BinaryOp::{self, *};
use crate::types::{Bound, Instance, IntType, Type, TypeId};

/// The order of two values for which a NaN decides.
pub(super) const UNORDERED: i128 = i32::MAX as i128;

impl Lowering<'_, '_> {
    /// Compares two settled operands, of which the first has the type `ty`.
    pub(super) fn compare(&mut self, op: BinaryOp, left: ExprId, right: ExprId, ty: TypeId) -> ExprId {
        if let Some(own) = self.model.own_comparison(ty, Bound::for_comparison(op)) {
            let swaps = matches!(op, Greater | LessEqual);
            let answer = self.apply_to(own, &if swaps { [right, left] } else { [left, right] });
            return if matches!(op, Equal | Less | Greater) { answer } else { self.not(answer) };
        }
        match (self.shape(self.ty(left)), op) {
            (TypeKind::Int(_), _) if self.ty(left) != self.ty(right) => self.compare_mixed(op, left, right),
            (
                TypeKind::Int(_)
                | TypeKind::Float(_)
                | TypeKind::Char
                | TypeKind::Bool
                | TypeKind::Pointer(_),
                _,
            )
            | (TypeKind::Str, Equal | NotEqual) => self.safely(op, left, right),
            (TypeKind::Void, _) => {
                self.discard(left);
                self.discard(right);
                self.bool(matches!(op, Equal | LessEqual | GreaterEqual))
            }
            _ if self.tags_decide(op, left, right) => {
                let (left, right) = (self.checked_if_from_c(left), self.checked_if_from_c(right));
                let (left, right) = (self.tag_or_constant(left), self.tag_or_constant(right));
                self.safely(op, left, right)
            }
            (_, Equal) => self.equal_parts(left, right, ty),
            (_, NotEqual) => {
                let equal = self.equal_parts(left, right, ty);
                self.not(equal)
            }
            // An order is positive also where a NaN leaves none, so only its other answers may be asked for.
            (_, Greater | GreaterEqual) => self.compare(mirrored(op), right, left, ty),
            // With an own `<`, two parts may differ though neither comes first.
            (_, LessEqual) if self.model.compares_by_calls(ty) => {
                let order = self.order(right, left, ty);
                let order = self.pin_value(order, false);
                let again = self.repeat(order);
                let follows = self.with_int(GreaterEqual, order, 0);
                let is_ordered = self.with_int(NotEqual, again, UNORDERED);
                self.safely(And, follows, is_ordered)
            }
            _ => {
                let order = self.order(left, right, ty);
                self.with_int(op, order, 0)
            }
        }
    }

    /// An `int` that is negative if `left` comes first, zero if the two are equal, and otherwise positive.
    pub(super) fn order(&mut self, left: ExprId, right: ExprId, ty: TypeId) -> ExprId {
        match self.model.types.get(ty) {
            Type::Str => self.storage(StorageOp::CompareBytes, &[left, right], INT),
            _ => self.call_derived(Derived::Order(ty), &[left, right]),
        }
    }

    fn equal_parts(&mut self, left: ExprId, right: ExprId, ty: TypeId) -> ExprId {
        match self.model.types.get(ty) {
            Type::Struct(symbol, args)
                if symbol == self.model.library.map && !self.builder.is_compared_recursively(ty) =>
            {
                self.apply_to(Instance { symbol: self.model.library.map_equals, args }, &[left, right])
            }
            _ => self.call_derived(Derived::Equal(ty), &[left, right]),
        }
    }

    fn tags_decide(&self, op: BinaryOp, left: ExprId, right: ExprId) -> bool {
        let is_bare = |operand| matches!(self.kind(operand), ExprKind::Variant { payload: None, .. });
        match (op, self.builder.plain_enum(self.ty(left))) {
            (Equal | NotEqual, plain) => plain.is_some() || is_bare(left) || is_bare(right),
            (_, plain) => plain == Some(true),
        }
    }

    fn tag_or_constant(&mut self, value: ExprId) -> ExprId {
        match (self.kind(value), self.shape(self.ty(value))) {
            (ExprKind::Variant { variant, payload: None }, TypeKind::Enum(_, repr, variants)) => {
                self.int(variants[variant as usize].tag, TypeDef::int(*repr))
            }
            _ => self.tag(value),
        }
    }

    /// A signed integer beside a `u64` or `usize`, for which no type holds both.
    fn compare_mixed(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        if !self.int_type(self.ty(left)).is_some_and(IntType::is_signed) {
            let left = self.convert(left, U64, Check::Safe);
            return if self.int_type(self.ty(right)).is_some_and(IntType::is_signed) {
                self.compare_mixed(mirrored(op), right, left)
            } else {
                let right = self.convert(right, U64, Check::Safe);
                self.safely(op, left, right)
            };
        }
        let unsigned = self.ty(right);
        if self.convert_check(left, unsigned, Check::Checked) == Check::Safe {
            let left = self.convert(left, unsigned, Check::Safe);
            return self.safely(op, left, right);
        }
        let left = self.pin_value(left, false);
        let right = if self.effects(right).does_something() { self.spill(right) } else { right };
        let again = self.repeat(left);
        let converted = self.convert(again, unsigned, Check::Wrapping);
        let exact = self.safely(op, converted, right);
        let (sign, join) =
            if matches!(op, Less | LessEqual | NotEqual) { (Less, Or) } else { (GreaterEqual, And) };
        let sign = self.with_int(sign, left, 0);
        self.safely(join, sign, exact)
    }
}

/// The comparison that says the same with its operands swapped.
fn mirrored(op: BinaryOp) -> BinaryOp {
    match op {
        Less => Greater,
        LessEqual => GreaterEqual,
        Greater => Less,
        GreaterEqual => LessEqual,
        _ => op,
    }
}
