//! Which methods are changing.
//!
//! A method that calls another on part of `self` is changing if that one is. So each such call is an edge from the
//! callee back to the caller, and "changing" spreads along the edges from the methods that change `self` outright.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Program, errors};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::types::{Bound, Checked, Conformance, SymbolKind, Use};

/// For each changing method that has a body, a place where it changes `self`.
pub(super) type Reasons = FxHashMap<SymbolId, Span>;

pub(super) fn mark_changing(Checked { model, bodies, .. }: &mut Checked) -> Reasons {
    let mut pending = Vec::new();
    let mut callers: FxHashMap<SymbolId, Vec<(SymbolId, Span)>> = FxHashMap::default();
    for (owner, body) in bodies.iter().filter_map(|(owner, body)| Some((owner, body.as_deref()?))) {
        if model.symbols[owner].kind != SymbolKind::Method {
            continue;
        }
        model.symbols[owner].mutable = false;
        for &(used, place) in &body.summary.uses {
            match used {
                Use::ChangeSelf(Some(callee)) if bodies[callee].is_some() => {
                    callers.entry(callee).or_default().push((owner, body[place].span));
                }
                Use::ChangeSelf(callee) if callee.is_none_or(|callee| model.symbols[callee].mutable) => {
                    pending.push((owner, body[place].span));
                }
                _ => {}
            }
        }
    }

    let mut reasons = Reasons::default();
    let mut next = 0;
    while let Some(&(method, span)) = pending.get(next) {
        next += 1;
        model.symbols[method].mutable = true;
        reasons.entry(method).or_insert(span);
        pending.extend(callers.remove(&method).into_iter().flatten());
    }
    reasons
}

/// Only a `var func` may be met by a changing method.
pub(super) fn check_conformances<'a>(
    program: Program,
    conformances: impl Iterator<Item = &'a Conformance>,
    reasons: &Reasons,
) -> Vec<Diagnostic> {
    let symbols = &program.model().symbols;
    let mut seen = FxHashSet::default();
    conformances
        .filter(|taken| symbols[taken.method].mutable && !symbols[taken.requirement].mutable)
        .filter(|taken| seen.insert((taken.method, taken.requirement)))
        .map(|taken| {
            errors::changing_method_for_plain_func(program, taken, reasons.get(&taken.method).copied())
        })
        .collect()
}

/// An operator leaves its operands as they are, and so does the `hash` that goes with an `==`.
pub(super) fn check_operators(program: Program, reasons: &Reasons) -> Vec<Diagnostic> {
    let model = program.model();
    let must_not_change = |method: SymbolId| {
        let signature = model.signature(method);
        let hash = || model.own_comparison(signature.receiver?, Bound::Hash);
        signature.operator.is_some() || hash().is_some_and(|hash| hash.symbol == method)
    };
    let mut changing = Vec::from_iter(reasons.iter().filter(|&(&method, _)| must_not_change(method)));
    changing.sort_unstable();
    changing
        .into_iter()
        .map(|(&method, &reason)| errors::changing_operator(program, method, reason))
        .collect()
}
