//! What code may do to memory that it was not handed.

use super::calls::Callee;
use super::facts::Facts;
use super::sets::{Set, Sets};
use super::summary::{Note, Summary};
use crate::mir::*;
use crate::types::Linkage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    /// The globals that change freely and that it names, by their keys. They include those that it changes.
    pub uses: Set,
    pub changes: Set,
    /// The types of storage that it may see through a pointer.
    pub pointees: Set,
    /// It stores through a pointer.
    pub stores: bool,
    /// It loads or stores through a pointer.
    pub follows_pointers: bool,
    /// It runs code of another language, which can call back.
    pub is_foreign: bool,
}

impl Effects {
    pub const NONE: Effects = Effects {
        uses: Set::EMPTY,
        changes: Set::EMPTY,
        pointees: Set::EMPTY,
        stores: false,
        follows_pointers: false,
        is_foreign: false,
    };
    pub const LOADS: Effects = Effects { follows_pointers: true, ..Effects::NONE };
    pub const STORES: Effects = Effects::NONE.storing();
    pub const FOREIGN: Effects = Effects { is_foreign: true, ..Effects::STORES };

    pub const fn storing(self) -> Effects {
        Effects { stores: true, follows_pointers: true, ..self }
    }

    pub fn changes_anything(self) -> bool {
        self.stores || !self.changes.is_empty()
    }

    #[inline]
    pub fn is_none(&self) -> bool {
        !self.follows_pointers && self.uses.is_empty()
    }

    fn union(sets: &mut Sets, all: &[Effects]) -> Effects {
        let mut some = all.iter().filter(|effects| !effects.is_none());
        let first = some.next().unwrap_or(&Effects::NONE);
        if some.all(|other| other == first) {
            return *first;
        }
        Effects {
            uses: sets.union(all.iter().map(|effects| effects.uses)),
            changes: sets.union(all.iter().map(|effects| effects.changes)),
            pointees: sets.union(all.iter().map(|effects| effects.pointees)),
            stores: all.iter().any(|effects| effects.stores),
            follows_pointers: all.iter().any(|effects| effects.follows_pointers),
            is_foreign: all.iter().any(|effects| effects.is_foreign),
        }
    }
}

impl Facts {
    /// Gives each callee its own effects and those of all that it may call.
    pub(super) fn settle_effects(&mut self, program: &mut Program, summaries: &[Summary], graph: &CallGraph) {
        let Facts { sets, callees, globals, storage, .. } = self;
        let singles = Vec::from_iter(globals.iter().map(|global| sets.range(global.key..global.key + 1)));
        let (mut own, mut callbacks) = (Vec::new(), Vec::new());
        for ((id, function), summary) in program.functions.iter().zip(summaries) {
            let callee = callees.function(id);
            own.clear();
            own.push(callees.effects[callee.index()]);
            own.extend(summary.notes.iter().filter_map(|note| match *note {
                Note::Global { global, changes } => {
                    let uses = singles[global.index()];
                    Some(Effects { uses, changes: if changes { uses } else { Set::EMPTY }, ..Effects::NONE })
                }
                Note::Pointer { stores } => Some(Effects { stores, ..Effects::LOADS }),
                Note::Pointee(ty) => Some(Effects { pointees: storage[ty.index()], ..Effects::LOADS }),
                _ => None,
            }));
            callees.effects[callee.index()] = Effects::union(sets, &own);
            let is_callback = function.exported || matches!(function.linkage, Linkage::DefinedForC(_));
            callbacks.extend(is_callback.then_some(callee));
        }
        let addresses = graph.addresses.iter().filter(|&&(_, ty)| program.signature(ty).foreign);
        callbacks.extend(addresses.map(|&(function, _)| callees.function(function)));

        graph.calls.gather(&graph.components, &mut callees.effects, |all| Effects::union(sets, all));
        for (id, function) in program.functions.iter_mut() {
            function.global_use = match callees.effects[callees.function(id).index()].uses {
                uses if uses.is_empty() => GlobalUse::None,
                uses if sets.has_any(uses, 0..globals.len() as u32) => GlobalUse::Storage,
                _ => GlobalUse::Plain,
            };
        }
        let of_callback = |callee: Callee| callees.effects[callee.index()];
        let called_back = Effects::union(sets, &Vec::from_iter(callbacks.into_iter().map(of_callback)));
        for effects in callees.effects.iter_mut().filter(|effects| effects.is_foreign) {
            *effects = Effects::union(sets, &[*effects, called_back]);
        }
    }
}
