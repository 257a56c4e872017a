//! Which resources a body may drop, for the rules about what it may call. This errs on the side of too many.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Code;
use super::roles::Roles;
use crate::check::flow::cfg::{Cfg, Event, PointId};
use crate::types::body::*;
use crate::types::walk::Part;
use crate::types::{Type, TypeId};

pub(super) struct Drops {
    /// The expressions whose values may be dropped, there or with the variable that they go into.
    pub values: Vec<ExprId>,
    /// The uses of parameters that may be dropped at the end.
    pub params: Vec<ExprId>,
}

/// Where a panic or an exception `may_unwind`, every variable may be dropped.
pub(super) fn list(code: Code, roles: &Roles, cfg: &Cfg, may_unwind: bool) -> Drops {
    let (unit, ownership) = (code.unit, &roles.ownership);
    let always_moved = if may_unwind { FxHashSet::default() } else { always_moved(code, roles, cfg) };
    let mut fates = Fates { code, always_moved, passed_on: roles.handed_on.clone(), endangered: Vec::new() };
    unit.body.walk_block(&unit.body.block, &mut |part| {
        match part {
            Part::Stmt(stmt) => fates.stmt(stmt),
            Part::Expr(expr) => fates.expr(expr),
        }
        true
    });
    fates.endangered.iter().for_each(|expr| _ = fates.passed_on.remove(expr));
    let is_dropped = |&expr: &ExprId| {
        let is_owned = ownership.moved.contains(&expr) || !unit.is_place(expr);
        is_owned && unit.body.lent(expr).is_none() && !fates.passed_on.contains(&expr)
    };
    let is_kept_param = |&expr: &ExprId| match unit.body[expr].kind {
        ExprKind::Local(local) if local.index() < code.param_count() => {
            ownership.taken.contains(&local) && !fates.always_moved.contains(&local)
        }
        _ => false,
    };
    let all = || unit.body.exprs.iter().map(|(expr, _)| expr).filter(|&it| code.is_resource(it));
    let values = all().filter(is_dropped).chain(roles.overwritten.iter().copied()).collect();
    Drops { values, params: all().filter(is_kept_param).collect() }
}

/// The locals that are moved on every path through their blocks.
fn always_moved(code: Code, roles: &Roles, cfg: &Cfg) -> FxHashSet<LocalId> {
    let moved_at = |id: PointId| match cfg.points[id].event {
        event @ Event::Read(place) if !cfg.points[id].is_echo && roles.ownership.moved.contains(&place) => {
            event.local(code.unit)
        }
        _ => None,
    };
    let (mut declarations, mut last_moves) = (FxHashMap::default(), FxHashMap::default());
    for (id, point) in cfg.points.iter().enumerate() {
        if let Event::Declare(local) = point.event {
            declarations.entry(local).or_insert(id);
        }
        last_moves.extend(moved_at(id).map(|local| (local, id)));
    }
    let is_always_moved = |&(local, last): &(LocalId, PointId)| {
        let declared = declarations.get(&local).copied().unwrap_or(0);
        let alive = declared + 1..last + 1;
        let escapes = |id: PointId| {
            let point = &cfg.points[id];
            point.event == Event::Leave || point.next.iter().any(|&next| !alive.contains(&(next as PointId)))
        };
        let mut survives = escapes(declared);
        cfg.search([declared], alive.clone(), |id| {
            let is_held = moved_at(id) != Some(local);
            survives |= is_held && escapes(id);
            is_held
        });
        !survives
    };
    last_moves.into_iter().filter(is_always_moved).map(|(local, _)| local).collect()
}

struct Fates<'a> {
    code: Code<'a>,
    always_moved: FxHashSet<LocalId>,
    /// The values that go on to something that answers for them,
    passed_on: FxHashSet<ExprId>,
    /// unless they are among these.
    endangered: Vec<ExprId>,
}

impl Fates<'_> {
    fn stmt(&mut self, stmt: &Stmt) {
        match stmt {
            &Stmt::Let(local, value) if self.always_moved.contains(&local) => {
                _ = self.passed_on.insert(value)
            }
            &Stmt::Yield(value) => _ = self.passed_on.insert(value),
            Stmt::Unpack(unpack) => self.taken_apart(unpack.subject, &[&unpack.pattern]),
            Stmt::Match(matching) => self
                .taken_apart(matching.subject, &Vec::from_iter(matching.cases.iter().map(|it| &it.pattern))),
            Stmt::If(whole) => whole.branches.iter().for_each(|branch| self.conditions(&branch.conditions)),
            Stmt::Loop(looping) if let LoopHead::While { conditions, .. } = &looping.head => {
                self.conditions(conditions)
            }
            _ => {}
        }
    }

    fn conditions(&mut self, conditions: &[Condition]) {
        for condition in conditions {
            if let Condition::Case(pattern, subject) = condition {
                self.taken_apart(*subject, &[pattern]);
            }
        }
    }

    /// Nothing is left of `subject` if each resource in it gets a name that is moved.
    fn taken_apart(&mut self, subject: ExprId, patterns: &[&Pattern]) {
        if self.code.is_resource(subject) && self.empties(patterns, self.code.type_of(subject)) {
            self.passed_on.insert(subject);
        }
    }

    /// Whether the first of `patterns` that fits, or the lack of one, leaves no resource of a `ty` behind.
    fn empties(&self, patterns: &[&Pattern], ty: TypeId) -> bool {
        let model = self.code.unit.model;
        let empties_parts = |parts: &[Pattern], types: &[TypeId]| {
            parts.iter().zip(types).all(|(part, &ty)| match model.is_resource(ty) {
                true => !matches!(part, Pattern::Variant { .. }) && self.empties(&[part], ty),
                false => part.takes_anything(),
            })
        };
        match (patterns, model.types.get(ty)) {
            ([Pattern::Bind(name), ..], _) => self.always_moved.contains(name),
            _ if model.drop_method(ty).is_some() => false,
            ([Pattern::Fields(parts), ..], _) => empties_parts(parts, &model.fields_of(ty)),
            (_, Type::Enum(symbol, args)) => (0..).zip(&model.decl(symbol).members).all(|(own, &variant)| {
                let types = model.payload(variant, args);
                let may_fit = |it: &&&Pattern| !matches!(it, Pattern::Variant { index, .. } if *index != own);
                !types.iter().any(|&ty| model.is_resource(ty))
                    || matches!(patterns.iter().find(may_fit), Some(Pattern::Variant { payload, .. }) if empties_parts(payload, types))
            }),
            _ => false,
        }
    }

    fn expr(&mut self, expr: ExprId) {
        let (code, body, model) = (self.code, self.code.unit.body, self.code.unit.model);
        match body[expr].kind {
            // An error that becomes text is dropped.
            ExprKind::Try { operand, into } => {
                let args = model.args_of(code.type_of(operand), model.library.result);
                let is_printed =
                    args.is_some_and(|args| model.is_resource(args[1])) && code.given(into) == Type::STR;
                self.endangered.extend(is_printed.then_some(operand));
            }
            // A later equal key replaces a value.
            ExprKind::Map(parts) if parts.len() > 2 => self.endangered.extend(&body[parts]),
            ExprKind::Choice(_) | ExprKind::Closure(_) => {}
            _ => {
                let mut waiting = Vec::new();
                body.walk_inside_expr(expr, &mut |part| {
                    if let Part::Expr(operand) = part {
                        if !waiting.is_empty() && may_jump(body, operand) {
                            self.endangered.append(&mut waiting);
                        }
                        waiting.extend(code.is_resource(operand).then_some(operand));
                    }
                    false
                });
            }
        }
    }
}

fn may_jump(body: &Body, expr: ExprId) -> bool {
    let mut jumps = false;
    body.walk_expr(expr, &mut |part| {
        jumps |= match part {
            Part::Stmt(stmt) => matches!(stmt, Stmt::Return(_) | Stmt::Break(_) | Stmt::Continue(_)),
            Part::Expr(inner) => matches!(body[inner].kind, ExprKind::Try { .. }),
        };
        !jumps && !matches!(part, Part::Expr(inner) if matches!(body[inner].kind, ExprKind::Closure(_)))
    });
    jumps
}
