//! From a request to checked code.
//!
//! Take `names.insert(text)`, with a `var names` and a `str`. The code is `$0.insert($1)`. `$1` may go as a view, a
//! string or a pointer, and clang picks the first with which the call resolves. What became of each operand then shows
//! whether the receiver is changed, a number must be checked, or an object is taken.

use super::super::operand::{Operand, Value};
use super::places::Standing;
use super::temporaries::may_refer_to_operands;
use super::{Passed, Request, Resolved, errors};
use crate::check::Checker;
use crate::source::Span;
use crate::types::body::{Conversion, ExprId, ExprKind};
use crate::types::imported::*;
use crate::types::{IntType, Type, TypeId};

pub(super) enum Reply {
    Resolved(Box<Choice>),
    Refused(Refusal),
    /// With the name of its result.
    Open(String),
}

pub(super) struct Choice {
    pub forms: Vec<Form>,
    pub outcome: Outcome,
    pub origin: String,
}

impl Checker<'_> {
    pub(super) fn use_cpp(&mut self, request: Request) -> Operand {
        self.try_cpp(&request).unwrap_or_else(|refusal| self.refuse(&request, &refusal))
    }

    pub(super) fn refuse(&mut self, request: &Request, refusal: &Refusal) -> Operand {
        let refusal = &self.most_telling(request, refusal);
        let says =
            |words: &str| refusal.notes.iter().chain([&refusal.message]).any(|text| text.contains(words));
        let captures = |passed: &Passed| matches!(&passed.forms[..], [only] if only.role == Role::Callable);
        let diagnostic = match () {
            _ if says("(*)") && request.operands.iter().any(captures) => errors::refused_with(
                request.span,
                refusal,
                "only a named function, or a literal that captures nothing, becomes a function pointer",
            ),
            _ if says("from a Crow value to") && says(" *`") => {
                errors::refused_with(request.span, refusal, "a Crow value fits a pointer only as `&place`")
            }
            _ if says("expects an lvalue") || says("would lose const") => {
                errors::refused_with(request.span, refusal, "a parameter that C++ changes takes `&place`")
            }
            _ => errors::refused(request.span, refusal),
        };
        self.fail(diagnostic, &Vec::from_iter(request.operands.iter().map(|passed| passed.operand)))
    }

    /// The `refusal` is for the first form of each operand, and so may blame one that would have gone in another.
    fn most_telling(&self, request: &Request, refusal: &Refusal) -> Refusal {
        if refusal.is_in_template || refusal.is_unknown_name() {
            return refusal.clone();
        }
        let mut chosen =
            Vec::from_iter(request.operands.iter().map(|it| Vec::from_iter(it.forms.first().cloned())));
        let mut best = refusal.clone();
        for (position, passed) in request.operands.iter().enumerate().skip(request.has_receiver.into()) {
            for form in passed.forms.iter().skip(1) {
                let mut forms = chosen.clone();
                forms[position] = vec![form.clone()];
                if let Reply::Refused(other) =
                    self.ask_about(&request.code, &request.prelude, &forms, request.span)
                    && other.reach > best.reach
                {
                    (chosen, best) = (forms, other);
                }
            }
        }
        best
    }

    /// Adds nothing to the body if C++ refuses.
    pub(super) fn try_cpp(&mut self, request: &Request) -> Result<Operand, Refusal> {
        let (operands, span) =
            (Vec::from_iter(request.operands.iter().map(|passed| passed.operand)), request.span);
        if operands.iter().any(|operand| self.is_error(operand.ty)) {
            return Ok(self.spoiled(span, &operands));
        }
        let mut choice = match self.resolve(request, None) {
            Reply::Resolved(choice) => choice,
            Reply::Refused(refusal) => {
                if let Some(other) = self.with_arrays(request, &refusal) {
                    return self.try_cpp(&other);
                }
                let others = [
                    refusal.is_in_template.then(|| self.with_addresses(request)).flatten(),
                    self.with_literals(request).or_else(|| request.with_function_pointers()),
                ];
                return others.iter().flatten().find_map(|other| self.try_cpp(other).ok()).ok_or(refusal);
            }
            Reply::Open(result) => {
                // The other question that a receiver needs may as well go with this one.
                self.as_const(request);
                return Ok(self.guess(self.model.spelled_type(&result), span));
            }
        };
        if let Some(position) =
            choice.forms.iter().position(|form| form.ty.starts_with(super::forms::IMPLEMENTER))
        {
            let mut request = request.clone();
            let stands_in =
                self.implement(operands[position], choice.outcome.fates[position].converted.as_ref());
            request.operands[position] = self.passed(stands_in);
            return self.try_cpp(&request);
        }
        let (mut is_variable, mut is_changed) = (false, request.has_receiver && self.is_changed_by(&choice));
        let mut has_const_overload = false;
        if is_changed && let Some(Reply::Resolved(other)) = self.as_const(request) {
            has_const_overload = true;
            let is_array = matches!(other.outcome.ty, CppType::Array(..));
            if choice.outcome.is_lvalue && other.outcome.is_lvalue && !is_array {
                (is_variable, is_changed, choice) = (!choice.outcome.is_const, false, other);
            }
        }
        let mut args = Vec::new();
        for (position, &operand) in operands.iter().enumerate() {
            args.push(match position == 0 && is_changed {
                true => self.changed_receiver(operand, has_const_overload),
                false => self.adapted(operand, position, &mut choice),
            });
        }
        let code = match request.is_discarded {
            true => request.code.clone(),
            false => self.keep_temporaries(request, &mut choice, &mut args),
        };
        let Choice { forms, outcome, origin } = *choice;
        let has_const_receiver = request.has_receiver && forms[0].ty.ends_with(" const&");
        let used = CppUse {
            prelude: request.prelude.clone(),
            follows_texts: outcome.calls_unknown,
            ..CppUse::new(self.cpp_module(), &request.hint, code, forms, Gives::Value)
        };
        let resolved =
            Resolved { outcome, origin, has_const_receiver, is_variable, is_call: request.is_call };
        Ok(self.add_use(used, args, resolved, request.keeps_class, span))
    }

    fn is_changed_by(&self, choice: &Choice) -> bool {
        let is_only_read = choice.forms[0].ty.ends_with(" const&") || choice.outcome.fates[0].is_const;
        !is_only_read && choice.forms[0].ty.ends_with('&') && !choice.forms[0].ty.ends_with("&&")
    }

    /// What the request would mean if its receiver, which is a variable, were `const`.
    fn as_const(&mut self, request: &Request) -> Option<Reply> {
        let receiver = request.operands.first().filter(|_| request.has_receiver)?.operand;
        let is_real = !request.operands.iter().any(|passed| self.is_guess(passed.operand.ty));
        let form = self
            .model
            .class(receiver.ty)
            .filter(|_| is_real && self.standing(receiver) == Standing::Variable)?
            .read();
        Some(self.resolve(request, Some(form)))
    }

    /// Asks again where the answer shows that an operand should have gone in another form.
    pub(super) fn resolve(&self, request: &Request, receiver: Option<Form>) -> Reply {
        let mut forms = Vec::from_iter(request.operands.iter().map(|passed| passed.forms.clone()));
        forms.iter_mut().zip(receiver).for_each(|(first, receiver)| *first = vec![receiver]);
        let ask = |forms: &[Vec<Form>]| self.ask_about(&request.code, &request.prelude, forms, request.span);
        let (first, mut better) = (ask(&forms), forms.clone());
        match &first {
            Reply::Refused(refusal) if refusal.is_in_template => {
                better.iter_mut().for_each(Self::without_traps)
            }
            Reply::Resolved(choice) => {
                for ((forms, passed), fate) in
                    better.iter_mut().zip(&request.operands).zip(&choice.outcome.fates)
                {
                    self.refine(forms, passed.operand, fate);
                }
            }
            _ => {}
        }
        match (better != forms).then(|| ask(&better)) {
            Some(second @ Reply::Resolved(_)) => second,
            Some(second @ Reply::Open(_)) if matches!(first, Reply::Refused(_)) => second,
            _ => first,
        }
    }

    pub(super) fn ask_about(&self, code: &str, prelude: &str, forms: &[Vec<Form>], span: Span) -> Reply {
        let types = forms.iter().map(|forms| forms.iter().map(|form| form.ty.clone()).collect()).collect();
        let expression = Expression {
            module: self.cpp_module(),
            code: code.to_owned(),
            prelude: prelude.to_owned(),
            forms: types,
        };
        let (question, imports) = (Question::Use(expression), &self.model.imports);
        let (outcome, origin) = match imports.ask(&question, span) {
            Some(Answer::Use(Ok(outcome))) => (outcome.clone(), None),
            Some(Answer::Use(Err(refusal))) => return Reply::Refused(refusal.clone()),
            _ => {
                let result = format!("{}::crow_Type", question.namespace());
                let Some(hint) = imports.known.hints.get(&(span, code.to_owned())) else {
                    return Reply::Open(result);
                };
                let fates = vec![Fate { is_const: true, ..Fate::default() }; forms.len()];
                (Outcome { fates, temporaries: Vec::new(), ..hint.clone() }, Some(result))
            }
        };
        let forms =
            Vec::from_iter(forms.iter().zip(&outcome.fates).map(|(forms, fate)| forms[fate.form].clone()));
        let origin = origin.unwrap_or_else(|| {
            let code = fill_operands(code, |at| format!("crow_some<{}>()", forms[at].ty));
            format!("crow_Value<decltype(({}))>", code.replace("crow_at", "\"\""))
        });
        Reply::Resolved(Box::new(Choice { forms, outcome, origin }))
    }

    /// The argument for an operand, with the checks that C++ would leave out.
    fn adapted(&mut self, operand: Operand, position: usize, choice: &mut Choice) -> ExprId {
        let (converted, span) = (choice.outcome.fates[position].converted.as_ref(), operand.span);
        let operand = match (self.kind_of(operand.ty), converted) {
            _ if self.is_loan(operand) => operand,
            (Type::Int(_), Some(to)) if let Some(to) = self.narrowed(operand.ty, to) => {
                self.within_range(operand, to)
            }
            (Type::Float(_), Some(to)) if self.narrows(operand.ty, to) => self.fail(
                errors::lossy(span, "a float", "an integer", "say how, as in `value as int`"),
                &[operand],
            ),
            (Type::Str, Some(CppType::Bool)) => self.fail(
                errors::lossy(span, "a `str`", "a `bool`", "test it, as in `!text.is_empty()`"),
                &[operand],
            ),
            (Type::Tuple(_) | Type::Enum(..), Some(to)) if self.narrows(operand.ty, to) => {
                let from = format!("`{}`", self.show(operand.ty));
                self.fail(
                    errors::lossy(
                        span,
                        &from,
                        "one with narrower parts",
                        "give its parts the types that C++ has",
                    ),
                    &[operand],
                )
            }
            (Type::Func(_, result), Some(to))
                if result == Type::STR && *to.shape() == (Shape::Function { gives_view: true }) =>
            {
                choice.forms[position] = super::forms::giving_views(&choice.forms[position]);
                operand
            }
            _ => operand,
        };
        let (arg, form) = (self.emit(operand), &mut choice.forms[position]);
        let is_kept = choice.outcome.fates[position].is_referred_to && !form.ty.ends_with('&');
        // As a value of its own, what is made for C++ lasts to the end of the statement.
        let made = match () {
            _ if form.role == Role::WrittenBack => {
                return self.lent_text(arg, form, choice.outcome.calls_unknown, span);
            }
            _ if !may_refer_to_operands(&choice.outcome) => return arg,
            _ if self.is_made_for_cpp(operand, form, is_kept) => self.model.spelled_type(&form.ty),
            _ if is_kept && self.model.is_scalar(operand.ty) && !self.is_loan(operand) => {
                self.model.stored_scalar(&form.ty)
            }
            _ => return arg,
        };
        let first = std::mem::replace(form, Form::object(&format!("crow_Id<{}>", form.ty), "&&"));
        let made = self.trusted("argument", "$0".to_owned(), &[(arg, first)], made, span);
        self.emit(made)
    }

    /// The integer that C++ converts a number to, unless that holds all its values.
    fn narrowed(&self, ty: TypeId, to: &CppType) -> Option<IntType> {
        let int = to.as_int().or((*to == CppType::Char).then_some(IntType::U8));
        match self.kind_of(ty) {
            Type::Int(own) => int.filter(|int| !int.holds_all(own)),
            Type::Float(_) => int.or((*to == CppType::Bool).then_some(IntType::U8)),
            _ => None,
        }
    }

    /// Whether C++ could change a number, or one in an option or a tuple, by converting it.
    fn narrows(&self, ty: TypeId, to: &CppType) -> bool {
        let parts = match to.shape() {
            Shape::Optional(inner) => std::slice::from_ref(inner),
            Shape::Tuple(parts) => parts,
            _ => &[],
        };
        self.narrowed(ty, to).is_some()
            || matches!(self.kind_of(ty), Type::Tuple(_) | Type::Enum(..))
                && self.model.contents(ty).iter().zip(parts).any(|(&part, to)| self.narrows(part, to))
    }

    /// C++ still gets the type with which the call was resolved.
    fn within_range(&mut self, operand: Operand, to: IntType) -> Operand {
        let narrow = self.coerce(operand, Type::int(to));
        match narrow.value {
            Value::Code(_) => self.converted(Conversion::Cast, narrow, operand.ty),
            _ => operand,
        }
    }

    /// A receiver that C++ takes as changing. An object that merely got the other of two overloads needs no loan.
    fn changed_receiver(&mut self, receiver: Operand, has_const_overload: bool) -> ExprId {
        let is_temporary = self.standing(receiver) == Standing::Temporary;
        let place = self.emit(receiver);
        if !has_const_overload {
            self.note_changed_global(place);
        }
        let place = self.changing(place);
        match is_temporary || has_const_overload && self.model.is_object(receiver.ty) {
            true => place,
            false => self.add(ExprKind::Lend(place), receiver.ty, receiver.span),
        }
    }
}
