//! The edge between Crow and C, where a `str` is a NUL-terminated pointer and a function is a bare address.

use rustc_hash::FxHashSet;

use super::derive::Derived;
use super::escape::Exposure;
use super::format::Text;
use super::nodes::INT;
use super::{Builder, Lowering};
use crate::graph::reachable;
use crate::mir::{
    Changes, Check, ExprId, ExprKind, Passing, Sink, Static, StmtKind, StorageOp, Switch, Ty, TypeDef,
    TypeKind,
};
use crate::source::Few;
use crate::symbols::SymbolId;
use crate::syntax::ast::FormatSpec;
use crate::types::{Detail, Instance, Linkage, Model, Type, TypeId, Types, body as checked};

/// The enums without payloads that lie behind a pointer which C is given, in a struct that it gives, or in a global of its own.
pub(super) fn enums_c_may_store(model: &Model, items: &[SymbolId]) -> FxHashSet<TypeId> {
    let mut waiting = Vec::new();
    for data in items.iter().map(|&item| &model.symbols[item]) {
        match &data.detail {
            Detail::Foreign(_) => waiting.push(data.ty),
            Detail::Function(function) if data.exported || function.linkage != Linkage::Crow => {
                let leads_on = |ty: &&TypeId| match model.types.get(**ty) {
                    Type::Pointer(_) | Type::Func(..) => true,
                    Type::Struct(..) => function.linkage != Linkage::Crow,
                    _ => false,
                };
                waiting.extend(function.params.iter().chain([&function.result]).filter(leads_on));
            }
            _ => {}
        }
    }
    let parts = |ty| match model.types.get(ty) {
        Type::Struct(symbol, args) => {
            let fields = model.decl(symbol).members.iter().map(|&field| model.symbols[field].ty);
            fields.chain(model.types.list(args).iter().copied()).collect()
        }
        shape @ (Type::Pointer(_) | Type::Array(..) | Type::Func(..)) => model.types.parts(shape),
        _ => Few::new(),
    };
    reachable(waiting, parts).filter(|&ty| model.is_plain_enum(ty)).collect()
}

impl Builder<'_> {
    /// What C has for a parameter or result of type `ty`.
    pub(super) fn c_type(&self, ty: TypeId) -> Ty {
        match self.model.types.get(ty) {
            Type::Str => self.ty(Type::CSTR),
            Type::Func(params, result) => {
                let (params, result) = self.c_signature(self.model.types.list(params), result);
                self.code_type(params, result, true)
            }
            _ => self.ty(ty),
        }
    }

    pub(super) fn c_signature(&self, params: &[TypeId], result: TypeId) -> (Vec<(Ty, Passing)>, Ty) {
        (params.iter().map(|&param| self.param(param, true)).collect(), self.c_type(result))
    }

    pub(super) fn differs_in_c(&self, function: Instance) -> bool {
        let (params, result) = self.signature_of(function);
        params
            .into_iter()
            .chain([result])
            .any(|ty| matches!(self.model.types.get(ty), Type::Str | Type::Func(..) | Type::Enum(..)))
    }
}

impl Lowering<'_, '_> {
    /// A `str` as a pointer that is valid until the statement ends. One that holds a NUL panics.
    pub(super) fn c_string(&mut self, text: ExprId) -> ExprId {
        if let literal @ ExprKind::Str(bytes) = self.kind(text)
            && !self.builder.program[bytes].contains(&0)
        {
            let pointer = self.builder.ty(Type::CSTR);
            return self.node(literal, pointer);
        }
        let terminated = self.storage(StorageOp::Terminated, &[text], TypeDef::STR);
        self.data(terminated)
    }

    /// What C has given, as a value of type `ty`.
    pub(super) fn received_from_c(&mut self, value: ExprId, ty: TypeId) -> ExprId {
        match self.model.types.get(ty) {
            Type::Str => self
                .apply_to(Instance { symbol: self.model.library.string_from_c, args: Types::NONE }, &[value]),
            Type::Func(..) => {
                let code =
                    self.builder.derived(Derived::CallIntoC(ty, self.builder.program[self.function].site));
                let (address, ty) = (self.boxed(value, TypeDef::ERASED), self.builder.ty(ty));
                self.function_with(code, address, ty)
            }
            Type::Enum(..) => self.call_derived(Derived::CheckedEnum(ty), &[value]),
            _ => value,
        }
    }

    /// What `expr` reads from `place`, checked if it is an enum that C may have stored there.
    #[inline(never)]
    pub(super) fn checked_if_shared(&mut self, place: ExprId, expr: checked::ExprId) -> ExprId {
        if !(self.is_users_enum(place) && self.is_shared_with_c(expr)) {
            return place;
        }
        let ty = self.type_of(expr);
        self.received_from_c(place, ty)
    }

    /// Checks an enum whose variants are about to be told apart. What C has stored may have been copied anywhere,
    /// as a part of a struct or a list.
    pub(super) fn check_if_from_c(&mut self, ty: TypeId, value: impl FnOnce(&mut Self) -> ExprId) {
        let ty = if let Type::Place(lent) = self.model.types.get(ty) { lent } else { ty };
        if self.builder.enums_c_may_store.contains(&ty) {
            let value = value(self);
            let checked = self.received_from_c(value, ty);
            self.discard(checked);
        }
    }

    /// `value`, checked if it is an enum of a type that C may have stored.
    pub(super) fn checked_if_from_c(&mut self, value: ExprId) -> ExprId {
        let TypeKind::Enum(name, ..) = self.shape(self.ty(value)) else { return value };
        let is_same = |ty: &&TypeId| {
            matches!(self.model.types.get(**ty), Type::Enum(symbol, _) if Some(symbol) == name.symbol)
                && self.builder.ty(**ty) == self.ty(value)
        };
        match (self.builder.enums_c_may_store.iter().find(is_same), self.kind(value)) {
            (None, _) | (_, ExprKind::Variant { .. }) => value,
            (Some(&ty), _) => self.received_from_c(value, ty),
        }
    }

    /// Whether `value` is an enum without payloads, outside the library.
    fn is_users_enum(&self, value: ExprId) -> bool {
        matches!(self.shape(self.ty(value)), TypeKind::Enum(..))
            && self.builder.plain_enum(self.ty(value)).is_some()
            && !self.source.keeps_site
    }

    /// Whether `place` lies where C may have stored any number: behind a pointer, in a variable whose address is
    /// taken, or in a global of its own.
    fn is_shared_with_c(&self, place: checked::ExprId) -> bool {
        let Some(whole) = self.source.body.whole(self.model, place) else { return true };
        match self.source.body[whole].kind {
            checked::ExprKind::Global(symbol) => {
                matches!(self.model.symbols[symbol].detail, Detail::Foreign(_))
            }
            checked::ExprKind::Local(local) => {
                self.source.exposures.get(local.index()) == Some(&Exposure::AddressTaken)
            }
            _ => false,
        }
    }

    /// The body of a function that gives its argument back if that is one of the variants of `ty`.
    pub(super) fn check_enum(&mut self, ty: TypeId) {
        let [value] = self.params(["value"]);
        let [tested, shown, given] = [(); 3].map(|()| self.local(value));
        let tags: Vec<i128> = self.variants(self.ty(given)).iter().map(|variant| variant.tag).collect();
        let cases = vec![(tags, self.block(|this| this.give(given)))];
        let otherwise = self.block(|this| {
            let (mut text, number) = (Text::to(Sink::Panic), this.tag(shown));
            let int = this.int_type(this.ty(number)).expect("a tag is an integer");
            text.add(b"value out of range: ");
            this.put(&mut text, number, Type::int(int), FormatSpec::default(), false);
            text.add(format!(" is no variant of {}", this.builder.type_hint(ty)).as_bytes());
            this.flush(&mut text);
        });
        let value = self.tag(tested);
        self.emit(StmtKind::Switch(Box::new(Switch { value, cases, otherwise })));
    }

    /// An argument past the parameters of a variadic function, as C's default promotions leave it.
    pub(super) fn promoted(&mut self, raw: ExprId) -> ExprId {
        let ty = self.ty(raw);
        match self.shape(ty) {
            TypeKind::Str => self.c_string(raw),
            // The checker has made a `cstr` of the literal, though none was asked for.
            _ if matches!(self.kind(raw), ExprKind::Str(_)) => {
                self.draft.nodes[raw.index()].expr.ty = TypeDef::STR;
                self.c_string(raw)
            }
            TypeKind::Enum(..) => {
                let tag = self.tag(raw);
                self.promoted(tag)
            }
            TypeKind::Float(_) => self.convert(raw, TypeDef::F64, Check::Safe),
            _ if self.builder.program[ty].size < 4 => self.convert(raw, INT, Check::Safe),
            _ => raw,
        }
    }

    /// The address of a function that C can call.
    pub(super) fn callback(&mut self, function: Instance, expr: checked::ExprId) -> ExprId {
        let function = self.instantiate(function);
        let target = match self.model.signature(function.symbol).linkage {
            Linkage::C { variadic: false, .. } => self.builder.function(function),
            _ => {
                let site = self.thunk_site(function, expr);
                self.builder.derived(Derived::Callback(function, site))
            }
        };
        let declared = &self.builder.program[target];
        let (params, result) = (declared.param_types().collect(), declared.result);
        let ty = self.builder.code_type(params, result, true);
        self.node(ExprKind::Function(target), ty)
    }

    /// The body of a function through which C calls `target`.
    pub(super) fn enter_from_c(&mut self, target: Instance) {
        let (types, _) = self.builder.signature_of(target);
        let params = self.forwarded(0).into_iter().zip(types);
        let args: Vec<ExprId> = params.map(|(param, ty)| self.received_from_c(param, ty)).collect();
        let call = self.apply_to(target, &args);
        let result = if self.ty(call) == TypeDef::STR { self.kept_for_c(call) } else { call };
        self.give(result);
    }

    /// A pointer to `text` that stays valid until this function returns another.
    fn kept_for_c(&mut self, text: ExprId) -> ExprId {
        let function = &self.builder.program[self.function];
        let (name, module) = (format!("{}_result", &self.builder.program[function.name]), function.module);
        let kept = self.builder.add_global(&name, module, TypeDef::STR, Static::Zero, Changes::Freely);
        let [place, again] = [(); 2].map(|()| self.node(ExprKind::Global(kept), TypeDef::STR));
        let terminated = self.storage(StorageOp::Terminated, &[text], TypeDef::STR);
        self.assign(place, terminated);
        self.data(again)
    }

    /// The code of a function value of type `ty` whose environment is the address of a C function.
    pub(super) fn call_into_c(&mut self, ty: TypeId) {
        let Type::Func(_, result) = self.model.types.get(ty) else { unreachable!("not a function type") };
        let [env] = self.params(["env"]);
        let (env, code) = (self.local(env), self.builder.c_type(ty));
        let address = self.node(ExprKind::Unbox(env), code);
        let args = self.forwarded(1);
        let args = self.draft.operands.add(args);
        let call = self.call_code(address, args);
        let result = self.received_from_c(call, result);
        self.give(result);
    }
}
