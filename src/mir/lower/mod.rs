//! Lowers checked bodies to the MIR.
//!
//! The checker has listed every function and instance, and a [`Builder`] declares them. Each body is then written by a
//! [`Lowering`] of its own, on all cores, and freed. What it needs of the compiler's own functions is queued for the
//! next wave. Start with `order` and `place` to see how evaluation order is kept with few temporaries.
//!
//! Ownership is naive here: a parameter owns its value, and whatever consumes a place copies it. The optimiser
//! turns those copies into moves and loans. This layer must not know the syntax tree, or any back end.

mod branch;
mod call;
mod callable;
mod choice;
mod compare;
mod defer;
mod derive;
mod dynamic;
mod effects;
mod entry;
mod escape;
mod exports;
mod expr;
mod foreign;
mod format;
mod globals;
mod growing;
mod hints;
mod imported;
mod instances;
mod intrinsic;
mod loops;
mod lowering;
mod names;
mod nodes;
mod number;
mod numbering;
mod order;
mod pattern;
mod pattern_names;
mod place;
mod range;
mod resource;
mod resource_loop;
mod short_lists;
mod sites;
mod stmt;
mod types;
mod unwind;
mod zero;

use std::mem::take;
use std::sync::Mutex;

use rustc_hash::{FxHashMap, FxHashSet};

use self::derive::Derived;
use self::growing::Growing;
pub use self::instances::{Handle, instance_register};
use self::lowering::Lowering;
use self::numbering::Roots;
use super::libraries::Sharing;
use super::{FunctionId, GlobalId, Program, Site};
use crate::parallel::{self, lock};
use crate::source::Interner;
use crate::symbols::{NodeId, SymbolId, SymbolRegister, SymbolTable};
use crate::syntax::Parsed;
use crate::types::{Checked, Instance, Instances, Model, SymbolKind, TypeId, Types, body as checked};

/// Lowers a program that has no errors.
pub fn lower(parsed: Parsed, checked: Checked, goal: Goal, sharing: Sharing) -> Program {
    // The braces drop the rest of each at once, above all the syntax trees.
    let Parsed { sources, names, modules, .. } = { parsed };
    let Checked { model, nodes, mut bodies, initialisers, instances, main, docs, libraries, .. } =
        { checked };

    let items = items_in_source_order(&model, &nodes);
    let values = take_values(&model, &mut bodies);
    let mut builder = Builder {
        model: &model,
        values: &values,
        generics: &instances,
        goal,
        sharing: &sharing,
        main,
        enums_c_may_store: foreign::enums_c_may_store(&model, &items),
        program: Growing::new(sources, names, modules),
        instances: instance_register(&nodes),
        types: Default::default(),
        derived: Interner::default(),
        cycles: Default::default(),
        tables: Interner::default(),
        thunks: Interner::default(),
        slots: Interner::default(),
        queue: Mutex::default(),
    };
    builder.declare_primitives();
    builder.declare_globals();
    let defined = builder.declare_functions(&items, &bodies);
    let mut roots = builder.roots(&items);
    builder.initialise_globals(&items, &initialisers, &mut roots);
    builder.declare_exports(&items, &mut roots);
    builder.choose_main(&items, &initialisers, &mut roots);
    builder.lower_all(defined, bodies);
    roots.droppers = builder.droppers();
    builder.lower_derived();

    let (imports, data_model) = (super::Imported::of(&model.imports), model.types.data_model);
    let Builder { program, .. } = { builder };
    let (numbered, ()) =
        parallel::join(|| numbering::number(program, roots, nodes), || drop((model, instances, values)));
    Program { data_model, imports, docs, libraries, sharing, ..numbered }
}

/// What the program is built to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A program, if it has a `main`.
    Program,
    /// A `main` is an ordinary function, and the host can run the tests.
    Library,
    /// A program that runs one of the tests of the root modules.
    Tests,
}

type Bodies = SymbolRegister<Option<Box<checked::Body>>>;
type Values = FxHashMap<SymbolId, Box<checked::Body>>;

/// What all threads share.
struct Builder<'m> {
    model: &'m Model,
    /// The bodies of globals, constants and field defaults, which are lowered inside other functions.
    values: &'m Values,
    generics: &'m Instances,
    goal: Goal,
    sharing: &'m Sharing,
    main: Option<SymbolId>,
    enums_c_may_store: FxHashSet<TypeId>,
    program: Growing,
    /// The MIR register.
    instances: SymbolTable<Handle>,
    types: types::TypeCache,
    derived: Interner<Derived, FunctionId>,
    cycles: derive::Cycles,
    /// The table of each proto for each type that it holds.
    tables: Interner<(TypeId, TypeId, Site), GlobalId>,
    /// The C++ function for each module, text and signature.
    thunks: Interner<imported::ThunkKey, FunctionId>,
    /// The type of room for an object, by size and alignment.
    slots: Interner<(u64, u64), super::Ty>,
    /// The derived functions whose bodies are yet to be written.
    queue: Mutex<Vec<(FunctionId, Derived)>>,
}

impl Builder<'_> {
    /// What the user's modules define that is not generic, whether or not anything uses it.
    fn roots(&self, items: &[SymbolId]) -> Roots {
        let mut roots = Roots::default();
        for &symbol in items {
            let data = &self.model.symbols[symbol];
            let module = &self.program[data.module];
            match data.kind {
                _ if module.built_in => {}
                SymbolKind::Struct | SymbolKind::Enum if self.model.decl(symbol).generics.is_empty() => {
                    let ty = self.ty(data.ty);
                    roots.types.push(ty);
                    roots.exported_types.extend((data.exported && module.is_root).then_some(ty));
                }
                SymbolKind::Function | SymbolKind::Method => self.add_root(symbol, &mut roots),
                _ => {}
            }
        }
        roots
    }

    fn lower_all(&self, defined: Vec<(FunctionId, Instance)>, mut bodies: Bodies) {
        // A body that is not generic goes with its job, and so is freed as soon as it has been lowered.
        let own = |(id, instance): (FunctionId, Instance)| {
            (id, instance, bodies[instance.symbol].take_if(|_| instance.args == Types::NONE))
        };
        parallel::map(
            Vec::from_iter(defined.into_iter().map(own)),
            Vec::new,
            |drafts, (id, instance, own)| {
                let body =
                    own.as_ref().or(bodies[instance.symbol].as_ref()).expect("what is defined has a body");
                Lowering::of_instance(self, drafts, id, instance, body);
            },
        );
        self.lower_derived();
    }

    fn lower_derived(&self) {
        let next_wave = || Some(take(&mut *lock(&self.queue))).filter(|wave| !wave.is_empty());
        while let Some(wave) = next_wave() {
            parallel::map(wave, Vec::new, |drafts, (id, derived)| {
                self.define(drafts, id, |it| it.derive(derived))
            });
        }
    }
}

fn items_in_source_order(model: &Model, nodes: &SymbolTable<NodeId>) -> Vec<SymbolId> {
    let items = nodes.register.iter().filter_map(|(symbol, node)| match *node {
        NodeId::Item(item) => Some((model.symbols[symbol].module, item, symbol)),
        _ => None,
    });
    let mut items: Vec<_> = items.collect();
    items.sort_unstable();
    items.into_iter().map(|(_, _, symbol)| symbol).collect()
}

fn take_values(model: &Model, bodies: &mut Bodies) -> Values {
    use SymbolKind::{Constant, Field, Global};
    let owners =
        model.symbols.register.iter().filter(|(_, data)| matches!(data.kind, Constant | Field | Global));
    owners.filter_map(|(symbol, _)| Some((symbol, bodies[symbol].take()?))).collect()
}
