//! The operations on lists and strings, each a call of the runtime.

use super::memory::Header;
use super::{Address, Emitter};
use crate::backend::llvm::aliasing::Region;
use crate::backend::llvm::checks::Checker;
use crate::backend::llvm::ir::{Scalar, Value};
use crate::mir::*;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn storage_scalar(&mut self, op: StorageOp, args: &[ExprId], expr: Expr) -> Value<'a> {
        let scalar = self.types.value_type(expr.ty);
        if op == StorageOp::Pop {
            let last = self.temporary(expr.ty);
            self.storage(op, args, expr, last);
            return self.load(scalar, last);
        }
        let (sequence, ty) = (self.address(args[0]), self.body[args[0]].ty);
        match op {
            StorageOp::Len => self.length(sequence, ty),
            StorageOp::Data => self.first_element(sequence, ty).pointer,
            StorageOp::IsUnique => self.runtime(Some(scalar), "@crow_list_is_unique", &[sequence.pointer]),
            StorageOp::HashBytes => self.runtime(Some(scalar), "@crow_bytes_hash", &[sequence.pointer]),
            StorageOp::CompareBytes => {
                let other = self.address(args[1]);
                self.runtime(Some(scalar), "@crow_bytes_compare", &[sequence.pointer, other.pointer])
            }
            _ => unreachable!("{op:?} gives no scalar"),
        }
    }

    /// A place that is changed is looked up after the other operands, which may read it.
    pub(super) fn storage(
        &mut self,
        op: StorageOp,
        args: &[ExprId],
        Expr { ty, site, .. }: Expr,
        to: Address<'a>,
    ) {
        match op {
            StorageOp::Slice(check) => self.slice(args, check, site, to),
            StorageOp::Repeat => self.repeat_element(args[0], args[1], ty, site, to),
            StorageOp::FromRaw => {
                let (first, count) = (self.scalar(args[0]), self.scalar(args[1]));
                let (room, element) = (self.new_list(to, ty, count, site), self.element_descriptor(ty));
                self.runtime(None, "@crow_copy", &[room.pointer, element, first, count]);
            }
            StorageOp::Row => {
                let (index, table) = (self.scalar(args[1]), self.address(args[0]));
                self.runtime(None, "@crow_list_row", &[to.pointer, table.pointer, index]);
            }
            StorageOp::Push => self.push(args[0], &args[1..], site),
            StorageOp::Pop => {
                let [list, element] = self.list(args[0]);
                // Even a `void` element has a byte, which is written.
                let to = if ty == TypeDef::VOID { self.temporary(ty) } else { to };
                self.runtime(None, "@crow_list_pop", &[to.pointer, list, element]);
            }
            StorageOp::Append => {
                let (more, list) = (self.address(args[1]), self.address(args[0]));
                self.append(list, more, self.body[args[0]].ty, site);
            }
            StorageOp::Concat => {
                self.build(args[0], to);
                let more = self.address(args[1]);
                self.append(to, more, ty, site);
            }
            StorageOp::Reserve => {
                let (count, [list, element], site) =
                    (self.scalar(args[1]), self.list(args[0]), self.site(site));
                self.runtime(None, "@crow_list_reserve", &[list, element, count, site]);
            }
            StorageOp::Truncate => {
                let (length, [list, element]) = (self.scalar(args[1]), self.list(args[0]));
                self.runtime(None, "@crow_list_truncate", &[list, element, length]);
            }
            StorageOp::Terminated => {
                let (text, site) = (self.address(args[0]), self.site(site));
                self.runtime(None, "@crow_bytes_terminated", &[to.pointer, text.pointer, site]);
            }
            _ => unreachable!("{op:?} gives a scalar"),
        }
    }

    /// Makes a list of `count` slots, and gives the first.
    pub(super) fn new_list(&mut self, to: Address<'a>, ty: Ty, count: Value, site: Site) -> Address<'a> {
        let args = [to.pointer, self.element_descriptor(ty), count, self.site(site)];
        Address {
            pointer: self.runtime(Some(Scalar::Pointer), "@crow_list_new", &args),
            region: Region::Element,
        }
    }

    /// The first two arguments of most of the runtime's functions.
    fn list(&mut self, list: ExprId) -> [Value<'a>; 2] {
        [self.address(list).pointer, self.element_descriptor(self.body[list].ty)]
    }

    fn slice(&mut self, args: &[ExprId], check: Check, site: Site, to: Address<'a>) {
        let (start, end) = (self.scalar(args[1]), args.get(2).map(|&end| self.scalar(end)));
        let (list, element) = (self.address(args[0]), self.element_descriptor(self.body[args[0]].ty));
        let length = self.read_header(list, Header::Length);
        let end = end.unwrap_or(length);
        if check == Check::Checked {
            self.check(Checker::Slice, &[start, end, length], site);
        }
        self.runtime(None, "@crow_list_slice", &[to.pointer, list.pointer, element, start, end]);
    }

    /// Both operands are read before an array at `to` is written.
    fn repeat_element(&mut self, element: ExprId, count: ExprId, ty: Ty, site: Site, to: Address<'a>) {
        let is_array = matches!(self.program[ty].kind, TypeKind::Array(..));
        let is_zero = match self.body[element].kind {
            ExprKind::Int(bits) | ExprKind::Float(bits) => bits.unsigned() == 0,
            kind => matches!(kind, ExprKind::Zero),
        };
        if is_array && is_zero {
            return self.clear(to, ty);
        }
        let (count, element) = (self.scalar(count), self.address(element).pointer);
        let first = if is_array { to } else { self.new_list(to, ty, count, site) };
        let descriptor = self.element_descriptor(ty);
        self.runtime(None, "@crow_fill", &[first.pointer, descriptor, element, count]);
    }

    fn push(&mut self, list: ExprId, elements: &[ExprId], site: Site) {
        let first_slot = |emitter: &mut Self| {
            let ([list, descriptor], site) = (emitter.list(list), emitter.site(site));
            let args = [list, descriptor, Scalar::WORD.int(elements.len() as u64), site];
            Address {
                pointer: emitter.runtime(Some(Scalar::Pointer), "@crow_list_push", &args),
                region: Region::Element,
            }
        };
        if let &[element] = elements {
            return self.evaluate_into(element, first_slot);
        }
        let values = Vec::from_iter(elements.iter().map(|&element| self.scalar(element)));
        let first = first_slot(self);
        for (index, value) in (0..).zip(values) {
            let slot = self.element(first, self.body[elements[0]].ty, Scalar::WORD.int(index));
            self.store(value, slot);
        }
    }

    fn append(&mut self, list: Address<'a>, more: Address<'a>, ty: Ty, site: Site) {
        let (first, count) = (self.read_header(more, Header::Data), self.read_header(more, Header::Length));
        let args = [list.pointer, self.element_descriptor(ty), first, count, self.site(site)];
        self.runtime(None, "@crow_list_append", &args);
    }
}
