//! Inference of type arguments, for calls, variants, struct literals and the elements of a list.
//!
//! The arguments are checked in rounds, from those that tell their own type to those that need the most help. Take
//! `let total: i64 = fold(xs, 0, func(sum, x) { … })`, with `fold[T, A](xs: [T], start: A, step: func(A, T) -> A) -> A`.
//! `xs` has a type, which gives `T`. The expected type then gives `A`, so the constant `0` has nothing left to decide
//! and becomes an `i64`. The function literal comes last, and by then knows its parameters.

use super::operand::{Operand, Value};
use crate::check::{Checker, errors};
use crate::expand::Context;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::syntax::ast::{self, ExprKind};
use crate::syntax::operator::UnaryOp;
use crate::types::body::{Conversion, ExprId};
use crate::types::{SymbolKind, Type, TypeId};

/// How much an expression needs its context, which is the round in which it is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Nothing,
    /// `1`, `2.0 * PI`
    Constant,
    /// `[1, 2]`, `Option.Some(1)`: made of constants, so it can do without.
    Little,
    /// `.Some(x)`: it needs the enum, but may tell its type arguments.
    Shape,
    /// A function literal with untyped parameters, or a generic function as a value.
    Parameters,
    /// `[]`, `.None`, `null`
    Everything,
}

#[derive(Debug)]
pub(super) struct Inference<'g> {
    /// The type parameters, for messages.
    generics: &'g [SymbolId],
    /// `Unknown` until something decides it.
    pub args: Vec<TypeId>,
    /// What decided each of them, if it was inferred.
    sources: Vec<Option<Source>>,
}

#[derive(Clone, Copy, Debug)]
struct Source {
    span: Span,
    /// A later argument may still widen it.
    is_open: bool,
}

impl<'g> Inference<'g> {
    pub fn new(generics: &'g [SymbolId], args: Vec<TypeId>) -> Self {
        Inference { generics, sources: vec![None; args.len()], args }
    }

    pub fn source(&self, position: usize) -> Option<Span> {
        self.sources[position].map(|source| source.span)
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
    pub(super) fn infer(&mut self, inference: &mut Inference, site: Site) -> Vec<ExprId> {
        let mut checked = Vec::new();
        if inference.args.contains(&Type::UNKNOWN) {
            checked = self.check_in_rounds(inference, site);
            let failed = checked.iter().flatten().any(|operand| self.is_error(operand.ty))
                || site.params.iter().any(|&ty| self.is_error(ty));
            self.conclude(inference, site.span, failed || self.is_error(site.expected));
        }
        let mut operands = Vec::with_capacity(site.args.len());
        for (position, (&param, &arg)) in site.params.iter().zip(site.args).enumerate() {
            let ty = self.model.types.substitute(param, &inference.args);
            let mut operand = checked.get(position).copied().flatten().unwrap_or_else(|| self.expr(arg, ty));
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
    fn check_in_rounds(&mut self, inference: &mut Inference, site: Site) -> Vec<Option<Operand>> {
        let needs: Vec<Need> = site.args.iter().map(|&arg| self.need(arg)).collect();
        let mut checked = vec![None; site.args.len()];
        for round in
            [Need::Nothing, Need::Constant, Need::Little, Need::Shape, Need::Parameters, Need::Everything]
        {
            for (position, &param) in
                site.params.iter().enumerate().filter(|&(position, _)| needs[position] == round)
            {
                let hint = self.model.types.substitute(param, &inference.args);
                let is_open = self.param_position(param).is_some_and(|at| inference.is_open(at));
                let operand = self.expr(
                    site.args[position],
                    if is_open && round == Need::Nothing { Type::UNKNOWN } else { hint },
                );
                if !operand.is_untyped() {
                    self.learn(inference, param, operand);
                }
                checked[position] = Some(operand);
            }
            match round {
                Need::Nothing => self.unify(inference, site.result, site.expected, site.span, false),
                _ => self.learn_from_constants(inference, site.params, &checked),
            }
            inference.sources.iter_mut().flatten().for_each(|source| source.is_open = false);
        }
        checked
    }

    fn param_position(&self, ty: TypeId) -> Option<usize> {
        if let Type::Param(_, position) = self.kind_of(ty) { Some(position as usize) } else { None }
    }

    fn learn(&mut self, inference: &mut Inference, param: TypeId, arg: Operand) {
        match self.param_position(param) {
            Some(at) if inference.args[at] == Type::UNKNOWN => inference.decide(at, arg.ty, arg.span, true),
            Some(at) if inference.is_open(at) => {
                let proto = matches!(self.kind_of(arg.ty), Type::Proto(_)).then_some(arg.ty);
                if let Some(wider) = self
                    .meet_types(inference.args[at], arg.ty)
                    .or(proto)
                    .filter(|&ty| ty != inference.args[at])
                {
                    inference.decide(at, wider, arg.span, true);
                }
            }
            Some(_) => {}
            None => self.unify(inference, param, arg.ty, arg.span, true),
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
                || inference.is_open(at) && self.is_number(inference.args[at])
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
            (Struct(a, _), Struct(b, _)) | (Enum(a, _), Enum(b, _)) if a != b => {}
            (Struct(..), Struct(..)) | (Enum(..), Enum(..)) | (Func(..), Func(..)) => {
                for (part, actual) in types.parts(shape).into_iter().zip(types.parts(actual_shape)) {
                    self.unify(inference, part, actual, span, exact);
                }
            }
            _ => {}
        }
    }

    /// Reports a type argument that nothing has decided, unless an earlier mistake is to blame.
    pub(super) fn conclude(&mut self, inference: &mut Inference, span: Span, mut excused: bool) {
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
                self.report(errors::cannot_infer(
                    span,
                    param.map(|param| (self.name_of(param), self.declared_at(param))),
                ));
            }
        }
    }

    /// A quick test that rules out the commonest operands.
    pub(super) fn may_need_context(&self, expr: ast::ExprId) -> bool {
        match self.ast[expr].kind {
            ExprKind::Name(_) => self.expander.context.is_some(),
            ExprKind::Int(_) | ExprKind::Index { .. } => false,
            _ => true,
        }
    }

    pub(super) fn need(&mut self, expr: ast::ExprId) -> Need {
        self.need_in(expr, self.expander.context, &mut 4096)
    }

    /// Looks at no more than `budget` nodes, which keeps nested calls linear.
    fn need_in(&mut self, expr: ast::ExprId, context: Context, budget: &mut u32) -> Need {
        let (expr, context) = self.substituted(expr, context);
        let Some(left) = budget.checked_sub(1) else { return Need::Constant };
        *budget = left;
        let mut least = |this: &mut Self, parts: &mut dyn Iterator<Item = ast::ExprId>| {
            let mut least = Need::Everything;
            while let Some(part) = parts.next().filter(|_| least > Need::Nothing) {
                least = least.min(this.need_in(part, context, budget));
            }
            least
        };
        let ast = self.ast;
        let made_of = |need| if need == Need::Constant { Need::Little } else { need };
        match self.ast[expr].kind {
            ExprKind::Int(_) | ExprKind::Float(_) => Need::Constant,
            ExprKind::Null | ExprKind::Dotted(_) => Need::Everything,
            ExprKind::Paren(inner)
            | ExprKind::Unary(UnaryOp::Negate | UnaryOp::Plus | UnaryOp::Complement, inner) => {
                least(self, &mut [inner].into_iter())
            }
            ExprKind::Binary(op, left, _) if op.is_shift() => least(self, &mut [left].into_iter()),
            ExprKind::Binary(op, left, right) if !op.is_comparison() && !op.is_logical() => {
                least(self, &mut [right, left].into_iter())
            }
            ExprKind::List(elements) => made_of(least(self, &mut ast[elements].iter().copied())),
            ExprKind::Repeat { value, .. } => made_of(least(self, &mut [value].into_iter())),
            ExprKind::Closure(function)
                if self.ast[function].params.iter().any(|param| param.ty.is_none()) =>
            {
                Need::Parameters
            }
            ExprKind::Closure(_) => Need::Shape,
            ExprKind::Struct { ty, fields } if self.names_generic_type(ty) => {
                made_of(least(self, &mut ast[fields].iter().map(|field| field.value)))
            }
            ExprKind::Call { callee, args } => match self.ast[callee].kind {
                ExprKind::Dotted(_) => Need::Shape,
                ExprKind::Member { base, .. } if self.names_generic_type(base) => {
                    least(self, &mut ast[args].iter().copied()).max(Need::Little)
                }
                _ if self.named_by(callee).is_some_and(|function| self.is_decided_by_result(function)) => {
                    Need::Shape
                }
                _ => Need::Nothing,
            },
            ExprKind::Member { base, .. } if self.names_generic_type(base) => Need::Everything,
            _ => self.named_by(expr).map_or(Need::Nothing, |symbol| self.need_of_symbol(symbol, context)),
        }
    }

    fn need_of_symbol(&mut self, symbol: SymbolId, context: Context) -> Need {
        match self.model.symbols[symbol].kind {
            SymbolKind::Constant => {
                self.require(symbol);
                let constant =
                    [context, None].into_iter().find_map(|context| self.constants.get(&(context, symbol)));
                if constant.is_some_and(super::NamedConstant::is_untyped) {
                    Need::Constant
                } else {
                    Need::Nothing
                }
            }
            SymbolKind::Function
                if !self.frame.is_constant && !self.model.signature(symbol).generics.is_empty() =>
            {
                Need::Parameters
            }
            _ => Need::Nothing,
        }
    }

    fn names_generic_type(&self, path: ast::ExprId) -> bool {
        self.named_by(path)
            .and_then(|symbol| self.generics_of_type(symbol))
            .is_some_and(|generics| !generics.is_empty())
    }

    /// Whether a function has a type parameter that none of its parameters mention.
    fn is_decided_by_result(&self, function: SymbolId) -> bool {
        if self.frame.is_constant || self.model.symbols[function].kind != SymbolKind::Function {
            return false;
        }
        let signature = self.model.signature(function);
        let mentioned = || self.model.types.all_parts(signature.params.clone());
        signature.generics.iter().any(|&param| !mentioned().contains(&self.model.symbols[param].ty))
    }
}
