//! The syntax tree of one file or of one function's body, in flat arenas. Nothing is desugared and nothing changes after parsing:
//! what a node means is kept by later stages, in tables indexed by its id.
//!
//! A type is written as an expression (`[T]` as a list, `*T` as a dereference, `Map[K, V]` as indexing), because
//! only the meaning of `f` tells whether `f[x]` holds an index or a type.
//!
//! Only the left operands of binary operators can nest past the limit on nesting: walk those with a loop.

mod item;
mod pattern;

use std::ops::Range;

pub use self::item::*;
pub use self::pattern::*;
pub use super::format_spec::{Align, Base, Count, FormatSpec};
use super::operator::{BinaryOp, Operator, UnaryOp};
use crate::source::{Arena, Id, Name, Names, Pool, Run, Span, index_by};

pub type IdentId = Id<Ident>;
pub type ExprId = Id<Expr>;
pub type StmtId = Id<Stmt>;
pub type BlockId = Id<Block>;
pub type PatternId = Id<Pattern>;
/// The start and end of a slice, kept apart so that every expression stays small.
pub type Bounds = [Option<ExprId>; 2];

#[derive(Debug, Default)]
pub struct Ast {
    /// Every occurrence of a name, declared or used. `self` and `_` count as names.
    pub idents: Arena<Ident>,
    pub exprs: Arena<Expr>,
    pub stmts: Arena<Stmt>,
    pub blocks: Arena<Block>,
    pub patterns: Arena<Pattern>,
    pub items: Arena<Item>,
    pub integers: Arena<i128>,
    pub floats: Arena<f64>,
    pub strings: Arena<StringLiteral>,
    pub functions: Arena<Function>,
    pub loops: Arena<Loop>,
    pub unpacks: Arena<Unpack>,
    pub bounds: Arena<Bounds>,
    pub condition_runs: Pool<Condition>,
    pub expr_runs: Pool<ExprId>,
    pub stmt_runs: Pool<StmtId>,
    pub field_runs: Pool<FieldValue>,
    pub branch_runs: Pool<Branch>,
    pub case_runs: Pool<Case>,
    pub pattern_runs: Pool<PatternId>,
}

impl Ast {
    /// Whether `expr` is `_`.
    pub fn is_discard(&self, expr: ExprId) -> bool {
        matches!(self[expr].kind, ExprKind::Name(ident) if self[ident].name == Names::DISCARD)
    }

    pub fn without_parentheses(&self, mut expr: ExprId) -> ExprId {
        while let ExprKind::Paren(inner) = self[expr].kind {
            expr = inner;
        }
        expr
    }

    /// The name and the value of `name: value`. Any other expression is a value without a name.
    pub fn label_of(&self, expr: ExprId) -> (Option<IdentId>, ExprId) {
        match self[expr].kind {
            ExprKind::Labelled { name, value } => (Some(name), value),
            _ => (None, expr),
        }
    }

    /// A tree whose largest arenas need not grow for so many tokens of usual code.
    pub fn with_room_for(tokens: usize) -> Ast {
        Ast {
            idents: Arena::with_capacity(tokens / 2),
            exprs: Arena::with_capacity(tokens * 2 / 3),
            stmts: Arena::with_capacity(tokens / 5),
            ..Ast::default()
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Ident {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

const _: () = assert!(size_of::<Expr>() == 20);

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// Stands for text that could not be parsed, which has been reported.
    Error,
    Int(Id<i128>),
    Float(Id<f64>),
    Char(u8),
    Bool(bool),
    Str(Id<StringLiteral>),
    Null,
    Name(IdentId),
    /// `.Variant`; with a payload it is the callee of a call.
    Dotted(IdentId),
    Paren(ExprId),
    Unary(UnaryOp, ExprId),
    Binary(BinaryOp, ExprId, ExprId),
    Cast {
        value: ExprId,
        ty: ExprId,
    },
    Call {
        callee: ExprId,
        args: Run<ExprId>,
    },
    /// `base[i]` or `Generic[A, B]`; there is at least one argument.
    Index {
        base: ExprId,
        args: Run<ExprId>,
    },
    Slice {
        base: ExprId,
        bounds: Id<Bounds>,
    },
    Member {
        base: ExprId,
        name: IdentId,
    },
    /// `base.0`
    Part {
        base: ExprId,
        index: u32,
    },
    /// `name: value`, which only a variant's payload may be.
    Labelled {
        name: IdentId,
        value: ExprId,
    },
    Try(ExprId),
    Tuple(Run<ExprId>),
    /// Keys and values by turns.
    Map(Run<ExprId>),
    /// An `if` or a `match` as a value.
    Choice(StmtId),
    List(Run<ExprId>),
    /// `[value; count]`
    Repeat {
        value: ExprId,
        count: ExprId,
    },
    Struct {
        ty: ExprId,
        fields: Run<FieldValue>,
    },
    Closure(Id<Function>),
    FuncType {
        params: Run<ExprId>,
        result: Option<ExprId>,
    },
    /// `name!(args)` or `module.name!(args)`. A trailing block is the last argument.
    Macro {
        path: ExprId,
        args: Run<ExprId>,
    },
    /// Only as the argument or the body of a macro.
    Block(BlockId),
}

/// `name: value`. In the short form `value` is a second identifier with the same span.
#[derive(Clone, Copy, Debug)]
pub struct FieldValue {
    pub name: IdentId,
    pub value: ExprId,
}

#[derive(Clone, Debug)]
pub struct StringLiteral {
    pub bytes: Vec<u8>,
    /// The literal read as a format, if it is spelled with a brace. Whether it is one depends on what it is
    /// passed to, so a fault here is left for the checker to report.
    pub format: Option<Result<Vec<FormatPiece>, FormatFault>>,
}

#[derive(Clone, Debug)]
pub enum FormatPiece {
    Text(Vec<u8>),
    /// `{}` has no path; `{a.b}` has one made of `Name` and `Member`.
    Hole {
        path: Option<ExprId>,
        spec: FormatSpec<ExprId>,
        span: Span,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct FormatFault {
    pub span: Span,
    pub problem: &'static str,
}

impl FormatPiece {
    /// Those of its value, width and decimals that are given by a name.
    pub fn paths(&self) -> impl Iterator<Item = ExprId> {
        let (path, spec) = match *self {
            FormatPiece::Hole { path, spec, .. } => (path, spec),
            FormatPiece::Text(_) => Default::default(),
        };
        path.into_iter().chain(spec.named())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub stmts: Run<StmtId>,
    /// With its braces.
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind {
    /// Stands for text that could not be parsed, which has been reported.
    Error,
    Let(Variable),
    Unpack(Id<Unpack>),
    /// `target = value`, or `target op= value`.
    Assign {
        op: Option<BinaryOp>,
        target: ExprId,
        value: ExprId,
    },
    /// `target++` with `Add`, or `target--` with `Subtract`.
    Step {
        op: BinaryOp,
        target: ExprId,
    },
    /// Any expression: only after macros are expanded is it known whether it may be a statement.
    Expr(ExprId),
    Block(BlockId),
    /// The `if` and every `elif`, flat.
    If {
        branches: Run<Branch>,
        otherwise: Option<BlockId>,
    },
    Loop {
        label: Option<IdentId>,
        head: Id<Loop>,
        body: BlockId,
    },
    Match {
        subject: ExprId,
        cases: Run<Case>,
    },
    Defer(StmtId),
    Break(Option<IdentId>),
    Continue(Option<IdentId>),
    Return(Option<ExprId>),
    /// The one statement of a function that is written `= value`.
    ShortBody(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Const,
    Let,
    Var,
}

/// A local or global. The parser reports one that lacks what its keyword needs, and gives it an `Error` value.
#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub binding: Binding,
    pub name: IdentId,
    pub ty: Option<ExprId>,
    pub value: Option<ExprId>,
}

/// A `let` or `var` with a pattern.
#[derive(Clone, Copy, Debug)]
pub struct Unpack {
    pub binding: Binding,
    pub pattern: PatternId,
    pub ty: Option<ExprId>,
    pub value: ExprId,
    pub otherwise: Option<BlockId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// The `let d = …;` before the condition.
    pub setup: Option<StmtId>,
    pub conditions: Run<Condition>,
    pub body: BlockId,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Test(ExprId),
    /// `case pattern = subject`
    Case {
        pattern: PatternId,
        subject: ExprId,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Loop {
    While {
        setup: Option<StmtId>,
        conditions: Run<Condition>,
        step: Option<StmtId>,
    },
    Range {
        counter: IdentId,
        start: ExprId,
        end: ExprId,
        inclusive: bool,
        step: Option<ExprId>,
    },
    /// `loop item in source` or `loop key, item in source`.
    Each {
        key: Option<PatternId>,
        item: PatternId,
        source: ExprId,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub pattern: PatternId,
    pub guard: Option<ExprId>,
    pub body: BlockId,
}

index_by!(Ast {
    idents[IdentId] -> Ident,
    exprs[ExprId] -> Expr,
    stmts[StmtId] -> Stmt,
    blocks[BlockId] -> Block,
    patterns[PatternId] -> Pattern,
    items[Id<Item>] -> Item,
    integers[Id<i128>] -> i128,
    floats[Id<f64>] -> f64,
    strings[Id<StringLiteral>] -> StringLiteral,
    functions[Id<Function>] -> Function,
    loops[Id<Loop>] -> Loop,
    unpacks[Id<Unpack>] -> Unpack,
    bounds[Id<Bounds>] -> Bounds,
    condition_runs[Run<Condition>] -> [Condition],
    expr_runs[Run<ExprId>] -> [ExprId],
    stmt_runs[Run<StmtId>] -> [StmtId],
    field_runs[Run<FieldValue>] -> [FieldValue],
    branch_runs[Run<Branch>] -> [Branch],
    case_runs[Run<Case>] -> [Case],
    pattern_runs[Run<PatternId>] -> [PatternId],
});
