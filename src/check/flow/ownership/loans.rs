//! Follows the paths through a body: no local is used after it has been moved, and no place changes while it is
//! borrowed.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::roles::Roles;
use super::{Code, errors};
use crate::check::flow::cfg::{Cfg, Event, PointId};
use crate::check::flow::changes::ChangeKind;
use crate::check::flow::exclusivity::{GlobalLoan, LoanKind};
use crate::check::flow::place::{Place, Variable};
use crate::diagnostic::Diagnostic;
use crate::source::Few;
use crate::types::body::{ExprId, ExprKind, LocalId};

/// Gives the operands that are copied after all, since they hold only C++ objects that allow it.
pub(super) fn check(
    code: Code,
    roles: &Roles,
    cfg: &Cfg,
    global_loans: &mut Vec<GlobalLoan>,
    found: &mut Vec<Diagnostic>,
) -> Vec<ExprId> {
    let (body, loans, mut copied) = (code.unit.body, Loans::new(code, roles, cfg), Vec::new());
    let mut note = |operand: ExprId, may_copy: bool, fault: Option<Diagnostic>| match body[operand].kind {
        _ if fault.is_none() => {}
        ExprKind::Closure(it)
            if body[it]
                .captures
                .iter()
                .all(|&it| !code.holds_resource(it) || code.is_copied(body[it].ty)) =>
        {
            copied.push(operand)
        }
        _ if may_copy && code.is_copied(body[operand].ty) => copied.push(operand),
        _ => found.extend(fault),
    };
    for (point, moved, local) in loans.moves() {
        note(moved, true, loans.use_after(point, moved, local));
    }
    for &(operand, user) in &roles.borrowed {
        note(
            operand,
            !matches!(body[user].kind, ExprKind::Cpp { .. }),
            loans.check_operand(operand, user, global_loans),
        );
    }
    for (operand, names) in &roles.views {
        note(*operand, true, loans.check_view(*operand, names, global_loans));
    }
    copied
}

struct Loans<'a> {
    code: Code<'a>,
    roles: &'a Roles,
    cfg: &'a Cfg,
    /// Where each place is read, or function literal made.
    reads: FxHashMap<ExprId, PointId>,
    /// Where each call ends, or loop starts its rounds.
    ends: FxHashMap<ExprId, PointId>,
    declarations: FxHashMap<LocalId, PointId>,
    /// The last point at which each local is used, itself or by a name for a part of it.
    last_uses: FxHashMap<LocalId, PointId>,
    /// The points at which each variable is changed or moved, in order.
    changes: FxHashMap<Variable, Vec<PointId>>,
    /// The operand of which each name is a part.
    viewed: FxHashMap<LocalId, ExprId>,
}

impl<'a> Loans<'a> {
    fn new(code: Code<'a>, roles: &'a Roles, cfg: &'a Cfg) -> Self {
        let viewed =
            roles.views.iter().flat_map(|(operand, names)| names.iter().map(move |&it| (it, *operand)));
        let (reads, ends, declarations, last_uses, changes) = Default::default();
        let mut loans = Loans {
            code,
            roles,
            cfg,
            reads,
            ends,
            declarations,
            last_uses,
            changes,
            viewed: viewed.collect(),
        };
        for (id, point) in cfg.points.iter().enumerate() {
            match point.event {
                _ if point.is_echo => {}
                Event::Read(expr) | Event::Capture(_, expr) => _ = loans.reads.entry(expr).or_insert(id),
                Event::Declare(local) => _ = loans.declarations.entry(local).or_insert(id),
                Event::Run(expr) | Event::NextElement(expr) => _ = loans.ends.insert(expr, id),
                _ => {}
            }
            for local in loans.locals_used(point.event) {
                loans.last_uses.insert(local, id);
            }
            if let Some(place) = loans.changed(point.event).and_then(|changed| code.unit.place(changed)) {
                loans.changes.entry(place.variable).or_default().push(id);
            }
        }
        loans
    }

    /// What a name is a part of, with or without `&`.
    fn around(&self, name: LocalId) -> Option<ExprId> {
        self.viewed.get(&name).copied().or_else(|| self.code.unit.body.lender(name))
    }

    /// The local that `event` names, the one that this is a name for a part of, and so on.
    fn locals_used(&self, event: Event) -> Few<LocalId> {
        let unit = self.code.unit;
        let event = if let Event::NextElement(source) = event { Event::Read(source) } else { event };
        std::iter::successors(event.local(unit), |&name| unit.local_around(self.around(name)?)).collect()
    }

    fn changed(&self, event: Event) -> Option<ExprId> {
        match event {
            Event::Change(place, _) | Event::Assign(place) => Some(place),
            Event::Read(place) => {
                let ownership = &self.roles.ownership;
                Some(place)
                    .filter(|place| ownership.moved.contains(place) && !ownership.copied.contains(place))
            }
            _ => None,
        }
    }

    fn moves(&self) -> impl Iterator<Item = (PointId, ExprId, LocalId)> {
        self.cfg.points.iter().enumerate().filter_map(|(id, point)| {
            let Event::Read(place) = point.event else { return None };
            let ExprKind::Local(local) = self.code.unit.body[self.changed(point.event)?].kind else {
                return None;
            };
            Some((id, place, local))
        })
    }

    /// The points that may come after `start` and still lead to `last`.
    fn around_loops(&self, start: PointId, last: PointId, declared: PointId) -> Range<PointId> {
        // A loop comes after those inside it.
        let repeated = self.cfg.loops.iter().rfind(|range| range.start > declared && range.contains(&start));
        repeated.map_or(start..last + 1, |range| range.start..range.end.max(last + 1))
    }

    fn use_after(&self, start: PointId, moved: ExprId, local: LocalId) -> Option<Diagnostic> {
        let (unit, points, mut used) = (self.code.unit, &self.cfg.points, None::<PointId>);
        // An echo has lost its branches, and what it does within itself is checked where its code stands.
        let own_echo = start + 1..start + points[start..].iter().take_while(|point| point.is_echo).count();
        let declared = self.declarations.get(&local).copied().unwrap_or(0);
        let alive = self.around_loops(start, self.last_uses[&local].max(start), declared);
        self.cfg.search([start], alive, |point| {
            match points[point].event {
                Event::Declare(declared) => return declared != local,
                Event::Hold(held) if held == moved => return true,
                event if event.local(unit) != Some(local) || own_echo.contains(&point) => return true,
                Event::Assign(place) if matches!(unit.body[place].kind, ExprKind::Local(_)) => {
                    return points[point].is_echo;
                }
                _ if points[point].is_echo && self.follows_assignment(point, local) => {}
                _ => used = Some(used.map_or(point, |earlier| earlier.min(point))),
            }
            false
        });
        let (taker, used) = (self.roles.takers.get(&moved).copied(), used?);
        let is_repeated = used <= start && !points[used].is_echo;
        Some(errors::used_after_move(self.code, moved, taker, self.expr_at(used)?, is_repeated))
    }

    /// Whether the deferred code that `echo` is part of has assigned all of `local` on every path to it.
    fn follows_assignment(&self, echo: PointId, local: LocalId) -> bool {
        let (unit, points) = (self.code.unit, &self.cfg.points);
        let original = |echo: PointId| {
            points[..echo].iter().rposition(|it| !it.is_echo && it.event == points[echo].event)
        };
        let assigns = |&point: &PointId| matches!(points[point].event, Event::Assign(place) if matches!(unit.body[place].kind, ExprKind::Local(it) if it == local));
        let Some(used) = original(echo) else { return false };
        let earlier = (0..echo).rev().take_while(|&point| points[point].is_echo);
        earlier.filter(assigns).filter_map(original).any(|assigned| {
            let mut targets = points[..assigned].iter().flat_map(|point| &point.next);
            !targets.any(|&target| (assigned + 1..=used).contains(&(target as PointId)))
        })
    }

    fn expr_at(&self, point: PointId) -> Option<ExprId> {
        match self.cfg.points[point].event {
            Event::Capture(_, expr) | Event::NextElement(expr) => Some(expr),
            event => event.place(),
        }
    }

    /// `operand`, and each place of which it is a part by another name.
    fn places(&self, operand: ExprId) -> impl Iterator<Item = ExprId> {
        std::iter::successors(Some(operand), |&place| self.around(self.code.unit.local_around(place)?))
    }

    /// The points `during` which `place` is changed, each with the expression that does it.
    fn changes_of(&self, place: Place, during: Range<PointId>) -> impl Iterator<Item = (PointId, ExprId)> {
        let all = self.changes.get(&place.variable).map_or(&[][..], Vec::as_slice);
        let later = all[all.partition_point(|&point| point <= during.start)..].iter();
        later.take_while(move |&&point| point < during.end).filter_map(move |&point| {
            let changed = self.changed(self.cfg.points[point].event)?;
            let other = self.code.unit.place(changed)?;
            (other.overlaps(&place) || other.shares_map_with(&place)).then_some((point, changed))
        })
    }

    fn lend_global(&self, operand: ExprId, during: Range<PointId>, global_loans: &mut Vec<GlobalLoan>) {
        let (unit, depth) = (self.code.unit, self.cfg.points[during.start].depth);
        for place in self.places(operand).filter(|&place| unit.global_around(place).is_some()) {
            for id in during.clone().filter(|&id| self.cfg.points[id].depth == depth) {
                let event = self.cfg.points[id].event;
                if let Event::Run(call) = event {
                    global_loans.extend(GlobalLoan::of(unit, place, call, LoanKind::Borrowed));
                }
                // What the last point gives outlives the loan.
                if let Some(value) = self.dropped_after(event).filter(|_| id + 1 < during.end) {
                    global_loans.extend(GlobalLoan::over_drop(unit, place, value, LoanKind::Borrowed));
                }
            }
        }
    }

    /// The resource that `event` replaces, or makes or moves without handing it on.
    fn dropped_after(&self, event: Event) -> Option<ExprId> {
        let value = match event {
            Event::Run(value) if !self.code.unit.is_place(value) => value,
            Event::Assign(_) | Event::Read(_) => self.changed(event)?,
            _ => return None,
        };
        (self.code.is_resource(value) && !self.roles.handed_on.contains(&value)).then_some(value)
    }

    fn check_operand(
        &self,
        operand: ExprId,
        user: ExprId,
        global_loans: &mut Vec<GlobalLoan>,
    ) -> Option<Diagnostic> {
        let (code, unit) = (self.code, self.code.unit);
        let during = *self.reads.get(&operand)?..*self.ends.get(&user)? + 1;
        let (mut places, mut wholes) = (Few::from_elem(operand, 1), Vec::new());
        if let ExprKind::Closure(literal) = unit.body[operand].kind {
            let named = unit.body[literal].captures.iter().filter(|&&local| code.holds_resource(local));
            places = named.clone().filter_map(|&local| self.around(local)).collect();
            wholes.extend(named.map(|&local| Place::whole(Variable::Local(local))));
        }
        places.iter().for_each(|&place| self.lend_global(place, during.clone(), global_loans));
        let parts = places.into_iter().flat_map(|it| self.places(it)).filter_map(|place| unit.place(place));
        let depth = self.cfg.points[during.start].depth;
        let is_harmless = |point: PointId| match (unit.body[user].kind, self.cfg.points[point].event) {
            // C++ is given the object, which stays where it is however it changes.
            (ExprKind::Cpp { .. }, Event::Change(place, _)) => unit.model.is_object(code.type_of(place)),
            // `a += b` stores after the call. Only finding an entry of a map may move the others before it.
            (ExprKind::Call { args, .. }, Event::Change(place, ChangeKind::Assigned)) => {
                unit.body[args][0] == place
                    && !self.roles.ownership.moved.contains(&place)
                    && unit.place(place).is_some_and(|place| !place.is_in_map())
            }
            _ => false,
        };
        let (_, changed) = (wholes.into_iter().chain(parts))
            .flat_map(|place| self.changes_of(place, during.clone()))
            .find(|&(point, _)| self.cfg.points[point].depth == depth && !is_harmless(point))?;
        Some(errors::changed_while_borrowed(
            code,
            changed,
            self.roles.ownership.moved.contains(&changed),
            operand,
            None,
        ))
    }

    fn check_view(
        &self,
        operand: ExprId,
        names: &[LocalId],
        global_loans: &mut Vec<GlobalLoan>,
    ) -> Option<Diagnostic> {
        let (unit, points) = (self.code.unit, &self.cfg.points);
        let (start, rounds) = (*self.reads.get(&operand)?, self.ends.get(&operand).copied());
        let last = names.iter().filter_map(|name| self.last_uses.get(name).copied()).chain(rounds).max()?;
        let during = start..self.around_loops(last, last, start).end;
        self.lend_global(operand, during.clone(), global_loans);
        let places = self.places(operand).filter_map(|place| unit.place(place));
        places.flat_map(|place| self.changes_of(place, during.clone())).find_map(|(point, changed)| {
            let mut needed = None;
            self.cfg.search([point], during.start + 1..during.end, |next| {
                let is_named = self.locals_used(points[next].event).iter().any(|local| names.contains(local));
                let is_needed = is_named || points[next].event == Event::NextElement(operand);
                needed = needed.or(is_needed.then_some(next));
                !is_needed
            });
            let (needed, is_moved) = (self.expr_at(needed?), self.roles.ownership.moved.contains(&changed));
            Some(errors::changed_while_borrowed(self.code, changed, is_moved, operand, needed))
        })
    }
}
