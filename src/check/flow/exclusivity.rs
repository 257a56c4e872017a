//! A lent place is exclusive. What one body shows is checked here; a loan of a global also depends on what is
//! called meanwhile, and is only noted.

use super::changes::ChangeKind;
use super::place::{Place, Step, Variable};
use super::{Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::symbols::SymbolId;
use crate::types::body::{Case, Condition, ExprId, ExprKind, LocalKind, LoopHead, Pattern, Stmt};
use crate::types::walk::Part;
use crate::types::{Bound, Type, Use};

/// While `call` runs, `place` is held, which is all or part of `global`.
#[derive(Clone)]
pub(super) struct GlobalLoan {
    pub owner: SymbolId,
    pub global: SymbolId,
    pub place: ExprId,
    pub call: ExprId,
    pub uses: Vec<Use>,
    pub hold: LoanKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LoanKind {
    LentTo,
    LentAround,
    /// A guard may read the matched place, but not change it.
    Matched,
    /// A resource is read where it is.
    Borrowed,
    /// Compiled code goes on with the place after an operator, or a key's `hash`, has run.
    Updated,
}

impl GlobalLoan {
    /// The loan during `call`, if `place` is in a global and the call runs any code.
    pub fn of(unit: Unit, place: ExprId, call: ExprId, hold: LoanKind) -> Option<GlobalLoan> {
        let (global, mut uses) = (unit.global_around(place)?, Vec::new());
        unit.uses_of(call, &mut |used| match used {
            Use::Global(_) | Use::Value(..) => {}
            Use::Entry(map) if hold == LoanKind::Updated => {
                let key = unit.model.contents(map).first().copied().filter(|&key| !Type::is_primitive(key));
                uses.extend(
                    key.into_iter().flat_map(|key| [Bound::Hash, Bound::Eq].map(|it| Use::Compare(key, it))),
                );
            }
            _ => uses.push(used),
        });
        (!uses.is_empty()).then_some(GlobalLoan { owner: unit.owner, global, place, call, uses, hold })
    }

    /// The loan of `place`, if it is in a global, which counts only where `value` turns out to be dropped.
    pub fn over_drop(unit: Unit, place: ExprId, value: ExprId, hold: LoanKind) -> Option<GlobalLoan> {
        let ty =
            Some(unit.body[value].ty).filter(|&ty| unit.model.has_resources && !Type::is_primitive(ty))?;
        let (global, uses) = (unit.global_around(place)?, vec![Use::Drop(ty)]);
        Some(GlobalLoan { owner: unit.owner, global, place, call: value, uses, hold })
    }
}

pub(super) fn check<'a>(
    unit: Unit<'a>,
    part: Part<'a>,
    global_loans: &mut Vec<GlobalLoan>,
    found: &mut Vec<Diagnostic>,
) {
    let mut checker = Checker { unit, global_loans, found };
    checker.update(part);
    match part {
        Part::Expr(expr) => checker.call(expr),
        Part::Stmt(Stmt::If(whole)) => {
            whole.branches.iter().for_each(|branch| checker.conditions(&branch.conditions, &branch.body));
        }
        Part::Stmt(Stmt::Loop(looping)) => match &looping.head {
            LoopHead::While { .. }
                if let Some(&(_, source)) = unit.body.cpp_loops.iter().find(|it| it.0 == looping.id) =>
            {
                checker.cpp_loop(source, &looping.body)
            }
            LoopHead::While { conditions, .. } => checker.conditions(conditions, &looping.body),
            LoopHead::Each { source, .. } => checker.region(*source, &[], &looping.body, false),
            _ => {}
        },
        Part::Stmt(Stmt::Match(matching)) => {
            matching.cases.iter().for_each(|case| checker.case(matching.subject, case));
        }
        Part::Stmt(_) => {}
    }
}

struct Checker<'a, 'out> {
    unit: Unit<'a>,
    global_loans: &'out mut Vec<GlobalLoan>,
    found: &'out mut Vec<Diagnostic>,
}

impl<'a> Checker<'a, '_> {
    /// Notes the code that runs while a global is being updated.
    fn update(&mut self, part: Part<'a>) {
        let unit = self.unit;
        let library = unit.model.library;
        if let Part::Stmt(&Stmt::Apply { place, call }) = part
            && unit.place(place).is_some_and(|place| place.is_in_collection())
        {
            self.note(place, call, LoanKind::Updated);
        }
        let Some(change) = library.equal.and_then(|_| unit.change(part)) else { return };
        for whole in std::iter::successors(Some(change.place), |&place| Some(unit.step(place)?.0)) {
            if let ExprKind::Entry { map, .. } = unit.body[whole].kind {
                self.note(map, whole, LoanKind::Updated);
            }
        }
    }

    fn call(&mut self, call: ExprId) {
        let unit = self.unit;
        let (ExprKind::Call { args, .. } | ExprKind::CallValue { args, .. } | ExprKind::Cpp { args, .. }) =
            unit.body[call].kind
        else {
            return;
        };
        let receiver = unit.change(Part::Expr(call)).map(|change| change.place);
        let mut lent = unit.body[args].iter().filter_map(|&arg| unit.body.lent(arg));
        let Some(first) = receiver.or_else(|| lent.next()) else { return };
        let others: Vec<ExprId> = lent.collect();
        let loans = [first].into_iter().chain(others.iter().copied());
        loans.clone().for_each(|place| self.note(place, call, LoanKind::LentTo));
        if others.is_empty() {
            return;
        }
        let places: Vec<(ExprId, Place)> = loans.filter_map(|expr| Some((expr, unit.place(expr)?))).collect();
        // C++ has its own rules for its own values: `mpz_mul(&z, &z, &z)`.
        let may_alias = |expr: ExprId| {
            matches!(unit.body[call].kind, ExprKind::Cpp { .. }) && unit.model.is_imported(unit.body[expr].ty)
        };
        for (index, (second, place)) in places.iter().enumerate() {
            let conflicts = |(first, other): &&(ExprId, Place)| {
                place.overlaps(other) && !(may_alias(*first) && may_alias(*second))
                    || place.shares_map_with(other)
            };
            if let Some((first, other)) = places[..index].iter().find(conflicts) {
                self.found.push(errors::overlapping_loans(unit, *first, *second, place.overlaps(other)));
            }
        }
    }

    /// A change to what C++ walks could leave its iterator dangling.
    fn cpp_loop(&mut self, source: ExprId, body: &'a [Stmt]) {
        let unit = self.unit;
        self.region(source, &[], body, false);
        let Some(walked) = unit.place(source) else { return };
        unit.body.walk_block(body, &mut |part| {
            let change = unit
                .change(part)
                .filter(|change| unit.place(change.place).is_some_and(|it| it.overlaps(&walked)));
            self.found.extend(change.map(|change| errors::changed_while_walked(unit, change.place, source)));
            true
        });
    }

    fn conditions(&mut self, conditions: &[Condition], body: &'a [Stmt]) {
        for (position, condition) in conditions.iter().enumerate() {
            if let Condition::Case(pattern, subject) = condition
                && pattern.binds()
            {
                let later = Vec::from_iter(conditions[position + 1..].iter().map(Condition::tested));
                self.region(*subject, &later, body, true);
            }
        }
    }

    fn case(&mut self, subject: ExprId, case: &'a Case) {
        if let Some(guard) = case.guard {
            self.guard(subject, &case.pattern, guard);
        }
        if case.pattern.binds() {
            self.region(subject, case.guard.as_slice(), &case.body, true);
        }
    }

    fn guard(&mut self, subject: ExprId, pattern: &Pattern, guard: ExprId) {
        let unit = self.unit;
        let (subject, hold) =
            unit.body.lent(subject).map_or((subject, LoanKind::Matched), |lent| (lent, LoanKind::LentAround));
        let matched = unit.place(subject);
        let is_matched = |place: &Place| {
            let is_bound =
                |local| place.variable == Variable::Local(local) && unit.body[local].kind == LocalKind::Place;
            matched.as_ref().is_some_and(|matched| place.overlaps(matched) || place.shares_map_with(matched))
                || pattern.names().into_iter().any(is_bound)
        };
        unit.body.walk_expr(guard, &mut |part| {
            if let Some(change) = unit.change(part)
                && unit.place(change.place).is_some_and(|place| is_matched(&place))
                && unit.whole(change.place).is_some()
            {
                self.found.push(errors::guard_changes(unit, change.place, subject));
            }
            self.note_if_call(subject, part, hold)
        });
    }

    /// If `source` lends a place, checks the code that runs during the loan.
    fn region(&mut self, source: ExprId, guard: &[ExprId], body: &'a [Stmt], is_pattern: bool) {
        let unit = self.unit;
        let Some(lent) = unit.body.lent(source) else { return };
        if is_pattern && unit.is_in_moving_name(lent) {
            return;
        }
        let Some(place) = unit.place(lent) else { return };
        let mut loan = Loan { unit, lent, place, found: self.found };
        walk_case(unit, guard, body, &mut |part| loan.check(part));
        if unit.global_around(lent).is_some() {
            walk_case(unit, guard, body, &mut |part| self.note_if_call(lent, part, LoanKind::LentAround));
        }
    }

    /// Returns whether what is inside `part` runs here, which the body of a function literal does not.
    fn note_if_call(&mut self, place: ExprId, part: Part, hold: LoanKind) -> bool {
        let given_up = match part {
            _ if hold != LoanKind::LentAround => None,
            Part::Stmt(&Stmt::Assign { place: value, .. }) | Part::Expr(value) => Some(value),
            _ => None,
        };
        self.global_loans
            .extend(given_up.and_then(|value| GlobalLoan::over_drop(self.unit, place, value, hold)));
        let Part::Expr(expr) = part else { return true };
        self.note(place, expr, hold);
        !matches!(self.unit.body[expr].kind, ExprKind::Closure(_))
    }

    fn note(&mut self, place: ExprId, call: ExprId, hold: LoanKind) {
        self.global_loans.extend(GlobalLoan::of(self.unit, place, call, hold));
    }
}

/// A place that a loop or a pattern binds through.
struct Loan<'a, 'out> {
    unit: Unit<'a>,
    lent: ExprId,
    place: Place,
    found: &'out mut Vec<Diagnostic>,
}

impl<'a> Loan<'a, '_> {
    /// Returns whether the parts inside `part` have yet to be checked.
    fn check(&mut self, part: Part<'a>) -> bool {
        let unit = self.unit;
        if let Some(change) =
            unit.change(part).filter(|change| !matches!(change.how, ChangeKind::PointedTo | ChangeKind::Ptr))
            && let Some(changed) = unit.place(change.place)
            && changed.shares_map_with(&self.place)
            && !changed.overlaps(&self.place)
        {
            self.found.push(errors::lent_entry_may_move(unit, change.place, self.lent, None));
        }
        let Part::Expr(expr) = part else { return true };
        if let ExprKind::Closure(closure) = unit.body[expr].kind
            && self.place.is_in_collection()
            && unit.body[closure].captures.iter().any(|&local| self.place.variable == Variable::Local(local))
        {
            self.found.push(errors::lent_place_captured(
                unit,
                expr,
                unit.body[closure].span,
                self.lent,
                None,
            ));
            return false;
        }
        let Some(named) = unit.place(expr) else { return true };
        if named.overlaps(&self.place) {
            self.found.push(errors::lent_place_named(unit, expr, self.lent, None));
        }
        self.check_operands(expr);
        false
    }

    /// `a.b[i]` names neither `a` nor `a.b`, but it does read `i`, and any pointer that it goes through.
    fn check_operands(&mut self, mut expr: ExprId) {
        let unit = self.unit;
        while let Some((base, step)) = unit.step(expr) {
            if let ExprKind::Index { index, .. } | ExprKind::Entry { key: index, .. } = unit.body[expr].kind {
                unit.body.walk_expr(index, &mut |part| self.check(part));
            }
            if step == Step::Pointee {
                return unit.body.walk_expr(base, &mut |part| self.check(part));
            }
            expr = base;
        }
    }
}

fn walk_case<'a>(
    unit: Unit<'a>,
    guard: &[ExprId],
    body: &'a [Stmt],
    mut visit: &mut dyn FnMut(Part<'a>) -> bool,
) {
    guard.iter().for_each(|&guard| unit.body.walk_expr(guard, &mut visit));
    unit.body.walk_block(body, &mut visit);
}
