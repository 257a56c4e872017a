//! Operators and punctuation.

use crate::syntax::token::TokenKind;

/// The longest operator or punctuation mark that `text` starts with, and its length.
#[inline]
pub fn mark(text: &[u8]) -> Option<(TokenKind, usize)> {
    use TokenKind::*;
    let (first, second, third) = match *text {
        [] => return None,
        [first] => (first, 0, 0),
        [first, second] => (first, second, 0),
        [first, second, third, ..] => (first, second, third),
    };
    Some(match (first, second) {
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
        (b'.', b'.') => match third {
            b'.' => (Ellipsis, 3),
            b'=' => (DotDotEqual, 3),
            _ => (DotDot, 2),
        },
        (b'.', _) => (Dot, 1),
        (b'=', b'=') => (Equal, 2),
        (b'=', _) => (Assign, 1),
        (b'!', b'=') => (NotEqual, 2),
        (b'!', _) => (Bang, 1),
        (b'+', b'+') => (PlusPlus, 2),
        (b'+', b'%') => arithmetic(PlusPercent, 2, third),
        (b'+', _) => arithmetic(Plus, 1, second),
        (b'-', b'-') => (MinusMinus, 2),
        (b'-', b'>') => (Arrow, 2),
        (b'-', b'%') => arithmetic(MinusPercent, 2, third),
        (b'-', _) => arithmetic(Minus, 1, second),
        (b'*', b'%') => arithmetic(StarPercent, 2, third),
        (b'*', _) => arithmetic(Star, 1, second),
        (b'/', _) => arithmetic(Slash, 1, second),
        (b'%', _) => arithmetic(Percent, 1, second),
        (b'^', _) => arithmetic(Caret, 1, second),
        (b'&', b'&') => (And, 2),
        (b'&', _) => arithmetic(Ampersand, 1, second),
        (b'|', b'|') => (Or, 2),
        (b'|', _) => arithmetic(Pipe, 1, second),
        (b'<', b'<') => arithmetic(ShiftLeft, 2, third),
        (b'<', b'=') => (LessEqual, 2),
        (b'<', _) => (Less, 1),
        (b'>', b'>') => arithmetic(ShiftRight, 2, third),
        (b'>', b'=') => (GreaterEqual, 2),
        (b'>', _) => (Greater, 1),
        _ => return None,
    })
}

/// An operator that has a form with `=`.
fn arithmetic(kind: TokenKind, len: usize, next: u8) -> (TokenKind, usize) {
    if next == b'=' { (TokenKind::OperatorAssign, len + 1) } else { (kind, len) }
}
