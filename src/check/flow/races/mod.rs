//! No round of `std/parallel` can race with another.
//!
//! A function value cannot change what it captures, so what is left to refuse is a round that may change a global, do
//! input or output, name a resource from outside, or store through a pointer from outside.
//! [`search`] looks for these in all that a round may run.

mod errors;
mod origins;
mod search;

use self::origins::{Argument, Origins};
use self::search::Search;
use super::Program;
use super::calls::{Calls, Node};
use crate::diagnostic::Diagnostic;
use crate::graph::reachable;
use crate::source::Few;
use crate::symbols::SymbolId;
use crate::types::body::ExprId;
use crate::types::imported::ClassKind;
use crate::types::{Instance, Model, Type, TypeId, Use};

/// Each takes a search of the whole program.
const MOST_EXPLAINED: usize = 20;

/// A use of a function of `std/parallel`: a call, or its name as a value.
#[derive(Clone, Copy)]
struct Site {
    caller: Instance,
    expr: ExprId,
    callee: Instance,
}

/// Whether even reading a value of this type from two threads may race, so that no round may name one from outside.
fn stays_on_its_thread(model: &Model, ty: TypeId) -> bool {
    let is_object =
        |ty| model.class(ty).is_some_and(|it| it.holds_address || matches!(it.kind, ClassKind::Pointee(_)));
    let parts = |ty| match model.types.get(ty) {
        Type::Pointer(target) => Few::from_elem(target, 1),
        _ => model.contents(ty),
    };
    reachable([ty], parts).any(|part| model.is_resource(part) || is_object(part))
}

pub(super) fn applies(model: &Model) -> bool {
    model.library.run_rounds.is_some()
}

pub(super) fn check(calls: &Calls) -> Vec<Diagnostic> {
    if !applies(calls.program.model()) {
        return Vec::new();
    }
    let (origins, mut found) = (Origins::new(calls), Vec::new());
    let is_parallel = |symbol| library_module(calls.program, symbol) == Some("parallel");
    let mut sites = Vec::new();
    for caller in origins::all_code(calls).filter(|code| !calls.program.is_built_in(code.symbol)) {
        for &(used, expr) in calls.uses(Node::Code(caller)) {
            if let Use::Call(callee) | Use::Value(callee, _) = used
                && is_parallel(callee.symbol)
                && let Some(Node::Code(callee)) =
                    calls.callee(callee, calls.program.model().types.list(caller.args))
            {
                sites.push(Site { caller, expr, callee });
            }
        }
    }
    // One search clears any number of sites that are sound, so those that are not are found by halving.
    let mut pending = vec![&sites[..]];
    while let Some(sites) = pending.pop().filter(|_| found.len() < MOST_EXPLAINED) {
        let mut search = Search::new(calls, &origins);
        sites.iter().for_each(|site| site.start(calls.program, &mut search));
        match (search.run(), sites) {
            (None, _) => {}
            (Some(race), [site]) => found.extend(errors::race(calls, *site, &race)),
            (Some(_), _) => pending.extend([&sites[sites.len() / 2..], &sites[..sites.len() / 2]]),
        }
    }
    found
}

impl Site {
    /// The rounds run the last argument, unless they compare. They are given the elements of a list that comes first.
    fn start(self, program: Program, search: &mut Search) {
        let model = program.model();
        let given = |&ty| model.types.substitute_from(ty, self.callee.args);
        let params = Vec::from_iter(model.signature(self.callee.symbol).params.iter().map(given));
        search.share(params[0]);
        match (&params[..], model.types.list(self.callee.args)) {
            (&[_, ty], _) => {
                search.run_value(Argument { code: self.caller, call: self.expr, position: 1 }, ty)
            }
            (_, &[element]) => search.run_order(element),
            _ => {}
        }
    }
}

/// The name of the module of the library that has this item.
fn library_module(program: Program<'_>, symbol: SymbolId) -> Option<&str> {
    let module = &program.parsed.modules[program.model().symbols[symbol].module];
    module.built_in.then(|| &program.parsed.names[module.name])
}
