//! Statements. Checking one also tells whether it *ends*: whether control cannot reach what follows it.

use super::AroundKind;
use super::operand::Operand;
use crate::check::{Checker, errors};
use crate::source::{Names, Span};
use crate::syntax::ast::{self, Binding, StmtKind};
use crate::types::Type;
use crate::types::body::{Block, ExprId, ExprKind, FormatTarget, LocalKind, Stmt, Unpack};

impl Checker<'_> {
    pub(super) fn block(&mut self, block: ast::BlockId) -> (Vec<Stmt>, bool) {
        self.statements(&self.ast[self.ast[block].stmts])
    }

    pub(super) fn statements(&mut self, written: &[ast::StmtId]) -> (Vec<Stmt>, bool) {
        let (mut stmts, mut ends) = (Vec::with_capacity(written.len()), false);
        self.frame.block_depth += 1;
        self.open_cpp_block();
        for &stmt in written {
            ends |= self.stmt(stmt, &mut stmts);
            self.mark_cpp_block(&stmts);
        }
        self.close_cpp_block(&mut stmts);
        self.frame.block_depth -= 1;
        (stmts, ends)
    }

    pub(super) fn lone_stmt(&mut self, stmt: Option<ast::StmtId>) -> Block {
        let mut stmts = Vec::new();
        stmt.map(|stmt| self.stmt(stmt, &mut stmts));
        stmts.into()
    }

    pub(super) fn stmt(&mut self, id: ast::StmtId, out: &mut Vec<Stmt>) -> bool {
        let ast::Stmt { kind, span } = self.ast[id];
        if self.expander.is_expanding() && self.expander.count_node().map_err(|stop| self.stop(stop)).is_err()
        {
            return true;
        }
        let (stmt, ends) = match kind {
            StmtKind::Error => {
                self.frame.body.has_errors = true;
                return true;
            }
            StmtKind::Let(variable) => {
                out.extend(self.let_(variable));
                return false;
            }
            StmtKind::Unpack(unpack) => (self.unpack(self.ast[unpack]), false),
            StmtKind::ShortBody(value)
                if self.frame.result.is_some_and(|(result, _)| result != Type::VOID)
                    && !self.is_only_statement(value) =>
            {
                (self.return_(Some(value), span), true)
            }
            StmtKind::Expr(expr) | StmtKind::ShortBody(expr) => {
                let is_body = matches!(kind, StmtKind::ShortBody(_));
                return self.expanded(expr, |this, expr| this.expr_stmt(expr, is_body, out)).unwrap_or(true);
            }
            StmtKind::Assign { op: None, target, value } => (self.assign(target, value), false),
            StmtKind::Assign { op: Some(op), target, value } => {
                (self.update(op, target, Some(value), span), false)
            }
            StmtKind::Step { op, target } => (self.update(op, target, None, span), false),
            StmtKind::Block(block) => {
                let (block, ends) = self.block(block);
                (Stmt::Block(Box::new(block.into())), ends)
            }
            StmtKind::If { .. } | StmtKind::Match { .. } => self.branching(id, None),
            StmtKind::Loop { label, head, body } => self.loop_(label, self.ast[head], body, span),
            StmtKind::Defer(deferred) => (self.defer(deferred, span), false),
            StmtKind::Return(value) => (self.return_(value, span), true),
            StmtKind::Break(label) | StmtKind::Continue(label) => {
                let is_break = matches!(kind, StmtKind::Break(_));
                out.extend(self.loop_to_leave(is_break, label, span).map(if is_break {
                    Stmt::Break
                } else {
                    Stmt::Continue
                }));
                return true;
            }
        };
        out.push(stmt);
        ends
    }

    fn let_(&mut self, variable: ast::Variable) -> Option<Stmt> {
        if variable.binding == Binding::Const {
            self.define_constant(self.meaning(variable.name)?, variable);
            return None;
        }
        let ast::Ident { name, span } = self.ast[variable.name];
        let stated = variable.ty.map_or(Type::UNKNOWN, |ty| self.variable_type(ty));
        let value = match variable.value {
            Some(value) if name == Names::DISCARD && stated == Type::UNKNOWN => {
                return Some(self.discard(value));
            }
            Some(value) if variable.ty.is_none() && self.is_ampersand(value) => {
                return Some(self.name_place(variable, value));
            }
            Some(value) => self.initial_value(value, stated),
            None => {
                let zero =
                    if stated == Type::UNKNOWN { Operand::error(span) } else { self.zero(stated, span) };
                self.emit(zero)
            }
        };
        if name == Names::DISCARD {
            return Some(Stmt::Discard(value));
        }
        let ty = if stated == Type::UNKNOWN { self.type_of(value) } else { stated };
        let kind = if variable.binding == Binding::Var { LocalKind::Var } else { LocalKind::Let };
        Some(Stmt::Let(self.bind(variable.name, ty, kind), value))
    }

    /// `var name = &place`
    fn name_place(&mut self, variable: ast::Variable, place: ast::ExprId) -> Stmt {
        if variable.binding == Binding::Let {
            self.report(errors::place_named_by_let(self.ast[place].span, self.spelling(variable.name)));
        }
        let place = self.subject(place);
        let local = self.bind(variable.name, self.type_of(place), LocalKind::Place);
        self.frame.body.lenders.extend(self.frame.body.lent(place).map(|place| (local, place)));
        self.frame.place_names.insert(local);
        Stmt::Let(local, place)
    }

    fn unpack(&mut self, ast::Unpack { binding, pattern, ty, value, otherwise }: ast::Unpack) -> Stmt {
        let stated = ty.map_or(Type::UNKNOWN, |ty| self.variable_type(ty));
        let subject = self.initial_value(value, stated);
        let otherwise = otherwise.map(|block| {
            let (stmts, ends) = self.block(block);
            if !ends {
                self.report(errors::else_reaches_end(self.ast[block].span));
            }
            stmts.into()
        });
        let kind = if binding == Binding::Var { LocalKind::Var } else { LocalKind::Let };
        let (span, pattern) = (self.ast[pattern].span, self.pattern_binding(pattern, subject, kind));
        Stmt::Unpack(Box::new(Unpack { pattern, subject, otherwise, span }))
    }

    /// A call; or after expansion, the block that a macro or its argument stands for.
    fn expr_stmt(&mut self, expr: ast::ExprId, is_body: bool, out: &mut Vec<Stmt>) -> bool {
        if let ast::ExprKind::Block(block) = self.ast[expr].kind {
            // Such a block is no level of nesting as the user sees it, and needs no braces if it declares nothing.
            self.frame.block_depth -= 1;
            let (stmts, ends) = self.block(block);
            self.frame.block_depth += 1;
            if stmts.iter().any(|stmt| matches!(stmt, Stmt::Let(..) | Stmt::Defer(_))) {
                out.push(Stmt::Block(Box::new(stmts.into())));
            } else {
                out.extend(stmts);
            }
            return ends;
        }
        let operand = self.expr_of_syntax(expr, Type::UNKNOWN);
        let (value, span) = (self.emit(operand), self.ast[expr].span);
        if let Some(call) = self.cpp_statement(value) {
            out.push(call);
            return false;
        }
        out.push(Stmt::Eval(value));
        if self.is_error(operand.ty) {
            // It may have been meant to be a `panic`.
            return !self.is_call(value);
        }
        if !self.is_call(value) {
            self.report(match is_body {
                true => errors::short_body_without_result(span),
                false => {
                    errors::not_a_statement(span, matches!(self.ast[expr].kind, ast::ExprKind::Unary(..)))
                }
            });
            // If it was meant as the function's result, the missing `return` is no second mistake.
            return true;
        }
        if self.model.args_of(operand.ty, self.model.library.result).is_some() {
            self.report(errors::unused_result(span));
        }
        match self.frame.body[value].kind {
            ExprKind::Call { callee, .. } => self.frame.body[callee].symbol == self.model.library.exit,
            ExprKind::Format(format) => matches!(self.frame.body[format].target, FormatTarget::Panic),
            _ => false,
        }
    }

    fn is_call(&self, expr: ExprId) -> bool {
        match self.frame.body[expr].kind {
            ExprKind::Call { callee, .. } => {
                self.model.signature(self.frame.body[callee].symbol).operator.is_none()
            }
            ExprKind::CallValue { .. } | ExprKind::Format(_) | ExprKind::FromInt(_) | ExprKind::Catch(_) => {
                true
            }
            ExprKind::Try { operand, .. } => self.is_call(operand) || self.is_cpp_call(operand),
            _ => false,
        }
    }

    fn defer(&mut self, deferred: ast::StmtId, span: Span) -> Stmt {
        let keyword = Span::new(span.start, span.start + "defer".len() as u32);
        let (stmts, _) = self.inside(AroundKind::Defer, keyword, |this| match this.ast[deferred].kind {
            StmtKind::Block(block) => this.block(block).0.into(),
            _ => this.lone_stmt(Some(deferred)),
        });
        Stmt::Defer(stmts.into())
    }

    fn return_(&mut self, value: Option<ast::ExprId>, span: Span) -> Stmt {
        let may_leave = self.may_leave_function("`return`", span);
        let (result, declared) = self.frame.result.filter(|_| may_leave).unwrap_or((Type::ERROR, Span::NONE));
        let mut operand = value.map(|value| self.expr(value, result));
        if self.model.types.has_unknown(result) {
            // The first `return` of a function literal decides its result.
            operand = operand.map(|operand| self.with_default_type(operand));
            self.frame.result = Some((operand.map_or(Type::VOID, |operand| operand.ty), span));
            return Stmt::Return(operand.map(|operand| self.emit(operand)));
        }
        let operand = match operand {
            None if self.types_agree(result, Type::VOID) => return Stmt::Return(None),
            None => self.fail(errors::return_without_value(span, declared, &self.show(result)), &[]),
            Some(operand) if result == Type::BOOL => {
                self.note_three_way(operand);
                self.truth(operand)
            }
            Some(operand) => self.coerce_because(operand, result, |_, mismatch| {
                errors::because_of_result(mismatch, declared, result == Type::VOID)
            }),
        };
        Stmt::Return(Some(self.emit(operand)))
    }
}
