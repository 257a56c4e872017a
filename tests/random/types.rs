//! Crow's types, as far as the generator uses them.

use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Int {
    pub name: &'static str,
    pub bits: u32,
    pub signed: bool,
}

const fn int(name: &'static str, bits: u32) -> Int {
    Int { name, bits, signed: name.as_bytes()[0] == b'i' }
}

impl Int {
    pub const I8: Int = int("i8", 8);
    pub const U8: Int = int("u8", 8);
    pub const I32: Int = int("i32", 32);
    pub const ISIZE: Int = int("isize", 64);
    /// The narrowest first, and the pointer-sized ones last.
    pub const ALL: [Int; 10] = [
        Int::I8,
        Int::U8,
        int("i16", 16),
        int("u16", 16),
        Int::I32,
        int("u32", 32),
        int("i64", 64),
        int("u64", 64),
        Int::ISIZE,
        int("usize", 64),
    ];

    pub fn min(self) -> i128 {
        if self.signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits) - 1
    }

    pub fn holds(self, number: i128) -> bool {
        (self.min()..=self.max()).contains(&number)
    }

    pub fn wrap(self, number: i128) -> i128 {
        number.wrapping_sub(self.min()).rem_euclid(1 << self.bits) + self.min()
    }

    /// The type in which a binary operation on the two works.
    pub fn meet(self, other: Int) -> Option<Int> {
        let covers = |wide: &Int| [self, other].iter().all(|it| wide.holds(it.min()) && wide.holds(it.max()));
        Int::ALL.into_iter().filter(covers).min_by_key(|wide| (wide.bits, ![self, other].contains(wide)))
    }
}

#[derive(Clone, PartialEq, Debug)]
pub enum Type {
    Void,
    Int(Int),
    F32,
    F64,
    Bool,
    Char,
    Str,
    List(Rc<Type>),
    Array(Rc<Type>, usize),
    Map(Rc<Type>, Rc<Type>),
    Option(Rc<Type>),
    Result(Rc<Type>, Rc<Type>),
    Tuple(Rc<[Type]>),
    /// With its type argument, if it is generic.
    Struct(usize, Option<Rc<Type>>),
    Enum(usize, Option<Rc<Type>>),
    Function(Rc<Signature>),
    /// The program's one proto, which all its structs satisfy that are not generic.
    Proto,
    /// The `T` of a generic item.
    Parameter,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Signature {
    pub inputs: Vec<Input>,
    pub result: Type,
}

#[derive(Clone, PartialEq, Debug)]
pub struct Input {
    pub ty: Type,
    pub lent: bool,
    /// It is lent as a `*T`.
    pub is_pointer: bool,
    /// It is a resource that the body moves or changes.
    pub taken: bool,
}

impl Type {
    pub const ISIZE: Type = Type::Int(Int::ISIZE);

    pub fn list(&self) -> Type {
        Type::List(self.clone().into())
    }

    pub fn option(&self) -> Type {
        Type::Option(self.clone().into())
    }

    pub fn or_error(&self, error: &Type) -> Type {
        Type::Result(self.clone().into(), error.clone().into())
    }

    pub fn by_value(&self) -> Input {
        Input { ty: self.clone(), lent: false, is_pointer: false, taken: false }
    }

    pub fn lent(&self) -> Input {
        Input { lent: true, ..self.by_value() }
    }

    pub fn int(&self) -> Option<Int> {
        if let Type::Int(int) = self { Some(*int) } else { None }
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Of a generic struct or enum.
    pub fn argument(&self) -> Option<&Type> {
        if let Type::Struct(_, argument) | Type::Enum(_, argument) = self {
            argument.as_deref()
        } else {
            None
        }
    }

    /// What indexing it gives.
    pub fn element(&self) -> Option<Type> {
        match self {
            Type::List(element) | Type::Array(element, _) | Type::Map(_, element) => {
                Some((**element).clone())
            }
            Type::Str => Some(Type::Char),
            _ => None,
        }
    }

    pub fn is_sequence(&self) -> bool {
        matches!(self, Type::List(_) | Type::Array(..) | Type::Str)
    }

    /// With `argument` for `T`, which stands only by itself, in a list, option or tuple, or as a type argument.
    pub fn instance(&self, argument: &Type) -> Type {
        match self {
            Type::Parameter => argument.clone(),
            Type::List(element) => element.instance(argument).list(),
            Type::Option(payload) => payload.instance(argument).option(),
            Type::Tuple(parts) => Type::Tuple(parts.iter().map(|it| it.instance(argument)).collect()),
            Type::Struct(index, Some(own)) => Type::Struct(*index, Some(own.instance(argument).into())),
            Type::Enum(index, Some(own)) => Type::Enum(*index, Some(own.instance(argument).into())),
            _ => self.clone(),
        }
    }
}
