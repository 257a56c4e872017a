//! A Crow value that stands for a class with virtual functions. It is held by an object of a derived class, whose
//! overrides call its methods.

use super::super::operand::Operand;
use super::{Passed, Request, errors};
use crate::check::Checker;
use crate::types::imported::*;
use crate::types::{Instance, SymbolKind, Type, TypeId};

const TEXTS: &str = "crow_texts";

impl Checker<'_> {
    /// `value` as what converts to `target`: a reference, a pointer or a smart pointer to a class.
    pub(super) fn implement(&mut self, value: Operand, target: Option<&CppType>) -> Operand {
        let (owner, base) = match target {
            Some(CppType::Named(owner)) if let Shape::Owner(CppType::Named(base)) = &owner.shape => {
                (Some(&owner.name), &base.name)
            }
            Some(CppType::Named(base)) => (None, &base.name),
            Some(CppType::Pointer(target)) if let CppType::Named(base) = &**target => (None, &base.name),
            _ => {
                let help = "a Crow value goes only where a reference, pointer, `unique_ptr` or `shared_ptr` to a class with virtual functions is expected";
                return self.fail(errors::cannot_go(value.span, &self.describe(value), help), &[value]);
            }
        };
        let Some(Answer::Virtuals(virtuals)) =
            self.model.imports.ask(&Question::Virtuals(base.clone()), value.span)
        else {
            return self.spoiled(value.span, &[value]);
        };
        let (mut methods, mut overrides) = (Vec::new(), String::new());
        for function in virtuals.clone() {
            match self.override_for(value.ty, &function, methods.len()) {
                Ok((method, text)) => {
                    self.reach(method.symbol);
                    methods.push(method);
                    overrides += &text;
                }
                Err(why) if function.is_pure => {
                    return self.fail(
                        errors::does_not_implement(value.span, &self.show(value.ty), base, why),
                        &[value],
                    );
                }
                Err(_) => {}
            }
        }
        if overrides.contains(TEXTS) {
            overrides += &format!(" mutable crow_Texts<::std::set<::std::string>> {TEXTS};");
        }
        let (holder, held) = match self.is_loan(value) {
            true => ("crow_Borrowed".to_owned(), "{#}"),
            false => (format!("crow_Held<{}>", self.model.layout(value.ty).size), "{#, #_0, #_1}"),
        };
        let ty = format!("crow_Implementation<{holder}, {}>", methods.len());
        let hooks =
            String::from_iter((1..=methods.len()).map(|at| format!("{{#_{}, #_{}}}, ", 2 * at, 2 * at + 1)));
        let form = Form::new(&ty, format!("{ty}{{{held}, {{{hooks}{{}}}}, crow_at}}"))
            .with_role(Role::Implementation(methods));
        let prelude = format!(
            "struct crow_Derived final : crow_Id<{base}> {{ {ty} crow_self; \
             explicit crow_Derived({ty}&& crow_given) : crow_self(static_cast<{ty}&&>(crow_given)) {{}}{overrides} }};"
        );
        let mut operands = vec![Passed { operand: value, forms: vec![form] }];
        let code = match owner {
            Some(owner) => format!("{owner}(new crow_Derived($0))"),
            None if self.is_loan(value) => {
                let (lent, kind) = (self.emit(value), stable_hash((self.show(value.ty), &prelude)));
                operands.push(self.lender_for(lent, value.span).0);
                let stand_in = format!("crow_stand_in<{base}, crow_Derived>($0, $1, {kind}u)");
                match target {
                    Some(CppType::Pointer(_)) => format!("+{stand_in}.base"),
                    _ => stand_in,
                }
            }
            None => format!("crow_Boxed<{base}>(new crow_Derived($0))"),
        };
        self.use_cpp(Request { prelude, ..Request::new("implement", code, operands, value.span) })
    }

    /// The method of `ty` for `function`, and the C++ that calls it, as the hooks at `position`.
    fn override_for(
        &self,
        ty: TypeId,
        function: &Virtual,
        position: usize,
    ) -> Result<(Instance, String), String> {
        let Virtual { name, params, result, qualifiers, .. } = function;
        let method = self.parsed.names.find(name).and_then(|name| self.model.method(ty, name));
        let method =
            method.ok_or_else(|| format!("it has no method for `{result} {name}({})`", params.join(", ")))?;
        let (signature, args) = (self.model.signature(method.symbol), self.model.types.list(method.args));
        let is_plain = signature.generics.len() <= args.len()
            || self.model.symbols[method.symbol].kind == SymbolKind::Requirement;
        let differs =
            || format!("its method `{name}` does not match `{result} {name}({})`", params.join(", "));
        if !is_plain || signature.params.len() != params.len() {
            return Err(differs());
        }
        let returned = self.model.types.substitute(signature.result, args);
        let is_view = returned == Type::STR && !["std::basic_string<char>", "void"].contains(&&**result);
        if result.ends_with('&') && !(is_view && result.starts_with("const ")) {
            return Err(differs());
        }
        let own =
            Vec::from_iter(signature.params.iter().map(|&param| self.model.types.substitute(param, args)));
        let call = self.cpp_signature(&own, returned).ok_or_else(differs)?;
        // Of several overloads, a method overrides those whose arguments it takes.
        let given = Vec::from_iter(params.iter().map(|param| format!("crow_Id<{param}>&&"))).join(", ");
        let gives = if is_view { "true".to_owned() } else { format!("{call}::gives<{result}>") };
        let test = format!("crow_If<{call}::takes<{given}> && {gives}, int>()");
        if matches!(
            self.ask_about(&test, "", &[], self.declared_at(method.symbol)),
            super::resolve::Reply::Refused(_)
        ) {
            return Err(differs());
        }
        let declared = Vec::from_iter(
            params.iter().enumerate().map(|(at, param)| format!("crow_Id<{param}> crow_a{at}")),
        )
        .join(", ");
        let passed = String::from_iter((0..params.len()).map(|at| format!(", CROW_PASS(crow_a{at})")));
        let arguments =
            format!("crow_self.self.get(), crow_self.methods[{position}], crow_self.site{passed}");
        let value = match is_view {
            true => format!("{TEXTS}.keep<{result}>({call}::call({arguments}), crow_self.site)"),
            false => format!("{call}::call_for<{result}>({arguments})"),
        };
        let text =
            format!(" crow_Id<{result}> {name}({declared}) {qualifiers} override {{ return {value}; }}");
        Ok((method, text))
    }
}
