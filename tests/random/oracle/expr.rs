//! Expressions and calls.

use super::place::{Place, Purpose, position};
use super::value::{Closure, Map};
use super::{Flow, Meaning, Oracle, Scope, Stop, Value, compare, library, operator};
use crate::tree::*;
use crate::types::Type;

impl<'p> Oracle<'p> {
    pub(super) fn evaluate(&mut self, expr: &'p Expr, scope: &Scope<'p>) -> Flow<'p> {
        let operands = &expr.operands;
        let value = match &expr.kind {
            Kind::Variable(_) | Kind::Field(_) | Kind::Index => {
                let route = self.route(expr, scope)?;
                self.look_up(route, Purpose::Read)?.get()
            }
            Kind::Binary(op @ ("&&" | "||")) => {
                let left = self.evaluate(&operands[0], scope)?.is_true();
                Value::Bool(if left == (*op == "||") {
                    left
                } else {
                    self.evaluate(&operands[1], scope)?.is_true()
                })
            }
            Kind::Call(Callee::Macro(index)) => {
                let it = &self.program.macros[*index];
                let MacroBody::Expr(body) = &it.body else { unreachable!("a statement is not a value") };
                let inner = self.bind_arguments(it, operands, scope);
                self.on_line(it.id, |oracle| oracle.evaluate(body, &inner))?
            }
            Kind::Choice(stmt) => match self.statement(stmt, scope) {
                Err(Stop::Give(value)) => value,
                ended => ended.map(|()| unreachable!("a branch gave nothing"))?,
            },
            Kind::Move => {
                let route = self.route(&operands[0], scope)?;
                self.look_up(route, Purpose::Read)?.take()
            }
            Kind::Call(callee) => {
                let arguments = self.arguments(operands, scope)?;
                self.call(callee, arguments, &expr.ty)?
            }
            _ => {
                let places = operands.iter().map(|it| self.operand(it, scope)).collect::<Flow<Vec<_>>>()?;
                let only_reads = matches!(expr.kind, Kind::Format(_) | Kind::Styled(_) | Kind::Binary(_));
                self.combine(
                    expr,
                    places.iter().map(if only_reads { Place::get } else { Place::take }).collect(),
                    scope,
                )?
            }
        };
        self.spend(value.size())?;
        Ok(value)
    }

    /// What an expression makes of the values of its operands.
    fn combine(&mut self, expr: &'p Expr, mut parts: Vec<Value<'p>>, scope: &Scope<'p>) -> Flow<'p> {
        let (program, ty) = (self.program, &expr.ty);
        Ok(match (&expr.kind, ty) {
            (Kind::Scalar(number, _), _) => Value::scalar(*number, ty),
            (Kind::Float(number), _) => Value::rounded(*number, ty),
            (Kind::Styled(spec), _) => {
                Value::Printed(self.styled(&parts[0], self.or_panic(with_counts(*spec, &parts[1..]))?)?)
            }
            (Kind::Str(text), _) => Value::str(text),
            (Kind::Slice(has_start, _), _) => self.or_panic(slice(parts, *has_start))?,
            (Kind::Unary(op), _) => self.or_panic(operator::unary(op, &parts[0], ty))?,
            (Kind::Binary(op), Type::Bool) => Value::Bool(compare::holds(program, op, &parts[0], &parts[1])),
            (Kind::Binary(op), _) => {
                self.or_panic(operator::binary(op, parts.remove(0), parts.remove(0), ty))?
            }
            (Kind::Cast, _) => operator::cast(&parts[0], ty),
            (Kind::Convert, _) => self.or_panic(operator::convert(parts.remove(0), ty))?,
            (Kind::List, Type::Map(..)) => {
                let mut map = Map::default();
                for entry in parts.chunks(2) {
                    match map.position(program, &entry[0]) {
                        Some(at) => map.values[at] = entry[1].clone(),
                        None => {
                            map.keys.push(entry[0].clone());
                            map.values.push(entry[1].clone());
                        }
                    }
                }
                Value::Map(map)
            }
            (Kind::List, _) => Value::List(parts),
            (Kind::Repeat, _) => Value::List(vec![parts[0].clone(); parts[1].number() as usize]),
            (Kind::EmptyMap, _) => Value::Map(Map::default()),
            (Kind::Struct(order), _) => {
                let field = |field| match order.iter().position(|&it| it == field) {
                    Some(at) => parts[at].clone(),
                    None => Value::default(program, ty, field).unwrap(),
                };
                Value::structure(program, ty, (0..program.fields(ty).len()).map(field).collect())
            }
            (&Kind::Variant { tag, .. }, _) => Value::variant(program, ty, tag, parts),
            (Kind::Closure(function), _) => Value::Function(Closure(function, scope.captured())),
            (Kind::FunctionName(index), _) => {
                Value::Function(Closure(&program.functions[*index], Scope::default()))
            }
            (Kind::Try(wanted), _) => match (parts[0].payload(), wanted) {
                (Some(payload), _) => payload,
                (None, None) => return Err(Stop::Return(parts.remove(0))),
                (None, Some(wanted)) => {
                    let Type::Result(_, given) = &expr.operands[0].ty else { unreachable!("not a result") };
                    let error = self.converted(parts[0].parts()[0].clone(), given, wanted)?;
                    *parts[0].parts_mut() = vec![error];
                    return Err(Stop::Return(parts.remove(0)));
                }
            },
            (Kind::Format(named), _) => {
                for variable in named {
                    let Meaning::Place(place) = self.meaning(variable, scope) else {
                        unreachable!("not a variable")
                    };
                    parts.push(place.get());
                }
                let text = parts.iter().map(|part| self.text(part)).collect::<Flow<Vec<_>>>()?.join(" ");
                if *ty == Type::Void {
                    self.output.extend([&text, "\n"]);
                }
                Value::str(&text)
            }
            _ => unreachable!("an ill-typed expression"),
        })
    }

    /// What `?` makes of an error.
    fn converted(&mut self, error: Value<'p>, given: &Type, wanted: &Type) -> Flow<'p> {
        let wrapper =
            self.program.variants(wanted).iter().position(|(_, parts)| parts[..] == [given.clone()]);
        Ok(match (wanted, wrapper) {
            (Type::Str, _) => Value::str(&self.text(&error)?),
            (_, Some(tag)) => Value::variant(self.program, wanted, tag, vec![error]),
            _ => error,
        })
    }

    fn call(&mut self, callee: &Callee, mut arguments: Vec<Place<'p>>, result: &Type) -> Flow<'p> {
        let program = self.program;
        match *callee {
            Callee::Function(index, _) => self.invoke(&program.functions[index], Scope::default(), arguments),
            Callee::Method(name) => self.invoke_method(name, arguments),
            Callee::Kit("added") => self.invoke_method("+", arguments),
            Callee::Kit("collect") => {
                let mut all = Vec::new();
                self.iterate(arguments.remove(0), |_, _, item| {
                    all.push(item.take());
                    Ok(())
                })?;
                Ok(Value::List(all))
            }
            Callee::Kit("after_storing") => {
                arguments[1].replace(arguments[2].take());
                Ok(arguments[0].take())
            }
            Callee::Kit("counted_twice") => Ok(Value::Int(2 * arguments[0].get().number())),
            Callee::Kit(name @ ("put_at" | "put_by_length")) => {
                let at = match name {
                    "put_at" => arguments[1].get().number() as usize,
                    _ => (arguments[0].part(0).get().parts().len() + 1) % 2,
                };
                arguments[0].part(at).replace(arguments[arguments.len() - 1].take());
                Ok(Value::Void)
            }
            Callee::Kit("list_of") => Ok(arguments[0].part(0).get()),
            Callee::Kit("count_in") => {
                arguments[0].part(1).with(|count| *count = Value::Int(count.number() + 1));
                Ok(Value::Void)
            }
            Callee::Kit("stashed") => Ok(Value::Int(2)),
            Callee::Value => self.apply(&arguments.remove(0).get(), arguments),
            Callee::Kit(name) => {
                if name == "show" {
                    let text = self.text(&arguments[0].get())?;
                    self.output += &format!("<{text}>");
                }
                Ok(arguments[0].take())
            }
            Callee::LibraryMethod(name @ ("map" | "filter")) => {
                let mut kept = Vec::new();
                for element in arguments[0].get().parts() {
                    let result = self.apply(&arguments[1].get(), vec![Place::new(element.clone())])?;
                    kept.extend(if name == "map" {
                        Some(result)
                    } else {
                        result.is_true().then(|| element.clone())
                    });
                }
                Ok(Value::List(kept))
            }
            Callee::LibraryMethod("sort_by") => self.sort_by(&arguments[0], &arguments[1].get()),
            Callee::LibraryMethod("clear") => {
                let mut emptied = arguments[0].get();
                emptied.parts_mut().clear();
                self.discard(arguments[0].replace(emptied)).map(|()| Value::Void)
            }
            Callee::Prelude("swap") => {
                arguments[0].replace(arguments[1].replace(arguments[0].get()));
                Ok(Value::Void)
            }
            Callee::Prelude(name) | Callee::LibraryMethod(name) => {
                let rest: Vec<_> = arguments[1..].iter().map(Place::take).collect();
                self.or_panic(arguments[0].with(|first| library::call(program, name, first, &rest, result)))
            }
            Callee::Macro(_) => unreachable!("a macro's arguments are not values"),
        }
    }

    /// `less` is a true order without effects, so any stable sort will do.
    fn sort_by(&mut self, list: &Place<'p>, less: &Value<'p>) -> Flow<'p> {
        let mut sorted: Vec<Value> = Vec::new();
        for element in list.get().parts() {
            let mut at = sorted.len();
            while at > 0
                && self
                    .apply(less, [element, &sorted[at - 1]].map(|it| Place::new(it.clone())).into())?
                    .is_true()
            {
                at -= 1;
            }
            sorted.insert(at, element.clone());
        }
        list.replace(Value::List(sorted));
        Ok(Value::Void)
    }

    fn apply(&mut self, function: &Value<'p>, arguments: Vec<Place<'p>>) -> Flow<'p> {
        let Value::Function(Closure(function, captured)) = function else { unreachable!("not a function") };
        self.invoke(function, captured.clone(), arguments)
    }
}

/// With the width, and perhaps the decimals, that names give.
fn with_counts(mut spec: Spec, counts: &[Value]) -> Result<Spec, &'static str> {
    for (count, value) in [&mut spec.width, &mut spec.decimals].into_iter().zip(counts) {
        *count = Some(u16::try_from(value.number()).or(Err("value out of range"))?.into());
    }
    Ok(spec)
}

fn slice(operands: Vec<Value>, has_start: bool) -> Result<Value, &'static str> {
    let mut operands = operands.into_iter();
    let mut whole = operands.next().unwrap();
    let parts = whole.parts_mut();
    let start = if has_start { operands.next().unwrap() } else { Value::Int(0) };
    let end = operands.next().map_or(Ok(parts.len()), |end| position(&end, parts.len() + 1))?;
    *parts = parts[position(&start, end + 1)?..end].to_vec();
    Ok(whole)
}
