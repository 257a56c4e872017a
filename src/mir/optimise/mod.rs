//! Rewrites the builder's plain MIR into MIR that does less: it lends and moves instead of copying, and drops the
//! checks that cannot fail. It always runs, because the language promises the moves. It knows no back end.
//!
//! There are three steps. Each body gives a [`Summary`]; the [`Facts`] of the whole program are worked out from the
//! summaries; and each body is rewritten from the facts alone. The first and the last run on all cores.
//! Afterwards, [`unshared`] looks at the whole program once more.
//!
//! Every pass errs on the side of leaving the code alone, and none changes what a program prints or where it panics.

mod accessors;
mod calls;
mod checks;
mod context;
mod conventions;
mod early;
mod edit;
mod effects;
mod facts;
mod hoist;
mod in_place;
mod induction;
mod invariant;
mod joins;
mod liveness;
mod loans;
mod moves;
mod parts;
mod passes;
mod pushes;
mod recursion;
mod release;
mod rows;
mod scan;
mod sets;
mod siblings;
mod specialise;
mod speculate;
mod spill;
mod split;
mod stores;
mod summary;
mod temporaries;
mod timeline;
mod unique;
mod unshared;
mod unwinding;
mod uses;
mod versioning;
mod walks;
mod write_back;

use super::{CallGraph, FunctionId, Program};
use crate::parallel;
use context::Context;
pub use facts::Facts;
pub use passes::Scratch;
use summary::Summary;
use timeline::Timeline;
use unshared::{Flows, Nodes};

/// No query looks at more than this many things before it assumes the worst, which keeps every pass linear.
const BUDGET: usize = 256;

pub fn optimise(program: &mut Program) {
    let facts = analyse(program);
    let nodes = Nodes::new(program, &facts);
    let functions = Vec::from_iter(program.functions.iter_mut());
    let flows = parallel::map(functions, Scratch::default, |scratch, (id, function)| {
        facts.optimise(&program.types, id, function, scratch);
        // The host of a library can hand it anything.
        if facts.unwinds || !facts.work[id.index()].handles_storage {
            return Flows::default();
        }
        let in_library = program.modules[function.module].built_in;
        Flows::new(&Context::new(&program.types, &facts), &nodes, id, function, in_library)
    });
    unshared::drop_needless_tests(program, &facts, &nodes, &flows);
}

/// All that needs the whole program. It settles each function's signature, and [`Facts::optimise`] does the rest.
pub fn analyse(program: &mut Program) -> Facts {
    let mut facts = Facts::new(program);
    let mut summaries = Vec::new();
    summarise(program, &facts, &mut summaries, |_| true);
    let is_rewritten = specialise::specialise(program, &summaries);
    facts.callees.add_functions(program);
    summarise(program, &facts, &mut summaries, |id| is_rewritten[id.index()]);
    facts.settle(program, &summaries);
    facts
}

/// The one thing that a back end needs of [`optimise`], for a test that leaves out the rest.
pub fn pass_sites_on(program: &mut Program) {
    let (facts, mut summaries) = (Facts::new(program), Vec::new());
    summarise(program, &facts, &mut summaries, |_| true);
    CallGraph::of_summaries(program, &summaries).pass_sites_on(program, &summaries);
}

fn summarise(
    program: &mut Program,
    facts: &Facts,
    all: &mut Vec<Summary>,
    is_wanted: impl Fn(FunctionId) -> bool,
) {
    all.resize_with(program.functions.len(), Summary::default);
    let (context, modules) = (Context::new(&program.types, facts), &program.modules);
    let jobs = Vec::from_iter(program.functions.iter_mut().zip(all).filter(|((id, _), _)| is_wanted(*id)));
    parallel::map(jobs, <(Timeline, _)>::default, |(timeline, notes), ((id, function), summary)| {
        *summary = Summary::new(&context, id, function, modules[function.module].built_in, timeline, notes)
    });
}
