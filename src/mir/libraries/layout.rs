//! Digests by which two programs can tell that a type is the same in both.

use rustc_hash::FxHashMap;

use crate::graph::Components;
use crate::mir::{Program, Ty, TypeKind};
use crate::source::{Digest, Few, digest};

/// What is known of a type with all that it leads to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    /// It covers names, sizes and private parts, and no function's body.
    pub digest: Digest,
    /// Each program chooses for itself how function values and protos are called, so no other can use these.
    pub holds_code: bool,
    /// It mentions a type that no library which the program depends on can have.
    pub is_own: bool,
}

pub struct Layouts<'p> {
    program: &'p Program,
    cycles: Components<Ty>,
    known: FxHashMap<Ty, Layout>,
}

impl<'p> Layouts<'p> {
    pub fn new(program: &'p Program) -> Self {
        Layouts { program, cycles: Components::default(), known: FxHashMap::default() }
    }

    pub fn of(&mut self, ty: Ty) -> Layout {
        let (program, explored) = (self.program, self.cycles.all().len());
        self.cycles.of(ty, |ty| parts(program, ty));
        // A cycle comes after all those that it leads to.
        for cycle in &self.cycles.all()[explored..] {
            let (mut whole, mut digests) = (Layout::default(), Vec::new());
            for &member in cycle.iter() {
                let part = |part| self.known.get(&part).copied().unwrap_or_else(|| outline(program, part));
                let all = Vec::from_iter(
                    [outline(program, member)]
                        .into_iter()
                        .chain(parts(program, member).into_iter().map(part)),
                );
                whole.holds_code |= all.iter().any(|it| it.holds_code);
                whole.is_own |= all.iter().any(|it| it.is_own);
                digests.push(digest(Vec::from_iter(all.iter().map(|it| it.digest))));
            }
            let shared = digests.iter().fold(0, |sum: Digest, &own| sum.wrapping_add(own));
            let layouts = digests.into_iter().map(|own| Layout { digest: digest((own, shared)), ..whole });
            self.known.extend(cycle.iter().copied().zip(layouts));
        }
        self.known[&ty]
    }
}

fn parts(program: &Program, ty: Ty) -> Few<Ty> {
    match program[ty].kind {
        TypeKind::Pointer(target) => Few::from_elem(target, 1),
        ref kind => kind.held().into_iter().flatten().collect(),
    }
}

/// Without the types of its parts.
fn outline(program: &Program, ty: Ty) -> Layout {
    let kind = &program[ty].kind;
    let (name, members) = match kind {
        TypeKind::Struct(name, fields) => {
            (Some(name), digest(Vec::from_iter(fields.iter().map(|field| &program[field.name]))))
        }
        TypeKind::Enum(name, tag, variants) => {
            let variants = variants.iter().map(|it| (&program[it.name], it.tag, it.arity));
            (Some(name), digest((tag.name(), Vec::from_iter(variants))))
        }
        TypeKind::Opaque(name) => (Some(name), 0),
        TypeKind::Int(int) => (None, digest(int.name())),
        _ => (None, 0),
    };
    let declared = name.filter(|name| name.symbol.is_some());
    let names = declared.map(|name| (&program[program[name.module].name], &program[name.name]));
    let is_own = declared.is_some_and(|name| {
        let module = &program[name.module];
        !module.built_in && (module.is_root || !program.sharing.is_borrowed(name.module))
    });
    let digest = digest((std::mem::discriminant(kind), program[ty].size, names, members));
    Layout { digest, holds_code: matches!(kind, TypeKind::Code(_) | TypeKind::Erased), is_own }
}
