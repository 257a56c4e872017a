//! Mistakes in statements, jumps and patterns.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

pub fn not_a_statement(span: Span, starts_with_operator: bool) -> Diagnostic {
    let help = match starts_with_operator {
        true => "to go on from the line before, end that line with the operator",
        false => "only a call can stand alone; write `return` before a result, or `_ =` to drop a value",
    };
    Diagnostic::new(Code::NotAStatement, "this expression is not a statement")
        .label(span, "its value is not used")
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

pub fn alternative_binds(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadPattern, "alternatives cannot bind a name")
        .label(span, "write `_` here, or give each alternative a `case` of its own")
}

pub fn variant_of_other_enum(span: Span, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, format!("expected a variant of `{ty}`"))
        .label(span, "this names something else")
}
