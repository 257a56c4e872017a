//! Values: a scalar is computed, and anything else is built in place.

use super::memory::Header;
use super::{Address, Binding, Emitter};
use crate::backend::llvm::aliasing::Region;
use crate::backend::llvm::ir::{Scalar, Value};
use crate::mir::*;

/// Fewer literals than this are stored one by one, where the optimiser sees each.
const LITERALS_WORTH_COPYING: usize = 8;

impl<'a> Emitter<'_, 'a> {
    pub(super) fn scalar(&mut self, id: ExprId) -> Value<'a> {
        let expr @ Expr { kind, ty, site } = self.body[id];
        let scalar = self.types.value_type(ty);
        match kind {
            ExprKind::Local(local) if let Binding::Value(value) = self.bindings[local.index()] => value,
            ExprKind::Zero => scalar.zero(),
            ExprKind::Int(bits) => scalar.int(bits.unsigned()),
            ExprKind::Float(bits) => scalar.float(bits.float()),
            ExprKind::Str(text) => self.module.string(text)[0],
            ExprKind::Function(function) => Value::pointer(self.module.function(function)),
            ExprKind::Copy(place) | ExprKind::Move(place) if !self.program[ty].owns => self.scalar(place),
            ExprKind::Copy(place) => {
                let block = self.scalar(place);
                self.runtime(None, "@crow_share", &[block]);
                block
            }
            ExprKind::Move(place) => {
                let address = self.address(place);
                let block = self.load(scalar, address);
                self.clear(address, ty);
                block
            }
            ExprKind::AddressOf(place) => self.address(place).pointer,
            ExprKind::Negate(operand, check) => self.negate(operand, check, site),
            ExprKind::Speculated { operation, when } => self.speculated(operation, when),
            ExprKind::Not(operand) | ExprKind::Complement(operand) => {
                let value = self.scalar(operand);
                self.code.binary("xor", value, scalar.int(if scalar == Scalar::Bool { 1 } else { -1 }))
            }
            ExprKind::Binary { op, .. } if op.is_logical() => self.logical(id),
            ExprKind::Binary { op, check, left, right } => self.binary(op, check, left, right, site),
            ExprKind::Convert(operand, check) => self.convert(operand, scalar, check, site),
            ExprKind::Call { .. } | ExprKind::CallCode { .. } => self.call(expr, None),
            ExprKind::Variant { variant, .. } => scalar.int(self.program.variant(ty, variant).tag),
            ExprKind::Tag(operand) if self.types.scalar(self.body[operand].ty).is_some() => {
                self.scalar(operand)
            }
            ExprKind::Tag(operand) => {
                let (whole, ty) = (self.address(operand), self.body[operand].ty);
                let tag = self.field(whole, ty, 0);
                self.load(scalar, tag)
            }
            ExprKind::Box(content) => self.boxed(content, ty, site),
            ExprKind::Storage(op, args) => self.storage_scalar(op, &self.body[args], expr),
            _ => {
                debug_assert!(kind.is_place(), "{kind:?} is no scalar");
                let address = self.address(id);
                self.load(scalar, address)
            }
        }
    }

    /// Stores a value of any type. Evaluating it must not read the memory at `to`.
    pub(super) fn build(&mut self, id: ExprId, to: Address<'a>) {
        let expr @ Expr { kind, ty, site } = self.body[id];
        if self.types.scalar(ty).is_some() {
            let value = self.scalar(id);
            return self.store(value, to);
        }
        match kind {
            ExprKind::Zero => self.clear(to, ty),
            ExprKind::Str(text) => {
                let [first, length] = self.module.string(text);
                self.write_header(to, [first, length, Value::NULL]);
            }
            ExprKind::Copy(place) => {
                self.build(place, to);
                if self.program[ty].owns {
                    let owner = self.read_header(to, Header::Owner);
                    self.runtime(None, "@crow_share", &[owner]);
                }
            }
            ExprKind::Move(place) => {
                let from = self.address(place);
                self.copy_bytes(to, from, ty);
                if self.program[ty].owns {
                    self.clear(from, ty);
                }
            }
            ExprKind::Call { .. } | ExprKind::CallCode { .. } => {
                self.call(expr, self.types.is_returned_in_memory(ty).then_some(to.pointer));
            }
            ExprKind::Aggregate(parts) => self.aggregate(&self.body[parts], ty, to, site),
            ExprKind::Variant { variant, payload } => self.variant(variant, payload, ty, to),
            ExprKind::Storage(op, args) => self.storage(op, &self.body[args], expr, to),
            _ => {
                debug_assert!(kind.is_place(), "{kind:?} is a scalar");
                let from = self.address(id);
                self.copy_bytes(to, from, ty);
            }
        }
    }

    /// Evaluates for the effects alone.
    pub(super) fn discard(&mut self, id: ExprId) {
        let Expr { kind, ty, .. } = self.body[id];
        if ty == TypeDef::VOID {
            self.build(id, Address { pointer: Value::NULL, region: Region::Untyped });
        } else if kind.is_place() || self.types.scalar(ty).is_none() {
            self.address(id);
        } else {
            self.scalar(id);
        }
    }

    fn boxed(&mut self, content: ExprId, ty: Ty, site: Site) -> Value<'a> {
        let args = [self.module.descriptor(self.body[content].ty), self.site(site)];
        let maker = if ty == TypeDef::ERASED { "@crow_erased_new" } else { "@crow_box_new" };
        let block = self.runtime(Some(Scalar::Pointer), maker, &args);
        let room = self.content(block, ty);
        self.build(content, room);
        block
    }

    fn variant(&mut self, variant: u32, payload: Option<ExprId>, ty: Ty, to: Address<'a>) {
        let TypeKind::Enum(_, repr, _) = self.program[ty].kind else {
            unreachable!("only an enum has variants")
        };
        if let Some(payload) = payload {
            let room = self.payload(to, ty);
            self.build(payload, room);
        }
        let tag = self.field(to, ty, 0);
        self.store(Scalar::Int(repr).int(self.program.variant(ty, variant).tag), tag);
    }

    fn aggregate(&mut self, parts: &[ExprId], ty: Ty, to: Address<'a>, site: Site) {
        let first = match self.program[ty].kind {
            TypeKind::Struct(..) => {
                for (index, &part) in (0..).zip(parts) {
                    let field = self.field(to, ty, index);
                    self.build(part, field);
                }
                return;
            }
            TypeKind::Array(..) => self.first_element(to, ty),
            _ if parts.is_empty() => return self.clear(to, ty),
            _ => self.new_list(to, ty, Scalar::WORD.int(parts.len() as u64), site),
        };
        let element = self.program.element(ty);
        if parts.len() >= LITERALS_WORTH_COPYING
            && let Some(data) = self.module.literal_parts(self.body, ty, parts)
        {
            return self.copy_range(first.pointer, data, self.program[element].size * parts.len() as u64);
        }
        for (index, &part) in (0u32..).zip(parts) {
            let room = self.element(first, element, Scalar::WORD.int(index));
            self.build(part, room);
        }
    }
}
