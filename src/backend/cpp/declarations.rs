//! The forward-declaration pass. C++ reads from the top and Crow has no order, so everything is declared before any
//! body: all types, then their definitions sorted by what they contain, then prototypes, then globals.

use rustc_hash::FxHashSet;

use super::emitter::Emitter;
use super::names::type_name;
use crate::mir::{Changes, FunctionId, GlobalId, Program, Static, Ty, TypeDef, TypeKind};
use crate::types::Linkage;

/// How many types may hold each other in a row before one is sealed or anchored.
const LONGEST_CHAIN: u32 = 50;

/// What one module defines.
#[derive(Clone, Default)]
pub struct Contents {
    pub functions: Vec<FunctionId>,
    pub globals: Vec<GlobalId>,
}

impl Emitter<'_> {
    /// For each module, its own functions in source order and then, by name, those made for it. The order in which
    /// the latter were found depends on the bodies of other modules.
    pub fn contents(&self) -> Vec<Contents> {
        let program = self.program;
        let mut contents = vec![Contents::default(); program.modules.len()];
        for (id, function) in program.functions.iter() {
            if !matches!(function.linkage, Linkage::Runtime(_)) {
                contents[function.module.index()].functions.push(id);
            }
        }
        for (id, global) in program.globals.iter() {
            contents[global.module.index()].globals.push(id);
        }
        for ((_, module), contents) in program.modules.iter().zip(&mut contents) {
            let name = |id: FunctionId| sort_key(&self.identifiers[self.names.functions[id.index()]]);
            contents
                .functions
                .sort_by_cached_key(|&id| (module.built_in || program[id].generated).then(|| name(id)));
            contents.globals.sort_by_key(|id| &self.identifiers[self.names.globals[id.index()]]);
        }
        contents
    }

    pub fn types(&mut self) {
        let program = self.program;
        let key = |(id, ty): (Ty, &TypeDef)| {
            let name = self.names.types[id.index()].name?;
            Some((type_name(&ty.kind)?.module, sort_key(&self.identifiers[name]), id))
        };
        let mut named: Vec<_> = program.types.iter().filter_map(key).collect();
        named.sort_unstable();
        let named: Vec<Ty> = named.into_iter().map(|(.., ty)| ty).collect();
        let mut order = Order { program, types: Vec::new(), depths: vec![None; program.types.len()] };
        for ty in named {
            self.declare_type(ty);
            order.place_after_contents(ty, &mut self.sealed);
        }
        let (mut anchors, mut depths) = (Vec::new(), vec![None; program.types.len()]);
        for ty in order.types {
            if !self.is_plain_enum(ty) {
                self.define_type(ty);
                find_anchors(program, ty, &mut depths, &mut anchors);
            }
        }
        self.blank_line();
        anchors.into_iter().for_each(|ty| self.anchor(ty));
    }

    /// Dropping a type instantiates a template for each type that it holds, and compilers allow only so long a
    /// chain. Naming a type here starts the count afresh from it.
    fn anchor(&mut self, ty: Ty) {
        self.line("static_assert(");
        self.instance("type_of", ty);
        self.put(".size != 0);");
    }

    pub fn prototypes(&mut self, functions: &[FunctionId]) {
        for (at, &id) in functions.iter().enumerate() {
            functions.get(at + 4).inspect(|&&later| self.program[later].body.locals.prefetch());
            self.enter(Some(self.program[id].module));
            self.prototype(id);
        }
    }

    /// For a header, or for a global that C defines.
    pub fn declare_global(&mut self, id: GlobalId) {
        self.global_head(id, "extern ");
        if let Linkage::C { name, .. } | Linkage::DefinedForC(name) = &self.program[id].linkage {
            self.symbol(name);
        }
        self.put(";");
    }

    /// One that owns storage starts as zero; if that is not its value, the program's start gives it that.
    pub fn define_global(&mut self, id: GlobalId) {
        let global = &self.program[id];
        if global.linkage != Linkage::Crow && !self.is_split {
            self.declare_global(id);
        }
        if let Linkage::C { .. } = global.linkage {
            return;
        }
        self.global_head(id, if self.is_split || global.linkage != Linkage::Crow { "" } else { "static " });
        if global.initial != Static::Zero && !self.program[global.ty].owns {
            self.put(" = ");
            self.static_value(&global.initial, global.ty);
        } else if self.is_const_global(id) {
            self.put("{}");
        }
        self.put(";");
    }

    pub fn is_const_global(&self, id: GlobalId) -> bool {
        let global = &self.program[id];
        global.changes == Changes::Never && global.linkage == Linkage::Crow && !self.program[global.ty].owns
    }

    fn global_head(&mut self, id: GlobalId, storage: &str) {
        let global = &self.program[id];
        self.enter(Some(global.module));
        self.line(storage);
        if self.program[global.ty].owns {
            self.instance("Global", global.ty);
        } else if self.is_const_global(id) {
            self.const_type(global.ty);
        } else {
            self.ty(global.ty);
        }
        self.put(" ");
        self.name(self.names.globals[id.index()]);
    }

    pub fn symbol(&mut self, name: &str) {
        self.put(" CROW_SYMBOL(");
        self.string_literal(name.as_bytes());
        self.put(")");
    }
}

/// Sorts as `name` does, but its start is compared as one number, with no look at the text.
fn sort_key(name: &str) -> (u128, &str) {
    let mut start = [0; 16];
    start.iter_mut().zip(name.bytes()).for_each(|(slot, byte)| *slot = byte);
    (u128::from_be_bytes(start), name)
}

/// Structs and enums, each after those that it contains.
struct Order<'p> {
    program: &'p Program,
    types: Vec<Ty>,
    /// How deeply C++ will see types nest in each that has been placed.
    depths: Vec<Option<u32>>,
}

impl Order<'_> {
    /// Lists, boxes and pointers need only a declaration of what they lead to. Compilers recurse through what a type
    /// contains, and crash or crawl on a long chain, so now and then a member is sealed in plain bytes.
    fn place_after_contents(&mut self, ty: Ty, sealed: &mut FxHashSet<Ty>) -> u32 {
        if let Some(depth) = self.depths[ty.index()] {
            return depth;
        }
        let kind = &self.program[ty].kind;
        let is_named = type_name(kind).is_some();
        if !is_named && !matches!(kind, TypeKind::Array(_, 1..)) {
            return 0;
        }
        let parts = kind.held().into_iter().flatten();
        let mut depth = 1 + parts.map(|part| self.place_after_contents(part, sealed)).max().unwrap_or(0);
        if is_named {
            self.types.push(ty);
        }
        // An array holds its elements as they are, so it is sealed in their stead.
        if depth >= LONGEST_CHAIN || (!is_named && sealed.contains(&self.program.element(ty))) {
            sealed.insert(ty);
            depth = 0;
        }
        *self.depths[ty.index()].insert(depth)
    }
}

/// Gives the length of the longest chain of types that `ty` owns, up to an anchor.
fn find_anchors(program: &Program, ty: Ty, depths: &mut [Option<u32>], anchors: &mut Vec<Ty>) -> u32 {
    if depths[ty.index()].is_none() && program[ty].owns {
        depths[ty.index()] = Some(0);
        let parts = program[ty].kind.held().into_iter().flatten();
        let depth = 1 + parts.map(|part| find_anchors(program, part, depths, anchors)).max().unwrap_or(0);
        depths[ty.index()] = Some(depth % LONGEST_CHAIN);
        anchors.extend((depth == LONGEST_CHAIN).then_some(ty));
    }
    depths[ty.index()].unwrap_or(0)
}
