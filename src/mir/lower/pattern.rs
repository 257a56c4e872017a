//! `match` and patterns.
//!
//! The subject stays where it is: each test and each binding repeats the path to it. A guard reads the names of its
//! pattern in place too, so that nothing is copied or unshared until a case has been chosen.

use rustc_hash::FxHashSet;

use super::Lowering;
use super::branch::Arm;
use super::effects::Effects;
use super::nodes::ISIZE;
use super::place::Access;
use crate::mir::{Block, Check, ExprId, StmtKind, Switch, TypeDef, TypeKind};
use crate::syntax::operator::BinaryOp;
use crate::types::body::{Case, Match, Pattern, Unpack};

/// With fewer cases an `if` reads better.
const FEWEST_SWITCH_CASES: usize = 3;
/// A range of more values is not spelled out in a `Switch`.
const WIDEST_SWITCH_RANGE: i128 = 10;

#[derive(Clone, Copy)]
pub(super) struct Subject {
    /// Pinned and checked, to be repeated.
    pub place: ExprId,
    /// It is a temporary, so its parts can be moved out.
    pub is_temporary: bool,
}

impl<'a> Lowering<'a, '_> {
    /// Makes `raw` ready to be looked at several times, with guards in between if `is_guarded`.
    pub(super) fn subject(&mut self, raw: ExprId, access: Access, is_guarded: bool) -> Subject {
        if self.is_resource(raw) {
            return Subject { place: self.locate(raw, true), is_temporary: false };
        }
        let guard_may_change =
            is_guarded && self.effects(raw).conflicts_with(Effects::READS_MEMORY.changing());
        let ty = &self.builder.program[self.ty(raw)];
        // A C++ compiler copies a union of more than one word through the stack.
        let is_wide_union = ty.size > 8 && matches!(ty.kind, TypeKind::Enum(..));
        let is_cheap = !ty.is_worth_lending() && !is_wide_union && !self.is_trivial(raw);
        let is_temporary = !self.kind(raw).is_place() || self.at(raw).spent || guard_may_change || is_cheap;
        if access == Access::Read && is_temporary {
            Subject { place: self.spill_as("subject", raw), is_temporary }
        } else {
            Subject { place: self.locate(raw, is_guarded), is_temporary: false }
        }
    }

    /// The subject, for a last use of one of its parts.
    pub(super) fn take_apart(&mut self, subject: Subject) -> ExprId {
        let whole = self.repeat(subject.place);
        self.draft.nodes[whole.index()].spent = subject.is_temporary;
        whole
    }

    pub(super) fn match_statement(&mut self, Match { subject, cases }: &'a Match) {
        self.site = self.site_of(*subject);
        let (raw, access) = self.lent_or_read(*subject);
        let stored = self.kind(raw).is_place().then(|| self.type_of(*subject));
        let subject = self.subject(raw, access, cases.iter().any(|case| case.guard.is_some()));
        if let Some(ty) = stored {
            self.check_if_from_c(ty, |this| this.repeat(subject.place));
        }
        match self.switch_values(cases, subject.place) {
            Some(values) => self.switch(cases, values, subject),
            None => self.tests(cases, subject),
        }
    }

    fn tests(&mut self, cases: &'a [Case], subject: Subject) {
        let mut arms = Vec::with_capacity(cases.len());
        for (index, case) in cases.iter().enumerate() {
            // The cases cover every value, so the last needs no test.
            let is_certain = index + 1 == cases.len() && case.guard.is_none();
            let (prelude, test) =
                self.capture(|this| if is_certain { None } else { this.case_test(case, subject) });
            arms.push(Arm { prelude, test, body: self.case_body(case, subject) });
            if test.is_none() {
                break;
            }
        }
        let otherwise = self.block(|this| this.emit(StmtKind::Unreachable));
        self.chain(arms, otherwise);
    }

    fn case_test(&mut self, case: &Case, subject: Subject) -> Option<ExprId> {
        let test = self.test(&case.pattern, subject.place);
        let Some(guard) = case.guard else { return test };
        let guarded = |this: &mut Self| {
            this.bind_for_guard(&case.pattern, subject);
            this.expr(guard)
        };
        Some(match test {
            Some(test) => self.logical(BinaryOp::And, test, guarded),
            None => guarded(self),
        })
    }

    pub(super) fn unpack(&mut self, Unpack { pattern, subject, otherwise, .. }: &'a Unpack) {
        self.site = self.site_of(*subject);
        // The subject may be a name for a part of an outer statement's temporary, which stays that statement's.
        let first_own = self.draft.temporaries.len();
        let (raw, access) = self.lent_or_read(*subject);
        let (is_taken, subject) = (self.is_moved(*subject), self.subject(raw, access, false));
        let is_named = is_taken || pattern.names().into_iter().any(|name| self.holds_resource(name));
        let owner = self
            .root_of(subject.place)
            .filter(|root| is_named && self.draft.temporaries[first_own..].contains(root));
        if let Some(otherwise) = otherwise
            && let Some(fits) = self.test(pattern, subject.place)
        {
            let fails = self.not(fits);
            self.when(fails, |this| {
                owner.filter(|_| is_taken).into_iter().for_each(|owner| this.drop_local(owner));
                this.statements(otherwise)
            });
        }
        self.draft.outliving = owner;
        self.bind_names(pattern, subject);
    }

    fn case_body(&mut self, case: &'a Case, subject: Subject) -> Block {
        self.block(|this| {
            this.bind_names(&case.pattern, subject);
            this.statements(&case.body);
        })
    }

    /// Whether `pattern` matches what is in the pinned `place`; nothing if it always does.
    pub(super) fn test(&mut self, pattern: &Pattern, place: ExprId) -> Option<ExprId> {
        match *pattern {
            Pattern::Error | Pattern::Any | Pattern::Bind(_) => None,
            Pattern::Between(least, greatest) => self.is_between(place, least, greatest),
            Pattern::Str(string) => {
                let (value, wanted) =
                    (self.repeat(place), self.string(&self.source.body[string], TypeDef::STR));
                Some(self.safely(BinaryOp::Equal, value, wanted))
            }
            Pattern::Variant { .. } | Pattern::Fields(_) | Pattern::List { .. } => {
                let mut tests = Vec::from_iter(self.has_shape(pattern, place));
                for (position, inner) in
                    (0..).zip(pattern.parts()).filter(|(_, inner)| !inner.takes_anything())
                {
                    let part = self.part_for(pattern, place, position);
                    tests.extend(self.test(inner, part));
                }
                self.join(BinaryOp::And, &tests)
            }
            Pattern::Alternatives(ref patterns) => {
                let tests: Option<Vec<ExprId>> =
                    patterns.iter().map(|pattern| self.test(pattern, place)).collect();
                self.join(BinaryOp::Or, &tests?)
            }
        }
    }

    /// Whether the pinned `place` has the variant or the length that `pattern` asks for.
    fn has_shape(&mut self, pattern: &Pattern, place: ExprId) -> Option<ExprId> {
        match *pattern {
            Pattern::Variant { index, .. } => {
                let whole = self.repeat(place);
                let whole = self.checked_if_from_c(whole);
                Some(self.is_variant(whole, index))
            }
            Pattern::List { ref parts, rest } if matches!(self.shape(self.ty(place)), TypeKind::List(_)) => {
                let (op, count) = match rest {
                    Some(_) => (BinaryOp::GreaterEqual, Some(parts.len() - 1).filter(|&count| count > 0)?),
                    None => (BinaryOp::Equal, parts.len()),
                };
                let length = self.less_than_length(place, 0);
                Some(self.with_int(op, length, count as i128))
            }
            _ => None,
        }
    }

    /// What the part of `pattern` at `position` is matched with, in a `whole` that has its shape.
    pub(super) fn part_for(&mut self, pattern: &Pattern, whole: ExprId, position: u32) -> ExprId {
        match *pattern {
            Pattern::Variant { index, .. } => self.carried(whole, index, position),
            Pattern::List { ref parts, rest } => {
                let index = match rest {
                    Some(rest) if position > rest => {
                        self.less_than_length(whole, parts.len() as u32 - position)
                    }
                    _ => self.int(position.into(), ISIZE),
                };
                self.element(whole, index, Check::Safe)
            }
            _ => self.field(whole, position),
        }
    }

    /// The length of the pinned `sequence`, less `count`.
    pub(super) fn less_than_length(&mut self, sequence: ExprId, count: u32) -> ExprId {
        let sequence = self.repeat(sequence);
        let length = self.length(sequence);
        match self.constant(length) {
            _ if count == 0 => length,
            Some(length) => self.int(length - i128::from(count), ISIZE),
            None => self.with_int(BinaryOp::Subtract, length, count.into()),
        }
    }

    fn is_between(&mut self, place: ExprId, least: i128, greatest: i128) -> Option<ExprId> {
        let Some(int) = self.int_type(self.ty(place)) else {
            let value = self.repeat(place);
            return (least == greatest).then(|| if least == 0 { self.not(value) } else { value });
        };
        let bounds: &[_] = match (least > int.min(), greatest < int.max()) {
            _ if least > greatest => return Some(self.bool(false)),
            _ if least == greatest => &[(BinaryOp::Equal, least)],
            (true, true) => &[(BinaryOp::GreaterEqual, least), (BinaryOp::LessEqual, greatest)],
            (true, false) => &[(BinaryOp::GreaterEqual, least)],
            (false, true) => &[(BinaryOp::LessEqual, greatest)],
            (false, false) => &[],
        };
        let tests = bounds.iter().map(|&(op, bound)| {
            let value = self.repeat(place);
            self.with_int(op, value, bound)
        });
        let tests: Vec<ExprId> = tests.collect();
        self.join(BinaryOp::And, &tests)
    }

    /// Joins tests with `&&` or `||`, in a tree that stays shallow however many there are.
    pub(super) fn join(&mut self, op: BinaryOp, tests: &[ExprId]) -> Option<ExprId> {
        if tests.len() <= 16 {
            return tests.iter().copied().reduce(|left, right| self.safely(op, left, right));
        }
        let (left, right) = tests.split_at(tests.len() / 2);
        let (left, right) = (self.join(op, left)?, self.join(op, right)?);
        Some(self.safely(op, left, right))
    }

    /// The values that choose each case up to a catch-all, if a `Switch` can tell them.
    fn switch_values(&self, cases: &[Case], place: ExprId) -> Option<Vec<Vec<i128>>> {
        let is_discrete =
            matches!(self.shape(self.ty(place)), TypeKind::Int(_) | TypeKind::Char | TypeKind::Enum(..));
        if !is_discrete || cases.len() < FEWEST_SWITCH_CASES || self.is_deep() {
            return None;
        }
        let (mut seen, mut all) = (FxHashSet::default(), Vec::with_capacity(cases.len()));
        for case in cases {
            if case.guard.is_some() {
                return None;
            } else if case.pattern.takes_anything() {
                break;
            }
            let mut values = Vec::new();
            self.add_values(&case.pattern, place, &mut values)?;
            values.retain(|&value| seen.insert(value));
            all.push(values);
        }
        Some(all)
    }

    fn add_values(&self, pattern: &Pattern, place: ExprId, values: &mut Vec<i128>) -> Option<()> {
        match *pattern {
            Pattern::Between(least, greatest) if greatest - least < WIDEST_SWITCH_RANGE => {
                values.extend(least..=greatest);
            }
            Pattern::Variant { index, ref payload } if payload.iter().all(Pattern::takes_anything) => {
                values.push(self.variants(self.ty(place))[index as usize].tag);
            }
            Pattern::Alternatives(ref patterns) => {
                patterns.iter().try_for_each(|pattern| self.add_values(pattern, place, values))?;
            }
            _ => return None,
        }
        Some(())
    }

    fn switch(&mut self, cases: &'a [Case], values: Vec<Vec<i128>>, subject: Subject) {
        let value = self.repeat(subject.place);
        let value = if self.int_type(self.ty(value)).is_some() { value } else { self.tag(value) };
        let catch_all = cases.get(values.len());
        let chosen = values.into_iter().zip(cases).filter(|(values, _)| !values.is_empty());
        let cases = chosen.map(|(values, case)| (values, self.case_body(case, subject))).collect();
        let otherwise = match catch_all {
            Some(case) => self.case_body(case, subject),
            None => self.block(|this| this.emit(StmtKind::Unreachable)),
        };
        let switch = Switch { value: self.noted(value), cases, otherwise };
        self.emit(StmtKind::Switch(Box::new(switch)));
    }
}
