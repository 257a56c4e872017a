//! Puts a join off until the list that it extends has been read for the last time, so that it can work in place.
//!
//! ```text
//! let temp = xs + [xs[0]]        let value = xs
//! xs = temp + [xs[1]]            let value'2 = [xs[0]]
//!                                xs = value + value'2 + [xs[1]]
//! ```
//!
//! The operands are evaluated where they were, and the join itself has no effect. `split` does the rest.

use super::Context;
use super::edit::{Edits, Spot};
use super::moves::Mover;
use super::timeline::{Access, PointId, Timeline, Use};
use crate::mir::place::Root;
use crate::mir::*;
use crate::source::Few;

/// Through how many joins and temporaries a list is followed back, which also bounds how deep the joins nest.
const MOST_HOPS: usize = 16;
/// Over how many points a join is put off, and how many accesses of a statement are looked at.
const FARTHEST: usize = 32;

/// A join that is the value of a temporary.
struct Named {
    declared: PointId,
    spot: Spot,
    join: ExprId,
    /// The only use of the temporary.
    used: ExprId,
}

pub fn postpone_named_joins(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let locals = (timeline.params..timeline.locals.len()).map(LocalId::new);
    let mut all = Vec::from_iter(locals.filter_map(|local| mover.early_join(local)));
    all.sort_unstable_by_key(|named| named.declared);
    let operands = |named: &Named| mover.body.joined(named.join).into_iter().flatten();
    let unnamed = |named| Few::from_iter(operands(named).filter(|&it| mover.temporary_in(it).is_none()));
    let unnamed = Vec::from_iter(all.iter().map(unnamed));
    for (Named { declared, spot, join, used }, operands) in all.into_iter().zip(unnamed) {
        for operand in operands {
            mover.spill(operand, spot, timeline.point(declared).site);
            // The later passes look for copies, and make this a move again.
            if let ExprKind::Move(local) = mover.body[operand].kind {
                mover.body.set(operand, ExprKind::Copy(local));
            }
        }
        mover.body.unwrap(used, join);
        mover.edits.remove(spot);
    }
    mover.edits.apply(body)
}

/// For `Doc{lines: doc.lines + [line], count: doc.lines.len()}`.
pub fn postpone_joins_in_literals(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    for (at, point) in (0..).zip(&timeline.points).filter(|&(at, _)| timeline.at(at).len() <= FARTHEST) {
        // What is stored into a map is the last argument of a call.
        let stored =
            |value| mover.known_call(value).and_then(|(_, args)| args.last().copied()).unwrap_or(value);
        if let Some(wanted) = point.value.and_then(|value| mover.ahead_of_join(stored(value), at)) {
            mover.spill_all(point, &wanted);
        }
    }
    mover.edits.apply(body)
}

/// Makes `place = place[1..] + more` a store of the slice and an append. The place is never empty, so a panic may
/// unwind at any moment.
pub fn join_at_the_target(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let found =
        Vec::from_iter((0..timeline.points.len() as PointId).filter_map(|at| mover.extends_target(at)));
    for (spot, target, mut parts) in found {
        let site = mover.body[target].site;
        // All shares are taken before the way to the target is unshared.
        for &(part, is_named) in parts.iter().rev() {
            if !is_named {
                mover.spill(part, spot, site);
            }
        }
        let (body, (first, _)) = (&mut *mover.body, parts.pop().expect("a join has a first part"));
        mover.edits.insert(spot, body.stmts.make(StmtKind::Assign { place: target, value: first }, site));
        for (more, _) in parts.into_iter().rev() {
            let place = body.duplicate(target);
            let kind = ExprKind::Storage(StorageOp::Append, body.operands.add([place, more]));
            let append = body.exprs.alloc(Expr { kind, ty: TypeDef::VOID, site });
            mover.edits.insert(spot, body.stmts.make(StmtKind::Eval(append), site));
        }
        mover.edits.remove(spot);
    }
    mover.edits.apply(body)
}

/// The operands of a chain of joins, from last to first, and whether each is a temporary.
type Parts = Few<(ExprId, bool)>;

impl Mover<'_> {
    /// If the statement at this point assigns a join to the place that it extends, which is not in a local.
    fn extends_target(&self, at: PointId) -> Option<(Spot, ExprId, Parts)> {
        let (timeline, body, point) = (self.timeline, &*self.body, self.timeline.point(at));
        let (target, join) = (point.target?, point.value?);
        let source = self.extended_by(join)?;
        let is_own = matches!(timeline.place(body, target).root, Root::Local(it) if body[it].passing == Passing::Value);
        // The target is found again for each append, so no index on the way may read a list that could be it.
        let may_differ = |node: ExprId| {
            matches!(body[node].kind, ExprKind::Call { .. } | ExprKind::CallCode { .. } | ExprKind::Move(_))
                || body[node].ty == body[target].ty && !body.spine(target).any(|part| part == node)
        };
        (!is_own && !body.any_node(target, &mut { may_differ }) && body.same(source, target)).then_some(())?;
        let parts =
            body.all_joined(join).into_iter().rev().map(|part| (part, self.temporary_in(part).is_some()));
        Some((point.room()?, target, parts.collect()))
    }

    /// The temporary that an operand is the whole of, if that never changes.
    fn temporary_in(&self, operand: ExprId) -> Option<LocalId> {
        let body = &*self.body;
        let ExprKind::Local(local) = body[body.source(operand)].kind else { return None };
        let is_value = body[local].temporary && body[local].passing == Passing::Value;
        (is_value && self.timeline.is_constant(body, local)).then_some(local)
    }

    /// The place whose storage a join would extend.
    fn extended_by(&self, join: ExprId) -> Option<ExprId> {
        let body = &*self.body;
        let mut list = body.joined(join).filter(|_| !self.context.types[body[join].ty].is_resource)?[0];
        for _ in 0..MOST_HOPS {
            list = match (self.temporary_in(list), body[list].kind) {
                (Some(local), _) => self.timeline.initial_value(local)?,
                (_, ExprKind::Storage(StorageOp::Concat | StorageOp::Slice(_), args)) => body[args][0],
                _ => return Some(body.source(list)).filter(|&place| body[place].kind.is_place()),
            };
        }
        None
    }

    fn early_join(&self, local: LocalId) -> Option<Named> {
        let (timeline, body) = (self.timeline, &*self.body);
        let join = timeline.initial_value(local).filter(|_| body[local].temporary)?;
        let source = timeline.place(body, self.extended_by(join)?);
        let declared = timeline.locals[local.index()].declared;
        let mut uses = timeline.accesses_of(local).skip(1);
        let only = uses.next().filter(|_| uses.next().is_none())?;
        let (used, point) = (only.expr?, timeline.point(declared));
        let fits = matches!(only.kind, Use::Take(_))
            && self.temporary_in(used) == Some(local)
            && timeline.point(only.point).within == point.within
            && timeline.owner(source.root).is_some()
            && (only.point - declared) as usize <= FARTHEST
            && timeline.any_access(source, declared + 1..only.point + 1, |it| !it.kind.changes());
        fits.then_some(Named { declared, spot: point.room()?, join, used })
    }

    /// The operands of a join in a literal, and the later parts of that literal which read the list.
    fn ahead_of_join(&self, literal: ExprId, at: PointId) -> Option<Few<ExprId>> {
        let body = &*self.body;
        let ExprKind::Aggregate(parts) = body[literal].kind else { return None };
        body[parts].iter().take(FARTHEST).enumerate().find_map(|(index, &join)| {
            let list = self.extended_by(join)?;
            let map = body.spine(list).last().and_then(|root| self.known_call(root)).map(|(_, args)| args[0]);
            let source = self.timeline.place(body, map.unwrap_or(list));
            let is_read = |access: &&Access| access.place.overlaps(source);
            let reads = Few::from_iter(self.timeline.at(at).iter().filter(is_read).filter_map(|it| it.expr));
            let &last = body[parts][index + 1..].iter().rfind(|&&part| body.contains_any(part, &reads))?;
            Some(body.all_joined(join).into_iter().chain([last]).collect())
        })
    }
}
