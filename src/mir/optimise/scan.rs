//! Fills a [`Timeline`] from a body.

use super::Context;
use super::edit::Spot;
use super::effects::Effects;
use super::timeline::*;
use crate::mir::place::{Place, Root};
use crate::mir::*;

impl Timeline {
    /// Forgets the last function, but keeps its buffers.
    pub fn scan(&mut self, context: &Context, body: &Body, params: usize) {
        self.list_accesses(context, body, params);
        let locals = self.locals.len();
        let owner = |access: &Access| access.place.root.owner(locals);
        self.by_owner.fill(locals + 1, self.accesses.iter().map(owner));
        let changes = self.accesses.iter().map(|access| owner(access).filter(|_| access.kind.changes()));
        self.changes_by_owner.fill(locals + 1, changes);
    }

    /// As `scan`, without the indices that the queries need.
    pub fn list_accesses(&mut self, context: &Context, body: &Body, params: usize) {
        self.reset(body, params);
        let mut scanner = Scanner { context, body, timeline: self, blocks: 0, lap: None, site: Site::CALLER };
        scanner.function();
    }

    fn reset(&mut self, body: &Body, params: usize) {
        self.points.clear();
        self.accesses.clear();
        // Room that is never touched costs nothing, whereas growing copies all that there is.
        self.points.reserve(2 * body.exprs.len());
        self.accesses.reserve(2 * body.exprs.len());
        self.loops.clear();
        self.calls.clear();
        self.effects.clear();
        self.own_effects = Effects::NONE;
        self.params = params;
        self.locals.clear();
        let life =
            |(id, _)| Life { declared: 0, scope_end: PointId::MAX, home: Place::whole(Root::Local(id)) };
        self.locals.extend(body.locals.iter().map(life));
    }
}

struct Scanner<'a> {
    context: &'a Context<'a>,
    body: &'a Body,
    timeline: &'a mut Timeline,
    /// How many blocks have begun.
    blocks: u32,
    lap: Option<u32>,
    site: Site,
}

/// What a scan has yet to finish. It is empty between scans, and kept only for its room.
#[derive(Default)]
pub struct Open {
    /// The locals of the open blocks.
    scope: Vec<LocalId>,
    /// The points that wait to learn where they jump.
    ends_of_branches: Vec<PointId>,
    breaks: Vec<(Label, PointId)>,
    continues: Vec<(Label, PointId)>,
    returns: Vec<PointId>,
}

impl Scanner<'_> {
    fn function(&mut self) {
        self.point(None);
        self.block(&self.body.block, true);
        let Timeline { open, points, .. } = self.timeline;
        land(points, open.returns.drain(..));
        self.stop();
        // The caller goes on to read what it lent.
        for param in (0..self.timeline.params).map(LocalId::new) {
            if self.body[param].passing == Passing::Place {
                self.record(Place::whole(Root::Local(param)), Use::Look, None, false);
            }
        }
    }

    #[inline]
    fn next(&self) -> PointId {
        self.timeline.points.len() as PointId
    }

    #[inline]
    fn point(&mut self, value: Option<ExprId>) -> PointId {
        self.timeline.points.push(Point {
            falls: true,
            jump: None,
            spot: None,
            value,
            target: None,
            site: self.site,
            lap: self.lap,
            first_access: self.timeline.accesses.len() as u32,
        });
        self.next() - 1
    }

    #[inline]
    fn current(&mut self) -> &mut Point {
        self.timeline.points.last_mut().expect("the entry is a point")
    }

    /// A point from which control does not go on to the next.
    fn stop(&mut self) -> PointId {
        let point = self.point(None);
        self.current().falls = false;
        point
    }

    /// Lands the waiting breaks of a loop or block, which all come after the `first`.
    fn land_breaks(&mut self, label: Label, first: usize) {
        let Timeline { open, points, .. } = self.timeline;
        land(points, take_jumps(&mut open.breaks, label, first));
    }

    fn block(&mut self, block: &[Stmt], has_room: bool) {
        let outer = self.timeline.open.scope.len();
        self.statements(block, has_room);
        self.close_scope(outer);
    }

    fn close_scope(&mut self, outer: usize) {
        let end = self.next() - 1;
        let Timeline { open, locals, .. } = self.timeline;
        open.scope[outer..].iter().for_each(|local| locals[local.index()].scope_end = end);
        open.scope.truncate(outer);
    }

    /// Nothing is to be added to the setup or the step of a loop, which a back end keeps on one line.
    fn statements(&mut self, block: &[Stmt], has_room: bool) {
        let number = self.blocks;
        self.blocks += 1;
        let spot = |index: usize| has_room.then_some(Spot { block: number, index: index as u32 });
        for (index, stmt) in block.iter().enumerate() {
            let first = self.timeline.points.len();
            self.site = stmt.site;
            self.statement(&stmt.kind);
            self.timeline.points[first].spot = spot(index);
        }
        self.point(None);
        self.current().spot = spot(block.len());
    }

    fn statement(&mut self, stmt: &StmtKind) {
        match stmt {
            &StmtKind::Let(local, value) => self.declare(local, value),
            &StmtKind::Assign { place, value } => {
                self.point(Some(value));
                self.current().target = Some(place);
                self.value(value, self.body.named_local(place).map_or(Taker::Keeper, Taker::Local));
                self.access(place, place, Use::Assign);
            }
            &StmtKind::Eval(value) | &StmtKind::OnUnwind(value) => _ = self.evaluate(value),
            StmtKind::Block(block) => {
                self.point(None);
                self.block(block, true);
            }
            StmtKind::If { branches, otherwise } => {
                self.choice(branches.iter().map(|(condition, block)| (Some(*condition), block)), otherwise);
            }
            StmtKind::Switch(switch) => {
                self.evaluate(switch.value);
                self.choice(switch.cases.iter().map(|(_, block)| (None, block)), &switch.otherwise);
            }
            StmtKind::Loop(repeat) => self.repeat(repeat),
            StmtKind::Labelled(label, block) => {
                self.point(None);
                let breaks = self.timeline.open.breaks.len();
                self.block(block, true);
                self.land_breaks(*label, breaks);
            }
            StmtKind::Break(label) | StmtKind::Continue(label) => {
                let point = self.stop();
                let Open { breaks, continues, .. } = &mut self.timeline.open;
                if matches!(stmt, StmtKind::Break(_)) { breaks } else { continues }.push((*label, point));
            }
            &StmtKind::Return(value) => {
                let point = self.stop();
                self.timeline.open.returns.push(point);
                self.current().value = value;
                value.into_iter().for_each(|value| self.value(value, Taker::Keeper));
            }
            StmtKind::Write(sink, pieces) => self.write(*sink, pieces),
            StmtKind::Unreachable => _ = self.stop(),
        }
    }

    fn evaluate(&mut self, value: ExprId) -> PointId {
        let point = self.point(Some(value));
        self.borrowed(value, Use::Look);
        point
    }

    fn declare(&mut self, local: LocalId, value: ExprId) {
        let declared = self.point(Some(value));
        let mut home = Place::whole(Root::Local(local));
        match self.body[local].passing {
            Passing::Value => {
                self.value(value, Taker::Local(local));
                self.record(home, Use::Declare, None, false);
            }
            Passing::Lent => home = self.access(value, value, Use::Look),
            Passing::Place => home = self.access(value, value, Use::Change(None)),
        }
        self.timeline.locals[local.index()] = Life { declared, scope_end: declared, home };
        self.timeline.open.scope.push(local);
    }

    fn choice<'b>(&mut self, branches: impl Iterator<Item = (Option<ExprId>, &'b Block)>, otherwise: &Block) {
        let first = self.timeline.open.ends_of_branches.len();
        for (condition, block) in branches {
            let test = match condition {
                Some(condition) => self.evaluate(condition),
                None => self.point(None),
            };
            self.block(block, true);
            self.current().falls = false;
            let end = self.next() - 1;
            self.timeline.open.ends_of_branches.push(end);
            land(&mut self.timeline.points, [test]);
        }
        self.block(otherwise, true);
        let Timeline { open, points, .. } = self.timeline;
        land(points, open.ends_of_branches.drain(first..));
    }

    fn repeat(&mut self, repeat: &Loop) {
        self.point(None);
        let (outer_scope, outer) = (self.timeline.open.scope.len(), self.lap);
        let (breaks, continues) = (self.timeline.open.breaks.len(), self.timeline.open.continues.len());
        let entry = Spot { block: self.blocks, index: repeat.setup.len() as u32 };
        self.statements(&repeat.setup, false);
        let (lap, head) = (self.timeline.loops.len(), self.next());
        self.timeline.loops.push(Lap {
            head,
            last: head,
            outer,
            has_condition: repeat.condition.is_some(),
            entry,
        });
        self.lap = Some(lap as u32);
        let test = repeat.condition.map(|condition| self.evaluate(condition));
        self.block(&repeat.body, true);
        let Timeline { open, points, .. } = self.timeline;
        land(points, take_jumps(&mut open.continues, repeat.label, continues));
        self.block(&repeat.step, false);
        (self.current().falls, self.current().jump) = (false, Some(head));
        self.timeline.loops[lap].last = self.next() - 1;
        self.lap = outer;
        land(&mut self.timeline.points, test);
        self.land_breaks(repeat.label, breaks);
        self.close_scope(outer_scope);
    }

    fn write(&mut self, sink: Sink, pieces: &[Piece]) {
        self.point(None);
        for piece in pieces {
            if let Piece::Value { value, .. } = *piece {
                self.borrowed(value, Use::Look);
            }
        }
        match sink {
            Sink::Append(place) => _ = self.access(place, place, Use::Change(None)),
            Sink::Panic => self.current().falls = false,
            Sink::Output | Sink::Errors => {}
        }
    }

    #[inline(always)]
    fn borrowed(&mut self, expr: ExprId, kind: Use) {
        match self.body[expr].kind {
            ExprKind::Int(_) | ExprKind::Str(_) => {}
            ref place if place.is_place() => _ = self.access(expr, expr, kind),
            _ => self.value(expr, Taker::Nobody),
        }
    }

    fn value(&mut self, expr: ExprId, taker: Taker) {
        let &Expr { ref kind, ty, .. } = &self.body[expr];
        let copying = || if self.context.types[ty].is_worth_lending() { Use::Take(taker) } else { Use::Look };
        match *kind {
            _ if kind.is_place() => _ = self.access(expr, expr, copying()),
            ExprKind::Binary { left, right, .. } => {
                self.borrowed(left, Use::Look);
                self.borrowed(right, Use::Look);
            }
            ExprKind::Move(place) if self.context.owns(ty) => _ = self.access(place, expr, Use::Move(taker)),
            ExprKind::Copy(place) | ExprKind::Move(place) => _ = self.access(place, expr, copying()),
            ExprKind::AddressOf(place) => {
                self.access(place, place, Use::Pin);
            }
            ExprKind::Call { .. } | ExprKind::CallCode { .. } => self.call(expr),
            ExprKind::Storage(op, args) => self.storage(op, &self.body[args]),
            ExprKind::Aggregate(_) | ExprKind::Variant { .. } | ExprKind::Box(_) => {
                kind.for_each_operand(&self.body.operands, |part| self.value(part, Taker::Keeper));
            }
            _ => kind.for_each_operand(&self.body.operands, |operand| self.borrowed(operand, Use::Look)),
        }
    }

    #[inline(never)]
    fn call(&mut self, call: ExprId) {
        let callees = self.context.callees;
        let Some((callee, args)) = callees.of_call(self.body, call) else { return };
        if let ExprKind::CallCode { code, .. } = self.body[call].kind {
            self.borrowed(code, Use::Look);
        }
        let mut params = callees.params(callee).map(|param| param as Param);
        for (&arg, passing) in args.iter().zip(callees.passings(callee)) {
            let param = params.next();
            match passing {
                Passing::Value => self.value(arg, param.map_or(Taker::Keeper, Taker::Param)),
                Passing::Lent => self.borrowed(arg, Use::Lend(param)),
                Passing::Place => self.borrowed(arg, Use::Change(param)),
            }
        }
        if self.context.hands_over_pointer(self.body, args) {
            self.own_effects(Effects::STORES);
        }
        self.effects(callees.effects[callee.index()]);
        self.timeline.calls.push((self.next() - 1, call));
    }

    #[inline(never)]
    fn storage(&mut self, op: StorageOp, args: &[ExprId]) {
        use StorageOp::*;
        let look = match op {
            Data => Use::Pin,
            Len | IsUnique | CompareBytes | HashBytes => Use::Look,
            Append | Concat if !self.context.elements_own(self.body[args[0]].ty) => Use::Look,
            _ => Use::Lend(None),
        };
        for (&arg, passing) in args.iter().zip(op.passings()) {
            match passing {
                Passing::Value => self.value(arg, if op == Concat { Taker::Changer } else { Taker::Keeper }),
                Passing::Lent => self.borrowed(arg, look),
                Passing::Place => self.borrowed(arg, Use::Change(None)),
            }
        }
        if op == FromRaw {
            self.own_effects(Effects::LOADS);
        }
    }

    /// Records a use of `place`, which is `whole` or its operand, and of all that is evaluated to find it.
    #[inline(always)]
    fn access(&mut self, place: ExprId, whole: ExprId, kind: Use) -> Place {
        if let ExprKind::Local(local) = self.body[place].kind
            && let home @ Place { root: Root::Local(root), .. } = self.timeline.locals[local.index()].home
        {
            self.list(home, kind, Some(whole), root != local);
            return home;
        }
        self.access_by_path(place, whole, kind)
    }

    fn access_by_path(&mut self, place: ExprId, whole: ExprId, kind: Use) -> Place {
        let (mut unshares, mut aliased) = (false, false);
        for part in self.body.spine(place) {
            match self.body[part].kind {
                ExprKind::Unique(_) => unshares = true,
                ExprKind::Index { index: operand, .. } | ExprKind::Deref { pointer: operand, .. } => {
                    self.borrowed(operand, Use::Look);
                }
                ExprKind::Local(local) => {
                    aliased = self.timeline.locals[local.index()].home.root != Root::Local(local)
                }
                other if !other.is_place() => self.value(part, Taker::Keeper),
                _ => {}
            }
        }
        let found = self.timeline.place(self.body, place);
        if unshares && !kind.changes() {
            self.record(found, Use::Change(None), Some(place), aliased);
        }
        self.record(found, kind, Some(whole), aliased);
        found
    }

    #[inline(always)]
    fn list(&mut self, place: Place, kind: Use, expr: Option<ExprId>, aliased: bool) {
        let point = self.next() - 1;
        self.timeline.accesses.push(Access { point, place, kind, expr, aliased });
    }

    /// Lists an access, and notes its effects.
    #[inline(always)]
    fn record(&mut self, place: Place, kind: Use, expr: Option<ExprId>, aliased: bool) {
        self.list(place, kind, expr, aliased);
        let timeline = &mut *self.timeline;
        match place.root {
            Root::Global(global) if self.context.globals[global].changes != Changes::Never => {
                timeline.own_effects = timeline.own_effects.with(Effects::on_global(global, kind.changes()));
            }
            // The table of a proto is a constant.
            Root::Pointer if kind == Use::Look && expr.is_some_and(|expr| self.is_code(expr)) => {}
            Root::Pointer => self.own_effects(if kind.changes() { Effects::STORES } else { Effects::LOADS }),
            _ => {}
        }
    }

    fn is_code(&self, expr: ExprId) -> bool {
        matches!(self.context.types[self.body[expr].ty].kind, TypeKind::Code(_))
    }

    fn own_effects(&mut self, effects: Effects) {
        self.timeline.own_effects = self.timeline.own_effects.with(effects);
        self.effects(effects);
    }

    fn effects(&mut self, effects: Effects) {
        let point = self.next() - 1;
        match self.timeline.effects.last_mut() {
            _ if effects == Effects::NONE => {}
            Some((last, earlier)) if *last == point => *earlier = earlier.with(effects),
            _ => self.timeline.effects.push((point, effects)),
        }
    }
}

/// Makes those points jump to the next one.
fn land(points: &mut [Point], jumping: impl IntoIterator<Item = PointId>) {
    let next = points.len() as PointId;
    jumping.into_iter().for_each(|point| points[point as usize].jump = Some(next));
}

fn take_jumps(
    waiting: &mut Vec<(Label, PointId)>,
    label: Label,
    first: usize,
) -> impl Iterator<Item = PointId> {
    waiting.extract_if(first.., move |jump| jump.0 == label).map(|(_, point)| point)
}
