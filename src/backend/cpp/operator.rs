//! Arithmetic, comparisons and conversions: a C++ operator where that means what Crow's does, else the runtime's.

use super::emitter::Emitter;
use super::expression::Precedence;
use crate::mir::{Check, Expr, ExprId, ExprKind, Ty, TypeKind};
use crate::syntax::operator::BinaryOp;
use crate::types::{FloatType, IntType};

fn precedence(op: BinaryOp) -> Precedence {
    use BinaryOp::*;
    match op {
        Multiply | Divide | Remainder | WrappingMultiply => Precedence::Product,
        Add | Subtract | WrappingAdd | WrappingSubtract => Precedence::Sum,
        ShiftLeft | ShiftRight => Precedence::Shift,
        Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual => Precedence::Comparison,
        BitAnd | BitXor | BitOr => Precedence::Bitwise,
        And => Precedence::And,
        Or => Precedence::Or,
    }
}

impl<'p> Emitter<'p> {
    #[inline]
    pub fn int_type(&self, ty: Ty) -> Option<IntType> {
        match self.program[ty].kind {
            TypeKind::Int(int) => Some(int),
            TypeKind::Char => Some(IntType::U8),
            _ => None,
        }
    }

    /// The runtime's function for an operation that C++'s own operator would get wrong.
    pub fn helper_for(&self, op: BinaryOp, check: Check, [left, right]: [ExprId; 2]) -> Option<&'static str> {
        use BinaryOp::*;
        let int = self.int_type(self.body[left].ty)?;
        Some(match (check, op) {
            (Check::Checked, Add) => "add",
            (Check::Checked, Subtract) => "sub",
            (Check::Checked, Multiply) if self.is_small_factor(left) || self.is_small_factor(right) => {
                "mul_small"
            }
            (Check::Checked, Multiply) => "mul",
            (Check::Checked, Divide) => "div",
            (Check::Checked, Remainder) => "rem",
            (Check::Checked, ShiftLeft) => "shift_left",
            (Check::Checked, ShiftRight) => "shift_right",
            _ if wraps_by_itself(int) => return None,
            (_, ShiftLeft) => "wrapping_shift",
            (Check::Wrapping, Add) => "wrapping_add",
            (Check::Wrapping, Subtract) => "wrapping_sub",
            (Check::Wrapping, Multiply) => "wrapping_mul",
            _ => return None,
        })
    }

    /// A processor multiplies by these with additions of addresses, which cannot report an overflow.
    fn is_small_factor(&self, id: ExprId) -> bool {
        matches!(self.body[id].kind, ExprKind::Int(bits) if matches!(bits.unsigned(), 3 | 5 | 9 | 10))
    }

    pub fn binary(
        &mut self,
        op: BinaryOp,
        check: Check,
        [left, right]: [ExprId; 2],
        node: &Expr,
        context: Precedence,
    ) {
        if let Some(helper) = self.helper_for(op, check, [left, right]) {
            self.runtime(helper);
            self.put("(");
            self.expression(left, Precedence::Any);
            self.put(", ");
            self.value(right);
            return if check == Check::Checked { self.last_site(node.site) } else { self.put(")") };
        }
        if let TypeKind::Str = self.program[self.body[left].ty].kind {
            self.put(if op == BinaryOp::NotEqual { "!" } else { "" });
            return self.on_borrowed("equal", &[left, right]);
        }
        if op.is_comparison() || op.is_logical() {
            self.infix(op, left, right, context);
        } else {
            self.promoted(node.ty, context, |this, context| this.infix(op, left, right, context));
        }
    }

    fn infix(&mut self, op: BinaryOp, left: ExprId, right: ExprId, context: Precedence) {
        let own = precedence(op);
        // Operands get the parentheses that compilers suggest, as well as those that the grammar needs.
        let tighter = match own {
            Precedence::Or | Precedence::And => Precedence::Comparison,
            Precedence::Comparison => Precedence::Sum,
            Precedence::Sum => Precedence::Product,
            _ => Precedence::Unary,
        };
        let for_left = match self.body[left].kind {
            ExprKind::Not(_) if !op.is_logical() => Precedence::Postfix,
            _ if matches!(own, Precedence::Sum | Precedence::Product) => own,
            ExprKind::Binary { op: inner, .. } if inner == op && !op.is_comparison() => own,
            _ => tighter,
        };
        self.parenthesised(context > own, |this| {
            let named = this.enum_of_tag(left).filter(|_| op.is_comparison()).zip(this.whole_value(right));
            match named {
                Some(_) => this.tag_or_value(left, for_left),
                None if this.may_be_narrowed(op, left, right)
                    || this.may_lose_zero(op, [left, right], left) =>
                {
                    this.helper_call("opaque", left)
                }
                None if op.is_shift() || this.is_literal(right) => this.expression(left, for_left),
                None => this.operand(left, for_left),
            }
            this.put(" ");
            this.put(op.spelling());
            if op.is_logical() {
                this.space()
            } else {
                this.put(" ")
            }
            match named {
                Some((ty, tag)) => this.enumerator(ty, tag),
                None if this.may_contradict(op, left, right)
                    || this.may_be_narrowed(op, right, left)
                    || this.may_lose_zero(op, [left, right], right) =>
                {
                    this.helper_call("opaque", right)
                }
                None => this.operand(right, tighter),
            }
        });
    }

    /// GCC works on bits in the type that both operands had before they were converted.
    fn may_be_narrowed(&self, op: BinaryOp, operand: ExprId, other: ExprId) -> bool {
        let ExprKind::Convert(inner, _) = self.body[operand].kind else { return false };
        precedence(op) == Precedence::Bitwise
            && self.int_type(self.body[inner].ty).is_some_and(IntType::is_signed)
            && self.int_type(self.body[operand].ty).is_some_and(wraps_by_itself)
            && (self.is_literal(other) || matches!(self.body[other].kind, ExprKind::Convert(..)))
    }

    /// C++ works on small types as `int`, so the result is cast back.
    #[inline]
    pub fn promoted(&mut self, ty: Ty, context: Precedence, operation: impl FnOnce(&mut Self, Precedence)) {
        if self.program[ty].size >= 4 {
            return operation(self, context);
        }
        self.ty(ty);
        self.parenthesised(true, |this| operation(this, Precedence::Any));
    }

    pub fn negation(&mut self, inner: ExprId, check: Check, node: &Expr, context: Precedence) {
        match (self.int_type(node.ty), check) {
            (Some(_), Check::Checked) => {
                self.runtime("negate");
                self.put("(");
                self.expression(inner, Precedence::Any);
                self.last_site(node.site);
            }
            (Some(int), Check::Wrapping) if !wraps_by_itself(int) => {
                self.helper_call("wrapping_negate", inner)
            }
            _ => self.promoted(node.ty, context, |this, context| this.prefixed("-", inner, context)),
        }
    }

    pub fn speculated(&mut self, operation: ExprId, when: ExprId) {
        let Expr { kind, site, .. } = self.body[operation];
        self.runtime(match kind {
            ExprKind::Binary { op: BinaryOp::Add, .. } => "add_if",
            ExprKind::Binary { .. } => "sub_if",
            _ => "negate_if",
        });
        self.put("(");
        self.value(when);
        for operand in self.body.operands_of(operation) {
            self.put(", ");
            self.expression(operand, Precedence::Any);
        }
        self.last_site(site);
    }

    /// Whether C++ converts `from` to `to` unasked, even between braces.
    pub fn is_widening(&self, from: ExprId, to: Ty) -> bool {
        let from = self.body[from].ty;
        match (self.int_type(from), self.int_type(to)) {
            (Some(from), Some(to)) => to.holds_all(from),
            _ => matches!(
                (&self.program[from].kind, &self.program[to].kind),
                (TypeKind::Float(FloatType::F32), TypeKind::Float(_))
            ),
        }
    }

    pub fn conversion(&mut self, inner: ExprId, check: Check, node: &Expr, context: Precedence) {
        let (from, to) = (self.body[inner].ty, node.ty);
        let ints = self.int_type(from).zip(self.int_type(to));
        if from == to || ints.is_some_and(|(from, to)| from == to) {
            return self.expression(inner, context);
        }
        if check == Check::Checked && ints.is_some_and(|(from, to)| !to.holds_all(from)) {
            self.instance("narrow", to);
            self.put("(");
            self.value(inner);
            return self.last_site(node.site);
        }
        let is_address = |ty: Ty| matches!(self.program[ty].kind, TypeKind::Pointer(_) | TypeKind::Code(_));
        if matches!(self.program[from].kind, TypeKind::Float(_)) && self.int_type(to).is_some() {
            self.instance("saturate", to);
        } else if (is_address(from) || is_address(to)) && !matches!(self.program[to].kind, TypeKind::Bool) {
            self.put("reinterpret_cast");
            self.type_argument(to);
        } else {
            return self.cast(inner, to);
        }
        self.enclosed(inner);
    }

    pub fn cast(&mut self, operand: ExprId, to: Ty) {
        // Inside another cast, GCC takes `int(xs[i])` for the declaration of an array, and refuses its size.
        if let ExprKind::Index { .. } | ExprKind::Deref { .. } = self.body[operand].kind {
            self.put("static_cast");
            self.type_argument(to);
        } else {
            self.ty(to);
        }
        self.enclosed(operand);
    }
}

/// Smaller unsigned types become `int`, which may overflow.
fn wraps_by_itself(int: IntType) -> bool {
    !int.is_signed() && int.bits() >= 32
}
