//! Where the walk steps into a macro's body, and out to its arguments.

use crate::check::checker::Syntax;
use crate::check::{Checker, errors};
use crate::expand::{Context, MacroData};
use crate::source::Id;
use crate::symbols::{NodeId, SymbolId};
use crate::syntax::ast::{ExprId, ExprKind};
use crate::types::body::Expansion;

/// As the parser's limit, with room for the block of each macro that may be open.
const MAX_BLOCK_DEPTH: u32 = 200;
const MAX_EXPR_DEPTH: u32 = 400;

impl Checker<'_> {
    /// Runs `work` on the syntax that `expr` stands for: itself, the argument of a macro's parameter, or the body of
    /// a macro that it uses. Gives `None` if that cannot be expanded, which has been reported.
    #[inline]
    pub(in crate::check) fn expanded<T>(
        &mut self,
        expr: ExprId,
        work: impl FnOnce(&mut Self, ExprId) -> T,
    ) -> Option<T> {
        if self.expander.is_expanding() || matches!(self.ast[expr].kind, ExprKind::Macro { .. }) {
            self.expand(expr, work)
        } else {
            Some(work(self, expr))
        }
    }

    fn expand<T>(&mut self, expr: ExprId, work: impl FnOnce(&mut Self, ExprId) -> T) -> Option<T> {
        let outer = self.expander.context;
        let (expr, context) = self.substituted(expr, outer);
        self.set_context(context);
        let result = match self.ast[expr].kind {
            ExprKind::Macro { path, args } => self.find_macro(path).and_then(|(symbol, data)| {
                let body = self
                    .expander
                    .enter(symbol, data, args, self.ast[expr].span)
                    .map_err(|stop| self.stop(stop))
                    .ok()?;
                self.set_context(self.expander.context);
                let result = self.expand(body, work);
                self.expander.leave();
                result
            }),
            _ => self.may_go_on(expr).then(|| {
                self.frame.expr_depth += 1;
                let result = work(self, expr);
                self.frame.expr_depth -= 1;
                result
            }),
        };
        self.set_context(outer);
        self.frame.body.has_errors |= result.is_none();
        result
    }

    /// Follows a macro's parameter to the argument that was written for it, and gives the context of that.
    pub(super) fn substituted(&self, expr: ExprId, context: Context) -> (ExprId, Context) {
        let Some(used) = context.map(|used| self.expander.get(used)) else { return (expr, context) };
        let Syntax { ast, meanings, .. } = self.syntax_in(context);
        if let ExprKind::Name(name) = ast[expr].kind
            && let Some(NodeId::MacroParam(position)) = meanings[name.index()].map(|symbol| self.node(symbol))
        {
            return self
                .substituted(self.syntax_in(used.caller).ast[used.args][position as usize], used.caller);
        }
        (expr, context)
    }

    fn find_macro(&mut self, path: ExprId) -> Option<(SymbolId, MacroData)> {
        let (path, context) = self.substituted(path, self.expander.context);
        let outer = self.set_syntax(self.syntax_in(context));
        let (symbol, span) = (self.named_by(path), self.ast[path].span);
        let found = symbol.and_then(|symbol| Some((symbol, self.macro_named(symbol)?)));
        if found.is_none() && !self.is_unresolved(path) {
            self.report(errors::not_a_macro(span, symbol.map(|symbol| self.symbol_kind(symbol).noun())));
        }
        self.set_syntax(outer);
        found
    }

    pub(super) fn macro_named(&self, symbol: SymbolId) -> Option<MacroData> {
        *self.expander.macros.register.get(symbol)?
    }

    fn may_go_on(&mut self, expr: ExprId) -> bool {
        let too_deep = self.frame.block_depth > MAX_BLOCK_DEPTH || self.frame.expr_depth > MAX_EXPR_DEPTH;
        let verdict = match self.expander.count_node() {
            Ok(()) if too_deep => Err(self.expander.abandon(errors::expansion_too_deep(self.ast[expr].span))),
            verdict => verdict,
        };
        verdict.map_err(|stop| self.stop(stop)).is_ok()
    }

    /// Records that the expressions from now on were written in the current context.
    pub(super) fn note_origin(&mut self) {
        self.frame.newest_context = self.expander.context;
        let origin = self.expansion_of(self.expander.context);
        let body = &mut self.frame.body;
        body.origins.push((body.exprs.len() as u32, origin));
    }

    fn expansion_of(&mut self, context: Context) -> Option<Id<Expansion>> {
        let used = context?;
        if let Some(&known) = self.frame.expansions.get(&used) {
            return Some(known);
        }
        let (used_at, caller) = (self.expander.get(used).span, self.expander.get(used).caller);
        let within = self.expansion_of(caller);
        let expansion = self.frame.body.expansions.alloc(Expansion { used_at, within });
        self.frame.expansions.insert(used, expansion);
        Some(expansion)
    }
}
