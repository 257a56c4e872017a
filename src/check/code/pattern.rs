//! Patterns, and the statements that hold them.

use super::operand::Value;
use super::term::Term;
use crate::check::{Checker, errors};
use crate::source::{Names, Run, Span};
use crate::symbols::NodeId;
use crate::syntax::ast::{self, IdentId, PatternId, PatternKind};
use crate::types::body::{Case, Condition, ExprId, LocalKind, Match, Pattern, Stmt};
use crate::types::{Detail, SymbolKind, Type, TypeId};

/// What becomes of the names in a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Binding {
    As(LocalKind),
    /// Alternatives bind nothing.
    Refused,
}

impl Checker<'_> {
    pub(super) fn match_(&mut self, subject: ast::ExprId, cases: &[ast::Case]) -> (Stmt, bool) {
        let (subject, mut all_end) = (self.subject(subject), true);
        let cases = cases.iter().map(|case| {
            let pattern = self.pattern_for(case.pattern, subject);
            let guard = case.guard.map(|guard| self.condition(guard));
            let (body, ends) = self.block(case.body);
            all_end &= ends;
            Case { pattern, guard, body: body.into(), span: self.ast[case.pattern].span }
        });
        (Stmt::Match(Box::new(Match { subject, cases: cases.collect() })), all_end)
    }

    pub(super) fn head(&mut self, condition: ast::Condition) -> Condition {
        match condition {
            ast::Condition::Test(test) => Condition::Test(self.condition(test)),
            ast::Condition::Case { pattern, subject } => {
                let subject = self.subject(subject);
                Condition::Case(Box::new(self.pattern_for(pattern, subject)), subject)
            }
        }
    }

    /// What the names that are bound to the parts of `subject` are.
    pub(super) fn binding_kind(&self, subject: ExprId) -> LocalKind {
        if self.is_loan(self.operand_of(subject)) { LocalKind::Place } else { LocalKind::Bound }
    }

    fn pattern_for(&mut self, pattern: PatternId, subject: ExprId) -> Pattern {
        self.pattern(pattern, self.type_of(subject), Binding::As(self.binding_kind(subject)))
    }

    fn pattern(&mut self, pattern: PatternId, ty: TypeId, binding: Binding) -> Pattern {
        let ast::Pattern { kind, span } = self.ast[pattern];
        match kind {
            PatternKind::Error => Pattern::Error,
            PatternKind::Name(name) if let Some(ident) = self.bound_name(name) => {
                self.name_pattern(ident, ty, binding)
            }
            PatternKind::Name(value) | PatternKind::Value(value) => self.value_pattern(value, ty),
            PatternKind::Range { start, end, inclusive } => {
                match (self.value_pattern(start, ty), self.value_pattern_end(end, ty, inclusive)) {
                    (Pattern::Between(first, _), Some(last)) if first <= last && ty != Type::BOOL => {
                        Pattern::Between(first, last)
                    }
                    (Pattern::Error, _) | (Pattern::Between(..), None) => Pattern::Error,
                    (start, _) => self.bad_pattern(errors::bad_range(
                        span,
                        matches!(start, Pattern::Between(..)) && ty != Type::BOOL,
                    )),
                }
            }
            PatternKind::Variant { owner, name, payload } => {
                self.variant_pattern(owner, name, payload, ty, binding, span)
            }
            PatternKind::Alternatives(parts) => Pattern::Alternatives(
                self.ast[parts].iter().map(|&part| self.pattern(part, ty, Binding::Refused)).collect(),
            ),
        }
    }

    fn bound_name(&self, name: ast::ExprId) -> Option<IdentId> {
        let NodeId::Bound(ident) = self.node(self.named_by(name)?) else { return None };
        Some(ident)
    }

    fn name_pattern(&mut self, ident: IdentId, ty: TypeId, binding: Binding) -> Pattern {
        let ast::Ident { name, span } = self.ast[ident];
        if name == Names::DISCARD {
            return Pattern::Any;
        }
        let variant = self.model.owner(ty).and_then(|owner| self.tree().lookup_member(owner, name));
        let mistake = match binding {
            _ if variant.is_some_and(|variant| self.model.symbols[variant].kind == SymbolKind::Variant) => {
                errors::variant_without_dot(span, self.spelling(ident))
            }
            Binding::As(kind) => return Pattern::Bind(self.bind(ident, ty, kind)),
            Binding::Refused => errors::alternative_binds(span),
        };
        self.bind(ident, Type::ERROR, LocalKind::Var);
        self.bad_pattern(mistake)
    }

    fn value_pattern(&mut self, value: ast::ExprId, ty: TypeId) -> Pattern {
        match self.simple_constant(value, ty).value {
            _ if self.is_error(ty) => Pattern::Error,
            Value::Int(value) => Pattern::Between(value, value),
            Value::Str(literal) if ty == Type::STR => Pattern::Str(self.add_string(literal)),
            Value::Str(_) => self.bad_pattern(errors::not_a_pattern(self.ast[value].span, &self.show(ty))),
            Value::Variant(index) => Pattern::Variant { index, payload: Vec::new() },
            _ => Pattern::Error,
        }
    }

    /// The last value of a range. One that is left out may lie just past the type, as in `0..256` on a `u8`.
    fn value_pattern_end(&mut self, end: ast::ExprId, ty: TypeId, inclusive: bool) -> Option<i128> {
        if let (Some(int), false) = (Type::as_int(ty), inclusive) {
            let last = self.constant_integer(end, None)?.saturating_sub(1);
            if last <= int.max() {
                return Some(last);
            }
        }
        let Pattern::Between(end, _) = self.value_pattern(end, ty) else { return None };
        Some(end - i128::from(!inclusive))
    }

    fn variant_pattern(
        &mut self,
        owner: Option<ast::ExprId>,
        name: IdentId,
        payload: Option<Run<PatternId>>,
        ty: TypeId,
        binding: Binding,
        span: Span,
    ) -> Pattern {
        let parts = payload.map_or(&[][..], |payload| &self.ast[payload]);
        let Some((index, types)) =
            self.variant_shape(owner, name, payload.map(|payload| payload.len()), ty, span)
        else {
            parts.iter().for_each(|&part| drop(self.pattern(part, Type::ERROR, binding)));
            self.frame.body.has_errors = true;
            return Pattern::Error;
        };
        let payload = types
            .iter()
            .enumerate()
            .map(|(at, &ty)| parts.get(at).map_or(Pattern::Any, |&part| self.pattern(part, ty, binding)));
        Pattern::Variant { index, payload: payload.collect() }
    }

    /// The position of a variant of `ty` and the types that it carries, if the pattern has as many parts.
    fn variant_shape(
        &mut self,
        owner: Option<ast::ExprId>,
        name: IdentId,
        given: Option<usize>,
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
            Term::FromInt(_) => return self.report_none(self.no_such_member(ty, name, true)),
            _ => return None,
        };
        let Detail::Variant { index, .. } = self.model.symbols[variant].detail else { return None };
        let types = self.model.payload(variant, args).to_vec();
        if given == Some(types.len()).filter(|&count| count > 0) || given == Some(0) && types == [Type::VOID]
        {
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

    fn report_none<T>(&mut self, diagnostic: crate::diagnostic::Diagnostic) -> Option<T> {
        self.report(diagnostic);
        None
    }

    fn bad_pattern(&mut self, diagnostic: crate::diagnostic::Diagnostic) -> Pattern {
        self.report(diagnostic);
        Pattern::Error
    }
}
