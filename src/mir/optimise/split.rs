//! Splits a statement in which a short-lived share would make a change copy the whole list.
//!
//! ```text
//! xs[i] = sum(xs[a..b])       let value = sum(xs[a..b]); xs[i] = value
//! xs += xs[a..b]              let value = xs[a..b]; unique(value); xs += value
//! xs = xs[1..] + [xs[0]]      let rest = xs[1..]; let first = [xs[0]]; xs = rest + first
//! ```
//!
//! In the last, `release` or `write_back` then empties `xs` before the join.

use super::Context;
use super::edit::{Edits, Spot};
use super::moves::Mover;
use super::timeline::{Access, PointId, Taker, Timeline, Use};
use crate::mir::place::{Place, Root};
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;
use crate::types::IntType;

/// A statement with more accesses is left as it is.
const MOST_ACCESSES: usize = 32;
/// A slice is copied for the sake of a change that may never come only if it is no longer than this.
const LONGEST_COPIED_ON_A_GUESS: i128 = 256;

pub fn split_statements(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    for here in timeline.accesses.chunk_by(|a, b| a.point == b.point) {
        if here.len() <= MOST_ACCESSES
            && here.iter().any(|access| access.kind.shares() || is_handed_over(access))
            && mover.separate_sources(here[0].point).is_none()
            && !here.iter().any(|change| mover.end_shares_before(change).is_some())
        {
            mover.detach_named_slice(here[0].point);
        }
    }
    mover.edits.apply(body)
}

fn is_handed_over(access: &Access) -> bool {
    matches!(access.kind, Use::Move(Taker::Param(_)))
}

impl Mover<'_> {
    /// The lists and boxes that an access changes in place.
    fn changed_storage(&self, change: &Access) -> Few<ExprId> {
        let Some(expr) = change.expr.filter(|_| change.kind.changes()) else { return Few::new() };
        let is_changed = matches!(change.kind, Use::Change(_)) && self.context.owns(self.body[expr].ty);
        self.body.unsharings(expr).chain(is_changed.then_some(expr)).collect()
    }

    /// What is evaluated for a change and is used by it: the indices of its place, and the value or other arguments.
    pub fn operands_of_change(&self, change: &Access) -> Few<ExprId> {
        let (body, point) = (&*self.body, self.timeline.point(change.point));
        let (Some(place), Some(value)) = (change.expr, point.value) else { return Few::new() };
        let mut operands = Few::from_iter(body.spine(place).filter_map(|part| match body[part].kind {
            ExprKind::Index { index, .. } => Some(index),
            _ => None,
        }));
        if point.target == Some(place) {
            operands.push(value);
        } else if let Some(taker) = body.find_node(value, |node| body.operands_of(node).any(|it| it == place))
        {
            operands.extend(self.inputs(taker));
        }
        operands
    }

    fn end_shares_before(&mut self, change: &Access) -> Option<LocalId> {
        let (context, timeline, at) = (self.context, self.timeline, change.point);
        let changed = self.changed_storage(change);
        let shares = |access: &Access| access.kind.shares();
        if changed.is_empty() || !timeline.any_access(change.place, at..at + 1, shares) {
            return None;
        }
        let (body, mut operands) = (&*self.body, self.operands_of_change(change));
        if let Some(&slice) = operands.iter().find(|&&operand| self.is_hindering_slice(operand, change)) {
            let point = timeline.point(at);
            let local = self.spill_all(point, &[slice])?;
            self.detach(
                local,
                matches!(change.kind, Use::Change(None) | Use::Assign),
                point.room()?,
                point.site,
            );
            return Some(local);
        }
        let is_share = |node: ExprId| {
            !body[node].kind.is_place()
                && changed.iter().any(|&list| context.may_share_storage(body[node].ty, body[list].ty))
        };
        let borrows_share = |operand: ExprId| {
            let mut sources =
                timeline.at(at).iter().filter(|it| shares(it) && it.place.overlaps(change.place));
            body.any_node(operand, &mut |node| node != operand && is_share(node))
                && sources.any(|source| body.contains_any(operand, source.expr.as_slice()))
        };
        operands.retain(|operand| borrows_share(*operand));
        self.spill_all(timeline.point(at), &operands)
    }

    /// Whether it is a slice of the very list that the change would have to copy.
    fn is_hindering_slice(&self, slice: ExprId, change: &Access) -> bool {
        let body = &*self.body;
        let ExprKind::Storage(StorageOp::Slice(_), args) = body[slice].kind else { return false };
        let list = body[args][0];
        // The runtime adds plain elements to shared storage without copying it.
        let is_free = change.kind == Use::Change(None)
            && !self.context.elements_own(body[list].ty)
            && change.expr.is_some_and(|place| body.same(place, list));
        !is_free && self.changed_storage(change).iter().any(|&changed| body.same(changed, list))
    }

    /// In `let window = xs[a..b]; xs[i] = 0; print(window)` it is cheaper to copy the slice than the list.
    fn detach_named_slice(&mut self, at: PointId) -> Option<()> {
        let timeline = self.timeline;
        let slice = timeline.point(at).value?;
        let ExprKind::Storage(StorageOp::Slice(_), args) = self.body[slice].kind else { return None };
        let local = timeline.declared_at(at)?;
        let (list, last_use) = (timeline.place(self.body, self.body[args][0]), timeline.last_use(local));
        let change = timeline.changes_after(list, at).next().filter(|change| change.point <= last_use)?;
        let is_read_first = change.point == last_use && change.kind == Use::Assign;
        if is_read_first || !timeline.is_constant(self.body, local) || !self.is_hindering_slice(slice, change)
        {
            return None;
        }
        let is_sure = timeline.point(change.point).within == timeline.point(at).within
            && !matches!(change.kind, Use::Change(Some(_)));
        let point = timeline.point(if is_sure { change.point } else { at + 1 });
        // The slice that a loop walks is made in its setup.
        let is_walked = !is_sure && self.body[local].temporary;
        self.detach(local, is_sure, if is_walked { point.spot? } else { point.room()? }, point.site);
        Some(())
    }

    /// Gives a slice storage of its own.
    fn detach(&mut self, slice: LocalId, is_sure_to_pay: bool, spot: Spot, site: Site) {
        let (body, word) = (&mut *self.body, TypeDef::int(IntType::Isize));
        body.locals[slice].changed = true;
        let [place, measured] = [(); 2].map(|()| body.name(slice, site));
        body.wrap(place, ExprKind::Unique);
        let mut stmt = body.stmts.make(StmtKind::Eval(place), site);
        if !is_sure_to_pay {
            let (length, most) = (body.length(measured), body.literal(LONGEST_COPIED_ON_A_GUESS, word, site));
            let is_short = body.test(BinaryOp::LessEqual, length, most);
            stmt = body.only_if(is_short, vec![stmt], site);
        }
        self.edits.insert(spot, stmt);
    }

    /// Where a value that is about to be changed comes from a place that is not needed afterwards, evaluates all that
    /// reads the place first. It can then be emptied in between.
    fn separate_sources(&mut self, at: PointId) -> Option<LocalId> {
        let (timeline, body) = (self.timeline, &*self.body);
        let (point, here) = (timeline.point(at), timeline.at(at));
        let mut changed = None;
        body.find_node(point.value?, |node| {
            changed = self.changed_operands(node).find_map(|it| Some((it, self.dying_source(it, at)?)));
            changed.is_some()
        })?;
        let (changed, source) = changed?;
        let reads =
            Few::from_iter(here.iter().filter(|it| it.place.overlaps(source)).filter_map(|it| it.expr));
        let is_named = matches!(body[body.source(changed)].kind, ExprKind::Local(_))
            && !timeline.is_aliased(body, body.source(changed));
        let (mut wanted, mut node) = (Few::from_iter((!is_named).then_some(changed)), point.value?);
        while node != changed {
            let way = body.operands_of(node).find(|&operand| body.contains_any(operand, &[changed]))?;
            wanted
                .extend(self.inputs(node).filter(|&input| input != way && body.contains_any(input, &reads)));
            node = way;
        }
        self.spill_all(point, &wanted)
    }

    /// The operands whose storage a join or a call is going to change.
    fn changed_operands(&self, node: ExprId) -> impl Iterator<Item = ExprId> {
        let (body, context) = (&*self.body, self.context);
        let joined = match body[node].kind {
            ExprKind::Storage(StorageOp::Concat, args) => Some(body[args][0]),
            _ => None,
        };
        let passed = context.callees.of_call(body, node).into_iter().flat_map(move |(callee, args)| {
            let params = context.callees.params(callee).zip(args);
            params.filter(|&(param, _)| context.takes_to_change(param as u32)).map(|(_, &arg)| arg)
        });
        joined.into_iter().chain(passed)
    }

    /// Of `a.unwrap_or(b)`, one argument becomes the result, and C++ keeps the other until the statement ends.
    fn takes_several_shares(&self, call: ExprId) -> bool {
        let (body, context) = (&*self.body, self.context);
        context.callees.of_call(body, call).is_some_and(|(callee, args)| {
            let is_share = |&(position, &arg): &(usize, &ExprId)| {
                context.callees.passing(callee, position) == Passing::Value
                    && context.may_share_storage(body[arg].ty, body[call].ty)
            };
            args.iter().enumerate().filter(is_share).count() > 1
        })
    }

    /// A place with which the operand may share storage, and which is overwritten later or never read again.
    fn dying_source(&self, operand: ExprId, at: PointId) -> Option<Place> {
        let (context, timeline, body) = (self.context, self.timeline, &*self.body);
        let place = timeline.place(body, body.source(operand));
        let has_rivals = self.takes_several_shares(operand);
        let made_at = match (body[operand].kind, place.root) {
            (ExprKind::Copy(source), Root::Local(local))
                if place.path.is_exact() && !timeline.is_aliased(body, source) =>
            {
                timeline.locals[local.index()].declared
            }
            (ExprKind::Copy(_) | ExprKind::Storage(StorageOp::Slice(_), _), _) => at,
            // One that changes an argument is dealt with there.
            (ExprKind::Call { .. } | ExprKind::CallCode { .. }, _) => {
                (has_rivals || self.changed_operands(operand).next().is_none()).then_some(at)?
            }
            _ => return None,
        };
        let dies = |source: Place| {
            let is_last =
                |local: LocalId| body[local].passing == Passing::Value && timeline.last_use(local) == at;
            matches!(source.root, Root::Local(local) if is_last(local) && place.path.is_exact())
                || timeline.changes_after(source, at - 1).next().is_some_and(|it| self.may_overwrite(it))
        };
        let is_source = |access: &&Access| {
            let is_inside = |expr| made_at < at || body.contains_any(operand, &[expr]);
            (access.kind.shares() || has_rivals && is_handed_over(access))
                && access.expr.is_some_and(|it| {
                    context.may_share_storage(body[it].ty, body[operand].ty) && is_inside(it)
                })
                && dies(access.place)
        };
        timeline.at(made_at).iter().take(MOST_ACCESSES).find(is_source).map(|access| access.place)
    }
}
