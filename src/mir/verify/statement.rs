//! Scopes, labels and returns. Each function tells whether control can reach the end of what it checked.

use rustc_hash::FxHashSet;

use super::{Lifetime, Verdict, Verifier, require};
use crate::mir::*;
use crate::types::IntType;

/// A loop or labelled block around the statement being checked.
pub struct Target {
    label: Label,
    is_loop: bool,
    broken: bool,
}

impl Verifier<'_> {
    pub(super) fn declare(&mut self, local: LocalId) -> Verdict {
        let name = &self.program[self.body[local].name];
        let lifetime = std::mem::replace(&mut self.locals[local.index()], Lifetime::InScope);
        self.scope.push(local.index());
        require(lifetime == Lifetime::Undeclared, format_args!("`{name}` is declared twice"))
    }

    pub(super) fn block(&mut self, block: &[Stmt]) -> Verdict<bool> {
        self.scoped(|verifier| verifier.statements(block))
    }

    fn scoped(&mut self, check: impl FnOnce(&mut Self) -> Verdict<bool>) -> Verdict<bool> {
        let outer = self.scope.len();
        let goes_on = check(self)?;
        for local in self.scope.drain(outer..) {
            self.locals[local] = Lifetime::Ended;
        }
        Ok(goes_on)
    }

    fn statements(&mut self, block: &[Stmt]) -> Verdict<bool> {
        block.iter().try_fold(true, |goes_on, stmt| Ok(self.statement(stmt)? && goes_on))
    }

    fn statement(&mut self, stmt: &Stmt) -> Verdict<bool> {
        self.site = stmt.site;
        let used_before = std::mem::replace(&mut self.used_stmts[stmt.id.index()], true);
        require(!used_before, "two statements have one id")?;
        match &stmt.kind {
            &StmtKind::Let(local, value) => self.bind(local, value).map(|()| true),
            &StmtKind::Assign { place, value } => {
                let ty = self.changed(place)?;
                self.passed(value, ty, Passing::Value, "the assigned value").map(|()| true)
            }
            &StmtKind::Eval(value) | &StmtKind::OnUnwind(value) => self.borrowed(value).map(|_| true),
            StmtKind::Block(block) => self.block(block),
            StmtKind::If { branches, otherwise } => {
                let mut goes_on = false;
                for (condition, block) in branches {
                    self.condition(*condition)?;
                    goes_on |= self.block(block)?;
                }
                Ok(self.block(otherwise)? || goes_on)
            }
            StmtKind::Switch(switch) => self.switch(switch),
            StmtKind::Loop(repeat) => self.scoped(|verifier| verifier.repeat(repeat)),
            StmtKind::Labelled(label, block) => self.target(*label, false, |verifier| verifier.block(block)),
            &StmtKind::Break(label) => {
                self.enclosing(label)?.broken = true;
                Ok(false)
            }
            &StmtKind::Continue(label) => {
                require(self.enclosing(label)?.is_loop, "`continue` names a block").map(|()| false)
            }
            &StmtKind::Return(value) => {
                let ty = value.map_or(Ok(TypeDef::VOID), |value| self.value(value))?;
                self.same_type(ty, self.function.result, "the returned value").map(|()| false)
            }
            StmtKind::Write(sink, pieces) => self.write(*sink, pieces),
            StmtKind::Unreachable => Ok(false),
        }
    }

    fn bind(&mut self, id: LocalId, value: ExprId) -> Verdict {
        let local = self.body[id];
        self.passed(value, local.ty, local.passing, "the initial value")?;
        let outlives = local.passing == Passing::Value || !self.is_temporary(value);
        require(outlives, format_args!("`{}` refers to a temporary value", &self.program[local.name]))?;
        self.declare(id)
    }

    fn condition(&mut self, condition: ExprId) -> Verdict {
        self.passed(condition, TypeDef::BOOL, Passing::Value, "a condition")
    }

    fn switch(&mut self, switch: &Switch) -> Verdict<bool> {
        let ty = self.value(switch.value)?;
        let range = match self.kind(ty) {
            TypeKind::Int(int) => int.min()..=int.max(),
            TypeKind::Char => 0..=255,
            _ => return Err(format!("a switch on {}", self.spelling.ty(ty))),
        };
        let mut seen = FxHashSet::default();
        for value in switch.cases.iter().flat_map(|(values, _)| values) {
            require(range.contains(value), format_args!("case {value} is out of range"))?;
            require(seen.insert(value), format_args!("case {value} is repeated"))?;
        }
        let mut blocks = switch.cases.iter().map(|(_, block)| block).chain([&switch.otherwise]);
        blocks.try_fold(false, |goes_on, block| Ok(self.block(block)? || goes_on))
    }

    fn repeat(&mut self, repeat: &Loop) -> Verdict<bool> {
        self.statements(&repeat.setup)?;
        self.target(repeat.label, true, |verifier| {
            repeat.condition.into_iter().try_for_each(|condition| verifier.condition(condition))?;
            verifier.block(&repeat.body)?;
            verifier.block(&repeat.step)?;
            Ok(repeat.condition.is_some())
        })
    }

    fn target(
        &mut self,
        label: Label,
        is_loop: bool,
        check: impl FnOnce(&mut Self) -> Verdict<bool>,
    ) -> Verdict<bool> {
        let is_new = self.targets.iter().all(|target| target.label != label);
        require(is_new, format_args!("L{} is inside itself", label.0))?;
        self.targets.push(Target { label, is_loop, broken: false });
        let goes_on = check(self)?;
        Ok(self.targets.pop().is_some_and(|target| target.broken) || goes_on)
    }

    fn enclosing(&mut self, label: Label) -> Verdict<&mut Target> {
        let target = self.targets.iter_mut().rfind(|target| target.label == label);
        target.ok_or_else(|| format!("a jump to L{} is outside it", label.0))
    }

    fn write(&mut self, sink: Sink, pieces: &[Piece]) -> Verdict<bool> {
        use TypeKind::*;
        match sink {
            Sink::Append(place) => self.passed(place, TypeDef::STR, Passing::Place, "the sink")?,
            Sink::Panic => self.can_panic_at(self.site)?,
            Sink::Output | Sink::Errors => {}
        }
        for piece in pieces {
            if let Piece::Value { value, spec, .. } = *piece {
                for count in spec.named() {
                    self.passed(count, TypeDef::int(IntType::U16), Passing::Value, "a count")?;
                }
                let ty = self.borrowed(value)?;
                let prints = matches!(self.kind(ty), Int(_) | Float(_) | Bool | Char | Str | Pointer(_));
                require(prints, format_args!("a piece of type {}", self.spelling.ty(ty)))?;
            }
        }
        Ok(!matches!(sink, Sink::Panic))
    }
}
