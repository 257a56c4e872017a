//! Drops the run-time checks that cannot fail.
//!
//! One walk forwards keeps a range for each number, and a few other numbers that it does not exceed:
//!
//! ```text
//! let n = xs.len()              // n is the very value of the length
//! loop var i = 1; i < n; i++ {  // the loop only raises i, so 1 <= i; here i <= n - 1, so `i++` is safe
//!   xs[i - 1] = xs[i]           // 0 <= i - 1 < i < len, so all three are safe
//! }
//! ```
//!
//! Nothing is iterated. Where paths meet, all is forgotten about what they wrote, except the way that it went.

mod condition;
mod expression;
mod facts;
mod interval;
mod variables;
mod writes;

use super::Context;
use crate::mir::place::{Place, Root};
use crate::mir::*;
use crate::source::Arena;
use crate::syntax::operator::BinaryOp;
use facts::{Facts, Order};
pub use interval::Interval;
use variables::Variables;
use writes::Write;

/// Without `handles_storage`, only a statement can change a variable.
pub fn drop_checks(context: &Context, body: &mut Body, handles_storage: bool, scratch: &mut Scratch) {
    scratch.facts.clear();
    scratch.writes.clear();
    scratch.variables.reset(body.locals.len());
    scratch.homes.clear();
    scratch.homes.extend(body.locals.iter().map(|(id, _)| Place::whole(Root::Local(id))));
    let mut block = std::mem::take(&mut body.block);
    Prover { context, measures: &context.facts.measures.0, body, handles_storage, scratch }.block(&mut block);
    body.block = block;
}

/// The tables and buffers that serve one function after another.
#[derive(Default)]
pub struct Scratch {
    facts: Facts,
    variables: Variables,
    /// By local, what it names.
    homes: Vec<Place>,
    /// All that the code so far has written.
    writes: Vec<Write>,
    /// Of the conditions that are being followed.
    outcomes: Vec<condition::Outcome>,
    /// What the checks of this statement show. Its operands run in any order, so that is true only after it.
    passed: Vec<Order>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Measure {
    Integer,
    Length,
    /// Nothing that can change, like the length of an array.
    Fixed,
}

/// By type: what kind of number goes with it, and the range of that.
pub struct Measures(Vec<(Measure, Interval)>);

impl Measures {
    pub fn new(types: &Arena<TypeDef>) -> Measures {
        let measure = |(_, def): (Ty, &TypeDef)| match def.kind {
            TypeKind::Int(int) => (Measure::Integer, Interval::of(int)),
            TypeKind::Char => (Measure::Integer, Interval::new(0, 255)),
            TypeKind::Bool => (Measure::Fixed, Interval::new(0, 1)),
            TypeKind::Str | TypeKind::List(_) => (Measure::Length, Interval::LENGTH),
            TypeKind::Array(_, length) => (Measure::Fixed, Interval::point(length.into())),
            _ => (Measure::Fixed, Interval::ANY),
        };
        Measures(types.iter().map(measure).collect())
    }

    pub fn range_of(&self, ty: Ty) -> Interval {
        self.0[ty.index()].1
    }
}

struct Prover<'a> {
    context: &'a Context<'a>,
    measures: &'a [(Measure, Interval)],
    body: &'a mut Body,
    handles_storage: bool,
    scratch: &'a mut Scratch,
}

#[derive(Clone, Copy)]
struct Mark {
    facts: usize,
    variables: usize,
    writes: usize,
}

impl Prover<'_> {
    fn range_of(&self, ty: Ty) -> Interval {
        self.measures[ty.index()].1
    }

    fn is_integer(&self, ty: Ty) -> bool {
        self.measures[ty.index()].0 == Measure::Integer
    }

    fn is_tracked(&self, ty: Ty) -> bool {
        self.measures[ty.index()].0 != Measure::Fixed
    }

    fn mark(&self) -> Mark {
        let Scratch { facts, variables, writes, .. } = &*self.scratch;
        Mark { facts: facts.mark(), variables: variables.mark(), writes: writes.len() }
    }

    /// Goes back to what was known at the mark, and gives the writes since then.
    fn rewind(&mut self, mark: Mark) -> std::ops::Range<usize> {
        self.scratch.facts.undo_to(mark.facts);
        self.scratch.variables.undo_to(mark.variables);
        mark.writes..self.scratch.writes.len()
    }

    /// Runs code that may be left at any point.
    fn detour(&mut self, block: &mut Block) {
        let mark = self.mark();
        self.block(block);
        let writes = self.rewind(mark);
        self.forget(writes);
    }

    fn learn_from_checks(&mut self) {
        self.scratch.passed.iter().for_each(|&order| self.scratch.facts.assume(order));
        self.scratch.passed.clear();
    }

    /// Tells whether control may reach its end.
    fn block(&mut self, block: &mut Block) -> bool {
        block.iter_mut().for_each(|stmt| self.statement(&mut stmt.kind));
        !block.last().is_some_and(|last| last.kind.leaves())
    }

    fn statement(&mut self, stmt: &mut StmtKind) {
        match stmt {
            &mut StmtKind::Let(local, value) => {
                let number = self.evaluate(value);
                self.lister().note_home(local, value);
                let own = Place::whole(Root::Local(local));
                if self.scratch.homes[local.index()] == own
                    && let Some(variable) = self.variable_named(local)
                {
                    self.store(variable, number);
                }
            }
            &mut StmtKind::Assign { place, value } => {
                let number = self.evaluate(value);
                self.learn_from_checks();
                self.pass_over(place);
                match self.variable_at(place) {
                    // No other variable overlaps one, so there is nothing else to forget.
                    Some(variable) => {
                        self.lister().note_store(stmt);
                        self.store(variable, number);
                    }
                    None => self.finish_store(stmt),
                }
            }
            StmtKind::Block(block) => _ = self.block(block),
            StmtKind::Labelled(_, block) => self.detour(block),
            StmtKind::If { branches, otherwise } => {
                self.choice(
                    branches.iter_mut().map(|(condition, block)| (Some(*condition), block)),
                    otherwise,
                );
            }
            StmtKind::Switch(switch) => {
                self.pass_over(switch.value);
                self.learn_from_checks();
                self.choice(switch.cases.iter_mut().map(|(_, block)| (None, block)), &mut switch.otherwise);
            }
            StmtKind::Loop(repeat) => self.repeat(repeat),
            _ => {
                stmt.for_each_expr(|&expr| self.pass_over(expr));
                self.finish_store(stmt);
            }
        }
        self.learn_from_checks();
    }

    fn finish_store(&mut self, stmt: &StmtKind) {
        let first = self.scratch.writes.len();
        self.lister().note_store(stmt);
        self.forget(first..self.scratch.writes.len());
    }

    /// Evaluates a condition, and gives the index of its first outcome.
    fn condition(&mut self, condition: Option<ExprId>) -> usize {
        let first = self.scratch.outcomes.len();
        condition.into_iter().for_each(|condition| self.test(condition));
        self.learn_from_checks();
        first
    }

    fn choice<'b>(
        &mut self,
        branches: impl Iterator<Item = (Option<ExprId>, &'b mut Block)>,
        otherwise: &mut Block,
    ) {
        // Until a branch comes back, what follows is reached only by failing every condition so far.
        let mut fork = None;
        for (condition, block) in branches {
            let outcomes = self.condition(condition);
            let mark = self.mark();
            self.assume(outcomes, true);
            if self.block(block) {
                fork.get_or_insert(mark);
            }
            self.rewind(mark);
            self.assume(outcomes, false);
            self.scratch.outcomes.truncate(outcomes);
        }
        self.block(otherwise);
        if let Some(fork) = fork {
            let writes = self.rewind(fork);
            self.forget(writes);
        }
    }

    /// The step of `first..=last` begins `if i == last { break }`, which matters only if the step could overflow.
    fn drop_last_iteration_test(&mut self, repeat: &mut Loop) {
        if let [Stmt { kind: StmtKind::If { branches, otherwise }, .. }, next] = &repeat.step[..]
            && let ([(is_last, leave)], []) = (&branches[..], &otherwise[..])
            && matches!(leave[..], [Stmt { kind: StmtKind::Break(label), .. }] if label == repeat.label)
            && let ExprKind::Binary { op: BinaryOp::Equal, left: counter, right: last, .. } =
                self.body[*is_last].kind
            && let Some(ExprKind::Binary { op, left, right, .. }) =
                repeat.condition.map(|condition| self.body[condition].kind)
            && let Some(next) = self.body.counter(next)
            && self.body[next.next].kind.check() == Some(Check::Safe)
            && op == if next.step.goes_up { BinaryOp::LessEqual } else { BinaryOp::GreaterEqual }
            && self.body.constant(next.step.stride) == Some(1)
            && self.body.same(next.place, counter)
            && self.body.same(left, counter)
            && self.body.same(right, last)
            && let whole = self.range_of(self.body[last].ty)
            && !self.evaluate(last).range.holds(if next.step.goes_up { whole.high } else { whole.low })
        {
            repeat.step.remove(0);
        }
    }

    fn repeat(&mut self, repeat: &mut Loop) {
        self.block(&mut repeat.setup);
        let first = self.scratch.writes.len();
        repeat.condition.into_iter().for_each(|condition| self.lister().list_writes_within(condition));
        self.lister().list_writes(&repeat.body);
        self.lister().list_writes(&repeat.step);
        repeat.makes_progress |= self.makes_progress(repeat, &self.scratch.writes[first..]);
        self.forget(first..self.scratch.writes.len());
        self.scratch.writes.truncate(first);

        let head = self.mark();
        let outcomes = self.condition(repeat.condition);
        self.assume(outcomes, true);
        self.scratch.outcomes.truncate(outcomes);
        self.detour(&mut repeat.body);
        self.drop_last_iteration_test(repeat);
        self.block(&mut repeat.step);
        // The variables stand for their values at the start of the last iteration, which may have changed them.
        let writes = self.rewind(head);
        self.forget(writes);
    }
}
