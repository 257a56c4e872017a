//! Loops, and the jumps that leave them or their function.

use super::{Around, AroundKind, Operand};
use crate::check::{Checker, errors};
use crate::source::Span;
use crate::syntax::ast;
use crate::types::Type;
use crate::types::body::{ExprKind, LocalKind, Loop, LoopHead, LoopId, Stmt};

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

    pub(super) fn loop_(&mut self, head: ast::Loop, body: ast::BlockId, span: Span) -> (Stmt, bool) {
        let mut prologue = None;
        let head = match head {
            ast::Loop::Range { counter, start, end, inclusive } => {
                let bounds = [start, end].map(|bound| self.expr(bound, Type::UNKNOWN));
                if bounds.iter().all(|bound| bound.ty == Type::CHAR) {
                    let (head, naming) = self.char_range_head(counter, bounds, inclusive);
                    prologue = Some(naming);
                    head
                } else {
                    self.range_head(counter, bounds, inclusive)
                }
            }
            ast::Loop::Each { key, item, source } => self.each_head(key, item, source),
            ast::Loop::While { setup, condition, step } => {
                let (setup, condition) =
                    (self.lone_stmt(setup), condition.map(|condition| self.head(condition)));
                LoopHead::While { setup, condition, step: self.lone_stmt(step) }
            }
        };
        let id = LoopId(self.frame.loop_count);
        self.frame.loop_count += 1;
        let ((mut body, _), around) =
            self.inside(AroundKind::Loop { id, has_break: false }, span, |this| this.block(body));
        body.splice(..0, prologue);
        let is_endless = matches!(
            (&head, around),
            (LoopHead::While { condition: None, .. }, AroundKind::Loop { has_break: false, .. })
        );
        (Stmt::Loop(Box::new(Loop { id, head, body: body.into() })), is_endless)
    }

    /// A `char` cannot count, so an integer does, and each turn starts with a statement that converts it.
    fn char_range_head(
        &mut self,
        name: ast::IdentId,
        bounds: [Operand; 2],
        inclusive: bool,
    ) -> (LoopHead, Stmt) {
        let [start, end] = bounds.map(|bound| {
            let bound = self.cast(bound, Type::INT, bound.span);
            self.emit(bound)
        });
        let counter = self.bind_symbol(None, Type::INT, LocalKind::Bound);
        let count = self.code(ExprKind::Local(counter), Type::INT, self.ast[name].span);
        let value = self.cast(count, Type::CHAR, count.span);
        let naming = Stmt::Let(self.bind(name, Type::CHAR, LocalKind::Bound), self.emit(value));
        (LoopHead::Range { counter, start, end, inclusive }, naming)
    }

    fn range_head(&mut self, counter: ast::IdentId, bounds: [Operand; 2], inclusive: bool) -> LoopHead {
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
        let [start, end] = [start, end].map(|bound| {
            let bound = self.coerce(bound, ty);
            self.emit(bound)
        });
        LoopHead::Range { counter: self.bind(counter, ty, LocalKind::Bound), start, end, inclusive }
    }

    fn each_head(&mut self, key: Option<ast::IdentId>, item: ast::IdentId, source: ast::ExprId) -> LoopHead {
        let source = self.subject(source);
        let (operand, kind) = (self.operand_of(source), self.binding_kind(source));
        let refuse = |this: &mut Self, help| {
            if !this.is_error(operand.ty) {
                this.report(errors::unsupported(operand.span, "loop over", &this.describe(operand), help));
            }
            (Type::ERROR, Type::ERROR)
        };
        let (key_type, item_type) =
            match (self.model.element(operand.ty), self.model.args_of(operand.ty, self.model.library.map)) {
                _ if operand.ty == Type::STR && kind == LocalKind::Place => {
                    refuse(self, "the bytes of a string cannot be changed, so leave out the `&`")
                }
                (Some(element), _) => (Type::ISIZE, element),
                (_, Some(_)) if key.is_none() => {
                    refuse(self, "a map gives two names: write `loop key, value in map`")
                }
                (_, Some(types)) => (types[0], types[1]),
                _ if Type::as_int(operand.ty).is_some() => {
                    refuse(self, "to count, write a range: `loop i in 0..n`")
                }
                _ => refuse(self, "a loop goes over a range, list, array, string or map"),
            };
        let key = key.map(|key| self.bind(key, key_type, LocalKind::Bound));
        LoopHead::Each { key, item: self.bind(item, item_type, kind), source }
    }

    /// The loop that was written around this `break` or `continue`. A macro's own loops are not around its arguments.
    pub(super) fn loop_to_leave(&mut self, is_break: bool, span: Span) -> Option<LoopId> {
        let (keyword, context) = (if is_break { "`break`" } else { "`continue`" }, self.expander.context);
        let around = &mut self.frame.around;
        let target = around
            .iter()
            .rposition(|around| matches!(around.kind, AroundKind::Loop { .. }) && around.context == context);
        let edge = around[target.unwrap_or(0)..]
            .iter()
            .rfind(|around| !matches!(around.kind, AroundKind::Loop { .. }));
        let mistake = match (target, edge) {
            (None, _) => errors::jump_outside_loop(span, keyword, self.expander.is_expanding()),
            (_, Some(edge)) => {
                errors::jump_crosses_edge(span, keyword, edge.span, matches!(edge.kind, AroundKind::Defer))
            }
            (Some(target), None) => {
                let AroundKind::Loop { id, has_break } = &mut around[target].kind else { return None };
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
