//! Rewrites the builder's plain MIR into MIR that does less: it lends and moves instead of copying, and drops the
//! checks that cannot fail. It always runs, because the language promises the moves. It knows no back end.
//!
//! Every pass errs on the side of leaving the code alone, and none changes what a program prints or where it panics.

mod accessors;
mod checks;
mod context;
mod conventions;
mod edit;
mod effects;
mod groups;
mod guards;
mod holdings;
mod in_place;
mod induction;
mod inlining;
mod invariant;
mod lift;
mod liveness;
mod loans;
mod moves;
mod prune;
mod recursion;
mod release;
mod rows;
mod scan;
mod specialise;
mod spread;
mod survey;
mod temporaries;
mod timeline;
mod unique;

use super::{Body, Function, FunctionId, Passing, Program};
use context::Context;
use conventions::Demands;
use loans::Round;
use survey::Survey;
use timeline::Timeline;

pub fn optimise(program: &mut Program) {
    let (mut timeline, mut scratch) = (Timeline::default(), checks::Scratch::new(&program.types));
    let mut drop_checks = |survey: &Survey, program: &mut Program, id: FunctionId| {
        if survey.has_checks[id.index()] {
            let context = survey.context(&program.types, &program.globals);
            let body = &mut program.functions[id].body;
            checks::drop_checks(&context, body, survey.handles_storage[id.index()], &mut scratch);
        }
    };
    // Nothing that a callee does can matter to a function without storage, so that is finished at first sight.
    let mut survey =
        survey::survey(program, |survey, program, id| match survey.handles_storage[id.index()] {
            true => moves::undo_moves_of_temporaries(&mut program.functions[id].body),
            false => {
                drop_checks(survey, program, id);
                inlining::hint_if_small(&mut program.functions[id]);
            }
        });
    let demands = conventions::settle(program, &mut survey, &mut timeline);
    let mut summaries = specialise::Summaries::default();
    for id in (0..program.functions.len()).filter(|&index| survey.handles_storage[index]).map(FunctionId::new)
    {
        drop_checks(&survey, program, id);
        let context = survey.context(&program.types, &program.globals);
        accessors::expand_accessors(&context, &mut program.functions, id);
        let function = &mut program.functions[id];
        settle_ownership(&context, function, demands.of(id), &mut timeline);
        inlining::hint_if_small(function);
        if !survey.addresses.is_empty() {
            summaries.note(&context, id, &function.body, &timeline);
        }
    }
    recursion::mark_recursion(program, &survey);
    let cloned = specialise::specialise(program, summaries);
    prune::prune(program, &cloned);
}

/// A pass tells whether it changed the body, after which the timeline has to be made again.
type Pass<'a> = &'a dyn Fn(&Context, &mut Body, &Timeline) -> bool;

/// Leaves the timeline as that of the result.
fn settle_ownership(context: &Context, function: &mut Function, demands: Demands, timeline: &mut Timeline) {
    let passes: [Pass; _] = [
        &temporaries::fold_temporaries,
        &loans::lend_arguments,
        &in_place::update_in_place,
        &|context, body, timeline| loans::lend_locals(context, body, timeline, Round::BeforeMoves(demands)),
        &moves::move_last_uses,
        &|context, body, timeline| loans::lend_locals(context, body, timeline, Round::AfterMoves),
        &release::release_early,
        &unique::drop_repeats,
        &lift::lift_unique,
        &guards::guard_loops,
        &|_, body, timeline| note_what_changes(body, timeline),
        &rows::lift_rows,
    ];
    let params = function.param_count as usize;
    timeline.scan(context, &function.body, params);
    for pass in passes {
        if pass(context, &mut function.body, timeline) {
            timeline.scan(context, &function.body, params);
        }
    }
}

/// The timeline does not depend on these flags, so this never makes it stale.
fn note_what_changes(body: &mut Body, timeline: &Timeline) -> bool {
    for (id, local) in body.locals.iter_mut().filter(|(_, local)| local.passing == Passing::Value) {
        local.changed &= local.escapes || timeline.is_changed(id);
    }
    false
}
