//! The wording of the diagnostics. Resources, races and lost writes have theirs in their own folders.

mod calls;
mod coverage;
mod instances;
mod loans;
mod mutability;

pub(super) use self::calls::*;
pub(super) use self::coverage::*;
pub(super) use self::instances::*;
pub(super) use self::loans::*;
pub(super) use self::mutability::*;
use super::Unit;
use crate::source::Span;
use crate::types::body::ExprId;

/// The text of `expr` in backticks, or `this` if it is long.
pub(super) fn quote(unit: Unit, expr: ExprId) -> String {
    let text =
        Some(unit.span(expr)).filter(|&span| span != Span::NONE).map(|span| unit.parsed.sources.text(span));
    text.filter(|text| text.len() <= 40 && !text.contains('\n'))
        .map_or("this".to_owned(), |text| format!("`{text}`"))
}

fn unless_same(quoted: String, just_said: &str) -> String {
    if quoted == just_said { "it".to_owned() } else { quoted }
}
