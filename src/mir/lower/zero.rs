//! Zero values and struct literals, which both fill in the defaults of fields.

use std::mem;

use super::derive::Derived;
use super::lowering::Source;
use super::nodes::ISIZE;
use super::order::Order;
use super::{Builder, Lowering};
use crate::mir::{ExprId, ExprKind, Ty, TypeKind};
use crate::types::{Bits, Type, TypeId, body as checked};

impl Builder<'_> {
    /// Whether the zero value of `ty` is all-zero bytes.
    pub(super) fn is_zeroed(&self, ty: TypeId) -> bool {
        let model = self.model;
        match model.types.get(ty) {
            Type::Cpp(_) => model.is_scalar(ty),
            _ if model.is_marked(ty) => false,
            Type::Array(element, 1..) => self.is_zeroed(element),
            Type::Tuple(parts) => model.types.list(parts).iter().all(|&part| self.is_zeroed(part)),
            Type::Enum(symbol, _) => model.decl(symbol).tags.first().is_none_or(|&tag| tag == 0),
            Type::Struct(symbol, args) => *self.types.zeroed.value(ty, || {
                model.decl(symbol).members.iter().all(|field| !self.values.contains_key(field))
                    && model.fields(symbol, args).into_iter().all(|field| self.is_zeroed(field))
            }),
            _ => true,
        }
    }
}

impl<'a, 'm> Lowering<'a, 'm> {
    pub(super) fn zero(&mut self, ty: TypeId) -> ExprId {
        let lowered = self.builder.ty(ty);
        match self.model.types.get(ty) {
            Type::Enum(..) if !self.variants(lowered).is_empty() => self.variant(lowered, 0, &[]),
            _ if self.builder.is_zeroed(ty) => self.all_zero(lowered),
            Type::Array(element, length) if self.model.is_resource(ty) => {
                let array = self.temporary(lowered);
                let length = self.int(length.into(), ISIZE);
                self.count_up_to(length, |this, counter, _| {
                    let (array, zero) = (this.local(array), this.zero(element));
                    let place = this.element_at(array, counter);
                    this.overwrite(place, zero);
                });
                self.last_use(array)
            }
            Type::Array(element, length) => {
                let (element, length) = (self.zero(element), self.int(length.into(), ISIZE));
                self.repeated(element, length, lowered)
            }
            _ => self.call_derived(Derived::Zero(ty), &[]),
        }
    }

    pub(super) fn all_zero(&mut self, ty: Ty) -> ExprId {
        match self.shape(ty) {
            TypeKind::Int(_) | TypeKind::Char | TypeKind::Bool => self.int(0, ty),
            TypeKind::Float(_) => self.node(ExprKind::Float(Bits::from_float(0.0)), ty),
            _ => self.node(ExprKind::Zero, ty),
        }
    }

    pub(super) fn is_all_zero(&self, value: ExprId) -> bool {
        match self.kind(value) {
            ExprKind::Zero => true,
            ExprKind::Int(bits) | ExprKind::Float(bits) => bits.unsigned() == 0,
            ExprKind::Variant { variant, payload: None } => {
                self.variants(self.ty(value))[variant as usize].tag == 0
            }
            _ => false,
        }
    }

    /// Of a struct or a tuple.
    pub(super) fn struct_literal(&mut self, ty: TypeId, written: &[(u32, checked::ExprId)]) -> ExprId {
        let (fields, args) = match self.model.types.get(ty) {
            Type::Struct(symbol, args) => (&self.model.decl(symbol).members[..], self.model.types.list(args)),
            _ => (&[][..], &[][..]),
        };
        let lowered = self.builder.ty(ty);
        if written.is_empty() && self.builder.is_zeroed(ty) {
            return self.all_zero(lowered);
        }
        let as_declared = written.is_sorted_by_key(|&(index, _)| index);
        let order = if as_declared { Order::LeftToRight } else { Order::Any };
        let mut values = self.all_in_order(written.iter().map(|&(_, value)| value), order);
        if !as_declared {
            self.panic_before_moving(&mut values);
        }
        if as_declared && Some(values.len()) == self.shape(lowered).part_count() {
            return self.aggregate(&values, lowered);
        }
        let types = self.model.fields_of(ty);
        let mut parts = vec![None; types.len()];
        for (&(index, _), value) in written.iter().zip(values) {
            parts[index as usize] = Some(value);
        }
        let parts = parts.into_iter().zip(types).enumerate().map(|(index, (part, ty))| {
            part.unwrap_or_else(|| match fields.get(index).and_then(|field| self.builder.values.get(field)) {
                Some(default) => self.inline(Source { keeps_site: true, ..Source::new(default, args) }),
                None => self.zero(ty),
            })
        });
        let mut parts: Vec<ExprId> = parts.collect();
        if self.model.is_marked(ty) {
            parts.push(self.bool(true));
        }
        self.aggregate(&parts, lowered)
    }

    /// Lowers here the one expression of a default, constant or initialiser.
    pub(super) fn inline(&mut self, source: Source<'a>) -> ExprId {
        let [checked::Stmt::Return(Some(value))] = source.body.block[..] else {
            unreachable!("the body of a value is one `return`")
        };
        let outer = mem::replace(&mut self.source, source);
        let lowered = self.expr(value);
        self.source = outer;
        lowered
    }
}
