//! Rewrites the builder's plain MIR into MIR that does less: it lends and moves instead of copying, and drops the
//! checks that cannot fail. It always runs, because the language promises the moves. It knows no back end.
//!
//! Every pass errs on the side of leaving the code alone, and none changes what a program prints or where it panics.

mod conventions;
mod edit;
mod effects;
mod in_place;
mod liveness;
mod loans;
mod moves;
mod place;
mod release;
mod scan;
mod survey;
mod timeline;

use super::{Body, Function, Global, Program, Ty, TypeDef};
use crate::source::{Arena, Name};
use conventions::Demands;
use loans::Round;
use survey::Callees;
use timeline::Timeline;

pub fn optimise(program: &mut Program) {
    let mut survey = survey::survey(program);
    let demands = conventions::settle(program, &mut survey);
    let holdings = release::Holdings::of(&program.types);
    let context = Context {
        types: &program.types,
        globals: &program.globals,
        callees: &survey.callees,
        unwinds: program.main.is_none(),
        may_empty_lent_places: program.main.is_some() && !survey.points_at_owners,
        temporary: program.names.intern("value"),
    };
    let mut timeline = Timeline::default();
    for (id, function) in program.functions.iter_mut() {
        if survey.handles_storage[id.index()] {
            settle_ownership(&context, function, demands.of(id), &holdings, &mut timeline);
        }
    }
}

/// What a pass over one function knows about the rest of the program.
struct Context<'a> {
    types: &'a Arena<TypeDef>,
    globals: &'a Arena<Global>,
    callees: &'a Callees,
    /// A panic unwinds into a caller in another language, which can then look at what it lent, and call again.
    unwinds: bool,
    /// Nothing can see a `&` parameter between a move from it and the assignment that fills it again.
    may_empty_lent_places: bool,
    /// The name of the locals that the optimiser adds.
    temporary: Name,
}

impl Context<'_> {
    fn owns(&self, ty: Ty) -> bool {
        self.types[ty].owns
    }
}

impl TypeDef {
    /// Referring to such a value is cheaper than copying it.
    fn is_worth_lending(&self) -> bool {
        self.owns || self.size > 16
    }
}

fn settle_ownership(
    context: &Context,
    function: &mut Function,
    demands: Demands,
    holdings: &release::Holdings,
    timeline: &mut Timeline,
) {
    let params = function.param_count as usize;
    let mut run = |pass: &mut dyn FnMut(&mut Body, &Timeline) -> bool, stale: &mut bool| {
        if *stale {
            timeline.scan(context, &function.body, params);
        }
        *stale = pass(&mut function.body, timeline);
    };
    let stale = &mut true;
    run(&mut |body, timeline| loans::lend_arguments(context, body, timeline), stale);
    run(&mut |body, timeline| in_place::update_in_place(context, body, timeline), stale);
    run(
        &mut |body, timeline| loans::lend_locals(context, body, timeline, Round::BeforeMoves(demands)),
        stale,
    );
    run(&mut |body, timeline| moves::move_last_uses(context, body, timeline), stale);
    run(&mut |body, timeline| loans::lend_locals(context, body, timeline, Round::AfterMoves), stale);
    run(&mut |body, timeline| release::release_early(context, body, timeline, holdings), stale);
}
