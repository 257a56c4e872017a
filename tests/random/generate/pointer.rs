//! Pointers that are sure to be valid. Each is to a variable or a field, and goes out of scope before that does.
//!
//! What is reached through one overlaps its target, so the rules for loans are kept where crowc cannot check them.

use super::Generator;
use super::place::Path;
use super::rewrites::INT;
use super::scope::{INDIRECT, Role, Uses};
use crate::tree::*;
use crate::types::{Input, Type};

impl Generator {
    /// As [`Self::lendable`].
    pub(super) fn pointable(
        &mut self,
        others: &[Path],
        used: Uses,
        fits: impl Fn(&Type) -> bool,
    ) -> Option<Expr> {
        self.place(0, others, |it, part| {
            it.changeable && it.uses() & used == 0 && part.stays_put() && fits(&part.ty)
        })
    }

    /// A pointer, most likely into the variable in focus, and its initialiser.
    fn pointer(&mut self, name: Name, more_uses: Uses) -> Option<(Variable, Expr)> {
        let target = self.pointable(&[], 0, |_| true)?;
        let role = match self.uses_of(&target) {
            0 => Role::Local,
            uses => Role::Global(uses | more_uses),
        };
        let storage = Storage::PointerTo(target.clone());
        let declaration = Declaration { storage, ..self.unseen(name, &target.ty, true) };
        Some((self.show(declaration, role), target.lend()))
    }

    pub(super) fn local_pointer(&mut self) -> Option<Stmt> {
        let name = (self.program.has_pointers && !self.context.in_macro).then(|| self.local_name())?;
        let (variable, address) = self.pointer(name, 0)?;
        Some(self.stmt(Action::Declare { variable, annotated: true }, [address], []))
    }

    pub(super) fn global_pointer(&mut self) -> Option<()> {
        let name = self.program.has_pointers.then(|| self.names.fresh())?;
        let (variable, address) = self.pointer(name, INDIRECT)?;
        self.program.globals.push(Global { variable, initialiser: Some(address) });
        Some(())
    }

    /// A drill for the marking of references as exclusive, which only an optimised build acts on.
    pub(super) fn lent_and_pointed_to(&mut self) -> Option<Stmt> {
        let rounds = self.program.has_pointers.then(|| self.sample(&INT).through("show"))?;
        Some(self.shown([rounds.through("counted_twice")]))
    }

    pub(super) fn input(&mut self, ty: Type, lent: bool) -> Input {
        let may_point = self.program.has_pointers && !self.palette.contains(&Type::Parameter);
        Input { ty, lent, is_pointer: lent && may_point && self.chance(50), taken: false }
    }

    pub(super) fn parameter(&mut self, input: &Input) -> Variable {
        let storage = if input.is_pointer { Storage::PointerParameter } else { Storage::Own };
        let name = self.local_name();
        let declaration = Declaration { storage, ..self.unseen(name, &input.ty, true) };
        self.show(declaration, Role::Local)
    }
}
