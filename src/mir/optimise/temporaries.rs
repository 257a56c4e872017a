//! Folds back the temporaries by which the builder kept an order that turns out not to matter.
//!
//! Once a check has been dropped, the passes over loops see `m[i - 1][j]` as it was written. Once a call is known to
//! leave a place alone, `log = log + line()` can work in place.

use super::Context;
use super::edit::Edits;
use super::in_place::stays_put;
use super::timeline::{Access, PointId, Timeline, Use};
use crate::mir::*;

/// How far a use may be from its number, and how many nodes may be put there.
const FARTHEST: PointId = 8;
const MOST_NODES: usize = 7;

/// A temporary's value, and its only use.
#[derive(Clone, Copy)]
struct Fold<'a> {
    declared: PointId,
    value: ExprId,
    used: &'a Access,
}

pub fn fold_temporaries(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let foldable = |(local, _): (LocalId, _)| {
        let (declared, value) = (timeline.locals[local.index()].declared, timeline.initial_value(local)?);
        let mut uses = timeline.accesses_of(local).skip(1);
        let used = uses.next().filter(|used| !used.aliased && uses.next().is_none())?;
        let fold = Fold { declared, value, used };
        let fits = matches!(body[body.source(used.expr?)].kind, ExprKind::Local(_))
            && timeline.point(used.point).within == timeline.point(declared).within
            && (is_same_number(context, body, timeline, fold)
                || is_copy_of_target(context, body, timeline, fold));
        fits.then_some((*timeline.point(declared), value, used.expr?))
    };
    let folds = Vec::from_iter(body.locals.iter().filter(|(_, local)| local.temporary).filter_map(foldable));
    let mut edits = Edits::default();
    for (declaration, mut value, used) in folds {
        let Some(spot) = declaration.spot else { continue };
        // The checks stay where they were.
        if body.any_node(value, &mut |node| body[node].kind.check() == Some(Check::Checked)) {
            let (first, checks) = (body.exprs.len(), StmtKind::Eval(body.source(value)));
            value = body.duplicate(value);
            (first..body.exprs.len()).for_each(|node| body.mark_safe(ExprId::new(node)));
            edits.insert(spot, body.stmts.make(checks, declaration.site));
        }
        body.unwrap(used, value);
        edits.remove(spot);
    }
    edits.apply(body)
}

/// Whether the value is a number that would come out the same where it is used.
fn is_same_number(context: &Context, body: &Body, timeline: &Timeline, fold: Fold) -> bool {
    let Fold { declared, value, used } = fold;
    let mut nodes = 0;
    let mut is_unfit = |node: ExprId| {
        nodes += 1;
        let is_pure = match body[node].kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Field { .. } => true,
            ExprKind::Binary { check, .. } | ExprKind::Convert(_, check) | ExprKind::Index { check, .. } => {
                check != Check::Checked
            }
            ExprKind::Local(read) if !body[read].temporary => {
                !timeline.may_change(context, body, timeline.place(body, node), declared..used.point + 1)
            }
            _ => false,
        };
        nodes > MOST_NODES || !is_pure
    };
    matches!(context.types[body[value].ty].kind, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Char)
        && used.kind == Use::Look
        && used.point - declared <= FARTHEST
        && !body.any_node(value, &mut is_unfit)
}

/// Whether the value is a copy of the place that its use assigns, which nothing changes until then.
fn is_copy_of_target(context: &Context, body: &Body, timeline: &Timeline, fold: Fold) -> bool {
    let Fold { declared, value, used } = fold;
    let (ExprKind::Copy(source), Some(target)) = (body[value].kind, timeline.point(used.point).target) else {
        return false;
    };
    let mut is_temporary =
        |node: ExprId| matches!(body[node].kind, ExprKind::Local(local) if body[local].temporary);
    matches!(used.kind, Use::Take(_))
        && body.same(source, target)
        && !body.any_node(source, &mut is_temporary)
        && stays_put(context, body, timeline, declared..used.point + 1, target)
}
