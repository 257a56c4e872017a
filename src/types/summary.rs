//! What a body needs of the rest of the program. Rules about the whole program read this, and not the body.

use super::body::ExprId;
use super::{Bound, Instance, TypeId};
use crate::source::Span;
use crate::symbols::SymbolId;

/// Each entry has the expression that a message should blame. Those of a generic body mention its type parameters.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// Each once, without the primitive ones.
    pub types: Box<[(TypeId, ExprId)]>,
    pub uses: Box<[(Use, ExprId)]>,
    /// Where it returns as a `bool` what looks like the result of a three-way comparison.
    pub three_way: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// It is called, here or by C.
    Call(Instance),
    /// It becomes a function value of this type.
    Value(Instance, TypeId),
    /// A function literal of this type, to which so many of the following uses belong.
    Literal(TypeId, u32),
    CallValue(TypeId),
    Print(TypeId),
    /// Text goes to standard output or standard error.
    Output,
    /// A value of this type is compared or hashed, as this bound allows.
    Compare(TypeId, Bound),
    /// A value of this type is dropped. No summary lists this, since it depends on the instance.
    Drop(TypeId),
    /// `map[key]`, on this type of map.
    Entry(TypeId),
    /// From a type to a proto.
    Convert(TypeId, TypeId),
    /// A global, or a constant that has a body.
    Global(SymbolId),
    /// A constant value takes the default of this field, or the zero value of this type.
    Default(SymbolId),
    Zero(TypeId),
    /// All or part of a global changes: outright, or if the method that is called on it is changing.
    ChangeGlobal(SymbolId, Option<SymbolId>),
    ChangeSelf(Option<SymbolId>),
    /// Likewise for what a pointer leads to.
    ChangePointee(Option<SymbolId>),
    /// A variable of an imported header changes.
    ChangeImported,
    /// Reads a variable of an imported header that is a pointer.
    ImportedPointer,
}

impl Summary {
    /// Whether all that differs is where things are written.
    pub fn says_the_same(&self, other: &Summary) -> bool {
        fn same<T: PartialEq>(ours: &[(T, ExprId)], theirs: &[(T, ExprId)]) -> bool {
            ours.iter().map(|entry| &entry.0).eq(theirs.iter().map(|entry| &entry.0))
        }
        same(&self.types, &other.types)
            && same(&self.uses, &other.uses)
            && self.three_way.is_some() == other.three_way.is_some()
    }
}
