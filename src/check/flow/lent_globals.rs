//! No global is lent to, or around, a call that may use it.
//!
//! Asking this of each loan separately would take quadratic time. So the graph is reduced to its components, and one
//! pass over those settles the question for 64 globals at once, as the bits of a word.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::calls::{Calls, Node};
use super::errors;
use super::exclusivity::{GlobalLoan, Hold};
use crate::diagnostic::Diagnostic;
use crate::graph::Components;
use crate::types::Types;

/// Does `start` lead to `forbidden`?
struct Question<'a> {
    loan: &'a GlobalLoan,
    start: Node,
    forbidden: Node,
}

pub(super) fn check(calls: &Calls, loans: &[GlobalLoan]) -> Vec<Diagnostic> {
    let mut components = Components::default();
    let mut questions: Vec<Question> = loans.iter().flat_map(|loan| questions_of(calls, loan)).collect();
    for question in &questions {
        components.of(question.start, |node| calls.successors(node));
    }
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
            let leads_there = |node| reached[index(node)] >> bit & 1 == 1;
            for question in group.iter().filter(|question| leads_there(question.start)) {
                let path = shortest_path(calls, question, leads_there);
                found.extend(errors::global_in_use(calls, question.loan, &path));
            }
        }
    }
    found
}

fn questions_of<'a>(calls: &Calls, loan: &'a GlobalLoan) -> Vec<Question<'a>> {
    let mut questions = Vec::new();
    let Some(unit) = calls.program.unit(loan.owner) else { return questions };
    let forbidden =
        if loan.hold == Hold::Matched { Node::Change(loan.global) } else { Node::Global(loan.global) };
    for &args in calls.instances.get(&loan.owner).map_or(&[Types::NONE][..], |lists| lists.as_slice()) {
        let args = unit.model.types.list(args);
        calls.targets(unit, loan.call, &args, |start| questions.push(Question { loan, start, forbidden }));
    }
    questions
}

fn shortest_path(calls: &Calls, question: &Question, leads_there: impl Fn(Node) -> bool) -> Vec<Node> {
    let mut came_from = FxHashMap::from_iter([(question.start, None)]);
    let mut queue = VecDeque::from([question.start]);
    while let Some(node) = queue.pop_front().filter(|_| !came_from.contains_key(&question.forbidden)) {
        for next in calls.successors(node).into_iter().filter(|&next| leads_there(next)) {
            came_from.entry(next).or_insert_with(|| {
                queue.push_back(next);
                Some(node)
            });
        }
    }
    let mut path: Vec<Node> =
        std::iter::successors(Some(question.forbidden), |node| came_from[node]).collect();
    path.reverse();
    path
}
