//! The number types, and the rules for how they meet.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntType {
    I8,
    I16,
    I32,
    I64,
    Isize,
    U8,
    U16,
    U32,
    U64,
    Usize,
    /// What `Isize` and `Usize` are where pointers have 32 bits. They take over the ids of those.
    Isize32,
    Usize32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    F32,
    F64,
}

impl IntType {
    pub const ALL: [IntType; 10] = {
        use IntType::*;
        [I8, I16, I32, I64, Isize, U8, U16, U32, U64, Usize]
    };

    pub fn name(self) -> &'static str {
        ["i8", "i16", "int", "i64", "isize", "u8", "u16", "uint", "u64", "usize"][self.position()]
    }

    /// In [`IntType::ALL`].
    #[inline]
    pub const fn position(self) -> usize {
        (match self {
            IntType::Isize32 => IntType::Isize,
            IntType::Usize32 => IntType::Usize,
            other => other,
        }) as usize
    }

    #[inline]
    pub fn is_signed(self) -> bool {
        self as u8 <= IntType::Isize as u8 || self == IntType::Isize32
    }

    #[inline]
    pub fn bits(self) -> u32 {
        use IntType::*;
        match self {
            I8 | U8 => 8,
            I16 | U16 => 16,
            I32 | U32 | Isize32 | Usize32 => 32,
            I64 | U64 | Isize | Usize => 64,
        }
    }

    #[inline]
    pub fn min(self) -> i128 {
        if self.is_signed() { (i64::MIN >> self.spare_bits()).into() } else { 0 }
    }

    #[inline]
    pub fn max(self) -> i128 {
        (u64::MAX >> (self.spare_bits() + u32::from(self.is_signed()))).into()
    }

    fn spare_bits(self) -> u32 {
        64 - self.bits()
    }

    #[inline]
    pub fn holds(self, value: i128) -> bool {
        self.wrap(value) == value
    }

    pub fn holds_all(self, other: IntType) -> bool {
        self.holds(other.min()) && self.holds(other.max())
    }

    /// The value of this type that has the low bits of `value`.
    #[inline]
    pub fn wrap(self, value: i128) -> i128 {
        let spare = self.spare_bits();
        let raised = (value as u64) << spare;
        if self.is_signed() { (raised.cast_signed() >> spare).into() } else { (raised >> spare).into() }
    }

    /// The narrowest type that holds all values of both; a signed type and `u64` have none.
    pub fn meet(self, other: IntType) -> Option<IntType> {
        use IntType::*;
        match (self.holds_all(other), other.holds_all(self)) {
            // Which of two equal types wins is the same at both widths.
            (true, true) if matches!(self, Isize | Usize) || matches!(other, Isize32 | Usize32) => {
                Some(other)
            }
            (true, _) => Some(self),
            (_, true) => Some(other),
            _ => [I16, I32, I64].into_iter().find(|wide| wide.holds_all(self) && wide.holds_all(other)),
        }
    }
}

/// The 64 bits of an integer or float literal, in two halves so that a node needs only 4-byte alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bits([u32; 2]);

impl Bits {
    #[inline]
    pub fn from_int(value: i128) -> Bits {
        Bits([value as u32, (value >> 32) as u32])
    }

    pub fn from_float(value: f64) -> Bits {
        Bits::from_int(value.to_bits().into())
    }

    #[inline]
    pub fn unsigned(self) -> u64 {
        u64::from(self.0[0]) | u64::from(self.0[1]) << 32
    }

    #[inline]
    pub fn int(self, ty: IntType) -> i128 {
        ty.wrap(self.unsigned().into())
    }

    pub fn float(self) -> f64 {
        f64::from_bits(self.unsigned())
    }
}
