//! Unary and binary operators.

use std::cmp::Ordering;

use super::fold;
use super::need::Need;
use super::operand::{Operand, Operation, Value};
use crate::check::{Checker, errors};
use crate::source::{Id, Span};
use crate::syntax::ast;
use crate::syntax::operator::{BinaryOp, Operator, UnaryOp};
use crate::types::body::{Conversion, ExprKind, LocalKind, Stmt};
use crate::types::{Bound, IntType, Type, TypeId};

/// A chain of operators is cut into pieces of this length, so that no later pass meets a deep tree.
const LONGEST_CHAIN: usize = 32;

/// One operator of a chain. Its span starts where the chain does.
#[derive(Clone, Copy)]
pub(in crate::check) struct Link {
    op: BinaryOp,
    left: ast::ExprId,
    right: ast::ExprId,
    span: Span,
}

fn result_type(op: BinaryOp, operands: TypeId) -> TypeId {
    if op.is_comparison() { Type::BOOL } else { operands }
}

impl Checker<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Operand, span: Span) -> Operand {
        if let Some(method) =
            self.own_operator(operand.ty, Operator::Negate).filter(|_| op == UnaryOp::Negate)
        {
            return self.apply(method, operand, None, span);
        }
        if self.is_cpp(operand.ty) {
            return self.cpp_unary(op, operand, span);
        }
        let operand = if op == UnaryOp::Not { self.truth(operand) } else { operand };
        let (ty, int) = (operand.ty, self.model.types.as_int(operand.ty));
        let allowed = match op {
            UnaryOp::Not => ty == Type::BOOL,
            UnaryOp::Complement => operand.is_integer(),
            _ => operand.is_untyped() || self.model.is_number(ty),
        };
        match (op, operand.value) {
            _ if !allowed => self.fail(errors::bad_operand(span, op, &self.describe(operand)), &[operand]),
            (UnaryOp::Plus, Value::Code(_)) => {
                // It is a value, even of a place.
                self.converted(Conversion::Cast, operand, ty)
            }
            (UnaryOp::Plus, _) => operand,
            (UnaryOp::Not, Value::Int(value)) => Operand::bool(value == 0, span),
            (UnaryOp::Negate, Value::Float(value)) => Operand::float(-value, ty, span),
            (UnaryOp::Negate, Value::Int(value)) => {
                self.fold_integers(BinaryOp::Subtract, 0, value, ty, span)
            }
            (UnaryOp::Complement, Value::Int(value)) if let Some(int) = int => {
                Operand::int(int.wrap(!value), ty, span)
            }
            _ if operand.is_untyped() => self.postpone(Operation::Unary(op, operand), span),
            _ => {
                let make = match op {
                    UnaryOp::Not => ExprKind::Not,
                    UnaryOp::Complement => ExprKind::Complement,
                    _ => ExprKind::Negate,
                };
                let inner = self.emit(operand);
                self.code(make(inner), ty, span)
            }
        }
    }

    /// Checks `a + b + c + …` from its first operand up, without recursing down its left side.
    pub(super) fn chain(&mut self, whole: ast::ExprId, hint: TypeId) -> Operand {
        let (base, mut link) = (self.spine.len(), self.link(whole));
        while let ast::ExprKind::Binary(..) = self.ast[link.left].kind {
            self.spine.push(link);
            link = self.link(link.left);
        }
        let (op, hint) = (link.op, self.first_hint(link.op, hint));
        // The side that can tell its own type is checked first, as the context of the other.
        let gives_context =
            op.is_comparison() || op == BinaryOp::Add || !op.is_shift() && self.is_choice(link.left);
        let (mut left, mut right);
        if gives_context && self.may_need_context(link.left) && self.leans_on(link.left, link.right) {
            right = self.expr(link.right, hint);
            left = self.beside(op, right, link.left);
        } else {
            left = self.expr(link.left, hint);
            right = self.right_of(op, left, link.right);
        }
        let (mut set_aside, mut length) = (None, 0);
        loop {
            left = self.binary(link.op, left, right, link.span);
            if self.spine.len() == base {
                if let Some(first) = set_aside {
                    left = self.after(first, left);
                }
                return left;
            }
            length += usize::from(matches!(left.value, Value::Code(_)));
            if length == LONGEST_CHAIN {
                (left, length) = (self.set_aside(left, link.span, &mut set_aside), 0);
            }
            link = self.spine.pop().expect("there is more of the chain");
            right = self.right_of(link.op, left, link.right);
        }
    }

    #[inline]
    fn link(&self, expr: ast::ExprId) -> Link {
        let ast::Expr { kind: ast::ExprKind::Binary(op, left, right), span } = self.ast[expr] else {
            unreachable!("a chain is made of operators")
        };
        Link { op, left, right, span }
    }

    /// Gives `value` a local, which `block` declares.
    #[cold]
    fn set_aside(&mut self, value: Operand, span: Span, block: &mut Option<Id<Vec<Stmt>>>) -> Operand {
        let value = self.emit(value);
        let (local, declaration) = self.put_aside(value, LocalKind::Let);
        let blocks = &mut self.frame.body.blocks;
        let block = *block.get_or_insert_with(|| blocks.alloc(Vec::new()));
        blocks[block].push(declaration);
        self.read(local, span)
    }

    #[cold]
    fn after(&mut self, first: Id<Vec<Stmt>>, value: Operand) -> Operand {
        let last = self.emit(value);
        self.code(ExprKind::Then(first, last), value.ty, value.span)
    }

    /// Only the joining of lists hands the hint of the whole on to its first operand.
    #[inline]
    fn first_hint(&self, op: BinaryOp, hint: TypeId) -> TypeId {
        let joins_lists =
            op == BinaryOp::Add && hint != Type::UNKNOWN && matches!(self.kind_of(hint), Type::List(_));
        if joins_lists { hint } else { Type::UNKNOWN }
    }

    fn leans_on(&mut self, left: ast::ExprId, right: ast::ExprId) -> bool {
        let need = self.need(left);
        matches!(self.ast[left].kind, ast::ExprKind::Unary(UnaryOp::Ampersand, _))
            || need > Need::Nothing && need > self.need(right)
    }

    /// Checks the right operand of `op`.
    #[inline]
    pub(super) fn right_of(&mut self, op: BinaryOp, left: Operand, right: ast::ExprId) -> Operand {
        match self.own_operand_type(op, left.ty) {
            Some(wanted) => self.expr(right, wanted),
            None if self.is_cpp(left.ty) && !op.is_logical() => self.cpp_operand(right, left.ty),
            None => self.beside(op, left, right),
        }
    }

    /// Checks an operand of `op`, given the `other`.
    #[inline]
    fn beside(&mut self, op: BinaryOp, other: Operand, operand: ast::ExprId) -> Operand {
        let hint = self.context_for(op, other);
        self.guided(operand, hint, &|this| {
            // A choice of integer constants is an `int`, which these types would not meet.
            let is_apart =
                this.model.types.as_int(other.ty).is_none_or(|int| int.meet(IntType::I32).is_none());
            match this.model.is_number(other.ty) {
                true if is_apart && !op.is_shift() => other.ty,
                true => Type::UNKNOWN,
                false => hint,
            }
        })
    }

    #[inline]
    fn context_for(&self, op: BinaryOp, other: Operand) -> TypeId {
        match op {
            _ if op.is_comparison() => other.ty,
            BinaryOp::Add if !Type::is_int(other.ty) => self.joined_type(other.ty).unwrap_or(Type::UNKNOWN),
            _ => Type::UNKNOWN,
        }
    }

    /// What `+` makes of a string, list or array.
    fn joined_type(&self, ty: TypeId) -> Option<TypeId> {
        match self.kind_of(ty) {
            Type::Str | Type::List(_) | Type::Error => Some(ty),
            _ => Some(self.intern(Type::List(self.model.element(ty)?))),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        if op.is_logical() && !self.is_overloaded_logic(op, [left, right], span) {
            let (left, right) = (self.truth(left), self.truth(right));
            return self.combine(op, left, right, span);
        }
        if let Some(method) = self.own_operator(left.ty, Operator::Binary(op)) {
            return self.apply(method, left, Some(right), span);
        }
        if self.is_cpp(left.ty) || self.is_cpp(right.ty) {
            return self.cpp_binary(op, left, right, span);
        }
        if left.is_untyped() && (right.is_untyped() || op.is_shift()) {
            return self.untyped_binary(op, left, right, span);
        }
        if op == BinaryOp::Subtract && left.ty == Type::CHAR && right.ty == Type::CHAR {
            let (left, right) =
                (self.cast(left, Type::INT, left.span), self.cast(right, Type::INT, right.span));
            return self.combine(op, left, right, span);
        }
        if op.is_comparison() && left.ty != right.ty && left.is_integer() && right.is_integer() {
            return self.compare_integers(op, left, right, span);
        }
        let Some(work) = self.working_type(op, left, right, span) else {
            return self.spoiled(span, &[left, right]);
        };
        let (left, right) = (self.coerce(left, work), self.right_operand(op, right, work));
        self.combine(op, left, right, span)
    }

    pub(super) fn right_operand(&mut self, op: BinaryOp, right: Operand, work: TypeId) -> Operand {
        let is_moved = || {
            right.ty != work
                && !op.is_comparison()
                && matches!(self.kind_of(work), Type::Pointer(_) | Type::Char)
        };
        if op.is_shift() || is_moved() {
            self.any_integer(right)
        } else if (work, right.ty) == (Type::STR, Type::CHAR) {
            right
        } else {
            self.coerce(right, work)
        }
    }

    /// The type in which `op` works on these operands, of which at least one has a type. Reports if there is none.
    pub(super) fn working_type(
        &mut self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Option<TypeId> {
        if Type::is_int(left.ty) && (left.ty == right.ty || right.is_untyped_integer()) {
            return Some(left.ty);
        }
        if self.is_error(left.ty) || self.is_error(right.ty) {
            return None;
        }
        let work = match self.kind_of(left.ty) {
            _ if op.is_shift() => Some(left.ty),
            Type::Char if right.is_integer() && matches!(op, BinaryOp::Add | BinaryOp::Subtract) => {
                return Some(left.ty);
            }
            Type::Str if right.ty == Type::CHAR && op == BinaryOp::Add => Some(left.ty),
            Type::Pointer(target) if !op.is_comparison() => {
                let has_size = target != Type::VOID && !self.is_opaque(target);
                (has_size && right.is_integer()).then_some(left.ty)
            }
            _ => self.meet(left, right).filter(|_| {
                !op.is_wrapping() || left.ty == right.ty || left.is_untyped() || right.is_untyped()
            }),
        };
        let work =
            if op == BinaryOp::Add { work.map(|work| self.joined_type(work).unwrap_or(work)) } else { work };
        let work = work.filter(|&work| self.allows(op, work));
        if work.is_none() {
            self.report(self.bad_operands(op, left, right, span));
        }
        work
    }

    /// The type that holds the values of both operands.
    pub(in crate::check) fn meet(&self, left: Operand, right: Operand) -> Option<TypeId> {
        let (typed, constant) = match (left.is_untyped(), right.is_untyped()) {
            (true, true) => {
                return Some(self.widest_default(self.default_type(left), self.default_type(right)));
            }
            (false, false) if left.ty == Type::CSTR && matches!(right.value, Value::Str(_)) => {
                return Some(Type::CSTR);
            }
            (false, false) => return self.meet_types(left.ty, right.ty),
            (false, true) => (left, right),
            (true, false) => (right, left),
        };
        let is_float = matches!(self.kind_of(typed.ty), Type::Float(_));
        (is_float || constant.is_untyped_integer() && self.model.is_number(typed.ty)).then_some(typed.ty)
    }

    pub(super) fn meet_types(&self, a: TypeId, b: TypeId) -> Option<TypeId> {
        match (self.kind_of(a), self.kind_of(b)) {
            _ if a == b => Some(a),
            (Type::Int(a), Type::Int(b)) => a.meet(b).map(Type::int),
            (Type::Float(_), Type::Float(_)) => Some(Type::F64),
            (Type::Str, _) | (_, Type::Str) => None,
            _ => self.joined_type(a).filter(|&list| Some(list) == self.joined_type(b)),
        }
    }

    fn allows(&self, op: BinaryOp, ty: TypeId) -> bool {
        use BinaryOp::*;
        match (op, self.kind_of(ty)) {
            (_, Type::Int(_)) | (Add, Type::Str | Type::List(_)) | (Add | Subtract, Type::Pointer(_)) => true,
            (Add | Subtract | Multiply | Divide, _) => self.model.is_number(ty),
            _ => op.is_comparison() && self.model.may_compare(ty, Bound::for_comparison(op)),
        }
    }

    fn untyped_binary(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        match (left.value, right.value) {
            (Value::Int(a), Value::Int(b)) if right.is_integer() && !op.is_wrapping() => {
                self.fold_integers(op, a, b, Type::UNKNOWN, span)
            }
            _ if left.is_integer() && right.is_integer() && !op.is_comparison() => {
                self.postpone(Operation::Binary(op, left, right), span)
            }
            _ if op.is_shift() => self.fail(self.bad_operands(op, left, right, span), &[left, right]),
            _ => {
                let left =
                    self.coerce(left, self.widest_default(self.default_type(left), self.default_type(right)));
                let result = self.binary(op, left, right, span);
                if matches!(result.value, Value::Float(_)) {
                    Operand { ty: Type::UNKNOWN, ..result }
                } else {
                    result
                }
            }
        }
    }

    /// Exact for every pair: a constant keeps its value, and where no type holds both sides, each keeps its own.
    fn compare_integers(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        if let (Value::Int(a), Value::Int(b)) = (left.value, right.value) {
            return self.fold_integers(op, a, b, Type::UNKNOWN, span);
        }
        for (constant, other, order) in [(left, right, Ordering::Greater), (right, left, Ordering::Less)] {
            if let Value::Int(value) = constant.value
                && !IntType::I64.holds(value)
                && !IntType::U64.holds(value)
            {
                // No type holds it, so its sign settles the answer.
                let holds = fold::holds(op, Some(if value > 0 { order } else { order.reverse() }));
                let evaluated = Stmt::Discard(self.emit(other));
                let (block, answer) =
                    (self.frame.body.blocks.alloc(vec![evaluated]), self.emit(Operand::bool(holds, span)));
                return self.code(ExprKind::Then(block, answer), Type::BOOL, span);
            }
        }
        let [left, right] = [(left, right.ty), (right, left.ty)].map(|(side, other)| {
            match (side.value, self.model.types.as_int(other)) {
                (Value::Int(value), Some(int)) if !int.holds(value) => self.with_default_type(side),
                (Value::Int(_) | Value::Pending(_), Some(_)) => self.coerce(side, other),
                _ => side,
            }
        });
        let [left, right] = [left, right].map(|side| match self.meet_types(left.ty, right.ty) {
            Some(work) => self.coerce(side, work),
            None => side,
        });
        self.combine(op, left, right, span)
    }

    /// Applies `op` to operands that have been converted for it.
    fn combine(&mut self, op: BinaryOp, left: Operand, right: Operand, span: Span) -> Operand {
        let ty = result_type(op, left.ty);
        match (left.value, right.value) {
            _ if left.ty == Type::ERROR || right.ty == Type::ERROR => self.spoiled(span, &[left, right]),
            (Value::Int(a), Value::Int(b)) if ty == Type::CHAR => {
                let moved = self.fold_integers(op, a, b, Type::int(IntType::U8), span);
                if self.is_error(moved.ty) { moved } else { Operand { ty, ..moved } }
            }
            (Value::Int(a), Value::Int(b)) => self.fold_integers(op, a, b, left.ty, span),
            (Value::Float(a), Value::Float(b)) => match fold::floats(op, a, b) {
                Some(value) => Operand::float(value, ty, span),
                None => Operand::bool(fold::holds(op, a.partial_cmp(&b)), span),
            },
            _ => {
                let (left, right) = (self.emit(left), self.emit(right));
                self.code(ExprKind::Binary(op, left, right), ty, span)
            }
        }
    }

    fn fold_integers(&mut self, op: BinaryOp, a: i128, b: i128, ty: TypeId, span: Span) -> Operand {
        match fold::integers(op, a, b, self.model.types.as_int(ty)) {
            Ok(value) => Operand::int(value, result_type(op, ty), span),
            Err(fault) => self.fail(errors::constant_fault(span, fault, self.model.types.as_int(ty)), &[]),
        }
    }
}
