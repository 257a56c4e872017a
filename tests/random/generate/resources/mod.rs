//! Programs with resources, whose `drop` prints.
//!
//! Code is generated in the order in which it runs, with a ledger of what may have been moved. Whether a parameter or
//! a pattern takes its operand is settled afterwards, from what its body turned out to do. The only panic is that of
//! `tick`, which is also the source of most conditions.

mod control;
mod expr;
mod items;
mod stmt;

use std::collections::BTreeSet;

use super::Generator;
use super::scope::Visible;
use crate::tree::*;
use crate::types::{Int, Type};

const NUMBER: Type = Type::Int(Int::I32);
/// The marked struct that every other resource is made of. Its one field is a serial number.
const HANDLE: Type = Type::Struct(0, None);

#[derive(Default)]
pub struct Ledger {
    /// What may be without a value here.
    gone: BTreeSet<Id>,
    /// Each loop that a jump leaves, with what may be without a value at that jump.
    gone_at_jumps: Vec<(Id, Id)>,
    /// All that has been moved, changed or named so far.
    moved: Vec<Id>,
    changed: Vec<Id>,
    named: Vec<Id>,
}

impl Generator {
    /// A variable that has its value and may be named.
    fn live(&mut self, test: impl Fn(&Self, &Visible) -> bool) -> Option<Variable> {
        let found = self.nameable(|it| !self.ledger.gone.contains(&it.variable.id) && test(self, it));
        let variable = self.rng.choice(found)?;
        self.ledger.named.push(variable.id);
        Some(variable)
    }

    fn can_move(&self, it: &Visible) -> bool {
        let floor = self.context.floors.last().map_or(0, |floor| floor.1);
        it.variable.ty != NUMBER && it.nesting >= floor && !self.context.pinned.contains(&it.variable.id)
    }

    fn moved(&mut self, source: Expr) -> Expr {
        if let Kind::Variable(variable) = &source.kind {
            self.ledger.gone.insert(variable.id);
            self.ledger.moved.push(variable.id);
        }
        let ty = source.ty.clone();
        Expr::new(Kind::Move, [source], &ty)
    }

    /// A variable, or a field of one that is sure to be there.
    fn live_place(&mut self, must_change: bool, fits: impl Fn(&Type) -> bool) -> Option<Expr> {
        let parts = |it: &Visible| -> Vec<_> {
            it.parts.iter().filter(|it| it.stays_put() && fits(&it.ty)).cloned().collect()
        };
        let root = self.live(|_, it| (it.changeable || !must_change) && !parts(it).is_empty())?;
        self.ledger.changed.extend(must_change.then_some(root.id));
        let part = self.pick(&parts(self.seen(&root)?));
        Some(part.of(&self.program, Expr::variable(&root)))
    }

    /// Keeps the variable around `place` from being moved in the rest of this scope.
    fn pin(&mut self, place: &Expr) {
        self.context.pinned.extend(place.root().map(|root| root.id));
    }

    /// And from being changed.
    fn borrow(&mut self, place: &Expr) {
        self.pin(place);
        let root = place.root().map(|root| root.id);
        self.context.visible.iter_mut().for_each(|it| it.changeable &= Some(it.variable.id) != root);
    }

    /// For code that may not run: what it assigns may still be gone afterwards.
    fn perhaps<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.ledger.gone.clone();
        let made = self.within(work);
        self.ledger.gone.extend(before);
        made
    }

    fn any_resource(&mut self) -> Type {
        let at_hand =
            self.rng.choice(self.nameable(|it| it.variable.ty != NUMBER)).filter(|_| self.chance(50));
        at_hand.map_or_else(|| self.pick(&self.palette.clone()), |it| it.ty.clone())
    }
}
