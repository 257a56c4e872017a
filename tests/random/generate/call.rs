//! Calls of every kind, and function values.

use std::rc::Rc;

use super::Generator;
use super::place::{Path, is_plain};
use super::scope::{INDIRECT, Uses};
use crate::tree::*;
use crate::types::{Signature, Type};

/// Something that can be called. A receiver, or a function value itself, is the first input.
#[derive(Clone)]
pub struct Offer {
    pub callee: Callee,
    pub signature: Signature,
    pub uses: Uses,
}

impl Offer {
    pub fn is_own(&self) -> bool {
        !matches!(self.callee, Callee::LibraryMethod(_) | Callee::Prelude(_))
    }

    pub fn lent_position(&self, ty: &Type) -> Option<usize> {
        self.signature.inputs.iter().position(|input| input.lent && !input.is_pointer && input.ty == *ty)
    }

    fn instance(&self, argument: &Type) -> Offer {
        let mut signature = self.signature.clone();
        signature.inputs.iter_mut().for_each(|input| input.ty = input.ty.instance(argument));
        signature.result = signature.result.instance(argument);
        let callee = match self.callee {
            Callee::Function(index, _) => Callee::Function(index, Some(argument.clone())),
            _ => self.callee.clone(),
        };
        Offer { callee, signature, ..*self }
    }
}

impl Generator {
    pub(super) fn gather_offers(&mut self) {
        let mut offers: Vec<Offer> = self.palette.iter().flat_map(|ty| self.library_offers(ty)).collect();
        for offer in &self.own {
            match offer.callee {
                Callee::Method(_) if offer.signature.inputs[0].ty.argument().is_some() => {
                    let owner = self.program.name(&offer.signature.inputs[0].ty);
                    let owners = self.palette.iter().filter(|ty| self.program.name(ty) == owner);
                    let arguments = owners.filter_map(Type::argument).filter(|ty| self.has_equality(ty));
                    offers.extend(arguments.map(|argument| offer.instance(argument)));
                }
                Callee::Function(_, Some(_)) => {
                    let arguments = self.palette.iter().rev().filter(|ty| self.has_equality(ty)).step_by(2);
                    offers.extend(arguments.map(|argument| offer.instance(argument)));
                }
                _ => offers.push(offer.clone()),
            }
        }
        self.offers = offers.into_iter().map(Rc::new).collect();
    }

    /// More often one of the program's own, and one that can change the variable in focus.
    pub(super) fn offer(&mut self, fits: impl Fn(&Offer) -> bool) -> Option<Rc<Offer>> {
        let mut found: Vec<_> = self.offers.iter().filter(|it| fits(it)).cloned().collect();
        if self.chance(55) && found.iter().any(|it| it.is_own()) {
            found.retain(|it| it.is_own());
        }
        let focus = self.context.visible.iter().find(|it| it.variable.id == self.focus).cloned();
        let meddles = |it: &Rc<Offer>| {
            focus.as_ref().is_some_and(|focus| {
                it.is_own() && it.uses & focus.uses() != 0
                    || focus.parts.iter().any(|part| it.lent_position(&part.ty).is_some())
            })
        };
        if self.chance(50) && found.iter().any(meddles) {
            found.retain(meddles);
        }
        self.rng.choice(found)
    }

    pub(super) fn call_giving(&mut self, depth: usize, fits: impl Fn(&Type) -> bool) -> Option<Expr> {
        let offer = self.offer(|it| fits(&it.signature.result))?;
        self.call(&offer, None, depth)
    }

    pub(super) fn call_changing(&mut self, place: &Expr, depth: usize) -> Option<Expr> {
        let uses = self.uses_of(place);
        if let Some(offer) = self.offer(|it| it.is_own() && it.uses & uses != 0).filter(|_| self.chance(60)) {
            return self.call(&offer, None, depth);
        }
        let offer = self.offer(|it| it.lent_position(&place.ty).is_some() && it.uses & uses == 0)?;
        self.call(&offer, Some(place), depth)
    }

    /// `given` is for the first lent input of its type.
    pub(super) fn call(&mut self, offer: &Offer, given: Option<&Expr>, depth: usize) -> Option<Expr> {
        self.make_use(offer.uses)?;
        let inputs = &offer.signature.inputs;
        let mut places: Vec<Option<Expr>> = vec![None; inputs.len()];
        if let Some(given) = given {
            places[offer.lent_position(&given.ty)?] = Some(given.clone());
        }
        for (at, input) in inputs.iter().enumerate() {
            if input.lent && places[at].is_none() {
                let others: Vec<Path> = places.iter().flatten().filter_map(Path::of).collect();
                let fits = |ty: &Type| *ty == input.ty;
                places[at] = Some(match input.is_pointer {
                    true => self.pointable(&others, offer.uses, fits)?,
                    false => self.lendable(depth, &others, offer.uses, fits)?,
                });
            }
        }
        let mut callee = offer.callee.clone();
        let is_inferred = matches!(callee, Callee::Function(_, Some(_))) && self.chance(50);
        if let (Callee::Function(_, argument), true) = (&mut callee, is_inferred) {
            *argument = None;
        }
        // What the callee can change, which is worth passing by value as well.
        let mut exposed: Vec<Expr> = places.iter().flatten().filter(|it| is_plain(it)).cloned().collect();
        exposed.extend(self.nameable(|it| it.uses() & offer.uses != 0).iter().map(Expr::variable));
        let mut arguments: Vec<Expr> = Vec::new();
        for (input, place) in inputs.iter().zip(places) {
            let twin = exposed.iter().find(|it| it.ty == input.ty);
            arguments.push(match place {
                Some(place) => place.lend(),
                None if twin.is_some() && offer.is_own() && self.chance(50) => twin.cloned()?,
                None if is_inferred => self.varying(&input.ty, depth),
                None => self.argument(&callee, &arguments, &input.ty, depth),
            });
        }
        Some(Expr::new(Kind::Call(callee), arguments, &offer.signature.result))
    }

    fn argument(&mut self, callee: &Callee, earlier: &[Expr], ty: &Type, depth: usize) -> Expr {
        match (callee, earlier) {
            (Callee::Function(..), _) => self.wanted(ty, depth),
            (Callee::Macro(_) | Callee::Prelude(_) | Callee::Kit(_), _) => self.varying(ty, depth),
            (_, []) | (Callee::LibraryMethod("map"), _) => self.typed(ty, depth),
            (Callee::LibraryMethod("sort_by"), _) => self.order(ty),
            (Callee::LibraryMethod(_), [map]) if matches!(map.ty, Type::Map(..)) => self.key(ty, depth),
            (Callee::LibraryMethod("resize"), [_]) => self.varying(ty, depth).with_number("%", 5),
            (Callee::LibraryMethod("insert" | "remove"), [list])
            | (Callee::LibraryMethod("swap"), [list, ..]) => {
                self.index(&list.operands[0], depth).converted(ty)
            }
            _ => self.wanted(ty, depth),
        }
    }

    pub(super) fn function_value(&mut self, signature: &Rc<Signature>) -> Option<Expr> {
        let named = self.own.iter().find_map(|offer| match offer.callee {
            Callee::Function(index, None) if offer.signature == **signature => Some((index, offer.uses)),
            _ => None,
        });
        if let Some((index, uses)) = named.filter(|_| self.chance(40)) {
            self.make_use(uses | INDIRECT)?;
            return Some(Expr::new(Kind::FunctionName(index), [], &Type::Function(signature.clone())));
        }
        let has_room = !self.context.in_macro && self.context.nesting < 5;
        has_room.then(|| self.closure(signature, |it, _| it.body(&signature.result, 0..=2)))
    }

    pub(super) fn constant_closure(&mut self, signature: &Rc<Signature>) -> Expr {
        self.closure(signature, |it, _| {
            let result = (signature.result != Type::Void).then(|| it.constant(&signature.result));
            vec![Stmt { stand_in: result.clone(), ..it.stmt(Action::Return, Vec::from_iter(result), []) }]
        })
    }

    pub(super) fn closure(
        &mut self,
        signature: &Rc<Signature>,
        body: impl FnOnce(&mut Self, &[Variable]) -> Block,
    ) -> Expr {
        self.uses |= INDIRECT;
        let function = self.within(|it| {
            it.context.loops.clear();
            it.context.visible.iter_mut().for_each(|it| it.changeable &= it.uses() != 0);
            // It captures whole variables, and may outlive what a local pointer points to.
            let captured = it.nameable(|it| !it.variable.is_pointer());
            it.context
                .visible
                .retain(|it| it.nesting == 0 || captured.iter().any(|own| own.id == it.variable.id));
            let parameters: Vec<_> = signature.inputs.iter().map(|input| it.parameter(input)).collect();
            let body = body(it, &parameters);
            Function {
                name: "",
                form: Form::Literal,
                owner: "",
                parameters,
                signature: (**signature).clone(),
                body,
            }
        });
        Expr::new(Kind::Closure(function.into()), [], &Type::Function(signature.clone()))
    }
}
