//! The order in which constants and globals get their values.
//!
//! This is Kahn's algorithm over the components of the call graph, with an edge added from each use of a global to
//! its initialiser. Functions are done as soon as what they use is; globals wait for their turn, by name.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::calls::{Calls, Node};
use super::{Program, Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::graph::Components;
use crate::symbols::SymbolId;
use crate::types::SymbolKind;

pub(super) fn order(calls: &Calls, found: &mut Vec<Diagnostic>) -> Vec<SymbolId> {
    let program = calls.program;
    let symbols = &program.model().symbols;
    let needs = |node| match node {
        Node::Global(global) if program.unit(global).is_some() => vec![Node::code(global)],
        _ => calls.successors(node),
    };
    let mut components = Components::default();
    for unit in program.units() {
        match symbols[unit.owner].kind {
            SymbolKind::Global | SymbolKind::Constant => components.of(Node::Global(unit.owner), needs),
            SymbolKind::Field => components.of(Node::code(unit.owner), needs),
            _ => continue,
        };
    }
    for members in components.all() {
        found.extend(cycle_among(members, calls, &components, needs));
    }
    topological_order(program, &components, needs)
}

fn cycle_among(
    members: &[Node],
    calls: &Calls,
    components: &Components<Node>,
    needs: impl Fn(Node) -> Vec<Node>,
) -> Option<Diagnostic> {
    let program = calls.program;
    let symbols = &program.model().symbols;
    let values = members.iter().filter_map(|node| match node {
        Node::Code(code)
            if matches!(
                symbols[code.symbol].kind,
                SymbolKind::Global | SymbolKind::Constant | SymbolKind::Field
            ) =>
        {
            program.unit(code.symbol)
        }
        _ => None,
    });
    // A cycle that kept a type or a constant from being worked out has been reported.
    let is_reported = |unit: Unit| {
        let data = &symbols[unit.owner];
        unit.model.types.has_error(data.ty) || (data.kind != SymbolKind::Global && unit.body.has_errors)
    };
    if values.clone().any(is_reported) {
        return None;
    }
    let first = values.map(|unit| unit.owner).min_by_key(|&owner| symbols.tree[owner].span)?;
    let mut cycle = components.cycle_through(Node::code(first), needs)?;
    cycle.push(Node::code(first));
    Some(errors::initialiser_cycle(calls, first, &cycle))
}

fn topological_order(
    program: Program,
    components: &Components<Node>,
    needs: impl Fn(Node) -> Vec<Node>,
) -> Vec<SymbolId> {
    let all = components.all();
    let (mut waits_for, mut needed_by) = (vec![0_u32; all.len()], vec![Vec::new(); all.len()]);
    for (component, members) in all.iter().enumerate() {
        let needed =
            members.iter().flat_map(|&member| needs(member)).filter_map(|node| components.find(node));
        for other in needed.filter(|&other| other != component) {
            waits_for[component] += 1;
            needed_by[other].push(component);
        }
    }

    let entry = |component: usize| Reverse((turn(program, all[component][0]), component));
    let mut ready: BinaryHeap<_> =
        (0..all.len()).filter(|&component| waits_for[component] == 0).map(entry).collect();
    let mut order = Vec::new();
    while let Some(Reverse((turn, component))) = ready.pop() {
        order.extend(turn.map(|turn| turn.symbol));
        for &waiting in &needed_by[component] {
            waits_for[waiting] -= 1;
            if waits_for[waiting] == 0 {
                ready.push(entry(waiting));
            }
        }
    }
    order
}

/// The least of those that are ready goes next.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Priority<'a> {
    is_variable: bool,
    module: &'a str,
    name: &'a str,
    symbol: SymbolId,
}

fn turn(program: Program<'_>, node: Node) -> Option<Priority<'_>> {
    let Node::Global(symbol) = node else { return None };
    let (parsed, data) = (program.parsed, &program.unit(symbol)?.model.symbols[symbol]);
    let module = &parsed.names[parsed.modules[data.module].name];
    Some(Priority {
        is_variable: data.kind == SymbolKind::Global,
        module,
        name: program.name(symbol),
        symbol,
    })
}
