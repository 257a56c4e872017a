//! Items: types, signatures, constants and globals, each worked out when it is first needed.

mod attributes;
mod bounds;
mod foreign;
mod register;
mod rules;
mod shapes;
mod signature;
mod type_expr;
mod types;

pub(super) use bounds::Deferred;
pub use register::derive_model;

use rustc_hash::FxHashSet;

use super::{Checker, Reach, errors};
use crate::graph::Components;
use crate::source::Name;
use crate::symbols::{NodeId, SymbolId};
use crate::syntax::ast::{Item, ItemKind};
use crate::types::SymbolKind;

/// Past this many items waiting on each other, the rest of the chain is worked out from its far end.
const DEEPEST_RECURSION: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Waiting,
    Started,
    /// Started, and found to depend on itself.
    InCycle,
    Done,
    /// A function whose body has been queued.
    Reached,
}

impl<'a> Checker<'a> {
    fn items(&self) -> impl Iterator<Item = (SymbolId, &'a Item)> + use<'a> {
        let ast = self.ast;
        self.nodes.register.iter().filter_map(move |(symbol, node)| match *node {
            NodeId::Item(item) => Some((symbol, &ast[item])),
            _ => None,
        })
    }

    pub(super) fn item(&self, symbol: SymbolId) -> Option<&'a Item> {
        match self.nodes[symbol] {
            NodeId::Item(item) => Some(&self.ast[item]),
            _ => None,
        }
    }

    fn is_built_in(&self, symbol: SymbolId) -> bool {
        self.parsed.modules[self.model.symbols[symbol].module].built_in
    }

    pub(super) fn declare_types(&mut self) {
        for (symbol, item) in self.items() {
            if matches!(item.kind, ItemKind::Struct { .. } | ItemKind::Enum { .. } | ItemKind::Alias { .. }) {
                self.require(symbol);
            }
        }
        self.refuse_endless_types();
        self.refuse_self_containment();
    }

    pub(super) fn declare_functions(&mut self) {
        let outer = self.module;
        for (symbol, item) in self.items() {
            // A signature leaves no code behind, so it needs no frame of its own.
            self.module = self.model.symbols[symbol].module;
            match &item.kind {
                ItemKind::Function(_) => self.declare_function(symbol, item),
                ItemKind::Proto { methods, .. } => self.declare_proto(methods),
                _ => {}
            }
        }
        self.module = outer;
        self.answer_deferred();
    }

    pub(super) fn check_bodies(&mut self, reach: Reach) {
        // Which library methods print a value or meet a bound shows only in the instances of generic code.
        let requirements =
            self.model.symbols.register.iter().filter(|(_, data)| data.kind == SymbolKind::Requirement);
        let called_unseen: FxHashSet<Name> = requirements
            .map(|(symbol, _)| self.nodes.tree[symbol].name)
            .chain(self.model.library.to_str)
            .chain(self.model.library.stand_in)
            .collect();
        for (symbol, item) in self.items() {
            let wanted = reach == Reach::WholeLibrary || !self.is_built_in(symbol);
            match &item.kind {
                ItemKind::Function(_) if wanted || called_unseen.contains(&self.ast[item.name].name) => {
                    self.reach(symbol)
                }
                ItemKind::Variable(_) if wanted => drop(self.require_initialiser(symbol)),
                ItemKind::Struct { fields, .. } => self.at_item(symbol, |this| this.check_defaults(fields)),
                _ => {}
            }
            while let Some(function) = self.queue.pop() {
                self.at_item(function, |this| this.check_queued(function));
            }
        }
    }

    /// Sees to it that the body of `function` is checked.
    pub(super) fn reach(&mut self, function: SymbolId) {
        if std::mem::replace(&mut self.progress[function], Progress::Reached) != Progress::Reached {
            self.queue.push(function);
        }
    }

    /// Runs `work` as the code of `symbol`, apart from whatever is being checked now.
    pub(super) fn at_item<T>(&mut self, symbol: SymbolId, work: impl FnOnce(&mut Self) -> T) -> T {
        let module = std::mem::replace(&mut self.module, self.model.symbols[symbol].module);
        let context = self.expander.context.take();
        let outer = std::mem::take(&mut self.frame);
        let result = work(self);
        self.frame = outer;
        (self.module, self.expander.context) = (module, context);
        result
    }

    /// Works out a type's members, a constant's value or a global's type. It fails if that needs itself.
    pub(super) fn require(&mut self, symbol: SymbolId) -> bool {
        match self.progress[symbol] {
            Progress::Done | Progress::Reached => return true,
            Progress::InCycle => return false,
            Progress::Started => {
                self.report_cycle(symbol);
                return false;
            }
            Progress::Waiting => {}
        }
        let Some(item) = self.item(symbol) else { return true };
        self.progress[symbol] = Progress::Started;
        self.in_progress.push(symbol);
        if self.in_progress.len() == DEEPEST_RECURSION {
            self.require_from_far_end(symbol);
        }
        self.at_item(symbol, |this| this.work_out(symbol, item));
        self.in_progress.pop();
        self.progress[symbol] = Progress::Done;
        true
    }

    fn work_out(&mut self, symbol: SymbolId, item: &'a Item) {
        match &item.kind {
            ItemKind::Struct { generics, fields, .. } => self.declare_struct(generics, fields),
            ItemKind::Enum { generics, repr, variants, .. } => {
                self.declare_enum(symbol, generics, *repr, variants)
            }
            ItemKind::Alias { generics, ty } => self.declare_alias(symbol, generics, *ty),
            ItemKind::Variable(variable) if self.model.symbols[symbol].kind == SymbolKind::Constant => {
                self.define_constant(symbol, *variable);
            }
            ItemKind::Variable(variable) => self.declare_global(symbol, item, *variable),
            _ => {}
        }
    }

    /// Works out all that `symbol` mentions, those that mention nothing first, so that a long chain needs no stack.
    fn require_from_far_end(&mut self, symbol: SymbolId) {
        let mut components = Components::default();
        components.of(symbol, |symbol| {
            let mentioned = self.item(symbol).into_iter().flat_map(|item| item.idents.clone());
            let mentioned = mentioned.filter_map(|ident| self.meanings[ident as usize]);
            Vec::from_iter(mentioned.filter(|&other| self.is_chain_link(other)))
        });
        for component in components.all() {
            if self.progress[component[0]] == Progress::Waiting {
                self.require(component[0]);
            }
        }
    }

    fn is_chain_link(&self, symbol: SymbolId) -> bool {
        use SymbolKind::*;
        let may_need_others = match self.model.symbols[symbol].kind {
            Global => self.deferred.is_none(),
            kind => matches!(kind, Constant | Alias | Macro),
        };
        may_need_others && self.progress[symbol] == Progress::Waiting && self.item(symbol).is_some()
    }

    fn report_cycle(&mut self, symbol: SymbolId) {
        let start = self.in_progress.iter().rposition(|&started| started == symbol).unwrap_or(0);
        let cycle = self.in_progress[start..].to_vec();
        cycle.iter().for_each(|&member| self.progress[member] = Progress::InCycle);
        let steps = cycle.iter().map(|&member| (self.name_of(member), self.declared_at(member)));
        self.report(errors::definition_cycle(self.model.symbols[symbol].kind.noun(), steps.collect()));
    }
}
