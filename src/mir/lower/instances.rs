//! The MIR register, which gives each symbol's handle for each list of type arguments.

use rustc_hash::FxHashMap;

use super::derive::Derived;
use super::numbering::Roots;
use super::{Bodies, Builder, Goal};
use crate::mir::{Function, FunctionId, GlobalId, Known, Overload, Passing, Site, Ty, TypeDef};
use crate::parallel;
use crate::source::Few;
use crate::symbols::{NodeId, SymbolId, SymbolTable, SymbolTableFactory};
use crate::syntax::ModuleId;
use crate::types::{Instance, IntType, Linkage, SymbolKind, Type, TypeId, TypeList, Types};

/// Derives the MIR register, in which nothing has been declared yet.
pub fn instance_register(nodes: &SymbolTable<NodeId>) -> SymbolTable<Handle> {
    SymbolTableFactory::new(nodes).derive(|_, _| Handle::Unreached)
}

/// What a symbol has become in the MIR.
#[derive(Clone, Debug)]
pub enum Handle {
    Unreached,
    Global(GlobalId),
    /// A function with one instance, which a function that is not generic always is.
    Function(TypeList, FunctionId),
    Generic(Box<FxHashMap<TypeList, FunctionId>>),
}

impl Handle {
    fn function(&self, args: TypeList) -> Option<FunctionId> {
        match self {
            &Handle::Function(only, function) => (only == args).then_some(function),
            Handle::Generic(instances) => instances.get(&args).copied(),
            _ => None,
        }
    }

    fn add_function(&mut self, args: TypeList, function: FunctionId) {
        match self {
            Handle::Generic(instances) => drop(instances.insert(args, function)),
            &mut Handle::Function(earlier, its) => {
                *self = Handle::Generic(Box::new(FxHashMap::from_iter([(earlier, its), (args, function)])));
            }
            _ => *self = Handle::Function(args, function),
        }
    }
}

impl Builder<'_> {
    /// Declares every function that may be called, and gives those that have a body to lower.
    pub(super) fn declare_functions(
        &mut self,
        items: &[SymbolId],
        bodies: &Bodies,
    ) -> Vec<(FunctionId, Instance)> {
        let is_plain = |&&symbol: &&SymbolId| {
            let is_function =
                matches!(self.model.symbols[symbol].kind, SymbolKind::Function | SymbolKind::Method);
            let Some(signature) = is_function.then(|| self.model.signature(symbol)) else { return false };
            let is_elsewhere = !matches!(signature.linkage, Linkage::Crow | Linkage::DefinedForC(_));
            signature.generics.is_empty() && (is_elsewhere || bodies[symbol].is_some())
        };
        let plain = items.iter().filter(is_plain).map(|&symbol| Instance { symbol, args: Types::NONE });
        let all = Vec::from_iter(plain.chain(self.generics.functions.iter().copied()));
        let ids =
            parallel::map(&all, || (), |(), &instance| self.program.add_function(self.describe(instance)));
        ids.iter()
            .zip(&all)
            .for_each(|(&id, instance)| self.instances[instance.symbol].add_function(instance.args, id));
        ids.into_iter().zip(all).filter(|&(id, _)| self.program[id].is_defined()).collect()
    }

    pub(super) fn add_root(&self, symbol: SymbolId, roots: &mut Roots) {
        let (signature, instance) = (self.model.signature(symbol), Instance { symbol, args: Types::NONE });
        let is_wanted = |&id: &FunctionId| {
            self.program[id].is_defined() && (!signature.test || self.goal != Goal::Program)
        };
        let Some(id) = self.instances[symbol].function(Types::NONE).filter(is_wanted) else { return };
        let function = &self.program[id];
        roots.functions.push(id);
        roots.tests.extend((signature.test && self.program[function.module].is_root).then_some(id));
        if function.linkage != signature.linkage {
            roots.functions.push(self.derived(Derived::EntryFromC(instance, function.site)));
        }
    }

    /// The handle of a function whose type arguments mention no parameter.
    pub(super) fn function(&self, instance: Instance) -> FunctionId {
        self.instances[instance.symbol].function(instance.args).expect("the checker has found every instance")
    }

    fn describe(&self, instance: Instance) -> Function {
        let (data, signature) = (&self.model.symbols[instance.symbol], self.model.signature(instance.symbol));
        let (params, result) = self.signature_of(instance);
        let is_foreign = matches!(signature.linkage, Linkage::C { .. } | Linkage::Cpp { .. });
        let needs_entry = matches!(signature.linkage, Linkage::DefinedForC(_)) && self.differs_in_c(instance);
        let mut params: Few<_> = params.into_iter().map(|param| self.param(param, is_foreign)).collect();
        let mut result = if is_foreign { self.c_type(result) } else { self.ty(result) };
        let gives_status = self.is_main(instance.symbol) && result == TypeDef::VOID;
        if gives_status {
            result = TypeDef::int(IntType::I32);
        }
        let receiver = signature.receiver.map(|_| params[0].0);
        for (position, param) in params.iter_mut().enumerate() {
            if self.takes(instance, position) {
                continue;
            } else if position == 0 && receiver.is_some() && self.is_changing(instance.symbol) {
                param.1 = Passing::Place;
            } else if param.1 == Passing::Value && self.program[param.0].is_resource {
                param.1 = Passing::Lent;
            }
        }
        let name = self.function_hint(instance);
        let is_generic = instance.args != Types::NONE;
        let overload = signature.operator.map(Overload::Operator);
        // A host reaches it through `define_comparison`.
        let compares = overload.is_some_and(Overload::compares);
        let mut function = self.blank(&name, data.module, &params, result);
        if !self.program[data.module].built_in {
            function.site = Site::offset(self.model.symbols.tree[instance.symbol].span.start);
        }
        Function {
            symbol: Some(instance.symbol),
            receiver,
            overload,
            exported: data.exported
                && self.program[data.module].is_root
                && !(is_generic || is_foreign || gives_status || compares || self.model.is_drop(instance)),
            generated: is_generic,
            inline_hint: signature.inline_hint,
            known: self.known_method(instance),
            linkage: if needs_entry { Linkage::Crow } else { signature.linkage.clone() },
            ..function
        }
    }

    /// The methods with two type arguments are those of `Map` and `SortedMap`.
    fn known_method(&self, instance: Instance) -> Option<Known> {
        let (model, args) = (self.model, self.model.types.list(instance.args));
        self.program[model.symbols[instance.symbol].module].built_in.then_some(())?;
        let known = match (self.name_of(instance.symbol), args) {
            ("pop", [_]) if matches!(model.types.get(self.signature_of(instance).0[0]), Type::List(_)) => {
                Known::Pop
            }
            ("insert", [_, _]) => Known::Set,
            ("remove", [_, _]) => Known::Remove,
            ("get" | "contains", [_, _]) => Known::Read,
            ("_find", [_, _]) => Known::Find,
            _ => return None,
        };
        let runs_code = args.iter().any(|&ty| model.is_resource(ty))
            || known != Known::Pop && model.compares_by_calls(args[0]);
        (!runs_code).then_some(known)
    }

    /// The types of the parameters, `self` first, and of the result.
    pub(super) fn signature_of(&self, instance: Instance) -> (Few<TypeId>, TypeId) {
        let (types, signature) = (&self.model.types, self.model.signature(instance.symbol));
        let args = types.list(instance.args);
        let params = signature.receiver.iter().chain(&signature.params);
        (params.map(|&ty| types.substitute(ty, args)).collect(), types.substitute(signature.result, args))
    }

    pub(super) fn param(&self, ty: TypeId, as_in_c: bool) -> (Ty, Passing) {
        match self.model.types.get(ty) {
            Type::Place(target) => (self.ty(target), Passing::Place),
            _ if as_in_c => (self.c_type(ty), Passing::Value),
            _ => (self.ty(ty), Passing::Value),
        }
    }

    pub(super) fn blank(
        &self,
        name: &str,
        module: ModuleId,
        params: &[(Ty, Passing)],
        result: Ty,
    ) -> Function {
        Function::blank(self.program.names.intern(name), module, params, result)
    }

    /// Whether the argument at `position` is a resource that the function takes.
    pub(super) fn takes(&self, function: Instance, position: usize) -> bool {
        self.model.has_resources
            && self.generics.ownership.get(&function).is_some_and(|it| it.takes(position))
    }

    /// Whether a method, or a requirement, takes its receiver as a place.
    pub(super) fn is_changing(&self, method: SymbolId) -> bool {
        let signature = self.model.signature(method);
        match signature.intrinsic {
            Some(intrinsic) => signature.receiver.is_some() && intrinsic.changes_first_argument(),
            None => self.model.symbols[method].mutable,
        }
    }
}
