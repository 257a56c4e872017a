//! Settles how each callee takes its parameters, and which variables a pointer may reach.
//!
//! A parameter is lent unless the function has a use for a value of its own. That may depend on the functions that
//! it passes the value to, so each need is propagated from parameters to arguments until nothing changes.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::calls::{Callee, Param};
use super::facts::Facts;
use super::summary::{Note, Summary};
use crate::graph::propagate;
use crate::mir::place::{Path, Root};
use crate::mir::*;
use crate::types::Linkage;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Need {
    pub demand: Demand,
    pub escape: Escape,
    /// Of a parameter, those that the function or its callees may read or change.
    pub fields: Fields,
}

/// A bit for each of the first fields of a struct.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Fields(u16);

impl Fields {
    pub const ALL: Fields = Fields(u16::MAX);

    /// With the one that a path goes through.
    pub fn with(self, path: Path) -> Fields {
        path.first_step()
            .and_then(|field| 1_u16.checked_shl(field))
            .map_or(Fields::ALL, |bit| Fields(self.0 | bit))
    }

    /// Whether one of them may overlap `other`, if they are of the struct at `whole`.
    pub fn overlap(self, whole: Path, other: Path) -> bool {
        self == Fields::ALL
            || (0..u16::BITS).any(|field| self.0 >> field & 1 != 0 && whole.part(field).overlaps(other))
    }
}

/// How much good it does a local to own its value, rather than to refer to it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    #[default]
    None,
    /// It hands all of the value on, which saves counting a share.
    Keeps,
    /// Some of its storage gets changed, which saves copying that.
    Changes,
}

/// How far a pointer to a variable may get.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Escape {
    #[default]
    None,
    /// It stays in this call of a library function.
    Inside,
    /// A library function returns it.
    Returned,
    Kept,
}

/// What passes from a parameter or local to the variable that it is given.
#[derive(Clone, Copy, Default)]
struct Flow {
    /// Its demand, if it is at least this.
    least: Option<Demand>,
    /// What becomes of `Escape::Returned`. If that is `None`, no escape passes.
    returned: Escape,
    /// It is given all of the variable, so the two have the same fields.
    is_whole: bool,
}

/// The need of each parameter of each callee, then of each global, and then of the other locals of each function.
#[derive(Default)]
pub struct Needs {
    all: Vec<Need>,
    /// By function, where those other locals start.
    starts: Vec<u32>,
}

impl Need {
    fn with(self, other: Need) -> Need {
        let fields = Fields(self.fields.0 | other.fields.0);
        Need { demand: self.demand.max(other.demand), escape: self.escape.max(other.escape), fields }
    }

    fn through(self, Flow { least, returned, is_whole }: Flow) -> Need {
        let escape = match self.escape {
            Escape::Kept if returned != Escape::None => Escape::Kept,
            Escape::Returned => returned,
            _ => Escape::None,
        };
        let passes = least.is_some_and(|least| self.demand >= least);
        let fields = if is_whole { self.fields } else { Fields::default() };
        Need { demand: if passes { self.demand } else { Demand::None }, escape, fields }
    }
}

impl Needs {
    pub fn of_param(&self, param: Param) -> Need {
        self.all[param as usize]
    }

    fn position(&self, function: FunctionId, params: &Range<usize>, local: LocalId) -> usize {
        match local.index().checked_sub(params.len()) {
            Some(other) => self.starts[function.index()] as usize + other,
            None => params.start + local.index(),
        }
    }
}

impl Facts {
    /// Of a local that the builder made.
    pub(super) fn need(&self, function: FunctionId, local: LocalId) -> Need {
        let position =
            self.needs.position(function, &self.callees.params(self.callees.function(function)), local);
        let is_known = position < self.needs.starts[function.index() + 1] as usize;
        if is_known { self.needs.all[position] } else { Need::default() }
    }

    pub(super) fn settle_conventions(
        &mut self,
        program: &mut Program,
        summaries: &[Summary],
        addresses: &[(FunctionId, Ty)],
    ) {
        let (callees, first_global) = (&self.callees, self.callees.passings.len());
        let mut needs = Needs { all: Vec::new(), starts: vec![(first_global + self.globals.len()) as u32] };
        for (index, summary) in summaries.iter().enumerate() {
            needs.starts.push(needs.starts[index] + summary.locals);
        }
        let mut all = vec![Need::default(); needs.starts[summaries.len()] as usize];
        let mut flows = Vec::new();
        for ((id, function), summary) in program.functions.iter().zip(summaries) {
            let params = callees.params(callees.function(id));
            let position = |root| match root {
                Root::Local(local) => needs.position(id, &params, local),
                Root::Global(global) => first_global + global.index(),
                Root::Pointer | Root::Temporary => unreachable!("only variables are noted"),
            };
            let returned = if summary.hides_pointers { Escape::Inside } else { Escape::Returned };
            let mut flow = |from: usize, to: Root, flow| flows.push((from as u32, position(to) as u32, flow));
            for note in &summary.notes {
                match *note {
                    Note::Needs(root, need) => all[position(root)] = all[position(root)].with(need),
                    Note::Passes { root, param, least, is_whole } => {
                        flow(param as usize, root, Flow { least, returned, is_whole })
                    }
                    Note::Feeds(source, taker, least) => {
                        let only_demand = Flow { least: Some(least), ..Flow::default() };
                        flow(position(Root::Local(taker)), Root::Local(source), only_demand)
                    }
                    Note::Hinders(callee, param, global) => {
                        let changes = callees.effects[callee.index()].changes;
                        if global
                            .is_none_or(|global| self.sets.has(changes, self.globals[global.index()].key))
                        {
                            let demand = &mut all[param as usize].demand;
                            *demand = Demand::Keeps.max(*demand);
                        }
                    }
                    _ => {}
                }
            }
            if !summary.work.handles_storage {
                all[params.clone()].iter_mut().for_each(|need| need.fields = Fields::ALL);
            }
            if !matches!(function.linkage, Linkage::Crow | Linkage::Host { .. }) {
                all[params].iter_mut().for_each(|need| need.demand = Demand::Changes);
            }
        }
        for (ty, def) in program.types.iter() {
            if let TypeKind::Code(signature) = &def.kind {
                let demand = if signature.foreign { Demand::Changes } else { Demand::None };
                let least = Need { demand, fields: Fields::ALL, ..Need::default() };
                all[callees.params(Callee::code(ty))].iter_mut().for_each(|need| *need = need.with(least));
            }
        }
        // All functions of one `Code` type take their parameters alike.
        for &(function, ty) in addresses {
            for (own, shared) in
                callees.params(callees.function(function)).zip(callees.params(Callee::code(ty)))
            {
                let flow = |returned| Flow { least: Some(Demand::Keeps), returned, is_whole: false };
                let (own, shared) = (own as u32, shared as u32);
                flows.extend([(own, shared, flow(Escape::Returned)), (shared, own, flow(Escape::None))]);
            }
        }
        let edges = flows.iter().map(|&(from, to, flow)| (from as usize, to as usize, flow));
        propagate(&mut all, edges, |taker, flow, source| source.with(taker.through(flow)));

        for (global, need) in self.globals.iter_mut().zip(&all[first_global..]) {
            global.escapes |= need.escape != Escape::None;
        }
        self.needs = Needs { all, ..needs };
        self.lend_parameters(program);
        self.lend_pairs_in_recursion(program, summaries, addresses);
    }

    /// g++ stores the two registers of such a struct and loads them as one vector, which stalls in every call.
    fn lend_pairs_in_recursion(
        &mut self,
        program: &mut Program,
        summaries: &[Summary],
        addresses: &[(FunctionId, Ty)],
    ) {
        let addressed = FxHashSet::from_iter(addresses.iter().map(|&(function, _)| function));
        for ((id, function), summary) in program.functions.iter_mut().zip(summaries) {
            let is_ours =
                function.linkage == Linkage::Crow && !function.exported && function.overload.is_none();
            if !(summary.calls_itself && summary.work.handles_storage && is_ours) || addressed.contains(&id) {
                continue;
            }
            for (local, param) in function.params().zip(self.callees.params(self.callees.function(id))) {
                let local = &mut function.body.locals[local];
                let ty = &program.types[local.ty];
                let is_pair =
                    ty.size == 16 && !ty.owns && !ty.is_resource && matches!(ty.kind, TypeKind::Struct(..));
                if is_pair && local.passing == Passing::Value && !local.changed && !local.escapes {
                    (local.passing, self.callees.passings[param]) = (Passing::Lent, Passing::Lent);
                }
            }
        }
    }

    fn lend_parameters(&mut self, program: &mut Program) {
        // Whether a function takes a resource is part of its meaning.
        let worth_lending =
            Vec::from_iter(program.types.iter().map(|(_, ty)| ty.is_worth_lending() && !ty.is_resource));
        let Facts { callees, needs, .. } = self;
        let settle = |param: usize, ty: Ty, passing: &mut Passing| {
            if *passing == Passing::Value
                && worth_lending[ty.index()]
                && needs.all[param].demand == Demand::None
            {
                *passing = Passing::Lent;
            }
            *passing
        };
        for (id, function) in program.functions.iter_mut() {
            for (local, param) in function.params().zip(callees.params(callees.function(id))) {
                let local = &mut function.body.locals[local];
                callees.passings[param] = settle(param, local.ty, &mut local.passing);
                local.changed &= local.passing != Passing::Lent;
                local.escapes |= needs.all[param].escape != Escape::None;
            }
        }
        for (id, def) in program.types.iter_mut() {
            if let TypeKind::Code(signature) = &mut def.kind {
                for ((ty, passing), param) in
                    signature.params.iter_mut().zip(callees.params(Callee::code(id)))
                {
                    callees.passings[param] = settle(param, *ty, passing);
                }
            }
        }
    }
}
