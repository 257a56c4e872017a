//! Places, which are lowered in two steps. `gather` evaluates the indices, keys and pointers in their turn, and
//! `look_up` walks the path later: for `xs[i] = f()`, after the call.

use std::ops::Range;

use super::Lowering;
use super::derive::Derived;
use super::effects::Effects;
use super::lowering::Binding;
use super::order::Order;
use crate::mir::{Check, ExprId, ExprKind, LocalId, StorageOp, Ty, TypeKind};
use crate::syntax::operator::BinaryOp;
use crate::types::body as checked;

/// The fields of a map's entry.
pub(super) const HASH: u32 = 0;
pub(super) const KEY: u32 = crate::mir::ENTRY_KEY;
pub(super) const VALUE: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Change,
}

/// What walking the path to a place will do.
#[derive(Clone, Copy, Default)]
pub(super) struct Lookup {
    pub effects: Effects,
    /// It goes through storage that it unshares, so a copy of that must be taken first.
    pub unshares: bool,
    /// It may add a key to a map, or looks for a resource in one or behind a pointer, which takes a statement.
    pub inserts: bool,
}

impl Lowering<'_, '_> {
    /// A place with nothing between its operands and its lookup.
    pub(super) fn place(&mut self, place: checked::ExprId, access: Access) -> ExprId {
        let first = self.mark();
        self.gather(place, access);
        self.settle(first, Order::Any);
        let found = self.look_up(place, access, &mut { first });
        self.draft.pending.truncate(first);
        found
    }

    /// Pushes the operands of `place`.
    pub(super) fn gather(&mut self, place: checked::ExprId, access: Access) -> Lookup {
        let body = self.source.body;
        let changes = access == Access::Change;
        let only = |effects| Lookup { effects, ..Lookup::default() };
        match body[place].kind {
            checked::ExprKind::Local(local) => only(match self.binding(local) {
                Binding::Local(local) => self.draft.locals[local.index()].1,
                Binding::Alias(alias) => self.effects(alias),
                Binding::Pointer(pointer) => self.draft.locals[pointer.index()].1 | Effects::READS_MEMORY,
            }),
            checked::ExprKind::Global(symbol) if self.model.symbols[symbol].mutable => {
                only(Effects::READS_MEMORY)
            }
            checked::ExprKind::Global(_) => Lookup::default(),
            checked::ExprKind::Field { base, .. } => self.gather(base, access),
            checked::ExprKind::Deref(pointer) => {
                self.push(pointer);
                let inserts = self.model.is_object(body[place].ty);
                Lookup { inserts, ..only(Effects::READS_MEMORY | Effects::VISIBLE) }
            }
            checked::ExprKind::Index { base, index } if body.is_through_pointer(self.model, place) => {
                self.push(base);
                self.push(index);
                only(Effects::READS_MEMORY)
            }
            checked::ExprKind::Index { base, index } => {
                let mut lookup = self.gather(base, access);
                let sequence = self.lower_type(body[base].ty);
                lookup.unshares |= changes && !matches!(self.shape(sequence), TypeKind::Array(..));
                let index = self.push_before(index, lookup);
                if self.index_check(sequence, index) == Check::Checked {
                    lookup.effects |= Effects::VISIBLE;
                }
                lookup
            }
            checked::ExprKind::Entry { map, key } => {
                let lookup @ Lookup { effects, unshares, .. } = self.gather(map, access);
                self.push_before(key, lookup);
                let finding = Derived::MapGet(self.type_of(map)).effects(self.model);
                let insertion = if changes { effects.changing() } else { Effects::NONE };
                let inserts = changes || self.model.is_resource(self.type_of(map));
                Lookup { effects: effects | insertion | finding, unshares: unshares || changes, inserts }
            }
            _ => {
                self.push(place);
                // Only a variable can be changed.
                self.draft.pending.last_mut().expect("just pushed").early = changes;
                Lookup::default()
            }
        }
    }

    /// Pushes an operand that has to be evaluated before `lookup`, and gives it.
    pub(super) fn push_before(&mut self, operand: checked::ExprId, lookup: Lookup) -> ExprId {
        let slot = self.mark();
        self.push(operand);
        self.precede_lookup(slot..slot + 1, lookup);
        self.draft.pending[slot].value
    }

    pub(super) fn precede_lookup(&mut self, slots: Range<usize>, lookup: Lookup) {
        self.precede(slots.clone(), lookup.effects);
        for slot in slots.filter(|_| lookup.unshares) {
            let value = self.draft.pending[slot].value;
            let copy = if self.owns(value) { Effects::SHARES } else { Effects::NONE };
            self.draft.pending[slot].early |= (self.effects(value) | copy).may_share(lookup.effects);
        }
    }

    /// Builds `place` from its settled operands, which start at `next`. It is not yet wrapped for change.
    pub(super) fn look_up(&mut self, place: checked::ExprId, access: Access, next: &mut usize) -> ExprId {
        let outer = self.site;
        self.site = self.site_of(place);
        let body = self.source.body;
        let found = match body[place].kind {
            checked::ExprKind::Local(local) => self.variable_named(local),
            checked::ExprKind::Global(symbol) => self.global(symbol),
            checked::ExprKind::Field { base, index } => {
                let base = self.look_up(base, access, next);
                self.field(base, index)
            }
            checked::ExprKind::Deref(source) => {
                let (pointer, ty) = (self.next_operand(next), self.type_of(place));
                self.pointed_to(pointer, source, ty)
            }
            _ if body.is_through_pointer(self.model, place) => {
                let (pointer, offset) = (self.next_operand(next), self.next_operand(next));
                let moved = self.safely(BinaryOp::Add, pointer, offset);
                self.deref(moved, Check::Safe)
            }
            checked::ExprKind::Index { base, .. } => {
                let (base, index) = (self.look_up(base, access, next), self.next_operand(next));
                self.element(base, index, self.index_check(self.ty(base), index))
            }
            checked::ExprKind::Entry { map, .. } => {
                let ty = self.type_of(map);
                let (map, key) = (self.look_up(map, access, next), self.next_operand(next));
                match access {
                    Access::Read if self.is_resource(map) => {
                        self.entry_in_place(Derived::MapFind(ty), map, key)
                    }
                    Access::Read => self.call_derived(Derived::MapGet(ty), &[map, key]),
                    Access::Change => self.entry_in_place(Derived::MapSlot(ty), map, key),
                }
            }
            _ => self.next_operand(next),
        };
        self.site = outer;
        found
    }

    pub(super) fn next_operand(&mut self, next: &mut usize) -> ExprId {
        *next += 1;
        self.draft.pending[*next - 1].value
    }

    fn entry_in_place(&mut self, slot: Derived, map: ExprId, key: ExprId) -> ExprId {
        let map = self.pin(map, false);
        let again = self.repeat(map);
        let position = self.call_derived(slot, &[map, key]);
        let position = self.variable("position", position);
        self.entry_part(again, position, VALUE)
    }

    pub(super) fn entry_part(&mut self, map: ExprId, position: LocalId, part: u32) -> ExprId {
        let (entries, position) = (self.field(map, 0), self.local(position));
        let entry = self.element(entries, position, Check::Safe);
        self.field(entry, part)
    }

    #[inline]
    fn binding(&self, local: checked::LocalId) -> Binding {
        self.source.bindings[local.index()].expect("a local is declared before it is used")
    }

    #[inline]
    pub(super) fn variable_named(&mut self, local: checked::LocalId) -> ExprId {
        match self.binding(local) {
            Binding::Local(local) => self.local(local),
            Binding::Alias(place) => self.repeat(place),
            Binding::Pointer(pointer) => self.target_of(pointer),
        }
    }

    fn index_check(&self, sequence: Ty, index: ExprId) -> Check {
        match (self.shape(sequence), self.constant(index)) {
            (&TypeKind::Array(_, length), Some(index)) if (0..length.into()).contains(&index) => Check::Safe,
            _ => self.bounds_check(),
        }
    }

    pub(super) fn bounds_check(&self) -> Check {
        if self.source.unchecked { Check::Safe } else { Check::Checked }
    }

    /// Rewrites `place` so that it can be changed, and notes that it is.
    pub(super) fn for_change(&mut self, place: ExprId) -> ExprId {
        let kind = match self.kind(place) {
            ExprKind::Field { base, index } => ExprKind::Field { base: self.for_change(base), index },
            ExprKind::Payload { base, variant } => ExprKind::Payload { base: self.for_change(base), variant },
            ExprKind::Index { base, index, check } => {
                ExprKind::Index { base: self.unshared(base), index, check }
            }
            ExprKind::Unbox(base) => ExprKind::Unbox(self.unshared(base)),
            root => {
                let reading = match root {
                    ExprKind::Local(local) => {
                        let (local, reading) = &mut self.draft.locals[local.index()];
                        local.changed = true;
                        *reading
                    }
                    _ => Effects::READS_MEMORY,
                };
                self.draft.nodes[place.index()].effects |= reading.changing();
                return place;
            }
        };
        self.rewrite(place, kind)
    }

    /// `place`, ready for a change to what it holds.
    pub(super) fn unshared(&mut self, place: ExprId) -> ExprId {
        let (place, ty) = (self.for_change(place), self.ty(place));
        if matches!(self.shape(ty), TypeKind::Array(..)) {
            place
        } else {
            self.node(ExprKind::Unique(place), ty)
        }
    }

    /// Evaluates the operands of `raw` now, unless they are trivial, so that `repeat` can be used on it. With
    /// `lasting`, the repeats find the same place even after other code has run.
    pub(super) fn pin(&mut self, raw: ExprId, lasting: bool) -> ExprId {
        let kind = match self.kind(raw) {
            ExprKind::Field { base, index } => ExprKind::Field { base: self.pin(base, lasting), index },
            ExprKind::Payload { base, variant } => {
                ExprKind::Payload { base: self.pin(base, lasting), variant }
            }
            ExprKind::Unbox(base) => ExprKind::Unbox(self.pin(base, lasting)),
            ExprKind::Index { base, index, check } => ExprKind::Index {
                base: self.pin(base, lasting),
                index: self.pin_value(index, lasting),
                check,
            },
            ExprKind::Deref { pointer, check } => {
                ExprKind::Deref { pointer: self.pin_value(pointer, lasting), check }
            }
            kind @ (ExprKind::Local(_) | ExprKind::Global(_)) => kind,
            _ => return self.pin_value(raw, lasting),
        };
        self.rewrite(raw, kind)
    }

    pub(super) fn pin_value(&mut self, value: ExprId, lasting: bool) -> ExprId {
        let is_pinned = self.is_trivial(value) && (!lasting || self.effects(value).is_fixed());
        let pinned = if is_pinned { value } else { self.spill(value) };
        self.draft.nodes[pinned.index()].spent = false;
        pinned
    }

    /// Pins `raw` and makes its checks now, so that it and its repeats need none.
    pub(super) fn locate(&mut self, raw: ExprId, lasting: bool) -> ExprId {
        let pinned = self.pin(raw, lasting);
        if !self.effects(pinned).does_something() {
            return pinned;
        }
        self.discard(pinned);
        self.repeat(pinned)
    }

    /// A constant, or a variable or one of its fields.
    pub(super) fn is_trivial(&self, id: ExprId) -> bool {
        match self.kind(id) {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Local(_) | ExprKind::Global(_) => true,
            ExprKind::Field { base, .. } | ExprKind::Unbox(base) => self.is_trivial(base),
            _ => false,
        }
    }

    /// Another tree for a pinned place or value, without the checks that the first has made.
    pub(super) fn repeat(&mut self, pinned: ExprId) -> ExprId {
        let kind = match self.kind(pinned) {
            ExprKind::Field { base, index } => ExprKind::Field { base: self.repeat(base), index },
            ExprKind::Payload { base, variant } => ExprKind::Payload { base: self.repeat(base), variant },
            ExprKind::Unbox(base) => ExprKind::Unbox(self.repeat(base)),
            ExprKind::Index { base, index, .. } => {
                ExprKind::Index { base: self.repeat(base), index: self.repeat(index), check: Check::Safe }
            }
            ExprKind::Deref { pointer, .. } => {
                ExprKind::Deref { pointer: self.repeat(pointer), check: Check::Safe }
            }
            // The position of an element that a pattern counts from the end.
            ExprKind::Binary { op, check, left, right } => {
                ExprKind::Binary { op, check, left: self.repeat(left), right: self.repeat(right) }
            }
            ExprKind::Storage(StorageOp::Len, list) => {
                let list = self.repeat(self.draft.operands[list][0]);
                return self.length(list);
            }
            leaf => leaf,
        };
        self.node(kind, self.ty(pinned))
    }

    /// The temporary of which `value` is the last use.
    pub(super) fn spent_local(&self, value: ExprId) -> Option<LocalId> {
        match self.kind(value) {
            ExprKind::Local(local) if self.at(value).spent => Some(local),
            _ => None,
        }
    }
}
