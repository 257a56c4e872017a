//! Which variables a pointer may reach, and so any call may change.

use super::Bodies;
use crate::source::Arena;
use crate::syntax::Module;
use crate::types::body::{Body, ExprId, ExprKind, LocalId, LocalKind};
use crate::types::{Intrinsic, Model, Type};

/// What the user's code does with pointers. Most programs do nothing, and pay nothing.
#[derive(Clone, Copy, Default)]
pub(super) struct Pointers {
    /// So a `&` parameter may be a place that a pointer reaches too.
    pub used: bool,
    /// A pointer is taken to something that was lent, so any variable that is lent may be reached later.
    reach_loans: bool,
}

impl Pointers {
    pub fn survey(model: &Model, modules: &Arena<Module>, bodies: &Bodies) -> Pointers {
        let mut pointers = Pointers::default();
        for (symbol, body) in bodies.iter() {
            let Some(body) = body
                .as_deref()
                .filter(|body| body.uses_pointers && !modules[model.symbols[symbol].module].built_in)
            else {
                continue;
            };
            pointers.used = true;
            for (_, expr) in body.exprs.iter() {
                pointers.reach_loans |= pointee(model, body, expr.kind)
                    .and_then(|place| root(model, body, place))
                    .is_some_and(|local| matches!(body[local].kind, LocalKind::Place | LocalKind::Receiver));
            }
        }
        pointers
    }

    /// For each local of `body`, whether a pointer may reach it. It is empty if none can be reached.
    pub fn escaping(self, model: &Model, body: &Body, in_library: bool) -> Vec<bool> {
        let mut escaping = Vec::new();
        if !(self.used || in_library) {
            return escaping;
        }
        for (_, expr) in body.exprs.iter() {
            let lent = || loan(model, body, expr.kind).filter(|_| self.reach_loans && !in_library);
            let place = pointee(model, body, expr.kind).or_else(lent);
            if let Some(local) = place.and_then(|place| root(model, body, place)) {
                escaping.resize(body.locals.len(), false);
                escaping[local.index()] = true;
            }
        }
        escaping
    }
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

fn loan(model: &Model, body: &Body, kind: ExprKind) -> Option<ExprId> {
    match kind {
        ExprKind::Lend(place) => Some(place),
        ExprKind::Call { callee, args } if model.symbols[body[callee].symbol].mutable => Some(body[args][0]),
        _ => None,
    }
}

pub(super) fn is_through_pointer(model: &Model, body: &Body, kind: ExprKind) -> bool {
    match kind {
        ExprKind::Deref(_) => true,
        ExprKind::Index { base, .. } => matches!(model.types.get(body[base].ty), Type::Pointer(_)),
        _ => false,
    }
}

/// What a place is part of: a variable, a pointer's target, or some value.
pub(super) fn whole(model: &Model, body: &Body, mut place: ExprId) -> ExprKind {
    loop {
        place = match body[place].kind {
            kind if is_through_pointer(model, body, kind) => return kind,
            ExprKind::Field { base, .. }
            | ExprKind::Index { base, .. }
            | ExprKind::Entry { map: base, .. }
            | ExprKind::Lend(base) => base,
            kind => return kind,
        }
    }
}

fn root(model: &Model, body: &Body, place: ExprId) -> Option<LocalId> {
    match whole(model, body, place) {
        ExprKind::Local(local) => Some(local),
        _ => None,
    }
}
