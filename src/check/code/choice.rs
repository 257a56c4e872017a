//! `if` and `match`, as statements and as values.
//!
//! The values of the branches are checked last and together, as the elements of a list are, so that one which can tell
//! its type helps those that cannot. Names were resolved beforehand, so each still sees the locals of its own block.

use super::need::Need;
use super::operand::Operand;
use crate::check::{Checker, errors};
use crate::expand;
use crate::source::{Run, Span};
use crate::symbols::{BuiltIn, NodeId};
use crate::syntax::ast::{self, StmtKind};
use crate::syntax::operator::BinaryOp;
use crate::types::body::{Branch, Case, Condition, Conditions, ExprId, ExprKind, If, Match, Stmt};
use crate::types::{Type, TypeId};

/// For a choice that gives a value: the last expression of each branch that can reach its end.
type Values<'v> = Option<&'v mut Vec<ast::ExprId>>;

impl Checker<'_> {
    pub(super) fn choice(&mut self, stmt: ast::StmtId, hint: TypeId, span: Span) -> Operand {
        if let Some(refused) =
            self.refuse_in_constant(span, "an `if` or a `match` is decided when the program runs")
        {
            return refused;
        }
        let mut written = Vec::new();
        let (mut whole, _) = self.branching(stmt, Some(&mut written));
        let is_for_ampersand = match self.kind_of(hint) {
            Type::Pointer(target) => target == Type::UNKNOWN,
            shape => matches!(shape, Type::Place(_)),
        };
        let wanted = if is_for_ampersand { Type::UNKNOWN } else { hint };
        let (values, ty) = match written[..] {
            [] if self.frame.body.has_errors => (Default::default(), Type::ERROR),
            [] if self.model.types.has_unknown(wanted) => (Default::default(), Type::VOID),
            _ => self.meet_all(&written, wanted, span),
        };
        fill_in(&mut whole, &mut values.into_iter());
        let block = self.frame.body.blocks.alloc(vec![whole]);
        self.code(ExprKind::Choice(block), ty, span)
    }

    /// An `if` or a `match`, and whether it ends.
    pub(super) fn branching(&mut self, stmt: ast::StmtId, mut values: Values) -> (Stmt, bool) {
        let (ast::Stmt { kind, span }, gives_value, mut all_end) = (self.ast[stmt], values.is_some(), true);
        let mut body = |this: &mut Self, block| {
            let (stmts, ends) = match values.as_deref_mut() {
                Some(values) => this.value_block(block, values),
                None => this.block(block),
            };
            all_end &= ends;
            stmts.into_boxed_slice()
        };
        match kind {
            StmtKind::If { branches, otherwise: last } => {
                let branches = self.ast[branches].iter().map(|branch| Branch {
                    setup: self.lone_stmt(branch.setup),
                    conditions: self.conditions(branch.conditions),
                    body: body(self, branch.body),
                });
                let branches = branches.collect();
                let otherwise = last.map(|block| body(self, block)).unwrap_or_default();
                if gives_value && last.is_none() {
                    self.report(errors::value_without_else(span));
                }
                (Stmt::If(Box::new(If { branches, otherwise })), all_end && last.is_some())
            }
            StmtKind::Match { subject, cases } => {
                let subject = self.subject(subject);
                let cases = self.ast[cases].iter().map(|case| Case {
                    pattern: self.pattern_for(case.pattern, subject),
                    guard: case.guard.map(|guard| self.condition(guard)),
                    body: body(self, case.body),
                    span: self.ast[case.pattern].span,
                });
                (Stmt::Match(Box::new(Match { subject, cases: cases.collect() })), all_end)
            }
            _ => unreachable!("only an `if` and a `match` have branches"),
        }
    }

    pub(super) fn conditions(&mut self, written: Run<ast::Condition>) -> Conditions {
        let mut all = Conditions::new();
        for &condition in &self.ast[written] {
            let checked = match condition {
                ast::Condition::Test(test) => Condition::Test(self.condition(test)),
                ast::Condition::Case { pattern, subject } => {
                    let subject = self.subject(subject);
                    Condition::Case(Box::new(self.pattern_for(pattern, subject)), subject)
                }
            };
            match (all.last_mut(), checked) {
                (Some(Condition::Test(earlier)), Condition::Test(test)) => {
                    let span = self.frame.body[*earlier].span;
                    *earlier = self.add(ExprKind::Binary(BinaryOp::And, *earlier, test), Type::BOOL, span);
                }
                (_, checked) => all.push(checked),
            }
        }
        all
    }

    fn value_block(&mut self, block: ast::BlockId, values: &mut Vec<ast::ExprId>) -> (Vec<Stmt>, bool) {
        let (written, reported) = (&self.ast[self.ast[block].stmts], self.found.diagnostics.len());
        let (last, leading) =
            written.split_last().map_or((None, written), |(&last, leading)| (Some(last), leading));
        let (mut stmts, mut ends) = self.statements(leading);
        self.frame.block_depth += 1;
        match last.map(|last| (last, self.ast[last].kind)) {
            Some((_, StmtKind::Expr(value))) if !self.is_only_statement(value) => {
                values.push(value);
                stmts.push(Stmt::Yield(ExprId::new(0)));
            }
            Some((last, StmtKind::If { .. } | StmtKind::Match { .. })) if !ends => {
                stmts.push(self.branching(last, Some(values)).0);
            }
            _ => {
                ends |= last.is_some_and(|last| self.stmt(last, &mut stmts));
                // A line that was meant as the value may have continued the one before, and failed there.
                if !ends && !self.found.diagnostics[reported..].iter().any(|it| it.is_error()) {
                    self.report(errors::branch_without_value(self.ast[block].span));
                }
            }
        }
        self.frame.block_depth -= 1;
        (stmts, ends)
    }

    /// Whether `expr` stands for a `panic`, an `exit` or the statements of a macro.
    pub(super) fn is_only_statement(&mut self, expr: ast::ExprId) -> bool {
        let (expr, context) = self.substituted(expr, self.expander.context);
        let outer = self.set_syntax(self.syntax_in(context));
        let is_statement = self.is_only_statement_here(expr);
        self.set_syntax(outer);
        is_statement
    }

    /// The same, for an expression of the syntax at hand that is no macro's parameter.
    pub(super) fn is_only_statement_here(&mut self, mut expr: ast::ExprId) -> bool {
        let (outer, mut uses) = (self.syntax, 0..expand::MAX_DEPTH);
        while let ast::ExprKind::Macro { path, .. } = self.ast[expr].kind
            && let Some(data) = self.named_by(path).and_then(|symbol| self.macro_named(symbol))
            && uses.next().is_some()
        {
            self.set_syntax(self.shared.syntax_of(data.file));
            expr = data.body;
        }
        let is_statement = match self.ast[expr].kind {
            ast::ExprKind::Call { callee, .. } => self.named_by(callee).is_some_and(|function| {
                function == self.model.library.exit || self.node(function) == NodeId::BuiltIn(BuiltIn::Panic)
            }),
            kind => matches!(kind, ast::ExprKind::Block(_)),
        };
        self.set_syntax(outer);
        is_statement
    }

    /// Checks `expr` with a hint that is only a guess. The branches of a choice must have the type of their hint, so
    /// a choice gets what `for_choice` gives, and none if it can tell its own type.
    #[inline]
    pub(super) fn guided(
        &mut self,
        expr: ast::ExprId,
        hint: TypeId,
        for_choice: &dyn Fn(&Self) -> TypeId,
    ) -> Operand {
        self.operand_from(expr, |this, expr| {
            let hint = match this.ast[expr].kind {
                ast::ExprKind::Paren(inner) => return this.guided(inner, hint, for_choice),
                ast::ExprKind::Choice(_) if this.need(expr) <= Need::Guidance => Type::UNKNOWN,
                ast::ExprKind::Choice(_) => for_choice(this),
                _ => hint,
            };
            this.expr_of_syntax(expr, hint)
        })
    }

    #[inline]
    pub(super) fn is_choice(&self, expr: ast::ExprId) -> bool {
        matches!(self.ast[self.ast.without_parentheses(expr)].kind, ast::ExprKind::Choice(_))
    }
}

/// Gives each `Yield` at the end of a branch the next of `values`.
fn fill_in(stmt: &mut Stmt, values: &mut impl Iterator<Item = ExprId>) {
    let blocks: Vec<_> = match stmt {
        Stmt::Yield(value) => return *value = values.next().expect("each has been checked"),
        Stmt::If(whole) => {
            whole.branches.iter_mut().map(|it| &mut it.body).chain([&mut whole.otherwise]).collect()
        }
        Stmt::Match(whole) => whole.cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => return,
    };
    blocks.into_iter().filter_map(|block| block.last_mut()).for_each(|last| fill_in(last, values));
}
