//! Two ways through a body: a quick scan of all of it, and a walk down one piece.

use super::body::{Body, ExprId, ExprKind, FormatTarget, LoopHead, Stmt};

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Stmt(&'a Stmt),
    Expr(ExprId),
}

impl Body {
    /// Visits every statement, and every expression that calls or lends, in no useful order.
    pub fn scan<'a>(&'a self, mut visit: impl FnMut(Part<'a>)) {
        let closures = self.closures.iter().map(|(_, closure)| &closure.body);
        let inner = self.blocks.iter().map(|(_, block)| &block[..]);
        for block in closures.chain([&self.block]).map(|block| &block[..]).chain(inner) {
            self.walk_block(block, &mut |part| {
                let is_statement = matches!(part, Part::Stmt(_));
                if is_statement {
                    visit(part);
                }
                is_statement
            });
        }
        for (id, expr) in self.exprs.iter() {
            use ExprKind::*;
            if matches!(expr.kind, Call { .. } | CallValue { .. } | Cpp { .. } | Lend(_) | AddressOf(_)) {
                visit(Part::Expr(id));
            }
        }
    }

    /// Visits each part before those inside it, which are skipped if `visit` returns false.
    pub fn walk_block<'a>(&'a self, block: &'a [Stmt], visit: &mut impl FnMut(Part<'a>) -> bool) {
        for stmt in block {
            if visit(Part::Stmt(stmt)) {
                self.walk_inside_stmt(stmt, visit);
            }
        }
    }

    #[inline]
    pub fn walk_expr<'a>(&'a self, expr: ExprId, visit: &mut impl FnMut(Part<'a>) -> bool) {
        if visit(Part::Expr(expr)) {
            self.walk_inside_expr(expr, visit);
        }
    }

    fn walk_exprs<'a, 'e>(
        &'a self,
        exprs: impl IntoIterator<Item = &'e ExprId>,
        visit: &mut impl FnMut(Part<'a>) -> bool,
    ) {
        exprs.into_iter().for_each(|&expr| self.walk_expr(expr, visit));
    }

    fn walk_inside_stmt<'a>(&'a self, stmt: &'a Stmt, visit: &mut impl FnMut(Part<'a>) -> bool) {
        match stmt {
            Stmt::Let(_, value)
            | Stmt::Eval(value)
            | Stmt::Discard(value)
            | Stmt::Yield(value)
            | Stmt::Apply { call: value, .. } => self.walk_expr(*value, visit),
            Stmt::Redirect { name, place } => self.walk_exprs([place, name], visit),
            Stmt::Unpack(unpack) => {
                self.walk_expr(unpack.subject, visit);
                self.walk_block(unpack.otherwise.as_deref().unwrap_or_default(), visit);
            }
            Stmt::Assign { place, value } | Stmt::Update { place, operand: value, .. } => {
                self.walk_exprs([place, value], visit);
            }
            Stmt::Block(block) | Stmt::Steps(block) | Stmt::Defer(block) => self.walk_block(block, visit),
            Stmt::If(whole) => {
                for branch in &whole.branches {
                    self.walk_block(&branch.setup, visit);
                    branch.conditions.iter().for_each(|condition| self.walk_expr(condition.tested(), visit));
                    self.walk_block(&branch.body, visit);
                }
                self.walk_block(&whole.otherwise, visit);
            }
            Stmt::Loop(looping) => {
                match &looping.head {
                    LoopHead::While { setup, conditions, step } => {
                        self.walk_block(setup, visit);
                        conditions.iter().for_each(|condition| self.walk_expr(condition.tested(), visit));
                        self.walk_block(step, visit);
                    }
                    LoopHead::Range { start, end, step, .. } => {
                        self.walk_exprs([start, end].into_iter().chain(step), visit)
                    }
                    LoopHead::Each { source, .. } => self.walk_expr(*source, visit),
                }
                self.walk_block(&looping.body, visit);
            }
            Stmt::Match(matching) => {
                self.walk_expr(matching.subject, visit);
                for case in &matching.cases {
                    self.walk_exprs(&case.guard, visit);
                    self.walk_block(&case.body, visit);
                }
            }
            Stmt::Return(value) => self.walk_exprs(value, visit),
            Stmt::Break(_) | Stmt::Continue(_) => {}
        }
    }

    pub fn walk_inside_expr<'a>(&'a self, expr: ExprId, visit: &mut impl FnMut(Part<'a>) -> bool) {
        use ExprKind::*;
        match &self[expr].kind {
            Int(_) | Float(_) | Str(_) | Zero | Local(_) | Global(_) | Function(_) | Callback(_) => {}
            Field { base: inner, .. }
            | Deref(inner)
            | Lend(inner)
            | AddressOf(inner)
            | Negate(inner)
            | Not(inner)
            | Complement(inner)
            | Convert(_, inner)
            | FromInt(inner)
            | Catch(inner)
            | Try { operand: inner, .. } => self.walk_expr(*inner, visit),
            Index { base: first, index: second }
            | Entry { map: first, key: second }
            | Binary(_, first, second)
            | Repeat { value: first, count: second } => self.walk_exprs([first, second], visit),
            Slice { base, bounds } => {
                self.walk_exprs([base].into_iter().chain(self[*bounds].iter().flatten()), visit)
            }
            Error(operands)
            | Call { args: operands, .. }
            | Cpp { args: operands, .. }
            | List(operands)
            | Map(operands)
            | Variant { payload: operands, .. } => {
                self.walk_exprs(&self[*operands], visit);
            }
            CallValue { function, args } => {
                self.walk_exprs([function].into_iter().chain(&self[*args]), visit)
            }
            Struct(fields) => self.walk_exprs(self[*fields].iter().map(|(_, value)| value), visit),
            Closure(closure) => self.walk_block(&self[*closure].body, visit),
            Format(format) => {
                if let FormatTarget::Assert(condition) = self[*format].target {
                    self.walk_expr(condition, visit);
                }
                self.walk_exprs(&self[*format].values, visit);
            }
            Choice(block) => self.walk_block(&self[*block], visit),
            Then(block, value) => {
                self.walk_block(&self[*block], visit);
                self.walk_expr(*value, visit);
            }
        }
    }
}
