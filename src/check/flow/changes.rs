//! The ways in which code changes a place.

use rustc_hash::FxHashMap;

use super::Unit;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::types::body::{ExprId, ExprKind, Stmt};
use crate::types::walk::Part;
use crate::types::{Detail, Intrinsic, SymbolKind};

#[derive(Clone, Copy)]
pub(super) struct Change {
    pub place: ExprId,
    pub how: ChangeKind,
    /// The assigned value, the `&` or the call.
    pub by: ExprId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ChangeKind {
    Assigned,
    Lent,
    PointedTo,
    /// By `.ptr()`, which first makes the storage its own.
    Ptr,
    Method(SymbolId),
}

impl<'a> Unit<'a> {
    /// The change that `part` itself makes.
    #[inline]
    pub(super) fn change(self, part: Part<'a>) -> Option<Change> {
        self.possible_change(part).filter(|change| match change.how {
            ChangeKind::Method(method) => self.model.symbols[method].mutable,
            _ => true,
        })
    }

    /// As [`Unit::change`], supposing that every method is changing.
    #[inline]
    pub(super) fn possible_change(self, part: Part<'a>) -> Option<Change> {
        let (place, how, by) = match part {
            Part::Stmt(&(Stmt::Assign { place, value } | Stmt::Update { place, operand: value, .. })) => {
                (place, ChangeKind::Assigned, value)
            }
            Part::Stmt(&(Stmt::Apply { place, call: by } | Stmt::Redirect { name: place, place: by })) => {
                (place, ChangeKind::Assigned, by)
            }
            Part::Stmt(_) => return None,
            Part::Expr(expr) => match self.body[expr].kind {
                ExprKind::Lend(place) => (place, ChangeKind::Lent, expr),
                ExprKind::AddressOf(place) => (place, ChangeKind::PointedTo, expr),
                ExprKind::Call { callee, args } if self.is_method(self.body[callee].symbol) => {
                    let method = self.body[callee].symbol;
                    let is_ptr = self.model.signature(method).intrinsic == Some(Intrinsic::Ptr);
                    (
                        *self.body[args].first()?,
                        if is_ptr { ChangeKind::Ptr } else { ChangeKind::Method(method) },
                        expr,
                    )
                }
                _ => return None,
            },
        };
        Some(Change { place, how, by })
    }

    fn is_method(self, function: SymbolId) -> bool {
        let data = &self.model.symbols[function];
        matches!(
            (data.kind, &data.detail),
            (SymbolKind::Method | SymbolKind::Requirement, Detail::Function(_))
        )
    }

    /// The expressions that name a captured copy of a local, each with the head of its function literal.
    pub(super) fn captured_names(self) -> FxHashMap<ExprId, Span> {
        let mut names = FxHashMap::default();
        for (_, closure) in self.body.closures.iter().filter(|(_, closure)| !closure.captures.is_empty()) {
            self.body.walk_block(&closure.body, &mut |part| {
                let Part::Expr(expr) = part else { return true };
                if let ExprKind::Local(local) = &self.body[expr].kind
                    && closure.captures.binary_search(local).is_ok()
                {
                    names.insert(expr, closure.span);
                }
                !matches!(self.body[expr].kind, ExprKind::Closure(_))
            });
        }
        names
    }
}
