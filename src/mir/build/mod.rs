//! Lowers checked bodies to the MIR.
//!
//! A [`Builder`] holds the program as it grows. Asking it for a function declares that function and queues its
//! body, so that only what is reached gets instantiated. A [`Lowering`] then writes one body at a time. Start with
//! `order` and `place` to see how evaluation order is kept with few temporaries.
//!
//! Ownership is naive here: a parameter owns its value, and whatever consumes a place copies it. The optimiser
//! turns those copies into moves and loans. This layer must not know the syntax tree, or any back end.

mod branch;
mod call;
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
mod hints;
mod instances;
mod intrinsic;
mod loops;
mod lowering;
mod nodes;
mod number;
mod order;
mod pattern;
mod place;
mod sites;
mod stmt;
mod types;
mod unwind;
mod zero;

use rustc_hash::FxHashMap;

use self::derive::Derived;
pub use self::instances::{Handle, instance_register};
use self::lowering::{Draft, Lowering};
use super::{FunctionId, Program, StringId};
use crate::source::{Arena, Table};
use crate::symbols::{NodeId, SymbolId, SymbolRegister, SymbolTable};
use crate::syntax::Parsed;
use crate::types::{ByType, Checked, Instance, Model, SymbolKind, body as checked};

/// Lowers a program that has no errors.
pub fn build(parsed: Parsed, checked: Checked, goal: Goal) -> Program {
    // The braces drop the rest of each at once, above all the syntax tree.
    let Parsed { sources, names, modules, .. } = { parsed };
    let Checked { model, nodes, mut bodies, initialisers, main, docs, libraries, .. } = { checked };

    let items = items_in_source_order(&model, &nodes);
    let values = take_values(&model, &mut bodies);
    let instances = instance_register(&nodes);
    let program = Program {
        sources,
        names,
        modules,
        nodes,
        docs,
        libraries,
        types: Table::default(),
        strings: Arena::new(),
        globals: Arena::new(),
        functions: Arena::new(),
        macro_sites: Arena::new(),
        initialiser: None,
        main: None,
        tests: Vec::new(),
        exported_types: Vec::new(),
    };
    let mut builder = Builder {
        model: &model,
        values: &values,
        goal,
        main,
        program,
        instances,
        types: types::TypeCache::default(),
        strings: FxHashMap::default(),
        derived: FxHashMap::default(),
        protos: FxHashMap::default(),
        zeroed: ByType::default(),
        queue: Vec::new(),
        spare_drafts: Vec::new(),
    };
    builder.declare_primitives();
    builder.declare_items(&items);
    builder.initialise_globals(&items, &initialisers);
    builder.declare_exports(&items);
    builder.choose_main();
    builder.lower_queue(&mut bodies);
    sites::pass_sites_on(&mut builder.program);
    builder.program
}

/// What the program is built to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// A program, if it has a `main`.
    Program,
    /// A `main` is an ordinary function.
    Library,
    /// A program that runs one of the tests of the root modules.
    Tests,
}

type Bodies = SymbolRegister<Option<Box<checked::Body>>>;
type Values = FxHashMap<SymbolId, Box<checked::Body>>;

struct Builder<'m> {
    model: &'m Model,
    /// The bodies of globals, constants and field defaults, which are lowered inside other functions.
    values: &'m Values,
    goal: Goal,
    main: Option<SymbolId>,
    program: Program,
    /// The MIR register.
    instances: SymbolTable<Handle>,
    types: types::TypeCache,
    strings: FxHashMap<Box<[u8]>, StringId>,
    derived: FxHashMap<Derived, FunctionId>,
    protos: FxHashMap<SymbolId, dynamic::Tables>,
    /// Whether a type's zero value is all-zero bytes.
    zeroed: ByType<bool>,
    queue: Vec<(FunctionId, Job)>,
    /// Buffers that earlier functions have grown.
    spare_drafts: Vec<Draft>,
}

/// Where a declared function gets its body from.
enum Job {
    Source(Instance),
    Derived(Derived),
}

impl Builder<'_> {
    /// Declares what the user's modules define that is not generic, whether or not anything uses it.
    fn declare_items(&mut self, items: &[SymbolId]) {
        for &symbol in items {
            let data = &self.model.symbols[symbol];
            let module = &self.program[data.module];
            let is_root = module.is_root;
            match data.kind {
                _ if module.built_in => {}
                SymbolKind::Struct | SymbolKind::Enum if self.model.decl(symbol).generics.is_empty() => {
                    let ty = self.ty(data.ty);
                    if data.exported && is_root {
                        self.program.exported_types.push(ty);
                    }
                }
                SymbolKind::Function | SymbolKind::Method => self.declare_if_defined(symbol, is_root),
                _ => {}
            }
        }
    }

    fn lower_queue(&mut self, bodies: &mut Bodies) {
        // What a function asks for comes right after it, while the types that they share are in the cache.
        let mut stack = Vec::new();
        loop {
            stack.extend(self.queue.drain(..).rev());
            let Some((function, job)) = stack.pop() else { break };
            match job {
                Job::Derived(derived) => self.define(function, |lowering| lowering.derive(derived)),
                Job::Source(instance) => {
                    let body = bodies[instance.symbol].take().expect("what a program reaches is checked");
                    Lowering::of_instance(self, function, instance, &body);
                    if !self.model.signature(instance.symbol).generics.is_empty() {
                        bodies[instance.symbol] = Some(body);
                    }
                }
            }
        }
    }

    fn string(&mut self, bytes: &[u8]) -> StringId {
        if let Some(&known) = self.strings.get(bytes) {
            return known;
        }
        let id = self.program.strings.alloc(bytes.to_vec());
        self.strings.insert(bytes.into(), id);
        id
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
