//! Works out what an expression can give, and marks as safe the operations in it that cannot fail.

use super::Prover;
use super::facts::{Number, Order, Term};
use super::interval::Interval;
use super::variables::VariableId;
use crate::mir::place::{Place, Root};
use crate::mir::*;
use crate::source::Run;
use crate::syntax::operator::BinaryOp;

impl Prover<'_> {
    /// For a list or a string, the result is about its length.
    #[inline(always)]
    pub(super) fn evaluate(&mut self, expr: ExprId) -> Number {
        match self.body[expr].kind {
            ExprKind::Int(_) => Number::constant(self.body.constant(expr).unwrap_or(0)),
            ExprKind::Local(local) if let Some(term) = self.scratch.variables.value_of(local) => {
                self.scratch.facts.number(term)
            }
            ExprKind::Binary { op, check, left, right } if self.is_integer(self.body[expr].ty) => {
                self.arithmetic(expr, op, check, left, right)
            }
            _ => self.evaluate_other(expr),
        }
    }

    fn evaluate_other(&mut self, expr: ExprId) -> Number {
        let Expr { kind, ty, .. } = self.body[expr];
        let known = match kind {
            ExprKind::Local(_) | ExprKind::Global(_) => self.read(expr),
            ExprKind::Field { base, .. } | ExprKind::Payload { base, .. } => {
                self.pass_over(base);
                self.read(expr)
            }
            ExprKind::Str(text) if ty == TypeDef::STR => {
                Some(Number::constant(self.context.facts.lengths[text.index()] as i128))
            }
            ExprKind::Copy(place) | ExprKind::Unique(place) => return self.evaluate(place),
            ExprKind::Binary { op, .. } if op.is_logical() => {
                let mark = self.scratch.outcomes.len();
                self.test(expr);
                self.scratch.outcomes.truncate(mark);
                None
            }
            ExprKind::Binary { left, right, .. } => {
                self.pass_over(left);
                self.pass_over(right);
                None
            }
            ExprKind::Negate(operand, check) => {
                let range = self.evaluate(operand).range.negated();
                self.is_integer(ty).then(|| self.fit(expr, check, Number::within(range)))
            }
            ExprKind::Convert(operand, check) => {
                let number = self.evaluate(operand);
                let check = if check == Check::Checked { check } else { Check::Wrapping };
                (self.is_integer(ty) && self.is_integer(self.body[operand].ty))
                    .then(|| self.fit(expr, check, number))
            }
            ExprKind::Index { base, index, check } => {
                let (index, length) = (self.evaluate(index), self.evaluate(base));
                self.require(expr, check, &[(Number::constant(0), 0, index), (index, 1, length)]);
                None
            }
            _ => self.operation(expr),
        };
        known.unwrap_or_else(|| Number::within(self.range_of(ty)))
    }

    /// Evaluates an operand whose value is of no interest.
    #[inline]
    pub(super) fn pass_over(&mut self, mut expr: ExprId) {
        use ExprKind::*;
        loop {
            expr = match self.body[expr].kind {
                Local(_) | Global(_) | Int(_) | Float(_) | Str(_) | Zero => return,
                Field { base, .. } | Payload { base, .. } | Unbox(base) | Copy(base) | Tag(base) => base,
                _ => break,
            };
        }
        self.evaluate(expr);
    }

    /// The nodes that may change something.
    fn operation(&mut self, expr: ExprId) -> Option<Number> {
        let Expr { kind, ty, .. } = self.body[expr];
        let known = match kind {
            ExprKind::Storage(op, args) => self.storage(expr, op, args),
            ExprKind::Move(place) => Some(self.evaluate(place)),
            ExprKind::Zero if self.is_tracked(ty) => Some(Number::constant(0)),
            _ => {
                self.for_each_operand(expr, Self::pass_over);
                let ExprKind::Aggregate(parts) = kind else { return self.after(expr, None) };
                self.is_tracked(ty).then(|| Number::constant(parts.len() as i128))
            }
        };
        self.after(expr, known)
    }

    fn after(&mut self, expr: ExprId, known: Option<Number>) -> Option<Number> {
        let first = self.scratch.writes.len();
        self.lister().note_writes(expr);
        if self.scratch.writes.len() > first {
            self.forget(first..self.scratch.writes.len());
        }
        known
    }

    fn storage(&mut self, expr: ExprId, op: StorageOp, args: Run<ExprId>) -> Option<Number> {
        let mut operands = [Number::constant(0); 3];
        for (index, operand) in operands.iter_mut().enumerate().take(args.len()) {
            *operand = self.evaluate(self.body[args][index]);
        }
        let [first, second, third] = operands;
        match op {
            StorageOp::Len => Some(first),
            StorageOp::Repeat => Some(Number { range: second.range.clamped(Interval::LENGTH), ..second }),
            StorageOp::Slice(check) => {
                let end = if args.len() == 3 { third } else { first };
                self.require(
                    expr,
                    check,
                    &[(Number::constant(0), 0, second), (second, 0, end), (end, 0, first)],
                );
                None
            }
            _ => None,
        }
    }

    /// Drops a check whose conditions are proved. Otherwise they hold once it has passed.
    fn require(&mut self, expr: ExprId, check: Check, conditions: &[(Number, i32, Number)]) {
        if check == Check::Checked {
            let orders = conditions.iter().map(|&(left, gap, right)| Order { left, gap, right });
            if orders.clone().all(|order| self.scratch.facts.proves(order)) {
                self.body.mark_safe(expr);
            } else {
                self.scratch.passed.extend(orders);
            }
        }
    }

    fn arithmetic(
        &mut self,
        expr: ExprId,
        op: BinaryOp,
        check: Check,
        left: ExprId,
        right: ExprId,
    ) -> Number {
        use BinaryOp::*;
        let (left, right) = (self.evaluate(left), self.evaluate(right));
        let whole = self.range_of(self.body[expr].ty);
        let (a, b) = (left.range, right.range);
        let (is_safe, range, limit) = match op {
            Add => {
                let term = self.sum(left, b).or_else(|| self.sum(right, a));
                return self.fit(expr, check, Number { range: a.plus(b), term });
            }
            Subtract => {
                let difference = self.difference(left, right);
                return self.fit(expr, check, difference);
            }
            Multiply => return self.fit(expr, check, Number::within(a.times(b))),
            Divide | Remainder => {
                let is_safe = !(b.holds(0) || b.holds(-1) && a.holds(whole.low));
                match op {
                    Divide => (is_safe, a.quotient(b), left.term.filter(|_| a.low >= 0)),
                    _ => (
                        is_safe,
                        a.remainder(b),
                        right.term.filter(|_| b.low >= 0).and_then(|term| term.plus(-1)),
                    ),
                }
            }
            ShiftLeft | ShiftRight => {
                let bits = (whole.high - whole.low).count_ones();
                let is_safe = b.within(Interval::new(0, i128::from(bits) - 1));
                match op {
                    ShiftLeft => (is_safe, a.shifted_left(b), None),
                    _ => (is_safe, a.shifted_right(b), left.term.filter(|_| a.low >= 0)),
                }
            }
            BitAnd => (false, a.bit_and(b), right.term.filter(|_| b.low >= 0)),
            _ => (false, a.bit_or(b), None),
        };
        if is_safe && check == Check::Checked {
            self.body.mark_safe(expr);
        }
        self.scratch.facts.limited(if range.within(whole) { range } else { whole }, limit)
    }

    fn sum(&self, number: Number, constant: Interval) -> Option<Term> {
        number.term?.plus(constant.constant()?)
    }

    fn difference(&mut self, left: Number, right: Number) -> Number {
        let mut range = left.range.plus(right.range.negated());
        if right.range.constant().is_some() {
            return Number { range, term: self.sum(left, right.range.negated()) };
        }
        let facts = &mut self.scratch.facts;
        let least = [1, 0].into_iter().find(|&gap| facts.proves(Order { left: right, gap, right: left }));
        range.low = range.low.max(least.map_or(range.low, i128::from)).min(range.high);
        facts.limited(range, left.term.and_then(|term| term.plus(-right.range.low)))
    }

    /// The result of an operation whose exact result is `exact`.
    #[inline(always)]
    fn fit(&mut self, expr: ExprId, check: Check, exact: Number) -> Number {
        let whole = self.range_of(self.body[expr].ty);
        match (exact.range.within(whole), check) {
            (true, Check::Checked) => self.body.mark_safe(expr),
            (false, Check::Wrapping) => return Number::within(whole),
            _ => {}
        }
        Number { range: exact.range.clamped(whole), ..exact }
    }

    fn read(&mut self, expr: ExprId) -> Option<Number> {
        let ty = self.body[expr].ty;
        let id = self.variable_at(expr)?;
        let term = self.scratch.variables.get(id).value.unwrap_or_else(|| {
            let term = self.scratch.facts.fresh(self.range_of(ty), None);
            self.scratch.variables.set(id, Some(term));
            term
        });
        Some(self.scratch.facts.number(term))
    }

    pub(super) fn store(&mut self, variable: VariableId, number: Number) {
        let term = self.scratch.facts.name(number);
        self.scratch.variables.set(variable, Some(term));
    }

    /// The variable that a place expression is, if it is one.
    pub(super) fn variable_at(&mut self, expr: ExprId) -> Option<VariableId> {
        match self.body[expr] {
            Expr { kind: ExprKind::Local(local), .. } => self.variable_named(local),
            Expr { ty, .. } if !self.is_tracked(ty) => None,
            Expr { ty, .. } => {
                self.variable(self.body.place(expr, &|local| self.scratch.homes[local.index()]), ty)
            }
        }
    }

    pub(super) fn variable_named(&mut self, local: LocalId) -> Option<VariableId> {
        self.scratch.variables.named[local.index()].or_else(|| {
            let found = self.variable(self.scratch.homes[local.index()], self.body[local].ty);
            self.scratch.variables.named[local.index()] = found;
            found
        })
    }

    fn variable(&mut self, place: Place, ty: Ty) -> Option<VariableId> {
        let is_exposed = match place.root {
            _ if !place.path.is_exact() || !self.is_tracked(ty) => return None,
            Root::Local(local) if !self.body[local].escapes => self.body[local].passing == Passing::Place,
            Root::Global(global) => self.context.facts.globals[global.index()].changes == Changes::Freely,
            _ => return None,
        };
        self.scratch.variables.at(place, ty, is_exposed)
    }

    pub(super) fn for_each_operand(&mut self, expr: ExprId, mut visit: impl FnMut(&mut Self, ExprId)) {
        for position in 0.. {
            let Some(operand) = self.body.operand(expr, position) else { break };
            visit(self, operand);
        }
    }
}
