//! What is known about the numbers that a function has computed so far.
//!
//! A fact is about a *value*, which never changes, so no assignment can make it false. What a condition has shown
//! holds only in its branch, and is undone afterwards.

use super::interval::Interval;
use crate::source::Id;

/// A value plus a constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    value: Id<Value>,
    offset: i32,
}

/// What is known about the result of an expression.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub range: Interval,
    pub term: Option<Term>,
}

/// `left + gap <= right`
#[derive(Clone, Copy, Debug)]
pub struct Order {
    pub left: Number,
    pub gap: i32,
    pub right: Number,
}

#[derive(Clone, Copy)]
struct Value {
    range: Interval,
    /// Terms that it does not exceed, newest first.
    limits: [Option<Term>; 3],
}

#[derive(Default)]
pub struct Facts {
    values: Vec<Value>,
    /// Each value that has been narrowed, as it was before.
    undo: Vec<(Id<Value>, Value)>,
}

/// How many limits a proof may follow: `i < j`, `j < n`, `n <= len`.
const PROOF_DEPTH: u32 = 3;

impl Term {
    pub fn plus(self, offset: i128) -> Option<Term> {
        Some(Term { offset: i32::try_from(i128::from(self.offset) + offset).ok()?, ..self })
    }
}

impl Number {
    pub fn within(range: Interval) -> Number {
        Number { range, term: None }
    }

    pub fn constant(value: i128) -> Number {
        Number::within(Interval::point(value))
    }
}

impl Facts {
    pub fn clear(&mut self) {
        self.values.clear();
        self.undo.clear();
    }

    /// A new value, which is at most `limit`.
    pub fn fresh(&mut self, range: Interval, limit: Option<Term>) -> Term {
        self.values.push(Value { range, limits: [limit, None, None] });
        Term { value: Id::new(self.values.len() - 1), offset: 0 }
    }

    pub fn limited(&mut self, range: Interval, limit: Option<Term>) -> Number {
        Number { range, term: limit.map(|limit| self.fresh(range, Some(limit))) }
    }

    /// A term that stands for the number from here on.
    pub fn name(&mut self, number: Number) -> Term {
        let Some(term) = number.term else { return self.fresh(number.range, None) };
        if !self.number(term).range.within(number.range) {
            self.narrow(term, number.range, None);
        }
        term
    }

    pub fn number(&self, term: Term) -> Number {
        let range = self.values[term.value.index()].range.plus(Interval::point(term.offset.into()));
        Number { range, term: Some(term) }
    }

    pub fn proves(&self, Order { left, gap, right }: Order) -> bool {
        left.range.high + i128::from(gap) <= right.range.low
            || left
                .term
                .and_then(|left| left.plus(gap.into()))
                .is_some_and(|left| self.follows(left, right, PROOF_DEPTH))
    }

    fn follows(&self, left: Term, right: Number, depth: u32) -> bool {
        if right.term.is_some_and(|right| left.value == right.value && left.offset <= right.offset)
            || self.number(left).range.high <= right.range.low
        {
            return true;
        }
        let mut limits = self.values[left.value.index()].limits.iter().flatten();
        depth > 0
            && limits.any(|limit| {
                limit.plus(left.offset.into()).is_some_and(|limit| self.follows(limit, right, depth - 1))
            })
    }

    pub fn assume(&mut self, Order { left, gap, right }: Order) {
        let gap = i128::from(gap);
        if let Some(term) = left.term {
            let limit = right.term.and_then(|right| right.plus(-gap - i128::from(term.offset)));
            self.narrow(term, Interval::new(Interval::ANY.low, right.range.high - gap), limit);
        }
        if let Some(term) = right.term {
            self.narrow(term, Interval::new(left.range.low + gap, Interval::ANY.high), None);
        }
    }

    fn narrow(&mut self, term: Term, range: Interval, limit: Option<Term>) {
        let value = &mut self.values[term.value.index()];
        self.undo.push((term.value, *value));
        value.range = range.plus(Interval::point(-i128::from(term.offset))).clamped(value.range);
        if limit.is_some() && !value.limits.contains(&limit) {
            value.limits.rotate_right(1);
            value.limits[0] = limit;
        }
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    pub fn undo_to(&mut self, mark: usize) {
        self.undo[mark..].iter().rev().for_each(|&(id, value)| self.values[id.index()] = value);
        self.undo.truncate(mark);
    }
}
