//! Declares the names that patterns bind.

use super::SymbolTreeFactory;
use crate::source::Run;
use crate::symbols::NodeId;
use crate::syntax::ast::{ExprKind, IdentId, PatternId, PatternKind};

impl SymbolTreeFactory<'_> {
    pub(super) fn pattern(&mut self, pattern: PatternId) {
        self.part(pattern, false);
    }

    /// A name in an alternative that `repeats` an earlier one's is the same symbol.
    fn part(&mut self, pattern: PatternId, repeats: bool) {
        let parts = match self.ast[pattern].kind {
            PatternKind::Error | PatternKind::Rest(None) => return,
            PatternKind::Name(name) => {
                let ExprKind::Name(ident) = self.ast[name].kind else { return };
                match self.tree.lookup(self.scope, self.ast[ident].name) {
                    Some(symbol) if self.node(symbol).compares_in_pattern(self.parsed, self.ast) => {
                        self.meanings[ident.index()] = Some(symbol);
                    }
                    _ => self.bind(ident, repeats),
                }
                return;
            }
            PatternKind::New(ident) => return self.bind(ident, repeats),
            PatternKind::Value(value) => return self.expr(value),
            PatternKind::Range { start, end, .. } => return self.each([Some(start), Some(end)]),
            PatternKind::Labelled { pattern, .. } | PatternKind::Rest(Some(pattern)) => {
                return self.part(pattern, repeats);
            }
            PatternKind::Alternatives(all) => {
                return self.ast[all].iter().enumerate().for_each(|(at, &one)| self.part(one, at > 0));
            }
            PatternKind::Variant { owner, payload, .. } => {
                self.each([owner]);
                payload.unwrap_or(Run::EMPTY)
            }
            PatternKind::Struct { ty, fields } => {
                self.expr(ty);
                fields
            }
            PatternKind::Tuple(parts) | PatternKind::List(parts) => parts,
        };
        self.ast[parts].iter().for_each(|&part| self.part(part, repeats));
    }

    fn bind(&mut self, ident: IdentId, repeats: bool) {
        match self.tree.lookup_in(self.scope, self.ast[ident].name).filter(|_| repeats) {
            Some(earlier) => self.meanings[ident.index()] = Some(earlier),
            None => drop(self.declare(ident, NodeId::Bound(ident))),
        }
    }
}
