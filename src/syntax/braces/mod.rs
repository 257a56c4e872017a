//! Mends braces that do not pair up, before the parser sees them.
//!
//! Counting alone would blame the end of the file, and take every later item for part of the faulty one. So each item
//! is counted by itself, and in one that does not balance, indentation tells which brace is missing or spare. A file
//! that can be parsed is never changed, however it is indented.

mod items;

use std::ops::Range;

use super::errors;
use super::token::Token;
use super::token::TokenKind::{self, *};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use items::faulty_items;

/// Adds and removes braces in `tokens`. Each error comes with the span of the line that it blames.
pub fn mend(tokens: &mut Vec<Token>) -> Vec<(Diagnostic, Span)> {
    let mut faulty = faulty_items(tokens, false);
    if faulty.is_empty() {
        return Vec::new();
    }
    if surplus(tokens) != 0 {
        faulty = faulty_items(tokens, true);
    }
    let mut repair = BraceRepair { tokens, edits: Vec::new(), errors: Vec::new(), last_line: Span::NONE };
    faulty.into_iter().for_each(|item| repair.mend_item(item));
    let BraceRepair { edits, errors, .. } = repair;
    *tokens = apply(tokens, edits);
    errors
}

fn surplus(tokens: &[Token]) -> isize {
    tokens
        .iter()
        .map(|token| isize::from(token.kind == OpenBrace) - isize::from(token.kind == CloseBrace))
        .sum()
}

enum Edit {
    InsertBefore(TokenKind),
    Remove,
}

struct BraceRepair<'a> {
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

impl Open {
    /// Whether the line that starts with `first` is, by its indentation, outside this brace.
    fn is_over_at(&self, first: &Token) -> bool {
        first.indent < self.indent || (first.indent == self.indent && first.kind != CloseBrace)
    }
}

impl BraceRepair<'_> {
    fn mend_item(&mut self, item: Range<usize>) {
        let tokens = self.tokens;
        let is_indented = tokens[item.clone()].iter().any(|token| token.indent > tokens[item.start].indent);
        let mut surplus = surplus(&tokens[item.clone()]);
        let (mut open, mut indent) = (Vec::<Open>::new(), tokens[item.start].indent);
        for at in item.clone() {
            let token = &tokens[at];
            if token.starts_line {
                let missing = if is_indented { surplus.max(0) as usize } else { 0 };
                let over =
                    open.iter().rev().take(missing).take_while(|brace| brace.is_over_at(token)).count();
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
        let start = before
            .clone()
            .rfind(|&at| self.tokens[at].starts_line && self.tokens[at].indent <= close.indent)?;
        let end = (start + 1..before.end).find(|&at| self.tokens[at].starts_line)?;
        let is_edited = self.edits.last().is_some_and(|(at, _)| *at + 1 == end);
        let is_open = self.tokens[end - 1].kind == OpenBrace;
        (self.tokens[start].indent == close.indent && !is_edited && !is_open).then_some(start..end)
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
