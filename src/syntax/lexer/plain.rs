//! A tight loop for what most of a line is made of: short ASCII words, short decimal numbers and marks of one byte.
//! It stops at anything else, so it only ever saves time.

use super::{IN_WORD, mark};
use crate::source::Span;
use crate::syntax::token::{Token, TokenKind};

/// Looking at a fixed number of bytes needs no bounds checks.
const WINDOW: usize = 32;

/// Where the lexer is, and what it knows of the line there.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub at: usize,
    pub indent: u16,
    /// How many are open.
    pub braces: i32,
}

/// Adds the plain tokens that follow another token, up to a line without indentation. `text` starts at the offset
/// `start`.
#[inline(never)]
pub fn read_plain(text: &[u8], start: u32, mut cursor: Cursor, tokens: &mut Vec<Token>) -> Cursor {
    while let Some(window) = text[cursor.at..].first_chunk::<WINDOW>() {
        let starts_line = window[0] == b'\n';
        let (at, indent, window) = match starts_line {
            false => (cursor.at, cursor.indent, window),
            true => {
                let Some(spaces @ 1..) = window[1..].iter().position(|&byte| byte != b' ') else { break };
                let Some(window) = text[cursor.at + 1 + spaces..].first_chunk() else { break };
                (cursor.at + 1 + spaces, spaces as u16, window)
            }
        };
        let Some((kind, len)) = plain_token(window, &mut cursor.braces) else { break };
        let offset = start + at as u32;
        tokens.push(Token { kind, starts_line, indent, span: Span::new(offset, offset + len as u32) });
        (cursor.at, cursor.indent) = (at + len + usize::from(window[len] == b' '), indent);
    }
    cursor
}

#[inline(always)]
fn plain_token(window: &[u8; WINDOW], braces: &mut i32) -> Option<(TokenKind, usize)> {
    let [first, second] = [window[0], window[1]].map(usize::from);
    if let Some(kind) = LONE_MARKS[first] {
        return (!GOES_ON[second]).then_some((kind, 1));
    }
    if window[0].is_ascii_digit() {
        let len = window.iter().position(|byte| !byte.is_ascii_digit())?;
        return matches!(window[len], b' ' | b'\n' | b',' | b')' | b']' | b'}' | b';')
            .then_some((TokenKind::Int, len));
    }
    let len = window.iter().position(|&byte| !IN_WORD[usize::from(byte)])?;
    if len == 0 {
        let (kind, change) = match window[0] {
            b'{' => (TokenKind::OpenBrace, 1),
            b'}' => (TokenKind::CloseBrace, -1),
            _ => return None,
        };
        *braces += change;
        return Some((kind, 1));
    }
    window[len].is_ascii().then(|| (TokenKind::of_word(&window[..len]), len))
}

/// What each byte is on its own. Braces are left out, since they have to be counted.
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::WINDOW;
    use crate::syntax::lexer::lex;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        /// A text shorter than the window never gets here, and the same with spaces after it does.
        #[test]
        fn agrees_with_the_general_lexer(text in "x( |\n|\n |\t|if|a|é|0|1|e|_|[-+*/%<>=!&|^~.,;:?(){}\\[\\]]){0,14};") {
            let tokens = |text: &str| lex(text, 1).tokens.split_last().unwrap().1.to_vec();
            prop_assume!(!text.contains("//") && !text.contains("/*"));
            prop_assert_eq!(tokens(&text), tokens(&(text.clone() + &" ".repeat(2 * WINDOW))));
        }
    }
}
