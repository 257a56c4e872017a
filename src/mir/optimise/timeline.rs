//! A function laid out as a row of points, with every access to memory at its point.
//!
//! A point is a statement or a condition. Points are numbered as the text stands, except that a loop's step follows
//! its body, so control goes backwards only at the end of a loop. A local that refers to a place is seen through:
//! an access to it is an access to that place.

use std::ops::Range;

use super::calls::Param;
use super::edit::Spot;
use super::effects::Effects;
use super::scan::Open;
use super::{BUDGET, Context};
use crate::graph::Groups;
use crate::mir::place::{Place, Root};
use crate::mir::*;
use crate::source::Id;

pub type PointId = u32;
pub type LoopId = Id<LoopRange>;

#[derive(Default)]
pub struct Timeline {
    /// The last is the function's exit.
    pub points: Vec<Point>,
    /// In the order of their points.
    pub accesses: Vec<Access>,
    /// Indices into `accesses`: of each local, of all globals together, and of the rest.
    by_owner: Groups<u32>,
    /// The indices of those accesses that change something.
    changes_by_owner: Groups<u32>,
    pub(super) is_indexed: bool,
    pub locals: Vec<Scope>,
    pub loops: Vec<LoopRange>,
    /// Each call, after those in its arguments.
    pub calls: Vec<(PointId, ExprId)>,
    /// The effects of the calls and of the uses of pointers, where there are any.
    pub effects: Vec<(PointId, Effects)>,
    pub params: usize,
    pub(super) open: Open,
}

#[derive(Clone, Copy)]
pub struct Point {
    /// Control can go on to the next point.
    pub falls: bool,
    pub jump: Option<PointId>,
    /// Where a statement would stand to run just before this point.
    pub spot: Option<Spot>,
    /// One may be added there.
    pub has_room: bool,
    /// The value or the condition that is evaluated here.
    pub value: Option<ExprId>,
    /// The place that the value is assigned to.
    pub target: Option<ExprId>,
    pub site: Site,
    /// The innermost loop around it.
    pub within: Option<LoopId>,
    pub first_access: u32,
}

/// The part of a loop that repeats.
#[derive(Clone, Copy)]
pub struct LoopRange {
    pub head: PointId,
    pub last: PointId,
    pub outer: Option<LoopId>,
    /// If so, that is at its head.
    pub has_condition: bool,
    pub has_setup: bool,
}

#[derive(Clone, Copy)]
pub struct Scope {
    /// The point of its `Let`; for a parameter, the function's entry.
    pub declared: PointId,
    /// The last point of its block.
    pub end: PointId,
    /// The local itself, or the place that it refers to.
    pub home: Place,
    /// No pass asks who reads a small variable of the source, so those accesses are left out.
    pub(super) is_small: bool,
}

#[derive(Clone, Copy)]
pub struct Access {
    pub point: PointId,
    pub place: Place,
    /// What it is filed under.
    pub(super) owner: u32,
    pub kind: Use,
    /// The place as it is written, or the `Copy` or `Move` around it. A declaration has none.
    pub expr: Option<ExprId>,
    /// It names a local that refers to the place.
    pub aliased: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Reads it, and keeps no share of it.
    Look,
    /// Hands it to something that may make a share of it.
    Lend(Option<Param>),
    /// Takes a slice of it.
    Slice(Taker),
    /// Copies it.
    Take(Taker),
    Move(Taker),
    /// Takes its address, or that of its elements.
    Pin,
    /// Changes it where it is: through a parameter, or by an operation on its storage.
    Change(Option<Param>),
    /// Gives it a new value, after everything else at that point.
    Assign,
    Declare,
}

/// Where a value ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Taker {
    /// It is only borrowed, and then dropped.
    Nobody,
    /// It is returned, or stored.
    Keeper,
    /// Its storage is changed at once.
    Changer,
    Local(LocalId),
    Param(Param),
}

impl Point {
    /// Where a statement may be added to run just before it.
    pub fn room(&self) -> Option<Spot> {
        self.spot.filter(|_| self.has_room)
    }
}

impl Use {
    /// Whether a share of the place may come of it.
    pub fn shares(self) -> bool {
        matches!(self, Use::Lend(_) | Use::Slice(_) | Use::Take(_))
    }

    /// The parameter that is given the place, or a copy of it.
    pub fn param(self) -> Option<Param> {
        match self {
            Use::Lend(param) | Use::Change(param) => param,
            Use::Take(Taker::Param(param)) => Some(param),
            _ => None,
        }
    }

    pub fn changes(self) -> bool {
        matches!(self, Use::Move(_) | Use::Change(_) | Use::Assign)
    }
}

impl Timeline {
    pub fn index(&mut self) {
        if !std::mem::replace(&mut self.is_indexed, true) {
            let all = self.accesses.iter().enumerate();
            self.by_owner.fill(
                self.locals.len() + 2,
                all.map(|(index, access)| (access.owner as usize, index as u32)),
            );
            self.index_changes();
        }
    }

    fn index_changes(&mut self) {
        let changes = self.accesses.iter().enumerate().filter(|(_, access)| access.kind.changes());
        self.changes_by_owner.fill(
            self.locals.len() + 2,
            changes.map(|(index, access)| (access.owner as usize, index as u32)),
        );
    }

    /// Catches up with a pass that has only turned copies into moves.
    pub fn note_moves(&mut self, body: &Body) {
        for access in &mut self.accesses {
            if let (Use::Take(taker), Some(expr)) = (access.kind, access.expr)
                && let ExprKind::Move(_) = body[expr].kind
            {
                access.kind = Use::Move(taker);
            }
        }
        self.index_changes();
    }

    /// Whether a local keeps the value that it starts with.
    pub fn is_constant(&self, body: &Body, local: LocalId) -> bool {
        body[local].passing != Passing::Place && !body[local].escapes && !self.is_changed(local)
    }

    /// The point of a local's `Let`.
    pub fn declaration(&self, local: LocalId) -> &Point {
        self.point(self.locals[local.index()].declared)
    }

    /// The local that is given a value of its own at this point.
    pub fn declared_at(&self, point: PointId) -> Option<LocalId> {
        match self.at(point).last()? {
            &Access { kind: Use::Declare, place: Place { root: Root::Local(local), .. }, .. } => Some(local),
            _ => None,
        }
    }

    /// A parameter has none.
    pub fn initial_value(&self, local: LocalId) -> Option<ExprId> {
        self.declaration(local).value
    }

    pub fn at(&self, point: PointId) -> &[Access] {
        let start =
            |point: usize| self.points.get(point).map_or(self.accesses.len(), |p| p.first_access as usize);
        &self.accesses[start(point as usize)..start(point as usize + 1)]
    }

    pub fn point(&self, point: PointId) -> &Point {
        &self.points[point as usize]
    }

    /// The number that the accesses to a root are filed under.
    pub fn owner(&self, root: Root) -> Option<usize> {
        root.owner(self.locals.len())
    }

    pub fn accesses_of(&self, local: LocalId) -> impl DoubleEndedIterator<Item = &Access> {
        self.accesses_to(Root::Local(local))
    }

    /// For a global, those to the other globals come too.
    pub fn accesses_to(&self, root: Root) -> impl DoubleEndedIterator<Item = &Access> {
        let indices = self.owner(root).map_or(&[][..], |owner| self.by_owner.of(owner));
        indices.iter().map(|&index| &self.accesses[index as usize])
    }

    pub fn is_changed(&self, local: LocalId) -> bool {
        !self.changes_by_owner.of(local.index()).is_empty()
    }

    /// Where a place expression leads.
    pub fn place(&self, body: &Body, expr: ExprId) -> Place {
        body.place(expr, &|local| self.locals[local.index()].home)
    }

    /// Whether a place expression goes by way of a local that refers to another place. Nothing is moved from those.
    pub fn is_aliased(&self, body: &Body, expr: ExprId) -> bool {
        body.named_local(expr).is_some_and(|local| self.locals[local.index()].home.root != Root::Local(local))
    }

    /// The last point at which the value of a local may still be wanted.
    pub fn last_use(&self, local: LocalId) -> PointId {
        let declared = self.locals[local.index()].declared;
        self.accesses_of(local).next_back().map_or(declared, |last| self.held_until(declared, last.point))
    }

    /// A use in a loop is repeated, so what was declared outside the loop is wanted until its end.
    pub fn held_until(&self, declared: PointId, used: PointId) -> PointId {
        self.loops_entered(declared, used).last().map_or(used, |range| range.last)
    }

    /// The loops around `inner` that begin after `outer`, innermost first.
    pub fn loops_entered(&self, outer: PointId, inner: PointId) -> impl Iterator<Item = LoopRange> {
        let range = |id: Option<LoopId>| id.map(|id| self.loops[id.index()]);
        std::iter::successors(range(self.point(inner).within), move |inner| range(inner.outer))
            .take_while(move |range| range.head > outer)
    }

    /// Whether an access at those points overlaps the place and passes the test.
    pub fn any_access(&self, place: Place, points: Range<PointId>, test: impl Fn(&Access) -> bool) -> bool {
        self.search(&self.by_owner, place, points, test)
    }

    /// As [`Self::any_access`], among those that change something.
    pub fn any_change(&self, place: Place, points: Range<PointId>, test: impl Fn(&Access) -> bool) -> bool {
        self.search(&self.changes_by_owner, place, points, test)
    }

    /// The first few changes after a point that overlap the place.
    pub fn changes_after(&self, place: Place, point: PointId) -> impl Iterator<Item = &Access> {
        self.after(&self.changes_by_owner, place, point)
    }

    pub fn accesses_after(&self, place: Place, point: PointId) -> impl Iterator<Item = &Access> {
        self.after(&self.by_owner, place, point)
    }

    fn after<'a>(
        &'a self,
        index: &'a Groups<u32>,
        place: Place,
        point: PointId,
    ) -> impl Iterator<Item = &'a Access> {
        let indices = self.owner(place.root).map_or(&[][..], |owner| index.of(owner));
        let access = |&index: &u32| &self.accesses[index as usize];
        let later = &indices[indices.partition_point(|index| access(index).point <= point)..];
        later.iter().take(BUDGET).map(access).filter(move |access| access.place.overlaps(place))
    }

    /// Backwards from this point, the nearest with room for a `Let` whose local would be in scope here.
    pub fn points_leading_to(&self, point: PointId) -> impl Iterator<Item = PointId> {
        let mut skipped_until = None;
        (1..=point).rev().take(BUDGET).filter(move |&at| {
            let spot = self.point(at).spot;
            skipped_until = skipped_until.or_else(|| spot?.outside()).filter(|&start| Some(start) != spot);
            skipped_until.is_none() && self.point(at).room().is_some()
        })
    }

    /// Whether control cannot come to the second point but through the first.
    pub fn leads_to(&self, first: PointId, second: PointId) -> bool {
        self.points_leading_to(second).find(|&at| at <= first) == Some(first)
    }

    fn search(
        &self,
        index: &Groups<u32>,
        place: Place,
        points: Range<PointId>,
        test: impl Fn(&Access) -> bool,
    ) -> bool {
        let Some(owner) = self.owner(place.root) else { return true };
        let access = |&index: &u32| &self.accesses[index as usize];
        any_within(
            index.of(owner),
            points,
            |index| access(index).point,
            |index| access(index).place.overlaps(place) && test(access(index)),
        )
    }

    pub fn any_effects(&self, points: Range<PointId>, test: impl Fn(Effects) -> bool) -> bool {
        any_within(&self.effects, points, |&(point, _)| point, |&(_, effects)| test(effects))
    }

    /// Whether anything at those points may change the place, by any name.
    pub fn may_change(&self, context: &Context, body: &Body, place: Place, points: Range<PointId>) -> bool {
        self.any_change(place, points.clone(), |_| true)
            || self.may_change_unseen(context, body, place.root, points)
    }

    /// Whether a callee or a pointer may change the root, where no access shows it.
    pub fn may_change_unseen(
        &self,
        context: &Context,
        body: &Body,
        root: Root,
        points: Range<PointId>,
    ) -> bool {
        context.is_exposed(body, root)
            && self.any_effects(points, |effects| context.threatens(body, root, effects))
    }
}

/// Whether one of the sorted items is at those points and passes the test, or they are too many to tell.
pub fn any_within<T>(
    items: &[T],
    points: Range<PointId>,
    point: impl Fn(&T) -> PointId,
    test: impl Fn(&T) -> bool,
) -> bool {
    let first = items.partition_point(|item| point(item) < points.start);
    let within = items[first..].iter().take_while(|item| point(item) < points.end);
    within.enumerate().any(|(seen, item)| seen == BUDGET || test(item))
}
