//! The calls that the source does not spell out: of a type's own operators, and of what a loop walks.

use super::infer::Inference;
use super::operand::Operand;
use crate::check::Checker;
use crate::source::{Few, Span};
use crate::syntax::operator::{BinaryOp, Operator};
use crate::types::{Instance, Type, TypeId};

impl Checker<'_> {
    /// The method behind an arithmetic `operator` on a `ty`.
    #[inline]
    pub(super) fn own_operator(&self, ty: TypeId, operator: Operator) -> Option<Instance> {
        if Type::is_primitive(ty) || operator.is_comparison() || self.model.is_number(ty) {
            return None;
        }
        self.model.method(ty, self.parsed.names.find(operator.method_name())?)
    }

    /// What a type's own `op` wants on its right, as far as that is known.
    pub(super) fn own_operand_type(&self, op: BinaryOp, left: TypeId) -> Option<TypeId> {
        let method = self.own_operator(left, Operator::Binary(op))?;
        let &param = self.model.signature(method.symbol).params.first()?;
        Some(self.model.types.substitute(param, &self.with_own_args(method)))
    }

    /// The type arguments from the receiver, and `Unknown` for the method's own.
    fn with_own_args(&self, method: Instance) -> Few<TypeId> {
        let mut args = Few::from_slice(self.model.types.list(method.args));
        args.resize(args.len().max(self.model.signature(method.symbol).generics.len()), Type::UNKNOWN);
        args
    }

    /// Calls `method` with operands that have been checked.
    pub(super) fn apply(
        &mut self,
        method: Instance,
        receiver: Operand,
        operand: Option<Operand>,
        span: Span,
    ) -> Operand {
        let signature = self.model.signature(method.symbol).clone();
        if signature.incomplete || signature.params.len() != operand.iter().len() {
            return self.spoiled(span, &[&[receiver], operand.as_slice()].concat());
        }
        let mut inference = Inference::new(&signature.generics, self.with_own_args(method));
        let operand = operand.map(|operand| (operand, signature.params[0]));
        if let Some((operand, param)) = operand.filter(|_| inference.args.contains(&Type::UNKNOWN)) {
            self.unify(&mut inference, param, self.default_type(operand), operand.span, true);
        }
        self.conclude(&mut inference, span, operand.is_some_and(|(operand, _)| self.is_error(operand.ty)));
        let receiver = self.emit(receiver);
        let operand = operand.map(|(operand, param)| {
            let declared = self.declared_at(method.symbol);
            let wanted = self.model.types.substitute(param, &inference.args);
            let operand = self.coerce_because(operand, wanted, |_, it| {
                it.label(declared, "the left operand picks this method")
            });
            self.emit(operand)
        });
        self.finish_call(method.symbol, &inference, [receiver].into_iter().chain(operand), [span; 2])
    }
}
