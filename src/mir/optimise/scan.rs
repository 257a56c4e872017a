//! Fills a [`Timeline`] from a body.

use super::Context;
use super::edit::Spot;
use super::effects::Effects;
use super::place::{Place, Root};
use super::timeline::*;
use crate::mir::*;

impl Timeline {
    /// Forgets the last function, but keeps its buffers.
    pub fn scan(&mut self, context: &Context, body: &Body, params: usize) {
        self.reset(body, params);
        let mut scanner = Scanner {
            context,
            body,
            timeline: self,
            blocks: 0,
            lap: None,
            spot: None,
            site: Site::CALLER,
            scope: Vec::new(),
            jumps: Vec::new(),
            returns: Vec::new(),
        };
        scanner.function();
    }

    fn reset(&mut self, body: &Body, params: usize) {
        self.points.clear();
        self.accesses.clear();
        self.loops.clear();
        self.calls.clear();
        self.effects.clear();
        self.own_effects = Effects::NONE;
        self.params = params;
        self.locals.clear();
        let life =
            |(id, _)| Life { declared: 0, scope_end: PointId::MAX, home: Place::whole(Root::Local(id)) };
        self.locals.extend(body.locals.iter().map(life));
        let owners = body.locals.len() + 1;
        for index in [&mut self.by_owner, &mut self.changes_by_owner] {
            index.resize_with(index.len().max(owners), Vec::new);
            index[..owners].iter_mut().for_each(Vec::clear);
        }
    }
}

struct Scanner<'a> {
    context: &'a Context<'a>,
    body: &'a Body,
    timeline: &'a mut Timeline,
    /// How many blocks have begun.
    blocks: u32,
    lap: Option<u32>,
    /// For the next point.
    spot: Option<Spot>,
    site: Site,
    /// The locals of the open blocks.
    scope: Vec<LocalId>,
    /// For each open loop or labelled block, the breaks and the continues that wait to learn where they go.
    jumps: Vec<(Label, Vec<PointId>, Vec<PointId>)>,
    returns: Vec<PointId>,
}

impl Scanner<'_> {
    fn function(&mut self) {
        self.point(None);
        self.block(&self.body.block, true);
        let returns = std::mem::take(&mut self.returns);
        self.land(&returns);
        self.stop();
        // The caller goes on to read what it lent.
        for param in (0..self.timeline.params).map(LocalId::new) {
            if self.body[param].passing == Passing::Place {
                self.record(Place::whole(Root::Local(param)), Use::Look, None, false);
            }
        }
    }

    fn next(&self) -> PointId {
        self.timeline.points.len() as PointId
    }

    fn point(&mut self, value: Option<ExprId>) -> PointId {
        self.timeline.points.push(Point {
            falls: true,
            jump: None,
            spot: self.spot.take(),
            value,
            target: None,
            site: self.site,
            lap: self.lap,
            first_access: self.timeline.accesses.len() as u32,
        });
        self.next() - 1
    }

    fn current(&mut self) -> &mut Point {
        self.timeline.points.last_mut().expect("the entry is a point")
    }

    /// A point from which control does not go on to the next.
    fn stop(&mut self) -> PointId {
        let point = self.point(None);
        self.current().falls = false;
        point
    }

    /// Makes those points jump to the next one.
    fn land(&mut self, points: &[PointId]) {
        let next = self.next();
        points.iter().for_each(|&point| self.timeline.points[point as usize].jump = Some(next));
    }

    fn block(&mut self, block: &[Stmt], has_room: bool) {
        let outer = self.scope.len();
        self.statements(block, has_room);
        self.close_scope(outer);
    }

    fn close_scope(&mut self, outer: usize) {
        let end = self.next() - 1;
        self.scope.drain(outer..).for_each(|local| self.timeline.locals[local.index()].scope_end = end);
    }

    /// Nothing is to be added to the setup or the step of a loop, which a back end keeps on one line.
    fn statements(&mut self, block: &[Stmt], has_room: bool) {
        let number = self.blocks;
        self.blocks += 1;
        let spot = |index: usize| has_room.then_some(Spot { block: number, index: index as u32 });
        for (index, stmt) in block.iter().enumerate() {
            (self.spot, self.site) = (spot(index), stmt.site);
            self.statement(&stmt.kind);
        }
        self.spot = spot(block.len());
        self.point(None);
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
            &StmtKind::Eval(value) => _ = self.evaluate(value),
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
                let (breaks, _) = self.labelled(*label, block);
                self.land(&breaks);
            }
            StmtKind::Break(label) | StmtKind::Continue(label) => {
                let point = self.stop();
                let (_, breaks, continues) =
                    self.jumps.iter_mut().rfind(|open| open.0 == *label).expect("a jump is inside its label");
                if matches!(stmt, StmtKind::Break(_)) { breaks } else { continues }.push(point);
            }
            &StmtKind::Return(value) => {
                let point = self.stop();
                self.returns.push(point);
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
        self.scope.push(local);
    }

    fn choice<'b>(&mut self, branches: impl Iterator<Item = (Option<ExprId>, &'b Block)>, otherwise: &Block) {
        let mut ends = Vec::new();
        for (condition, block) in branches {
            let test = match condition {
                Some(condition) => self.evaluate(condition),
                None => self.point(None),
            };
            self.block(block, true);
            self.current().falls = false;
            ends.push(self.next() - 1);
            self.land(&[test]);
        }
        self.block(otherwise, true);
        self.land(&ends);
    }

    fn labelled(&mut self, label: Label, block: &Block) -> (Vec<PointId>, Vec<PointId>) {
        self.jumps.push((label, Vec::new(), Vec::new()));
        self.block(block, true);
        self.jumps.pop().map(|(_, breaks, continues)| (breaks, continues)).unwrap_or_default()
    }

    fn repeat(&mut self, repeat: &Loop) {
        self.point(None);
        let (outer_scope, outer) = (self.scope.len(), self.lap);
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
        let (mut breaks, continues) = self.labelled(repeat.label, &repeat.body);
        self.land(&continues);
        // The step may leave the loop too.
        self.jumps.push((repeat.label, Vec::new(), Vec::new()));
        self.block(&repeat.step, false);
        breaks.extend(self.jumps.pop().into_iter().flat_map(|(_, breaks, _)| breaks).chain(test));
        (self.current().falls, self.current().jump) = (false, Some(head));
        self.timeline.loops[lap].last = self.next() - 1;
        self.lap = outer;
        self.land(&breaks);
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

    fn borrowed(&mut self, expr: ExprId, kind: Use) {
        if self.body[expr].kind.is_place() {
            self.access(expr, expr, kind);
        } else {
            self.value(expr, Taker::Nobody);
        }
    }

    fn value(&mut self, expr: ExprId, taker: Taker) {
        let Expr { kind, ty, .. } = self.body[expr];
        let copying = if self.context.types[ty].is_worth_lending() { Use::Take(taker) } else { Use::Look };
        match kind {
            _ if kind.is_place() => _ = self.access(expr, expr, copying),
            ExprKind::Move(place) if self.context.owns(ty) => _ = self.access(place, expr, Use::Move(taker)),
            ExprKind::Copy(place) | ExprKind::Move(place) => _ = self.access(place, expr, copying),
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

    fn storage(&mut self, op: StorageOp, args: &[ExprId]) {
        use StorageOp::*;
        let look = match op {
            Data => Use::Pin,
            Len | CompareBytes | HashBytes => Use::Look,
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
    fn access(&mut self, place: ExprId, whole: ExprId, kind: Use) -> Place {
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

    fn record(&mut self, place: Place, kind: Use, expr: Option<ExprId>, aliased: bool) {
        let (point, timeline) = (self.next() - 1, &mut *self.timeline);
        if let Some(owner) = timeline.owner(place.root) {
            let index = timeline.accesses.len() as u32;
            timeline.by_owner[owner].push(index);
            if kind.changes() {
                timeline.changes_by_owner[owner].push(index);
            }
        }
        timeline.accesses.push(Access { point, place, kind, expr, aliased });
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
