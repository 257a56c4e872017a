//! Whether a space parts two neighbours on a line.

use super::roles::Role;
use crate::syntax::token::TokenKind::{self, *};

/// `in_literal` tells that the innermost open bracket is that of a struct literal.
#[inline]
pub fn between(left: (TokenKind, Role), right: (TokenKind, Role), in_literal: bool) -> bool {
    match (left, right) {
        // Without the space these would be read as one token.
        ((Minus, _), (Minus, _))
        | ((Plus, _), (Plus, _))
        | ((Ampersand, _), (Ampersand, _))
        | ((DotDot, _), (Dot, _)) => true,
        ((Comma, _), (DotDot, _)) => true,
        ((OpenBrace, _), (CloseBrace, _)) => false,
        ((_, Role::Prefix) | (Dot | Bang | DotDot | DotDotEqual, _), _) => false,
        (_, (_, Role::Postfix) | (DotDot | DotDotEqual | PlusPlus | MinusMinus | Question, _)) => false,
        _ => wanted_after(left.0, in_literal) && wanted_before(right.0, in_literal),
    }
}

/// Whether a space follows `kind`, unless what comes next is against it.
#[inline]
pub fn wanted_after(kind: TokenKind, in_literal: bool) -> bool {
    !(matches!(kind, OpenParen | OpenBracket) || (kind == OpenBrace && in_literal))
}

/// Whether a space comes before `kind`, unless what stands there is against it.
#[inline]
pub fn wanted_before(kind: TokenKind, in_literal: bool) -> bool {
    !(matches!(kind, CloseParen | CloseBracket | Comma | Semicolon | Colon)
        || (kind == CloseBrace && in_literal))
}
