//! Reads the answer to a question from the declarations in its namespace.

use clang::{Entity, EntityKind, EvaluationResult, Type, TypeKind};

use super::questions::{DISCARD, combinations};
use super::refusal::Error;
use super::temporaries::{Code, start_of};
use super::types::{
    describe, fields, holds_address, is_function, is_reference, is_standard, virtuals, without_reference,
};
use crate::types::imported::{
    self, Answer, ClassFacts, Constant, CppType, Expression, Fate, Outcome, Question, Refusal, Shape,
};

/// One question, as clang has read it.
pub struct Reading<'a, 'tu> {
    pub members: Vec<Entity<'tu>>,
    pub errors: Vec<&'a Error>,
    /// Of all questions.
    pub text: &'a str,
}

impl<'tu> Reading<'_, 'tu> {
    pub fn answer(&self, question: &Question) -> Answer {
        match question {
            Question::Name { .. } => Answer::Name(Box::new(self.entity())),
            Question::Class(_) => Answer::Class(self.class()),
            Question::Virtuals(_) => {
                let mut found = Vec::new();
                self.alias("crow_Named")
                    .into_iter()
                    .for_each(|class| virtuals(class, &mut found, &mut Vec::new()));
                Answer::Virtuals(found)
            }
            Question::Fields(_) => Answer::Fields(self.alias("crow_Named").map(fields).unwrap_or_default()),
            Question::Use(expression) => Answer::Use(self.usage(expression)),
        }
    }

    /// The first error on the line that declares `name`.
    fn error_at(&self, name: &str) -> Option<Refusal> {
        let line = |offset: usize| self.text[..offset].rsplit('\n').next().unwrap_or_default();
        let is_there = |error: &&&Error| {
            error.offset.is_some_and(|offset| line(offset).split(' ').take(3).any(|word| word == name))
        };
        self.errors.iter().find(is_there).map(|error| error.refusal.clone())
    }

    fn member(&self, name: &str) -> Result<Entity<'tu>, Refusal> {
        self.error_at(name).map_or_else(|| find(&self.members, name), Err)
    }

    fn alias(&self, name: &str) -> Result<Type<'tu>, Refusal> {
        underlying(self.member(name)?)
    }

    fn number(&self, name: &str) -> Option<Constant> {
        match self.member(name).ok()?.evaluate()? {
            EvaluationResult::SignedInteger(value) => Some(Constant::Int(value.cast_unsigned())),
            EvaluationResult::UnsignedInteger(value) => Some(Constant::Int(value)),
            EvaluationResult::Float(value) => Some(Constant::Float(value.to_bits())),
            _ => None,
        }
    }

    fn count(&self, name: &str) -> u64 {
        if let Some(Constant::Int(value)) = self.number(name) { value } else { 0 }
    }

    fn entity(&self) -> imported::Entity {
        imported::Entity {
            is_macro: self.member("crow_Macro").is_ok(),
            is_namespace: self.member("crow_namespace").is_ok(),
            ty: self.alias("crow_Named").map(describe),
            tag: self.alias("crow_Tagged").ok().map(describe),
            value: self.member("crow_Result").and_then(|_| outcome(&self.members)),
            constant: self.member("crow_Result").ok().and_then(|_| self.number("crow_constant")),
            may_race: self.member("crow_Result").is_ok_and(may_race),
        }
    }

    fn class(&self) -> Option<ClassFacts> {
        let ty = self.alias("crow_Named").ok()?;
        let CppType::Named(named) = describe(ty) else { return None };
        let (size, align) = (self.count("crow_size"), self.count("crow_align").max(1));
        let is_trivial = self.count("crow_trivial") == 1;
        Some(ClassFacts {
            id: named.id,
            size,
            align,
            is_trivial,
            holds_address: !is_trivial || holds_address(ty),
        })
    }

    fn usage(&self, expression: &Expression) -> Result<Outcome, Refusal> {
        if expression.is_speculative() {
            return self
                .errors
                .first()
                .map_or_else(|| outcome(&self.members), |error| Err(error.refusal.clone()));
        }
        // The copy of the code outside the function is only for other questions to mention.
        let is_copy = |error: &&&Error| {
            self.error_at("crow_Result").as_ref() == Some(&error.refusal) && !error.refusal.is_in_template
        };
        let in_template =
            self.errors.iter().find(|error| error.refusal.is_in_template).map(|error| error.refusal.clone());
        let other = || self.errors.iter().find(|error| !is_copy(error)).map(|error| error.refusal.clone());
        if let Some(refusal) = self.error_at("crow_body()").or(in_template).or_else(other) {
            return Err(if refusal.message.contains("`crow_Result`") { unexplained() } else { refusal });
        }
        let statements = find(&self.members, "crow_body")?
            .get_child(0)
            .map(|body| body.get_children())
            .unwrap_or_default();
        let mut outcome = outcome(&Vec::from_iter(statements.iter().flat_map(Entity::get_children)))?;
        let forms = combinations(&expression.forms).swap_remove(self.count("crow_chosen") as usize);
        outcome.fates = Vec::from_iter(forms.into_iter().map(|form| Fate { form, ..Fate::default() }));
        if let Some(&code) = statements.last() {
            let whole = unwrapped(code).get_children().pop().map(unwrapped);
            outcome.defaults = whole.and_then(super::defaults::of);
            outcome.is_bit_field = whole
                .filter(|it| it.get_kind() == EntityKind::MemberRefExpr)
                .and_then(|it| it.get_reference())
                .is_some_and(|it| it.is_bit_field());
            find_fates(&mut vec![code], &mut outcome.fates);
            if let Some(start) = start_of(code) {
                Code { text: self.text, start: start + DISCARD.len() }.survey(code, &mut outcome);
            }
        }
        Ok(outcome)
    }
}

/// For what clang has given up on without a word, because of an error elsewhere.
fn unexplained() -> Refusal {
    let message = "C++ cannot make sense of this".to_owned();
    Refusal { message, notes: Vec::new(), is_in_template: false, reach: Default::default() }
}

fn find<'tu>(declarations: &[Entity<'tu>], name: &str) -> Result<Entity<'tu>, Refusal> {
    let found = declarations.iter().find(|it| it.get_name().as_deref() == Some(name));
    found.copied().filter(|it| !it.is_invalid_declaration()).ok_or_else(unexplained)
}

fn underlying(alias: Entity) -> Result<Type, Refusal> {
    let ty = alias.get_typedef_underlying_type().map(|ty| ty.get_canonical_type());
    ty.filter(|ty| ty.get_kind() != TypeKind::Dependent && !ty.get_display_name().contains("<recovery-expr>"))
        .ok_or_else(unexplained)
}

fn outcome(declarations: &[Entity]) -> Result<Outcome, Refusal> {
    let (result, value) =
        (underlying(find(declarations, "crow_Result")?)?, underlying(find(declarations, "crow_Type")?)?);
    let (place, ty) = (without_reference(result), describe(value));
    // An array without a length has become a pointer, which is no place.
    let has_decayed = matches!(ty, CppType::Pointer(_)) && place.get_kind() != TypeKind::Pointer;
    let is_const = is_function(place)
        || std::iter::successors(Some(place), Type::get_element_type).any(|it| it.is_const_qualified());
    Ok(Outcome {
        ty,
        is_lvalue: result.get_kind() == TypeKind::LValueReference && !has_decayed,
        is_const,
        is_bit_field: false,
        fates: Vec::new(),
        temporaries: Vec::new(),
        defaults: None,
        calls_unknown: false,
    })
}

/// Whether the expression in the alias `result` is a variable that is neither atomic, a mutex nor each thread's own.
fn may_race<'tu>(result: Entity<'tu>) -> bool {
    let is_passed =
        |it: &Entity<'tu>| *it == result || is_wrapper(*it) || it.get_kind() == EntityKind::MemberRefExpr;
    let inside = |it: &Entity<'tu>| {
        it.get_children().into_iter().find(Entity::is_expression).filter(|_| is_passed(it))
    };
    let named = std::iter::successors(Some(result), inside).last().and_then(|it| it.get_reference());
    let is_made_for_threads = |ty: Type| {
        let name = ty.get_canonical_type().get_display_name();
        name.starts_with("std::atomic") || name.starts_with("std::") && name.ends_with("mutex")
    };
    named.is_some_and(|it| {
        it.get_kind() == EntityKind::VarDecl
            && it.get_tls_kind().is_none()
            && !it.get_type().is_some_and(is_made_for_threads)
    })
}

/// Parentheses, or what clang adds by itself, such as a conversion.
pub fn is_wrapper(expr: Entity) -> bool {
    matches!(expr.get_kind(), EntityKind::UnexposedExpr | EntityKind::ParenExpr)
}

/// What is inside all wrappers.
pub fn unwrapped(expr: Entity) -> Entity {
    std::iter::successors(Some(expr), |it| it.get_child(0).filter(|_| is_wrapper(*it))).last().unwrap_or(expr)
}

/// Looks for the operands below the last of `path`.
fn find_fates(path: &mut Vec<Entity>, fates: &mut [Fate]) {
    let expr = path[path.len() - 1];
    let name = expr.get_name().filter(|_| expr.get_kind() == EntityKind::DeclRefExpr);
    if let Some(fate) =
        name.and_then(|name| fates.get_mut(name.strip_prefix("crow_")?.parse::<usize>().ok()?))
    {
        let cast = path.iter().rposition(|it| it.get_kind() == EntityKind::StaticCastExpr);
        return cast.into_iter().for_each(|cast| note_fate(&path[..=cast], fate));
    }
    for child in expr.get_children() {
        path.push(child);
        find_fates(path, fates);
        path.pop();
    }
}

/// `path` ends in an operand.
fn note_fate(path: &[Entity], fate: &mut Fate) {
    // A parameter that takes a function value by value has it moved there first, as that of libc++'s `std::function` does.
    let is_moved = |it: Entity| {
        it.get_kind() == EntityKind::CallExpr && it.get_name().as_deref() == Some("crow_Callable")
    };
    let Some(at) = path[..path.len() - 1].iter().rposition(|&it| !is_wrapper(it) && !is_moved(it)) else {
        return;
    };
    let (user, given) = (path[at], path[at + 1]);
    let callee = user.get_reference();
    fate.is_const = given.get_type().is_some_and(|ty| ty.get_canonical_type().is_const_qualified());
    if user.get_kind() == EntityKind::MemberRefExpr
        && callee.is_some_and(|it| it.get_kind() == EntityKind::ConversionFunction)
    {
        fate.converted = at.checked_sub(1).and_then(|call| path[call].get_type()).map(describe);
    }
    let args = user.get_arguments().filter(|_| user.get_kind() == EntityKind::CallExpr).unwrap_or_default();
    let Some(position) = args.iter().position(|&arg| arg == given) else { return };
    fate.converted = given.get_type().map(describe);
    // These take anything that converts, so the conversion is not in the tree.
    let is_constructed = args.len() == 1 && callee.is_some_and(|it| it.get_kind() == EntityKind::Constructor);
    if let Some(made) = user.get_type().filter(|_| is_constructed).map(describe) {
        let is_number = !matches!(fate.converted, Some(CppType::Named(_)));
        match made.shape() {
            Shape::Optional(inner) if is_number => fate.converted = Some(inner.clone()),
            Shape::Optional(_) | Shape::Tuple(_) | Shape::Function { .. } => fate.converted = Some(made),
            _ => {}
        }
    }
    let Some(callee) = callee else { return };
    let Some((position, declared)) = parameter_at(callee, args.len(), position) else { return };
    fate.is_variadic = declared.is_none();
    fate.is_referred_to = declared.is_some_and(is_reference);
    if let Some(template) = callee.get_template().filter(|it| it.get_kind() == EntityKind::FunctionTemplate) {
        let written = template.get_type().and_then(|ty| ty.get_argument_types()).unwrap_or_default();
        let param = written
            .get(position)
            .or(written.last())
            .map(|ty| ty.get_canonical_type().get_display_name())
            .unwrap_or_default();
        let bare = param.trim_start_matches("const ").trim_end_matches(['.', '&', ' ']);
        fate.is_deduced = bare
            .strip_prefix("type-parameter-")
            .is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || c == '-'));
    }
    if fate.is_deduced
        && let Some(number) = emplaced_number(user, callee, position, args.len())
    {
        fate.converted = Some(number);
    }
}

/// The number that the standard library makes of an argument which it takes as it is, as `emplace_back` does.
fn emplaced_number(call: Entity, callee: Entity, position: usize, count: usize) -> Option<CppType> {
    let name = callee.get_name().filter(|_| is_standard(callee))?;
    let holder = match &*name {
        "make_unique" | "make_shared" => call.get_type()?,
        "emplace" | "emplace_back" | "emplace_front" | "try_emplace" => {
            callee.get_semantic_parent()?.get_type()?
        }
        _ => return None,
    };
    let holder = holder.get_canonical_type();
    let kind = holder.get_declaration()?.get_name()?;
    let at = match (count, position) {
        (2, _) if kind.ends_with("map") => position,
        (1, _) | (2, 1) if !kind.ends_with("map") && kind != "variant" => 0,
        _ => return None,
    };
    let element = (*holder.get_template_argument_types()?.get(at)?)?;
    Some(describe(element)).filter(|it| matches!(it, CppType::Int { .. } | CppType::Char))
}

/// The position and type of the parameter that gets the argument at `position` of `count`. That of `...` has no type.
pub fn parameter_at(callee: Entity, count: usize, position: usize) -> Option<(usize, Option<Type>)> {
    let params = callee.get_arguments()?;
    // An operator that is a method has its receiver among the arguments.
    let has_receiver = callee.get_kind() == EntityKind::Method
        && callee.get_name().is_some_and(|name| name.starts_with("operator"));
    let position = position.checked_sub(usize::from(has_receiver && count > params.len()))?;
    Some((position, params.get(position).and_then(Entity::get_type)))
}
