//! Operators and conversions.

use super::Emitter;
use crate::backend::llvm::checks::{Checker, mnemonic, sign_letter};
use crate::backend::llvm::ir::{Label, Scalar, Value, spelled};
use crate::mir::{Check, Expr, ExprId, ExprKind, Site, TypeDef};
use crate::source::Few;
use crate::syntax::operator::BinaryOp::{self, *};

impl<'a> Emitter<'_, 'a> {
    /// Jumps to `yes` if the condition holds, and otherwise to `no`.
    pub(super) fn test(&mut self, condition: ExprId, yes: Label, no: Label) {
        match self.body[condition].kind {
            ExprKind::Not(inner) => self.test(inner, no, yes),
            ExprKind::Binary { op: op @ (And | Or), left, right, .. } => {
                let undecided = self.code.label();
                if op == And {
                    self.test(left, undecided, no)
                } else {
                    self.test(left, yes, undecided)
                }
                self.code.place(undecided);
                self.test(right, yes, no);
            }
            _ => {
                let holds = self.scalar(condition);
                self.code.branch(holds, yes, no);
            }
        }
    }

    pub(super) fn logical(&mut self, id: ExprId) -> Value<'a> {
        let [yes, no, end] = [(); 3].map(|()| self.code.label());
        self.test(id, yes, no);
        for label in [yes, no] {
            self.code.place(label);
            self.code.jump(end);
        }
        self.code.place(end);
        self.code.came_from(yes, no)
    }

    pub(super) fn negate(&mut self, operand: ExprId, check: Check, site: Site) -> Value<'a> {
        let value = self.scalar(operand);
        match (value.ty, check) {
            (Scalar::Float(_), _) => self.code.negate_float(value),
            (ty, Check::Checked) => self.check(Checker::Negate(ty.int_type()), &[value], site),
            (ty, _) => self.code.binary("sub", ty.zero(), value),
        }
    }

    pub(super) fn speculated(&mut self, operation: ExprId, when: ExprId) -> Value<'a> {
        let Expr { kind, site, .. } = self.body[operation];
        let operands = Few::from_iter(self.body.operands_of(operation).chain([when]));
        let values = Few::from_iter(operands.into_iter().map(|operand| self.scalar(operand)));
        let checker = match kind {
            ExprKind::Binary { op, .. } => Checker::ArithmeticIf(op, values[0].ty.int_type()),
            _ => Checker::NegateIf(values[0].ty.int_type()),
        };
        self.check(checker, &values, site)
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        check: Check,
        left: ExprId,
        right: ExprId,
        site: Site,
    ) -> Value<'a> {
        let ty = self.body[left].ty;
        if ty == TypeDef::STR {
            let args = [self.address(left).pointer, self.address(right).pointer];
            let equal = self.runtime(Some(Scalar::Bool), "@crow_bytes_equal", &args);
            return if op == Equal { equal } else { self.code.binary("xor", equal, Scalar::Bool.int(1)) };
        }
        let (left, right) = (self.scalar(left), self.scalar(right));
        match (op, left.ty) {
            _ if op.is_comparison() => self.code.compare(predicate(op, left.ty), left, right),
            (BitAnd, _) => self.code.binary("and", left, right),
            (BitOr, _) => self.code.binary("or", left, right),
            (BitXor, _) => self.code.binary("xor", left, right),
            (ShiftLeft | ShiftRight, _) => self.shift(op, check, left, right, site),
            (_, Scalar::Float(_)) => self.code.binary(("f", mnemonic(op)), left, right),
            (_, Scalar::Pointer) => {
                let mut steps = self.code.resize(right, Scalar::WORD);
                if op == Subtract {
                    steps = self.code.binary("sub", Scalar::WORD.zero(), steps);
                }
                self.code.element(self.types.stored(self.program.element(ty)), left, steps)
            }
            (_, ty) if check == Check::Checked => {
                self.check(Checker::Arithmetic(op, ty.int_type()), &[left, right], site)
            }
            (Divide | Remainder, ty) => self.code.binary((sign_letter(ty), mnemonic(op)), left, right),
            (_, ty) => {
                let promise = if ty.is_signed() { " nsw" } else { " nuw" };
                self.code.binary((mnemonic(op), (check == Check::Safe).then_some(promise)), left, right)
            }
        }
    }

    fn shift(
        &mut self,
        op: BinaryOp,
        check: Check,
        value: Value<'a>,
        count: Value<'a>,
        site: Site,
    ) -> Value<'a> {
        if check == Check::Checked {
            let width = Scalar::INT.int(8 * value.ty.size());
            self.check(Checker::Shift(count.ty.int_type()), &[count, width], site);
        }
        let opcode = match op {
            ShiftLeft => "shl",
            _ if value.ty.is_signed() => "ashr",
            _ => "lshr",
        };
        let count = self.code.resize(count, value.ty);
        self.code.binary(opcode, value, count)
    }

    pub(super) fn convert(&mut self, operand: ExprId, to: Scalar, check: Check, site: Site) -> Value<'a> {
        let value = self.scalar(operand);
        match (value.ty, to) {
            (from, _) if from == to => value,
            (Scalar::Int(from), Scalar::Int(to)) if check == Check::Checked && !to.holds_all(from) => {
                self.check(Checker::Narrow { from, to }, &[value], site)
            }
            (from, Scalar::Bool) => self.code.compare(predicate(NotEqual, from), value, from.zero()),
            (Scalar::Pointer, _) => self.code.cast("ptrtoint", value, to),
            (_, Scalar::Pointer) => self.code.cast("inttoptr", value, to),
            (Scalar::Float(_), Scalar::DOUBLE) => self.code.cast("fpext", value, to),
            (Scalar::Float(_), Scalar::Float(_)) => self.code.cast("fptrunc", value, to),
            (from @ Scalar::Float(_), _) => {
                let intrinsic =
                    format!("@llvm.fpto{}i.sat.{}.f{}", sign_letter(to), spelled(to), 8 * from.size());
                self.runtime(Some(to), &intrinsic, &[value])
            }
            (from, Scalar::Float(_)) => {
                self.code.cast(if from.is_signed() { "sitofp" } else { "uitofp" }, value, to)
            }
            _ => self.code.resize(value, to),
        }
    }
}

/// A NaN differs from everything, and is neither below nor above it.
fn predicate(op: BinaryOp, ty: Scalar) -> &'static str {
    let [float, signed, unsigned] = match op {
        Equal => ["oeq", "eq", "eq"],
        NotEqual => ["une", "ne", "ne"],
        Less => ["olt", "slt", "ult"],
        LessEqual => ["ole", "sle", "ule"],
        Greater => ["ogt", "sgt", "ugt"],
        GreaterEqual => ["oge", "sge", "uge"],
        _ => unreachable!("{op:?} is no comparison"),
    };
    match ty {
        Scalar::Float(_) => float,
        _ if ty.is_signed() => signed,
        _ => unsigned,
    }
}
