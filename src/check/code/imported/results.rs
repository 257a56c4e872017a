//! What a use gives: a value of Crow's, a C++ value, or a place.

use super::super::operand::{Operand, Value};
use super::Resolved;
use crate::check::Checker;
use crate::source::Span;
use crate::types::body::{ExprId, ExprKind};
use crate::types::imported::{CppType, CppUse, Gives};
use crate::types::{Type, TypeId};

impl Checker<'_> {
    pub(super) fn add_use(
        &mut self,
        used: CppUse,
        args: Vec<ExprId>,
        resolved: Resolved,
        keeps_class: bool,
        span: Span,
    ) -> Operand {
        let (code, args) = (self.frame.body.cpp_uses.alloc(used), self.run(args));
        let node = self.add(ExprKind::Cpp { code, args }, Type::VOID, span);
        self.frame.cpp.uses.insert(node, resolved);
        self.result_of(node, keeps_class)
    }

    /// The type that `node` is read as, and the one in which a class stays a class.
    pub(super) fn result_types(&self, node: ExprId) -> [TypeId; 2] {
        let (Resolved { outcome, origin, .. }, module) = (&self.frame.cpp.uses[&node], self.cpp_module());
        [self.model.read_type(&outcome.ty, origin, module), self.model.kept_type(&outcome.ty, origin, module)]
    }

    fn result_of(&mut self, node: ExprId, keeps_class: bool) -> Operand {
        let ([read, kept], outcome) = (self.result_types(node), &self.frame.cpp.uses[&node].outcome);
        // Reading an option or a tuple that stays where it is copies its parts.
        let is_readable =
            || !outcome.is_lvalue || !self.model.is_resource(read) || self.model.is_copied_resource(read);
        let ty = if !keeps_class && is_readable() { read } else { kept };
        let is_place = match outcome.ty {
            CppType::Array(..) => outcome.is_lvalue && !outcome.is_const || self.is_cpp(ty),
            _ => outcome.is_lvalue && self.is_cpp(ty) && !self.model.is_scalar(ty),
        };
        let is_function = outcome.is_lvalue
            && outcome.is_const
            && *outcome.ty.shape() == crate::types::imported::Shape::FunctionPointer;
        if is_place && !is_function {
            return self.as_place(node, ty);
        }
        self.use_mut(node).gives = if ty == Type::VOID { Gives::Nothing } else { Gives::Value };
        self.frame.body.exprs[node].ty = ty;
        self.operand_of(node)
    }

    /// Makes `node` give the address of its result, and gives the place there.
    pub(super) fn as_place(&mut self, node: ExprId, ty: TypeId) -> Operand {
        self.use_mut(node).gives = Gives::Address;
        self.frame.body.exprs[node].ty = self.model.pointer_to(ty);
        self.code(ExprKind::Deref(node), ty, self.frame.body[node].span)
    }

    /// The use that gives `operand` as a value.
    pub(super) fn value_use(&self, operand: Operand) -> Option<ExprId> {
        let Value::Code(expr) = operand.value else { return None };
        self.use_behind(expr).filter(|&node| node == expr)
    }

    /// `operand` as the C++ object that it has been read from, if it has.
    pub(super) fn unconverted(&mut self, operand: Operand) -> Operand {
        match self.value_use(operand).filter(|_| !self.is_cpp(operand.ty)) {
            Some(node) if matches!(self.frame.cpp.uses[&node].outcome.ty, CppType::Named(_)) => {
                self.result_of(node, true)
            }
            _ => operand,
        }
    }

    /// Likewise for an array or a class that is a place, which then need not be copied.
    pub(in crate::check::code) fn in_place(&mut self, operand: Operand) -> Operand {
        match self.value_use(operand).filter(|node| self.frame.cpp.uses[node].outcome.is_lvalue) {
            Some(node) if matches!(self.kind_of(operand.ty), Type::Array(..)) => {
                self.as_place(node, operand.ty)
            }
            Some(_) => self.unconverted(operand),
            None => operand,
        }
    }

    /// `value`, which is evaluated only for its effects, without the making of a result.
    pub(in crate::check::code) fn without_result(&mut self, value: ExprId) -> ExprId {
        let Some(node) = self.use_behind(value) else { return value };
        self.use_mut(node).gives = Gives::Nothing;
        self.frame.body.exprs[node].ty = Type::VOID;
        node
    }

    pub(in crate::check::code) fn is_cpp_call(&self, expr: ExprId) -> bool {
        self.use_behind(expr).is_some_and(|node| self.frame.cpp.uses[&node].is_call)
    }
}
