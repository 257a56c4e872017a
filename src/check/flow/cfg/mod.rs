//! A body as a control-flow graph of what it does to places. The points are numbered in order of evaluation, in which a place that
//! is assigned, lent or changed comes last, and control goes backwards only at the end of a loop.
//!
//! Deferred code stands at the end of its block. A jump that runs it passes through an *echo* of what it does to the
//! variables outside it. A function literal's body stands where it is written, but no edge leads into or out of it.

mod build;

use std::mem::replace;
use std::ops::Range;

use super::Unit;
use super::changes::ChangeKind;
use crate::source::Few;
use crate::types::body::*;

pub(super) type PointId = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    /// Paths meet or part here.
    Nothing,
    /// The function, or the literal, returns.
    Leave,
    Declare(LocalId),
    /// These three have a whole place expression, such as `a.b[i]`.
    Read(ExprId),
    Change(ExprId, ChangeKind),
    /// `place = value`, which does not read the place.
    Assign(ExprId),
    /// A loop without `&` goes on to the next element of this.
    NextElement(ExprId),
    /// What was lent or matched here is still needed.
    Hold(ExprId),
    /// The name and its new place.
    Redirect(ExprId, ExprId),
    /// By this function literal.
    Capture(LocalId, ExprId),
    /// An expression that may run other code.
    Run(ExprId),
}

pub(super) struct Point {
    pub event: Event,
    pub next: Few<u32>,
    /// How many function literals are around it.
    pub depth: u32,
    /// It repeats an event of deferred code on the path of a jump, so it is conditional, and out of numerical order.
    pub is_echo: bool,
}

#[derive(Default)]
pub(super) struct Cfg {
    pub points: Vec<Point>,
    /// The part of each loop that repeats.
    pub loops: Vec<Range<PointId>>,
    /// Each place that a pattern binds through, with the points that see its names.
    pub patterns: Vec<(ExprId, Range<PointId>)>,
}

impl Cfg {
    /// Visits each point in `range` that control can reach from `starts`, going on only where `visit` returns true.
    pub fn search(
        &self,
        starts: impl IntoIterator<Item = PointId>,
        range: Range<PointId>,
        mut visit: impl FnMut(PointId) -> bool,
    ) {
        let (mut seen, mut waiting) = (vec![false; range.len()], Vec::from_iter(starts));
        while let Some(point) = waiting.pop() {
            for next in self.points[point]
                .next
                .iter()
                .map(|&next| next as PointId)
                .filter(|next| range.contains(next))
            {
                if !replace(&mut seen[next - range.start], true) && visit(next) {
                    waiting.push(next);
                }
            }
        }
    }
}

impl Event {
    pub fn place(self) -> Option<ExprId> {
        use Event::*;
        match self {
            Read(place) | Change(place, _) | Assign(place) | Hold(place) | Redirect(place, _) => Some(place),
            Nothing | Leave | Declare(_) | NextElement(_) | Capture(..) | Run(_) => None,
        }
    }

    /// The local whose value it needs or changes.
    pub fn local(self, unit: Unit) -> Option<LocalId> {
        if let Event::Capture(local, _) = self {
            return Some(local);
        }
        let bases = std::iter::successors(self.place(), |&place| Some(unit.step(place)?.0));
        if let ExprKind::Local(local) = unit.body[bases.last()?].kind { Some(local) } else { None }
    }
}
