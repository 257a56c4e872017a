//! The top level of a file: the `module` line, includes, imports, attributes and the start of each item.

use nom::Parser;
use nom::combinator::cond;
use nom::multi::many0;

use super::atom::literal;
use super::combinators::*;
use super::definition::definition;
use super::input::{Input, Parse};
use super::recover::Boundary;
use super::{Entry, Include};
use crate::source::{Run, Span};
use crate::syntax::ast::{Attribute, ExprId, Ident, IdentId, Item, ItemKind};
use crate::syntax::token::TokenKind::{self, *};
use crate::syntax::{errors, literal as decode};

/// Each item gets a copy of its groups' attributes, so their number has a bound.
const MAX_ATTRIBUTES: usize = 500;

#[derive(Default)]
pub struct TopLevel {
    pub module: Option<Ident>,
    pub entries: Vec<Entry>,
    /// Those of the groups that are open.
    attributes: Vec<Attribute>,
}

/// What stands before an item's keyword.
struct Prefix<'a> {
    start: Input<'a>,
    /// The index of its first identifier.
    first: u32,
    doc: Option<Span>,
    exported: bool,
    is_decl: bool,
}

impl TopLevel {
    pub fn read<'a>(&mut self, input: Input<'a>) -> Parse<'a, bool> {
        sequence(input, End, Boundary::Item, |input| self.element(input))
    }

    fn element<'a>(&mut self, start: Input<'a>) -> Parse<'a, ()> {
        match start.kind() {
            Module => return self.module_line(start),
            TokenKind::Include => return self.include(start),
            _ => {}
        }
        let outer = self.attributes.len();
        let (mut input, attributes) = many0(attribute).parse(start)?;
        if input.is_halted() && (input.token().kind.is_keyword() || input.token().kind == OpenBrace) {
            input.damage(start);
            input = input.resume();
        }
        if let Some(excess) = attributes.get(MAX_ATTRIBUTES - outer) {
            start.report(errors::too_many_attributes(excess.span, MAX_ATTRIBUTES));
        }
        self.attributes.extend(attributes.into_iter().take(MAX_ATTRIBUTES - outer));
        let result = match input.kind() {
            OpenBrace if input.at() > start.at() => self.group(input),
            _ => self.item(input, start),
        };
        self.attributes.truncate(outer);
        result
    }

    fn group<'a>(&mut self, input: Input<'a>) -> Parse<'a, ()> {
        nested(|open| braced(open, Boundary::Item, |input| self.element(input))).map(drop).parse(input)
    }

    fn module_line<'a>(&mut self, start: Input<'a>) -> Parse<'a, ()> {
        let input = start.advance();
        if input.kind_on_line() != Name && !input.kind_on_line().is_keyword() {
            return Ok((input.expected("the module's name"), ()));
        }
        match start.is_at_start_of_file() {
            true => self.module = Some(Ident { name: input.intern(input.text()), span: input.span() }),
            false => input.report(errors::late_module_line(start.span().to(input.span()))),
        }
        Ok((input.advance(), ()))
    }

    fn include<'a>(&mut self, start: Input<'a>) -> Parse<'a, ()> {
        let input = start.advance();
        let (path, built_in) = match input.kind_on_line() {
            Str => (path_text(input), false),
            AnglePath => (Some(input.text()[1..input.text().len() - 1].to_owned()), true),
            _ => return Ok((input.expected("a path in quotes"), ())),
        };
        self.entries.extend(path.map(|path| Entry::Include(Include { path, built_in, span: input.span() })));
        if !start.token().starts_line || !input.advance().token().starts_line {
            input.report(errors::include_shares_line(start.span().to(input.span())));
        }
        Ok((input.advance(), ()))
    }

    fn item<'a>(&mut self, input: Input<'a>, start: Input<'a>) -> Parse<'a, ()> {
        let doc = start.doc().or_else(|| input.doc());
        let (input, exported) = modifier(input, Export, &["pub", "public"]);
        let (input, mut is_decl) = modifier(input, Decl, &["declare", "extern"]);
        if is_decl && matches!(input.kind(), Enum | Alias | Proto | Const | Macro | Import) {
            input.report(errors::cannot_be_declared(input.span(), input.kind()));
            is_decl = false;
        }
        let prefix = Prefix { start, first: input.ast().idents.len() as u32, doc, exported, is_decl };
        if input.kind() != Import {
            let (input, found) = definition(input, is_decl)?;
            self.add(input, &prefix, found);
            return Ok((input, ()));
        }
        if exported {
            input.report(errors::exported_import(start.span().to(input.span())));
        }
        self.imports(input.advance(), prefix)
    }

    fn imports<'a>(&mut self, open: Input<'a>, prefix: Prefix<'a>) -> Parse<'a, ()> {
        let names_language = open.kind_on_line() == Name
            && matches!(open.text(), "c" | "cpp")
            && matches!(open.advance().kind_on_line(), Str | OpenParen);
        let (language, open) = if names_language { (Some(open), open.advance()) } else { (None, open) };
        let mut one = |input: Input<'a>, start| {
            let first = input.ast().idents.len() as u32;
            let (input, found) =
                language.map_or_else(|| import(input), |language| header(input, language))?;
            self.add(input, &Prefix { start, first, exported: false, is_decl: false, ..prefix }, found);
            Ok((input, ()))
        };
        if open.kind_on_line() != OpenParen {
            return one(
                if open.kind_on_line() == End { open.expected("a path in quotes") } else { open },
                prefix.start,
            );
        }
        let (input, _) = sequence(open.advance(), CloseParen, Boundary::Import, |input| one(input, input))?;
        Ok((if input.kind() == CloseParen { input.advance() } else { input.unclosed(open, CloseParen) }, ()))
    }

    fn add(&mut self, input: Input, prefix: &Prefix, found: Option<(IdentId, ItemKind)>) {
        let mut ast = input.ast();
        // An item whose name is missing declares nothing.
        let Some((name, kind)) = found.filter(|(name, _)| ast[*name].span.start < ast[*name].span.end) else {
            return;
        };
        let Prefix { start, first, doc, exported, is_decl } = *prefix;
        let (attributes, span, idents) =
            (self.attributes.clone(), input.since(start), first..ast.idents.len() as u32);
        let item = Item { kind, name, exported, is_decl, attributes, doc, span, idents };
        self.entries.push(Entry::Item(ast.items.alloc(item)));
    }
}

/// Passes over `keyword` if it is next, or a word that other languages have for it.
fn modifier<'a>(input: Input<'a>, keyword: TokenKind, foreign: &[&str]) -> (Input<'a>, bool) {
    if input.kind() == Name && input.advance().kind() != Str && foreign.contains(&input.text()) {
        input.report(errors::foreign_word(
            input.span(),
            input.text(),
            keyword.description().trim_matches('`'),
        ));
    } else if input.kind() != keyword {
        return (input, false);
    }
    (input.advance(), true)
}

/// `"geo/vec"` or `v = "geo/vec"`.
fn import(start: Input<'_>) -> Parse<'_, Option<(IdentId, ItemKind)>> {
    let (input, rename) = match start.kind() {
        Name if start.advance().kind() != Assign => {
            let input = start.fail(errors::unquoted_import(start.span(), start.text()));
            return Ok((input, Some((word(start)?.1, ItemKind::Error))));
        }
        Name => (word, token_anywhere(Assign)).map(|(name, ())| Some(name)).parse(start)?,
        _ => (start, None),
    };
    let broken = rename.map(|name| (name, ItemKind::Error));
    if input.kind() != Str {
        return Ok((input.unexpected("a path in quotes"), broken));
    }
    let Some(path) = path_text(input) else { return Ok((input.advance(), broken)) };
    let path_span = input.span();
    let name = rename.unwrap_or_else(|| {
        let last = path.rsplit('/').next().unwrap_or_default();
        let spelled =
            input.text().rfind(last).filter(|_| !last.is_empty()).map(|at| path_span.start + at as u32);
        let span = spelled.map_or(path_span, |start| Span::new(start, start + last.len() as u32));
        input.add_ident(if last.is_empty() { "_" } else { last }, span)
    });
    Ok((input.advance(), Some((name, ItemKind::Import { path, path_span }))))
}

/// `"<vector>"` or `"bank/account.hpp"`, after the word for its `language`.
fn header<'a>(input: Input<'a>, language: Input<'a>) -> Parse<'a, Option<(IdentId, ItemKind)>> {
    let name = word(language)?.1;
    if input.kind() != Str {
        return Ok((input.unexpected("the name of a header in quotes"), Some((name, ItemKind::Error))));
    }
    let kind =
        path_text(input).map_or(ItemKind::Error, |path| ItemKind::Header { path, path_span: input.span() });
    Ok((input.advance(), Some((name, kind))))
}

/// The value of the string that is next.
fn path_text(input: Input<'_>) -> Option<String> {
    let bytes = decode::string(input.text(), input.span()).map_err(|error| input.report(*error)).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// `[[name]]` or `[[name(literals)]]`.
fn attribute<'a>(start: Input<'a>) -> Parse<'a, Attribute> {
    (token_anywhere(OpenBracket), token_anywhere(OpenBracket)).parse(start)?;
    let inside = |input: Input<'a>| {
        if input.kind() != Name && !input.kind().is_keyword() {
            return Ok((input.expected("the name of an attribute"), (input.intern("_"), None)));
        }
        let has_args = input.advance().kind() == OpenParen;
        let args = cond(has_args, expr_list(OpenParen, attribute_argument));
        args.map(|args| (input.intern(input.text()), args)).parse(input.advance())
    };
    let (input, (name, args)) = bracketed(OpenBracket, bracketed(OpenBracket, inside)).parse(start)?;
    let attribute = Attribute { name, args: args.unwrap_or(Run::EMPTY), span: input.since(start) };
    Ok((input, attribute))
}

fn attribute_argument(input: Input<'_>) -> Parse<'_, ExprId> {
    match input.kind() {
        Int | Float | Char | Str | True | False | Null => literal(input),
        _ => Ok((input.expected("a literal"), input.missing())),
    }
}
