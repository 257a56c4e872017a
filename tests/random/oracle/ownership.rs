//! Who owns a resource, and when it is dropped. A move leaves nothing behind, so whatever is left is to be dropped.

use super::place::Place;
use super::{Flow, Oracle, Scope, Value};
use crate::tree::{Expr, Kind};

impl<'p> Oracle<'p> {
    /// A view of a place, or else a temporary, which lasts to the end of the statement unless it is taken.
    pub(super) fn operand(&mut self, expr: &'p Expr, scope: &Scope<'p>) -> Flow<'p, Place<'p>> {
        let place = Place::new(self.evaluate(expr, scope)?);
        if self.program.has_resources && !expr.is_place() {
            self.temporaries.push(place.clone());
        }
        Ok(place)
    }

    pub(super) fn with_temporaries<T>(&mut self, work: impl FnOnce(&mut Self) -> Flow<'p, T>) -> Flow<'p, T> {
        let earlier = self.temporaries.len();
        let ended = work(self);
        self.temporaries.split_off(earlier).iter().rev().try_for_each(|place| self.release(place))?;
        ended
    }

    /// Drops what is left in `place`, if a pattern or loop took the `subject` that it is from.
    pub(super) fn release_rest(&mut self, subject: &Expr, place: &Place<'p>) -> Flow<'p, ()> {
        if let Kind::Move = subject.kind { self.release(place) } else { Ok(()) }
    }

    pub(super) fn discard(&mut self, value: Value<'p>) -> Flow<'p, ()> {
        self.release(&Place::new(value))
    }

    pub(super) fn release(&mut self, place: &Place<'p>) -> Flow<'p, ()> {
        if self.program.has_resources {
            if self.program.is_marked(place.get().owner()) {
                self.invoke_method("drop", vec![place.clone()])?;
            }
            (0..place.get().parts().len()).try_for_each(|at| self.release(&place.part(at)))?;
            place.take();
        }
        Ok(())
    }
}
