//! Statements. Checking one also tells whether it *ends*: whether control cannot reach what follows it.

use super::AroundKind;
use super::operand::Operand;
use crate::check::{Checker, errors};
use crate::source::{Names, Span};
use crate::syntax::ast::{self, Binding, StmtKind};
use crate::syntax::operator::BinaryOp;
use crate::types::Type;
use crate::types::body::{Block, Branch, ExprId, ExprKind, FormatTarget, If, LocalKind, Stmt};

impl Checker<'_> {
    pub(super) fn block(&mut self, block: ast::BlockId) -> (Vec<Stmt>, bool) {
        let written = &self.ast[self.ast[block].stmts];
        let (mut stmts, mut ends) = (Vec::with_capacity(written.len()), false);
        self.frame.block_depth += 1;
        for &stmt in written {
            ends |= self.stmt(stmt, &mut stmts);
        }
        self.frame.block_depth -= 1;
        (stmts, ends)
    }

    pub(super) fn lone_stmt(&mut self, stmt: Option<ast::StmtId>) -> Block {
        let mut stmts = Vec::new();
        stmt.map(|stmt| self.stmt(stmt, &mut stmts));
        stmts.into()
    }

    fn stmt(&mut self, id: ast::StmtId, out: &mut Vec<Stmt>) -> bool {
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
            StmtKind::Expr(expr) => {
                return self.expanded(expr, |this, expr| this.expr_stmt(expr, out)).unwrap_or(true);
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
            StmtKind::If { branches, otherwise } => self.if_(&self.ast[branches], otherwise),
            StmtKind::Loop { head, body } => self.loop_(self.ast[head], body, span),
            StmtKind::Match { subject, cases } => self.match_(subject, &self.ast[cases]),
            StmtKind::Defer(deferred) => (self.defer(deferred, span), false),
            StmtKind::Return(value) => (self.return_(value, span), true),
            StmtKind::Break | StmtKind::Continue => {
                let is_break = matches!(kind, StmtKind::Break);
                out.extend(self.loop_to_leave(is_break, span).map(if is_break {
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

    fn discard(&mut self, value: ast::ExprId) -> Stmt {
        let value = self.expr(value, Type::UNKNOWN);
        Stmt::Discard(self.emit(value))
    }

    fn assign(&mut self, target: ast::ExprId, value: ast::ExprId) -> Stmt {
        if self.ast.is_discard(target) {
            return self.discard(value);
        }
        let place = self.target(target);
        let value = self.value(value, place.ty);
        Stmt::Assign { place: self.emit(place), value }
    }

    /// Whether it is a place that may change is for a later pass, but a constant will be gone by then.
    fn target(&mut self, target: ast::ExprId) -> Operand {
        let place = self.expr(target, Type::UNKNOWN);
        if matches!(place.value, super::operand::Value::Code(_)) {
            return place;
        }
        let declared = self.named_by(target).map_or(Span::NONE, |constant| self.declared_at(constant));
        self.fail(errors::constant_assigned(place.span, declared), &[place])
    }

    /// `target op= value`, or without a value, `++` or `--`.
    fn update(&mut self, op: BinaryOp, target: ast::ExprId, value: Option<ast::ExprId>, span: Span) -> Stmt {
        let place = self.target(target);
        let operand = value.map_or(Operand::int(1, Type::UNKNOWN, span), |value| {
            self.expr(value, self.context_for(op, place))
        });
        let Some(work) = self.working_type(op, place, operand, span) else {
            let spoiled = self.spoiled(span, &[place, operand]);
            return Stmt::Discard(self.emit(spoiled));
        };
        if work != place.ty && Type::as_int(work).is_none() {
            self.report(errors::update_changes_type(span, op, &self.show(place.ty), &self.show(work)));
        }
        let operand = self.right_operand(op, operand, work);
        let (place, operand) = (self.emit(place), self.emit(operand));
        Stmt::Update { op, place, operand, work }
    }

    /// A call; or after expansion, the block that a macro or its argument stands for.
    fn expr_stmt(&mut self, expr: ast::ExprId, out: &mut Vec<Stmt>) -> bool {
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
        out.push(Stmt::Eval(value));
        if self.is_error(operand.ty) {
            // It may have been meant to be a `panic`.
            return !self.is_call(value);
        }
        if !self.is_call(value) {
            self.report(errors::not_a_statement(
                span,
                matches!(self.ast[expr].kind, ast::ExprKind::Unary(..)),
            ));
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
            ExprKind::Call { .. }
            | ExprKind::CallValue { .. }
            | ExprKind::Format(_)
            | ExprKind::FromInt(_) => true,
            ExprKind::Try(operand) => self.is_call(operand),
            _ => false,
        }
    }

    fn if_(&mut self, branches: &[ast::Branch], otherwise: Option<ast::BlockId>) -> (Stmt, bool) {
        let mut all_end = true;
        let branches = branches.iter().map(|branch| {
            let (setup, condition) = (self.lone_stmt(branch.setup), self.head(branch.condition));
            let (body, ends) = self.block(branch.body);
            all_end &= ends;
            Branch { setup, condition, body: body.into() }
        });
        let branches = branches.collect();
        let (otherwise, ends) = otherwise.map_or((Vec::new(), false), |block| self.block(block));
        (Stmt::If(Box::new(If { branches, otherwise: otherwise.into() })), all_end && ends)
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
        let (result, declared) = { self.frame.result }
            .filter(|_| self.may_leave_function("`return`", span))
            .unwrap_or((Type::ERROR, Span::NONE));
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
