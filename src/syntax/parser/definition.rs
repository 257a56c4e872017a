//! Each kind of item, from its keyword on.

use nom::Parser;
use nom::combinator::cond;
use nom::sequence::preceded;

use super::combinators::*;
use super::expr::{block_expression, expression, labelled};
use super::foreign;
use super::function::named_function;
use super::input::{Input, Parse};
use super::stmt::variable;
use super::types::{generics, ty};
use crate::source::Run;
use crate::syntax::ast::{Field, IdentId, ItemKind, Requirement, Variant};
use crate::syntax::errors;
use crate::syntax::token::TokenKind::*;

/// An item's name and what it is, unless not even a name could be made out.
pub fn definition<'a>(start: Input<'a>, is_decl: bool) -> Parse<'a, Option<(IdentId, ItemKind)>> {
    let named = |rule: &dyn Fn(Input<'a>) -> Parse<'a, ItemKind>| (name, rule).parse(start.advance());
    let function =
        || named_function(start, !is_decl).map(|(input, (name, id))| (input, (name, ItemKind::Function(id))));
    let (input, found) = match start.kind() {
        Func => function()?,
        Let | Var | Const => variable(start, is_decl)
            .map(|(input, variable)| (input, (variable.name, ItemKind::Variable(variable))))?,
        Struct => named(&|input| structure(input, is_decl))?,
        Enum => named(&enumeration)?,
        Alias => named(&alias)?,
        Proto => named(&proto)?,
        Macro => named(&macro_definition)?,
        Name if matches!(start.text(), "fn" | "fun" | "function" | "def") => {
            start.report(errors::foreign_word(start.span(), start.text(), "func"));
            function()?
        }
        _ => return not_an_item(start),
    };
    Ok((input, Some(found)))
}

/// Keeps the name of an item whose keyword is wrong or forgotten: `class Point {`, `main() {`, `LIMIT = 3`.
fn not_an_item(start: Input<'_>) -> Parse<'_, Option<(IdentId, ItemKind)>> {
    let input = start.fail(errors::not_an_item(start.span(), start.text()));
    let declares = !matches!(start.text(), "impl" | "use" | "from" | "package" | "namespace" | "mod");
    let name = match (start.kind() == Name && declares).then(|| start.advance().kind_on_line()) {
        Some(Name) => Some(word(start.advance())?.1),
        Some(Colon | Assign | OpenBrace | OpenBracket) => Some(word(start)?.1),
        Some(OpenParen) if foreign::body_follows(start.advance()) => Some(word(start)?.1),
        _ => None,
    };
    Ok((input, name.map(|name| (name, ItemKind::Error))))
}

fn structure(input: Input<'_>, is_decl: bool) -> Parse<'_, ItemKind> {
    let (input, generics) = generics(input)?;
    if is_decl && input.kind() == OpenBrace {
        input.report(errors::unwanted_body(input.span()));
    }
    let (rest, fields) = cond(!is_decl || input.kind() == OpenBrace, body(field)).parse(input)?;
    let (fields, incomplete) = fields.unwrap_or_default();
    Ok((rest, unless_head_is_faulty(input, ItemKind::Struct { generics, fields, incomplete })))
}

fn body<'a, T>(member: impl Rule<'a, T>) -> impl Rule<'a, (Vec<T>, bool)> {
    preceded(|input: Input<'a>| Ok((input.seek_body(), ())), members(member))
}

/// A type whose parameters may be lost is of no use to the checker.
fn unless_head_is_faulty(after_head: Input<'_>, kind: ItemKind) -> ItemKind {
    let is_sound = !after_head.is_halted()
        && matches!(after_head.kind_on_line(), OpenBrace | CloseBrace | Semicolon | End);
    if is_sound { kind } else { ItemKind::Error }
}

fn field(start: Input<'_>) -> Parse<'_, Field> {
    let input = if start.kind() == Func { start.fail(errors::method_in_type(start.span())) } else { start };
    (first_name, require(Colon), ty, after(Assign, expression))
        .map(|(name, (), ty, default)| Field { name, ty, default, doc: start.doc() })
        .parse(input)
}

fn enumeration(input: Input<'_>) -> Parse<'_, ItemKind> {
    let (input, (generics, repr)) = (generics, after(Colon, ty)).parse(input)?;
    let (rest, (variants, incomplete)) = body(variant).parse(input)?;
    Ok((rest, unless_head_is_faulty(input, ItemKind::Enum { generics, repr, variants, incomplete })))
}

fn variant(start: Input<'_>) -> Parse<'_, Variant> {
    let input = if start.kind() == Func { start.fail(errors::method_in_type(start.span())) } else { start };
    let (input, name) = first_name(input)?;
    (cond(input.kind_on_line() == OpenParen, expr_list(OpenParen, labelled(ty))), after(Assign, expression))
        .map(|(payload, value)| Variant {
            name,
            payload: payload.unwrap_or(Run::EMPTY),
            value,
            doc: start.doc(),
        })
        .parse(input)
}

fn alias(input: Input<'_>) -> Parse<'_, ItemKind> {
    let (input, (generics, (), ty)) = (generics, require(Assign), ty).parse(input)?;
    Ok((input, unless_head_is_faulty(input, ItemKind::Alias { generics, ty })))
}

fn proto(input: Input<'_>) -> Parse<'_, ItemKind> {
    let (input, generics) = generics(input)?;
    let (rest, (methods, incomplete)) = body(requirement).parse(input)?;
    let methods = methods.into_iter().flatten().collect();
    Ok((rest, unless_head_is_faulty(input, ItemKind::Proto { generics, methods, incomplete })))
}

fn requirement(start: Input<'_>) -> Parse<'_, Option<Requirement>> {
    let changing = start.kind() == Var;
    let input = if changing { start.advance() } else { start };
    if input.kind() != Func {
        return Ok((input.unexpected("`func`"), None));
    }
    if input.advance().kind() == OpenParen {
        return Ok((input.advance().expected("a name"), None));
    }
    if input.advance().kind() == Name && input.advance().advance().kind() == Dot {
        return Ok((input.advance().advance().expected("`(`"), None));
    }
    let (input, (name, function)) = named_function(input, false)?;
    Ok((input, Some(Requirement { name, changing, function, doc: start.doc() })))
}

fn macro_definition(input: Input<'_>) -> Parse<'_, ItemKind> {
    let (input, params) = bracketed(OpenParen, commas(name)).parse(input)?;
    let (rest, body) = match input.kind_on_line() {
        Assign => expression(input.advance())?,
        _ => block_expression(input)?,
    };
    let is_sound = matches!(input.kind(), Assign | OpenBrace) && !rest.is_halted();
    Ok((rest, if is_sound { ItemKind::Macro { params, body } } else { ItemKind::Error }))
}
