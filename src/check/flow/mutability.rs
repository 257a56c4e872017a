//! Whether what is assigned, lent or given to a changing method may change.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::changes::{Change, How};
use super::methods::Reasons;
use super::place::Step;
use super::walk::Part;
use super::{Program, Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::types::body::{ExprId, ExprKind, LocalKind, Stmt};
use crate::types::{SymbolKind, Type};

/// Why something cannot change.
#[derive(Clone, Copy)]
pub(super) enum Obstacle {
    Let(SymbolId),
    Bound(SymbolId),
    Constant(SymbolId),
    /// With the head of the function literal.
    Captured(ExprId, Span),
    StringByte,
    Slice,
    Temporary,
}

pub(super) struct Mutability<'a> {
    reasons: &'a Reasons,
    captured: FxHashMap<ExprId, Span>,
    /// The constants, by where each use of their names ends. Only messages need it, as their values are folded in.
    constants: OnceCell<FxHashMap<u32, SymbolId>>,
}

impl<'a> Mutability<'a> {
    pub fn new(reasons: &'a Reasons) -> Self {
        Mutability { reasons, captured: FxHashMap::default(), constants: OnceCell::new() }
    }

    pub fn enter(&mut self, unit: Unit) {
        self.captured = unit.captured_names();
    }

    #[inline]
    pub fn check<'u>(&self, unit: Unit<'u>, part: Part<'u>, found: &mut Vec<Diagnostic>) {
        let refused = match part {
            Part::Stmt(&Stmt::Eval(call)) => self.lost_change(unit, call),
            Part::Stmt(&Stmt::Return(Some(call))) if unit.body[call].ty == Type::VOID => {
                self.lost_change(unit, call)
            }
            _ => {
                unit.change(part).and_then(|change| match (change.how, self.obstacle(unit, change.place)?) {
                    (How::Method(_), Obstacle::Slice | Obstacle::Temporary) => None,
                    (_, obstacle) => Some((change, obstacle)),
                })
            }
        };
        if let Some((change, obstacle)) = refused {
            let reason = match change.how {
                How::Method(method) => self.reasons.get(&method).copied(),
                _ => None,
            };
            found.push(errors::unchangeable(unit, change, obstacle, reason));
        }
    }

    /// A changing method may have a temporary only if its result is used, which that of `call` is not.
    fn lost_change(&self, unit: Unit, call: ExprId) -> Option<(Change, Obstacle)> {
        let change = unit.change(Part::Expr(call))?;
        let obstacle = self.obstacle(unit, change.place)?;
        matches!(obstacle, Obstacle::Slice | Obstacle::Temporary).then_some((change, obstacle))
    }

    fn obstacle(&self, unit: Unit, place: ExprId) -> Option<Obstacle> {
        if matches!(unit.step(place), Some((base, Step::Element)) if unit.body[base].ty == Type::STR) {
            return Some(Obstacle::StringByte);
        }
        let whole = unit.whole(place)?;
        let expr = &unit.body[whole];
        match expr.kind {
            ExprKind::Local(local) => match (self.captured.get(&whole), unit.body[local].kind) {
                (Some(&literal), _) => Some(Obstacle::Captured(whole, literal)),
                (_, LocalKind::Let) => unit.body[local].symbol.map(|symbol| fixed_variable(unit, symbol)),
                (_, LocalKind::Bound) => unit.body[local].symbol.map(Obstacle::Bound),
                _ => None,
            },
            ExprKind::Global(global) => {
                let data = &unit.model.symbols[global];
                (!data.mutable && data.kind != SymbolKind::Invalid).then(|| fixed_variable(unit, global))
            }
            ExprKind::Error(_) => None,
            _ if unit.model.types.has_error(expr.ty) => None,
            ExprKind::Slice { .. } => Some(Obstacle::Slice),
            ExprKind::Call { .. } | ExprKind::CallValue { .. } | ExprKind::Binary(..) => {
                Some(Obstacle::Temporary)
            }
            _ => Some(
                self.constant_at(unit.program, expr.span).map_or(Obstacle::Temporary, Obstacle::Constant),
            ),
        }
    }

    fn constant_at(&self, program: Program, span: Span) -> Option<SymbolId> {
        let is_path = |text: &str| text.chars().all(|c| c == '.' || unicode_ident::is_xid_continue(c));
        if span == Span::NONE || !is_path(program.parsed.sources.text(span)) {
            return None;
        }
        let index = || {
            let uses = program.parsed.ast.idents.iter().zip(&program.checked.meanings);
            uses.filter_map(|((_, ident), &meaning)| Some((ident.span.end, meaning?)))
                .filter(|&(_, symbol)| program.model().symbols[symbol].kind == SymbolKind::Constant)
                .collect()
        };
        self.constants.get_or_init(index).get(&span.end).copied()
    }
}

fn fixed_variable(unit: Unit, symbol: SymbolId) -> Obstacle {
    match unit.model.symbols[symbol].kind {
        SymbolKind::Constant => Obstacle::Constant(symbol),
        _ => Obstacle::Let(symbol),
    }
}
