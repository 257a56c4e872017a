//! The run-time checks. Each is a small function, which an optimised build inlines. In any other a call is much
//! quicker to compile than a branch and a failure path at every use.

use super::ir::{Code, Scalar, Signed, Spell, Value, put, put_list, spelled};
use super::module::{Module, NOTE, note_address};
use crate::syntax::operator::BinaryOp;
use crate::types::IntType;

/// Each takes the site after the parameters that are shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Checker {
    /// `(left, right) -> result`, for `+ - * / %`.
    Arithmetic(BinaryOp, IntType),
    /// `(value) -> result`
    Negate(IntType),
    /// `(left, right, is_taken) -> result`, for `+` and `-`. It wraps unless `is_taken`.
    ArithmeticIf(BinaryOp, IntType),
    /// `(value, is_taken) -> result`
    NegateIf(IntType),
    /// `(count, width)`
    Shift(IntType),
    /// `(value) -> result`
    Narrow { from: IntType, to: IntType },
    /// `(index, length)`
    Index(IntType),
    /// `(start, end, length)`
    Slice,
    /// `(pointer)`
    Null,
}

pub fn define_used(module: &mut Module, code: &mut Code, out: &mut String) {
    for checker in std::mem::take(&mut module.checkers) {
        let params: Vec<Value> = checker.params().into_iter().map(|ty| code.local("operand", ty)).collect();
        let site = code.local("site", NOTE);
        put!(out, "define internal");
        Code::put_result(out, checker.result());
        put!(out, checker, "(");
        put_list(out, params.iter().chain([&site]), |out, param| {
            put!(out, Signed(param.ty), " ", param.atom)
        });
        put!(out, ") nounwind uwtable", module.options.optimised.then_some(" alwaysinline"));
        let is_taken = params.last().copied().filter(|last| last.ty == Scalar::Bool);
        let result = Guard { module, code, site, is_taken }.check(checker, &params);
        code.give_back(result);
        code.finish(out);
    }
}

impl Checker {
    pub fn result(self) -> Option<Scalar> {
        match self {
            Checker::Arithmetic(_, ty)
            | Checker::ArithmeticIf(_, ty)
            | Checker::Negate(ty)
            | Checker::NegateIf(ty)
            | Checker::Narrow { to: ty, .. } => Some(Scalar::Int(ty)),
            _ => None,
        }
    }

    fn params(self) -> Vec<Scalar> {
        match self {
            Checker::Arithmetic(_, ty) => vec![Scalar::Int(ty); 2],
            Checker::Negate(ty) | Checker::Narrow { from: ty, .. } => vec![Scalar::Int(ty)],
            Checker::ArithmeticIf(_, ty) => vec![Scalar::Int(ty), Scalar::Int(ty), Scalar::Bool],
            Checker::NegateIf(ty) => vec![Scalar::Int(ty), Scalar::Bool],
            Checker::Shift(ty) => vec![Scalar::Int(ty), Scalar::INT],
            Checker::Index(ty) => vec![Scalar::Int(ty), Scalar::WORD],
            Checker::Slice => vec![Scalar::WORD; 3],
            Checker::Null => vec![Scalar::Pointer],
        }
    }
}

impl Spell for Checker {
    fn spell(&self, out: &mut String) {
        put!(out, "@check.");
        match *self {
            Checker::Arithmetic(op, ty) => put!(out, mnemonic(op), ".", ty.name()),
            Checker::Negate(ty) => put!(out, "negate.", ty.name()),
            Checker::ArithmeticIf(op, ty) => put!(out, mnemonic(op), ".if.", ty.name()),
            Checker::NegateIf(ty) => put!(out, "negate.if.", ty.name()),
            Checker::Shift(ty) => put!(out, "shift.", ty.name()),
            Checker::Narrow { from, to } => put!(out, from.name(), ".to.", to.name()),
            Checker::Index(ty) => put!(out, "index.", ty.name()),
            Checker::Slice => put!(out, "slice"),
            Checker::Null => put!(out, "null"),
        }
    }
}

/// LLVM's word for an arithmetic operator, without the letter for its sign or for floats.
pub fn mnemonic(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "add",
        BinaryOp::Subtract => "sub",
        BinaryOp::Multiply => "mul",
        BinaryOp::Divide => "div",
        BinaryOp::Remainder => "rem",
        _ => unreachable!("{op:?} is not arithmetic"),
    }
}

pub fn sign_letter(ty: Scalar) -> &'static str {
    if ty.is_signed() { "s" } else { "u" }
}

/// The flag that goes with an integer in a message.
pub fn signedness(value: Value) -> Value<'static> {
    Scalar::Bool.int(value.ty.is_signed())
}

struct Guard<'g, 'a> {
    module: &'g mut Module<'a>,
    code: &'g mut Code,
    site: Value<'static>,
    /// If there is one, a fault is let pass unless it is true.
    is_taken: Option<Value<'static>>,
}

impl Guard<'_, '_> {
    fn check(&mut self, checker: Checker, params: &[Value<'static>]) -> Option<Value<'static>> {
        let value = params[0];
        match checker {
            Checker::Arithmetic(op @ (BinaryOp::Divide | BinaryOp::Remainder), ty) => {
                return Some(self.divide(op, ty, value, params[1]));
            }
            Checker::Arithmetic(op, _) | Checker::ArithmeticIf(op, _) => {
                let [result, overflows] = self.overflowing(op, value, params[1]);
                self.overflow_if(overflows, value, op, params[1]);
                return Some(result);
            }
            Checker::Negate(_) | Checker::NegateIf(_) => {
                let [result, overflows] = self.overflowing(BinaryOp::Subtract, value.ty.zero(), value);
                let wide = self.wide(value);
                self.fail_if(overflows, "@crow_fail_negate", &[wide, signedness(value)]);
                return Some(result);
            }
            Checker::Narrow { from, to } => return Some(self.narrow(value, from, to)),
            Checker::Shift(_) => {
                let (count, width) = (self.wide(value), self.wide(params[1]));
                let outside = self.code.compare("uge", count, width);
                self.fail_if(outside, "@crow_fail_shift", &[count, signedness(value), params[1]]);
            }
            Checker::Index(_) => {
                let index = self.wide(value);
                let outside = self.code.compare("uge", index, params[1]);
                self.fail_if(outside, "@crow_fail_index", &[index, signedness(value), params[1]]);
            }
            Checker::Slice => {
                let backwards = self.code.compare("ugt", value, params[1]);
                let beyond = self.code.compare("ugt", params[1], params[2]);
                let outside = self.code.binary("or", backwards, beyond);
                self.fail_if(outside, "@crow_fail_slice", params);
            }
            Checker::Null => {
                let is_null = self.code.compare("eq", value, Value::NULL);
                self.fail_if(is_null, "@crow_fail_null", &[]);
            }
        }
        None
    }

    fn overflowing(&mut self, op: BinaryOp, left: Value, right: Value) -> [Value<'static>; 2] {
        let ty = spelled(left.ty);
        let intrinsic = format!("@llvm.{}{}.with.overflow.{ty}", sign_letter(left.ty), mnemonic(op));
        self.module.declare_with(&intrinsic, |out| {
            put!(out, " { ", ty, ", i1 } ", intrinsic, "(", ty, ", ", ty, ")")
        });
        self.code.overflowing(&intrinsic, left, right)
    }

    fn divide(
        &mut self,
        op: BinaryOp,
        ty: IntType,
        left: Value<'static>,
        right: Value<'static>,
    ) -> Value<'static> {
        let (by_zero, wide) = (self.code.compare("eq", right, right.ty.zero()), self.wide(left));
        self.fail_if(by_zero, "@crow_fail_division", &[wide, symbol(op), signedness(left)]);
        let mut divisor = right;
        if ty.is_signed() {
            let by_minus_one = self.code.compare("eq", right, right.ty.int(-1));
            if op == BinaryOp::Remainder {
                // `MIN % -1` traps, while one leaves the same remainder.
                divisor = self.code.select(by_minus_one, right.ty.int(1), right);
            } else {
                let is_least = self.code.compare("eq", left, left.ty.int(ty.min()));
                let overflows = self.code.binary("and", by_minus_one, is_least);
                self.overflow_if(overflows, left, op, right);
            }
        }
        self.code.binary((sign_letter(left.ty), mnemonic(op)), left, divisor)
    }

    fn narrow(&mut self, value: Value<'static>, from: IntType, to: IntType) -> Value<'static> {
        let (least, most) = (from.min().max(to.min()), from.max().min(to.max()));
        let above_least = self.code.binary("sub", value, value.ty.int(least));
        let outside = self.code.compare("ugt", above_least, value.ty.int(most - least));
        let args = [
            self.wide(value),
            signedness(value),
            Scalar::INT.int(to.bits()),
            Scalar::Bool.int(to.is_signed()),
        ];
        self.fail_if(outside, "@crow_fail_range", &args);
        self.code.resize(value, Scalar::Int(to))
    }

    fn overflow_if(&mut self, overflows: Value, left: Value<'static>, op: BinaryOp, right: Value<'static>) {
        let args = [self.wide(left), symbol(op), self.wide(right), signedness(left)];
        self.fail_if(overflows, "@crow_fail_overflow", &args);
    }

    fn wide(&mut self, value: Value<'static>) -> Value<'static> {
        self.code.resize(value, Scalar::WORD)
    }

    fn fail_if(&mut self, condition: Value, failure: &str, args: &[Value<'static>]) {
        let (fails, passes) = (self.code.label(), self.code.label());
        self.code.branch(condition, fails, passes);
        self.code.place(fails);
        if let Some(is_taken) = self.is_taken {
            // Keeps LLVM from testing `is_taken`, which cannot be predicted, first.
            self.code.call(None, r#"asm sideeffect "", """#, &[]);
            let is_seen = self.code.label();
            self.code.branch(is_taken, is_seen, passes);
            self.code.place(is_seen);
        }
        let site = note_address(self.code, self.site);
        self.module.fail(self.code, failure, &[args, &[site]].concat());
        self.code.place(passes);
    }
}

fn symbol(op: BinaryOp) -> Value<'static> {
    Scalar::INT.int(op.spelling().as_bytes()[0])
}
