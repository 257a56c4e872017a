//! A tight loop for what most of a line is made of: short ASCII words, short decimal numbers and marks of one byte.
//! It stops at anything else, so it only ever saves time.

use super::{IN_WORD, mark};
use crate::source::Span;
use crate::syntax::token::{Token, TokenKind};

/// Looking at a fixed number of bytes needs no bounds checks.
const WINDOW: usize = 32;

/// Adds the plain tokens from `at` on, and gives the position after them. `text` starts at the offset `start`.
#[inline(never)]
pub fn read_plain(text: &[u8], mut at: usize, start: u32, indent: u16, tokens: &mut Vec<Token>) -> usize {
    while let Some(window) = text[at..].first_chunk()
        && let Some((kind, len)) = plain_token(window)
    {
        let offset = start + at as u32;
        tokens.push(Token { kind, starts_line: false, indent, span: Span::new(offset, offset + len as u32) });
        at += len + usize::from(window[len] == b' ');
    }
    at
}

#[inline(always)]
fn plain_token(window: &[u8; WINDOW]) -> Option<(TokenKind, usize)> {
    let [first, second] = [window[0], window[1]].map(usize::from);
    if let Some(kind) = LONE_MARKS[first] {
        return (!GOES_ON[second]).then_some((kind, 1));
    }
    if window[0].is_ascii_digit() {
        let len = window.iter().position(|byte| !byte.is_ascii_digit())?;
        return matches!(window[len], b' ' | b'\n' | b',' | b')' | b']' | b'}' | b';').then_some((TokenKind::Int, len));
    }
    let len = window.iter().position(|&byte| !IN_WORD[usize::from(byte)])?;
    (len > 0 && window[len].is_ascii()).then(|| (TokenKind::of_word(&window[..len]), len))
}

/// What each byte is on its own. Braces are left to the caller, which counts them.
const LONE_MARKS: [Option<TokenKind>; 256] = {
    let (mut table, mut byte) = ([None; 256], 0u8);
    while byte.is_ascii() {
        if let (Some((kind, _)), false) = (mark(&[byte]), matches!(byte, b'{' | b'}')) {
            table[byte as usize] = Some(kind);
        }
        byte += 1;
    }
    table
};

/// The bytes that make a longer mark, or a comment, of some mark before them.
const GOES_ON: [bool; 256] = {
    let (mut table, mut pair) = ([false; 256], 0u16);
    while pair < 128 << 8 {
        let bytes = pair.to_be_bytes();
        table[bytes[1] as usize] |= matches!((mark(&bytes), &bytes), (Some((_, 2)), _) | (_, b"//" | b"/*"));
        pair += 1;
    }
    table
};
