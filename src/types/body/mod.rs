//! Checked code: names are resolved, macros expanded, constants folded and conversions spelled out. A generic body
//! is here once, in terms of its type parameters.
//!
//! No tree here is deeper than the limit on nesting allows: a long chain of operators has been cut up with `Then`.

mod stmt;

pub use self::stmt::*;
use super::imported::CppUse;
use super::{Bits, Instance, Summary, TypeId};
use crate::source::{Arena, Id, Name, Pool, Run, Span, index_by};
use crate::symbols::SymbolId;
use crate::syntax::ast::FormatSpec;
use crate::syntax::operator::BinaryOp;

pub type ExprId = Id<Expr>;
pub type LocalId = Id<Local>;
pub type StringId = Id<Vec<u8>>;
pub type Block = Box<[Stmt]>;
/// The start and end of a slice.
pub type Bounds = [Option<ExprId>; 2];

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// `self` and the parameters come first.
    pub locals: Arena<Local>,
    /// Every one of these is used, once, so a pass that needs no context can simply run through them.
    pub exprs: Arena<Expr>,
    pub operands: Pool<ExprId>,
    pub fields: Pool<(u32, ExprId)>,
    pub callees: Arena<Instance>,
    pub bounds: Arena<Bounds>,
    pub strings: Arena<Vec<u8>>,
    pub formats: Arena<Format>,
    pub closures: Arena<Closure>,
    pub blocks: Arena<Vec<Stmt>>,
    pub cpp_uses: Arena<CppUse>,
    /// Each loop over a C++ object, with that object or a `Lend` of it.
    pub cpp_loops: Vec<(LoopId, ExprId)>,
    /// For an initialiser, default or constant, this is one `Return`.
    pub block: Block,
    /// The offset just after a function's block.
    pub end: u32,
    pub expansions: Arena<Expansion>,
    /// From the expression with this index on, they were written in the definition of this expansion's macro.
    pub origins: Vec<(u32, Option<Id<Expansion>>)>,
    /// Where the name of each constant ends whose value has been put in. Only messages need this.
    pub constants: Vec<(u32, SymbolId)>,
    /// Each local that is bound through `&`, in order, with the place that it is all or part of.
    pub lenders: Vec<(LocalId, ExprId)>,
    /// The names of places that a `Redirect` moves.
    pub redirected: Vec<LocalId>,
    pub summary: Summary,
    /// An error was reported here, so parts may be missing.
    pub has_errors: bool,
}

index_by!(Body {
    locals[LocalId] -> Local,
    exprs[ExprId] -> Expr,
    operands[Run<ExprId>] -> [ExprId],
    fields[Run<(u32, ExprId)>] -> [(u32, ExprId)],
    callees[Id<Instance>] -> Instance,
    bounds[Id<Bounds>] -> Bounds,
    cpp_uses[Id<CppUse>] -> CppUse,
    strings[StringId] -> Vec<u8>,
    formats[Id<Format>] -> Format,
    closures[Id<Closure>] -> Closure,
    blocks[Id<Vec<Stmt>>] -> Vec<Stmt>,
    expansions[Id<Expansion>] -> Expansion,
});

/// One use of a macro.
#[derive(Clone, Copy, Debug)]
pub struct Expansion {
    pub used_at: Span,
    /// The expansion in whose definition the use was written.
    pub within: Option<Id<Expansion>>,
}

impl Body {
    pub fn lender(&self, local: LocalId) -> Option<ExprId> {
        let at = self.lenders.binary_search_by_key(&local, |&(name, _)| name).ok()?;
        Some(self.lenders[at].1)
    }

    /// The place of a `Lend`.
    pub fn lent(&self, expr: ExprId) -> Option<ExprId> {
        if let ExprKind::Lend(place) = self[expr].kind { Some(place) } else { None }
    }

    pub fn origin(&self, expr: ExprId) -> Option<Id<Expansion>> {
        let after = self.origins.partition_point(|&(first, _)| first as usize <= expr.index());
        self.origins[..after].last()?.1
    }

    /// The uses of macros that lead to `origin`, innermost first.
    pub fn macro_uses(&self, origin: Option<Id<Expansion>>) -> impl Iterator<Item = Span> {
        std::iter::successors(origin, |&inner| self[inner].within).map(|expansion| self[expansion].used_at)
    }
}

/// Each use of a macro gives the locals that it declares ids of their own.
#[derive(Clone, Copy, Debug)]
pub struct Local {
    /// [`Span::NONE`] for a value that the checker has put aside itself.
    pub declared: Span,
    /// `_` for one that cannot be named.
    pub name: Name,
    /// For a `&T` parameter this is `T`.
    pub ty: TypeId,
    pub kind: LocalKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    Let,
    /// Bound by a loop or a pattern, and like a `let`.
    Bound,
    Var,
    Param,
    /// The caller's place in a changing method, and otherwise a value.
    Receiver,
    /// A `&T` parameter, or a name bound through `&`.
    Place,
}

#[derive(Clone, Copy, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
}

const _: () = assert!(size_of::<Expr>() == 24 && size_of::<Stmt>() == 16);

#[derive(Clone, Copy, Debug)]
pub enum ExprKind {
    /// A mistake that has been reported, with the operands that could be checked.
    Error(Run<ExprId>),
    /// An integer, `char` or `bool`; or from 0 to 127, a value of a type parameter that is a `Number`.
    Int(Bits),
    Float(Bits),
    /// A `str`, or a `cstr`.
    Str(StringId),
    /// The type's zero value, with the defaults of its fields.
    Zero,

    Local(LocalId),
    /// A global, or a constant that has a body.
    Global(SymbolId),
    Field {
        base: ExprId,
        index: u32,
    },
    /// Of a list, array or string; or, unchecked, of a pointer.
    Index {
        base: ExprId,
        index: ExprId,
    },
    Entry {
        map: ExprId,
        key: ExprId,
    },
    Deref(ExprId),

    /// `&place` as an argument, or as what a loop or pattern binds through. It has the place's type.
    Lend(ExprId),
    /// `&place` as a pointer.
    AddressOf(ExprId),
    Slice {
        base: ExprId,
        bounds: Id<Bounds>,
    },
    Negate(ExprId),
    Not(ExprId),
    Complement(ExprId),
    /// Both operands have one type, except that: a shift count is any integer, as is what is added to or subtracted
    /// from a pointer or a `char`; a string may have a `char` added; and a comparison may have a signed operand beside
    /// a `u64` or `usize`.
    /// `char - char` has had its operands cast to `int`.
    Binary(BinaryOp, ExprId, ExprId),
    Convert(Conversion, ExprId),
    /// For a method, the first argument is the receiver, without a `Lend` even if the method is changing.
    /// Past the parameters of a variadic function come numbers, pointers and the like, not yet promoted.
    Call {
        callee: Id<Instance>,
        args: Run<ExprId>,
    },
    CallValue {
        function: ExprId,
        args: Run<ExprId>,
    },
    /// Something from an imported header, with an operand for each of its forms. A place that it changes is lent.
    Cpp {
        code: Id<CppUse>,
        args: Run<ExprId>,
    },
    /// `cpp.try(value)`
    Catch(ExprId),
    /// A named function as a value.
    Function(Instance),
    /// A named function as the argument of a foreign one.
    Callback(Instance),
    Closure(Id<Closure>),
    /// The fields that were written, in that order, by their index. The others take their default or zero.
    /// A tuple has them all.
    Struct(Run<(u32, ExprId)>),
    /// A list or an array.
    List(Run<ExprId>),
    /// Keys and values by turns.
    Map(Run<ExprId>),
    Repeat {
        value: ExprId,
        count: ExprId,
    },
    Variant {
        index: u32,
        payload: Run<ExprId>,
    },
    /// `Op.from_int(n)`, for an integer of any type.
    FromInt(ExprId),
    /// An error is converted `into` the type that the function returns. For an `Option` that is `void`.
    Try {
        operand: ExprId,
        into: TypeId,
    },
    /// One `If` or `Match`, of which each branch ends in a `Yield` or cannot reach its end.
    Choice(Id<Vec<Stmt>>),
    Format(Id<Format>),
    /// Runs the statements, of which none jumps out, and then gives the value.
    Then(Id<Vec<Stmt>>, ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// Between integer types, panicking if the value does not fit; or from `f32` to `f64`.
    Exact,
    /// `as`
    Cast,
    /// An integer or pointer as a condition.
    NotZero,
    ArrayToList,
    /// A `str` as a `cstr` argument, for the length of the call.
    StrToCstr,
    /// After instantiation the value may turn out to be of that very proto.
    ToProto,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub params: Vec<LocalId>,
    /// The locals from outside that it names, itself or in a function literal inside it, by their outer ids, in order.
    pub captures: Vec<LocalId>,
    pub result: TypeId,
    pub body: Block,
    /// Of its parameters and result.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Format {
    pub target: FormatTarget,
    /// In the order in which they are evaluated: the arguments, spare ones too, and then the named ones.
    pub values: Vec<ExprId>,
    /// The line end of `println` is in here, as is the start of an assertion's message.
    pub pieces: Vec<Piece>,
}

#[derive(Clone, Copy, Debug)]
pub enum FormatTarget {
    Output,
    Errors,
    String,
    Panic,
    /// Panics unless this holds. The values are evaluated only if it does not.
    Assert(ExprId),
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(Vec<u8>),
    /// The numbers are indices into `values`.
    Value(usize, FormatSpec<usize>),
}
