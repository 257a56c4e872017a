//! Mends braces that do not pair up, before the parser sees them.
//!
//! Counting alone would blame the end of the file, and take every later item for part of the faulty one. So each item
//! is counted by itself, and in one that does not balance, indentation tells which brace is missing or spare. A file
//! that can be parsed is never changed, however it is indented.

use std::ops::Range;

use super::errors;
use super::token::Token;
use super::token::TokenKind::{self, *};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// Adds and removes braces in `tokens`. Each error comes with the span of the line that it blames.
pub fn mend(tokens: &mut Vec<Token>) -> Vec<(Diagnostic, Span)> {
    let mut faulty = faulty_items(tokens, false);
    if faulty.is_empty() {
        return Vec::new();
    }
    if surplus(tokens) != 0 {
        faulty = faulty_items(tokens, true);
    }
    let mut mender = Mender { tokens, edits: Vec::new(), errors: Vec::new(), last_line: Span::NONE };
    faulty.into_iter().for_each(|item| mender.mend_item(item));
    let Mender { edits, errors, .. } = mender;
    *tokens = apply(tokens, edits);
    errors
}

fn surplus(tokens: &[Token]) -> isize {
    tokens
        .iter()
        .map(|token| isize::from(token.kind == OpenBrace) - isize::from(token.kind == CloseBrace))
        .sum()
}

/// The items whose braces do not pair up. Only with `guess` may indentation alone end an item.
fn faulty_items(tokens: &[Token], guess: bool) -> Vec<Range<usize>> {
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

enum Edit {
    InsertBefore(TokenKind),
    Remove,
}

struct Mender<'a> {
    tokens: &'a [Token],
    edits: Vec<(usize, Edit)>,
    errors: Vec<(Diagnostic, Span)>,
    last_line: Span,
}

/// A `{` that is open, and the indentation of the statement that it belongs to.
struct Open {
    at: usize,
    indent: u16,
}

impl Mender<'_> {
    fn mend_item(&mut self, item: Range<usize>) {
        let tokens = self.tokens;
        let is_indented = tokens[item.clone()].iter().any(|token| token.indent > tokens[item.start].indent);
        let mut surplus = surplus(&tokens[item.clone()]);
        let (mut open, mut indent) = (Vec::<Open>::new(), tokens[item.start].indent);
        for at in item.clone() {
            let token = &tokens[at];
            if token.starts_line {
                let is_over = |brace: &Open| {
                    brace.indent
                        >= token.indent + u16::from(token.kind == CloseBrace && token.indent < u16::MAX)
                };
                let over = open
                    .iter()
                    .rev()
                    .take(surplus.max(0) as usize)
                    .take_while(|brace| is_indented && is_over(brace))
                    .count();
                self.close(open.drain(open.len() - over..), at);
                surplus -= over as isize;
                let goes_on =
                    at > 0 && (tokens[at - 1].kind.binary().is_some() || tokens[at - 1].kind == Comma);
                indent = if goes_on { indent.min(token.indent) } else { token.indent };
            }
            match (token.kind, open.last()) {
                (OpenBrace, _) => open.push(Open { at, indent }),
                (CloseBrace, Some(brace)) if surplus >= 0 || indent <= brace.indent => _ = open.pop(),
                (CloseBrace, _) => {
                    self.spare(item.start..at);
                    surplus += 1;
                }
                _ => {}
            }
        }
        self.close(open.into_iter(), item.end);
    }

    /// Adds a `}` for each of `braces`, and blames the innermost.
    fn close(&mut self, braces: impl DoubleEndedIterator<Item = Open>, before: usize) {
        for (count, brace) in braces.rev().enumerate() {
            if count == 0 {
                let (open, due) = (self.tokens[brace.at].span, self.gap(before));
                self.blame(
                    brace.at,
                    errors::unclosed_bracket(open, OpenBrace, due, CloseBrace).fix(due, "\n}"),
                );
            }
            self.edits.push((before, Edit::InsertBefore(CloseBrace)));
        }
    }

    /// Deals with the `}` just after `before`, which closes nothing: a line above lacks its `{`, or a `}` has to go.
    fn spare(&mut self, before: Range<usize>) {
        let (tokens, mut spare) = (self.tokens, before.end);
        if let Some(head) = self.head_of(before) {
            if tokens[head.end - 1].kind != CloseBrace {
                self.blame(head.end - 1, errors::missing_open_brace(self.gap(head.end), tokens[spare].span));
                return self.edits.push((head.end, Edit::InsertBefore(OpenBrace)));
            }
            spare = head.end - 1;
        }
        self.blame(spare, errors::spare_brace(tokens[spare].span));
        self.edits.push((spare, Edit::Remove));
    }

    /// The line that a `}` just after `before` lines up with, if there are indented lines in between.
    fn head_of(&self, before: Range<usize>) -> Option<Range<usize>> {
        let close = Some(&self.tokens[before.end]).filter(|close| close.starts_line)?;
        let mut line_starts = before.clone().rev().filter(|&at| self.tokens[at].starts_line);
        let mut end = None;
        let start = line_starts.find(|&at| {
            self.tokens[at].indent <= close.indent || {
                end = Some(at);
                false
            }
        })?;
        let is_edited = self.edits.last().is_some_and(|(at, _)| *at + 1 == end.unwrap_or(0));
        let is_open = self.tokens[end? - 1].kind == OpenBrace;
        (self.tokens[start].indent == close.indent && !is_edited && !is_open).then_some(start..end?)
    }

    /// One error for a line is enough.
    fn blame(&mut self, at: usize, error: Diagnostic) {
        if self.last_line.contains(self.tokens[at].span) {
            return;
        }
        let (before, after) = self.tokens.split_at(at + 1);
        let first = before.iter().rfind(|token| token.starts_line).unwrap_or(&before[0]);
        let last = after.iter().take_while(|token| !token.starts_line).last().unwrap_or(&before[at]);
        self.last_line = first.span.to(last.span);
        self.errors.push((error, self.last_line));
    }

    fn gap(&self, before: usize) -> Span {
        Span::new(self.tokens[before - 1].span.end, self.tokens[before - 1].span.end)
    }
}

fn apply(tokens: &[Token], mut edits: Vec<(usize, Edit)>) -> Vec<Token> {
    edits.sort_by_key(|(at, _)| *at);
    let (mut mended, mut copied) = (Vec::with_capacity(tokens.len() + edits.len()), 0);
    for (at, edit) in edits {
        mended.extend_from_slice(&tokens[copied.min(at)..at]);
        copied = copied.max(at);
        match edit {
            Edit::Remove => copied = at + 1,
            Edit::InsertBefore(kind) => {
                let previous = tokens[at - 1];
                let span = Span::new(previous.span.end, previous.span.end);
                mended.push(Token { kind, starts_line: false, span, ..previous });
            }
        }
    }
    mended.extend_from_slice(&tokens[copied..]);
    mended
}
