//! The program as several translation units. They share a header that holds only the runtime, and each declares for
//! itself the types, functions and globals that it uses. So an edit changes only the units that it concerns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::TypeOrder;
use super::emitter::Emitter;
use super::files::{ALIGN_LOOPS, BANNER, filled};
use super::function::has_definition;
use super::names::{Contents, Item, parts};
use super::partition::{Unit, balanced, by_module};
use super::plan::Plan;
use crate::backend::runtime;
use crate::graph::reachable;
use crate::mir::{FunctionId, GlobalId, Program};
use crate::parallel;
use crate::source::Few;

const RUNTIME_HEADER: &str = "crow.runtime.hpp";

/// A definition, whose text is the same in whichever unit it stands.
#[derive(Default)]
pub struct Fragment {
    pub text: String,
    /// What must be declared above it.
    pub needs: Vec<Item>,
}

pub struct Fragments {
    functions: Vec<Fragment>,
    globals: Vec<Fragment>,
    pub entries: Fragment,
    /// The position of each item that has a name, among all those.
    ranks: FxHashMap<Item, usize>,
}

impl Fragments {
    fn new(program: &Program, plan: &Plan) -> Fragments {
        let emitter = || Emitter::new(program, plan);
        let mut entries = emitter();
        entries.entries();
        Fragments {
            functions: parallel::map(0..program.functions.len(), emitter, |emitter, index| {
                emitter.function_fragment(FunctionId::new(index))
            }),
            globals: parallel::map(0..program.globals.len(), emitter, |emitter, index| {
                emitter.global_fragment(GlobalId::new(index))
            }),
            entries: entries.take_fragment(),
            ranks: plan.names.contents.iter().flat_map(Contents::items).zip(0..).collect(),
        }
    }

    /// Those of `items` that have a name, in order.
    fn sorted(&self, items: impl IntoIterator<Item = Item>) -> Vec<Item> {
        let mut named: Vec<Item> = items.into_iter().filter(|item| self.ranks.contains_key(item)).collect();
        named.sort_by_cached_key(|item| self.ranks[item]);
        named
    }

    fn needs_of(&self, unit: &Unit) -> impl Iterator<Item = Item> {
        let own = unit.items.iter().filter_map(|&item| self.of(item));
        own.chain(unit.has_entries.then_some(&self.entries)).flat_map(|it| &it.needs).copied()
    }

    /// What some unit needs and does not define.
    pub fn shared_between(&self, program: &Program, units: &[Unit]) -> FxHashSet<Item> {
        let mut shared = called_by_destructors(program);
        for unit in units {
            let own = FxHashSet::from_iter(&unit.items);
            shared.extend(self.needs_of(unit).filter(|item| !own.contains(item)));
        }
        shared
    }

    pub fn of(&self, item: Item) -> Option<&Fragment> {
        match item {
            Item::Function(id) => Some(&self.functions[id.index()]),
            Item::Global(id) => Some(&self.globals[id.index()]),
            Item::Type(_) => None,
        }
    }
}

/// A destructor calls its dropper in whichever unit uses the type.
pub fn called_by_destructors(program: &Program) -> FxHashSet<Item> {
    program.types.iter().filter_map(|(ty, _)| program.dropper_of_destructor(ty).map(Item::Function)).collect()
}

/// Each file's name and text.
pub fn unit_files(program: &Program, plan: &Plan) -> Vec<(String, String)> {
    let fragments = Fragments::new(program, plan);
    let units = if plan.options.unoptimised { balanced } else { by_module }(program, plan, &fragments);
    let mut emitter = Emitter::new(program, plan);
    let cut = runtime::cut_with(runtime::public_names(program), plan.options.unoptimised);
    let (prologue, unit) = (emitter.prologue(&cut), plan.options.unit());
    let holes = [("BANNER", BANNER), ("PROLOGUE", &prologue), ("UNIT", &unit)];
    let header = filled(include_str!("../../../cpp-templates/shared.hpp"), &holes);
    let include = format!("#include \"{RUNTIME_HEADER}\"\n");
    let core = [BANNER, "#define CROW_DEFINES_RUNTIME\n", &include, &emitter.epilogue(&cut)].concat();
    let mut files = vec![(RUNTIME_HEADER.to_owned(), header), ("crow.runtime.cpp".to_owned(), core)];
    // The optimiser does better where it sees all calls, but a module's text then depends on who calls into it.
    let shared = (!plan.options.unoptimised).then(|| fragments.shared_between(program, &units));
    let write = |(): &mut (), unit: Unit| {
        let mut emitter = Emitter::new(program, plan);
        emitter.out = [BANNER, &include].concat();
        emitter.unit(&unit, &fragments, shared.as_ref());
        (unit.file, emitter.out)
    };
    files.extend(parallel::map(units, || (), write));
    let shims = emitter.use_definitions() + &emitter.shim_definitions();
    if !shims.is_empty() {
        let text = [BANNER, &include, &emitter.all_shim_prototypes(false), &shims].concat();
        files.push(("crow.foreign.cpp".to_owned(), text));
    }
    files
}

impl Emitter<'_> {
    fn function_fragment(&mut self, id: FunctionId) -> Fragment {
        let function = &self.program[id];
        if !has_definition(function) {
            return Fragment::default();
        }
        self.enter_function(id);
        self.restart();
        self.definition(id, &function.body);
        // A value's type need not be written anywhere.
        self.needs.extend(function.body.exprs.iter().map(|(_, node)| Item::Type(node.ty)));
        self.take_fragment()
    }

    fn global_fragment(&mut self, id: GlobalId) -> Fragment {
        self.enter(Some(self.program[id].module));
        self.restart();
        self.needs.push(Item::Global(id));
        self.define_global(id);
        self.take_fragment()
    }

    fn take_fragment(&mut self) -> Fragment {
        let (text, mut seen) = (self.out.clone(), FxHashSet::default());
        self.forget_text();
        Fragment { text, needs: self.needs.drain(..).filter(|&item| seen.insert(item)).collect() }
    }

    /// Where `shared` is given, all other functions are `static`.
    fn unit(&mut self, unit: &Unit, fragments: &Fragments, shared: Option<&FxHashSet<Item>>) {
        let needs = fragments.sorted(self.with_types(fragments.needs_of(unit)));
        let items = fragments.sorted(unit.items.iter().copied());
        let functions =
            items.iter().filter_map(|&item| if let Item::Function(id) = item { Some(id) } else { None });
        self.out +=
            &(self.shim_prototypes(functions.clone()) + &self.use_prototypes(functions.clone(), false));
        self.open_modules();
        let types = needs.iter().filter_map(|&item| if let Item::Type(ty) = item { Some(ty) } else { None });
        let order = TypeOrder::new(self.program, types.collect());
        order.declared.iter().for_each(|&ty| self.declare_type(ty));
        order.defined.iter().for_each(|&ty| self.define_type(ty));
        order.anchors.iter().for_each(|&ty| self.anchor(ty));
        self.blank_line();
        for item in needs {
            match item {
                Item::Function(id) => {
                    self.prototype(id, shared.is_some_and(|shared| !shared.contains(&item)))
                }
                Item::Global(id) => self.declare_global(id),
                Item::Type(_) => {}
            }
        }
        for &item in &items {
            if let Item::Global(id) = item {
                self.enter(Some(self.program[id].module));
                self.put(&fragments.globals[id.index()].text);
            }
        }
        self.enter(None);
        self.put(ALIGN_LOOPS[0]);
        for id in functions {
            if has_definition(&self.program[id]) {
                self.enter_function(id);
                self.put(&fragments.functions[id.index()].text);
            }
        }
        self.enter(None);
        self.put(ALIGN_LOOPS[1]);
        if unit.has_entries {
            self.put(&fragments.entries.text);
        }
        self.close_modules();
        if unit.has_entries {
            self.main_function();
        }
    }

    /// Each of the items once, with all the types that they lead to.
    fn with_types(&self, items: impl Iterator<Item = Item>) -> impl Iterator<Item = Item> {
        let types = |item| match item {
            Item::Type(ty) => parts(&self.program[ty].kind),
            Item::Global(id) => Few::from_elem(self.program[id].ty, 1),
            Item::Function(id) => {
                self.program[id].param_types().map(|(ty, _)| ty).chain([self.program[id].result]).collect()
            }
        };
        reachable(items, move |item| types(item).into_iter().map(Item::Type))
    }
}
