//! Statements and patterns.

use super::place::{Place, Purpose};
use super::{Flow, Meaning, Oracle, Scope, Stop, Value, operator};
use crate::tree::*;

/// A loop with a condition that goes on for longer is taken to be endless.
const MOST_ROUNDS: usize = 20;

impl<'p> Oracle<'p> {
    pub(super) fn block(&mut self, block: &'p Block, outer: &Scope<'p>) -> Flow<'p, ()> {
        let (mut scope, mut deferred) = (outer.clone(), Vec::new());
        let ended = block.iter().try_for_each(|stmt| {
            if let Action::Defer = stmt.action {
                deferred.push((&stmt.blocks[0], scope.clone()));
                return Ok(());
            }
            let outer = std::mem::replace(&mut self.statement, stmt.id);
            let ended = self.on_line(stmt.id, |it| it.statement(stmt, &mut scope));
            self.statement = outer;
            ended
        });
        if !matches!(ended, Err(Stop::Fault(_))) {
            deferred.iter().rev().try_for_each(|(block, scope)| self.block(block, scope))?;
        }
        ended
    }

    fn statement(&mut self, stmt: &'p Stmt, scope: &mut Scope<'p>) -> Flow<'p, ()> {
        let Stmt { action, operands, blocks, .. } = stmt;
        match action {
            Action::Declare { variable, .. } => {
                let place = match operands.first() {
                    Some(value) => self.argument(value, scope)?,
                    None => Place::new(Value::zero(self.program, &variable.ty).unwrap()),
                };
                *scope = scope.with_place(variable, place);
                Ok(())
            }
            Action::Assign | Action::Update(..) => self.assign(stmt, scope),
            Action::Evaluate => self.first_operand(stmt, scope).map(drop),
            Action::If => {
                for (condition, block) in operands.iter().zip(blocks) {
                    if self.evaluate(condition, scope)?.is_true() {
                        return self.block(block, scope);
                    }
                }
                self.otherwise(stmt, scope)
            }
            Action::Match(cases) => self.choose_case(stmt, cases, scope),
            Action::IfCase(pattern) => match bind(pattern, &self.subject(stmt, scope)?, scope) {
                Some(inner) => self.block(&blocks[0], &inner),
                None => self.otherwise(stmt, scope),
            },
            Action::LoopCase(_) | Action::Loop | Action::Range { .. } | Action::Each { .. } => {
                match self.repeat(stmt, scope.clone()) {
                    Err(Stop::Break(id)) if id == stmt.id => Ok(()),
                    ended => ended,
                }
            }
            Action::Break(id) => Err(Stop::Break(*id)),
            Action::Continue(id) => Err(Stop::Continue(*id)),
            Action::Return => Err(Stop::Return(self.first_operand(stmt, scope)?.unwrap_or(Value::Void))),
            Action::Block | Action::IfLet | Action::Defer => self.block(&blocks[0], scope),
            Action::Expand(index) => {
                let it = &self.program.macros[*index];
                let MacroBody::Block(body) = &it.body else { unreachable!("a value is not a statement") };
                let last = Meaning::Block(&blocks[0], scope.clone());
                self.block(
                    body,
                    &self.bind_arguments(it, operands, scope).with(it.parameters.last().unwrap(), last),
                )
            }
            Action::Splice(parameter) => {
                let Meaning::Block(block, scope) = self.meaning(parameter, scope) else {
                    unreachable!("not a block")
                };
                self.block(block, &scope)
            }
        }
    }

    fn first_operand(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, Option<Value<'p>>> {
        stmt.operands.first().map(|it| self.evaluate(it, scope)).transpose()
    }

    /// What is matched or looped over.
    fn subject(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, Place<'p>> {
        self.argument(&stmt.operands[0], scope)
    }

    fn otherwise(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, ()> {
        stmt.blocks.get(stmt.operands.len()).map_or(Ok(()), |block| self.block(block, scope))
    }

    fn assign(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, ()> {
        let route = self.route(&stmt.operands[0], scope)?;
        let value = self.evaluate(&stmt.operands[1], scope)?;
        if let Action::Update(op, ty) = &stmt.action {
            let place = self.look_up(route, Purpose::Change)?;
            let result = operator::binary(op, place.get(), value, ty);
            place.replace(self.or_panic(result.and_then(|it| operator::convert(it, &stmt.operands[0].ty)))?);
        } else {
            self.look_up(route, Purpose::Assign)?.replace(value);
        }
        Ok(())
    }

    fn choose_case(&mut self, stmt: &'p Stmt, cases: &[Case], scope: &Scope<'p>) -> Flow<'p, ()> {
        let subject = self.subject(stmt, scope)?;
        for (case, block) in cases.iter().zip(&stmt.blocks) {
            if let Some(inner) = bind(&case.pattern, &subject, scope)
                && case
                    .guard
                    .map_or(Ok(true), |at| self.evaluate(&stmt.operands[at], &inner).map(|it| it.is_true()))?
            {
                return self.block(block, &inner);
            }
        }
        unreachable!("no case matches")
    }

    fn repeat(&mut self, stmt: &'p Stmt, mut scope: Scope<'p>) -> Flow<'p, ()> {
        match &stmt.action {
            Action::Range { counter, inclusive } => {
                let first = self.evaluate(&stmt.operands[0], &scope)?.number();
                let end = self.evaluate(&stmt.operands[1], &scope)?.number() + i128::from(*inclusive);
                (first..end).try_for_each(|it| {
                    self.round(stmt, &scope.with_place(counter, Place::new(Value::Int(it))))
                })
            }
            Action::Each { key, element } => {
                let subject = self.subject(stmt, &scope)?;
                let whole = subject.get();
                (0..whole.parts().len()).try_for_each(|at| {
                    let mut inner = scope.with_place(element, subject.part(at));
                    if let Some(key) = key {
                        let value = if let Value::Map(map) = &whole {
                            map.keys[at].clone()
                        } else {
                            Value::Int(at as i128)
                        };
                        inner = inner.with_place(key, Place::new(value));
                    }
                    self.round(stmt, &inner)
                })
            }
            Action::LoopCase(pattern) => {
                for _ in 0..MOST_ROUNDS {
                    let Some(inner) = bind(pattern, &self.subject(stmt, &scope)?, &scope) else {
                        return Ok(());
                    };
                    self.round(stmt, &inner)?;
                }
                Err(self.stop(None))
            }
            _ => {
                stmt.blocks[0].iter().try_for_each(|declaration| self.statement(declaration, &mut scope))?;
                for _ in 0..MOST_ROUNDS {
                    if self.first_operand(stmt, &scope)?.is_some_and(|condition| !condition.is_true()) {
                        return Ok(());
                    }
                    self.round(stmt, &scope)?;
                    self.block(&stmt.blocks[1], &scope)?;
                }
                Err(self.stop(None))
            }
        }
    }

    fn round(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, ()> {
        self.spend(1)?;
        match self.block(stmt.blocks.last().unwrap(), scope) {
            Err(Stop::Continue(id)) if id == stmt.id => Ok(()),
            ended => ended,
        }
    }
}

/// `scope` with the pattern's names, if it matches.
fn bind<'p>(pattern: &Pattern, place: &Place<'p>, scope: &Scope<'p>) -> Option<Scope<'p>> {
    let matches = match pattern {
        Pattern::Any => true,
        Pattern::Bind(variable) => return Some(scope.with_place(variable, place.clone())),
        Pattern::Equal(Expr { kind: Kind::Str(text), .. }) => place.get() == Value::str(text),
        Pattern::Equal(Expr { kind, .. }) => {
            matches!(kind, Kind::Scalar(number, _) if *number == place.get().number())
        }
        Pattern::Range(first, last) => (*first..=*last).contains(&place.get().number()),
        Pattern::Either(choices) => choices.iter().any(|choice| bind(choice, place, scope).is_some()),
        Pattern::Variant(wanted, parts) => {
            let start = matches!(place.get(), Value::Variant { name, .. } if name == *wanted)
                .then(|| scope.clone())?;
            return parts
                .iter()
                .zip(0..)
                .try_fold(start, |scope, (part, at)| bind(part, &place.part(at), &scope));
        }
    };
    matches.then(|| scope.clone())
}
