//! Walks signatures and code in source order, so that a local is visible from the end of its declaration.
//!
//! A macro's body and its arguments are each resolved here, where they are written. That is all there is to hygiene.

use super::SymbolTreeFactory;
use crate::diagnostic::Code;
use crate::source::{Names, Run, Span};
use crate::symbols::{BuiltIn, NodeId, ScopeKind, SymbolId};
use crate::syntax::ItemId;
use crate::syntax::ast::*;

impl SymbolTreeFactory<'_> {
    pub(super) fn walk_items(&mut self) {
        let scope = self.scope_of(self.module);
        for &item in &self.parsed.modules[self.module].items {
            self.within(scope, |this| this.item(item));
        }
    }

    fn item(&mut self, id: ItemId) {
        self.turn_to(id.file);
        let item = &self.parsed[id];
        let own = self.meanings[item.name.index()].filter(|&symbol| self.node(symbol) == NodeId::Item(id));
        match &item.kind {
            ItemKind::Error | ItemKind::Import { .. } => {}
            ItemKind::Variable(variable) => self.each([variable.ty, variable.value]),
            ItemKind::Function(function) => {
                self.open_function(own, item.span);
                self.named_function(id, &self.ast[*function]);
            }
            ItemKind::Struct { generics, fields, .. } => {
                self.open_generics(id, generics);
                fields.iter().for_each(|field| self.each([Some(field.ty), field.default]));
            }
            ItemKind::Enum { generics, repr, variants, .. } => {
                self.open_generics(id, generics);
                self.each([*repr]);
                for variant in variants {
                    self.exprs(variant.payload);
                    self.each([variant.value]);
                }
            }
            ItemKind::Alias { generics, ty } => {
                self.open_generics(id, generics);
                self.expr(*ty);
            }
            ItemKind::Proto { methods, .. } => {
                for method in methods {
                    self.within(self.scope, |this| {
                        this.open_function(
                            this.meanings[method.name.index()],
                            this.ast[method.function].span,
                        );
                        this.named_function(id, &this.ast[method.function]);
                    });
                }
            }
            ItemKind::Macro { params, body } => {
                self.open_function(own, item.span);
                for (index, &param) in params.iter().enumerate() {
                    self.declare(param, NodeId::MacroParam(index as u32));
                }
                self.possible_format(*body);
                self.expr(*body);
            }
        }
    }

    fn open(&mut self, kind: ScopeKind, span: Span) {
        self.scope = self.tree.open(kind, self.scope, span);
    }

    fn open_function(&mut self, owner: Option<SymbolId>, span: Span) {
        self.open(ScopeKind::Function, span);
        if let Some(owner) = owner {
            self.tree.attach(owner, self.scope);
        }
    }

    fn open_generics(&mut self, item: ItemId, generics: &[Generic]) {
        if !generics.is_empty() {
            self.open(ScopeKind::Generics, self.parsed[item].span);
            self.generics(item, generics.iter());
        }
    }

    fn generics<'g>(&mut self, item: ItemId, generics: impl Iterator<Item = &'g Generic>) {
        for (index, generic) in generics.enumerate() {
            generic.bounds.iter().for_each(|&bound| self.expr(bound));
            self.declare(generic.name, NodeId::Generic(item, index as u32));
        }
    }

    fn named_function(&mut self, item: ItemId, function: &Function) {
        let mut inherited = function.receiver.as_ref().map_or(&[][..], |receiver| &receiver.generics);
        if let (Some(Receiver { type_name: None, .. }), [element]) = (function.receiver.as_deref(), inherited)
            && self.tree.lookup(self.scope, self.ast[element.name].name) == Some(BuiltIn::Str.symbol())
        {
            // The library's `([str])` declares nothing.
            self.resolve(element.name);
            inherited = &[];
        }
        self.generics(item, inherited.iter().chain(&function.generics));
        if let Some(receiver) = &function.receiver {
            self.tree.declare(self.scope, Names::SELF, receiver.span);
            self.nodes.push(NodeId::Receiver);
        }
        self.function(function);
    }

    fn function(&mut self, function: &Function) {
        // All types come first, so that a parameter may have the name of one.
        function.params.iter().for_each(|param| self.each([param.ty]));
        self.each([function.result]);
        for param in &function.params {
            self.declare(param.name, NodeId::Param(param.name));
        }
        function.body.into_iter().for_each(|body| self.outermost_block(body));
    }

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
            .filter(|&&stmt| matches!(self.ast[stmt].kind, StmtKind::Let(_)))
    }

    fn stmts(&mut self, block: BlockId) {
        self.ast[self.ast[block].stmts].iter().for_each(|&stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, id: StmtId) {
        let Stmt { kind, span } = self.ast[id];
        match kind {
            StmtKind::Error | StmtKind::Break | StmtKind::Continue => {}
            StmtKind::Let(variable) => {
                let outer = self.declaring.replace(variable.name);
                self.each([variable.ty, variable.value]);
                self.declaring = outer;
                self.declare(variable.name, NodeId::Local(id));
            }
            StmtKind::Assign { op: None, target, value } if self.ast.is_discard(target) => self.expr(value),
            StmtKind::Assign { target, value, .. } => self.each([Some(target), Some(value)]),
            StmtKind::Step { target: expr, .. } | StmtKind::Expr(expr) => self.expr(expr),
            StmtKind::Return(value) => self.each([value]),
            StmtKind::Block(block) => self.block(block),
            StmtKind::Defer(deferred) => self.scoped(span, |this| this.stmt(deferred)),
            StmtKind::If { branches, otherwise } => self.within(self.scope, |this| {
                for branch in &this.ast[branches] {
                    this.setup(branch.setup, span);
                    this.guarded(Some(branch.condition), branch.body);
                }
                otherwise.into_iter().for_each(|block| this.block(block));
            }),
            StmtKind::Loop { head, body } => {
                self.within(self.scope, |this| this.loop_(this.ast[head], body, span))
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

    fn guarded(&mut self, condition: Option<Condition>, body: BlockId) {
        match condition {
            Some(Condition::Case { pattern, subject }) => {
                self.expr(subject);
                self.case(pattern, None, body);
            }
            Some(Condition::Test(test)) => {
                self.expr(test);
                self.block(body);
            }
            None => self.block(body),
        }
    }

    fn loop_(&mut self, head: Loop, body: BlockId, span: Span) {
        let (names, operands) = match head {
            Loop::Range { counter, start, end, .. } => ([Some(counter), None], [Some(start), Some(end)]),
            Loop::Each { key, item, source } => ([key, Some(item)], [Some(source), None]),
            Loop::While { setup, condition, step } => {
                self.setup(setup, span);
                self.guarded(condition, body);
                return step.into_iter().for_each(|step| self.stmt(step));
            }
        };
        self.each(operands);
        self.open(ScopeKind::Block, span);
        for name in names.into_iter().flatten() {
            self.declare(name, NodeId::Bound(name));
        }
        self.block(body);
    }

    fn case(&mut self, pattern: PatternId, guard: Option<ExprId>, body: BlockId) {
        self.scoped(self.ast[pattern].span.to(self.ast[body].span), |this| {
            this.pattern(pattern);
            this.each([guard]);
            this.block(body);
        });
    }

    fn pattern(&mut self, pattern: PatternId) {
        let parts = match self.ast[pattern].kind {
            PatternKind::Error => return,
            PatternKind::Name(name) => return self.pattern_name(name),
            PatternKind::Value(value) => return self.expr(value),
            PatternKind::Range { start, end, .. } => return self.each([Some(start), Some(end)]),
            PatternKind::Alternatives(parts) => {
                // They may bind nothing, so a name that two of them try to bind is one mistake, not two.
                let reported = self.diagnostics.len();
                self.ast[parts].iter().for_each(|&part| self.pattern(part));
                let mut added = self.diagnostics.split_off(reported);
                added.retain(|diagnostic| diagnostic.code != Code::DeclaredTwice);
                return self.diagnostics.extend(added);
            }
            PatternKind::Variant { owner, payload, .. } => {
                self.each([owner]);
                payload.unwrap_or(Run::EMPTY)
            }
        };
        self.ast[parts].iter().for_each(|&part| self.pattern(part));
    }

    fn pattern_name(&mut self, name: ExprId) {
        let ExprKind::Name(ident) = self.ast[name].kind else { return };
        match self.tree.lookup(self.scope, self.ast[ident].name) {
            Some(symbol) if self.node(symbol).compares_in_pattern(self.parsed, self.ast) => {
                self.meanings[ident.index()] = Some(symbol)
            }
            _ => drop(self.declare(ident, NodeId::Bound(ident))),
        }
    }

    fn each<const N: usize>(&mut self, exprs: [Option<ExprId>; N]) {
        exprs.into_iter().flatten().for_each(|expr| self.expr(expr));
    }

    fn exprs(&mut self, exprs: Run<ExprId>) {
        self.ast[exprs].iter().for_each(|&expr| self.expr(expr));
    }

    /// Goes down the left operand in a loop, since a chain of operators may be of any length.
    fn expr(&mut self, mut expr: ExprId) {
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
            Paren(inner) | Unary(_, inner) | Try(inner) => self.expr(inner),
            Cast { value, ty: other } | Repeat { value, count: other } => {
                self.each([Some(value), Some(other)])
            }
            Slice { base, bounds } => {
                self.expr(base);
                self.each(self.ast[bounds]);
            }
            List(elements) => self.exprs(elements),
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
    fn possible_format(&mut self, expr: ExprId) {
        let ExprKind::Str(literal) = self.ast[expr].kind else { return };
        let Some(Ok(pieces)) = &self.ast[literal].format else { return };
        let reported = self.diagnostics.len();
        pieces.iter().flat_map(FormatPiece::paths).for_each(|path| self.expr(path));
        if self.diagnostics.len() > reported {
            self.found.format_faults.insert(self.ast[expr].span, self.diagnostics.split_off(reported));
        }
    }
}
