//! Walks code in source order, so that a local is visible from the end of its declaration.
//!
//! A macro's body and its arguments are each resolved here, where they are written. That is all there is to hygiene.

use super::{SymbolTreeFactory, errors};
use crate::source::{Run, Span};
use crate::symbols::{NodeId, ScopeKind, SymbolId};
use crate::syntax::ast::*;

impl SymbolTreeFactory<'_> {
    /// Its locals share a scope with the parameters.
    pub(super) fn outermost_block(&mut self, body: BlockId) {
        self.tree.reserve(self.scope, self.declarations(body).count());
        self.stmts(body);
    }

    fn scoped(&mut self, span: Span, walk: impl FnOnce(&mut Self)) {
        let scope = self.tree.open(ScopeKind::Block, self.scope, span);
        self.within(scope, walk);
    }

    fn block(&mut self, block: BlockId) {
        // Most blocks declare nothing, and every lookup from inside would have to pass through their scopes.
        if self.declarations(block).next().is_some() {
            self.scoped(self.ast[block].span, |this| this.stmts(block));
        } else {
            self.stmts(block);
        }
    }

    fn declarations(&self, block: BlockId) -> impl Iterator<Item = &StmtId> {
        self.ast[self.ast[block].stmts]
            .iter()
            .filter(|&&stmt| matches!(self.ast[stmt].kind, StmtKind::Let(_) | StmtKind::Unpack(_)))
    }

    fn stmts(&mut self, block: BlockId) {
        self.ast[self.ast[block].stmts].iter().for_each(|&stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, id: StmtId) {
        let Stmt { kind, span } = self.ast[id];
        match kind {
            StmtKind::Error => {}
            StmtKind::Break(label) | StmtKind::Continue(label) => {
                label.into_iter().for_each(|it| self.jump_to(it))
            }
            StmtKind::Unpack(unpack) => {
                let Unpack { pattern, ty, value, otherwise, .. } = self.ast[unpack];
                self.each([ty, Some(value)]);
                otherwise.into_iter().for_each(|block| self.block(block));
                self.pattern(pattern);
            }
            StmtKind::Let(variable) => {
                let outer = self.declaring.replace(variable.name);
                self.each([variable.ty, variable.value]);
                self.declaring = outer;
                self.declare(variable.name, NodeId::Local(id));
            }
            StmtKind::Assign { op: None, target, value } => {
                self.target(target);
                self.expr(value);
            }
            StmtKind::Assign { target, value, .. } => self.each([Some(target), Some(value)]),
            StmtKind::Step { target: expr, .. } | StmtKind::Expr(expr) | StmtKind::ShortBody(expr) => {
                self.expr(expr)
            }
            StmtKind::Return(value) => self.each([value]),
            StmtKind::Block(block) => self.block(block),
            StmtKind::Defer(deferred) => self.scoped(span, |this| this.stmt(deferred)),
            StmtKind::If { branches, otherwise } => self.within(self.scope, |this| {
                for branch in &this.ast[branches] {
                    this.setup(branch.setup, span);
                    this.guarded(branch.conditions, branch.body);
                }
                otherwise.into_iter().for_each(|block| this.block(block));
            }),
            StmtKind::Loop { label, head, body } => {
                let outer = self.labels.len();
                self.within(self.scope, |this| this.loop_(label, this.ast[head], body, span));
                self.labels.truncate(outer);
            }
            StmtKind::Match { subject, cases } => {
                self.expr(subject);
                self.ast[cases].iter().for_each(|case| self.case(case.pattern, case.guard, case.body));
            }
        }
    }

    /// Opens a scope for the declaration in a head, which lasts to the end of the `whole` statement.
    fn setup(&mut self, setup: Option<StmtId>, whole: Span) {
        if let Some(setup) = setup {
            self.open(ScopeKind::Block, self.ast[setup].span.to(whole));
            self.stmt(setup);
        }
    }

    fn target(&mut self, target: ExprId) {
        match self.ast[target].kind {
            ExprKind::Tuple(parts) => self.ast[parts].iter().for_each(|&part| self.target(part)),
            _ if self.ast.is_discard(target) => {}
            _ => self.expr(target),
        }
    }

    fn guarded(&mut self, conditions: Run<Condition>, body: BlockId) {
        self.within(self.scope, |this| {
            this.conditions(conditions, body);
            this.block(body);
        });
    }

    /// Each `case` opens a scope, which lasts to the end of the `body`.
    fn conditions(&mut self, conditions: Run<Condition>, body: BlockId) {
        for &condition in &self.ast[conditions] {
            let (Condition::Test(expr) | Condition::Case { subject: expr, .. }) = condition;
            self.expr(expr);
            if let Condition::Case { pattern, .. } = condition {
                self.open(ScopeKind::Block, self.ast[pattern].span.to(self.ast[body].span));
                self.pattern(pattern);
            }
        }
    }

    fn loop_(&mut self, label: Option<IdentId>, head: Loop, body: BlockId, span: Span) {
        match head {
            Loop::Range { counter, start, end, step, .. } => {
                self.each([Some(start), Some(end), step]);
                self.open(ScopeKind::Block, span);
                self.declare(counter, NodeId::Bound(counter));
            }
            Loop::Each { key, item, source } => {
                self.expr(source);
                self.open(ScopeKind::Block, span);
                key.into_iter().chain([item]).for_each(|pattern| self.pattern(pattern));
            }
            Loop::While { setup, conditions, step } => {
                self.setup(setup, span);
                step.into_iter().for_each(|step| self.stmt(step));
                self.conditions(conditions, body);
            }
        }
        if let Some(label) = label {
            if let Some(outer) = self.label_named(label) {
                let Ident { name, span } = self.ast[label];
                self.diagnostics.push(errors::label_hides_label(
                    &self.parsed.names[name],
                    span,
                    self.tree[outer].span,
                ));
            }
            let label = self.declare_hidden(label, NodeId::Label);
            self.labels.push(label);
        }
        self.block(body);
    }

    fn label_named(&self, ident: IdentId) -> Option<SymbolId> {
        self.labels.iter().copied().rfind(|&label| self.tree[label].name == self.ast[ident].name)
    }

    fn jump_to(&mut self, label: IdentId) {
        self.meanings[label.index()] = self.label_named(label);
        if self.meanings[label.index()].is_none() {
            self.report_unknown_label(label);
        }
    }

    fn case(&mut self, pattern: PatternId, guard: Option<ExprId>, body: BlockId) {
        self.scoped(self.ast[pattern].span.to(self.ast[body].span), |this| {
            this.pattern(pattern);
            this.each([guard]);
            this.block(body);
        });
    }

    pub(super) fn each<const N: usize>(&mut self, exprs: [Option<ExprId>; N]) {
        exprs.into_iter().flatten().for_each(|expr| self.expr(expr));
    }

    pub(super) fn exprs(&mut self, exprs: Run<ExprId>) {
        self.ast[exprs].iter().for_each(|&expr| self.expr(expr));
    }

    /// Goes down the left operand in a loop, since a chain of operators may be of any length.
    pub(super) fn expr(&mut self, mut expr: ExprId) {
        while let ExprKind::Binary(_, left, right) = self.ast[expr].kind {
            self.expr(right);
            expr = left;
        }
        self.operand(expr);
    }

    /// Returns the symbol that the expression names, if it is a name or a module's export.
    fn operand(&mut self, expr: ExprId) -> Option<SymbolId> {
        use ExprKind::*;
        match self.ast[expr].kind {
            Name(ident) => return self.resolve(ident),
            Member { base, name } => {
                let NodeId::Item(item) = self.operand(base).map(|base| self.node(base))? else {
                    return None;
                };
                return self.resolve_export(item, name);
            }
            Error | Int(_) | Float(_) | Char(_) | Bool(_) | Str(_) | Null | Dotted(_) => {}
            Binary(..) => self.expr(expr),
            Choice(stmt) => self.stmt(stmt),
            Paren(inner)
            | Unary(_, inner)
            | Try(inner)
            | Part { base: inner, .. }
            | Labelled { value: inner, .. } => self.expr(inner),
            Cast { value, ty: other } | Repeat { value, count: other } => {
                self.each([Some(value), Some(other)])
            }
            Slice { base, bounds } => {
                self.expr(base);
                self.each(self.ast[bounds]);
            }
            List(elements) | Tuple(elements) | Map(elements) => self.exprs(elements),
            Call { callee: base, args } | Index { base, args } | Macro { path: base, args } => {
                let callee = self.operand(base).map(|callee| self.node(callee));
                if callee.is_some_and(|callee| callee.may_take_format(self.parsed))
                    || matches!(self.ast[base].kind, Macro { .. })
                {
                    self.ast[args].iter().for_each(|&arg| self.possible_format(arg));
                }
                self.exprs(args);
            }
            Struct { ty, fields } => {
                self.expr(ty);
                self.ast[fields].iter().for_each(|field| self.expr(field.value));
            }
            FuncType { params, result } => {
                self.exprs(params);
                self.each([result]);
            }
            Closure(function) => self.within(self.scope, |this| {
                this.open_function(None, this.ast[expr].span);
                this.function(&this.ast[function]);
            }),
            Block(block) => self.block(block),
        }
        None
    }

    /// Resolves the `{names}` in a string literal, and sets their faults aside for the checker.
    pub(super) fn possible_format(&mut self, expr: ExprId) {
        let ExprKind::Str(literal) = self.ast[expr].kind else { return };
        let Some(Ok(pieces)) = &self.ast[literal].format else { return };
        let reported = self.diagnostics.len();
        pieces.iter().flat_map(FormatPiece::paths).for_each(|path| self.expr(path));
        if self.diagnostics.len() > reported {
            self.found.format_faults.insert(self.ast[expr].span, self.diagnostics.split_off(reported));
        }
    }
}
