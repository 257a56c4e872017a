//! The order in which globals are initialised. No initialiser reaches a macro, a function value, a proto or a pointer.

use super::place::Place;
use super::{Flow, Oracle, Scope, Value};
use crate::tree::*;

impl<'p> Oracle<'p> {
    pub(super) fn initialise_globals(&mut self) -> Flow<'p, ()> {
        let mut waiting = Vec::new();
        for Global { variable, initialiser } in &self.program.globals {
            match initialiser {
                Some(initialiser) => waiting.push((variable, initialiser)),
                None => self.define(variable, Place::new(Value::zero(self.program, &variable.ty).unwrap())),
            }
        }
        waiting.sort_by_key(|(variable, _)| variable.name);
        while let Some(ready) =
            waiting.iter().position(|(_, it)| !waiting.iter().any(|(other, _)| self.uses(it, other)))
        {
            let (variable, initialiser) = waiting.remove(ready);
            let place = self.argument(initialiser, &Scope::default())?;
            self.define(variable, place);
        }
        Ok(())
    }

    fn define(&mut self, global: &Variable, place: Place<'p>) {
        self.globals = self.globals.with_place(global, place);
    }

    fn uses(&self, expr: &Expr, global: &Variable) -> bool {
        let directly = match &expr.kind {
            Kind::Variable(variable) => variable.id == global.id,
            Kind::Format(named) => named.iter().any(|variable| variable.id == global.id),
            Kind::Call(Callee::Function(index, _)) => {
                self.block_uses(&self.program.functions[*index].body, global)
            }
            Kind::Call(Callee::Method(name)) => {
                let owner = self.program.name(&expr.operands[0].ty);
                self.block_uses(&self.program.method(owner, name).unwrap().body, global)
            }
            Kind::Choice(stmt) => self.block_uses(std::slice::from_ref(stmt), global),
            _ => false,
        };
        directly || expr.operands.iter().any(|operand| self.uses(operand, global))
    }

    fn block_uses(&self, block: &[Stmt], global: &Variable) -> bool {
        block.iter().any(|stmt| {
            stmt.operands.iter().any(|operand| self.uses(operand, global))
                || stmt.blocks.iter().any(|inner| self.block_uses(inner, global))
        })
    }
}
