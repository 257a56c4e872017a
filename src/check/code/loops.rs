//! Loops, and the jumps that leave them or their function.

use super::operand::Value;
use super::{Around, AroundKind, Operand};
use crate::check::{Checker, errors};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;
use crate::types::body::{ExprId, LocalId, LocalKind, Loop, LoopHead, LoopId, Stmt};

impl Checker<'_> {
    /// Runs `work` inside a loop, deferred code or a function literal, and gives back what was noted about that.
    pub(super) fn inside<T>(
        &mut self,
        kind: AroundKind,
        span: Span,
        work: impl FnOnce(&mut Self) -> T,
    ) -> (T, AroundKind) {
        self.frame.around.push(Around { kind, context: self.expander.context, span });
        let result = work(self);
        (result, self.frame.around.pop().expect("it was pushed above").kind)
    }

    pub(super) fn loop_(
        &mut self,
        label: Option<ast::IdentId>,
        head: ast::Loop,
        body: ast::BlockId,
        span: Span,
    ) -> (Stmt, bool) {
        // What each round starts with.
        let mut prologue = Vec::new();
        let head = match head {
            ast::Loop::Range { counter, start, end, inclusive, step } => {
                let bounds = [start, end].map(|bound| self.expr(bound, Type::UNKNOWN));
                let step = self.step(step, bounds, inclusive);
                let (counter, [start, end]) = self.counter(counter, bounds, &mut prologue);
                LoopHead::Range { counter, start, end, inclusive, step }
            }
            ast::Loop::Each { key, item, source } => self.each_head(key, item, source, &mut prologue),
            ast::Loop::While { setup, conditions, step } => LoopHead::While {
                setup: self.lone_stmt(setup),
                conditions: self.conditions(conditions),
                step: self.lone_stmt(step),
            },
        };
        let label = label.and_then(|label| self.meaning(label));
        let id = LoopId(self.frame.loop_count);
        self.frame.loop_count += 1;
        self.note_cpp_loop(id, &head);
        let ((mut body, _), around) =
            self.inside(AroundKind::Loop { id, label, has_break: false }, span, |this| this.block(body));
        body.splice(..0, prologue);
        let is_endless = matches!(&head, LoopHead::While { conditions, .. } if conditions.is_empty())
            && matches!(around, AroundKind::Loop { has_break: false, .. });
        (Stmt::Loop(Box::new(Loop { id, head, body: body.into() })), is_endless)
    }

    /// Checks the step of a range, and that the range can have a round.
    fn step(
        &mut self,
        written: Option<ast::ExprId>,
        [start, end]: [Operand; 2],
        inclusive: bool,
    ) -> Option<ExprId> {
        let step = written.map(|step| {
            let step = self.expr(step, Type::UNKNOWN);
            self.any_integer(step)
        });
        match (start.value, end.value, step.map_or(Value::Int(1), |step| step.value)) {
            (_, _, Value::Int(0)) => self.report(errors::step_of_zero(step?.span)),
            (Value::Int(first), Value::Int(last), Value::Int(by))
                if !self.expander.is_expanding() && start.is_integer() == end.is_integer() =>
            {
                let is_backwards = first != last && (first < last) != (by > 0);
                // A named bound may well be 0 in one configuration.
                let is_written =
                    |bound: Operand| !self.parsed.sources.text(bound.span).starts_with(char::is_alphabetic);
                if is_backwards || first == last && !inclusive && is_written(start) && is_written(end) {
                    self.report(errors::empty_range(
                        start.span.to(end.span),
                        is_backwards,
                        step.map(|it| it.span),
                    ));
                }
            }
            _ => {}
        }
        step.map(|step| self.emit(step))
    }

    /// The counter of a range, and its bounds. A `char` cannot count, so an integer does, and each round converts it.
    fn counter(
        &mut self,
        name: ast::IdentId,
        bounds: [Operand; 2],
        prologue: &mut Vec<Stmt>,
    ) -> (LocalId, [ExprId; 2]) {
        if bounds.iter().all(|bound| bound.ty == Type::CHAR) {
            let bounds = bounds.map(|bound| {
                let bound = self.cast(bound, Type::INT, bound.span);
                self.emit(bound)
            });
            let counter = self.bind_symbol(None, Type::INT, LocalKind::Bound);
            let count = self.read(counter, self.ast[name].span);
            let value = self.cast(count, Type::CHAR, count.span);
            prologue.push(Stmt::Let(self.bind(name, Type::CHAR, LocalKind::Bound), self.emit(value)));
            return (counter, bounds);
        }
        let [start, end] =
            bounds.map(|bound| if bound.is_integer() { bound } else { self.any_integer(bound) });
        let ty = match self.meet(start, end) {
            _ if self.is_error(start.ty) || self.is_error(end.ty) => Type::ERROR,
            Some(ty) => ty,
            None => self.bad_type(errors::bounds_do_not_meet(
                start.span.to(end.span),
                &self.describe(start),
                &self.describe(end),
            )),
        };
        let bounds = [start, end].map(|bound| {
            let bound = self.coerce(bound, ty);
            self.emit(bound)
        });
        (self.bind(name, ty, LocalKind::Bound), bounds)
    }

    /// The loop that was written around this `break` or `continue`. A macro's own loops are not around its arguments.
    pub(super) fn loop_to_leave(
        &mut self,
        is_break: bool,
        label: Option<ast::IdentId>,
        span: Span,
    ) -> Option<LoopId> {
        let wanted = label.map(|label| self.meaning(label));
        if wanted == Some(None) {
            self.frame.body.has_errors = true;
            return None;
        }
        let is_meant = |kind: &AroundKind| matches!(kind, AroundKind::Loop { label, .. } if wanted.is_none_or(|it| it == *label));
        let (keyword, context) = (if is_break { "`break`" } else { "`continue`" }, self.expander.context);
        let around = &mut self.frame.around;
        let target = around.iter().rposition(|around| is_meant(&around.kind) && around.context == context);
        let edge = around[target.unwrap_or(0)..]
            .iter()
            .rfind(|around| !matches!(around.kind, AroundKind::Loop { .. }));
        let mistake = match (target, edge) {
            (None, _) => errors::jump_outside_loop(span, keyword, self.expander.is_expanding()),
            (_, Some(edge)) => {
                errors::jump_crosses_edge(span, keyword, edge.span, matches!(edge.kind, AroundKind::Defer))
            }
            (Some(target), None) => {
                let AroundKind::Loop { id, has_break, .. } = &mut around[target].kind else { return None };
                *has_break |= is_break;
                return Some(*id);
            }
        };
        self.report(mistake);
        None
    }

    /// Whether `return` or `?` may stand here. Reports it if not.
    pub(super) fn may_leave_function(&mut self, keyword: &str, span: Span) -> bool {
        let edge = self.frame.around.iter().rfind(|around| !matches!(around.kind, AroundKind::Loop { .. }));
        let is_own = |edge: &Around| {
            edge.context.is_none() || self.expander.chain().any(|used| edge.context == Some(used))
        };
        let mistake = match edge {
            Some(edge) if matches!(edge.kind, AroundKind::Defer) => {
                errors::jump_crosses_edge(span, keyword, edge.span, true)
            }
            Some(edge) if !is_own(edge) => errors::jump_crosses_edge(span, keyword, edge.span, false),
            _ if self.frame.result.is_none() => errors::jump_outside_function(span, keyword),
            _ => return true,
        };
        self.report(mistake);
        false
    }
}
