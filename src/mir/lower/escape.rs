//! Which variables of a body a pointer may reach, so that their reads must keep their order with any call.

use crate::source::Arena;
use crate::syntax::Module;
use crate::types::body::{Body, ExprId, ExprKind};
use crate::types::{Intrinsic, Model};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exposure {
    #[default]
    Hidden,
    /// To code that might keep a pointer to it. Only the optimiser knows whether that does.
    Lent,
    AddressTaken,
}

/// For each local of `body`. It is empty if all are hidden.
pub(super) fn exposures(
    model: &Model,
    modules: &Arena<Module>,
    body: &Body,
    in_library: bool,
) -> Vec<Exposure> {
    let mut exposures = Vec::new();
    for (_, expr) in body.exprs.iter() {
        let lent = || loan(model, modules, body, expr.kind).filter(|_| !in_library);
        let pointed = pointee(model, body, expr.kind).map(|place| (place, Exposure::AddressTaken));
        if let Some((place, exposure)) = pointed.or_else(|| Some((lent()?, Exposure::Lent)))
            && let Some(local) = body.local_around(model, place)
        {
            exposures.resize(body.locals.len(), Exposure::Hidden);
            exposures[local.index()] = exposures[local.index()].max(exposure);
        }
    }
    exposures
}

/// The place to which this takes a pointer.
fn pointee(model: &Model, body: &Body, kind: ExprKind) -> Option<ExprId> {
    match kind {
        ExprKind::AddressOf(place) => Some(place),
        ExprKind::Call { callee, args }
            if model.signature(body[callee].symbol).intrinsic == Some(Intrinsic::Ptr) =>
        {
            Some(body[args][0])
        }
        _ => None,
    }
}

/// The place that this lends, unless to a method of the library, which keeps no pointer.
fn loan(model: &Model, modules: &Arena<Module>, body: &Body, kind: ExprKind) -> Option<ExprId> {
    match kind {
        ExprKind::Lend(place) => Some(place),
        ExprKind::Call { callee, args } => {
            let method = &model.symbols[body[callee].symbol];
            (method.mutable && !modules[method.module].built_in).then(|| body[args][0])
        }
        _ => None,
    }
}
