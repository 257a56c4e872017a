//! Blocks and simple statements.

use std::ops::RangeInclusive;

use super::place::is_plain;
use super::scope::Role;
use super::{Generator, float};
use crate::tree::*;
use crate::types::Type;

/// Of the expressions in a statement.
pub const DEPTH: usize = 2;

impl Generator {
    pub(super) fn stmt(
        &mut self,
        action: Action,
        operands: impl Into<Vec<Expr>>,
        blocks: impl Into<Vec<Block>>,
    ) -> Stmt {
        Stmt { id: self.id(), action, operands: operands.into(), blocks: blocks.into(), stand_in: None }
    }

    /// Of a function.
    pub(super) fn body(&mut self, result: &Type, count: RangeInclusive<usize>) -> Block {
        self.context.result = Some(result.clone());
        let mut body = self.statements(count);
        body.extend(self.observation(40));
        if *result != Type::Void {
            let value = self.wanted(result, DEPTH);
            body.push(self.last_return(value));
        }
        body
    }

    pub(super) fn block(&mut self) -> Block {
        self.within(|it| {
            let mut block = it.statements(1..=2);
            if it.chance(25) {
                block.extend(it.observation(30));
            }
            block
        })
    }

    /// In the present scope.
    pub(super) fn statements(&mut self, count: RangeInclusive<usize>) -> Block {
        self.several(count, Self::statement).concat()
    }

    /// Or a few that belong together.
    fn statement(&mut self) -> Block {
        self.room = self.room.saturating_sub(1);
        let nested = u32::from(self.room > 0 && self.context.nesting < 7);
        self.one_of(&[
            (3, &|it| {
                let (ty, changeable) = (it.any_type(), it.chance(70));
                Some(it.declaration(&ty, changeable))
            }),
            (9, &|it| {
                let place = it.changeable(DEPTH, |_| true)?;
                Some(vec![it.change(place)])
            }),
            (4, &|it| it.call_giving(DEPTH, |_| true).map(|call| vec![it.report(call)])),
            (4, &|it| {
                let print = it.format(&Type::Void, DEPTH);
                Some(vec![it.evaluate(print)])
            }),
            (3, &Self::copy_and_change),
            (1, &|it| it.chance(50).then(|| it.print_to_width())),
            (2, &|it| it.destructuring().map(|stmt| vec![stmt])),
            (2, &|it| it.tuple_assignment().map(|stmt| vec![stmt])),
            (4 * nested, &|it| it.named_place().map(|stmt| vec![stmt])),
            (4, &|it| it.local_pointer().map(|stmt| vec![stmt])),
            (2 * nested, &|it| it.drill().map(|stmt| vec![stmt])),
            (2, &|it| it.early_exit().map(|stmt| vec![stmt])),
            (2 * nested, &|it| it.deferral().map(|stmt| vec![stmt])),
            (8 * nested, &|it| Some(vec![it.branch()])),
            (9 * nested, &|it| Some(it.any_loop())),
        ])
    }

    pub(super) fn declaration(&mut self, ty: &Type, changeable: bool) -> Block {
        let annotated = self.chance(70);
        let value = match annotated {
            true if changeable && self.has_zero(ty) && self.chance(8) => None,
            true if self.chance(if self.context.visible.len() < 3 { 85 } else { 30 }) => {
                Some(self.constant(ty))
            }
            true => Some(self.wanted(ty, DEPTH)),
            false => Some(self.typed(ty, DEPTH)),
        };
        let (variable, stmt) = self.bind(ty, changeable, annotated, value);
        let mut block = vec![stmt];
        if let (Type::Map(..), true) = (ty, changeable) {
            block.extend(self.several(1..=2, |it| {
                let entry = it.step(Expr::variable(&variable), None, 0);
                it.assignment(entry)
            }));
        }
        block
    }

    pub(super) fn bind(
        &mut self,
        ty: &Type,
        changeable: bool,
        annotated: bool,
        value: Option<Expr>,
    ) -> (Variable, Stmt) {
        let stand_in = Some(self.constant(ty));
        let variable = self.declare(ty, changeable, Role::Local);
        let action = Action::Declare { variable: variable.clone(), annotated };
        (variable, Stmt { stand_in, ..self.stmt(action, Vec::from_iter(value), []) })
    }

    pub(super) fn evaluate(&mut self, expr: Expr) -> Stmt {
        match expr.kind {
            Kind::Call(Callee::Macro(index)) if expr.ty == Type::Void => {
                let block = self.block();
                self.stmt(Action::Expand(index), expr.operands, [block])
            }
            _ => self.stmt(Action::Evaluate, [expr], []),
        }
    }

    /// Evaluates it, and usually prints its value.
    pub(super) fn report(&mut self, expr: Expr) -> Stmt {
        let shown = if expr.ty == Type::Void || self.chance(15) {
            expr
        } else {
            self.print(vec![], vec![expr], &Type::Void)
        };
        self.evaluate(shown)
    }

    /// Prints some of the variables. The rest are past their last use.
    pub(super) fn observation(&mut self, percent: u32) -> Option<Stmt> {
        let mut named = self.nameable(|it| it.role != Role::MacroParameter);
        named.retain(|_| self.chance(percent));
        (!named.is_empty()).then(|| {
            let print = self.print(named, Vec::new(), &Type::Void);
            self.evaluate(print)
        })
    }

    fn assignment(&mut self, place: Expr) -> Stmt {
        let value = self.wanted(&place.ty, DEPTH);
        self.stmt(Action::Assign, [place, value], [])
    }

    /// Often the same places stand on both sides, in another order.
    fn tuple_assignment(&mut self) -> Option<Stmt> {
        let first = self.changeable(1, |_| true)?;
        let is_rotation = is_plain(&first) && self.chance(50);
        let others = self.several(1..=2, |it| it.changeable(1, |ty| !is_rotation || *ty == first.ty));
        let mut targets: Vec<Expr> = [first].into_iter().chain(others.into_iter().flatten()).collect();
        let ty = Type::Tuple(targets.iter().map(|it| it.ty.clone()).collect());
        let value = if is_rotation && targets.iter().all(is_plain) {
            Expr::tuple([&targets[1..], &targets[..1]].concat())
        } else if self.chance(25) {
            let at = self.rng.usize(..targets.len());
            targets[at] = Expr::new(Kind::Discard, [], &targets[at].ty);
            self.typed(&ty, DEPTH)
        } else {
            self.literal(&ty, DEPTH, &|it, part| it.wanted(part, DEPTH - 1))
        };
        (targets.len() > 1).then(|| self.stmt(Action::AssignParts, [vec![value], targets].concat(), []))
    }

    /// `++` or `--`.
    pub(super) fn count(&mut self, place: &Expr, op: &'static str) -> Stmt {
        self.stmt(Action::Update(op, place.ty.clone()), [place.clone(), Expr::number(1, &place.ty)], [])
    }

    pub(super) fn change(&mut self, place: Expr) -> Stmt {
        self.focus = place.root().unwrap().id;
        let (place, ty) = (&place, &place.ty);
        self.one_of(&[
            (3, &|it| Some(it.assignment(place.clone()))),
            (3, &|it| it.change_from_itself(place)),
            (4, &|it| it.call_changing(place, DEPTH - 1).map(|call| it.report(call))),
            (3, &|it| {
                let (op, value, works_in) = match ty {
                    Type::Int(int) => it.operation(*int, DEPTH),
                    Type::F32 | Type::F64 => {
                        (it.pick(float::OPERATORS), it.float_operand(ty, DEPTH), ty.clone())
                    }
                    Type::Str | Type::List(_) => ("+", it.addition(ty, DEPTH - 1), ty.clone()),
                    _ => it.own_operation(place)?,
                };
                Some(it.stmt(Action::Update(op, works_in), [place.clone(), value], []))
            }),
            (1, &|it| {
                let op = it.pick(&["+", "-"]);
                ty.int().map(|_| it.count(place, op))
            }),
            (3, &|it| {
                let step = it.rng.choice(0..it.program.fields(ty).len());
                let has_parts = step.is_some() || ty.element().is_some() && *ty != Type::Str;
                let part = has_parts.then(|| it.step(place.clone(), step, DEPTH - 1))?;
                Some(it.change(part))
            }),
            (2, &|it| {
                let joins = is_plain(place) && matches!(ty, Type::Str | Type::List(_));
                let value = joins.then(|| place.clone().with("+", it.addition(ty, DEPTH - 1)))?;
                Some(it.stmt(Action::Assign, [place.clone(), value], []))
            }),
        ])
    }

    /// Changes the innermost part that it can reach, which needs all the storage on the way to be unshared.
    pub(super) fn poke(&mut self, place: Expr) -> Stmt {
        match self.inner_part(&place) {
            Some(part) => self.poke(part),
            None => self.change(place),
        }
    }

    fn change_or_poke(&mut self, place: Expr) -> Stmt {
        if self.chance(50) { self.poke(place) } else { self.change(place) }
    }

    /// `var copy = original`, among changes to either.
    fn copy_and_change(&mut self) -> Option<Block> {
        let original = self.readable(0, |ty| ty.int().is_none()).filter(is_plain)?;
        self.keep_names(&original);
        let changes_original = self.can_change(&original) && self.chance(60);
        let mut block =
            Vec::from_iter((changes_original && self.chance(50)).then(|| self.poke(original.clone())));
        let value = if self.chance(30) { original.clone().through("same") } else { original.clone() };
        let (copy, stmt) = self.bind(&original.ty, true, false, Some(value));
        block.push(stmt);
        block.extend(changes_original.then(|| self.change_or_poke(original)));
        if !changes_original || self.chance(30) {
            block.push(self.change_or_poke(Expr::variable(&copy)));
        }
        block.extend(self.observation(65));
        Some(block)
    }

    /// A `return` that its function cannot do without.
    pub(super) fn last_return(&mut self, value: Expr) -> Stmt {
        Stmt { stand_in: Some(self.constant(&value.ty)), ..self.stmt(Action::Return, [value], []) }
    }

    fn leave(&mut self, result: &Type) -> Stmt {
        if *result == Type::Void {
            return self.stmt(Action::Return, [], []);
        }
        let value = self.wanted(result, DEPTH);
        self.last_return(value)
    }

    pub(super) fn jump(&mut self) -> Option<Stmt> {
        let action = match self.rng.choice(self.context.loops.clone()).filter(|_| self.chance(85)) {
            Some(id) => self.pick(&[Action::Break(id), Action::Continue(id)]),
            _ => return self.context.result.clone().map(|result| self.leave(&result)),
        };
        Some(self.stmt(action, [], []))
    }

    pub(super) fn early_exit(&mut self) -> Option<Stmt> {
        let jump = self.jump()?;
        let condition = self.condition(1);
        let before = self.chance(30).then(|| self.block());
        let before =
            before.map(|block| self.stmt(Action::Block, [], [block])).into_iter().chain([jump]).collect();
        Some(self.stmt(Action::If, [condition], [before]))
    }

    pub(super) fn deferral(&mut self) -> Option<Stmt> {
        (!self.context.in_macro).then(|| {
            let block = self.within(|it| {
                (it.context.loops, it.context.result) = (Vec::new(), None);
                it.block()
            });
            self.stmt(Action::Defer, [], [block])
        })
    }
}
