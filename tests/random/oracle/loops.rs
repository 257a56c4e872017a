//! Loops.

use super::pattern::bind;
use super::place::Place;
use super::{Flow, Oracle, Scope, Stop, Value};
use crate::tree::*;
use crate::types::Type;

/// A loop with a condition or an iterator that goes on for longer is taken to be endless.
const MOST_ROUNDS: usize = 20;

impl<'p> Oracle<'p> {
    pub(super) fn repeat(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, ()> {
        let ended = match &stmt.action {
            Action::Range { counter, inclusive } => self.count(stmt, counter, *inclusive, scope),
            Action::Each { key, element } => self.each(stmt, key.as_ref(), element, scope),
            _ => self.while_true(stmt, scope.clone()),
        };
        if matches!(ended, Err(Stop::Break(id)) if id == stmt.id) { Ok(()) } else { ended }
    }

    fn count(
        &mut self,
        stmt: &'p Stmt,
        counter: &Variable,
        inclusive: bool,
        scope: &Scope<'p>,
    ) -> Flow<'p, ()> {
        let numbers = stmt.operands.iter().map(|it| Ok(self.evaluate(it, scope)?.number()));
        let numbers = numbers.collect::<Flow<Vec<_>>>()?;
        let (mut at, end, step) = (numbers[0], numbers[1], numbers.get(2).copied().unwrap_or(1));
        if step == 0 {
            return Err(self.stop(Some("value out of range")));
        }
        while (end - at).signum() == step.signum() || inclusive && at == end {
            self.round(stmt, &scope.with_place(counter, Place::new(Value::scalar(at, &counter.ty))))?;
            at += step;
        }
        Ok(())
    }

    fn each(
        &mut self,
        stmt: &'p Stmt,
        key: Option<&Variable>,
        element: &Pattern,
        scope: &Scope<'p>,
    ) -> Flow<'p, ()> {
        let subject = self.argument(&stmt.operands[0], scope)?;
        let whole = subject.get();
        let visit = |it: &mut Self, at: usize, place: Place<'p>| {
            let mut inner = bind(element, &place, scope).unwrap();
            if let Some(key) = key {
                let value =
                    if let Value::Map(map) = &whole { map.keys[at].clone() } else { Value::Int(at as i128) };
                inner = inner.with_place(key, Place::new(value));
            }
            let ended = it.round(stmt, &inner);
            it.release_rest(&stmt.operands[0], &place)?;
            ended
        };
        match stmt.operands[0].ty {
            Type::Struct(..) => self.iterate(subject, visit),
            _ => (0..whole.parts().len()).try_for_each(|at| visit(self, at, subject.part(at))),
        }
    }

    /// `source` has a `next`, or else an `iter`.
    pub(super) fn iterate(
        &mut self,
        mut source: Place<'p>,
        mut visit: impl FnMut(&mut Self, usize, Place<'p>) -> Flow<'p, ()>,
    ) -> Flow<'p, ()> {
        if self.program.method(source.get().owner(), "next").is_none() {
            source = Place::new(self.invoke_method("iter", vec![source])?);
        }
        for at in 0..MOST_ROUNDS {
            let Some(item) = self.invoke_method("next", vec![source.clone()])?.payload() else {
                return Ok(());
            };
            visit(self, at, Place::new(item))?;
        }
        Err(self.stop(None))
    }

    fn while_true(&mut self, stmt: &'p Stmt, mut scope: Scope<'p>) -> Flow<'p, ()> {
        stmt.blocks[0].iter().try_for_each(|declaration| self.declare(declaration, &mut scope).map(drop))?;
        for _ in 0..MOST_ROUNDS {
            if !self
                .with_temporaries(|it| it.when(&stmt.operands, &scope, &|it, inner| it.round(stmt, inner)))?
            {
                return Ok(());
            }
            self.block(&stmt.blocks[1], &scope)?;
        }
        Err(self.stop(None))
    }

    fn round(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, ()> {
        self.spend(1)?;
        match self.block(stmt.blocks.last().unwrap(), scope) {
            Err(Stop::Continue(id)) if id == stmt.id => Ok(()),
            ended => ended,
        }
    }
}
