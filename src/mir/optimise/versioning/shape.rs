//! Which loops suit a guard, and how to copy one.

use rustc_hash::FxHashMap;

use crate::mir::optimise::induction::Counter;
use crate::mir::optimise::invariant::Hoister;
use crate::mir::optimise::timeline::Access;
use crate::mir::*;
use crate::syntax::operator::BinaryOp;

/// In a longer loop the checks matter less, and the copy costs more.
const MOST_POINTS: usize = 80;
const MOST_NODES: usize = 300;
const FEWEST_ROUNDS: i128 = 8;

/// A loop of too few iterations for a guard of its own. That of the loop around it can cover them.
#[derive(Clone, Copy)]
pub struct ShortLoop {
    pub counter: LocalId,
    pub low: i128,
    pub high: i128,
}

pub type ShortLoops = FxHashMap<Label, ShortLoop>;

/// A loop that goes on while `counter` is short of `end`, and moves it only at the end of an iteration.
#[derive(Clone, Copy)]
pub struct Counting {
    pub counter: Counter,
    /// Its value before the first iteration, if that is a constant.
    pub start: Option<ExprId>,
    pub end: ExprId,
    pub is_inclusive: bool,
}

impl Hoister<'_> {
    pub(super) fn counting(&self, repeat: &Loop) -> Option<Counting> {
        use BinaryOp::*;
        let (body, timeline) = (&*self.body, self.timeline);
        let counter @ Counter { local, place, step, .. } =
            body.counter(repeat.step.last().or(repeat.body.last())?)?;
        let ExprKind::Binary { op: test, left: tested, right: end, .. } = body[repeat.condition?].kind else {
            return None;
        };
        let (life, ty) = (timeline.locals[local.index()], self.context.int(body[local].ty)?);
        let tested = match body[tested].kind {
            ExprKind::Convert(narrow, _) if self.context.int(body[tested].ty)?.holds_all(ty) => narrow,
            _ => tested,
        };
        let is_other = |change: &Access| change.expr != Some(place);
        let counts =
            matches!((step.goes_up, test), (true, Less | LessEqual) | (false, Greater | GreaterEqual))
                && body.same(place, tested)
                && !timeline.any_change(life.home, self.iterations(), is_other);
        let declaration = timeline.point(life.declared);
        let start = declaration.value.filter(|&value| {
            matches!(body[value].kind, ExprKind::Int(_))
                && declaration.within == self.range.outer
                && !timeline.any_change(life.home, life.declared..self.range.head, |_| true)
        });
        let is_inclusive = matches!(test, LessEqual | GreaterEqual);
        counts.then_some(Counting { counter, start, end, is_inclusive })
    }

    /// The counter and its values, if those are a few constants.
    pub(super) fn as_short(&self, repeat: &Loop, counting: Counting) -> Option<ShortLoop> {
        let constant = |expr| self.body.constant(expr);
        // Declared anywhere else, it would have other values outside the loop.
        let Counter { local: counter, step, .. } = counting.counter;
        repeat.setup.iter().find(|stmt| matches!(stmt.kind, StmtKind::Let(local, _) if local == counter))?;
        let (start, end, short) =
            (constant(counting.start?)?, constant(counting.end)?, i128::from(!counting.is_inclusive));
        let (low, high) = if step.goes_up { (start, end - short) } else { (end + short, start) };
        (constant(step.stride)? > 0 && high - low < FEWEST_ROUNDS).then_some(ShortLoop { counter, low, high })
    }

    /// Whether it is short, makes no storage, prints nothing, and has only short loops inside.
    pub(super) fn is_light(&self, repeat: &Loop, short_loops: &ShortLoops) -> bool {
        use StmtKind::*;
        let (body, mut nodes) = (&*self.body, 0);
        let mut is_heavy = |Stmt { kind, .. }: &Stmt| {
            let mut is_heavy = match kind {
                Loop(inner) => !short_loops.contains_key(&inner.label),
                Block(_)
                | If { .. }
                | Switch(_)
                | Let(..)
                | Assign { .. }
                | Eval(_)
                | Break(_)
                | Continue(_)
                | Return(_) => false,
                _ => true,
            };
            kind.for_each_expr(|&expr| {
                is_heavy |= body.any_node(expr, &mut |node| {
                    nodes += 1;
                    let is_made = !body[node].kind.is_place() && !matches!(body[node].kind, ExprKind::Str(_));
                    nodes > MOST_NODES || self.context.owns(body[node].ty) && is_made
                });
            });
            is_heavy
        };
        self.iterations().len() <= MOST_POINTS
            && !any_statement(&repeat.body, &mut is_heavy)
            && !any_statement(&repeat.step, &mut is_heavy)
    }
}

impl Body {
    /// A copy of a light loop that has no setup, with nodes and locals of its own.
    pub(super) fn duplicate_iterations(&mut self, repeat: &Loop) -> Loop {
        let (mut copy, first, mut renamed) = (repeat.clone(), self.exprs.len(), Vec::new());
        copy.condition = copy.condition.map(|condition| self.duplicate(condition));
        self.duplicate_parts(&mut copy.body, &mut renamed);
        self.duplicate_parts(&mut copy.step, &mut renamed);
        for node in (first..self.exprs.len()).map(ExprId::new) {
            if let ExprKind::Local(local) = self[node].kind
                && let Some(&(_, new)) = renamed.iter().find(|&&(old, _)| old == local)
            {
                self.set(node, ExprKind::Local(new));
            }
        }
        copy
    }

    fn duplicate_parts(&mut self, block: &mut Block, renamed: &mut Vec<(LocalId, LocalId)>) {
        for stmt in block {
            stmt.id = self.stmts.make(StmtKind::Unreachable, stmt.site).id;
            let kind = &mut stmt.kind;
            if let StmtKind::Let(local, _) = kind {
                let new = self.locals.alloc(self[*local]);
                renamed.push((std::mem::replace(local, new), new));
            }
            kind.for_each_expr_mut(|expr| *expr = self.duplicate(*expr));
            kind.for_each_block_mut(|inner| self.duplicate_parts(inner, renamed));
        }
    }
}
