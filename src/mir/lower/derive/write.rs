//! The text of a struct, enum, tuple, list, array or map.

use crate::mir::lower::Lowering;
use crate::mir::lower::format::Text;
use crate::mir::lower::place::{KEY, VALUE};
use crate::mir::{ExprId, LocalId};
use crate::source::Few;
use crate::symbols::SymbolId;
use crate::syntax::ast::FormatSpec;
use crate::syntax::operator::BinaryOp;
use crate::types::{Type, TypeId};

impl Lowering<'_, '_> {
    pub(super) fn derive_write(&mut self, [text, value]: [LocalId; 2], ty: TypeId) {
        match self.model.types.get(ty) {
            Type::Struct(symbol, args) if symbol == self.model.library.map => {
                self.write_map(text, value, self.model.types.list(args));
            }
            Type::Struct(symbol, _) => self.write_named(text, value, ty, Some(symbol), None),
            Type::Tuple(_) => self.write_named(text, value, ty, None, None),
            Type::Enum(symbol, _) => {
                self.check_if_from_c(ty, |this| this.local(value));
                let variants = &self.model.decl(symbol).members;
                self.for_each_variant(value, |this, variant| {
                    this.write_named(text, value, ty, Some(variants[variant as usize]), Some(variant));
                });
            }
            Type::List(element) | Type::Array(element, 1..) => self.write_sequence(text, value, element),
            Type::Proto(..) => self.at_part(0, true, |this| this.write_recursive_proto(text, value, ty)),
            _ => self.write_literal(text, b"[]"),
        }
    }

    /// A call through the table would take stack, so each type that may lead back here is told by its table.
    fn write_recursive_proto(&mut self, text: LocalId, value: LocalId, proto: TypeId) {
        let builder = self.builder;
        for &held in
            builder.generics.printed[&proto].iter().filter(|&&held| builder.leads_back_to(held, proto))
        {
            let (holds, payload) = self.downcast(value, proto, held);
            self.when(holds, |this| {
                let mut text = Text::onto(text);
                this.put_inner(&mut text, payload, held);
                this.flush(&mut text);
                if !this.is_step() {
                    this.return_value(None);
                }
            });
        }
        let [text, value] = [text, value].map(|local| self.local(local));
        let call = self.write_proto(text, value, proto, true);
        self.discard(call);
    }

    /// `Point{x: 1, y: 2}`, `Circle(1.0)`, `None`, or without a `symbol` `(1, 2)`.
    fn write_named(
        &mut self,
        text: LocalId,
        value: LocalId,
        ty: TypeId,
        symbol: Option<SymbolId>,
        variant: Option<u32>,
    ) {
        let (mut text, parts) = (Text::onto(text), self.parts(ty, variant));
        let ([open, close], names) = match (symbol, variant) {
            (Some(symbol), None) => (["{", "}"], Few::from_slice(&self.model.decl(symbol).members)),
            _ if parts.is_empty() => (["", ""], Few::new()),
            _ => (["(", ")"], symbol.map(|variant| self.model.payload_names(variant)).unwrap_or_default()),
        };
        text.add(symbol.map_or("", |symbol| self.builder.name_of(symbol)).as_bytes());
        text.add(open.as_bytes());
        for part in parts {
            if part.position > 0 {
                text.add(b", ");
            }
            if let Some(&name) = names.get(part.position as usize) {
                text.add(self.builder.name_of(name).as_bytes());
                text.add(b": ");
            }
            self.at_part(part.position, part.is_last, |this| {
                let place = this.part_of(value, part);
                this.put_inner(&mut text, place, part.ty);
                if this.is_step() {
                    this.flush(&mut text);
                }
            });
        }
        text.add(close.as_bytes());
        self.flush(&mut text);
    }

    fn write_sequence(&mut self, text: LocalId, sequence: LocalId, element: TypeId) {
        self.at_start(|this| this.write_literal(text, b"["));
        let length = self.length_of(sequence);
        self.at_each_element(length, |this, counter, _| {
            let index = this.local(counter);
            let follows = this.with_int(BinaryOp::Greater, index, 0);
            this.when(follows, |this| this.write_literal(text, b", "));
            let (mut text, place) = (Text::onto(text), this.element_of(sequence, counter));
            this.put_inner(&mut text, place, element);
            this.flush(&mut text);
        });
        self.write_literal(text, b"]");
    }

    fn write_map(&mut self, text: LocalId, map: LocalId, types: &[TypeId]) {
        self.at_start(|this| this.write_literal(text, b"{"));
        let is_resumed = self.is_resumed();
        let follows = self.variable("follows", is_resumed);
        let entries = self.field_of(map, 0);
        let length = self.length(entries);
        self.at_each_element(length, |this, counter, label| {
            let [tested, for_key, for_value] = [(); 3].map(|()| this.local(map));
            this.skip_hole(tested, counter, label);
            let (needs_comma, yes) = (this.local(follows), this.bool(true));
            this.when(needs_comma, |this| this.write_literal(text, b", "));
            this.set(follows, yes);
            let (key, value) =
                (this.entry_part(for_key, counter, KEY), this.entry_part(for_value, counter, VALUE));
            let mut text = Text::onto(text);
            this.at_once(|this| this.put_inner(&mut text, key, types[0]));
            text.add(b": ");
            this.put_inner(&mut text, value, types[1]);
            this.flush(&mut text);
        });
        self.write_literal(text, b"}");
    }

    /// Adds a value as it stands inside another.
    pub(in crate::mir::lower) fn put_inner(&mut self, text: &mut Text, value: ExprId, ty: TypeId) {
        self.put(text, value, ty, FormatSpec::default(), true);
    }

    fn write_literal(&mut self, text: LocalId, literal: &[u8]) {
        let mut text = Text::onto(text);
        text.add(literal);
        self.flush(&mut text);
    }
}
