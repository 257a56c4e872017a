//! The C++ name and namespace of every module, type, member, global and function.
//!
//! An instance from the library stands in the namespace of the user's type that it was made for, and clashes are
//! settled within each namespace. So an edit to one module does not rename what other modules use.

use rustc_hash::FxHashSet;

use crate::backend::identifier::{Identifiers, legal_in_cpp};
use crate::backend::runtime;
use crate::mir::{FunctionId, GlobalId, Program, Ty, TypeDef, TypeKind, TypeName};
use crate::parallel;
use crate::source::{Few, Name};
use crate::syntax::{Module, ModuleId};
use crate::types::Linkage;

pub struct ItemNames {
    pub modules: Vec<Name>,
    pub types: Vec<TypeNames>,
    pub globals: Vec<Name>,
    pub functions: Vec<Name>,
    /// The namespace of each function.
    pub homes: Vec<ModuleId>,
    /// Functions whose name another namespace has too, where a call's arguments would lead C++ to look.
    pub ambiguous: Vec<bool>,
    /// What each namespace holds: the user's own functions in source order, and all else by name.
    pub contents: Vec<Contents>,
}

#[derive(Clone, Default)]
pub struct Contents {
    pub types: Vec<Ty>,
    pub globals: Vec<GlobalId>,
    pub functions: Vec<FunctionId>,
}

impl Contents {
    pub fn items(&self) -> impl Iterator<Item = Item> {
        self.types.iter().copied().map(Item::Type).chain(self.definitions())
    }

    pub fn definitions(&self) -> impl Iterator<Item = Item> {
        let functions = self.functions.iter().copied().map(Item::Function);
        self.globals.iter().copied().map(Item::Global).chain(functions)
    }
}

#[derive(Clone, Default)]
pub struct TypeNames {
    /// The namespace and name of a struct or enum.
    pub path: Option<(ModuleId, Name)>,
    /// Fields or variants.
    pub members: Vec<Name>,
    /// For an enum with payloads, the member of its union for each variant.
    pub payloads: Vec<Name>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Item {
    Type(Ty),
    Global(GlobalId),
    Function(FunctionId),
}

fn type_name(kind: &TypeKind) -> Option<&TypeName> {
    match kind {
        TypeKind::Struct(name, _) | TypeKind::Enum(name, ..) | TypeKind::Opaque(name) => Some(name),
        _ => None,
    }
}

/// The types that a type holds, points to, takes or gives.
pub fn parts(kind: &TypeKind) -> Few<Ty> {
    match kind {
        TypeKind::Pointer(target) => Few::from_elem(*target, 1),
        TypeKind::Code(code) => code.params.iter().map(|param| param.0).chain([code.result]).collect(),
        _ => kind.held().into_iter().flatten().collect(),
    }
}

/// Whether the user wrote the function as it stands.
fn is_written(program: &Program, id: FunctionId) -> bool {
    !program[id].generated && !program[program[id].module].built_in
}

impl ItemNames {
    pub fn new(program: &Program) -> ItemNames {
        let mut owners = Owners { program, known: vec![None; program.types.len()] };
        let mut names = ItemNames {
            modules: Vec::new(),
            types: vec![TypeNames::default(); program.types.len()],
            globals: program.globals.iter().map(|(_, global)| global.name).collect(),
            functions: program.functions.iter().map(|(_, function)| function.name).collect(),
            homes: program.functions.iter().map(|(id, _)| owners.home_of(id)).collect(),
            ambiguous: Vec::new(),
            contents: vec![Contents::default(); program.modules.len()],
        };
        let identifiers = || Identifiers::new(&program.names, legal_in_cpp);
        let items = names.items_by_module(&mut owners);
        let named = parallel::map(items, identifiers, |it, items| name_items(program, &items, it));
        for ((module, _), named) in program.modules.iter().zip(named) {
            let contents = &mut names.contents[module.index()];
            for (item, name, members) in named {
                match item {
                    Item::Type(ty) => {
                        names.types[ty.index()] = TypeNames { path: Some((module, name)), ..members };
                        contents.types.push(ty);
                    }
                    Item::Global(global) => {
                        names.globals[global.index()] = name;
                        contents.globals.push(global);
                    }
                    Item::Function(function) => {
                        names.functions[function.index()] = name;
                        contents.functions.push(function);
                    }
                }
            }
        }
        names.name_modules(program, &mut identifiers());
        names.find_ambiguous(program);
        names
    }

    pub fn name(&self, item: Item) -> Name {
        match item {
            Item::Type(ty) => self.types[ty.index()].path.expect("a struct or enum has a name").1,
            Item::Global(id) => self.globals[id.index()],
            Item::Function(id) => self.functions[id.index()],
        }
    }

    /// Each namespace's items with their hints, those that the user named first.
    fn items_by_module(&self, owners: &mut Owners) -> Vec<Vec<(Item, Name)>> {
        let program = owners.program;
        let mut items = vec![Vec::new(); program.modules.len()];
        let functions = |named: bool| {
            let all = program.functions.iter().filter(|(_, it)| !matches!(it.linkage, Linkage::Runtime(_)));
            all.filter(move |&(id, it)| named == (is_written(program, id) && it.receiver.is_none()))
                .map(|(id, function)| (self.homes[id.index()], Item::Function(id), function.name))
        };
        let globals = program.globals.iter().map(|(id, it)| (it.module, Item::Global(id), it.name));
        let types = program.types.iter().filter_map(|(id, ty)| {
            let name = type_name(&ty.kind)?;
            Some((owners.of(id).unwrap_or(name.module), Item::Type(id), name.name))
        });
        for (module, item, hint) in functions(true).chain(globals).chain(types).chain(functions(false)) {
            items[module.index()].push((item, hint));
        }
        items
    }

    /// Before `::`, a type would hide a namespace of its name. The user's modules choose before the library's.
    fn name_modules(&mut self, program: &Program, identifiers: &mut Identifiers) {
        let mut reserved: Vec<Name> = self.types.iter().filter_map(|ty| Some(ty.path?.1)).collect();
        reserved.push(identifiers.intern("Tag"));
        let mut order: Vec<(ModuleId, &Module)> = program.modules.iter().collect();
        order.sort_by_key(|(_, module)| module.built_in);
        let hints: Vec<Name> = order.iter().map(|(_, module)| module.name).collect();
        self.modules = hints.clone();
        for ((id, _), name) in order.iter().zip(identifiers.distinct(&hints, &reserved)) {
            self.modules[id.index()] = name;
        }
    }

    fn find_ambiguous(&mut self, program: &Program) {
        let paths: FxHashSet<_> = self.homes.iter().copied().zip(self.functions.iter().copied()).collect();
        let is_ambiguous = |(): &mut (), index: usize| {
            let (function, name) = (&program[FunctionId::new(index)], self.functions[index]);
            let has_rival = |module| module != self.homes[index] && paths.contains(&(module, name));
            function.is_variadic()
                || runtime::has_wrapper(&program[name])
                || function.param_types().any(|(ty, _)| self.leads_to(program, ty, &has_rival))
        };
        self.ambiguous = parallel::map(0..program.functions.len(), || (), is_ambiguous);
    }

    /// Whether an argument of this type has C++ look for the callee in such a namespace.
    fn leads_to(&self, program: &Program, ty: Ty, is_such: &impl Fn(ModuleId) -> bool) -> bool {
        match self.types[ty.index()].path {
            Some((module, _)) => is_such(module),
            None => parts(&program[ty].kind).into_iter().any(|part| self.leads_to(program, part, is_such)),
        }
    }
}

/// For each type, the last of the user's modules whose types it is made of.
struct Owners<'p> {
    program: &'p Program,
    known: Vec<Option<Option<ModuleId>>>,
}

impl Owners<'_> {
    fn of(&mut self, ty: Ty) -> Option<ModuleId> {
        if let Some(known) = self.known[ty.index()] {
            return known;
        }
        let kind = &self.program[ty].kind;
        let own = type_name(kind).map(|name| name.module).filter(|&module| !self.program[module].built_in);
        self.known[ty.index()] = Some(own);
        let owner = own.or_else(|| parts(kind).into_iter().filter_map(|part| self.of(part)).max());
        *self.known[ty.index()].insert(owner)
    }

    fn home_of(&mut self, id: FunctionId) -> ModuleId {
        let function = &self.program[id];
        if !self.program[function.module].built_in {
            return function.module;
        }
        let types = function.param_types().map(|(ty, _)| ty).chain([function.result]);
        types.filter_map(|ty| self.of(ty)).max().unwrap_or(function.module)
    }
}

/// Gives the items in the order of [`ItemNames::contents`]. That in which instances were found depends on other bodies.
fn name_items(
    program: &Program,
    items: &[(Item, Name)],
    identifiers: &mut Identifiers,
) -> Vec<(Item, Name, TypeNames)> {
    let hints: Vec<Name> = items.iter().map(|&(_, hint)| hint).collect();
    let names = identifiers.distinct(&hints, &[]);
    let with_members = |(&(item, _), name): (&(Item, Name), Name)| match item {
        Item::Type(ty) => {
            let (name, members) = name_members(&program[ty], name, identifiers);
            (item, name, members)
        }
        _ => (item, name, TypeNames::default()),
    };
    let mut named: Vec<_> = items.iter().zip(names).map(with_members).collect();
    named.sort_by_cached_key(|&(item, name, _)| match item {
        Item::Function(id) if is_written(program, id) => (None, id.index()),
        _ => (Some(&program[name]), 0),
    });
    named
}

/// Also gives the type's own name, which may have had to give way.
fn name_members(ty: &TypeDef, mut name: Name, identifiers: &mut Identifiers) -> (Name, TypeNames) {
    let (kind, mut hints, mut reserved) = (&ty.kind, Vec::new(), Vec::new());
    // A class with a constructor cannot have a member of its own name.
    reserved.extend((ty.is_resource && matches!(kind, TypeKind::Struct(..))).then_some(name));
    match kind {
        TypeKind::Struct(_, fields) => hints.extend(fields.iter().map(|field| field.name)),
        TypeKind::Enum(_, _, variants) => hints.extend(variants.iter().map(|variant| variant.name)),
        _ => {}
    }
    let count = hints.len();
    if matches!(kind, TypeKind::Enum(..)) && !kind.is_scalar() {
        reserved.extend(["tag", "Tag"].map(|member| identifiers.intern(member)));
        if reserved.contains(&name) {
            // No hint is spelled like this.
            name = identifiers.intern(&format!("crow_{}", &identifiers[name]));
        }
        reserved.push(name);
        for index in 0..count {
            hints.push(identifiers.intern(&["as_", &identifiers[hints[index]]].concat()));
        }
    }
    let mut members = identifiers.distinct(&hints, &reserved);
    (name, TypeNames { path: None, payloads: members.split_off(count), members })
}
