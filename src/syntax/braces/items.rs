//! Finds where items start without parsing them, so that each one's braces can be counted alone.

use std::ops::Range;

use crate::syntax::token::Token;
use crate::syntax::token::TokenKind::*;

/// The items whose braces do not pair up. Only with `guess` may indentation alone end an item.
pub fn faulty_items(tokens: &[Token], guess: bool) -> Vec<Range<usize>> {
    let mut faulty = Vec::new();
    let (mut start, mut depth, mut groups, mut has_spare, mut in_proto) = (0, 0, 0, false, false);
    for (at, token) in tokens.iter().enumerate() {
        if token.starts_line && (depth == 0 || token.indent <= tokens[start].indent) {
            let is_outdented = guess && at > 0 && tokens[at - 1].indent > token.indent;
            let is_sure = starts_item(&tokens[at..]) && !(in_proto && depth > 0 && token.kind == Func);
            if is_sure || (is_outdented && matches!(token.kind, Func | OpenBracket)) {
                faulty.extend((depth > 0 || has_spare).then_some(start..at));
                (start, depth, has_spare, in_proto) = (at, 0, false, false);
            }
        }
        match token.kind {
            OpenBrace if depth == 0 && ends_in_attribute(&tokens[start..at]) => {
                faulty.extend(has_spare.then_some(start..at));
                (start, groups, has_spare) = (at + 1, groups + 1, false);
            }
            OpenBrace => depth += 1,
            CloseBrace if depth > 0 => depth -= 1,
            CloseBrace if groups > 0 => (start, groups) = (at + 1, groups - 1),
            CloseBrace => has_spare = true,
            Proto => in_proto = true,
            _ => {}
        }
    }
    faulty
}

/// Whether these tokens can stand nowhere but at the start of an item, or in a proto.
fn starts_item(tokens: &[Token]) -> bool {
    match tokens {
        [Token { kind: Func, .. }, Token { kind: OpenParen, .. }, rest @ ..] => {
            let receiver = rest.iter().take_while(|token| !matches!(token.kind, CloseParen | Func)).count();
            matches!(
                rest[receiver..],
                [Token { kind: CloseParen, .. }, Token { kind: Name, starts_line: false, .. }, ..]
            )
        }
        [first, ..] => matches!(first.kind, Func | End) || first.kind.starts_only_item(),
        [] => false,
    }
}

/// Tells `[[inline]]` from the result of `-> [[int]]`.
fn ends_in_attribute(tokens: &[Token]) -> bool {
    let in_attributes = |token: &&Token| {
        token.kind != Func
            && !matches!(token.kind, Arrow | Colon | Assign | Struct | Enum | OpenBrace | CloseBrace)
    };
    let run = tokens.iter().rev().take_while(in_attributes).count();
    let (before, run) = tokens.split_at(tokens.len() - run);
    let follows_element = before.last().is_none_or(|token| matches!(token.kind, OpenBrace | CloseBrace));
    let starts_afresh = run.iter().skip(1).zip(run).any(|(token, previous)| {
        token.kind == OpenBracket
            && (token.starts_line || previous.kind == Semicolon)
            && !previous.kind.opens()
    });
    matches!(run, [.., Token { kind: CloseBracket, .. }, Token { kind: CloseBracket, .. }])
        && (follows_element || starts_afresh)
}
