//! Function values and protos as a host meets them: it calls Crow's, and Crow calls its own.

use super::Builder;
use super::dynamic::{CALLED, WRITE_HELD};
use super::effects::Effects;
use super::format::Text;
use crate::mir::{Changes, Function, FunctionId, Overload, Passing, Site, Static, Ty, TypeDef};
use crate::symbols::SymbolId;
use crate::syntax::ast::FormatSpec;
use crate::types::{Linkage, Type, TypeId};

/// What can be called on a function value, or one method of a proto.
#[derive(Clone, Copy)]
struct Method {
    owner: TypeId,
    position: u32,
    code: Ty,
    requirement: Option<SymbolId>,
}

impl Builder<'_> {
    /// Defines a function that calls each method of a `ty`, in order, and then one that makes a `ty` of a host's object.
    pub(super) fn define_callable(&self, ty: TypeId) -> Vec<FunctionId> {
        let (lowered, proto) = (self.ty(ty), self.model.owner(ty));
        let called = self.program.part(lowered, CALLED as usize);
        let method = |position: u32, code, requirement| Method { owner: ty, position, code, requirement };
        let methods = match proto {
            None => vec![method(0, called, None)],
            Some(_) => {
                let code = |slot: u32| self.program.part(self.program.element(called), slot as usize);
                let requirements = (0..).zip(self.model.requirements(ty));
                requirements.map(|(slot, &it)| method(slot, code(slot), Some(it))).collect()
            }
        };
        let in_host = Vec::from_iter(methods.iter().map(|&method| self.declare_in_host(method)));
        let table = proto.map(|proto| {
            let printer =
                self.generics.printed.contains_key(&ty).then(|| self.define_printer(ty, proto, &in_host));
            let slots =
                Static::Aggregate(in_host.iter().copied().chain(printer).map(Static::Function).collect());
            let name = format!("host_as_{}", self.type_hint(ty));
            self.add_global(&name, self.module_of(ty), self.program.element(called), slots, Changes::Never)
        });
        let blank = self.for_host(ty, Overload::FromHost, &[(TypeDef::ERASED, Passing::Value)], lowered);
        let from_host = self.program.add_function(Function { symbol: proto, ..blank });
        self.define(&mut Vec::new(), from_host, |lowering| {
            let [object] = lowering.params(["object"]).map(|param| lowering.local(param));
            let value = match table {
                Some(table) => lowering.proto_with(table, object, lowered),
                None => lowering.function_with(in_host[0], object, lowered),
            };
            lowering.give(value);
        });
        methods.iter().map(|&method| self.define_caller(method)).chain([from_host]).collect()
    }

    fn method_hint(&self, method: Method, role: &str) -> String {
        let word = method.requirement.map_or("call", |requirement| self.word_for(requirement));
        format!("{}_{word}_{role}", self.type_hint(method.owner))
    }

    fn declare_in_host(&self, method: Method) -> FunctionId {
        let (signature, name) = (self.program.signature(method.code), self.method_hint(method, "in_host"));
        let blank = self.blank(&name, self.module_of(method.owner), &signature.params, signature.result);
        let may_reenter = !self.generics.called_during_loans.contains(&method.owner);
        self.program.add_function(Function {
            linkage: Linkage::Host { method: method.position, may_reenter },
            ..blank
        })
    }

    fn define_caller(&self, method: Method) -> FunctionId {
        let (mut signature, owner) = (self.program.signature(method.code).clone(), self.ty(method.owner));
        signature.params[0].0 = owner;
        let name = self.method_hint(method, "for_host");
        let blank = self.blank(&name, self.module_of(method.owner), &signature.params, signature.result);
        let caller = self.program.add_function(Function {
            symbol: method.requirement,
            receiver: Some(owner),
            ..blank
        });
        self.define(&mut Vec::new(), caller, |lowering| {
            let (args, tree) = (lowering.forwarded(0), &self.model.symbols.tree);
            let declared =
                method.requirement.map(|requirement| tree.members_of(requirement)).unwrap_or_default();
            for (position, &param) in (1..args.len()).zip(&declared) {
                lowering.draft.locals[position].0.name = tree[param].name;
            }
            let args = lowering.draft.operands.add(args);
            let call = if method.requirement.is_some() {
                lowering.call_slot(method.position, args)
            } else {
                let code = lowering.open(args);
                lowering.call_code(code, args)
            };
            lowering.give(call);
        });
        caller
    }

    /// A host's object prints through the proto's `to_str` if there is one, and otherwise as the proto's name.
    fn define_printer(&self, ty: TypeId, proto: SymbolId, in_host: &[FunctionId]) -> FunctionId {
        let is_printer = |&(&requirement, &code): &(&SymbolId, &FunctionId)| {
            Some(self.model.symbols.tree[requirement].name) == self.model.library.to_str
                && self.program[code].result == TypeDef::STR
                && self.program[code].param_types().eq([WRITE_HELD[0]])
        };
        let to_str = self.model.requirements(ty).iter().zip(in_host).find(is_printer);
        let name = format!("{}_write_in_host", self.type_hint(ty));
        let site = Site::offset(self.model.symbols.tree[proto].span.start);
        let blank = self.blank(&name, self.module_of(ty), &WRITE_HELD, TypeDef::VOID);
        let printer = self.program.add_function(Function { site, ..blank });
        self.define(&mut Vec::new(), printer, |lowering| {
            let [payload, text, _] = lowering.params(["payload", "text", "quoted"]);
            let mut text = Text::onto(text);
            if let Some((_, &to_str)) = to_str {
                let payload = lowering.local(payload);
                let args = lowering.draft.operands.add([payload]);
                let call = lowering.call_function(to_str, args, Effects::CALL);
                let shown = lowering.spill(call);
                lowering.put(&mut text, shown, Type::STR, FormatSpec::default(), false);
            } else {
                text.add(self.name_of(proto).as_bytes());
            }
            lowering.flush(&mut text);
        });
        printer
    }
}
