//! Calls a function value directly where its code is known, so that the back end can inline it.
//!
//! A function that calls one of its parameters, or hands it to one that does, gets a clone for each function that
//! it is given: `xs.sort_by(func(a, b) { … })` gets a sort of its own, as it would from a C++ template.

use rustc_hash::FxHashMap;

use super::Context;
use super::timeline::{Timeline, Use};
use crate::mir::*;
use crate::source::Few;
use crate::types::Linkage;

/// Larger functions are not cloned, and all clones together add at most this many times as much.
const MOST_NODES: usize = 1500;
const MOST_CLONES_OF_THAT_SIZE: usize = 20;
const MOST_CALLED_PARTS: usize = 4;
/// How many fields deep the code may lie in a parameter, and how many locals it may pass through.
const DEEPEST: usize = 8;

/// A parameter, and the fields that lead from it to some code, last first.
type Part = (LocalId, Few<u32>);

/// The code, if it is known, for each part that a function calls.
type Binding = Few<Option<FunctionId>>;

enum Origin {
    Known(FunctionId),
    Given(Part),
}

/// What a local holds all its life.
#[derive(Clone, Copy)]
enum Holds {
    Varies,
    Argument,
    Value(ExprId),
}

/// Of a function that has to do with function values.
struct Summary {
    locals: Vec<Holds>,
    calls: Few<ExprId>,
    callees: Few<FunctionId>,
    called_parts: Vec<Part>,
}

/// Gives the functions that have been cloned, which may now be unused.
pub fn specialise(program: &mut Program, mut summaries: Summaries) -> Vec<FunctionId> {
    summaries.find_called_parts(program);
    let mut pending: Vec<_> = summaries.0.keys().map(|&id| (id, id, Binding::new())).collect();
    pending.sort_unstable_by(|a, b| b.cmp(a));
    let budget = MOST_NODES * MOST_CLONES_OF_THAT_SIZE;
    let mut cloner =
        Cloner { program, summaries: &summaries.0, clones: FxHashMap::default(), pending, budget };
    while let Some((function, original, binding)) = cloner.pending.pop() {
        cloner.bind(function, &summaries.0[&original], &binding);
    }
    cloner.clones.into_keys().map(|(original, _)| original).collect()
}

#[derive(Default)]
pub struct Summaries(FxHashMap<FunctionId, Summary>);

impl Summaries {
    /// Takes note of a finished function.
    pub fn note(&mut self, context: &Context, id: FunctionId, body: &Body, timeline: &Timeline) {
        if !timeline.calls.is_empty()
            && body.exprs.iter().any(|(_, expr)| context.holdings.may_hold_code(expr.ty))
        {
            let locals = body.locals.iter().map(|(local, _)| holds(body, timeline, local)).collect();
            let calls = timeline.calls.iter().map(|&(_, call)| call).collect();
            let direct = |&(_, call): &(_, ExprId)| match body[call].kind {
                ExprKind::Call { callee, .. } => Some(callee),
                _ => None,
            };
            let mut callees: Few<FunctionId> = timeline.calls.iter().filter_map(direct).collect();
            callees.sort_unstable();
            callees.dedup();
            self.0.insert(id, Summary { locals, calls, callees, called_parts: Vec::new() });
        }
    }

    fn find_called_parts(&mut self, program: &Program) {
        let summaries = &mut self.0;
        let mut pending: Vec<FunctionId> =
            summaries.keys().copied().filter(|&id| is_clonable(&program[id])).collect();
        pending.sort_unstable();
        let mut callers: FxHashMap<FunctionId, Vec<FunctionId>> = FxHashMap::default();
        for &id in &pending {
            for &callee in &summaries[&id].callees {
                callers.entry(callee).or_default().push(id);
            }
        }
        while let Some(id) = pending.pop() {
            let found = new_called_parts(&program[id].body, &summaries[&id], summaries);
            if let Some(summary) = summaries.get_mut(&id).filter(|_| !found.is_empty()) {
                summary.called_parts.extend(found);
                pending.extend(callers.get(&id).into_iter().flatten());
            }
        }
    }
}

fn is_clonable(function: &Function) -> bool {
    function.linkage == Linkage::Crow && function.body.exprs.len() <= MOST_NODES
}

fn holds(body: &Body, timeline: &Timeline, local: LocalId) -> Holds {
    // What has been moved from or emptied is not read again.
    let is_emptying =
        |point| timeline.point(point).value.is_some_and(|value| matches!(body[value].kind, ExprKind::Zero));
    let is_replaced = timeline.accesses_of(local).any(|access| match access.kind {
        Use::Assign => !is_emptying(access.point),
        kind => matches!(kind, Use::Change(_)),
    });
    match timeline.point(timeline.locals[local.index()].declared).value {
        _ if is_replaced || body[local].escapes || body[local].passing == Passing::Place => Holds::Varies,
        Some(value) => Holds::Value(value),
        None => Holds::Argument,
    }
}

fn new_called_parts(body: &Body, summary: &Summary, all: &FxHashMap<FunctionId, Summary>) -> Vec<Part> {
    let mut found = Vec::new();
    for origin in summary.calls.iter().flat_map(|&call| summary.origins(body, call, all)) {
        if let Some(Origin::Given(part)) = origin
            && summary.called_parts.len() + found.len() < MOST_CALLED_PARTS
            && !summary.called_parts.contains(&part)
            && !found.contains(&part)
        {
            found.push(part);
        }
    }
    found
}

impl Summary {
    /// Where the code comes from: of a call through a value, or for each part that a direct callee calls.
    fn origins(
        &self,
        body: &Body,
        call: ExprId,
        all: &FxHashMap<FunctionId, Summary>,
    ) -> Few<Option<Origin>> {
        match body[call].kind {
            ExprKind::CallCode { code, .. } => [self.origin(body, code, Few::new())].into_iter().collect(),
            ExprKind::Call { callee, args } => {
                let parts = all.get(&callee).into_iter().flat_map(|callee| &callee.called_parts);
                parts
                    .map(|(param, fields)| self.origin(body, body[args][param.index()], fields.clone()))
                    .collect()
            }
            _ => Few::new(),
        }
    }

    fn origin(&self, body: &Body, mut expr: ExprId, mut fields: Few<u32>) -> Option<Origin> {
        let mut locals = 0;
        while fields.len() <= DEEPEST && locals <= DEEPEST {
            expr = match body[expr].kind {
                ExprKind::Function(function) => return Some(Origin::Known(function)),
                ExprKind::Copy(place) | ExprKind::Move(place) => place,
                ExprKind::Aggregate(parts) => body[parts][fields.pop()? as usize],
                ExprKind::Field { base, index } => {
                    fields.push(index);
                    base
                }
                ExprKind::Local(local) => match self.locals[local.index()] {
                    Holds::Varies => return None,
                    Holds::Argument => return Some(Origin::Given((local, fields))),
                    Holds::Value(value) => {
                        locals += 1;
                        value
                    }
                },
                _ => return None,
            };
        }
        None
    }
}

struct Cloner<'a> {
    program: &'a mut Program,
    summaries: &'a FxHashMap<FunctionId, Summary>,
    clones: FxHashMap<(FunctionId, Binding), FunctionId>,
    /// Each function to rewrite, with the one that it is a clone of.
    pending: Vec<(FunctionId, FunctionId, Binding)>,
    /// How many more nodes may be cloned.
    budget: usize,
}

impl Cloner<'_> {
    fn bind(&mut self, function: FunctionId, summary: &Summary, binding: &Binding) {
        let resolve = |origin: Option<Origin>| match origin? {
            Origin::Known(function) => Some(function),
            Origin::Given(part) => {
                *binding.get(summary.called_parts.iter().position(|called| *called == part)?)?
            }
        };
        for &call in &summary.calls {
            let body = &self.program[function].body;
            let known: Binding =
                summary.origins(body, call, self.summaries).into_iter().map(resolve).collect();
            let direct = match (body[call].kind, known.iter().flatten().next()) {
                (ExprKind::CallCode { code, args }, Some(&callee)) if is_only_read(body, code) => {
                    ExprKind::Call { callee, args }
                }
                (ExprKind::Call { callee, args }, Some(_)) => {
                    ExprKind::Call { callee: self.clone_for(callee, known), args }
                }
                _ => continue,
            };
            self.program.functions[function].body.set(call, direct);
        }
    }

    fn clone_for(&mut self, original: FunctionId, binding: Binding) -> FunctionId {
        let key = (original, binding);
        if let Some(&clone) = self.clones.get(&key) {
            return clone;
        }
        let Some(left) = self.budget.checked_sub(self.program[original].body.exprs.len()) else {
            return original;
        };
        self.budget = left;
        let clone = Function { exported: false, generated: true, ..self.program[original].clone() };
        let clone = self.program.functions.alloc(clone);
        self.pending.push((clone, original, key.1.clone()));
        self.clones.insert(key, clone);
        clone
    }
}

/// Whether leaving out the operand leaves out no effect.
fn is_only_read(body: &Body, code: ExprId) -> bool {
    body.named_local(code).is_some()
}
