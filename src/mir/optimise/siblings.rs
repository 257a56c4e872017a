//! Tells when an access to a list or a map cannot see that one of its elements has been emptied.

use super::early::Early;
use super::moves::Mover;
use super::stores::{Stop, StoreKind};
use super::timeline::{Access, PointId, Use};
use crate::mir::place::Place;
use crate::mir::*;
use crate::source::Few;
use crate::syntax::operator::BinaryOp;
use crate::types::IntType;

/// What must hold for that. It is tested before the element is emptied.
#[derive(Clone, Copy)]
pub enum Apart {
    Always,
    /// The access's index differs from the element's.
    Index(ExprId, ExprId),
    /// The map has the element's key, so emptying that adds no entry, and the access's key is another.
    Key(Option<ExprId>),
}

impl Apart {
    /// What the test takes from the access.
    pub fn operand(self) -> Option<ExprId> {
        match self {
            Apart::Always => None,
            Apart::Index(index, _) => Some(index),
            Apart::Key(key) => key,
        }
    }
}

impl Mover<'_> {
    /// Whether the access hands a struct to a function that has no use for the field with this place in it.
    pub fn passes_by(&self, access: &Access, place: Place) -> bool {
        let fields = access.kind.param().map(|param| self.context.facts.needs.of_param(param).fields);
        let is_around = access.place.path.covers(place.path) && access.place.path != place.path;
        is_around
            && access.expr.is_some_and(|whole| self.context.owns(self.body[whole].ty))
            && fields.is_some_and(|fields| !fields.overlap(access.place.path, place.path))
    }

    /// For a store of this kind, whose place is emptied at the point `from`.
    pub fn apart(
        &self,
        access: &Access,
        (place, key): Stop,
        kind: StoreKind,
        from: PointId,
    ) -> Option<Apart> {
        use ExprKind::*;
        let (body, expr) = (&*self.body, access.expr.filter(|_| access.kind != Use::Pin)?);
        if self.passes_by(access, self.timeline.place(body, place)) {
            return Some(Apart::Always);
        }
        let steps =
            |place| Few::from_iter(body.spine(place).filter(|&part| !matches!(body[part].kind, Unique(_))));
        let (mut theirs, mut ours, mut differing) = (steps(body.source(expr)), steps(place), None);
        body.same(theirs.pop()?, ours.pop()?).then_some(())?;
        while let (Some(&their), Some(&our)) = (theirs.last(), ours.last()) {
            match (body[their].kind, body[our].kind) {
                (Field { index: a, .. }, Field { index: b, .. }) if a != b => return Some(Apart::Always),
                (Field { .. }, Field { .. }) => {}
                (Index { index: a, .. }, Index { index: b, .. }) => {
                    match body.constant(a).zip(body.constant(b)) {
                        Some((a, b)) if a != b => return Some(Apart::Always),
                        _ => differing = differing.or((!body.same(a, b)).then_some(Apart::Index(a, b))),
                    }
                }
                _ => return differing,
            }
            _ = (theirs.pop(), ours.pop());
        }
        let is_outer_list =
            theirs.is_empty() && ours.last().is_some_and(|&our| matches!(body[our].kind, Index { .. }));
        let is_popped_list = theirs.is_empty() && ours.is_empty() && kind == StoreKind::Pop;
        let value = self.timeline.point(access.point).value;
        let is_push = value.is_some_and(
            |it| matches!(body[it].kind, Storage(StorageOp::Push, args) if body[args][0] == expr),
        );
        if is_outer_list && is_push || (is_outer_list || is_popped_list) && access.kind == Use::Look {
            return Some(Apart::Always);
        }
        let key = key.filter(|_| ours.is_empty() && self.context.facts.finders.contains_key(&body[place].ty));
        let in_map = key.and_then(|key| match theirs[..] {
            [] => self.apart_in_map(expr, value?, key, kind),
            // The lookup that gave the position is an access too.
            [.., entry, _] => match body[body.operand(entry, 1)?].kind {
                Local(position) => {
                    let declared = self.timeline.locals[position.index()].declared;
                    (declared >= from && self.lookup_at(declared).is_some()).then_some(Apart::Always)
                }
                _ => None,
            },
            [_] => None,
        });
        in_map.or(differing)
    }

    /// For a `map` that is an argument of some call in the tree.
    fn apart_in_map(&self, map: ExprId, tree: ExprId, key: ExprId, kind: StoreKind) -> Option<Apart> {
        let body = &*self.body;
        let call = body.find_node(tree, |node| body.operand(node, 0) == Some(map))?;
        match (self.known_call(call), body[call].kind) {
            (Some((_, &[_, other, ..])), _) => (!body.same(other, key)).then_some(Apart::Key(Some(other))),
            (None, ExprKind::Call { callee, .. }) if kind != StoreKind::Remove => {
                self.context.facts.work[callee.index()].is_measure.then_some(Apart::Key(None))
            }
            _ => None,
        }
    }
}

impl Early<'_> {
    /// `finder` gives the position of a key in the map, if the stop is one.
    pub fn require_apart(&mut self, all: &[Apart], (map, key): Stop, finder: Option<FunctionId>) {
        let site = self.body[map].site;
        let [position, word] = [IntType::Isize, IntType::I64].map(TypeDef::int);
        let find = |early: &mut Self, key: Option<ExprId>| {
            let (callee, key) = finder.zip(key).expect("only a map has keys");
            let args = [early.read(map), early.read(key)];
            let kind = ExprKind::Call { callee, args: early.body.operands.add(args) };
            early.body.exprs.alloc(Expr { kind, ty: position, site })
        };
        if all.iter().any(|apart| matches!(apart, Apart::Key(_))) {
            let (zero, found) = (self.body.literal(0, position, site), find(self, key));
            self.require(BinaryOp::LessEqual, zero, found);
        }
        for &apart in all {
            let [left, right] = match apart {
                Apart::Always | Apart::Key(None) => continue,
                Apart::Key(other) => [other, key].map(|key| find(self, key)),
                Apart::Index(theirs, ours) => [theirs, ours].map(|index| {
                    let kind = ExprKind::Convert(self.read(index), Check::Wrapping);
                    self.body.exprs.alloc(Expr { kind, ty: word, site })
                }),
            };
            self.require(BinaryOp::NotEqual, left, right);
        }
    }
}
