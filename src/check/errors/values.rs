//! Mistakes in constants, operators and literals.

use crate::check::code::Fault;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::operator::{BinaryOp, UnaryOp};
use crate::types::IntType;

pub fn does_not_fit(span: Span, value: i128, ty: IntType) -> Diagnostic {
    Diagnostic::new(Code::ConstantOutOfRange, format!("the constant {value} does not fit in `{}`", ty.name()))
        .label(span, format!("`{}` holds {} to {}", ty.name(), ty.min(), ty.max()))
}

pub fn number_literal_too_large(span: Span, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::ConstantOutOfRange, format!("this constant may not fit in `{ty}`"))
        .label(span, "a `Number` is sure to hold only 0 to 127")
        .help(format!("convert it with `as {ty}`"))
}

pub fn constant_fault(span: Span, fault: Fault, ty: Option<IntType>) -> Diagnostic {
    let label = match fault {
        Fault::Overflow => {
            ty.map_or("this overflows 128 bits".to_owned(), |ty| format!("this overflows `{}`", ty.name()))
        }
        Fault::DivisionByZero => "this divides by zero".to_owned(),
        Fault::ShiftOutOfRange => {
            format!("the count must be from 0 to {}", ty.map_or(128, IntType::bits) - 1)
        }
    };
    Diagnostic::new(Code::ConstantOutOfRange, "this constant cannot be computed").label(span, label)
}

pub fn not_constant(span: Span, reason: &str) -> Diagnostic {
    Diagnostic::new(Code::NotConstant, "expected a constant")
        .label(span, reason)
        .help("a constant is made of literals, other constants, operators on numbers and `bool`, and `as`")
}

pub fn constant_assigned(span: Span, declared: Span) -> Diagnostic {
    Diagnostic::new(Code::Unchangeable, "cannot assign to a constant")
        .label(span, "this never changes")
        .label(declared, "declare it with `var` to change it")
}

pub fn not_an_integer(span: Span, found: &str) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, format!("expected an integer, found {found}"))
        .label(span, "not an integer")
}

pub fn no_value(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, "expected a value, found `void`")
        .label(span, "this gives no value")
}

pub fn null_is_no_pointer(span: Span, wanted: &str) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, format!("expected `{wanted}`, found `null`"))
        .label(span, "only a pointer can be `null`")
        .help("for a value that may be missing, use an `Option` and `.None`")
}

pub fn not_a_value(span: Span, what: &str) -> Diagnostic {
    Diagnostic::new(Code::WrongKindOfName, format!("expected a value, found {what}"))
        .label(span, "not a value")
}

pub fn not_a_struct(span: Span) -> Diagnostic {
    Diagnostic::new(Code::WrongKindOfName, "expected the name of a struct before `{`")
        .label(span, "not a struct")
}

pub fn bad_operand(span: Span, op: UnaryOp, found: &str) -> Diagnostic {
    let wanted = if op == UnaryOp::Complement { "an integer" } else { "a number" };
    Diagnostic::new(Code::BadOperands, format!("cannot apply `{}` to {found}", op.spelling()))
        .label(span, format!("this needs {wanted}"))
}

pub fn update_changes_type(span: Span, op: BinaryOp, place: &str, work: &str) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, format!("expected `{place}`, found `{work}`")).label(
        span,
        format!("`{}` gives `{work}` here, which does not go back into the place", op.spelling()),
    )
}

pub fn bad_cast(span: Span, from: &str, to: &str, advice: &str) -> Diagnostic {
    Diagnostic::new(Code::BadCast, format!("cannot convert {from} to `{to}` with `as`"))
        .label(span, "no such conversion")
        .help(advice)
}

pub fn unsupported(span: Span, verb: &str, found: &str, help: &str) -> Diagnostic {
    Diagnostic::new(Code::UnsupportedUse, format!("cannot {verb} {found}"))
        .label(span, "not supported")
        .help(help)
}

pub fn unasked_ampersand(span: Span, wants_value: bool) -> Diagnostic {
    let diagnostic = Diagnostic::new(
        Code::MisusedAmpersand,
        "`&` needs a `&T` parameter, a `var` of its own or a declared pointer type",
    );
    if wants_value {
        diagnostic
            .label(span, "a value is wanted here")
            .help("remove the `&`")
            .fix(Span::new(span.start, span.start + 1), "")
    } else {
        diagnostic
            .label(span, "nothing here takes a place")
            .help("to change a place through a name, write `var name = &place`; a pointer needs its type, as in `let p: *int = &x`")
    }
}

pub fn needs_context(span: Span, what: &str, example: &str) -> Diagnostic {
    Diagnostic::new(Code::CannotInfer, format!("cannot tell the type of {what}"))
        .label(span, "nothing here gives it a type")
        .help(format!("state the type, as in `{example}`"))
}

pub fn no_zero_value(span: Span, ty: &str, reason: String) -> Diagnostic {
    Diagnostic::new(Code::NoZeroValue, format!("`{ty}` has no zero value"))
        .label(span, "this needs a value to start from")
        .help(reason)
}

pub fn missing_fields(span: Span, ty: &str, fields: &[(&str, Span)]) -> Diagnostic {
    let names: Vec<String> = fields.iter().map(|(name, _)| format!("`{name}`")).collect();
    let diagnostic =
        Diagnostic::new(Code::NoZeroValue, format!("this `{ty}` needs a value for {}", names.join(", ")))
            .label(span, "a field is missing");
    fields.iter().fold(diagnostic, |diagnostic, &(_, field)| {
        diagnostic.label(field, "this has no default and no zero value")
    })
}

pub fn field_given_twice(span: Span, earlier: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::FieldGivenTwice, format!("the field `{name}` is given twice"))
        .label(span, "given again here")
        .label(earlier, "first given here")
}

pub fn private_member(span: Span, noun: &str, name: &str, declared: Span) -> Diagnostic {
    Diagnostic::new(Code::Private, format!("the {noun} `{name}` is private to its module"))
        .label(span, "a name that starts with `_` is not exported")
        .label(declared, "declared here")
}

pub fn member_needs_value(span: Span, noun: &str, name: &str) -> Diagnostic {
    Diagnostic::new(Code::WrongKindOfName, format!("the {noun} `{name}` belongs to a value, not to its type"))
        .label(span, format!("write `value.{name}`"))
        .help("a function without `self` is declared as `func Type.name(…)`, and called as `Type.name(…)`")
}

pub fn unknown_enum(span: Span, variant: &str) -> Diagnostic {
    Diagnostic::new(Code::CannotInfer, format!("cannot tell which enum `.{variant}` belongs to"))
        .label(span, "nothing here gives it a type")
        .help(format!("write the enum's name before `.{variant}`, or state the type"))
}

pub fn variant_of_non_enum(span: Span, wanted: &str) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, format!("expected `{wanted}`, found a variant"))
        .label(span, format!("`{wanted}` is not an enum"))
}

pub fn no_such_part(span: Span, base: &str, index: u32, count: usize) -> Diagnostic {
    let help = match count {
        0 => "only a tuple has numbered parts; an element of a list is `xs[i]`".to_owned(),
        _ => format!("its parts are numbered from 0 to {}", count - 1),
    };
    Diagnostic::new(Code::UnknownMember, format!("{base} has no part {index}"))
        .label(span, "not found")
        .help(help)
}

pub fn empty_list_for_map(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MismatchedTypes, "expected a map, found an empty list")
        .label(span, "this is a list")
        .help("an empty map is written `[:]`")
        .fix(span, "[:]")
}

pub fn key_given_twice(span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::new(Code::FieldGivenTwice, "this key is given twice")
        .label(span, "this value would replace the first")
        .label(earlier, "first given here")
}
