//! All that a pass over one function knows about the rest of the program.

use rustc_hash::FxHashMap;

use super::accessors::Accessors;
use super::calls::Callees;
use super::checks::Measures;
use super::conventions::Needs;
use super::sets::{Set, Sets};
use super::stores::Setters;
use super::summary::{Summary, Work};
use super::versioning::Formulas;
use crate::graph::Graph;
use crate::mir::*;
use crate::source::{Arena, Name};

pub struct Facts {
    pub(super) callees: Callees,
    pub(super) sets: Sets,
    /// By type, the types of the lists, strings and boxes that a value may hold at any depth, itself included.
    pub(super) storage: Vec<Set>,
    /// By type: it neither owns storage nor points to any.
    pub(super) is_plain: Vec<bool>,
    pub(super) measures: Measures,
    pub(super) globals: Vec<GlobalFacts>,
    pub(super) needs: Needs,
    pub(super) accessors: Accessors,
    pub(super) setters: Setters,
    pub(super) formulas: Formulas,
    /// By type of map, the function that is `Known::Find`.
    pub(super) finders: FxHashMap<Ty, FunctionId>,
    /// The functions whose addresses are taken.
    pub(super) addressed: Vec<FunctionId>,
    /// By string literal.
    pub(super) lengths: Vec<usize>,
    /// By function.
    pub(super) work: Vec<Work>,
    /// A panic unwinds into a caller in another language, which can then look at what it lent, and call again.
    pub(super) unwinds: bool,
    /// By function, whether that caller, deferred code or a `drop` may then see what it was lent to change.
    pub(super) loans_are_seen: Vec<bool>,
    /// The names of the locals that the optimiser adds.
    pub(super) temporary: Name,
    pub(super) row: Name,
    pub(super) holds: Name,
}

#[derive(Clone, Copy)]
pub struct GlobalFacts {
    /// Stands for it in a set. Those of the globals that own storage are below the number of globals.
    pub key: u32,
    pub changes: Changes,
    /// A pointer may reach it.
    pub escapes: bool,
}

impl Facts {
    /// What the declarations show, which is all that a summary needs.
    pub(super) fn new(program: &Program) -> Facts {
        let mut sets = Sets::default();
        let describe = |(id, global): (GlobalId, &Global)| GlobalFacts {
            key: (id.index() + if program[global.ty].owns { 0 } else { program.globals.len() }) as u32,
            changes: global.changes,
            escapes: global.linkage != crate::types::Linkage::Crow
                || program.sharing.is_borrowed(global.module),
        };
        let is_plain = |ty: &TypeDef| !ty.owns && !matches!(ty.kind, TypeKind::Pointer(_));
        Facts {
            callees: Callees::new(program),
            storage: storage_held(&program.types, &mut sets),
            sets,
            is_plain: program.types.iter().map(|(_, ty)| is_plain(ty)).collect(),
            measures: Measures::new(&program.types),
            globals: program.globals.iter().map(describe).collect(),
            needs: Needs::default(),
            accessors: Accessors::default(),
            setters: Setters::default(),
            formulas: Formulas::default(),
            finders: FxHashMap::default(),
            addressed: Vec::new(),
            lengths: program.strings.iter().map(|(_, bytes)| bytes.len()).collect(),
            work: Vec::new(),
            unwinds: program.main.is_none(),
            loans_are_seen: Vec::new(),
            temporary: program.names.intern("value"),
            row: program.names.intern("row"),
            holds: program.names.intern("holds"),
        }
    }

    /// The rules for the whole program. They read no body, but for the few that are accessors, setters or formulas.
    pub(super) fn settle(&mut self, program: &mut Program, summaries: &[Summary]) {
        let graph = CallGraph::of_summaries(program, summaries);
        graph.pass_sites_on(program, summaries);
        graph.mark_recursion(program, summaries);
        self.settle_effects(program, summaries, &graph);
        self.settle_conventions(program, summaries, &graph.addresses);
        self.accessors = Accessors::new(program, self, summaries);
        self.addressed = graph.addresses.iter().map(|&(function, _)| function).collect();
        self.loans_are_seen = self.loans_seen_after_panics(program, summaries);
        self.work = summaries.iter().map(|summary| summary.work).collect();
        self.formulas = Formulas::new(program, summaries);
        self.setters = Setters::new(program, summaries);
        let ids = (0..summaries.len()).map(FunctionId::new);
        let finders = ids.filter(|id| self.work[id.index()].known == Some(Known::Find));
        self.finders = finders.map(|id| (program[id].body[LocalId::new(0)].ty, id)).collect();
    }
}

fn storage_held(types: &Arena<TypeDef>, sets: &mut Sets) -> Vec<Set> {
    let own = |(ty, def): (Ty, &TypeDef)| match (&def.kind, ty.index() as u32) {
        (TypeKind::Str | TypeKind::List(_) | TypeKind::Boxed(_), id) => sets.range(id..id + 1),
        (TypeKind::Erased, _) => sets.range(0..u32::MAX),
        _ => Set::EMPTY,
    };
    let mut held = Vec::from_iter(types.iter().map(own));
    let owners = || types.iter().filter(|(_, def)| def.owns);
    let mut parts = Vec::new();
    for (ty, def) in owners() {
        let owning = def.kind.held().into_iter().flatten().filter(|&part| types[part].owns);
        parts.extend(owning.map(|part| (ty.index(), part.index() as u32)));
    }
    let graph = Graph::new(types.len(), parts.iter().copied());
    let components = graph.components(owners().map(|(ty, _)| ty.index()));
    graph.gather(&components, &mut held, |all| sets.union(all.iter().copied()));
    held
}
