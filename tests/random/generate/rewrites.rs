//! Drills that each aim at one rewrite. They spell out the code that it looks for, and mix in what must stop it.

use super::Generator;
use super::drill::Threat;
use super::place::is_plain;
use crate::tree::*;
use crate::types::{Int, Type};

pub const INT: Type = Type::Int(Int::I32);

/// A list in some variable.
pub struct Held {
    pub whole: Expr,
    pub list: Expr,
    /// The variable that picks it, if it is an element or an entry.
    pub key: Option<Expr>,
}

pub fn size(number: i128) -> Expr {
    Expr::number(number, &Type::ISIZE)
}

pub fn tail(list: &Expr, start: i128) -> Expr {
    Expr::new(Kind::Slice(true, false), [list.clone(), size(start)], &list.ty)
}

pub fn single(element: Expr) -> Expr {
    let ty = element.ty.list();
    Expr::new(Kind::List, [element], &ty)
}

pub fn method(name: Name, operands: impl Into<Vec<Expr>>, result: &Type) -> Expr {
    Expr::new(Kind::Call(Callee::LibraryMethod(name)), operands, result)
}

impl Generator {
    pub(super) fn rewrite_drill(&mut self) -> Stmt {
        let drills: [fn(&mut Self, &mut Block); _] = [
            Self::written_back,
            Self::written_back,
            Self::rebuilt_from_a_slice,
            Self::read_after_a_change,
            Self::pushed_in_a_row,
            Self::versions_of_a_long_list,
            Self::named_and_shared,
            Self::indexed_to_the_edge,
            Self::indexed_to_the_edge,
            Self::counted_down,
            Self::filled_and_emptied,
        ];
        self.one_drill(&drills)
    }

    /// These are short, so a program can have one of them too.
    pub(super) fn short_drill(&mut self) -> Stmt {
        self.one_drill(&[
            Self::joined_and_read_again,
            Self::joined_and_read_again,
            Self::walked_and_changed,
            Self::pairs_sorted_and_passed_down,
            Self::matched_and_replaced,
            Self::computed_to_the_edge,
        ])
    }

    pub(super) fn one_drill(&mut self, drills: &[fn(&mut Self, &mut Block)]) -> Stmt {
        let mut block = Vec::new();
        self.within(|it| it.pick(drills)(it, &mut block));
        self.stmt(Action::Block, [], [block])
    }

    pub(super) fn variable_in(&mut self, block: &mut Block, value: Expr) -> Expr {
        let (variable, declaration) = self.bind(&value.ty.clone(), true, true, Some(value));
        self.context.kept.push(variable.name);
        block.push(declaration);
        Expr::variable(&variable)
    }

    pub(super) fn shown(&mut self, values: impl Into<Vec<Expr>>) -> Stmt {
        let print = self.print(Vec::new(), values.into(), &Type::Void);
        self.evaluate(print)
    }

    pub(super) fn assign(&mut self, place: &Expr, value: Expr) -> Stmt {
        self.stmt(Action::Assign, [place.clone(), value], [])
    }

    pub(super) fn sample(&mut self, ty: &Type) -> Expr {
        match ty {
            Type::Int(_) => Expr::number(self.rng.i128(1..100), ty),
            _ => self.typed_literal(ty, 0),
        }
    }

    pub(super) fn samples(&mut self, element: &Type, count: usize) -> Expr {
        Expr::new(Kind::List, self.several(count..=count, |it| it.sample(element)), &element.list())
    }

    pub(super) fn push_onto(&mut self, list: &Expr, element: Option<Expr>) -> Stmt {
        let element = element.unwrap_or_else(|| self.sample(&list.ty.element().unwrap()));
        self.evaluate(method("push", [list.clone().lend(), element], &Type::Void))
    }

    pub(super) fn change_in_place(&mut self, list: &Expr) -> Stmt {
        if self.chance(50) {
            return self.push_onto(list, None);
        }
        let element = self.sample(&list.ty.element().unwrap());
        self.assign(&list.clone().at(size(0)), element)
    }

    pub(super) fn twice(&mut self, body: impl FnOnce(&mut Self, Expr) -> Block) -> Stmt {
        self.over_range([0, 2].map(|bound| size(bound).cast(&Type::ISIZE)), false, body)
    }

    /// In a new variable: all of it, a field, an element or an entry.
    pub(super) fn held(&mut self, block: &mut Block, element: &Type, forms: std::ops::Range<u32>) -> Held {
        let ([first, second], form) = ([3, 2].map(|count| self.samples(element, count)), self.rng.u32(forms));
        let ty = first.ty.clone();
        let value = match form {
            0 => first,
            1 => Expr::tuple(vec![first, self.sample(&INT)]),
            2 => Expr::new(Kind::List, [first, second], &ty.list()),
            _ => Expr::new(
                Kind::List,
                [size(0), first, size(1), second],
                &Type::Map(Type::ISIZE.into(), ty.into()),
            ),
        };
        let whole = self.variable_in(block, value);
        let key = (form > 1).then(|| self.variable_in(block, size(0)));
        let list = match &key {
            Some(key) => whole.clone().at(key.clone()),
            None if form == 1 => whole.clone().field(&self.program, 0),
            None => whole.clone(),
        };
        Held { whole, list, key }
    }

    /// Or a list in a global, which a callee may reach.
    pub(super) fn held_anywhere(&mut self, block: &mut Block, forms: std::ops::Range<u32>) -> Held {
        let is_list = |ty: &Type| matches!(ty, Type::List(_));
        let global = self.place(0, &[], |it, part| it.changeable && it.uses() != 0 && is_list(&part.ty));
        if let Some(list) = global.filter(|list| is_plain(list) && self.chance(60)) {
            self.keep_names(&list);
            return Held { whole: list.clone(), list, key: None };
        }
        let element = self.pick(&[INT, Type::Str]);
        self.held(block, &element, forms)
    }

    fn written_back(&mut self, block: &mut Block) {
        let Held { whole, list, key } = self.held_anywhere(block, 1..4);
        block.push(self.twice(|it, round| {
            it.keep_names(&round);
            let (mut body, value) = (Vec::new(), it.view(&list));
            let taken = it.variable_in(&mut body, value);
            body.push(it.change_in_place(&taken));
            match (it.rng.u32(..5), &key) {
                (0, _) => body.push(it.shown([whole.clone()])),
                (1, _) => {
                    let leave = it.stmt(Action::Break(*it.context.loops.last().unwrap()), [], []);
                    body.push(it.stmt(Action::If, [round.test("==", size(1))], [vec![leave]]));
                }
                (2 | 3, Some(key)) => body.push(it.assign(key, key.clone().with_number("^", 1))),
                (2 | 3, None) => body.extend(it.disturbance(&list, Threat::Change)),
                _ => {}
            }
            body.push(match key.clone().filter(|_| it.chance(50)) {
                Some(key) => it.evaluate(method("insert", [whole.clone().lend(), key, taken], &Type::Void)),
                None => it.assign(&list, taken),
            });
            body
        }));
        block.push(self.shown([whole]));
    }

    fn rebuilt_from_a_slice(&mut self, block: &mut Block) {
        let Held { whole, list, .. } = self.held_anywhere(block, 0..4);
        let first = list.clone().at(size(0));
        for _ in 0..2 {
            let stmt = match self.rng.u32(..5) {
                0 => self.assign(&list, tail(&list, 1).with("+", single(first.clone()))),
                1 => self.stmt(Action::Update("+", list.ty.clone()), [list.clone(), tail(&list, 1)], []),
                2 => self.assign(&first, tail(&list, 1).through("show").at(size(0))),
                _ => {
                    let more = single(self.sample(&first.ty));
                    let joined = list.clone().through("show").with("+", more);
                    let pair = Expr::tuple(vec![self.sample(&INT).through("show"), joined]);
                    let pair = self.variable_in(block, pair);
                    self.assign(&list, pair.field(&self.program, 1))
                }
            };
            block.push(stmt);
        }
        block.push(self.shown([whole]));
    }

    fn read_after_a_change(&mut self, block: &mut Block) {
        let element = self.pick(&[INT, Type::Str]);
        let Held { whole, list, .. } = self.held(block, &element, 1..2);
        let copy = self.variable_in(block, whole.clone());
        let [copied, number] = [0, 1].map(|field| copy.clone().field(&self.program, field));
        block.extend(self.chance(40).then(|| self.push_onto(&copied, None)));
        block.extend(self.chance(40).then(|| self.count(&number, "+")));
        block.push(self.change_in_place(&list));
        let mut reads =
            vec![number, copied.clone().length(), method("is_empty", [copied.clone()], &Type::Bool), copied];
        self.rng.shuffle(&mut reads);
        for read in reads.into_iter().take(2) {
            block.push(self.shown([read]));
        }
        block.push(self.shown([whole]));
    }

    fn pushed_in_a_row(&mut self, block: &mut Block) {
        let Held { whole, list, .. } = self.held(block, &INT, 0..2);
        block.push(self.twice(|it, _| {
            it.several(2..=6, |it| match it.rng.u32(..5) {
                0 => it.push_onto(&list, Some(list.clone().length().cast(&INT))),
                1 => {
                    let element = it.sample(&INT).through("show");
                    it.push_onto(&list, Some(element))
                }
                _ => it.push_onto(&list, None),
            })
        }));
        block.push(self.shown([whole]));
    }

    /// The runtime lets one holder of a long list add to the storage that it shares.
    fn versions_of_a_long_list(&mut self, block: &mut Block) {
        let long = Expr::new(Kind::Repeat, [self.sample(&INT), size(72)], &INT.list());
        let first = self.variable_in(block, long);
        let mut lists = [self.variable_in(block, first.clone()), first];
        for _ in 0..4 {
            let [one, other] = &lists;
            let (value, element) = (self.view(one), self.sample(&INT));
            block.extend([self.assign(other, value), self.push_onto(one, None)]);
            block.push(match self.rng.u32(..4) {
                0 => self.assign(&one.clone().at(size(66)), element),
                1 => self.evaluate(method("pop", [one.clone().lend()], &INT.option())),
                _ => self.push_onto(other, None),
            });
            block.push(self.shown([tail(one, 64), tail(other, 64)]));
            self.rng.shuffle(&mut lists);
        }
    }

    fn named_and_shared(&mut self, block: &mut Block) {
        let Held { whole, list, .. } = self.held(block, &INT, 0..3);
        let copy = self.variable_in(block, whole.clone());
        let name = self.declare(&INT, true, super::scope::Role::Local);
        let (place, name_alone) = (list.at(size(0)), Expr::variable(&name));
        block.push(self.stmt(Action::NamePlace(name), [place.lend()], []));
        block.extend(self.chance(50).then(|| self.count(&name_alone, "+")));
        block.extend([self.shown([name_alone]), self.shown([whole, copy])]);
    }

    /// A map gets its table with a few keys, and closes its holes after a few more have gone.
    fn filled_and_emptied(&mut self, block: &mut Block) {
        let ty = Type::Map(Type::ISIZE.into(), Type::ISIZE.into());
        let map = self.variable_in(block, Expr::new(Kind::EmptyMap, [], &ty));
        for removes in [false, true, false, true] {
            let (count, factor) = (self.rng.i128(2..30), self.pick(&[1, 1, 7]));
            block.push(self.over_range(
                [0, count].map(|bound| size(bound).cast(&Type::ISIZE)),
                false,
                |it, at| {
                    let key = at.clone().with_number("*", factor).with_number("%", 31);
                    vec![match removes {
                        true => {
                            it.evaluate(method("remove", [map.clone().lend(), key], &Type::ISIZE.option()))
                        }
                        false => it.assign(&map.clone().at(key), at),
                    }]
                },
            ));
            block.push(self.shown([map.clone().length(), map.clone()]));
        }
    }
}
