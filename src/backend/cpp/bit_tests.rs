//! Finds the tests on both sides of `&&` or `||` that GCC would merge into one test of bits.
//!
//! If they contradict each other, as in `x % 2 == 0 && (x & 1) != 0`, it gives a warning that no option turns off.
//! It merges only tests of a member or of a masked variable, and only while it parses, so a call between the two
//! prevents that. The optimiser still merges them once the call is inlined.

use super::emitter::Emitter;
use crate::mir::{ExprId, ExprKind, StorageOp, TypeKind};
use crate::syntax::operator::BinaryOp;

impl Emitter<'_> {
    pub fn may_contradict(&self, op: BinaryOp, left: ExprId, right: ExprId) -> bool {
        let Some(is_and) = self.junction(op, left) else { return false };
        let (mut earlier, mut later) = (Vec::new(), Vec::new());
        self.tested_bits(right, is_and, &mut later);
        if !later.is_empty() {
            self.tested_bits(left, is_and, &mut earlier);
        }
        later.iter().any(|&a| earlier.iter().any(|&b| self.is_same_to_gcc(a, b)))
    }

    /// For an operator that joins two truths, whether it needs both.
    fn junction(&self, op: BinaryOp, left: ExprId) -> Option<bool> {
        use BinaryOp::*;
        let joins = matches!(op, And | Or | BitAnd | BitOr)
            && matches!(self.program[self.body[left].ty].kind, TypeKind::Bool);
        joins.then_some(matches!(op, And | BitAnd))
    }

    /// Collects the places whose bits may be fixed when `test` gives `outcome`.
    fn tested_bits(&self, test: ExprId, outcome: bool, found: &mut Vec<ExprId>) {
        match self.body[test].kind {
            ExprKind::Not(inner) => self.tested_bits(inner, !outcome, found),
            ExprKind::Binary { op, left, right, .. } if self.junction(op, left).is_some() => {
                self.tested_bits(left, outcome, found);
                self.tested_bits(right, outcome, found);
            }
            ExprKind::Binary { op, left, right, .. } if op.is_comparison() => {
                for (side, other) in [(left, right), (right, left)] {
                    let fixes = match op {
                        _ if self.is_read(other) => continue,
                        _ if matches!(self.program[self.body[side].ty].kind, TypeKind::Bool) => true,
                        BinaryOp::Equal | BinaryOp::NotEqual => (op == BinaryOp::Equal) == outcome,
                        _ => !self.is_inner_bound(other),
                    };
                    self.operand_bits(side, fixes, false, found);
                }
            }
            _ => self.operand_bits(test, true, false, found),
        }
    }

    /// A comparison with a bound next to the end of its type is rewritten as an equality.
    fn is_inner_bound(&self, bound: ExprId) -> bool {
        let int = self.int_type(self.body[bound].ty);
        int.zip(self.whole_value(bound)).is_some_and(|(int, n)| int.min() + 1 < n && n < int.max() - 1)
    }

    fn operand_bits(&self, id: ExprId, fixes: bool, is_masked: bool, found: &mut Vec<ExprId>) {
        let node = &self.body[id];
        let masks = match node.kind {
            _ if matches!(self.program[node.ty].kind, TypeKind::Float(_) | TypeKind::Str) => return,
            ExprKind::Local(_) | ExprKind::Global(_) => return found.extend(is_masked.then_some(id)),
            _ if self.is_read(id) => return found.extend((fixes || is_masked).then_some(id)),
            ExprKind::Binary { op, check, left, right } => match op {
                _ if self.helper_for(op, check, [left, right]).is_some() => return,
                BinaryOp::Remainder if self.whole_value(right).is_some_and(|n| n.abs().count_ones() > 1) => {
                    return;
                }
                _ => !matches!(op, BinaryOp::Add | BinaryOp::Subtract),
            },
            ExprKind::Convert(inner, _) => !self.is_widening(inner, node.ty),
            ExprKind::Negate(..) | ExprKind::Not(_) | ExprKind::Complement(_) => false,
            _ => return,
        };
        self.body.operands_of(id).for_each(|part| self.operand_bits(part, true, is_masked || masks, found));
    }

    fn is_read(&self, id: ExprId) -> bool {
        let kind = self.body[id].kind;
        kind.is_place() || matches!(kind, ExprKind::Tag(_) | ExprKind::Storage(StorageOp::Len, _))
    }

    /// An element is reached by a call, so it is never the same.
    fn is_same_to_gcc(&self, a: ExprId, b: ExprId) -> bool {
        use ExprKind::*;
        match (self.body[a].kind, self.body[b].kind) {
            (Local(_) | Global(_), _) => self.body.same(a, b),
            (Field { base: a, index: i }, Field { base: b, index: j }) => i == j && self.is_same_to_gcc(a, b),
            (Payload { base: a, .. }, Payload { base: b, .. })
            | (Deref { pointer: a, .. }, Deref { pointer: b, .. })
            | (Tag(a), Tag(b)) => self.is_same_to_gcc(a, b),
            (Storage(StorageOp::Len, a), Storage(StorageOp::Len, b)) => {
                self.is_same_to_gcc(self.body[a][0], self.body[b][0])
            }
            _ => false,
        }
    }
}
