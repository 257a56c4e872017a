//! A whole program: its types, globals and functions.

use rustc_hash::FxHashMap;

use super::{Body, Local, LocalId, Passing, Ty, TypeDef};
use crate::source::{Arena, Id, Name, Names, Sources, index_by};
use crate::symbols::{NodeId, SymbolId, SymbolTable};
use crate::syntax::operator::Operator;
use crate::syntax::{Module, ModuleId};
use crate::types::imported::{Headers, Imports, Origins};
use crate::types::{Bits, Linkage};

pub type FunctionId = Id<Function>;
pub type GlobalId = Id<Global>;
pub type StringId = Id<Vec<u8>>;

#[derive(Debug)]
pub struct Program {
    pub data_model: crate::types::DataModel,
    pub sources: Sources,
    pub names: Names,
    pub modules: Arena<Module>,
    /// The node register, from which a back end may derive one of its own.
    pub nodes: SymbolTable<NodeId>,
    /// The text of the doc comments on what is exported, without their markers.
    pub docs: FxHashMap<SymbolId, String>,
    pub types: Arena<TypeDef>,
    pub strings: Arena<Vec<u8>>,
    pub globals: Arena<Global>,
    /// Every function of the user's modules that is not generic, in source order, then what those reach.
    pub functions: Arena<Function>,
    pub macro_sites: Arena<MacroSite>,
    /// Gives the globals their values. It runs once, before `main` or any export.
    pub initialiser: Option<FunctionId>,
    /// Takes nothing and returns the exit status. A program without it is a library.
    pub main: Option<FunctionId>,
    /// In a build for testing, `main` runs the test whose index the runtime's `crow_test_number` gives.
    pub tests: Vec<FunctionId>,
    /// The exported structs and enums of the root modules that are not generic.
    pub exported_types: Vec<Ty>,
    pub imports: Imported,
    /// From `[[link]]`.
    pub libraries: Vec<String>,
    /// Those of `[[pkg_config]]`, as one.
    pub packages: crate::source::Package,
    pub sharing: super::libraries::Sharing,
}

index_by!(Program {
    types[Ty] -> TypeDef,
    strings[StringId] -> Vec<u8>,
    globals[GlobalId] -> Global,
    functions[FunctionId] -> Function,
    modules[ModuleId] -> Module,
    names[Name] -> str,
});

impl Program {
    pub(super) fn new(
        sources: Sources,
        names: Names,
        modules: Arena<Module>,
        nodes: SymbolTable<NodeId>,
    ) -> Program {
        let (types, strings, globals, functions, macro_sites) = Default::default();
        let (docs, initialiser, main, tests, exported_types, libraries) = Default::default();
        Program {
            data_model: Default::default(),
            sources,
            names,
            modules,
            nodes,
            docs,
            types,
            strings,
            globals,
            functions,
            macro_sites,
            initialiser,
            main,
            tests,
            exported_types,
            libraries,
            imports: Imported::default(),
            packages: Default::default(),
            sharing: Default::default(),
        }
    }

    /// The name of the first module that was named outright.
    pub fn root_name(&self) -> &str {
        self.modules.iter().find(|(_, module)| module.is_root).map_or("", |(_, module)| &self[module.name])
    }
}

/// What the functions with [`Linkage::Imported`] need above them.
#[derive(Debug, Default)]
pub struct Imported {
    pub headers: Headers,
    pub origins: Origins,
}

impl Imported {
    pub(super) fn of(imports: &Imports) -> Imported {
        let (headers, origins) =
            (imports.known.headers.clone(), crate::parallel::lock(&imports.origins).clone());
        Imported { headers, origins }
    }
}

/// A global is never dropped by itself.
#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    pub module: ModuleId,
    pub symbol: Option<SymbolId>,
    pub ty: Ty,
    pub initial: Static,
    pub changes: Changes,
    /// By a root module.
    pub exported: bool,
    pub linkage: Linkage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    Never,
    /// Only in the program's initialiser, before anything reads it.
    Once,
    Freely,
}

/// A value that is known before the program starts.
#[derive(Clone, Debug, PartialEq)]
pub enum Static {
    Zero,
    /// An integer, `char`, `bool` or the tag of an enum without payloads.
    Int(Bits),
    Float(Bits),
    Function(FunctionId),
    /// The fields of a struct or the elements of an array.
    Aggregate(Vec<Static>),
}

#[derive(Clone, Debug)]
pub struct Function {
    /// A hint, like a type's: `area`, `Shape_area`, `max_int`.
    pub name: Name,
    pub module: ModuleId,
    /// What this is, or is an instance of. Function literals and derived functions have none.
    pub symbol: Option<SymbolId>,
    /// For a method, the type of `self`, which is the first parameter.
    pub receiver: Option<Ty>,
    /// What an exported method is to a host, unless it is called by its name.
    pub overload: Option<Overload>,
    /// The first locals of the body. A function that is defined elsewhere has a body with only these.
    pub param_count: u32,
    pub result: Ty,
    /// A library function that can panic. It takes the site of its call as a hidden last argument.
    pub takes_site: bool,
    /// Exported, or a public method of an exported type, from a root module and not generic.
    pub exported: bool,
    /// Not written by the user as it stands: an instance, or made by the compiler.
    pub generated: bool,
    pub inline_hint: bool,
    /// Inlining it would only make its callers larger.
    pub stays_apart: bool,
    /// While it runs, what a parameter refers to is changed through that parameter or not at all.
    pub has_exclusive_loans: bool,
    /// Set only if the call runs none of the program's own code.
    pub known: Option<Known>,
    /// The optimiser sets this for one function on each cycle of calls that is not known to end.
    pub may_recur_for_ever: bool,
    /// The optimiser sets this, from the function and all that it may call or hand to C.
    pub global_use: GlobalUse,
    pub linkage: Linkage,
    pub site: Site,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overload {
    Operator(Operator),
    Hash,
    /// Gives what printing shows.
    Text,
    /// Takes nothing, and gives the zero value of its result.
    Zero,
    /// Makes a function value or a proto from an `Erased` that holds an object of the host's.
    FromHost,
    /// Stands in a library for the `main` of a build for testing.
    RunTest,
}

impl Overload {
    pub const EQUAL: Overload = Overload::Operator(Operator::EQUAL);
    pub const LESS: Overload = Overload::Operator(Operator::LESS);

    pub fn word(self) -> &'static str {
        match self {
            Overload::Operator(operator) => operator.word().expect("a type may define it"),
            Overload::Hash => "hash_of",
            Overload::Text => "text",
            Overload::Zero => "zero",
            Overload::FromHost => "from_host",
            Overload::RunTest => "run_test",
        }
    }

    /// Whether it is `==`, `<` or the hash that goes with them.
    pub fn compares(self) -> bool {
        matches!(self, Overload::EQUAL | Overload::LESS | Overload::Hash)
    }
}

/// The functions of maps and lists whose meaning the optimiser knows. Only `Read` panics other than for want of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    /// `(&map, key, value)`, which adds the key if it is missing.
    Set,
    /// `(&map, key)`, which does so too, and gives the position of the entry.
    Slot,
    /// `(&map, key)`
    Remove,
    /// `(map, key)`, which looks at no other entry's value.
    Read,
    /// `(map, key)`, which gives the position of the entry, or a negative number.
    Find,
    /// `(&list)`
    Pop,
}

/// The field of a map's entry that holds its key.
pub const ENTRY_KEY: u32 = 1;

/// Which of the globals that change freely a function may come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalUse {
    None,
    /// Only ones that own no storage.
    Plain,
    Storage,
}

impl Function {
    /// One of the compiler's own, with only its parameters in its body.
    pub fn blank(name: Name, module: ModuleId, params: &[(Ty, Passing)], result: Ty) -> Function {
        let mut body = Body::default();
        for &(ty, passing) in params {
            let name = Names::DISCARD;
            body.locals.alloc(Local { name, ty, passing, changed: false, escapes: false, temporary: false });
        }
        Function {
            name,
            module,
            symbol: None,
            receiver: None,
            overload: None,
            param_count: params.len() as u32,
            result,
            takes_site: false,
            exported: false,
            generated: true,
            inline_hint: false,
            stays_apart: false,
            has_exclusive_loans: false,
            known: None,
            may_recur_for_ever: false,
            global_use: GlobalUse::None,
            linkage: Linkage::Crow,
            site: Site::CALLER,
            body,
        }
    }

    pub fn params(&self) -> impl Iterator<Item = LocalId> + use<> {
        (0..self.param_count as usize).map(LocalId::new)
    }

    pub fn param_types(&self) -> impl ExactSizeIterator<Item = (Ty, Passing)> + Clone {
        let params = (0..self.param_count as usize).map(|index| &self.body[LocalId::new(index)]);
        params.map(|param| (param.ty, param.passing))
    }

    pub fn is_variadic(&self) -> bool {
        matches!(self.linkage, Linkage::C { variadic: true, .. })
    }

    /// Its body is in this program.
    pub fn is_defined(&self) -> bool {
        matches!(self.linkage, Linkage::Crow | Linkage::DefinedForC(_))
    }
}

/// Where a panic says that it happened. It is packed into 4 bytes, since every node has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    /// Wherever the function was called from; see [`Function::takes_site`].
    Caller,
    Offset(u32),
    Macro(Id<MacroSite>),
}

/// A place in the definition of a macro, and the use that expanded it.
#[derive(Clone, Copy, Debug)]
pub struct MacroSite {
    pub offset: u32,
    pub used_at: Site,
}

impl Site {
    pub const CALLER: Site = Site(0);
    const MACRO: u32 = 1 << 31;

    pub fn offset(offset: u32) -> Site {
        Site(offset)
    }

    pub fn in_macro(site: Id<MacroSite>) -> Site {
        Site(Site::MACRO | site.index() as u32)
    }

    pub fn kind(self) -> SiteKind {
        match self.0 {
            0 => SiteKind::Caller,
            offset @ ..Site::MACRO => SiteKind::Offset(offset),
            tagged => SiteKind::Macro(Id::new((tagged ^ Site::MACRO) as usize)),
        }
    }
}
