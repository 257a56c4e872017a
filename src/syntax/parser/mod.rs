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
mod pattern;
mod recover;
mod stmt;
mod types;

use std::cell::RefCell;

use super::ast::{Ast, BlockId, Ident, Item};
use super::braces;
use super::lexer::{Lexed, Lexer, lex};
use crate::diagnostic::Diagnostic;
use crate::source::{Id, Names, Span};
use input::{Input, Mode, Output, State};
use item::TopLevel;

/// When the bodies of functions are parsed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bodies {
    /// With their file, for a tool that looks into them.
    WithFile,
    /// Each on its own, when it is checked. A body whose end is in doubt is still parsed with its file.
    Deferred,
}

#[derive(Debug)]
pub struct ParsedBody {
    pub ast: Ast,
    pub block: BlockId,
    pub diagnostics: Vec<Diagnostic>,
    pub damaged: Vec<Span>,
}

#[derive(Debug)]
pub struct ParsedFile {
    pub ast: Ast,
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
    Item(Id<Item>),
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

/// Parses `text`, whose first byte has the offset `start`. Follows no imports or includes.
pub fn parse_file(text: &str, start: u32, names: &Names, bodies: Bodies) -> ParsedFile {
    let (mut lexer, mut top, mut out) = (Lexer::new(text, start), TopLevel::default(), Output::default());
    lexer.skips_bodies = bodies == Bodies::Deferred;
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
            names,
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
    let Lexed { mut diagnostics, cut_short, .. } = lexer.out;
    diagnostics.extend(out.diagnostics);
    add_unless_explained(&mut diagnostics, unbalanced);
    if bodies == Bodies::Deferred && !diagnostics.is_empty() {
        // What looked like a body may be none, and recovery needs all the tokens.
        return parse_file(text, start, names, Bodies::WithFile);
    }
    let Output { ast, damaged, .. } = out;
    ParsedFile { ast, module: top.module, entries: top.entries, diagnostics, cut_short, damaged }
}

/// Parses the `text` of a deferred body, whose first byte has the offset `start`.
pub fn parse_body(text: &str, start: u32, names: &Names) -> ParsedBody {
    let Lexed { tokens, comments, diagnostics, .. } = lex(text, start);
    let out =
        RefCell::new(Output { ast: Ast::with_room_for(tokens.len()), diagnostics, ..Output::default() });
    let (tokens, comments, mode) = (&tokens, &comments, Mode::default());
    let state = State { text, start, resumed_at: start, tokens, comments, names, out, mode };
    let (_, block) = stmt::block(Input::new(&state)).expect("a rule reports a mistake instead of failing");
    let Output { ast, diagnostics, damaged, .. } = state.out.into_inner();
    ParsedBody { ast, block, diagnostics, damaged }
}

/// Whether `text` is just one body that a file would defer.
pub fn is_deferrable(text: &str) -> bool {
    let mut lexer = Lexer::new(text, 0);
    text.starts_with('{') && lexer.out.diagnostics.is_empty() && lexer.skip_body(0) == Some(text.len())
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
