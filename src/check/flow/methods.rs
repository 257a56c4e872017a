//! Which methods are changing.
//!
//! A method that calls another on part of `self` is changing if that one is. So each such call is an edge from the
//! callee back to the caller, and "changing" spreads along the edges from the methods that change `self` outright.

use rustc_hash::FxHashMap;

use super::changes::How;
use super::{Program, Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::syntax::Parsed;
use crate::types::body::{ExprKind, LocalKind};
use crate::types::{Checked, Conformance};

/// For each changing method that has a body, a place where it changes `self`.
pub(super) type Reasons = FxHashMap<SymbolId, Span>;

pub(super) fn mark_changing(checked: &mut Checked, parsed: &Parsed) -> Reasons {
    let mut pending = Vec::new();
    let mut callers: FxHashMap<SymbolId, Vec<(SymbolId, Span)>> = FxHashMap::default();
    for unit in (Program { checked, parsed }).units().filter(|unit| unit.is_method(unit.owner)) {
        each_use_of_self(unit, |how, span| match how {
            How::Method(callee) if !unit.model.symbols[callee].mutable => {
                callers.entry(callee).or_default().push((unit.owner, span));
            }
            _ => pending.push((unit.owner, span)),
        });
    }

    let mut reasons = Reasons::default();
    let mut next = 0;
    while let Some(&(method, span)) = pending.get(next) {
        next += 1;
        checked.model.symbols[method].mutable = true;
        reasons.entry(method).or_insert(span);
        pending.extend(callers.remove(&method).into_iter().flatten());
    }
    reasons
}

fn each_use_of_self(unit: Unit, mut found: impl FnMut(How, Span)) {
    let captured = unit.captured_names();
    unit.scan(|part| {
        if let Some(change) = unit.possible_change(part)
            && let Some(whole) = unit.whole(change.place)
            && let ExprKind::Local(local) = unit.body[whole].kind
            && unit.body[local].kind == LocalKind::Receiver
            && !captured.contains_key(&whole)
        {
            found(change.how, unit.span(change.place));
        }
    });
}

/// Only a `var func` may be met by a changing method.
pub(super) fn check_conformances(
    program: Program,
    conformances: &[Conformance],
    reasons: &Reasons,
) -> Vec<Diagnostic> {
    let symbols = &program.model().symbols;
    conformances
        .iter()
        .filter(|taken| symbols[taken.method].mutable && !symbols[taken.requirement].mutable)
        .map(|taken| {
            errors::changing_method_for_plain_func(program, taken, reasons.get(&taken.method).copied())
        })
        .collect()
}
