//! Changes whose operand contains their target, or is a part of it: `xs[0].kids += xs`, `node = node.kids[0]`.
//!
//! Done in place, such a change may store a value inside itself, or free what it is about to read.

use super::Generator;
use super::literal::without_context;
use super::place::is_plain;
use crate::tree::*;
use crate::types::Type;

/// Of the literals round an operand.
const MOST_LAYERS: usize = 2;

impl Generator {
    pub(super) fn change_from_itself(&mut self, target: &Expr) -> Option<Stmt> {
        let (ty, source) = (&target.ty, &self.relative(target)?);
        let joins = matches!(ty, Type::List(_) | Type::Str);
        let assign = |it: &mut Self, value| it.stmt(Action::Assign, [target.clone(), value], []);
        let value = self.around(ty, source, MOST_LAYERS);
        Some(self.one_of(&[
            (3, &|it| Some(assign(it, value.clone()))),
            (8, &|it| joins.then(|| assign(it, target.clone().with("+", value.clone())))),
            (1, &|it| joins.then(|| assign(it, value.clone().with("+", target.clone())))),
            (2, &|it| {
                joins.then(|| it.stmt(Action::Update("+", ty.clone()), [target.clone(), value.clone()], []))
            }),
            (4, &|it| it.lend_beside(target, source).map(|call| it.report(call))),
        ]))
    }

    /// What `target` is a part of, or a part of that, which a value of its type can hold.
    fn relative(&mut self, target: &Expr) -> Option<Expr> {
        if !self.can_change(target) || !is_plain(target) {
            return None;
        }
        let mut found = self.levels(target);
        // One of the same type needs no literal round it, and so is the likeliest to be lent.
        let same_type =
            self.rng.choice(found.iter().skip(1).filter(|it| it.ty == target.ty).collect::<Vec<_>>());
        if let Some(outer) = same_type.filter(|_| self.chance(60)) {
            return Some(outer.clone());
        }
        if self.chance(30) {
            let (whole, steps) = (self.rng.choice(&found)?.clone(), self.rng.usize(1..=2));
            found = vec![(0..steps).fold(whole, |place, _| self.inner_part(&place).unwrap_or(place))];
        }
        found.retain(|it| {
            let has_storage =
                self.involves(&it.ty, &|ty| matches!(ty, Type::List(_) | Type::Str | Type::Enum(..)));
            has_storage && is_plain(it) && self.involves(&target.ty, &|ty| *ty == it.ty)
        });
        self.rng.choice(found)
    }

    /// A value that has the type whatever its context, and most likely holds `source`.
    pub(super) fn around(&mut self, ty: &Type, source: &Expr, layers: usize) -> Expr {
        if *ty == source.ty && (layers == 0 || self.chance(85)) {
            return if self.chance(25) { self.echo(source) } else { self.view(source) };
        }
        if layers == 0 || !self.involves(ty, &|it| *it == source.ty) {
            return self.typed_literal(ty, 0);
        }
        let literal = self.literal(ty, layers, &|it, part| it.around(part, source, layers - 1));
        without_context(literal)
    }

    /// A call that is lent `target`, and given `source` by value.
    fn lend_beside(&mut self, target: &Expr, source: &Expr) -> Option<Expr> {
        let (uses, holders) = (self.uses_of(target), self.types_within(&target.ty));
        let holders: Vec<Type> =
            holders.into_iter().filter(|ty| self.involves(ty, &|it| *it == source.ty)).collect();
        let offer = self.offer(|it| {
            let takes_source = it.signature.inputs.iter().any(|it| !it.lent && holders.contains(&it.ty));
            takes_source && it.lent_position(&target.ty).is_some() && it.uses & uses == 0
        })?;
        let mut call = self.call(&offer, Some(target), 0)?;
        for operand in call.operands.iter_mut().filter(|it| !matches!(it.kind, Kind::Lend)) {
            if holders.contains(&operand.ty) {
                *operand = self.around(&operand.ty.clone(), source, MOST_LAYERS);
            }
        }
        Some(call)
    }
}
