//! Function literals.

use super::AroundKind;
use super::comparison::compares_two;
use super::operand::Operand;
use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::syntax::ast;
use crate::types::body::{Closure, ExprKind, LocalId};
use crate::types::{Type, TypeId};

impl Checker<'_> {
    pub(super) fn closure(&mut self, function: &ast::Function, hint: TypeId, span: Span) -> Operand {
        if let Some(refused) =
            self.refuse_in_constant(span, "a function literal is made when the program runs")
        {
            return refused;
        }
        let Some(block) = function.body else { return self.spoiled(span, &[]) };
        let head = Span::new(span.start, self.ast[block].span.start);
        let (param_hints, result_hint) = self.closure_hints(function, hint, head);
        let types: Few<TypeId> = function
            .params
            .iter()
            .zip(param_hints)
            .map(|(&param, hint)| self.closure_param(param, hint))
            .collect();
        let result = function.result.map_or(result_hint, |result| self.value_type(result));

        let first_local = self.frame.body.locals.len();
        let params: Vec<LocalId> =
            function.params.iter().zip(&types).map(|(param, &ty)| self.bind_param(param.name, ty)).collect();
        let declared = function.result.map_or(head, |result| self.ast[result].span);
        let outer = self.frame.result.replace((result, declared));
        let outer_tries = std::mem::take(&mut self.frame.early_tries);
        let outer_three_way = self.frame.three_way.take();
        self.frame.closure_depth += 1;
        let ((body, ends), around) =
            self.inside(AroundKind::Closure { first_local, captures: Vec::new() }, head, |this| {
                this.block(block)
            });
        self.frame.closure_depth -= 1;
        if let Some(returned) =
            std::mem::replace(&mut self.frame.three_way, outer_three_way).filter(|_| compares_two(&types))
        {
            self.report(errors::three_way_comparison(returned, Span::NONE));
        }
        std::mem::replace(&mut self.frame.early_tries, outer_tries)
            .into_iter()
            .for_each(|it| self.check_returnable(it));
        let found = std::mem::replace(&mut self.frame.result, outer).map(|(result, _)| result);

        let result = found.filter(|&result| !self.model.types.has_unknown(result)).unwrap_or(Type::VOID);
        if !ends && result != Type::VOID {
            self.report_missing_return(result, declared, block);
        }
        let AroundKind::Closure { mut captures, .. } = around else { return self.spoiled(span, &[]) };
        captures.sort_unstable();
        captures.dedup();
        let ty =
            self.within_limits(self.intern(Type::Func(self.model.types.intern_list(&types), result)), span);
        let closure = self.frame.body.closures.alloc(Closure {
            params,
            captures,
            result,
            body: body.into(),
            span: head,
        });
        self.code(ExprKind::Closure(closure), ty, span)
    }

    fn closure_hints(&mut self, function: &ast::Function, hint: TypeId, head: Span) -> (Few<TypeId>, TypeId) {
        let count = function.params.len();
        let fallback = match self.kind_of(hint) {
            Type::Func(params, result) if self.model.types.list(params).len() == count => {
                return (Few::from_slice(self.model.types.list(params)), result);
            }
            Type::Func(params, _) => self.bad_type(errors::wrong_closure_arity(
                head,
                &self.show(hint),
                self.model.types.list(params).len(),
                count,
            )),
            Type::Error => Type::ERROR,
            _ => Type::UNKNOWN,
        };
        (Few::from_elem(fallback, count), fallback)
    }

    fn closure_param(&mut self, param: ast::Param, hint: TypeId) -> TypeId {
        match param.ty {
            Some(written) => self.param_type(written),
            None if self.model.types.has_unknown(hint) => {
                self.bad_type(errors::untyped_parameter(self.ast[param.name].span, self.spelling(param.name)))
            }
            None => hint,
        }
    }
}
