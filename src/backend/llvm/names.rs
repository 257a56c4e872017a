//! What each function, global and named type is called in the IR.
//!
//! Names go by the ids of the MIR and not by symbols: a generic has many instances, and what the compiler made has no
//! symbol.

use super::ir::{Escaped, put};
use crate::mir::{FunctionId, GlobalId, Program, Ty, TypeName};
use crate::source::Name;
use crate::types::Linkage;

/// Each has its `@`.
pub struct Names {
    functions: Vec<String>,
    globals: Vec<String>,
}

impl Names {
    pub fn new(program: &Program) -> Names {
        let functions =
            program.functions.iter().map(|(id, it)| spell(program, ("f", id.index()), it.name, &it.linkage));
        let globals =
            program.globals.iter().map(|(id, it)| spell(program, ("g", id.index()), it.name, &it.linkage));
        Names { functions: functions.collect(), globals: globals.collect() }
    }

    pub fn function(&self, id: FunctionId) -> &str {
        &self.functions[id.index()]
    }

    pub fn global(&self, id: GlobalId) -> &str {
        &self.globals[id.index()]
    }
}

pub fn type_name(program: &Program, ty: Ty, name: TypeName) -> String {
    quoted("%", Some(("t", ty.index())), &program[name.name])
}

fn spell(program: &Program, prefix: (&str, usize), hint: Name, linkage: &Linkage) -> String {
    match linkage {
        Linkage::Crow | Linkage::Imported { .. } | Linkage::Host { .. } => {
            quoted("@", Some(prefix), &program[hint])
        }
        Linkage::DefinedForC(name)
        | Linkage::C { name, .. }
        | Linkage::Cpp { name, .. }
        | Linkage::Runtime(name) => quoted("@", None, name),
    }
}

/// The dot after a prefix keeps such names apart from every C name, and its number from each other.
fn quoted(sigil: &str, prefix: Option<(&str, usize)>, name: &str) -> String {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (quote, mut text) = (if is_plain { "" } else { "\"" }, String::new());
    put!(&mut text, sigil, quote, prefix.map(|prefix| (prefix, ".")), Escaped(name.as_bytes()), quote);
    text
}
