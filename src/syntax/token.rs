//! The words of the language.

use super::operator::{BinaryOp, UnaryOp};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    /// A line end comes between the token before and this one.
    pub starts_line: bool,
    /// How far its line is indented. Only recovery from an error looks at this.
    pub indent: u16,
    pub span: Span,
}

const _: () = assert!(size_of::<Token>() == 12);

macro_rules! token_kinds {
    (
        other { $($(#[$doc:meta])* $other:ident = $description:literal,)* }
        marks { $($mark:ident = $symbol:literal,)* }
        keywords { $($keyword:ident = $word:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            $($(#[$doc])* $other,)*
            $($mark,)*
            $($keyword,)*
        }

        impl TokenKind {
            pub const KEYWORDS: &[&str] = &[$($word),*];

            /// The keyword that is spelled `word`, or else `Name`.
            #[inline]
            pub fn of_word(word: &[u8]) -> TokenKind {
                if word.len() > 1 {
                    $(if word == $word.as_bytes() { return TokenKind::$keyword; })*
                }
                TokenKind::Name
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(TokenKind::$keyword)|*)
            }

            /// How a message names it.
            pub fn description(self) -> &'static str {
                match self {
                    $(TokenKind::$other => $description,)*
                    $(TokenKind::$mark => concat!("`", $symbol, "`"),)*
                    $(TokenKind::$keyword => concat!("`", $word, "`"),)*
                }
            }
        }
    };
}

token_kinds! {
    other {
        Name = "a name",
        Int = "a number",
        Float = "a number",
        Char = "a char",
        Str = "a string",
        /// `#include` or `#include_once`.
        Include = "`#include`",
        /// The `<…>` after an `Include`.
        AnglePath = "a path",
        /// `+=` and its kin, but not `=`.
        OperatorAssign = "an assignment",
        /// A function's body with its braces, which is to be read later.
        Body = "`{`",
        /// Text that the lexer has reported.
        Invalid = "invalid text",
        End = "the end of the file",
    }
    marks {
        OpenParen = "(", CloseParen = ")", OpenBracket = "[", CloseBracket = "]", OpenBrace = "{", CloseBrace = "}",
        Comma = ",", Semicolon = ";", Colon = ":", Question = "?", Arrow = "->",
        Dot = ".", DotDot = "..", DotDotEqual = "..=", Ellipsis = "...",
        Assign = "=", PlusPlus = "++", MinusMinus = "--", Bang = "!", Tilde = "~",
        Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%",
        PlusPercent = "+%", MinusPercent = "-%", StarPercent = "*%",
        ShiftLeft = "<<", ShiftRight = ">>", Ampersand = "&", Caret = "^", Pipe = "|",
        Equal = "==", NotEqual = "!=", Less = "<", LessEqual = "<=", Greater = ">", GreaterEqual = ">=",
        And = "&&", Or = "||",
    }
    keywords {
        Alias = "alias", As = "as", Break = "break", Case = "case", Const = "const", Continue = "continue",
        Decl = "decl", Defer = "defer", Elif = "elif", Else = "else", Enum = "enum", Export = "export",
        False = "false", Func = "func", If = "if", Import = "import", In = "in", Let = "let", Loop = "loop",
        Macro = "macro", Match = "match", Module = "module", Null = "null", Proto = "proto", Return = "return",
        SelfValue = "self", Struct = "struct", True = "true", Var = "var",
    }
}

impl TokenKind {
    /// The binary operator that this is, and its precedence: a higher one binds more tightly.
    #[inline]
    pub fn binary(self) -> Option<(BinaryOp, u8)> {
        Some(match self {
            TokenKind::Or => (BinaryOp::Or, 1),
            TokenKind::And => (BinaryOp::And, 2),
            TokenKind::Equal => (BinaryOp::Equal, 3),
            TokenKind::NotEqual => (BinaryOp::NotEqual, 3),
            TokenKind::Less => (BinaryOp::Less, 3),
            TokenKind::LessEqual => (BinaryOp::LessEqual, 3),
            TokenKind::Greater => (BinaryOp::Greater, 3),
            TokenKind::GreaterEqual => (BinaryOp::GreaterEqual, 3),
            TokenKind::Pipe => (BinaryOp::BitOr, 4),
            TokenKind::Caret => (BinaryOp::BitXor, 5),
            TokenKind::Ampersand => (BinaryOp::BitAnd, 6),
            TokenKind::ShiftLeft => (BinaryOp::ShiftLeft, 7),
            TokenKind::ShiftRight => (BinaryOp::ShiftRight, 7),
            TokenKind::Plus => (BinaryOp::Add, 8),
            TokenKind::Minus => (BinaryOp::Subtract, 8),
            TokenKind::PlusPercent => (BinaryOp::WrappingAdd, 8),
            TokenKind::MinusPercent => (BinaryOp::WrappingSubtract, 8),
            TokenKind::Star => (BinaryOp::Multiply, 9),
            TokenKind::Slash => (BinaryOp::Divide, 9),
            TokenKind::Percent => (BinaryOp::Remainder, 9),
            TokenKind::StarPercent => (BinaryOp::WrappingMultiply, 9),
            _ => return None,
        })
    }

    #[inline]
    pub fn unary(self) -> Option<UnaryOp> {
        Some(match self {
            TokenKind::Minus => UnaryOp::Negate,
            TokenKind::Plus => UnaryOp::Plus,
            TokenKind::Bang => UnaryOp::Not,
            TokenKind::Tilde => UnaryOp::Complement,
            TokenKind::Star => UnaryOp::Star,
            TokenKind::Ampersand => UnaryOp::Ampersand,
            _ => return None,
        })
    }

    pub fn opens(self) -> bool {
        matches!(self, TokenKind::OpenParen | TokenKind::OpenBracket | TokenKind::OpenBrace)
    }

    pub fn closes(self) -> bool {
        matches!(self, TokenKind::CloseParen | TokenKind::CloseBracket | TokenKind::CloseBrace)
    }

    /// Starts an item, and never a statement.
    pub fn starts_only_item(self) -> bool {
        use TokenKind::*;
        matches!(self, Alias | Decl | Enum | Export | Import | Include | Macro | Module | Proto | Struct)
    }
}
