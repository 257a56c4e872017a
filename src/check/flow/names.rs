//! `var name = &place` lends the place up to the last use of the name, and `name = &part` moves the name.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cfg::{Cfg, Event, PointId};
use super::changes::ChangeKind;
use super::exclusivity::{GlobalLoan, LoanKind};
use super::place::{Place, Variable};
use super::{Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::types::body::{ExprId, ExprKind, LocalId, Stmt};
use crate::types::walk::Part;

pub(super) fn check(unit: Unit, global_loans: &mut Vec<GlobalLoan>, found: &mut Vec<Diagnostic>) {
    let cfg = Cfg::of(unit, &FxHashSet::default());
    let names = Names::new(unit, &cfg);
    let mut conflicts = Vec::new();
    unit.body.scan(|part| match part {
        Part::Stmt(&Stmt::Let(name, value)) if let Some(place) = unit.body.lent(value) => {
            conflicts.extend(names.check_loan(name, place, global_loans));
        }
        Part::Stmt(&Stmt::Redirect { name, place }) => found.extend(check_is_part(unit, name, place)),
        _ => {}
    });
    // Of two errors at one place the first is shown, and a name that moves too far is the cause.
    found.append(&mut conflicts);
    for (place, range) in cfg.patterns.iter().filter(|(place, _)| unit.is_in_moving_name(*place)) {
        names.check_pattern(*place, range.clone(), found);
    }
}

impl Unit<'_> {
    /// A pattern that binds through such a place is checked here, since its loan ends when the name moves.
    pub(super) fn is_in_moving_name(self, place: ExprId) -> bool {
        !self.body.redirected.is_empty()
            && self.local_around(place).is_some_and(|local| self.body.redirected.contains(&local))
    }
}

fn check_is_part(unit: Unit, name: ExprId, lend: ExprId) -> Option<Diagnostic> {
    let (moved, place) = (unit.local_around(name)?, unit.body.lent(lend)?);
    let is_part = unit.local_around(place).is_some_and(|local| unit.lenders_of(local).any(|it| it == moved));
    (!is_part).then(|| errors::name_leaves_its_place(unit, name, place))
}

struct Names<'a> {
    unit: Unit<'a>,
    cfg: &'a Cfg,
    /// For each local that is bound through `&`: where it is declared, and last needed by itself or by what it lends.
    lives: FxHashMap<LocalId, (PointId, PointId)>,
    /// The points at which each variable is used, in order.
    uses: FxHashMap<Variable, Vec<PointId>>,
}

impl<'a> Names<'a> {
    fn new(unit: Unit<'a>, cfg: &'a Cfg) -> Self {
        let mut names = Names { unit, cfg, lives: FxHashMap::default(), uses: FxHashMap::default() };
        for (id, point) in cfg.points.iter().enumerate().filter(|(_, point)| !point.is_echo) {
            if let Event::Declare(local) = point.event {
                names.lives.extend(unit.body.lender(local).map(|_| (local, (id, id))));
            } else if let Some(local) = point.event.local(unit) {
                names.uses.entry(Variable::Local(local)).or_default().push(id);
                unit.lenders_of(local)
                    .for_each(|name| _ = names.lives.entry(name).and_modify(|life| life.1 = id));
            } else if let Some(place) = point.event.place().and_then(|place| unit.place(place)) {
                names.uses.entry(place.variable).or_default().push(id);
            }
        }
        names
    }

    fn check_loan(
        &self,
        name: LocalId,
        lent: ExprId,
        global_loans: &mut Vec<GlobalLoan>,
    ) -> Option<Diagnostic> {
        let (unit, points) = (self.unit, &self.cfg.points);
        let (&(declared, last), place) = (self.lives.get(&name)?, unit.place(lent)?);
        // A loop comes after those inside it.
        let repeated = self.cfg.loops.iter().rfind(|range| range.start > declared && range.contains(&last));
        let end = repeated.map_or(last, |range| range.end);
        if unit.global_around(lent).is_some() {
            let own =
                points[declared..end].iter().filter(|it| !it.is_echo && it.depth == points[declared].depth);
            for point in own {
                if let Event::Run(call) = point.event {
                    global_loans.extend(GlobalLoan::of(unit, lent, call, LoanKind::LentAround));
                }
                if let Event::Run(value) | Event::Assign(value) | Event::Read(value) = point.event {
                    global_loans.extend(GlobalLoan::over_drop(unit, lent, value, LoanKind::LentAround));
                }
            }
        }
        let needed = match points[last].event {
            Event::Capture(_, literal) => Some(literal),
            event => event.place(),
        };
        let uses = self.uses.get(&place.variable)?;
        let during =
            uses[uses.partition_point(|&point| point <= declared)..].iter().take_while(|&&point| point < end);
        during.into_iter().find_map(|&point| self.conflict(points[point].event, lent, &place, needed))
    }

    /// What is wrong with `event` while `place` is lent, which the expression `needed` still relies on.
    fn conflict(
        &self,
        event: Event,
        lent: ExprId,
        place: &Place,
        needed: Option<ExprId>,
    ) -> Option<Diagnostic> {
        let unit = self.unit;
        if let Event::Capture(local, literal) = event {
            let ExprKind::Closure(closure) = unit.body[literal].kind else { return None };
            let copies_it = place.variable == Variable::Local(local) && place.is_in_collection();
            return copies_it
                .then(|| errors::lent_place_captured(unit, literal, unit.body[closure].span, lent, needed));
        }
        let used = event.place().filter(|_| !matches!(event, Event::Hold(_)))?;
        let other = unit.place(used)?;
        let may_insert =
            !matches!(event, Event::Read(_) | Event::Change(_, ChangeKind::PointedTo | ChangeKind::Ptr));
        if other.overlaps(place) {
            Some(errors::lent_place_named(unit, used, lent, needed))
        } else {
            (may_insert && other.shares_map_with(place))
                .then(|| errors::lent_entry_may_move(unit, used, lent, needed))
        }
    }

    /// Until the name around `lent` moves, the place is lent to the pattern. Afterwards the pattern's names are void.
    fn check_pattern(&self, lent: ExprId, range: Range<PointId>, found: &mut Vec<Diagnostic>) {
        let (unit, points) = (self.unit, &self.cfg.points);
        let (Some(place), Some(name)) = (unit.place(lent), unit.local_around(lent)) else { return };
        let mut moves = Vec::new();
        self.cfg.search([range.start], range.clone(), |point| {
            if let Event::Redirect(moved, to) = points[point].event
                && unit.local_around(moved) == Some(name)
            {
                moves.push((point, to));
                return false;
            }
            found.extend(self.conflict(points[point].event, lent, &place, None));
            true
        });
        // No path leads into a function literal.
        let captured = points[range.clone()].iter().filter(|point| point.depth > points[range.start].depth);
        found.extend(
            captured
                .filter(|_| moves.is_empty())
                .filter_map(|it| self.conflict(it.event, lent, &place, None)),
        );
        let is_of_pattern = |local| unit.lenders_of(local).any(|it| unit.body.lender(it) == Some(lent));
        for (start, to) in moves {
            self.cfg.search([start], range.clone(), |point| {
                let event = points[point].event;
                let used = if let Event::Capture(_, literal) = event { Some(literal) } else { event.place() };
                let stale = used.filter(|_| event.local(unit).is_some_and(is_of_pattern));
                found.extend(stale.map(|used| errors::name_used_after_move(unit, used, to)));
                stale.is_none()
            });
        }
    }
}
