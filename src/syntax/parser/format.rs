//! Reads a string literal as a format: text, and holes such as `{}`, `{name.field}` and `{:>{width}.2}`.

use std::num::ParseIntError;

use nom::branch::alt;
use nom::bytes::complete::take_till;
use nom::character::complete::{anychar, char, digit1};
use nom::combinator::{all_consuming, opt, value};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Offset, Parser};

use super::input::Input;
use crate::source::Span;
use crate::syntax::ast::{Align, Base, Count, ExprId, ExprKind, FormatFault, FormatPiece, FormatSpec};
use crate::syntax::lexer::word_len;
use crate::syntax::literal::StringReader;

/// The pieces of the string that is next in `input`, whose escapes are known to be sound.
pub fn format_pieces(input: Input<'_>) -> Result<Vec<FormatPiece>, FormatFault> {
    let mut reader = StringReader::new(input.text(), input.span());
    let (mut pieces, mut text) = (Vec::new(), Vec::new());
    loop {
        match reader.rest.as_bytes() {
            [brace @ b'{', b'{', ..] | [brace @ b'}', b'}', ..] => {
                text.push(*brace);
                reader.skip(2);
            }
            [b'}', ..] => return Err(fault(reader.skip(1), "this `}` closes nothing; `}}` prints a brace")),
            [] | [b'{', ..] => {
                if !text.is_empty() {
                    pieces.push(FormatPiece::Text(std::mem::take(&mut text)));
                }
                if reader.rest.is_empty() {
                    return Ok(pieces);
                }
                pieces.push(hole(input, &mut reader)?);
            }
            _ => reader.read_into(&mut text).map_err(|_| fault(input.span(), "an escape is malformed"))?,
        }
    }
}

fn hole(input: Input<'_>, reader: &mut StringReader) -> Result<FormatPiece, FormatFault> {
    let Some(inside) = up_to_closing_brace(&reader.rest[1..]) else {
        return Err(fault(reader.skip(1), "this `{` is not closed; `{{` prints a brace"));
    };
    let span = reader.skip(inside.len() + 2);
    let (path, spec) = split_at_byte(inside, b':').unwrap_or((inside, ""));
    let spec = match spec {
        "" => FormatSpec::default(),
        _ => format_spec(spec).map_err(|problem| fault(span, problem))?,
    };
    let path = Some(path).filter(|path| !path.is_empty());
    if let Some(problem) = path.into_iter().chain(spec.named()).find_map(path_problem) {
        return Err(fault(span, problem));
    }
    let expr = |path| path_expr(input, path, span.start + 1 + inside.offset(path) as u32);
    Ok(FormatPiece::Hole { path: path.map(expr), spec: spec.map(expr), span })
}

/// In a spec, a `{` opens a count unless it is the fill.
fn up_to_closing_brace(text: &str) -> Option<&str> {
    let (mut in_spec, mut in_count) = (false, false);
    for at in 0..text.len() {
        match text.as_bytes()[at..] {
            [b':', ..] => in_spec = true,
            [b'{', b'<' | b'^' | b'>', ..] => {}
            [b'{', ..] => in_count = in_spec,
            [b'}', ..] if in_count => in_count = false,
            [b'}', ..] => return Some(&text[..at]),
            _ => {}
        }
    }
    None
}

/// As `split_once`, which is slow to start and so suits no text as short as a hole.
fn split_at_byte(text: &str, byte: u8) -> Option<(&str, &str)> {
    text.bytes().position(|found| found == byte).map(|at| (&text[..at], &text[at + 1..]))
}

fn path_problem(path: &str) -> Option<&'static str> {
    if path.is_empty() {
        return Some("a width or a number of decimals in braces needs a name, as in `{:>{width}}`");
    }
    let is_name = |part: &str| !part.is_empty() && word_len(part) == part.len();
    let is_number = |part: &str| !part.starts_with('+') && part.parse::<u32>().is_ok();
    if path.split(['.']).enumerate().any(|(at, part)| !(is_name(part) || at > 0 && is_number(part))) {
        return Some("only a name or a path such as `a.b` can stand here; pass anything else as an argument");
    }
    (path.bytes().filter(|&byte| byte == b'.').count() >= super::combinators::MAX_NESTING as usize)
        .then_some("this path is past the limit on nesting, which is 200")
}

fn path_expr(input: Input<'_>, path: &str, start: u32) -> ExprId {
    let (mut at, mut expr) = (start, None);
    for part in path.split(['.']) {
        let end = at + part.len() as u32;
        let name = || input.add_ident(part, Span::new(at, end));
        let kind = match expr {
            Some(base) if let Ok(index) = part.parse() => ExprKind::Part { base, index },
            Some(base) => ExprKind::Member { base, name: name() },
            None => ExprKind::Name(name()),
        };
        (at, expr) = (end + 1, Some(input.add_expr(kind, Span::new(start, end))));
    }
    expr.expect("a path has a first part")
}

fn format_spec(text: &str) -> Result<FormatSpec<&str>, &'static str> {
    if text.ends_with('?') {
        return Err("there is no `?` in a spec: `{}` prints any value, with all its parts");
    }
    let flag = |sign| opt(char(sign)).map(|found| found.is_some());
    let padding = alt(((anychar.map(Some), align.map(Some)), opt(align).map(|align| (None, align))));
    let spec = (padding, flag('+'), flag('0'), opt(count), opt(preceded(char('.'), count)), opt(base));
    let (_, ((fill, align), plus, zero, width, decimals, base)) = all_consuming(spec)
        .parse(text)
        .map_err(|_| "a format spec is `[[fill]<^>][+][0][width][.decimals][x|X|b|o]`; a name goes in braces: `{:>{width}}`")?;
    let too_large = |_| "a width or a number of decimals is at most 65535";
    let (width, decimals) = (width.transpose().map_err(too_large)?, decimals.transpose().map_err(too_large)?);
    Ok(FormatSpec { fill, align, plus, zero, width, decimals, base })
}

fn align(text: &str) -> IResult<&str, Align, ()> {
    alt((value(Align::Left, char('<')), value(Align::Centre, char('^')), value(Align::Right, char('>'))))
        .parse(text)
}

fn base(text: &str) -> IResult<&str, Base, ()> {
    let letter = |letter, base| value(base, char(letter));
    alt((
        letter('x', Base::LowerHex),
        letter('X', Base::UpperHex),
        letter('b', Base::Binary),
        letter('o', Base::Octal),
    ))
    .parse(text)
}

fn count(text: &str) -> IResult<&str, Result<Count<&str>, ParseIntError>, ()> {
    let named = delimited(char('{'), take_till(|c| c == '}'), char('}'));
    alt((
        digit1.map(|digits: &str| digits.parse().map(Count::Fixed)),
        named.map(|path| Ok(Count::Named(path))),
    ))
    .parse(text)
}

fn fault(span: Span, problem: &'static str) -> FormatFault {
    FormatFault { span, problem }
}
