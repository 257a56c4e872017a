//! Loops of every form. Their bounds are often off by one, so that a check that is wrongly dropped is missed.

use super::Generator;
use super::expr::COMPARISONS;
use super::pattern::Binding;
use super::place::is_plain;
use super::scope::Role;
use super::stmt::DEPTH;
use crate::tree::*;
use crate::types::{Int, Type};

impl Generator {
    pub(super) fn any_loop(&mut self) -> Block {
        self.one_of(&[
            (2, &|it| Some(vec![it.range_loop(Self::block)])),
            (4, &|it| Some(vec![it.each_loop()?])),
            (1, &|it| Some(vec![it.case_loop()?])),
            (8, &|it| it.within(Self::scan).map(|block| vec![it.stmt(Action::Block, [], [block])])),
            (2, &|it| it.guarded_access().map(|stmt| vec![stmt])),
            (2, &|it| Some(vec![it.sweep()])),
            (2, &|it| Some(vec![it.stepped_loop()])),
            (8, &|it| Some(vec![it.iteration()?])),
        ])
    }

    /// `make` declares the loop's variables and gives its parts.
    pub(super) fn looping(
        &mut self,
        make: impl FnOnce(&mut Self) -> (Action, Vec<Expr>, Vec<Block>),
    ) -> Stmt {
        let id = self.id();
        let (action, operands, blocks) = self.within(|it| {
            it.context.loops.push(id);
            make(it)
        });
        Stmt { id, action, operands, blocks, stand_in: None }
    }

    pub(super) fn over_range(
        &mut self,
        bounds: impl Into<Vec<Expr>>,
        inclusive: bool,
        body: impl FnOnce(&mut Self, Expr) -> Block,
    ) -> Stmt {
        let bounds = bounds.into();
        self.looping(|it| {
            let counter = it.declare(&bounds[1].ty, false, Role::Counter);
            let body = it.within(|it| body(it, Expr::variable(&counter)));
            (Action::Range { counter, inclusive }, bounds, vec![body])
        })
    }

    pub(super) fn range_loop(&mut self, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        let (ty, inclusive) = (self.any_int(), self.chance(40));
        let start =
            if self.chance(70) { Expr::number(0, &ty) } else { self.varying(&ty, 1).with_number("&", 1) };
        let end = self.varying(&ty, DEPTH - 1).with_number("&", 3);
        self.over_range([start, end], inclusive, |it, _| body(it))
    }

    /// Loops that are sure to run, with jumps from the innermost to any of them.
    pub(super) fn nest(&mut self, depth: usize) -> Stmt {
        let bounds = [0, 2].map(|bound| Expr::number(bound, &Type::ISIZE).cast(&Type::ISIZE));
        self.over_range(bounds, false, |it, counter| {
            let mut body = vec![it.report(counter)];
            body.extend(it.chance(40).then(|| it.deferral()).flatten());
            body.extend(it.statements(0..=1));
            body.extend(if depth > 1 { Some(it.nest(depth - 1)) } else { it.early_exit() });
            body.extend(it.observation(25));
            body
        })
    }

    /// Arithmetic on each of a run of numbers at the edge of a type, so that any overflow that can happen does.
    fn sweep(&mut self) -> Stmt {
        let int = if self.chance(60) { self.pick(&[Int::I8, Int::U8]) } else { self.pick(&Int::ALL) };
        let (ty, count) = (Type::Int(int), self.rng.i128(2..9));
        let first = self.pick(&[int.min(), int.max() - count, int.max() / 2 - 2, int.min().max(-3), 5]);
        let mut bounds = [first, first + count].map(|bound| Expr::number(bound, &ty).cast(&ty));
        if self.chance(50) {
            bounds = bounds.map(|bound| bound.through("same"));
        }
        let inclusive = self.chance(70);
        self.over_range(bounds, inclusive, |it, counter| {
            let mut value = counter.clone();
            for _ in 0..it.rng.usize(1..=3) {
                let (op, right, result) = it.operation(value.ty.int().unwrap(), 0);
                value = Expr::new(Kind::Binary(op), [value, right], &result);
            }
            let report = it.report(value);
            let limit = Expr::number(first + it.rng.i128(0..=count), &ty);
            let condition = counter.test(it.pick(COMPARISONS), limit);
            it.under(condition, vec![report])
        })
    }

    /// A few steps, up or down, that may come to the edge of a type or pass over most of it.
    pub(super) fn stepped_loop(&mut self) -> Stmt {
        let (int, step_type) = (self.pick(&Int::ALL), self.pick(&Int::ALL));
        let ty = if self.chance(15) { Type::Char } else { Type::Int(int) };
        let int = ty.int().unwrap_or(Int::U8);
        let span = self.pick(&[0, 1, 5, 6, 7, int.max() / 2, int.max(), int.max() - int.min()]);
        let low = self.pick(&[int.min(), int.max() - span, (-3).clamp(int.min(), int.max() - span)]);
        let step = (span / self.rng.i128(1..=4) + self.rng.i128(0..=1)).max(1) * self.pick(&[1, -1]);
        let step = if self.chance(10) { self.pick(&[step_type.min(), step_type.max()]) } else { step };
        let step_type =
            Type::Int([step_type].into_iter().chain(Int::ALL).find(|it| it.holds(step)).unwrap_or(step_type));
        let step = step.clamp(step_type.int().unwrap().min(), step_type.int().unwrap().max());
        let mut operands = Vec::from([low, low + span].map(|it| Expr::number(it, &Type::Int(int)).cast(&ty)));
        if (step < 0) != self.chance(10) {
            operands.reverse();
        }
        operands.push(Expr::number(step, &step_type).cast(&step_type));
        for (operand, at) in operands.iter_mut().zip(0..) {
            if at == 2 && step == 0 || self.chance(40) {
                *operand = operand.clone().through(self.pick(&[
                    "same",
                    "same",
                    if ty == Type::Char { "same" } else { "show" },
                ]));
            }
        }
        let inclusive = self.chance(50);
        self.over_range(operands, inclusive, |it, counter| {
            let first = it.report(counter.cast(&Type::Int(int)));
            [vec![first], if ty != Type::Char && it.chance(40) { it.block() } else { Vec::new() }].concat()
        })
    }

    /// `block`, where the condition is known to hold, or else to fail.
    pub(super) fn under(&mut self, condition: Expr, block: Block) -> Block {
        match (self.rng.u32(..5), self.jump()) {
            (0, Some(jump)) => {
                let condition = Expr::new(Kind::Unary("!"), [condition], &Type::Bool);
                [vec![self.stmt(Action::If, [condition], [vec![jump]])], block].concat()
            }
            (1, _) => vec![self.stmt(Action::If, [condition], [Vec::new(), block])],
            _ => vec![self.stmt(Action::If, [condition], [block])],
        }
    }

    fn each_loop(&mut self) -> Option<Stmt> {
        let is_lent = !self.context.in_macro && self.chance(45);
        let fits = |ty: &Type| ty.element().is_some() && !(is_lent && *ty == Type::Str);
        let subject = match Some(self.any_type()).filter(fits) {
            _ if is_lent => self.changeable(1, fits)?.lend(),
            Some(ty) if self.chance(40) => self.typed(&ty, DEPTH),
            _ => self.readable(1, fits)?,
        };
        Some(self.looping(|it| {
            if is_lent {
                it.lock(&subject.operands[0]);
            }
            let key = match &subject.ty {
                Type::Map(key, _) => Some(it.declare(key, false, Role::Local)),
                _ => it.chance(50).then(|| it.declare(&Type::ISIZE, false, Role::Counter)),
            };
            let element = it.sure_pattern(&subject.ty.element().unwrap(), Binding::of(&subject), 1);
            if let Some(root) = subject.root().filter(|_| it.chance(50)) {
                it.focus = root.id;
            }
            (Action::Each { key, element }, vec![subject], vec![it.block()])
        }))
    }

    fn case_loop(&mut self) -> Option<Stmt> {
        let list = self.changeable(1, |ty| matches!(ty, Type::List(_)))?;
        let element = list.ty.element()?;
        let pop = Expr::new(Kind::Call(Callee::LibraryMethod("pop")), [list.lend()], &element.option());
        Some(self.within(|it| {
            let pattern =
                Pattern::Variant("Some", Vec::new(), vec![it.sure_pattern(&element, Binding::Fixed, 1)]);
            let head = it.and_more(pop.fits(pattern));
            it.looping(|it| (Action::Loop, vec![head], vec![Vec::new(), Vec::new(), it.block()]))
        }))
    }

    /// A sequence whose text can be repeated. Nothing in the rest of this scope hides a name in it.
    pub(super) fn sequence_place(&mut self) -> Option<Expr> {
        let place = self.readable(0, Type::is_sequence).filter(is_plain)?;
        self.keep_names(&place);
        Some(place)
    }

    /// A counter that goes up or down a sequence, perhaps with a copy of that made first and printed afterwards.
    fn scan(&mut self) -> Option<Block> {
        let sequence = self.sequence_place()?;
        let (mut block, mut length) = (Vec::new(), sequence.clone().length());
        if self.chance(40) {
            let whole = Expr::variable(sequence.root()?);
            let copied = if self.is_free(&whole) && self.chance(50) { whole } else { sequence.clone() };
            block.push(self.bind(&copied.ty.clone(), true, false, Some(copied)).1);
            block
                .extend((self.can_change(&sequence) && self.chance(50)).then(|| self.poke(sequence.clone())));
        }
        if self.chance(25) {
            let (variable, stmt) = self.bind(&Type::ISIZE, false, false, Some(length));
            length = Expr::variable(&variable);
            self.keep_names(&length);
            block.push(stmt);
        }
        let afterwards = self.observation(50);
        afterwards.iter().for_each(|print| self.keep_names(&print.operands[0]));
        let bounds = [Expr::number(self.pick(&[0, 0, 0, 1, 1, -1]), &Type::ISIZE), self.near(length)];
        if self.chance(40) {
            let (step, [low, high]) = (self.pick(&[1, 1, 1, 2, -1, -1, -2]), bounds);
            let inclusive = self.chance(if step < 0 { 70 } else { 15 });
            let mut bounds = if step < 0 { vec![high.with_number("-", 1), low] } else { vec![low, high] };
            bounds.extend((step != 1).then(|| Expr::number(step, &Type::ISIZE)));
            block.push(self.over_range(bounds, inclusive, |it, counter| it.accesses(&sequence, counter)));
        } else {
            block.extend(self.counting_loop(&sequence, bounds));
        }
        block.extend(afterwards);
        Some(block)
    }

    /// With a `var` for its counter, which is declared, tested and stepped in any of the places for that.
    fn counting_loop(&mut self, sequence: &Expr, [low, high]: [Expr; 2]) -> Block {
        let (start, test, limit, op) = match self.chance(65) {
            true => (low, self.pick(&["<", "<", "<", "<=", "!="]), high, "+"),
            false => (high.with_number("-", 1), self.pick(&[">=", ">"]), low, "-"),
        };
        let (variable, declaration) = self.bind(&Type::ISIZE, true, true, Some(start));
        let counter = Expr::variable(&variable);
        let (condition, step) = (counter.clone().test(test, limit), self.count(&counter, op));
        let mut outside = Some(declaration);
        let repeat = self.looping(|it| {
            let id = *it.context.loops.last().unwrap();
            let mut body = it.within(|it| it.accesses(sequence, counter));
            let (mut condition, mut in_head) = (Some(condition), [None, None]);
            match it.rng.u32(..6) {
                0 => body.insert(0, step),
                1 => body.push(step),
                2 => {
                    let leave = it.stmt(Action::Break(id), [], []);
                    body.insert(
                        0,
                        it.stmt(Action::If, Vec::from_iter(condition.take()), [vec![step], vec![leave]]),
                    );
                }
                3 => in_head = [None, Some(step)],
                _ => in_head = [outside.take(), Some(step)],
            }
            let [declaration, step] =
                in_head.map(|part| Vec::from_iter(part.map(|stmt| Stmt { id, ..stmt })));
            (Action::Loop, Vec::from_iter(condition), vec![declaration, step, body])
        });
        outside.into_iter().chain([repeat]).collect()
    }
}
