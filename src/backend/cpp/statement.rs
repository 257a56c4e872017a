//! Blocks, and the statements that do not branch.

use super::emitter::Emitter;
use super::expression::Precedence;
use crate::mir::{Check, ExprId, ExprKind, LocalId, Passing, Stmt, StmtKind, TypeKind};
use crate::syntax::operator::BinaryOp;

impl<'p> Emitter<'p> {
    pub fn function_body(&mut self, block: &'p [Stmt]) {
        match block {
            [rest @ .., Stmt { kind: StmtKind::Return(None), .. }] => self.statements(rest),
            _ => self.statements(block),
        }
    }

    pub fn block(&mut self, block: &'p [Stmt]) {
        self.braces(|this| this.scoped_statements(block));
    }

    pub fn scoped_statements(&mut self, block: &'p [Stmt]) {
        let mark = self.scope_mark();
        self.statements(block);
        self.leave_scope(mark);
    }

    pub fn statements(&mut self, block: &'p [Stmt]) {
        for (index, statement) in block.iter().enumerate() {
            if !self.frame.renamed.is_empty() && self.with_alias(&block[index..]) {
                return;
            }
            self.statement(statement);
        }
    }

    pub fn statement(&mut self, statement: &'p Stmt) {
        self.show(statement.site);
        match &statement.kind {
            &StmtKind::Let(local, value) => {
                self.line("");
                self.declaration(local, value);
                self.put(";");
            }
            StmtKind::Assign { .. } | StmtKind::Eval(_) => {
                self.line("");
                self.action(statement);
                self.put(";");
            }
            &StmtKind::OnUnwind(call) => {
                self.line("const ");
                self.runtime("OnUnwind");
                write!(self, " crow_guard_{}([&] {{ ", statement.id.index());
                self.discard(call);
                self.put("; });");
            }
            StmtKind::Block(block) if declares(block) => {
                self.line("");
                self.block(block);
            }
            StmtKind::Block(block) => self.statements(block),
            StmtKind::If { branches, otherwise } => self.if_statement(branches, otherwise),
            StmtKind::Switch(switch) => self.switch(switch),
            StmtKind::Loop(repeated) => self.loop_statement(repeated),
            StmtKind::Labelled(label, block) => self.labelled(*label, block),
            StmtKind::Break(label) => self.break_out_of(*label),
            StmtKind::Continue(label) => self.continue_with(*label),
            StmtKind::Return(value) => self.return_statement(*value),
            StmtKind::Write(sink, pieces) => self.write(*sink, pieces, statement.site),
            StmtKind::Unreachable => self.line("__builtin_unreachable();"),
        }
        // Every branch passes the brace that may follow, so that must not have the line of the last one.
        self.show(statement.site);
    }

    pub fn declaration(&mut self, id: LocalId, value: ExprId) {
        let local = &self.body[id];
        let name = self.name_local(id);
        // g++ 12 folds a `const` float that is made from another one late, and crashes if the result reaches a struct in an array.
        let is_float = matches!(self.program[local.ty].kind, TypeKind::Float(_));
        if local.passing == Passing::Value && self.is_const_local(id) && !is_float {
            self.const_type(local.ty);
        } else {
            self.held_type(local.ty, local.passing);
        }
        self.put(" ");
        self.name(name);
        match self.body[value].kind {
            ExprKind::Zero if !self.is_scalar(local.ty) => self.put("{}"),
            ExprKind::Aggregate(parts) if self.program.part_count(local.ty).is_some() => {
                self.braced_parts(local.ty, &self.body[parts], Self::value);
            }
            _ => {
                self.put(" = ");
                self.argument(value, local.passing);
            }
        }
    }

    /// An assignment or an evaluation, without its `;`.
    pub fn action(&mut self, statement: &Stmt) {
        match statement.kind {
            StmtKind::Assign { place, value } => self.assignment(place, value),
            StmtKind::Eval(value) => self.discard(value),
            _ => unreachable!("only these two are expressions in C++"),
        }
    }

    fn discard(&mut self, value: ExprId) {
        use ExprKind::*;
        match self.body[value].kind {
            Call { .. } | CallCode { .. } | Storage(..) | Unique(_) => self.bare(value, Precedence::Any),
            _ => {
                self.put("static_cast<void>(");
                self.expression(value, Precedence::Any);
                self.put(")");
            }
        }
    }

    fn return_statement(&mut self, value: Option<ExprId>) {
        let Some(value) = value else { return self.line("return;") };
        if self.is_void(self.body[value].ty) {
            self.line("");
            self.discard(value);
            self.put(";");
            return self.line("return;");
        }
        self.line("return ");
        match self.body[value].kind {
            // C++ moves a local that is returned, or even builds it in the caller's place.
            ExprKind::Move(place) if self.is_own_local(place) => self.expression(place, Precedence::Any),
            _ => self.value(value),
        }
        self.put(";");
    }

    fn is_own_local(&self, place: ExprId) -> bool {
        matches!(self.body[place].kind, ExprKind::Local(local) if self.body[local].passing == Passing::Value)
    }

    /// C++17 evaluates the right side first, as Crow does.
    fn assignment(&mut self, place: ExprId, value: ExprId) {
        if let Some((op, right)) = self.compound(place, value) {
            return self.compound_assignment(place, op, right);
        }
        let ty = self.body[place].ty;
        // The runtime's classes and enums take what is assigned to them by value.
        let takes_copy = self.program[ty].owns && self.program.part_count(ty).is_none();
        let is_read_first = self.is_scalar(ty) || takes_copy;
        self.expression(place, Precedence::Unary);
        self.put(" = ");
        let source = match self.body[value].kind {
            ExprKind::Copy(source) => Some(source),
            kind => kind.is_place().then_some(value),
        };
        match source {
            // Assigning field by field, or looking the place up, could free what is being copied.
            Some(source) if !is_read_first && (self.program[ty].owns || self.is_looked_up(place)) => {
                self.runtime("copy");
                self.enclosed(source);
            }
            _ => self.value(value),
        }
    }

    /// The operator and right side with which `place = value` can be written as `place op= right`.
    fn compound(&self, place: ExprId, value: ExprId) -> Option<(BinaryOp, ExprId)> {
        let ExprKind::Binary { op, check, left, right } = self.body[value].kind else { return None };
        let fits =
            !op.is_comparison() && !op.is_logical() && self.body.same(place, left) && self.is_unchecked(left);
        (fits && self.helper_for(op, check, [left, right]).is_none() && !self.has_side_effects(right))
            .then_some((op, right))
    }

    fn compound_assignment(&mut self, place: ExprId, op: BinaryOp, right: ExprId) {
        let by_one = matches!(self.body[right].kind, ExprKind::Int(bits) if bits.unsigned() == 1);
        if by_one && matches!(op, BinaryOp::Add | BinaryOp::Subtract) {
            self.put(if op == BinaryOp::Add { "++" } else { "--" });
            return self.expression(place, Precedence::Unary);
        }
        self.expression(place, Precedence::Unary);
        self.out.extend([" ", op.spelling(), "= "]);
        self.operand(right, Precedence::Any);
    }

    /// Whether a place has no check that writing it only once would lose.
    fn is_unchecked(&self, place: ExprId) -> bool {
        use ExprKind::*;
        let is_plain = |kind| {
            matches!(kind, Local(_) | Global(_) | Int(_) | Field { .. } | Index { check: Check::Safe, .. })
        };
        !self.body.any_node(place, &mut |node| !is_plain(self.body[node].kind))
    }

    /// Whether the place lies in a list or a box, or behind a pointer.
    fn is_looked_up(&self, place: ExprId) -> bool {
        use ExprKind::*;
        !self
            .body
            .spine(place)
            .all(|part| matches!(self.body[part].kind, Local(_) | Global(_) | Field { .. } | Payload { .. }))
    }

    fn has_side_effects(&self, id: ExprId) -> bool {
        self.body.any_node(id, &mut |node| match self.body[node].kind {
            ExprKind::Storage(op, _) => op.passings()[0] == Passing::Place,
            kind => matches!(kind, ExprKind::Move(_) | ExprKind::Call { .. } | ExprKind::CallCode { .. }),
        })
    }
}

/// Whether a block needs braces of its own.
pub fn declares(block: &[Stmt]) -> bool {
    block.iter().any(|statement| matches!(statement.kind, StmtKind::Let(..)))
}
