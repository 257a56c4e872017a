//! Operators and punctuation.

use crate::syntax::token::TokenKind;

/// The longest operator or punctuation mark that `text` starts with, and its length.
#[inline(always)]
pub fn mark(text: &[u8]) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    let arithmetic = |kind, len| match text.get(len) {
        Some(b'=') => (OperatorAssign, len + 1),
        _ => (kind, len),
    };
    Some(match (*text.first()?, text.get(1).copied().unwrap_or(0)) {
        (b'(', _) => (OpenParen, 1),
        (b')', _) => (CloseParen, 1),
        (b'[', _) => (OpenBracket, 1),
        (b']', _) => (CloseBracket, 1),
        (b'{', _) => (OpenBrace, 1),
        (b'}', _) => (CloseBrace, 1),
        (b',', _) => (Comma, 1),
        (b';', _) => (Semicolon, 1),
        (b':', _) => (Colon, 1),
        (b'?', _) => (Question, 1),
        (b'~', _) => (Tilde, 1),
        (b'.', b'.') => match text.get(2) {
            Some(b'.') => (Ellipsis, 3),
            Some(b'=') => (DotDotEqual, 3),
            _ => (DotDot, 2),
        },
        (b'.', _) => (Dot, 1),
        (b'=', b'=') => (Equal, 2),
        (b'=', _) => (Assign, 1),
        (b'!', b'=') => (NotEqual, 2),
        (b'!', _) => (Bang, 1),
        (b'+', b'+') => (PlusPlus, 2),
        (b'+', b'%') => arithmetic(PlusPercent, 2),
        (b'+', _) => arithmetic(Plus, 1),
        (b'-', b'-') => (MinusMinus, 2),
        (b'-', b'>') => (Arrow, 2),
        (b'-', b'%') => arithmetic(MinusPercent, 2),
        (b'-', _) => arithmetic(Minus, 1),
        (b'*', b'%') => arithmetic(StarPercent, 2),
        (b'*', _) => arithmetic(Star, 1),
        (b'/', _) => arithmetic(Slash, 1),
        (b'%', _) => arithmetic(Percent, 1),
        (b'^', _) => arithmetic(Caret, 1),
        (b'&', b'&') => (And, 2),
        (b'&', _) => arithmetic(Ampersand, 1),
        (b'|', b'|') => (Or, 2),
        (b'|', _) => arithmetic(Pipe, 1),
        (b'<', b'<') => arithmetic(ShiftLeft, 2),
        (b'<', b'=') => (LessEqual, 2),
        (b'<', _) => (Less, 1),
        (b'>', b'>') => arithmetic(ShiftRight, 2),
        (b'>', b'=') => (GreaterEqual, 2),
        (b'>', _) => (Greater, 1),
        _ => return None,
    })
}
