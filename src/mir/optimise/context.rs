//! The questions that passes ask about types, globals and calls.

use super::calls::{Callee, Callees, Param};
use super::conventions::Demand;
use super::effects::Effects;
use super::facts::Facts;
use super::timeline::Taker;
use crate::mir::place::{Path, Root};
use crate::mir::*;
use crate::source::Arena;
use crate::types::IntType;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub types: &'a Arena<TypeDef>,
    pub facts: &'a Facts,
    pub callees: &'a Callees,
    /// Of the function at hand, with all that it calls.
    pub effects: Effects,
    /// Its `&` parameters may be looked at after a panic.
    pub loans_are_seen: bool,
}

impl<'a> Context<'a> {
    pub fn new(types: &'a Arena<TypeDef>, facts: &'a Facts) -> Self {
        Context {
            types,
            facts,
            callees: &facts.callees,
            effects: Effects::NONE,
            loans_are_seen: facts.unwinds,
        }
    }

    /// Whether any code elsewhere might change the root.
    pub fn is_exposed(&self, body: &Body, root: Root) -> bool {
        match root {
            Root::Global(global) => self.facts.globals[global.index()].changes == Changes::Freely,
            _ => self.threatens(body, root, Effects::STORES),
        }
    }

    /// Whether code with these effects may change a root that it was not handed.
    pub fn threatens(&self, body: &Body, root: Root, effects: Effects) -> bool {
        match root {
            Root::Local(local) => match body[local].passing {
                Passing::Value => effects.stores && body[local].escapes,
                Passing::Lent => false,
                Passing::Place => effects.stores,
            },
            Root::Global(global) => {
                let global = self.facts.globals[global.index()];
                global.changes == Changes::Freely
                    && (effects.stores && global.escapes || self.facts.sets.has(effects.changes, global.key))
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
            Root::Global(global) => {
                let global = self.facts.globals[global.index()];
                global.changes != Changes::Freely
                    || effects.follows_pointers && global.escapes
                    || self.facts.sets.has(effects.uses, global.key)
            }
            Root::Pointer | Root::Temporary => true,
        }
    }

    /// Whether nothing can see a part of a `&` parameter between a move from it and the assignment that fills it again.
    pub fn may_empty_lent_place(&self, ty: Ty) -> bool {
        let facts = self.facts;
        !self.loans_are_seen && !facts.sets.intersect(self.effects.pointees, facts.storage[ty.index()])
    }

    /// Whether a callee takes this parameter by value, and changes its storage.
    pub fn takes_to_change(&self, param: Param) -> bool {
        self.callees.passings[param as usize] == Passing::Value
            && self.facts.needs.of_param(param).demand == Demand::Changes
    }

    pub fn changes_at_once(&self, taker: Taker) -> bool {
        taker == Taker::Changer || matches!(taker, Taker::Param(param) if self.takes_to_change(param))
    }

    /// Whether a share of such a value can make a change copy a list. A string only grows, which mostly needs no copy.
    pub fn can_hinder(&self, ty: Ty) -> bool {
        self.owns(ty) && !matches!(self.types[ty].kind, TypeKind::Str) && !self.types[ty].is_resource
    }

    /// Whether what is taken from this path is a field or a payload of its variable, perhaps in a box.
    pub fn is_part(&self, body: &Body, taken: ExprId, path: Path) -> bool {
        let is_element = |part: ExprId| matches!(body[part].kind, ExprKind::Index { .. });
        let is_boxed = |part: ExprId| matches!(body[part].kind, ExprKind::Unbox(boxed) if body[boxed].ty != TypeDef::ERASED);
        let spine = || body.spine(body.source(taken));
        path.is_exact()
            || self.can_hinder(body[taken].ty) && spine().any(is_boxed) && !spine().any(is_element)
    }

    /// Whether a panic may run a `drop` on a local of this type, which no statement shows.
    pub fn is_seen_by_unwinding(&self, ty: Ty) -> bool {
        self.facts.unwinds && self.types[ty].is_resource
    }

    /// Whether it uses a global that owns storage, and whether it changes one.
    pub fn touches_global_storage(&self, effects: Effects) -> (bool, bool) {
        let owns = |globals| self.facts.sets.has_any(globals, 0..self.facts.globals.len() as u32);
        (owns(effects.uses), owns(effects.changes))
    }

    /// A callee is taken to store through any pointer that it is given.
    #[inline]
    pub fn effects_of_call(&self, body: &Body, callee: Callee, args: &[ExprId]) -> Effects {
        let effects = self.callees.effects[callee.index()];
        let is_pointer = |&arg: &ExprId| matches!(self.types[body[arg].ty].kind, TypeKind::Pointer(_));
        if args.iter().any(is_pointer) { effects.storing() } else { effects }
    }

    #[inline]
    pub fn owns(&self, ty: Ty) -> bool {
        self.types[ty].owns
    }

    /// Unlike [`TypeDef::as_int`], this knows how wide `isize` is on the target.
    pub fn int(&self, ty: Ty) -> Option<IntType> {
        if let TypeKind::Int(int) = self.types[ty].kind { Some(int) } else { None }
    }

    pub fn elements_own(&self, list: Ty) -> bool {
        matches!(self.types[list].kind, TypeKind::List(element) if self.owns(element))
    }

    /// Whether a value of type `ty` may be, or contain, a list, string or box of type `storage`.
    pub fn may_hold(&self, ty: Ty, storage: Ty) -> bool {
        self.facts.sets.has(self.facts.storage[ty.index()], storage.index() as u32)
    }

    pub fn may_share_storage(&self, left: Ty, right: Ty) -> bool {
        self.facts.sets.intersect(self.facts.storage[left.index()], self.facts.storage[right.index()])
    }
}
