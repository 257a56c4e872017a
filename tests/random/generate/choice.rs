//! `if` and `match` as values. Their statements run in the middle of another, and may change its operands or leave it.

use std::cell::Cell;

use super::Generator;
use crate::tree::*;
use crate::types::Type;

impl Generator {
    /// `value` makes that of each branch.
    pub(super) fn choice(
        &mut self,
        ty: &Type,
        depth: usize,
        value: fn(&mut Self, &Type, usize) -> Expr,
    ) -> Option<Expr> {
        if self.room == 0 || self.context.nesting > 6 {
            return None;
        }
        self.room -= 1;
        let (has_value, focus) = (Cell::new(false), self.focus);
        let branch = |it: &mut Self| {
            it.within(|it| {
                it.focus = focus;
                let mut block = it.one_of(&[
                    (3, &|_| Some(Vec::new())),
                    (3, &|it| it.changeable(0, |_| true).map(|place| vec![it.change(place)])),
                    (1, &|it| it.deferral().map(|stmt| vec![stmt])),
                    (1, &|it| Some(it.statements(1..=1))),
                ]);
                let last = it.chance(25).then(|| it.jump()).flatten().unwrap_or_else(|| {
                    has_value.set(true);
                    let value = value(it, ty, depth);
                    it.stmt(Action::Give, [value], [])
                });
                block.push(last);
                block
            })
        };
        let stmt = match self.chance(35).then(|| self.subject()).flatten() {
            Some(subject) => self.match_on(subject, &branch),
            None => self.conditional(true, &branch),
        };
        has_value.get().then(|| Expr::new(Kind::Choice(stmt.into()), [], ty))
    }
}
