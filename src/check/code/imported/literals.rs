//! Literals of imported structs.

use super::super::operand::Operand;
use super::{Request, errors};
use crate::check::Checker;
use crate::source::Span;
use crate::syntax::ast::{self, FieldValue};
use crate::types::Type;
use crate::types::body::{ExprKind, LocalKind};
use crate::types::imported::{Answer, Field, Question};

impl Checker<'_> {
    pub(in crate::check::code) fn cpp_literal(
        &mut self,
        written: ast::ExprId,
        fields: &[FieldValue],
        span: Span,
    ) -> Operand {
        let ty = self.value_type(written);
        let Some(spelling) = self.model.spelling(ty).filter(|_| self.is_cpp(ty)) else {
            let values = Vec::from_iter(fields.iter().map(|field| field.value));
            if !self.is_error(ty) {
                self.report(errors::is_not(self.ast[written].span, &self.show(ty), "a struct"));
            }
            return self.abandon_call(None, &values, span);
        };
        for (position, field) in fields.iter().enumerate() {
            let ast::Ident { name, span } = self.ast[field.name];
            if let Some(earlier) =
                fields[..position].iter().find(|earlier| self.ast[earlier.name].name == name)
            {
                self.report(crate::check::errors::field_given_twice(
                    span,
                    self.ast[earlier.name].span,
                    self.spelling(field.name),
                ));
            }
        }
        let declared = match (!fields.is_empty())
            .then(|| self.model.imports.ask(&Question::Fields(spelling.clone()), span))
        {
            Some(Some(Answer::Fields(declared))) => declared.clone(),
            _ => Vec::new(),
        };
        let is_given = |own: &Field| fields.iter().any(|field| self.spelling(field.name) == own.name);
        let needs_initialisers = declared.iter().any(|own| own.is_fixed && is_given(own));
        if needs_initialisers {
            self.initialised(&spelling, &declared, fields, span)
        } else {
            self.assigned(&spelling, fields, span)
        }
    }

    /// `T{}`, of which each field is then assigned. That also reaches the fields of bases and of nameless members.
    fn assigned(&mut self, spelling: &str, fields: &[FieldValue], span: Span) -> Operand {
        let zero = self.use_cpp(Request {
            keeps_class: true,
            ..Request::new("default", format!("{spelling}{{}}"), Vec::new(), span)
        });
        if fields.is_empty() {
            return zero;
        }
        let zero = self.emit(zero);
        let (local, declaration) = self.put_aside(zero, LocalKind::Var);
        let mut steps = vec![declaration];
        for field in fields {
            let span = self.ast[field.name].span;
            let whole = self.read(local, span);
            let place = self.member_value(self.member_named(whole, field.name), span);
            let place = self.make_changing(place);
            steps.push(self.store(place, field.value));
        }
        let (block, value) = (self.frame.body.blocks.alloc(steps), self.read(local, span));
        let last = self.emit(value);
        self.code(ExprKind::Then(block, last), value.ty, span)
    }

    /// `T{.a = x}`, with the fields in the order of their declarations.
    fn initialised(
        &mut self,
        spelling: &str,
        declared: &[Field],
        fields: &[FieldValue],
        span: Span,
    ) -> Operand {
        let (mut operands, mut parts) = (Vec::new(), Vec::new());
        for field in fields {
            let name = self.spelling(field.name).to_owned();
            let position = declared.iter().position(|own| own.name == name);
            let own = format!("crow_Bare<decltype({spelling}::{name})>");
            let ty = position
                .map_or(Type::UNKNOWN, |at| self.model.read_type(&declared[at].ty, &own, self.cpp_module()));
            let value = if position.is_some_and(|at| declared[at].is_reference) {
                let operand = self.cpp_operand(field.value, Type::UNKNOWN);
                let is_lasting = self.is_loan(operand)
                    || self.is_cpp(operand.ty) && operand.ty == ty && !self.model.is_scalar(ty);
                let operand = if is_lasting || self.is_error(operand.ty) {
                    operand
                } else {
                    self.fail(errors::reference_needs_place(operand.span, &name), &[operand])
                };
                self.hole_for(operand, &mut operands)
            } else if self.model.is_scalar(ty) {
                let value = self.value(field.value, ty);
                format!(
                    "crow_exactly<{own}>({}, crow_at)",
                    self.hole_for(self.operand_of(value), &mut operands)
                )
            } else {
                self.cpp_argument(field.value, ty, &mut operands)
            };
            parts.push((position, format!(".{name} = {value}")));
        }
        parts.sort();
        let code = format!(
            "__extension__ {spelling}{{{}}}",
            Vec::from_iter(parts.into_iter().map(|it| it.1)).join(", ")
        );
        self.use_cpp(Request { keeps_class: true, ..Request::new("literal", code, operands, span) })
    }
}
