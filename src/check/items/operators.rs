//! What an operator's signature must be.

use crate::check::{Checker, errors};
use crate::symbols::SymbolId;
use crate::syntax::operator::Operator;
use crate::types::{Signature, Type};

impl Checker<'_> {
    /// A faulty one is given errors for types, so that its uses are no further mistakes.
    pub(super) fn check_operator(&mut self, symbol: SymbolId, signature: &mut Signature, in_proto: bool) {
        let Some(operator) = signature.operator.filter(|_| !signature.incomplete) else { return };
        let is_own = |ty| match (self.kind_of(ty), signature.receiver) {
            (Type::Param(param, _), _) if in_proto => self.name_of(param) == "Self",
            (_, receiver) => {
                self.is_error(ty) || !in_proto && receiver.is_some_and(|own| self.types_agree(own, ty))
            }
        };
        let inherited = signature.receiver.map_or(0, |own| self.model.types.parts(self.kind_of(own)).len());
        let problem = match signature.params[..] {
            _ if signature.receiver.is_none() => "an operator is a method of its left operand's type",
            _ if in_proto && self.model.symbols[symbol].mutable => "an operator cannot be changing",
            [] if operator == Operator::Negate => return,
            [operand] if matches!(self.kind_of(operand), Type::Place(_)) => {
                "an operator cannot change its operand"
            }
            [_] if !operator.is_comparison() => return,
            [operand] if !is_own(operand) => "a comparison takes a value of its own type",
            [_] if !self.types_agree(signature.result, Type::BOOL) => "a comparison gives a `bool`",
            [_] if signature.generics.len() > inherited => "a comparison has no type parameters of its own",
            [_] => return,
            _ => "an operator has one parameter, for its right operand; only `-` may have none",
        };
        self.report(errors::bad_operator(self.declared_at(symbol), problem));
        (signature.params, signature.result, signature.incomplete) = (vec![Type::ERROR], Type::ERROR, true);
    }
}
