//! The traits of a type in the Rust bindings: those that it derives, and those that call Crow's operators.

use indoc::formatdoc;

use super::TypeRef;
use super::rust::{Bindings, doc};
use crate::mir::Overload;
use crate::syntax::operator::{BinaryOp, Operator};

const ORDERING: &str = "::std::cmp::Ordering";

impl Bindings<'_> {
    pub fn derives(&self, id: TypeRef) -> Vec<&str> {
        let holds = self.interface[id].holds;
        let compares = self.interface.derives_comparison(id) && !holds.long_tuple;
        let is_exact = compares && !holds.float;
        let traits = [
            ("Clone", !holds.resource),
            ("Copy", self.is_copy(id)),
            ("Debug", !holds.long_tuple && !holds.function),
            ("PartialEq", compares),
            ("Eq", is_exact),
            ("PartialOrd", compares && !holds.disorder),
            ("Ord", is_exact && !holds.disorder),
            ("Hash", is_exact),
        ];
        traits.iter().filter(|(_, applies)| *applies).map(|(name, _)| *name).collect()
    }

    /// An operator stays a method with a name if it is unsafe, or is a `<` without the `==` that Rust asks for.
    pub fn is_trait_method(&self, index: usize) -> bool {
        let export = &self.interface.exports[index];
        let (Some(overload), Some(owner)) = (export.overload, export.owner) else { return false };
        !self.is_unsafe(export)
            && (overload != Overload::LESS || self.interface.overload(owner, Overload::EQUAL).is_some())
    }

    pub fn operators(&self, id: TypeRef) -> String {
        let (crossing, ty) = (&self.interface[id], self.ty(id));
        let is_exact = !crossing.holds.float || self.interface.overload(id, Overload::Hash).is_some();
        let star = if self.is_copy(id) { "*" } else { "" };
        let implement = |&index: &usize| {
            let compare = || self.call_of(index, &format!("{star}self, {star}crow_other"));
            match self.interface.exports[index].overload? {
                _ if !self.is_trait_method(index) => None,
                Overload::EQUAL => Some(equality(&ty, &compare(), is_exact)),
                Overload::LESS => Some(order(&ty, &compare(), is_exact)),
                Overload::Hash => Some(hash(&ty, &self.call_of(index, &format!("{star}self")))),
                Overload::Operator(operator) => Some(self.arithmetic(index, trait_of(operator))),
                _ => None,
            }
        };
        crossing.exports.iter().filter_map(implement).collect()
    }

    /// An operand that Crow takes by reference may be given as a value too.
    fn arithmetic(&self, index: usize, name: &str) -> String {
        let export = &self.interface.exports[index];
        let forms = |position: usize, name: &str| {
            let slot = export.params.get(position)?;
            let (ty, param) = (self.ty(slot.ty), self.param_type(slot));
            let by_value = (param == format!("&{ty}")).then(|| (ty, format!("&{name}")));
            Some(Vec::from_iter([(param, name.to_owned())].into_iter().chain(by_value)))
        };
        let (doc, method) = (doc(&export.label), name.to_lowercase());
        let result = export.result.as_ref().map_or("()".to_owned(), |slot| self.ty(slot.ty));
        let mut text = String::new();
        for right in forms(1, "crow_operand").map_or(vec![None], |all| all.into_iter().map(Some).collect()) {
            let [argument, param, operand] = right
                .map(|(ty, value)| [format!("<{ty}>"), format!(", crow_operand: {ty}"), format!(", {value}")])
                .unwrap_or_default();
            for (ty, value) in forms(0, "self").into_iter().flatten() {
                let call = self.call_of(index, &format!("{value}{operand}"));
                text += &formatdoc! {"

                    {doc}impl ::std::ops::{name}{argument} for {ty} {{
                        type Output = {result};
                        #[inline]
                        #[track_caller]
                        fn {method}(self{param}) -> {result} {{ {call} }}
                    }}
                "};
            }
            if export.has_compound_form() {
                let value = if self.is_copy(export.params[0].ty) { "*self" } else { "self" };
                let call = self.call_of(index, &format!("{value}{operand}"));
                text += &formatdoc! {"

                    impl ::std::ops::{name}Assign{argument} for {result} {{
                        #[inline]
                        #[track_caller]
                        fn {method}_assign(&mut self{param}) {{ *self = {call} }}
                    }}
                "};
            }
        }
        text
    }

    pub fn call_of(&self, index: usize, arguments: &str) -> String {
        format!("unsafe {{ super::{}::call_{index}({arguments}) }}", self.interface.prefix)
    }
}

fn trait_of(operator: Operator) -> &'static str {
    match operator {
        Operator::Negate => "Neg",
        Operator::Binary(BinaryOp::Add) => "Add",
        Operator::Binary(BinaryOp::Subtract) => "Sub",
        Operator::Binary(BinaryOp::Multiply) => "Mul",
        Operator::Binary(BinaryOp::Divide) => "Div",
        Operator::Binary(BinaryOp::Remainder) => "Rem",
        other => unreachable!("{other:?} is not arithmetic that a type may define"),
    }
}

fn equality(ty: &str, call: &str, is_exact: bool) -> String {
    let exact = if is_exact { &format!("\nimpl ::std::cmp::Eq for {ty} {{}}\n") } else { "" };
    formatdoc! {"

        impl ::std::cmp::PartialEq for {ty} {{
            #[track_caller]
            fn eq(&self, crow_other: &Self) -> bool {{ {call} }}
        }}
        {exact}"}
}

/// As in Crow, a value that holds these skips the ones that are `==`, and sorting uses only `<`.
fn order(ty: &str, call: &str, is_exact: bool) -> String {
    let mut text = formatdoc! {"

        impl ::std::cmp::PartialOrd for {ty} {{
            #[track_caller]
            fn lt(&self, crow_other: &Self) -> bool {{ {call} }}
            fn gt(&self, crow_other: &Self) -> bool {{ crow_other < self }}
            fn le(&self, crow_other: &Self) -> bool {{ !(crow_other < self) }}
            fn ge(&self, crow_other: &Self) -> bool {{ !(self < crow_other) }}
            fn partial_cmp(&self, crow_other: &Self) -> ::std::option::Option<{ORDERING}> {{
                (self == crow_other).then_some({ORDERING}::Equal)
                    .or_else(|| (self < crow_other).then_some({ORDERING}::Less))
                    .or_else(|| (crow_other < self).then_some({ORDERING}::Greater))
            }}
        }}
    "};
    if is_exact {
        text += &formatdoc! {"

            impl ::std::cmp::Ord for {ty} {{
                fn cmp(&self, crow_other: &Self) -> {ORDERING} {{
                    if self < crow_other {{ {ORDERING}::Less }} else {{ ::std::cmp::Ord::cmp(&(crow_other < self), &false) }}
                }}
            }}
        "};
    }
    text
}

fn hash(ty: &str, call: &str) -> String {
    formatdoc! {"

        impl ::std::hash::Hash for {ty} {{
            fn hash<crow_Hasher: ::std::hash::Hasher>(&self, crow_state: &mut crow_Hasher) {{ crow_state.write_u64({call}) }}
        }}
    "}
}
