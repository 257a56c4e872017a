//! Pointers from `.ptr()` that are returned, though their list or string ends with the function.
//!
//! A list gets storage of its own when it gives a pointer, so that holds even for a parameter that was passed by value.

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::ChangeKind;
use super::{Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::types::Type;
use crate::types::body::{ExprId, ExprKind, LocalId, LocalKind, Stmt};
use crate::types::walk::Part;

/// The receiver of `call`, if that is a call of `ptr`.
pub(super) fn pointed_into(unit: Unit, call: ExprId) -> Option<ExprId> {
    unit.possible_change(Part::Expr(call))
        .filter(|change| change.how == ChangeKind::Ptr)
        .map(|change| change.place)
}

pub(super) fn check(unit: Unit, found: &mut Vec<Diagnostic>) {
    let body = unit.body;
    for block in body.closures.iter().map(|(_, closure)| &closure.body).chain([&body.block]) {
        let mut function = Function::default();
        body.walk_block(block, &mut |part| function.note(unit, part));
        while let Some(value) = function.returned.pop() {
            match pointed_into(unit, value) {
                Some(owner) if function.frees(unit, owner) => {
                    found.push(errors::dangling_pointer(unit, value, owner))
                }
                Some(_) => {}
                None => function.follow(unit, value),
            }
        }
    }
}

#[derive(Default)]
struct Function {
    /// What is all or part of a result.
    returned: Vec<ExprId>,
    /// Of each local that is never assigned.
    values: FxHashMap<LocalId, ExprId>,
    /// The locals whose storage may have gone on to another value.
    handed_on: FxHashSet<LocalId>,
}

impl Function {
    /// Tells whether what is inside `part` belongs to this function.
    fn note(&mut self, unit: Unit, part: Part) -> bool {
        let body = unit.body;
        if let Some(change) = unit.change(part).filter(|_| !matches!(part, Part::Stmt(Stmt::Update { .. }))) {
            unit.local_around(change.place).map(|local| self.values.remove(&local));
        }
        match part {
            Part::Stmt(&Stmt::Return(value)) => self.returned.extend(value),
            Part::Stmt(&Stmt::Let(local, value)) => {
                self.values.insert(local, value);
                self.hand_on(unit, value);
            }
            Part::Stmt(&(Stmt::Assign { value, .. } | Stmt::Yield(value))) => self.hand_on(unit, value),
            Part::Stmt(_) => {}
            Part::Expr(expr) => match body[expr].kind {
                ExprKind::Closure(_) => return false,
                ExprKind::Call { args, .. } | ExprKind::CallValue { args, .. } => {
                    let receivers = usize::from(unit.possible_change(part).is_some());
                    body[args].iter().skip(receivers).for_each(|&arg| self.hand_on(unit, arg));
                }
                _ => contents(unit, expr).into_iter().for_each(|value| self.hand_on(unit, value)),
            },
        }
        true
    }

    fn hand_on(&mut self, unit: Unit, value: ExprId) {
        let place = unit.body.lent(value).unwrap_or(value);
        let ty = unit.body[place].ty;
        let may_own = ty == Type::STR || !unit.model.contents(ty).is_empty();
        self.handed_on.extend(unit.local_around(place).filter(|_| may_own));
    }

    fn follow(&mut self, unit: Unit, value: ExprId) {
        let is_pointer = matches!(unit.model.types.get(unit.body[value].ty), Type::Pointer(_));
        match unit.body[value].kind {
            ExprKind::Local(local) => self.returned.extend(self.values.remove(&local)),
            ExprKind::Convert(_, pointer) | ExprKind::Binary(_, pointer, _) if is_pointer => {
                self.returned.push(pointer)
            }
            ExprKind::Choice(block) => unit.body.walk_block(&unit.body[block], &mut |part| {
                if let Part::Stmt(&Stmt::Yield(value)) = part {
                    self.returned.push(value);
                }
                matches!(part, Part::Stmt(_))
            }),
            _ => self.returned.extend(contents(unit, value)),
        }
    }

    fn frees(&self, unit: Unit, owner: ExprId) -> bool {
        match unit.whole(owner).map(|whole| unit.body[whole].kind) {
            Some(ExprKind::Local(local)) => {
                !matches!(unit.body[local].kind, LocalKind::Place | LocalKind::Receiver)
                    && !self.handed_on.contains(&local)
            }
            None | Some(ExprKind::Global(_) | ExprKind::Error(_)) => false,
            Some(_) => true,
        }
    }
}

/// What a literal is made of.
fn contents(unit: Unit, literal: ExprId) -> Vec<ExprId> {
    match unit.body[literal].kind {
        ExprKind::Struct(fields) => unit.body[fields].iter().map(|&(_, value)| value).collect(),
        ExprKind::List(parts) | ExprKind::Map(parts) | ExprKind::Variant { payload: parts, .. } => {
            unit.body[parts].to_vec()
        }
        _ => Vec::new(),
    }
}
