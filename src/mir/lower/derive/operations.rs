//! Operators that take several statements, and so are functions.

use crate::mir::lower::Lowering;
use crate::mir::lower::format::Text;
use crate::mir::lower::place::VALUE;
use crate::mir::{Check, ExprId, ExprKind, LocalId, Sink, StmtKind, StorageOp, Switch};
use crate::symbols::SymbolId;
use crate::syntax::operator::BinaryOp;
use crate::types::{Instance, Type, TypeId};

impl Lowering<'_, '_> {
    pub(super) fn derive_map_get(&mut self, ty: TypeId) {
        let [map, key] = self.params(["map", "key"]);
        let position = self.find_or(ty, map, key, |this, _| this.key_not_found(ty, key));
        let map = self.local(map);
        let value = self.entry_part(map, position, VALUE);
        self.give(value);
    }

    pub(super) fn derive_map_find(&mut self, ty: TypeId) {
        let [map, key] = self.params(["map", "key"]);
        let position = self.find_or(ty, map, key, |this, _| this.key_not_found(ty, key));
        let position = self.local(position);
        self.give(position);
    }

    pub(super) fn derive_map_set(&mut self, ty: TypeId) {
        let [map, key, value] = self.params(["map", "key", "value"]);
        let position = self.find_or(ty, map, key, |this, _| {
            let args = [map, key, value].map(|param| this.local(param));
            let add = this.map_method(this.model.library.map_add, ty, &args);
            this.discard(add);
            this.return_value(None);
        });
        let (map, value) = (self.local(map), self.local(value));
        let place = self.entry_part(map, position, VALUE);
        self.assign(place, value);
    }

    pub(super) fn derive_map_slot(&mut self, ty: TypeId) {
        let [map, key] = self.params(["map", "key"]);
        let value = self.model.contents(ty)[1];
        let position = self.find_or(ty, map, key, |this, position| {
            if this.model.zeroless_part(value).is_some() {
                return this.key_not_found(ty, key);
            }
            let args = [this.local(map), this.local(key), this.zero(value)];
            let added = this.map_method(this.model.library.map_add, ty, &args);
            this.set(position, added);
        });
        let position = self.local(position);
        self.give(position);
    }

    /// A variable with the position of `key`. If there is none, what `missing` emits is run.
    pub(super) fn find_or(
        &mut self,
        ty: TypeId,
        map: LocalId,
        key: LocalId,
        missing: impl FnOnce(&mut Self, LocalId),
    ) -> LocalId {
        let args = [self.local(map), self.local(key)];
        let found = self.map_method(self.model.library.map_find, ty, &args);
        let position = self.variable("position", found);
        let tested = self.local(position);
        let is_missing = self.with_int(BinaryOp::Less, tested, 0);
        self.when(is_missing, |this| missing(this, position));
        position
    }

    pub(super) fn map_method(&mut self, symbol: SymbolId, map: TypeId, operands: &[ExprId]) -> ExprId {
        let args = self.model.types.intern_list(&self.model.contents(map));
        let (method, mut operands) = (Instance { symbol, args }, operands.to_vec());
        if self.builder.takes(method, 1) {
            operands[1] = self.duplicate(operands[1]);
        }
        self.apply_to(method, &operands)
    }

    fn key_not_found(&mut self, map: TypeId, key: LocalId) {
        let (mut message, key) = (Text::to(Sink::Panic), self.local(key));
        message.add(b"key not found: ");
        self.put_inner(&mut message, key, self.model.contents(map)[0]);
        self.flush(&mut message);
    }

    /// An array has no storage to share, and a list of C++ objects must not, so the slice is a list of copies.
    pub(super) fn derive_array_slice(&mut self) {
        let [array, start, end] = self.params(["array", "start", "end"]);
        let [from, same_from, to, same_to] = [start, start, end, end].map(|bound| self.local(bound));
        let length = self.length_of(array);
        let faults = [
            self.with_int(BinaryOp::Less, from, 0),
            self.safely(BinaryOp::Greater, same_from, to),
            self.safely(BinaryOp::Greater, same_to, length),
        ];
        let is_outside = self.join(BinaryOp::Or, &faults).expect("there are tests");
        self.when(is_outside, |this| this.fail_slice(array, start, Some(end)));
        if self.builder.program[self.result()].is_resource {
            let list = self.clone_range(array, start, end);
            return self.give(list);
        }
        let [array, from, same_from, to] = [array, start, start, end].map(|param| self.local(param));
        let data = self.data(array);
        let operands =
            [self.safely(BinaryOp::Add, data, from), self.safely(BinaryOp::Subtract, to, same_from)];
        let list = self.storage(StorageOp::FromRaw, &operands, self.result());
        self.give(list);
    }

    pub(in crate::mir::lower) fn fail_slice(&mut self, whole: LocalId, start: LocalId, end: Option<LocalId>) {
        let mut message = Text::to(Sink::Panic);
        let end = match end {
            Some(end) => self.local(end),
            None => self.length_of(whole),
        };
        let values = [self.local(start), end, self.length_of(whole)];
        for (words, value) in
            ["index out of bounds: the range is ", "..", " but the length is "].iter().zip(values)
        {
            message.add(words.as_bytes());
            self.put_inner(&mut message, value, Type::ISIZE);
        }
        self.flush(&mut message);
    }

    /// Division in an `[[unchecked]]` function, where `MIN / -1` wraps.
    pub(super) fn derive_wrapping_divide(&mut self) {
        let [dividend, divisor] = self.params(["dividend", "divisor"]);
        let [negated, left, tested, right] =
            [dividend, dividend, divisor, divisor].map(|param| self.local(param));
        let negates = self.with_int(BinaryOp::Equal, tested, -1);
        self.when(negates, |this| {
            let quotient = this.node(ExprKind::Negate(negated, Check::Wrapping), this.result());
            this.give(quotient);
        });
        let quotient = self.arithmetic(BinaryOp::Divide, left, right);
        self.give(quotient);
    }

    pub(super) fn derive_from_int(&mut self, option: TypeId) {
        let [number] = self.params(["number"]);
        let [value, tag] = [(); 2].map(|()| self.local(number));
        let ty = self.builder.ty(self.model.contents(option)[0]);
        let int = self.int_type(self.ty(value)).expect("`from_int` takes an integer");
        let tags: Vec<i128> =
            self.variants(ty).iter().map(|variant| variant.tag).filter(|&tag| int.holds(tag)).collect();
        if !tags.is_empty() {
            let found = self.block(|this| {
                let tag = this.convert(tag, this.tag_type(ty), Check::Wrapping);
                let variant = this.node(ExprKind::Convert(tag, Check::Safe), ty);
                let some = this.variant(this.result(), 1, &[variant]);
                this.give(some);
            });
            self.emit(StmtKind::Switch(Box::new(Switch {
                value,
                cases: vec![(tags, found)],
                otherwise: Vec::new(),
            })));
        }
        let none = self.variant(self.result(), 0, &[]);
        self.give(none);
    }
}
