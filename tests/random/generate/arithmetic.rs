//! Drills for overflow checks that are made early or not at all, and for short lists that are kept on the stack.

use super::Generator;
use super::rewrites::{INT, size};
use crate::tree::*;
use crate::types::{Int, Type};

impl Generator {
    pub(super) fn arithmetic_drill(&mut self) -> Stmt {
        self.one_drill(&[Self::summed_to_the_edge, Self::branched_at_the_edge, Self::short_list_indexed])
    }

    /// A variable of any wide type, which is `room` short of one end of it, and the operator that goes that way.
    fn near_an_end(&mut self, block: &mut Block, room: i128) -> (Expr, &'static str) {
        let int = self.pick(&Vec::from_iter(Int::ALL.into_iter().filter(|int| int.max() > 1 << 30)));
        let (start, op) = self.pick(&[(int.max() - room, "+"), (int.min() + room, "-")]);
        let ty = Type::Int(int);
        (self.variable_in(block, Expr::number(start, &ty).cast(&ty).through("same")), op)
    }

    fn update_by(&mut self, place: &Expr, op: &'static str, amount: Expr) -> Stmt {
        self.stmt(Action::Update(op, place.ty.clone()), [place.clone(), amount], [])
    }

    /// A loop that only counts, so that it gets a guard.
    fn summed_to_the_edge(&mut self, block: &mut Block) {
        let (rounds, amount, steps) = (self.rng.i128(8..=10), self.rng.i128(1..=3), self.rng.i128(1..=2));
        let room = rounds * amount * steps - self.rng.i128(0..=1);
        let (total, op) = self.near_an_end(block, room);
        let list = self.samples(&INT, rounds as usize).through("same");
        let list = self.variable_in(block, list);
        block.push(self.over_range([size(0), list.clone().length()], false, |it, at| {
            let amount = Expr::number(amount, &total.ty);
            let mut body = vec![it.update_by(&total, op, amount.clone())];
            if steps == 2 {
                let (holds, step) =
                    (list.at(at).test(">", Expr::number(0, &INT)), it.update_by(&total, op, amount));
                body.push(it.stmt(Action::If, [holds], [vec![step]]));
            }
            body
        }));
        block.push(self.shown([total]));
    }

    /// A branch that would overflow, and that is taken in no round, or only in the last.
    fn branched_at_the_edge(&mut self, block: &mut Block) {
        let (near, op) = self.near_an_end(block, 1);
        let other = self.variable_in(block, Expr::number(5, &near.ty).cast(&near.ty).through("same"));
        let turn = size(self.rng.i128(1..=2)).cast(&Type::ISIZE).through("same");
        let turn = self.variable_in(block, turn);
        block.push(self.twice(|it, round| {
            let [one, two] = [1, 2].map(|amount| Expr::number(amount, &near.ty));
            let risky = match it.rng.u32(..3) {
                0 => vec![it.update_by(&near, op, two.clone())],
                1 => vec![it.update_by(&near, op, one.clone()), it.update_by(&near, op, one.clone())],
                _ => vec![it.update_by(&other, "+", one.clone()), it.update_by(&near, op, other.clone())],
            };
            let mut safe = vec![it.update_by(&other, "+", two)];
            safe.extend(it.chance(30).then(|| it.update_by(&other, "+", one)));
            let (test, branches) = if it.chance(50) { ("==", [risky, safe]) } else { ("!=", [safe, risky]) };
            vec![
                it.stmt(Action::If, [round.test(test, turn)], branches),
                it.shown([near.clone(), other.clone()]),
            ]
        }));
    }

    fn short_list_indexed(&mut self, block: &mut Block) {
        let length = self.rng.usize(1..=4);
        let list = self.samples(&INT, length);
        let list = self.variable_in(block, list);
        let at = size(self.rng.i128(0..=length as i128)).cast(&Type::ISIZE).through("same");
        let element = self.sample(&INT);
        block.push(self.assign(&list.clone().at(size(0)), element));
        block.extend(self.chance(30).then(|| self.push_onto(&list, None)));
        block.push(self.shown([list.clone().length()]));
        block.push(self.shown([list.at(at)]));
    }
}
