//! Whether what is assigned, lent or given to a changing method may change.

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_ident::is_xid_continue;

use super::changes::{Change, ChangeKind};
use super::methods::Reasons;
use super::place::Step;
use super::{Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::source::{Name, Span};
use crate::symbols::{Symbol, SymbolId};
use crate::types::body::{ExprId, ExprKind, LocalKind, Stmt};
use crate::types::walk::Part;
use crate::types::{SymbolKind, Type};

/// Why something cannot change.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    /// These three have the name, and where it is declared.
    Let(Name, Span),
    Bound(Name, Span),
    Constant(Name, Span),
    /// With the head of the function literal.
    Captured(ExprId, Span),
    StringByte,
    Slice,
    Temporary,
}

pub(super) struct Mutability<'a> {
    reasons: &'a Reasons,
    captured: FxHashMap<ExprId, Span>,
}

impl<'a> Mutability<'a> {
    pub fn new(unit: Unit, reasons: &'a Reasons) -> Self {
        Mutability { reasons, captured: unit.captured_names() }
    }

    /// Leaves out a resource that is a receiver, since it is not yet known whether the method takes it.
    #[inline]
    pub fn check<'u>(&self, unit: Unit<'u>, part: Part<'u>, found: &mut Vec<Diagnostic>) {
        if let Some(refused) =
            self.refused(unit, part).filter(|&(change, _)| !receives_resource(unit, change))
        {
            found.push(self.explain(unit, refused));
        }
    }

    /// A receiver that is `taken` need not be a variable.
    pub fn check_resource_receivers(
        &self,
        unit: Unit,
        taken: &FxHashSet<ExprId>,
        found: &mut Vec<Diagnostic>,
    ) {
        let is_kept = |change: Change| receives_resource(unit, change) && !taken.contains(&change.place);
        unit.body.scan(|part| {
            let refused = self.refused(unit, part).filter(|&(change, _)| is_kept(change));
            found.extend(refused.map(|refused| self.explain(unit, refused)));
        });
    }

    #[inline]
    fn refused<'u>(&self, unit: Unit<'u>, part: Part<'u>) -> Option<(Change, Obstacle)> {
        match part {
            Part::Stmt(&Stmt::Eval(call)) => self.lost_change(unit, call),
            Part::Stmt(&(Stmt::Return(Some(call)) | Stmt::Yield(call)))
                if unit.body[call].ty == Type::VOID =>
            {
                self.lost_change(unit, call)
            }
            _ => {
                unit.change(part).and_then(|change| match (change.how, self.obstacle(unit, change.place)?) {
                    (ChangeKind::Method(_) | ChangeKind::Ptr, Obstacle::Slice | Obstacle::Temporary) => None,
                    // A local can take storage of its own, so C changes nothing else.
                    (ChangeKind::Ptr, Obstacle::Let(..)) if unit.global_around(change.place).is_none() => {
                        None
                    }
                    (_, obstacle) => Some((change, obstacle)),
                })
            }
        }
    }

    fn explain(&self, unit: Unit, (change, obstacle): (Change, Obstacle)) -> Diagnostic {
        let reason = match change.how {
            ChangeKind::Method(method) => self.reasons.get(&method).copied(),
            _ => None,
        };
        errors::unchangeable(unit, change, obstacle, reason)
    }

    /// A changing method may have a temporary only if its result is used, which that of `call` is not.
    fn lost_change(&self, unit: Unit, call: ExprId) -> Option<(Change, Obstacle)> {
        let change = unit.change(Part::Expr(call))?;
        let obstacle = self.obstacle(unit, change.place)?;
        matches!(obstacle, Obstacle::Slice | Obstacle::Temporary).then_some((change, obstacle))
    }

    pub fn obstacle(&self, unit: Unit, place: ExprId) -> Option<Obstacle> {
        if matches!(unit.step(place), Some((base, Step::Element)) if unit.body[base].ty == Type::STR) {
            return Some(Obstacle::StringByte);
        }
        let whole = unit.whole(place)?;
        let expr = &unit.body[whole];
        match expr.kind {
            ExprKind::Local(local) => match (self.captured.get(&whole), unit.body[local].kind) {
                (Some(&literal), _) => Some(Obstacle::Captured(whole, literal)),
                _ if unit.body[local].declared == Span::NONE => None,
                (_, LocalKind::Let) => Some(Obstacle::Let(unit.body[local].name, unit.body[local].declared)),
                (_, LocalKind::Bound) => {
                    Some(Obstacle::Bound(unit.body[local].name, unit.body[local].declared))
                }
                _ => None,
            },
            ExprKind::Global(global) => {
                let data = &unit.model.symbols[global];
                (!data.mutable && data.kind != SymbolKind::Invalid).then(|| fixed_variable(unit, global))
            }
            ExprKind::Error(_) => None,
            _ if unit.model.types.has_error(expr.ty) => None,
            ExprKind::Slice { .. } => Some(Obstacle::Slice),
            ExprKind::Call { .. }
            | ExprKind::CallValue { .. }
            | ExprKind::Cpp { .. }
            | ExprKind::Binary(..)
            | ExprKind::Choice(_) => Some(Obstacle::Temporary),
            _ => {
                let is_path =
                    || unit.parsed.sources.text(expr.span).chars().all(|c| c == '.' || is_xid_continue(c));
                let named = unit.body.constants.iter().find(|&&(end, _)| end == expr.span.end && is_path());
                Some(named.map_or(Obstacle::Temporary, |&(_, constant)| fixed_variable(unit, constant)))
            }
        }
    }
}

fn receives_resource(unit: Unit, change: Change) -> bool {
    matches!(change.how, ChangeKind::Method(_)) && unit.model.is_resource(unit.body[change.place].ty)
}

fn fixed_variable(unit: Unit, symbol: SymbolId) -> Obstacle {
    let Symbol { name, span, .. } = unit.model.symbols.tree[symbol];
    match unit.model.symbols[symbol].kind {
        SymbolKind::Constant => Obstacle::Constant(name, span),
        _ => Obstacle::Let(name, span),
    }
}
