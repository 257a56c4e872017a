//! What the prelude offers for each type.

use super::Generator;
use super::call::Offer;
use super::scope::ANYTHING;
use crate::tree::Callee::{self, LibraryMethod, Prelude};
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
            Type::Option(payload) | Type::Result(payload) => {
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
                if self.has_order(element) {
                    offer(LibraryMethod("sort"), &[lent], &Type::Void);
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
}
