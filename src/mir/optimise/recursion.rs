//! Tells whether the calls that a function makes to itself must come to an end.

use super::BUDGET;
use super::timeline::Timeline;
use crate::mir::*;

/// Nothing can go on for ever in any of these but the first: a number overflows, and a value has only so many parts.
#[derive(Clone, Copy, PartialEq)]
enum Way {
    Nowhere,
    Up,
    Down,
    Inwards,
}

/// Whether each such call takes one parameter further the same way.
pub fn ends(id: FunctionId, function: &Function, timeline: &mut Timeline) -> bool {
    timeline.index();
    let body = &function.body;
    let goes = |param: LocalId, way: Way| {
        timeline.calls.iter().all(|&(_, call)| match body[call].kind {
            ExprKind::Call { callee, args } if callee == id => {
                origin(body, timeline, body[args][param.index()]) == Some((param, way))
            }
            _ => true,
        })
    };
    function.params().any(|param| [Way::Up, Way::Down, Way::Inwards].into_iter().any(|way| goes(param, way)))
}

/// The parameter that an argument comes from, and how.
fn origin(body: &Body, timeline: &Timeline, mut expr: ExprId) -> Option<(LocalId, Way)> {
    use ExprKind::*;
    let mut way = Way::Nowhere;
    for _ in 0..BUDGET {
        let (from, step) = match body[expr].kind {
            Local(local) if !timeline.is_constant(body, local) => return None,
            Local(local) => match timeline.initial_value(local) {
                Some(value) => (value, way),
                None => return Some((local, way)),
            },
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
