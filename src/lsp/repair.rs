//! Finishes the half-typed line at the cursor, in a copy of the buffer, so that the checker gets as far as it.

use std::path::Path;

use lsp_types::Position;
use unicode_ident::is_xid_continue;

use super::analysis::Analysis;
use super::files::{Overrides, as_compiled};
use super::lines::Lines;
use super::workspace::Workspace;
use crate::source::Span;
use crate::syntax::lexer::{Lexed, lex};
use crate::syntax::token::{Token, TokenKind};

/// A name that nothing is called.
const BLANK: &str = "aNameStillToBeWritten";

pub struct Repaired {
    pub analysis: Analysis,
    /// Where the cursor is in the repaired text.
    pub cursor: Span,
    pub in_literal: bool,
}

/// Replaces the word at the cursor, if there is any, with a blank one. There is nothing to repair in a comment.
pub fn with_blank_word(workspace: &Workspace, file: &Path, position: Position) -> Option<Repaired> {
    let (mut text, offset) = buffer(workspace, file, position)?;
    let start = text[..offset].trim_end_matches(is_xid_continue).len();
    let end = text.len() - text[offset..].trim_start_matches(is_xid_continue).len();
    if text[start..].starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    text.replace_range(start..end, BLANK);
    finish(workspace, file, text, Span::new(start as u32, (start + BLANK.len()) as u32))
}

pub fn as_written(workspace: &Workspace, file: &Path, position: Position) -> Option<Repaired> {
    let (text, offset) = buffer(workspace, file, position)?;
    finish(workspace, file, text, Span::new(offset as u32, offset as u32))
}

fn buffer(workspace: &Workspace, file: &Path, position: Position) -> Option<(String, usize)> {
    let text = as_compiled(&workspace.documents.get(file).filter(|_| !workspace.is_library(file))?.text);
    let offset = Lines::new(&text).offset(&text, position);
    Some((text, offset))
}

fn finish(workspace: &Workspace, file: &Path, mut text: String, cursor: Span) -> Option<Repaired> {
    let Lexed { tokens, comments, .. } = lex(&text, 0);
    if comments.iter().any(|comment| comment.start < cursor.start && cursor.start < comment.end) {
        return None;
    }
    let (before, after) = tokens.split_at(tokens.partition_point(|token| token.span.start < cursor.end));
    let last = before.last().filter(|token| token.span.end >= cursor.end);
    let in_literal =
        last.is_some_and(|token| matches!(token.kind, TokenKind::Str | TokenKind::Char | TokenKind::Invalid));
    text.insert_str(last.map_or(cursor.end, |token| token.span.end) as usize, &missing_end(before, after));

    let analysis = workspace.analyse(&[file.to_owned()], &Overrides::from_iter([(file.to_owned(), text)]));
    let start = analysis.parsed.sources[analysis.map.file(file)?].start;
    Some(Repaired { analysis, cursor: Span::new(start + cursor.start, start + cursor.end), in_literal })
}

/// The operand, brackets and body that the line lacks, between these two runs of tokens.
fn missing_end(before: &[Token], after: &[Token]) -> String {
    use TokenKind::*;
    let line = &before[before.iter().rposition(|token| token.starts_line).unwrap_or(0)..];
    let mut open: Vec<Token> = Vec::new();
    for token in before {
        match token.kind {
            kind if kind.opens() => open.push(*token),
            kind if kind.closes() => {
                open.truncate(open.iter().rposition(|opener| closer(opener).0 == kind).unwrap_or(open.len()))
            }
            _ => {}
        }
    }
    // A brace from an earlier line is that of the block around.
    let is_block =
        |token: &Token| token.kind == OpenBrace && line.first().is_some_and(|first| token.span < first.span);
    let mut end =
        unclosed(open.split_off(open.iter().rposition(is_block).map_or(0, |block| block + 1)), after);

    let stops_short = |last: &Token| last.kind == Dot || last.kind.binary().is_some();
    if line.last().is_some_and(stops_short)
        && after.first().is_some_and(|next| next.starts_line || next.kind == Comma || next.kind.closes())
    {
        end.insert_str(0, BLANK);
    }

    let last_assign = line.iter().rposition(|token| token.kind == Assign);
    let head = (0..line.len()).rfind(|&at| match line[at].kind {
        // One with a `=` has its body.
        Func => last_assign < Some(at),
        kind => matches!(kind, If | Elif | Loop | Match | Case),
    });
    let rest = after.iter().take(after.iter().position(|token| token.starts_line).map_or(0, |next| next + 1));
    if head.is_some_and(|head| !line[head..].iter().chain(rest).any(|token| token.kind == OpenBrace))
        && after.first().is_some_and(|next| next.starts_line || next.kind == CloseBrace)
    {
        end.push_str(" {}");
    }
    end
}

/// The closers for those of `open` that are not closed in `after` before the indentation shows them to be over.
fn unclosed(mut open: Vec<Token>, after: &[Token]) -> String {
    let (mut closers, mut depth) = (String::new(), 0);
    for token in after {
        let is_over = |opener: &mut Token| match token.kind.closes() {
            true => closer(opener).0 != token.kind || (token.starts_line && token.indent < opener.indent),
            false => token.starts_line && token.indent <= opener.indent,
        };
        while let Some(opener) = open.pop_if(|opener| depth == 0 && is_over(opener)) {
            closers.push(closer(&opener).1);
        }
        match token.kind {
            _ if open.is_empty() => break,
            kind if kind.opens() => depth += 1,
            kind if kind.closes() && depth > 0 => depth -= 1,
            kind if kind.closes() => _ = open.pop(),
            _ => {}
        }
    }
    closers
}

fn closer(opener: &Token) -> (TokenKind, char) {
    match opener.kind {
        TokenKind::OpenParen => (TokenKind::CloseParen, ')'),
        TokenKind::OpenBracket => (TokenKind::CloseBracket, ']'),
        _ => (TokenKind::CloseBrace, '}'),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_missing_is_added() {
        for (text, expected) in [
            ("func f() {\n  g(a, [b|\n  h()\n}", "])"),
            ("func f() {\n  g(h(a|)\n}", ")"),
            ("func f() {\n  g(a,|\n    b)\n}", ""),
            ("func f() {\n  let p = P{x|\n}", "}"),
            ("func f() {\n  if g(a|\n}", ") {}"),
            ("func f() {\n  if g(a| {\n  }\n}", ")"),
            ("func f() {\n  if a|\n  {\n  }\n}", ""),
            ("func f() {\nlet x = y|\nlet z = 1\n}", ""),
        ] {
            let cursor = text.find('|').unwrap() as u32;
            let tokens = lex(&text.replace('|', ""), 0).tokens;
            let (before, after) = tokens.split_at(tokens.partition_point(|token| token.span.start < cursor));
            assert_eq!(missing_end(before, after), expected, "{text}");
        }
    }
}
