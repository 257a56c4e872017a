//! Mistakes in statements, jumps and patterns.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

pub fn not_a_statement(span: Span, starts_with_operator: bool) -> Diagnostic {
    let help = match starts_with_operator {
        true => {
            "write `return` before a result; to go on from the line before, end that line with the operator"
        }
        false => "only a call can stand alone; write `return` before a result, or `_ =` to drop a value",
    };
    Diagnostic::new(Code::NotAStatement, "this expression is not a statement")
        .label(span, "its value is not used")
        .help(help)
}

pub fn short_body_without_result(span: Span) -> Diagnostic {
    Diagnostic::new(Code::NotAStatement, "a function that returns nothing can only have a call after its `=`")
        .label(span, "this value would not be used")
        .help("state the function's result with `-> Type`")
}

pub fn value_without_else(span: Span) -> Diagnostic {
    let keyword = Span::new(span.start, span.start + "if".len() as u32);
    Diagnostic::new(Code::BlockReachesEnd, "an `if` is a value only if it has an `else`")
        .label(keyword, "this has no value where no condition holds")
        .help("add `else { … }`, with a value or a `return`")
}

pub fn branch_without_value(block: Span) -> Diagnostic {
    Diagnostic::new(Code::BlockReachesEnd, "this branch gives no value")
        .label(block, "its last statement is not an expression")
        .help("end it with its value, or leave it with `return`, `break`, `continue`, `panic` or `exit`")
}

pub fn else_reaches_end(block: Span) -> Diagnostic {
    Diagnostic::new(Code::BlockReachesEnd, "the `else` of a pattern can reach its end")
        .label(block, "after this, the names would have no values")
        .help("end it with `return`, `break`, `continue`, `panic` or `exit`")
}

pub fn step_of_zero(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ConstantOutOfRange, "the step of a range cannot be 0")
        .label(span, "the loop would never move")
}

pub fn empty_range(span: Span, is_backwards: bool, step: Option<Span>) -> Diagnostic {
    let warning = Diagnostic::new(Code::EmptyRange, "this range is empty").label(span, "the loop never runs");
    match (is_backwards, step) {
        (true, None) => {
            warning.help("to count down, add `by -1`").fix(Span::new(span.end, span.end), " by -1")
        }
        (true, Some(step)) => warning
            .label(step, "this goes the other way")
            .help("turn the bounds or the sign of the step round"),
        (false, _) => warning.help("`..` leaves its end out, and `..=` takes it in"),
    }
}

pub fn place_named_by_let(place: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::MisusedAmpersand, "a place is named with `var`")
        .label(place, "this lends the place, so that it can be changed")
        .help(format!("write `var {name} = &…` to change it where it is, or leave out the `&` to read it; a pointer needs its type, as in `let {name}: *int = &x`"))
}

pub fn not_a_place_name(target: Span, place: Span) -> Diagnostic {
    Diagnostic::new(
        Code::MisusedAmpersand,
        "only a name that was made by `var … = &` can move to another place",
    )
    .label(place, "this lends a place")
    .label(target, "this is no such name")
    .help("to assign a copy of the value, remove the `&`")
    .fix(Span::new(place.start, place.start + 1), "")
}

pub fn name_changes_type(place: Span, named: &str, found: &str) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, format!("a name for `{named}` cannot move to `{found}`"))
        .label(place, format!("this is `{found}`"))
        .help("give this place a name of its own, with `var`")
}

pub fn error_does_not_convert(
    span: Span,
    error: &str,
    declared: Span,
    own: &str,
    is_ambiguous: bool,
) -> Diagnostic {
    let help = match is_ambiguous {
        true => format!("several variants of `{own}` carry `{error}`: choose one with `.map_err(…)`"),
        false => format!(
            "`?` converts to `str`, to a proto, or to an enum with one variant that carries just `{error}`; otherwise use `.map_err(…)`"
        ),
    };
    Diagnostic::new(Code::BadTry, format!("this `?` cannot convert `{error}` to `{own}`"))
        .label(span, format!("this may fail with `{error}`"))
        .label(declared, format!("the function fails with `{own}`"))
        .help(help)
}

pub fn unused_result(span: Span) -> Diagnostic {
    Diagnostic::new(Code::UnusedResult, "this `Result` is dropped")
        .label(span, "an error here would go unnoticed")
        .help("match on it, pass it on with `?`, or drop it on purpose with `_ =`")
        .fix(Span::new(span.start, span.start), "_ = ")
}

pub fn missing_return(end: Span, declared: Span, result: &str) -> Diagnostic {
    Diagnostic::new(Code::MissingReturn, "this function can reach its end without returning a value")
        .label(end, "control can get here")
        .label(declared, format!("it must return `{result}`"))
        .help("end every path with `return`, `panic` or `exit`")
}

pub fn return_without_value(span: Span, declared: Span, result: &str) -> Diagnostic {
    Diagnostic::new(Code::MissingReturn, "this `return` needs a value")
        .label(span, "no value")
        .label(declared, format!("the function returns `{result}`"))
}

pub fn because_of_result(mismatch: Diagnostic, declared: Span, is_void: bool) -> Diagnostic {
    if is_void {
        mismatch.label(declared, "this function returns nothing").help("state its result with `-> Type`")
    } else {
        mismatch.label(declared, "the function's result is set here")
    }
}

pub fn jump_outside_loop(span: Span, keyword: &str, in_macro: bool) -> Diagnostic {
    let diagnostic = Diagnostic::new(Code::BadJump, format!("{keyword} is not inside a loop"))
        .label(span, "no loop is written around this");
    if in_macro {
        diagnostic.help(
            "a jump belongs to the loop around the place where it is written, which macros do not change",
        )
    } else {
        diagnostic
    }
}

pub fn jump_crosses_edge(span: Span, keyword: &str, edge: Span, is_defer: bool) -> Diagnostic {
    let what = if is_defer { "deferred code" } else { "a function literal" };
    Diagnostic::new(Code::BadJump, format!("{keyword} cannot leave {what}"))
        .label(span, "this would jump out")
        .label(edge, format!("{what} starts here"))
}

pub fn jump_outside_function(span: Span, keyword: &str) -> Diagnostic {
    Diagnostic::new(Code::BadJump, format!("{keyword} is not inside a function"))
        .label(span, "there is nothing to return from")
}

/// Without an `error` type, the operand is an `Option`.
pub fn try_cannot_return(span: Span, error: Option<String>, declared: Span, result: &str) -> Diagnostic {
    let (needed, help) = match error {
        Some(error) => (
            format!("`Result[_, {error}]`"),
            "change the function's result, convert with `.map_err(…)` or `.ok()`, or use `match`",
        ),
        None => (
            "an `Option`".to_owned(),
            "change the function's result, convert with `.ok_or(error)`, or use `match`",
        ),
    };
    let actual = if result == "_" {
        "this function literal must state its result".to_owned()
    } else {
        format!("this function returns `{result}`")
    };
    Diagnostic::new(Code::BadTry, format!("this `?` needs a function that returns {needed}"))
        .label(span, "this may return early")
        .label(declared, actual)
        .help(help)
}

pub fn bounds_do_not_meet(span: Span, start: &str, end: &str) -> Diagnostic {
    Diagnostic::new(Code::BadOperands, format!("no type holds both bounds, {start} and {end}"))
        .label(span, "convert one of them with `as`")
}

pub fn not_a_pattern(span: Span, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::BadPattern, format!("a pattern cannot compare with a constant of type `{ty}`"))
        .label(span, "expected an integer, `bool`, `char`, `str` or variant")
        .help("compare in a guard: `case x if x == …`")
}

pub fn bad_range(span: Span, is_empty: bool) -> Diagnostic {
    let problem =
        if is_empty { "this range is empty" } else { "a range in a pattern is of integers or chars" };
    Diagnostic::new(Code::BadPattern, problem).label(span, "it can match nothing")
}

pub fn variant_without_dot(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::BadPattern, format!("this would bind a new name `{name}`, not match the variant"))
        .label(span, "the dot is missing")
        .help(format!("write `.{name}`"))
        .fix(span, format!(".{name}"))
}

pub fn alternative_lacks_name(span: Span, name: &str, bound: Span) -> Diagnostic {
    Diagnostic::new(Code::BadPattern, format!("this alternative does not bind `{name}`"))
        .label(span, format!("`{name}` would have no value"))
        .label(bound, "another one binds it")
        .help("bind the same names in each, write `_` for the name, or give each alternative a `case` of its own")
}

pub fn name_bound_twice(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::DeclaredTwice, format!("this pattern binds `{name}` twice"))
        .label(span, "each part needs a name of its own")
}

pub fn alternatives_differ((span, ty): (Span, String), (first, first_type): (Span, String)) -> Diagnostic {
    Diagnostic::new(Code::BadPattern, "alternatives bind this name with different types")
        .label(span, format!("here it is `{ty}`"))
        .label(first, format!("here it is `{first_type}`"))
        .help("give each alternative a `case` of its own")
}

pub fn pattern_does_not_fit(span: Span, wanted: &str, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, format!("expected {wanted}, found `{ty}`"))
        .label(span, format!("`{ty}` cannot be taken apart in this way"))
        .help("a pattern has the shape of its value; `_` stands for a part that does not matter")
}

pub fn second_rest(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadPattern, "a list's pattern has at most one `..`")
        .label(span, "this is the second")
        .help("name the elements between them, or search with a loop")
}

pub fn variant_of_other_enum(span: Span, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, format!("expected a variant of `{ty}`"))
        .label(span, "this names something else")
}
