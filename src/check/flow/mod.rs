//! The checks that follow typing: what may change, what is lent, what a `match` covers and what runs first.
//!
//! Whether a method is changing, or uses a global, depends on what it calls. Such rules read the summary of every body,
//! and look into a body only to word a message; those about resources and races read bodies too.
//! The others look at one body, and run on all cores. This layer
//! reads checked bodies and must not know how they were typed. It also runs after errors, and then
//! keeps quiet about whatever has an error in it.

mod calls;
mod cfg;
mod changes;
mod coverage;
mod dangling;
mod errors;
mod exclusivity;
mod for_hosts;
mod initialisers;
mod instances;
mod lent_globals;
mod lost_writes;
mod methods;
mod mutability;
mod names;
mod ownership;
mod place;
mod races;
mod summary;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use self::exclusivity::GlobalLoan;
use self::instances::Search;
use self::lost_writes::{Warnings, Write, Writes};
use self::methods::Reasons;
use self::mutability::Mutability;
pub(super) use self::summary::summarise;
use crate::diagnostic::{Code, Diagnostic};
use crate::parallel;
use crate::source::Span;
use crate::symbols::SymbolId;
use crate::syntax::Parsed;
use crate::types::body::{Body, ExprId, Stmt};
use crate::types::walk::Part;
use crate::types::{Checked, Conformance, Instances, Model, Summary, TypeId};

#[derive(Default)]
pub(super) struct Report {
    reasons: Reasons,
    /// Most bodies have no entry.
    of_bodies: BTreeMap<SymbolId, (Vec<Diagnostic>, Vec<GlobalLoan>)>,
    lost_writes: BTreeMap<SymbolId, Vec<Write>>,
    of_program: Vec<Diagnostic>,
}

impl Report {
    /// Marks the changing methods, and fills in the initialisers and instances.
    pub fn check_all(&mut self, parsed: &Parsed, checked: &mut Checked) {
        self.reasons = methods::mark_changing(checked);
        let program = Program { checked, parsed };
        let check_bodies =
            || self.check_bodies(program, &Vec::from_iter(program.units().map(|unit| unit.owner)));
        let (search, ()) = parallel::join(|| Search::new(program), check_bodies);
        (checked.initialisers, checked.instances) = self.check_program(program, search);
    }

    /// The bodies of `owners` are new. The first replaces one that had the summary `before`.
    pub fn check_again(
        &mut self,
        parsed: &Parsed,
        checked: &mut Checked,
        owners: &[SymbolId],
        before: &Summary,
    ) {
        let earlier = std::mem::replace(&mut self.reasons, methods::mark_changing(checked));
        let has_turned = |method| earlier.contains_key(method) != self.reasons.contains_key(method);
        if earlier
            .keys()
            .chain(self.reasons.keys())
            .any(|method| has_turned(method) && !owners[1..].contains(method))
        {
            return self.check_all(parsed, checked);
        }
        // A message about another body may point into this one.
        let owners = Vec::from_iter(owners.iter().chain(self.of_bodies.keys()).copied());
        let program = Program { checked, parsed };
        self.check_bodies(program, &owners);
        let lends = self.of_bodies.get(&owners[0]).is_some_and(|(_, loans)| !loans.is_empty());
        let is_same = program.summary(owners[0]).is_some_and(|now| now.says_the_same(before));
        let reads_bodies = checked.model.has_resources || races::applies(&checked.model);
        if lends || reads_bodies || !is_same || !self.of_program.is_empty() {
            (checked.initialisers, checked.instances) = self.check_program(program, Search::new(program));
        }
    }

    fn check_bodies(&mut self, program: Program, owners: &[SymbolId]) {
        let check = |(): &mut (), &owner: &SymbolId| {
            let (unit, mut found, mut loans) = (program.unit(owner)?, Vec::new(), Vec::new());
            let (mutability, mut names_places) = (Mutability::new(unit, &self.reasons), false);
            let (mut writes, mut takes_pointer) = (Writes::default(), false);
            unit.body.scan(|part| {
                writes.note(unit, part);
                mutability.check(unit, part, &mut found);
                exclusivity::check(unit, part, &mut loans, &mut found);
                match part {
                    Part::Stmt(Stmt::Match(matching)) => found.extend(coverage::check_match(unit, matching)),
                    Part::Stmt(Stmt::Unpack(unpack)) => found.extend(coverage::check_unpack(unit, unpack)),
                    Part::Expr(call) => takes_pointer |= dangling::pointed_into(unit, call).is_some(),
                    _ => {}
                }
                names_places |=
                    matches!(part, Part::Stmt(&Stmt::Let(_, value)) if unit.body.lent(value).is_some());
            });
            if names_places {
                names::check(unit, &mut loans, &mut found);
            }
            if takes_pointer {
                dangling::check(unit, &mut found);
            }
            let lost = writes.lost(unit);
            (found.len() + loans.len() + lost.len() > 0).then(|| Box::new((found, loans, lost)))
        };
        for (&owner, outcome) in owners.iter().zip(parallel::map(owners, || (), check)) {
            let (found, loans, lost) = outcome.map_or_else(Default::default, |outcome| *outcome);
            match found.len() + loans.len() {
                0 => self.of_bodies.remove(&owner),
                _ => self.of_bodies.insert(owner, (found, loans)),
            };
            match lost.len() {
                0 => self.lost_writes.remove(&owner),
                _ => self.lost_writes.insert(owner, lost),
            };
        }
    }

    /// Gives the order of the initialisers, and the instances.
    fn check_program(&mut self, program: Program, search: Search) -> (Vec<SymbolId>, Instances) {
        let mut loans = Vec::from_iter(self.of_bodies.values().flat_map(|(_, loans)| loans).cloned());
        let mut found = Vec::new();
        let outcome = search.finish(&loans, &mut found).map(|(mut calls, mut instances)| {
            if program.model().has_resources {
                ownership::check(&mut calls, &mut instances, &self.reasons, &mut loans, &mut found);
            }
            found.extend(lent_globals::check(&calls, &loans, &mut instances.called_during_loans));
            found.extend(races::check(&calls));
            (initialisers::order(&calls, &mut found), instances)
        });
        self.of_program = found;
        outcome.unwrap_or_default()
    }

    pub fn lost_writes(&self, parsed: &Parsed, checked: &Checked) -> Vec<Diagnostic> {
        let mut warnings = Warnings::new(Program { checked, parsed }, &self.reasons);
        self.lost_writes.iter().flat_map(|(&owner, lost)| warnings.about(owner, lost)).collect()
    }

    /// Adds to the `diagnostics` so far.
    pub fn add_diagnostics<'a>(
        &self,
        parsed: &Parsed,
        checked: &Checked,
        conformances: impl Iterator<Item = &'a Conformance>,
        diagnostics: &mut Vec<Diagnostic>,
    ) {
        let mut found = methods::check_conformances(Program { checked, parsed }, conformances, &self.reasons);
        found.extend(methods::check_operators(Program { checked, parsed }, &self.reasons));
        found.extend(self.of_bodies.values().flat_map(|(found, _)| found).cloned());
        // A mismatch that was reported in the generic code is not reported again for each instance.
        let is_explained = !found.is_empty();
        let is_news = |it: &&Diagnostic| !is_explained || it.code != Code::ChangingMethodForPlainFunc;
        found.extend(self.of_program.iter().filter(is_news).cloned());
        // One expression may break several rules, or one rule in several instances.
        let mut seen = FxHashSet::default();
        found.retain(|diagnostic| seen.insert(diagnostic.span()));
        // A type that is past a limit as it is written is past it in every instance.
        if diagnostics.iter().any(|earlier| earlier.code == Code::OversizedType) {
            found.retain(|diagnostic| {
                !matches!(diagnostic.code, Code::RunawayGeneric | Code::InstanceTooLarge)
            });
        }
        diagnostics.extend(found);
    }
}

#[derive(Clone, Copy)]
struct Program<'a> {
    checked: &'a Checked,
    parsed: &'a Parsed,
}

/// One body, and what it belongs to.
#[derive(Clone, Copy)]
struct Unit<'a> {
    parsed: &'a Parsed,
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
        Some(Unit { parsed: self.parsed, model: self.model(), owner, body })
    }

    fn summary(self, owner: SymbolId) -> Option<&'a Summary> {
        Some(&self.checked.bodies[owner].as_deref()?.summary)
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
        outside_library(self.parsed, self.model().symbols.tree[symbol].span)
    }

    fn is_built_in(self, symbol: SymbolId) -> bool {
        self.parsed.modules[self.model().symbols[symbol].module].built_in
    }
}

/// `span`, or no span if it is in the library, where a label would not help.
fn outside_library(Parsed { sources, .. }: &Parsed, span: Span) -> Span {
    if span == Span::NONE || sources[sources.file_at(span.start)].built_in { Span::NONE } else { span }
}

impl<'a> Unit<'a> {
    fn name(self, symbol: SymbolId) -> &'a str {
        &self.parsed.names[self.model.symbols.tree[symbol].name]
    }

    fn span(self, expr: ExprId) -> Span {
        self.body[expr].span
    }

    /// Adds the uses of the macros that `cause` came from.
    fn traced(self, cause: ExprId, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.in_macros(self.body.macro_uses(self.body.origin(cause)))
    }
}
