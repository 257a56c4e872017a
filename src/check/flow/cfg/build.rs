//! Builds the graph of a body, in one walk.

use std::mem::{replace, take};
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Cfg, Event, Point, PointId};
use crate::check::flow::Unit;
use crate::check::flow::changes::ChangeKind;
use crate::check::flow::place::Step;
use crate::source::Few;
use crate::types::Type;
use crate::types::body::*;
use crate::types::walk::Part;

impl Cfg {
    /// A receiver that is `moved` is read in its turn, like any argument.
    pub fn of(unit: Unit, moved: &FxHashSet<ExprId>) -> Cfg {
        let mut builder =
            Builder { unit, moved, cfg: Cfg::default(), from: Few::new(), jumps: Vec::new(), depth: 0 };
        builder.cfg.points.reserve(unit.body.exprs.len());
        builder.point(Event::Nothing);
        builder.block(&unit.body.block);
        builder.point(Event::Leave);
        builder.cfg
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum JumpTarget {
    Break(LoopId),
    Continue(LoopId),
    Exit,
}

/// The points from which control comes to the next.
type Predecessors = Few<u32>;

struct Builder<'a> {
    unit: Unit<'a>,
    moved: &'a FxHashSet<ExprId>,
    cfg: Cfg,
    from: Predecessors,
    /// Those that have yet to land.
    jumps: Vec<(JumpTarget, Predecessors)>,
    depth: u32,
}

impl<'a> Builder<'a> {
    fn now(&self) -> PointId {
        self.cfg.points.len()
    }

    fn point(&mut self, event: Event) -> &mut Point {
        let id = self.now() as u32;
        self.go_to(id);
        self.from.push(id);
        self.cfg.points.push_mut(Point { event, next: Few::new(), depth: self.depth, is_echo: false })
    }

    fn go_to(&mut self, point: u32) {
        self.from.iter().for_each(|&origin| self.cfg.points[origin as usize].next.push(point));
        self.from.clear();
    }

    /// The origins of a path that parts from this one here.
    fn fork(&mut self) -> Predecessors {
        if self.from.len() > 1 {
            self.point(Event::Nothing);
        }
        self.from.clone()
    }

    fn jump(&mut self, target: JumpTarget) {
        self.jumps.push((target, take(&mut self.from)));
    }

    fn leave(&mut self) {
        self.point(Event::Leave);
        self.jump(JumpTarget::Exit);
    }

    /// Lands here the jumps to `target`, from the `first` on.
    fn land(&mut self, target: JumpTarget, first: usize) {
        self.from.extend(self.jumps.extract_if(first.., |jump| jump.0 == target).flat_map(|(_, from)| from));
    }

    fn block(&mut self, block: &'a [Stmt]) {
        let mut deferred = Vec::new();
        for stmt in block {
            match stmt {
                Stmt::Defer(code) => deferred.push((code, self.jumps.len())),
                _ => self.stmt(stmt),
            }
        }
        for (code, first) in deferred.into_iter().rev() {
            let (leaving, start) = (self.jumps.split_off(first), self.now());
            self.block(code);
            self.echo(start..self.now(), leaving);
        }
    }

    fn echo(&mut self, code: Range<PointId>, mut leaving: Vec<(JumpTarget, Predecessors)>) {
        let events = self.cfg.points[code]
            .iter()
            .filter(|it| !it.is_echo && it.depth == self.depth)
            .map(|it| it.event);
        let declared =
            events.clone().filter_map(|it| if let Event::Declare(local) = it { Some(local) } else { None });
        let first_own = declared.min();
        let is_outer = |event: &Event| {
            event.local(self.unit).is_some_and(|local| first_own.is_none_or(|own| local < own))
        };
        let (events, onward) = (Vec::from_iter(events.filter(is_outer)), take(&mut self.from));
        while let Some(&(target, _)) = leaving.last() {
            self.from.extend(leaving.extract_if(.., |jump| jump.0 == target).flat_map(|(_, from)| from));
            self.point(Event::Nothing);
            events.iter().for_each(|&event| self.point(event).is_echo = true);
            self.jump(target);
        }
        self.from = onward;
    }

    fn stmt(&mut self, stmt: &'a Stmt) {
        match *stmt {
            Stmt::Let(local, value) => {
                self.subject(value);
                self.point(Event::Declare(local));
            }
            Stmt::Unpack(ref unpack) => {
                self.subject(unpack.subject);
                let fits = self.fork();
                self.block(unpack.otherwise.as_deref().unwrap_or_default());
                self.from = fits;
                self.declare(unpack.pattern.names());
            }
            Stmt::Assign { place, value } => self.store(place, &[value], Event::Assign(place)),
            Stmt::Update { place, operand, .. } => {
                self.store(place, &[operand], Event::Change(place, ChangeKind::Assigned))
            }
            Stmt::Apply { place, call } => {
                let ExprKind::Call { args, .. } = self.unit.body[call].kind else { return };
                self.store(place, &self.unit.body[args][1..], Event::Change(place, ChangeKind::Assigned));
                self.point(Event::Run(call));
                self.point(Event::Hold(place));
            }
            Stmt::Redirect { name, place } => {
                self.subject(place);
                self.point(Event::Redirect(name, place));
            }
            Stmt::Eval(value) | Stmt::Discard(value) | Stmt::Yield(value) => self.expr(value),
            Stmt::Block(ref block) | Stmt::Steps(ref block) | Stmt::Defer(ref block) => self.block(block),
            Stmt::If(ref whole) => self.if_(whole),
            Stmt::Match(ref whole) => self.match_(whole),
            Stmt::Loop(ref whole) => self.loop_(whole),
            Stmt::Break(id) => self.jump(JumpTarget::Break(id)),
            Stmt::Continue(id) => self.jump(JumpTarget::Continue(id)),
            Stmt::Return(value) => {
                value.into_iter().for_each(|value| self.expr(value));
                self.leave();
            }
        }
    }

    fn store(&mut self, place: ExprId, values: &[ExprId], event: Event) {
        self.operands_of(place);
        values.iter().for_each(|&value| self.expr(value));
        self.reach(place, event);
    }

    fn declare(&mut self, names: impl IntoIterator<Item = LocalId>) {
        names.into_iter().for_each(|local| _ = self.point(Event::Declare(local)));
    }

    /// Evaluates what may be a `Lend`, and gives the place or value that it is about.
    fn subject(&mut self, subject: ExprId) -> ExprId {
        self.expr(subject);
        self.unit.body.lent(subject).unwrap_or(subject)
    }

    /// Runs `body` where all `conditions` hold, and gives the paths on which one does not.
    fn guarded(&mut self, conditions: &'a [Condition], body: &'a [Stmt]) -> Predecessors {
        let (mut failed, mut lent) = (Predecessors::new(), Vec::new());
        for condition in conditions {
            self.expr(condition.tested());
            failed.extend(self.fork());
            if let Condition::Case(pattern, subject) = condition {
                lent.extend(self.bind(pattern, *subject));
            }
        }
        self.block(body);
        self.close(lent);
        failed
    }

    /// Declares the names of a pattern. If they are places, gives what is lent and the point from which it is.
    fn bind(&mut self, pattern: &Pattern, subject: ExprId) -> Option<(ExprId, PointId)> {
        let start = self.now();
        self.declare(pattern.names());
        self.unit.body.lent(subject).filter(|_| pattern.binds()).map(|place| (place, start))
    }

    fn close(&mut self, lent: impl IntoIterator<Item = (ExprId, PointId)>) {
        let end = self.now();
        self.cfg.patterns.extend(lent.into_iter().map(|(place, start)| (place, start..end)));
    }

    fn if_(&mut self, whole: &'a If) {
        let mut done = Predecessors::new();
        for branch in &whole.branches {
            self.block(&branch.setup);
            let failed = self.guarded(&branch.conditions, &branch.body);
            done.extend(replace(&mut self.from, failed));
        }
        self.block(&whole.otherwise);
        self.from.extend(done);
    }

    fn match_(&mut self, Match { subject, cases }: &'a Match) {
        let (matched, mut done) = (self.subject(*subject), Predecessors::new());
        for case in cases {
            let mut failed = self.fork();
            let lent = self.bind(&case.pattern, *subject);
            if let Some(guard) = case.guard {
                self.expr(guard);
                self.point(Event::Hold(matched));
                failed.extend(self.fork());
            }
            self.block(&case.body);
            self.close(lent);
            done.extend(replace(&mut self.from, failed));
        }
        self.from = done;
    }

    fn loop_(&mut self, Loop { id, head, body }: &'a Loop) {
        let (mut names, mut lent, mut borrowed) = (Few::new(), None, None);
        let (conditions, step) = match *head {
            LoopHead::While { ref setup, ref conditions, ref step } => {
                self.block(setup);
                (&conditions[..], &step[..])
            }
            LoopHead::Range { counter, start, end, step, .. } => {
                [start, end].into_iter().chain(step).for_each(|operand| self.expr(operand));
                names.push(counter);
                (&[][..], &[][..])
            }
            LoopHead::Each { key, item, source } => {
                self.expr(source);
                lent = self.unit.body.lent(source);
                borrowed = lent.is_none().then_some(source);
                names.extend(key.into_iter().chain([item]));
                (&[][..], &[][..])
            }
        };
        let (start, first) = (self.now(), self.jumps.len());
        self.point(lent.map(Event::Hold).or(borrowed.map(Event::NextElement)).unwrap_or(Event::Nothing));
        let exhausted = if names.is_empty() { Predecessors::new() } else { self.fork() };
        self.declare(names);
        let failed = self.guarded(conditions, body);
        self.land(JumpTarget::Continue(*id), first);
        self.block(step);
        self.go_to(start as u32);
        self.cfg.loops.push(start..self.now());
        self.from = exhausted.into_iter().chain(failed).collect();
        self.land(JumpTarget::Break(*id), first);
    }

    /// Evaluates the indices, keys and pointers of `place`, or the value that it is a part of.
    fn operands_of(&mut self, place: ExprId) {
        match (self.unit.step(place), self.unit.body[place].kind) {
            (Some((base, _)), ExprKind::Index { index, .. } | ExprKind::Entry { key: index, .. }) => {
                self.operands_of(base);
                self.expr(index);
            }
            (Some((base, _)), _) => self.operands_of(base),
            (None, ExprKind::Local(_) | ExprKind::Global(_)) => {}
            (None, _) => self.expr(place),
        }
    }

    /// Finds `place`, whose operands have been evaluated, for `event`.
    fn reach(&mut self, place: ExprId, event: Event) {
        let unit = self.unit;
        for (part, (base, step)) in
            std::iter::successors(unit.step(place).map(|it| (place, it)), |&(_, (base, _))| {
                Some((base, unit.step(base)?))
            })
        {
            match step {
                Step::Entry => _ = self.point(Event::Run(part)),
                Step::Pointee => _ = self.point(Event::Read(base)),
                _ => {}
            }
        }
        self.point(event);
    }

    fn expr(&mut self, expr: ExprId) {
        let (unit, body) = (self.unit, self.unit.body);
        match body[expr].kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) | ExprKind::Zero => {}
            ExprKind::Local(_) => _ = self.point(Event::Read(expr)),
            _ if unit.is_place(expr) => {
                self.store(expr, &[], Event::Read(expr));
            }
            ExprKind::Lend(place) => self.store(place, &[], Event::Change(place, ChangeKind::Lent)),
            ExprKind::AddressOf(place) => self.store(place, &[], Event::Change(place, ChangeKind::PointedTo)),
            ExprKind::Call { args, .. } | ExprKind::Cpp { args, .. } => self.call(expr, &body[args]),
            ExprKind::CallValue { function, args } => {
                self.expr(function);
                self.call(expr, &body[args]);
            }
            ExprKind::Binary(op, left, right) if op.is_logical() => {
                self.expr(left);
                let decided = self.fork();
                self.expr(right);
                self.from.extend(decided);
            }
            // An operator on numbers or strings runs no other code.
            ExprKind::Binary(_, left, right) if Type::is_primitive(body[left].ty) => {
                self.expr(left);
                self.expr(right);
            }
            ExprKind::Try { operand, .. } => {
                self.expr(operand);
                let succeeded = self.fork();
                self.point(Event::Run(expr));
                self.leave();
                self.from = succeeded;
            }
            ExprKind::Choice(block) => self.block(&body[block]),
            ExprKind::Then(block, value) => {
                self.block(&body[block]);
                self.expr(value);
            }
            ExprKind::Closure(closure) => self.closure(&body[closure], expr),
            ExprKind::Format(format) => self.format(&body[format], expr),
            _ => {
                body.walk_inside_expr(expr, &mut |part| {
                    if let Part::Expr(operand) = part {
                        self.expr(operand);
                    }
                    false
                });
                self.point(Event::Run(expr));
            }
        }
    }

    fn call(&mut self, call: ExprId, args: &[ExprId]) {
        let (unit, mut lent) = (self.unit, Few::new());
        let receiver = unit.change(Part::Expr(call)).filter(|change| !self.moved.contains(&change.place));
        for &arg in args {
            match (unit.body.lent(arg), receiver.filter(|change| change.place == arg)) {
                (Some(place), _) => lent.push((place, ChangeKind::Lent)),
                (_, Some(change)) => lent.push((arg, change.how)),
                _ => {
                    self.expr(arg);
                    continue;
                }
            }
            self.operands_of(lent[lent.len() - 1].0);
        }
        lent.iter().for_each(|&(place, how)| self.reach(place, Event::Change(place, how)));
        self.point(Event::Run(call));
        lent.iter().for_each(|&(place, _)| _ = self.point(Event::Hold(place)));
        if matches!(unit.body[call].kind, ExprKind::Call { callee, .. } if unit.body[callee].symbol == unit.model.library.exit)
        {
            self.from.clear();
        }
    }

    fn format(&mut self, format: &Format, expr: ExprId) {
        let mut passed = Predecessors::new();
        if let FormatTarget::Assert(condition) = format.target {
            self.expr(condition);
            passed = self.fork();
        }
        format.values.iter().for_each(|&value| self.expr(value));
        self.point(Event::Run(expr));
        if matches!(format.target, FormatTarget::Panic | FormatTarget::Assert(_)) {
            self.from = passed;
        }
    }

    fn closure(&mut self, closure: &'a Closure, expr: ExprId) {
        closure.captures.iter().for_each(|&local| _ = self.point(Event::Capture(local, expr)));
        let (onward, jumps) = (take(&mut self.from), self.jumps.len());
        self.depth += 1;
        self.point(Event::Nothing);
        self.declare(closure.params.iter().copied());
        self.block(&closure.body);
        self.point(Event::Leave);
        self.depth -= 1;
        self.jumps.truncate(jumps);
        self.from = onward;
    }
}
