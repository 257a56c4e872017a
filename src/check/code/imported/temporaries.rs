//! What C++ makes of an argument would be gone when its use returns. Where the result may refer to it, it is made in an
//! operand that is added for it, and so lasts to the end of the statement.

use super::resolve::{Choice, Reply};
use super::{Request, errors};
use crate::check::Checker;
use crate::types::body::ExprId;
use crate::types::imported::{CppType, Defaults, Form, Outcome, Refusal, Temporary, TemporaryKind};
use crate::types::{Layout, Type};

impl Checker<'_> {
    /// Gives the code for `request`, whose operands it adds to the `choice` and the `args`.
    pub(super) fn keep_temporaries(
        &mut self,
        request: &Request,
        choice: &mut Choice,
        args: &mut Vec<ExprId>,
    ) -> String {
        let outcome = choice.outcome.clone();
        let all = if may_refer_to_operands(&outcome) { &outcome.temporaries[..] } else { &[] };
        // A macro may use an argument twice.
        let is_once = |one: &&Temporary| all.iter().filter(|other| other == one).count() == 1;
        let kept = Vec::from_iter(all.iter().filter(is_once).cloned());
        let call = request.code.strip_suffix(')').filter(|_| request.is_call && !request.is_macro);
        if let Some((call, defaults)) = call.zip(outcome.defaults.as_ref()) {
            if let Defaults::Written(text, made) = defaults {
                let made = made.iter().map(|it| Temporary { start: call.len() + it.start, ..it.clone() });
                let all = Vec::from_iter(kept.iter().cloned().chain(made));
                if let Some(code) = self.make_in_slots(&format!("{call}{text})"), &all, request, choice, args)
                {
                    return code;
                }
            }
            if self.is_only_a_view(choice) {
                self.report(errors::default_would_dangle(request.span));
            }
        }
        self.make_in_slots(&request.code, &kept, request, choice, args)
            .unwrap_or_else(|| request.code.clone())
    }

    /// Whether the result could be a way to look at a `const` temporary, and is no value in its own right.
    fn is_only_a_view(&self, Choice { outcome, origin, .. }: &Choice) -> bool {
        let ty = self.model.kept_type(&outcome.ty, origin, self.cpp_module());
        match self.model.class(ty) {
            _ if outcome.is_lvalue && !self.model.is_number(ty) => outcome.is_const,
            Some(class) => class.holds_address && !self.model.is_object(ty),
            None => ty == Type::CSTR,
        }
    }

    /// Gives `None`, and changes nothing, if C++ does not take the `code` with slots for the temporaries.
    fn make_in_slots(
        &mut self,
        code: &str,
        kept: &[Temporary],
        request: &Request,
        choice: &mut Choice,
        args: &mut Vec<ExprId>,
    ) -> Option<String> {
        if kept.is_empty() {
            return Some(request.code.clone());
        }
        let code = with_slots(code, kept, args.len());
        let slots = Vec::from_iter(kept.iter().map(|it| (slot_type(it), it)));
        let slot_forms = slots.iter().map(|(ty, _)| Form::object(ty, "&"));
        let forms = Vec::from_iter(choice.forms.iter().cloned().chain(slot_forms));
        let asked = Vec::from_iter(forms.iter().map(|form| vec![form.clone()]));
        // The type of a temporary may have no spelling.
        match self.ask_about(&code, &request.prelude, &asked, request.span) {
            Reply::Resolved(other) if other.outcome.ty == choice.outcome.ty => {}
            Reply::Open(_) => return Some(request.code.clone()),
            _ => return None,
        }
        for (spelling, temporary) in slots {
            let align = temporary.align.max(8);
            let ty = self.model.bridge_type(
                &spelling,
                Layout { size: temporary.size.next_multiple_of(align) + align, align },
            );
            let slot = self.trusted("temporary", format!("{spelling}()"), &[], ty, request.span);
            args.push(self.emit(slot));
        }
        choice.forms = forms;
        Some(code)
    }

    /// A `std::span` takes a list in braces only as an array, which a second pair of braces makes of it.
    pub(super) fn with_arrays(&self, request: &Request, refusal: &Refusal) -> Option<Request> {
        const MOST_CHOSEN_AMONG: usize = 3;
        let (code, mut depth) = (&request.code, 0);
        let lists = Vec::from_iter(code.char_indices().filter_map(|(at, c)| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            (c == '{' && depth == 1 && code[..at].ends_with(['(', ' '])).then_some(at)
        }));
        if refusal.is_in_template
            || !request.prelude.is_empty()
            || !self.model.imports.known.headers.survey.has_span
        {
            return None;
        }
        let subsets = (1..1usize << lists.len().min(MOST_CHOSEN_AMONG)).map(|subset| {
            let (mut code, mut arrays) = (code.clone(), Vec::new());
            for (number, &list) in lists.iter().enumerate() {
                if subset >> number.min(MOST_CHOSEN_AMONG - 1) & 1 == 1 {
                    let start = list + 2 * arrays.len();
                    code.insert(end_of(&code, start), '}');
                    code.insert(start, '{');
                    arrays.push(start + 1);
                }
            }
            let request = Request { code, ..request.clone() };
            let Reply::Resolved(choice) = self.resolve(&request, None) else { return None };
            let is_array = |&start: &usize| {
                choice
                    .outcome
                    .temporaries
                    .iter()
                    .any(|it| it.start == start && it.kind == TemporaryKind::Array)
            };
            arrays.iter().all(is_array).then_some(request)
        });
        // All are asked in one round.
        Vec::from_iter(subsets).into_iter().flatten().next()
    }
}

pub(super) fn may_refer_to_operands(outcome: &Outcome) -> bool {
    outcome.is_lvalue || matches!(outcome.ty, CppType::Pointer(_) | CppType::Named(_))
}

fn slot_type(temporary: &Temporary) -> String {
    format!("crow_Temporary<{}>", temporary.spelling)
}

/// `code`, with each of the temporaries made in an operand from `first` on.
fn with_slots(code: &str, temporaries: &[Temporary], first: usize) -> String {
    let mut insertions = Vec::new();
    for (temporary, slot) in temporaries.iter().zip(first as isize..) {
        let mut before = format!("${slot}.keep(::new (${slot}.spot()) {}::Box{{", slot_type(temporary));
        let mut after = "})".to_owned();
        match &temporary.kind {
            TemporaryKind::Scalar if !code[temporary.start..].starts_with('{') => {
                before += &format!("static_cast<{}>(", temporary.spelling);
                after.insert(0, ')');
            }
            TemporaryKind::Elements { list, class } => {
                let makers = [format!("crow_list_of<{list}>")]
                    .into_iter()
                    .chain(class.iter().map(|it| format!("crow_Id<{it}>")));
                makers.for_each(|maker| (before, after) = (format!("{maker}({before}"), format!("{after})")));
            }
            _ => {}
        }
        // A later one goes round an earlier one.
        let end = temporary.length.map_or_else(|| end_of(code, temporary.start), |it| temporary.start + it);
        insertions.extend([((temporary.start, -slot), before), ((end, slot), after)]);
    }
    insertions.sort();
    let (mut text, mut done) = (String::new(), 0);
    for ((at, _), inserted) in insertions {
        text.extend([&code[done..at], &inserted]);
        done = at;
    }
    text + &code[done..]
}

/// Of the operand, constant or list in braces at `start`.
fn end_of(code: &str, start: usize) -> usize {
    let mut depth = 0;
    let end = code[start..].find(|c| {
        let ends = depth == 0 && ",)]} ".contains(c);
        depth += i32::from("{(".contains(c)) - i32::from("})".contains(c));
        ends
    });
    end.map_or(code.len(), |end| start + end)
}
