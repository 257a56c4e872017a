//! What the optimiser knows of callees, and what it reads off the call graph.

use std::ops::Range;

use super::effects::Effects;
use super::summary::{Note, Summary};
use crate::graph::propagate;
use crate::mir::*;
use crate::types::Linkage;

/// A [`Target`], by its node in the [`CallGraph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Callee(u32);

/// A parameter, by its number among those of all callees.
pub type Param = u32;

/// What a caller needs to know about each [`Callee`].
pub struct Callees {
    types: usize,
    /// Where the parameters of each callee start in `passings`, and then where the last ones end.
    starts: Vec<Param>,
    pub passings: Vec<Passing>,
    pub effects: Vec<Effects>,
}

impl Callee {
    pub fn code(ty: Ty) -> Callee {
        Callee(ty.index() as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Callees {
    pub fn new(program: &Program) -> Callees {
        let types = program.types.len();
        let mut callees = Callees { types, starts: vec![0], passings: Vec::new(), effects: Vec::new() };
        for (_, ty) in program.types.iter() {
            match &ty.kind {
                TypeKind::Code(signature) => callees.add(signature.params.iter().copied(), signature.foreign),
                _ => callees.add(std::iter::empty(), false),
            }
        }
        callees.add_functions(program);
        callees
    }

    /// Those that it does not have yet.
    pub fn add_functions(&mut self, program: &Program) {
        for id in (self.effects.len() - self.types..program.functions.len()).map(FunctionId::new) {
            let function = &program[id];
            // The library hands foreign code only pointers to what its own caller handed it.
            let is_foreign = matches!(
                function.linkage,
                Linkage::C { .. } | Linkage::Cpp { .. } | Linkage::Imported { .. }
            );
            let is_host = matches!(function.linkage, Linkage::Host { .. });
            self.add(function.param_types(), is_host || (is_foreign && !program[function.module].built_in));
        }
    }

    fn add(&mut self, params: impl Iterator<Item = (Ty, Passing)>, is_foreign: bool) {
        self.passings.extend(params.map(|(_, passing)| passing));
        self.starts.push(self.passings.len() as Param);
        self.effects.push(if is_foreign { Effects::FOREIGN } else { Effects::NONE });
    }

    #[inline]
    pub fn function(&self, id: FunctionId) -> Callee {
        Callee(Target::Function(id).node(self.types) as u32)
    }

    /// The callee and the arguments, if this is a call.
    #[inline]
    pub fn of_call<'b>(&self, body: &'b Body, expr: ExprId) -> Option<(Callee, &'b [ExprId])> {
        body.call(expr).map(|(target, args)| (Callee(target.node(self.types) as u32), args))
    }

    #[inline]
    pub fn params(&self, callee: Callee) -> Range<usize> {
        self.starts[callee.index()] as usize..self.starts[callee.index() + 1] as usize
    }

    /// How an argument is taken. A variadic function takes the rest by value.
    #[inline]
    pub fn passing(&self, callee: Callee, position: usize) -> Passing {
        self.params(callee).nth(position).map_or(Passing::Value, |param| self.passings[param])
    }
}

impl CallGraph {
    pub(super) fn of_summaries(program: &Program, summaries: &[Summary]) -> CallGraph {
        let references = summaries.iter().enumerate().flat_map(|(caller, summary)| {
            let own = summary.notes.iter().filter_map(|note| match *note {
                Note::Call(callee, _) => Some(Reference::Call(Target::Function(callee))),
                Note::CallCode(ty) => Some(Reference::Call(Target::Code(ty))),
                Note::Address(function, ty) => Some(Reference::Address(function, ty)),
                _ => None,
            });
            own.map(move |reference| (FunctionId::new(caller), reference))
        });
        CallGraph::new(program, references)
    }

    /// Sets `takes_site` on each function that blames its caller and can panic, itself or through what it calls.
    pub(super) fn pass_sites_on(&self, program: &mut Program, summaries: &[Summary]) {
        let mut takes_site = Vec::from_iter(summaries.iter().map(|summary| summary.needs_site));
        let callers = summaries.iter().enumerate().filter(|(_, summary)| summary.blames_caller);
        let edges = callers.flat_map(|(caller, _)| {
            self.callees(Target::Function(FunctionId::new(caller))).filter_map(move |callee| match callee {
                Target::Function(callee) => Some((callee.index(), caller, ())),
                Target::Code(_) => None,
            })
        });
        propagate(&mut takes_site, edges, |callee, (), caller| callee || caller);
        for id in (0..summaries.len()).filter(|&index| takes_site[index]).map(FunctionId::new) {
            program.functions[id].takes_site = true;
        }
    }

    /// Marks one function on each cycle of calls that might go on for ever, since C++ may assume that none does.
    pub(super) fn mark_recursion(&self, program: &mut Program, summaries: &[Summary]) {
        for &(caller, callee) in self.components.back_edges() {
            // One end may be a type of function values, but not both.
            let id = self.function(caller.min(callee)).or(self.function(caller.max(callee)));
            if let Some(id) = id.filter(|id| caller != callee || !summaries[id.index()].recursion_ends) {
                program.functions[id].may_recur_for_ever = true;
            }
        }
    }
}
