//! Expressions: the dispatch on their syntax, and the kinds that have no file of their own.

use super::operand::{Literal, Operand, Value};
use crate::check::{Checker, errors};
use crate::source::Span;
use crate::syntax::ast;
use crate::syntax::operator::UnaryOp;
use crate::types::body::{ExprId, ExprKind, LocalKind};
use crate::types::imported::ClassKind;
use crate::types::{IntType, Type, TypeId};

impl Checker<'_> {
    pub(super) fn expr(&mut self, expr: ast::ExprId, hint: TypeId) -> Operand {
        self.operand_from(expr, |this, expr| this.expr_of_syntax(expr, hint))
    }

    /// Lets `check` see the syntax that a macro or its parameter stands for.
    #[inline]
    pub(super) fn operand_from(
        &mut self,
        expr: ast::ExprId,
        check: impl FnOnce(&mut Self, ast::ExprId) -> Operand,
    ) -> Operand {
        let span = self.ast[expr].span;
        match self.expanded(expr, check) {
            Some(operand) => Operand { span, ..operand },
            None => Operand::error(span),
        }
    }

    pub(super) fn expr_of_syntax(&mut self, expr: ast::ExprId, hint: TypeId) -> Operand {
        use ast::ExprKind::*;
        let span = self.ast[expr].span;
        match self.ast[expr].kind {
            Error | Macro { .. } => self.spoiled(span, &[]),
            Int(value) => Operand::int(self.ast[value], Type::UNKNOWN, span),
            Float(value) => Operand::float(self.ast[value], Type::UNKNOWN, span),
            Char(value) => Operand::int(value.into(), Type::CHAR, span),
            Bool(value) => Operand::bool(value, span),
            Str(literal) => {
                Operand { value: Value::Str(Literal(self.syntax.file, literal)), ty: Type::STR, span }
            }
            Null => self.null(hint, span),
            Paren(inner) => self.expr(inner, hint),
            Name(name) if let Some(local) = self.local_named(name, span) => local,
            Name(_) | Dotted(_) | Member { .. } | Index { .. } => {
                let term = self.term_of_syntax(expr, hint);
                self.term_value(term, hint, span)
            }
            Unary(UnaryOp::Ampersand, place) => self.ampersand(place, hint, span),
            Unary(UnaryOp::Star, pointer) => {
                let pointer = self.expr(pointer, Type::UNKNOWN);
                self.deref(pointer, span)
            }
            Unary(op, operand) => {
                let operand = self.expr(operand, Type::UNKNOWN);
                self.unary(op, operand, span)
            }
            Binary(..) => self.chain(expr, hint),
            Cast { value, ty } => self.cast_expr(value, ty, span),
            Call { callee, args } => self.call(callee, &self.ast[args], hint, span),
            Slice { base, bounds } => self.slice(base, self.ast[bounds], span),
            Try(operand) => self.try_(operand, hint, span),
            Choice(stmt) => self.choice(stmt, hint, span),
            Tuple(parts) => self.tuple(&self.ast[parts], hint, span),
            Part { base, index } => self.tuple_part(base, index, span),
            Map(entries) => self.map_literal(&self.ast[entries], hint, span),
            Labelled { name, value } => {
                self.report(errors::misplaced_label(
                    self.ast[name].span.to(self.ast[value].span),
                    self.ast[value].span,
                ));
                self.expr(value, hint)
            }
            List(elements) if self.is_cpp(hint) => self.braced(&self.ast[elements], hint, span),
            List(elements) => self.list(&self.ast[elements], hint, span),
            Repeat { value, count } => self.repeat(value, count, hint, span),
            Struct { ty, fields } if self.names_cpp(ty) => self.cpp_literal(ty, &self.ast[fields], span),
            Struct { ty, fields } => self.struct_literal(ty, &self.ast[fields], hint, span),
            Closure(function) => self.closure(&self.ast[function], hint, span),
            FuncType { .. } => self.fail(errors::not_a_value(span, "a type"), &[]),
            Block(_) => self.fail(errors::not_a_value(span, "a block of statements"), &[]),
        }
    }

    /// The value of a `let` or `var`, of the `stated` type or else its own.
    pub(super) fn initial_value(&mut self, value: ast::ExprId, stated: TypeId) -> ExprId {
        if stated != Type::UNKNOWN {
            return self.value(value, stated);
        }
        let mut operand = self.expr(value, Type::UNKNOWN);
        if operand.ty == Type::VOID {
            operand = self.fail(errors::no_value(operand.span), &[operand]);
        }
        self.emit(operand)
    }

    pub(super) fn zero(&mut self, ty: TypeId, span: Span) -> Operand {
        match self.model.zeroless_part(ty) {
            Some(part) => {
                self.fail(errors::no_zero_value(span, &self.show(ty), self.why_zeroless(ty, part)), &[])
            }
            None => self.cpp_zero(ty, span).unwrap_or_else(|| self.code(ExprKind::Zero, ty, span)),
        }
    }

    fn null(&mut self, hint: TypeId, span: Span) -> Operand {
        match self.kind_of(hint) {
            Type::Pointer(_) if self.model.types.has_unknown(hint) => {
                self.code(ExprKind::Zero, self.intern(Type::Pointer(Type::VOID)), span)
            }
            Type::Cpp(_) => self.code(ExprKind::Zero, self.intern(Type::Pointer(Type::VOID)), span),
            Type::Pointer(_) => self.code(ExprKind::Zero, hint, span),
            Type::Error => self.spoiled(span, &[]),
            Type::Unknown => self.fail(errors::needs_context(span, "`null`", "let p: *int = null"), &[]),
            _ => self.fail(errors::null_is_no_pointer(span, &self.show(hint)), &[]),
        }
    }

    fn ampersand(&mut self, place: ast::ExprId, hint: TypeId, span: Span) -> Operand {
        let operand = self.expr(place, Type::UNKNOWN);
        let operand = self.make_changing(operand);
        let (make, ty): (fn(ExprId) -> ExprKind, _) = match self.kind_of(hint) {
            _ if self.is_error(operand.ty) || self.is_error(hint) => return self.spoiled(span, &[operand]),
            Type::Place(_) => (ExprKind::Lend, self.default_type(operand)),
            Type::Pointer(_) => (ExprKind::AddressOf, self.model.pointer_to(self.default_type(operand))),
            _ => return self.fail(errors::unasked_ampersand(span, hint != Type::UNKNOWN), &[operand]),
        };
        let place = self.emit(operand);
        self.code(make(place), ty, span)
    }

    /// What a loop or a pattern looks at: a value, or with `&` a place to bind through.
    pub(super) fn subject(&mut self, subject: ast::ExprId) -> ExprId {
        let operand = self.expr(subject, self.intern(Type::Place(Type::UNKNOWN)));
        self.emit(operand)
    }

    /// What a pointer of type `ty` points to, if that can be looked at.
    pub(super) fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        match self.kind_of(ty) {
            Type::Pointer(target) if let Some(ClassKind::Pointee(object)) = self.model.class_kind(target) => {
                Some(object)
            }
            Type::Pointer(target) if target != Type::VOID && !self.is_opaque(target) => Some(target),
            _ => None,
        }
    }

    pub(super) fn deref(&mut self, pointer: Operand, span: Span) -> Operand {
        if self.is_cpp(pointer.ty) {
            return self.cpp_unary(UnaryOp::Star, pointer, span);
        }
        let Some(target) = self.pointee(pointer.ty) else {
            let is_place_name = |it: ExprId| matches!(self.frame.body[it].kind, ExprKind::Local(local) if self.frame.body[local].kind == LocalKind::Place);
            let help = if matches!(pointer.value, Value::Code(it) if is_place_name(it)) {
                "this name stands for the place itself, so leave out the `*`"
            } else if pointer.is_untyped() || self.model.is_number(pointer.ty) {
                "this `*` needs a pointer; Crow has no `**`, but `std/math` has `pow`"
            } else {
                "`*` needs a pointer to a type of known content"
            };
            return self
                .fail(errors::unsupported(span, "look through", &self.describe(pointer), help), &[pointer]);
        };
        let pointer = self.emit(pointer);
        self.code(ExprKind::Deref(pointer), target, span)
    }

    pub(super) fn index(&mut self, base: Operand, args: &[ast::ExprId], span: Span) -> Operand {
        if let (Some(&[key_type, value]), &[key]) =
            (self.model.args_of(base.ty, self.model.library.map), args)
        {
            let (map, key) = (self.emit(base), self.value(key, key_type));
            return self.code(ExprKind::Entry { map, key }, value, span);
        }
        let is_array = matches!(self.kind_of(base.ty), Type::Array(..));
        let base = if is_array { self.in_place(base) } else { base };
        if self.is_cpp(base.ty)
            || matches!(self.kind_of(base.ty), Type::Pointer(target) if self.is_cpp(target) && self.is_opaque(target))
        {
            return self.apply_cpp(base, ['[', ']'], args, span);
        } else if self.is_error(base.ty) {
            // The brackets may have been meant to hold types.
            return self.spoiled(span, &[base]);
        }
        let (Some(element), &[index]) = (self.model.element(base.ty).or_else(|| self.pointee(base.ty)), args)
        else {
            let help = match self.kind_of(base.ty) {
                Type::Tuple(_) => "the parts of a tuple are `.0`, `.1` and so on",
                Type::Struct(..) | Type::Enum(..)
                    if self.model.args_of(base.ty, self.model.library.map).is_none() =>
                {
                    "only a list, array, string, `Map` or pointer has `[ ]`; use a method, such as `get`, `at` or `insert`"
                }
                _ => "a list, array, string, map or pointer takes one index",
            };
            return self.fail(errors::unsupported(span, "index", &self.describe(base), help), &[base]);
        };
        let index = self.expr(index, Type::UNKNOWN);
        let index = match self.kind_of(index.ty) {
            Type::Char => self.cast(index, Type::int(IntType::U8), index.span),
            _ => self.any_integer(index),
        };
        let (base, index) = (self.emit(base), self.emit(index));
        self.code(ExprKind::Index { base, index }, element, span)
    }

    fn slice(&mut self, base: ast::ExprId, bounds: [Option<ast::ExprId>; 2], span: Span) -> Operand {
        let base = self.expr(base, Type::UNKNOWN);
        let Some(element) = self.model.element(base.ty) else {
            return self.fail(
                errors::unsupported(
                    span,
                    "slice",
                    &self.describe(base),
                    "lists, arrays and strings have slices",
                ),
                &[base],
            );
        };
        let ty = if base.ty == Type::STR { Type::STR } else { self.intern(Type::List(element)) };
        let base = self.emit(base);
        let [start, end] = bounds.map(|bound| {
            let bound = self.expr(bound?, Type::UNKNOWN);
            let bound = self.any_integer(bound);
            Some(self.emit(bound))
        });
        let bounds = self.frame.body.bounds.alloc([start, end]);
        self.code(ExprKind::Slice { base, bounds }, ty, span)
    }
}
