//! The declarations of structs, enums and aliases, and the bounds of type parameters.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::check::{Checker, errors};
use crate::symbols::{BuiltIn, NodeId, SymbolId};
use crate::syntax::ast::{ExprId, Field, Generic, Variant};
use crate::types::{Bound, Detail, IntType, Type, TypeId};

impl Checker<'_> {
    pub(super) fn declare_struct(&mut self, generics: &[Generic], fields: &[Field]) {
        self.declare_bounds(generics);
        for field in fields {
            let ty = self.variable_type(field.ty);
            self.set_type(field.name, ty);
        }
    }

    pub(super) fn declare_alias(&mut self, alias: SymbolId, generics: &[Generic], target: ExprId) {
        self.declare_bounds(generics);
        self.model.open().symbols[alias].ty = self.any_type(target);
    }

    pub(super) fn declare_enum(
        &mut self,
        symbol: SymbolId,
        generics: &[Generic],
        repr: Option<ExprId>,
        variants: &[Variant],
    ) {
        self.declare_bounds(generics);
        for variant in variants {
            let types = self.payload_types(&self.ast[variant.payload]);
            let (types, own) = (self.model.types.intern_list(&types), self.model.symbols[symbol].ty);
            let Some(data) =
                self.meaning(variant.name).map(|variant| &mut self.model.open().symbols[variant])
            else {
                continue;
            };
            data.ty = own;
            if let Detail::Variant { payload, .. } = &mut data.detail {
                *payload = types;
            }
        }
        if variants.is_empty() && !self.model.decl(symbol).incomplete {
            self.report(errors::empty_enum(self.declared_at(symbol)));
        }
        let (repr, tags) = if variants.iter().all(|variant| variant.payload.is_empty()) {
            let repr = repr.map_or(IntType::I32, |repr| self.tag_type(repr));
            (repr, self.number_variants(repr, variants))
        } else {
            if let Some(stated) = repr.or(variants.iter().find_map(|variant| variant.value)) {
                self.report(errors::numbered_payload_enum(self.ast[stated].span));
            }
            (
                if variants.len() <= 256 { IntType::U8 } else { IntType::U32 },
                (0..variants.len() as i128).collect(),
            )
        };
        if let Detail::Type(decl) = &mut self.model.open().symbols[symbol].detail {
            let decl = Arc::make_mut(decl);
            (decl.repr, decl.tags) = (repr, tags);
        }
    }

    fn payload_types(&mut self, parts: &[ExprId]) -> Vec<TypeId> {
        let is_named = |&part: &ExprId| self.ast.label_of(part).0.is_some();
        if let Some(&odd) = parts.iter().find(|&part| is_named(part) != is_named(&parts[0])) {
            self.report(errors::payload_partly_named(self.ast[odd].span));
        }
        let types = parts.iter().map(|&part| {
            let (name, written) = self.ast.label_of(part);
            let ty = self.value_type(written);
            name.into_iter().for_each(|name| self.set_type(name, ty));
            ty
        });
        types.collect()
    }

    fn tag_type(&mut self, written: ExprId) -> IntType {
        let ty = self.any_type(written);
        self.model.types.as_int(ty).unwrap_or_else(|| {
            if !self.is_error(ty) {
                self.report(errors::bad_tag_type(self.ast[written].span, &self.show(ty)));
            }
            IntType::I64
        })
    }

    fn number_variants(&mut self, repr: IntType, variants: &[Variant]) -> Vec<i128> {
        let (mut taken, mut tags) = (FxHashMap::default(), Vec::new());
        // After a value that could not be computed, nothing is known of those that count on from it.
        let mut next = Some(0);
        for variant in variants {
            let span = self.ast[variant.name].span;
            let mut tag = variant.value.map_or(next, |value| self.constant_integer(value, Some(repr)));
            if let Some(value) = tag.take_if(|value| !repr.holds(*value)) {
                self.report(errors::does_not_fit(span, value, repr));
            }
            if let Some((value, earlier)) = tag.and_then(|value| Some((value, taken.insert(value, span)?))) {
                self.report(errors::repeated_tag(span, earlier, value));
            }
            next = tag.map(|value| value + 1);
            tags.push(tag.unwrap_or(0));
        }
        tags
    }

    pub(super) fn declare_bounds(&mut self, generics: &[Generic]) {
        for generic in generics.iter().filter(|generic| !generic.bounds.is_empty()) {
            let bounds = generic.bounds.iter().filter_map(|&bound| self.bound(bound)).collect::<Vec<_>>();
            let Some(param) = self.meaning(generic.name) else { continue };
            if bounds.len() < generic.bounds.len() {
                // What the body does with such a parameter may well be what the bound was meant to allow.
                self.model.open().symbols[param].ty = Type::ERROR;
            }
            self.model.open().symbols[param].detail = Detail::Bounds(bounds.into());
        }
    }

    fn bound(&mut self, written: ExprId) -> Option<Bound> {
        match self.named_by(written).map(|symbol| self.node(symbol)) {
            Some(NodeId::BuiltIn(BuiltIn::Eq)) => return Some(Bound::Eq),
            Some(NodeId::BuiltIn(BuiltIn::Ord)) => return Some(Bound::Ord),
            Some(NodeId::BuiltIn(BuiltIn::Hash)) => return Some(Bound::Hash),
            Some(NodeId::BuiltIn(BuiltIn::Number)) => return Some(Bound::Number),
            _ => {}
        }
        let ty = self.any_type(written);
        match self.kind_of(ty) {
            Type::Proto(..) => return Some(Bound::Proto(ty)),
            Type::Error => {}
            _ => self.report(errors::not_a_bound(self.ast[written].span, &self.show(ty))),
        }
        None
    }
}
