//! Which types cross, and in what shape.

use rustc_hash::FxHashMap;

use super::escape::EscapeAnalysis;
use super::holds::Survey;
use super::sharing::{borrowable_types, namespace, reexport_name};
use super::{
    Borrowed, Boxed, Callable, Case, Crossing, Documented, EnumKind, Handle, HandleKind, Holds, Interface,
    Part, Shape, TypeRef,
};
use crate::backend::identifier::mangle;
use crate::graph::Components;
use crate::mir::libraries::Layouts;
use crate::mir::{Field, Program, Ty, TypeDef, TypeKind, TypeName, Variant};
use crate::source::{Digest, Few, Name};
use crate::symbols::SymbolId;
use crate::syntax::{Module, ModuleId};

pub struct Describer<'p> {
    pub program: &'p Program,
    pub interface: Interface,
    known: FxHashMap<Ty, TypeRef>,
    /// In the order of the interface's own list.
    pub modules: Vec<ModuleId>,
    survey: Survey<'p>,
    layouts: Layouts<'p>,
    borrowable: FxHashMap<Digest, Borrowed>,
    pub escapes: EscapeAnalysis<'p>,
    /// Types that contain each other through no list.
    cycles: Components<Ty>,
    symbols: FxHashMap<String, u32>,
}

impl<'p> Describer<'p> {
    pub fn new(program: &'p Program, name: &str) -> Self {
        let prefix = namespace(name);
        let reexports =
            program.sharing.libraries.iter().map(|it| (it.rust_path.clone(), reexport_name(name, &it.name)));
        Describer {
            program,
            interface: Interface {
                namespace: prefix.clone(),
                reexports: reexports.collect(),
                prefix,
                pointer_size: program.data_model.pointer().size,
                ..Interface::default()
            },
            known: FxHashMap::default(),
            modules: Vec::new(),
            survey: Survey::new(program),
            layouts: Layouts::new(program),
            borrowable: borrowable_types(program),
            escapes: EscapeAnalysis::new(program),
            cycles: Components::default(),
            symbols: FxHashMap::default(),
        }
    }

    /// A new C name. Mangled text never has a capital after `_`, so the capitals here part it safely.
    pub fn symbol(&mut self, module: usize, name: &str) -> String {
        let module = mangle(&self.interface.modules[module]);
        let symbol = format!("{}_M{module}_N{}", self.interface.prefix, mangle(name));
        match self.symbols.entry(symbol.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => symbol,
            count => format!("{symbol}_V{count}"),
        }
    }

    pub fn module(&mut self, id: ModuleId) -> usize {
        self.modules.iter().rposition(|&known| known == id).unwrap_or_else(|| {
            self.modules.push(id);
            self.interface.modules.push(self.program[self.program[id].name].to_owned());
            self.interface.modules.len() - 1
        })
    }

    pub fn label(&self, name: Name, symbol: Option<SymbolId>) -> Documented {
        let doc = symbol.and_then(|symbol| self.program.docs.get(&symbol)).cloned().unwrap_or_default();
        Documented { name: self.program[name].to_owned(), doc }
    }

    pub fn find(&self, ty: Ty) -> Option<TypeRef> {
        self.known.get(&ty).copied()
    }

    pub fn holds(&mut self, ty: Ty) -> Holds {
        self.survey.holds(ty)
    }

    /// Describes a type that can cross. One of the library's is defined in `user`, the first module to mention it.
    pub fn crossing(&mut self, ty: Ty, user: ModuleId) -> TypeRef {
        if let Some(known) = self.find(ty) {
            return known;
        }
        let (program, holds) = (self.program, self.holds(ty));
        let name = match &program[ty].kind {
            _ if program[ty].imported.is_some() => None,
            TypeKind::Enum(name, ..) if is_option_or_result(program, name) => None,
            _ if is_function(program, ty) => None,
            TypeKind::Struct(name, _) | TypeKind::Enum(name, ..) if !name.is_tuple => Some(name),
            _ => None,
        };
        let user = name.map(|name| name.module).filter(|&own| !program[own].built_in).unwrap_or(user);
        let proto = self.survey.maker_of(ty).and_then(|function| program[function].symbol);
        let definition = name.map(|name| (self.label(name.name, name.symbol.or(proto)), self.module(user)));
        let (size, shape, exports, helpers) = (program[ty].size, Shape::Void, Vec::new(), Vec::new());
        let layout = self.layouts.of(ty);
        let borrowed =
            self.borrowable.get(&layout.digest).filter(|_| definition.is_some() && !layout.is_own).cloned();
        let id = self.interface.types.alloc(Crossing {
            ty,
            layout,
            borrowed,
            size,
            shape,
            holds,
            definition,
            exports,
            helpers,
        });
        self.known.insert(ty, id);
        self.interface.types[id].shape = self.shape(ty, user);
        id
    }

    fn shape(&mut self, ty: Ty, user: ModuleId) -> Shape {
        let program = self.program;
        match &program[ty].kind {
            _ if let Some(name) = imported_name(program, ty) => {
                self.interface.includes = program.imports.headers.directives();
                Shape::Imported(name)
            }
            TypeKind::Void => Shape::Void,
            TypeKind::Bool => Shape::Bool,
            TypeKind::Char => Shape::Char,
            TypeKind::Int(int) => Shape::Int(*int),
            TypeKind::Float(float) => Shape::Float(*float),
            TypeKind::Str => Shape::Str,
            &TypeKind::Pointer(target) => {
                Shape::Pointer((!self.holds(target).special).then(|| self.crossing(target, user)))
            }
            &TypeKind::Array(element, length) => Shape::Array(self.crossing(element, user), length),
            &TypeKind::List(element) => Shape::List(self.crossing(element, user)),
            TypeKind::Struct(name, _) | TypeKind::Enum(name, ..) if is_handle(program, ty) => {
                let module = self.module(user);
                let symbol = self.symbol(module, &program[name.name]);
                let (keep_symbol, drop_symbol) = (format!("{symbol}_Keep"), format!("{symbol}_Release"));
                let callable = |from_host| Callable { wrap_symbol: format!("{symbol}_Wrap"), from_host };
                let kind = match self.survey.maker_of(ty).map(callable) {
                    Some(callable) if is_function(program, ty) => HandleKind::Function(callable),
                    Some(callable) => HandleKind::Proto(callable),
                    None if prelude_name(program, name) == "Map" => HandleKind::Map,
                    None => HandleKind::Declared,
                };
                Shape::Handle(Handle { keep_symbol, drop_symbol, kind })
            }
            TypeKind::Struct(name, fields) if name.is_tuple => Shape::Tuple(self.fields(fields, user)),
            TypeKind::Struct(_, fields) => Shape::Struct(self.fields(fields, user)),
            TypeKind::Enum(name, tag, variants) => {
                let kind = match prelude_name(program, name) {
                    "Option" => EnumKind::Option,
                    "Result" => EnumKind::Result,
                    _ if program[ty].kind.is_scalar() => EnumKind::Plain,
                    _ => EnumKind::Tagged,
                };
                let aligns = variants
                    .iter()
                    .filter_map(|variant| variant.payload)
                    .map(|payload| program[payload].align);
                let offset = aligns.fold(u64::from(tag.bits() / 8), u64::max);
                Shape::Enum(
                    kind,
                    *tag,
                    variants.iter().map(|variant| self.case(ty, variant, offset, user)).collect(),
                )
            }
            other => unreachable!("{other:?} cannot cross by itself"),
        }
    }

    fn fields(&mut self, fields: &[Field], user: ModuleId) -> Vec<Part> {
        let mut end = 0_u64;
        let part = |field: &Field| {
            let offset = end.next_multiple_of(self.program[field.ty].align);
            end = offset + self.program[field.ty].size;
            let label = field.symbol.map(|_| self.label(field.name, field.symbol)).unwrap_or_default();
            Part { label, ty: self.crossing(field.ty, user), offset, is_recursive: false }
        };
        fields.iter().map(part).collect()
    }

    fn case(&mut self, owner: Ty, variant: &Variant, offset: u64, user: ModuleId) -> Case {
        let program = self.program;
        let boxed = variant.payload.filter(|&payload| matches!(program[payload].kind, TypeKind::Boxed(_)));
        let content = boxed.map(|boxed| program.element(boxed));
        let mut values = match content.or(variant.payload).map(|payload| (payload, &program[payload].kind)) {
            None => Vec::new(),
            Some((_, TypeKind::Struct(_, fields))) if variant.arity > 1 => self.fields(fields, user),
            Some((ty, _)) => {
                let symbol = program.nodes.tree.members_of(variant.symbol).first().copied();
                let name = symbol.map_or(variant.name, |part| program.nodes.tree[part].name);
                self.fields(&[Field { name, ty, symbol }], user)
            }
        };
        let in_place =
            |ty: Ty| if let TypeKind::List(_) = program[ty].kind { Few::new() } else { parts(program, ty) };
        let cycle = self.cycles.of(owner, in_place);
        for part in values.iter_mut().filter(|_| boxed.is_some()) {
            // An `Option` or a `Result` on the cycle has a box of its own inside.
            let crossing = &self.interface[part.ty];
            let is_wrapper =
                crossing.definition.is_none() && matches!(program[crossing.ty].kind, TypeKind::Enum(..));
            part.is_recursive = !is_wrapper && self.cycles.of(crossing.ty, in_place) == cycle;
        }
        let boxed = content.map(|content| Boxed { offset, content_size: program[content].size });
        values.iter_mut().filter(|_| boxed.is_none()).for_each(|part| part.offset += offset);
        Case { label: self.label(variant.name, Some(variant.symbol)), tag: variant.tag, boxed, parts: values }
    }
}

fn prelude_name<'p>(program: &'p Program, name: &TypeName) -> &'p str {
    let symbol = name.symbol.filter(|_| name.module == Module::PRELUDE);
    symbol.map_or("", |symbol| &program[program.nodes.tree[symbol].name])
}

/// Of a type from a header, or a pointer to one. It is empty if C++ has no name for it.
pub fn imported_name(program: &Program, ty: Ty) -> Option<String> {
    match program[ty].kind {
        TypeKind::Pointer(target) => {
            imported_name(program, target).filter(|it| !it.is_empty()).map(|it| it + "*")
        }
        _ => program[ty].imported.map(|name| program[name].to_owned()),
    }
}

pub fn is_private(program: &Program, field: &Field) -> bool {
    program[field.name].starts_with('_')
}

/// Only Crow knows how to drop a resource, so it is a handle even if all its parts are public.
pub fn is_handle(program: &Program, ty: Ty) -> bool {
    match &program[ty].kind {
        TypeKind::Struct(TypeName { symbol: Some(_), .. }, fields) => {
            program[ty].is_resource || fields.iter().any(|field| is_private(program, field))
        }
        TypeKind::Enum(name, ..) => program[ty].is_resource && !is_option_or_result(program, name),
        _ => is_callable(program, ty),
    }
}

/// Whether it is a function value or a proto.
pub fn is_callable(program: &Program, ty: Ty) -> bool {
    matches!(&program[ty].kind, TypeKind::Struct(_, fields) if fields.last().is_some_and(|it| it.ty == TypeDef::ERASED))
}

pub fn is_function(program: &Program, ty: Ty) -> bool {
    is_callable(program, ty) && matches!(program[program.part(ty, 0)].kind, TypeKind::Code(_))
}

/// A slot for the code of a function value, or those of a proto's table.
pub fn code_slots(program: &Program, ty: Ty) -> &[Field] {
    let holder = if is_function(program, ty) { ty } else { program.element(program.part(ty, 0)) };
    let TypeKind::Struct(_, fields) = &program[holder].kind else { unreachable!("a table is a struct") };
    &fields[..if holder == ty { 1 } else { fields.len() }]
}

fn is_option_or_result(program: &Program, name: &TypeName) -> bool {
    matches!(prelude_name(program, name), "Option" | "Result")
}

/// What crosses with a type.
pub fn parts(program: &Program, ty: Ty) -> Few<Ty> {
    if is_handle(program, ty) || program[ty].imported.is_some() {
        Few::new()
    } else {
        program[ty].kind.held().into_iter().flatten().collect()
    }
}
