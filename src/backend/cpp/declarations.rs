//! The forward-declaration pass. C++ reads from the top and Crow has no order, so everything is declared before any
//! body: all types, then their definitions sorted by what they contain, then prototypes, then globals.

use rustc_hash::{FxHashMap, FxHashSet};

use super::emitter::Emitter;
use crate::mir::{Changes, GlobalId, Program, Static, Ty, TypeKind};
use crate::types::Linkage;

/// How many types may hold each other in a row before one is sealed or anchored.
const LONGEST_CHAIN: u32 = 50;

impl Emitter<'_> {
    /// Dropping a type instantiates a template for each type that it holds, and compilers allow only so long a
    /// chain. Naming a type here starts the count afresh from it.
    pub fn anchor(&mut self, ty: Ty) {
        self.line("static_assert(");
        self.instance("type_of", ty);
        self.put(".size != 0);");
    }

    /// For another unit, or for a global that C defines.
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
        if global.linkage != Linkage::Crow && !self.plan.is_split {
            self.declare_global(id);
        }
        if let Linkage::C { .. } = global.linkage {
            return;
        }
        self.global_head(
            id,
            if self.plan.is_split || global.linkage != Linkage::Crow { "" } else { "static " },
        );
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
            self.for_debugger(global.ty, |this| this.instance("Global", global.ty));
        } else if self.is_const_global(id) {
            self.const_type(global.ty);
        } else {
            self.declared_type(global.ty);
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

/// Structs and enums, in an order in which C++ can take them.
#[derive(Default)]
pub struct TypeOrder {
    pub declared: Vec<Ty>,
    /// Each comes after those that it contains. An enum without payloads is complete once it is declared.
    pub defined: Vec<Ty>,
    pub anchors: Vec<Ty>,
    /// The types that a struct or enum holds in a `crow::Sealed`.
    pub sealed: FxHashSet<Ty>,
}

type Depths = FxHashMap<Ty, u32>;

impl TypeOrder {
    pub fn new(program: &Program, declared: Vec<Ty>) -> TypeOrder {
        let (mut order, mut depths) = (TypeOrder::default(), Depths::default());
        declared.iter().for_each(|&ty| _ = order.place_after_contents(program, ty, &mut depths));
        depths.clear();
        order.defined.iter().for_each(|&ty| _ = find_anchors(program, ty, &mut depths, &mut order.anchors));
        TypeOrder { declared, ..order }
    }

    /// Gives how deeply C++ will see types nest in `ty`.
    ///
    /// Lists, boxes and pointers need only a declaration of what they lead to. Compilers recurse through what a type
    /// contains, and crash or crawl on a long chain, so now and then a member is sealed in plain bytes.
    fn place_after_contents(&mut self, program: &Program, ty: Ty, depths: &mut Depths) -> u32 {
        let kind = &program[ty].kind;
        let is_named = matches!(kind, TypeKind::Struct(..) | TypeKind::Enum(..) | TypeKind::Opaque(_));
        if !is_named && !matches!(kind, TypeKind::Array(_, 1..)) {
            return 0;
        }
        if let Some(&depth) = depths.get(&ty) {
            return depth;
        }
        let parts = kind.held().into_iter().flatten();
        let mut depth =
            1 + parts.map(|part| self.place_after_contents(program, part, depths)).max().unwrap_or(0);
        if is_named && !kind.is_scalar() {
            self.defined.push(ty);
        }
        // An array holds its elements as they are, so it is sealed in their stead.
        if depth >= LONGEST_CHAIN || (!is_named && self.sealed.contains(&program.element(ty))) {
            self.sealed.insert(ty);
            depth = 0;
        }
        depths.insert(ty, depth);
        depth
    }
}

/// Gives the length of the longest chain of types that `ty` owns, up to an anchor.
fn find_anchors(program: &Program, ty: Ty, depths: &mut Depths, anchors: &mut Vec<Ty>) -> u32 {
    if !program[ty].owns {
        return 0;
    }
    if let Some(&depth) = depths.get(&ty) {
        return depth;
    }
    depths.insert(ty, 0);
    let parts = program[ty].kind.held().into_iter().flatten();
    let depth = 1 + parts.map(|part| find_anchors(program, part, depths, anchors)).max().unwrap_or(0);
    anchors.extend((depth == LONGEST_CHAIN).then_some(ty));
    depths.insert(ty, depth % LONGEST_CHAIN);
    depth % LONGEST_CHAIN
}
