//! The definition of one function.
//!
//! A scalar is an LLVM value. Anything else is built in the memory that wants it, is passed by its address, and is
//! returned through a first parameter. By value, the callee gets a copy of its own.

mod call;
mod dispose;
mod locals;
mod memory;
mod operator;
mod place;
mod statement;
mod storage;
mod value;
mod write;

pub use dispose::define_disposers;

use super::aliasing::Region;
use super::checks::Checker;
use super::debug::{Subprogram, put_caller_label};
use super::ir::{self, Code, Scalar, Signed, Value, put, put_list};
use super::module::{Module, NOTE, note_address};
use super::types::Types;
use crate::mir::*;
use crate::types::Linkage;

/// Touching each page of a large frame turns an overflow of the stack into a fault at its guard. The unwind
/// tables are for debuggers, profilers and the cancelling of threads.
const ATTRIBUTES: &str = " nounwind uwtable \"probe-stack\"=\"inline-asm\"";

pub fn define(module: &mut Module, code: &mut Code, id: FunctionId, out: &mut String) {
    let (program, types) = (module.program, module.types);
    let function = &program[id];
    let mut emitter = Emitter {
        program,
        types,
        module,
        code,
        body: &function.body,
        bindings: vec![Binding::Unbound; function.body.locals.len()],
        result: Value::NULL,
        caller_site: None,
        subprogram: None,
        targets: Vec::new(),
        live_slots: Vec::new(),
        args: Vec::new(),
    };
    emitter.pin_locals();
    emitter.start_line_table(function);
    emitter.header(id, out);
    emitter.block(&function.body.block);
    if code.is_reachable() {
        if function.result == TypeDef::VOID { code.give_back(None) } else { code.unreachable() }
    }
    code.finish(out);
    put_caller_label(module, id, out);
}

/// C's `main`.
pub fn define_entry(module: &mut Module, code: &mut Code, main: FunctionId, out: &mut String) {
    let (count, args) = (code.local("argc", Scalar::INT), code.local("argv", Scalar::Pointer));
    put!(out, "define i32 @main(", count, ", ", args, ")", ATTRIBUTES);
    module.call(code, None, "@crow_start", &[count, args]);
    if let Some(initialiser) = module.program.initialiser {
        code.call(None, module.function(initialiser), &[]);
    }
    let status = code.call(Some(Scalar::INT), module.function(main), &[]);
    module.call(code, None, "@crow_exit", &[status]);
    code.unreachable();
    code.finish(out);
}

struct Emitter<'e, 'a> {
    program: &'a Program,
    types: &'a Types,
    module: &'e mut Module<'a>,
    code: &'e mut Code,
    body: &'a Body,
    bindings: Vec<Binding<'a>>,
    /// Where a result that is no scalar goes.
    result: Value<'a>,
    caller_site: Option<Value<'a>>,
    subprogram: Option<Subprogram>,
    targets: Vec<Target>,
    /// The stack slots whose lifetimes have started, with their sizes.
    live_slots: Vec<[Value<'a>; 2]>,
    /// The arguments of the calls that are being put together.
    args: Vec<Value<'a>>,
}

#[derive(Clone, Copy)]
enum Binding<'a> {
    Unbound,
    /// Not yet bound, but its address will be taken.
    Pinned,
    /// A scalar that never changes needs no memory.
    Value(Value<'a>),
    Memory(Address<'a>),
}

#[derive(Clone, Copy)]
struct Address<'a> {
    pointer: Value<'a>,
    region: Region,
}

/// Where the jumps to a label of the MIR go.
struct Target {
    label: Label,
    on_break: ir::Label,
    on_continue: ir::Label,
}

impl<'a> Emitter<'_, 'a> {
    fn pin_locals(&mut self) {
        for (_, expr) in self.body.exprs.iter() {
            if let ExprKind::AddressOf(place) = expr.kind
                && let ExprKind::Local(local) = self.body[place].kind
            {
                self.bindings[local.index()] = Binding::Pinned;
            }
        }
    }

    fn start_line_table(&mut self, function: &Function) {
        let module = &mut *self.module;
        if module.options.line_tables
            && let Some(position) = module.sites.outermost(function.site)
        {
            self.subprogram =
                module.line_tables.subprogram(&mut module.metadata, self.program, function, position);
        }
    }

    /// Attributes the code that follows to `site`.
    fn locate(&mut self, site: Site) {
        if let Some(subprogram) = self.subprogram
            && let Some(position) = self.module.sites.outermost(site)
        {
            subprogram.locate(position, &mut self.code.location);
        }
    }

    /// Writes the signature, and binds the parameters.
    fn header(&mut self, id: FunctionId, out: &mut String) {
        let function = &self.program[id];
        let is_private = function.linkage == Linkage::Crow;
        put!(out, "define", is_private.then_some(" internal"));
        Code::put_result(out, self.types.scalar(function.result));
        put!(out, self.module.names.function(id), "(");
        let mut params = Vec::with_capacity(function.param_count as usize + 2);
        if self.types.is_returned_in_memory(function.result) {
            self.result = self.code.local("result", Scalar::Pointer);
            params.push((self.result, Some((function.result, Passing::Value))));
        }
        for id in function.params() {
            let Local { name, ty, passing, .. } = self.body[id];
            let param = self.code.local(&self.program[name], self.types.passed(ty, passing));
            let is_address = passing != Passing::Value || self.types.scalar(ty).is_none();
            params.push((param, is_address.then_some((ty, passing))));
            if is_address { self.bind_memory(id, param, Region::Typed) } else { self.bind_value(id, param) }
        }
        if function.takes_site {
            let site = self.code.local("site", NOTE);
            self.caller_site = Some(site);
            params.push((site, None));
        }
        put_list(out, params, |out, (param, target)| {
            put!(out, Signed(param.ty));
            if let Some((ty, passing)) = target.filter(|_| self.module.options.optimised) {
                self.put_address_facts(out, ty, passing == Passing::Value || function.has_exclusive_loans);
            }
            put!(out, " ", param.atom);
        });
        let inlining = match function.stays_apart {
            true => Some(" noinline"),
            false => (function.inline_hint || function.generated).then_some(" inlinehint"),
        };
        // A function may have the name of one in C's library without doing the same.
        put!(out, ")", ATTRIBUTES, (!is_private).then_some(" nobuiltin"), inlining);
        // By this gdb tells where the prologue ends.
        put!(out, self.subprogram.map(|_| " \"frame-pointer\"=\"all\""));
        put!(out, self.subprogram.map(|subprogram| (" !dbg !", subprogram.node)));
        function.params().for_each(|param| self.describe_local(param, function.site, true));
        // Storing the parameters has no line, so a debugger stops after it.
        self.locate(function.site);
    }

    fn put_address_facts(&self, out: &mut String, ty: Ty, is_exclusive: bool) {
        let TypeDef { size, align, .. } = self.program[ty];
        put!(
            out,
            is_exclusive.then_some(" noalias"),
            " noundef align ",
            align,
            " dereferenceable(",
            size,
            ")"
        );
    }

    /// A position as the module's own functions take it. The MIR has one wherever they need it.
    fn site_note(&mut self, site: Site) -> Value<'a> {
        let own = self.module.sites.text(site).map(|text| self.module.note(&text));
        own.or(self.caller_site).expect("a function that panics at its caller's site takes that")
    }

    /// A position as the runtime takes it, or null.
    fn site(&mut self, site: Site) -> Value<'a> {
        if site == Site::CALLER && self.caller_site.is_none() {
            return Value::NULL;
        }
        let note = self.site_note(site);
        note_address(self.code, note)
    }

    fn runtime(&mut self, result: Option<Scalar>, name: &str, args: &[Value]) -> Value<'a> {
        self.module.call(self.code, result, name, args)
    }

    fn check(&mut self, checker: Checker, operands: &[Value<'a>], site: Site) -> Value<'a> {
        self.module.use_checker(checker);
        let mut args = [self.site_note(site); 4];
        args[..operands.len()].copy_from_slice(operands);
        self.code.call(checker.result(), checker, &args[..=operands.len()])
    }
}
