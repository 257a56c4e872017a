//! What the prelude offers for each type.

use super::Generator;
use super::call::Offer;
use super::place::Part;
use super::scope::ANYTHING;
use crate::tree::Callee::{self, LibraryMethod, Prelude};
use crate::tree::{Action, Expr, Form, Kind, Stmt, Variable};
use crate::types::{Input, Signature, Type};

impl Generator {
    pub(super) fn library_offers(&self, ty: &Type) -> Vec<Offer> {
        let (value, lent, index) = (&ty.by_value(), &ty.lent(), &Type::ISIZE.by_value());
        let mut offers = Vec::new();
        let mut offer = |callee: Callee, inputs: &[&Input], result: &Type| {
            let uses =
                if matches!(callee, Callee::Value | LibraryMethod("map" | "filter")) { ANYTHING } else { 0 };
            let inputs = inputs.iter().copied().cloned().collect();
            offers.push(Offer { callee, signature: Signature { inputs, result: result.clone() }, uses });
        };
        offer(Prelude("swap"), &[lent, lent], &Type::Void);
        offer(Prelude("replace"), &[lent, value], ty);
        match ty {
            Type::Int(_) => {
                ["min", "max"].into_iter().for_each(|name| offer(Prelude(name), &[value, value], ty))
            }
            Type::Str => {
                offer(LibraryMethod("push"), &[lent, &Type::Char.by_value()], &Type::Void);
                offer(LibraryMethod("clear"), &[lent], &Type::Void);
            }
            Type::Map(key, entry) => {
                offer(LibraryMethod("contains"), &[value, &key.by_value()], &Type::Bool);
                offer(LibraryMethod("get"), &[value, &key.by_value()], &entry.option());
                offer(LibraryMethod("remove"), &[lent, &key.by_value()], &entry.option());
                offer(LibraryMethod("keys"), &[value], &key.list());
                offer(LibraryMethod("values"), &[value], &entry.list());
            }
            Type::Option(payload) | Type::Result(payload, _) => {
                offer(LibraryMethod("unwrap"), &[value], payload);
                offer(LibraryMethod("unwrap_or"), &[value, &payload.by_value()], payload);
                let is_option = matches!(ty, Type::Option(_));
                let (test, name, receiver) =
                    if is_option { ("is_some", "take", lent) } else { ("is_ok", "ok", value) };
                offer(LibraryMethod(test), &[value], &Type::Bool);
                offer(LibraryMethod(name), &[receiver], &payload.option());
            }
            Type::Function(it) => {
                offer(Callee::Value, &[value].into_iter().chain(&it.inputs).collect::<Vec<_>>(), &it.result)
            }
            Type::List(element) | Type::Array(element, _) => {
                let item = &element.by_value();
                let function = |result: &Type| {
                    Type::Function(Signature { inputs: vec![item.clone()], result: result.clone() }.into())
                        .by_value()
                };
                offer(LibraryMethod("is_empty"), &[value], &Type::Bool);
                offer(LibraryMethod("last"), &[value], &element.option());
                offer(LibraryMethod("reversed"), &[value], &element.list());
                offer(LibraryMethod("map"), &[value, &function(element)], &element.list());
                offer(LibraryMethod("filter"), &[value, &function(&Type::Bool)], &element.list());
                offer(LibraryMethod("swap"), &[lent, index, index], &Type::Void);
                offer(LibraryMethod("reverse"), &[lent], &Type::Void);
                offer(LibraryMethod("fill"), &[lent, item], &Type::Void);
                if !self.sort_keys(element).is_empty() {
                    let less = Signature { inputs: vec![item.clone(); 2], result: Type::Bool };
                    offer(
                        LibraryMethod("sort_by"),
                        &[lent, &Type::Function(less.into()).by_value()],
                        &Type::Void,
                    );
                }
                if self.has_true_order(element) {
                    offer(LibraryMethod("sort"), &[lent], &Type::Void);
                }
                if self.has_order(element) {
                    offer(LibraryMethod("contains"), &[value, item], &Type::Bool);
                }
                if element.int().is_some() {
                    offer(LibraryMethod("sum"), &[value], element);
                }
                if let Type::List(_) = ty {
                    for _ in 0..3 {
                        offer(LibraryMethod("push"), &[lent, item], &Type::Void);
                        offer(LibraryMethod("pop"), &[lent], &element.option());
                    }
                    offer(LibraryMethod("insert"), &[lent, index, item], &Type::Void);
                    offer(LibraryMethod("remove"), &[lent, index], element);
                    offer(LibraryMethod("extend"), &[lent, value], &Type::Void);
                    offer(LibraryMethod("resize"), &[lent, index, item], &Type::Void);
                    offer(LibraryMethod("clear"), &[lent], &Type::Void);
                }
            }
            _ => {}
        }
        offers
    }

    /// The parts that have an order, or a length.
    pub(super) fn sort_keys(&self, element: &Type) -> Vec<Part> {
        let is_key =
            |part: &Part| part.stays_put() && (self.has_true_order(&part.ty) || part.ty.element().is_some());
        self.parts(element).into_iter().filter(is_key).collect()
    }

    /// The part of a variable, or something coarser.
    pub(super) fn sort_key(&mut self, part: Part) -> impl Fn(&mut Self, &Variable) -> Expr + use<> {
        let by_length = part.ty.element().is_some() && (!self.has_true_order(&part.ty) || self.chance(50));
        let modulus = self.pick(&[2, 3, 100]);
        move |it, whole| match part.of(&it.program, Expr::variable(whole)) {
            key if by_length => key.length(),
            key if key.ty.int().is_some() => key.with_number("%", modulus),
            key => key,
        }
    }

    /// For `sort_by`: a true order without effects, and with ties to show that the sort is stable.
    pub(super) fn order(&mut self, ty: &Type) -> Expr {
        let Type::Function(signature) = ty else { unreachable!("not a function") };
        let part = self.pick(&self.sort_keys(&signature.inputs[0].ty));
        let (key, op) = (self.sort_key(part), self.pick(&["<", ">"]));
        let mut less = self.closure(signature, |it, parameters| {
            let test = key(it, &parameters[0]).test(op, key(it, &parameters[1]));
            // With id 0 it is never taken out, and whatever stood in for it might be no true order.
            vec![Stmt { id: 0, ..it.stmt(Action::Return, [test], []) }]
        });
        if let (Kind::Closure(function), true) = (&mut less.kind, self.chance(60)) {
            function.form = Form::Bare;
        }
        less
    }
}
