//! Tokens in an order that the grammar does not allow.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::Binding;
use crate::syntax::token::TokenKind;

pub fn expected(span: Span, what: &str, found: &str) -> Diagnostic {
    Diagnostic::new(Code::UnexpectedToken, format!("expected {what}, found {found}"))
        .label(span, format!("expected {what}"))
}

pub fn not_an_item(span: Span, word: &str) -> Diagnostic {
    let error = Diagnostic::new(Code::UnexpectedToken, "expected an item").label(span, "this starts no item");
    let spelling = match word {
        "class" => "struct",
        "interface" | "trait" | "protocol" => "proto",
        "type" | "typedef" | "typealias" | "using" => "alias",
        "use" | "from" | "require" => "import",
        "package" | "namespace" | "mod" => "module",
        "static" => "var",
        "int" | "void" | "bool" | "char" | "float" | "double" | "auto" => {
            return error.help("a type comes after the name: `func twice(x: int) -> int`, `var count: int`");
        }
        "impl" => return error.help("a method is written at the top level, as `func (Type) name() { … }`"),
        _ => {
            return error.help(
                "an item starts with `func`, `struct`, `enum`, `alias`, `proto`, `const`, `let`, `var`, `decl`, \
                 `macro` or `import`; statements go inside a function",
            );
        }
    };
    error.help(format!("Crow has `{spelling}` for this"))
}

pub fn not_a_case(span: Span) -> Diagnostic {
    Diagnostic::new(Code::UnexpectedToken, "expected `case`")
        .label(span, "a `match` holds only cases")
        .help("write `case pattern { … }`, and `case _ { … }` for all other values")
}

pub fn unclosed_bracket(open: Span, kind: TokenKind, due: Span, close: TokenKind) -> Diagnostic {
    Diagnostic::new(Code::UnbalancedBracket, format!("this {} is never closed", kind.description()))
        .label(open, "opened here")
        .label(due, format!("expected {}", close.description()))
}

pub fn missing_open_brace(due: Span, close: Span) -> Diagnostic {
    Diagnostic::new(Code::UnbalancedBracket, "this line lacks its `{`")
        .label(due, "expected `{`")
        .label(close, "this `}` lines up with it, and closes nothing")
        .fix(due, " {")
}

pub fn spare_brace(span: Span) -> Diagnostic {
    Diagnostic::new(Code::UnbalancedBracket, "this `}` closes nothing")
        .label(span, "one too many")
        .fix(span, "")
}

pub fn nested_too_deeply(span: Span, limit: u32) -> Diagnostic {
    Diagnostic::new(Code::NestedTooDeeply, format!("this is nested more than {limit} deep"))
        .label(span, "past the limit on nesting")
        .help("move the inner part to a variable, function or alias of its own")
}

pub fn too_many_attributes(span: Span, limit: usize) -> Diagnostic {
    Diagnostic::new(Code::NestedTooDeeply, format!("more than {limit} attributes are stacked here"))
        .label(span, "past the limit")
}

pub fn foreign_word(span: Span, written: &str, spelling: &str) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, format!("Crow spells `{written}` as `{spelling}`"))
        .label(span, "not a keyword in Crow")
        .help(match spelling {
            "loop" => {
                "write `loop condition { … }`, `loop x in xs { … }` or `loop var i = 0; i < n; i++ { … }`"
                    .to_owned()
            }
            _ => format!("write `{spelling}`"),
        })
        .fix(span, spelling)
}

pub fn short_declaration(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "a variable is declared with `let` or `var`")
        .label(span, "Crow has no `:=`")
        .help(format!("write `var {name} = …`"))
        .fix(span, format!("var {name} ="))
}

pub fn missing_keyword(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "a variable is declared with `let` or `var`")
        .label(span, "the keyword is missing")
        .help(format!("write `var {name}: …`"))
        .fix(span, format!("var {name}"))
}

pub fn type_before_name(span: Span, ty: &str, name: &str) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "a variable is declared with `let` or `var`")
        .label(span, format!("`{ty}` does not start a declaration"))
        .help(format!("write `var {name} = …`, or `var {name}: Type = …`"))
}

pub fn brackets_after_type(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "an element type goes inside the brackets")
        .label(span, "expected a type")
        .help("a list is `[int]`, and an array `[int; 3]`")
}

pub fn field_with_equals(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "a field gets its value after `:`")
        .label(span, "expected `:`")
        .help("write `name: value`")
        .fix(span, ":")
}

pub fn self_parameter(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "`self` is not written as a parameter")
        .label(span, "every method has this already")
        .help("a method is written `func (Type) name() { … }`")
}

pub fn named_receiver(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "a receiver is only a type")
        .label(span, "remove this")
        .help("write `func (Type) name() { … }`; in the body, the receiver is `self`")
}

pub fn let_with_pattern(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "a pattern is tested with `case`")
        .label(span, "this only declares a name")
        .help("write `case .Some(x) = value`")
        .fix(span, "case")
}

pub fn and_after_case(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "a `case` is joined to a further condition with a comma")
        .label(span, "this would belong to the value that is matched")
        .help("write `if case .Some(x) = value, x > 0 { … }`")
        .fix(span, ",")
}

pub fn rest_in_struct(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "the pattern of a struct needs no `..`")
        .label(span, "fields that are left out fit anything")
        .fix(span, "")
}

pub fn tuple_of_one(comma: Span) -> Diagnostic {
    Diagnostic::new(Code::UnexpectedToken, "a tuple has at least two parts")
        .label(comma, "nothing follows this comma")
        .help("remove the comma; a single value needs no tuple")
        .fix(comma, "")
}

pub fn map_type_in_brackets(span: Span) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "the type of a map is written `Map[K, V]`")
        .label(span, "only a map's literal has this")
}

pub fn undefinable_operator(span: Span, derived_from: Option<&str>) -> Diagnostic {
    let help = match derived_from {
        Some(basic) => format!("define `{basic}`, from which this one follows"),
        None => "a type may define `+`, `-`, `*`, `/`, `%`, `==` and `<`; `+=` and its kin follow from those"
            .to_owned(),
    };
    Diagnostic::new(Code::BadOperator, "this operator cannot be defined")
        .label(span, "not one of a type's own")
        .help(help)
}

pub fn variant_without_dot(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "a variant in a pattern starts with a dot")
        .label(span, "without a dot this is a new name")
        .help(format!("write `.{name}`"))
        .fix(span, format!(".{name}"))
}

pub fn unquoted_import(span: Span, name: &str) -> Diagnostic {
    Diagnostic::new(Code::ForeignSyntax, "the path of an import goes in quotes")
        .label(span, "expected a string")
        .help(format!("write `import \"{name}\"`"))
}

pub fn chained_comparison(second: Span, first: Span) -> Diagnostic {
    Diagnostic::new(Code::ChainedComparison, "comparisons do not chain")
        .label(second, "a second comparison")
        .label(first, "the first")
        .help("write `a < b && b < c`, or use parentheses; type arguments go in square brackets")
}

pub fn struct_literal_in_head(span: Span, text: &str) -> Diagnostic {
    Diagnostic::new(Code::StructLiteralInHead, "a struct literal needs parentheses here")
        .label(span, "its `{` would start the body")
        .help("put the literal between `(` and `)`")
        .fix(span, format!("({text})"))
}

pub fn assignment_in_condition(span: Span) -> Diagnostic {
    Diagnostic::new(Code::AssignmentInCondition, "a condition cannot assign")
        .label(span, "this is an assignment")
        .help("to compare, write `==`")
        .fix(span, "==")
}

pub fn setup_without_var(span: Span) -> Diagnostic {
    Diagnostic::new(Code::AssignmentInCondition, "only a declaration can come before the condition")
        .label(span, "this is an assignment")
        .help("start it with `var`, or assign on the line before")
}

pub fn missing_value(span: Span, binding: Binding) -> Diagnostic {
    let (message, help) = match binding {
        Binding::Const => ("a `const` needs a value", "add `= value`"),
        Binding::Let => ("a `let` needs a value", "add `= value`; only `var name: Type` starts from zero"),
        Binding::Var => ("a `var` needs a type or a value", "add `: Type` or `= value`"),
    };
    Diagnostic::new(Code::MissingValue, message).label(span, "declared without one").help(help)
}

pub fn malformed_decl_variable(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MalformedDecl, "a `decl` of a variable has a type and no value")
        .label(span, "declared here")
        .help("write `decl var name: Type`")
}

pub fn unwanted_body(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MalformedDecl, "a declaration has no body")
        .label(span, "a body starts here")
        .help("a `decl` and a proto's method only state what is defined elsewhere")
}

pub fn cannot_be_declared(span: Span, kind: TokenKind) -> Diagnostic {
    Diagnostic::new(Code::MalformedDecl, format!("`decl` cannot go before {}", kind.description()))
        .label(span, "expected `func`, `let`, `var` or `struct`")
        .help("remove `decl`: items may be used before they are defined")
}

pub fn variadic_definition(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MalformedDecl, "only a `decl` may end in `...`")
        .label(span, "this function has a body")
        .help("take a list instead")
}

pub fn late_module_line(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisplacedItem, "the `module` line comes first in its file, and only once")
        .label(span, "this is not the start of the file")
}

pub fn include_shares_line(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisplacedItem, "`#include` takes a whole line")
        .label(span, "there is more on this line")
}

pub fn exported_import(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisplacedItem, "an import cannot be exported")
        .label(span, "remove `export`")
        .help("each module imports what it uses")
}

pub fn local_item(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisplacedItem, "an item cannot stand inside a function")
        .label(span, "this belongs at the top level")
        .help("move it out; a local function is written `let name = func() { … }`")
}

pub fn method_in_type(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisplacedItem, "a method is declared outside its type")
        .label(span, "this belongs at the top level")
        .help("write `func (Type) name() { … }` after the closing `}`")
}
