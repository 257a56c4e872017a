//! Loops.

use std::mem;

use super::Lowering;
use super::defer::{Exit, Scope};
use super::effects::Effects;
use super::nodes::ISIZE;
use super::place::{Access, HASH, KEY, VALUE};
use crate::mir::{
    Block, Check, ExprId, Label, LocalId, Loop, Passing, StmtKind, StorageOp, TypeDef, TypeKind,
};
use crate::source::{Names, Span};
use crate::syntax::operator::BinaryOp;
use crate::types::body::{self as checked, Condition, LoopHead};

/// The fields of a deque.
const RING: u32 = 0;
const FRONT: u32 = 1;
const COUNT: u32 = 2;

/// The condition of a loop, as far as it needs no statements. The body begins at `start`.
struct Head {
    id: checked::LoopId,
    start: usize,
    test: Option<ExprId>,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn loop_statement(&mut self, checked::Loop { id, head, body }: &'a checked::Loop) {
        let label = self.new_label();
        self.scopes.push(Scope::Loop(*id, label));
        let mut lowered = match *head {
            LoopHead::While { ref setup, ref conditions, ref step } => {
                self.while_loop(*id, label, setup, conditions, step, body)
            }
            LoopHead::Range { counter, start, end, inclusive, step } => {
                self.range_loop(label, counter, [Some(start), Some(end), step], inclusive, body)
            }
            LoopHead::Each { key, item, source }
                if key.into_iter().chain([item]).any(|name| self.is_view(name)) =>
            {
                self.resource_loop(label, key, item, source, body)
            }
            LoopHead::Each { key, item, source } => self.each_loop(label, key, item, source, body),
        };
        self.scopes.pop();
        if self.is_deep() {
            self.draft.out.append(&mut lowered.setup);
        }
        self.emit_loop(lowered);
    }

    pub(super) fn emit_loop(&mut self, lowered: Loop) {
        lowered.condition.map(|condition| self.noted(condition));
        self.emit(StmtKind::Loop(Box::new(lowered)));
    }

    fn while_loop(
        &mut self,
        id: checked::LoopId,
        label: Label,
        setup: &'a [checked::Stmt],
        conditions: &'a [Condition],
        step: &'a [checked::Stmt],
        body: &'a [checked::Stmt],
    ) -> Loop {
        if let Some(first) = conditions.first() {
            self.site = self.site_of(first.tested());
        }
        let held = self.draft.held;
        let setup = self.block(|this| setup.iter().for_each(|stmt| this.statement(stmt)));
        self.start_rounds();
        let (body, condition) = self.capture(|this| {
            let round = this.open_frame();
            let mut head = Head { id, start: this.draft.out.len(), test: None };
            for condition in conditions {
                if let Condition::Test(test) = *condition {
                    this.go_on_if_all(test, &mut head);
                } else {
                    let (test, bindings) = this.condition(condition);
                    test.into_iter().for_each(|holds| this.go_on_if(holds, &mut head));
                    this.draft.out.extend(bindings);
                }
            }
            this.statements(body);
            this.close_frame(round);
            head.test
        });
        let step = self.block(|this| this.statements(step));
        self.draft.held = held;
        Loop { label, setup, condition, step, body, makes_progress: false }
    }

    /// Takes `a && b` part by part, so that `a` can stay in the head even if `b` needs statements.
    fn go_on_if_all(&mut self, test: checked::ExprId, head: &mut Head) {
        let mut last = test;
        // Only the left side is taken apart, so that the head is no deeper a tree than the source.
        if let checked::ExprKind::Binary(BinaryOp::And, left, right) = self.source.body[test].kind {
            self.go_on_if_all(left, head);
            last = right;
        }
        let holds = self.expr(last);
        self.go_on_if(holds, head);
    }

    fn go_on_if(&mut self, holds: ExprId, head: &mut Head) {
        if self.draft.out.len() > head.start {
            let fails = self.not(holds);
            self.when(fails, |this| this.leave(Exit::Break(head.id), None));
        } else {
            head.test = Some(head.test.map_or(holds, |earlier| self.safely(BinaryOp::And, earlier, holds)));
        }
    }

    /// What the head has made so far outlives the loop, so no `break` or `continue` drops it.
    pub(super) fn start_rounds(&mut self) {
        let own = self.scopes.iter().rposition(|scope| matches!(scope, Scope::Loop(..))).unwrap_or_default();
        self.scopes[own..].rotate_left(1);
    }

    /// The body of a loop, with what it may do.
    pub(super) fn loop_body(&mut self, body: &'a [checked::Stmt]) -> (Block, Effects) {
        self.start_rounds();
        let before = mem::take(&mut self.draft.emitted);
        let block = self.block(|this| this.statements(body));
        let effects = self.draft.emitted;
        self.draft.emitted |= before;
        (block, effects)
    }

    pub(super) fn advance(&mut self, counter: LocalId, op: BinaryOp, by: ExprId) {
        let count = self.local(counter);
        let next = self.safely(op, count, by);
        self.set(counter, next);
    }

    /// A loop that goes on while `counter` compares so with `end`.
    pub(super) fn bounded(&mut self, label: Label, counter: LocalId, op: BinaryOp, end: ExprId) -> Loop {
        let count = self.local(counter);
        Loop { condition: Some(self.safely(op, count, end)), ..Loop::new(label) }
    }

    fn each_loop(
        &mut self,
        label: Label,
        key: Option<checked::LocalId>,
        item: checked::LocalId,
        source: checked::ExprId,
        body: &'a [checked::Stmt],
    ) -> Loop {
        self.site = self.site_of(source);
        let (raw, access) = self.lent_or_read(source);
        let is_map = self.is_map(raw);
        let is_used = |local: checked::Local| local.name != Names::DISCARD || local.declared == Span::NONE;
        let [key, item] = [key, Some(item)]
            .map(|name| name.filter(|&name| is_used(self.source.body[name])).map(|name| self.declare(name)));
        let (rest, effects) = self.loop_body(body);
        let name = self.name("index");
        let counter = key.filter(|_| !is_map).unwrap_or_else(|| self.new_local(name, ISIZE, Passing::Value));
        let (setup, walked) = self.capture(|this| this.walked(raw, access, effects));
        self.walk(label, setup, walked, counter, |this| {
            for (local, part) in [(key.filter(|_| is_map), KEY), (item, VALUE)] {
                let Some(local) = local else { continue };
                let value = this.walked_part(walked, counter, part);
                this.initialise(local, value);
            }
            this.draft.out.extend(rest);
        })
    }

    /// A loop with a `round` for each element of a sequence or entry of a map.
    pub(super) fn walk(
        &mut self,
        label: Label,
        setup: Block,
        walked: ExprId,
        counter: LocalId,
        round: impl FnOnce(&mut Self),
    ) -> Loop {
        let (is_map, whole) = (self.is_map(walked), self.repeat(walked));
        let sequence = if is_map { self.field(whole, 0) } else { whole };
        let length = if self.is_deque(whole) { self.field(whole, COUNT) } else { self.length(sequence) };
        self.counting(label, setup, counter, length, |this| {
            if is_map {
                this.skip_hole(walked, counter, label);
            }
            round(this);
        })
    }

    /// The `KEY` or the `VALUE` of this round. The key of a sequence is its index.
    pub(super) fn walked_part(&mut self, walked: ExprId, counter: LocalId, part: u32) -> ExprId {
        if part == KEY && !self.is_map(walked) {
            return self.local(counter);
        }
        let whole = self.repeat(walked);
        if self.is_map(whole) {
            self.entry_part(whole, counter, part)
        } else if self.is_deque(whole) {
            self.queued_at(whole, counter)
        } else {
            self.element_at(whole, counter)
        }
    }

    fn is_map(&self, walked: ExprId) -> bool {
        matches!(self.shape(self.ty(walked)), TypeKind::Struct(..)) && !self.is_deque(walked)
    }

    pub(super) fn is_deque(&self, walked: ExprId) -> bool {
        let deque = self.model.library.deque;
        deque.is_some()
            && matches!(self.shape(self.ty(walked)), TypeKind::Struct(name, _) if name.symbol == deque)
    }

    /// Before a deque is dropped, moves the elements that have wrapped round its ring to after the others.
    pub(super) fn unwrap_ring(&mut self, deque: ExprId) {
        let [ring, front, count, cleared_front, cleared_count] =
            [RING, FRONT, COUNT, FRONT, COUNT].map(|field| {
                let whole = self.repeat(deque);
                self.field(whole, field)
            });
        let (end, size) = (self.safely(BinaryOp::Add, front, count), self.less_than_length(ring, 0));
        let wrapped = self.safely(BinaryOp::Subtract, end, size);
        let wrapped = self.variable("wrapped", wrapped);
        for field in [cleared_front, cleared_count] {
            let zero = self.int(0, ISIZE);
            self.assign(field, zero);
        }
        // One that has been moved from may have kept its counts.
        let is_filled = self.is_filled(ring);
        self.when(is_filled, |this| this.rotate(ring, wrapped));
    }

    /// Moves so many elements from the start of `ring` to its end, and leaves empty slots.
    fn rotate(&mut self, ring: ExprId, count: LocalId) {
        let count = self.local(count);
        self.count_up_to(count, |this, counter, _| {
            let [from, to] = [(); 2].map(|()| this.repeat(ring));
            let slot = this.element_at(from, counter);
            let element = this.take(slot);
            let element = this.variable("element", element);
            let element = this.last_use(element);
            let push = this.storage(StorageOp::Push, &[to, element], TypeDef::VOID);
            this.discard(push);
        });
    }

    fn queued_at(&mut self, deque: ExprId, counter: LocalId) -> ExprId {
        let [ring, measured, front] = [RING, RING, FRONT].map(|field| {
            let whole = self.repeat(deque);
            self.field(whole, field)
        });
        let (mask, count) = (self.less_than_length(measured, 1), self.local(counter));
        let position = self.safely(BinaryOp::Add, front, count);
        let slot = self.safely(BinaryOp::BitAnd, position, mask);
        let option = self.element(ring, slot, Check::Safe);
        self.carried(option, 1, 0)
    }

    /// What a loop whose body has these `effects` walks: the place itself if that will do, or else a copy of it or
    /// another name for it.
    fn walked(&mut self, mut raw: ExprId, access: Access, effects: Effects) -> ExprId {
        let is_left_alone = access == Access::Change || !self.effects(raw).conflicts_with(effects);
        if self.is_trivial(raw) && is_left_alone {
            return raw;
        }
        let passing = if access == Access::Change { Passing::Place } else { Passing::Value };
        if let Some(element) = self.builder.element_if_huge(self.ty(raw)).filter(|_| access == Access::Read) {
            let list = self.builder.list_of(element);
            raw = self.array_to_list(raw, list);
        }
        let name = self.name("items");
        let items = self.new_local(name, self.ty(raw), passing);
        self.initialise(items, raw);
        self.local(items)
    }

    pub(super) fn element_at(&mut self, sequence: ExprId, counter: LocalId) -> ExprId {
        let index = self.local(counter);
        self.element(sequence, index, Check::Safe)
    }

    /// Goes on to the next entry of `map` if this one has been removed.
    pub(super) fn skip_hole(&mut self, map: ExprId, counter: LocalId, label: Label) {
        let map = self.repeat(map);
        let hash = self.entry_part(map, counter, HASH);
        let is_hole = self.with_int(BinaryOp::Equal, hash, 0);
        self.when(is_hole, |this| this.emit(StmtKind::Continue(label)));
    }

    pub(super) fn counting(
        &mut self,
        label: Label,
        mut setup: Block,
        counter: LocalId,
        length: ExprId,
        write: impl FnOnce(&mut Self),
    ) -> Loop {
        setup.extend(self.block(|this| {
            let zero = this.int(0, ISIZE);
            this.initialise(counter, zero);
        }));
        let (head, body) = (self.bounded(label, counter, BinaryOp::Less, length), self.block(write));
        let one = self.int(1, ISIZE);
        Loop { setup, body, step: self.block(|this| this.advance(counter, BinaryOp::Add, one)), ..head }
    }

    /// Emits a loop of the compiler's own, whose counter goes from 0 up to `length`.
    pub(super) fn count_up_to(&mut self, length: ExprId, write: impl FnOnce(&mut Self, LocalId, Label)) {
        let (label, name) = (self.new_label(), self.name("index"));
        let counter = self.new_local(name, ISIZE, Passing::Value);
        let lowered = self.counting(label, Vec::new(), counter, length, |this| write(this, counter, label));
        self.emit_loop(lowered);
    }
}
