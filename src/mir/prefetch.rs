//! Asks memory for the functions that a pass is about to visit.

use std::slice::from_ref;

use super::{FunctionId, Program, Stmt, StmtKind};
use crate::source::prefetch;

/// How many statements of a block, or branches of an `if`, are looked at.
const MOST: usize = 32;

impl Program {
    /// To be called for each function that a pass visits, with the `later` ones in its order. What a function points
    /// to can be found only once it has arrived, so each comes in over four calls: the function itself, its tables and
    /// outermost block, the heads of the blocks in that, and their statements.
    pub fn prefetch(&self, later: impl IntoIterator<Item = FunctionId>) {
        let functions = later.into_iter().filter_map(|id| self.functions.get(id));
        for (distance, function) in (1..=4).zip(functions) {
            let body = &function.body;
            match distance {
                1 | 2 => prefetch_inner_blocks(&body.block, distance == 1),
                3 => {
                    body.locals.prefetch();
                    body.exprs.prefetch();
                    prefetch(&body.block);
                }
                _ => prefetch(from_ref(function)),
            }
        }
    }

    /// As [`Self::prefetch`], for a pass that goes by ids.
    pub fn prefetch_after(&self, id: FunctionId) {
        self.prefetch((id.index() + 1..self.functions.len()).map(FunctionId::new));
    }
}

fn prefetch_inner_blocks(block: &[Stmt], heads_are_here: bool) {
    for stmt in block.iter().take(MOST) {
        match &stmt.kind {
            StmtKind::If { branches, .. } if heads_are_here => {
                branches.iter().take(MOST).for_each(|(_, block)| prefetch(block))
            }
            StmtKind::If { branches, otherwise } => {
                prefetch(branches);
                prefetch(otherwise);
            }
            StmtKind::Loop(repeat) if heads_are_here => prefetch(&repeat.body),
            StmtKind::Loop(repeat) => prefetch(from_ref(&**repeat)),
            _ => {}
        }
    }
}
