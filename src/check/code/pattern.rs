//! Patterns: the names that they bind, and the constants that they compare with.

use super::operand::{Operand, Value};
use crate::check::{Checker, errors};
use crate::source::{Few, Names, Span};
use crate::symbols::{NodeId, SymbolId};
use crate::syntax::ast::{self, IdentId, PatternId, PatternKind};
use crate::types::body::{ExprId, LocalId, LocalKind, Pattern};
use crate::types::{SymbolKind, Type, TypeId};

/// What becomes of the names in a pattern.
pub(super) struct Binder {
    pub kind: LocalKind,
    /// The place that is matched, if it is lent.
    lender: Option<ExprId>,
    bound: Few<(SymbolId, LocalId)>,
}

impl Checker<'_> {
    /// What the names that are bound to the parts of `subject` are.
    pub(super) fn binding_kind(&self, subject: ExprId) -> LocalKind {
        if self.frame.body.lent(subject).is_some() { LocalKind::Place } else { LocalKind::Bound }
    }

    pub(super) fn pattern_for(&mut self, pattern: PatternId, subject: ExprId) -> Pattern {
        self.pattern_binding(pattern, subject, self.binding_kind(subject))
    }

    pub(super) fn pattern_binding(
        &mut self,
        pattern: PatternId,
        subject: ExprId,
        kind: LocalKind,
    ) -> Pattern {
        let mut binder = Binder { kind, lender: self.frame.body.lent(subject), bound: Few::new() };
        self.pattern(pattern, self.type_of(subject), &mut binder)
    }

    pub(super) fn pattern(&mut self, pattern: PatternId, ty: TypeId, binder: &mut Binder) -> Pattern {
        let ast::Pattern { kind, span } = self.ast[pattern];
        match kind {
            PatternKind::Error => Pattern::Error,
            PatternKind::Rest(None) => Pattern::Any,
            PatternKind::New(ident) => self.name_pattern(ident, ty, binder),
            PatternKind::Name(name) if let Some(ident) = self.bound_name(name) => {
                let member = self
                    .model
                    .owner(ty)
                    .and_then(|owner| self.tree().lookup_member(owner, self.ast[ident].name));
                if member.is_some_and(|member| self.model.symbols[member].kind == SymbolKind::Variant) {
                    self.bind(ident, Type::ERROR, LocalKind::Var);
                    return self.bad_pattern(errors::variant_without_dot(span, self.spelling(ident)));
                }
                self.name_pattern(ident, ty, binder)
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
            PatternKind::Variant { owner: None, name, payload: None } if self.is_cpp(ty) => {
                let term = self.member_of_type(ty, name, span);
                match self.term_value(term, ty, span) {
                    Operand { value: Value::Int(value), ty: own, .. } if own == ty => {
                        Pattern::Between(value, value)
                    }
                    other if self.is_error(other.ty) => Pattern::Error,
                    _ => self.bad_pattern(errors::variant_of_non_enum(span, &self.show(ty))),
                }
            }
            PatternKind::Variant { owner, name, payload } => {
                self.variant_pattern(owner, name, payload, ty, binder, span)
            }
            PatternKind::Tuple(parts) => self.tuple_pattern(&self.ast[parts], ty, binder, span),
            PatternKind::Struct { ty: written, fields } => {
                self.struct_pattern(written, &self.ast[fields], ty, binder)
            }
            PatternKind::List(parts) => self.list_pattern(&self.ast[parts], ty, binder, span),
            PatternKind::Labelled { pattern, .. } | PatternKind::Rest(Some(pattern)) => {
                self.pattern(pattern, ty, binder)
            }
            PatternKind::Alternatives(all) => self.alternatives(&self.ast[all], ty, binder),
        }
    }

    fn alternatives(&mut self, written: &[PatternId], ty: TypeId, binder: &mut Binder) -> Pattern {
        let reported = self.found.diagnostics.len();
        let all = Vec::from_iter(written.iter().map(|&one| self.pattern(one, ty, binder)));
        if self.found.diagnostics.len() > reported || self.is_error(ty) {
            return Pattern::Error;
        }
        for (one, &syntax) in all.iter().zip(written) {
            let (mut names, span) = (one.names(), self.ast[syntax].span);
            names.sort_unstable();
            if let Some(&(symbol, _)) =
                binder.bound.iter().find(|(_, local)| names.binary_search(local).is_err())
            {
                return self.bad_pattern(errors::alternative_lacks_name(
                    span,
                    self.name_of(symbol),
                    self.declared_at(symbol),
                ));
            } else if let Some(twice) = names.windows(2).find(|pair| pair[0] == pair[1]) {
                let name = &self.parsed.names[self.frame.body[twice[0]].name];
                return self.bad_pattern(errors::name_bound_twice(span, name));
            }
        }
        Pattern::Alternatives(all)
    }

    fn bound_name(&self, name: ast::ExprId) -> Option<IdentId> {
        let ast::ExprKind::Name(ident) = self.ast[name].kind else { return None };
        matches!(self.node(self.meaning(ident)?), NodeId::Bound(_)).then_some(ident)
    }

    fn name_pattern(&mut self, ident: IdentId, ty: TypeId, binder: &mut Binder) -> Pattern {
        let ast::Ident { name, span } = self.ast[ident];
        let Some(symbol) = self.meaning(ident).filter(|_| name != Names::DISCARD) else {
            return Pattern::Any;
        };
        if let Some(earlier) = self.local_of(symbol).filter(|_| self.declared_at(symbol) != span) {
            self.check_same_binding(earlier, ty, binder.kind, span);
            return Pattern::Bind(earlier);
        }
        let local = self.bind(ident, ty, binder.kind);
        let lender = binder.lender.filter(|_| binder.kind == LocalKind::Place);
        self.frame.body.lenders.extend(lender.map(|place| (local, place)));
        binder.bound.push((symbol, local));
        Pattern::Bind(local)
    }

    /// A later alternative binds `earlier` again, at `span`.
    fn check_same_binding(&mut self, earlier: LocalId, ty: TypeId, kind: LocalKind, span: Span) {
        let first = self.frame.body[earlier];
        if !self.types_agree(first.ty, ty) || first.kind != kind {
            let show =
                |ty, kind| format!("{}{}", if kind == LocalKind::Place { "&" } else { "" }, self.show(ty));
            self.report(errors::alternatives_differ(
                (span, show(ty, kind)),
                (first.declared, show(first.ty, first.kind)),
            ));
        }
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
        if let (Some(int), false) = (self.model.types.as_int(ty), inclusive) {
            let last = self.constant_integer(end, None)?.saturating_sub(1);
            if last <= int.max() {
                return Some(last);
            }
        }
        let Pattern::Between(end, _) = self.value_pattern(end, ty) else { return None };
        Some(end - i128::from(!inclusive))
    }

    pub(super) fn report_none<T>(&mut self, diagnostic: crate::diagnostic::Diagnostic) -> Option<T> {
        self.report(diagnostic);
        None
    }

    fn bad_pattern(&mut self, diagnostic: crate::diagnostic::Diagnostic) -> Pattern {
        self.report(diagnostic);
        Pattern::Error
    }
}
