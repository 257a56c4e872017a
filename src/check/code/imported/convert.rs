//! C++'s own conversions: those that apply wherever a type is expected, and `as`.

use super::super::operand::{Operand, Value};
use super::{Passed, Request, errors};
use crate::check::Checker;
use crate::source::Span;
use crate::syntax::ast;
use crate::types::body::{Conversion, ExprKind};
use crate::types::imported::{ClassKind, Form, Shape};
use crate::types::{IntType, Type, TypeId};

impl Checker<'_> {
    /// Gives `None` if C++ has no part in it, or does not convert.
    pub(in crate::check::code) fn convert_cpp(&mut self, operand: Operand, ty: TypeId) -> Option<Operand> {
        let span = operand.span;
        let is_sequence = self.model.class(operand.ty).is_some_and(|class| class.shape == Shape::Sequence);
        match (self.kind_of(operand.ty), self.kind_of(ty)) {
            (Type::Error, _) | (_, Type::Error | Type::Unknown | Type::Proto(..)) => None,
            (_, Type::Place(target)) => {
                let is_other_class = self.is_loan(operand) && operand.ty != target && self.is_cpp(target);
                let base = match is_other_class.then(|| self.is_cpp(operand.ty))? {
                    true => self.as_base(operand, target, "")?,
                    false => self.as_implemented(operand, target)?,
                };
                let place = self.emit(base);
                Some(self.code(ExprKind::Lend(place), target, span))
            }
            _ if self.is_guess(operand.ty) || self.is_guess(ty) => Some(self.guess(ty, span)),
            (_, Type::Int(_)) if let Some(number) = self.unscoped_number(operand) => {
                Some(self.coerce(number, ty))
            }
            (_, Type::List(element)) if is_sequence => Some(self.collect(operand, element, ty)),
            (Type::Pointer(from), Type::Pointer(to)) if self.is_cpp(from) && self.is_cpp(to) => {
                self.implicitly(operand, ty)
            }
            (Type::Pointer(from), Type::Pointer(to)) if self.is_cpp(to) && self.may_implement(from) => {
                let Some(ExprKind::AddressOf(place)) = self.kind_of_code(operand) else { return None };
                let lent = self.code(ExprKind::Lend(place), from, span);
                self.implicitly(lent, ty)
            }
            (Type::Pointer(_), Type::Pointer(to)) if to == Type::VOID && self.imports_headers() => {
                Some(self.cast(operand, ty, span))
            }
            (Type::Array(element, _), Type::Pointer(target)) if [element, Type::VOID].contains(&target) => {
                self.decayed(operand, ty)
            }
            (Type::Cpp(_), Type::Cpp(_)) => {
                self.as_base(operand, ty, " const").or_else(|| self.implicitly(operand, ty))
            }
            (Type::Struct(..) | Type::Enum(..), Type::Cpp(_))
                if let Some(base) = self.as_implemented(operand, ty) =>
            {
                Some(base)
            }
            (Type::Cpp(_), _) | (_, Type::Cpp(_)) => self.implicitly(operand, ty),
            _ => None,
        }
    }

    fn imports_headers(&self) -> bool {
        self.model.imports.known.headers.includes.iter().any(|include| include.module == self.cpp_module())
    }

    /// An array that C++ has, as a pointer to its first element.
    fn decayed(&mut self, array: Operand, pointer: TypeId) -> Option<Operand> {
        let Value::Code(expr) = array.value else { return None };
        self.use_behind(expr)?;
        let Passed { operand, forms } = self.passed(array);
        let operands = [(self.emit(operand), forms.into_iter().next()?)];
        Some(self.trusted("elements", "+$0".to_owned(), &operands, pointer, array.span))
    }

    /// The constant of an unscoped enum, or a value of one, as an integer.
    pub(in crate::check::code) fn unscoped_number(&mut self, operand: Operand) -> Option<Operand> {
        let class = self.model.class(operand.ty)?;
        let (ClassKind::Enum(tag), Shape::Enum { is_scoped: false, .. }) = (class.kind, &class.shape) else {
            return None;
        };
        Some(self.retagged(operand, tag))
    }

    fn retagged(&mut self, operand: Operand, tag: IntType) -> Operand {
        match operand.value {
            Value::Int(_) => Operand { ty: Type::int(tag), ..operand },
            _ => self.converted(Conversion::Cast, operand, Type::int(tag)),
        }
    }

    /// The part of an object that is a `base`. It is sliced off only if it is then copied.
    fn as_base(&mut self, operand: Operand, base: TypeId, qualifier: &str) -> Option<Operand> {
        let (own, base) = (self.model.class(operand.ty)?, self.model.class(base)?);
        let code = format!("*crow_upcast<{}{qualifier}>(__builtin_addressof($0))", base.spelling);
        let forms = vec![Form::object(&own.spelling, &format!("{qualifier}&"))];
        let operands = Some(vec![Passed { operand, forms }]).filter(|_| !self.model.is_scalar(operand.ty))?;
        self.try_cpp(&Request { keeps_class: true, ..Request::new("base", code, operands, operand.span) })
            .ok()
    }

    /// A Crow value as a reference to `base`, if that has virtual functions.
    fn as_implemented(&mut self, value: Operand, base: TypeId) -> Option<Operand> {
        let code = format!(
            "crow_as_reference<{}>($0)",
            self.model.class(base).filter(|_| self.may_implement(value.ty))?.spelling
        );
        let operands = vec![self.passed(value)];
        self.try_cpp(&Request::new("base", code, operands, value.span)).ok()
    }

    fn implicitly(&mut self, operand: Operand, ty: TypeId) -> Option<Operand> {
        self.model.spelling(ty)?;
        let mut operands = Vec::new();
        let is_null = matches!(self.kind_of_code(operand), Some(ExprKind::Zero))
            && operand.ty == self.intern(Type::Pointer(Type::VOID));
        let source = if is_null { "nullptr".to_owned() } else { self.hole_for(operand, &mut operands) };
        let request = self.conversion(&source, operands, ty, operand.span);
        match self.try_cpp(&request) {
            Ok(result) => Some(self.converted_to(result, ty)),
            Err(refusal) if refusal.is_in_template || matches!(self.kind_of(operand.ty), Type::Func(..)) => {
                Some(self.refuse(&request, &refusal))
            }
            Err(_) => None,
        }
    }

    /// A list literal where a C++ type is expected.
    pub(in crate::check::code) fn braced(
        &mut self,
        elements: &[ast::ExprId],
        ty: TypeId,
        span: Span,
    ) -> Operand {
        let mut operands = Vec::new();
        let source = self.braces(elements, &mut operands);
        let result = self.use_cpp(self.conversion(&source, operands, ty, span));
        self.converted_to(result, ty)
    }

    /// A macro that has no type of its own may be a list in braces, for the type that is expected.
    pub(super) fn macro_in_braces(
        &mut self,
        code: &str,
        operands: Vec<Passed>,
        ty: TypeId,
        span: Span,
    ) -> Option<Operand> {
        let request = self.is_cpp(ty).then(|| self.conversion(code, operands, ty, span))?;
        let result = self.try_cpp(&request).ok()?;
        Some(self.converted_to(result, ty))
    }

    fn conversion(&self, source: &str, operands: Vec<Passed>, ty: TypeId, span: Span) -> Request {
        let code = format!("CROW_IMPLICIT(({}), {source})", self.model.spelling(ty).unwrap_or_default());
        Request { keeps_class: self.is_cpp(ty), ..Request::new("convert", code, operands, span) }
    }

    /// C++ has one type for several of Crow's.
    fn converted_to(&mut self, result: Operand, ty: TypeId) -> Operand {
        match self.value_use(result) {
            _ if self.is_error(result.ty) => result,
            Some(node)
                if self.model.codec(ty).is_some()
                    && !matches!(self.kind_of(ty), Type::List(_) | Type::Array(..)) =>
            {
                self.frame.body.exprs[node].ty = ty;
                Operand { ty, ..result }
            }
            _ if self.is_guess(result.ty) => self.guess(ty, result.span),
            _ if let Type::List(element) = self.kind_of(ty) => self.collect(result, element, ty),
            _ => self.fail(self.mismatch(result, ty), &[result]),
        }
    }

    /// Gives `None` if it is Crow's own cast.
    pub(in crate::check::code) fn cpp_cast(
        &mut self,
        operand: Operand,
        ty: TypeId,
        span: Span,
    ) -> Option<Operand> {
        let tag =
            |ty| if let Some(ClassKind::Enum(tag)) = self.model.class_kind(ty) { Some(tag) } else { None };
        match (self.kind_of(operand.ty), self.kind_of(ty)) {
            (Type::Pointer(from), Type::Pointer(to))
                if from != to && self.is_cpp(from) && self.is_cpp(to) =>
            {
                let (code, form) =
                    (format!("crow_cast<{}>($0, 0)", self.model.spelling(ty)?), self.scalar_form(operand.ty));
                let pointer = self.emit(operand);
                Some(self.trusted("cast", code, &[(pointer, form)], ty, span))
            }
            (Type::Pointer(from), Type::Pointer(to))
                if matches!(self.kind_of(from), Type::Str | Type::List(_)) && self.is_cpp(to) =>
            {
                Some(self.fail(errors::other_layout(span, &self.show(from), &self.show(to)), &[operand]))
            }
            (_, Type::Int(_)) if let Some(tag) = tag(operand.ty) => {
                let number = self.retagged(operand, tag);
                Some(self.cast(number, ty, span))
            }
            _ if let Some(tag) = tag(ty).filter(|_| operand.is_integer()) => {
                let number = self.cast(operand, Type::int(tag), span);
                Some(if let Value::Int(_) = number.value {
                    Operand { ty, ..number }
                } else {
                    self.converted(Conversion::Cast, number, ty)
                })
            }
            (Type::Cpp(_), _) | (_, Type::Cpp(_)) => {
                let (spelling, mut operands) = (self.model.spelling(ty)?, Vec::new());
                let is_function =
                    |ty| self.model.class(ty).is_some_and(|class| class.shape == Shape::FunctionPointer);
                let is_address = |ty| is_function(ty) || matches!(self.kind_of(ty), Type::Pointer(_));
                let cast =
                    if is_address(operand.ty) && is_address(ty) { "reinterpret_cast" } else { "static_cast" };
                let code = format!("{cast}<{spelling}>({})", self.hole_for(operand, &mut operands));
                let result = self.use_cpp(Request {
                    keeps_class: self.is_cpp(ty),
                    ..Request::new("cast", code, operands, span)
                });
                Some(self.converted_to(result, ty))
            }
            _ => None,
        }
    }
}
