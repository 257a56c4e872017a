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
use std::mem::take;

use super::ast::{Ast, Ident, ItemId};
use super::braces;
use super::lexer::{Lexed, lex};
use crate::diagnostic::Diagnostic;
use crate::source::{Names, Span};
use input::{Input, State};

#[derive(Debug)]
pub struct ParsedFile {
    /// The name on the `module` line.
    pub module: Option<Ident>,
    pub entries: Vec<Entry>,
    /// The tokens and comments, and every error in the file.
    pub lexed: Lexed,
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

/// Parses `text`, whose first byte has the offset `start`, into `ast`. Follows no imports or includes.
pub fn parse_file(text: &str, start: u32, ast: &mut Ast, names: &mut Names) -> ParsedFile {
    let mut lexed = lex(text, start);
    let mut unbalanced = braces::mend(&mut lexed.tokens);
    if lexed.cut_short {
        // The missing braces may be in the text that is hidden.
        unbalanced.clear();
    }
    let state = State {
        text,
        start,
        tokens: &lexed.tokens,
        comments: &lexed.comments,
        ast: RefCell::new(take(ast)),
        names: RefCell::new(take(names)),
        ..State::default()
    };
    let (_, top) = item::file(Input::new(&state)).expect("a rule reports a mistake instead of failing");
    let State { ast: built, names: interned, diagnostics, damaged, .. } = state;
    (*ast, *names) = (built.into_inner(), interned.into_inner());
    lexed.diagnostics.extend(diagnostics.into_inner());
    add_unless_explained(&mut lexed.diagnostics, unbalanced);
    ParsedFile { module: top.module, entries: top.entries, lexed, damaged: damaged.into_inner() }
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
