//! The syntax tree of one file or of one function's body, in flat arenas. Nothing is desugared and nothing changes after parsing:
//! what a node means is kept by later stages, in tables indexed by its id.
//!
//! A type is written as an expression (`[T]` as a list, `*T` as a dereference, `Map[K, V]` as indexing), because
//! only the meaning of `f` tells whether `f[x]` holds an index or a type.
//!
//! Only the left operands of binary operators can nest past the limit on nesting: walk those with a loop.

use std::ops::Range;

pub use super::format_spec::{Align, Base, Count, FormatSpec};
use super::operator::{BinaryOp, Operator, UnaryOp};
use crate::source::{Arena, Id, Name, Names, Pool, Run, Span};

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

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    /// For an import, its rename or else the last part of its path, with the span of that part.
    pub name: IdentId,
    pub exported: bool,
    /// Written with `decl`.
    pub is_decl: bool,
    /// Its own, and those of the groups around it.
    pub attributes: Vec<Attribute>,
    /// Its doc comments, with their markers.
    pub doc: Option<Span>,
    pub span: Span,
    /// The indices of all the identifiers written in it.
    pub idents: Range<u32>,
}

#[derive(Clone, Debug)]
pub enum ItemKind {
    /// An item of which only the name could be parsed. Uses of the name are not reported.
    Error,
    Import {
        path: String,
        path_span: Span,
    },
    /// One header of an `import c` or `import cpp`, whose word is the item's name.
    Header {
        path: String,
        path_span: Span,
    },
    Function(Id<Function>),
    Variable(Variable),
    Struct {
        generics: Vec<Generic>,
        fields: Vec<Field>,
        incomplete: bool,
    },
    Enum {
        generics: Vec<Generic>,
        repr: Option<ExprId>,
        variants: Vec<Variant>,
        incomplete: bool,
    },
    Alias {
        generics: Vec<Generic>,
        ty: ExprId,
    },
    Proto {
        generics: Vec<Generic>,
        methods: Vec<Requirement>,
        incomplete: bool,
    },
    /// A statement macro's body is a `Block`.
    Macro {
        params: Vec<IdentId>,
        body: ExprId,
    },
}

/// `[[name(args)]]`; the arguments are literals. The name is not an identifier of the program.
#[derive(Clone, Copy, Debug)]
pub struct Attribute {
    pub name: Name,
    pub args: Run<ExprId>,
    pub span: Span,
}

/// A named function, a method, a proto's method or a function literal.
#[derive(Clone, Debug)]
pub struct Function {
    pub receiver: Option<Box<Receiver>>,
    pub operator: Option<Operator>,
    pub generics: Vec<Generic>,
    pub params: Vec<Param>,
    /// Ends in `...`.
    pub variadic: bool,
    pub result: Option<ExprId>,
    /// Missing for a `decl`, in a proto, and if it is deferred.
    pub body: Option<BlockId>,
    /// The text of a body that is to get a tree of its own, from [`parse_body`](super::parse_body).
    pub deferred: Option<Span>,
    /// A mistake cut the signature short, so there may be more parameters, and the result is an `Error`.
    pub incomplete: bool,
    pub span: Span,
}

impl Function {
    pub fn has_self(&self) -> bool {
        self.receiver.as_ref().is_some_and(|receiver| receiver.has_self)
    }
}

/// `(Stack[T: Ord])`; in the library `([T])`, which has no type name; or the `Stack[T]` of `func Stack[T].of`.
#[derive(Clone, Debug)]
pub struct Receiver {
    pub type_name: Option<IdentId>,
    pub generics: Vec<Generic>,
    /// `([[T]])`: a list of lists.
    pub is_nested: bool,
    pub has_self: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Generic {
    pub name: IdentId,
    pub bounds: Vec<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    pub name: IdentId,
    /// Only a function literal may leave it out.
    pub ty: Option<ExprId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: IdentId,
    pub ty: ExprId,
    pub default: Option<ExprId>,
    pub doc: Option<Span>,
}

#[derive(Clone, Copy, Debug)]
pub struct Variant {
    pub name: IdentId,
    /// Types, which may be `Labelled`.
    pub payload: Run<ExprId>,
    pub value: Option<ExprId>,
    pub doc: Option<Span>,
}

/// A method of a proto.
#[derive(Clone, Copy, Debug)]
pub struct Requirement {
    pub name: IdentId,
    /// Written `var func`.
    pub changing: bool,
    pub function: Id<Function>,
    pub doc: Option<Span>,
}

/// Lets a tree be indexed by the id of any of its nodes: `ast[expr]`, `ast[args]`.
macro_rules! index_by {
    ($tree:ty { $($field:ident[$key:ty] -> $output:ty,)* }) => {$(
        impl std::ops::Index<$key> for $tree {
            type Output = $output;

            #[inline]
            fn index(&self, key: $key) -> &$output {
                &self.$field[key]
            }
        }
    )*};
}
pub(crate) use index_by;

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
