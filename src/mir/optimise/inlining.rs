//! Asks the back end to inline small functions that their checks make look large.
//!
//! A C++ compiler counts the failure paths in a function's size, and so passes over an accessor of one line.

use crate::mir::*;
use crate::types::Linkage;

const MOST_NODES: usize = 100;

pub fn hint_if_small(function: &mut Function) {
    let is_swollen = |(_, expr): (ExprId, &Expr)| match expr.kind {
        ExprKind::Index { check, .. } | ExprKind::Binary { check, .. } => check == Check::Checked,
        ExprKind::Storage(op, _) => op != StorageOp::Len,
        ExprKind::Call { .. } | ExprKind::Unique(_) => true,
        _ => false,
    };
    let is_helper = function.param_count > 0 && function.linkage == Linkage::Crow;
    let exprs = &function.body.exprs;
    function.inline_hint |=
        is_helper && !function.generated && exprs.len() <= MOST_NODES && exprs.iter().any(is_swollen);
}
