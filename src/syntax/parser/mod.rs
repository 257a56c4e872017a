//! From one file's tokens to its items, with nom.
//!
//! Each rule picks its way by the next token and never goes back over a node that it has made. No rule gives up
//! on a mistake either: see [`recover`].

mod atom;
mod combinators;
mod control;
mod definition;
mod expr;
mod foreign;
mod format;
mod function;
mod hints;
mod input;
mod item;
mod memo;
mod pattern;
mod recover;
mod stmt;
mod types;

use std::cell::RefCell;
use std::mem::take;

use super::ast::{Ast, Ident, ItemId};
use super::braces;
use super::lexer::{Lexed, Lexer};
use crate::diagnostic::Diagnostic;
use crate::source::{Names, Span};
use input::{Input, Mode, Output, State};
use item::TopLevel;

#[derive(Debug)]
pub struct ParsedFile {
    /// The name on the `module` line.
    pub module: Option<Ident>,
    pub entries: Vec<Entry>,
    /// In source order.
    pub diagnostics: Vec<Diagnostic>,
    /// An error hides the rest of the text.
    pub cut_short: bool,
    /// Where the tree is a guess, because of an error.
    pub damaged: Vec<Span>,
}

#[derive(Debug)]
pub enum Entry {
    Item(ItemId),
    Include(Include),
}

#[derive(Debug)]
pub struct Include {
    pub path: String,
    /// Written between `<` and `>`.
    pub built_in: bool,
    pub span: Span,
}

/// How many tokens are worth parsing at a time.
const BATCH: usize = 2048;

/// Parses `text`, whose first byte has the offset `start`, into `ast`. Follows no imports or includes.
pub fn parse_file(text: &str, start: u32, ast: &mut Ast, names: &mut Names) -> ParsedFile {
    let mut out = Output { ast: take(ast), names: take(names), ..Output::default() };
    let (mut lexer, mut top) = (Lexer::new(text, start), TopLevel::default());
    let (mut resumed_at, mut unbalanced) = (start, Vec::new());
    loop {
        let batch = lexer.read_batch(BATCH);
        let Lexed { tokens, comments, cut_short, .. } = &mut lexer.out;
        if batch.has_doubtful_braces {
            // In a text that is cut short, the missing braces may be in the hidden part.
            unbalanced.extend(braces::mend(tokens).into_iter().filter(|_| !*cut_short));
        }
        let state = State {
            text,
            start,
            resumed_at,
            tokens,
            comments,
            out: RefCell::new(out),
            mode: Mode::default(),
        };
        let (end, _) = top.read(Input::new(&state)).expect("a rule reports a mistake instead of failing");
        resumed_at = end.gap().end;
        out = state.out.into_inner();
        if batch.is_last {
            break;
        }
    }
    (*ast, *names) = (out.ast, out.names);
    let Lexed { mut diagnostics, cut_short, .. } = lexer.out;
    diagnostics.extend(out.diagnostics);
    add_unless_explained(&mut diagnostics, unbalanced);
    ParsedFile { module: top.module, entries: top.entries, diagnostics, cut_short, damaged: out.damaged }
}

/// Adds the errors about braces, but not for a line that has another, which is likely their cause. Sorts them all.
fn add_unless_explained(diagnostics: &mut Vec<Diagnostic>, mut unbalanced: Vec<(Diagnostic, Span)>) {
    diagnostics.sort_by_key(Diagnostic::span);
    unbalanced.retain(|(_, line)| {
        let next = diagnostics.partition_point(|other| other.span() < Some(Span::new(line.start, 0)));
        diagnostics.get(next).and_then(Diagnostic::span).is_none_or(|other| other.start > line.end)
    });
    diagnostics.extend(unbalanced.into_iter().map(|(error, _)| error));
    diagnostics.sort_by_key(Diagnostic::span);
}
