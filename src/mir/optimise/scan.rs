//! Fills a [`Timeline`] from a body. This file follows the statements, and `uses` the expressions in them.

use super::Context;
use super::edit::Spot;
use super::timeline::*;
use crate::mir::place::{Place, Root};
use crate::mir::*;

impl Timeline {
    /// Forgets the last function, but keeps its buffers.
    pub fn scan(&mut self, context: &Context, body: &Body, params: usize) {
        self.list_accesses(context, body, params);
        self.index();
    }

    /// As `scan`, without the index that the queries need.
    pub fn list_accesses(&mut self, context: &Context, body: &Body, params: usize) {
        self.points.clear();
        self.accesses.clear();
        self.loops.clear();
        self.calls.clear();
        self.effects.clear();
        self.locals.clear();
        (self.params, self.is_indexed) = (params, false);
        self.locals.extend(body.locals.iter().map(|(id, local)| Scope {
            declared: 0,
            end: PointId::MAX,
            home: Place::whole(Root::Local(id)),
            is_small: local.passing == Passing::Value
                && !local.temporary
                && !context.types[local.ty].is_worth_lending(),
        }));
        let entry = Point {
            falls: true,
            has_room: false,
            jump: None,
            spot: None,
            value: None,
            target: None,
            site: Site::CALLER,
            within: None,
            first_access: 0,
        };
        Scanner { context, body, timeline: self, next: entry }.function();
    }
}

pub struct Scanner<'a> {
    pub context: &'a Context<'a>,
    pub body: &'a Body,
    pub timeline: &'a mut Timeline,
    /// What the next point will start as.
    next: Point,
}

/// What a scan has yet to finish. It is empty between scans, and kept only for its room.
#[derive(Default)]
pub struct Open {
    /// The locals of the open blocks.
    scope: Vec<LocalId>,
    /// The points that wait to learn where they jump.
    jumps: Vec<(Goal, PointId)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Goal {
    After(StmtId),
    Break(Label),
    Continue(Label),
    Exit,
}

impl Scanner<'_> {
    fn function(&mut self) {
        self.point(None);
        self.block(&self.body.block, None, true);
        self.land(Goal::Exit, 0);
        self.point(None).falls = false;
        // The caller goes on to read what it lent.
        for param in (0..self.timeline.params).map(LocalId::new) {
            if self.body[param].passing == Passing::Place {
                self.record(Place::whole(Root::Local(param)), Use::Look, None, false);
            }
        }
    }

    pub fn now(&self) -> PointId {
        self.timeline.points.len() as PointId - 1
    }

    #[inline]
    fn point(&mut self, value: Option<ExprId>) -> &mut Point {
        let (spot, first_access) = (self.next.spot.take(), self.timeline.accesses.len() as u32);
        self.timeline.points.push_mut(Point { value, spot, first_access, ..self.next })
    }

    /// Makes the last point jump, and nothing else.
    fn leave(&mut self, goal: Goal) {
        let now = self.now();
        self.timeline.points[now as usize].falls = false;
        self.timeline.open.jumps.push((goal, now));
    }

    /// Makes the jumps to a goal, which have waited from the `first` on, go to the next point.
    fn land(&mut self, goal: Goal, first: usize) {
        let Timeline { open, points, .. } = self.timeline;
        let (next, mut kept) = (points.len() as PointId, first);
        for index in first..open.jumps.len() {
            match open.jumps[index] {
                (wanted, point) if wanted == goal => points[point as usize].jump = Some(next),
                other => (open.jumps[kept], kept) = (other, kept + 1),
            }
        }
        open.jumps.truncate(kept);
    }

    fn block(&mut self, block: &[Stmt], end: Option<Spot>, has_room: bool) {
        let outer = self.timeline.open.scope.len();
        self.statements(block, end, has_room);
        self.close_scope(outer);
    }

    fn close_scope(&mut self, outer: usize) {
        let end = self.now();
        let Timeline { open, locals, .. } = self.timeline;
        open.scope[outer..].iter().for_each(|local| locals[local.index()].end = end);
        open.scope.truncate(outer);
    }

    fn statements(&mut self, block: &[Stmt], end: Option<Spot>, has_room: bool) {
        for stmt in block {
            (self.next.spot, self.next.has_room, self.next.site) =
                (Some(Spot::before(stmt.id)), has_room, stmt.site);
            self.statement(stmt);
        }
        (self.next.spot, self.next.has_room) = (end, has_room);
        self.point(None);
    }

    fn statement(&mut self, stmt: &Stmt) {
        let (id, jumps) = (stmt.id, self.timeline.open.jumps.len());
        match &stmt.kind {
            &StmtKind::Let(local, value) => self.declare(local, value),
            &StmtKind::Assign { place, value } => {
                self.point(Some(value)).target = Some(place);
                self.take(value, self.body.named_local(place).map_or(Taker::Keeper, Taker::Local));
                self.access(place, place, Use::Assign);
            }
            &StmtKind::Eval(value) | &StmtKind::OnUnwind(value) => self.evaluate(value),
            StmtKind::Block(block) | StmtKind::Labelled(_, block) => {
                self.point(None);
                self.block(block, Some(Spot::end_of(id, 0)), true);
                if let StmtKind::Labelled(label, _) = stmt.kind {
                    self.land(Goal::Break(label), jumps);
                }
            }
            StmtKind::If { branches, otherwise } => {
                self.choice(
                    id,
                    branches.iter().map(|(condition, block)| (Some(*condition), block)),
                    otherwise,
                );
            }
            StmtKind::Switch(switch) => {
                self.evaluate(switch.value);
                self.choice(id, switch.cases.iter().map(|(_, block)| (None, block)), &switch.otherwise);
            }
            StmtKind::Loop(repeat) => self.repeat(id, repeat),
            &StmtKind::Break(label) => self.jump(Goal::Break(label), None),
            &StmtKind::Continue(label) => self.jump(Goal::Continue(label), None),
            &StmtKind::Return(value) => self.jump(Goal::Exit, value),
            StmtKind::Write(sink, _) => {
                self.point(None).falls = !stmt.kind.leaves();
                stmt.kind.for_each_expr(|&expr| {
                    let is_sink = matches!(*sink, Sink::Append(place) if place == expr);
                    self.borrowed(expr, if is_sink { Use::Change(None) } else { Use::Look });
                });
            }
            StmtKind::Unreachable => self.point(None).falls = false,
        }
    }

    fn jump(&mut self, goal: Goal, value: Option<ExprId>) {
        self.point(value);
        self.leave(goal);
        value.into_iter().for_each(|value| self.take(value, Taker::Keeper));
    }

    fn evaluate(&mut self, value: ExprId) {
        self.point(Some(value));
        self.look(value);
    }

    fn declare(&mut self, local: LocalId, value: ExprId) {
        self.point(Some(value));
        let (declared, mut home) = (self.now(), Place::whole(Root::Local(local)));
        match self.body[local].passing {
            Passing::Value => {
                self.take(value, Taker::Local(local));
                self.record(home, Use::Declare, None, false);
            }
            Passing::Lent => home = self.access(value, value, Use::Look),
            Passing::Place => home = self.access(value, value, Use::Change(None)),
        }
        let scope = &mut self.timeline.locals[local.index()];
        *scope = Scope { declared, end: declared, home, ..*scope };
        self.timeline.open.scope.push(local);
    }

    fn choice<'b>(
        &mut self,
        id: StmtId,
        branches: impl ExactSizeIterator<Item = (Option<ExprId>, &'b Block)>,
        otherwise: &Block,
    ) {
        let (first, last) = (self.timeline.open.jumps.len(), Spot::end_of(id, branches.len()));
        for (number, (condition, block)) in branches.enumerate() {
            self.point(condition);
            let test = self.now();
            condition.into_iter().for_each(|condition| self.look(condition));
            self.block(block, Some(Spot::end_of(id, number)), true);
            self.leave(Goal::After(id));
            self.timeline.points[test as usize].jump = Some(self.now() + 1);
        }
        self.block(otherwise, Some(last), true);
        self.land(Goal::After(id), first);
    }

    /// Nothing is to be added to the setup or the step, which a back end keeps on one line.
    fn repeat(&mut self, id: StmtId, repeat: &Loop) {
        self.point(None);
        let (scope, jumps) = (self.timeline.open.scope.len(), self.timeline.open.jumps.len());
        self.statements(&repeat.setup, Some(Spot::end_of(id, 0)), false);
        let (head, outer, has_condition) = (self.now() + 1, self.next.within, repeat.condition.is_some());
        let number = self.timeline.loops.len();
        self.timeline.loops.push(LoopRange {
            head,
            last: head,
            outer,
            has_condition,
            has_setup: !repeat.setup.is_empty(),
        });
        self.next.within = Some(LoopId::new(number));
        if let Some(condition) = repeat.condition {
            self.evaluate(condition);
            self.timeline.open.jumps.push((Goal::Break(repeat.label), head));
        }
        self.block(&repeat.body, Some(Spot::end_of(id, 1)), true);
        self.land(Goal::Continue(repeat.label), jumps);
        self.block(&repeat.step, None, false);
        let last = self.now();
        let end = &mut self.timeline.points[last as usize];
        (end.falls, end.jump, self.timeline.loops[number].last, self.next.within) =
            (false, Some(head), last, outer);
        self.land(Goal::Break(repeat.label), jumps);
        self.close_scope(scope);
    }
}
