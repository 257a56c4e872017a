//! About the values that patterns leave out.

use crate::check::flow::Unit;
use crate::diagnostic::{Code, Diagnostic};
use crate::types::Type;
use crate::types::body::{ExprId, Match, Unpack};

pub fn missing_case(unit: Unit, matching: &Match, value: &str) -> Diagnostic {
    let ty = unit.body[matching.subject].ty;
    let is_listable = matches!(unit.model.types.get(ty), Type::Enum(..) | Type::Bool)
        || value != "_" && value.starts_with(['(', '['])
        || value.ends_with('}');
    let shown = unit.model.show(ty, &unit.parsed.names);
    let message = match value {
        "_" => "this `match` needs a catch-all, `case _`".to_owned(),
        _ => format!("this `match` does not cover `{value}`"),
    };
    let mut help = match is_listable {
        true => format!("add `case {value} {{ … }}`, or `case _ {{ … }}` for all that is left"),
        false => format!("add `case _ {{ … }}`, which a match on `{shown}` always needs"),
    };
    if matching.cases.iter().any(|case| case.guard.is_some()) {
        help.push_str("; a case with a guard does not count");
    }
    let diagnostic = Diagnostic::new(Code::MissingCase, message)
        .label(unit.span(matching.subject), format!("this has type `{shown}`"));
    unit.traced(matching.subject, diagnostic.help(help))
}

pub fn pattern_may_not_fit(unit: Unit, unpack: &Unpack, value: &str) -> Diagnostic {
    let diagnostic = Diagnostic::new(Code::MissingCase, "this pattern does not fit every value")
        .label(
            unpack.span,
            if value == "_" {
                "other values are possible".to_owned()
            } else {
                format!("`{value}` does not fit")
            },
        )
        .help("use `let … = value else { … }`, with a block that leaves, or test the value with `if case`");
    unit.traced(unpack.subject, diagnostic)
}

pub fn match_too_complex(unit: Unit, subject: ExprId) -> Diagnostic {
    let diagnostic = Diagnostic::new(
        Code::MatchTooComplex,
        "this `match` is too complex to tell whether it covers every value",
    )
    .label(unit.span(subject), "its cases combine in too many ways")
    .help("add `case _ { … }`, or split it into several matches");
    unit.traced(subject, diagnostic)
}
