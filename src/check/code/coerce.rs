//! Giving constants a type, and the conversions that need no `as`.

use super::operand::{Operand, Operation, Pending, Value};
use crate::check::{Checker, errors};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::ast;
use crate::types::body::{Conversion, ExprId, ExprKind};
use crate::types::{Bound, IntType, Type, TypeId};

/// Past this many operations a pending constant takes its default type, which keeps its tree small.
const LARGEST_PENDING: u32 = 256;
/// The literals that every `Number` can hold.
const LARGEST_NUMBER_LITERAL: i128 = 127;

impl Checker<'_> {
    /// Checks `expr` as a value of type `ty`.
    pub(super) fn value(&mut self, expr: ast::ExprId, ty: TypeId) -> ExprId {
        match self.expr(expr, ty) {
            Operand { value: Value::Code(code), ty: found, .. } if found == ty => code,
            operand => {
                let operand = self.coerce(operand, ty);
                self.emit(operand)
            }
        }
    }

    #[inline]
    pub(super) fn coerce(&mut self, operand: Operand, ty: TypeId) -> Operand {
        if operand.ty == ty { operand } else { self.coerce_because(operand, ty, |_, diagnostic| diagnostic) }
    }

    /// `explain` may add to a mismatch why `ty` was expected.
    pub(super) fn coerce_because(
        &mut self,
        operand: Operand,
        ty: TypeId,
        explain: impl FnOnce(&Self, Diagnostic) -> Diagnostic,
    ) -> Operand {
        if let Some(converted) = self.convert(operand, ty) {
            return converted;
        }
        if self.is_error(ty) || self.is_error(operand.ty) {
            return self.spoiled(operand.span, &[operand]);
        }
        let mismatch = explain(self, self.mismatch(operand, ty));
        self.fail(mismatch, &[operand])
    }

    /// Gives `None`, and reports nothing, if the types do not go together.
    fn convert(&mut self, operand: Operand, ty: TypeId) -> Option<Operand> {
        if operand.ty == ty {
            return Some(operand);
        }
        if self.model.has_imports()
            && let Some(converted) = self.convert_cpp(operand, ty)
        {
            return Some(converted);
        }
        if operand.is_untyped() && !matches!(self.kind_of(ty), Type::Proto(..)) {
            return self.settle(operand, ty);
        }
        let conversion = match (self.kind_of(operand.ty), self.kind_of(ty), operand.value) {
            (Type::Int(_), Type::Int(_), Value::Int(_)) => return self.settle(operand, ty),
            (Type::Float(_), _, Value::Float(_)) if ty == Type::F64 => {
                return Some(Operand { ty, ..operand });
            }
            (Type::Str, _, Value::Str(_)) if ty == Type::CSTR => return Some(Operand { ty, ..operand }),
            (_, Type::Place(target), _) => {
                return (self.is_loan(operand) && operand.ty == target).then_some(operand);
            }
            (Type::Int(_), Type::Int(_), _) => Conversion::Exact,
            (Type::Float(_), _, _) if ty == Type::F64 => Conversion::Exact,
            (Type::Array(from, _) | Type::View(from), Type::List(to), _) if from == to => {
                Conversion::ArrayToList
            }
            (from, Type::Proto(..), _) if from != Type::Error => {
                let operand = self.with_default_type(operand);
                if let Err(unmet) = self.conform(operand.ty, Bound::Proto(ty), operand.span) {
                    let diagnostic =
                        self.unmet_bound(operand.ty, Bound::Proto(ty), unmet, operand.span, None);
                    return Some(self.fail(diagnostic, &[operand]));
                }
                Conversion::ToProto
            }
            _ => return None,
        };
        Some(self.converted(conversion, operand, ty))
    }

    pub(super) fn converted(&mut self, conversion: Conversion, operand: Operand, ty: TypeId) -> Operand {
        let inner = self.emit(operand);
        self.code(ExprKind::Convert(conversion, inner), ty, operand.span)
    }

    pub(in crate::check) fn is_loan(&self, operand: Operand) -> bool {
        matches!(operand.value, Value::Code(expr) if matches!(self.frame.body[expr].kind, ExprKind::Lend(_)))
    }

    /// Gives a constant number the type `ty`, if it is of a kind that can have it.
    pub(super) fn settle(&mut self, constant: Operand, ty: TypeId) -> Option<Operand> {
        let span = constant.span;
        Some(match (constant.value, self.kind_of(ty)) {
            (Value::Int(value), Type::Int(int)) if int.holds(value) => Operand::int(value, ty, span),
            (Value::Int(value), Type::Int(int)) => self.fail(errors::does_not_fit(span, value, int), &[]),
            (Value::Int(value), Type::Float(_)) if ty == Type::F32 => {
                Operand::float((value as f32).into(), ty, span)
            }
            (Value::Int(value), Type::Float(_)) => Operand::float(value as f64, ty, span),
            (Value::Float(value), Type::Float(_)) => Operand::float(value, ty, span),
            (Value::Int(value), Type::Param(..)) if self.model.is_number(ty) => {
                self.number_literal(value, ty, span)
            }
            (Value::Pending(pending), Type::Int(_)) => match self.pending(pending).operation {
                Operation::Unary(op, operand) => {
                    let operand = self.settle(operand, ty)?;
                    self.unary(op, operand, span)
                }
                Operation::Binary(op, left, right) => {
                    let left = self.settle(left, ty)?;
                    self.binary(op, left, right, span)
                }
            },
            _ => return None,
        })
    }

    fn number_literal(&mut self, value: i128, ty: TypeId, span: Span) -> Operand {
        if value.unsigned_abs() > LARGEST_NUMBER_LITERAL as u128 {
            return self.fail(errors::number_literal_too_large(span, &self.show(ty)), &[]);
        }
        let magnitude = self.emit(Operand::int(value.abs(), ty, span));
        if value < 0 { self.code(ExprKind::Negate(magnitude), ty, span) } else { self.operand_of(magnitude) }
    }

    /// The type that an operand has, or takes where nothing gives it one.
    pub(in crate::check) fn default_type(&self, operand: Operand) -> TypeId {
        match operand.value {
            _ if !operand.is_untyped() => operand.ty,
            Value::Float(_) => Type::F64,
            _ => Type::int(self.default_int(operand)),
        }
    }

    fn default_int(&self, constant: Operand) -> IntType {
        match constant.value {
            Value::Int(value) if IntType::I32.holds(value) => IntType::I32,
            Value::Int(value) if value <= IntType::I64.max() => IntType::I64,
            Value::Pending(pending) => self.pending(pending).default,
            _ => IntType::U64,
        }
    }

    /// The type that several constants take together: the first of `int`, `i64`, `u64` and `f64` that all can have.
    pub(super) fn widest_default(&self, a: TypeId, b: TypeId) -> TypeId {
        let order = [Type::INT, Type::int(IntType::I64), Type::int(IntType::U64), Type::F64];
        order.into_iter().rfind(|&ty| ty == a || ty == b).unwrap_or(a)
    }

    #[inline]
    pub(super) fn with_default_type(&mut self, operand: Operand) -> Operand {
        if operand.is_untyped() { self.coerce(operand, self.default_type(operand)) } else { operand }
    }

    /// Puts off an operation on integer constants until their type is known.
    pub(super) fn postpone(&mut self, operation: Operation, span: Span) -> Operand {
        let operands = match operation {
            Operation::Unary(_, only) => [only, only],
            Operation::Binary(op, left, _) if op.is_shift() => [left, left],
            Operation::Binary(_, left, right) => [left, right],
        };
        let default = self.widest_default(self.default_type(operands[0]), self.default_type(operands[1]));
        let size_of =
            |operand: Operand| if let Value::Pending(id) = operand.value { self.pending(id).size } else { 0 };
        let size = 1 + match operation {
            Operation::Unary(_, only) => size_of(only),
            Operation::Binary(_, left, right) => size_of(left) + size_of(right),
        };
        let pending = self.add_pending(Pending {
            operation,
            default: self.model.types.as_int(default).unwrap_or(IntType::I32),
            size,
        });
        let operand = Operand { value: Value::Pending(pending), ty: Type::UNKNOWN, span };
        if size > LARGEST_PENDING { self.with_default_type(operand) } else { operand }
    }

    /// An integer or a pointer serves as "not zero".
    pub(super) fn truth(&mut self, operand: Operand) -> Operand {
        if operand.ty == Type::BOOL {
            return operand;
        } else if self.is_cpp(operand.ty) {
            return self.cpp_truth(operand);
        }
        let operand = if matches!(operand.value, Value::Pending(_)) {
            self.with_default_type(operand)
        } else {
            operand
        };
        match operand.value {
            Value::Int(value) if operand.is_integer() => Operand::bool(value != 0, operand.span),
            _ if operand.is_integer() || matches!(self.kind_of(operand.ty), Type::Pointer(_)) => {
                self.converted(Conversion::NotZero, operand, Type::BOOL)
            }
            _ => self.coerce(operand, Type::BOOL),
        }
    }

    pub(super) fn condition(&mut self, test: ast::ExprId) -> ExprId {
        let operand = self.expr(test, Type::UNKNOWN);
        let operand = self.truth(operand);
        self.emit(operand)
    }

    /// An index, count or bound, which may be of any integer type.
    pub(super) fn any_integer(&mut self, operand: Operand) -> Operand {
        if operand.is_integer() {
            return self.with_default_type(operand);
        } else if let Some(number) = self.unscoped_number(operand) {
            return number;
        }
        self.fail(errors::not_an_integer(operand.span, &self.describe(operand)), &[operand])
    }
}
