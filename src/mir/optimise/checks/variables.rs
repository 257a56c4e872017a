//! The value that each variable holds now. A variable is an integer, or the length of a list, that is a local or a
//! global or is reached from one through fields alone.

use super::facts::Term;
use crate::mir::place::{Place, Root};
use crate::mir::*;

/// A root has at most this many variables, and so do all the roots that a call may change together.
const MOST_VARIABLES: usize = 48;

pub type VariableId = u32;

#[derive(Clone, Copy)]
pub struct Variable {
    pub place: Place,
    pub ty: Ty,
    /// Without one, nothing is known.
    pub value: Option<Term>,
    /// The variable of the same root that was added before this.
    previous: Option<VariableId>,
}

#[derive(Default)]
pub struct Variables {
    all: Vec<Variable>,
    /// The newest variable of each local, and then of all globals.
    newest: Vec<Option<VariableId>>,
    /// By local, the variable that it names, once that has been found.
    pub named: Vec<Option<VariableId>>,
    /// Those that code elsewhere may change.
    pub exposed: Vec<VariableId>,
    /// Each variable that has been set, with the value that it had.
    undo: Vec<(VariableId, Option<Term>)>,
}

impl Variables {
    pub fn reset(&mut self, locals: usize) {
        self.all.clear();
        self.exposed.clear();
        self.undo.clear();
        self.newest.clear();
        self.newest.resize(locals + 1, None);
        self.named.clear();
        self.named.resize(locals, None);
    }

    fn owner(&self, root: Root) -> usize {
        root.owner(self.named.len()).unwrap_or(self.named.len())
    }

    pub fn get(&self, id: VariableId) -> &Variable {
        &self.all[id as usize]
    }

    /// What is known to be in the variable that a local names.
    pub fn value_of(&self, local: LocalId) -> Option<Term> {
        self.get(self.named[local.index()]?).value
    }

    /// The variable of a root that was added before `after`, or its newest.
    pub fn next_of(&self, root: Root, after: Option<VariableId>) -> Option<VariableId> {
        after.map_or(self.newest[self.owner(root)], |after| self.get(after).previous)
    }

    /// Finds or adds the variable at an exact place, unless there are too many.
    pub fn at(&mut self, place: Place, ty: Ty, is_exposed: bool) -> Option<VariableId> {
        let owner = self.owner(place.root);
        let mut count = 0;
        for id in std::iter::successors(self.newest[owner], |&id| self.get(id).previous) {
            if self.get(id).place == place {
                return Some(id);
            }
            count += 1;
        }
        if count == MOST_VARIABLES || is_exposed && self.exposed.len() == MOST_VARIABLES {
            return None;
        }
        let id = self.all.len() as VariableId;
        self.all.push(Variable { place, ty, value: None, previous: self.newest[owner].replace(id) });
        self.exposed.extend(is_exposed.then_some(id));
        Some(id)
    }

    pub fn set(&mut self, id: VariableId, value: Option<Term>) {
        let old = std::mem::replace(&mut self.all[id as usize].value, value);
        if old != value {
            self.undo.push((id, old));
        }
    }

    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    pub fn undo_to(&mut self, mark: usize) {
        self.undo[mark..].iter().rev().for_each(|&(id, value)| self.all[id as usize].value = value);
        self.undo.truncate(mark);
    }
}
