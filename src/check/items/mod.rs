//! Items: types, signatures, constants and globals, each worked out when it is first needed.

mod attributes;
mod bounds;
mod foreign;
mod operators;
mod register;
mod rules;
mod shapes;
mod signature;
mod type_expr;
mod types;

pub use attributes::ATTRIBUTES;
pub(super) use bounds::Deferred;
pub use register::derive_model;

use super::{Access, Checker, errors};
use crate::graph::Components;
use crate::source::Span;
use crate::symbols::{NodeId, SymbolId, SymbolRegister, SymbolTableFactory};
use crate::syntax::ast::{Item, ItemKind};
use crate::types::SymbolKind;

/// Past this many items waiting on each other, the rest of the chain is worked out from its far end.
const DEEPEST_RECURSION: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Waiting,
    Started,
    /// Started, and found to depend on itself.
    InCycle,
    Done,
}

/// The state of working out the items.
#[derive(Default)]
pub(super) struct Declaring {
    progress: SymbolRegister<Progress>,
    /// The items that are being worked out, each needed by the one before it.
    in_progress: Vec<SymbolId>,
    /// Questions about types that wait until all types are declared. `None` once they are.
    pub deferred: Option<Vec<Deferred>>,
    pub libraries: Vec<String>,
    pub packages: Vec<(String, Span)>,
}

impl<'a> Checker<'a> {
    fn items(&self) -> impl Iterator<Item = (SymbolId, &'a Item)> + use<'a> {
        let parsed = self.parsed;
        self.shared.nodes.register.iter().filter_map(move |(symbol, node)| match *node {
            NodeId::Item(item) => Some((symbol, &parsed[item])),
            _ => None,
        })
    }

    pub(super) fn item(&self, symbol: SymbolId) -> Option<&'a Item> {
        match self.node(symbol) {
            NodeId::Item(item) => Some(&self.parsed[item]),
            _ => None,
        }
    }

    fn is_built_in(&self, symbol: SymbolId) -> bool {
        self.parsed.modules[self.model.symbols[symbol].module].built_in
    }

    pub(super) fn declare_types(&mut self) {
        self.declaring.progress =
            SymbolTableFactory::new(self.shared.nodes).derive(|_, _| Progress::Waiting).register;
        self.declaring.deferred = Some(Vec::new());
        for (symbol, item) in self.items() {
            if self.generics_of_type(symbol).is_some() && !matches!(item.kind, ItemKind::Error) {
                self.require(symbol);
            }
        }
        self.refuse_endless_types();
        self.refuse_self_containment();
    }

    pub(super) fn declare_functions(&mut self) {
        for (symbol, item) in self.items() {
            // A signature leaves no code behind, so it needs no frame of its own.
            self.turn_to(symbol);
            match &item.kind {
                ItemKind::Function(_) => self.declare_function(symbol, item),
                ItemKind::Proto { methods, .. } => self.declare_proto(methods),
                _ => {}
            }
        }
        self.answer_deferred();
    }

    /// The values of constants and the types of globals.
    pub(super) fn declare_values(&mut self) {
        for (symbol, _) in self.items().filter(|(_, item)| matches!(item.kind, ItemKind::Variable(_))) {
            self.require(symbol);
        }
    }

    /// Runs `work` as the code of `symbol`, apart from whatever is being checked now.
    pub(super) fn at_item<T>(&mut self, symbol: SymbolId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.frame);
        let result = self.visiting(symbol, work);
        self.frame = outer;
        result
    }

    /// Works out a type's members, a constant's value or a global's type. It fails if that needs itself.
    pub(super) fn require(&mut self, symbol: SymbolId) -> bool {
        if let Access::Frozen(_) = self.model {
            return true;
        }
        match self.declaring.progress[symbol] {
            Progress::Done => return true,
            Progress::InCycle => return false,
            Progress::Started => {
                self.report_cycle(symbol);
                return false;
            }
            Progress::Waiting => {}
        }
        let Some(item) = self.item(symbol) else { return true };
        self.declaring.progress[symbol] = Progress::Started;
        self.declaring.in_progress.push(symbol);
        if self.declaring.in_progress.len() == DEEPEST_RECURSION {
            self.require_from_far_end(symbol);
        }
        self.at_item(symbol, |this| this.work_out(symbol, item));
        self.declaring.in_progress.pop();
        self.declaring.progress[symbol] = Progress::Done;
        true
    }

    fn work_out(&mut self, symbol: SymbolId, item: &'a Item) {
        match &item.kind {
            ItemKind::Struct { generics, fields, .. } => self.declare_struct(generics, fields),
            ItemKind::Enum { generics, repr, variants, .. } => {
                self.declare_enum(symbol, generics, *repr, variants)
            }
            ItemKind::Proto { generics, .. } => self.declare_bounds(generics),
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
            let NodeId::Item(item) = self.node(symbol) else { return Vec::new() };
            let meanings = self.shared.syntax_of(item.file).meanings;
            let mentioned = self.parsed[item].idents.clone().filter_map(|ident| meanings[ident as usize]);
            Vec::from_iter(mentioned.filter(|&other| self.is_chain_link(other)))
        });
        for component in components.all() {
            if self.declaring.progress[component[0]] == Progress::Waiting {
                self.require(component[0]);
            }
        }
    }

    fn is_chain_link(&self, symbol: SymbolId) -> bool {
        use SymbolKind::*;
        let may_need_others = match self.model.symbols[symbol].kind {
            Global => self.declaring.deferred.is_none(),
            kind => matches!(kind, Constant | Alias | Macro),
        };
        may_need_others && self.declaring.progress[symbol] == Progress::Waiting && self.item(symbol).is_some()
    }

    fn report_cycle(&mut self, symbol: SymbolId) {
        let start = self.declaring.in_progress.iter().rposition(|&started| started == symbol).unwrap_or(0);
        let cycle = self.declaring.in_progress[start..].to_vec();
        cycle.iter().for_each(|&member| self.declaring.progress[member] = Progress::InCycle);
        let steps = cycle.iter().map(|&member| (self.name_of(member), self.declared_at(member)));
        self.report(errors::definition_cycle(self.model.symbols[symbol].kind.noun(), steps.collect()));
    }
}
