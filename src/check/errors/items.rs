//! Mistakes in items and in written types.

use super::LABELLED_STEPS;
use crate::diagnostic::{Code, Diagnostic, count};
use crate::source::Span;
use crate::types::Types;

pub fn definition_cycle(noun: &str, steps: Vec<(&str, Span)>) -> Diagnostic {
    let path: Vec<&str> = steps.iter().chain(&steps[..1]).map(|&(name, _)| name).collect();
    let diagnostic = Diagnostic::new(
        Code::DefinitionCycle,
        format!("{noun} `{}` depends on itself: {}", path[0], path.join(" -> ")),
    );
    let labels = steps.iter().zip(&path[1..]).take(LABELLED_STEPS);
    labels.fold(diagnostic, |diagnostic, (&(name, span), next)| {
        diagnostic.label(span, format!("`{name}` needs `{next}`"))
    })
}

/// Each step is a struct, its field, and the type of that field.
pub fn contains_itself(steps: Vec<(String, Span, String)>) -> Diagnostic {
    let path: Vec<&str> = steps.iter().chain(&steps[..1]).map(|(ty, ..)| ty.as_str()).collect();
    let diagnostic = Diagnostic::new(
        Code::TypeContainsItself,
        format!("struct `{}` contains itself: {}", path[0], path.join(" -> ")),
    )
    .help("it would have no end; hold one of these fields in an `Option`, a list or a pointer");
    let labels = steps.iter().take(LABELLED_STEPS);
    labels.fold(diagnostic, |diagnostic, (ty, span, next)| {
        diagnostic.label(*span, format!("`{ty}` holds `{next}`"))
    })
}

pub fn endless_type(member: Span, param: &str) -> Diagnostic {
    Diagnostic::new(
        Code::OversizedType,
        "the type arguments of this type nest without end, past the limit of 64",
    )
    .label(
        member,
        format!("this needs the same type with a larger `{param}`, which needs a larger one still"),
    )
}

pub fn type_too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(Code::OversizedType, format!("this type nests more than {} deep", Types::MAX_DEPTH - 1))
        .label(span, "past the limit")
}

pub fn oversized_type(span: Span, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::OversizedType, format!("`{ty}` takes 1 GiB or more"))
        .label(span, "past the limit on the size of a type")
        .help("use a list, which lives on the heap and has no such limit")
}

pub fn negative_length(span: Span, length: i128) -> Diagnostic {
    Diagnostic::new(Code::ConstantOutOfRange, "a length cannot be negative")
        .label(span, format!("this is {length}"))
}

pub fn empty_enum(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadEnum, "an enum needs at least one variant").label(span, "this has none")
}

pub fn numbered_payload_enum(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadEnum, "only a plain enum has integer values")
        .label(span, "a variant of this enum carries a payload")
}

pub fn bad_tag_type(span: Span, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::BadEnum, "the values of an enum need an integer type")
        .label(span, format!("this is `{ty}`"))
}

pub fn repeated_tag(span: Span, earlier: Span, value: i128) -> Diagnostic {
    Diagnostic::new(Code::BadEnum, format!("two variants have the value {value}"))
        .label(span, format!("this is {value}"))
        .label(earlier, "and so is this")
        .help("a variant without `= value` counts on from the one before it")
}

pub fn not_a_bound(span: Span, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::WrongKindOfName, format!("`{ty}` is not a bound"))
        .label(span, "expected a proto, `Eq`, `Ord`, `Hash` or `Number`")
}

pub fn generic_requirement(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisusedType, "a method of a proto cannot be generic")
        .label(span, "remove the type parameters")
}

pub fn not_a_type(span: Span) -> Diagnostic {
    Diagnostic::new(Code::WrongKindOfName, "expected a type").label(span, "this is not one")
}

pub fn void_variable(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisusedType, "a variable, parameter or field cannot be `void`")
        .label(span, "there is no value to hold")
}

pub fn opaque_by_value(span: Span, ty: &str) -> Diagnostic {
    Diagnostic::new(Code::MisusedType, format!("`{ty}` is opaque, so there can be no value of it"))
        .label(span, "its content is not known")
        .help(format!("use a pointer: `*{ty}`"))
}

pub fn place_type_outside_params(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisusedType, "`&T` is a type only for a parameter")
        .label(span, "not allowed here")
        .help(
            "use the type itself, since copies are cheap; `var name = &place`, without a type, names a place",
        )
}

pub fn wrong_type_argument_count(span: Span, name: &str, wanted: usize, given: usize) -> Diagnostic {
    let wanted = count(wanted, "type argument");
    Diagnostic::new(Code::WrongArgumentCount, format!("`{name}` takes {wanted}, but is given {given}"))
        .label(span, format!("expected {wanted}"))
}

pub fn unknown_attribute(span: Span, name: &str, known: &[&str]) -> Diagnostic {
    let word = Span::new(span.start, span.start);
    let diagnostic = Diagnostic::new(Code::BadAttribute, format!("there is no attribute `{name}`"))
        .label(span, "unknown")
        .help(format!("the attributes are {}", known.join(", ")))
        .did_you_mean(word, name, known.iter().copied());
    Diagnostic { fix: None, ..diagnostic }
}

pub fn bad_attribute_arguments(span: Span, name: &str) -> Diagnostic {
    let form = match name {
        "extern" => "`extern(\"C\")` or `extern(\"C++\", \"header.hpp\")`".to_owned(),
        "name" => "`name(\"symbol\")`".to_owned(),
        "pkg_config" => "`pkg_config(\"zlib\")`, with the plain name of a package".to_owned(),
        "link" => "`link(\"m\")`, with the plain name of a library".to_owned(),
        _ => format!("`{name}`, without arguments"),
    };
    Diagnostic::new(Code::BadAttribute, format!("wrong arguments for the attribute `{name}`"))
        .label(span, format!("expected {form}"))
}

pub fn bad_test(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadAttribute, "this function cannot be a test")
        .label(span, "a test takes nothing, and returns nothing, `int` or `Result[void, E]`")
}

pub fn test_is_no_function(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadAttribute, "only a function can be a test")
        .label(span, "this is on another kind of item")
}

pub fn bad_main(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadMain, "`main` has the wrong signature")
        .label(span, "it takes nothing, and returns nothing, `int` or `Result[void, E]`")
        .help("the program's arguments are `os.args()`, after `import \"std/os\"`")
}

pub fn missing_definition(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::MissingDefinition, format!("`{name}` is stated with `decl`, but not defined"))
        .label(span, "this module has no such definition")
        .help("define it, or write `[[extern(\"C\")]]` before it if it is defined elsewhere")
}

pub fn decl_disagrees(span: Span, name: &str, defined: Span, actual: String) -> Diagnostic {
    Diagnostic::new(
        Code::DeclDisagrees,
        format!("this `decl` does not agree with the definition of `{name}`"),
    )
    .label(span, "stated here")
    .label(defined, actual)
    .help("items work in any order, so the `decl` can simply go")
}

pub fn bad_foreign_item(span: Span, problem: &str) -> Diagnostic {
    Diagnostic::new(Code::BadForeignItem, problem).label(span, "not allowed here")
}

pub fn bad_foreign_name(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::BadForeignItem, format!("{name:?} is not a name in C or C++"))
        .label(span, "expected ASCII letters, digits and `_`")
        .help("`[[name(\"symbol\")]]` gives an item its foreign name")
}

pub fn c_name_defined_twice(name: &str, span: Span, earlier: Span) -> Diagnostic {
    Diagnostic::new(Code::BadForeignItem, format!("two items have the C name `{name}`"))
        .label(span, "defined again here")
        .label(earlier, "first defined here")
}

pub fn cannot_cross_to_c(span: Span, ty: &str, part: &str) -> Diagnostic {
    Diagnostic::new(Code::BadForeignItem, format!("`{ty}` cannot be passed to or from C"))
        .label(span, format!("C does not take `{part}` here"))
        .help("use numbers, `bool`, `char`, plain enums, and structs of these or pointers to these")
}

pub fn private_type_in_export(
    noun: &str,
    (name, span): (&str, Span),
    (private, declared): (&str, Span),
) -> Diagnostic {
    Diagnostic::new(
        Code::PrivateTypeInExport,
        format!("the exported {noun} `{name}` mentions the private type `{private}`"),
    )
    .label(span, "other modules can see this")
    .label(declared, "but not this")
    .help(format!("export `{private}` too"))
}

pub fn bad_operator(span: Span, problem: &str) -> Diagnostic {
    Diagnostic::new(Code::BadOperator, problem)
        .label(span, "declared here")
        .help("operators look like `func (Vec2) *(by: f64) -> Vec2` and `func (Vec2) <(other: Vec2) -> bool`; in a proto, the own type is `Self`")
}

pub fn only_a_bound(span: Span, proto: &str, declared: Span) -> Diagnostic {
    Diagnostic::new(Code::MisusedType, format!("`{proto}` mentions `Self`, so it is a bound and not a type"))
        .label(span, "two such values could hold different types")
        .label(declared, "declared here")
        .help(format!("use a type parameter: `[T: {proto}]`"))
}

pub fn payload_partly_named(span: Span) -> Diagnostic {
    Diagnostic::new(Code::BadEnum, "a variant names all the parts of its payload, or none")
        .label(span, "this one differs from the first")
        .help("write `Move(x: int, y: int)` or `Move(int, int)`")
}

pub fn resource_is_no_type(mark: Span) -> Diagnostic {
    Diagnostic::new(Code::BadResource, "only a struct or an enum can be a resource")
        .label(mark, "this is on something else")
        .help("to own something that C defines, mark a struct that holds the pointer to it")
}

pub fn bad_drop(name: Span) -> Diagnostic {
    Diagnostic::new(Code::BadResource, "the `drop` of a resource takes nothing and gives nothing")
        .label(name, "this has a parameter, a result or a bound of its own")
        .help("to report a failure, add a method such as `close` that the caller can check")
}

pub fn resource_as_key(span: Span, key: &str) -> Diagnostic {
    Diagnostic::new(Code::MisusedResource, "the key of a map or a set cannot be a resource")
        .label(span, format!("`{key}` cannot be copied"))
        .help("keep the resource as a map's value, under a name or a number")
}

pub fn sealed_resource(literal: Span, ty: &str, field: &str) -> Diagnostic {
    Diagnostic::new(Code::Private, format!("a `{ty}` can only be made in its own module"))
        .label(literal, format!("this resource has the private field `{field}`"))
        .help("call a function of that module which makes one")
}
