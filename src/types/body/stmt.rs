//! The statements and patterns of checked code.

use smallvec::SmallVec;

use super::{Block, ExprId, LocalId, StringId};
use crate::source::{Few, Span};
use crate::syntax::operator::BinaryOp;
use crate::types::TypeId;

/// Tells the loops of one body apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopId(pub u32);

#[derive(Clone, Debug)]
pub enum Stmt {
    /// With a `Lend`, it names a place.
    Let(LocalId, ExprId),
    Unpack(Box<Unpack>),
    Assign {
        place: ExprId,
        value: ExprId,
    },
    /// `place op= operand`, `++` or `--`. The place's value is converted to `work`, and the result back again.
    /// The operand has that type already, unless it is a shift count, moves a pointer or a `char`, or is a `char`
    /// for the end of a string.
    Update {
        op: BinaryOp,
        place: ExprId,
        operand: ExprId,
        work: TypeId,
    },
    /// `place op= operand` with a type's own operator. The first argument of the call is that very place.
    Apply {
        place: ExprId,
        call: ExprId,
    },
    /// `name = &place`, where `name` is a `Local` that names a place, and `place` a `Lend`.
    Redirect {
        name: ExprId,
        place: ExprId,
    },
    /// Ends a branch of a `Choice`, with its value.
    Yield(ExprId),
    /// A call as a statement.
    Eval(ExprId),
    /// `_ = value`, which counts as using it.
    Discard(ExprId),
    Block(Box<Block>),
    /// What one statement of the source has become, as `(a, b) = value` does. The steps share its temporaries.
    Steps(Box<Block>),
    If(Box<If>),
    Loop(Box<Loop>),
    Match(Box<Match>),
    Defer(Box<Block>),
    Break(LoopId),
    Continue(LoopId),
    /// The value may be of type `void`. In `main`, a missing one means success.
    Return(Option<ExprId>),
}

/// A `let` or `var` with a pattern.
#[derive(Clone, Debug)]
pub struct Unpack {
    pub pattern: Pattern,
    pub subject: ExprId,
    /// It cannot reach its end. Without it, the pattern has to fit.
    pub otherwise: Option<Block>,
    /// Of the pattern.
    pub span: Span,
}

/// What a branch's setup declares is visible in the later ones.
#[derive(Clone, Debug)]
pub struct If {
    pub branches: SmallVec<[Branch; 1]>,
    pub otherwise: Block,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub setup: Block,
    pub conditions: Conditions,
    pub body: Block,
}

/// Of two neighbours, one is a `Case`: tests have been joined with `&&`.
pub type Conditions = SmallVec<[Condition; 1]>;

#[derive(Clone, Debug)]
pub enum Condition {
    Test(ExprId),
    /// The subject is a `Lend` for `= &place`.
    Case(Box<Pattern>, ExprId),
}

impl Condition {
    pub fn tested(&self) -> ExprId {
        let (Condition::Test(expr) | Condition::Case(_, expr)) = self;
        *expr
    }
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub id: LoopId,
    pub head: LoopHead,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub enum LoopHead {
    While {
        setup: Block,
        conditions: Conditions,
        step: Block,
    },
    /// The bounds have the counter's type, and the step any integer type.
    Range {
        counter: LocalId,
        start: ExprId,
        end: ExprId,
        inclusive: bool,
        step: Option<ExprId>,
    },
    /// Over a list, array, string, deque or map, or a `Lend` of one. The key of a sequence is its index.
    Each {
        key: Option<LocalId>,
        item: LocalId,
        source: ExprId,
    },
}

#[derive(Clone, Debug)]
pub struct Match {
    /// A `Lend` for `match &place`.
    pub subject: ExprId,
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub pattern: Pattern,
    pub guard: Option<ExprId>,
    pub body: Block,
    /// Of the pattern.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    /// A mistake that has been reported.
    Error,
    Any,
    Bind(LocalId),
    /// An integer, `char` or `bool` from the first to the second, which is included. A single value is both.
    Between(i128, i128),
    Str(StringId),
    Variant {
        index: u32,
        payload: Vec<Pattern>,
    },
    /// One for each field of a struct or part of a tuple.
    Fields(Vec<Pattern>),
    /// A list or array. If it has a `rest`, that stands for any number of elements at this position.
    List {
        parts: Vec<Pattern>,
        rest: Option<u32>,
    },
    /// Each binds the same locals.
    Alternatives(Vec<Pattern>),
}

impl Pattern {
    pub fn parts(&self) -> &[Pattern] {
        match self {
            Pattern::Variant { payload: parts, .. }
            | Pattern::Fields(parts)
            | Pattern::List { parts, .. }
            | Pattern::Alternatives(parts) => parts,
            _ => &[],
        }
    }

    /// The locals that it binds, from left to right.
    pub fn names(&self) -> Few<LocalId> {
        match self {
            Pattern::Bind(local) => Few::from_elem(*local, 1),
            Pattern::Alternatives(all) => all[0].names(),
            _ => self.parts().iter().flat_map(Pattern::names).collect(),
        }
    }

    pub fn binds(&self) -> bool {
        matches!(self, Pattern::Bind(_)) || self.parts().iter().any(Pattern::binds)
    }

    /// Whether it asks nothing of a value.
    pub fn takes_anything(&self) -> bool {
        match self {
            Pattern::Fields(parts) => parts.iter().all(Pattern::takes_anything),
            _ => matches!(self, Pattern::Any | Pattern::Bind(_)),
        }
    }
}
