//! Operators, on numbers wide enough to be exact.

use super::Value;
use crate::types::{Int, Type};

type Checked<T> = Result<T, &'static str>;

pub fn convert<'p>(value: Value<'p>, ty: &Type) -> Checked<Value<'p>> {
    match ty {
        Type::Int(int) if !int.holds(value.number()) => Err("value out of range"),
        Type::F64 => Ok(cast(&value, ty)),
        _ => Ok(value),
    }
}

pub fn cast<'p>(value: &Value, ty: &Type) -> Value<'p> {
    match (value.float(), ty.int()) {
        (Some(number), Some(int)) => Value::Int((number as i128).clamp(int.min(), int.max())),
        (Some(number), None) => Value::rounded(number, ty),
        (None, Some(int)) => Value::Int(int.wrap(value.number())),
        (None, None) => Value::scalar(value.number(), ty),
    }
}

pub fn unary<'p>(op: &str, operand: &Value, ty: &Type) -> Checked<Value<'p>> {
    match (op, ty.int()) {
        ("-", Some(int)) => arithmetic("-", 0, operand.number(), int).map(Value::Int),
        ("-", None) => Ok(Value::rounded(-operand.float().unwrap(), ty)),
        ("~", Some(int)) => Ok(Value::Int(int.wrap(!operand.number()))),
        _ => Ok(Value::Bool(!operand.is_true())),
    }
}

/// Any but a comparison. `ty` is that of the result.
pub fn binary<'p>(op: &str, mut left: Value<'p>, right: Value<'p>, ty: &Type) -> Checked<Value<'p>> {
    Ok(match (op, ty) {
        (_, Type::Int(int)) => Value::Int(arithmetic(op, left.number(), right.number(), *int)?),
        (_, Type::F32 | Type::F64) => {
            Value::rounded(of_floats(op, left.float().unwrap(), right.float().unwrap()), ty)
        }
        (_, Type::Char) => Value::Char(arithmetic(op, left.number(), right.number(), Int::U8)? as u8),
        (_, Type::Str) if matches!(right, Value::Char(_)) => {
            left.parts_mut().push(right);
            left
        }
        _ => {
            left.parts_mut().extend_from_slice(right.parts());
            left
        }
    })
}

/// An `f64` has over twice the digits of an `f32`, so rounding this again gives what `f32` arithmetic would.
fn of_floats(op: &str, left: f64, right: f64) -> f64 {
    match op {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        _ => left / right,
    }
}

pub fn arithmetic(op: &str, left: i128, right: i128, int: Int) -> Checked<i128> {
    let exact = match op {
        "/" | "%" if right == 0 => return Err("division by zero"),
        "<<" | ">>" if !(0..int.bits.into()).contains(&right) => return Err("shift out of range"),
        "+" => left + right,
        "-" => left - right,
        "*" => left.saturating_mul(right),
        "/" => left / right,
        "%" => left % right,
        "+%" => int.wrap(left + right),
        "-%" => int.wrap(left - right),
        "*%" => int.wrap(left.wrapping_mul(right)),
        "<<" => int.wrap(left << right),
        ">>" => left >> right,
        "&" => left & right,
        "|" => left | right,
        "^" => left ^ right,
        _ => unreachable!("no operator {op}"),
    };
    if int.holds(exact) { Ok(exact) } else { Err("integer overflow") }
}
