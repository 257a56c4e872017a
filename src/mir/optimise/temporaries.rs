//! Folds back the temporaries that only kept two checks in order, once the first check has been dropped.
//! The passes over loops then see `m[i - 1][j]` as it was written.

use super::Context;
use super::edit::{Edits, Spot};
use super::timeline::{PointId, Timeline, Use};
use crate::mir::*;

/// How far a use may be from its temporary, and how many nodes may be put there.
const FARTHEST: PointId = 8;
const MOST_NODES: usize = 7;

pub fn fold_temporaries(context: &Context, body: &mut Body, timeline: &mut Timeline) -> bool {
    let fold = |(local, _)| foldable(context, body, timeline, local);
    let folds = Vec::from_iter(body.locals.iter().filter(|(_, local)| local.temporary).filter_map(fold));
    let mut edits = Edits::default();
    for (spot, value, used) in folds {
        body.unwrap(used, value);
        edits.remove(spot);
    }
    edits.apply(body)
}

/// The temporary's declaration, its value and its only use, if the value would come out the same there.
fn foldable(
    context: &Context,
    body: &Body,
    timeline: &Timeline,
    local: LocalId,
) -> Option<(Spot, ExprId, ExprId)> {
    let (about, declared) = (body[local], timeline.locals[local.index()].declared);
    let mut uses = timeline.accesses_of(local).skip(1);
    let used = uses.next().filter(|used| used.kind == Use::Look && !used.aliased)?;
    let value = timeline.point(declared).value.filter(|_| uses.next().is_none())?;
    let is_near = used.point - declared <= FARTHEST
        && timeline.point(used.point).within == timeline.point(declared).within;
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
    let node = used.expr.filter(|&node| matches!(body[node].kind, ExprKind::Local(_)))?;
    let is_number =
        matches!(context.types[about.ty].kind, TypeKind::Int(_) | TypeKind::Float(_) | TypeKind::Char);
    let spot = timeline.point(declared).spot?;
    (is_number && is_near && !body.any_node(value, &mut is_unfit)).then_some((spot, value, node))
}
