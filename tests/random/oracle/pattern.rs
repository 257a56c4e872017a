//! Patterns, and the conditions that may hold them.

use super::place::Place;
use super::{Flow, Oracle, Scope, Value};
use crate::tree::*;

impl<'p> Oracle<'p> {
    /// Runs `body` with the names that the conditions bind, if they all hold.
    pub(super) fn when(
        &mut self,
        conditions: &'p [Expr],
        scope: &Scope<'p>,
        body: &dyn Fn(&mut Self, &Scope<'p>) -> Flow<'p, ()>,
    ) -> Flow<'p, bool> {
        let Some((first, rest)) = conditions.split_first() else { return body(self, scope).map(|()| true) };
        match &first.kind {
            Kind::All => self.when(&first.operands, scope, body),
            Kind::Case(pattern) => {
                let subject = self.argument(&first.operands[0], scope)?;
                let ended =
                    bind(pattern, &subject, scope).map_or(Ok(false), |inner| self.when(rest, &inner, body));
                self.release_rest(&first.operands[0], &subject)?;
                ended
            }
            _ => Ok(self.evaluate(first, scope)?.is_true() && self.when(rest, scope, body)?),
        }
    }

    pub(super) fn choose_case(&mut self, stmt: &'p Stmt, cases: &[Case], scope: &Scope<'p>) -> Flow<'p, ()> {
        let subject = self.argument(&stmt.operands[0], scope)?;
        for (case, block) in cases.iter().zip(&stmt.blocks) {
            let guard = case.guard.map_or(&[][..], |at| &stmt.operands[at..=at]);
            if let Some(inner) = bind(&case.pattern, &subject, scope) {
                let ended = self.when(guard, &inner, &|it, inner| it.block(block, inner));
                if !matches!(ended, Ok(false)) {
                    self.release_rest(&stmt.operands[0], &subject)?;
                    return ended.map(drop);
                }
            }
        }
        unreachable!("no case matches")
    }
}

/// `scope` with the pattern's names, if it matches.
pub fn bind<'p>(pattern: &Pattern, place: &Place<'p>, scope: &Scope<'p>) -> Option<Scope<'p>> {
    let matches = match pattern {
        Pattern::Any | Pattern::Rest(None) => true,
        Pattern::Bind(variable) | Pattern::Rest(Some(variable)) => {
            return Some(scope.with_place(variable, place.clone()));
        }
        Pattern::Equal(Expr { kind: Kind::Str(text), .. }) => place.get().to_string() == *text,
        Pattern::Equal(Expr { kind, .. }) => {
            matches!(kind, Kind::Scalar(number, _) if *number == place.get().number())
        }
        Pattern::Range(first, last) => (*first..=*last).contains(&place.get().number()),
        Pattern::Either(choices) => return choices.iter().find_map(|choice| bind(choice, place, scope)),
        Pattern::Variant(wanted, _, parts) => {
            let is_it = matches!(place.get(), Value::Variant { name, .. } if name == *wanted);
            return is_it.then(|| bind_all(parts.iter().zip((0..).map(|at| place.part(at))), scope))?;
        }
        Pattern::Fields(_, parts) => {
            return bind_all(parts.iter().map(|(at, it)| (it, place.part(*at))), scope);
        }
        Pattern::List(parts) => {
            let list = place.get();
            let mut places: Vec<_> = (0..list.parts().len()).map(|at| place.part(at)).collect();
            if let Some(start) = parts.iter().position(|it| matches!(it, Pattern::Rest(_))) {
                let rest = start..start + (places.len() + 1).checked_sub(parts.len())?;
                places.splice(rest.clone(), [Place::new(Value::List(list.parts()[rest].to_vec()))]);
            }
            return (places.len() == parts.len()).then(|| bind_all(parts.iter().zip(places), scope))?;
        }
    };
    matches.then(|| scope.clone())
}

fn bind_all<'a, 'p>(
    mut parts: impl Iterator<Item = (&'a Pattern, Place<'p>)>,
    scope: &Scope<'p>,
) -> Option<Scope<'p>> {
    parts.try_fold(scope.clone(), |scope, (pattern, place)| bind(pattern, &place, &scope))
}
