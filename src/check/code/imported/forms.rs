//! The C++ types that an operand may go as.

use super::super::operand::{Operand, Value};
use super::places::Standing;
use super::{Passed, Request, errors};
use crate::check::Checker;
use crate::types::body::ExprKind;
use crate::types::imported::{ClassKind, Fate, Form, Role, Shape};
use crate::types::{IntType, Type, TypeId};

pub(super) const IMPLEMENTER: &str = "crow_Implementer";
const IMPLEMENTER_ADDRESS: &str = "crow_ImplementerAddress";
const FUNCTION_POINTER: &str = "crow_FunctionPointer<";
const STRING: &str = "::std::string";
const VIEW: &str = Form::TEXT_VIEW;
const C_STRING: &str = "const char*";

impl Checker<'_> {
    pub(super) fn passed(&mut self, operand: Operand) -> Passed {
        let is_float_literal = operand.is_untyped() && matches!(operand.value, Value::Float(_));
        let (read_as, operand) = (operand.ty, self.with_default_type(operand));
        let operand = self.in_place(operand);
        let forms = match self.is_loan(operand) {
            true => self.lent_forms(operand),
            false => self.value_forms(operand, read_as),
        };
        let Some(mut forms) = forms else {
            let help = match self.model.types.has_param(operand.ty) {
                true => "generic code is checked once, before its type arguments are known",
                false if self.is_loan(operand) => {
                    "C++ cannot change it in place: lend a C++ value such as a `std.vector`, or pass `list.ptr()`"
                }
                false if matches!(self.kind_of(operand.ty), Type::Func(..)) => {
                    "C++ must have a type for each parameter and the result: write `&cpp.std.string` for `&str`"
                }
                false => {
                    "numbers, pointers, strings, lists, options, tuples, functions and imported types can"
                }
            };
            let operand =
                self.fail(errors::cannot_go(operand.span, &self.describe(operand), help), &[operand]);
            return Passed { operand, forms: Vec::new() };
        };
        // Crow has no `0.5f`.
        forms.extend(is_float_literal.then(|| Form::new("float", "static_cast<float>(#)")));
        Passed { operand, forms }
    }

    /// The receiver of a method, or the left operand of an operator. With `has_members`, one that has `operator->` may
    /// go as what that leads to.
    pub(super) fn receiver(&mut self, operand: Operand, has_members: bool) -> Passed {
        let Some(class) =
            self.model.class(operand.ty).filter(|class| !matches!(class.kind, ClassKind::Enum(_)))
        else {
            return self.passed(operand);
        };
        let references: &[&str] = match self.standing(operand) {
            Standing::Temporary => &["&&", "&"],
            Standing::Variable => &["&"],
            Standing::Fixed => &[" const&", "&"],
        };
        let mut forms =
            Vec::from_iter(references.iter().map(|reference| Form::object(&class.spelling, reference)));
        if has_members {
            forms.extend([" const", ""].map(|qualifier| {
                let ty = format!("{}{qualifier}", class.spelling);
                Form::new(
                    format!("crow_Arrow<{ty}>::Type"),
                    format!("crow_through(*static_cast<{ty}*>(#), crow_at, 0)"),
                )
            }));
        }
        Passed { operand, forms }
    }

    fn value_forms(&self, operand: Operand, read_as: TypeId) -> Option<Vec<Form>> {
        let (model, ty) = (&*self.model, operand.ty);
        let read = || Some(Form::new(model.spelling(ty)?, format!("{}::read(#)", model.codec(ty)?)));
        Some(match self.kind_of(ty) {
            Type::Pointer(_) | Type::Int(_) | Type::Float(_) | Type::Bool | Type::Char => {
                self.scalar_forms(ty)?
            }
            Type::Str => {
                let survey = &model.imports.known.headers.survey;
                let [view, string, pointer] = self.text_forms();
                let known = [survey.has_string_view.then_some(view), survey.has_string.then_some(string)];
                known.into_iter().flatten().chain([pointer]).collect()
            }
            Type::Func(..) => self.function_forms(operand)?,
            Type::List(_) => {
                let vector = read()?;
                let other = format!("crow_Elements<{}, ::std::vector, ::std::array>", vector.ty);
                let other = Form::new(&other, format!("{other}{{{}, crow_at}}", vector.value));
                vec![vector, other]
            }
            Type::Array(..) => {
                let stored = model.stored_spelling(ty).map(|stored| Form::object(&stored, " const&"));
                stored.into_iter().chain(read()).collect()
            }
            Type::Cpp(_) => self.class_forms(operand, read_as)?,
            _ if self.may_implement(ty) => vec![Form::new(IMPLEMENTER, "")],
            Type::Tuple(_) | Type::Enum(..) => vec![read()?],
            _ => return None,
        })
    }

    fn scalar_forms(&self, ty: TypeId) -> Option<Vec<Form>> {
        let form = |ty: &str| Form::new(ty, format!("static_cast<{ty}>(#)"));
        let mut forms = Vec::from_iter(self.scalar_spellings(ty)?.iter().map(|spelling| form(spelling)));
        if matches!(self.kind_of(ty), Type::Pointer(target) if self.has_loose_forms(target)) {
            forms.push(loose_pointer(&forms[0].ty));
        }
        Some(forms)
    }

    /// Whether C++ has other types that Crow takes for this one.
    fn has_loose_forms(&self, ty: TypeId) -> bool {
        matches!(self.kind_of(ty), Type::Pointer(_) | Type::Int(_))
    }

    fn scalar_spellings(&self, ty: TypeId) -> Option<Vec<String>> {
        let own = self.model.spelling(ty);
        Some(match self.kind_of(ty) {
            Type::Int(IntType::I64 | IntType::Isize) => vec![own?, "long long".into()],
            Type::Int(IntType::U64 | IntType::Usize) => vec![own?, "unsigned long long".into()],
            _ if ty == Type::CSTR => vec![C_STRING.into(), own?],
            // To C++, what only Crow knows is a `void`.
            Type::Pointer(target) if own.is_none() && !self.model.is_object(target) => vec!["void*".into()],
            _ => vec![own?],
        })
    }

    /// As a view, a string and a pointer.
    fn text_forms(&self) -> [Form; 3] {
        let read = |ty| Form::new(ty, format!("crow_Text<{ty}>::read(#)"));
        [
            read(VIEW),
            read(STRING),
            Form::new(C_STRING, "static_cast<const char*>(#)").with_role(Role::Terminated),
        ]
    }

    fn class_forms(&self, operand: Operand, read_as: TypeId) -> Option<Vec<Form>> {
        let class = self.model.class(operand.ty)?;
        let (spelling, read) = (&class.spelling, class.read());
        Some(match class.kind {
            ClassKind::Path | ClassKind::Pointee(_) => return None,
            ClassKind::Enum(_) => vec![read],
            _ if read_as == Type::STR => {
                // A view has no NUL after it.
                let other = match class.kind {
                    ClassKind::Plain => Form::new(STRING, format!("{STRING}({})", read.value)),
                    _ => Form::new(C_STRING, format!("crow_c_string({}, crow_at)", read.value)),
                };
                vec![read, other]
            }
            _ if self.standing(operand) == Standing::Temporary => vec![Form::object(spelling, "&&")],
            ClassKind::Plain => {
                vec![read.clone(), Form::new(spelling, format!("{spelling}({})", read.value))]
            }
            ClassKind::Object => vec![read, Form::object(spelling, "&&").with_role(Role::Consumed)],
        })
    }

    fn function_forms(&self, operand: Operand) -> Option<Vec<Form>> {
        let Type::Func(params, result) = self.kind_of(operand.ty) else { return None };
        let signature = self.cpp_signature(self.model.types.list(params), result)?;
        let (callable, function) =
            (format!("crow_Callable<{signature}>"), format!("crow_Function<{signature}, crow_Tag>"));
        let mut forms =
            vec![Form::new(&callable, format!("{callable}{{{{#, #_0, #_1}}, {{#_2, #_3}}, crow_at}}"))];
        let captures_nothing = match self.kind_of_code(operand)? {
            ExprKind::Closure(closure) => self.frame.body[closure].captures.is_empty(),
            kind => matches!(kind, ExprKind::Function(_)),
        };
        if captures_nothing {
            let value = format!("{function}(#, {{#_2, #_3}}, crow_at)");
            let exact =
                self.model.spelling(operand.ty).map(|own| format!("{FUNCTION_POINTER}{own}, crow_Tag>"));
            forms.push(Form::new(&function, &value));
            forms.extend(exact.map(|exact| Form::new(&exact, format!("static_cast<{exact}>({value})"))));
        }
        Some(forms.into_iter().map(|form| form.with_role(Role::Callable)).collect())
    }

    pub(super) fn cpp_signature(&self, params: &[TypeId], result: TypeId) -> Option<String> {
        let codec = |&ty: &TypeId| match self.kind_of(ty) {
            Type::Pointer(_) if self.model.spelling(ty).is_none() => Some("crow_Scalar<void*>".to_owned()),
            _ => self.model.codec(ty),
        };
        Some(format!(
            "crow_Signature<{}>",
            [result].iter().chain(params).map(codec).collect::<Option<Vec<_>>>()?.join(", ")
        ))
    }

    /// The place itself, and then its address.
    fn lent_forms(&self, operand: Operand) -> Option<Vec<Form>> {
        let (model, ty) = (&*self.model, operand.ty);
        let address = |ty: &str| Form::new(format!("{ty}*"), format!("static_cast<{ty}*>(#)"));
        if ty == Type::STR {
            // `lent_text` gives them their values.
            return Some(
                ["&", "*"]
                    .map(|suffix| Form::new(format!("{STRING}{suffix}"), "").with_role(Role::WrittenBack))
                    .into(),
            );
        } else if let Type::List(element) = self.kind_of(ty) {
            let spanned = format!(
                "crow_Spanned<{}>",
                model.stored_spelling(element).filter(|_| model.imports.known.headers.survey.has_span)?
            );
            return Some(vec![
                Form::new(&spanned, format!("{spanned}::of(#, crow_at)")).with_role(Role::Elements),
            ]);
        }
        let spellings = match model.class(ty) {
            Some(class) => vec![class.spelling.clone()],
            None if model.is_scalar(ty) => self.scalar_spellings(ty)?,
            None if let Some(stored) = model.stored_spelling(ty) => vec![stored],
            None if self.may_implement(ty) => {
                return Some(vec![
                    Form::new(IMPLEMENTER, ""),
                    Form::new(IMPLEMENTER_ADDRESS, ""),
                    address("void"),
                ]);
            }
            None => return None,
        };
        let places = spellings.iter().map(|spelling| Form::object(spelling, "&"));
        let mut forms = Vec::from_iter(places.chain(spellings.iter().map(|spelling| address(spelling))));
        forms.extend(self.has_loose_forms(ty).then(|| loose_pointer(&format!("{}*", spellings[0]))));
        if matches!(self.kind_of(ty), Type::Int(int) if int.bits() == 32) {
            forms.push(Form::object(&format!("crow_LongFor<{}>", spellings[0]), "&"));
        }
        let is_plain_number = model.is_number(ty) || [Type::BOOL, Type::CHAR].contains(&ty);
        for form in forms.iter_mut().filter(|_| model.is_scalar(ty)) {
            if !is_plain_number || !form.ty.starts_with(&spellings[0]) {
                form.role = Role::Punned;
            }
        }
        Some(forms)
    }

    pub(super) fn may_implement(&self, ty: TypeId) -> bool {
        let is_users = |symbol| !self.parsed.modules[self.model.symbols[symbol].module].built_in;
        matches!(self.kind_of(ty), Type::Struct(symbol, _) | Type::Enum(symbol, _) | Type::Proto(symbol, _) if is_users(symbol))
            && !self.model.types.has_param(ty)
    }

    /// A parameter that takes anything has taken the first form, which is not the one to give it.
    pub(super) fn refine(&self, forms: &mut Vec<Form>, operand: Operand, fate: &Fate) {
        let chosen = forms[fate.form].ty.clone();
        let is_text = operand.ty == Type::STR && !self.is_loan(operand);
        let [_, string, pointer] = self.text_forms();
        if is_text && fate.is_variadic && chosen != C_STRING {
            *forms = vec![pointer];
        } else if is_text && fate.is_deduced && chosen != STRING {
            *forms = vec![string];
        } else if fate.is_variadic
            && (chosen == IMPLEMENTER || self.is_loan(operand) && chosen.ends_with('&'))
        {
            forms.retain(|form| form.ty.ends_with('*'));
        } else if fate.is_deduced && chosen == IMPLEMENTER && forms.len() > 1 {
            forms.retain(|form| form.ty.ends_with('*'));
        } else if fate.is_variadic
            && self.model.class(operand.ty).is_some_and(|class| class.shape == Shape::Text)
        {
            forms
                .retain(|form| form.ty == C_STRING || form.ty == chosen && !self.model.is_object(operand.ty));
        }
        if forms.is_empty() {
            forms.push(Form::new("void", ""));
        }
    }

    /// Leaves out the forms that a template may accept, only to fail on them.
    pub(super) fn without_traps(forms: &mut Vec<Form>) {
        // `push_back(const T&)` resolves even if a `T` cannot be copied.
        if forms.iter().any(|form| form.role == Role::Consumed) {
            forms.retain(|form| form.role == Role::Consumed);
        } else if forms.iter().any(|form| form.ty == STRING) {
            forms.retain(|form| form.ty != VIEW);
        }
    }

    /// `request` with each `&place` as its address, if it has any. A template or macro may take the place, only to fail on it.
    pub(super) fn with_addresses(&self, request: &Request) -> Option<Request> {
        let (mut request, is_address) = (request.clone(), |form: &Form| form.ty.ends_with('*'));
        let has_both = |forms: &[Form]| forms.iter().any(is_address) && !is_address(&forms[0]);
        let loans = request.operands.iter_mut().filter(|it| self.is_loan(it.operand) && has_both(&it.forms));
        (loans.map(|it| it.forms.retain(is_address)).count() > 0).then_some(request)
    }

    /// Whether `form` is a new C++ object, which would be gone when the use returns.
    pub(super) fn is_made_for_cpp(&self, operand: Operand, form: &Form, is_referred_to: bool) -> bool {
        let is_object = match () {
            _ if form.ty.ends_with(['&', '*'])
                || self.model.is_scalar(operand.ty)
                || self.is_loan(operand) =>
            {
                false
            }
            _ if form.ty == STRING => true,
            _ if form.ty == VIEW || self.is_cpp(operand.ty) => is_referred_to,
            _ => ["::std::", "crow_Callable", "crow_ViewGiver", "crow_Elements"]
                .iter()
                .any(|start| form.ty.starts_with(start)),
        };
        is_object && !matches!(operand.value, Value::Error)
    }
}

impl Request {
    /// With each function as a plain pointer, if one can go so. A template or `...` takes any object, only to fail on it.
    pub(super) fn with_function_pointers(&self) -> Option<Request> {
        let (mut request, is_pointer) = (self.clone(), |form: &Form| form.ty.starts_with(FUNCTION_POINTER));
        let functions =
            request.operands.iter_mut().filter(|it| it.forms.len() > 1 && it.forms.iter().any(is_pointer));
        (functions.map(|it| it.forms.retain(is_pointer)).count() > 0).then_some(request)
    }
}

/// A function value that keeps each `str` which it returns.
pub(super) fn giving_views(callable: &Form) -> Form {
    let ty = format!("crow_ViewGiver<{}, ::std::set<{STRING}>>", callable.ty);
    Form { value: format!("{ty}{{{}}}", callable.value), ty, role: Role::Callable }
}

/// Converts to any pointer that Crow would take for the same.
fn loose_pointer(pointer: &str) -> Form {
    Form::new(
        format!("crow_Pointer<{pointer}>"),
        format!("crow_Pointer<{pointer}>{{static_cast<{pointer}>(#)}}"),
    )
}
