//! Marks one function on each cycle of calls that might go on for ever, since a C++ compiler may assume that none does.

use super::groups::Groups;
use super::survey::{Callee, Survey};
use super::timeline::PATIENCE;
use crate::mir::*;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Waiting,
    Open,
    Closed,
}

/// A walk in depth meets a call to something still open on every cycle.
pub fn mark_recursion(program: &mut Program, survey: &Survey) {
    let (calls, nodes) = (&survey.calls, survey.callees.effects.len());
    let by_caller = Groups::new(nodes, calls.iter().map(|(caller, _)| Some(caller.index())));
    // By callee, how many of its own calls have been followed.
    let mut followed = vec![0; nodes];
    let (mut visits, mut open, mut judged) = (vec![Visit::Waiting; nodes], Vec::new(), vec![false; nodes]);
    for first in 0..program.functions.len() {
        open.push(first);
        while let Some(&caller) = open.last() {
            let Some(&call) = by_caller.of(caller).get(followed[caller]) else {
                visits[caller] = Visit::Closed;
                open.pop();
                continue;
            };
            (visits[caller], followed[caller]) = (Visit::Open, followed[caller] + 1);
            let callee = calls[call as usize].1;
            match visits[callee.index()] {
                Visit::Waiting => open.push(callee.index()),
                Visit::Open if callee.index() == caller && judged[caller] => {}
                Visit::Open => {
                    // One end may be a type of function values, but not both.
                    let id = FunctionId::new(caller.min(callee.index()));
                    let calls_itself = callee == Callee(caller as u32);
                    let ends = calls_itself && calls_to_itself_end(program, id);
                    judged[caller] |= calls_itself;
                    program.functions[id].may_recur_for_ever |= !ends;
                }
                Visit::Closed => {}
            }
        }
    }
}

/// Whether it is the compiler's own, or each such call takes one parameter further the same way.
fn calls_to_itself_end(program: &mut Program, id: FunctionId) -> bool {
    let mut values = vec![None; program[id].body.locals.len()];
    note_values(&mut program.functions[id].body.block, &mut values);
    let (function, body) = (&program[id], &program[id].body);
    let progress = Progress { body, values };
    let goes = |param: LocalId, way: Way| {
        body.exprs.iter().all(|(_, expr)| match expr.kind {
            ExprKind::Call { callee, args } if callee == id => {
                progress.origin(body[args][param.index()]) == Some((param, way))
            }
            _ => true,
        })
    };
    let ends_it = |param| [Way::Up, Way::Down, Way::Inwards].into_iter().any(|way| goes(param, way));
    program[function.module].built_in || function.symbol.is_none() || function.params().any(ends_it)
}

fn note_values(block: &mut Block, values: &mut [Option<ExprId>]) {
    for stmt in block {
        if let StmtKind::Let(local, value) = stmt.kind {
            values[local.index()] = Some(value);
        }
        stmt.kind.for_each_block_mut(|inner| note_values(inner, values));
    }
}

/// Nothing can go on for ever in any of these but the first: a number overflows, and a value has only so many parts.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Nowhere,
    Up,
    Down,
    Inwards,
}

struct Progress<'a> {
    body: &'a Body,
    /// By local, its initial value.
    values: Vec<Option<ExprId>>,
}

impl Progress<'_> {
    /// The parameter that an argument comes from, and how.
    fn origin(&self, mut expr: ExprId) -> Option<(LocalId, Way)> {
        use ExprKind::*;
        let (body, mut way) = (self.body, Way::Nowhere);
        for _ in 0..PATIENCE {
            let (from, step) = match body[expr].kind {
                Local(local) => {
                    let about = body[local];
                    if about.changed || about.escapes || about.passing == Passing::Place {
                        return None;
                    }
                    let Some(value) = self.values[local.index()] else { return Some((local, way)) };
                    (value, way)
                }
                Copy(place) => (place, way),
                Field { base, .. } | Index { base, .. } | Payload { base, .. } | Unbox(base) => {
                    (base, Way::Inwards)
                }
                _ => {
                    let step = body.step(expr).filter(|step| body.constant(step.stride) > Some(0))?;
                    (step.from, if step.goes_up { Way::Up } else { Way::Down })
                }
            };
            if way != Way::Nowhere && way != step {
                return None;
            }
            (expr, way) = (from, step);
        }
        None
    }
}
