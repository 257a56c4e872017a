//! Globals and small functions of one type, which let the disturbance of a drill hide in a call.

use super::Generator;
use super::call::Offer;
use super::drill::{Threat, is_resizable};
use super::place::is_plain;
use super::scope::Role;
use crate::tree::*;
use crate::types::{Signature, Type};

impl Generator {
    pub(super) fn choose_theme(&mut self) {
        let holds_list = |ty: &&Type| self.parts(ty).iter().any(|part| is_resizable(&part.ty));
        let choices: Vec<Type> = self.palette.iter().filter(holds_list).cloned().collect();
        let trees: Vec<Type> = choices.iter().filter(|ty| self.holds_tree(ty)).cloned().collect();
        let theme = self.rng.choice(trees).filter(|_| self.chance(75)).unwrap_or_else(|| self.pick(&choices));
        let mut types = vec![theme.clone(); self.pick(&[1, 1, 2])];
        types.extend(self.chance(30).then(|| self.palette[0].clone()));
        for ty in types {
            // A name that no local hides.
            let (name, initialiser) = (self.names.fresh(), Some(self.constant(&ty)));
            let variable = self.declare_as(name, &ty, true, Role::Global(1 << self.program.globals.len()));
            self.program.globals.push(Global { variable, initialiser });
        }
        if self.chance(40) {
            self.global_pointer();
        }
        if self.chance(70) {
            self.slicer(&theme);
        }
        for _ in 0..self.rng.usize(2..=3) {
            let (name, signature) = (self.names.fresh(), self.themed_signature(&theme));
            self.function(name, Form::Plain, signature.clone(), Self::meddling_body);
            if self.chance(10) {
                self.add_callable(Type::Function(signature.into()));
            }
        }
        self.theme = Some(theme);
    }

    fn themed_signature(&mut self, theme: &Type) -> Signature {
        let mut types = vec![theme.clone()];
        types.extend(self.parts(theme).into_iter().map(|part| part.ty).filter(is_resizable));
        let mut inputs = vec![self.pick(&types).by_value()];
        for _ in 0..self.pick(&[0, 0, 1]) {
            let (ty, lent) = (self.pick(&types), self.chance(80));
            inputs.push(self.input(ty, lent));
        }
        self.rng.shuffle(&mut inputs);
        let result = if self.chance(75) { self.pick(&types) } else { self.pick(&[Type::Void, Type::ISIZE]) };
        Signature { inputs, result }
    }

    /// Disturbs what its caller can see, looks at its parameters only then, and gives a share of something.
    fn meddling_body(&mut self, parameters: &[Variable], itself: &Offer) -> Block {
        let (mut body, mut shown) = (Vec::new(), parameters.to_vec());
        for _ in 0..self.pick(&[0, 0, 1, 1, 1, 2]) {
            let outer = self.outer_variable(parameters, &itself.signature);
            let variable = outer.filter(|_| self.chance(75)).unwrap_or_else(|| self.pick(parameters));
            let place = self.subject_in(&variable);
            body.extend(place.map(|place| self.disturbance(&place, Threat::Change)).unwrap_or_default());
            shown.push(variable);
        }
        shown.retain(|_| self.chance(50));
        shown.extend(self.outer_variable(parameters, &itself.signature).filter(|_| self.chance(50)));
        if !shown.is_empty() {
            let print = self.print(shown, Vec::new(), &Type::Void);
            body.push(self.evaluate(print));
        }
        let result = &itself.signature.result;
        if *result != Type::Void {
            let given = self.place(0, &[], |it, part| it.uses() == 0 && part.ty == *result);
            let source =
                given.filter(|it| is_plain(it) && self.chance(85)).unwrap_or_else(|| self.typed(result, 0));
            let value = if self.chance(30) { self.echo(&source) } else { self.view(&source) };
            body.push(self.last_return(value));
        }
        body
    }

    /// A function that does nothing but give a share of what it is lent.
    fn slicer(&mut self, theme: &Type) {
        let lists = self.parts(theme).into_iter().filter(|part| part.stays_put() && is_resizable(&part.ty));
        let Some(ty) = self.rng.choice(lists.map(|part| part.ty).collect::<Vec<_>>()) else { return };
        let (name, signature) =
            (self.names.fresh(), Signature { inputs: vec![ty.by_value()], result: ty.clone() });
        self.function(name, Form::Plain, signature, |it, parameters, _| {
            let operands = [Expr::variable(&parameters[0]), Expr::number(0, &Type::ISIZE)];
            vec![it.last_return(Expr::new(Kind::Slice(true, false), operands, &ty))]
        });
    }
}
