//! Empties a local after its last use, where its share would otherwise make a later change copy the storage.
//!
//! ```text
//! let tail = xs[1..]
//! print(tail)
//! tail = zero          // added
//! xs.push(0)
//! ```
//!
//! Emptying a dead local is always right. The rest only guesses where it pays, to keep the output free of clutter.

use std::ops::Range;

use super::edit::Edits;
use super::liveness::{BATCH, Liveness, Slot};
use super::moves::Mover;
use super::parts::Parts;
use super::timeline::{Access, PointId, Taker, Timeline, Use};
use super::{BUDGET, Context};
use crate::mir::place::{Path, Place, Root};
use crate::mir::*;

/// How many points ahead a return or an assignment is looked for.
const LOOKAHEAD: usize = 16;

/// A struct with more fields is released only as a whole.
const MOST_FIELDS: usize = 16;

pub fn release_early(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    if !body.locals.iter().any(|(_, local)| is_ours(context, local)) {
        return false;
    }
    let sharing = Sharing::new(context, body, timeline);
    if sharing.changes.is_empty() {
        return false;
    }
    if !read_before_changes(&sharing, body) {
        return release(&sharing, body);
    }
    timeline.scan(context, body, timeline.params);
    release(&Sharing::new(context, body, timeline), body);
    true
}

/// Shortens the use of each local that is still needed where it hinders a change.
fn read_before_changes(sharing: &Sharing, body: &mut Body) -> bool {
    let Sharing { context, timeline, .. } = *sharing;
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let (mut parts, mut last_uses) = (Parts::default(), Vec::new());
    for local in (0..timeline.locals.len()).map(LocalId::new) {
        let (about, last_use) = (mover.body[local], timeline.last_use(local));
        let hindered = |points| sharing.first_hindered(local, about.ty, points);
        let in_use = timeline.locals[local.index()].declared + 1..last_use + 1;
        let Some(change) = is_ours(context, &about).then(|| hindered(in_use)).flatten() else { continue };
        // Keeping an element takes an allocation, which a mere guess does not justify.
        let hinders = |ty| {
            let points = change..last_use + 1;
            let is_changed = |source: &Access| {
                source.kind.shares() && timeline.any_change(source.place, points.clone(), |_| true)
            };
            let sources = timeline.at(timeline.locals[local.index()].declared).iter().take(LOOKAHEAD);
            sharing.first_hindered(local, ty, points.clone()).is_some()
                && sources.filter(|it| timeline.owner(it.place.root).is_some()).any(is_changed)
        };
        let whole = Place::whole(Root::Local(local));
        if change < last_use && mover.read_parts_before(whole, change, None, &hinders, &mut parts).is_some() {
            continue;
        }
        let mut accesses = timeline.accesses_of(local).peekable();
        while let Some(&Access { point, .. }) = accesses.next() {
            // The next use may be in another branch.
            let ends_here =
                |next: &&Access| next.kind == Use::Assign || !timeline.leads_to(point, next.point);
            if hindered(point..point + 1).is_some() && accesses.peek().map_or(point == last_use, ends_here) {
                last_uses.push((local, point));
            }
        }
    }
    // The parts come first, since an operand that is spilled may use them.
    last_uses.into_iter().for_each(|(local, point)| _ = mover.spill_readers(local, point));
    mover.edits.apply(body)
}

fn release(sharing: &Sharing, body: &mut Body) -> bool {
    let Sharing { context, timeline, .. } = *sharing;
    let (mut slots, mut parts) = (Vec::new(), Vec::new());
    for (id, local) in body.locals.iter().filter(|(_, local)| is_ours(context, local)) {
        let life = timeline.locals[id.index()];
        let hinders = |ty| sharing.first_hindered(id, ty, life.declared + 1..life.end).is_some();
        if !hinders(local.ty) {
            continue;
        }
        slots.push((id, Path::WHOLE));
        parts.push((local.ty, None));
        if let TypeKind::Struct(_, fields) = &context.types[local.ty].kind
            && (2..=MOST_FIELDS).contains(&fields.len())
        {
            for (index, field) in (0..).zip(fields).filter(|(_, field)| hinders(field.ty)) {
                slots.push((id, Path::WHOLE.part(index)));
                parts.push((field.ty, Some(index)));
            }
        }
    }
    let mut edits = Edits::default();
    for (batch, parts) in slots.chunks(BATCH).zip(parts.chunks(BATCH)) {
        let mut whole = None;
        for (at, slot) in deaths(context, body, timeline, batch) {
            let (point, local, (ty, field)) = (timeline.point(at), batch[slot].0, parts[slot]);
            if field.is_none() {
                whole = Some((at, local));
            } else if whole == Some((at, local)) {
                continue;
            }
            if let Some(spot) = point.room().filter(|_| sharing.hinders(local, ty, at)) {
                let (base, site) = (body.name(local, point.site), point.site);
                let place = field.map_or(base, |index| {
                    body.exprs.alloc(Expr { kind: ExprKind::Field { base, index }, ty, site })
                });
                body.locals[local].changed = true;
                edits.insert(spot, body.empty(place));
            }
        }
    }
    edits.apply(body)
}

fn is_ours(context: &Context, local: &Local) -> bool {
    local.passing == Passing::Value
        && !local.escapes
        && context.owns(local.ty)
        && !context.types[local.ty].is_resource
}

/// On each path, the first point with room for a statement at which a slot is dead but may hold a value.
fn deaths(context: &Context, body: &Body, timeline: &Timeline, slots: &[Slot]) -> Vec<(PointId, usize)> {
    let liveness = Liveness::new(timeline, slots);
    let first = *liveness.points.start();
    let exit = timeline.points.len() as PointId - 1;
    let last =
        slots.iter().map(|slot| timeline.locals[slot.0.index()].end).fold(first, PointId::max).min(exit);
    let mut held = vec![0; (last - first + 1) as usize];
    let mut moved = held.clone();
    for (bit, &(local, slot)) in slots.iter().enumerate() {
        held[0] |= u64::from(local.index() < timeline.params) << bit;
        // An enum holds nothing but its payload.
        let is_enum = matches!(context.types[body[local].ty].kind, TypeKind::Enum(..));
        let is_all = |path: Path| path.covers(slot) || is_enum && path.is_one_step();
        let is_emptied = |access: &&Access| matches!(access.kind, Use::Move(_)) && is_all(access.place.path);
        timeline
            .accesses_of(local)
            .filter(is_emptied)
            .for_each(|access| moved[(access.point - first) as usize] |= 1 << bit);
    }
    let mut deaths = Vec::new();
    for at in first..=last {
        let index = (at - first) as usize;
        let mut dead =
            if timeline.point(at).room().is_some() { held[index] & !liveness.live_at(at) } else { 0 };
        let after = held[index] & !dead & !moved[index] | liveness.replaced_at(at);
        for next in timeline.successors(at).filter(|next| (at..=last).contains(next)) {
            held[(next - first) as usize] |= after;
        }
        while dead != 0 {
            deaths.push((at, dead.trailing_zeros() as usize));
            dead &= dead - 1;
        }
    }
    deaths
}

/// Groups the variables between which a value may have passed, and lists the changes to each group.
struct Sharing<'a> {
    timeline: &'a Timeline,
    context: &'a Context<'a>,
    /// By owner, another of its group, or itself for the one that stands for the group.
    links: Vec<usize>,
    /// Sorted.
    changes: Vec<Change>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Change {
    group: usize,
    point: PointId,
    owner: usize,
    /// It needs storage of this type unshared, or if it is deep, any that this type holds.
    ty: Ty,
    is_deep: bool,
}

impl<'a> Sharing<'a> {
    fn new(context: &'a Context<'a>, body: &Body, timeline: &'a Timeline) -> Self {
        let globals = timeline.locals.len();
        let mut sharing = Sharing { timeline, context, links: Vec::new(), changes: Vec::new() };
        sharing.list_changes(body);
        // A change to the only local that could be released is not hindered by it.
        let mut ours =
            body.locals.iter().filter(|(_, local)| is_ours(context, local)).map(|(id, _)| id.index());
        let only = ours.next().filter(|_| ours.next().is_none());
        sharing.changes.retain(|change| Some(change.owner) != only);
        if sharing.changes.is_empty() {
            return sharing;
        }
        sharing.links.extend(0..=globals);
        for param in 0..timeline.params {
            sharing.join(param, globals);
        }
        let mut using_globals = timeline
            .effects
            .iter()
            .filter(|(_, effects)| context.touches_global_storage(*effects).0)
            .peekable();
        for here in timeline.accesses.chunk_by(|a, b| a.point == b.point) {
            while using_globals.next_if(|(point, _)| *point < here[0].point).is_some() {}
            let through_call =
                using_globals.peek().filter(|(point, _)| *point == here[0].point).map(|_| globals);
            sharing.note_point(context, body, here, through_call);
        }
        for owner in 0..=globals {
            sharing.links[owner] = sharing.group(owner);
        }
        sharing.changes.iter_mut().for_each(|change| change.group = sharing.links[change.owner]);
        sharing.changes.sort_unstable();
        sharing
    }

    fn note_point(&mut self, context: &Context, body: &Body, here: &[Access], mut previous: Option<usize>) {
        let passes_value = |access: &&Access| match (access.kind, access.expr, access.place.root) {
            (Use::Look | Use::Pin, ..) => false,
            (_, Some(expr), _) => context.owns(body[expr].ty),
            (_, None, root) => matches!(root, Root::Local(local) if context.owns(body[local].ty)),
        };
        if previous.is_some()
            || here.iter().filter(passes_value).any(|access| access.kind.changes() || access.expr.is_none())
        {
            for owner in
                here.iter().filter(passes_value).filter_map(|access| self.timeline.owner(access.place.root))
            {
                previous.replace(owner).into_iter().for_each(|previous| self.join(previous, owner));
            }
        }
    }

    fn list_changes(&mut self, body: &Body) {
        let (context, timeline) = (self.context, self.timeline);
        let mut note =
            |point, owner, ty, is_deep| self.changes.push(Change { group: 0, point, owner, ty, is_deep });
        for access in timeline.accesses.iter().filter(|access| access.kind.changes()) {
            let (Some(owner), Some(expr)) = (timeline.owner(access.place.root), access.expr) else {
                continue;
            };
            body.unsharings(expr).for_each(|part| note(access.point, owner, body[part].ty, false));
            match access.kind {
                _ if !context.owns(body[expr].ty) => {}
                Use::Change(Some(_)) | Use::Move(Taker::Param(_)) => {
                    note(access.point, owner, body[expr].ty, true)
                }
                Use::Change(None) | Use::Move(Taker::Changer) => {
                    note(access.point, owner, body[expr].ty, false)
                }
                _ => {}
            }
        }
        for &(point, _) in
            timeline.effects.iter().filter(|(_, effects)| context.touches_global_storage(*effects).1)
        {
            note(point, timeline.locals.len(), TypeDef::ERASED, true);
        }
    }

    fn group(&mut self, mut owner: usize) -> usize {
        while self.links[owner] != owner {
            self.links[owner] = self.links[self.links[owner]];
            owner = self.links[owner];
        }
        owner
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.group(first), self.group(second));
        self.links[first] = second;
    }

    /// Whether the share that a local holds in a `ty` at this point may make a change copy, before the local's block ends.
    fn hinders(&self, local: LocalId, ty: Ty, at: PointId) -> bool {
        let life = self.timeline.locals[local.index()];
        if at <= life.declared || at > life.end {
            return false;
        }
        let points = match self.end_of_hold(local, at) {
            Some(end) => at..end,
            None => {
                self.timeline.loops_entered(life.declared, at).last().map_or(at, |range| range.head)..life.end
            }
        };
        self.first_hindered(local, ty, points).is_some()
    }

    /// Where there are too many changes to look at, one of them stands for the rest.
    fn first_hindered(&self, local: LocalId, ty: Ty, points: Range<PointId>) -> Option<PointId> {
        let group = self.links[local.index()];
        let changes = &self.changes[self.changes.partition_point(|change| change.group < group)..];
        let changes = &changes[..changes.partition_point(|change| change.group == group)];
        let needs_it = |change: &Change| match change.is_deep {
            true => self.context.may_share_storage(ty, change.ty),
            false => self.context.may_hold(ty, change.ty),
        };
        let later = &changes[changes.partition_point(|change| change.point < points.start)..];
        let mut within = later.iter().take_while(|change| change.point < points.end).enumerate();
        let found = within
            .find(|&(seen, change)| seen == BUDGET || change.owner != local.index() && needs_it(change));
        found.map(|(_, change)| change.point)
    }

    /// The point after a return or an assignment that soon ends the hold anyway, with no branch before it.
    fn end_of_hold(&self, local: LocalId, from: PointId) -> Option<PointId> {
        let exit = self.timeline.points.len() as PointId - 1;
        let replaces =
            |access: &Access| access.kind == Use::Assign && access.place == Place::whole(Root::Local(local));
        for at in (from..exit).take(LOOKAHEAD) {
            let point = self.timeline.point(at);
            let leaves = !point.falls && point.jump.is_none_or(|target| target == exit);
            if leaves || self.timeline.at(at).last().is_some_and(replaces) {
                return Some(at + 1);
            } else if point.jump.is_some() {
                break;
            }
        }
        None
    }
}
