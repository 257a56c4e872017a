//! Finds the temporaries that C++ makes for the arguments of a use, and which a result may refer to.

use clang::{Entity, EntityKind, Type, TypeKind};

use super::answers::{is_wrapper, parameter_at};
use super::questions::OPERAND;
use super::types::{is_initializer_list, is_reference, is_standard};
use crate::types::imported::{Outcome, Temporary, TemporaryKind};

/// The code of one use.
pub struct Code<'a> {
    /// Of all questions.
    pub text: &'a str,
    pub start: usize,
}

impl Code<'_> {
    /// Adds what the calls in `expr` make and do.
    pub fn survey(&self, expr: Entity, outcome: &mut Outcome) {
        expr.get_children().into_iter().for_each(|child| self.survey(child, outcome));
        let Some(callee) = expr.get_reference().filter(|_| expr.get_kind() == EntityKind::CallExpr) else {
            return;
        };
        let owner = callee.get_semantic_parent().filter(|it| it.get_kind() != EntityKind::Namespace);
        let is_standard_member = owner.is_some_and(is_standard);
        let is_own = callee.get_name().is_some_and(|name| name.starts_with("crow_"));
        outcome.calls_unknown |= !is_standard(callee) && !is_own;
        let args = expr.get_arguments().unwrap_or_default();
        for (position, &arg) in args.iter().enumerate() {
            let param = parameter_at(callee, args.len(), position).and_then(|(_, param)| param);
            let found = param.and_then(|param| self.temporary(expr, arg, param));
            // The standard classes copy what they keep, except for a span of an array.
            outcome
                .temporaries
                .extend(found.filter(|it| !is_standard_member || it.kind == TemporaryKind::Array));
        }
    }

    fn temporary(&self, call: Entity, arg: Entity, param: Type) -> Option<Temporary> {
        let (offset, ty) = (start_of(arg)?, arg.get_type()?.get_canonical_type());
        let (before, written) = (self.text.get(self.start..offset)?, &self.text[offset..]);
        let (made, kind) = if written.starts_with('{') && is_initializer_list(ty) {
            let inner = std::iter::successors(Some(arg), |it| it.get_child(0).filter(|_| is_wrapper(*it)));
            let array =
                inner.filter_map(|it| it.get_type()).map(|it| it.get_canonical_type()).find(is_array)?;
            let class = call.get_type().filter(|_| start_of(call) == Some(offset));
            let class = class.map(|it| it.get_canonical_type().get_display_name());
            (array, TemporaryKind::Elements { list: ty.get_display_name(), class })
        } else {
            let is_literal = written.starts_with('{')
                || written.starts_with("nullptr")
                || written.starts_with("crow_literal(") && !is_array(&ty)
                || written.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
            let is_made = is_literal || written.starts_with(OPERAND) && is_converted(arg)?;
            let kind = match ty.get_kind() {
                _ if !is_made || !is_reference(param) => return None,
                TypeKind::Record => TemporaryKind::Class,
                TypeKind::ConstantArray => TemporaryKind::Array,
                _ => TemporaryKind::Scalar,
            };
            (ty, kind)
        };
        Some(Temporary {
            // `CROW_PASS(crow_1)` was `$1`.
            start: before.len() - before.matches(OPERAND).count() * OPERAND.len(),
            length: None,
            spelling: made.get_display_name(),
            size: made.get_sizeof().ok()? as u64,
            align: made.get_alignof().ok()? as u64,
            kind,
        })
    }
}

fn is_array(ty: &Type) -> bool {
    ty.get_kind() == TypeKind::ConstantArray
}

pub fn start_of(expr: Entity) -> Option<usize> {
    let start = expr.get_range()?.get_start().get_file_location();
    let is_in_questions = start.file?.get_path() == std::path::Path::new(super::libclang::QUESTIONS);
    is_in_questions.then_some(start.offset as usize)
}

/// Whether `arg` is a new value, if it is only an operand with implicit conversions.
fn is_converted(arg: Entity) -> Option<bool> {
    let mut inner = arg;
    while is_wrapper(inner) {
        inner = inner.get_child(0)?;
    }
    let [given, own] = [arg, inner].map(|it| it.get_type().map(|ty| ty.get_canonical_type()));
    let (given, own) = (given?, own?);
    let bare = |ty: Type| ty.get_display_name().replace("const", "").replace(' ', "");
    let is_other_scalar = given.get_kind() != TypeKind::Record && bare(given) != bare(own);
    let callee = inner.get_reference().filter(|_| inner.get_kind() == EntityKind::CallExpr);
    match (inner.get_kind(), callee.map(|it| it.get_kind())) {
        (EntityKind::StaticCastExpr, _) => Some(is_other_scalar),
        (_, Some(EntityKind::Constructor)) => is_converted(*inner.get_arguments()?.first()?).map(|_| true),
        (_, Some(EntityKind::ConversionFunction)) => {
            let result = callee?.get_result_type()?;
            Some(is_other_scalar || !is_reference(result))
        }
        _ => None,
    }
}
