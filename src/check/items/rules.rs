//! The rules on items that need all of them to be known: `decl`, exports, `main`, tests and foreign names.

use rustc_hash::FxHashMap;

use crate::check::{Checker, errors};
use crate::source::Span;
use crate::symbols::{NodeId, SymbolId};
use crate::syntax::ast::{IdentId, Item, ItemKind};
use crate::syntax::doc_text;
use crate::types::{Bound, Detail, Instance, Linkage, Signature, SymbolKind, Type, TypeId, Types};

impl<'a> Checker<'a> {
    pub(in crate::check) fn check_item_rules(&mut self) {
        for &(decl, defined) in &self.shared.resolution.restatements {
            (self.module, self.home) = (self.model.symbols[defined].module, self.shared.syntax_of(decl.file));
            self.set_context(None);
            self.check_restatement(&self.parsed[decl], defined);
        }
        // Only the first header of a module declares a symbol.
        for (id, module) in
            self.parsed.modules.iter().filter(|_| self.model.has_imports()).collect::<Vec<_>>()
        {
            for &item in module
                .items
                .iter()
                .filter(|&&item| matches!(self.parsed[item].kind, ItemKind::Header { .. }))
                .collect::<Vec<_>>()
            {
                (self.module, self.home) = (id, self.shared.syntax_of(item.file));
                self.set_context(None);
                self.attributes(&self.parsed[item]);
            }
        }
        let mut c_names = FxHashMap::default();
        for (symbol, item) in self.items() {
            self.turn_to(symbol);
            if self.is_built_in(symbol) {
                continue;
            }
            self.check_item(symbol, item);
            if self.model.symbols[symbol].exported {
                self.check_export(symbol);
            }
            if let Some(Linkage::DefinedForC(name)) = self.linkage_of(symbol)
                && let Some(earlier) = c_names.insert(name.clone(), self.declared_at(symbol))
            {
                self.report(errors::c_name_defined_twice(name, self.declared_at(symbol), earlier));
            }
        }
    }

    fn linkage_of(&self, symbol: SymbolId) -> Option<&Linkage> {
        match &self.model.symbols[symbol].detail {
            Detail::Function(signature) => Some(&signature.linkage),
            Detail::Foreign(linkage) => Some(linkage),
            _ => None,
        }
    }

    fn check_item(&mut self, symbol: SymbolId, item: &Item) {
        let (span, kind) = (self.declared_at(symbol), self.model.symbols[symbol].kind);
        if let ItemKind::Function(function) = item.kind {
            let signature = self.model.signature(symbol).clone();
            self.check_foreign_signature(&self.ast[function], &signature);
            if signature.test && (item.is_decl || !self.is_entry_point(&signature)) {
                self.report(errors::bad_test(span));
            }
            if self.model.is_drop(Instance { symbol, args: Types::NONE }) && !self.suits_drop(&signature) {
                self.report(errors::bad_drop(span));
            }
        } else if !matches!(kind, SymbolKind::Global | SymbolKind::Headers) {
            let attributes = self.attributes(item);
            if item.is_decl && attributes.language.is_none() && kind != SymbolKind::Invalid {
                self.report(errors::missing_definition(span, self.name_of(symbol)));
            }
        }
        if matches!(kind, SymbolKind::Struct | SymbolKind::Enum) {
            self.ask(super::Deferred::Size { ty: self.model.symbols[symbol].ty, span });
        }
    }

    /// It must serve every instance of its type, and nobody is there to give it arguments or to take a result.
    fn suits_drop(&self, signature: &Signature) -> bool {
        let Some(owner) = signature.receiver.and_then(|receiver| self.model.owner(receiver)) else {
            return true;
        };
        let declared = &self.model.decl(owner).generics;
        let asks_no_more = |(&own, &its): (&SymbolId, &SymbolId)| {
            self.model.bounds_of(own).len() <= self.model.bounds_of(its).len()
        };
        signature.params.is_empty()
            && (signature.result == Type::VOID || self.is_error(signature.result))
            && signature.generics.len() == declared.len()
            && signature.generics.iter().zip(declared).all(asks_no_more)
    }

    /// Whether a function can be `main` or a test.
    pub(in crate::check) fn is_entry_point(&self, signature: &Signature) -> bool {
        let result = self.model.args_of(signature.result, self.model.library.result).map_or(
            signature.result,
            |args| {
                if args[0] == Type::VOID { Type::VOID } else { signature.result }
            },
        );
        signature.params.is_empty()
            && signature.generics.is_empty()
            && signature.receiver.is_none()
            && (result == Type::VOID || result == Type::INT || self.is_error(result))
    }

    pub(in crate::check) fn find_main(&mut self) -> Option<SymbolId> {
        let name = self.parsed.names.find("main")?;
        let roots = self.parsed.modules.iter().filter(|(_, module)| module.is_root);
        let scopes = &self.shared.resolution.module_scopes;
        let mut mains = roots.filter_map(|(root, _)| self.model.symbols.resolve(scopes[root.index()], name));
        let (main, _) = mains.find(|(_, data)| data.kind == SymbolKind::Function)?;
        let signature = self.model.signature(main);
        if !self.is_entry_point(signature)
            || matches!(signature.linkage, Linkage::C { .. } | Linkage::Cpp { .. })
        {
            self.report(errors::bad_main(self.declared_at(main)));
            return None;
        }
        Some(main)
    }

    fn check_restatement(&mut self, decl: &Item, defined: SymbolId) {
        let attributes = self.attributes(decl);
        let data = self.model.symbols[defined].clone();
        let agrees = match (&decl.kind, &data.detail) {
            (ItemKind::Function(function), Detail::Function(definition)) => {
                let stated = self.signature(defined, &self.ast[*function], &attributes);
                self.signatures_agree(&stated, definition)
            }
            (ItemKind::Variable(variable), _) if data.kind == SymbolKind::Global => {
                let stated = variable.ty.map_or(Type::ERROR, |ty| self.variable_type(ty));
                let binding =
                    self.node(defined).variable(self.parsed, self.ast).map(|definition| definition.binding);
                binding == Some(variable.binding) && self.types_agree(stated, data.ty)
            }
            (ItemKind::Struct { .. }, _) => data.kind == SymbolKind::Struct,
            (kind, _) => matches!(kind, ItemKind::Error),
        };
        if !agrees && data.kind != SymbolKind::Invalid {
            let actual = format!("defined here, as the {} `{}`", data.kind.noun(), self.show(data.ty));
            self.report(errors::decl_disagrees(
                self.ast[decl.name].span,
                self.name_of(defined),
                self.declared_at(defined),
                actual,
            ));
        }
    }

    fn signatures_agree(&self, stated: &Signature, defined: &Signature) -> bool {
        let renamed: Vec<TypeId> =
            defined.generics.iter().map(|&param| self.model.symbols[param].ty).collect();
        let same_bounds = |(&a, &b): (&SymbolId, &SymbolId)| {
            let stated =
                self.model.bounds_of(a).iter().map(|bound| bound.substituted(&self.model.types, &renamed));
            stated.eq(self.model.bounds_of(b).iter().copied())
        };
        let same_type =
            |(&a, &b): (&TypeId, &TypeId)| self.types_agree(self.model.types.substitute(a, &renamed), b);
        stated.generics.len() == defined.generics.len()
            && stated.receiver.is_some() == defined.receiver.is_some()
            && stated.params.len() == defined.params.len()
            && stated.generics.iter().zip(&defined.generics).all(same_bounds)
            && stated
                .params
                .iter()
                .zip(&defined.params)
                .chain([(&stated.result, &defined.result)])
                .all(same_type)
    }

    pub(in crate::check) fn types_agree(&self, a: TypeId, b: TypeId) -> bool {
        a == b || self.is_error(a) || self.is_error(b)
    }

    fn check_export(&mut self, symbol: SymbolId) {
        let data = &self.model.symbols[symbol];
        let (generics, members) = match &data.detail {
            Detail::Function(signature) => (signature.generics.clone(), Vec::new()),
            Detail::Type(decl) => (decl.generics.clone(), decl.members.clone()),
            _ => Default::default(),
        };
        let mut mentioned = match data.detail {
            Detail::Variant { payload, .. } => self.model.types.list(payload).to_vec(),
            _ => vec![data.ty],
        };
        let bounds = generics.iter().flat_map(|&param| self.model.bounds_of(param));
        mentioned.extend(
            bounds.filter_map(|bound| if let Bound::Proto(proto) = *bound { Some(proto) } else { None }),
        );
        let private =
            self.model.types.all_parts(mentioned).into_iter().find_map(|part| match self.kind_of(part) {
                Type::Struct(ty, _) | Type::Enum(ty, _) | Type::Proto(ty, _)
                    if !self.model.symbols[ty].exported =>
                {
                    Some(ty)
                }
                _ => None,
            });
        if let Some(private) = private {
            let named = |symbol| (self.name_of(symbol), self.declared_at(symbol));
            self.report(errors::private_type_in_export(data.kind.noun(), named(symbol), named(private)));
        }
        for member in members {
            if self.model.symbols[member].exported {
                self.check_export(member);
            }
        }
    }

    pub(in crate::check) fn collect_docs(&self) -> FxHashMap<SymbolId, String> {
        let mut docs = FxHashMap::default();
        let mut add = |symbol: Option<SymbolId>, doc: Option<Span>| {
            docs.extend(symbol.zip(doc.map(|doc| doc_text(self.parsed.sources.text(doc)))));
        };
        for (symbol, item) in self
            .items()
            .filter(|&(symbol, _)| self.model.symbols[symbol].exported && !self.is_built_in(symbol))
        {
            let NodeId::Item(id) = self.node(symbol) else { continue };
            let meaning = |name: IdentId| self.shared.syntax_of(id.file).meanings[name.index()];
            add(Some(symbol), item.doc);
            match &item.kind {
                ItemKind::Struct { fields, .. } => {
                    fields.iter().for_each(|field| add(meaning(field.name), field.doc))
                }
                ItemKind::Enum { variants, .. } => {
                    variants.iter().for_each(|variant| add(meaning(variant.name), variant.doc))
                }
                ItemKind::Proto { methods, .. } => {
                    methods.iter().for_each(|method| add(meaning(method.name), method.doc))
                }
                _ => {}
            }
        }
        docs
    }
}
