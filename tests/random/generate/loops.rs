//! Loops, and the guarded indexing and arithmetic from which the optimiser drops checks. Bounds are often off by one.

use super::Generator;
use super::expr::COMPARISONS;
use super::place::{Path, is_plain};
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
            (8, &|it| {
                let block =
                    it.within(|it| Some([it.scan()?, Vec::from_iter(it.observation(50))].concat()))?;
                Some(vec![it.stmt(Action::Block, [], [block])])
            }),
            (2, &|it| it.guarded_access().map(|stmt| vec![stmt])),
            (2, &|it| Some(vec![it.sweep()])),
        ])
    }

    /// `make` declares the loop's variables and gives its parts.
    fn looping(&mut self, make: impl FnOnce(&mut Self) -> (Action, Vec<Expr>, Vec<Block>)) -> Stmt {
        let id = self.id();
        let (action, operands, blocks) = self.within(|it| {
            it.context.inner_loop = Some(id);
            make(it)
        });
        Stmt { id, action, operands, blocks, stand_in: None }
    }

    fn over_range(
        &mut self,
        bounds: [Expr; 2],
        inclusive: bool,
        body: impl FnOnce(&mut Self, Expr) -> Block,
    ) -> Stmt {
        self.looping(|it| {
            let counter = it.declare(&bounds[1].ty, false, Role::Counter);
            let body = it.within(|it| body(it, Expr::variable(&counter)));
            (Action::Range { counter, inclusive }, bounds.into(), vec![body])
        })
    }

    pub(super) fn range_loop(&mut self, body: impl FnOnce(&mut Self) -> Block) -> Stmt {
        let (ty, inclusive) = (self.any_int(), self.chance(40));
        let start =
            if self.chance(70) { Expr::number(0, &ty) } else { self.varying(&ty, 1).with_number("&", 1) };
        let end = self.varying(&ty, DEPTH - 1).with_number("&", 3);
        self.over_range([start, end], inclusive, |it, _| body(it))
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

    /// `block`, where the condition is known to hold, or else to fail.
    fn under(&mut self, condition: Expr, block: Block) -> Block {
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
            let element = it.declare(&subject.ty.element().unwrap(), is_lent, Role::Local);
            if let Some(root) = subject.root().filter(|_| it.chance(50)) {
                it.focus = root.id;
            }
            (Action::Each { key, element }, vec![subject], vec![it.block()])
        }))
    }

    fn case_loop(&mut self) -> Option<Stmt> {
        let list = self.changeable(0, |ty| matches!(ty, Type::List(_)))?;
        let element = list.ty.element()?;
        let pop = Expr::new(Kind::Call(Callee::LibraryMethod("pop")), [list.lend()], &element.option());
        Some(self.looping(|it| {
            let pattern =
                Pattern::Variant("Some", vec![Pattern::Bind(it.declare(&element, false, Role::Local))]);
            (Action::LoopCase(pattern), vec![pop], vec![it.block()])
        }))
    }

    /// A sequence whose text can be repeated. Nothing in the rest of this scope hides a name in it.
    fn sequence_place(&mut self) -> Option<Expr> {
        let place = self.readable(0, Type::is_sequence).filter(is_plain)?;
        self.keep_names(&place);
        Some(place)
    }

    /// A counter that goes up or down a sequence, in any form of loop.
    fn scan(&mut self) -> Option<Block> {
        let sequence = self.sequence_place()?;
        let (mut before, mut length) = (Vec::new(), sequence.clone().length());
        if self.chance(30) {
            let whole = Expr::variable(sequence.root()?);
            let copied = if self.is_free(&whole) && self.chance(50) { whole } else { sequence.clone() };
            before.push(self.bind(&copied.ty.clone(), true, false, Some(copied)).1);
        }
        if self.chance(25) {
            let (variable, stmt) = self.bind(&Type::ISIZE, false, false, Some(length));
            length = Expr::variable(&variable);
            self.keep_names(&length);
            before.push(stmt);
        }
        let low = Expr::number(self.pick(&[0, 0, 0, 1, 1, -1]), &Type::ISIZE);
        let (high, inclusive) = (self.near(length), self.chance(15));
        if self.chance(40) {
            before
                .push(self.over_range([low, high], inclusive, |it, counter| it.accesses(&sequence, counter)));
            return Some(before);
        }
        let (start, test, limit, op) = match self.chance(65) {
            true => (low, self.pick(&["<", "<", "<", "<=", "!="]), high, "+"),
            false => (high.with_number("-", 1), self.pick(&[">=", ">"]), low, "-"),
        };
        let (variable, declaration) = self.bind(&Type::ISIZE, true, true, Some(start));
        let counter = Expr::variable(&variable);
        self.keep_names(&counter);
        let (condition, step) = (counter.clone().test(test, limit), self.count(&counter, op));
        let form = self.rng.u32(..6);
        let repeat = self.looping(|it| {
            let id = it.context.inner_loop.unwrap();
            let in_head = |stmt: &Stmt| vec![Stmt { id, ..stmt.clone() }];
            let mut body = it.within(|it| it.accesses(&sequence, counter));
            match form {
                0 | 1 => body.insert(if form == 0 { 0 } else { body.len() }, step),
                2 => {
                    let leave = it.stmt(Action::Break(id), [], []);
                    body.splice(..0, [it.stmt(Action::If, [condition], [vec![step], vec![leave]])]);
                    return (Action::Loop, Vec::new(), vec![Vec::new(), Vec::new(), body]);
                }
                3 => return (Action::Loop, vec![condition], vec![Vec::new(), in_head(&step), body]),
                _ => {
                    return (
                        Action::Loop,
                        vec![condition],
                        vec![in_head(&declaration), in_head(&step), body],
                    );
                }
            }
            (Action::Loop, vec![condition], vec![Vec::new(), Vec::new(), body])
        });
        Some([before, Vec::from_iter((form <= 3).then_some(declaration)), vec![repeat]].concat())
    }

    /// `if 0 <= i && i < xs.len() { … xs[i] … }`, give or take.
    fn guarded_access(&mut self) -> Option<Stmt> {
        let block = self.within(|it| {
            let sequence = it.sequence_place()?;
            let start = it.index(&sequence, DEPTH);
            let (variable, declaration) = it.bind(&start.ty.clone(), true, true, Some(start));
            let index = Expr::variable(&variable);
            it.keep_names(&index);
            let condition = it.bounds_test(&sequence, &index);
            let body = it.within(|it| it.accesses(&sequence, index));
            Some([vec![declaration], it.under(condition, body)].concat())
        })?;
        Some(self.stmt(Action::Block, [], [block]))
    }

    fn bounds_test(&mut self, sequence: &Expr, index: &Expr) -> Expr {
        let low = index.clone().test(self.pick(&[">=", ">=", ">", "!="]), Expr::number(0, &index.ty));
        let length = self.near(sequence.clone().length());
        let high = self.near(index.clone()).test(self.pick(&["<", "<", "<=", "!="]), length);
        match self.rng.u32(..8) {
            0 | 1 => high,
            2 => low.test("||", high),
            3 => low.test("&&", high).test("&&", self.condition(1)),
            _ => low.test("&&", high),
        }
    }

    /// Prints some other place, and then copies the sequence or the variable around it there.
    fn share(&mut self, sequence: &Expr) -> Option<Block> {
        let whole = Expr::variable(sequence.root()?);
        let target = self.lendable(0, &[Path::of(&whole)?], 0, |ty| *ty == whole.ty || *ty == sequence.ty)?;
        let source = if target.ty == sequence.ty { sequence.clone() } else { whole };
        (self.is_free(&source) && is_plain(&target))
            .then(|| vec![self.report(target.clone()), self.stmt(Action::Assign, [target, source], [])])
    }

    /// Reads or changes `sequence[index]`, among statements that may change either.
    fn accesses(&mut self, sequence: &Expr, index: Expr) -> Block {
        self.keep_names(&index);
        let element = sequence.clone().at(self.near(index.clone()));
        let access = if self.can_change(&element) && self.chance(50) {
            self.change(element)
        } else {
            self.report(element)
        };
        let mut block = vec![access];
        for _ in 0..self.rng.usize(0..=2) {
            let target = self.pick(&[sequence, sequence, &index]);
            self.focus = target.root().unwrap().id;
            let mut other = if self.can_change(target) && self.chance(50) {
                vec![self.change(target.clone())]
            } else {
                self.block()
            };
            if other.iter().any(|it| matches!(it.action, Action::Declare { .. })) || self.chance(30) {
                let condition = self.condition(0);
                other = vec![self.stmt(Action::If, [condition], [other])];
            }
            block = if self.chance(50) { [other, block] } else { [block, other] }.concat();
        }
        if let Some(share) = self.chance(50).then(|| self.share(sequence)).flatten() {
            block.splice(self.pick(&[0..0, block.len()..block.len()]), share);
        }
        if self.chance(25) {
            let condition = self.bounds_test(sequence, &index);
            return self.under(condition, block);
        }
        block
    }
}
