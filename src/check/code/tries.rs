//! `?`

use super::operand::Operand;
use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::symbols::SymbolId;
use crate::syntax::ast;
use crate::types::body::{ExprId, ExprKind};
use crate::types::{Bound, ErrorConversion, Type, TypeId};

impl Checker<'_> {
    pub(super) fn try_(&mut self, operand: ast::ExprId, hint: TypeId, span: Span) -> Operand {
        let library = self.model.library;
        let result = self.frame.result.map_or(Type::VOID, |(result, _)| result);
        let like_result = match self.kind_of(result) {
            Type::Enum(symbol, args) if symbol == library.option || symbol == library.result => {
                let args = [&[hint], &self.model.types.list(args)[1..]].concat();
                Some((symbol, self.intern(Type::Enum(symbol, self.model.types.intern_list(&args)))))
            }
            _ => None,
        };
        let is_plain_hint = !matches!(self.kind_of(hint), Type::Place(_) | Type::Pointer(_));
        let hint = like_result.filter(|_| is_plain_hint).map_or(Type::UNKNOWN, |(_, ty)| ty);
        let operand = self.guided(operand, hint, &|_| hint);
        let Some((_, args)) = self.wrapper_of(operand.ty) else {
            return self.fail(
                errors::unsupported(
                    span,
                    "apply `?` to",
                    &self.describe(operand),
                    "`?` takes an `Option` or a `Result`",
                ),
                &[operand],
            );
        };
        let (operand, into) = (self.emit(operand), args.get(1).copied().unwrap_or(Type::VOID));
        let tried = self.add(ExprKind::Try { operand, into }, args[0], span);
        match self.may_leave_function("`?`", span) {
            true if self.model.types.has_unknown(result) => self.frame.early_tries.push(tried),
            true => self.check_returnable(tried),
            false => {}
        }
        self.operand_of(tried)
    }

    /// The enum and type arguments of an `Option` or a `Result`.
    pub(in crate::check) fn wrapper_of(&self, ty: TypeId) -> Option<(SymbolId, Few<TypeId>)> {
        let wrappers = [self.model.library.option, self.model.library.result];
        wrappers
            .into_iter()
            .find_map(|symbol| Some((symbol, Few::from_slice(self.model.args_of(ty, symbol)?))))
    }

    /// Sees that the function can return the `.None` or `.Err` of what is `tried`, and notes the type of its own error.
    pub(super) fn check_returnable(&mut self, tried: ExprId) {
        let (ExprKind::Try { operand, into: error }, Some((result, declared))) =
            (self.frame.body[tried].kind, self.frame.result)
        else {
            return;
        };
        let (ty, span) = (self.type_of(operand), self.frame.body[tried].span);
        if self.is_error(result) || self.is_error(ty) {
            return;
        }
        let is_result = self.model.owner(ty) == Some(self.model.library.result);
        let Some((_, own)) =
            self.wrapper_of(result).filter(|&(symbol, _)| Some(symbol) == self.model.owner(ty))
        else {
            let error = is_result.then(|| self.show(error));
            return self.report(errors::try_cannot_return(span, error, declared, &self.show(result)));
        };
        let Some(&into) = own.get(1) else { return };
        match self.model.error_conversion(error, into) {
            Some(ErrorConversion::Proto)
                if let Err(unmet) = self.conform(error, Bound::Proto(into), span) =>
            {
                self.report(self.unmet_bound(error, Bound::Proto(into), unmet, span, None));
            }
            Some(_) => self.frame.body.exprs[tried].kind = ExprKind::Try { operand, into },
            None => {
                let is_ambiguous = self.model.variants_carrying(into, error).len() > 1;
                self.report(errors::error_does_not_convert(
                    span,
                    &self.show(error),
                    declared,
                    &self.show(into),
                    is_ambiguous,
                ));
            }
        }
    }
}
