//! A generated program. The generator makes it, `text` spells it, and the oracle runs it.
//!
//! A node keeps its children in plain lists, in the order of the text, so that a walk needs no case for each kind.

use std::rc::Rc;

use crate::types::{Signature, Type};

pub type Name = &'static str;

/// Tells statements, macros and variables apart. Each line of the text ends in the id of what stands on it.
pub type Id = usize;

/// The method that is unary minus. Any other operator has its own spelling for a name.
pub const NEGATION: Name = "unary -";

#[derive(Default)]
pub struct Program {
    pub structs: Vec<Struct>,
    pub enums: Vec<Enum>,
    /// The first input of each method is its receiver.
    pub proto: Vec<(Name, Signature)>,
    /// The type that the proto, if it is generic, calls by its parameter's name.
    pub proto_argument: Option<Type>,
    pub constants: Vec<(Name, i128)>,
    /// The first is `trial`: see [`crate::trials`].
    pub globals: Vec<Global>,
    pub macros: Vec<Macro>,
    /// The last is `run`, where the program starts.
    pub functions: Vec<Function>,
    pub has_pointers: bool,
    pub has_resources: bool,
}

pub struct Struct {
    pub name: Name,
    pub is_generic: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub default: Option<i128>,
}

pub struct Enum {
    pub name: Name,
    pub is_generic: bool,
    pub variants: Vec<Variant>,
    /// The names of the parts of each payload, if they have any.
    pub labels: Vec<Name>,
}

pub type Variant = (Name, Vec<Type>);

pub struct Global {
    pub variable: Variable,
    pub initialiser: Option<Expr>,
}

pub struct Macro {
    pub id: Id,
    pub name: Name,
    pub parameters: Vec<Variable>,
    pub body: MacroBody,
}

pub enum MacroBody {
    Expr(Expr),
    /// Such a macro takes a block as its last argument.
    Block(Block),
}

#[derive(Clone)]
pub struct Function {
    pub name: Name,
    pub form: Form,
    /// The type that it is a function of, or nothing.
    pub owner: Name,
    pub parameters: Vec<Variable>,
    pub signature: Signature,
    pub body: Block,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Plain,
    /// Its first parameter is a `T`.
    Generic,
    /// Its first parameter is `self`, which is lent if the method is changing.
    Method,
    Literal,
    /// A literal that leaves its types to the context.
    Bare,
}

pub type Variable = Rc<Declaration>;

pub struct Declaration {
    pub id: Id,
    pub name: Name,
    pub ty: Type,
    pub changeable: bool,
    pub storage: Storage,
}

/// A pointer is never changed or copied, so the tree treats `*p` as a variable that is another name for some place.
#[derive(Clone)]
pub enum Storage {
    Own,
    /// A parameter that points to a place of the caller's.
    PointerParameter,
    PointerTo(Expr),
}

#[derive(Clone)]
pub struct Expr {
    pub kind: Kind,
    pub operands: Vec<Expr>,
    pub ty: Type,
}

#[derive(Clone)]
pub enum Kind {
    /// An integer, `bool` or `char`, and some constant expression that gives it.
    Scalar(i128, String),
    Float(f64),
    Str(&'static str),
    Variable(Variable),
    Field(usize),
    Index,
    /// Whether each bound is there.
    Slice(bool, bool),
    Unary(&'static str),
    Binary(&'static str),
    Cast,
    /// An implicit conversion, which the text does not show.
    Convert,
    /// Or a map, with keys and values by turns.
    List,
    Repeat,
    EmptyMap,
    /// Or a tuple. With the field that each operand is for.
    Struct(Vec<usize>),
    Variant {
        tag: usize,
        qualified: bool,
        labelled: bool,
    },
    /// `&place`, or the receiver of a changing method.
    Lend,
    Call(Callee),
    Closure(Box<Function>),
    FunctionName(usize),
    /// With the error type of the function, if that is another.
    Try(Option<Type>),
    /// An `if` or `match` whose blocks end in a `Give` or a jump.
    Choice(Box<Stmt>),
    /// The condition `case pattern = operand`.
    Case(Box<Pattern>),
    /// Conditions with commas.
    All,
    /// `_` as a target.
    Discard,
    /// A variable that is moved, or an operand that a pattern takes. The text does not show it.
    Move,
    /// `println` or `format` of the operands, and then of the variables, which it names in its format.
    Format(Vec<Variable>),
    /// An operand of a `Format` whose hole has a spec. Any further operands name its width and decimals.
    Styled(Spec),
}

#[derive(Clone, Copy, Default)]
pub struct Spec {
    pub fill: Option<char>,
    pub align: Option<char>,
    pub plus: bool,
    pub zero: bool,
    pub width: Option<usize>,
    pub decimals: Option<usize>,
    pub base: Option<char>,
}

#[derive(Clone)]
pub enum Callee {
    /// With its type argument, if that is written.
    Function(usize, Option<Type>),
    /// Of the program's own, on the first operand.
    Method(Name),
    LibraryMethod(Name),
    Prelude(Name),
    /// One of the generic functions in `kit.crow`.
    Kit(Name),
    /// The first operand is the function.
    Value,
    Macro(usize),
}

pub type Block = Vec<Stmt>;

#[derive(Clone)]
pub struct Stmt {
    pub id: Id,
    pub action: Action,
    pub operands: Vec<Expr>,
    pub blocks: Vec<Block>,
    /// For a statement that others depend on: an operand that cannot panic, to use if its own does.
    pub stand_in: Option<Expr>,
}

#[derive(Clone)]
pub enum Action {
    Declare {
        variable: Variable,
        annotated: bool,
    },
    /// `let` or `var` with a pattern, and perhaps a block for `else`.
    Destructure {
        pattern: Pattern,
        changeable: bool,
    },
    NamePlace(Variable),
    /// Moves a name to a part of its place.
    Redirect(Variable),
    Assign,
    /// The operands are a tuple and then its targets.
    AssignParts,
    /// The value of a branch. It counts as a part of the statement around it.
    Give,
    /// `op=` or `++`, with the type in which it works.
    Update(&'static str, Type),
    Evaluate,
    /// A block for each condition, and perhaps one for `else`.
    If,
    /// Its block is a declaration and an `If`, which both have its id.
    IfLet,
    /// The operands are the subject and then the guards.
    Match(Vec<Case>),
    /// The blocks are the declaration, the step and the body. The first two stand on the loop's line, and have its id.
    Loop,
    /// The operands are the bounds, and perhaps a step.
    Range {
        counter: Variable,
        inclusive: bool,
    },
    Each {
        key: Option<Variable>,
        element: Pattern,
    },
    Break(Id),
    Continue(Id),
    Return,
    Defer,
    Block,
    Expand(usize),
    /// In a macro, its block parameter.
    Splice(Variable),
}

#[derive(Clone)]
pub struct Case {
    pub pattern: Pattern,
    /// Its position among the operands.
    pub guard: Option<usize>,
}

#[derive(Clone)]
pub enum Pattern {
    Any,
    Bind(Variable),
    Equal(Expr),
    Range(i128, i128),
    /// With the labels that are written.
    Variant(Name, Vec<Name>, Vec<Pattern>),
    /// Of a struct or tuple.
    Fields(Type, Vec<(usize, Pattern)>),
    List(Vec<Pattern>),
    /// `..` or `name..` in a list.
    Rest(Option<Variable>),
    Either(Vec<Pattern>),
}

impl Program {
    /// None, unless it is an enum.
    pub fn variants(&self, ty: &Type) -> Vec<Variant> {
        match ty {
            Type::Enum(index, _) => {
                let own =
                    |(name, parts): &Variant| (*name, parts.iter().map(|part| inside(ty, part)).collect());
                self.enums[*index].variants.iter().map(own).collect()
            }
            Type::Option(payload) => vec![("None", vec![]), ("Some", vec![(**payload).clone()])],
            Type::Result(payload, error) => {
                vec![("Ok", vec![(**payload).clone()]), ("Err", vec![(**error).clone()])]
            }
            _ => Vec::new(),
        }
    }

    pub fn labels(&self, ty: &Type) -> Vec<Name> {
        if let Type::Enum(index, _) = ty { self.enums[*index].labels.clone() } else { Vec::new() }
    }

    /// None, unless it is a struct or tuple.
    pub fn fields(&self, ty: &Type) -> Vec<Field> {
        if let Type::Tuple(parts) = ty {
            let field = |(ty, name): (&Type, _)| Field { name, ty: ty.clone(), default: None };
            return parts.iter().zip(["0", "1", "2"]).map(field).collect();
        }
        let Type::Struct(index, _) = ty else { return Vec::new() };
        self.structs[*index]
            .fields
            .iter()
            .map(|field| Field { ty: inside(ty, &field.ty), ..*field })
            .collect()
    }

    /// Empty, unless it is one of the program's own structs or enums.
    pub fn name(&self, ty: &Type) -> Name {
        match ty {
            Type::Struct(index, _) => self.structs[*index].name,
            Type::Enum(index, _) => self.enums[*index].name,
            _ => "",
        }
    }

    /// Whether the type is marked as a resource. Each that is has a `drop`.
    pub fn is_marked(&self, name: Name) -> bool {
        self.method(name, "drop").is_some()
    }

    pub fn method(&self, owner: Name, name: Name) -> Option<&Function> {
        let is_it = |it: &&Function| {
            it.form == Form::Method && it.name == name && self.name(&it.parameters[0].ty) == owner
        };
        self.functions.iter().find(is_it)
    }
}

/// The type of a part as it is declared, in one instance of its `owner`.
fn inside(owner: &Type, part: &Type) -> Type {
    owner.argument().map_or_else(|| part.clone(), |argument| part.instance(argument))
}

impl Declaration {
    pub fn is_pointer(&self) -> bool {
        !matches!(self.storage, Storage::Own)
    }
}

impl Pattern {
    /// The patterns in it that bind a name.
    pub fn binders(&mut self) -> Vec<&mut Pattern> {
        match self {
            Pattern::Bind(_) | Pattern::Rest(Some(_)) => vec![self],
            Pattern::Variant(_, _, parts) | Pattern::List(parts) => {
                parts.iter_mut().flat_map(Self::binders).collect()
            }
            Pattern::Fields(_, parts) => parts.iter_mut().flat_map(|(_, part)| part.binders()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn name(&self) -> Option<&Variable> {
        if let Pattern::Bind(name) | Pattern::Rest(Some(name)) = self { Some(name) } else { None }
    }
}

impl Expr {
    pub fn new(kind: Kind, operands: impl Into<Vec<Expr>>, ty: &Type) -> Expr {
        Expr { kind, operands: operands.into(), ty: ty.clone() }
    }

    pub fn number(number: i128, ty: &Type) -> Expr {
        Expr::new(Kind::Scalar(number, number.to_string()), [], ty)
    }

    pub fn variable(variable: &Variable) -> Expr {
        Expr::new(Kind::Variable(variable.clone()), [], &variable.ty)
    }

    pub fn tuple(parts: Vec<Expr>) -> Expr {
        let ty = Type::Tuple(parts.iter().map(|it| it.ty.clone()).collect());
        Expr::new(Kind::Struct((0..parts.len()).collect()), parts, &ty)
    }

    pub fn fits(self, pattern: Pattern) -> Expr {
        Expr::new(Kind::Case(pattern.into()), [self], &Type::Bool)
    }

    pub fn is_place(&self) -> bool {
        matches!(self.kind, Kind::Variable(_) | Kind::Field(_) | Kind::Index)
    }

    /// An operation that has the type of its left operand.
    pub fn with(self, op: &'static str, right: Expr) -> Expr {
        let ty = self.ty.clone();
        Expr::new(Kind::Binary(op), [self, right], &ty)
    }

    pub fn with_number(self, op: &'static str, number: i128) -> Expr {
        let right = Expr::number(number, &self.ty);
        self.with(op, right)
    }

    pub fn test(self, op: &'static str, right: Expr) -> Expr {
        Expr::new(Kind::Binary(op), [self, right], &Type::Bool)
    }

    pub fn cast(self, ty: &Type) -> Expr {
        Expr::new(Kind::Cast, [self], ty)
    }

    /// The expected type reaches each branch of a choice.
    pub fn converted(mut self, ty: &Type) -> Expr {
        let Kind::Choice(stmt) = &mut self.kind else { return Expr::new(Kind::Convert, [self], ty) };
        for last in stmt.blocks.iter_mut().filter_map(|block| block.last_mut()) {
            if let Action::Give = last.action {
                // A constant that does not fit would be refused.
                let value = last.operands[0].clone();
                let value =
                    if crate::generate::expr::is_constant(&value) { value.through("same") } else { value };
                last.operands[0] = value.converted(ty);
            }
        }
        Expr { ty: ty.clone(), ..self }
    }

    pub fn lend(self) -> Expr {
        let ty = self.ty.clone();
        Expr::new(Kind::Lend, [self], &ty)
    }

    pub fn length(self) -> Expr {
        Expr::new(Kind::Call(Callee::LibraryMethod("len")), [self], &Type::ISIZE)
    }

    pub fn at(self, index: Expr) -> Expr {
        let ty = self.ty.element().unwrap();
        Expr::new(Kind::Index, [self, index], &ty)
    }

    pub fn field(self, program: &Program, field: usize) -> Expr {
        let ty = program.fields(&self.ty).swap_remove(field).ty;
        Expr::new(Kind::Field(field), [self], &ty)
    }

    pub fn through(self, kit_function: Name) -> Expr {
        let ty = self.ty.clone();
        Expr::new(Kind::Call(Callee::Kit(kit_function)), [self], &ty)
    }

    pub fn any(&self, test: &impl Fn(&Kind) -> bool) -> bool {
        test(&self.kind) || self.operands.iter().any(|operand| operand.any(test))
    }

    /// The variable that it is, or is a field or element of.
    pub fn root(&self) -> Option<&Variable> {
        match &self.kind {
            Kind::Variable(variable) => Some(variable),
            Kind::Field(_) | Kind::Index => self.operands[0].root(),
            _ => None,
        }
    }
}
