//! The checks that follow typing: what may change, what is lent, what a `match` covers and what runs first.
//!
//! They need the whole program, because whether a method is changing, or uses a global, depends on what it calls.
//! This layer reads checked bodies and must not know how they were typed. It also runs after errors, and then
//! keeps quiet about whatever has an error in it.

mod calls;
mod changes;
mod coverage;
mod errors;
mod exclusivity;
mod initialisers;
mod instances;
mod lent_globals;
mod methods;
mod mutability;
mod place;
mod walk;

use rustc_hash::FxHashSet;

use self::exclusivity::Exclusivity;
use self::instances::Instances;
use self::mutability::Mutability;
use self::walk::Part;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::syntax::Parsed;
use crate::types::body::{Body, ExprId, Stmt};
use crate::types::{Checked, Conformance, Model, TypeId};

/// Marks the changing methods, fills in `checked.initialisers`, and adds to the `diagnostics` so far.
pub fn analyse(
    checked: &mut Checked,
    parsed: &Parsed,
    conformances: &[Conformance],
    diagnostics: &mut Vec<Diagnostic>,
) {
    let reasons = methods::mark_changing(checked, parsed);
    let program = Program { checked, parsed };
    let mut mutability = Mutability::new(&reasons);
    let mut exclusivity = Exclusivity::default();
    let mut instances = Instances::new(program);
    let mut found = methods::check_conformances(program, conformances, &reasons);

    let later = program.units().skip(2).map(Some).chain([None; 2]);
    for (unit, later) in program.units().zip(later) {
        later.inspect(|later| later.body.prefetch());
        mutability.enter(unit);
        unit.scan(|part| {
            mutability.check(unit, part, &mut found);
            exclusivity.check(unit, part, &mut found);
            if let Part::Stmt(Stmt::Match(matching)) = part {
                found.extend(coverage::check(unit, matching));
            }
        });
        instances.add_root(unit);
    }

    let mut order = Vec::new();
    if let Some(calls) = instances.finish(&exclusivity.global_loans, &mut found) {
        found.extend(lent_globals::check(&calls, &exclusivity.global_loans));
        order = initialisers::order(&calls, &mut found);
    }
    checked.initialisers = order;

    // One expression may break several rules, or one rule in several instances.
    let mut seen = FxHashSet::default();
    found.retain(|diagnostic| seen.insert(diagnostic.span()));
    // A type that is past a limit as it is written is past it in every instance.
    if diagnostics.iter().any(|earlier| earlier.code == Code::OversizedType) {
        found.retain(|diagnostic| !matches!(diagnostic.code, Code::RunawayGeneric | Code::InstanceTooLarge));
    }
    diagnostics.extend(found);
}

#[derive(Clone, Copy)]
struct Program<'a> {
    checked: &'a Checked,
    parsed: &'a Parsed,
}

/// One body, and what it belongs to.
#[derive(Clone, Copy)]
struct Unit<'a> {
    program: Program<'a>,
    model: &'a Model,
    owner: SymbolId,
    body: &'a Body,
}

impl<'a> Program<'a> {
    fn model(self) -> &'a Model {
        &self.checked.model
    }

    fn unit(self, owner: SymbolId) -> Option<Unit<'a>> {
        let body = self.checked.bodies[owner].as_deref()?;
        Some(Unit { program: self, model: self.model(), owner, body })
    }

    fn units(self) -> impl Iterator<Item = Unit<'a>> {
        self.checked.bodies.iter().filter_map(move |(owner, _)| self.unit(owner))
    }

    fn name(self, symbol: SymbolId) -> &'a str {
        &self.parsed.names[self.model().symbols.tree[symbol].name]
    }

    fn show(self, ty: TypeId) -> String {
        self.model().show(ty, &self.parsed.names)
    }

    fn declaration(self, symbol: SymbolId) -> Span {
        self.outside_library(self.model().symbols.tree[symbol].span)
    }

    /// `span`, or no span if it is in the library, where a label would not help.
    fn outside_library(self, span: Span) -> Span {
        let sources = &self.parsed.sources;
        if span == Span::NONE || sources[sources.file_at(span.start)].built_in { Span::NONE } else { span }
    }

    fn is_built_in(self, symbol: SymbolId) -> bool {
        self.parsed.modules[self.model().symbols[symbol].module].built_in
    }
}

impl Unit<'_> {
    fn span(self, expr: ExprId) -> Span {
        self.body[expr].span
    }

    /// Adds the uses of the macros that `cause` came from.
    fn traced(self, cause: ExprId, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.in_macros(self.body.macro_uses(self.body.origin(cause)))
    }
}
