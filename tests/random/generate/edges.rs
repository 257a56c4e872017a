//! Drills for the checks that a loop sheds. Each stops at the edge of what is allowed, or just past it.

use super::Generator;
use super::rewrites::{INT, size};
use crate::tree::*;
use crate::types::{Int, Signature, Type};

impl Generator {
    /// A loop that prints nothing, so that it gets a guard.
    pub(super) fn indexed_to_the_edge(&mut self, block: &mut Block) {
        let length = self.rng.usize(4..=7);
        let sequence = match self.chance(30) {
            true => Expr::new(Kind::Str(&"abcdefg"[..length]), [], &Type::Str),
            false => {
                let list = self.samples(&INT, length).through("same");
                self.variable_in(block, list)
            }
        };
        let (length, stride) = (length as i128, self.pick(&[1, 1, 2, 3]));
        let (op, operand) = self.pick(&[("+", 2), ("%", length + 1), ("&", length), ("/", 2), (">>", 1)]);
        let index = |at: i128| match op {
            "+" => at + operand,
            "%" => at % operand,
            "&" => at & operand,
            _ => at / 2,
        };
        let first_outside =
            (0..8 * length).step_by(stride as usize).find(|&at| index(at) >= length).unwrap_or(length);
        let end = first_outside + self.pick(&[0, 1, 1, stride]);
        let (end, total) =
            (size(end).cast(&Type::ISIZE).through("same"), self.variable_in(block, Expr::number(0, &INT)));
        let operand = match op {
            "%" | "&" if self.chance(50) => self.variable_in(block, size(operand).through("same")),
            _ => size(operand),
        };
        block.push(self.over_range([size(0), end, size(stride)], false, |it, at| {
            let add = |index| {
                let element = sequence.clone().at(index).cast(&INT);
                it.stmt(Action::Update("+%", INT), [total.clone(), element], [])
            };
            [at.clone().with_number("/", 16), at.with(op, operand)].map(add).into()
        }));
        block.push(self.shown([total]));
    }

    /// A guard that leaves a loop without any check covers its arithmetic too.
    pub(super) fn computed_to_the_edge(&mut self, block: &mut Block) {
        let list = self.samples(&INT, 6).through("same");
        let (list, total) = (self.variable_in(block, list), self.variable_in(block, Expr::number(0, &INT)));
        let (end, room) = (size(6).cast(&Type::ISIZE).through("same"), self.rng.i128(4..=5));
        let base = self.variable_in(block, size(Int::ISIZE.max() - room).cast(&Type::ISIZE).through("same"));
        let (op, base) = match self.chance(50) {
            true => ("+", base),
            false => ("*", size(Int::ISIZE.max() / room).cast(&Type::ISIZE)),
        };
        block.push(self.over_range([size(0), end], false, |it, at| {
            let (id, computed) = (it.id(), at.clone().with(op, base.clone()));
            let computed = match it.rng.u32(..3) {
                0 => computed,
                1 => it.formula(id, [at.clone(), base], |[left, right]| left.with(op, right)),
                _ => it.formula(id, [computed, at.clone()], |[_, right]| right.with_number("+", 1)),
            };
            let [first, second] = [list.clone().at(at), computed.cast(&INT)]
                .map(|term| it.stmt(Action::Update("+%", INT), [total.clone(), term], []));
            vec![first, Stmt { id, ..second }]
        }));
        block.push(self.shown([total]));
    }

    /// A call of a new function of two numbers, whose only statement has this id.
    fn formula(&mut self, id: Id, arguments: [Expr; 2], result: impl FnOnce([Expr; 2]) -> Expr) -> Expr {
        let [name, left, right] = [(); 3].map(|()| self.names.fresh());
        let parameters = [left, right].map(|name| Variable::new(self.unseen(name, &Type::ISIZE, false)));
        let returned = self.stmt(Action::Return, [result(parameters.each_ref().map(Expr::variable))], []);
        let signature = Signature { inputs: vec![Type::ISIZE.by_value(); 2], result: Type::ISIZE };
        let (parameters, body) = (parameters.into(), vec![Stmt { id, ..returned }]);
        self.program.functions.push(Function {
            name,
            form: Form::Plain,
            owner: "",
            parameters,
            signature,
            body,
        });
        Expr::new(
            Kind::Call(Callee::Function(self.program.functions.len() - 1, None)),
            arguments,
            &Type::ISIZE,
        )
    }

    pub(super) fn counted_down(&mut self, block: &mut Block) {
        let int = self.pick(&Int::ALL);
        let (ty, last) = (Type::Int(int), int.min() + self.rng.i128(0..=1));
        let [first, last] = [last + 2, last].map(|bound| Expr::number(bound, &ty).cast(&ty));
        let last = if self.chance(50) { last.through("same") } else { last };
        let rounds = self.variable_in(block, size(0));
        block.push(self.over_range([first, last, size(-1)], true, |it, counter| {
            // A loop that misses its end must not print for ever.
            let leave = it.stmt(Action::Break(*it.context.loops.last().unwrap()), [], []);
            let has_overrun = rounds.clone().test(">", size(4));
            vec![
                it.shown([counter]),
                it.count(&rounds, "+"),
                it.stmt(Action::If, [has_overrun], [vec![leave]]),
            ]
        }));
    }
}
