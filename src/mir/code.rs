//! The bodies of functions.
//!
//! **Order.** The operands of one node may be evaluated in any order: where the order could show, the builder has
//! put the earlier ones into locals. The exceptions go left to right: `And`, `Or`, `Aggregate` and the pieces of a
//! `Write`. Expressions are trees, so a pass may rewrite a node in place.
//!
//! **Ownership.** An expression is a *place* or a *value*. A value is owned by whatever takes it. A place whose type
//! `owns` nothing may stand for its value; any other is wrapped in `Copy` or `Move`. An operand that is marked
//! *borrowed* below is only looked at: a place there is not copied, and a value there is dropped when the statement,
//! or the condition, has been evaluated. A local that holds a value is dropped when its block is left, by any way.

use super::{FunctionId, GlobalId, Site, StringId, Ty};
use crate::source::{Arena, Id, Name, Pool, Run, index_by};
use crate::syntax::ast::FormatSpec;
use crate::syntax::operator::BinaryOp;
use crate::types::Bits;

pub type LocalId = Id<Local>;
pub type ExprId = Id<Expr>;
/// Names a statement within its body, wherever a pass moves it.
pub type StmtId = Id<Stmt>;
pub type Block = Vec<Stmt>;

/// A back end may put a list literal of this many constants, and the lists in it, into storage that cannot be changed.
pub const SHORTEST_TABLE: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub locals: Arena<Local>,
    pub exprs: Arena<Expr>,
    pub operands: Pool<ExprId>,
    /// Where the function has a result, every path through this ends in `Return`, a panic or `Unreachable`.
    pub block: Block,
    pub stmts: StmtMaker,
    /// The closing brace, if the user wrote it.
    pub end: Option<Site>,
}

index_by!(Body {
    locals[LocalId] -> Local,
    exprs[ExprId] -> Expr,
    operands[Run<ExprId>] -> [ExprId],
});

/// Each is declared by one `Let`, or is a parameter.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// A hint: several locals may have one name.
    pub name: Name,
    pub ty: Ty,
    pub passing: Passing,
    /// Something may assign, move from or lend for change all or part of it.
    pub changed: bool,
    /// A pointer was taken to all or part of it, so any call or store may change it.
    pub escapes: bool,
    /// Made by the compiler, so it gives way to a source name.
    pub temporary: bool,
}

/// How a local or parameter holds what it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    /// It owns a value.
    Value,
    /// It refers to a *borrowed* operand that nothing changes while it is in use. For a `Let` that is a place which
    /// no temporary value holds.
    Lent,
    /// It refers to a place, which it may change.
    Place,
}

/// Names a loop or a `Labelled` block, among those around a jump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub struct Stmt {
    pub id: StmtId,
    pub kind: StmtKind,
    pub site: Site,
}

/// Gives each statement of a body an id of its own.
#[derive(Clone, Debug, Default)]
pub struct StmtMaker(u32);

impl StmtMaker {
    #[inline]
    pub fn make(&mut self, kind: StmtKind, site: Site) -> Stmt {
        self.0 += 1;
        Stmt { id: Id::new(self.count() - 1), kind, site }
    }

    /// Every id is below this.
    pub fn count(&self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Let(LocalId, ExprId),
    /// Evaluates `value`, then looks `place` up, stores into it, and only then drops what it held.
    Assign {
        place: ExprId,
        value: ExprId,
    },
    /// Evaluates a *borrowed* operand for its effects and checks.
    Eval(ExprId),
    /// A call that is made, not now, but if unwinding leaves the rest of the block. Its arguments are addresses of
    /// locals, which therefore keep their values. Only a library has these.
    OnUnwind(ExprId),
    Block(Block),
    /// Runs the first branch whose condition holds.
    If {
        branches: Vec<(ExprId, Block)>,
        otherwise: Block,
    },
    Switch(Box<Switch>),
    Loop(Box<Loop>),
    /// A block that `Break` can leave.
    Labelled(Label, Block),
    /// The label need not be the innermost.
    Break(Label),
    Continue(Label),
    Return(Option<ExprId>),
    Write(Sink, Vec<Piece>),
    /// Control never gets here.
    Unreachable,
}

/// Picks by an integer, a `char` or a `Tag`. The values are distinct, and a case never falls into the next.
#[derive(Clone, Debug)]
pub struct Switch {
    pub value: ExprId,
    pub cases: Vec<(Vec<i128>, Block)>,
    pub otherwise: Block,
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub label: Label,
    /// Runs once. What it declares lives until the loop ends.
    pub setup: Block,
    /// Without one the loop runs for ever, even if it does nothing.
    pub condition: Option<ExprId>,
    /// Runs after the body, and after a `Continue`.
    pub step: Block,
    pub body: Block,
    /// It is known that each round prints or steps a counter, so the loop cannot spin without effects.
    pub makes_progress: bool,
}

impl Loop {
    /// Empty, and without a condition.
    pub fn new(label: Label) -> Loop {
        let (setup, step, body) = Default::default();
        Loop { label, setup, condition: None, step, body, makes_progress: false }
    }
}

/// Where a `Write` sends its text.
#[derive(Clone, Copy, Debug)]
pub enum Sink {
    Output,
    Errors,
    /// The end of this place of type `Str`, which no piece reads.
    Append(ExprId),
    /// The message of a panic at the statement's site. Control does not go on.
    Panic,
}

/// Evaluating a piece neither panics nor prints.
#[derive(Clone, Copy, Debug)]
pub enum Piece {
    Text(StringId),
    /// A *borrowed* number, `bool`, `char`, `str` or pointer. A `quoted` one is written as a literal.
    Value {
        value: ExprId,
        spec: FormatSpec<ExprId>,
        quoted: bool,
    },
}

impl Piece {
    /// Its value, and the counts of its spec.
    pub fn operands(&self) -> impl Iterator<Item = ExprId> + use<> {
        let (value, spec) = match *self {
            Piece::Value { value, spec, .. } => (Some(value), spec),
            Piece::Text(_) => Default::default(),
        };
        value.into_iter().chain(spec.named())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Ty,
    pub site: Site,
}

const _: () = assert!(size_of::<Expr>() == 20);

/// What an operation does about a fault: overflow, a zero divisor, a bad shift count or index, a value out of
/// range, a null pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// Panics at the node's site.
    Checked,
    /// Keeps the low bits of the result. Only for `+`, `-`, `*`, negation and conversion.
    Wrapping,
    /// Nothing: there can be no fault, or the function is `[[unchecked]]`.
    Safe,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    // Places. The `base` of each is *borrowed*.
    Local(LocalId),
    Global(GlobalId),
    Field {
        base: ExprId,
        index: u32,
    },
    /// Of a list, string or array, by an integer of any type.
    Index {
        base: ExprId,
        index: ExprId,
        check: Check,
    },
    Deref {
        pointer: ExprId,
        check: Check,
    },
    /// The payload of an enum that is known to hold this variant.
    Payload {
        base: ExprId,
        variant: u32,
    },
    /// The content of a `Boxed`, or of an `Erased` that is known to hold the node's type.
    Unbox(ExprId),
    /// The same place, after its storage has been copied if it was shared. Each list or box that a change goes
    /// through is wrapped in this. For an `Erased`, the `Unbox` around it tells what to copy.
    Unique(ExprId),

    // Values.
    /// All-zero bytes: `0`, `null`, an empty list. It is not a struct's default.
    Zero,
    /// An integer, `char` or `bool`.
    Int(Bits),
    /// The bits of an `f64`, which for an `f32` has been rounded to it already.
    Float(Bits),
    /// A `Str`, or a pointer to its first `Char`. Its bytes are followed by a NUL and live for ever.
    Str(StringId),
    Function(FunctionId),
    Copy(ExprId),
    /// Takes the value of a place. A type that `owns` storage is left with none.
    Move(ExprId),
    AddressOf(ExprId),
    Negate(ExprId, Check),
    Not(ExprId),
    Complement(ExprId),
    /// Both operands have one scalar type, except for the count of a shift and the integer that is added to or
    /// subtracted from a pointer. The wrapping operators appear as plain ones with `Check::Wrapping`. `Equal` and
    /// `NotEqual` also take two *borrowed* strings.
    Binary {
        op: BinaryOp,
        check: Check,
        left: ExprId,
        right: ExprId,
    },
    /// Between scalars, as `as` does it; but `Checked`, between integers, panics instead of wrapping. It also makes
    /// an enum without payloads from its tag.
    Convert(ExprId, Check),
    /// A checked `+`, `-` or negation that wraps instead of panicking unless the `bool` is true. Only the optimiser
    /// makes one, as its last step.
    Speculated {
        operation: ExprId,
        when: ExprId,
    },
    /// Each argument suits its parameter's [`Passing`].
    Call {
        callee: FunctionId,
        args: Run<ExprId>,
    },
    /// Through a value of a `Code` type.
    CallCode {
        code: ExprId,
        args: Run<ExprId>,
    },
    /// A struct from all its fields in order, or an array or list from its elements.
    Aggregate(Run<ExprId>),
    Variant {
        variant: u32,
        payload: Option<ExprId>,
    },
    /// The tag of a *borrowed* enum.
    Tag(ExprId),
    /// Moves a value to the heap, giving a `Boxed` or an `Erased`.
    Box(ExprId),
    Storage(StorageOp, Run<ExprId>),
}

pub const MOST_PUSHED: usize = 4;

/// What the runtime does with lists and strings. Counts and bounds are `isize`. An operand called `place` is
/// changed, and unshared by the operation itself if need be. Running out of memory panics at the node's site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StorageOp {
    /// `(borrowed)`
    Len,
    /// `(borrowed list, string or array)`: a pointer to its first element.
    Data,
    /// `(borrowed, start, end)` or `(borrowed, start)`: shares the storage.
    Slice(Check),
    /// `(borrowed element, count)`: a list, or an array of just that many. A negative count panics.
    Repeat,
    /// `(pointer, count)`: a list or string of copies of those elements.
    FromRaw,
    /// `(place, element)`. The optimiser makes ones with up to [`MOST_PUSHED`] scalars.
    Push,
    /// `(place)`: takes the last element, which must exist.
    Pop,
    /// `(place, borrowed)`; the second may share the storage of the first, or be the very same place.
    Append,
    /// `(value, borrowed)`: the two joined, in the storage of the first if that is not shared.
    Concat,
    /// `(place, count)`: makes room for that many more.
    Reserve,
    /// `(place, length)`: drops the elements from `length` on, of which there may be none.
    Truncate,
    /// `(borrowed, borrowed)`: an `int` below, at or above zero, as the first string sorts beside the second.
    CompareBytes,
    /// `(borrowed)`: a `u64` with well-mixed bits, from a string.
    HashBytes,
    /// `(borrowed)`: a copy of a string with a NUL after its last byte. A NUL inside it panics.
    Terminated,
    /// `(borrowed list of lists, index)`: that element without a share, or an empty list if there is none. Only the
    /// optimiser makes one, and only indexes it, while the element stays where it is.
    Row,
    /// `(borrowed list)`: whether `Unique` would leave it as it is. Only the optimiser asks.
    IsUnique,
}

impl StorageOp {
    /// How each operand is taken.
    pub fn passings(self) -> &'static [Passing] {
        use Passing::*;
        use StorageOp::*;
        match self {
            Len | IsUnique | Data | HashBytes | Terminated => &[Lent],
            Slice(_) => &[Lent, Value, Value],
            Repeat | Row => &[Lent, Value],
            FromRaw => &[Value, Value],
            Push => &[Place, Value, Value, Value, Value],
            Reserve | Truncate => &[Place, Value],
            Pop => &[Place],
            Append => &[Place, Lent],
            Concat => &[Value, Lent],
            CompareBytes => &[Lent, Lent],
        }
    }
}

impl ExprKind {
    #[inline]
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(
            self,
            Local(_)
                | Global(_)
                | Field { .. }
                | Index { .. }
                | Deref { .. }
                | Payload { .. }
                | Unbox(_)
                | Unique(_)
        )
    }

    /// The check that it makes, if it is of a kind that makes one.
    #[inline]
    pub fn check(&self) -> Option<Check> {
        use ExprKind::*;
        match *self {
            Index { check, .. }
            | Deref { check, .. }
            | Binary { check, .. }
            | Negate(_, check)
            | Convert(_, check)
            | Storage(StorageOp::Slice(check), _) => Some(check),
            _ => None,
        }
    }
}

impl StmtKind {
    /// Control is sure not to go on to the next statement.
    pub fn leaves(&self) -> bool {
        use StmtKind::*;
        matches!(self, Break(_) | Continue(_) | Return(_) | Unreachable | Write(Sink::Panic, _))
    }
}
