//! Operands. Only scalars are ever values; all else stays in memory.

use super::{Counter, Relative, Spell, put};
use crate::types::{FloatType, IntType};

/// LLVM's integers have no sign, but casts and C's calling convention need one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int(IntType),
    Float(FloatType),
    Pointer,
}

#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub ty: Scalar,
    pub atom: Atom<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Atom<'a> {
    /// The result of an instruction.
    Result(u32),
    /// A parameter or stack slot, with a hint and a number that makes it distinct.
    Local(&'a str, u32),
    Int(i64),
    Float(f64),
    Null,
    Global(&'a str),
    /// One of a family of globals, by its prefix.
    Numbered(&'static str, u32),
    /// The offset of a note in this part of the module.
    Note(u32),
    /// The address of one of this part's constants.
    Constant(u32),
}

/// A type as a parameter or result has it: C widens a small integer by its sign.
pub struct Signed(pub Scalar);

impl Scalar {
    pub const BYTE: Scalar = Scalar::Int(IntType::U8);
    pub const INT: Scalar = Scalar::Int(IntType::I32);
    pub const WORD: Scalar = Scalar::Int(IntType::I64);
    pub const DOUBLE: Scalar = Scalar::Float(FloatType::F64);

    /// In memory, which is also its alignment.
    pub fn size(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::Int(int) => int.bits() / 8,
            Scalar::Float(FloatType::F32) => 4,
            Scalar::Float(FloatType::F64) | Scalar::Pointer => 8,
        }
    }

    pub fn stored(self) -> Scalar {
        if self == Scalar::Bool { Scalar::BYTE } else { self }
    }

    pub fn int_type(self) -> IntType {
        let Scalar::Int(int) = self else { unreachable!("{self:?} is no integer") };
        int
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::Int(int) if int.is_signed())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::Float(_))
    }

    pub fn zero(self) -> Value<'static> {
        match self {
            Scalar::Float(_) => self.float(0.0),
            Scalar::Pointer => Value::NULL,
            Scalar::Bool | Scalar::Int(_) => self.int(0),
        }
    }

    /// The constant with the low bits of `value`.
    pub fn int(self, value: impl Into<i128>) -> Value<'static> {
        let value = if let Scalar::Int(int) = self { int.wrap(value.into()) } else { value.into() };
        Value { ty: self, atom: Atom::Int(value as i64) }
    }

    pub fn float(self, value: f64) -> Value<'static> {
        let exact = if self == Scalar::DOUBLE { value } else { (value as f32).into() };
        Value { ty: self, atom: Atom::Float(exact) }
    }
}

impl<'a> Value<'a> {
    pub const NULL: Value<'static> = Value::pointer(Atom::Null);

    pub const fn pointer(atom: Atom<'a>) -> Value<'a> {
        Value { ty: Scalar::Pointer, atom }
    }
}

impl Signed {
    pub fn attribute(&self) -> &'static str {
        match self.0 {
            ty if ty.size() >= 4 => "",
            ty if ty.is_signed() => " signext",
            _ => " zeroext",
        }
    }
}

impl Spell for Signed {
    #[inline]
    fn spell(&self, out: &mut String) {
        put!(out, self.0, self.attribute());
    }
}

impl Spell for Scalar {
    #[inline]
    fn spell(&self, out: &mut String) {
        out.push_str(match (self, self.size()) {
            (Scalar::Bool, _) => "i1",
            (Scalar::Pointer, _) => "ptr",
            (Scalar::Float(_), 4) => "float",
            (Scalar::Float(_), _) => "double",
            (_, 1) => "i8",
            (_, 2) => "i16",
            (_, 4) => "i32",
            _ => "i64",
        });
    }
}

impl Spell for Atom<'_> {
    fn spell(&self, out: &mut String) {
        match *self {
            Atom::Result(number) => put!(out, "%", number),
            Atom::Local(hint, number) => put!(out, "%", hint, ".", number),
            Atom::Int(value) => put!(out, value),
            // The only exact spelling, for `float` too, is the bits of a `double`.
            Atom::Float(value) => put!(out, format!("0x{:016X}", value.to_bits())),
            Atom::Null => put!(out, "null"),
            Atom::Global(name) => put!(out, name),
            Atom::Numbered(prefix, number) => put!(out, prefix, number),
            Atom::Note(offset) => put!(out, Relative(Counter::Note, offset)),
            Atom::Constant(number) => put!(out, "@.data", Relative(Counter::Constant, number)),
        }
    }
}

impl Spell for Value<'_> {
    #[inline]
    fn spell(&self, out: &mut String) {
        put!(out, self.ty, " ", self.atom);
    }
}
