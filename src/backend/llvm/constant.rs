//! Values that are data in the program's file.

use super::ir::{Value, put, put_list};
use super::module::Module;
use super::types::LIST;
use crate::mir::*;
use crate::types::Bits;

impl Module<'_> {
    /// Appends the value with its type.
    pub fn put_static(&mut self, out: &mut String, value: &Static, ty: Ty) {
        match *value {
            Static::Zero => put!(out, self.types.stored(ty), " zeroinitializer"),
            Static::Int(bits) | Static::Float(bits) => self.put_number(out, bits, ty),
            Static::Function(id) => put!(out, Value::pointer(self.function(id))),
            Static::Aggregate(ref parts) => self.put_parts(out, ty, parts.len(), |module, out, index| {
                module.put_static(out, &parts[index], module.program.part(ty, index));
            }),
        }
    }

    /// The parts of a struct, array or list as one piece of data, if all are literals.
    pub fn literal_parts(&mut self, body: &Body, ty: Ty, parts: &[ExprId]) -> Option<Value<'static>> {
        if !parts.iter().all(|&part| self.is_literal(body, part)) {
            return None;
        }
        let mut data = String::new();
        self.put_parts(&mut data, ty, parts.len(), |module, out, index| {
            module.put_literal(out, body, parts[index])
        });
        Some(self.constant(&data))
    }

    fn is_literal(&self, body: &Body, id: ExprId) -> bool {
        let Expr { kind, ty, .. } = body[id];
        match kind {
            ExprKind::Zero | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) => true,
            ExprKind::Variant { .. } => self.types.scalar(ty).is_some(),
            ExprKind::Aggregate(parts) => {
                self.program.part_count(ty).is_some()
                    && body[parts].iter().all(|&part| self.is_literal(body, part))
            }
            _ => false,
        }
    }

    fn put_literal(&mut self, out: &mut String, body: &Body, id: ExprId) {
        let Expr { kind, ty, .. } = body[id];
        match kind {
            ExprKind::Int(bits) | ExprKind::Float(bits) => self.put_number(out, bits, ty),
            ExprKind::Str(text) => match self.string(text) {
                [first, len] if ty == TypeDef::STR => {
                    put!(out, LIST, " { ", first, ", ", len, ", ptr null }")
                }
                [first, _] => put!(out, first),
            },
            ExprKind::Variant { variant, .. } => {
                self.put_number(out, Bits::from_int(self.program.variant(ty, variant).tag), ty);
            }
            ExprKind::Aggregate(parts) => self.put_parts(out, ty, parts.len(), |module, out, index| {
                module.put_literal(out, body, body[parts][index]);
            }),
            _ => self.put_static(out, &Static::Zero, ty),
        }
    }

    fn put_number(&self, out: &mut String, bits: Bits, ty: Ty) {
        let ty = self.types.value_type(ty).stored();
        put!(out, if ty.is_float() { ty.float(bits.float()) } else { ty.int(bits.unsigned()) });
    }

    /// The elements of a list are put as an array.
    fn put_parts(
        &mut self,
        out: &mut String,
        ty: Ty,
        count: usize,
        mut put: impl FnMut(&mut Self, &mut String, usize),
    ) {
        if count == 0 {
            return self.put_static(out, &Static::Zero, ty);
        }
        let is_struct = matches!(self.program[ty].kind, TypeKind::Struct(..));
        if is_struct {
            put!(out, self.types.stored(ty), " { ");
        } else {
            put!(out, "[", count, " x ", self.types.stored(self.program.element(ty)), "] [");
        }
        put_list(out, 0..count, |out, index| put(self, out, index));
        put!(out, if is_struct { " }" } else { "]" });
    }
}
