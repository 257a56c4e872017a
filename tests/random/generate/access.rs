//! Indexing under guards and in loops, among statements that undo what the optimiser has learnt from those.

use super::Generator;
use super::drill::Threat;
use super::place::{Path, is_plain};
use super::stmt::DEPTH;
use crate::tree::*;

impl Generator {
    /// `if 0 <= i && i < xs.len() { … xs[i] … }`, give or take.
    pub(super) fn guarded_access(&mut self) -> Option<Stmt> {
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

    pub(super) fn bounds_test(&mut self, sequence: &Expr, index: &Expr) -> Expr {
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
    fn print_and_share(&mut self, sequence: &Expr) -> Option<Block> {
        let whole = Expr::variable(sequence.root()?);
        let target = self.lendable(0, &[Path::of(&whole)?], 0, |ty| *ty == whole.ty || *ty == sequence.ty)?;
        let source = if target.ty == sequence.ty { sequence.clone() } else { whole };
        (self.is_free(&source) && is_plain(&target))
            .then(|| vec![self.report(target.clone()), self.stmt(Action::Assign, [target, source], [])])
    }

    /// Reads or changes `sequence[index]`, among statements that may change either.
    pub(super) fn accesses(&mut self, sequence: &Expr, index: Expr) -> Block {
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
            } else if self.chance(60) {
                let threat = self.pick(&[Threat::Change, Threat::Share]);
                self.disturbance(sequence, threat)
            } else {
                self.block()
            };
            if other.iter().any(|it| matches!(it.action, Action::Declare { .. } | Action::Destructure { .. }))
                || self.chance(30)
            {
                let condition = self.condition(0);
                other = vec![self.stmt(Action::If, [condition], [other])];
            }
            block = if self.chance(50) { [other, block] } else { [block, other] }.concat();
        }
        if let Some(share) = self.chance(50).then(|| self.print_and_share(sequence)).flatten() {
            block.splice(self.pick(&[0..0, block.len()..block.len()]), share);
        }
        if self.chance(25) {
            let condition = self.bounds_test(sequence, &index);
            return self.under(condition, block);
        }
        block
    }
}
