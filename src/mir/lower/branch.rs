//! `if`, and the chain of tests that both it and `match` become.
//!
//! A test may need statements before it, which must run only if the earlier tests have failed. The plain way is to
//! nest it in an `else`. But C++ compilers bear neither deep nesting nor thousands of `else if`s, so a long chain
//! becomes separate `if`s that leave a labelled block, and one that is already deep sets a flag.

use std::mem;

use super::Lowering;
use super::place::Access;
use super::stmt::diverges;
use crate::mir::{Block, ExprId, ExprKind, Label, LocalId, Passing, Stmt, StmtKind};
use crate::syntax::operator::BinaryOp;
use crate::types::body::{self as checked, Branch, Condition};

const LONGEST_CHAIN: usize = 100;
const MOST_NESTED_ELSES: usize = 2;

/// One link of a chain.
pub(super) struct Arm {
    /// What it declares is visible in the later arms.
    pub prelude: Block,
    /// Without one the arm is always taken.
    pub test: Option<ExprId>,
    pub body: Block,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn when(&mut self, condition: ExprId, write: impl FnOnce(&mut Self)) {
        let branches = vec![(self.noted(condition), self.block(write))];
        self.emit(StmtKind::If { branches, otherwise: Vec::new() });
    }

    pub(super) fn if_statement(&mut self, branches: &'a [Branch], otherwise: &'a [checked::Stmt]) {
        self.site = self.site_of(branches[0].conditions[0].tested());
        self.draft.held += i32::from(!branches[0].setup.is_empty());
        let plain = branches
            .iter()
            .take_while(|branch| matches!(&branch.conditions[..], [only] if !self.is_moved(only.tested())))
            .count();
        let (branches, later) = branches.split_at(plain);
        if branches.is_empty() {
            return self.with_several_conditions(later, otherwise);
        }
        let mut arms = Vec::with_capacity(branches.len());
        for branch in branches {
            let (prelude, (test, bindings)) = self.capture(|this| {
                branch.setup.iter().for_each(|stmt| this.statement(stmt));
                this.condition(&branch.conditions[0])
            });
            // The library asks about its type parameters, and an instance needs only the branch that it can take.
            let test =
                match test.filter(|_| self.source.keeps_site && prelude.is_empty()).map(|it| self.kind(it)) {
                    Some(ExprKind::Int(answer)) if answer.unsigned() == 0 => continue,
                    Some(ExprKind::Int(_)) => None,
                    _ => test,
                };
            let body = self.block(|this| {
                this.draft.out.extend(bindings);
                this.statements(&branch.body);
            });
            arms.push(Arm { prelude, test, body });
        }
        let otherwise = self.block(|this| this.with_several_conditions(later, otherwise));
        self.chain(arms, otherwise);
    }

    /// Each branch is an `if` inside an `if`, and goes on to the next branch unless its body leaves a labelled block.
    fn with_several_conditions(&mut self, branches: &'a [Branch], otherwise: &'a [checked::Stmt]) {
        if branches.is_empty() {
            return self.statements(otherwise);
        }
        let (label, mut is_left) = (self.new_label(), false);
        let block = self.block(|this| {
            for (index, branch) in branches.iter().enumerate() {
                branch.setup.iter().for_each(|stmt| this.statement(stmt));
                let mut taken = Vec::new();
                this.when_all(&branch.conditions, &mut taken, &mut |this| {
                    let start = this.draft.out.len();
                    this.statements(&branch.body);
                    let has_more = index + 1 < branches.len() || !otherwise.is_empty();
                    if has_more && !diverges(&this.draft.out[start..]) {
                        this.emit(StmtKind::Break(label));
                        is_left = true;
                    }
                });
                taken.into_iter().rev().for_each(|operand| this.drop_local(operand));
            }
            this.statements(otherwise);
        });
        self.emit_left(is_left.then_some(label), block);
    }

    fn emit_left(&mut self, label: Option<Label>, block: Block) {
        match (label, &block[..]) {
            (Some(label), _) => self.emit(StmtKind::Labelled(label, block)),
            (None, [Stmt { kind: StmtKind::If { .. }, .. }]) => self.draft.out.extend(block),
            (None, _) => self.emit(StmtKind::Block(block)),
        }
    }

    /// Adds to `taken` the operands that the patterns take.
    fn when_all(
        &mut self,
        conditions: &'a [Condition],
        taken: &mut Vec<LocalId>,
        body: &mut dyn FnMut(&mut Self),
    ) {
        let Some((first, later)) = conditions.split_first() else { return body(self) };
        let (test, bindings) = self.condition(first);
        taken.extend(self.youngest_resource().filter(|_| self.is_moved(first.tested())));
        let rest = self.block(|this| {
            this.draft.out.extend(bindings);
            this.when_all(later, taken, body);
        });
        self.chain(vec![Arm { prelude: Vec::new(), test, body: rest }], Vec::new());
    }

    /// The test of an `if` or `loop`, and the statements that bind its names once it has passed.
    pub(super) fn condition(&mut self, condition: &'a Condition) -> (Option<ExprId>, Block) {
        match *condition {
            Condition::Test(test) => (Some(self.expr(test)), Vec::new()),
            Condition::Case(ref pattern, subject) => {
                let (raw, access) = self.lent_or_read(subject);
                let subject = self.subject(raw, access, false);
                (self.test(pattern, subject.place), self.block(|this| this.bind_names(pattern, subject)))
            }
        }
    }

    /// Lowers what a pattern or a loop looks at.
    pub(super) fn lent_or_read(&mut self, expr: checked::ExprId) -> (ExprId, Access) {
        match self.source.body[expr].kind {
            checked::ExprKind::Lend(place) => (self.place(place, Access::Change), Access::Change),
            _ => (self.expr(expr), Access::Read),
        }
    }

    /// Emits the arms so that the first whose test holds is run.
    pub(super) fn chain(&mut self, mut arms: Vec<Arm>, mut otherwise: Block) {
        if let Some(certain) = arms.iter().position(|arm| arm.test.is_none()) {
            arms.truncate(certain + 1);
            otherwise =
                arms.pop().into_iter().flat_map(|arm| arm.prelude.into_iter().chain(arm.body)).collect();
        }
        let Some(first) = arms.first_mut() else { return self.emit(StmtKind::Block(otherwise)) };
        self.draft.out.append(&mut first.prelude);
        for arm in &arms {
            self.noted(arm.tested());
        }
        let preludes = arms.iter().filter(|arm| !arm.prelude.is_empty()).count();
        let allowed = if self.is_deep() { 0 } else { MOST_NESTED_ELSES };
        if preludes <= allowed && arms.len() <= LONGEST_CHAIN {
            self.nest(arms.into_iter(), otherwise);
        } else if self.is_deep() {
            self.chain_by_flag(arms, otherwise);
        } else {
            self.chain_by_label(arms, otherwise);
        }
    }

    fn nest(&mut self, mut arms: std::vec::IntoIter<Arm>, mut otherwise: Block) {
        let mut branches = Vec::with_capacity(arms.len());
        while let Some(arm) = arms.next() {
            branches.push((arm.tested(), arm.body));
            if let Some(next) = arms.as_mut_slice().first_mut().filter(|next| !next.prelude.is_empty()) {
                let prelude = mem::take(&mut next.prelude);
                otherwise = self.block(|this| {
                    this.draft.out.extend(prelude);
                    this.nest(arms, otherwise);
                });
                break;
            }
        }
        self.emit(StmtKind::If { branches, otherwise });
    }

    fn chain_by_label(&mut self, arms: Vec<Arm>, otherwise: Block) {
        let label = self.new_label();
        let mut is_left = false;
        let block = self.block(|this| {
            for mut arm in arms {
                if !diverges(&arm.body) {
                    arm.body.push(this.draft.stmts.make(StmtKind::Break(label), this.site));
                    is_left = true;
                }
                this.draft.out.append(&mut arm.prelude);
                this.emit(StmtKind::If { branches: vec![(arm.tested(), arm.body)], otherwise: Vec::new() });
            }
            this.draft.out.extend(otherwise);
        });
        self.emit_left(is_left.then_some(label), block);
    }

    fn chain_by_flag(&mut self, arms: Vec<Arm>, otherwise: Block) {
        let yes = self.bool(true);
        let searching = self.variable("searching", yes);
        for arm in arms {
            let test = arm.tested();
            let prelude = self.hoist(arm.prelude);
            let still = self.local(searching);
            let test = self.logical(BinaryOp::And, still, |this| {
                this.draft.out.extend(prelude);
                test
            });
            self.when(test, |this| {
                let no = this.bool(false);
                this.set(searching, no);
                this.draft.out.extend(arm.body);
            });
        }
        let still = self.local(searching);
        self.when(still, |this| this.draft.out.extend(otherwise));
    }

    /// Declares here the variables of `block`, so that they outlive it, and gives the block that assigns them.
    pub(super) fn hoist(&mut self, mut block: Block) -> Block {
        for stmt in &mut block {
            let StmtKind::Let(local, value) = stmt.kind else { continue };
            let declared = self.draft.locals[local.index()].0;
            if declared.passing == Passing::Value {
                let zero = self.all_zero(declared.ty);
                self.initialise(local, zero);
                let place = self.local(local);
                stmt.kind = StmtKind::Assign { place: self.for_change(place), value };
            }
        }
        block
    }
}

impl Arm {
    fn tested(&self) -> ExprId {
        self.test.expect("an arm that is always taken has become the `else`")
    }
}
