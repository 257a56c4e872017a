//! What stands at the top level of a file.

use super::*;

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
