//! A function literal that names a resource borrows it, so it must not outlive the call for which it is written.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Code, errors};
use crate::check::flow::{Program, Unit};
use crate::diagnostic::Diagnostic;
use crate::symbols::SymbolId;
use crate::types::Type;
use crate::types::body::{ExprId, ExprKind, LocalId};

/// Where a function value goes.
#[derive(Clone, Copy)]
enum Destination {
    IsCalled,
    /// With the position of the parameter.
    To(SymbolId, usize),
}

pub(super) fn check(
    program: Program,
    code: Code,
    copied: &mut FxHashSet<ExprId>,
    found: &mut Vec<Diagnostic>,
) {
    let (body, mut ways) = (code.unit.body, None);
    for (literal, expr) in body.exprs.iter() {
        let ExprKind::Closure(closure) = expr.kind else { continue };
        if !body[closure].captures.iter().any(|&local| code.holds_resource(local)) {
            continue;
        }
        let kept = match ways.get_or_insert_with(|| ways_of(code.unit)).get(&literal) {
            Some(Destination::IsCalled) => continue,
            Some(&Destination::To(callee, position)) => match keeper(program, callee, position) {
                None => continue,
                kept => kept,
            },
            None => None,
        };
        let is_uncopyable =
            |&&local: &&LocalId| code.holds_resource(local) && !code.is_copied(body[local].ty);
        match body[closure].captures.iter().find(is_uncopyable) {
            Some(&named) => found.push(errors::literal_is_kept(program, code, literal, named, kept)),
            None => _ = copied.insert(literal),
        }
    }
}

fn ways_of(unit: Unit) -> FxHashMap<ExprId, Destination> {
    let (body, mut ways) = (unit.body, FxHashMap::default());
    for (_, expr) in body.exprs.iter() {
        match expr.kind {
            ExprKind::CallValue { function, .. } => _ = ways.insert(function, Destination::IsCalled),
            ExprKind::Call { callee, args } => ways.extend(
                body[args].iter().zip(0..).map(|(&arg, at)| (arg, Destination::To(body[callee].symbol, at))),
            ),
            _ => {}
        }
    }
    ways
}

/// The function that may keep what is given for this parameter, and where it does so if that can be seen.
fn keeper(program: Program, callee: SymbolId, position: usize) -> Option<(SymbolId, Option<ExprId>)> {
    let (model, mut pending) = (program.model(), vec![(callee, position)]);
    let mut seen = FxHashSet::default();
    while let Some((function, position)) = pending.pop() {
        let signature = model.signature(function);
        let declared = signature.receiver.iter().chain(&signature.params).nth(position);
        let is_callback = declared.is_some_and(|&ty| matches!(model.types.get(ty), Type::Func(..)));
        let unit = match program.unit(function) {
            _ if !seen.insert((function, position)) || (signature.built_in && is_callback) => continue,
            Some(unit) => unit,
            None => return Some((function, None)),
        };
        let (param, ways) = (LocalId::new(position), ways_of(unit));
        for (id, expr) in unit.body.exprs.iter() {
            let holds_it = match expr.kind {
                ExprKind::Local(local) => local == param,
                ExprKind::Closure(closure) => unit.body[closure].captures.contains(&param),
                _ => false,
            };
            match ways.get(&id) {
                _ if !holds_it => {}
                Some(Destination::IsCalled) => {}
                Some(&Destination::To(next, position)) => pending.push((next, position)),
                None => return Some((function, Some(id))),
            }
        }
    }
    None
}
