//! Assignments of every kind.

use super::operand::{Operand, Value};
use crate::check::{Checker, errors};
use crate::source::{Few, Span};
use crate::syntax::ast;
use crate::syntax::operator::{BinaryOp, Operator, UnaryOp};
use crate::types::body::{ExprId, ExprKind, LocalId, LocalKind, Pattern, Stmt, Unpack};
use crate::types::{Type, TypeId};

/// The left side of an assignment to a tuple.
enum Target {
    Discard,
    Place(Operand),
    Tuple(Vec<Target>),
}

impl Checker<'_> {
    pub(super) fn discard(&mut self, value: ast::ExprId) -> Stmt {
        let value = self.expr(value, Type::UNKNOWN);
        let value = self.emit(value);
        Stmt::Discard(self.without_result(value))
    }

    pub(super) fn assign(&mut self, target: ast::ExprId, value: ast::ExprId) -> Stmt {
        match self.targets(target) {
            Target::Discard => self.discard(value),
            Target::Place(place) => self.store(place, value),
            target => self.assign_parts(target, value),
        }
    }

    pub(super) fn store(&mut self, place: Operand, value: ast::ExprId) -> Stmt {
        let is_name =
            matches!(place.value, Value::Code(it) if matches!(self.frame.body[it].kind, ExprKind::Local(_)));
        if !(is_name && self.is_ampersand(value))
            && let Some(stored) =
                self.cpp_assignment(place, None, Some(value), place.span.to(self.ast[value].span))
        {
            return stored;
        } else if self.is_ampersand(value)
            && !matches!(self.kind_of(place.ty), Type::Pointer(_) | Type::Error)
        {
            return self.redirect(place, value);
        }
        let value = self.value(value, place.ty);
        let place = self.emit(place);
        self.found_last(Stmt::Assign { place, value })
    }

    pub(super) fn is_ampersand(&self, expr: ast::ExprId) -> bool {
        matches!(self.written_for(expr), ast::ExprKind::Unary(UnaryOp::Ampersand, _))
    }

    /// What `expr` is, or the argument for it if it is a macro's parameter.
    #[inline]
    fn written_for(&self, expr: ast::ExprId) -> ast::ExprKind {
        if !self.expander.is_expanding() {
            return self.ast[expr].kind;
        }
        let (argument, caller) = self.substituted(expr, self.expander.context);
        self.syntax_in(caller).ast[argument].kind
    }

    /// `name = &place`. A later pass sees that the place is a part of what the name has.
    fn redirect(&mut self, name: Operand, place: ast::ExprId) -> Stmt {
        let (name, place) = (self.emit(name), self.subject(place));
        let (named, lent) = (self.operand_of(name), self.operand_of(place));
        let mistake = match self.frame.body[name].kind {
            ExprKind::Local(local) if self.frame.place_names.contains(&local) => {
                if self.types_agree(named.ty, lent.ty) {
                    self.frame.body.redirected.push(local);
                    return Stmt::Redirect { name, place };
                }
                errors::name_changes_type(lent.span, &self.show(named.ty), &self.show(lent.ty))
            }
            _ => errors::not_a_place_name(named.span, lent.span),
        };
        let spoiled = self.fail(mistake, &[named, lent]);
        Stmt::Discard(self.emit(spoiled))
    }

    /// `(a, b) = value` puts the parts of the value aside, and then assigns them one by one.
    fn assign_parts(&mut self, target: Target, value: ast::ExprId) -> Stmt {
        let (mut first, mut then) = (Vec::new(), Vec::new());
        self.distribute(target, value, &mut first, &mut then);
        Stmt::Steps(Box::new(first.into_iter().chain(then).collect()))
    }

    fn targets(&mut self, target: ast::ExprId) -> Target {
        match self.ast[target].kind {
            ast::ExprKind::Tuple(parts) => {
                Target::Tuple(self.ast[parts].iter().map(|&part| self.targets(part)).collect())
            }
            _ if matches!(self.written_for(target), ast::ExprKind::Tuple(_)) => {
                self.expanded(target, Self::targets).unwrap_or(Target::Discard)
            }
            _ if self.ast.is_discard(target) => Target::Discard,
            _ => Target::Place(self.target(target)),
        }
    }

    fn wanted_by(&self, target: &Target) -> TypeId {
        match target {
            Target::Discard => Type::UNKNOWN,
            Target::Place(place) => place.ty,
            Target::Tuple(parts) => {
                self.model.types.tuple(&Few::from_iter(parts.iter().map(|it| self.wanted_by(it))))
            }
        }
    }

    /// A tuple that is written out is never built.
    fn distribute(
        &mut self,
        target: Target,
        value: ast::ExprId,
        first: &mut Vec<Stmt>,
        then: &mut Vec<Stmt>,
    ) {
        match (target, self.ast[value].kind) {
            (Target::Tuple(parts), ast::ExprKind::Tuple(values)) if parts.len() == values.len() => {
                for (part, &value) in parts.into_iter().zip(&self.ast[values]) {
                    self.distribute(part, value, first, then);
                }
            }
            (Target::Discard, _) => first.push(self.discard(value)),
            (Target::Place(place), _) => {
                let value = self.value(value, place.ty);
                let (local, declaration) = self.put_aside(value, LocalKind::Let);
                first.push(declaration);
                then.push(self.assign_from(place, local));
            }
            (target, _) => {
                let subject = self.expr(value, self.wanted_by(&target));
                let (subject, span) = (self.emit(subject), subject.span);
                let pattern = self.receive(target, subject, self.type_of(subject), then);
                first.push(Stmt::Unpack(Box::new(Unpack { pattern, subject, otherwise: None, span })));
            }
        }
    }

    /// The pattern that takes a `ty`, which is all or part of `whole`, apart for `target`.
    fn receive(&mut self, target: Target, whole: ExprId, ty: TypeId, then: &mut Vec<Stmt>) -> Pattern {
        match target {
            Target::Discard => Pattern::Any,
            Target::Place(place) => {
                let local = self.bind_symbol(None, ty, LocalKind::Let);
                then.push(self.assign_from(place, local));
                Pattern::Bind(local)
            }
            Target::Tuple(parts) => {
                let types = self.tuple_types(ty, parts.len(), self.frame.body[whole].span);
                Pattern::Fields(
                    parts
                        .into_iter()
                        .zip(types)
                        .map(|(part, ty)| self.receive(part, whole, ty, then))
                        .collect(),
                )
            }
        }
    }

    fn assign_from(&mut self, place: Operand, local: LocalId) -> Stmt {
        let value = self.read(local, place.span);
        let value = self.coerce(value, place.ty);
        Stmt::Assign { place: self.emit(place), value: self.emit(value) }
    }

    /// Whether it is a place that may change is for a later pass, but a constant will be gone by then.
    fn target(&mut self, target: ast::ExprId) -> Operand {
        let place = self.expr(target, Type::UNKNOWN);
        if matches!(place.value, Value::Code(_)) {
            return self.make_changing(place);
        }
        let declared = self.named_by(target).map_or(Span::NONE, |constant| self.declared_at(constant));
        self.fail(errors::constant_assigned(place.span, declared), &[place])
    }

    /// `target op= value`, or without a value, `++` or `--`.
    pub(super) fn update(
        &mut self,
        op: BinaryOp,
        target: ast::ExprId,
        value: Option<ast::ExprId>,
        span: Span,
    ) -> Stmt {
        let place = self.target(target);
        if let Some(updated) = self.cpp_assignment(place, Some(op), value, span) {
            return updated;
        }
        let operand =
            value.map_or(Operand::int(1, Type::UNKNOWN, span), |value| self.right_of(op, place, value));
        let operand =
            match self.is_cpp(operand.ty) && self.own_operator(place.ty, Operator::Binary(op)).is_none() {
                true => self.coerce(operand, place.ty),
                false => operand,
            };
        if let Some(method) = self.own_operator(place.ty, Operator::Binary(op)).filter(|_| value.is_some()) {
            let result = self.apply(method, place, Some(operand), span);
            if !self.types_agree(result.ty, place.ty) {
                self.report(errors::update_changes_type(
                    span,
                    op,
                    &self.show(place.ty),
                    &self.show(result.ty),
                ));
            }
            return Stmt::Apply { place: self.emit(place), call: self.emit(result) };
        }
        let Some(work) = self.working_type(op, place, operand, span) else {
            let spoiled = self.spoiled(span, &[place, operand]);
            return Stmt::Discard(self.emit(spoiled));
        };
        if work != place.ty && !Type::is_int(work) {
            self.report(errors::update_changes_type(span, op, &self.show(place.ty), &self.show(work)));
        }
        let operand = self.right_operand(op, operand, work);
        let (place, operand) = (self.emit(place), self.emit(operand));
        self.found_last(Stmt::Update { op, place, operand, work })
    }
}
