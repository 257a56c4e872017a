//! Hashing. One state, which starts as the seed, runs through all the parts of a key, and is mixed after each word.
//! No part is hashed apart and then combined, so equal parts cannot cancel out.

use super::Derived;
use crate::mir::lower::Lowering;
use crate::mir::lower::nodes::U64;
use crate::mir::{Check, ExprId, LocalId, StorageOp};
use crate::syntax::operator::BinaryOp;
use crate::types::{Bound, IntType, Type, TypeId};

const WORD: TypeId = Type::int(IntType::U64);
/// The multiplier of the mixer `mx3`, by Jon Maiga.
const MULTIPLIER: i128 = 0xbea2_25f9_eb34_556d;

impl Lowering<'_, '_> {
    /// The runtime seeds the hash of a string by itself.
    pub(in crate::mir::lower) fn hash(&mut self, value: ExprId, ty: TypeId, seed: ExprId) -> ExprId {
        if ty == Type::STR {
            self.discard(seed);
            return self.storage(StorageOp::HashBytes, &[value], U64);
        }
        self.absorb(value, ty, seed)
    }

    /// The state after `value`.
    fn absorb(&mut self, value: ExprId, ty: TypeId, state: ExprId) -> ExprId {
        let (value, ty) = if ty == Type::STR {
            (self.storage(StorageOp::HashBytes, &[value], U64), WORD)
        } else if let Some(own) = self.model.own_comparison(ty, Bound::Hash) {
            let word = self.apply_to(own, &[value]);
            (self.spill(word), WORD)
        } else if self.shape(self.ty(value)).is_scalar() {
            (self.convert(value, U64, Check::Wrapping), WORD)
        } else {
            (value, ty)
        };
        self.call_derived(Derived::Hash(ty), &[value, state])
    }

    pub(super) fn derive_hash(&mut self, [value, state]: [LocalId; 2], ty: TypeId) {
        if ty == WORD {
            let [so_far, word] = [state, value].map(|param| self.local(param));
            let folded = self.safely(BinaryOp::BitXor, so_far, word);
            self.set(state, folded);
            self.mix(state);
        } else {
            self.fold_parts(state, value, ty);
        }
        let state = self.local(state);
        self.give(state);
    }

    fn mix(&mut self, word: LocalId) {
        for shift in [29, 32] {
            let (factor, multiplier) = (self.local(word), self.int(MULTIPLIER, U64));
            let product = self.arithmetic(BinaryOp::WrappingMultiply, factor, multiplier);
            self.set(word, product);
            let [low, high] = [(); 2].map(|()| self.local(word));
            let high = self.with_int(BinaryOp::ShiftRight, high, shift);
            let mixed = self.safely(BinaryOp::BitXor, low, high);
            self.set(word, mixed);
        }
    }

    fn fold_parts(&mut self, state: LocalId, value: LocalId, ty: TypeId) {
        let fold_all = |this: &mut Self, variant| {
            for part in this.parts(ty, variant) {
                this.at_part(part.position, part.is_last, |this| {
                    let place = this.part_of(value, part);
                    this.fold(state, place, part.ty);
                });
            }
        };
        // Without the lengths, `[[1], [2]]` would be `[[1, 2], []]`.
        if let Type::List(_) = self.model.types.get(ty) {
            self.at_start(|this| {
                let length = this.length_of(value);
                this.fold(state, length, Type::ISIZE);
            });
        }
        match self.model.types.get(ty) {
            Type::List(element) | Type::Array(element, 1..) => {
                let length = self.length_of(value);
                self.at_each_element(length, |this, counter, _| {
                    let place = this.element_of(value, counter);
                    this.fold(state, place, element);
                });
            }
            Type::Enum(symbol, _) => {
                self.at_start(|this| {
                    let whole = this.local(value);
                    let tag = this.tag(whole);
                    this.fold(state, tag, Type::int(this.model.decl(symbol).repr));
                });
                self.for_each_variant(value, |this, variant| fold_all(this, Some(variant)));
            }
            Type::Struct(..) | Type::Tuple(_) => fold_all(self, None),
            _ => {}
        }
    }

    fn fold(&mut self, state: LocalId, part: ExprId, ty: TypeId) {
        let so_far = self.local(state);
        let mixed = self.absorb(part, ty, so_far);
        self.set(state, mixed);
    }
}
