//! Function values and protos. Each is a struct of two fields: what to call, and an `Erased` to call it with.
//!
//! A function value holds its code and what it has captured. A proto holds a pointer to a constant table, with a
//! thunk for each method, and its payload.

use super::call::First;
use super::derive::Derived;
use super::effects::Effects;
use super::format::Text;
use super::lowering::Binding;
use super::{Builder, Lowering};
use crate::mir::{
    Changes, Check, ExprId, ExprKind, Field, Function, FunctionId, GlobalId, LocalId, Passing, Site, Static,
    Ty, TypeDef,
};
use crate::source::{Few, Id, Run};
use crate::symbols::SymbolId;
use crate::syntax::ast::FormatSpec;
use crate::syntax::operator::BinaryOp;
use crate::types::{Instance, Type, TypeId, body as checked};

pub(super) const CALLED: u32 = 0;
const ERASED: u32 = 1;

impl Builder<'_> {
    /// The table of the proto `to` for a `held`. A method of the library blames `site`, where the value was converted.
    fn table(&self, to: TypeId, held: TypeId, site: Site) -> GlobalId {
        let (model, proto) = (self.model, self.model.owner(to));
        let requirements = model.requirements(to);
        let own = model.owner(held).filter(|&owner| !self.program[model.symbols[owner].module].built_in);
        // Printing knows a recursive type by its table, of which there must then be only one.
        let has_one_table = |_: &SymbolId| requirements.is_empty() || self.leads_back_to(held, to);
        let declared = own.or_else(|| proto.filter(has_one_table));
        let site = declared.map_or(site, |symbol| Site::offset(model.symbols.tree[symbol].span.start));
        *self.tables.value((to, held, site), || {
            let ty = self.program.element(self.program.part(self.ty(to), CALLED as usize));
            let methods = requirements.iter().zip(0..).map(|(&requirement, slot)| Derived::Method {
                held,
                requirement,
                code: self.program.part(ty, slot),
                site,
            });
            let printer = self.generics.printed.contains_key(&to).then_some(Derived::WriteHeld(held, site));
            let thunks = methods.chain(printer).map(|thunk| Static::Function(self.derived(thunk))).collect();
            let name = format!("{}_as_{}", self.type_hint(held), self.type_hint(to));
            self.add_global(&name, self.module_of(held), ty, Static::Aggregate(thunks), Changes::Never)
        })
    }
}

/// The payload, the text to add to, and whether a string is quoted.
pub(super) const WRITE_HELD: [(Ty, Passing); 3] =
    [(TypeDef::ERASED, Passing::Lent), (TypeDef::STR, Passing::Place), (TypeDef::BOOL, Passing::Value)];

impl Lowering<'_, '_> {
    pub(super) fn function_value(&mut self, function: Instance, expr: checked::ExprId, ty: TypeId) -> ExprId {
        let function = self.instantiate(function);
        let (site, ty) = (self.thunk_site(function, expr), self.builder.ty(ty));
        let code = self.builder.program.part(ty, CALLED as usize);
        let (thunk, nothing) =
            (self.builder.derived(Derived::Value { function, code, site }), self.all_zero(TypeDef::ERASED));
        self.function_with(thunk, nothing, ty)
    }

    /// A library function that is called through a thunk blames the place where it was named.
    pub(super) fn thunk_site(&mut self, function: Instance, expr: checked::ExprId) -> Site {
        if self.builder.program[self.model.symbols[function.symbol].module].built_in {
            self.lasting_site(expr)
        } else {
            Site::offset(self.model.symbols.tree[function.symbol].span.start)
        }
    }

    pub(super) fn function_with(&mut self, code: FunctionId, env: ExprId, ty: Ty) -> ExprId {
        let code = self.node(ExprKind::Function(code), self.builder.program.part(ty, CALLED as usize));
        self.aggregate(&[code, env], ty)
    }

    pub(super) fn closure(&mut self, id: Id<checked::Closure>, expr: checked::ExprId, ty: Ty) -> ExprId {
        let closure = &self.source.body[id];
        let captures: Few<ExprId> =
            closure.captures.iter().map(|&local| self.captured(local, self.is_copied(expr))).collect();
        let (code, env) = self.source.closures.get(&id).copied().unwrap_or_else(|| {
            let site = self.lasting_site(expr);
            let is_in_place = !self.source.keeps_site && self.source.body.origin(expr).is_none();
            let end = is_in_place.then(|| Site::offset(self.source.body[expr].span.end - 1));
            let made = self.closure_code(id, &captures, ty, (site, end));
            self.source.closures.insert(id, made);
            made
        });
        let env = match env {
            Some(env) => {
                let captured = self.aggregate(&captures, env);
                self.boxed(captured, TypeDef::ERASED)
            }
            None => self.all_zero(TypeDef::ERASED),
        };
        self.function_with(code, env, ty)
    }

    /// A copy of the local, or for a resource that is not `copied` its address.
    fn captured(&mut self, local: checked::LocalId, is_copied: bool) -> ExprId {
        let place = self.variable_named(local);
        match self.is_resource(place) {
            true if is_copied => self.duplicate(place),
            true => self.address_of(place, Passing::Lent),
            false => place,
        }
    }

    /// The code of a function literal, and the struct of what it captures.
    fn closure_code(
        &mut self,
        id: Id<checked::Closure>,
        captures: &[ExprId],
        ty: Ty,
        (site, end): (Site, Option<Site>),
    ) -> (FunctionId, Option<Ty>) {
        let body = self.source.body;
        let closure = &body[id];
        let outer = &self.builder.program[self.function];
        let (outer_name, module) = (&self.builder.program[outer.name], outer.module);
        let name = [outer_name.strip_suffix("_closure").unwrap_or(outer_name), "_closure"].concat();
        let fields = closure.captures.iter().zip(captures);
        let fields =
            fields.map(|(&local, &value)| Field { name: body[local].name, ty: self.ty(value), symbol: None });
        let fields: Vec<Field> = fields.collect();
        let env =
            (!fields.is_empty()).then(|| self.builder.add_struct(&[&name, "_env"].concat(), module, fields));
        let signature =
            self.builder.program.signature(self.builder.program.part(ty, CALLED as usize)).clone();
        let function =
            Function { site, ..self.builder.blank(&name, module, &signature.params, signature.result) };
        let function = self.builder.program.add_function(function);

        let bindings: Few<_> =
            closure.captures.iter().map(|local| self.source.bindings[local.index()]).collect();
        let keeps_site = std::mem::take(&mut self.source.keeps_site);
        self.write_function(function, |this| {
            this.draft.end = end;
            this.closure_body(id, env)
        });
        self.source.keeps_site = keeps_site;
        for (local, binding) in closure.captures.iter().zip(bindings) {
            self.source.bindings[local.index()] = binding;
        }
        (function, env)
    }

    fn closure_body(&mut self, id: Id<checked::Closure>, env: Option<Ty>) {
        let closure = &self.source.body[id];
        let [erased] = self.params(["env"]);
        for (position, &param) in closure.params.iter().enumerate() {
            self.bind(param, LocalId::new(position + 1));
        }
        for (index, local) in (0..).zip(&closure.captures) {
            let erased = self.local(erased);
            let captured = self.node(ExprKind::Unbox(erased), env.expect("there are captures"));
            let field = self.field(captured, index);
            let place = if self.holds_resource(*local) && !self.is_resource(field) {
                self.deref(field, Check::Safe)
            } else {
                field
            };
            self.source.bindings[local.index()] = Some(Binding::Alias(place));
        }
        // A parameter is only borrowed, so one that is changed needs a copy.
        let frame = self.open_frame();
        for (position, &param) in
            closure.params.iter().enumerate().filter(|&(_, &it)| self.is_taken(it)).collect::<Vec<_>>()
        {
            let given = self.local(LocalId::new(position + 1));
            let (copy, own) = (self.duplicate(given), self.declare(param));
            self.initialise(own, copy);
            let place = self.local(own);
            self.drop_at_end(place);
        }
        self.statements(&closure.body);
        self.close_frame(frame);
    }

    pub(super) fn call_value(&mut self, function: checked::ExprId, args: &[checked::ExprId]) -> ExprId {
        let args = self.arguments(std::iter::once(function).chain(args.iter().copied()), First::Held);
        let code = self.open(args);
        let call = self.call_code(code, args);
        if self.ty(call) == TypeDef::VOID { self.as_value(call) } else { call }
    }

    /// Replaces the first argument by its `Erased`, and gives its other field.
    pub(super) fn open(&mut self, args: Run<ExprId>) -> ExprId {
        let whole = self.locate(self.draft.operands[args][0], false);
        let again = self.repeat(whole);
        self.draft.operands[args][0] = self.field(again, ERASED);
        self.field(whole, CALLED)
    }

    pub(super) fn call_slot(&mut self, slot: u32, args: Run<ExprId>) -> ExprId {
        let pointer = self.open(args);
        let program = &self.builder.program;
        let table = program.element(self.ty(pointer));
        // A table never changes, so reading it conflicts with nothing.
        let table = self.node_with(ExprKind::Deref { pointer, check: Check::Safe }, table, Effects::NONE);
        let code = self.field(table, slot);
        self.call_code(code, args)
    }

    pub(super) fn call_through_table(&mut self, callee: Instance, args: Run<ExprId>) -> ExprId {
        let slot = self
            .model
            .requirements(self.model.called_on(callee))
            .partition_point(|&earlier| earlier < callee.symbol);
        self.call_slot(slot as u32, args)
    }

    /// Adds the text of what the proto `value` holds to `text`.
    pub(super) fn write_proto(&mut self, text: ExprId, value: ExprId, ty: TypeId, quoted: bool) -> ExprId {
        let (slot, quoted) = (self.model.requirements(ty).len() as u32, self.bool(quoted));
        let args = self.draft.operands.add([value, text, quoted]);
        self.call_slot(slot, args)
    }

    /// `value`, which is a `held` that comes from `expr`, as the proto `to`.
    pub(super) fn erase(&mut self, value: ExprId, held: TypeId, to: TypeId, expr: checked::ExprId) -> ExprId {
        if held == to {
            return value;
        }
        let (site, ty) = (self.lasting_site(expr), self.builder.ty(to));
        let (table, payload) = (self.builder.table(to, held, site), self.boxed(value, TypeDef::ERASED));
        self.proto_with(table, payload, ty)
    }

    pub(super) fn proto_with(&mut self, table: GlobalId, payload: ExprId, ty: Ty) -> ExprId {
        let pointer = self.table_address(table, ty);
        self.aggregate(&[pointer, payload], ty)
    }

    fn table_address(&mut self, table: GlobalId, proto: Ty) -> ExprId {
        let table = self.node(ExprKind::Global(table), self.builder.program[table].ty);
        self.node(ExprKind::AddressOf(table), self.builder.program.part(proto, CALLED as usize))
    }

    /// Whether the proto `value` holds a `held`, which is printed recursively, and the place of that if it does.
    pub(super) fn downcast(&mut self, value: LocalId, proto: TypeId, held: TypeId) -> (ExprId, ExprId) {
        let [own, payload] = [CALLED, ERASED].map(|field| self.field_of(value, field));
        let table = self.table_address(self.builder.table(proto, held, Site::CALLER), self.builder.ty(proto));
        (self.safely(BinaryOp::Equal, own, table), self.node(ExprKind::Unbox(payload), self.builder.ty(held)))
    }

    /// The parameters of a thunk from `first` on.
    pub(super) fn forwarded(&mut self, first: usize) -> Vec<ExprId> {
        let name = self.name("arg");
        let params = self.builder.program[self.function].params().skip(first);
        let forwarded = params.map(|param| {
            self.draft.locals[param.index()].0.name = name;
            self.local(param)
        });
        forwarded.collect()
    }

    pub(super) fn value_thunk(&mut self, function: Instance) {
        self.params(["env"]);
        let args = self.forwarded(1);
        let call = self.apply_to_borrowed(function, &args);
        self.give(call);
    }

    fn payload(&mut self, held: TypeId) -> ExprId {
        let [payload] = self.params(["payload"]);
        let (payload, ty) = (self.local(payload), self.builder.ty(held));
        self.node(ExprKind::Unbox(payload), ty)
    }

    pub(super) fn method_thunk(&mut self, held: TypeId, requirement: SymbolId) {
        let method =
            self.instantiate(Instance { symbol: requirement, args: self.model.types.intern_list(&[held]) });
        let mut args = vec![self.payload(held)];
        args.extend(self.forwarded(1));
        let call = self.apply_to(method, &args);
        self.give(call);
    }

    pub(super) fn write_thunk(&mut self, held: TypeId) {
        let [_, text, quoted] = self.params(["payload", "text", "quoted"]);
        let write = |this: &mut Self, quoted| {
            let (mut text, value) = (Text::onto(text), this.payload(held));
            this.put(&mut text, value, held, FormatSpec::default(), quoted);
            this.flush(&mut text);
        };
        if matches!(self.model.types.get(held), Type::Str | Type::Char | Type::Proto(..)) {
            let quoted = self.local(quoted);
            self.when(quoted, |this| {
                write(this, true);
                this.return_value(None);
            });
        }
        write(self, false);
    }
}
