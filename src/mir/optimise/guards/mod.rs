//! Makes the checks of all rounds of a loop at once, before it. If they pass, a copy without them runs instead.
//!
//! ```text
//! loop j in 0..n {               if 0 <= at && n <= len(xs) && at + n <= len(ys) && is_unique(xs) {
//!   if ys[at + j] > 0 {            loop j in 0..n { if ys[at + j] > 0 { xs[j] = 0 } }
//!     unique(xs)[j] = 0          } else {
//!   }                              the loop as it was
//! }                              }
//! ```
//!
//! The guard itself cannot panic. If it fails, the checked loop panics at the right moment, or else runs to its end.

mod bounds;
mod guard;
mod shape;

use super::Context;
use super::invariant::Lifter;
use super::timeline::{Lap, Timeline};
use crate::mir::*;
use bounds::Analysis;
use shape::Briefs;

/// A guard adds two levels of braces, and clang allows only so many.
const DEEPEST: usize = 32;

pub fn guard_loops(context: &Context, body: &mut Body, timeline: &Timeline) -> bool {
    if timeline.loops.is_empty() || !body.has_checked_index() {
        return false;
    }
    let (mut block, nodes) = (std::mem::take(&mut body.block), body.exprs.len());
    Walk { context, body, timeline, laps: timeline.loops.iter(), briefs: Briefs::default() }
        .block(&mut block, 0);
    body.block = block;
    body.exprs.len() > nodes
}

struct Walk<'a> {
    context: &'a Context<'a>,
    body: &'a mut Body,
    timeline: &'a Timeline,
    /// Those of the loops to come.
    laps: std::slice::Iter<'a, Lap>,
    briefs: Briefs,
}

impl Walk<'_> {
    fn block(&mut self, block: &mut Block, depth: usize) {
        for stmt in block {
            let StmtKind::Loop(repeat) = &mut stmt.kind else {
                stmt.kind.for_each_block_mut(|inner| self.block(inner, depth + 1));
                continue;
            };
            self.block(&mut repeat.setup, depth + 1);
            let lap = *self.laps.next().expect("the timeline has each loop");
            [&mut repeat.body, &mut repeat.step].into_iter().for_each(|part| self.block(part, depth + 1));
            if depth < DEEPEST
                && let Some(forked) = self.fork(repeat, lap, stmt.site)
            {
                stmt.kind = StmtKind::Block(forked);
            }
        }
    }

    /// The setup of the loop, and then the choice between its two copies.
    fn fork(&mut self, repeat: &mut Loop, lap: Lap, site: Site) -> Option<Block> {
        let mut lifter = Lifter::after_setup(self.context, self.body, self.timeline, lap);
        let counting = lifter.counting(repeat)?;
        if let Some(brief) = lifter.as_brief(repeat, counting) {
            self.briefs.insert(repeat.label, brief);
            return None;
        }
        lifter.is_light(repeat, &self.briefs).then_some(())?;
        let (guard, needless) = Analysis::of(&lifter, repeat, counting, &self.briefs)?;
        let condition = guard.condition(&mut lifter, site);

        let mut block = std::mem::take(&mut repeat.setup);
        let checked = self.body.duplicate_rounds(repeat);
        for node in needless {
            match self.body[node].kind {
                ExprKind::Unique(_) => self.body.unwrap(node, self.body.bare(node)),
                _ => self.body.mark_safe(node),
            }
        }
        let stmts = &mut self.body.stmts;
        let [quick, checked] =
            [repeat.clone(), checked].map(|repeat| vec![stmts.make(StmtKind::Loop(repeat.into()), site)]);
        block.push(stmts.make(StmtKind::If { branches: vec![(condition, quick)], otherwise: checked }, site));
        Some(block)
    }
}
