//! Reads a string literal as a format: text, and holes such as `{}`, `{name.field}` and `{:>8.2}`.

use nom::branch::alt;
use nom::character::complete::{anychar, char, digit1};
use nom::combinator::{all_consuming, opt, value};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::input::Input;
use crate::source::{Few, Span};
use crate::syntax::ast::{Align, Base, ExprId, ExprKind, FormatFault, FormatPiece, FormatSpec};
use crate::syntax::lexer::word_len;
use crate::syntax::literal::StringReader;

/// The most that a width or a number of decimals may be.
const MAX_WIDTH: u32 = 65_535;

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
    let Some((inside, _)) = split_at_byte(&reader.rest[1..], b'}') else {
        return Err(fault(reader.skip(1), "this `{` is not closed; `{{` prints a brace"));
    };
    let span = reader.skip(inside.len() + 2);
    let (path, spec) = split_at_byte(inside, b':').unwrap_or((inside, ""));
    let spec = match spec {
        "" => FormatSpec::default(),
        _ => format_spec(spec).map_err(|problem| fault(span, problem))?,
    };
    let path = match path {
        "" => None,
        _ => Some(path_expr(input, path, span.start + 1).map_err(|problem| fault(span, problem))?),
    };
    Ok(FormatPiece::Hole { path, spec, span })
}

/// As `split_once`, which is slow to start and so suits no text as short as a hole.
fn split_at_byte(text: &str, byte: u8) -> Option<(&str, &str)> {
    text.bytes().position(|found| found == byte).map(|at| (&text[..at], &text[at + 1..]))
}

fn path_expr(input: Input<'_>, path: &str, start: u32) -> Result<ExprId, &'static str> {
    const NOT_A_PATH: &str =
        "only a name or a path such as `a.b` can stand here; pass anything else as an argument";
    let parts: Few<&str> = path.split(['.']).collect();
    if parts.iter().any(|part| part.is_empty() || word_len(part) < part.len()) {
        return Err(NOT_A_PATH);
    }
    if parts.len() > super::combinators::MAX_NESTING as usize {
        return Err("this path is past the limit on nesting, which is 200");
    }
    let (mut at, mut expr) = (start, None);
    for part in parts {
        let end = at + part.len() as u32;
        let name = input.add_ident(part, Span::new(at, end));
        let kind = expr.map_or(ExprKind::Name(name), |base| ExprKind::Member { base, name });
        (at, expr) = (end + 1, Some(input.add_expr(kind, Span::new(start, end))));
    }
    expr.ok_or(NOT_A_PATH)
}

fn format_spec(text: &str) -> Result<FormatSpec, &'static str> {
    if text.ends_with('?') {
        return Err("there is no `?` in a spec: `{}` prints any value, with all its parts");
    }
    let flag = |sign| opt(char(sign)).map(|found| found.is_some());
    let padding = alt(((anychar.map(Some), align.map(Some)), opt(align).map(|align| (None, align))));
    let spec = (padding, flag('+'), flag('0'), opt(count), opt(preceded(char('.'), count)), opt(base));
    let (_, ((fill, align), plus, zero, width, decimals, base)) = all_consuming(spec)
        .parse(text)
        .map_err(|_| "a format spec is `[[fill]<^>][+][0][width][.decimals][x|X|b|o]`")?;
    if width.max(decimals) > Some(MAX_WIDTH) {
        return Err("a width or a number of decimals is at most 65535");
    }
    Ok(FormatSpec { fill, align, plus, zero, width: width.unwrap_or(0), decimals, base })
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

fn count(text: &str) -> IResult<&str, u32, ()> {
    digit1.map(|digits: &str| digits.parse().unwrap_or(u32::MAX)).parse(text)
}

fn fault(span: Span, problem: &'static str) -> FormatFault {
    FormatFault { span, problem }
}
