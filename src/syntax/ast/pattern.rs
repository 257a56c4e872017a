//! Patterns, as they are written.

use super::*;

#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub kind: PatternKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum PatternKind {
    Error,
    /// `_`, a new name or a constant. The expression is always a `Name`.
    Name(ExprId),
    /// A name that is new even if a constant has it: that of a loop, or of a `Rest`.
    New(IdentId),
    /// A literal, perhaps negated, or a path with a dot such as `limits.MAX` or `Shape.Dot`.
    Value(ExprId),
    Range {
        start: ExprId,
        end: ExprId,
        inclusive: bool,
    },
    /// `.Name`, `.Name(payload)` or `Owner.Name(payload)`.
    Variant {
        owner: Option<ExprId>,
        name: IdentId,
        payload: Option<Run<PatternId>>,
    },
    Tuple(Run<PatternId>),
    /// Its fields are `Labelled`.
    Struct {
        ty: ExprId,
        fields: Run<PatternId>,
    },
    /// `name: pattern`, in a struct or a payload. The short form is as that of a [`FieldValue`].
    Labelled {
        name: IdentId,
        pattern: PatternId,
    },
    List(Run<PatternId>),
    /// `..` or `name..`, in a list.
    Rest(Option<PatternId>),
    Alternatives(Run<PatternId>),
}
