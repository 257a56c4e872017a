//! Hoists `Unique` out of a loop in which nothing shares the list again.
//!
//! ```text
//! loop j in 0..n {                  if 0 < n {
//!   unique(unique(c)[i])[j] = 0       unique(c)
//! }                                   if 0 <= i && i < len(c) { unique(c[i]) }
//!                                   }
//!                                   loop j in 0..n { c[i][j] = 0 }
//! ```
//!
//! Only what the first iteration is sure to do is hoisted, so nothing is copied that would not have been. The hoisted
//! code cannot panic over an index: the check in the loop still does that, at the right moment.

use super::edit::Edits;
use super::invariant::Hoister;
use super::timeline::{Access, LoopRange, PointId, Timeline, Use};
use super::unique::{Unsharing, may_share, unsharings};
use super::{BUDGET, Context};
use crate::mir::*;
use crate::syntax::operator::BinaryOp;

/// No loop gets more lists prepared for it than this.
const MOST_LISTS: usize = 16;

pub fn hoist_unique(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let all = unsharings(body, timeline);
    let mut edits = Edits::default();
    for &range in &timeline.loops {
        let inside = &all[all.partition_point(|one| one.point < range.head)..];
        let inside = &inside[..inside.partition_point(|one| one.point <= range.last)];
        let mut hoister = Hoister::new(context, body, timeline, range);
        if let Some(hoisted) = hoister.hoist(inside) {
            let spot = hoister.spot();
            hoisted.into_iter().for_each(|stmt| edits.insert(spot, stmt));
        }
    }
    edits.apply(body)
}

impl Hoister<'_> {
    fn hoist(&mut self, inside: &[Unsharing]) -> Option<Block> {
        let condition = self.timeline.point(self.range.head).value.filter(|_| self.range.has_condition);
        if inside.is_empty() || !condition.is_none_or(|condition| self.is_plain(condition)) {
            return None;
        }
        let sure = self.sure_points();
        let mut lists: Vec<ExprId> = Vec::new();
        // From the back, since of `unique(unique(c)[i])` the outer node comes first but must run last.
        for one in inside.chunk_by(|a, b| a.point == b.point).flat_map(|here| here.iter().rev()).take(BUDGET)
        {
            let is_wanted =
                one.is_certain && sure.binary_search(&one.point).is_ok() && self.is_unsharing(one);
            let is_listed = |list: ExprId| lists.iter().any(|&listed| self.body.same(listed, list));
            if is_wanted && lists.len() < MOST_LISTS && !is_listed(one.node) && self.stays_unshared(one.node)
            {
                lists.push(one.node);
            }
        }
        if lists.is_empty() {
            return None;
        }
        let mut hoisted = Block::new();
        for (index, &list) in lists.iter().enumerate() {
            let is_part = |&other: &ExprId| {
                self.body.spine(self.body.bare(other)).any(|part| self.body.same(part, list))
            };
            // A list around another is unshared on the way to that one.
            if !lists[index + 1..].iter().any(is_part) {
                hoisted.extend(self.unshare(list, Block::new()));
            }
        }
        let is_hoisted = |one: &&Unsharing| {
            self.is_unsharing(one) && lists.iter().any(|&list| self.body.same(list, one.node))
        };
        let needless: Vec<ExprId> = inside.iter().filter(is_hoisted).map(|one| one.node).collect();
        needless.into_iter().for_each(|node| self.body.unwrap(node, self.body.bare(node)));
        Some(match condition {
            Some(condition) => self.if_entered(condition, hoisted),
            None => hoisted,
        })
    }

    /// It has not been hoisted out of an outer loop.
    fn is_unsharing(&self, one: &Unsharing) -> bool {
        matches!(self.body[one.node].kind, ExprKind::Unique(_))
    }

    /// The points that the first iteration reaches unless it panics, in order.
    fn sure_points(&self) -> Vec<PointId> {
        let LoopRange { head, last, has_condition, .. } = self.range;
        let (mut sure, mut skipped_until) = (Vec::new(), head);
        for at in head + u32::from(has_condition)..=last {
            sure.extend((at >= skipped_until).then_some(at));
            skipped_until = skipped_until.max(self.timeline.point(at).jump.unwrap_or(head));
            if skipped_until > last {
                break;
            }
        }
        sure
    }

    /// Whether the place is the same list in every iteration, and nothing gets a share of it or of a list around it.
    pub fn stays_unshared(&self, list: ExprId) -> bool {
        let (context, body, timeline) = (self.context, &*self.body, self.timeline);
        let iterations = self.iterations();
        let is_list = |&ty: &Ty| matches!(context.types[ty].kind, TypeKind::List(_));
        let place = timeline.place(body, list);
        let disturbs = |access: &Access| {
            let Some(expr) = access.expr else { return true };
            let resizes = access.kind == Use::Change(None) && !self.has_no_index(list);
            let shares = |storage| resizes || may_share(context, body, timeline, access, storage);
            let mut lists = body.spine(list).map(|part| body[part].ty).filter(is_list);
            lists.any(|storage| context.may_hold(body[expr].ty, storage) && shares(storage))
        };
        is_list(&body[list].ty)
            && self.is_fixed(list)
            && !timeline.any_access(place, iterations.clone(), disturbs)
            && !timeline.any_effects(iterations, |effects| context.reaches(body, place.root, effects))
    }

    /// Unshares each list on the way to a place, and then runs `inner`, unless an index is out of bounds.
    fn unshare(&mut self, place: ExprId, mut inner: Block) -> Block {
        let place = self.body.bare(place);
        let Expr { kind, ty, site } = self.body[place];
        if matches!(self.context.types[ty].kind, TypeKind::List(_)) {
            let list = self.early(place);
            self.body.wrap(list, ExprKind::Unique);
            inner.insert(0, self.body.stmts.make(StmtKind::Eval(list), site));
        }
        if let ExprKind::Index { base, index, .. } = kind {
            let (base, index) = (self.early(base), self.early(index));
            let in_bounds = self.body.is_in_bounds(base, index);
            inner = vec![self.body.only_if(in_bounds, inner, site)];
        }
        match kind.base() {
            Some(base) => self.unshare(base, inner),
            None => inner,
        }
    }

    fn if_entered(&mut self, condition: ExprId, hoisted: Block) -> Block {
        let entered = self.early(condition);
        let (constant, site) = (|expr| self.body.constant(expr), self.body[condition].site);
        match self.body[entered].kind {
            ExprKind::Binary { op: BinaryOp::Less | BinaryOp::LessEqual, left, right, .. }
                if constant(left).zip(constant(right)).is_some_and(|(left, right)| left < right) =>
            {
                hoisted
            }
            _ => vec![self.body.only_if(entered, hoisted, site)],
        }
    }
}
