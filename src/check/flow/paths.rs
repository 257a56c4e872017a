//! A body as a graph of what it does to places. The points are numbered in order of evaluation, in which a place that
//! is assigned, lent or changed comes last, and control goes backwards only at the end of a loop.
//!
//! Deferred code stands at the end of its block. A jump that runs it passes through an *echo* of what it does to the
//! variables outside it. A function literal's body stands where it is written, but no edge leads into or out of it.

use std::mem::{replace, take};
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Unit;
use super::changes::How;
use super::place::Step;
use crate::source::Few;
use crate::types::Type;
use crate::types::body::*;
use crate::types::walk::Part;

pub(super) type PointId = usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    /// Paths meet or part here.
    Nothing,
    Declare(LocalId),
    /// These three have a whole place expression, such as `a.b[i]`.
    Read(ExprId),
    Change(ExprId, How),
    /// `place = value`, which does not read the place.
    Assign(ExprId),
    /// A loop without `&` goes on to the next element of this.
    Round(ExprId),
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
    /// An echo may not happen, and its number says nothing about its turn.
    pub is_echo: bool,
}

#[derive(Default)]
pub(super) struct Paths {
    pub points: Vec<Point>,
    /// The part of each loop that repeats.
    pub loops: Vec<Range<PointId>>,
    /// Each place that a pattern binds through, with the points that see its names.
    pub patterns: Vec<(ExprId, Range<PointId>)>,
}

impl Paths {
    /// A receiver that is `moved` is read in its turn, like any argument.
    pub fn of(unit: Unit, moved: &FxHashSet<ExprId>) -> Paths {
        let mut builder =
            Builder { unit, moved, paths: Paths::default(), from: Few::new(), jumps: Vec::new(), depth: 0 };
        builder.paths.points.reserve(unit.body.exprs.len());
        builder.point(Event::Nothing);
        builder.block(&unit.body.block);
        builder.paths
    }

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
            Nothing | Declare(_) | Round(_) | Capture(..) | Run(_) => None,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Break(LoopId),
    Continue(LoopId),
    Exit,
}

/// The points from which control comes to the next.
type Origins = Few<u32>;

struct Builder<'a> {
    unit: Unit<'a>,
    moved: &'a FxHashSet<ExprId>,
    paths: Paths,
    from: Origins,
    /// Those that have yet to land.
    jumps: Vec<(Goal, Origins)>,
    depth: u32,
}

impl<'a> Builder<'a> {
    fn now(&self) -> PointId {
        self.paths.points.len()
    }

    fn point(&mut self, event: Event) -> &mut Point {
        let id = self.now() as u32;
        self.go_to(id);
        self.from.push(id);
        self.paths.points.push_mut(Point { event, next: Few::new(), depth: self.depth, is_echo: false })
    }

    fn go_to(&mut self, point: u32) {
        self.from.iter().for_each(|&origin| self.paths.points[origin as usize].next.push(point));
        self.from.clear();
    }

    /// The origins of a path that parts from this one here.
    fn fork(&mut self) -> Origins {
        if self.from.len() > 1 {
            self.point(Event::Nothing);
        }
        self.from.clone()
    }

    fn jump(&mut self, goal: Goal) {
        self.jumps.push((goal, take(&mut self.from)));
    }

    /// Lands here the jumps to `goal`, from the `first` on.
    fn land(&mut self, goal: Goal, first: usize) {
        self.from.extend(self.jumps.extract_if(first.., |jump| jump.0 == goal).flat_map(|(_, from)| from));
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

    fn echo(&mut self, code: Range<PointId>, mut leaving: Vec<(Goal, Origins)>) {
        let events = self.paths.points[code]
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
        while let Some(&(goal, _)) = leaving.last() {
            self.from.extend(leaving.extract_if(.., |jump| jump.0 == goal).flat_map(|(_, from)| from));
            self.point(Event::Nothing);
            events.iter().for_each(|&event| self.point(event).is_echo = true);
            self.jump(goal);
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
                self.store(place, &[operand], Event::Change(place, How::Assigned))
            }
            Stmt::Apply { place, call } => {
                let ExprKind::Call { args, .. } = self.unit.body[call].kind else { return };
                self.store(place, &self.unit.body[args][1..], Event::Change(place, How::Assigned));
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
            Stmt::Break(id) => self.jump(Goal::Break(id)),
            Stmt::Continue(id) => self.jump(Goal::Continue(id)),
            Stmt::Return(value) => {
                value.into_iter().for_each(|value| self.expr(value));
                self.jump(Goal::Exit);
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
    fn guarded(&mut self, conditions: &'a [Condition], body: &'a [Stmt]) -> Origins {
        let (mut failed, mut lent) = (Origins::new(), Vec::new());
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
        self.paths.patterns.extend(lent.into_iter().map(|(place, start)| (place, start..end)));
    }

    fn if_(&mut self, whole: &'a If) {
        let mut done = Origins::new();
        for branch in &whole.branches {
            self.block(&branch.setup);
            let failed = self.guarded(&branch.conditions, &branch.body);
            done.extend(replace(&mut self.from, failed));
        }
        self.block(&whole.otherwise);
        self.from.extend(done);
    }

    fn match_(&mut self, Match { subject, cases }: &'a Match) {
        let (matched, mut done) = (self.subject(*subject), Origins::new());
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
        self.point(lent.map(Event::Hold).or(borrowed.map(Event::Round)).unwrap_or(Event::Nothing));
        let exhausted = if names.is_empty() { Origins::new() } else { self.fork() };
        self.declare(names);
        let failed = self.guarded(conditions, body);
        self.land(Goal::Continue(*id), first);
        self.block(step);
        self.go_to(start as u32);
        self.paths.loops.push(start..self.now());
        self.from = exhausted.into_iter().chain(failed).collect();
        self.land(Goal::Break(*id), first);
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
            ExprKind::Lend(place) => self.store(place, &[], Event::Change(place, How::Lent)),
            ExprKind::AddressOf(place) => self.store(place, &[], Event::Change(place, How::PointedTo)),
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
                self.jump(Goal::Exit);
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
                (Some(place), _) => lent.push((place, How::Lent)),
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
        let mut passed = Origins::new();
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
        self.depth -= 1;
        self.jumps.truncate(jumps);
        self.from = onward;
    }
}
