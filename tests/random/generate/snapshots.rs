//! Drills in which a value must stay as it was read, though the optimiser reads it later or in its place.

use super::Generator;
use super::rewrites::{Held, INT, method, single, size, tail};
use super::scope::Role;
use crate::tree::*;
use crate::types::Type;

/// Stores `value`, and gives what the place held.
fn after_storing(place: &Expr, value: Expr) -> Expr {
    let operands = [place.clone(), place.clone().lend(), value, Expr::number(2, &INT)];
    Expr::new(Kind::Call(Callee::Kit("after_storing")), operands, &place.ty)
}

impl Generator {
    pub(super) fn joined_and_read_again(&mut self, block: &mut Block) {
        let Held { whole, list, .. } = self.held_anywhere(block, 0..3);
        let shown = |at| single(list.clone().at(size(at)).through("show"));
        block.push(self.push_onto(&list, None));
        block.push(self.push_onto(&list, None));
        let start = if self.chance(50) { tail(&list, 1) } else { list.clone() };
        let joined = start.with("+", shown(0));
        let value = match self.rng.u32(..3) {
            0 => joined.with("+", shown(1)),
            1 => joined.with("+", tail(&list, 1)).with("+", list.clone()),
            _ => {
                let more = single(self.sample(&list.ty.element().unwrap()).through("show"));
                let pair =
                    Expr::tuple(vec![list.clone().with("+", more), list.clone().length().through("show")]);
                let count = self.variable_in(block, size(0).through("same"));
                block.push(self.stmt(Action::AssignParts, [pair.clone(), list.clone(), count], []));
                self.variable_in(block, pair).field(&self.program, 0)
            }
        };
        block.extend([self.assign(&list, value), self.shown([whole.clone()])]);
        // In a named place, the list is not one of the function's own.
        let rows = self.variable_in(block, single(list.clone()));
        block.push(self.looping(|it| {
            let row = it.declare(&list.ty, true, Role::Local);
            let name = Expr::variable(&row);
            let store = it.assign(&name, tail(&name, 1).with("+", name.clone()));
            (
                Action::Each { key: None, element: Pattern::Bind(row) },
                vec![rows.clone().lend()],
                vec![vec![store]],
            )
        }));
        block.push(self.shown([rows]));
    }

    pub(super) fn walked_and_changed(&mut self, block: &mut Block) {
        let Held { whole, list, .. } = self.held(block, &INT, 0..3);
        block.push(self.looping(|it| {
            let element = it.declare(&INT, false, Role::Local);
            let body = vec![it.assign(&list.clone().at(size(2)), Expr::variable(&element))];
            (Action::Each { key: None, element: Pattern::Bind(element) }, vec![tail(&list, 1)], vec![body])
        }));
        block.push(self.shown([whole]));
    }

    pub(super) fn pairs_sorted_and_passed_down(&mut self, block: &mut Block) {
        let pair = |it: &mut Self| {
            Expr::tuple(
                it.several(2..=2, |it| Expr::number(it.rng.i128(-1..2), &Type::ISIZE).cast(&Type::ISIZE)),
            )
        };
        let (first, all) = (pair(self), self.several(4..=6, pair));
        let pairs = self.variable_in(block, Expr::new(Kind::List, all, &first.ty.list()));
        block.push(self.evaluate(method("sort", [pairs.clone().lend()], &Type::Void)));
        let least = self.variable_in(block, pairs.clone().at(size(0)));
        let old = self.variable_in(block, after_storing(&least, first));
        block.push(self.shown([old, least, pairs]));
    }

    /// A guard changes the index of the subject, and a case its value. The name must still have what was matched.
    pub(super) fn matched_and_replaced(&mut self, block: &mut Block) {
        let some = |it: &mut Self| {
            let tag = it
                .program
                .variants(&Type::ISIZE.option())
                .iter()
                .position(|variant| variant.0 == "Some")
                .unwrap();
            Expr::new(
                Kind::Variant { tag, qualified: true, labelled: false },
                [it.sample(&Type::ISIZE)],
                &Type::ISIZE.option(),
            )
        };
        let [first, second, third] = [(); 3].map(|()| some(self));
        let list = self.variable_in(block, Expr::new(Kind::List, [first, second], &third.ty.list()));
        let key = self.variable_in(block, size(0).through("same"));
        let guard = match self.chance(50) {
            true => after_storing(&key, size(1)).test("==", size(1)),
            false => key.clone().test("==", size(1)),
        };
        let subject = list.at(key);
        let payload = self.within(|it| it.declare(&Type::ISIZE, false, Role::Local));
        let body = vec![self.assign(&subject, third), self.shown([Expr::variable(&payload)])];
        let cases = vec![
            Case { pattern: Pattern::Any, guard: Some(1) },
            Case { pattern: Pattern::Variant("Some", Vec::new(), vec![Pattern::Bind(payload)]), guard: None },
            Case { pattern: Pattern::Any, guard: None },
        ];
        block.push(self.stmt(Action::Match(cases), [subject, guard], [Vec::new(), body, Vec::new()]));
    }
}
