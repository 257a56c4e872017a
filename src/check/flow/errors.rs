//! The wording of every diagnostic of these checks.

use super::calls::{Calls, Node};
use super::changes::{Change, How};
use super::exclusivity::{GlobalLoan, Hold};
use super::instances::{Blame, DEEPEST_ARGUMENT, Excess, MOST_PARTS};
use super::mutability::Obstacle;
use super::{Program, Unit, outside_library};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Name, Span};
use crate::symbols::SymbolId;
use crate::syntax::Parsed;
use crate::types::body::{ExprId, ExprKind, LocalKind, Match, Unpack};
use crate::types::{Conformance, SymbolKind, Type, TypeId};

/// A longer chain of calls is shown by its two ends.
const MOST_STEPS_LABELLED: usize = 20;

/// The text of `expr` in backticks, or `this` if it is long.
pub(super) fn quote(unit: Unit, expr: ExprId) -> String {
    let text =
        Some(unit.span(expr)).filter(|&span| span != Span::NONE).map(|span| unit.parsed.sources.text(span));
    text.filter(|text| text.len() <= 40 && !text.contains('\n'))
        .map_or("this".to_owned(), |text| format!("`{text}`"))
}

fn unless_same(quoted: String, just_said: &str) -> String {
    if quoted == just_said { "it".to_owned() } else { quoted }
}

pub(super) fn unchangeable(
    unit: Unit,
    change: Change,
    obstacle: Obstacle,
    reason: Option<Span>,
) -> Diagnostic {
    let place = quote(unit, change.place);
    let (attempt, label) = match change.how {
        How::Assigned => (format!("cannot assign to {place}"), "assigned here".to_owned()),
        // C++ needs no `&` for a receiver.
        How::Lent if unit.span(change.by) == unit.span(change.place) => {
            (format!("cannot change {place}"), "C++ does not take this as `const`".to_owned())
        }
        How::Lent => (format!("cannot lend {place}"), "`&` lets this be changed".to_owned()),
        How::PointedTo | How::Ptr => {
            (format!("cannot point to {place}"), "a pointer lets this be changed".to_owned())
        }
        How::Method(method) => {
            let name = unit.name(method);
            (format!("cannot call the changing method `{name}` on {place}"), format!("`{name}` changes this"))
        }
    };
    let error = |code, why: &str| {
        Diagnostic::new(code, format!("{attempt}: {why}")).label(unit.span(change.place), &label)
    };
    let mut diagnostic = explain_obstacle(unit, change, obstacle, error);
    if let (How::Method(method), Some(reason)) = (change.how, reason) {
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
            "copy it with `var {0} = {0}`; or, to change an element or payload where it is, loop over or match `&place`",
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
        Obstacle::Temporary if matches!(change.how, How::Method(_)) => {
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

pub(super) fn dangling_pointer(unit: Unit, call: ExprId, owner: ExprId) -> Diagnostic {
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

pub(super) fn changing_method_for_plain_func(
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

pub(super) fn overlapping_loans(unit: Unit, first: ExprId, second: ExprId, overlap: bool) -> Diagnostic {
    let (one, other) = (quote(unit, first), quote(unit, second));
    let is_element = |expr: ExprId| matches!(unit.body[expr].kind, ExprKind::Index { .. });
    let why =
        if overlap { "they may overlap" } else { "looking one up may insert a key, which moves the other" };
    let help = match is_element(first) && is_element(second) {
        true => {
            "all indices count as equal: pass the list and the indices, as `xs.swap(i, j)` does; or take one out with `var first = replace(&xs[i], …)`, which copies nothing, and put it back afterwards"
        }
        false => {
            "take one out with `var first = replace(&place, …)`, which copies nothing, lend that, and put it back afterwards"
        }
    };
    let diagnostic =
        Diagnostic::new(Code::OverlappingLoans, format!("cannot lend {one} and {other} to one call: {why}"))
            .label(unit.span(second), "lent again here")
            .label(unit.span(first), "first lent here")
            .help(help);
    unit.traced(second, diagnostic)
}

/// The loan of a named place lasts until it is last `needed`.
fn during_loan(
    unit: Unit,
    message: String,
    cause: (ExprId, Span, &str),
    lent: ExprId,
    needed: Option<ExprId>,
) -> Diagnostic {
    let diagnostic = Diagnostic::new(Code::LentPlaceNamed, message).label(cause.1, cause.2);
    let diagnostic = match needed {
        Some(needed) if unit.span(needed) < cause.1 => diagnostic
            .label(unit.span(lent), "lent here")
            .label(unit.span(needed), "this still needs it afterwards: in a later round, as deferred code, or as the place that changes last"),
        Some(needed) => diagnostic.label(unit.span(lent), "lent here").label(unit.span(needed), "and still needed here"),
        None => diagnostic.label(unit.span(lent), "lent here, until the end of the body"),
    };
    unit.traced(lent, unit.traced(cause.0, diagnostic))
}

pub(super) fn lent_place_named(
    unit: Unit,
    named: ExprId,
    lent: ExprId,
    needed: Option<ExprId>,
) -> Diagnostic {
    let used = quote(unit, named);
    let message = format!("cannot use {used} while {} is lent", unless_same(quote(unit, lent), &used));
    during_loan(unit, message, (named, unit.span(named), "used here"), lent, needed).help(match needed {
        Some(_) => "use the name, or read what else you need into a `let` before the place is named",
        None => "use the names that are bound to its parts, and read what else you need beforehand; or do without the `&`",
    })
}

pub(super) fn lent_entry_may_move(
    unit: Unit,
    changed: ExprId,
    lent: ExprId,
    needed: Option<ExprId>,
) -> Diagnostic {
    let message = format!("cannot change {} while {} is lent", quote(unit, changed), quote(unit, lent));
    during_loan(
        unit,
        message,
        (changed, unit.span(changed), "this may insert a key, which moves every entry"),
        lent,
        needed,
    )
    .help("change the map afterwards")
}

pub(super) fn lent_place_captured(
    unit: Unit,
    literal: ExprId,
    head: Span,
    lent: ExprId,
    needed: Option<ExprId>,
) -> Diagnostic {
    let message = format!("cannot capture the variable that holds {} while that is lent", quote(unit, lent));
    during_loan(unit, message, (literal, head, "this copies the whole variable"), lent, needed)
        .help("put the part that the function needs in a `let`, and use that")
}

pub(super) fn name_leaves_its_place(unit: Unit, name: ExprId, place: ExprId) -> Diagnostic {
    let moved = quote(unit, name);
    let diagnostic =
        Diagnostic::new(Code::MisplacedName, format!("{moved} can only move to a part of what it names"))
            .label(unit.span(place), format!("this is no part of {moved}"))
            .help("give the other place a name of its own, with `var`");
    unit.traced(place, diagnostic)
}

pub(super) fn name_used_after_move(unit: Unit, used: ExprId, moved_to: ExprId) -> Diagnostic {
    let message = format!("cannot use {} after the name that was matched has moved", quote(unit, used));
    let diagnostic = Diagnostic::new(Code::MisplacedName, message)
        .label(unit.span(used), "used here")
        .label(unit.span(moved_to), "this may have moved it")
        .help("make the move the last thing that uses the pattern's names");
    unit.traced(used, diagnostic)
}

pub(super) fn changing_operator(program: Program, method: SymbolId, reason: Span) -> Diagnostic {
    Diagnostic::new(Code::BadOperator, format!("`{}` must not change `self`", program.name(method)))
        .label(reason, "changed here")
        .label(program.declaration(method), "this is called wherever the type is compared or computed with")
        .help("change a copy: `var result = self`")
}

pub(super) fn guard_changes(unit: Unit, changed: ExprId, subject: ExprId) -> Diagnostic {
    let diagnostic = Diagnostic::new(
        Code::GuardChanges,
        format!("a guard cannot change {}, which is being matched", quote(unit, changed)),
    )
    .label(unit.span(changed), "changed here")
    .label(unit.span(subject), "later cases still have to look at this")
    .help("make the change in the body of the case");
    unit.traced(changed, diagnostic)
}

/// `path` leads from what the loan's call may call to the use of the global.
pub(super) fn global_in_use(calls: &Calls, loan: &GlobalLoan, path: &[Node]) -> Option<Diagnostic> {
    let unit = calls.program.unit(loan.owner)?;
    let name = calls.program.name(loan.global);
    let (place, call) = (unit.span(loan.place), unit.span(loan.call));
    let reaches = format!("this {}", describe(calls.program, *path.first()?));
    let diagnostic = match loan.hold {
        Hold::LentTo => Diagnostic::new(
            Code::LentGlobalUsed,
            format!("cannot lend the global `{name}` to a call that may use it"),
        )
        .label(place, format!("lent to a call that {}", describe(calls.program, path[0])))
        .help("copy it into a `var`, lend that, and assign it back afterwards"),
        Hold::LentAround => Diagnostic::new(
            Code::LentGlobalUsed,
            format!("this call may use the global `{name}` while it is lent"),
        )
        .label(call, reaches)
        .label(place, "lent here")
        .help("make the call afterwards, or do without the `&`"),
        Hold::Borrowed => Diagnostic::new(
            Code::ChangedWhileBorrowed,
            format!("this may change the global `{name}` while it is borrowed"),
        )
        .label(call, reaches)
        .label(place, "borrowed here: a resource is not copied")
        .help("move the value into a local first, with `replace` or `take`"),
        Hold::Updated => Diagnostic::new(
            Code::LentGlobalUsed,
            format!("this may change the global `{name}` while a part of it is being updated"),
        )
        .label(call, reaches)
        .help("keep the operator, `==` or `hash` from changing the global"),
        Hold::Matched => Diagnostic::new(
            Code::GuardChanges,
            format!("this guard may change the global `{name}`, which is being matched"),
        )
        .label(call, reaches)
        .label(place, "later cases still have to look at this")
        .help("match a copy that is kept in a `let`"),
    };
    Some(unit.traced(loan.call, label_path(diagnostic, calls, path)))
}

/// `cycle` starts and ends with the body of `first`.
pub(super) fn initialiser_cycle(calls: &Calls, first: SymbolId, cycle: &[Node]) -> Diagnostic {
    let program = calls.program;
    let names: Vec<&str> = (cycle.iter())
        .filter_map(|node| match node {
            Node::Code(code) => Some(program.name(code.symbol)),
            Node::Literal(..) => Some("a function literal"),
            _ => None,
        })
        .collect();
    let help = match program.model().symbols[first].kind {
        SymbolKind::Global => {
            "declare one of the globals as a `var` without an initialiser, and assign it in `main`"
        }
        _ => "write one of the values out",
    };
    let message = format!("the value of `{}` depends on itself: {}", program.name(first), names.join(" -> "));
    let diagnostic = Diagnostic::new(Code::InitialiserCycle, message)
        .label(program.declaration(first), "the cycle starts here");
    label_path(diagnostic, calls, cycle).help(help)
}

pub(super) fn label_path(diagnostic: Diagnostic, calls: &Calls, path: &[Node]) -> Diagnostic {
    let program = calls.program;
    let mut steps = calls.along(path);
    steps.retain(|&(_, span)| outside_library(program.parsed, span) != Span::NONE);
    if steps.len() > MOST_STEPS_LABELLED {
        steps.drain(MOST_STEPS_LABELLED / 2..steps.len() - MOST_STEPS_LABELLED / 2);
    }
    steps.into_iter().fold(diagnostic, |diagnostic, (node, span)| {
        diagnostic.label(span, format!("this {}", describe(program, node)))
    })
}

/// What an expression does that leads to `node`.
pub(super) fn describe(program: Program, node: Node) -> String {
    match node {
        Node::Code(code) if program.model().symbols[code.symbol].kind == SymbolKind::Field => {
            format!("uses the default of `{}`", program.name(code.symbol))
        }
        Node::Code(code) => format!("may run `{}`", program.name(code.symbol)),
        Node::Literal(..) => "may run a function literal".to_owned(),
        Node::Values(ty) => format!("may run any function value of type `{}`", program.show(ty)),
        Node::Dispatch(proto, method) => format!(
            "may run `{}` of any type that is used as `{}`",
            program.name(method),
            program.show(proto)
        ),
        Node::Print(ty) => format!("may print a `{}`, through `to_str`", program.show(ty)),
        Node::Compare(ty, _) => format!("may compare a `{}`", program.show(ty)),
        Node::Drop(ty) => format!("may drop a `{}`", program.show(ty)),
        Node::Zero(ty) => format!("uses the defaults of `{}`", program.show(ty)),
        Node::Global(global) => format!("uses `{}`", program.name(global)),
        Node::Change(global) => format!("changes `{}`", program.name(global)),
    }
}

pub(super) fn missing_case(unit: Unit, matching: &Match, value: &str) -> Diagnostic {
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

pub(super) fn pattern_may_not_fit(unit: Unit, unpack: &Unpack, value: &str) -> Diagnostic {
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

pub(super) fn match_too_complex(unit: Unit, subject: ExprId) -> Diagnostic {
    let diagnostic = Diagnostic::new(
        Code::MatchTooComplex,
        "this `match` is too complex to tell whether it covers every value",
    )
    .label(unit.span(subject), "its cases combine in too many ways")
    .help("add `case _ { … }`, or split it into several matches");
    unit.traced(subject, diagnostic)
}

fn blamed(program: Program, blame: Blame, diagnostic: Diagnostic) -> Diagnostic {
    let diagnostic = diagnostic.label(blame.span(program), "needed for this");
    match blame {
        Blame::Expr(owner, expr) => {
            program.unit(owner).into_iter().fold(diagnostic, |diagnostic, unit| unit.traced(expr, diagnostic))
        }
        Blame::Declaration(_) => diagnostic,
    }
}

pub(super) fn runaway_generic(program: Program, excess: Excess, blame: Blame) -> Diagnostic {
    let (generic, problem) = match excess {
        Excess::Depth(generic) => {
            (generic, format!("has type arguments that nest past the limit of {DEEPEST_ARGUMENT}"))
        }
        Excess::Parts(generic) => {
            (generic, format!("has type arguments past the limit of {MOST_PARTS} parts"))
        }
        Excess::Count(generic) => {
            (generic, "is past the limit on how much code generics may expand to".to_owned())
        }
    };
    let diagnostic = Diagnostic::new(
        Code::RunawayGeneric,
        format!("an instance of `{}` {problem}", program.name(generic)),
    );
    blamed(program, blame, diagnostic).label(program.declaration(generic), "declared here").help(
        "each set of type arguments makes a copy of a generic, so it cannot use itself with ever larger ones",
    )
}

pub(super) fn instance_too_large(program: Program, ty: TypeId, blame: Blame) -> Diagnostic {
    let message = format!("`{}` takes 1 GiB or more, which is past the limit", program.show(ty));
    blamed(program, blame, Diagnostic::new(Code::InstanceTooLarge, message))
        .help("use a list, which is kept on the heap")
}

pub(super) fn changed_while_walked(unit: Unit, changed: ExprId, source: ExprId) -> Diagnostic {
    let diagnostic =
        Diagnostic::new(Code::ChangedWhileBorrowed, "a C++ object cannot change while a loop goes over it")
            .label(unit.span(changed), "changed here")
            .label(unit.span(source), "the loop's iterator may then dangle")
            .help("loop over a copy, or make the changes after the loop");
    unit.traced(changed, diagnostic)
}
