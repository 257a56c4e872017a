//! Drills for the rewrites that empty an element, or read one early, while its list or map is still in use.

use super::Generator;
use super::rewrites::{Held, INT, method, single, size};
use super::scope::Role;
use crate::tree::*;
use crate::types::Type;

fn kit(name: Name, operands: impl Into<Vec<Expr>>, result: &Type) -> Expr {
    Expr::new(Kind::Call(Callee::Kit(name)), operands, result)
}

fn is_map(whole: &Expr) -> bool {
    matches!(whole.ty, Type::Map(..))
}

fn unknown(number: i128) -> Expr {
    size(number).through("same")
}

impl Generator {
    pub(super) fn element_drill(&mut self) -> Stmt {
        self.one_drill(&[
            Self::put_back_among_others,
            Self::put_back_among_others,
            Self::put_back_among_others,
            Self::put_back_after_calls,
            Self::walked_in_place,
            Self::drained,
            Self::element_read_late,
        ])
    }

    /// An element, or an entry that may be missing.
    fn row_of(&mut self, whole: &Expr, key: &Expr) -> Expr {
        if !is_map(whole) {
            return whole.clone().at(key.clone());
        }
        let found = method("get", [whole.clone(), key.clone()], &INT.list().option());
        method("unwrap_or", [found, self.samples(&INT, 1)], &INT.list())
    }

    fn put_back_among_others(&mut self, block: &mut Block) {
        let Held { whole, key, .. } = self.held(block, &INT, 2..4);
        let (key, keys) = (key.unwrap(), if is_map(&whole) { 4 } else { 2 });
        let [own, other] = [(); 2].map(|()| unknown(self.rng.i128(0..keys)));
        block.push(self.assign(&key, own));
        let (other, row) = (self.variable_in(block, other), self.row_of(&whole, &key));
        let taken = self.variable_in(block, row);
        block.push(self.change_in_place(&taken));
        for _ in 0..self.rng.u32(..3) {
            let (sibling, row) = (whole.clone().at(other.clone()), self.samples(&INT, 1));
            let stmt = match self.rng.u32(..7) {
                0 | 1 => {
                    let read = self.row_of(&whole, &other);
                    self.shown([read])
                }
                2 => self.push_onto(&sibling, None),
                3 => self.assign(&sibling, row),
                4 if is_map(&whole) => self.shown([whole.clone().length()]),
                4 => self.push_onto(&whole, Some(row)),
                _ => {
                    block.push(self.assign(&other, other.clone().with_number("^", 1)));
                    let read = self.row_of(&whole, &other);
                    self.shown([read])
                }
            };
            block.push(stmt);
        }
        self.put_back(block, &whole, [key, other], taken);
        block.push(self.shown([whole]));
    }

    fn put_back(&mut self, block: &mut Block, whole: &Expr, [key, other]: [Expr; 2], taken: Expr) {
        let (lent, removed) = (whole.clone().lend(), taken.ty.option());
        let store = self.assign(&whole.clone().at(key.clone()), taken.clone());
        let stmt = match self.rng.u32(..6) {
            0 => {
                let elsewhere = self.pick(&[key, other.clone()]);
                let otherwise = self.assign(&whole.clone().at(elsewhere), taken);
                self.stmt(Action::If, [other.test("==", size(0))], [vec![store], vec![otherwise]])
            }
            1 | 2 => {
                let removal = match is_map(whole) {
                    true => method("remove", [lent, key], &removed),
                    false => method("pop", [lent], &removed),
                };
                let stmt = if self.chance(50) { self.evaluate(removal) } else { self.shown([removal]) };
                block.push(stmt);
                if is_map(whole) { store } else { self.push_onto(whole, Some(taken)) }
            }
            3 if !is_map(whole) => self.evaluate(kit("put_at", [lent, key, taken], &Type::Void)),
            4 if !is_map(whole) => self.evaluate(kit("put_by_length", [lent, taken], &Type::Void)),
            _ => store,
        };
        block.push(stmt);
    }

    fn put_back_after_calls(&mut self, block: &mut Block) {
        let Held { whole, list, .. } = self.held(block, &INT, 1..2);
        let taken = self.variable_in(block, list.clone());
        block.push(self.change_in_place(&taken));
        block.push(self.evaluate(kit("count_in", [whole.clone().lend()], &Type::Void)));
        block.extend(self.chance(50).then(|| self.shown([kit("list_of", [whole.clone()], &list.ty)])));
        block.extend([self.assign(&list, taken), self.shown([whole, kit("stashed", [], &INT)])]);
    }

    /// The body is given the names of the key and the element.
    fn over_rows(&mut self, whole: &Expr, body: impl FnOnce(&mut Self, Expr, Expr) -> Block) -> Stmt {
        self.looping(|it| {
            let [key, row] = [Type::ISIZE, INT.list()].map(|ty| it.declare(&ty, false, Role::Local));
            it.context.kept.extend([key.name, row.name]);
            let body = it.within(|it| body(it, Expr::variable(&key), Expr::variable(&row)));
            (Action::Each { key: Some(key), element: Pattern::Bind(row) }, vec![whole.clone()], vec![body])
        })
    }

    fn walked_in_place(&mut self, block: &mut Block) {
        let Held { whole, .. } = self.held(block, &INT, 2..4);
        let next = self.variable_in(block, unknown(1));
        block.push(self.over_rows(&whole, |it, key, row| {
            let changed = whole.clone().at(it.pick(&[key, next]));
            let change = match it.chance(50) {
                true => it.push_onto(&changed, None),
                false => it.assign(&changed, row.clone().with("+", row.clone())),
            };
            vec![change, it.shown([row])]
        }));
        block.push(self.shown([whole]));
    }

    fn drained(&mut self, block: &mut Block) {
        let Held { whole, list, .. } = self.held(block, &INT, 2..3);
        let share = self.chance(35).then(|| self.variable_in(block, whole.clone()));
        block.push(self.over_rows(&whole, |it, _, row| {
            let mut body = Vec::from_iter(it.chance(25).then(|| it.shown([list])));
            let more = single(it.sample(&INT));
            body.push(it.shown([row.with("+", more)]));
            body
        }));
        block.extend(self.chance(30).then(|| self.shown([whole])));
        block.extend(share.map(|share| self.shown([share])));
    }

    fn element_read_late(&mut self, block: &mut Block) {
        let Held { whole, list, .. } = self.held(block, &INT, 0..3);
        let at = unknown(self.rng.i128(0..3));
        let (at, old) = (self.variable_in(block, at), self.variable_in(block, list.clone()));
        block.push(self.change_in_place(&list));
        match self.rng.u32(..4) {
            0 => block.push(self.assign(&at, at.clone().with_number("^", 1))),
            1 => block.push(self.assign(&old, list)),
            _ => {}
        }
        let index = at.with_number("+", self.pick(&[0, 0, 1]));
        block.extend([self.shown([old.at(index)]), self.shown([whole])]);
    }
}
