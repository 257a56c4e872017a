//! `==` and `<`. A type's own have no effects, since the language does not say how often they are called.

use std::cmp::Ordering;

use super::place::Place;
use super::{Oracle, Scope, Value};
use crate::tree::{Name, Program};

pub fn holds<'p>(program: &'p Program, op: &str, left: &Value<'p>, right: &Value<'p>) -> bool {
    // A NaN is not less, and yet not greater or equal.
    let at_most = |a: &Value<'p>, b: &Value<'p>| match a.float().zip(b.float()) {
        Some((a, b)) => a <= b,
        None => !less(program, b, a),
    };
    match op {
        "==" => equal(program, left, right),
        "!=" => !equal(program, left, right),
        "<" => less(program, left, right),
        ">" => less(program, right, left),
        "<=" => at_most(left, right),
        _ => at_most(right, left),
    }
}

fn own<'p>(program: &'p Program, op: Name, left: &Value<'p>, right: &Value<'p>) -> Option<bool> {
    let method = program.method(left.owner(), op)?;
    let operands = [left, right].map(|it| Place::new(it.clone()));
    Some(Oracle::new(program).invoke(method, Scope::default(), operands.into()).ok().unwrap().is_true())
}

/// Of two numbers, or of the variants of two values. Anything else is told apart only by its parts.
fn outward_order(left: &Value, right: &Value) -> Option<Ordering> {
    match left {
        Value::F32(_) | Value::F64(_) => left.float().partial_cmp(&right.float()),
        Value::Int(_) | Value::Bool(_) | Value::Char(_) | Value::Variant { .. } => {
            Some(left.number().cmp(&right.number()))
        }
        _ => Some(Ordering::Equal),
    }
}

pub fn equal<'p>(program: &'p Program, left: &Value<'p>, right: &Value<'p>) -> bool {
    let has_its_like = |(at, part)| match (left, right) {
        (Value::Map(left), Value::Map(right)) => {
            right.position(program, &left.keys[at]).is_some_and(|at| equal(program, part, &right.values[at]))
        }
        _ => equal(program, part, &right.parts()[at]),
    };
    own(program, "==", left, right).unwrap_or_else(|| {
        outward_order(left, right) == Some(Ordering::Equal)
            && left.parts().len() == right.parts().len()
            && left.parts().iter().enumerate().all(has_its_like)
    })
}

pub fn less<'p>(program: &'p Program, left: &Value<'p>, right: &Value<'p>) -> bool {
    own(program, "<", left, right).unwrap_or_else(|| match outward_order(left, right) {
        Some(Ordering::Equal) => {
            let differing = left.parts().iter().zip(right.parts()).find(|(a, b)| !equal(program, a, b));
            differing.map_or(left.parts().len() < right.parts().len(), |(a, b)| less(program, a, b))
        }
        order => order == Some(Ordering::Less),
    })
}
