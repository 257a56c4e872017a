//! Hashing. Each part is folded into the state, which is then mixed, so that patterned keys do not collide.

use super::Derived;
use crate::mir::build::Lowering;
use crate::mir::build::nodes::U64;
use crate::mir::{Check, ExprId, LocalId, StorageOp};
use crate::syntax::operator::BinaryOp;
use crate::types::{IntType, Type, TypeId};

const WORD: TypeId = Type::int(IntType::U64);
/// The multiplier of the mixer `mx3`, by Jon Maiga.
const MULTIPLIER: i128 = 0xbea2_25f9_eb34_556d;
/// Anything but zero, which the mixer leaves as it is.
const FIRST_STATE: i128 = 0x9e37_79b9_7f4a_7c15;

impl Lowering<'_, '_> {
    pub(in crate::mir::build) fn hash(&mut self, value: ExprId, ty: TypeId) -> ExprId {
        if ty == Type::STR {
            self.storage(StorageOp::HashBytes, &[value], U64)
        } else if self.shape(self.ty(value)).is_scalar() {
            let word = self.word(value, ty);
            self.call_derived(Derived::Hash(WORD), &[word])
        } else {
            self.call_derived(Derived::Hash(ty), &[value])
        }
    }

    /// 64 bits that stand for `value`, which need not be mixed.
    fn word(&mut self, value: ExprId, ty: TypeId) -> ExprId {
        if self.shape(self.ty(value)).is_scalar() {
            self.convert(value, U64, Check::Wrapping)
        } else {
            self.hash(value, ty)
        }
    }

    pub(super) fn derive_hash(&mut self, ty: TypeId) {
        let [value] = self.params(["value"]);
        let ([value], ty) = self.stand_ins([value], ty);
        let state = if ty == WORD { self.mix(value) } else { self.fold_parts(value, ty) };
        let state = self.local(state);
        self.give(state);
    }

    fn mix(&mut self, word: LocalId) -> LocalId {
        for (round, shift) in [32, 29, 32].into_iter().enumerate() {
            let [low, high] = [(); 2].map(|()| self.local(word));
            let high = self.with_int(BinaryOp::ShiftRight, high, shift);
            let mut mixed = self.safely(BinaryOp::BitXor, low, high);
            if round < 2 {
                let multiplier = self.int(MULTIPLIER, U64);
                mixed = self.arithmetic(BinaryOp::WrappingMultiply, mixed, multiplier);
            }
            self.set(word, mixed);
        }
        word
    }

    fn fold_parts(&mut self, value: LocalId, ty: TypeId) -> LocalId {
        let first = self.int(FIRST_STATE, U64);
        let state = self.variable("state", first);
        let fold_all = |this: &mut Self, variant| {
            for part in this.parts(ty, variant) {
                let place = this.part_of(value, part);
                this.fold(state, place, part.ty);
            }
        };
        match self.model.types.get(ty) {
            Type::List(element) | Type::Array(element, 1..) => {
                let length = self.length_of(value);
                self.count_up_to(length, |this, counter, _| {
                    let place = this.element_of(value, counter);
                    this.fold(state, place, element);
                });
            }
            Type::Enum(symbol, _) => {
                let whole = self.local(value);
                let tag = self.tag(whole);
                self.fold(state, tag, Type::int(self.model.decl(symbol).repr));
                self.for_each_variant(value, |this, variant| fold_all(this, Some(variant)));
            }
            Type::Struct(..) => fold_all(self, None),
            _ => {}
        }
        state
    }

    fn fold(&mut self, state: LocalId, part: ExprId, ty: TypeId) {
        let (so_far, word) = (self.local(state), self.word(part, ty));
        let folded = self.safely(BinaryOp::BitXor, so_far, word);
        let mixed = self.hash(folded, WORD);
        self.set(state, mixed);
    }
}
