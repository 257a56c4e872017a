//! Joins pushes of scalars that follow each other, so that sharing and room are tested once for all.
//!
//! ```text
//! out.push(a >> 4)       let value = a >> 4
//! out.push(a & 15)       let value'2 = a & 15
//!                        push(&out, value, value'2)
//! ```

use super::Context;
use super::edit::Edits;
use super::moves::Mover;
use super::timeline::{PointId, Timeline};
use crate::mir::*;
use crate::source::Few;

/// Over how many statements a push may be put off.
const FARTHEST: PointId = 16;

pub fn join_pushes(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let mut mover = Mover { context, body, timeline, edits: Edits::default() };
    let mut at = 0;
    while (at as usize) < timeline.points.len() {
        at = 1 + mover.join_from(at).unwrap_or(at);
    }
    mover.edits.apply(body)
}

impl Mover<'_> {
    /// The list and the element, if the statement at this point is such a push in a loop.
    fn push_at(&self, at: PointId) -> Option<[ExprId; 2]> {
        let point = self.timeline.point(at);
        let ExprKind::Storage(StorageOp::Push, args) = self.body[point.value?].kind else { return None };
        let [list, element] = self.body[args].try_into().ok()?;
        let is_scalar = self.context.types[self.body[element].ty].kind.is_scalar();
        (is_scalar && point.within.is_some() && self.body.is_variable(list)).then_some([list, element])
    }

    /// Gives the point of the last push that it has joined.
    fn join_from(&mut self, first: PointId) -> Option<PointId> {
        let (timeline, [list, _]) = (self.timeline, self.push_at(first)?);
        let (place, mut pushes) = (timeline.place(self.body, list), Few::new());
        for at in first..first + FARTHEST {
            let point = timeline.point(at);
            let push = self.push_at(at).filter(|&[other, _]| self.body.same(list, other));
            let is_straight =
                point.value.is_some() && point.room().is_some() && point.falls && point.jump.is_none();
            if !is_straight
                || pushes.len() == MOST_PUSHED
                || timeline
                    .any_access(place, at..at + 1, |it| push.is_none_or(|[own, _]| it.expr != Some(own)))
                || !self.is_unseen(place.root, self.body[list].ty, at..at + 1)
            {
                break;
            }
            pushes.extend(push.map(|[_, element]| (at, element)));
        }
        let &(last, _) = pushes.last().filter(|_| pushes.len() > 1)?;
        for &(at, element) in &pushes {
            let point = timeline.point(at);
            self.spill(element, point.spot?, point.site);
            if at < last {
                self.edits.remove(point.spot?);
            }
        }
        let operands = self.body.operands.add([list].into_iter().chain(pushes.iter().map(|push| push.1)));
        self.body.set(timeline.point(last).value?, ExprKind::Storage(StorageOp::Push, operands));
        Some(last)
    }
}
