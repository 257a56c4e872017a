//! The C++ name of every module, type, member, global and function.

use rustc_hash::FxHashMap;

use crate::backend::identifier::Identifiers;
use crate::backend::runtime;
use crate::mir::{FunctionId, GlobalId, Program, Ty, TypeKind, TypeName};
use crate::source::Name;
use crate::syntax::ModuleId;

pub struct ItemNames {
    pub modules: Vec<Name>,
    pub types: Vec<TypeNames>,
    pub globals: Vec<Name>,
    pub functions: Vec<Name>,
    /// Functions whose name another namespace has too, where a call's arguments could lead C++ to look.
    pub ambiguous: Vec<bool>,
}

#[derive(Clone, Default)]
pub struct TypeNames {
    pub name: Option<Name>,
    /// Fields or variants.
    pub members: Vec<Name>,
    /// For an enum with payloads, the member of its union for each variant.
    pub payloads: Vec<Name>,
}

#[derive(Clone, Copy)]
enum Item {
    Type(Ty),
    Global(GlobalId),
    Function(FunctionId),
}

pub fn type_name(kind: &TypeKind) -> Option<&TypeName> {
    match kind {
        TypeKind::Struct(name, _) | TypeKind::Enum(name, ..) | TypeKind::Opaque(name) => Some(name),
        _ => None,
    }
}

impl ItemNames {
    pub fn new(program: &Program, identifiers: &mut Identifiers) -> ItemNames {
        let mut names = ItemNames {
            modules: Vec::new(),
            types: vec![TypeNames::default(); program.types.len()],
            globals: program.globals.iter().map(|(_, global)| global.name).collect(),
            functions: program.functions.iter().map(|(_, function)| function.name).collect(),
            ambiguous: Vec::new(),
        };
        for items in items_by_module(program) {
            let hints: Vec<Name> = items.iter().map(|&(_, hint)| hint).collect();
            for (&(item, _), name) in items.iter().zip(identifiers.distinct(&hints, &[])) {
                match item {
                    Item::Type(ty) => {
                        names.types[ty.index()] = name_type(&program[ty].kind, name, identifiers)
                    }
                    Item::Global(global) => names.globals[global.index()] = name,
                    Item::Function(function) => names.functions[function.index()] = name,
                }
            }
        }
        names.name_modules(program, identifiers);
        names.find_ambiguous(identifiers);
        names
    }

    /// Before `::`, a type would hide a namespace of its name. The user's modules choose before the library's.
    fn name_modules(&mut self, program: &Program, identifiers: &mut Identifiers) {
        let mut reserved: Vec<Name> = self.types.iter().filter_map(|ty| ty.name).collect();
        reserved.push(identifiers.intern("Tag"));
        let mut order: Vec<ModuleId> = program.modules.iter().map(|(id, _)| id).collect();
        order.sort_by_key(|&id| program[id].built_in);
        let hints: Vec<Name> = order.iter().map(|&id| program[id].name).collect();
        self.modules = hints.clone();
        for (id, name) in order.iter().zip(identifiers.distinct(&hints, &reserved)) {
            self.modules[id.index()] = name;
        }
    }

    fn find_ambiguous(&mut self, identifiers: &Identifiers) {
        let mut counts: FxHashMap<Name, u32> = FxHashMap::default();
        for &name in &self.functions {
            *counts.entry(name).or_default() += 1;
        }
        let is_ambiguous = |name: &Name| counts[name] > 1 || runtime::has_wrapper(&identifiers[*name]);
        self.ambiguous = self.functions.iter().map(is_ambiguous).collect();
    }
}

/// Each module's items with their hints, those that the user named first.
fn items_by_module(program: &Program) -> Vec<Vec<(Item, Name)>> {
    let mut items = vec![Vec::new(); program.modules.len()];
    let functions = |named: bool| {
        let all =
            program.functions.iter().filter(move |(_, f)| named == (!f.generated && f.receiver.is_none()));
        all.map(|(id, function)| (function.module, Item::Function(id), function.name))
    };
    let globals = program.globals.iter().map(|(id, global)| (global.module, Item::Global(id), global.name));
    let types = program.types.iter().filter_map(|(id, ty)| {
        let name = type_name(&ty.kind)?;
        Some((name.module, Item::Type(id), name.name))
    });
    for (module, item, hint) in functions(true).chain(globals).chain(types).chain(functions(false)) {
        items[module.index()].push((item, hint));
    }
    items
}

fn name_type(kind: &TypeKind, name: Name, identifiers: &mut Identifiers) -> TypeNames {
    let (mut hints, mut reserved) = (Vec::new(), Vec::new());
    match kind {
        TypeKind::Struct(_, fields) => hints.extend(fields.iter().map(|field| field.name)),
        TypeKind::Enum(_, _, variants) => hints.extend(variants.iter().map(|variant| variant.name)),
        _ => {}
    }
    let count = hints.len();
    let mut name = name;
    if matches!(kind, TypeKind::Enum(..)) && !kind.is_scalar() {
        reserved.extend(["tag", "Tag"].map(|member| identifiers.intern(member)));
        if reserved.contains(&name) {
            // No hint is spelled like this.
            name = identifiers.intern(&format!("crow_{}", &identifiers[name]));
        }
        reserved.push(name);
        for index in 0..count {
            hints.push(identifiers.intern(&format!("as_{}", &identifiers[hints[index]])));
        }
    }
    let mut members = identifiers.distinct(&hints, &reserved);
    TypeNames { name: Some(name), payloads: members.split_off(count), members }
}
