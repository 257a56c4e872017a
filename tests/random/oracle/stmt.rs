//! Blocks and statements.

use std::rc::Rc;

use super::pattern::bind;
use super::place::{Place, Purpose};
use super::{Flow, Meaning, Oracle, Scope, Stop, Value, operator};
use crate::tree::*;

/// What is left to do at the end of a block.
enum Cleanup<'p> {
    Run(&'p Block, Scope<'p>),
    Release(Place<'p>),
}

impl<'p> Oracle<'p> {
    pub(super) fn block(&mut self, block: &'p Block, outer: &Scope<'p>) -> Flow<'p, ()> {
        let (mut scope, mut cleanups) = (outer.clone(), Vec::new());
        let ended = block.iter().try_for_each(|stmt| {
            let outer = (self.line, self.statement);
            match stmt.action {
                Action::Defer => cleanups.push(Cleanup::Run(&stmt.blocks[0], scope.clone())),
                Action::Give => {}
                _ => (self.line, self.statement) = (stmt.id, stmt.id),
            }
            let ended = self.with_temporaries(|it| it.declare(stmt, &mut scope));
            (self.line, self.statement) = outer;
            ended.map(|owned| cleanups.extend(owned.map(Cleanup::Release)))
        });
        if self.program.has_resources || !matches!(ended, Err(Stop::Fault(_))) {
            cleanups.iter().rev().try_for_each(|cleanup| match cleanup {
                Cleanup::Run(block, scope) => self.block(block, scope),
                Cleanup::Release(place) => self.release(place),
            })?;
        }
        ended
    }

    /// Runs any statement, and gives the place of a value that its block now owns.
    pub(super) fn declare(&mut self, stmt: &'p Stmt, scope: &mut Scope<'p>) -> Flow<'p, Option<Place<'p>>> {
        let first = stmt.operands.first();
        let place = match &stmt.action {
            Action::Declare { variable, .. } => {
                let place = match first {
                    Some(address) if variable.is_pointer() => self.argument(address, scope)?,
                    Some(value) => Place::new(self.evaluate(value, scope)?),
                    None => Place::new(Value::zero(self.program, &variable.ty).unwrap()),
                };
                *scope = scope.with_place(variable, place.clone());
                place
            }
            Action::Destructure { pattern, .. } => {
                let subject = &stmt.operands[0];
                let place = self.operand(subject, scope)?;
                // A temporary outlives its statement only if a name stands for a resource in it.
                let is_named =
                    pattern.clone().binders().iter().any(|it| it.name().unwrap().ty.int().is_none());
                let source = if is_named { place.clone() } else { Place::new(place.get()) };
                let Some(inner) = bind(pattern, &source, scope) else {
                    self.release_rest(subject, &place)?;
                    return self.block(&stmt.blocks[0], scope).map(|()| unreachable!("the `else` went on"));
                };
                *scope = inner;
                return Ok((is_named && !subject.is_place()).then(|| self.temporaries.pop()).flatten());
            }
            Action::NamePlace(name) => {
                let place = self.argument(&stmt.operands[0], scope)?;
                *scope = scope.with(name, Meaning::Name(Rc::new(place.into())));
                return Ok(None);
            }
            _ => return self.statement(stmt, scope).map(|()| None),
        };
        Ok(Some(place))
    }

    pub(super) fn statement(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, ()> {
        let Stmt { action, operands, blocks, .. } = stmt;
        match action {
            Action::Declare { .. } | Action::Destructure { .. } | Action::NamePlace(_) | Action::Defer => {
                Ok(())
            }
            Action::Redirect(name) => {
                let Some(Meaning::Name(name)) = scope.find(name) else { unreachable!("not a name") };
                name.replace(self.argument(&operands[0], scope)?);
                Ok(())
            }
            Action::Assign | Action::Update(..) => self.assign(stmt, scope),
            Action::AssignParts => {
                let whole = self.operand(&operands[0], scope)?;
                operands[1..].iter().enumerate().try_for_each(|(at, target)| {
                    if let Kind::Discard = target.kind {
                        return self.release(&whole.part(at));
                    }
                    let route = self.route(target, scope)?;
                    self.discard(self.look_up(route, Purpose::Assign)?.replace(whole.part(at).take()))
                })
            }
            Action::Evaluate => self.operand(&operands[0], scope).map(drop),
            Action::Give => Err(Stop::Give(self.evaluate(&operands[0], scope)?)),
            Action::If => {
                for (condition, block) in operands.chunks(1).zip(blocks) {
                    if self.when(condition, scope, &|it, inner| it.block(block, inner))? {
                        return Ok(());
                    }
                }
                blocks.get(operands.len()).map_or(Ok(()), |block| self.block(block, scope))
            }
            Action::Match(cases) => self.choose_case(stmt, cases, scope),
            Action::Loop | Action::Range { .. } | Action::Each { .. } => self.repeat(stmt, scope),
            Action::Break(id) => Err(Stop::Break(*id)),
            Action::Continue(id) => Err(Stop::Continue(*id)),
            Action::Return => {
                Err(Stop::Return(operands.first().map_or(Ok(Value::Void), |it| self.evaluate(it, scope))?))
            }
            Action::Block | Action::IfLet => self.block(&blocks[0], scope),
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

    fn assign(&mut self, stmt: &'p Stmt, scope: &Scope<'p>) -> Flow<'p, ()> {
        let route = self.route(&stmt.operands[0], scope)?;
        let value = self.operand(&stmt.operands[1], scope)?;
        let Action::Update(op, ty) = &stmt.action else {
            return self.discard(self.look_up(route, Purpose::Assign)?.replace(value.take()));
        };
        let place = self.look_up(route, Purpose::Change)?;
        let result = if self.program.name(ty).is_empty() {
            let result = operator::binary(op, place.get(), value.get(), ty);
            self.or_panic(result.and_then(|it| operator::convert(it, &stmt.operands[0].ty)))?
        } else {
            self.invoke_method(op, vec![Place::new(place.get()), value])?
        };
        self.discard(place.replace(result))
    }
}
