//! All that is shared between functions: declarations, texts, descriptors. Only what is used is written.
//!
//! A thread writes some functions into a part of its own, which only notes what they use. The whole module then
//! absorbs the parts in order, so the text is the same on any number of threads.

use std::collections::BTreeSet;
use std::mem::take;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::aliasing::Metadata;
use super::checks::Checker;
use super::debug::{LineTables, describe_unit};
use super::ir::{Atom, Bases, Code, Escaped, Scalar, Signed, Value, put, put_list};
use super::names::Names;
use super::types::Types;
use crate::backend::sites::Sites;
use crate::mir::*;
use crate::types::{IntType, Linkage};

/// One constant holds every position and format spec: thousands of small ones would slow a build.
const NOTES: Atom = Atom::Global("@.notes");
pub const NOTE: Scalar = Scalar::Int(IntType::U32);

pub struct Module<'a> {
    pub program: &'a Program,
    pub names: &'a Names,
    pub types: &'a Types,
    pub options: Options,
    pub sites: Sites<'a>,
    pub metadata: Metadata,
    pub line_tables: LineTables,
    /// In the order of their first use.
    pub checkers: Vec<Checker>,
    /// The types whose boxes are dropped somewhere.
    pub disposed: BTreeSet<Ty>,
    handlers: &'a FxHashMap<Ty, Handlers>,
    data: String,
    /// Each name with its signature.
    declarations: Vec<(Box<str>, String)>,
    /// Every C name that has been declared or is defined here. A later use with another type needs no declaration
    /// of its own, since each call states its types.
    c_names: FxHashSet<Box<str>>,
    used: FxHashSet<Use>,
    /// The uses that have yet to be seen to, in order.
    waiting: Vec<Use>,
    constant_count: u32,
    notes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Function(FunctionId),
    String(StringId),
    Descriptor(Ty),
}

impl<'a> Module<'a> {
    pub fn new(
        program: &'a Program,
        names: &'a Names,
        types: &'a Types,
        handlers: &'a FxHashMap<Ty, Handlers>,
        options: Options,
    ) -> Self {
        Module {
            program,
            names,
            types,
            options,
            sites: Sites::new(program),
            metadata: Metadata::default(),
            line_tables: LineTables::default(),
            checkers: Vec::new(),
            disposed: BTreeSet::new(),
            handlers,
            data: String::new(),
            declarations: Vec::new(),
            c_names: FxHashSet::from_iter(["@main".into()]),
            used: FxHashSet::default(),
            waiting: Vec::new(),
            constant_count: 0,
            notes: Vec::new(),
        }
    }

    pub fn new_part(&self) -> Self {
        Module::new(self.program, self.names, self.types, self.handlers, self.options)
    }

    /// Gives what the part's definitions must be relocated by.
    pub fn absorb(&mut self, part: Module) -> Bases {
        let bases = Bases([self.notes.len() as u32, self.constant_count, self.metadata.count]);
        self.notes.extend(part.notes);
        self.constant_count += part.constant_count;
        self.data += &bases.relocate(&part.data);
        self.metadata.count += part.metadata.count;
        self.metadata.text += &bases.relocate(&part.metadata.text);
        for (name, signature) in part.declarations {
            self.declare_with(&name, |out| put!(out, signature));
        }
        part.waiting.into_iter().for_each(|used| self.note_use(used));
        part.checkers.into_iter().for_each(|checker| self.use_checker(checker));
        self.disposed.extend(part.disposed);
        bases
    }

    /// Definitions come first, so that a declaration of the same C name gives way.
    pub fn add_roots(&mut self) {
        let program = self.program;
        for (id, function) in program.functions.iter().filter(|(_, function)| function.is_defined()) {
            if function.linkage != Linkage::Crow {
                self.c_names.insert(self.names.function(id).into());
            }
            if function.linkage != Linkage::Crow || !(function.generated || program[function.module].built_in)
            {
                self.function(id);
            }
        }
        let (defined, foreign): (Vec<_>, Vec<_>) = (program.globals.iter())
            .partition(|(_, global)| matches!(global.linkage, Linkage::Crow | Linkage::DefinedForC(_)));
        for (id, global) in &defined {
            if global.linkage != Linkage::Crow {
                self.c_names.insert(self.names.global(*id).into());
            }
        }
        defined.into_iter().for_each(|(id, global)| self.define_global(id, global));
        // The whole module starts at zero.
        self.metadata.text = Bases([0; 3]).relocate(&self.metadata.text);
        for (id, global) in foreign {
            let name = self.names.global(id);
            if self.c_names.insert(name.into()) {
                put!(&mut self.data, name, " = external global ", self.types.stored(global.ty), "\n");
            }
        }
    }

    fn define_global(&mut self, id: GlobalId, global: &Global) {
        let mut initial = String::new();
        self.put_static(&mut initial, &global.initial, global.ty);
        let (name, align) = (self.names.global(id), self.program[global.ty].align);
        let linkage = (global.linkage == Linkage::Crow).then_some("internal ");
        let kind = if global.changes == Changes::Never { "constant " } else { "global " };
        put!(&mut self.data, name, " = ", linkage, kind, initial, ", align ", align);
        if self.options.line_tables
            && let Some(node) = self.line_tables.global(&mut self.metadata, self.program, global)
        {
            put!(&mut self.data, ", !dbg ", node);
        }
        self.data.push('\n');
    }

    pub fn finish(self, definitions: Vec<String>) -> String {
        let mut head = String::new();
        if let Some((_, root)) =
            self.program.modules.iter().find(|(_, it)| it.is_root && self.options.line_tables)
        {
            head += &describe_unit(&self.program.sources[root.file], &self.line_tables);
        }
        // LLVM reads a reference to metadata faster if it has seen the node.
        put!(&mut head, self.metadata.text, self.types.definitions, "\n", self.data);
        put_text(&mut head, NOTES, &self.notes);
        head.push('\n');
        let declarations =
            self.declarations.into_iter().map(|(_, signature)| format!("declare{signature}\n"));
        Vec::from_iter([head].into_iter().chain(definitions).chain(declarations)).concat()
    }

    fn note_use(&mut self, used: Use) {
        if self.used.insert(used) {
            self.waiting.push(used);
        }
    }

    pub fn use_checker(&mut self, checker: Checker) {
        if !self.checkers.contains(&checker) {
            self.checkers.push(checker);
        }
    }

    /// Writes all else that has been used, and gives the functions that are yet to be defined.
    pub fn next_functions(&mut self) -> Vec<FunctionId> {
        let mut functions = Vec::new();
        while !self.waiting.is_empty() {
            for used in take(&mut self.waiting) {
                match used {
                    Use::Function(id) if self.program[id].is_defined() => functions.push(id),
                    Use::Function(id) => self.declare_function(id),
                    Use::String(id) => put_text(&mut self.data, string_name(id), &self.program[id]),
                    Use::Descriptor(ty) => self.define_descriptor(ty),
                }
            }
        }
        functions
    }

    pub fn function(&mut self, id: FunctionId) -> Atom<'a> {
        self.note_use(Use::Function(id));
        Atom::Global(self.names.function(id))
    }

    fn declare_function(&mut self, id: FunctionId) {
        let (name, function) = (self.names.function(id), &self.program[id]);
        let types = self.types;
        let params = function.param_types().map(|(ty, passing)| types.passed(ty, passing));
        let params = params.chain(function.takes_site.then_some(Scalar::Pointer));
        let rest = if function.is_variadic() { variadic_end(function) } else { ") nounwind" };
        self.declare(name, types.scalar(function.result), params, rest);
    }

    /// Declares a C function. `rest` follows the last parameter.
    pub fn declare(
        &mut self,
        name: &str,
        result: Option<Scalar>,
        params: impl Iterator<Item = Scalar>,
        rest: &str,
    ) {
        self.declare_with(name, |out| {
            Code::put_result(out, result);
            put!(out, name, "(");
            put_list(out, params, |out, ty| put!(out, Signed(ty)));
            put!(out, rest);
        });
    }

    pub fn declare_with(&mut self, name: &str, put_signature: impl FnOnce(&mut String)) {
        if !self.c_names.contains(name) {
            self.c_names.insert(name.into());
            let mut signature = String::new();
            put_signature(&mut signature);
            self.declarations.push((name.into(), signature));
        }
    }

    /// Calls a function of the runtime's core, or an intrinsic.
    pub fn call(
        &mut self,
        code: &mut Code,
        result: Option<Scalar>,
        name: &str,
        args: &[Value],
    ) -> Value<'static> {
        self.declare(name, result, args.iter().map(|arg| arg.ty), ") nounwind");
        code.call(result, name, args)
    }

    /// Calls a function of the core that does not return.
    pub fn fail(&mut self, code: &mut Code, name: &str, args: &[Value]) {
        self.declare(name, None, args.iter().map(|arg| arg.ty), ") cold noreturn nounwind");
        code.call(None, name, args);
        code.unreachable();
    }

    /// The first byte of a literal, and its length.
    pub fn string(&mut self, id: StringId) -> [Value<'static>; 2] {
        self.note_use(Use::String(id));
        [Value::pointer(string_name(id)), Scalar::WORD.int(self.program[id].len() as u64)]
    }

    /// Keeps a C string for the runtime, and gives its offset. Passing that is cheaper than passing its address.
    pub fn note(&mut self, text: &str) -> Value<'static> {
        let offset = Value { ty: NOTE, atom: Atom::Note(self.notes.len() as u32) };
        self.notes.extend(text.as_bytes());
        self.notes.push(0);
        offset
    }

    /// The address of read-only data, which is given with its type.
    pub fn constant(&mut self, data: &str) -> Value<'static> {
        let name = Atom::Constant(self.constant_count);
        self.constant_count += 1;
        put!(&mut self.data, name, " = private unnamed_addr constant ", data, ", align 8\n");
        Value::pointer(name)
    }

    /// The runtime's `crow_type` for `ty`.
    pub fn descriptor(&mut self, ty: Ty) -> Value<'static> {
        self.note_use(Use::Descriptor(ty));
        Value::pointer(descriptor_name(ty))
    }

    fn define_descriptor(&mut self, ty: Ty) {
        let handlers = self.program[ty].owns.then(|| self.handlers[&ty]);
        let [copy, drop] =
            handlers.map_or([Atom::Null; 2], |it| [it.copy, it.drop].map(|id| self.function(id)));
        put!(&mut self.data, descriptor_name(ty), " = private unnamed_addr constant { i64, ptr, ptr } ");
        put!(
            &mut self.data,
            "{ i64 ",
            self.program[ty].size,
            ", ptr ",
            copy,
            ", ptr ",
            drop,
            " }, align 8\n"
        );
    }
}

fn string_name(id: StringId) -> Atom<'static> {
    Atom::Numbered("@.text", id.index() as u32)
}

fn descriptor_name(ty: Ty) -> Atom<'static> {
    Atom::Numbered("@.type", ty.index() as u32)
}

pub fn note_address(code: &mut Code, note: Value) -> Value<'static> {
    code.element("i8", Value::pointer(NOTES), note)
}

/// What follows the named parameters of a variadic function.
pub fn variadic_end(function: &Function) -> &'static str {
    if function.param_count == 0 { "...) " } else { ", ...) " }
}

fn put_text(out: &mut String, name: Atom, bytes: &[u8]) {
    put!(out, name, " = private unnamed_addr constant [", bytes.len() + 1, " x i8] c\"", Escaped(bytes));
    put!(out, "\\00\", align 1\n");
}
