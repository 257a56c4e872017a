//! Expressions that make, move and read resources.

use super::{HANDLE, NUMBER};
use crate::generate::Generator;
use crate::generate::call::Offer;
use crate::tree::Callee::{LibraryMethod, Prelude};
use crate::tree::*;
use crate::types::Type;

impl Generator {
    /// A value for a new owner, where the context gives the type.
    pub(super) fn owned(&mut self, ty: &Type, depth: usize) -> Expr {
        if *ty == NUMBER {
            return self.reading(depth);
        }
        let source =
            self.chance(55).then(|| self.live(|all, it| it.variable.ty == *ty && all.can_move(it))).flatten();
        match source {
            Some(source) => self.moved(Expr::variable(&source)),
            None => self.temporary(ty, depth),
        }
    }

    /// Any such value but a variable's.
    pub(super) fn temporary(&mut self, ty: &Type, depth: usize) -> Expr {
        let deeper = depth.checked_sub(1);
        self.one_of(&[
            (8, &|it| {
                Some(match *ty {
                    HANDLE => it.owning_call(&it.own[0].clone(), 0)?,
                    _ => it.literal(ty, depth, &|it, part| it.owned(part, depth.saturating_sub(1))),
                })
            }),
            (4, &|it| it.owning_call_giving(ty, deeper?)),
            (3, &|it| it.owning_choice(ty, deeper?)),
            (1, &|it| Some(it.owned(ty, deeper?).through(it.pick(&["same", "show"])))),
            (2, &|it| {
                let (depth, place) = (deeper?, it.live_place(true, |own| own == ty)?);
                let value = it.value_for(&place, ty, depth);
                Some(Expr::new(Kind::Call(Prelude("replace")), [place.lend(), with_own_type(value)], ty))
            }),
            (8, &|it| {
                let Type::Option(part) = ty else { return None };
                let place = it.live_place(true, |own| {
                    [ty, &part.list(), &Type::Map(NUMBER.into(), part.clone())].contains(&own)
                })?;
                let (name, key) = match place.ty {
                    Type::Option(_) => ("take", None),
                    Type::List(_) => ("pop", None),
                    _ => ("remove", Some(it.key(&NUMBER, 0))),
                };
                Some(Expr::new(
                    Kind::Call(LibraryMethod(name)),
                    [vec![place.lend()], Vec::from_iter(key)].concat(),
                    ty,
                ))
            }),
            (3, &|it| {
                let depth = deeper.filter(|_| matches!(it.context.result, Some(Type::Option(_))))?;
                Some(Expr::new(Kind::Try(None), [with_own_type(it.owned(&ty.option(), depth))], ty))
            }),
        ])
    }

    /// One that is to go into `target`, which must outlast its evaluation.
    pub(super) fn value_for(&mut self, target: &Expr, ty: &Type, depth: usize) -> Expr {
        self.within(|it| {
            it.pin(target);
            it.owned(ty, depth)
        })
    }

    /// A place, which is borrowed for the rest of this scope, or at some depth a temporary or a field of one.
    pub(super) fn viewed(&mut self, ty: &Type, depth: usize) -> Expr {
        if let Some(place) = self.chance(60).then(|| self.live_place(false, |own| own == ty)).flatten() {
            self.borrow(&place);
            return place;
        }
        let whole = self.any_resource();
        match self.program.fields(&whole).iter().rposition(|field| field.ty == *ty) {
            Some(field) => with_own_type(self.temporary(&whole, depth)).field(&self.program, field),
            None => with_own_type(self.temporary(ty, depth)),
        }
    }

    /// A number. At depth 0 it makes no resource.
    pub(super) fn reading(&mut self, depth: usize) -> Expr {
        let deeper = depth.checked_sub(1);
        self.one_of(&[
            (1, &|it| Some(Expr::number(it.rng.i128(0..4), &NUMBER).through("same"))),
            (6, &|it| it.owning_call(&it.own[1].clone(), 0)),
            (3, &|it| it.live_place(false, |ty| *ty == NUMBER)),
            (5, &|it| deeper.map(|depth| it.within(|it| it.viewed(&HANDLE, depth)).field(&it.program, 0))),
            (3, &|it| it.owning_call_giving(&NUMBER, deeper?)),
            (2, &|it| Some(it.reading(deeper?).with("+%", it.reading(deeper?)))),
            (1, &|it| it.owning_choice(&NUMBER, deeper?)),
        ])
    }

    pub(super) fn verdict(&mut self, depth: usize) -> Expr {
        self.one_of(&[
            (6, &|it| {
                Some(
                    it.reading(depth)
                        .with_number("%", it.rng.i128(2..=3))
                        .test("==", Expr::number(0, &NUMBER)),
                )
            }),
            (2, &|it| {
                let (left, op) = (it.verdict(depth), it.pick(&["&&", "||"]));
                Some(left.test(op, it.perhaps(|it| it.reading(depth)).with_number("&", 1)))
            }),
            (1, &|it| {
                let (depth, ty) = (depth.checked_sub(1)?, it.any_resource());
                Some(
                    it.within(|it| it.viewed(&ty, depth).test(it.pick(&["==", "!="]), it.viewed(&ty, depth))),
                )
            }),
        ])
    }

    pub(super) fn owning_call_giving(&mut self, ty: &Type, depth: usize) -> Option<Expr> {
        let offer = self
            .rng
            .choice(self.own.iter().filter(|it| it.signature.result == *ty).cloned().collect::<Vec<_>>())?;
        self.owning_call(&offer, depth)
    }

    pub(super) fn owning_call(&mut self, offer: &Offer, depth: usize) -> Option<Expr> {
        self.make_use(offer.uses)?;
        let inputs = &offer.signature.inputs;
        self.within(|it| {
            let (changed, mut lent) = (it.ledger.changed.len(), Vec::new());
            for input in inputs.iter().filter(|input| input.lent) {
                let Some(place) = it.live_place(true, |ty| *ty == input.ty) else {
                    it.ledger.changed.truncate(changed);
                    return None;
                };
                it.lock(&Expr::variable(place.root()?));
                lent.push(place.lend());
            }
            let mut arguments: Vec<_> = inputs
                .iter()
                .map(|input| match (input.lent, input.taken) {
                    (true, _) => lent.remove(0),
                    (_, true) => it.owned(&input.ty, depth),
                    _ => it.viewed(&input.ty, depth),
                })
                .collect();
            if let Callee::Method(_) = offer.callee {
                arguments[0] = with_own_type(arguments[0].clone());
            }
            Some(Expr::new(Kind::Call(offer.callee.clone()), arguments, &offer.signature.result))
        })
    }
}

/// For where the context gives no type.
pub fn with_own_type(value: Expr) -> Expr {
    let is_literal = match value.kind {
        Kind::Struct(_) => matches!(value.ty, Type::Tuple(_)),
        Kind::Variant { qualified, .. } => !qualified,
        Kind::Choice(_) => ![HANDLE, NUMBER].contains(&value.ty),
        Kind::List => value.ty != HANDLE.list() || value.operands.is_empty(),
        _ => false,
    };
    if is_literal { value.through("same") } else { value }
}
