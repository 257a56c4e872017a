//! Branches, loops and jumps. A jump that `break` or `continue` cannot make is a `goto` to a label just after a
//! block, so it never passes a declaration.

use super::emitter::Emitter;
use super::expression::Precedence;
use super::statement::declares;
use crate::mir::{Block, ExprId, Label, Loop, Passing, Site, Stmt, StmtKind, Switch};

/// Compilers recurse once for each `else if`, so a longer chain is written without `else`.
const LONGEST_CHAIN: usize = 100;

/// Clang stops at 256 braces. From this depth on, a loop gets by with one pair.
const DEEPEST_BRACES: usize = 50;

/// A statement that a jump may be inside.
pub struct Enclosing {
    label: Option<Label>,
    takes_break: bool,
    /// `continue` would run its step.
    takes_continue: bool,
    /// The numbers of the C++ labels after it and after its body, once a jump has needed them.
    end: Option<u32>,
    next: Option<u32>,
}

impl Enclosing {
    fn new(label: Option<Label>, takes_break: bool, takes_continue: bool) -> Enclosing {
        Enclosing { label, takes_break, takes_continue, end: None, next: None }
    }
}

impl<'p> Emitter<'p> {
    #[inline]
    pub fn show(&mut self, site: Site) {
        if self.shown_site.is_some() && site != Site::CALLER {
            self.shown_site = Some(site);
        }
    }

    pub fn if_statement(&mut self, branches: &'p [(ExprId, Block)], otherwise: &'p [Stmt]) {
        if branches.is_empty() || branches.len() > LONGEST_CHAIN {
            return self.flat_chain(branches, otherwise);
        }
        for (index, (condition, block)) in branches.iter().enumerate() {
            if index == 0 {
                self.line("if ");
            } else if self.shown_site.is_some() {
                self.show(self.body[*condition].site);
                self.line("else if ");
            } else {
                self.put(" else if ");
            }
            // g++ would take a long guard to fail, and so not align the loop behind it.
            let is_guard = are_versions_of_a_loop(block, otherwise);
            self.put(if is_guard { "(__builtin_expect(" } else { "" });
            self.enclosed(*condition);
            self.put(if is_guard { ", 1))" } else { "" });
            self.block(block);
        }
        if !otherwise.is_empty() {
            self.put(" else");
            self.block(otherwise);
        }
    }

    fn flat_chain(&mut self, branches: &'p [(ExprId, Block)], otherwise: &'p [Stmt]) {
        let mut end = None;
        for (condition, block) in branches {
            self.show(self.body[*condition].site);
            self.line("if ");
            self.enclosed(*condition);
            self.braces(|this| {
                this.scoped_statements(block);
                if !ends_in_jump(block) {
                    end = Some(this.goto("end_", end));
                }
            });
        }
        self.own_scope(otherwise, declares(otherwise));
        self.place_label("end_", end);
    }

    pub fn switch(&mut self, switch: &'p Switch) {
        let named = self.enum_of_tag(switch.value);
        self.line("switch (");
        self.tag_or_value(switch.value, Precedence::Any);
        self.put(")");
        self.frame.enclosing.push(Enclosing::new(None, true, false));
        self.braces(|this| {
            for (values, block) in switch.cases.iter().filter(|(values, _)| !values.is_empty()) {
                if let Some(first) = block.first() {
                    this.show(first.site);
                }
                for &value in values {
                    this.line("case ");
                    match named {
                        Some(ty) => this.enumerator(ty, value),
                        None => this.whole_number(value, this.body[switch.value].ty),
                    }
                    this.put(":");
                }
                this.case_body(block);
            }
            this.line("default:");
            this.case_body(&switch.otherwise);
        });
        self.frame.enclosing.pop();
    }

    fn case_body(&mut self, block: &'p [Stmt]) {
        let inside = |this: &mut Self| {
            this.scoped_statements(block);
            if !ends_in_jump(block) {
                this.line("break;");
            }
        };
        if declares(block) {
            self.braces(inside);
        } else {
            self.depth += 1;
            inside(self);
            self.depth -= 1;
        }
    }

    pub fn labelled(&mut self, label: Label, block: &'p [Stmt]) {
        self.frame.enclosing.push(Enclosing::new(Some(label), false, false));
        self.own_scope(block, declares(block));
        self.leave_enclosing();
    }

    fn own_scope(&mut self, block: &'p [Stmt], needs_braces: bool) {
        if needs_braces {
            self.line("");
            self.block(block);
        } else {
            self.statements(block);
        }
    }

    fn leave_enclosing(&mut self) {
        let end = self.frame.enclosing.pop().and_then(|left| left.end);
        self.place_label("end_", end);
    }

    pub fn loop_statement(&mut self, repeated: &'p Loop) {
        let (mark, site) = (self.scope_mark(), self.shown_site);
        let (before, head) =
            repeated.setup.split_at(repeated.setup.len() - self.fit_in_head(&repeated.setup));
        let whole = |this: &mut Self| {
            before.iter().for_each(|statement| this.statement(statement));
            this.shown_site = site;
            this.loop_after_setup(repeated, head);
        };
        let lets = before.iter().filter_map(|statement| match statement.kind {
            StmtKind::Let(local, value) => Some((local, value)),
            _ => None,
        });
        if self.depth > DEEPEST_BRACES && lets.clone().count() == before.len() {
            for (local, value) in lets {
                self.line("if (");
                self.declaration(local, value);
                self.put("; true)");
            }
            self.loop_after_setup(repeated, head);
        } else if declares(before) {
            self.line("");
            self.braces(whole);
        } else {
            whole(self);
        }
        self.leave_scope(mark);
    }

    /// How many of the last statements the head of a `for` can take: one variable, or several integers of one type.
    fn fit_in_head(&self, setup: &[Stmt]) -> usize {
        let declared = |statement: &Stmt| match statement.kind {
            StmtKind::Let(local, _) => Some((self.body[local].ty, self.body[local].passing)),
            _ => None,
        };
        match setup.last().and_then(declared) {
            Some(last @ (ty, Passing::Value)) if self.int_type(ty).is_some() => {
                setup.iter().rev().take_while(|statement| declared(statement) == Some(last)).count()
            }
            last => usize::from(last.is_some()),
        }
    }

    /// C++ may assume that a loop or a recursion without effects ends. This is an effect.
    pub fn barrier(&mut self) {
        self.line("");
        self.runtime("keep_looping");
        self.put("();");
    }

    fn loop_after_setup(&mut self, repeated: &'p Loop, setup: &'p [Stmt]) {
        let is_action = |step: &Stmt| matches!(step.kind, StmtKind::Assign { .. } | StmtKind::Eval(_));
        let step_fits = repeated.step.iter().all(is_action);
        let may_need_label =
            self.frame.continues.get(&repeated.label).is_some_and(|&is_far| is_far || !step_fits);
        if may_need_label && self.depth > DEEPEST_BRACES {
            return self.loop_with_step_on_top(repeated, setup);
        }
        if !self.options.unoptimised && self.is_worth_unrolling(repeated) {
            self.line("CROW_UNROLL");
        }
        self.loop_head(setup, repeated.condition, if step_fits { &repeated.step } else { &[] });
        self.frame.enclosing.push(Enclosing::new(Some(repeated.label), true, step_fits));
        self.braces(|this| {
            let mark = this.scope_mark();
            if !repeated.makes_progress {
                this.barrier();
            }
            this.own_scope(&repeated.body, may_need_label && declares(&repeated.body));
            this.place_label("next_", this.frame.enclosing.last().and_then(|own| own.next));
            if !step_fits {
                this.statements(&repeated.step);
            }
            this.leave_scope(mark);
        });
        self.leave_enclosing();
    }

    /// A `continue` then jumps backwards, so the body needs no braces of its own to keep it from passing a declaration.
    fn loop_with_step_on_top(&mut self, repeated: &'p Loop, setup: &'p [Stmt]) {
        self.loop_head(setup, None, &[]);
        self.frame.labels += 1;
        let next = Some(self.frame.labels);
        self.frame.enclosing.push(Enclosing { next, ..Enclosing::new(Some(repeated.label), true, false) });
        self.braces(|this| {
            this.line("if (false)");
            this.braces(|this| {
                this.place_label("next_", next);
                this.barrier();
                this.scoped_statements(&repeated.step);
            });
            if let Some(condition) = repeated.condition {
                this.line("if ");
                this.enclosed(condition);
                this.put(" {} else break;");
            }
            this.scoped_statements(&repeated.body);
            this.goto("next_", next);
        });
        self.leave_enclosing();
    }

    fn loop_head(&mut self, setup: &[Stmt], condition: Option<ExprId>, step: &[Stmt]) {
        if let ([], Some(condition), []) = (setup, condition, step) {
            self.line("while ");
            return self.enclosed(condition);
        }
        self.line("for (");
        self.commas(setup.iter().enumerate(), |this, (index, statement)| {
            let StmtKind::Let(local, value) = statement.kind else { return };
            if setup.len() == 1 {
                return this.declaration(local, value);
            }
            let name = this.name_local(local);
            if index == 0 {
                this.ty(this.body[local].ty);
                this.put(" ");
            }
            this.name(name);
            this.put(" = ");
            this.value(value);
        });
        self.put(";");
        if let Some(condition) = condition {
            self.put(" ");
            self.expression(condition, Precedence::Any);
        }
        self.put(if step.is_empty() { ";" } else { "; " });
        self.commas(step, Self::action);
        self.put(")");
    }

    pub fn find_continues(&mut self, block: &[Stmt], innermost: Option<Label>) {
        for statement in block {
            match &statement.kind {
                StmtKind::Continue(label) => {
                    *self.frame.continues.entry(*label).or_default() |= innermost != Some(*label);
                }
                StmtKind::Loop(inner) => {
                    self.find_continues(&inner.setup, innermost);
                    self.find_continues(&inner.body, Some(inner.label));
                    self.find_continues(&inner.step, Some(inner.label));
                }
                other => other.for_each_block(|inner| self.find_continues(inner, innermost)),
            }
        }
    }

    pub fn break_out_of(&mut self, label: Label) {
        let at = self.find_enclosing(label);
        let (target, between) = (&self.frame.enclosing[at], &self.frame.enclosing[at + 1..]);
        if target.takes_break && !between.iter().any(|inner| inner.takes_break) {
            return self.line("break;");
        }
        self.frame.enclosing[at].end = Some(self.goto("end_", target.end));
    }

    pub fn continue_with(&mut self, label: Label) {
        let at = self.find_enclosing(label);
        let (target, between) = (&self.frame.enclosing[at], &self.frame.enclosing[at + 1..]);
        if target.takes_continue && !between.iter().any(|inner| inner.takes_break && inner.label.is_some()) {
            return self.line("continue;");
        }
        self.frame.enclosing[at].next = Some(self.goto("next_", target.next));
    }

    fn find_enclosing(&self, label: Label) -> usize {
        let found = self.frame.enclosing.iter().rposition(|outer| outer.label == Some(label));
        found.expect("a jump is inside what it names")
    }

    /// Jumps to the label of that number, or to a new one, and gives the number.
    fn goto(&mut self, kind: &str, number: Option<u32>) -> u32 {
        self.frame.labels += u32::from(number.is_none());
        let number = number.unwrap_or(self.frame.labels);
        self.line("goto ");
        self.put(kind);
        self.number(number);
        self.put(";");
        number
    }

    fn place_label(&mut self, kind: &str, number: Option<u32>) {
        if let Some(number) = number {
            self.line(kind);
            self.number(number);
            self.put(":;");
        }
    }
}

fn ends_in_jump(block: &[Stmt]) -> bool {
    block.last().is_some_and(|last| match &last.kind {
        StmtKind::Block(inner) => ends_in_jump(inner),
        other => other.leaves(),
    })
}

fn are_versions_of_a_loop(first: &[Stmt], second: &[Stmt]) -> bool {
    let is_loop = |stmt: &Stmt| matches!(stmt.kind, StmtKind::Loop(_));
    matches!((first, second), ([quick], [checked]) if is_loop(quick) && is_loop(checked) && quick.site == checked.site)
}
