//! The addresses of places, and of borrowed values.

use super::memory::Header;
use super::{Address, Emitter};
use crate::backend::llvm::aliasing::Region;
use crate::backend::llvm::checks::Checker;
use crate::backend::llvm::ir::{Atom, Scalar, Value};
use crate::mir::*;

impl<'a> Emitter<'_, 'a> {
    /// A value is put in a temporary.
    pub(super) fn address(&mut self, id: ExprId) -> Address<'a> {
        let Expr { kind, site, .. } = self.body[id];
        match kind {
            ExprKind::Local(local) => self.local_address(local),
            ExprKind::Global(global) => {
                let pointer = Value::pointer(Atom::Global(self.module.names.global(global)));
                Address { pointer, region: Region::Typed }
            }
            ExprKind::Field { base, index } => {
                let whole = self.address(base);
                self.field(whole, self.body[base].ty, index)
            }
            ExprKind::Index { base, index, check } => self.index(base, index, check, site),
            ExprKind::Deref { pointer, check } => {
                let pointer = self.scalar(pointer);
                if check == Check::Checked {
                    self.check(Checker::Null, &[pointer], site);
                }
                Address { pointer, region: Region::Untyped }
            }
            ExprKind::Payload { base, .. } => {
                let whole = self.address(base);
                self.payload(whole, self.body[base].ty)
            }
            ExprKind::Unbox(base) => {
                let block = self.scalar(base);
                self.content(block, self.body[base].ty)
            }
            ExprKind::Unique(place) => self.unique(place, site),
            _ => self.in_temporary(id),
        }
    }

    pub(super) fn in_temporary(&mut self, id: ExprId) -> Address<'a> {
        let temporary = self.temporary(self.body[id].ty);
        self.build(id, temporary);
        temporary
    }

    pub(super) fn field(&mut self, whole: Address<'a>, ty: Ty, index: u32) -> Address<'a> {
        let pointer = self.code.field(self.types.stored(ty), whole.pointer, index);
        Address { pointer, region: whole.region.inner(Region::Field(ty, index)) }
    }

    pub(super) fn payload(&mut self, whole: Address<'a>, ty: Ty) -> Address<'a> {
        Address { pointer: self.code.field(self.types.stored(ty), whole.pointer, 1), region: Region::Untyped }
    }

    /// The value in a box lies after the count, and in an erased one after the type too.
    pub(super) fn content(&mut self, block: Value, ty: Ty) -> Address<'a> {
        let words = Scalar::WORD.int(if ty == TypeDef::ERASED { 2 } else { 1 });
        Address { pointer: self.code.element("i64", block, words), region: Region::Typed }
    }

    pub(super) fn element(&mut self, first: Address<'a>, ty: Ty, index: Value) -> Address<'a> {
        Address { pointer: self.code.element(self.types.stored(ty), first.pointer, index), ..first }
    }

    /// Of a list, string or array.
    pub(super) fn first_element(&mut self, sequence: Address<'a>, ty: Ty) -> Address<'a> {
        match self.program[ty].kind {
            TypeKind::Array(..) => Address { region: sequence.region.inner(Region::Element), ..sequence },
            _ => Address { pointer: self.read_header(sequence, Header::Data), region: Region::Element },
        }
    }

    pub(super) fn length(&mut self, sequence: Address<'a>, ty: Ty) -> Value<'a> {
        match self.program[ty].kind {
            TypeKind::Array(_, length) => Scalar::WORD.int(length),
            _ => self.read_header(sequence, Header::Length),
        }
    }

    fn index(&mut self, base: ExprId, index: ExprId, check: Check, site: Site) -> Address<'a> {
        let (index, sequence, ty) = (self.scalar(index), self.address(base), self.body[base].ty);
        if check == Check::Checked {
            let length = self.length(sequence, ty);
            self.check(Checker::Index(index.ty.int_type()), &[index, length], site);
        }
        let first = self.first_element(sequence, ty);
        self.element(first, self.program.element(ty), index)
    }

    fn unique(&mut self, place: ExprId, site: Site) -> Address<'a> {
        let (address, ty, site) = (self.address(place), self.body[place].ty, self.site(site));
        if self.types.scalar(ty).is_none() {
            let element = self.element_descriptor(ty);
            self.runtime(None, "@crow_list_unique", &[address.pointer, element, site]);
            return address;
        }
        let shared = self.load(Scalar::Pointer, address);
        let own = if ty == TypeDef::ERASED {
            self.runtime(Some(Scalar::Pointer), "@crow_erased_unique", &[shared, site])
        } else {
            let content = self.element_descriptor(ty);
            self.runtime(Some(Scalar::Pointer), "@crow_box_unique", &[shared, content, site])
        };
        self.store(own, address);
        address
    }

    pub(super) fn element_descriptor(&mut self, ty: Ty) -> Value<'a> {
        self.module.descriptor(self.program.element(ty))
    }
}
