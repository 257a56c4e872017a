//! The C++ back end. It spells out the MIR as C++17 that reads like the source: copies and drops become
//! constructors and destructors, and checks become calls of the runtime in `runtime/cpp`.

mod bit_tests;
mod classes;
mod debug;
mod declarations;
mod emitter;
mod expression;
mod files;
mod flow;
mod foreign;
mod function;
mod glue;
mod imports;
mod literal;
mod names;
mod operator;
mod partition;
mod plan;
mod sharing;
mod shims;
mod stack;
mod statement;
mod storage;
mod types;
mod units;
mod unroll;
mod zero_sums;

pub use self::imports::bridge;
pub(super) use self::literal::{push_float, push_integer, push_string_literal};
use self::plan::Plan;
use super::identifier::mangle;
use crate::mir::{Body, Function, LocalId, Program};
use crate::parallel;
use crate::source::arena_of;

/// The program as one file that needs no other.
pub fn emit(program: &Program, options: &Options) -> String {
    whole(program, &Plan::new(program, options, false))
}

/// The text of [`emit`] for a build: each name with its text. What is the same in every debug program has a file of its
/// own, which is compiled beside the other and not again after an edit.
pub fn emit_for_build(program: &Program, options: &Options) -> Vec<(String, String)> {
    let has_callers_apart = options.unoptimised && options.line_directives && program.main.is_some();
    let plan = Plan { has_callers_apart, ..Plan::new(program, options, false) };
    let callers = has_callers_apart.then(|| ("crow.callers.cpp".into(), files::callers_file(options)));
    [("program.cpp".into(), whole(program, &plan))].into_iter().chain(callers).collect()
}

fn whole(program: &Program, plan: &Plan) -> String {
    files::one_file(program, plan, files::entry_section(program, plan), Vec::new()).concat()
}

/// The text of [`emit`] in pieces, for less memory: each function is left with nothing but its parameters.
pub fn emit_and_free(program: &mut Program, options: &Options) -> Vec<String> {
    let plan = Plan::new(program, options, false);
    let entries = files::entry_section(program, &plan);
    let functions = Vec::from_iter(program.functions.iter_mut());
    let bodies = parallel::map(functions, || (), |(), (_, function)| Some(take_body(function)));
    files::one_file(program, &plan, entries, bodies)
}

fn take_body(function: &mut Function) -> Body {
    let body = std::mem::take(&mut function.body);
    function.body.locals = arena_of((0..function.param_count as usize).map(|at| body[LocalId::new(at)]));
    body
}

/// The program as several translation units and the runtime's header: each name with its text. Every `.cpp` file is
/// to be compiled. There is one for each of the user's modules, unless the options say that it stays unoptimised.
pub fn emit_modules(program: &Program, options: &Options) -> Vec<(String, String)> {
    units::unit_files(program, &Plan::new(program, options, true))
}

/// For another back end: turns each function that a C++ header declares into a C function, and gives the file that
/// defines those, if there are any.
#[cfg(feature = "cli")]
pub(super) fn call_through_shims(program: &mut Program) -> Option<String> {
    use crate::types::Linkage;

    program
        .functions
        .iter()
        .find(|(_, function)| matches!(function.linkage, Linkage::Cpp { .. } | Linkage::Imported { .. }))?;
    let options = Options::default();
    let (file, symbols) = emitter::Emitter::new(program, &Plan::new(program, &options, false)).shim_file();
    for (id, name) in symbols {
        program.functions[id].linkage = Linkage::C { name, variadic: false };
    }
    Some(file)
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Adds `#line`, so that a debugger shows the Crow source.
    pub line_directives: bool,
    /// The C++ compiler will inline nothing, so units are cut for the speed of the build alone.
    pub unoptimised: bool,
    /// A library's name, which keeps its symbols apart from those of any other. A program has one only if
    /// C++ or Rust is to call its exports.
    pub name: String,
}

impl Options {
    /// The namespace round all the generated code.
    fn unit(&self) -> String {
        match self.name.as_str() {
            "" => "crow_program".to_owned(),
            name => format!("crow_unit_{}", mangle(name)),
        }
    }
}
