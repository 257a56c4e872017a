//! What a pass over one function knows about the rest of the program.

use super::effects::Effects;
use super::holdings::Holdings;
use super::survey::{Callee, Callees};
use crate::mir::place::Root;
use crate::mir::*;
use crate::source::{Arena, Name, Table};

pub struct Context<'a> {
    pub types: &'a Table<TypeDef>,
    pub globals: &'a Arena<Global>,
    pub callees: &'a Callees,
    pub holdings: &'a Holdings,
    /// A panic unwinds into a caller in another language, which can then look at what it lent, and call again.
    pub unwinds: bool,
    /// Nothing can see a `&` parameter between a move from it and the assignment that fills it again.
    pub may_empty_lent_places: bool,
    /// Uses each global that holds storage and may change.
    pub owning_globals: Effects,
    /// The names of the locals that the optimiser adds.
    pub temporary: Name,
    pub row: Name,
}

impl Context<'_> {
    /// Whether code with these effects may change a root that it was not handed.
    pub fn threatens(&self, body: &Body, root: Root, effects: Effects) -> bool {
        match root {
            Root::Local(local) => match body[local].passing {
                Passing::Value => effects.stores && body[local].escapes,
                Passing::Lent => false,
                Passing::Place => effects.stores,
            },
            Root::Global(global) => {
                self.globals[global].changes == Changes::Freely && effects.may_change(global)
            }
            Root::Pointer => effects.changes_anything(),
            Root::Temporary => false,
        }
    }

    /// Whether such code may read the root, and so take a share of what it holds.
    pub fn reaches(&self, body: &Body, root: Root, effects: Effects) -> bool {
        match root {
            Root::Local(local) => {
                effects.follows_pointers && (body[local].escapes || body[local].passing == Passing::Place)
            }
            Root::Global(global) => effects.may_use(global),
            Root::Pointer | Root::Temporary => true,
        }
    }

    pub fn effects_of_call(&self, body: &Body, callee: Callee, args: &[ExprId]) -> Effects {
        let effects = self.callees.effects[callee.index()];
        if self.hands_over_pointer(body, args) { effects.with(Effects::STORES) } else { effects }
    }

    /// A callee is taken to store through any pointer that it is given.
    pub fn hands_over_pointer(&self, body: &Body, args: &[ExprId]) -> bool {
        args.iter().any(|&arg| matches!(self.types[body[arg].ty].kind, TypeKind::Pointer(_)))
    }

    pub fn owns(&self, ty: Ty) -> bool {
        self.types[ty].owns
    }

    pub fn elements_own(&self, list: Ty) -> bool {
        matches!(self.types[list].kind, TypeKind::List(element) if self.owns(element))
    }
}
