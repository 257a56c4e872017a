//! The expressions that branch: an `if` or a `match` as a value, and `?`.

use super::Lowering;
use super::format::Text;
use super::place::Access;
use crate::mir::{ExprId, LocalId, Ty, TypeDef};
use crate::syntax::ast::FormatSpec;
use crate::types::{ErrorConversion, TypeId, body as checked};

impl<'a> Lowering<'a, '_> {
    pub(super) fn choice(&mut self, block: &'a [checked::Stmt], ty: Ty) -> ExprId {
        let zero = self.all_zero(ty);
        let chosen = self.variable_or_temporary("chosen", zero);
        self.choose(block, Some(chosen));
        self.last_use(chosen)
    }

    /// Each branch assigns its value to the `destination`, or without one returns it.
    pub(super) fn choose(&mut self, block: &'a [checked::Stmt], destination: Option<LocalId>) {
        let outer = std::mem::replace(&mut self.draft.destination, destination);
        block.iter().for_each(|stmt| self.contained(stmt, destination.is_none()));
        self.draft.destination = outer;
    }

    pub(super) fn yield_value(&mut self, value: checked::ExprId) {
        let value = self.unheld(value);
        match self.draft.destination {
            None => self.return_value(Some(value)),
            Some(_) if self.ty(value) == TypeDef::VOID => self.discard(value),
            Some(variable) => self.set(variable, value),
        }
    }

    /// `operand?`, in a function whose error has the type `into`.
    pub(super) fn unwrap_or_return(&mut self, operand: checked::ExprId, into: TypeId) -> ExprId {
        let error_type =
            self.model.args_of(self.source.body[operand].ty, self.model.library.result).map(|args| args[1]);
        let (success, failure) = if error_type.is_none() { (1, 0) } else { (0, 1) };
        let raw = self.expr(operand);
        let subject = self.subject(raw, Access::Read, false);
        let tested = self.repeat(subject.place);
        let failed = self.is_variant(tested, failure);
        self.when(failed, |this| {
            let error = error_type.map(|from| {
                let whole = this.take_apart(subject);
                let error = this.carried(whole, failure, 0);
                this.convert_error(error, from, into, operand)
            });
            let result = this.variant(this.result(), failure, error.as_slice());
            this.return_value(Some(result));
        });
        let whole = self.take_apart(subject);
        let payload = self.carried(whole, success, 0);
        if self.ty(payload) == TypeDef::VOID { self.all_zero(TypeDef::VOID) } else { payload }
    }

    /// The types are as the body has them, so that all its instances convert in one way.
    fn convert_error(&mut self, error: ExprId, from: TypeId, into: TypeId, tried: checked::ExprId) -> ExprId {
        match self.model.error_conversion(from, into).expect("the checker has found one") {
            ErrorConversion::Same => error,
            ErrorConversion::Proto => self.erase(error, self.concrete(from), self.concrete(into), tried),
            ErrorConversion::Variant(variant) => {
                let ty = self.lower_type(into);
                self.variant(ty, variant, &[error])
            }
            ErrorConversion::Text => {
                let error = self.spill_as("error", error);
                let (error, variable) = (self.repeat(error), self.empty_text());
                let mut text = Text::onto(variable);
                self.put(&mut text, error, self.concrete(from), FormatSpec::default(), false);
                self.flush(&mut text);
                self.last_use(variable)
            }
        }
    }
}
