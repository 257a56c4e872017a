//! Optimises one function, from the facts and its own body alone.

use super::conventions::{Demand, Escape};
use super::facts::Facts;
use super::summary::Work;
use super::timeline::Timeline;
use super::*;
use crate::mir::*;
use crate::source::Arena;
use crate::types::Linkage;

/// A larger function gets no hint to be inlined.
const MOST_INLINED_NODES: usize = 100;

/// The buffers that serve one function after another. No result depends on what they hold.
#[derive(Default)]
pub struct Scratch {
    timeline: Timeline,
    checks: checks::Scratch,
}

/// A pass tells whether it has made the timeline stale.
type Pass<'a> = &'a dyn Fn(&Context, &mut Body, &mut Timeline) -> bool;

impl Facts {
    pub fn optimise(
        &self,
        types: &Arena<TypeDef>,
        id: FunctionId,
        function: &mut Function,
        scratch: &mut Scratch,
    ) {
        let effects = self.callees.effects[self.callees.function(id).index()];
        let loans_are_seen = self.loans_are_seen[id.index()];
        let context = &Context { effects, loans_are_seen, ..Context::new(types, self) };
        let (mut work, nodes, body) = (self.work[id.index()], function.body.exprs.len(), &mut function.body);
        if work.handles_storage {
            for (local, about) in body.locals.iter_mut() {
                about.escapes |= self.need(id, local).escape != Escape::None;
            }
        }
        if work.has_checks || work.has_loops {
            checks::drop_checks(context, body, work.handles_storage, &mut scratch.checks);
        }
        if work.handles_storage {
            if work.has_loops && self.accessors.inline(function.module, body) {
                (work.has_indices, work.unshares) = (true, true);
                checks::drop_checks(context, body, true, &mut scratch.checks);
            }
            let demand = |local| self.need(id, local).demand;
            settle_ownership(context, function, work, &demand, &mut scratch.timeline);
        }
        if work.has_checks {
            speculate::speculate_checks(context, &mut function.body, work.has_loops);
        }
        hint_if_small(function);
        function.stays_apart |= work.is_bulky;
        // A pointer may lead to what was lent, and a host may lend one place twice.
        let is_pointer = |(ty, _): (Ty, _)| matches!(types[ty].kind, TypeKind::Pointer(_));
        function.has_exclusive_loans = work.has_loops
            && !effects.follows_pointers
            && !function.exported
            && !function.param_types().any(is_pointer);
        // An arena that has grown has doubled its room, and a clone has none to spare.
        let Body { exprs, locals, operands, .. } = &mut function.body;
        if exprs.len() > nodes {
            (*exprs, *locals, *operands) = (exprs.clone(), locals.clone(), operands.take_exact());
        }
    }
}

fn settle_ownership(
    context: &Context,
    function: &mut Function,
    work: Work,
    demand: &dyn Fn(LocalId) -> Demand,
    timeline: &mut Timeline,
) {
    let (params, body) = (function.param_count as usize, &mut function.body);
    loans::lend_arguments(context, body, params);
    let is_owner =
        |local: &Local| local.passing == Passing::Value && context.types[local.ty].is_worth_lending();
    let has_owners = body.locals.iter().any(|(_, local)| is_owner(local));
    let has_temporaries =
        body.locals.iter().any(|(_, local)| local.temporary && local.passing == Passing::Value);
    let has_named_places =
        body.locals.iter().skip(params).any(|(_, it)| it.passing == Passing::Place && !it.changed);
    let is_copy = |kind| {
        use StorageOp::*;
        matches!(kind, ExprKind::Copy(_) | ExprKind::Storage(Push | Concat | Slice(_), _))
    };
    let has_copies = body.exprs.iter().any(|(_, node)| is_copy(node.kind));
    let lend_before_moves: Pass =
        &|context, body, timeline| loans::lend_locals(context, body, timeline, Some(demand));
    let lend_after_moves: Pass = &|context, body, timeline| loans::lend_locals(context, body, timeline, None);
    let drain: Pass = &|context, body, timeline| walks::drain(context, body, timeline, demand);
    let read_ahead: Pass =
        &|context, body, timeline| parts::read_ahead_of_copies(context, body, timeline, demand);
    let walks_lists = work.has_indices && work.has_loops;
    let passes: [(bool, Pass); _] = [
        (work.unshares && has_named_places, &loans::lend_unchanged_places),
        (has_temporaries, &temporaries::fold_temporaries),
        (has_owners && work.has_loops, &loans::lend_arrays),
        (has_copies && work.has_loops && has_temporaries, &walks::walk_in_place),
        (has_copies && work.has_loops, drain),
        (has_copies, &in_place::update_in_place),
        (work.joins && has_temporaries, &joins::postpone_named_joins),
        (work.joins, &joins::join_at_the_target),
        (work.joins, &joins::postpone_joins_in_literals),
        (has_copies || work.gets_storage, &split::split_statements),
        (has_copies || has_owners || work.gets_storage, &write_back::empty_before_changes),
        (has_copies, read_ahead),
        (has_owners, lend_before_moves),
        (has_copies, &moves::move_last_uses),
        (has_owners && has_copies, lend_after_moves),
        (has_owners || has_copies || work.gets_storage, &release::release_early),
        (work.unshares, &unique::drop_repeats),
        (work.unshares && work.has_loops, &hoist::hoist_unique),
        (walks_lists, &versioning::version_loops),
        (walks_lists, &rows::hoist_rows),
        (work.pushes > 1 && work.has_loops, &pushes::join_pushes),
    ];
    let mut is_stale = true;
    for (number, (_, pass)) in passes.into_iter().filter(|&(applies, _)| applies).enumerate() {
        if is_stale {
            timeline.scan(context, body, params);
        }
        // The builder's moves have been undone, and a pass that makes one marks its local again.
        if number == 0 {
            for (id, local) in body.locals.iter_mut().filter(|(_, local)| local.passing == Passing::Value) {
                local.changed &= local.escapes || timeline.is_changed(id);
            }
        }
        is_stale = pass(context, body, timeline);
    }
}

/// A C++ compiler counts the failure paths in a function's size, and so would not inline an accessor of one line.
fn hint_if_small(function: &mut Function) {
    let looks_large = |(_, expr): (ExprId, &Expr)| match expr.kind {
        ExprKind::Index { check, .. } | ExprKind::Binary { check, .. } => check == Check::Checked,
        ExprKind::Storage(op, _) => op != StorageOp::Len,
        ExprKind::Call { .. } | ExprKind::Unique(_) => true,
        _ => false,
    };
    let is_helper = function.param_count > 0 && !function.generated && function.linkage == Linkage::Crow;
    let exprs = &function.body.exprs;
    function.inline_hint |= is_helper && exprs.len() <= MOST_INLINED_NODES && exprs.iter().any(looks_large);
}
