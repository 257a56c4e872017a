//! Stack slots, loads, stores and copies of bytes.

use super::{Address, Binding, Emitter};
use crate::backend::llvm::aliasing::Region;
use crate::backend::llvm::ir::{Relative, Scalar, Value};
use crate::backend::llvm::types::{LIST, payload_room};
use crate::mir::*;

/// Part by part, the optimiser sees which bytes are pointers and what they cannot alias, and the processor need not
/// wait for several narrow stores to feed one wide load.
const LARGEST_COPIED_BY_PARTS: u64 = 64;

/// The fields of a list's header.
#[derive(Clone, Copy)]
pub enum Header {
    Data,
    Length,
    Owner,
}

impl<'a> Emitter<'_, 'a> {
    /// Memory that lasts until the end of the current statement, or of the block if that is a `Let`.
    pub(super) fn slot(&mut self, hint: &'a str, ty: Ty) -> Address<'a> {
        let TypeDef { size, align, .. } = self.program[ty];
        let pointer = self.code.stack_slot(hint, self.types.stored(ty), align);
        if self.module.options.optimised {
            let extent = [Scalar::WORD.int(size), pointer];
            self.runtime(None, "@llvm.lifetime.start.p0", &extent);
            self.live_slots.push(extent);
        }
        Address { pointer, region: Region::Typed }
    }

    pub(super) fn temporary(&mut self, ty: Ty) -> Address<'a> {
        self.slot("_", ty)
    }

    /// Lets the optimiser reuse all but the first `kept` live slots.
    pub(super) fn end_slots(&mut self, kept: usize) {
        for extent in self.live_slots.drain(kept..) {
            if self.code.is_reachable() {
                self.module.call(self.code, None, "@llvm.lifetime.end.p0", &extent);
            }
        }
    }

    pub(super) fn needs_memory(&self, id: LocalId) -> bool {
        let local = self.body[id];
        local.changed
            || local.escapes
            || self.types.scalar(local.ty).is_none()
            || matches!(self.bindings[id.index()], Binding::Pinned)
    }

    pub(super) fn bind_value(&mut self, id: LocalId, value: Value<'a>) {
        if self.needs_memory(id) {
            let address = self.bind_slot(id);
            self.store(value, address);
        } else {
            self.bindings[id.index()] = Binding::Value(value);
        }
    }

    pub(super) fn bind_slot(&mut self, id: LocalId) -> Address<'a> {
        let local = self.body[id];
        let slot = self.slot(&self.program[local.name], local.ty);
        self.bind_memory(id, slot.pointer, slot.region);
        self.local_address(id)
    }

    pub(super) fn bind_memory(&mut self, id: LocalId, pointer: Value<'a>, region: Region) {
        let region = if self.body[id].escapes { Region::Untyped } else { region };
        self.bindings[id.index()] = Binding::Memory(Address { pointer, region });
    }

    pub(super) fn local_address(&mut self, id: LocalId) -> Address<'a> {
        match self.bindings[id.index()] {
            Binding::Memory(address) => address,
            Binding::Value(value) => {
                let copy = self.temporary(self.body[id].ty);
                self.store(value, copy);
                copy
            }
            Binding::Unbound | Binding::Pinned => unreachable!("a local is declared before it is used"),
        }
    }

    fn aliasing(&mut self, ty: Scalar, region: Region) -> Option<(&'static str, Relative)> {
        let tag = self.module.options.optimised.then(|| self.module.metadata.access(ty, region))??;
        Some((", !tbaa !", tag))
    }

    pub(super) fn load(&mut self, ty: Scalar, from: Address) -> Value<'a> {
        let aliasing = self.aliasing(ty, from.region);
        self.code.load(ty, from.pointer, aliasing)
    }

    pub(super) fn store(&mut self, value: Value, to: Address) {
        let aliasing = self.aliasing(value.ty, to.region);
        self.code.store(value, to.pointer, aliasing);
    }

    pub(super) fn header_field(&mut self, list: Address<'a>, field: Header) -> (Scalar, Address<'a>) {
        let (ty, region) = match field {
            Header::Length => (Scalar::WORD, Region::Length),
            Header::Data | Header::Owner => (Scalar::Pointer, Region::Typed),
        };
        let pointer = self.code.field(LIST, list.pointer, field as u32);
        (ty, Address { pointer, region: list.region.inner(region) })
    }

    pub(super) fn read_header(&mut self, list: Address<'a>, field: Header) -> Value<'a> {
        let (ty, address) = self.header_field(list, field);
        self.load(ty, address)
    }

    pub(super) fn write_header(&mut self, list: Address<'a>, values: [Value; 3]) {
        for (field, value) in [Header::Data, Header::Length, Header::Owner].into_iter().zip(values) {
            let (_, address) = self.header_field(list, field);
            self.store(value, address);
        }
    }

    /// The two are the same memory, or do not overlap.
    pub(super) fn copy_bytes(&mut self, to: Address<'a>, from: Address<'a>, ty: Ty) {
        let TypeDef { ref kind, size, .. } = self.program[ty];
        let by_parts = self.module.options.optimised && size <= LARGEST_COPIED_BY_PARTS;
        match *kind {
            TypeKind::Void => {}
            _ if let Some(scalar) = self.types.scalar(ty) => {
                let value = self.load(scalar, from);
                self.store(value, to);
            }
            TypeKind::Str | TypeKind::List(_) if by_parts => {
                let values =
                    [Header::Data, Header::Length, Header::Owner].map(|field| self.read_header(from, field));
                self.write_header(to, values);
            }
            TypeKind::Struct(_, ref fields) if by_parts && self.program[ty].owns => {
                for (index, field) in (0..).zip(fields) {
                    let (to, from) = (self.field(to, ty, index), self.field(from, ty, index));
                    self.copy_bytes(to, from, field.ty);
                }
            }
            TypeKind::Enum(_, tag, _) if by_parts => {
                let (to_tag, from_tag) = (self.field(to, ty, 0), self.field(from, ty, 0));
                self.copy_bytes(to_tag, from_tag, TypeDef::int(tag));
                let (to, from) = (self.payload(to, ty), self.payload(from, ty));
                self.copy_range(to.pointer, from.pointer, payload_room(&self.program[ty]));
            }
            _ => self.copy_range(to.pointer, from.pointer, size),
        }
    }

    pub(super) fn copy_range(&mut self, to: Value, from: Value, size: u64) {
        self.runtime(
            None,
            "@llvm.memcpy.p0.p0.i64",
            &[to, from, Scalar::WORD.int(size), Scalar::Bool.zero()],
        );
    }

    pub(super) fn clear(&mut self, place: Address<'a>, ty: Ty) {
        match (self.types.scalar(ty), &self.program[ty].kind) {
            (Some(scalar), _) => self.store(scalar.zero(), place),
            (_, TypeKind::Void) => {}
            (_, TypeKind::Str | TypeKind::List(_)) => {
                self.write_header(place, [Value::NULL, Scalar::WORD.zero(), Value::NULL]);
            }
            _ => {
                let size = Scalar::WORD.int(self.program[ty].size);
                self.runtime(
                    None,
                    "@llvm.memset.p0.i64",
                    &[place.pointer, Scalar::BYTE.zero(), size, Scalar::Bool.zero()],
                );
            }
        }
    }
}
