//! Calls a function value directly where its code is known, so that the back end can inline it.
//!
//! A function that calls one of its parameters, or hands it to one that does, gets a clone for each function that
//! it is given: `xs.sort_by(func(a, b) { … })` gets a sort of its own, as it would from a C++ template. The clones
//! are planned from the summaries. If nothing needs a function as it was, it becomes its own first clone.

use rustc_hash::FxHashMap;

use super::Context;
use super::summary::{Note, Summary};
use super::timeline::Timeline;
use crate::mir::*;
use crate::source::Few;
use crate::types::Linkage;

/// Larger functions are not cloned.
const MOST_NODES: usize = 1500;
/// All clones together have at most this many nodes, and half as many again as the program.
const BASE_BUDGET: usize = 20 * MOST_NODES;
const MOST_CALLED_PARTS: usize = 4;
/// How many fields deep the code may lie in a parameter.
const DEEPEST: usize = 8;
/// How many nodes are followed to find the code in one argument.
const MOST_STEPS: usize = 64;

/// A parameter by its position, and the fields that lead from it to some code, or to what holds some.
type Part = (usize, Few<u32>);

/// The code, if it is known, for each part that a function calls.
type Binding = Few<Option<FunctionId>>;

#[derive(Clone)]
enum Origin {
    Known(FunctionId),
    Given(Part),
}

/// Where a call gets a function value from.
pub struct Supply {
    call: ExprId,
    /// Without one, the value is what is called.
    callee: Option<FunctionId>,
    part: Part,
    origin: Origin,
}

/// Those of one call stand together.
pub fn list_supplies(context: &Context, body: &Body, timeline: &mut Timeline) -> Box<[Supply]> {
    let may_hold_code = |&expr: &ExprId| {
        let ty = body[expr].ty;
        matches!(context.types[ty].kind, TypeKind::Struct(..)) && context.may_hold(ty, TypeDef::ERASED)
            || matches!(context.types[ty].kind, TypeKind::Code(_))
    };
    let mut supplies = Vec::new();
    for index in 0..timeline.calls.len() {
        let call = timeline.calls[index].1;
        let (callee, operands) = match &body[call].kind {
            &ExprKind::Call { callee, args } => (Some(callee), &body[args]),
            // A direct call leaves this operand out, so it must have no effect.
            ExprKind::CallCode { code, .. } if body.named_local(*code).is_some() => {
                (None, std::slice::from_ref(code))
            }
            _ => continue,
        };
        for (position, &operand) in operands.iter().enumerate().filter(|(_, operand)| may_hold_code(operand))
        {
            timeline.index();
            // Each node to follow, with the fields that lead to it, and those that are to be taken of it.
            let mut pending = Few::from_elem((operand, Few::new(), Few::new()), 1);
            for _ in 0..MOST_STEPS {
                let Some((expr, outer, mut inner)) = pending.pop() else { break };
                let mut found = |origin| {
                    supplies.push(Supply { call, callee, part: (position, outer.clone()), origin });
                    None
                };
                let next = match body[expr].kind {
                    ExprKind::Function(function) => found(Origin::Known(function)),
                    ExprKind::Copy(place) | ExprKind::Move(place) => Some(place),
                    ExprKind::Field { base, index } => {
                        inner.insert(0, index);
                        Some(base)
                    }
                    ExprKind::Aggregate(parts) if inner.is_empty() => {
                        let holders = (0..).zip(&body[parts]).filter(|(_, part)| may_hold_code(part));
                        pending.extend(
                            holders.map(|(index, &part)| (part, joined(&outer, &[index]), Few::new())),
                        );
                        None
                    }
                    ExprKind::Aggregate(parts) => Some(body[parts][inner.remove(0) as usize]),
                    ExprKind::Local(local) if timeline.is_constant(body, local) => timeline
                        .initial_value(local)
                        .or_else(|| found(Origin::Given((local.index(), inner.clone())))),
                    _ => None,
                };
                pending.extend(next.map(|next| (next, outer, inner)));
            }
        }
    }
    supplies.into()
}

fn joined(outer: &[u32], inner: &[u32]) -> Few<u32> {
    outer.iter().chain(inner).copied().collect()
}

/// Tells of each function whether it is new or has changed.
pub fn specialise(program: &mut Program, summaries: &[Summary]) -> Vec<bool> {
    let nodes: usize = summaries.iter().map(|summary| summary.nodes as usize).sum();
    let mut plan = Plan {
        summaries,
        called_parts: FxHashMap::default(),
        is_needed: vec![false; summaries.len()],
        instances: Vec::new(),
        clones: FxHashMap::default(),
        budget: BASE_BUDGET + nodes / 2,
    };
    plan.find_called_parts(program);
    plan.bind_calls(program);

    let mut is_taken = plan.is_needed;
    let mut place = |Instance { original, binding, .. }: &Instance| {
        if binding.is_empty() || !std::mem::replace(&mut is_taken[original.index()], true) {
            return *original;
        }
        program.functions.alloc(Function { exported: false, generated: true, ..program[*original].clone() })
    };
    let ids: Vec<FunctionId> = plan.instances.iter().map(&mut place).collect();
    let mut is_rewritten = vec![false; summaries.len()];
    is_rewritten.resize(program.functions.len(), true);
    for (instance, &id) in plan.instances.iter().zip(&ids) {
        for &(call, target) in &instance.bound_calls {
            let callee = match target {
                Target::Function(function) => function,
                Target::Clone(index) => ids[index],
            };
            let kind = &mut program.functions[id].body.exprs[call].kind;
            if let ExprKind::Call { args, .. } | ExprKind::CallCode { args, .. } = *kind {
                (*kind, is_rewritten[id.index()]) = (ExprKind::Call { callee, args }, true);
            }
        }
    }
    is_rewritten
}

struct Plan<'a> {
    summaries: &'a [Summary],
    called_parts: FxHashMap<FunctionId, Vec<Part>>,
    /// By function: something uses it without a binding.
    is_needed: Vec<bool>,
    instances: Vec<Instance>,
    clones: FxHashMap<(FunctionId, Binding), usize>,
    /// How many more nodes may be cloned.
    budget: usize,
}

/// A clone, or without a binding the function as it was.
struct Instance {
    original: FunctionId,
    binding: Binding,
    bound_calls: Vec<(ExprId, Target)>,
}

#[derive(Clone, Copy)]
enum Target {
    Function(FunctionId),
    Clone(usize),
}

impl Plan<'_> {
    /// Where the code comes from: of a call through a value, or for each part that a direct callee calls.
    fn origins(&self, call: &[Supply]) -> Few<Option<Origin>> {
        let Some(callee) = call[0].callee else { return Few::from_elem(Some(call[0].origin.clone()), 1) };
        let origin = |(position, fields): &Part| {
            let supply = call
                .iter()
                .find(|supply| supply.part.0 == *position && fields.starts_with(&supply.part.1))?;
            Some(match &supply.origin {
                Origin::Given((param, outer)) => {
                    Origin::Given((*param, joined(outer, &fields[supply.part.1.len()..])))
                }
                known => known.clone(),
            })
        };
        self.called_parts.get(&callee).into_iter().flatten().map(origin).collect()
    }

    fn find_called_parts(&mut self, program: &Program) {
        let is_clonable = |&id: &FunctionId| {
            let summary = &self.summaries[id.index()];
            !summary.supplies.is_empty()
                && summary.nodes as usize <= MOST_NODES
                && program[id].linkage == Linkage::Crow
        };
        let mut pending = Vec::from_iter((0..self.summaries.len()).map(FunctionId::new).filter(is_clonable));
        let mut callers: FxHashMap<FunctionId, Few<FunctionId>> = FxHashMap::default();
        for &id in &pending {
            calls_of(self.summaries, id)
                .filter_map(|call| call[0].callee)
                .for_each(|callee| callers.entry(callee).or_default().push(id));
        }
        while let Some(id) = pending.pop() {
            for call in calls_of(self.summaries, id) {
                for origin in self.origins(call) {
                    let Some(Origin::Given(part)) = origin else { continue };
                    let parts = self.called_parts.entry(id).or_default();
                    if parts.len() < MOST_CALLED_PARTS && part.1.len() <= DEEPEST && !parts.contains(&part) {
                        parts.push(part);
                        pending.extend(callers.get(&id).into_iter().flatten().copied());
                    }
                }
            }
        }
    }

    /// Goes from the functions that are needed in any case to all the instances that those reach.
    fn bind_calls(&mut self, program: &Program) {
        let summaries = self.summaries;
        for (id, function) in program.functions.iter() {
            if !function.generated || function.exported || !self.called_parts.contains_key(&id) {
                self.need(id);
            }
        }
        program.addresses_in_globals().into_iter().for_each(|(id, _)| self.need(id));
        let mut next = 0;
        while let Some(Instance { original, binding, .. }) = self.instances.get(next) {
            let (original, binding) = (*original, binding.clone());
            let bound = |call| self.bind(original, &binding, call);
            let mut bound_calls = Vec::from_iter(calls_of(summaries, original).filter_map(bound));
            bound_calls.sort_unstable_by_key(|bound| bound.0);
            for note in &summaries[original.index()].notes {
                match *note {
                    Note::Call(_, call)
                        if bound_calls.binary_search_by_key(&call, |bound| bound.0).is_ok() => {}
                    Note::Call(id, _) | Note::Address(id, _) => self.need(id),
                    _ => {}
                }
            }
            self.instances[next].bound_calls = bound_calls;
            next += 1;
        }
    }

    fn need(&mut self, original: FunctionId) {
        if !std::mem::replace(&mut self.is_needed[original.index()], true) {
            self.instances.push(Instance { original, binding: Binding::new(), bound_calls: Vec::new() });
        }
    }

    fn bind(&mut self, caller: FunctionId, binding: &Binding, call: &[Supply]) -> Option<(ExprId, Target)> {
        let resolve = |origin: Option<Origin>| match origin? {
            Origin::Known(function) => Some(function),
            Origin::Given(part) => {
                *binding.get(self.called_parts.get(&caller)?.iter().position(|called| *called == part)?)?
            }
        };
        let known: Binding = self.origins(call).into_iter().map(resolve).collect();
        let first = known.iter().find_map(|code| *code)?;
        let Some(original) = call[0].callee else { return Some((call[0].call, Target::Function(first))) };
        let key = (original, known);
        if !self.clones.contains_key(&key) {
            self.budget = self.budget.checked_sub(self.summaries[original.index()].nodes as usize)?;
            self.clones.insert(key.clone(), self.instances.len());
            self.instances.push(Instance { original, binding: key.1.clone(), bound_calls: Vec::new() });
        }
        Some((call[0].call, Target::Clone(self.clones[&key])))
    }
}

fn calls_of(summaries: &[Summary], id: FunctionId) -> impl Iterator<Item = &[Supply]> {
    summaries[id.index()].supplies.chunk_by(|a, b| a.call == b.call)
}
