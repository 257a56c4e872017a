//! `as`

use super::operand::{Operand, Value};
use crate::check::{Checker, errors};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::body::Conversion;
use crate::types::{IntType, Type, TypeId};

impl Checker<'_> {
    pub(super) fn cast_expr(&mut self, value: ast::ExprId, ty: ast::ExprId, span: Span) -> Operand {
        let ty = self.value_type(ty);
        // This hint makes a pointer of `&place` and `null`, and means nothing to a number.
        let operand = self.expr(value, self.intern(Type::Pointer(Type::UNKNOWN)));
        self.cast(operand, ty, span)
    }

    pub(super) fn cast(&mut self, operand: Operand, ty: TypeId, span: Span) -> Operand {
        let operand = match operand.value {
            Value::Pending(_) => self.with_default_type(operand),
            Value::Str(_) if matches!(self.kind_of(ty), Type::Pointer(_)) => {
                Operand { ty: Type::CSTR, ..operand }
            }
            _ => operand,
        };
        if matches!(self.kind_of(ty), Type::Proto(..) | Type::Error) {
            return self.coerce(operand, ty);
        }
        if self.model.has_imports()
            && !self.is_error(operand.ty)
            && let Some(cast) = self.cpp_cast(operand, ty, span)
        {
            return cast;
        }
        let from = self.default_type(operand);
        if !self.may_cast(from, ty) || operand.is_untyped() && matches!(self.kind_of(ty), Type::Pointer(_)) {
            return self.fail(
                errors::bad_cast(span, &self.describe(operand), &self.show(ty), self.cast_advice(from, ty)),
                &[operand],
            );
        }
        self.cast_constant(operand, ty, span)
            .unwrap_or_else(|| self.converted(Conversion::Cast, Operand { span, ..operand }, ty))
    }

    fn may_cast(&self, from: TypeId, to: TypeId) -> bool {
        use Type::*;
        match (self.kind_of(from), self.kind_of(to)) {
            (Int(_) | Char, Int(_) | Char) | (Bool, Int(_) | Bool) | (Pointer(_), Pointer(_)) => true,
            (Pointer(_), Int(int)) | (Int(int), Pointer(_)) => {
                matches!(int, IntType::Usize | IntType::Usize32)
            }
            (Enum(..), Int(_)) => self.model.is_plain_enum(from),
            _ => self.model.is_number(from) && self.model.is_number(to),
        }
    }

    fn cast_constant(&mut self, constant: Operand, ty: TypeId, span: Span) -> Option<Operand> {
        let value = match (constant.value, self.kind_of(constant.ty)) {
            (Value::Variant(index), Type::Enum(symbol, _)) => {
                Value::Int(self.model.decl(symbol).tags[index as usize])
            }
            (value, _) => value,
        };
        Some(match (value, self.kind_of(ty)) {
            (Value::Int(value), Type::Int(int)) => Operand::int(int.wrap(value), ty, span),
            (Value::Int(value), Type::Char | Type::Bool) => Operand::int(IntType::U8.wrap(value), ty, span),
            (Value::Float(value), Type::Int(int)) => {
                Operand::int((value as i128).clamp(int.min(), int.max()), ty, span)
            }
            (Value::Int(_) | Value::Float(_), Type::Float(_)) => {
                self.settle(Operand { span, ..constant }, ty)?
            }
            _ => return None,
        })
    }

    fn cast_advice(&self, from: TypeId, to: TypeId) -> &'static str {
        match (self.kind_of(from), self.kind_of(to)) {
            _ if from == to => "it has that type already",
            (_, Type::Str) => "`format(\"{}\", value)` gives the text of any value",
            (Type::Str, Type::Int(_) | Type::Float(_)) => {
                "`parse_int()` and `parse_float()` read a number from text"
            }
            (Type::Int(_), Type::Bool) => "compare it with zero: `value != 0`",
            (Type::Int(_), Type::Enum(..)) => "a plain enum has `from_int`, which gives an `Option`",
            (Type::Pointer(_), Type::Int(_)) | (Type::Int(_), Type::Pointer(_)) => "go through `usize`",
            (Type::Bool | Type::Char | Type::Enum(..), Type::Float(_)) | (Type::Float(_), Type::Char) => {
                "go through an integer type"
            }
            _ => {
                "`as` converts between numbers, from `char`, `bool` and plain enums to integers, and between pointers"
            }
        }
    }
}
