//! Inference of type arguments, for calls, variants, struct literals and the elements of a list.
//!
//! The arguments are checked in rounds, from those that tell their own type to those that need the most help. Take
//! `let total: i64 = fold(xs, 0, func(sum, x) { … })`, with `fold[T, A](xs: [T], start: A, step: func(A, T) -> A) -> A`.
//! `xs` has a type, which gives `T`. The expected type then gives `A`, so the constant `0` has nothing left to decide
//! and becomes an `i64`. The function literal comes last, and by then knows its parameters.

use super::need::Need;
use super::operand::{Operand, Value};
use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::symbols::SymbolId;
use crate::syntax::ast;
use crate::types::body::{Conversion, ExprId};
use crate::types::{Instance, Type, TypeId};

#[derive(Debug)]
pub(super) struct Inference<'g> {
    /// The type parameters, for messages.
    generics: &'g [SymbolId],
    /// `Unknown` until something decides it.
    pub args: Few<TypeId>,
    /// What decided each of them, if it was inferred.
    sources: Few<Option<Source>>,
}

#[derive(Clone, Copy, Debug)]
struct Source {
    span: Span,
    /// A later argument may still widen it.
    is_open: bool,
}

impl<'g> Inference<'g> {
    pub fn new(generics: &'g [SymbolId], args: Few<TypeId>) -> Self {
        Inference { generics, sources: Few::from_elem(None, args.len()), args }
    }

    /// The type of a function value may mention the parameters of the function around it, which are not inferred.
    pub fn source(&self, position: usize) -> Option<Span> {
        self.sources.get(position)?.map(|source| source.span)
    }

    fn decide(&mut self, position: usize, ty: TypeId, span: Span, is_open: bool) {
        (self.args[position], self.sources[position]) = (ty, Some(Source { span, is_open }));
    }

    fn is_open(&self, position: usize) -> bool {
        self.sources[position].is_some_and(|source| source.is_open)
    }
}

/// What an inference is about.
#[derive(Clone, Copy)]
pub(super) struct Site<'s> {
    /// In terms of the type parameters, as is `result`.
    pub params: &'s [TypeId],
    pub args: &'s [ast::ExprId],
    pub result: TypeId,
    pub expected: TypeId,
    /// The arguments are those of a call, so a `str` serves as a `cstr`.
    pub is_call: bool,
    pub span: Span,
}

impl Checker<'_> {
    /// Checks the arguments against the parameters, deciding every type argument on the way.
    pub(super) fn infer(&mut self, inference: &mut Inference, site: Site) -> Few<ExprId> {
        let mut checked = Few::new();
        if inference.args.contains(&Type::UNKNOWN) {
            checked = self.check_in_rounds(inference, site);
            let failed = checked.iter().flatten().any(|operand| self.is_error(operand.ty))
                || site.params.iter().any(|&ty| self.is_error(ty));
            self.conclude(inference, site.span, failed || self.is_error(site.expected));
        }
        let mut operands = Few::with_capacity(site.args.len());
        for (position, (&param, &arg)) in site.params.iter().zip(site.args).enumerate() {
            let ty = self.model.types.substitute(param, &inference.args);
            let mut operand = match checked.get(position).copied().flatten() {
                Some(operand) => operand,
                None if site.is_call && ty == Type::CSTR => self.guided(arg, ty, &|_| ty),
                None => self.expr(arg, ty),
            };
            if site.is_call
                && ty == Type::CSTR
                && operand.ty == Type::STR
                && matches!(operand.value, Value::Code(_))
            {
                operand = self.converted(Conversion::StrToCstr, operand, ty);
            }
            let operand = self.coerce_because(operand, ty, |this, mismatch| {
                let params = this
                    .model
                    .types
                    .all_parts(vec![param])
                    .into_iter()
                    .filter_map(|part| this.param_position(part));
                let inferred = params
                    .filter_map(|at| Some((at, inference.source(at).filter(|&span| span != operand.span)?)));
                inferred.fold(mismatch, |mismatch, (at, span)| {
                    let name = inference.generics.get(at).map(|&param| this.name_of(param));
                    mismatch.label(span, errors::inferred_from(name, &this.show(inference.args[at])))
                })
            });
            operands.push(self.emit(operand));
        }
        operands
    }

    /// An argument that is left as `None` had nothing to decide.
    fn check_in_rounds(&mut self, inference: &mut Inference, site: Site) -> Few<Option<Operand>> {
        let needs: Few<Need> =
            site.args.iter().zip(site.params).map(|(&arg, &param)| self.need_for(arg, param)).collect();
        let mut checked = Few::from_elem(None, site.args.len());
        for round in Need::ALL {
            // A function literal may have its parameters from the result of a later one.
            for is_last_try in [false, true] {
                for (position, &param) in site.params.iter().enumerate() {
                    if needs[position] != round || checked[position].is_some() {
                        continue;
                    }
                    let hint = self.hint_for(inference, param, round);
                    if is_last_try || round != Need::Parameters || self.knows_parameters(hint) {
                        let operand = self.expr(site.args[position], hint);
                        self.learn(inference, param, operand);
                        checked[position] = Some(operand);
                    }
                }
            }
            self.learn_from_bounds(inference, site.span);
            match round {
                Need::Nothing => continue,
                Need::Guidance => self.unify(inference, site.result, site.expected, site.span, false),
                _ => self.learn_from_constants(inference, site.params, &checked),
            }
            inference.sources.iter_mut().flatten().for_each(|source| source.is_open = false);
        }
        checked
    }

    /// An argument with a type of its own is not led to one that it may yet widen.
    fn hint_for(&self, inference: &Inference, param: TypeId, round: Need) -> TypeId {
        let may_widen = |at: usize| match round {
            Need::Nothing if self.param_position(param).is_some() => inference.is_open(at),
            Need::Nothing | Need::Guidance => {
                inference.is_open(at) && self.model.is_number(inference.args[at])
            }
            _ => false,
        };
        let settled = |(at, &arg)| if may_widen(at) { Type::UNKNOWN } else { arg };
        let args: Few<TypeId> = inference.args.iter().enumerate().map(settled).collect();
        self.model.types.substitute(param, &args)
    }

    fn knows_parameters(&self, hint: TypeId) -> bool {
        let types = &self.model.types;
        matches!(types.get(hint), Type::Func(params, _) if !types.list(params).iter().any(|&ty| types.has_unknown(ty)))
    }

    fn param_position(&self, ty: TypeId) -> Option<usize> {
        if let Type::Param(_, position) = self.kind_of(ty) { Some(position as usize) } else { None }
    }

    fn learn(&mut self, inference: &mut Inference, param: TypeId, arg: Operand) {
        match self.param_position(param) {
            _ if arg.is_untyped() => {}
            Some(at) if inference.args[at] == Type::UNKNOWN => inference.decide(at, arg.ty, arg.span, true),
            Some(at) if inference.is_open(at) => {
                let proto = matches!(self.kind_of(arg.ty), Type::Proto(..)).then_some(arg.ty);
                if let Some(wider) = self
                    .meet_types(inference.args[at], arg.ty)
                    .or(proto)
                    .filter(|&ty| ty != inference.args[at])
                {
                    inference.decide(at, wider, arg.span, true);
                }
            }
            Some(_) => {}
            None if matches!(self.kind_of(param), Type::Proto(..)) => {
                self.unify(inference, param, arg.ty, arg.span, true);
                self.unify_with_methods(inference, param, arg.ty, arg.span);
            }
            None => self.unify(inference, param, arg.ty, arg.span, true),
        }
    }

    /// With `S: Source[T]`, the methods of what `S` stands for tell `T`.
    fn learn_from_bounds(&self, inference: &mut Inference, span: Span) {
        let open = |inference: &Inference| inference.args.iter().filter(|&&arg| arg == Type::UNKNOWN).count();
        let before = open(inference);
        for (at, &param) in inference.generics.iter().enumerate().filter(|_| before > 0) {
            let (ty, span) = (inference.args[at], inference.source(at).unwrap_or(span));
            for proto in self.model.protos_of(param).filter(|&proto| self.model.types.has_param(proto)) {
                self.unify_with_methods(inference, proto, ty, span);
            }
        }
        if open(inference) < before {
            self.learn_from_bounds(inference, span);
        }
    }

    /// Decides the type parameters in `proto` so that `ty` meets it.
    fn unify_with_methods(&self, inference: &mut Inference, proto: TypeId, ty: TypeId, span: Span) {
        let (model, types) = (&*self.model, &self.model.types);
        let args = model.requirement_args(proto, Type::UNKNOWN);
        for &requirement in model.requirements(proto) {
            let is_plain = |method: &Instance| {
                model.signature(method.symbol).generics.len() <= types.list(method.args).len()
            };
            let found = match model.implementation(ty, requirement).filter(is_plain) {
                Some(method) => types.substitute_from(model.symbols[method.symbol].ty, method.args),
                None if model.is_number(ty) => self.intern(Type::Func(types.intern_list(&[ty]), ty)),
                None => continue,
            };
            let wanted = types.substitute(model.symbols[requirement].ty, &args);
            for (part, actual) in
                types.parts(types.get(wanted)).into_iter().zip(types.parts(types.get(found)))
            {
                self.unify(inference, part, actual, span, true);
            }
        }
    }

    fn learn_from_constants(
        &self,
        inference: &mut Inference,
        params: &[TypeId],
        checked: &[Option<Operand>],
    ) {
        for (&param, constant) in params.iter().zip(checked) {
            let (Some(at), Some(constant)) =
                (self.param_position(param), constant.filter(Operand::is_untyped))
            else {
                continue;
            };
            if inference.args[at] == Type::UNKNOWN
                || inference.is_open(at) && self.model.is_number(inference.args[at])
            {
                let ty = self.widest_default(self.default_type(constant), inference.args[at]);
                inference.decide(at, ty, constant.span, true);
            }
        }
    }

    /// Decides the type parameters in `pattern` so that it becomes `actual`. What does not match is left for `coerce`
    /// to report. An `exact` finding overrules one that could still be widened.
    pub(super) fn unify(
        &self,
        inference: &mut Inference,
        pattern: TypeId,
        actual: TypeId,
        span: Span,
        exact: bool,
    ) {
        use Type::*;
        let types = &self.model.types;
        if !types.has_param(pattern) {
            return;
        }
        let (shape, actual_shape) = (types.get(pattern), types.get(actual));
        match (shape, actual_shape) {
            (Param(_, at), _) => {
                let at = at as usize;
                let is_undecided = inference.args[at] == Type::UNKNOWN || exact && inference.is_open(at);
                if is_undecided && !types.has_unknown(actual) && !matches!(actual_shape, Place(_)) {
                    inference.decide(at, actual, span, false);
                }
            }
            (Place(inner), Place(actual)) | (Pointer(inner), Pointer(actual)) => {
                self.unify(inference, inner, actual, span, exact)
            }
            (Place(inner), _) => self.unify(inference, inner, actual, span, exact),
            (List(inner) | Array(inner, _), List(actual) | Array(actual, _) | View(actual)) => {
                self.unify(inference, inner, actual, span, exact)
            }
            (Struct(a, _), Struct(b, _)) | (Enum(a, _), Enum(b, _)) | (Proto(a, _), Proto(b, _))
                if a != b => {}
            (Struct(..), Struct(..))
            | (Enum(..), Enum(..))
            | (Func(..), Func(..))
            | (Tuple(_), Tuple(_))
            | (Proto(..), Proto(..)) => {
                for (part, actual) in types.parts(shape).into_iter().zip(types.parts(actual_shape)) {
                    self.unify(inference, part, actual, span, exact);
                }
            }
            _ => {}
        }
    }

    /// Reports a type argument that nothing has decided, unless an earlier mistake is to blame.
    pub(super) fn conclude(&mut self, inference: &mut Inference, span: Span, mut excused: bool) {
        self.learn_from_bounds(inference, span);
        for at in 0..inference.args.len() {
            if inference.args[at] != Type::UNKNOWN {
                continue;
            }
            inference.args[at] = Type::ERROR;
            self.frame.body.has_errors = true;
            let param = inference.generics.get(at).copied();
            if !std::mem::replace(&mut excused, true)
                && !param.is_some_and(|param| self.is_error(self.model.symbols[param].ty))
            {
                let param = param.map(|param| (self.name_of(param), self.declared_at(param)));
                let is_open = |(result, _)| self.model.types.has_unknown(result);
                let in_open_literal = self.frame.closure_depth > 0 && self.frame.result.is_some_and(is_open);
                self.report(errors::cannot_infer(span, param, in_open_literal));
            }
        }
    }
}
