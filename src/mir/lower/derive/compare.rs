//! Equality and order, part by part. The first difference decides.

use super::Derived;
use crate::mir::lower::Lowering;
use crate::mir::lower::compare::UNORDERED;
use crate::mir::lower::nodes::{INT, ISIZE};
use crate::mir::lower::place::{KEY, VALUE};
use crate::mir::{Check, ExprId, LocalId, TypeDef, TypeKind};
use crate::syntax::operator::BinaryOp;
use crate::types::{Bound, Type, TypeId};

impl Lowering<'_, '_> {
    pub(super) fn derive_equal(&mut self, pair: [LocalId; 2], ty: TypeId) {
        match self.model.types.get(ty) {
            Type::Struct(symbol, _) if symbol == self.model.library.map => {
                return self.derive_equal_maps(pair, ty);
            }
            Type::List(_) => {
                let lengths = pair.map(|list| self.length_of(list));
                self.require_equal(lengths, Type::ISIZE);
            }
            Type::Enum(symbol, _) => {
                let tags = self.tags(pair);
                self.require_equal(tags, Type::int(self.model.decl(symbol).repr));
            }
            _ => {}
        }
        let length = |this: &mut Self| this.length_of(pair[0]);
        self.for_each_pair(pair, ty, length, Self::require_equal);
        self.return_int(1);
    }

    /// As the library's `_equals`, for a map in a cycle, whose walk cannot pass through a function in Crow.
    fn derive_equal_maps(&mut self, pair @ [left, right]: [LocalId; 2], ty: TypeId) {
        let lengths = pair.map(|map| {
            let map = self.local(map);
            self.map_method(self.model.library.map_len, ty, &[map])
        });
        self.require_equal(lengths, Type::ISIZE);
        let entries = self.field_of(left, 0);
        let length = self.length(entries);
        self.at_each_element(length, |this, counter, label| {
            let [tested, for_key, for_value] = [(); 3].map(|()| this.local(left));
            this.skip_hole(tested, counter, label);
            let key = this.entry_part(for_key, counter, KEY);
            let key = this.lent_as("key", key);
            let position = this.find_or(ty, right, key, |this, _| this.return_int(0));
            let other = this.local(right);
            let values =
                [this.entry_part(other, position, VALUE), this.entry_part(for_value, counter, VALUE)];
            this.require_equal(values, this.model.contents(ty)[1]);
        });
        self.return_int(1);
    }

    fn require_equal(&mut self, [left, right]: [ExprId; 2], ty: TypeId) {
        let differ = self.compare(BinaryOp::NotEqual, left, right, ty);
        self.when(differ, |this| this.return_int(0));
    }

    pub(super) fn derive_order(
        &mut self,
        pair: [LocalId; 2],
        ty: TypeId,
        decide: fn(&mut Self, [ExprId; 2], TypeId),
    ) {
        if let Type::Enum(symbol, _) = self.model.types.get(ty) {
            let decl = self.model.decl(symbol);
            let (ranks, ty) = if decl.tags.is_sorted() {
                (self.tags(pair), Type::int(decl.repr))
            } else {
                pair.into_iter().for_each(|value| self.check_if_from_c(ty, |this| this.local(value)));
                (pair.map(|value| self.position_of_variant(value)), Type::INT)
            };
            self.decide_unless_equal(ranks, ty);
        }
        let length = |this: &mut Self| this.shorter_length(pair, ty);
        self.for_each_pair(pair, ty, length, decide);
        if let Type::List(_) = self.model.types.get(ty) {
            let lengths = pair.map(|list| self.length_of(list));
            self.decide_unless_equal(lengths, Type::ISIZE);
        }
        self.return_int(0);
    }

    pub(super) fn decide_unless_equal(&mut self, [left, right]: [ExprId; 2], ty: TypeId) {
        match self.model.types.get(ty) {
            Type::Void => {}
            _ if self.model.has_own_comparison(ty) => {
                let pair = [left, right].map(|value| self.pin(value, false));
                let [left, right] = pair.map(|value| self.repeat(value));
                let differ = self.compare(BinaryOp::NotEqual, left, right, ty);
                self.when(differ, |this| {
                    let precedes = this.compare(BinaryOp::Less, pair[0], pair[1], ty);
                    this.when(precedes, |this| this.return_int(-1));
                    this.return_int(1);
                });
            }
            Type::Int(_) | Type::Float(_) | Type::Char | Type::Bool => {
                let [left, right] = [left, right].map(|value| self.pin(value, false));
                let outcomes: &[_] = match self.model.types.get(ty) {
                    Type::Float(_) => {
                        &[(BinaryOp::Less, -1), (BinaryOp::Greater, 1), (BinaryOp::NotEqual, UNORDERED)]
                    }
                    _ => &[(BinaryOp::Less, -1), (BinaryOp::NotEqual, 1)],
                };
                for &(op, order) in outcomes {
                    let (left, right) = (self.repeat(left), self.repeat(right));
                    let decides = self.safely(op, left, right);
                    self.when(decides, |this| this.return_int(order));
                }
            }
            _ => {
                let order = self.order(left, right, ty);
                self.decide_unless_zero(order);
            }
        }
    }

    pub(super) fn decide_unless_zero(&mut self, order: ExprId) {
        let order = self.variable("order", order);
        let [tested, result] = [(); 2].map(|()| self.local(order));
        let decides = self.with_int(BinaryOp::NotEqual, tested, 0);
        self.when(decides, |this| this.return_value(Some(result)));
    }

    /// The order in which the library sorts. It is total, which `<` is not once there is a NaN.
    pub(in crate::mir::lower) fn sorts_before(&mut self, pair: [ExprId; 2], ty: TypeId) -> ExprId {
        if let Type::Float(_) = self.model.types.get(ty) {
            let [left, right] = pair.map(|value| self.pin_value(value, false));
            let [same, again] = [(); 2].map(|()| self.repeat(left));
            let is_number = self.safely(BinaryOp::Equal, same, again);
            let follows = self.safely(BinaryOp::GreaterEqual, left, right);
            let precedes = self.not(follows);
            self.safely(BinaryOp::And, is_number, precedes)
        } else if self.model.own_comparison(ty, Bound::Ord).is_none() && self.holds_float(ty) {
            let order = self.call_derived(Derived::SortOrder(ty), &pair);
            self.with_int(BinaryOp::Less, order, 0)
        } else if let Some(fields) = self.few_integers(ty) {
            self.precedes_without_branches(pair, fields)
        } else {
            self.compare(BinaryOp::Less, pair[0], pair[1], ty)
        }
    }

    /// The number of fields, if it is ordered by two or three integers.
    fn few_integers(&self, ty: TypeId) -> Option<u32> {
        let model = self.model;
        matches!(model.types.get(ty), Type::Struct(..) | Type::Tuple(_)).then_some(())?;
        let TypeKind::Struct(_, fields) = self.shape(self.builder.ty(ty)) else { return None };
        let fits = (2..=3).contains(&fields.len())
            && fields.iter().all(|field| TypeDef::as_int(field.ty).is_some())
            && !model.has_own_comparison(ty)
            && model.stand_in(ty).is_none();
        fits.then_some(fields.len() as u32)
    }

    /// In a sort or a heap, the processor cannot guess which field decides.
    fn precedes_without_branches(&mut self, pair: [ExprId; 2], fields: u32) -> ExprId {
        let pair = pair.map(|value| self.pin_value(value, false));
        let test = |this: &mut Self, op, index| {
            let [left, right] = pair.map(|value| {
                let whole = this.repeat(value);
                this.field(whole, index)
            });
            let holds = this.safely(op, left, right);
            this.convert(holds, INT, Check::Safe)
        };
        let mut precedes = test(self, BinaryOp::Less, fields - 1);
        for index in (0..fields - 1).rev() {
            let [less, equal] = [BinaryOp::Less, BinaryOp::Equal].map(|op| test(self, op, index));
            let later = self.safely(BinaryOp::BitAnd, equal, precedes);
            precedes = self.safely(BinaryOp::BitOr, less, later);
        }
        self.with_int(BinaryOp::NotEqual, precedes, 0)
    }

    pub(super) fn decide_unless_tied(&mut self, pair: [ExprId; 2], ty: TypeId) {
        match self.model.types.get(ty) {
            Type::Float(_) => {
                let [left, right] = pair.map(|value| self.pin_value(value, false));
                for (pair, order) in [([left, right], -1), ([right, left], 1)] {
                    let pair = pair.map(|value| self.repeat(value));
                    let decides = self.sorts_before(pair, ty);
                    self.when(decides, |this| this.return_int(order));
                }
            }
            Type::Struct(..) | Type::Enum(..) | Type::List(_) | Type::Array(..) | Type::Tuple(_)
                if !self.model.has_own_comparison(ty) =>
            {
                let order = self.call_derived(Derived::SortOrder(ty), &pair);
                self.decide_unless_zero(order);
            }
            _ => self.decide_unless_equal(pair, ty),
        }
    }

    fn holds_float(&self, ty: TypeId) -> bool {
        self.model.holds(ty, |part| matches!(self.model.types.get(part), Type::Float(_)))
    }

    fn tags(&mut self, pair: [LocalId; 2]) -> [ExprId; 2] {
        pair.map(|value| {
            let value = self.local(value);
            let value = self.checked_if_from_c(value);
            self.tag(value)
        })
    }

    /// Variants are ordered as they are declared, whatever their tags.
    fn position_of_variant(&mut self, value: LocalId) -> ExprId {
        let zero = self.int(0, INT);
        let rank = self.variable("rank", zero);
        self.for_each_variant(value, |this, variant| {
            let position = this.int(variant.into(), INT);
            this.set(rank, position);
        });
        self.local(rank)
    }

    fn shorter_length(&mut self, [left, right]: [LocalId; 2], ty: TypeId) -> ExprId {
        if let Type::Array(_, length) = self.model.types.get(ty) {
            return self.int(length.into(), ISIZE);
        }
        let length = self.length_of(left);
        let shorter = self.variable("shorter", length);
        let (other, so_far) = (self.length_of(right), self.local(shorter));
        let is_shorter = self.safely(BinaryOp::Less, other, so_far);
        self.when(is_shorter, |this| {
            let other = this.length_of(right);
            this.set(shorter, other);
        });
        self.local(shorter)
    }

    /// Visits the parts of two values side by side. Two enums are known to hold the same variant.
    fn for_each_pair(
        &mut self,
        pair: [LocalId; 2],
        ty: TypeId,
        length: impl FnOnce(&mut Self) -> ExprId,
        visit: fn(&mut Self, [ExprId; 2], TypeId),
    ) {
        let visit_parts = |this: &mut Self, variant| {
            for part in this.parts(ty, variant) {
                this.at_part(part.position, part.is_last, |this| {
                    let both = pair.map(|whole| this.part_of(whole, part));
                    visit(this, both, part.ty);
                });
            }
        };
        match self.model.types.get(ty) {
            Type::List(element) | Type::Array(element, 1..) => {
                let length = length(self);
                self.at_each_element(length, |this, counter, _| {
                    let both = pair.map(|sequence| this.element_of(sequence, counter));
                    visit(this, both, element);
                });
            }
            Type::Enum(..) => {
                self.for_each_variant(pair[0], |this, variant| visit_parts(this, Some(variant)))
            }
            Type::Struct(..) | Type::Tuple(_) => visit_parts(self, None),
            _ => {}
        }
    }
}
