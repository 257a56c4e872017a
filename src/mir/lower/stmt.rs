//! Statements and blocks.

use std::mem;

use super::Lowering;
use super::call::First;
use super::defer::{Exit, Scope};
use super::derive::Derived;
use super::order::Order;
use super::place::Access;
use crate::mir::{ExprId, ExprKind, Stmt, StmtKind, StorageOp, Ty, TypeDef, TypeKind};
use crate::syntax::operator::BinaryOp;
use crate::types::{TypeId, body as checked};

impl<'a> Lowering<'a, '_> {
    /// Lowers a whole block into the one that is open.
    pub(super) fn statements(&mut self, block: &'a [checked::Stmt]) {
        let (floor, start) = (self.scopes.len(), self.draft.out.len());
        for (index, stmt) in block.iter().enumerate() {
            match stmt {
                _ if self.defers(stmt) && self.shares_deferred_code() => {
                    self.region(&block[index..]);
                    break;
                }
                checked::Stmt::Defer(block) => {
                    let deferred = self.deferred(block);
                    self.run_on_unwind(&deferred);
                    self.scopes.push(Scope::Deferred(deferred));
                }
                _ => self.contained(stmt, index + 1 == block.len()),
            }
            if self.draft.out[start..].last().is_some_and(|last| last.kind.leaves()) {
                break;
            }
        }
        if self.scopes.len() > floor && !diverges(&self.draft.out[start..]) {
            self.run_deferred(floor);
        }
        self.scopes.truncate(floor);
    }

    /// Lowers a block that stands as a statement. It keeps its braces only if it declares something.
    pub(super) fn scoped(&mut self, block: &'a [checked::Stmt]) {
        let lowered = self.block(|this| this.statements(block));
        if lowered.iter().any(|stmt| matches!(stmt.kind, StmtKind::Let(..))) {
            self.emit(StmtKind::Block(lowered));
        } else {
            self.draft.out.extend(lowered);
        }
    }

    /// Lowers a statement, in a block of its own if its temporaries would otherwise keep storage shared after it.
    pub(super) fn contained(&mut self, stmt: &'a checked::Stmt, is_last: bool) {
        let (outer, start) = (mem::take(&mut self.draft.held), self.draft.out.len());
        if self.source.ownership.is_some() {
            self.with_resources(stmt)
        } else {
            self.statement(stmt)
        }
        let held = mem::replace(&mut self.draft.held, outer);
        if held > 0
            && !(is_last
                || self.is_deep()
                || matches!(stmt, checked::Stmt::Let(..) | checked::Stmt::Unpack(_)))
        {
            let block = self.draft.out.split_off(start);
            self.emit(StmtKind::Block(block));
        }
    }

    pub(super) fn statement(&mut self, stmt: &'a checked::Stmt) {
        use checked::Stmt::*;
        let outer = self.site;
        if let Let(_, expr)
        | Assign { place: expr, .. }
        | Update { place: expr, .. }
        | Eval(expr)
        | Discard(expr)
        | Yield(expr)
        | Apply { place: expr, .. }
        | Redirect { place: expr, .. }
        | Return(Some(expr)) = *stmt
        {
            self.site = self.site_of(expr);
        }
        match *stmt {
            Let(name, value) if let Some(place) = self.source.body.lent(value) => {
                self.name_place(name, place)
            }
            Let(local, value) => self.let_statement(local, value),
            Unpack(ref unpack) => self.unpack(unpack),
            Redirect { name, place } => self.redirect(name, place),
            Apply { place, call } => self.apply_operator(place, call),
            Yield(value) => self.yield_value(value),
            Assign { place, value } => self.assignment(place, value),
            Update { op, place, operand, work } => self.update(op, place, operand, work),
            Eval(expr) | Discard(expr) => {
                let value = self.expr(expr);
                self.discard(value);
            }
            Block(ref block) | Steps(ref block) => self.scoped(block),
            If(ref whole) => self.if_statement(&whole.branches, &whole.otherwise),
            Loop(ref head) => self.loop_statement(head),
            Match(ref cases) => self.match_statement(cases),
            Defer(ref only) => self.scoped(only),
            Break(id) => self.leave(Exit::Break(id), None),
            Continue(id) => self.leave(Exit::Continue(id), None),
            Return(Some(value)) if let checked::ExprKind::Choice(block) = self.source.body[value].kind => {
                self.choose(&self.source.body[block], None);
            }
            Return(value) => {
                let value = value.map(|value| self.unheld(value));
                self.return_value(value);
            }
        }
        self.site = outer;
    }

    fn let_statement(&mut self, source: checked::LocalId, value: checked::ExprId) {
        self.note_home(source, value);
        let value = self.expr(value);
        match self.spent_local(value) {
            Some(temporary) => self.bind(source, temporary),
            None => {
                let local = self.declare(source);
                self.initialise(local, value);
            }
        }
    }

    fn assignment(&mut self, place: checked::ExprId, value: checked::ExprId) {
        if let checked::ExprKind::Entry { map, key } = self.source.body[place].kind {
            let set = Derived::MapSet(self.type_of(map));
            let (function, args) =
                (self.builder.derived(set), self.arguments([map, key, value].into_iter(), First::Changed));
            let call = self.call_function(function, args, set.effects(self.model));
            return self.discard(call);
        }
        let (place, value) = self.place_and_value(place, value, None);
        self.store(place, value);
    }

    /// Assigns `value`. A huge array of copies is filled where it stands.
    pub(super) fn store(&mut self, place: ExprId, value: ExprId) {
        let Some(mut element) = self.repeated_in_huge_array(value) else { return self.assign(place, value) };
        let mut levels = 1;
        while let Some(inner) = self.repeated_in_huge_array(element) {
            (element, levels) = (inner, levels + 1);
        }
        let element = self.pin_value(element, true);
        let place = self.locate(place, false);
        self.fill(place, element, levels);
    }

    fn repeated_in_huge_array(&self, value: ExprId) -> Option<ExprId> {
        let ExprKind::Storage(StorageOp::Repeat, operands) = self.kind(value) else { return None };
        self.builder.element_if_huge(self.ty(value)).map(|_| self.draft.operands[operands][0])
    }

    fn fill(&mut self, place: ExprId, element: ExprId, levels: u32) {
        if levels == 0 {
            return self.assign(place, element);
        }
        let length = self.length(place);
        self.count_up_to(length, |this, counter, _| {
            let place = this.element_at(place, counter);
            this.fill(place, element, levels - 1);
        });
    }

    /// Both sides of an assignment, with `value` ready to be evaluated before the place is looked up.
    fn place_and_value(
        &mut self,
        place: checked::ExprId,
        value: checked::ExprId,
        op: Option<Ty>,
    ) -> (ExprId, ExprId) {
        let overlaps = self.reads_part_by_name(value, place);
        if let (checked::ExprKind::Local(local), None, false) = (self.source.body[place].kind, op, overlaps) {
            let value = self.expr(value);
            return (self.variable_named(local), value);
        }
        let mut next = self.mark();
        let first = next;
        let mut lookup = self.gather(place, Access::Change);
        match op.map(|ty| self.shape(ty)) {
            // An `Assign` evaluates its value first by itself.
            None if !lookup.inserts => self.push(value),
            shape => {
                // What is appended may lie inside the list that grows.
                lookup.unshares |= matches!(shape, Some(TypeKind::List(_)));
                self.push_before(value, lookup);
            }
        }
        self.draft.pending.last_mut().expect("just pushed").early |= overlaps;
        self.settle(first, Order::Any);
        let both = (self.look_up(place, Access::Change, &mut next), self.next_operand(&mut next));
        self.draft.pending.truncate(first);
        both
    }

    fn update(&mut self, op: BinaryOp, place: checked::ExprId, operand: checked::ExprId, work: TypeId) {
        let work = self.lower_type(work);
        let (place, operand) = self.place_and_value(place, operand, Some(work));
        if self.is_resource(place) {
            return self.move_elements(place, operand);
        } else if self.owns(place) {
            return self.append(place, operand);
        }
        let current = self.pin(place, false);
        let target = self.repeat(current);
        let current = self.convert_exactly(current, work);
        let result = self.arithmetic(op, current, operand);
        let result = self.convert_exactly(result, self.ty(target));
        self.assign(target, result);
    }

    /// Adds a list or a string to the end of another, or a `char` to that of a string.
    pub(super) fn append(&mut self, place: ExprId, more: ExprId) {
        let op = if self.ty(more) == self.ty(place) { StorageOp::Append } else { StorageOp::Push };
        let append = self.storage(op, &[place, more], TypeDef::VOID);
        self.discard(append);
    }

    /// `place op= operand` as a call.
    fn apply_operator(&mut self, place: checked::ExprId, call: checked::ExprId) {
        let body = self.source.body;
        let checked::ExprKind::Call { callee, args } = body[call].kind else {
            unreachable!("an operator is called")
        };
        let ty = self.lower_type(body[place].ty);
        let (place, operand) = self.place_and_value(place, body[args][1], Some(ty));
        let current = self.locate(place, true);
        let target = self.repeat(current);
        self.site = self.site_of(call);
        let result = self.apply_to(self.instantiate(body[callee]), &[current, operand]);
        self.assign(target, result);
    }

    /// A missing value, or one of type `void`, means success where the function has a result.
    pub(super) fn return_value(&mut self, value: Option<ExprId>) {
        let result = self.result();
        let value = match value {
            Some(value) if self.ty(value) != TypeDef::VOID => Some(value),
            _ => {
                value.into_iter().for_each(|value| self.discard(value));
                (result != TypeDef::VOID).then(|| match self.shape(result) {
                    TypeKind::Enum(..) => self.variant(result, 0, &[]),
                    _ => self.all_zero(result),
                })
            }
        };
        self.leave(Exit::Return, value);
    }

    pub(super) fn end_function(&mut self) {
        if self.result() != TypeDef::VOID && !diverges(&self.draft.out) {
            if self.builder.program[self.function].symbol.is_some_and(|symbol| self.builder.is_main(symbol)) {
                self.return_value(None);
            } else {
                self.emit(StmtKind::Unreachable);
            }
        }
        if let Some(slot) = self.draft.result_slot.take() {
            let zero = self.node(ExprKind::Zero, self.result());
            self.draft.out.insert(0, self.draft.stmts.make(StmtKind::Let(slot, zero), self.site));
        }
    }
}

/// Whether control is known not to reach the end of `block`.
pub(super) fn diverges(block: &[Stmt]) -> bool {
    let Some(last) = block.last() else { return false };
    match &last.kind {
        StmtKind::Block(inner) => diverges(inner),
        StmtKind::If { branches, otherwise } => {
            diverges(otherwise) && branches.iter().all(|(_, body)| diverges(body))
        }
        StmtKind::Switch(switch) => {
            diverges(&switch.otherwise) && switch.cases.iter().all(|(_, body)| diverges(body))
        }
        _ => last.kind.leaves(),
    }
}
