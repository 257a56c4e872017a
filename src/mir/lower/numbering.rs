//! Makes the finished program, with ids that are the same on any number of threads.
//!
//! The roots are numbered in source order, and everything else when it is first mentioned. What nothing mentions is left
//! out: an instance that only dead code calls, or the twin of what two threads made at once.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::mem::take;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::growing::{Definition, Growing};
use crate::mir::{
    Block, Body, Changes, ExprKind, Function, FunctionId, Global, GlobalId, Piece, Program, Static, StmtKind,
    StringId, Ty, TypeDef, TypeKind,
};
use crate::parallel;
use crate::source::{Arena, Id};
use crate::symbols::{NodeId, SymbolTable};

/// What is in the program whether or not anything uses it, and what is learnt of it after it has been declared.
#[derive(Default)]
pub(super) struct Roots {
    pub functions: Vec<FunctionId>,
    pub types: Vec<Ty>,
    /// Each with its value, unless the program's initialiser gives it that.
    pub globals: Vec<(GlobalId, Option<Static>)>,
    pub exported: Vec<FunctionId>,
    pub exported_types: Vec<Ty>,
    pub tests: Vec<FunctionId>,
    pub initialiser: Option<FunctionId>,
    pub main: Option<FunctionId>,
    pub droppers: FxHashMap<Ty, FunctionId>,
}

/// An id that a body holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mention {
    Function(FunctionId),
    Global(GlobalId),
    Type(Ty),
    String(StringId),
}

/// What `body` mentions, in order and with few repeats. This is taken while the body is in the processor's cache, so that
/// the one thread that gives out numbers need not read it.
pub(super) fn mentions(body: &mut Body) -> Box<[Mention]> {
    let (mut all, mut recent) = (SmallVec::<[Mention; 64]>::new(), [None; 32]);
    for_each_id(body, &mut |&mut mention| {
        let slot = FxBuildHasher.hash_one(mention) as usize % recent.len();
        if recent[slot].replace(mention) != Some(mention) {
            all.push(mention);
        }
    });
    all[..].into()
}

/// `visit` may change each id but those of the primitive types.
fn for_each_id(body: &mut Body, visit: &mut impl FnMut(&mut Mention)) {
    macro_rules! visit {
        ($kind:ident, $id:expr) => {{
            let mut mention = Mention::$kind(*$id);
            visit(&mut mention);
            if let Mention::$kind(new) = mention {
                *$id = new;
            }
        }};
    }
    let is_numbered = |ty: &&mut Ty| ty.index() >= TypeDef::PRIMITIVES;
    body.locals
        .iter_mut()
        .map(|(_, local)| &mut local.ty)
        .filter(is_numbered)
        .for_each(|ty| visit!(Type, ty));
    for (_, expr) in body.exprs.iter_mut() {
        Some(&mut expr.ty).filter(is_numbered).into_iter().for_each(|ty| visit!(Type, ty));
        match &mut expr.kind {
            ExprKind::Call { callee, .. } | ExprKind::Function(callee) => visit!(Function, callee),
            ExprKind::Global(global) => visit!(Global, global),
            ExprKind::Str(string) => visit!(String, string),
            _ => {}
        }
    }
    for_each_text(&mut body.block, &mut |string| visit!(String, string));
}

fn for_each_text(block: &mut Block, visit: &mut impl FnMut(&mut StringId)) {
    for stmt in block {
        if let StmtKind::Write(_, pieces) = &mut stmt.kind {
            for piece in pieces {
                if let Piece::Text(string) = piece {
                    visit(string);
                }
            }
        }
        stmt.kind.for_each_block_mut(|inner| for_each_text(inner, visit));
    }
}

/// The new ids of one kind of thing.
struct Numbers<T> {
    new: Vec<Option<Id<T>>>,
    count: usize,
    /// The old indices of those that have a number and have yet to be looked into.
    waiting: VecDeque<usize>,
}

impl<T> Numbers<T> {
    fn new(old_count: usize) -> Self {
        Numbers { new: vec![None; old_count], count: 0, waiting: VecDeque::new() }
    }

    #[inline]
    fn of(&mut self, old: Id<T>) -> Id<T> {
        *self.new[old.index()].get_or_insert_with(|| {
            self.waiting.push_back(old.index());
            self.count += 1;
            Id::new(self.count - 1)
        })
    }

    #[inline]
    fn given(&self, old: Id<T>) -> Id<T> {
        self.new[old.index()].expect("it has been mentioned")
    }

    #[inline]
    fn change(&mut self, id: &mut Id<T>) {
        *id = self.of(*id);
    }
}

struct Numbering {
    functions: Numbers<Function>,
    globals: Numbers<Global>,
    types: Numbers<TypeDef>,
    strings: Numbers<Vec<u8>>,
}

pub(super) fn number(old: Growing, mut roots: Roots, nodes: SymbolTable<NodeId>) -> Program {
    let mut new = Numbering {
        functions: Numbers::new(old.functions.count()),
        globals: Numbers::new(old.globals.count()),
        types: Numbers::new(old.types.count()),
        strings: Numbers::new(old.strings.count()),
    };
    let Growing { sources, names, modules, types, strings, globals, functions, macro_sites } = old;
    let (mut functions, mut globals, mut types) = (takeable(functions), takeable(globals), takeable(types));
    for (id, value) in take(&mut roots.globals) {
        let global = globals[id.index()].as_mut().expect("nothing has been taken");
        match value {
            Some(value) => global.initial = value,
            None if global.changes == Changes::Never => global.changes = Changes::Once,
            None => {}
        }
        new.globals.of(id);
    }
    (0..TypeDef::PRIMITIVES).map(Ty::new).chain(take(&mut roots.types)).for_each(|ty| _ = new.types.of(ty));
    roots.exported_types.iter_mut().for_each(|ty| new.types.change(ty));
    let Roots { functions: named, tests, initialiser, exported, main, .. } = &mut roots;
    let all = named.iter_mut().chain(tests).chain(initialiser).chain(exported).chain(main);
    all.for_each(|function| new.functions.change(function));

    let Roots { exported, exported_types, tests, initialiser, main, droppers, .. } = roots;
    let mut program = Program::new(sources, names, modules, nodes);
    (program.exported_types, program.tests, program.initialiser, program.main) =
        (exported_types, tests, initialiser, main);
    // The optimiser adds clones, and growing would copy the whole table.
    program.functions = Arena::with_capacity(functions.len() * 3 / 2);
    loop {
        if let Some(old) = new.functions.waiting.pop_front() {
            let (declared, definition) = *take_once(&mut functions[old]);
            program.functions.alloc(new.function(declared, definition.into_inner()));
        } else if let Some(old) = new.globals.waiting.pop_front() {
            let mut global = take_once(&mut globals[old]);
            new.types.change(&mut global.ty);
            new.value(&mut global.initial);
            program.globals.alloc(global);
        } else if let Some(old) = new.types.waiting.pop_front() {
            let mut ty = take_once(&mut types[old]);
            new.parts(&mut ty.kind);
            ty.dropper = droppers.get(&Ty::new(old)).map(|&dropper| new.functions.of(dropper));
            program.types.alloc(ty);
        } else {
            break;
        }
    }
    let functions = Vec::from_iter(program.functions.iter_mut().map(|(_, function)| &mut function.body));
    parallel::map(
        functions,
        || (),
        |(), body| for_each_id(body, &mut |mention| *mention = new.given(*mention)),
    );
    new.strings.waiting.into_iter().for_each(|old| _ = program.strings.alloc(strings.entry(old).0.to_vec()));
    macro_sites.into_iter().for_each(|site| _ = program.macro_sites.alloc(site));
    exported.into_iter().for_each(|function| program.functions[function].exported = true);
    program
}

fn takeable<T>(all: boxcar::Vec<T>) -> Vec<Option<T>> {
    all.into_iter().map(Some).collect()
}

fn take_once<T>(slot: &mut Option<T>) -> T {
    slot.take().expect("each is given one number")
}

impl Numbering {
    /// Leaves the old ids in the body.
    fn function(&mut self, mut function: Function, definition: Option<Definition>) -> Function {
        let Definition { body, takes_site, mentions } = definition.unwrap_or_else(|| {
            let mut body = take(&mut function.body);
            Definition { mentions: mentions(&mut body), body, takes_site: function.takes_site }
        });
        for mention in mentions {
            match mention {
                Mention::Function(id) => _ = self.functions.of(id),
                Mention::Global(id) => _ = self.globals.of(id),
                Mention::Type(id) => _ = self.types.of(id),
                Mention::String(id) => _ = self.strings.of(id),
            }
        }
        function.receiver.iter_mut().chain([&mut function.result]).for_each(|ty| self.types.change(ty));
        Function { body, takes_site, ..function }
    }

    #[inline]
    fn given(&self, old: Mention) -> Mention {
        match old {
            Mention::Function(id) => Mention::Function(self.functions.given(id)),
            Mention::Global(id) => Mention::Global(self.globals.given(id)),
            Mention::Type(id) => Mention::Type(self.types.given(id)),
            Mention::String(id) => Mention::String(self.strings.given(id)),
        }
    }

    fn value(&mut self, value: &mut Static) {
        match value {
            Static::Function(function) => self.functions.change(function),
            Static::Aggregate(parts) => parts.iter_mut().for_each(|part| self.value(part)),
            Static::Zero | Static::Int(_) | Static::Float(_) => {}
        }
    }

    fn parts(&mut self, kind: &mut TypeKind) {
        use TypeKind::*;
        let change = |ty: &mut Ty| self.types.change(ty);
        match kind {
            Pointer(inner) | Array(inner, _) | List(inner) | Boxed(inner) => {
                [inner].into_iter().for_each(change)
            }
            Struct(_, fields) => fields.iter_mut().map(|field| &mut field.ty).for_each(change),
            Enum(_, _, variants) => {
                variants.iter_mut().flat_map(|variant| &mut variant.payload).for_each(change)
            }
            Code(code) => code.params.iter_mut().map(|(ty, _)| ty).chain([&mut code.result]).for_each(change),
            Void | Bool | Char | Int(_) | Float(_) | Str | Opaque(_) | Erased => {}
        }
    }
}
