//! The operators, which every stage from the parser to the back ends shares.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Plus,
    Not,
    Complement,
    /// `*p`, or the type `*T`.
    Star,
    /// `&place`, or the parameter type `&T`.
    Ampersand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    WrappingAdd,
    WrappingSubtract,
    WrappingMultiply,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitXor,
    BitOr,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    And,
    Or,
}

/// An operator that a type may define, or a proto ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Negate,
    Binary(BinaryOp),
}

impl Operator {
    pub const EQUAL: Operator = Operator::Binary(BinaryOp::Equal);
    pub const LESS: Operator = Operator::Binary(BinaryOp::Less);

    /// The name of its method, which no other member can have.
    pub fn method_name(self) -> &'static str {
        match self {
            Operator::Negate => "unary -",
            Operator::Binary(op) => op.spelling(),
        }
    }

    /// What it is called in the names of generated code. Only those that may be defined have one.
    pub fn word(self) -> Option<&'static str> {
        let Operator::Binary(op) = self else { return Some("negate") };
        Some(match op {
            BinaryOp::Add => "add",
            BinaryOp::Subtract => "subtract",
            BinaryOp::Multiply => "multiply",
            BinaryOp::Divide => "divide",
            BinaryOp::Remainder => "remainder",
            BinaryOp::Equal => "equals",
            BinaryOp::Less => "less",
            _ => return None,
        })
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Operator::Binary(op) if op.is_comparison())
    }
}

impl UnaryOp {
    pub fn spelling(self) -> &'static str {
        match self {
            UnaryOp::Negate => "-",
            UnaryOp::Plus => "+",
            UnaryOp::Not => "!",
            UnaryOp::Complement => "~",
            UnaryOp::Star => "*",
            UnaryOp::Ampersand => "&",
        }
    }
}

impl BinaryOp {
    pub fn spelling(self) -> &'static str {
        use BinaryOp::*;
        match self {
            Add => "+",
            Subtract => "-",
            Multiply => "*",
            Divide => "/",
            Remainder => "%",
            WrappingAdd => "+%",
            WrappingSubtract => "-%",
            WrappingMultiply => "*%",
            ShiftLeft => "<<",
            ShiftRight => ">>",
            BitAnd => "&",
            BitXor => "^",
            BitOr => "|",
            Equal => "==",
            NotEqual => "!=",
            Less => "<",
            LessEqual => "<=",
            Greater => ">",
            GreaterEqual => ">=",
            And => "&&",
            Or => "||",
        }
    }

    pub fn is_comparison(self) -> bool {
        use BinaryOp::*;
        matches!(self, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::ShiftLeft | BinaryOp::ShiftRight)
    }

    pub fn is_wrapping(self) -> bool {
        matches!(self, BinaryOp::WrappingAdd | BinaryOp::WrappingSubtract | BinaryOp::WrappingMultiply)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, BinaryOp::And | BinaryOp::Or)
    }
}
