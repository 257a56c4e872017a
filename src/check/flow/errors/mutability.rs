//! About changes to what cannot change.

use crate::check::flow::changes::{Change, ChangeKind};
use crate::check::flow::mutability::Obstacle;
use crate::check::flow::{Program, Unit, outside_library};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Name, Span};
use crate::symbols::SymbolId;
use crate::syntax::Parsed;
use crate::types::Conformance;
use crate::types::body::{ExprId, LocalKind};

use super::{quote, unless_same};

pub fn unchangeable(unit: Unit, change: Change, obstacle: Obstacle, reason: Option<Span>) -> Diagnostic {
    let place = quote(unit, change.place);
    let (attempt, label) = match change.how {
        ChangeKind::Assigned => (format!("cannot assign to {place}"), "assigned here".to_owned()),
        // C++ needs no `&` for a receiver.
        ChangeKind::Lent if unit.span(change.by) == unit.span(change.place) => {
            (format!("cannot change {place}"), "C++ does not take this as `const`".to_owned())
        }
        ChangeKind::Lent => (format!("cannot lend {place}"), "`&` lets this be changed".to_owned()),
        ChangeKind::PointedTo | ChangeKind::Ptr => {
            (format!("cannot point to {place}"), "a pointer lets this be changed".to_owned())
        }
        ChangeKind::Method(method) => {
            let name = unit.name(method);
            (format!("cannot call the changing method `{name}` on {place}"), format!("`{name}` changes this"))
        }
    };
    let error = |code, why: &str| {
        Diagnostic::new(code, format!("{attempt}: {why}")).label(unit.span(change.place), &label)
    };
    let mut diagnostic = explain_obstacle(unit, change, obstacle, error);
    if let (ChangeKind::Method(method), Some(reason)) = (change.how, reason) {
        let text = format!("`{}` is changing because of this", unit.name(method));
        diagnostic = diagnostic.label(outside_library(unit.parsed, reason), text);
    }
    // The place may be the argument of a macro whose definition makes the change.
    if unit.body.origin(change.place).is_none() && unit.body.origin(change.by).is_some() {
        return unit.traced(change.by, diagnostic.label(unit.span(change.by), "the macro changes it here"));
    }
    unit.traced(change.place, diagnostic)
}

fn explain_obstacle(
    unit: Unit,
    change: Change,
    obstacle: Obstacle,
    error: impl Fn(Code, &str) -> Diagnostic,
) -> Diagnostic {
    let declared = |name: Name, span: Span, what: &str, label: &str| {
        let name = unless_same(format!("`{}`", &unit.parsed.names[name]), &quote(unit, change.place));
        error(Code::Unchangeable, &format!("{name} is {what}"))
            .label(outside_library(unit.parsed, span), label)
    };
    match obstacle {
        Obstacle::Let(name, span) => {
            let diagnostic = declared(name, span, "a `let`", "declared with `let` here");
            match let_keyword(unit.parsed, span) {
                Some(keyword) => diagnostic.help("declare it with `var`").fix(keyword, "var"),
                None => diagnostic,
            }
        }
        Obstacle::Bound(name, span) => declared(name, span, "bound by a loop or a pattern", "bound here, like a `let`").help(format!(
            "copy it with `var {0} = {0}`; or, to change an element or payload where it is, loop over a `&list` or match a `&place`",
            &unit.parsed.names[name]
        )),
        Obstacle::Constant(name, span) => {
            declared(name, span, "a constant", "declared with `const` here").help("copy it into a `var`, and change that")
        }
        Obstacle::Captured(name, literal) => {
            error(Code::CaptureChanged, &format!("the function literal has only a copy of {}", quote(unit, name)))
                .label(literal, "this captures copies, and cannot change them")
                .help("return the new value, or take the place as a `&` parameter")
        }
        Obstacle::StringByte => error(Code::StringByteChanged, "the bytes of a string cannot be changed one by one")
            .help("build a new string, or change its `bytes()` and use `str_from_bytes`"),
        Obstacle::Slice => error(Code::NotAPlace, "a slice is a copy, so the change would be lost")
            .help("keep the slice in a `var`, and change that"),
        Obstacle::Temporary if matches!(change.how, ChangeKind::Method(_)) => {
            error(Code::NotAPlace, "it is a temporary and the result is not used, so the change would be lost")
                .help("keep the value in a `var` first")
        }
        Obstacle::Temporary => error(Code::NotAPlace, "it is a temporary value, not a place")
            .help("a place is a variable, a field or element of one, or `*pointer`; keep the value in a `var` first"),
    }
}

fn let_keyword(parsed: &Parsed, name: Span) -> Option<Span> {
    let name = Some(outside_library(parsed, name)).filter(|&span| span != Span::NONE)?;
    let sources = &parsed.sources;
    let file_start = sources[sources.file_at(name.start)].start;
    let before = sources.text(Span::new(file_start, name.start)).trim_end().strip_suffix("let")?;
    let start = file_start + before.len() as u32;
    Some(Span::new(start, start + "let".len() as u32))
}

pub fn dangling_pointer(unit: Unit, call: ExprId, owner: ExprId) -> Diagnostic {
    let message =
        format!("cannot return a pointer into {}: it is freed when the function returns", quote(unit, owner));
    let diagnostic =
        Diagnostic::new(Code::DanglingPointer, message).label(unit.span(call), "this pointer is returned");
    let diagnostic = match unit.local_around(owner).map(|local| unit.body[local]) {
        Some(param) if param.kind == LocalKind::Param => {
            diagnostic.label(param.declared, "this is the function's own copy").help(format!(
                "take the caller's place, with `{}: &{}`",
                &unit.parsed.names[param.name],
                unit.model.show(param.ty, &unit.parsed.names)
            ))
        }
        _ => {
            diagnostic.help("return the list or string itself, and call `ptr()` where the pointer is needed")
        }
    };
    unit.traced(call, diagnostic)
}

pub fn changing_method_for_plain_func(
    program: Program,
    taken: &Conformance,
    reason: Option<Span>,
) -> Diagnostic {
    let name = program.name(taken.method);
    let tree = &program.model().symbols.tree;
    let proto = tree[tree[taken.requirement].scope].owner.map_or("the proto", |proto| program.name(proto));
    let diagnostic = Diagnostic::new(
        Code::ChangingMethodForPlainFunc,
        format!("`{name}` is a changing method, but `{proto}` asks for one that is not"),
    )
    .label(taken.span, format!("used as `{proto}` here"))
    .label(program.declaration(taken.requirement), "this is not a `var func`")
    .help(format!("write `var func {name}` in `{proto}`, or keep the method from changing `self`"));
    match reason {
        Some(reason) => diagnostic
            .label(outside_library(program.parsed, reason), format!("`{name}` is changing because of this")),
        None => diagnostic.label(program.declaration(taken.method), "this is changing"),
    }
}

pub fn changing_operator(program: Program, method: SymbolId, reason: Span) -> Diagnostic {
    Diagnostic::new(Code::BadOperator, format!("`{}` must not change `self`", program.name(method)))
        .label(reason, "changed here")
        .label(program.declaration(method), "this is called wherever the type is compared or computed with")
        .help("change a copy: `var result = self`")
}
