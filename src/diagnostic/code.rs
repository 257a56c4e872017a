//! The stable code of every diagnostic. A number is never reused.

use std::fmt;

const FIRST_WARNING: u16 = 900;

macro_rules! codes {
    ($($name:ident = $number:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($name = $number,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name,)*];
        }
    };
}

codes! {
    // Files and modules.
    UnreadableFile = 1,

    // Tokens and grammar.
    UnexpectedToken = 100,

    // Names and items.
    UnknownName = 200,

    // Types and expressions.
    MismatchedTypes = 300,

    // Control flow, changes and loans.
    Unchangeable = 400,

    // Macros and limits.
    NestedTooDeeply = 500,

    // Warnings.
    UnusedResult = 900,
}

impl Code {
    pub fn is_warning(self) -> bool {
        self as u16 >= FIRST_WARNING
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{:04}", if self.is_warning() { 'W' } else { 'E' }, *self as u16)
    }
}
