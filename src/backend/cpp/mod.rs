//! The C++ back end. It spells out the MIR as C++17 that reads like the source: copies and drops become
//! constructors and destructors, and checks become calls of the runtime in `runtime/cpp`.

mod declarations;
mod emitter;
mod expression;
mod files;
mod flow;
mod foreign;
mod function;
mod glue;
mod literal;
mod names;
mod operator;
mod shims;
mod stack;
mod statement;
mod storage;
mod types;

use self::emitter::Emitter;
pub(super) use self::literal::{push_float, push_integer, push_string_literal};
use super::identifier::mangle;
use crate::mir::{Body, Program};

/// The program as one file that needs no other.
pub fn emit(program: &Program, options: &Options) -> String {
    Emitter::new(program, options, &Body::default(), false).one_file()
}

/// The program as a header and a body for each module, and a few files that they share: each name with its text.
/// Every `.cpp` file is to be compiled, and includes by name all the headers that it depends on.
pub fn emit_modules(program: &Program, options: &Options) -> Vec<(String, String)> {
    Emitter::new(program, options, &Body::default(), true).module_files()
}

/// For another back end: turns each function that a C++ header declares into a C function, and gives the file that
/// defines those, if there are any.
#[cfg(feature = "cli")]
pub(super) fn call_through_shims(program: &mut Program) -> Option<String> {
    use crate::types::Linkage;

    program.functions.iter().find(|(_, function)| matches!(function.linkage, Linkage::Cpp { .. }))?;
    let (file, symbols) = Emitter::new(program, &Options::default(), &Body::default(), false).shim_file();
    for (id, name) in symbols {
        program.functions[id].linkage = Linkage::C { name, variadic: false };
    }
    Some(file)
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Adds `#line`, so that a debugger shows the Crow source.
    pub line_directives: bool,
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
