//! The patterns that have parts: variants, tuples, structs and lists.

use super::pattern::Binder;
use super::term::Term;
use crate::check::{Checker, errors};
use crate::source::{Few, Run, Span};
use crate::syntax::ast::{self, IdentId, PatternId, PatternKind};
use crate::types::body::{LocalKind, Pattern};
use crate::types::{Detail, Type, TypeId};

impl Checker<'_> {
    /// The types of the `count` parts of a tuple, or errors if `ty` is not that.
    pub(super) fn tuple_types(&mut self, ty: TypeId, count: usize, span: Span) -> Few<TypeId> {
        match self.kind_of(ty) {
            Type::Tuple(parts) if self.model.types.list(parts).len() == count => {
                return self.model.contents(ty);
            }
            _ => self.misfit(span, &format!("a tuple of {count} parts"), ty),
        }
        Few::from_elem(Type::ERROR, count)
    }

    fn misfit(&mut self, span: Span, wanted: &str, ty: TypeId) {
        self.frame.body.has_errors = true;
        if !self.is_error(ty) {
            self.report(errors::pattern_does_not_fit(span, wanted, &self.show(ty)));
        }
    }

    /// Checks the parts of a pattern that has gone wrong, so that its names are known.
    fn abandon_pattern(&mut self, parts: &[PatternId], binder: &mut Binder) -> Pattern {
        parts.iter().for_each(|&part| drop(self.pattern(part, Type::ERROR, binder)));
        self.frame.body.has_errors = true;
        Pattern::Error
    }

    pub(super) fn tuple_pattern(
        &mut self,
        parts: &[PatternId],
        ty: TypeId,
        binder: &mut Binder,
        span: Span,
    ) -> Pattern {
        let types = self.tuple_types(ty, parts.len(), span);
        if types.iter().all(|&part| part == Type::ERROR) {
            return self.abandon_pattern(parts, binder);
        }
        Pattern::Fields(parts.iter().zip(types).map(|(&part, ty)| self.pattern(part, ty, binder)).collect())
    }

    pub(super) fn struct_pattern(
        &mut self,
        written: ast::ExprId,
        fields: &[PatternId],
        ty: TypeId,
        binder: &mut Binder,
    ) -> Pattern {
        let Some((symbol, named)) = self.struct_named(written) else {
            return self.abandon_pattern(fields, binder);
        };
        if self.is_error(ty) || !self.fills_in(named, ty) {
            self.misfit(self.ast[written].span, &format!("`{}`", self.show(named)), ty);
            return self.abandon_pattern(fields, binder);
        }
        let ast = self.ast;
        let (indices, _) =
            self.fields_named(symbol, ty, fields.iter().filter_map(|&field| label_of(ast, field)));
        let Some(indices) =
            indices.into_iter().collect::<Option<Few<u32>>>().filter(|it| it.len() == fields.len())
        else {
            return self.abandon_pattern(fields, binder);
        };
        let types = self.model.fields_of(ty);
        let mut parts = vec![Pattern::Any; types.len()];
        for (index, &field) in indices.into_iter().zip(fields) {
            parts[index as usize] = self.pattern(field, types[index as usize], binder);
        }
        Pattern::Fields(parts)
    }

    pub(super) fn list_pattern(
        &mut self,
        written: &[PatternId],
        ty: TypeId,
        binder: &mut Binder,
        span: Span,
    ) -> Pattern {
        let is_rest = |&part: &PatternId| matches!(self.ast[part].kind, PatternKind::Rest(_));
        let rests = Few::from_iter((0..).zip(written).filter(|(_, part)| is_rest(part)).map(|(at, _)| at));
        let count = (written.len() - rests.len()) as u64;
        let element = match (self.kind_of(ty), &rests[..]) {
            (_, &[_, second, ..]) => {
                self.report(errors::second_rest(self.ast[written[second as usize]].span));
                return self.abandon_pattern(written, binder);
            }
            (Type::List(element) | Type::View(element), _) => element,
            (Type::Array(element, length), _) if count == length || count < length && rests.len() == 1 => {
                element
            }
            _ => {
                let at_least = if rests.is_empty() { "" } else { "at least " };
                self.misfit(
                    span,
                    &format!("a list of {at_least}{}", crate::diagnostic::count(count as usize, "element")),
                    ty,
                );
                return self.abandon_pattern(written, binder);
            }
        };
        let parts = written.iter().map(|&part| match self.ast[part].kind {
            PatternKind::Rest(Some(name)) => {
                // It is a new list, and so no place even behind a `&`.
                let kind = binder.kind;
                binder.kind = if kind == LocalKind::Place { LocalKind::Bound } else { kind };
                let rest = self.pattern(name, self.intern(Type::List(element)), binder);
                binder.kind = kind;
                rest
            }
            _ => self.pattern(part, element, binder),
        });
        Pattern::List { parts: parts.collect(), rest: rests.first().copied() }
    }

    pub(super) fn variant_pattern(
        &mut self,
        owner: Option<ast::ExprId>,
        name: IdentId,
        payload: Option<Run<PatternId>>,
        ty: TypeId,
        binder: &mut Binder,
        span: Span,
    ) -> Pattern {
        let parts = payload.map_or(&[][..], |payload| &self.ast[payload]);
        let Some((index, types)) = self.variant_shape(owner, name, payload.map(|_| parts), ty, span) else {
            return self.abandon_pattern(parts, binder);
        };
        let payload = types
            .iter()
            .enumerate()
            .map(|(at, &ty)| parts.get(at).map_or(Pattern::Any, |&part| self.pattern(part, ty, binder)));
        Pattern::Variant { index, payload: payload.collect() }
    }

    /// The position of a variant of `ty` and the types that it carries, if the pattern has as many parts.
    fn variant_shape(
        &mut self,
        owner: Option<ast::ExprId>,
        name: IdentId,
        parts: Option<&[PatternId]>,
        ty: TypeId,
        span: Span,
    ) -> Option<(u32, Vec<TypeId>)> {
        let Type::Enum(symbol, args) = self.kind_of(ty) else {
            if !self.is_error(ty) {
                self.report(errors::variant_of_non_enum(span, &self.show(ty)));
            }
            return None;
        };
        match owner.map(|owner| self.term(owner, Type::UNKNOWN)) {
            Some(Term::Type(named))
                if named == ty
                    || self.model.types.has_unknown(named) && self.model.owner(named) == Some(symbol) => {}
            Some(Term::Value(operand)) if self.is_error(operand.ty) => return None,
            Some(_) => self.report(errors::variant_of_other_enum(span, &self.show(ty))),
            None => {}
        }
        let variant = match self.member_of_type(ty, name, span) {
            Term::Variant(variant, _) => variant,
            Term::FromInt(_) | Term::Function(_) => {
                return self.report_none(self.no_such_member(ty, name, true));
            }
            _ => return None,
        };
        let Detail::Variant { index, .. } = self.model.symbols[variant].detail else { return None };
        let (types, given) = (self.model.payload(variant, args).to_vec(), parts.map(<[_]>::len));
        if given == Some(types.len()).filter(|&count| count > 0) || given == Some(0) && types == [Type::VOID]
        {
            let labels = Few::from_iter(parts.into_iter().flatten().map(|&part| label_of(self.ast, part)));
            self.check_labels(variant, &labels, span);
            return Some((index, types));
        }
        self.report_none(errors::wrong_payload(
            span,
            self.name_of(variant),
            types.len(),
            given,
            self.declared_at(variant),
        ))
    }
}

fn label_of(ast: &ast::Ast, pattern: PatternId) -> Option<IdentId> {
    if let PatternKind::Labelled { name, .. } = ast[pattern].kind { Some(name) } else { None }
}
