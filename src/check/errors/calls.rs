//! Mistakes in calls, inference and formats.

use crate::diagnostic::{Code, Diagnostic, count};
use crate::source::Span;

pub fn wrong_argument_count(
    span: Span,
    callee: &str,
    wanted: usize,
    given: usize,
    declared: Span,
) -> Diagnostic {
    let wanted = count(wanted, "argument");
    Diagnostic::new(Code::WrongArgumentCount, format!("{callee} takes {wanted}, but is given {given}"))
        .label(span, format!("expected {wanted}"))
        .label(declared, "declared here")
}

/// `given` is `None` where there are no parentheses.
pub fn wrong_payload(
    span: Span,
    variant: &str,
    wanted: usize,
    given: Option<usize>,
    declared: Span,
) -> Diagnostic {
    let carries = if wanted == 0 { "nothing".to_owned() } else { count(wanted, "value") };
    let label = match (wanted, given) {
        (0, _) => "leave out the parentheses".to_owned(),
        (_, None) => format!("write `.{variant}({})`", vec!["…"; wanted].join(", ")),
        (1, Some(given @ 2..)) => format!("this has {given}; a tuple needs parentheses of its own"),
        (_, Some(given)) => format!("this has {given}"),
    };
    Diagnostic::new(Code::WrongArgumentCount, format!("the variant `{variant}` carries {carries}"))
        .label(span, label)
        .label(declared, "declared here")
}

pub fn wrong_labels(span: Span, variant: &str, names: &[&str], declared: Span) -> Diagnostic {
    let (message, help) = match names {
        [] => (format!("the parts of `{variant}` have no names"), "give them by position".to_owned()),
        _ => (
            format!("these are not the names of the parts of `{variant}`, in their order"),
            format!("write `.{variant}({}: …)`, or leave out all the names", names.join(": …, ")),
        ),
    };
    Diagnostic::new(Code::UnknownMember, message)
        .label(span, "this differs")
        .label(declared, "declared here")
        .help(help)
}

pub fn misplaced_label(span: Span, value: Span) -> Diagnostic {
    Diagnostic::new(Code::UnsupportedUse, "an argument has no name")
        .label(span, "only the parts of a variant may be named")
        .help("give the arguments by position")
        .fix(Span::new(span.start, value.start), "")
}

pub fn wrong_closure_arity(span: Span, expected: &str, wanted: usize, given: usize) -> Diagnostic {
    Diagnostic::new(
        Code::MismatchedTypes,
        format!("expected `{expected}`, found a function of {}", count(given, "parameter")),
    )
    .label(span, format!("expected {}", count(wanted, "parameter")))
}

pub fn type_called(span: Span, ty: &str, is_struct: bool) -> Diagnostic {
    let help = if is_struct {
        format!("make one with a literal: `{ty}{{}}`, with any fields inside as `name: value`")
    } else {
        format!("convert with `value as {ty}`")
    };
    Diagnostic::new(Code::WrongKindOfName, format!("`{ty}` is a type, not a function"))
        .label(span, "cannot be called")
        .help(help)
}

pub fn method_not_called(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::WrongKindOfName, format!("`{name}` is a method, and must be called"))
        .label(span, "not a field")
        .help(format!("write `{name}()`"))
        .fix(Span::new(span.end, span.end), "()")
}

pub fn callback_not_named(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadForeignItem, "a callback for C must be a named function")
        .label(span, "C has no room for what a function value captures")
}

/// An open literal is a function literal whose result is not known yet.
pub fn cannot_infer(span: Span, param: Option<(&str, Span)>, in_open_literal: bool) -> Diagnostic {
    let Some((name, declared)) = param else {
        return super::needs_context(span, "these elements", "let xs: [[int]] = [[]]");
    };
    Diagnostic::new(Code::CannotInfer, format!("cannot infer the type argument `{name}`"))
        .label(span, format!("nothing here decides `{name}`"))
        .label(declared, "declared here")
        .help(if in_open_literal {
            "write the type arguments in brackets, or state what the literal returns, as in `func(x) -> Option[int] { … }`"
        } else {
            "write the type arguments in brackets, as in `f[int](…)`, or state the type of the result"
        })
}

/// The label at what decided a type parameter, or without a name, the one type of several elements or branches.
pub fn inferred_from(param: Option<&str>, ty: &str) -> String {
    param.map_or(format!("this one is `{ty}`, and all must have one type"), |name| {
        format!("`{name}` is `{ty}` because of this")
    })
}

pub fn untyped_parameter(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::CannotInfer, format!("cannot tell the type of the parameter `{name}`"))
        .label(span, "nothing here gives it a type")
        .help(format!("state it, as in `{name}: int`"))
}

pub fn not_a_macro(span: Span, noun: Option<&str>) -> Diagnostic {
    Diagnostic::new(Code::WrongKindOfName, "only a macro is used with `!`")
        .label(span, noun.map_or("not a macro".to_owned(), |noun| format!("this is a {noun}")))
        .help("remove the `!`")
}

pub fn expansion_too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(Code::RunawayMacro, "after macros are expanded, this code nests more than 200 deep")
        .label(span, "past the limit")
}

pub fn missing_format(span: Span, is_assert: bool) -> Diagnostic {
    let wanted = if is_assert { "a condition" } else { "a format, such as \"{}\"" };
    Diagnostic::new(Code::WrongArgumentCount, format!("this call needs {wanted}"))
        .label(span, "it has no arguments")
}

pub fn format_not_literal(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadFormat, "a format must be a string literal")
        .label(span, "not a literal")
        .help("put `\"{}\", ` before it")
        .fix(Span::new(span.start, span.start), "\"{}\", ")
}

pub fn malformed_format(span: Span, problem: &str) -> Diagnostic {
    Diagnostic::new(Code::BadFormat, "this format is malformed")
        .label(span, problem)
        .help("a hole is `{}` or `{name}`, perhaps with `:spec`; `{{` and `}}` are plain braces")
}

pub fn missing_format_argument(span: Span, given: usize) -> Diagnostic {
    Diagnostic::new(
        Code::BadFormat,
        format!("this format has more `{{}}` than its {}", count(given, "argument")),
    )
    .label(span, "no argument is left for this")
}

pub fn spec_does_not_fit(span: Span, problem: &str, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::BadFormat, format!("this format spec does not fit `{ty}`")).label(span, problem)
}

pub fn spare_argument(span: Span, format: Span) -> Diagnostic {
    Diagnostic::new(Code::SpareArgument, "this argument is not printed")
        .label(span, "evaluated, then dropped")
        .label(format, "no `{}` is left for it")
}

/// `named` is where a named function that returns this becomes a value.
pub fn three_way_comparison(returned: Span, named: Span) -> Diagnostic {
    Diagnostic::new(Code::ThreeWayComparison, "a comparison gives a `bool`, not a number with a sign")
        .label(returned, "as a `bool`, this is true whichever of the two is greater")
        .label(named, "the function is used as a value here")
        .help("to sort, say whether the first goes before the second: `a < b`; to ask whether they differ, add `!= 0`")
}
