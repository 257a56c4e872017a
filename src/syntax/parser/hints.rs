//! Advice for mistakes that come from the habits of other languages.

use super::input::Input;
use crate::diagnostic::Diagnostic;
use crate::syntax::token::TokenKind::{self, *};

const KEYWORD: &str = "a keyword cannot be used as a name";
const ONE_NAME: &str = "a parameter is one name; take it apart in the body, as in `let (a, b) = pair`";

/// Adds help to the error about the token that is next in `input`, if the tokens there suggest any.
pub fn explain(input: Input, error: Diagnostic) -> Diagnostic {
    match advice(input) {
        Some(help) => error.help(help),
        None => error,
    }
}

fn advice(input: Input) -> Option<&'static str> {
    let (before, found) = (input.previous()?, input.token());
    let after = input.remaining().get(1).map_or(End, |token| token.kind);
    let on_line = !found.starts_line;
    Some(match (before.kind, found.kind, after) {
        (_, PlusPlus | MinusMinus, _) => "`x++` and `x--` are statements of their own, and have no value",
        (Let | Var | Const | Func | Struct | Enum | Dot, kind, _) if kind.is_keyword() && on_line => KEYWORD,
        (_, Colon, Colon) => "a module's items and an enum's variants are reached with `.`",
        (_, Assign, Greater) => {
            "a case is written `case pattern { … }`, and a function value `func(x) { … }`"
        }
        (CloseBrace, Comma, Case) => "no comma stands between the cases of a `match`",
        (OpenParen | OpenBracket | Comma, Var | Let, Name)
            if on_line && (has_on_line(input, Case) || has_on_line(input, Let)) =>
        {
            "a name in a pattern stands alone; to change it, write `var (a, b) = …`, or copy it with `var x = x`"
        }
        (DotDot | DotDotEqual, OpenBrace, _) => "a range needs its end, as in `0..=int.MAX`",
        (Name, OpenBrace, Name) if is_in_enum(input) => {
            "a variant carries its parts in parentheses, as in `Move(x: int, y: int)`"
        }
        (And, Case, _) => "a `case` is joined to other conditions with a comma",
        (_, Or, _) if has_on_line(input, Case) => {
            "a `case` has alternatives, as in `case .A, .B = value`; any other condition needs an `elif`"
        }
        (DotDot, Name, _) | (Name, Ellipsis, CloseBracket | Comma) if has_on_line(input, OpenBracket) => {
            "in a pattern, the rest of a list is written `[first, rest..]`"
        }
        (Comma | OpenParen, DotDot, CloseParen | Comma) => "write `_` for each part that does not matter",
        (_, DotDot | DotDotEqual, _) if on_line && has_on_line(input, Loop) => {
            "a range has one name and no parentheses, as in `loop i in a..b`; `by -1` after it counts down"
        }
        (OpenParen, CloseParen, _) => "there is no empty tuple; the type without a value is `void`",
        (OpenParen | Comma, OpenParen, Name) if has_on_line(input, Func) => ONE_NAME,
        (CloseParen, Assign | OpenBrace, _) if has_tuple_parameter(input) => ONE_NAME,
        (Assign, Return, _) => "what follows the `=` is returned without a `return`",
        (Break, _, _) if on_line => "only a label may follow `break`; keep a loop's result in a `var`",
        (Assign, Loop, _) => "a loop has no value; keep its result in a `var`",
        (Equal | NotEqual, Assign, _) => "the comparisons for equality are `==` and `!=`",
        (Name | CloseBracket, Assign | OperatorAssign, _) if on_line => {
            "an assignment is a statement of its own; `==` compares"
        }
        (Name, Arrow, Name) => "`.` reaches a member through a pointer too",
        (_, Colon, _) if first_on_line(input) == Case => "the body of a case goes between `{` and `}`",
        (CloseParen, Colon, _) => "a function's result is written `-> Type`",
        (_, Colon, _) if after != End && input.remaining()[1].starts_line => {
            "a body goes between `{` and `}`"
        }
        (Name, Colon, _) if is_first_after(input, OpenParen) => {
            "the parts of a tuple have no names; declare a struct for that"
        }
        (_, CloseBracket | Comma, _) if is_in_map(input) => "each entry of a map is `key: value`",
        (Name, Less, _) if on_line => "type arguments go in square brackets, as in `Map[str, int]`",
        (_, DotDot | DotDotEqual, _) => {
            "a range stands only in `loop i in a..b`, a pattern, or a slice `xs[a..b]`"
        }
        (Dot, Int, _) => "a float needs a digit on both sides of its point, as in `0.5`",
        (Question, _, _) if on_line => "there is no `?:` operator; write `if condition { a } else { b }`",
        (_, If, _) if on_line => "the condition comes first: `if condition { a } else { b }`",
        (_, Else | Elif, _) => "`else` and `elif` follow the `}` of an `if`",
        (_, Pipe, _) if on_line && has_on_line(input, Case) => {
            "alternatives are parted by commas, and are whole patterns, as in `case .Some(1), .Some(2)`"
        }
        (_, Pipe, _) if on_line => "a function value is written `func(a, b) = a < b`, or `func(x) { … }`",
        (_, kind, _) if kind.binary().is_some() && !on_line => {
            "to go on with an expression, put the operator at the end of the line before"
        }
        (_, Name, _) if input.text() == "step" => "the step of a range comes after `by`",
        (_, Name, _) if input.text() == "by" => "only a range has a step, as in `loop i in 0..n by 2`",
        (_, Name, _) if input.text() == "and" => "Crow spells this `&&`",
        (_, Name, _) if input.text() == "or" => "Crow spells this `||`",
        (OpenParen | Comma, kind, Colon | Comma | CloseParen) if kind.is_keyword() => KEYWORD,
        (CloseParen | Name, Comma, Name) if first_on_line(input) == OpenBracket => {
            "each attribute has brackets of its own, as in `[[a]] [[b]]`"
        }
        (_, Comma, _)
            if on_line && (matches!(first_on_line(input), Let | Var) || has_on_line(input, Return)) =>
        {
            "a tuple and its pattern go in parentheses, as in `let (a, b) = (1, 2)`"
        }
        (Name | CloseBracket, Comma, _)
            if on_line && first_on_line(input) == Name && !has_on_line(input, Assign) =>
        {
            "several places are assigned as a tuple, as in `(a, b) = (b, a)`"
        }
        (OpenBrace, Int | Float | Char | Str | True | False, Comma | CloseBrace) => {
            "a struct literal names its fields, as in `Point{x: 1, y: 2}`"
        }
        (Let | Var, OpenParen, _) => {
            "only a local takes a pattern; give each global a declaration of its own"
        }
        (_, In, _) if on_line && before.kind != Loop => {
            "`in` follows the names of a `loop`; to search, use `.contains(x)`"
        }
        (Assign, OpenBrace, Str | Int | CloseBrace) if on_line => {
            "a list is written `[a, b]`, and a map `[key: value]`, or `[:]` if it is empty"
        }
        (Assign, OpenBrace, _) if on_line && first_on_line(input) == Func => {
            "a body is either `= expression` or a block without the `=`"
        }
        (Assign, OpenBrace, _) if on_line => "a block has no value; only an `if` and a `match` have one",
        (Name, _, _) if on_line => return word_advice(input.text_at(before.span)),
        _ => return None,
    })
}

fn first_on_line(input: Input) -> TokenKind {
    input.lookbehind().iter().rfind(|token| token.starts_line).map_or(End, |token| token.kind)
}

fn has_on_line(input: Input, kind: TokenKind) -> bool {
    let before = input.lookbehind();
    let line = &before[before.iter().rposition(|token| token.starts_line).unwrap_or(0)..];
    line.iter().any(|token| token.kind == kind)
}

/// Whether a function literal's parameters, one of them in parentheses, have been read as a function's type.
fn has_tuple_parameter(input: Input) -> bool {
    let mut pieces = input.lookbehind().rsplit(|token| token.kind == Func);
    let is_in_head = |kind| matches!(kind, OpenParen | CloseParen | Name | Comma);
    pieces.next().is_some_and(|head| {
        head.iter().all(|token| is_in_head(token.kind))
            && head.iter().filter(|token| token.kind == OpenParen).count() > 1
    }) && pieces.next().is_some()
}

fn is_in_enum(input: Input) -> bool {
    let item =
        input.lookbehind().iter().rfind(|token| matches!(token.kind, Enum | Struct | Proto | Func | Assign));
    item.is_some_and(|token| token.kind == Enum)
}

/// Whether just one token stands between an `opener` and the next.
fn is_first_after(input: Input, opener: TokenKind) -> bool {
    matches!(input.lookbehind(), [.., open, _] if open.kind == opener)
}

/// Whether the last `[` is followed by a key and its colon.
fn is_in_map(input: Input) -> bool {
    let mut inside = input.lookbehind().rsplit(|token| token.kind == OpenBracket);
    inside.next().is_some_and(|it| {
        it.get(1).is_some_and(|token| token.kind == Colon)
            && it.iter().all(|token| token.kind != CloseBracket)
    }) && inside.next().is_some()
}

fn word_advice(word: &str) -> Option<&'static str> {
    Some(match word {
        "not" => "Crow spells `not` as `!`",
        "new" => "a struct is made with a literal, as in `Point{x: 1}`",
        "guard" => "write `let .Some(x) = value else { return }`, or an `if`",
        "operator" => "an operator is its own name, as in `func (Vec2) +(other: Vec2) -> Vec2`",
        "switch" => "Crow spells `switch` as `match`",
        "elseif" | "elsif" => "Crow spells this `elif`",
        _ => return None,
    })
}
