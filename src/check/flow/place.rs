//! What a place is part of, and when two places overlap.

use super::Unit;
use crate::symbols::SymbolId;
use crate::types::body::{Body, ExprId, ExprKind, LocalId};
use crate::types::{Model, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Variable {
    Local(LocalId),
    Global(SymbolId),
}

/// From a place to one inside it, or to what it points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Step {
    Field(u32),
    /// All indices count as equal.
    Element,
    Entry,
    Pointee,
}

/// `a.b[i].c` is the variable `a` and three steps.
pub(super) struct Place {
    pub variable: Variable,
    steps: Vec<Step>,
}

impl Body {
    /// The local that `expr` is all or part of.
    pub(crate) fn local_around(&self, model: &Model, expr: ExprId) -> Option<LocalId> {
        match self[self.whole(model, expr)?].kind {
            ExprKind::Local(local) => Some(local),
            _ => None,
        }
    }

    /// `local`, the local that lends it if it is bound through `&`, and so on.
    pub(crate) fn lenders_of(&self, model: &Model, local: LocalId) -> impl Iterator<Item = LocalId> {
        std::iter::successors(Some(local), |&local| self.local_around(model, self.lender(local)?))
    }

    /// What `expr` is one step away from.
    #[inline]
    pub(crate) fn step(&self, model: &Model, expr: ExprId) -> Option<(ExprId, Step)> {
        let is_pointer = |base: ExprId| matches!(model.types.get(self[base].ty), Type::Pointer(_));
        Some(match self[expr].kind {
            ExprKind::Field { base, index } => (base, Step::Field(index)),
            ExprKind::Index { base, .. } if is_pointer(base) => (base, Step::Pointee),
            ExprKind::Index { base, .. } => (base, Step::Element),
            ExprKind::Entry { map, .. } => (map, Step::Entry),
            ExprKind::Deref(pointer) => (pointer, Step::Pointee),
            _ => return None,
        })
    }

    /// The variable or temporary that `expr` is all or part of. What a pointer points to is part of neither.
    pub(crate) fn whole(&self, model: &Model, mut expr: ExprId) -> Option<ExprId> {
        while let Some((base, step)) = self.step(model, expr) {
            if step == Step::Pointee {
                return None;
            }
            expr = base;
        }
        Some(expr)
    }

    pub(crate) fn is_place(&self, model: &Model, expr: ExprId) -> bool {
        matches!(self[expr].kind, ExprKind::Local(_) | ExprKind::Global(_))
            || self.step(model, expr).is_some()
    }

    pub(crate) fn is_through_pointer(&self, model: &Model, expr: ExprId) -> bool {
        matches!(self.step(model, expr), Some((_, Step::Pointee)))
    }
}

impl Unit<'_> {
    pub(super) fn step(self, expr: ExprId) -> Option<(ExprId, Step)> {
        self.body.step(self.model, expr)
    }

    pub(super) fn whole(self, expr: ExprId) -> Option<ExprId> {
        self.body.whole(self.model, expr)
    }

    pub(super) fn is_place(self, expr: ExprId) -> bool {
        self.body.is_place(self.model, expr)
    }

    /// The global that `expr` is all or part of.
    pub(super) fn global_around(self, expr: ExprId) -> Option<SymbolId> {
        match self.body[self.whole(expr)?].kind {
            ExprKind::Global(global) => Some(global),
            _ => None,
        }
    }

    pub(super) fn local_around(self, expr: ExprId) -> Option<LocalId> {
        self.body.local_around(self.model, expr)
    }

    pub(super) fn lenders_of(self, local: LocalId) -> impl Iterator<Item = LocalId> {
        self.body.lenders_of(self.model, local)
    }

    pub(super) fn place(self, mut expr: ExprId) -> Option<Place> {
        let mut steps = Vec::new();
        while let Some((base, step)) = self.step(expr) {
            // Two elements are no reason to think that the pointers in them are the same.
            if matches!(step, Step::Element | Step::Entry) && steps.contains(&Step::Pointee) {
                return None;
            }
            steps.push(step);
            expr = base;
        }
        steps.reverse();
        match self.body[expr].kind {
            ExprKind::Local(local) => Some(Place { variable: Variable::Local(local), steps }),
            ExprKind::Global(global) => Some(Place { variable: Variable::Global(global), steps }),
            _ => None,
        }
    }
}

impl Place {
    pub fn whole(variable: Variable) -> Place {
        Place { variable, steps: Vec::new() }
    }

    /// Whether one is all or part of the other.
    pub fn overlaps(&self, other: &Place) -> bool {
        let Some(shared) = self.shared_steps(other) else { return false };
        let (mine, theirs) = (&self.steps[shared..], &other.steps[shared..]);
        (mine.is_empty() || theirs.is_empty())
            && !mine.iter().chain(theirs).any(|&step| step == Step::Pointee)
    }

    /// Whether both are in entries of one map. A change to either may insert a key, which moves the other.
    pub fn shares_map_with(&self, other: &Place) -> bool {
        self.shared_steps(other).is_some_and(|shared| self.steps[..shared].contains(&Step::Entry))
    }

    /// Whether it lies in storage that a copy of its variable would share.
    pub fn is_in_collection(&self) -> bool {
        !self.steps.contains(&Step::Pointee) && self.steps.iter().any(|step| !matches!(step, Step::Field(_)))
    }

    pub fn is_in_map(&self) -> bool {
        self.steps.contains(&Step::Entry)
    }

    fn shared_steps(&self, other: &Place) -> Option<usize> {
        (self.variable == other.variable)
            .then(|| self.steps.iter().zip(&other.steps).take_while(|(mine, theirs)| mine == theirs).count())
    }
}
