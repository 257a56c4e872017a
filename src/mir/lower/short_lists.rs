//! A short list that is only ever indexed, such as the one in `loop d in [-1, 1]`, becomes an array and needs no heap.

use super::Builder;
use crate::mir::{
    Body, ExprId, ExprKind, LocalId, Passing, Stmt, StmtKind, StorageOp, TypeKind, for_each_statement,
};
use crate::types::Bits;

/// Each call of a recursive function has its own.
const MOST_BYTES: u64 = 128;

impl Builder<'_> {
    pub(super) fn keep_short_lists_on_the_stack(&self, body: &mut Body) {
        let mut lengths = Vec::new();
        for_each_statement(&body.block, &mut |Stmt { kind, .. }| {
            if let StmtKind::Let(local, value) = *kind
                && let Some(length) = self.short_length(body, local, value)
            {
                lengths.resize(body.locals.len(), None);
                lengths[local.index()] = Some((value, length));
            }
        });
        if lengths.is_empty() {
            return;
        }
        let mut uses = Vec::new();
        for_each_statement(&body.block, &mut |stmt| {
            stmt.kind.for_each_expr(|&expr| find_uses(body, expr, &mut lengths, &mut uses));
        });
        for (index, &found) in lengths.iter().enumerate() {
            let Some((value, length)) = found else { continue };
            let array = self.array_for(body[value].ty, length);
            (body.locals[LocalId::new(index)].ty, body.exprs[value].ty) = (array, array);
        }
        for (node, local) in uses {
            let Some((_, length)) = lengths[local.index()] else { continue };
            match body[node].kind {
                ExprKind::Index { base, .. } => {
                    (body.exprs[base].kind, body.exprs[base].ty) = (ExprKind::Local(local), body[local].ty)
                }
                _ => body.exprs[node].kind = ExprKind::Int(Bits::from_int(length.into())),
            }
        }
    }

    /// The length of the list that a local starts with, if that is known, and the list is small and owns nothing more.
    fn short_length(&self, body: &Body, local: LocalId, value: ExprId) -> Option<u64> {
        let length = match body[value].kind {
            ExprKind::Aggregate(elements) => elements.len() as u64,
            ExprKind::Storage(StorageOp::Repeat, operands) => {
                let ExprKind::Int(count) = body[body[operands][1]].kind else { return None };
                count.unsigned()
            }
            _ => return None,
        };
        let TypeKind::List(element) = self.program[body[value].ty].kind else { return None };
        let (element, local) = (&self.program[element], body[local]);
        let is_short = (1..=MOST_BYTES).contains(&element.size.saturating_mul(length));
        (is_short && !element.owns && local.passing == Passing::Value && !local.escapes).then_some(length)
    }
}

/// Lists each node that indexes or measures a candidate, and strikes out a candidate that is used in any other way.
fn find_uses<T>(body: &Body, expr: ExprId, candidates: &mut [Option<T>], uses: &mut Vec<(ExprId, LocalId)>) {
    let mut operands = body.operands_of(expr).peekable();
    match body[expr].kind {
        ExprKind::Local(local) => candidates[local.index()] = None,
        ExprKind::Index { .. } | ExprKind::Storage(StorageOp::Len, _)
            if let Some(&sequence) = operands.peek()
                && let ExprKind::Local(local) = body[body.bare(sequence)].kind =>
        {
            uses.extend(candidates[local.index()].is_some().then_some((expr, local)));
            operands.next();
        }
        _ => {}
    }
    operands.for_each(|operand| find_uses(body, operand, candidates, uses));
}
