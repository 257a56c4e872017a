//! No global is lent to, or around, a call that may use it.
//!
//! Asking this of each loan separately would take quadratic time. So the graph is reduced to its components, and one
//! pass over those settles the question for 64 globals at once, as the bits of a word.

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::{Calls, Node};
use super::errors;
use super::exclusivity::{GlobalLoan, LoanKind};
use crate::diagnostic::Diagnostic;
use crate::graph::Components;
use crate::symbols::SymbolId;
use crate::types::{Instance, TypeId, TypeList, Types, Use};

/// Does `start` lead to `forbidden`?
struct Question<'a> {
    loan: &'a GlobalLoan,
    start: Node,
    forbidden: Node,
}

/// Adds to `called` each function type and proto that may be called while a global is lent.
pub(super) fn check(calls: &Calls, loans: &[GlobalLoan], called: &mut FxHashSet<TypeId>) -> Vec<Diagnostic> {
    let mut components = Components::default();
    let mut instances: FxHashMap<SymbolId, Vec<TypeList>> =
        loans.iter().map(|loan| (loan.owner, Vec::new())).collect();
    for instance in &calls.instances {
        instances.entry(instance.symbol).and_modify(|lists| lists.push(instance.args));
    }
    let mut questions =
        Vec::from_iter(loans.iter().flat_map(|loan| questions_of(calls, loan, &instances[&loan.owner])));
    for question in &questions {
        components.of(question.start, |node| calls.successors(node));
    }
    called.extend(components.all().iter().flatten().filter_map(|node| match *node {
        Node::Values(ty) | Node::Dispatch(ty, _) | Node::Print(ty) => Some(ty),
        _ => None,
    }));
    questions.retain(|question| components.find(question.forbidden).is_some());
    if questions.is_empty() {
        return Vec::new();
    }

    let index = |node| components.find(node).expect("every node here has been explored");
    let successors: Vec<Vec<usize>> = (components.all().iter())
        .map(|members| members.iter().flat_map(|&member| calls.successors(member)).map(index).collect())
        .collect();
    questions.sort_by_key(|question| index(question.forbidden));
    let by_global: Vec<&[Question]> = questions.chunk_by(|a, b| a.forbidden == b.forbidden).collect();

    let mut found = Vec::new();
    for batch in by_global.chunks(u64::BITS as usize) {
        let mut reached = vec![0_u64; successors.len()];
        batch.iter().enumerate().for_each(|(bit, group)| reached[index(group[0].forbidden)] = 1 << bit);
        for (component, next) in successors.iter().enumerate() {
            reached[component] = next.iter().fold(reached[component], |bits, &next| bits | reached[next]);
        }
        for (bit, group) in batch.iter().enumerate() {
            for question in group.iter().filter(|question| reached[index(question.start)] >> bit & 1 == 1) {
                let path = calls
                    .shortest_path([question.start], |node| node == question.forbidden)
                    .unwrap_or_default();
                found.extend(errors::global_in_use(calls, question.loan, &path));
            }
        }
    }
    found
}

fn questions_of<'a>(calls: &Calls, loan: &'a GlobalLoan, instances: &[TypeList]) -> Vec<Question<'a>> {
    let forbidden = if matches!(loan.hold, LoanKind::Matched | LoanKind::Borrowed | LoanKind::Updated) {
        Node::Change(loan.global)
    } else {
        Node::Global(loan.global)
    };
    let instances = if instances.is_empty() { &[Types::NONE] } else { instances };
    let types = &calls.program.model().types;
    let applies = |&&args: &&TypeList| {
        !matches!(loan.uses[..], [Use::Drop(_)])
            || calls.dropped_values.contains(&(Instance { symbol: loan.owner, args }, loan.call))
    };
    let starts = instances
        .iter()
        .filter(applies)
        .flat_map(|&args| loan.uses.iter().flat_map(move |&used| calls.targets(used, types.list(args))));
    starts.map(|start| Question { loan, start, forbidden }).collect()
}
