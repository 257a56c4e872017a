//! The diagnostics about imported headers.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::types::imported::Refusal;

pub(super) fn refused(span: Span, refusal: &Refusal) -> Diagnostic {
    let (code, label) = match () {
        _ if refusal.is_in_template => (Code::RefusedByCpp, "a template that this uses does not compile"),
        _ if refusal.is_unknown_name() => {
            (Code::UnknownImportedName, "the imported headers do not declare this")
        }
        _ => (Code::RefusedByCpp, "C++ does not allow this"),
    };
    let diagnostic = Diagnostic::new(code, &refusal.message).label(span, label);
    if refusal.notes.is_empty() { diagnostic } else { diagnostic.help(refusal.notes.join("\n")) }
}

/// `advice` follows what clang has said.
pub(super) fn refused_with(span: Span, refusal: &Refusal, advice: &str) -> Diagnostic {
    refused(span, &Refusal { notes: [&refusal.notes[..], &[advice.to_owned()]].concat(), ..refusal.clone() })
}

pub(super) fn is_not(span: Span, path: &str, wanted: &str) -> Diagnostic {
    let name = if path.is_empty() { "an import of headers".to_owned() } else { format!("`{path}`") };
    Diagnostic::new(Code::UnknownImportedName, format!("{name} is not {wanted}"))
        .label(span, format!("this must be {wanted}"))
}

pub(super) fn cannot_go(span: Span, what: &str, help: &str) -> Diagnostic {
    Diagnostic::new(Code::CannotGoToCpp, format!("{what} cannot go to C++"))
        .label(span, "C++ has no type for this")
        .help(help)
}

pub(super) fn other_layout(span: Span, own: &str, class: &str) -> Diagnostic {
    Diagnostic::new(Code::CannotGoToCpp, format!("a `{own}` is not a `{class}` in memory"))
        .label(span, "C++ would misread what this points to")
        .help("leave out the cast, or lend a variable of the C++ type")
}

pub(super) fn lossy(span: Span, from: &str, to: &str, help: &str) -> Diagnostic {
    Diagnostic::new(Code::RefusedByCpp, format!("{from} does not become {to} by itself"))
        .label(span, format!("the parameter is {to}"))
        .help(help)
}

pub(super) fn default_would_dangle(span: Span) -> Diagnostic {
    Diagnostic::new(Code::RefusedByCpp, "the result may refer to a default argument that cannot be kept")
        .label(span, "only the function itself can make that argument")
        .help("give the arguments that are left out")
}

pub(super) fn reference_needs_place(span: Span, field: &str) -> Diagnostic {
    Diagnostic::new(Code::RefusedByCpp, format!("the field `{field}` is a reference"))
        .label(span, "C++ would refer to a copy that is gone")
        .help("give it `&place`")
}

pub(super) fn is_const(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Unchangeable, "cannot change what C++ gives as `const`")
        .label(span, "this is read-only")
        .help("make a copy with `var`, and change that")
}

pub(super) fn is_read_only(span: Span, declared: Span) -> Diagnostic {
    Diagnostic::new(Code::Unchangeable, "cannot change the name of a loop")
        .label(span, "this would change it")
        .label(declared, "it is read-only")
        .help("to change the elements, write `&` before what the loop goes over")
}

pub(super) fn does_not_implement(span: Span, ty: &str, base: &str, why: String) -> Diagnostic {
    Diagnostic::new(Code::RefusedByCpp, format!("`{ty}` cannot stand for a `{base}`")).label(span, why)
}
