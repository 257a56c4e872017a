//! The signatures of functions, methods and requirements, and the types of globals.

use std::sync::Arc;

use super::attributes::Attributes;
use crate::check::{Checker, errors};
use crate::source::Few;
use crate::symbols::SymbolId;
use crate::syntax::ast::{Function, Item, ItemKind, Receiver, Requirement, Variable};
use crate::types::{Detail, Intrinsic, Linkage, Signature, SymbolKind, Type, TypeId};

impl Checker<'_> {
    pub(super) fn declare_function(&mut self, symbol: SymbolId, item: &Item) {
        let ItemKind::Function(function) = item.kind else { return };
        let (function, attributes) = (&self.ast[function], self.attributes(item));
        let mut signature = self.signature(symbol, function, &attributes);
        signature.linkage = self.linkage(item, &attributes);
        if matches!(signature.linkage, Linkage::C { .. } | Linkage::Cpp { .. } | Linkage::DefinedForC(_)) {
            self.reach(self.model.library.string_from_c);
        }
        signature.intrinsic =
            attributes.intrinsic.then(|| Intrinsic::named(self.spelling(item.name))).flatten();
        if item.is_decl && attributes.language.is_none() && signature.intrinsic.is_none() {
            self.report(errors::missing_definition(self.declared_at(symbol), self.name_of(symbol)));
        } else if function.variadic && !matches!(signature.linkage, Linkage::C { .. }) {
            self.report(errors::bad_foreign_item(
                self.declared_at(symbol),
                "only a `decl` under `extern(\"C\")` may end in `...`",
            ));
        }
        self.model.open().symbols[symbol].mutable = signature.receiver.is_some()
            && signature.intrinsic.is_some_and(Intrinsic::changes_first_argument);
        self.check_operator(symbol, &mut signature, false);
        self.set_signature(symbol, signature);
    }

    pub(super) fn declare_proto(&mut self, methods: &[Requirement]) {
        for method in methods {
            let (Some(symbol), function) = (self.meaning(method.name), &self.ast[method.function]) else {
                continue;
            };
            let mut signature = self.signature(symbol, function, &Attributes::default());
            if let Some(generic) = function.generics.first() {
                self.report(errors::generic_requirement(self.ast[generic.name].span));
                signature = Signature {
                    generics: Vec::new(),
                    params: vec![Type::ERROR; signature.params.len()],
                    result: Type::ERROR,
                    ..signature
                };
            }
            signature.receiver = self.owner_of(symbol).map(|proto| self.model.symbols[proto].ty);
            self.check_operator(symbol, &mut signature, true);
            self.set_signature(symbol, signature);
        }
    }

    fn set_signature(&mut self, symbol: SymbolId, signature: Signature) {
        let params = self.model.types.intern_list(&signature.params);
        self.model.open().symbols[symbol].ty = self.intern(Type::Func(params, signature.result));
        self.model.open().symbols[symbol].detail = Detail::Function(Arc::new(signature));
    }

    pub(in crate::check) fn owner_of(&self, member: SymbolId) -> Option<SymbolId> {
        let tree = self.tree();
        tree[tree[member].scope].owner.filter(|&owner| self.model.symbols[owner].kind != SymbolKind::Module)
    }

    pub(super) fn signature(
        &mut self,
        symbol: SymbolId,
        function: &Function,
        attributes: &Attributes,
    ) -> Signature {
        let inherited = function.receiver.iter().flat_map(|receiver| &receiver.generics);
        let generics = inherited.chain(&function.generics).filter_map(|generic| self.meaning(generic.name));
        let generics =
            generics.filter(|&param| self.model.symbols[param].kind == SymbolKind::TypeParam).collect();
        let receiver =
            function.receiver.as_ref().map(|receiver| self.receiver_type(symbol, receiver, attributes.view));
        self.declare_bounds(&function.generics);
        let mut params = Vec::with_capacity(function.params.len());
        for param in &function.params {
            params.push(param.ty.map_or(Type::ERROR, |ty| self.param_type(ty)));
            self.set_type(param.name, params[params.len() - 1]);
        }
        Signature {
            generics,
            receiver: receiver.filter(|_| function.has_self()),
            params,
            result: self.result_type(function.result),
            linkage: Linkage::Crow,
            intrinsic: None,
            operator: function.operator,
            built_in: self.in_library(),
            inline_hint: attributes.inline,
            unchecked: attributes.unchecked,
            test: attributes.test.is_some(),
            incomplete: function.incomplete,
        }
    }

    fn receiver_type(&mut self, method: SymbolId, receiver: &Receiver, is_view: bool) -> TypeId {
        self.declare_bounds(&receiver.generics);
        let params: Few<SymbolId> =
            receiver.generics.iter().filter_map(|generic| self.meaning(generic.name)).collect();
        let args: Few<TypeId> = params.iter().map(|&param| self.model.symbols[param].ty).collect();
        let Some(owner) = self.owner_of(method) else { return Type::ERROR };
        if let (None, &[element]) = (receiver.type_name, &args[..]) {
            let element = if receiver.is_nested { self.intern(Type::List(element)) } else { element };
            return self.intern(if is_view { Type::View(element) } else { Type::List(element) });
        }
        let declared = self.generics_of_type(owner).unwrap_or_default();
        if declared.len() != args.len() {
            return self.bad_type(errors::wrong_type_argument_count(
                receiver.span,
                self.name_of(owner),
                declared.len(),
                args.len(),
            ));
        }
        // No instance of the type breaks the type's own bounds, so a method need not repeat them.
        for (&param, &original) in params.iter().zip(&declared) {
            let own = self.model.bounds_of(param);
            let inherited =
                self.model.bounds_of(original).iter().map(|it| it.substituted(&self.model.types, &args));
            let all = own.iter().copied().chain(inherited.filter(|bound| !own.contains(bound))).collect();
            self.model.open().symbols[param].detail = Detail::Bounds(Arc::new(all));
        }
        self.model.types.substitute(self.model.symbols[owner].ty, &args)
    }

    pub(super) fn declare_global(&mut self, symbol: SymbolId, item: &Item, variable: Variable) {
        let attributes = self.attributes(item);
        let linkage = self.linkage(item, &attributes);
        if item.is_decl && attributes.language.is_none() {
            self.report(errors::missing_definition(self.declared_at(symbol), self.name_of(symbol)));
        }
        let ty = match (variable.ty, variable.value) {
            (Some(ty), _) => self.variable_type(ty),
            (None, Some(value)) => {
                let (ty, body) = self.check_initialiser(value, Type::UNKNOWN);
                self.found.values.push((symbol, body));
                ty
            }
            (None, None) => Type::ERROR,
        };
        self.model.open().symbols[symbol].ty = ty;
        if linkage != Linkage::Crow {
            self.check_crosses_to_c(ty, self.declared_at(symbol));
            self.model.open().symbols[symbol].detail = Detail::Foreign(Arc::new(linkage));
        }
    }
}
