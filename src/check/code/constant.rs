//! Named constants, and the other places where a value must be known at compile time.

use rustc_hash::FxHashMap;

use super::Frame;
use super::operand::{Operand, Pending, Value};
use crate::check::{Checker, errors};
use crate::expand::Context;
use crate::source::{Id, Span};
use crate::symbols::{BuiltIn, NodeId, SymbolId};
use crate::syntax::ast::{self, Variable};
use crate::types::body::{Body, Conversion, ExprId, ExprKind, Stmt};
use crate::types::{IntType, Type, TypeId};

#[derive(Clone, Copy, Debug)]
pub(in crate::check) enum NamedConstant {
    /// A number, `bool`, `char`, string or bare variant, which is put in wherever it is named.
    Simple(Operand),
    /// Anything larger is built once, like a global.
    Stored(TypeId),
    /// Unless it differs from one macro use or generic instance to the next: then it is checked anew at each use.
    Repeated(TypeId),
}

/// Those of the items, or those of one body, whose ids follow on.
#[derive(Default)]
pub(in crate::check) struct Constants {
    named: FxHashMap<(Context, SymbolId), NamedConstant>,
    pending: Vec<Pending>,
}

impl Checker<'_> {
    pub(super) fn constant_in(&self, context: Context, symbol: SymbolId) -> Option<NamedConstant> {
        let of_items = || self.shared.items.constants.named.get(&(None, symbol));
        self.constants.named.get(&(context, symbol)).or_else(of_items).copied()
    }

    pub(super) fn pending(&self, id: Id<Pending>) -> Pending {
        let of_items = &self.shared.items.constants.pending;
        *of_items.get(id.index()).unwrap_or_else(|| &self.constants.pending[id.index() - of_items.len()])
    }

    pub(super) fn add_pending(&mut self, pending: Pending) -> Id<Pending> {
        self.constants.pending.push(pending);
        Id::new(self.shared.items.constants.pending.len() + self.constants.pending.len() - 1)
    }

    /// Checks `value` in a body of its own, allowing only what is constant. If it is not a simple constant, that body
    /// returns it.
    pub(super) fn constant(&mut self, value: ast::ExprId, stated: TypeId) -> (Operand, Body) {
        let (operand, body) = self.in_frame(Frame { is_constant: true, ..Frame::default() }, |this| {
            let operand = this.expr(value, stated);
            let operand = if stated == Type::UNKNOWN { operand } else { this.coerce(operand, stated) };
            let Value::Code(expr) = operand.value else { return operand };
            if let Some(culprit) = this.first_not_constant(expr).filter(|_| !this.frame.body.has_errors) {
                this.report(errors::not_constant(
                    this.frame.body[culprit].span,
                    "this is computed when the program runs",
                ));
            }
            this.frame.body.block = [Stmt::Return(Some(expr))].into();
            if this.frame.body.has_errors { Operand::error(operand.span) } else { operand }
        });
        self.frame.body.has_errors |= body.has_errors;
        (operand, body)
    }

    fn first_not_constant(&self, expr: ExprId) -> Option<ExprId> {
        let body = &self.frame.body;
        match body[expr].kind {
            ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::Str(_)
            | ExprKind::Zero
            | ExprKind::Global(_) => None,
            ExprKind::List(parts) | ExprKind::Variant { payload: parts, .. } => {
                body[parts].iter().find_map(|&part| self.first_not_constant(part))
            }
            // Other keys may be hashed by the program's own code.
            ExprKind::Map(parts) if Type::is_primitive(self.model.contents(body[expr].ty)[0]) => {
                body[parts].iter().find_map(|&part| self.first_not_constant(part))
            }
            ExprKind::Struct(fields) => {
                body[fields].iter().find_map(|&(_, field)| self.first_not_constant(field))
            }
            ExprKind::Repeat { value, count } => {
                self.first_not_constant(value).or_else(|| self.first_not_constant(count))
            }
            ExprKind::Convert(Conversion::ArrayToList | Conversion::ToProto, inner) => {
                self.first_not_constant(inner)
            }
            _ => Some(expr),
        }
    }

    /// In a constant, refuses what is not one before it is looked into: types and signatures may not be known yet.
    pub(super) fn refuse_in_constant(&mut self, span: Span, what: &str) -> Option<Operand> {
        self.frame.is_constant.then(|| self.fail(errors::not_constant(span, what), &[]))
    }

    /// The length of an array or the value of a variant.
    pub(in crate::check) fn constant_integer(
        &mut self,
        value: ast::ExprId,
        ty: Option<IntType>,
    ) -> Option<i128> {
        let (operand, _) = self.constant(value, ty.map_or(Type::UNKNOWN, Type::int));
        self.integer_value(operand)
    }

    pub(super) fn integer_value(&mut self, operand: Operand) -> Option<i128> {
        let is_constant = matches!(operand.value, Value::Int(_));
        let operand = is_constant.then(|| self.unscoped_number(operand)).flatten().unwrap_or(operand);
        let operand = if matches!(operand.value, Value::Pending(_)) {
            self.with_default_type(operand)
        } else {
            operand
        };
        match operand.value {
            Value::Int(value) if operand.is_integer() => return Some(value),
            _ => self.fail(
                errors::not_an_integer(operand.span, &self.describe(operand)),
                &[Operand { value: Value::Error, ..operand }],
            ),
        };
        None
    }

    /// A constant that a pattern compares with.
    pub(super) fn simple_constant(&mut self, value: ast::ExprId, ty: TypeId) -> Operand {
        let (operand, _) = self.constant(value, ty);
        match operand.value {
            Value::Code(_) | Value::Float(_) => {
                self.fail(errors::not_a_pattern(operand.span, &self.show(ty)), &[])
            }
            _ => operand,
        }
    }

    pub(in crate::check) fn define_constant(&mut self, symbol: SymbolId, variable: Variable) {
        let stated = variable.ty.map_or(Type::UNKNOWN, |ty| self.variable_type(ty));
        let Some(value) = variable.value else { return };
        let (operand, body) = self.constant(value, stated);
        let context = self.expander.context;
        let constant = match operand.value {
            Value::Code(_) if context.is_some() || self.model.types.has_param(operand.ty) => {
                NamedConstant::Repeated(operand.ty)
            }
            Value::Code(_) if body.exprs.iter().any(|(_, part)| self.model.types.has_param(part.ty)) => {
                NamedConstant::Repeated(operand.ty)
            }
            Value::Code(_) => {
                self.found.values.push((symbol, Box::new(body)));
                NamedConstant::Stored(operand.ty)
            }
            _ => {
                self.keep_for_export(symbol, operand);
                NamedConstant::Simple(operand)
            }
        };
        match self.node(symbol) {
            NodeId::Item(_) => self.model.open().symbols[symbol].ty = operand.ty,
            _ => self.found.locals.push((symbol, operand.ty, false)),
        }
        self.constants.named.insert((context, symbol), constant);
    }

    pub(super) fn named_constant(&mut self, symbol: SymbolId, hint: TypeId, span: Span) -> Operand {
        let context = match self.node(symbol) {
            NodeId::BuiltIn(built_in) => return Operand::bool(built_in == BuiltIn::True, span),
            NodeId::Item(_) if !self.require(symbol) => return self.spoiled(span, &[]),
            NodeId::Item(_) => None,
            _ => self.expander.context,
        };
        let (Some(constant), Some(Variable { ty: stated, value: Some(value), .. })) =
            (self.constant_in(context, symbol), self.node(symbol).variable(self.parsed, self.ast))
        else {
            return self.spoiled(span, &[]);
        };
        self.frame.body.constants.push((span.end, symbol));
        // `const PRIMES = [2, 3, 5]` has no type of its own, so it serves as a `[u8]` too.
        let adapts = |ty| stated.is_none() && hint != ty && self.is_same_shape(hint, ty);
        let ty = match constant {
            NamedConstant::Simple(operand) => return Operand { span, ..operand },
            NamedConstant::Stored(ty) | NamedConstant::Repeated(ty) if adapts(ty) => hint,
            NamedConstant::Stored(ty) => {
                self.reach(symbol);
                return self.code(ExprKind::Global(symbol), ty, span);
            }
            NamedConstant::Repeated(ty) => ty,
        };
        Operand { span, ..self.visiting(symbol, |this| this.expr(value, ty)) }
    }

    fn is_same_shape(&self, hint: TypeId, ty: TypeId) -> bool {
        !self.model.types.has_unknown(hint)
            && self.model.owner(hint).is_some()
            && self.model.owner(hint) == self.model.owner(ty)
    }

    pub(super) fn check_default(&mut self, default: ast::ExprId, ty: TypeId) -> Body {
        let (operand, body) = self.constant(default, ty);
        if matches!(operand.value, Value::Code(_)) { body } else { self.body_of_simple(operand) }
    }

    fn body_of_simple(&mut self, operand: Operand) -> Body {
        let (value, body) = self.in_frame(Frame::default(), |this| this.emit(operand));
        Body { block: [Stmt::Return(Some(value))].into(), ..body }
    }

    /// C++ and Rust see a simple constant in the type that it has without a context, if any type holds it.
    fn keep_for_export(&mut self, symbol: SymbolId, operand: Operand) {
        let data = &self.model.symbols[symbol];
        if data.exported && self.parsed.modules[data.module].is_root {
            let reported = self.found.diagnostics.len();
            let body = Some(self.body_of_simple(operand)).filter(|body| !body.has_errors);
            self.found.values.extend(body.map(|body| (symbol, Box::new(body))));
            self.found.diagnostics.truncate(reported);
        }
    }
}
