//! Simple statements about resources.

use std::ops::RangeInclusive;

use super::NUMBER;
use super::expr::with_own_type;
use crate::generate::Generator;
use crate::generate::scope::{ANYTHING, Role};
use crate::generate::stmt::DEPTH;
use crate::tree::Callee::{LibraryMethod, Prelude};
use crate::tree::*;
use crate::types::Type;

impl Generator {
    pub(super) fn owning_statements(&mut self, count: RangeInclusive<usize>) -> Block {
        self.several(count, |it| {
            it.room = it.room.saturating_sub(usize::from(it.context.nesting > 1));
            let nested = u32::from(it.room > 0 || it.context.nesting == 1);
            it.one_of(&[
                (5, &|it| Some(it.new_owner())),
                (4, &Self::disposal),
                (3, &Self::reassignment),
                (3, &Self::change_of_contents),
                (1, &Self::exchange),
                (3, &|it| {
                    let shown = it.within(|it| {
                        it.several(1..=2, |it| {
                            let ty = it.any_resource();
                            if it.chance(30) { it.reading(DEPTH) } else { it.viewed(&ty, 1) }
                        })
                    });
                    Some(it.evaluate(Expr::new(Kind::Format(Vec::new()), shown, &Type::Void)))
                }),
                (3, &|it| {
                    let offer = it.pick(&it.own.clone());
                    it.owning_call(&offer, 1).map(|call| it.report(call))
                }),
                (3 * nested, &|it| Some(it.owning_deferral())),
                (8 * nested, &|it| Some(it.owning_branch())),
                (4 * nested, &|it| Some(it.owning_loop())),
                (2 * nested, &Self::owning_let),
            ])
        })
    }

    pub(super) fn new_owner(&mut self) -> Stmt {
        let (ty, changeable) = (self.any_resource(), self.chance(65));
        let value = self.owned(&ty, DEPTH);
        let variable = self.declare(&ty, changeable, Role::Local);
        self.stmt(Action::Declare { variable, annotated: true }, [value], [])
    }

    /// Moves one of the latest variables, which may be a pattern's, to a callee or to `_`.
    pub(super) fn disposal(&mut self) -> Option<Stmt> {
        let nesting = self.context.nesting;
        let source = self
            .live(|all, it| all.can_move(it) && it.nesting + 1 >= nesting)
            .or_else(|| self.live(Self::can_move))?;
        let value = self.moved(Expr::variable(&source));
        let value = if self.chance(60) { value.through("show") } else { value };
        Some(self.evaluate(value))
    }

    /// Of a whole variable, which may have been moved, and may be moved into its own new value even in a loop.
    fn reassignment(&mut self) -> Option<Stmt> {
        let all = self.nameable(|it| it.changeable && it.variable.ty != NUMBER);
        let gone = all.iter().find(|it| self.ledger.gone.contains(&it.id)).cloned();
        let target = gone.filter(|_| self.chance(70)).or_else(|| self.rng.choice(all))?;
        let is_free = !self.ledger.gone.contains(&target.id) && !self.context.pinned.contains(&target.id);
        let value = match is_free && self.chance(25) {
            true => self.moved(Expr::variable(&target)).through("show"),
            false => self.owned(&target.ty, DEPTH),
        };
        self.ledger.gone.remove(&target.id);
        self.ledger.changed.push(target.id);
        self.ledger.named.push(target.id);
        Some(self.stmt(Action::Assign, [Expr::variable(&target), value], []))
    }

    fn change_of_contents(&mut self) -> Option<Stmt> {
        let place = self.live_place(true, |ty| *ty != NUMBER)?;
        let (ty, first) = (place.ty.element(), Expr::number(0, &Type::ISIZE));
        let method = |it: &mut Self, name, rest: &[Expr]| {
            it.evaluate(Expr::new(
                Kind::Call(LibraryMethod(name)),
                [&[place.clone().lend()], rest].concat(),
                &Type::Void,
            ))
        };
        let assign = |it: &mut Self, target: Expr, depth| {
            let value = it.value_for(&target, &target.ty, depth);
            it.stmt(Action::Assign, [target, value], [])
        };
        Some(match (&place.ty, self.rng.u32(..8)) {
            (Type::List(_), 0) => method(self, "clear", &[]),
            (Type::List(_), 1) => method(self, "reverse", &[]),
            (Type::List(_), 2 | 3) => {
                let has_first = place.clone().length().test(">", first.clone());
                let change = self.perhaps(|it| {
                    it.borrow(&place);
                    assign(it, place.clone().at(first), 1)
                });
                self.stmt(Action::If, [has_first], [vec![change]])
            }
            (Type::List(_), roll) => {
                let value = self.value_for(&place, &ty?, DEPTH);
                if roll == 4 {
                    method(self, "insert", &[first, value])
                } else {
                    method(self, "push", &[value])
                }
            }
            (Type::Map(..) | Type::Array(..), 1..) => {
                let key = self.key(&NUMBER, 0);
                assign(self, place.clone().at(key), DEPTH)
            }
            _ => assign(self, place.clone(), DEPTH),
        })
    }

    /// `swap`, or an assignment to two places.
    fn exchange(&mut self) -> Option<Stmt> {
        self.within(|it| {
            let first = it.live_place(true, |ty| *ty != NUMBER)?;
            it.lock(&Expr::variable(first.root()?));
            let Some(second) = it.live_place(true, |ty| *ty == first.ty) else {
                it.ledger.changed.pop();
                return None;
            };
            if it.chance(50) {
                return Some(it.evaluate(Expr::new(
                    Kind::Call(Prelude("swap")),
                    [first.lend(), second.lend()],
                    &Type::Void,
                )));
            }
            let value =
                it.value_for(&second, &Type::Tuple([first.ty.clone(), first.ty.clone()].into()), DEPTH);
            Some(it.stmt(Action::AssignParts, [with_own_type(value), first, second], []))
        })
    }

    /// It may move what its own block declared. It cannot panic, and what it names must last until it runs.
    fn owning_deferral(&mut self) -> Stmt {
        let (gone, earlier, floor) =
            (self.ledger.gone.clone(), self.ledger.named.len(), self.context.nesting);
        let block = self.within(|it| {
            (it.context.loops, it.context.result, it.context.banned) = (Vec::new(), None, ANYTHING);
            it.context.floors.push((0, floor));
            it.owning_statements(1..=2)
        });
        self.ledger.gone = gone;
        self.context.pinned.extend(&self.ledger.named[earlier..]);
        self.stmt(Action::Defer, [], [block])
    }

    pub(super) fn owning_return(&mut self, result: &Type) -> Stmt {
        let value = (*result != Type::Void).then(|| self.owned(result, DEPTH));
        self.stmt(Action::Return, Vec::from_iter(value), [])
    }
}
