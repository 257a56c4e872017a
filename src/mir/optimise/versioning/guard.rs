//! The condition before a loop, as it is put together.
//!
//! It is computed in 64 bits, from left to right. Each term has a range, given the tests before it, and no term is made
//! whose range is too wide for that type. So nothing in it can overflow.

use crate::mir::optimise::checks::Interval;
use crate::mir::optimise::invariant::Hoister;
use crate::mir::*;
use crate::source::{Arena, Id, arena_of};
use crate::syntax::operator::BinaryOp;
use crate::types::{Bits, IntType};

const WORD: IntType = IntType::I64;
const LENGTH: Ty = TypeDef::int(IntType::Isize);

/// A term plus a constant. The two are added only where that is needed, so that `i - 1` and `i + 1` share their tests.
#[derive(Clone, Copy, PartialEq)]
pub struct Value {
    term: Id<Term>,
    offset: i128,
}

#[derive(Clone)]
struct Term {
    kind: Kind,
    range: Interval,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Zero,
    /// An integer in this place, or the length of the list there.
    Read(ExprId),
    Operation(BinaryOp, Value, Value),
}

#[derive(Clone)]
enum Test {
    /// `left <= right`, where the one is a constant or the other is a length.
    Order(Id<Term>, Value),
    Unshared(ExprId),
}

#[derive(Clone)]
pub struct Guard {
    terms: Arena<Term>,
    tests: Vec<Test>,
    /// While it is closed, it takes no new test of a number.
    pub is_open: bool,
}

impl Value {
    pub const fn constant(value: i128) -> Value {
        Value { term: Id::new(0), offset: value }
    }

    pub fn plus(self, offset: i128) -> Value {
        Value { offset: self.offset + offset, ..self }
    }

    fn as_constant(self) -> Option<i128> {
        (self == Value::constant(self.offset)).then_some(self.offset)
    }
}

impl Guard {
    pub fn new() -> Guard {
        let terms = arena_of([Term { kind: Kind::Zero, range: Interval::point(0) }].into_iter());
        Guard { terms, tests: Vec::new(), is_open: true }
    }

    pub fn size(&self) -> usize {
        self.tests.len()
    }

    fn range(&self, value: Value) -> Interval {
        self.terms[value.term].range.plus(Interval::point(value.offset))
    }

    fn term(&mut self, kind: Kind, range: Interval, is_same: impl Fn(Kind) -> bool) -> Value {
        let known = self.terms.iter().find(|(_, term)| is_same(term.kind)).map(|(id, _)| id);
        Value { term: known.unwrap_or_else(|| self.terms.alloc(Term { kind, range })), offset: 0 }
    }

    /// The number in a place, or the length of the list in it.
    pub fn read(&mut self, hoister: &Hoister, place: ExprId) -> Option<Value> {
        let body = &*hoister.body;
        let range = hoister.context.int(body[place].ty).map_or(Interval::LENGTH, Interval::of);
        let converted = if range.within(Interval::of(WORD)) { range } else { Interval::of(WORD) };
        let is_same = |kind| matches!(kind, Kind::Read(other) if body.same(place, other));
        let value = self.term(Kind::Read(place), converted, is_same);
        // The largest unsigned numbers come out negative.
        self.confine(value, range).map(|()| value)
    }

    /// Of `+`, `-`, `*`, or `/` by a positive constant. Operands that could make it overflow are required to be small.
    pub fn operation(&mut self, op: BinaryOp, mut left: Value, mut right: Value) -> Option<Value> {
        let mut offset = 0;
        if matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
            let (first, second) = (std::mem::take(&mut left.offset), std::mem::take(&mut right.offset));
            offset = if op == BinaryOp::Add { first + second } else { first - second };
        }
        match (op, left.as_constant(), right.as_constant()) {
            (BinaryOp::Multiply, Some(a), Some(b)) => return a.checked_mul(b).map(Value::constant),
            (BinaryOp::Multiply, _, Some(1)) => return Some(left),
            (BinaryOp::Divide, Some(a), Some(b)) => return Some(Value::constant(a / b)),
            (BinaryOp::Add | BinaryOp::Subtract, _, Some(_)) => return Some(left.plus(offset)),
            (BinaryOp::Add, Some(_), _) => return Some(right.plus(offset)),
            _ => {}
        }
        let range = self.result(op, left, right).or_else(|| {
            self.confine(left, Interval::of(IntType::I32))?;
            self.confine(right, Interval::of(IntType::I32))?;
            self.result(op, left, right)
        })?;
        let kind = Kind::Operation(op, left, right);
        Some(self.term(kind, range, |other| other == kind).plus(offset))
    }

    fn result(&self, op: BinaryOp, left: Value, right: Value) -> Option<Interval> {
        let (a, b) = (self.range(left), self.range(right));
        let result = match op {
            BinaryOp::Add => a.plus(b),
            BinaryOp::Subtract => a.plus(b.negated()),
            BinaryOp::Divide => a.quotient(b),
            _ => a.times(b),
        };
        let parts = [a, b, result, Interval::point(left.offset), Interval::point(right.offset)];
        parts.iter().all(|part| part.within(Interval::of(WORD))).then_some(result)
    }

    pub fn confine(&mut self, value: Value, range: Interval) -> Option<()> {
        self.require(Value::constant(range.low), value)?;
        self.require(value, Value::constant(range.high))
    }

    /// Sees to it that `left <= right`, where one is a constant or `right` is a length.
    ///
    /// An earlier test of the same terms is made stricter where it stands. It then evaluates no term that it did not
    /// before, and only a smaller constant is added to a length, so it still cannot overflow.
    pub fn require(&mut self, left: Value, right: Value) -> Option<()> {
        let (left, right) = (left.term, right.plus(-left.offset));
        let (lesser, greater) = (self.terms[left].range, self.range(right));
        let earlier = self.tests.iter_mut().find_map(|test| match test {
            Test::Order(term, limit) if (*term, limit.term) == (left, right.term) => Some(limit),
            _ => None,
        });
        if lesser.high <= greater.low || earlier.as_ref().is_some_and(|limit| limit.offset <= right.offset) {
            return Some(());
        }
        // Against a constant, the offset goes to the constant's side.
        let is_computable = WORD.holds(right.offset.abs())
            && (left == Value::constant(0).term || greater.within(Interval::of(WORD)));
        if !self.is_open || lesser.low > greater.high || !is_computable {
            return None;
        }
        match earlier {
            Some(limit) => *limit = right,
            None => self.tests.push(Test::Order(left, right)),
        }
        self.terms[left].range.high = lesser.high.min(greater.high);
        let range = &mut self.terms[right.term].range;
        range.low = range.low.max(lesser.low - right.offset);
        Some(())
    }

    pub fn require_unshared(&mut self, body: &Body, list: ExprId) {
        if !self.tests.iter().any(|test| matches!(*test, Test::Unshared(other) if body.same(list, other))) {
            self.tests.push(Test::Unshared(list));
        }
    }

    pub fn condition(&self, hoister: &mut Hoister, site: Site) -> ExprId {
        let word = TypeDef::int(if hoister.context.types[LENGTH].size == 8 { IntType::Isize } else { WORD });
        let mut writer = Writer { guard: self, hoister, word, site };
        let tests = Vec::from_iter(self.tests.iter().map(|test| writer.test(test)));
        let all = tests.into_iter().reduce(|left, right| writer.binary(BinaryOp::And, left, right));
        all.unwrap_or_else(|| writer.add(ExprKind::Int(Bits::from_int(1)), TypeDef::BOOL))
    }
}

struct Writer<'w, 'a> {
    guard: &'w Guard,
    hoister: &'w mut Hoister<'a>,
    word: Ty,
    site: Site,
}

impl Writer<'_, '_> {
    fn test(&mut self, test: &Test) -> ExprId {
        let (op, left, right) = match *test {
            Test::Unshared(list) => return self.about_list(StorageOp::IsUnique, list, TypeDef::BOOL),
            Test::Order(term, right) => match (Value { term, offset: 0 }, Value { offset: 0, ..right }) {
                (left, bare) if left == Value::constant(0) => {
                    (BinaryOp::LessEqual, left.plus(-right.offset), bare)
                }
                (left, bare) if right.offset == -1 => (BinaryOp::Less, left, bare),
                (left, _) => (BinaryOp::LessEqual, left, right),
            },
        };
        let (left, right) = (self.value(left), self.value(right));
        self.binary(op, left, right)
    }

    fn value(&mut self, Value { term, offset }: Value) -> ExprId {
        let term = match self.guard.terms[term].kind {
            Kind::Zero => return self.add(ExprKind::Int(Bits::from_int(offset)), self.word),
            Kind::Read(place) => self.read(place),
            Kind::Operation(op, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.binary(op, left, right)
            }
        };
        if offset == 0 {
            return term;
        }
        let (op, amount) = if WORD.holds(-offset) && offset < 0 {
            (BinaryOp::Subtract, -offset)
        } else {
            (BinaryOp::Add, offset)
        };
        let amount = self.value(Value::constant(amount));
        self.binary(op, term, amount)
    }

    fn read(&mut self, place: ExprId) -> ExprId {
        let number = match TypeDef::as_int(self.hoister.body[place].ty) {
            None => self.about_list(StorageOp::Len, place, LENGTH),
            Some(_) => self.hoister.early(place),
        };
        match self.hoister.body[number].ty == self.word {
            true => number,
            false => self.add(ExprKind::Convert(number, Check::Wrapping), self.word),
        }
    }

    fn about_list(&mut self, op: StorageOp, list: ExprId, ty: Ty) -> ExprId {
        let list = self.hoister.early(list);
        let operands = self.hoister.body.operands.add([list]);
        self.add(ExprKind::Storage(op, operands), ty)
    }

    fn binary(&mut self, op: BinaryOp, left: ExprId, right: ExprId) -> ExprId {
        let ty = if op.is_comparison() { TypeDef::BOOL } else { self.hoister.body[left].ty };
        self.add(ExprKind::Binary { op, check: Check::Safe, left, right }, ty)
    }

    fn add(&mut self, kind: ExprKind, ty: Ty) -> ExprId {
        self.hoister.body.exprs.alloc(Expr { kind, ty, site: self.site })
    }
}
