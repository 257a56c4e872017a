//! What the first register holds: the syntax that declares each symbol.

use crate::syntax::ast::{Ast, Binding, IdentId, ItemKind, StmtId, StmtKind, Variable};
use crate::syntax::{ItemId, ModuleId, Parsed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeId {
    BuiltIn(BuiltIn),
    Module(ModuleId),
    Item(ItemId),
    /// A field, variant or proto method, by its position in the item.
    Member(ItemId, u32),
    /// The name of a part of a variant's payload, by its position.
    PayloadPart(u32),
    /// A type parameter. Those of a method count on from those of its receiver, and a proto's `Self` comes last.
    Generic(ItemId, u32),
    MacroParam(u32),
    /// The `self` of a method.
    Receiver,
    Param(IdentId),
    /// A `const`, `let` or `var` statement.
    Local(StmtId),
    /// A name bound by a loop or a pattern.
    Bound(IdentId),
    /// Of a loop.
    Label,
}

impl NodeId {
    /// The `const`, `let` or `var` that this is, local or not. A local is looked for in `ast`.
    pub fn variable(self, parsed: &Parsed, ast: &Ast) -> Option<Variable> {
        match self {
            NodeId::Item(item) if let ItemKind::Variable(variable) = parsed[item].kind => Some(variable),
            NodeId::Local(stmt) if let StmtKind::Let(variable) = ast[stmt].kind => Some(variable),
            _ => None,
        }
    }

    /// Whether a pattern with its name compares with it, rather than binding the name anew.
    pub(super) fn compares_in_pattern(self, parsed: &Parsed, ast: &Ast) -> bool {
        matches!(self, NodeId::MacroParam(_) | NodeId::BuiltIn(BuiltIn::True | BuiltIn::False))
            || self.variable(parsed, ast).is_some_and(|variable| variable.binding == Binding::Const)
    }

    /// Whether a string literal that is passed to it may be read as a format.
    pub(super) fn may_take_format(self, parsed: &Parsed) -> bool {
        match self {
            NodeId::BuiltIn(_) | NodeId::MacroParam(_) => true,
            NodeId::Item(item) => matches!(parsed[item].kind, ItemKind::Macro { .. }),
            _ => false,
        }
    }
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
    /// Whether the library may declare methods on it.
    pub(super) fn has_methods(self) -> bool {
        matches!(self, BuiltIn::Str | BuiltIn::Char | BuiltIn::List)
    }

    pub fn symbol(self) -> super::SymbolId {
        super::SymbolId::new(self as usize)
    }
}
