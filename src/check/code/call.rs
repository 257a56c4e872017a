//! Calls, and named functions as values.

use super::infer::{Inference, Site};
use super::operand::{Operand, Value};
use super::term::{Callee, Term};
use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::symbols::SymbolId;
use crate::syntax::ast;
use crate::types::body::{Conversion, ExprId, ExprKind};
use crate::types::{Instance, Linkage, SymbolKind, Type, TypeId};

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: ast::ExprId,
        args: &[ast::ExprId],
        hint: TypeId,
        span: Span,
    ) -> Operand {
        match self.term(callee, hint) {
            Term::Function(callee) => self.call_function(callee, args, hint, span),
            Term::Variant(variant, ty) => self.variant(variant, ty, Some(args), hint, span),
            Term::BuiltIn(built_in) => self.formatting_call(built_in, args, span),
            Term::FromInt(ty) => self.enum_from_int(ty, args, span),
            Term::Path(path) => self.call_path(&path, args, hint, span),
            Term::Member(member) => self.call_member(member, args, span),
            Term::Type(ty) if self.is_cpp(ty) => self.construct(ty, args, span),
            Term::Value(function) if self.is_cpp(function.ty) => {
                self.apply_cpp(function, ['(', ')'], args, span)
            }
            Term::Value(function) => self.call_value(function, args, span),
            Term::Type(ty) => {
                if !self.is_error(ty) {
                    self.report(errors::type_called(
                        self.ast[callee].span,
                        &self.show(ty),
                        matches!(self.kind_of(ty), Type::Struct(..)),
                    ));
                }
                self.abandon_call(None, args, span)
            }
        }
    }

    /// Checks the arguments of a call that has gone wrong, for mistakes of their own.
    pub(super) fn abandon_call(
        &mut self,
        first: Option<Operand>,
        args: &[ast::ExprId],
        span: Span,
    ) -> Operand {
        let parts: Vec<Operand> =
            first.into_iter().chain(args.iter().map(|&arg| self.expr(arg, Type::ERROR))).collect();
        self.spoiled(span, &parts)
    }

    fn call_function(&mut self, callee: Callee, args: &[ast::ExprId], hint: TypeId, span: Span) -> Operand {
        let signature = self.model.signature(callee.symbol).clone();
        let is_variadic = matches!(signature.linkage, Linkage::C { variadic: true, .. });
        if signature.incomplete {
            return self.abandon_call(callee.receiver, args, span);
        }
        let Some((fixed, extra)) = args
            .split_at_checked(signature.params.len())
            .filter(|(_, extra)| is_variadic || extra.is_empty())
        else {
            let what = format!("`{}`", self.name_of(callee.symbol));
            self.report(errors::wrong_argument_count(
                span,
                &what,
                signature.params.len(),
                args.len(),
                self.declared_at(callee.symbol),
            ));
            return self.abandon_call(callee.receiver, args, span);
        };
        let receiver = callee.receiver.map(|receiver| self.emit(receiver));
        let mut inference = Inference::new(&signature.generics, callee.type_args);
        let site = Site {
            params: &signature.params,
            args: fixed,
            result: signature.result,
            expected: hint,
            is_call: true,
            span,
        };
        let mut operands = self.infer(&mut inference, site);
        if matches!(signature.linkage, Linkage::C { .. } | Linkage::Cpp { .. }) {
            operands.iter().for_each(|&operand| self.make_callback(operand));
            operands.extend(extra.iter().map(|&arg| self.variadic_argument(arg)));
        }
        self.finish_call(callee.symbol, &inference, receiver.into_iter().chain(operands), [callee.span, span])
    }

    /// The spans are those of the function's name and of the whole call.
    pub(super) fn finish_call(
        &mut self,
        function: SymbolId,
        inference: &Inference,
        operands: impl IntoIterator<Item = ExprId>,
        [name, span]: [Span; 2],
    ) -> Operand {
        let instance = self.instance(function, inference, name);
        let result = self.model.types.substitute(self.model.signature(function).result, &inference.args);
        let (args, result) = (self.run(operands), self.within_limits(result, span));
        let callee = self.frame.body.callees.alloc(instance);
        self.code(ExprKind::Call { callee, args }, result, span)
    }

    fn instance(&mut self, symbol: SymbolId, inference: &Inference, span: Span) -> Instance {
        if self.model.symbols[symbol].kind != SymbolKind::Requirement {
            self.reach(symbol);
        }
        if inference.args.is_empty() {
            return Instance { symbol, args: crate::types::Types::NONE };
        }
        let signature = self.model.signature(symbol).clone();
        self.check_bounds(&signature.generics, &inference.args, |at| inference.source(at).unwrap_or(span));
        Instance { symbol, args: self.model.types.intern_list(&inference.args) }
    }

    /// C takes the bare address of a function, which only a named one has.
    fn make_callback(&mut self, argument: ExprId) {
        let expr = self.frame.body[argument];
        match (expr.kind, self.kind_of(expr.ty)) {
            (ExprKind::Function(function), _) => {
                self.frame.body.exprs[argument].kind = ExprKind::Callback(function)
            }
            (_, Type::Func(..)) => self.report(errors::callback_not_named(expr.span)),
            _ => {}
        }
    }

    fn variadic_argument(&mut self, arg: ast::ExprId) -> ExprId {
        let operand = self.expr(arg, Type::UNKNOWN);
        let operand = match operand.value {
            Value::Str(_) => Operand { ty: Type::CSTR, ..operand },
            _ if operand.ty == Type::STR => self.converted(Conversion::StrToCstr, operand, Type::CSTR),
            _ => self.with_default_type(operand),
        };
        self.check_crosses_to_c(operand.ty, operand.span);
        self.emit(operand)
    }

    fn call_value(&mut self, function: Operand, args: &[ast::ExprId], span: Span) -> Operand {
        let Type::Func(params, result) = self.kind_of(function.ty) else {
            let function = self.fail(
                errors::unsupported(
                    function.span,
                    "call",
                    &self.describe(function),
                    "only a function can be called",
                ),
                &[function],
            );
            return self.abandon_call(Some(function), args, span);
        };
        let params = Few::from_slice(self.model.types.list(params));
        if params.len() != args.len() {
            self.report(errors::wrong_argument_count(
                span,
                &self.describe(function),
                params.len(),
                args.len(),
                Span::NONE,
            ));
            return self.abandon_call(Some(function), args, span);
        }
        let function = self.emit(function);
        let site = Site { params: &params, args, result, expected: result, is_call: true, span };
        let operands = self.infer(&mut Inference::new(&[], Few::new()), site);
        let args = self.run(operands);
        self.code(ExprKind::CallValue { function, args }, result, span)
    }

    pub(super) fn function_value(&mut self, callee: Callee, hint: TypeId, span: Span) -> Operand {
        let (signature, declared) =
            (self.model.signature(callee.symbol).clone(), self.model.symbols[callee.symbol].ty);
        if matches!(signature.linkage, Linkage::C { variadic: true, .. }) {
            return self.fail(errors::not_a_value(span, "a variadic function that is not called"), &[]);
        }
        let takes_callback = matches!(signature.linkage, Linkage::C { .. } | Linkage::Cpp { .. })
            && signature.params.iter().any(|&ty| matches!(self.kind_of(ty), Type::Func(..)));
        if takes_callback {
            return self.fail(
                errors::not_a_value(span, "a foreign function that takes a callback and is not called"),
                &[],
            );
        }
        let mut inference = Inference::new(&signature.generics, callee.type_args);
        self.unify(&mut inference, declared, hint, span, true);
        self.conclude(&mut inference, span, self.is_error(hint));
        let instance = self.instance(callee.symbol, &inference, span);
        self.code(ExprKind::Function(instance), self.model.types.substitute(declared, &inference.args), span)
    }

    fn enum_from_int(&mut self, ty: TypeId, args: &[ast::ExprId], span: Span) -> Operand {
        let &[number] = args else {
            self.report(errors::wrong_argument_count(span, "`from_int`", 1, args.len(), Span::NONE));
            return self.abandon_call(None, args, span);
        };
        let number = self.expr(number, Type::UNKNOWN);
        let number = self.any_integer(number);
        let (number, option) = (self.emit(number), self.instantiate_type(self.model.library.option, &[ty]));
        self.code(ExprKind::FromInt(number), option, span)
    }
}
