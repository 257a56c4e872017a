//! The functions and methods of the prelude that call nothing back.

use super::Value;
use super::compare::{equal, less};
use super::operator::arithmetic;
use super::place::position;
use super::value::Map;
use crate::tree::Program;
use crate::types::Type;

type Checked<'p> = Result<Value<'p>, &'static str>;

pub fn call<'p>(
    program: &'p Program,
    name: &str,
    first: &mut Value<'p>,
    rest: &[Value<'p>],
    result: &Type,
) -> Checked<'p> {
    Ok(match (name, &mut *first) {
        ("len", _) => Value::Int(first.parts().len() as i128),
        ("is_empty", _) => Value::Bool(first.parts().is_empty()),
        ("replace", _) => std::mem::replace(first, rest[0].clone()),
        ("min", _) => Value::Int(first.number().min(rest[0].number())),
        ("max", _) => Value::Int(first.number().max(rest[0].number())),
        ("assert", _) => first.is_true().then_some(Value::Void).ok_or("assertion failed")?,
        ("is_some" | "is_ok", _) => Value::Bool(first.payload().is_some()),
        ("unwrap", Value::Variant { name: "Err", .. }) => return Err("unwrap of Err"),
        ("unwrap", _) => first.payload().ok_or("unwrap of None")?,
        ("unwrap_or", _) => first.payload().unwrap_or_else(|| rest[0].clone()),
        ("ok", _) => Value::option(first.payload()),
        ("take", _) => std::mem::replace(first, Value::option(None)),
        (_, Value::Map(map)) => of_map(program, name, map, rest),
        _ => return of_sequence(program, name, first.parts_mut(), rest, result),
    })
}

fn of_map<'p>(program: &'p Program, name: &str, map: &mut Map<'p>, rest: &[Value<'p>]) -> Value<'p> {
    let found = rest.first().and_then(|key| map.position(program, key));
    match name {
        "contains" => Value::Bool(found.is_some()),
        "get" => Value::option(found.map(|at| map.values[at].clone())),
        "remove" => Value::option(found.map(|at| (map.keys.remove(at), map.values.remove(at)).1)),
        "insert" => {
            match found {
                Some(at) => map.values[at] = rest[1].clone(),
                None => {
                    map.keys.push(rest[0].clone());
                    map.values.push(rest[1].clone());
                }
            }
            Value::Void
        }
        "keys" => Value::List(map.keys.clone()),
        "values" => Value::List(map.values.clone()),
        _ => unreachable!("no method {name}"),
    }
}

fn of_sequence<'p>(
    program: &'p Program,
    name: &str,
    parts: &mut Vec<Value<'p>>,
    rest: &[Value<'p>],
    result: &Type,
) -> Checked<'p> {
    let length = parts.len();
    match name {
        "contains" => return Ok(Value::Bool(parts.iter().any(|it| equal(program, it, &rest[0])))),
        "first" => return Ok(Value::option(parts.first().cloned())),
        "last" => return Ok(Value::option(parts.last().cloned())),
        "reversed" => return Ok(Value::List(parts.iter().rev().cloned().collect())),
        "pop" => return Ok(Value::option(parts.pop())),
        "remove" => return Ok(parts.remove(position(&rest[0], length)?)),
        "sum" => {
            let add = |sum, part: &Value| arithmetic("+", sum, part.number(), result.int().unwrap());
            return parts.iter().try_fold(0, add).map(Value::Int);
        }
        "push" => parts.push(rest[0].clone()),
        "insert" => parts.insert(position(&rest[0], length + 1)?, rest[1].clone()),
        "extend" => parts.extend_from_slice(rest[0].parts()),
        "resize" => parts.resize(rest[0].number().try_into().or(Err("value out of range"))?, rest[1].clone()),
        "swap" => parts.swap(position(&rest[0], length)?, position(&rest[1], length)?),
        "reverse" => parts.reverse(),
        "fill" => parts.fill(rest[0].clone()),
        "sort" => parts.sort_by(|left, right| less(program, right, left).cmp(&less(program, left, right))),
        _ => unreachable!("no method {name}"),
    }
    Ok(Value::Void)
}
