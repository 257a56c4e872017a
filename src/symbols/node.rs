//! What the first register holds: the syntax that declares each symbol.

use crate::syntax::ModuleId;
use crate::syntax::ast::{IdentId, ItemId, StmtId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeId {
    BuiltIn(BuiltIn),
    Module(ModuleId),
    Item(ItemId),
    /// A field, variant or proto method, by its position in the item.
    Member(ItemId, u32),
    /// A type parameter. Those of a method count on from those of its receiver.
    Generic(ItemId, u32),
    MacroParam(u32),
    /// The `self` of a method.
    Receiver,
    Param(IdentId),
    /// A `const`, `let` or `var` statement.
    Local(StmtId),
    /// A name bound by a loop or a pattern.
    Bound(IdentId),
}

macro_rules! built_ins {
    ($($variant:ident: $($name:literal)|+,)*) => {
        /// What is declared in the outermost scope without being written in Crow.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BuiltIn {
            $($variant,)*
        }

        impl BuiltIn {
            /// Each one with its names. They are the first symbols of every tree, in this order.
            pub const ALL: &[(BuiltIn, &[&str])] = &[$((BuiltIn::$variant, &[$($name),+]),)*];
        }
    };
}

built_ins! {
    I8: "i8",
    I16: "i16",
    I32: "int" | "i32",
    I64: "i64",
    Isize: "isize" | "isz",
    U8: "u8",
    U16: "u16",
    U32: "uint" | "u32",
    U64: "u64",
    Usize: "usize" | "usz",
    F32: "f32",
    F64: "f64",
    Bool: "bool",
    Char: "char",
    Void: "void",
    Str: "str",
    Cstr: "cstr",
    List: "[]",
    True: "True",
    False: "False",
    Eq: "Eq",
    Ord: "Ord",
    Hash: "Hash",
    Number: "Number",
    Print: "print",
    Println: "println",
    Eprint: "eprint",
    Eprintln: "eprintln",
    Format: "format",
    Panic: "panic",
    Assert: "assert",
}

impl BuiltIn {
    pub fn symbol(self) -> super::SymbolId {
        super::SymbolId::new(self as usize)
    }
}
