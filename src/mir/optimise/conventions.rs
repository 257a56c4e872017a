//! Settles, for the whole program at once, what each callee may do and how it takes its parameters.
//!
//! A parameter is lent unless the function has a use for a value of its own. That may depend on the functions that
//! it passes the value to, so each fact is first noted as an edge, and then spread along the edges until it rests.

use super::Context;
use super::effects::Effects;
use super::spread::{Edge, spread};
use super::survey::{Callee, Callees, Survey};
use super::timeline::{Access, Taker, Timeline, Use};
use crate::mir::place::{Path, Root};
use crate::mir::*;
use crate::types::Linkage;

/// How much good it does a local to own its value, rather than to refer to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    #[default]
    None,
    /// It hands all of the value on, which saves counting a share.
    Keeps,
    /// Some of its storage gets changed, which saves copying that.
    Changes,
}

/// The demand of each parameter of each callee, and then of the other locals of each function.
pub struct AllDemands {
    levels: Vec<Demand>,
    nodes: Nodes,
}

/// The demands of one function's locals, parameters aside.
#[derive(Clone, Copy)]
pub struct Demands<'a> {
    levels: &'a [Demand],
}

/// Numbers the parameters and locals of the program.
struct Nodes {
    /// By function, the number of its first local, and then the count of all.
    starts: Vec<usize>,
}

pub fn settle(program: &mut Program, survey: &mut Survey, timeline: &mut Timeline) -> AllDemands {
    let mut graph = Graph::new(program, survey);
    graph.note_functions(program, survey, timeline);
    graph.note_addresses(program, survey);
    let Graph { nodes, mut demands, mut escapes, mut effects, demand_edges, escape_edges } = graph;

    let calls = survey.calls.iter().map(|&(caller, callee)| (callee.index(), caller.index(), ())).collect();
    spread(&mut effects, calls, |callee, (), caller| caller.with(callee));
    spread(&mut escapes, escape_edges, |param, (), argument| param || argument);
    spread(
        &mut demands,
        demand_edges,
        |taker, least, source| if taker >= least { source.max(taker) } else { source },
    );
    survey.callees.effects = effects;

    for (id, function) in program.functions.iter_mut().filter(|(id, _)| survey.handles_storage[id.index()]) {
        for (local, about) in function.body.locals.iter_mut() {
            about.escapes |= escapes[nodes.local(id, local)];
        }
    }
    lend_parameters(program, &mut survey.callees, &demands);
    AllDemands { levels: demands, nodes }
}

impl AllDemands {
    pub fn of(&self, function: FunctionId) -> Demands<'_> {
        let starts = &self.nodes.starts[function.index()..];
        Demands { levels: &self.levels[starts[0]..starts[1]] }
    }
}

impl Demands<'_> {
    pub fn of(self, local: LocalId) -> Demand {
        self.levels.get(local.index()).copied().unwrap_or_default()
    }
}

impl Nodes {
    fn local(&self, function: FunctionId, local: LocalId) -> usize {
        self.starts[function.index()] + local.index()
    }
}

struct Graph {
    nodes: Nodes,
    demands: Vec<Demand>,
    /// A pointer to it may outlive the statement that made it.
    escapes: Vec<bool>,
    /// By callee.
    effects: Vec<Effects>,
    /// Each with the least demand that passes along it.
    demand_edges: Vec<Edge<Demand>>,
    escape_edges: Vec<Edge<()>>,
}

impl Graph {
    fn new(program: &Program, survey: &Survey) -> Graph {
        let mut starts = vec![survey.callees.passings.len()];
        for (id, function) in program.functions.iter() {
            let locals = if survey.handles_storage[id.index()] { function.body.locals.len() } else { 0 };
            starts.push(starts[id.index()] + locals);
        }
        let count = starts[program.functions.len()];
        Graph {
            nodes: Nodes { starts },
            demands: vec![Demand::None; count],
            escapes: vec![false; count],
            effects: survey.callees.effects.clone(),
            demand_edges: Vec::new(),
            escape_edges: Vec::new(),
        }
    }

    fn note_functions(&mut self, program: &Program, survey: &Survey, timeline: &mut Timeline) {
        let (context, callees) = (survey.context(&program.types, &program.globals), &survey.callees);
        for (id, function) in program.functions.iter() {
            if function.linkage != Linkage::Crow {
                self.demands[callees.params(Callee::function(id))].fill(Demand::Changes);
            }
            if survey.handles_storage[id.index()] {
                timeline.list_accesses(&context, &function.body, function.param_count as usize);
                timeline
                    .accesses
                    .iter()
                    .for_each(|access| self.note_access(&context, id, &function.body, access));
                self.note_summary(program, callees, id, timeline.own_effects);
            }
        }
    }

    /// Ties what is known inside a function to what its callers see.
    fn note_summary(&mut self, program: &Program, callees: &Callees, id: FunctionId, own: Effects) {
        let function = &program[id];
        // The library's pointers reach only what it was handed, and it keeps none but those that it returns.
        let is_trusted = program[function.module].built_in;
        let keeps_pointers = !is_trusted || matches!(program[function.result].kind, TypeKind::Pointer(_));
        self.effects[id.index()] = if is_trusted { own.without_pointers() } else { own };
        for (local, about) in function.body.locals.iter().filter(|(_, about)| about.escapes) {
            self.escapes[self.nodes.local(id, local)] = true;
            if about.passing == Passing::Value {
                self.demands[self.nodes.local(id, local)] = Demand::Changes;
            }
        }
        for (local, param) in function.params().zip(callees.params(Callee::function(id))) {
            let inside = self.nodes.local(id, local);
            self.demand_edges.push((inside, param, Demand::Keeps));
            if keeps_pointers {
                self.escape_edges.push((inside, param, ()));
            }
        }
    }

    fn note_access(&mut self, context: &Context, function: FunctionId, body: &Body, access: &Access) {
        let (Root::Local(local), Some(expr)) = (access.place.root, access.expr) else { return };
        let (node, path) = (self.nodes.local(function, local), access.place.path);
        let mut demand = |level: Demand| self.demands[node] = self.demands[node].max(level);
        match access.kind {
            Use::Assign if path.is_exact() => demand(Demand::Keeps),
            Use::Assign | Use::Change(_) | Use::Move(_) => demand(Demand::Changes),
            Use::Pin => self.escapes[node] = true,
            Use::Take(taker) if path.is_exact() && !access.aliased && context.owns(body[expr].ty) => {
                // Taking a whole struct to hand on one field would count a share of every other field.
                let is_whole =
                    path == Path::WHOLE || matches!(context.types[body[local].ty].kind, TypeKind::Enum(..));
                let least = if is_whole { Demand::Keeps } else { Demand::Changes };
                match taker {
                    Taker::Keeper if is_whole => demand(Demand::Keeps),
                    Taker::Changer => demand(Demand::Changes),
                    Taker::Nobody | Taker::Keeper => {}
                    Taker::Local(other) => {
                        self.demand_edges.push((self.nodes.local(function, other), node, least))
                    }
                    Taker::Param(param) => self.demand_edges.push((param as usize, node, least)),
                }
            }
            _ => {}
        }
        if let Use::Lend(Some(param)) | Use::Change(Some(param)) | Use::Take(Taker::Param(param)) =
            access.kind
        {
            self.escape_edges.push((param as usize, node, ()));
        }
    }

    /// All functions of one `Code` type take their parameters alike.
    fn note_addresses(&mut self, program: &Program, survey: &Survey) {
        let callees = &survey.callees;
        for (ty, def) in program.types.iter() {
            if matches!(&def.kind, TypeKind::Code(signature) if signature.foreign) {
                self.demands[callees.params(callees.code(ty))].fill(Demand::Changes);
            }
        }
        for &(function, ty) in &survey.addresses {
            for (own, shared) in
                callees.params(Callee::function(function)).zip(callees.params(callees.code(ty)))
            {
                self.demand_edges.extend([(own, shared, Demand::Keeps), (shared, own, Demand::Keeps)]);
                self.escape_edges.push((own, shared, ()));
            }
        }
    }
}

fn lend_parameters(program: &mut Program, callees: &mut Callees, demands: &[Demand]) {
    let worth_lending: Vec<bool> = program.types.iter().map(|(_, ty)| ty.is_worth_lending()).collect();
    let mut lent = Vec::new();
    let mut settle = |param: usize, ty: Ty, passing: &mut Passing| {
        let lends = *passing == Passing::Value && worth_lending[ty.index()] && demands[param] == Demand::None;
        if lends {
            *passing = Passing::Lent;
            lent.push(param);
        }
        lends
    };
    for (id, function) in program.functions.iter_mut() {
        for (local, param) in function.params().zip(callees.params(Callee::function(id))) {
            let local = &mut function.body.locals[local];
            local.changed &= !settle(param, local.ty, &mut local.passing);
        }
    }
    for (id, def) in program.types.iter_mut() {
        if let TypeKind::Code(signature) = &mut def.kind {
            for ((ty, passing), param) in signature.params.iter_mut().zip(callees.params(callees.code(id))) {
                settle(param, *ty, passing);
            }
        }
    }
    lent.into_iter().for_each(|param| callees.passings[param] = Passing::Lent);
}
