//! A type's own operators.

use super::Generator;
use super::call::Offer;
use super::scope::INDIRECT;
use super::stmt::DEPTH;
use crate::tree::*;
use crate::types::{Int, Signature, Type};

const ARITHMETIC: &[Name] = &["+", "-", "*", "/", "%"];

impl Offer {
    /// Whether it serves for `op=` on a place of this type.
    pub fn updates(&self, ty: &Type) -> bool {
        matches!(self.callee, Callee::Method(name) if ARITHMETIC.contains(&name))
            && [&self.signature.inputs[0].ty, &self.signature.result] == [ty; 2]
    }
}

impl Generator {
    pub(super) fn operator(&mut self) -> Option<()> {
        let (owner, name) =
            (self.rng.choice(self.declared_types())?, self.pick(&[ARITHMETIC, &["+", NEGATION]].concat()));
        let define = |it: &mut Self, operand: Option<Type>| {
            let inputs = [owner.clone()].iter().chain(&operand).map(Type::by_value).collect();
            let result = if it.chance(75) { owner.clone() } else { it.any_type() };
            it.function(name, Form::Method, Signature { inputs, result }, Self::any_body);
        };
        match owner.argument() {
            _ if self.program.method(self.program.name(&owner), name).is_some() => return None,
            Some(_) if name == NEGATION => return None,
            Some(_) => self.with_type_parameter(|it| define(it, Some(Type::Parameter))),
            None => {
                let operand = if self.chance(50) { owner.clone() } else { self.any_type() };
                define(self, (name != NEGATION).then_some(operand));
            }
        }
        let Offer { signature, uses, .. } = self.own.last()?.clone();
        if name == "+" && signature.result == owner && signature.inputs[1].ty == owner {
            self.own.push(Offer { callee: Callee::Kit("added"), signature, uses: uses | INDIRECT });
        }
        Some(())
    }

    /// The parts of `place op= operand`, as [`Self::operation`] gives them.
    pub(super) fn own_operation(&mut self, place: &Expr) -> Option<(Name, Expr, Type)> {
        let lent = self.uses_of(place);
        let offer = self.offer(|it| it.updates(&place.ty) && it.uses & lent == 0)?;
        let Callee::Method(op) = offer.callee else { unreachable!("not an operator") };
        self.make_use(offer.uses | INDIRECT)?;
        Some((op, self.wanted(&offer.signature.inputs[1].ty, DEPTH), place.ty.clone()))
    }

    /// `==` with `hash`, or `<`, or all three, which look at one key and so disagree with the derived ones.
    pub(super) fn comparisons(&mut self, owner: &Type) {
        let parts: Vec<_> = self
            .sort_keys(owner)
            .into_iter()
            .filter(|it| !it.is_whole() && !self.involves(&it.ty, &|ty| ty == owner))
            .collect();
        let (of_part, shapes) =
            (self.rng.choice(parts).map(|part| self.sort_key(part)), self.shape_count(owner));
        let Some(tag) = self.rng.choice(0..shapes).or(of_part.as_ref().map(|_| 0)) else { return };
        let key = |it: &mut Self, whole: &Variable| match &of_part {
            Some(key) => key(it, whole),
            None => {
                let test = Expr::variable(whole).fits(it.variant_pattern(owner, tag, &|_, _| Pattern::Any));
                let blocks =
                    [0, 1].map(|rank| vec![it.stmt(Action::Give, [Expr::number(rank, &Type::ISIZE)], [])]);
                Expr::new(Kind::Choice(it.stmt(Action::If, [test], blocks).into()), [], &Type::ISIZE)
            }
        };
        for &name in self.pick(&[&["==", "hash", "<"][..], &["==", "hash", "<"], &["==", "hash"], &["<"]]) {
            let (count, result) = if name == "hash" { (1, Type::Int(Int::ALL[7])) } else { (2, Type::Bool) };
            let signature = Signature { inputs: vec![owner.by_value(); count], result: result.clone() };
            self.function(name, Form::Method, signature, |it, parameters, _| {
                let keys: Vec<_> = parameters.iter().map(|whole| key(it, whole)).collect();
                let kind =
                    if name == "hash" { Kind::Call(Callee::Prelude("hash_of")) } else { Kind::Binary(name) };
                vec![it.stmt(Action::Return, [Expr::new(kind, keys, &result)], [])]
            });
            // Only the language calls them.
            self.own.pop();
        }
    }
}
