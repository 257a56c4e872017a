//! Calls. The arguments are evaluated in their turn, and the places that are lent are looked up after them all.

use std::ops::Range;

use super::Lowering;
use super::derive::Derived;
use super::effects::Effects;
use super::order::Order;
use super::place::{Access, Lookup};
use crate::mir::{ExprId, ExprKind, FunctionId, LocalId, Passing, StmtKind, Ty, TypeDef};
use crate::source::{Few, Run};
use crate::syntax::operator::Operator;
use crate::types::{Instance, Intrinsic, Linkage, SymbolKind, body as checked};

/// How the first operand of a call is taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum First {
    /// Like any other.
    Argument,
    /// As a place, although it has no `&`.
    Changed,
    /// The callee looks at it all through the call: a function value, or a proto.
    Held,
}

struct Loan {
    place: checked::ExprId,
    position: usize,
    slots: Range<usize>,
    lookup: Lookup,
}

impl Lowering<'_, '_> {
    pub(super) fn call(&mut self, declared: Instance, args: &[checked::ExprId], result: Ty) -> ExprId {
        let callee = self.instantiate(declared);
        let intrinsic = self.model.signature(callee.symbol).intrinsic;
        if intrinsic == Some(Intrinsic::Ptr) && self.may_change(args[0]) {
            let sequence = self.place(args[0], Access::Change);
            let sequence = self.unshared(sequence);
            return self.data(sequence);
        }
        let first = if self.builder.takes(callee, 0) {
            First::Argument
        } else if self.builder.is_changing(declared.symbol) || self.builder.is_changing(callee.symbol) {
            First::Changed
        } else if self.model.symbols[callee.symbol].kind == SymbolKind::Requirement
            && !self.is_on_number(callee)
        {
            First::Held
        } else {
            First::Argument
        };
        let args = self.arguments(args.iter().copied(), first);
        let call = self.apply(callee, args);
        if result == TypeDef::VOID { self.as_value(call) } else { call }
    }

    fn is_on_number(&self, requirement: Instance) -> bool {
        self.model.is_number(self.model.called_on(requirement))
    }

    /// Lowers the operands of a call. Those that are lent come back as places that are not yet wrapped for change.
    pub(super) fn arguments(
        &mut self,
        args: impl Iterator<Item = checked::ExprId> + Clone,
        first: First,
    ) -> Run<ExprId> {
        let (start, mut loans, mut values) = (self.mark(), Few::new(), Few::new());
        for (position, arg) in args.clone().enumerate() {
            let place = match self.source.body[arg].kind {
                checked::ExprKind::Lend(place) => place,
                _ if position == 0 && first == First::Changed => arg,
                _ => {
                    values.push((self.mark(), arg));
                    self.push(arg);
                    continue;
                }
            };
            let from = self.mark();
            let lookup = self.gather(place, Access::Change);
            loans.push(Loan { place, position, slots: from..self.mark(), lookup });
        }
        let mut changed = Effects::READS_MEMORY.changing();
        for loan in &loans {
            self.precede_lookup(start..loan.slots.start, loan.lookup);
            self.precede_lookup(loan.slots.end..self.mark(), loan.lookup);
            changed |= loan.lookup.effects.changing();
            for &(slot, arg) in &values {
                self.draft.pending[slot].early |= self.reads_part_by_name(arg, loan.place);
            }
        }
        if first == First::Held {
            self.precede(start..start + 1, changed);
        }
        self.settle(start, Order::Any);
        let run = self.draft.operands.add(args.map(|_| ExprId::new(0)));
        self.place_arguments(run, start, &loans);
        self.draft.pending.truncate(start);
        run
    }

    fn place_arguments(&mut self, run: Run<ExprId>, mut next: usize, mut loans: &[Loan]) {
        let hands_over = self.hands_over_resource(next);
        for position in 0..run.len() {
            self.draft.operands[run][position] = match loans.split_first() {
                Some((loan, later)) if loan.position == position => {
                    loans = later;
                    let place = self.look_up(loan.place, Access::Change, &mut next);
                    let must_lead =
                        hands_over || later.iter().any(|other| other.lookup.effects.does_something());
                    if must_lead && self.effects(place).does_something() {
                        self.locate(place, false)
                    } else {
                        place
                    }
                }
                _ => self.next_operand(&mut next),
            };
        }
    }

    pub(super) fn apply_to(&mut self, callee: Instance, args: &[ExprId]) -> ExprId {
        let args = self.draft.operands.add(args.iter().copied());
        self.apply(callee, args)
    }

    /// Calls any resolved function with raw operands that are in order.
    pub(super) fn apply(&mut self, callee: Instance, args: Run<ExprId>) -> ExprId {
        let signature = self.model.signature(callee.symbol);
        if self.model.symbols[callee.symbol].kind == SymbolKind::Requirement {
            return match (
                signature.operator.filter(|_| self.is_on_number(callee)),
                &self.draft.operands[args],
            ) {
                (Some(Operator::Binary(op)), &[left, right]) => self.arithmetic(op, left, right),
                (Some(_), &[operand]) => self.negate(operand),
                _ => self.call_through_table(callee, args),
            };
        } else if let Some(intrinsic) = signature.intrinsic {
            return self.intrinsic(intrinsic, callee, args);
        }
        let function = self.builder.function(callee);
        let call = self.call_function(function, args, Effects::CALL);
        if callee.symbol == self.model.library.exit {
            self.discard(call);
            self.emit(StmtKind::Unreachable);
            return self.all_zero(TypeDef::VOID);
        }
        match signature.linkage {
            Linkage::C { .. } | Linkage::Cpp { .. } => self.received_from_c(call, signature.result),
            _ => call,
        }
    }

    pub(super) fn call_derived(&mut self, derived: Derived, args: &[ExprId]) -> ExprId {
        if let Some(unused) = self.postponed(derived, args).or_else(|| self.continued(derived, args)) {
            return unused;
        }
        let (mut args, effects) = (Few::from_slice(args), derived.effects(self.model));
        let function = self.builder.derived(self.counted(derived, &mut args));
        if derived.compares_by_calls(self.model) && !self.source.keeps_site {
            // The program's own `==` could change what is only lent.
            let passings = self.builder.program[function].param_types().map(|(_, passing)| passing);
            for (arg, passing) in args.iter_mut().zip(passings) {
                if passing != Passing::Place && self.effects(*arg).conflicts_with(effects) {
                    *arg = self.spill(*arg);
                }
            }
        }
        let args = self.draft.operands.add(args);
        self.call_function(function, args, effects)
    }

    pub(super) fn call_function(
        &mut self,
        callee: FunctionId,
        args: Run<ExprId>,
        effects: Effects,
    ) -> ExprId {
        for position in 0..args.len() {
            let (function, arg) = (&self.builder.program[callee], self.draft.operands[args][position]);
            self.draft.operands[args][position] = if position < function.param_count as usize {
                let param = function.body[LocalId::new(position)];
                self.argument(arg, param.ty, param.passing)
            } else {
                self.promoted(arg)
            };
        }
        self.node_with(ExprKind::Call { callee, args }, self.builder.program[callee].result, effects)
    }

    pub(super) fn call_code(&mut self, code: ExprId, args: Run<ExprId>) -> ExprId {
        let code_type = self.ty(code);
        for position in 0..args.len() {
            let (ty, passing) = self.builder.program.signature(code_type).params[position];
            self.draft.operands[args][position] =
                self.argument(self.draft.operands[args][position], ty, passing);
        }
        self.node(ExprKind::CallCode { code, args }, self.builder.program.signature(code_type).result)
    }

    /// The one argument that need not have its parameter's type is a `str` for a `cstr`.
    fn argument(&mut self, raw: ExprId, wanted: Ty, passing: Passing) -> ExprId {
        if self.ty(raw) == wanted { self.passed(raw, passing) } else { self.c_string(raw) }
    }

    /// Ends a function that only hands on what `call` gives.
    pub(super) fn give(&mut self, call: ExprId) {
        if self.result() == TypeDef::VOID {
            self.discard(call);
        } else {
            self.return_value(Some(call));
        }
    }
}
