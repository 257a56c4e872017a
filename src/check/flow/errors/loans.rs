//! About places that are used while they are lent.

use crate::check::flow::Unit;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::types::body::{ExprId, ExprKind};

use super::{quote, unless_same};

pub fn overlapping_loans(unit: Unit, first: ExprId, second: ExprId, overlap: bool) -> Diagnostic {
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

pub fn lent_place_named(unit: Unit, named: ExprId, lent: ExprId, needed: Option<ExprId>) -> Diagnostic {
    let used = quote(unit, named);
    let message = format!("cannot use {used} while {} is lent", unless_same(quote(unit, lent), &used));
    during_loan(unit, message, (named, unit.span(named), "used here"), lent, needed).help(match needed {
        Some(_) => "use the name, or read what else you need into a `let` before the place is named",
        None => "use the names that are bound to its parts, and read what else you need beforehand; or do without the `&`",
    })
}

pub fn lent_entry_may_move(unit: Unit, changed: ExprId, lent: ExprId, needed: Option<ExprId>) -> Diagnostic {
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

pub fn lent_place_captured(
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

pub fn name_leaves_its_place(unit: Unit, name: ExprId, place: ExprId) -> Diagnostic {
    let moved = quote(unit, name);
    let diagnostic =
        Diagnostic::new(Code::MisplacedName, format!("{moved} can only move to a part of what it names"))
            .label(unit.span(place), format!("this is no part of {moved}"))
            .help("give the other place a name of its own, with `var`");
    unit.traced(place, diagnostic)
}

pub fn name_used_after_move(unit: Unit, used: ExprId, moved_to: ExprId) -> Diagnostic {
    let message = format!("cannot use {} after the name that was matched has moved", quote(unit, used));
    let diagnostic = Diagnostic::new(Code::MisplacedName, message)
        .label(unit.span(used), "used here")
        .label(unit.span(moved_to), "this may have moved it")
        .help("make the move the last thing that uses the pattern's names");
    unit.traced(used, diagnostic)
}

pub fn guard_changes(unit: Unit, changed: ExprId, subject: ExprId) -> Diagnostic {
    let diagnostic = Diagnostic::new(
        Code::GuardChanges,
        format!("a guard cannot change {}, which is being matched", quote(unit, changed)),
    )
    .label(unit.span(changed), "changed here")
    .label(unit.span(subject), "later cases still have to look at this")
    .help("make the change in the body of the case");
    unit.traced(changed, diagnostic)
}

pub fn changed_while_walked(unit: Unit, changed: ExprId, source: ExprId) -> Diagnostic {
    let diagnostic =
        Diagnostic::new(Code::ChangedWhileBorrowed, "a C++ object cannot change while a loop goes over it")
            .label(unit.span(changed), "changed here")
            .label(unit.span(source), "the loop's iterator may then dangle")
            .help("loop over a copy, or make the changes after the loop");
    unit.traced(changed, diagnostic)
}
