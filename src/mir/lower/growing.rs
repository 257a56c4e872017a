//! The program while it is being lowered. All threads read it and add to it, and nothing in it changes.
//!
//! Its ids depend on which thread came first. `numbering` replaces them by ones that do not.

use std::ops::Index;
use std::sync::OnceLock;

use super::numbering::Mention;
use crate::mir::{Body, Function, FunctionId, Global, GlobalId, MacroSite, Signature, StringId, Ty, TypeDef};
use crate::source::{Arena, Id, Interner, Name, Names, Sources};
use crate::syntax::{Module, ModuleId};

pub(super) struct Growing {
    pub sources: Sources,
    pub names: Names,
    pub modules: Arena<Module>,
    pub types: boxcar::Vec<TypeDef>,
    pub strings: Interner<Box<[u8]>>,
    pub globals: boxcar::Vec<Global>,
    /// Each as it is declared, with only its parameters in its body. Numbering frees them one by one.
    pub functions: boxcar::Vec<Box<(Function, OnceLock<Definition>)>>,
    pub macro_sites: boxcar::Vec<MacroSite>,
}

pub(super) struct Definition {
    pub body: Body,
    /// It panics with its caller's site.
    pub takes_site: bool,
    pub mentions: Box<[Mention]>,
}

impl Growing {
    pub fn new(sources: Sources, names: Names, modules: Arena<Module>) -> Growing {
        let (types, strings, globals, functions, macro_sites) = Default::default();
        Growing { sources, names, modules, types, strings, globals, functions, macro_sites }
    }

    pub fn add_function(&self, declared: Function) -> FunctionId {
        Id::new(self.functions.push(Box::new((declared, OnceLock::new()))))
    }

    pub fn define(&self, function: FunctionId, definition: Definition) {
        let is_first = self.functions[function.index()].1.set(definition).is_ok();
        assert!(is_first, "a function has one body");
    }

    pub fn add_global(&self, global: Global) -> GlobalId {
        Id::new(self.globals.push(global))
    }

    pub fn add_macro_site(&self, site: MacroSite) -> Id<MacroSite> {
        Id::new(self.macro_sites.push(site))
    }

    pub fn string(&self, bytes: &[u8]) -> StringId {
        Id::new(self.strings.find(bytes).unwrap_or_else(|| self.strings.add(bytes.into(), ())))
    }

    pub fn element(&self, ty: Ty) -> Ty {
        self[ty].kind.element()
    }

    pub fn part(&self, ty: Ty, index: usize) -> Ty {
        self[ty].kind.part(index)
    }

    pub fn signature(&self, code: Ty) -> &Signature {
        self[code].kind.signature()
    }
}

macro_rules! index_with {
    ($($key:ty => $output:ty: |$program:ident, $id:ident| $entry:expr,)*) => {$(
        impl Index<$key> for Growing {
            type Output = $output;

            #[inline]
            fn index(&self, $id: $key) -> &$output {
                let $program = self;
                &$entry
            }
        }
    )*};
}

index_with! {
    Ty => TypeDef: |program, id| program.types[id.index()],
    StringId => [u8]: |program, id| program.strings.entry(id.index()).0,
    GlobalId => Global: |program, id| program.globals[id.index()],
    FunctionId => Function: |program, id| program.functions[id.index()].0,
    ModuleId => Module: |program, id| program.modules[id],
    Name => str: |program, id| program.names[id],
}
