//! Loop versioning: makes the checks of all iterations of a loop at once, before it.
//! If they pass, a copy without them runs instead.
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
mod formulas;
mod guard;
mod shape;
mod sums;

use super::Context;
use super::invariant::Hoister;
use super::timeline::{LoopRange, Timeline};
use crate::mir::*;
use bounds::Analysis;
pub use formulas::{Formulas, is_formula};
use shape::ShortLoops;

/// A guard adds two levels of braces, and clang allows only so many.
const DEEPEST: usize = 32;

pub fn version_loops(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let is_wanted = |kind| match kind {
        ExprKind::Index { check, .. } | ExprKind::Convert(_, check) => check == Check::Checked,
        ExprKind::Binary { check: Check::Checked, left, right, .. } => {
            matches!(
                (body[left].kind, body[right].kind),
                (ExprKind::Local(_), ExprKind::Int(_) | ExprKind::Convert(..))
            )
        }
        _ => context.facts.formulas.called_by(kind).is_some(),
    };
    if !body.exprs.iter().any(|(_, node)| is_wanted(node.kind)) {
        return false;
    }
    let (mut block, nodes) = (std::mem::take(&mut body.block), body.exprs.len());
    Walk { context, body, timeline, loops: timeline.loops.iter(), short_loops: ShortLoops::default() }
        .block(&mut block, 0);
    body.block = block;
    body.exprs.len() > nodes
}

struct Walk<'a> {
    context: &'a Context<'a>,
    body: &'a mut Body,
    timeline: &'a Timeline,
    /// Those of the loops to come.
    loops: std::slice::Iter<'a, LoopRange>,
    short_loops: ShortLoops,
}

impl Walk<'_> {
    fn block(&mut self, block: &mut Block, depth: usize) {
        for stmt in block {
            let StmtKind::Loop(repeat) = &mut stmt.kind else {
                stmt.kind.for_each_block_mut(|inner| self.block(inner, depth + 1));
                continue;
            };
            self.block(&mut repeat.setup, depth + 1);
            let range = *self.loops.next().expect("the timeline has each loop");
            [&mut repeat.body, &mut repeat.step].into_iter().for_each(|part| self.block(part, depth + 1));
            if depth < DEEPEST
                && let Some(forked) = self.fork(repeat, range, stmt.site)
            {
                stmt.kind = StmtKind::Block(forked);
            }
        }
    }

    /// The setup of the loop, and then the choice between its two copies.
    fn fork(&mut self, repeat: &mut Loop, range: LoopRange, site: Site) -> Option<Block> {
        let mut hoister = Hoister::after_setup(self.context, self.body, self.timeline, range);
        let counting = hoister.counting(repeat)?;
        if let Some(short) = hoister.as_short(repeat, counting) {
            self.short_loops.insert(repeat.label, short);
            return None;
        }
        hoister.is_light(repeat, &self.short_loops).then_some(())?;
        let mut inlined = self.context.facts.formulas.inline(hoister.body, repeat);
        let mut found = Analysis::of(&hoister, repeat, counting, &self.short_loops);
        if !inlined.is_empty()
            && !found.as_ref().is_some_and(|(_, needless)| inlined.has_no_check_but(hoister.body, needless))
        {
            inlined.undo(hoister.body);
            found = Analysis::of(&hoister, repeat, counting, &self.short_loops);
        }
        let (guard, needless) = found?;
        let condition = guard.condition(&mut hoister, site);

        let mut block = std::mem::take(&mut repeat.setup);
        inlined.toggle(self.body);
        let checked = self.body.duplicate_iterations(repeat);
        inlined.toggle(self.body);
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
