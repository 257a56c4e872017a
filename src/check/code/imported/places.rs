//! Changes to what C++ gives. A use is first taken as reading, and asked about again if its result is then changed.

use super::super::AroundKind;
use super::super::operand::{Operand, Value};
use super::resolve::Reply;
use super::{Passed, Request, errors};
use crate::check::Checker;
use crate::source::Span;
use crate::syntax::ast;
use crate::syntax::operator::BinaryOp;
use crate::types::body::{ExprId, ExprKind, LocalKind, Stmt};
use crate::types::imported::{Form, Gives};
use crate::types::{Type, TypeId};

/// What decides between a `const` overload and another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Temporary,
    Variable,
    /// It is changed only if nothing else will do, which may then be an error or make a method changing.
    Fixed,
}

impl Checker<'_> {
    pub(super) fn standing(&self, operand: Operand) -> Standing {
        let (Value::Code(mut expr), body) = (operand.value, &self.frame.body) else {
            return Standing::Temporary;
        };
        let variable_if = |holds| if holds { Standing::Variable } else { Standing::Fixed };
        loop {
            expr = match body[expr].kind {
                _ if body.is_through_pointer(&self.model, expr) => {
                    let resolved = self.use_behind(expr).map(|node| &self.frame.cpp.uses[&node]);
                    return variable_if(resolved.is_none_or(|it| it.is_variable || !it.outcome.is_const));
                }
                ExprKind::Field { base, .. }
                | ExprKind::Index { base, .. }
                | ExprKind::Entry { map: base, .. } => base,
                ExprKind::Local(local) => {
                    let is_outside = |kind: &AroundKind| matches!(kind, AroundKind::Closure { first_local, .. } if local.index() < *first_local);
                    let is_fixed = self.frame.cpp.read_only.contains(&local)
                        || self.frame.around.iter().any(|it| is_outside(&it.kind));
                    return variable_if(
                        matches!(body[local].kind, LocalKind::Var | LocalKind::Place) && !is_fixed,
                    );
                }
                ExprKind::Global(global) => return variable_if(self.model.symbols[global].mutable),
                ExprKind::Error(_) => return Standing::Variable,
                _ => return Standing::Temporary,
            };
        }
    }

    /// `operand` as a place that may change, as far as C++ has a say in that.
    #[inline]
    pub(in crate::check::code) fn make_changing(&mut self, operand: Operand) -> Operand {
        match operand.value {
            Value::Code(expr) if self.model.has_imports() => {
                self.note_changed_global(expr);
                let place = self.changing(expr);
                Operand { span: operand.span, ..self.operand_of(place) }
            }
            _ => operand,
        }
    }

    /// Follows `place` through fields, elements and the receivers of uses that give a reference.
    pub(super) fn note_changed_global(&mut self, mut place: ExprId) {
        loop {
            let body = &self.frame.body;
            place = match (self.use_behind(place), body[place].kind) {
                (Some(node), _) if self.frame.cpp.globals.contains(&node) => {
                    return self.use_mut(node).changes_global = true;
                }
                (Some(node), _) => match body[node].kind {
                    ExprKind::Cpp { code, args }
                        if self.frame.cpp.uses[&node].outcome.is_lvalue
                            && body[code].code.contains("$0")
                            && !body[code].code.starts_with('*')
                            && body[code].forms[0].ty.ends_with('&') =>
                    {
                        body[args][0]
                    }
                    _ => return,
                },
                (_, ExprKind::Lend(base)) => base,
                _ => match body.step(&self.model, place) {
                    Some((base, _)) if !body.is_through_pointer(&self.model, place) => base,
                    _ => return,
                },
            };
        }
    }

    pub(super) fn changing(&mut self, expr: ExprId) -> ExprId {
        let crate::types::body::Expr { kind, span, .. } = self.frame.body[expr];
        if let Some(node) = self.use_behind(expr).filter(|node| self.frame.cpp.uses[node].outcome.is_lvalue) {
            self.ask_for_change(node);
            if node != expr || self.frame.cpp.uses[&node].outcome.is_bit_field {
                return expr;
            }
            let place = self.as_place(node, self.result_types(node)[1]);
            return self.emit(place);
        }
        // A part keeps its type, so a string or a tuple that has been read from C++ stays a temporary.
        let mut whole = |base: ExprId| match self.kind_of(self.type_of(base)) {
            Type::Pointer(_) => base,
            Type::Tuple(_) | Type::Str if self.use_behind(base).is_some() => base,
            _ => self.changing(base),
        };
        let kind = match kind {
            ExprKind::Field { base, index } => ExprKind::Field { base: whole(base), index },
            ExprKind::Index { base, index } => ExprKind::Index { base: whole(base), index },
            ExprKind::Local(local) if self.frame.cpp.read_only.contains(&local) => {
                self.report(errors::is_read_only(span, self.frame.body[local].declared));
                kind
            }
            _ => kind,
        };
        self.frame.body.exprs[expr].kind = kind;
        expr
    }

    /// Has `node` give a place that is not `const`, by way of a receiver that is not.
    fn ask_for_change(&mut self, node: ExprId) {
        let (resolved, body) = (&self.frame.cpp.uses[&node], &self.frame.body);
        let (ExprKind::Cpp { code, args }, span) = (body[node].kind, body[node].span) else { return };
        if !resolved.outcome.is_const {
            return;
        } else if !resolved.has_const_receiver {
            return self.report(errors::is_const(span));
        }
        let (mut forms, receiver) =
            (Vec::from_iter(body[code].forms.iter().map(|form| vec![form.clone()])), body[args][0]);
        forms[0] = Vec::from_iter(
            self.model.class(body[receiver].ty).map(|class| Form::object(&class.spelling, "&")),
        );
        let is_open = |choice: &super::resolve::Choice| crate::types::imported::is_guess(&choice.origin);
        match self.ask_about(&body[code].code, "", &forms, span) {
            Reply::Resolved(choice)
                if !is_open(&choice)
                    && (choice.outcome.is_const || choice.outcome.ty != resolved.outcome.ty) =>
            {
                return self.report(errors::is_const(span));
            }
            Reply::Refused(refusal) => return self.report(errors::refused(span, &refusal)),
            _ => {}
        }
        self.use_mut(node).forms[0] = forms.swap_remove(0).swap_remove(0);
        self.frame.cpp.uses.entry(node).and_modify(|resolved| resolved.outcome.is_const = false);
        let place = self.changing(receiver);
        self.frame.body.operands[args][0] =
            self.add(ExprKind::Lend(place), self.type_of(place), self.frame.body[receiver].span);
    }

    /// `place = value` or `place op= value`, or without a value `++` or `--`, unless it is Crow's own.
    pub(in crate::check::code) fn cpp_assignment(
        &mut self,
        place: Operand,
        op: Option<BinaryOp>,
        value: Option<ast::ExprId>,
        span: Span,
    ) -> Option<Stmt> {
        let Value::Code(expr) = place.value else { return None };
        let node = self.model.has_imports().then(|| self.use_behind(expr))?;
        if self.model.is_scalar(place.ty) {
            let node = node.filter(|node| self.frame.cpp.uses[node].outcome.is_lvalue)?;
            let is_bit_field = self.frame.cpp.uses[&node].outcome.is_bit_field;
            return (op.is_none() || is_bit_field).then(|| self.store_scalar(node, place, op, value));
        }
        let is_entry = matches!(self.frame.body[expr].kind, ExprKind::Entry { .. });
        let is_moved_into = || {
            !self.frame.body.is_through_pointer(&self.model, expr)
                && self.frame.body.is_place(&self.model, expr)
                && self.model.uncopyable_part(place.ty).is_some()
        };
        if !self.is_cpp(place.ty) || op.is_none() && (is_entry || is_moved_into()) {
            return None;
        }
        let (hint, sign) =
            (node.map_or(place.ty, |node| self.result_types(node)[0]), op.map_or("", BinaryOp::spelling));
        let mut first = Vec::new();
        self.evaluate_operands(expr, &mut first);
        let mut operands = vec![self.changed(place)];
        let code = match value {
            Some(value) => format!("$0 {sign}= {}", self.cpp_argument(value, hint, &mut operands)),
            None => format!("{sign}{sign}$0"),
        };
        let stored =
            self.use_cpp(Request { is_discarded: true, ..Request::new("assign", code, operands, span) });
        let stored = self.emit(stored);
        let stored = self.without_result(stored);
        if matches!(self.frame.body[stored].kind, ExprKind::Cpp { args, .. } if args.len() == 2) {
            self.use_mut(stored).is_reversed = true;
        }
        Some(self.preceded(first, Stmt::Discard(stored), span))
    }

    /// A place that has been made changing, or a temporary, as the operand that C++ changes.
    pub(super) fn changed(&mut self, place: Operand) -> Passed {
        if self.standing(place) == Standing::Temporary {
            return self.receiver(place, false);
        }
        let expr = self.emit(place);
        let lent = self.code(ExprKind::Lend(expr), place.ty, place.span);
        let mut passed = self.passed(lent);
        passed.forms.truncate(1);
        passed
    }

    /// C++ does the storing, since it knows the very type of the place, which may also be a bit-field.
    fn store_scalar(
        &mut self,
        node: ExprId,
        place: Operand,
        op: Option<BinaryOp>,
        value: Option<ast::ExprId>,
    ) -> Stmt {
        let ty = if op.is_some() { Type::int(crate::types::IntType::I64) } else { place.ty };
        let value = match value {
            Some(value) => self.value(value, ty),
            None => self.emit(Operand::int(1, ty, place.span)),
        };
        let (ExprKind::Cpp { code, args }, operand) = (self.frame.body[node].kind, self.operand_of(value))
        else {
            unreachable!("it is a use")
        };
        let form = self.scalar_form(operand.ty);
        let (target, new) = (self.frame.body[code].code.clone(), format!("${}", args.len()));
        let text = match self.frame.cpp.uses[&node].outcome.is_bit_field {
            true => {
                let new = op.map_or(new.clone(), |op| format!("{target} {} {new}", op.spelling()));
                format!(
                    "[&](auto crow_new) {{ crow_check_bits(({target} = crow_new) == crow_new, crow_at); }}({new})"
                )
            }
            false => format!("({target}) = crow_exactly<crow_Bare<decltype({target})>>({new}, crow_at)"),
        };
        let args = self.run([&self.frame.body[args], &[value]].concat());
        let used = self.use_mut(node);
        (used.code, used.gives) = (text, Gives::Nothing);
        used.forms.push(form);
        (self.frame.body.exprs[node].kind, self.frame.body.exprs[node].ty) =
            (ExprKind::Cpp { code, args }, Type::VOID);
        Stmt::Discard(node)
    }

    pub(super) fn scalar_form(&self, ty: TypeId) -> Form {
        let spelling = self.model.spelling(ty).unwrap_or_else(|| "void*".to_owned());
        Form::new(&spelling, format!("static_cast<{spelling}>(#)"))
    }

    /// Crow finds a place only after the new value has been computed, which may have moved it. So does this.
    pub(in crate::check::code) fn found_last(&mut self, mut stmt: Stmt) -> Stmt {
        let (Stmt::Assign { place, value } | Stmt::Update { place, operand: value, .. }) = &mut stmt else {
            return stmt;
        };
        let is_from_cpp = |mut expr| loop {
            match self.frame.body.step(&self.model, expr) {
                Some((base, _)) if self.use_behind(expr).is_none() => expr = base,
                step => return step.is_some(),
            }
        };
        if !self.model.has_imports() || !is_from_cpp(*place) {
            return stmt;
        }
        let (mut first, span) = (Vec::new(), self.frame.body[*place].span);
        self.evaluate_operands(*place, &mut first);
        *value = self.evaluated(*value, &mut first);
        self.preceded(first, stmt, span)
    }

    /// Puts the indices and keys on the way to `place` into locals.
    fn evaluate_operands(&mut self, place: ExprId, first: &mut Vec<Stmt>) {
        match self.frame.body[place].kind {
            ExprKind::Field { base, .. } | ExprKind::Deref(base) | ExprKind::Lend(base) => {
                self.evaluate_operands(base, first)
            }
            ExprKind::Index { base, index } => {
                self.evaluate_operands(base, first);
                self.frame.body.exprs[place].kind =
                    ExprKind::Index { base, index: self.evaluated(index, first) };
            }
            ExprKind::Cpp { args, .. } => {
                for at in 0..args.len() {
                    let (arg, ty) = (self.frame.body[args][at], self.type_of(self.frame.body[args][at]));
                    let is_address = matches!(self.frame.body[arg].kind, ExprKind::Lend(_));
                    match !is_address && (self.model.is_scalar(ty) || ty == Type::STR) {
                        true => self.frame.body.operands[args][at] = self.evaluated(arg, first),
                        false => self.evaluate_operands(arg, first),
                    }
                }
            }
            _ => {}
        }
    }

    fn evaluated(&mut self, value: ExprId, first: &mut Vec<Stmt>) -> ExprId {
        let crate::types::body::Expr { kind, ty, span } = self.frame.body[value];
        if matches!(kind, ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_)) {
            return value;
        }
        let (local, declaration) = self.put_aside(value, LocalKind::Let);
        first.push(declaration);
        self.add(ExprKind::Local(local), ty, span)
    }

    /// All as one statement, whose temporaries last to its end.
    fn preceded(&mut self, mut first: Vec<Stmt>, last: Stmt, span: Span) -> Stmt {
        if first.is_empty() {
            return last;
        }
        first.push(last);
        let (block, nothing) =
            (self.frame.body.blocks.alloc(first), self.add(ExprKind::Zero, Type::VOID, span));
        Stmt::Discard(self.add(ExprKind::Then(block, nothing), Type::VOID, span))
    }
}
