//! Places. Their indices are evaluated in one step, and they are looked up in a later one.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Flow, Meaning, Oracle, Scope, Value};
use crate::tree::{Expr, Kind};
use crate::types::Type;

pub const OUT_OF_BOUNDS: &str = "index out of bounds";

/// A variable, and the position of a part at each level inside it.
#[derive(Clone)]
pub struct Place<'p>(Rc<RefCell<Value<'p>>>, Vec<usize>);

/// A place that has not been looked up yet. Each step is an index, a key or a field's position, and the type it leads to.
pub struct Route<'p>(Place<'p>, Vec<(Value<'p>, &'p Type)>);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Read,
    Change,
    Assign,
}

impl<'p> Place<'p> {
    pub fn new(value: Value<'p>) -> Self {
        Place(Rc::new(value.into()), Vec::new())
    }

    pub fn part(&self, position: usize) -> Self {
        Place(self.0.clone(), [&self.1[..], &[position]].concat())
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Value<'p>) -> T) -> T {
        work(self.1.iter().fold(&mut *self.0.borrow_mut(), |value, &at| &mut value.parts_mut()[at]))
    }

    pub fn get(&self) -> Value<'p> {
        self.with(|value| value.clone())
    }

    /// After the last use of a name for it, the place may go.
    pub fn exists(&self) -> bool {
        self.1.iter().try_fold(&*self.0.borrow(), |value, &at| value.parts().get(at)).is_some()
    }

    /// Moves the value out.
    pub fn take(&self) -> Value<'p> {
        self.replace(Value::Void)
    }

    pub fn replace(&self, new: Value<'p>) -> Value<'p> {
        self.with(|value| std::mem::replace(value, new))
    }
}

/// `index`, if it is less than `limit`.
pub fn position(index: &Value, limit: usize) -> Result<usize, &'static str> {
    usize::try_from(index.number()).ok().filter(|&index| index < limit).ok_or(OUT_OF_BOUNDS)
}

impl<'p> Oracle<'p> {
    /// What is not a place is evaluated now, into a temporary.
    pub(super) fn route(&mut self, expr: &'p Expr, scope: &Scope<'p>) -> Flow<'p, Route<'p>> {
        let start = match &expr.kind {
            Kind::Lend => return self.route(&expr.operands[0], scope),
            Kind::Field(_) | Kind::Index => {
                let mut route = self.route(&expr.operands[0], scope)?;
                let step = match expr.kind {
                    Kind::Field(index) => Value::Int(index as i128),
                    _ => self.evaluate(&expr.operands[1], scope)?,
                };
                route.1.push((step, &expr.ty));
                return Ok(route);
            }
            Kind::Variable(variable) => match self.meaning(variable, scope) {
                Meaning::Place(place) => place,
                Meaning::Expr(argument, scope, line) => {
                    Place::new(self.on_line(line, |it| it.evaluate(argument, &scope))?)
                }
                _ => unreachable!("not a value"),
            },
            _ => self.operand(expr, scope)?,
        };
        Ok(Route(start, Vec::new()))
    }

    pub(super) fn look_up(
        &self,
        Route(mut place, steps): Route<'p>,
        purpose: Purpose,
    ) -> Flow<'p, Place<'p>> {
        for (count, (step, ty)) in steps.iter().enumerate() {
            let filler = || match purpose {
                Purpose::Read => None,
                Purpose::Assign if count + 1 == steps.len() => Some(Value::Void),
                _ => Value::zero(self.program, ty),
            };
            let found = place.with(|whole| match whole {
                Value::Map(map) => map.position(self.program, step).map(Ok).unwrap_or_else(|| {
                    map.values.push(filler().ok_or("key not found")?);
                    map.keys.push(step.clone());
                    Ok(map.keys.len() - 1)
                }),
                _ => position(step, whole.parts().len()),
            });
            place = place.part(self.or_panic(found)?);
        }
        Ok(place)
    }

    /// A copy, unless it is lent.
    pub(super) fn argument(&mut self, expr: &'p Expr, scope: &Scope<'p>) -> Flow<'p, Place<'p>> {
        Ok(self.arguments(std::slice::from_ref(expr), scope)?.remove(0))
    }

    /// From left to right, except that what is lent is looked up last. The rest are copies.
    pub(super) fn arguments(&mut self, exprs: &'p [Expr], scope: &Scope<'p>) -> Flow<'p, Vec<Place<'p>>> {
        let mut routes = Vec::new();
        for expr in exprs {
            routes.push(match expr.kind {
                Kind::Lend => self.route(expr, scope)?,
                _ => Route(self.operand(expr, scope)?, Vec::new()),
            });
        }
        routes.into_iter().map(|route| self.look_up(route, Purpose::Change)).collect()
    }
}
