//! C++ may assume that a loop without effects ends. Crow may not, so a loop gets a barrier unless it plainly makes
//! progress.

use rustc_hash::FxHashSet;

use super::emitter::Emitter;
use crate::mir::{Check, ExprId, ExprKind, LocalId, Loop, Passing, Sink, Stmt, StmtKind, Ty};
use crate::syntax::operator::BinaryOp;

/// Each costs a walk through the loop, so only so many are tried.
const MOST_COUNTERS: usize = 2;

impl Emitter<'_> {
    pub fn barrier(&mut self) {
        self.line("");
        self.runtime("keep_looping");
        self.put("();");
    }

    /// Whether each turn prints, or steps a counter that nothing else in the loop changes.
    pub fn makes_progress(&self, repeated: &Loop) -> bool {
        // A `continue` may skip any statement of the body.
        let body = if self.frame.continues.contains_key(&repeated.label) { &[][..] } else { &repeated.body };
        let every_turn = || repeated.step.iter().chain(body);
        let is_sole_change = |counter: LocalId| {
            repeated.condition.is_some()
                && !self.frame.lent.get_or_init(|| self.lent_locals()).contains(&counter)
                && self.changes(&repeated.step, counter) + self.changes(&repeated.body, counter) == 1
        };
        every_turn()
            .any(|statement| matches!(statement.kind, StmtKind::Write(Sink::Output | Sink::Errors, _)))
            || every_turn()
                .filter_map(|statement| self.counter(statement))
                .take(MOST_COUNTERS)
                .any(is_sole_change)
    }

    /// The `i` of `i = i + 1`.
    fn counter(&self, statement: &Stmt) -> Option<LocalId> {
        let StmtKind::Assign { place, value } = statement.kind else { return None };
        let ExprKind::Local(local) = self.body[place].kind else { return None };
        let ExprKind::Binary { op: BinaryOp::Add | BinaryOp::Subtract, check, left, right } =
            self.body[value].kind
        else {
            return None;
        };
        let moves = matches!(self.body[right].kind, ExprKind::Int(bits) if bits.unsigned() != 0);
        let is_own = !self.body[local].escapes && self.body[local].passing == Passing::Value;
        (moves && is_own && check != Check::Wrapping && self.names_local(left, local)).then_some(local)
    }

    /// How many statements in `block` may change `local`.
    fn changes(&self, block: &[Stmt], local: LocalId) -> usize {
        let in_statement = |statement: &Stmt| -> usize {
            match &statement.kind {
                StmtKind::Assign { place, .. } => self.names_local(*place, local).into(),
                StmtKind::Let(alias, place) => {
                    (self.body[*alias].passing == Passing::Place && self.names_local(*place, local)).into()
                }
                StmtKind::Block(inner) | StmtKind::Labelled(_, inner) => self.changes(inner, local),
                StmtKind::If { branches, otherwise } => branches
                    .iter()
                    .map(|(_, inner)| inner)
                    .chain([otherwise])
                    .map(|inner| self.changes(inner, local))
                    .sum(),
                StmtKind::Switch(switch) => switch
                    .cases
                    .iter()
                    .map(|(_, inner)| inner)
                    .chain([&switch.otherwise])
                    .map(|inner| self.changes(inner, local))
                    .sum(),
                StmtKind::Loop(inner) => [&inner.setup, &inner.step, &inner.body]
                    .map(|part| self.changes(part, local))
                    .iter()
                    .sum(),
                _ => 0,
            }
        };
        block.iter().map(in_statement).sum()
    }

    /// The locals that any call in the function may change.
    fn lent_locals(&self) -> FxHashSet<LocalId> {
        let mut lent = FxHashSet::default();
        let mut lend = |args: &[ExprId], passings: &mut dyn Iterator<Item = (Ty, Passing)>| {
            for (&arg, param) in args.iter().zip(passings) {
                if let (ExprKind::Local(local), (_, Passing::Place)) = (self.body[arg].kind, param) {
                    lent.insert(local);
                }
            }
        };
        for (_, node) in self.body.exprs.iter() {
            match node.kind {
                ExprKind::Call { callee, args } => {
                    lend(&self.body[args], &mut self.program[callee].param_types())
                }
                ExprKind::CallCode { code, args } => lend(
                    &self.body[args],
                    &mut self.program.signature(self.body[code].ty).params.iter().copied(),
                ),
                _ => {}
            }
        }
        lent
    }

    fn names_local(&self, expr: ExprId, local: LocalId) -> bool {
        matches!(self.body[expr].kind, ExprKind::Local(named) if named == local)
    }
}
