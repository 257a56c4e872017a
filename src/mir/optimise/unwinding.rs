//! Finds the functions of a library whose `&` parameters something may look at after a panic.
//!
//! The others are only ever lent locals that the unwinding drops, so they may leave a part empty for a while.

use super::conventions::Escape;
use super::facts::Facts;
use super::summary::{Note, Summary};
use crate::graph::propagate;
use crate::mir::place::Root;
use crate::mir::*;
use crate::types::Linkage;

impl Facts {
    /// By function.
    pub(super) fn loans_seen_after_panics(&self, program: &Program, summaries: &[Summary]) -> Vec<bool> {
        if !self.unwinds {
            return vec![false; summaries.len()];
        }
        let params = |id| self.callees.params(self.callees.function(id));
        let is_place = |param: usize| self.callees.passings[param] == Passing::Place;
        let (mut is_seen, mut edges) = (vec![false; self.callees.passings.len()], Vec::new());
        self.addressed.iter().for_each(|&id| is_seen[params(id)].fill(true));
        for ((id, function), summary) in program.functions.iter().zip(summaries) {
            if function.exported || function.linkage != Linkage::Crow {
                is_seen[params(id)].fill(true);
            }
            for (local, param) in function.params().zip(params(id)) {
                is_seen[param] |= function.body[local].escapes;
            }
            for note in &summary.notes {
                match *note {
                    Note::Call(callee, _) if summary.work.has_pointers => is_seen[params(callee)].fill(true),
                    Note::Passes { root: Root::Local(local), param, .. } if is_place(param as usize) => {
                        let about = function.body[local];
                        // Deferred code has its address, and a `drop` is given all of it.
                        is_seen[param as usize] |= about.escapes
                            || self.need(id, local).escape != Escape::None
                            || program[about.ty].is_resource;
                        let own = params(id).nth(local.index()).filter(|&own| is_place(own));
                        edges.extend(own.map(|own| (own, param as usize, ())));
                    }
                    Note::Passes { root: Root::Global(_), param, .. } => is_seen[param as usize] = true,
                    _ => {}
                }
            }
        }
        propagate(&mut is_seen, edges.iter().copied(), |caller, (), callee| caller || callee);
        let has_any = |(id, _)| params(id).any(|param| is_place(param) && is_seen[param]);
        program.functions.iter().map(has_any).collect()
    }
}
