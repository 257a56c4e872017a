//! What checking an expression gives: code, or a constant that has not been written down yet.

use crate::check::Checker;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Id, Run, Span};
use crate::syntax::ast::StringLiteral;
use crate::syntax::operator::{BinaryOp, UnaryOp};
use crate::types::body::{ExprId, ExprKind, StringId};
use crate::types::{Bits, IntType, Type, TypeId};

#[derive(Clone, Copy, Debug)]
pub(in crate::check) struct Operand {
    pub value: Value,
    /// `Unknown` for a number that waits for its context to give it a type.
    pub ty: TypeId,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::check) enum Value {
    /// A mistake that has been reported.
    Error,
    Code(ExprId),
    /// An integer, `char` or `bool`.
    Int(i128),
    Float(f64),
    Str(Literal),
    /// A variant without a payload, by its position.
    Variant(u32),
    Pending(Id<Pending>),
}

/// A string literal in the syntax tree of this file, or else of the deferred body at hand.
#[derive(Clone, Copy, Debug)]
pub(in crate::check) struct Literal(pub Option<FileId>, pub Id<StringLiteral>);

/// An operation on constants that cannot be done before their type is known: `~1`, `3 -% 5`, or `1 << n`.
#[derive(Clone, Copy, Debug)]
pub(in crate::check) struct Pending {
    pub operation: Operation,
    /// The type that it takes where nothing gives it one.
    pub default: IntType,
    pub size: u32,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::check) enum Operation {
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, Operand, Operand),
}

impl Operand {
    pub fn error(span: Span) -> Operand {
        Operand { value: Value::Error, ty: Type::ERROR, span }
    }

    pub fn int(value: i128, ty: TypeId, span: Span) -> Operand {
        Operand { value: Value::Int(value), ty, span }
    }

    pub fn bool(value: bool, span: Span) -> Operand {
        Operand::int(value.into(), Type::BOOL, span)
    }

    /// Rounds `value` to its type.
    pub fn float(value: f64, ty: TypeId, span: Span) -> Operand {
        Operand {
            value: Value::Float(if ty == Type::F32 { f64::from(value as f32) } else { value }),
            ty,
            span,
        }
    }

    pub fn is_untyped(&self) -> bool {
        self.ty == Type::UNKNOWN
    }

    pub fn is_untyped_integer(&self) -> bool {
        self.is_untyped() && !matches!(self.value, Value::Float(_))
    }

    pub fn is_integer(&self) -> bool {
        self.is_untyped_integer() || Type::is_int(self.ty)
    }
}

impl Checker<'_> {
    #[inline]
    pub(super) fn code(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> Operand {
        Operand { value: Value::Code(self.add(kind, ty, span)), ty, span }
    }

    pub(super) fn operand_of(&self, expr: ExprId) -> Operand {
        Operand { value: Value::Code(expr), ty: self.type_of(expr), span: self.frame.body[expr].span }
    }

    /// Writes an operand down as code, with its default type if it has none yet.
    #[inline]
    pub(super) fn emit(&mut self, operand: Operand) -> ExprId {
        match operand.value {
            Value::Code(expr) => expr,
            _ => self.emit_constant(operand),
        }
    }

    fn emit_constant(&mut self, operand: Operand) -> ExprId {
        let operand = self.with_default_type(operand);
        let kind = match operand.value {
            Value::Code(expr) => return expr,
            Value::Int(value) => ExprKind::Int(Bits::from_int(value)),
            Value::Float(value) => ExprKind::Float(Bits::from_float(value)),
            Value::Str(literal) => ExprKind::Str(self.add_string(literal)),
            Value::Variant(index) => ExprKind::Variant { index, payload: Run::EMPTY },
            Value::Error | Value::Pending(_) => {
                self.frame.body.has_errors = true;
                ExprKind::Error(Run::EMPTY)
            }
        };
        self.add(kind, operand.ty, operand.span)
    }

    pub(super) fn literal_bytes(&self, Literal(file, id): Literal) -> &[u8] {
        let ast = file.map(|file| self.parsed.ast(file)).or(self.own.map(|(own, _)| &own.ast));
        &ast.expect("only a deferred body has no file")[id].bytes
    }

    pub(super) fn add_string(&mut self, literal: Literal) -> StringId {
        let bytes = self.literal_bytes(literal).to_vec();
        self.frame.body.strings.alloc(bytes)
    }

    /// Stands for a mistake that has been reported. It keeps the code of the `parts`, which may have mistakes of
    /// their own for a later pass to find.
    #[cold]
    pub(super) fn spoiled(&mut self, span: Span, parts: &[Operand]) -> Operand {
        let code = parts
            .iter()
            .filter_map(|part| if let Value::Code(expr) = part.value { Some(expr) } else { None });
        let code = self.run(code);
        self.frame.body.has_errors = true;
        if code.is_empty() {
            Operand::error(span)
        } else {
            self.code(ExprKind::Error(code), Type::ERROR, span)
        }
    }

    /// Reports a mistake, unless it comes of an earlier one in the `parts`.
    #[cold]
    pub(super) fn fail(&mut self, diagnostic: Diagnostic, parts: &[Operand]) -> Operand {
        let span = diagnostic.span().unwrap_or_default();
        if !parts.iter().any(|part| self.is_error(part.ty)) {
            self.report(diagnostic);
        }
        self.spoiled(span, parts)
    }

    /// How a message speaks of an operand.
    pub(in crate::check) fn describe(&self, operand: Operand) -> String {
        match operand.value {
            Value::Float(_) if operand.is_untyped() => "a float".to_owned(),
            _ if operand.is_untyped() => "an integer".to_owned(),
            _ => format!("`{}`", self.show(operand.ty)),
        }
    }
}
