//! Takes each body from text to checked code and a summary, on all cores.
//!
//! A body is parsed, resolved and checked in one go, and its syntax and scopes are then dropped. The user's bodies are
//! the first wave; each further wave is what the one before it wants of the library.

use std::mem::take;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Access, Checker, Findings, Shared, Slots};
use super::unused::{BodyUsage, Usage};
use super::{Reach, Report, flow};
use crate::diagnostic::Suggestions;
use crate::expand::Budget;
use crate::parallel;
use crate::source::Name;
use crate::symbols::{NodeId, SymbolId, SymbolTreeFactory};
use crate::syntax::ast::ItemKind;
use crate::syntax::{Parsed, parse_body};
use crate::types::body::Body;
use crate::types::{Checked, Model, SymbolKind, Type};

/// The part of the library that no body has wanted so far.
#[derive(Default)]
pub(super) struct Library {
    waiting: Vec<SymbolId>,
    /// The values that had to be worked out with the items.
    values: FxHashMap<SymbolId, Box<Body>>,
}

/// A function's body is kept apart from the rest, which is nearly always empty.
type Outcome = (Option<Box<Body>>, Option<Box<Findings>>, BodyUsage);

impl Report {
    pub(super) fn check_all_bodies(&mut self, parsed: &Parsed, checked: &mut Checked, reach: Reach) {
        let model = &checked.model;
        // Which library methods print a value or meet a bound shows only in the instances of generic code.
        let requirements =
            model.symbols.register.iter().filter(|(_, data)| data.kind == SymbolKind::Requirement);
        let called_unseen: FxHashSet<Name> = (requirements
            .map(|(symbol, _)| model.symbols.tree[symbol].name))
        .chain(model.library.to_str)
        .chain(model.library.stand_in)
        .chain(model.library.items)
        .chain(model.library.drop)
        .collect();
        let is_due = |symbol: SymbolId| {
            reach == Reach::WholeLibrary
                || !parsed.modules[model.symbols[symbol].module].built_in
                || matches!(model.symbols[symbol].kind, SymbolKind::Field)
                || called_unseen.contains(&model.symbols.tree[symbol].name)
        };
        let mut first = Vec::new();
        for (symbol, data) in model.symbols.register.iter() {
            use SymbolKind::*;
            let has_code = matches!(data.kind, Function | Method | Global | Constant | Field);
            if has_code && matches!(checked.nodes[symbol], NodeId::Item(_) | NodeId::Member(..)) {
                if is_due(symbol) { &mut first } else { &mut self.library.waiting }.push(symbol);
            }
        }
        self.library.waiting.push(model.library.map);
        for (owner, mut body) in take(&mut self.of_items.values) {
            body.summary = flow::summarise(parsed, model, owner, &body);
            self.library.values.insert(owner, body);
        }
        self.of_items.hand_over(checked);
        self.check_bodies(parsed, checked, first);
        // What is left are the library's, and the constants inside function literals of initialisers.
        let local =
            self.library.values.extract_if(|&owner, _| matches!(checked.nodes[owner], NodeId::Local(_)));
        local.for_each(|(owner, body)| checked.bodies[owner] = Some(body));
    }

    /// Checks the bodies of `wave` and what they want of the library, and gives the owners of them all.
    pub(super) fn check_bodies(
        &mut self,
        parsed: &Parsed,
        checked: &mut Checked,
        mut wave: Vec<SymbolId>,
    ) -> Vec<SymbolId> {
        let mut owners = Vec::new();
        while !wave.is_empty() {
            for (&owner, (body, found, usage)) in wave.iter().zip(self.check_wave(parsed, checked, &wave)) {
                checked.bodies[owner] = body.or_else(|| self.library.values.remove(&owner));
                self.usage.set(owner, usage);
                let Some(mut found) = found else { continue };
                found.hand_over(checked);
                self.of_bodies.insert(owner, *found);
            }
            owners.append(&mut wave);
            wave = self.newly_wanted(&checked.model);
        }
        owners
    }

    fn newly_wanted(&mut self, model: &Model) -> Vec<SymbolId> {
        let (wanted, library) = (&self.items.wanted, model.library);
        if self
            .library
            .waiting
            .pop_if(|&mut last| last == library.map && wanted[last].load(Relaxed))
            .is_some()
        {
            // Compiled code calls the hooks, and C++ and Rust may call the public methods.
            let hooks = [library.map_find, library.map_add, library.map_equals];
            hooks
                .into_iter()
                .chain(model.public_methods(library.map))
                .for_each(|it| wanted[it].store(true, Relaxed));
        }
        self.library.waiting.extract_if(.., |&mut symbol| wanted[symbol].load(Relaxed)).collect()
    }

    fn check_wave(&self, parsed: &Parsed, checked: &Checked, wave: &[SymbolId]) -> Vec<Outcome> {
        let (nodes, resolution, model) = (&checked.nodes, &checked.resolution, &checked.model);
        let (budget, suggestions) = (&Budget::new(parsed), &Suggestions::default());
        let shared = Shared { parsed, nodes, resolution, items: &self.items, budget, suggestions };
        let is_scarce = || budget.is_overdrawn() || suggestions.is_scarce();
        let check = |slots: &mut Slots, &owner: &SymbolId| match is_scarce() {
            true => Outcome::default(),
            false => check_body(shared, model, &self.usage, owner, slots),
        };
        let outcomes = parallel::map(wave, Slots::default, check);
        if !is_scarce() {
            return outcomes;
        }
        // Who gets the last of a shared budget must not be left to chance.
        let shared = Shared { budget: &Budget::new(parsed), suggestions: &Suggestions::default(), ..shared };
        let slots = &mut Slots::default();
        wave.iter().map(|&owner| check_body(shared, model, &self.usage, owner, slots)).collect()
    }
}

fn check_body(shared: Shared, model: &Model, usage: &Usage, owner: SymbolId, slots: &mut Slots) -> Outcome {
    let Shared { parsed, nodes, resolution, suggestions, .. } = shared;
    let deferred = match nodes[owner] {
        NodeId::Item(item) if let ItemKind::Function(function) = parsed[item].kind => {
            parsed.ast(item.file)[function].deferred
        }
        _ => None,
    };
    let syntax = deferred.map(|span| parse_body(parsed.sources.text(span), span.start, &parsed.names));
    let place = (owner, model.symbols[owner].module);
    let names = syntax
        .as_ref()
        .map(|it| SymbolTreeFactory::branch(parsed, (nodes, resolution), place, it, suggestions));

    let own = syntax.as_ref().zip(names.as_ref().map(|(branch, _)| branch));
    let usage = (own.filter(|_| !parsed.modules[place.1].built_in))
        .map_or_else(BodyUsage::default, |(syntax, branch)| {
            usage.of_body(parsed, owner, &syntax.ast, branch)
        });
    let mut checker = Checker::new(shared, Access::Frozen(model), own);
    let mut body = checker.check_body(owner, slots);
    let mut found = checker.found;
    found.diagnostics.extend(names.into_iter().flat_map(|(_, diagnostics)| diagnostics));
    if let Some(syntax) = syntax {
        (found.syntax, found.damaged) = (syntax.diagnostics, syntax.damaged);
    }
    for (owner, body) in
        body.iter_mut().map(|body| (owner, body)).chain(found.values.iter_mut().map(|it| (it.0, &mut it.1)))
    {
        body.summary = flow::summarise(parsed, model, owner, body);
    }
    (body, (!found.is_empty()).then(|| Box::new(found)), usage)
}

impl Findings {
    /// Moves into `checked` what is not a matter for diagnostics.
    fn hand_over(&mut self, checked: &mut Checked) {
        checked.members.append(&mut self.members);
        checked.missing_members.append(&mut self.missing_members);
        take(&mut self.values).into_iter().for_each(|(owner, body)| checked.bodies[owner] = Some(body));
        for (local, ty, is_place) in take(&mut self.locals) {
            let data = &mut checked.model.symbols[local];
            data.mutable |= is_place;
            if !is_place || data.ty == Type::UNKNOWN {
                data.ty = ty;
            }
        }
    }
}
