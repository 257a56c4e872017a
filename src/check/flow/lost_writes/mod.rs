//! Changes to a local, or to a parameter that is a copy, after which nothing reads it.
//!
//! Lending a local and calling a method on it count as reading it, apart from the library's plain changes such as `push`.

mod warnings;

pub(super) use self::warnings::Warnings;
use super::Unit;
use super::cfg::{Cfg, Event};
use super::changes::{Change, ChangeKind};
use crate::source::{Few, Span};
use crate::symbols::SymbolId;
use crate::types::Type;
use crate::types::body::{ExprId, ExprKind, LocalId, LocalKind, Stmt};
use crate::types::walk::Part;

/// Each 64 locals take a pass through the body, so this keeps the time linear.
const MOST_LOCALS: usize = 1024;
/// The modules of the library that touch nothing but their arguments.
const SELF_CONTAINED: [&str; 3] = ["prelude", "collections", "math"];

#[derive(Clone, Copy)]
pub struct Write {
    local: LocalId,
    place: ExprId,
    /// The program's own method that makes it. It may be called for something else that it does.
    method: Option<SymbolId>,
}

/// The statements of a body that do nothing but change a local, and the locals that C++ may keep a reference to.
#[derive(Default)]
pub(super) struct Writes(Few<Write>, Vec<LocalId>);

impl Writes {
    #[inline]
    pub fn note<'a>(&mut self, unit: Unit<'a>, part: Part<'a>) {
        let call_for_effect = |call| unit.change(Part::Expr(call)).filter(|_| unit.takes_only_values(call));
        let change = match part {
            Part::Stmt(&Stmt::Eval(call)) => call_for_effect(call),
            Part::Stmt(&Stmt::Return(Some(call))) if unit.body[call].ty == Type::VOID => {
                call_for_effect(call)
            }
            Part::Stmt(_) => unit.change(part),
            Part::Expr(expr) => {
                if let ExprKind::Cpp { args, .. } = unit.body[expr].kind {
                    self.1.extend(
                        unit.body[args].iter().filter_map(|&arg| unit.copy_around(unit.body.lent(arg)?)),
                    );
                }
                return;
            }
        };
        let Some(Change { place, how, .. }) = change else { return };
        let method = match how {
            ChangeKind::Assigned => None,
            ChangeKind::Method(method) => Some(method).filter(|&method| !unit.is_self_contained(method)),
            _ => return,
        };
        self.0.extend(unit.copy_around(place).map(|local| Write { local, place, method }));
    }

    /// Those that are lost, in order.
    pub fn lost(self, unit: Unit) -> Vec<Write> {
        if self.0.is_empty()
            || unit.body.has_errors
            || unit.parsed.modules[unit.model.symbols[unit.owner].module].built_in
        {
            return Vec::new();
        }
        let Writes(mut writes, mut kept) = self;
        kept.sort_unstable();
        writes.retain(|write| kept.binary_search(&write.local).is_err());
        writes.sort_unstable_by_key(|write| write.place);
        let mut locals = Few::from_iter(writes.iter().map(|write| write.local));
        locals.sort_unstable();
        locals.dedup();
        locals.truncate(MOST_LOCALS);
        let (cfg, mut lost) = (Cfg::of(unit, &Default::default()), Vec::new());
        for locals in locals.chunks(64) {
            lost.extend(lost_among(unit, &cfg, locals, &writes));
        }
        lost.retain(|write| {
            !unit.name_of_local(write.local).starts_with('_') && !unit.is_from_macro(write.place)
        });
        lost
    }
}

/// What one point does to a set of locals, and which of them may be read after it.
#[derive(Clone, Copy, Default)]
struct Liveness {
    read: u64,
    declared: u64,
    after: u64,
}

fn lost_among(unit: Unit, cfg: &Cfg, locals: &[LocalId], writes: &[Write]) -> Vec<Write> {
    let bit = |local: LocalId| locals.binary_search(&local).map_or(0, |at| 1u64 << at);
    let bit_around = |place| unit.copy_around(place).map_or(0, bit);
    let (mut live, mut pointed_to, mut made) = (vec![Liveness::default(); cfg.points.len()], 0, Vec::new());
    for (at, point) in cfg.points.iter().enumerate() {
        match point.event {
            Event::Declare(local) => live[at].declared = bit(local),
            Event::Read(place) => live[at].read = bit_around(place),
            Event::Capture(local, _) => live[at].read = unit.copy_behind(local).map_or(0, bit),
            Event::Change(place, ChangeKind::PointedTo | ChangeKind::Ptr) => pointed_to |= bit_around(place),
            Event::Change(place, _) | Event::Assign(place) => {
                let write = writes.binary_search_by_key(&place, |write| write.place).ok();
                made.extend(write.map(|write| (write, at)));
                if write.is_none_or(|write| writes[write].method.is_some()) {
                    live[at].read = bit_around(place);
                }
            }
            Event::Nothing
            | Event::Leave
            | Event::NextElement(_)
            | Event::Hold(_)
            | Event::Redirect(..)
            | Event::Run(_) => {}
        }
    }
    // Deferred code is at several points.
    let mut is_read = vec![false; writes.len()];
    loop {
        let mut has_grown = false;
        for (at, point) in cfg.points.iter().enumerate().rev() {
            let before = |&next: &u32| {
                live[next as usize].read | live[next as usize].after & !live[next as usize].declared
            };
            let after = point.next.iter().map(before).fold(0, |all, more| all | more);
            has_grown |= std::mem::replace(&mut live[at].after, after) != after;
        }
        made.iter().for_each(|&(write, at)| {
            is_read[write] |= (live[at].after | pointed_to) & bit(writes[write].local) != 0
        });
        made.retain(|&(write, _)| !is_read[write] && bit(writes[write].local) != 0);
        if made.is_empty() || !has_grown {
            return made.into_iter().map(|(write, _)| writes[write]).collect();
        }
    }
}

impl Unit<'_> {
    /// The `var` or by-value parameter that `place` is all or part of.
    fn copy_around(self, place: ExprId) -> Option<LocalId> {
        self.copy_behind(self.local_around(place)?)
    }

    fn copy_behind(self, mut local: LocalId) -> Option<LocalId> {
        while self.body[local].kind == LocalKind::Place {
            local = self.local_around(self.body.lender(local)?)?;
        }
        let is_copy = matches!(self.body[local].kind, LocalKind::Var | LocalKind::Param)
            && !self.model.is_resource(self.body[local].ty);
        (is_copy && self.body[local].declared != Span::NONE).then_some(local)
    }

    fn name_of_local(&self, local: LocalId) -> &str {
        &self.parsed.names[self.body[local].name]
    }

    /// A macro serves many uses, and may well change what only some of them read.
    fn is_from_macro(self, place: ExprId) -> bool {
        self.body.origin(place).is_some()
            || self.body.expansions.iter().any(|(_, it)| it.used_at.contains(self.span(place)))
    }

    /// Whether `call` is given no place to change and no code to run.
    fn takes_only_values(self, call: ExprId) -> bool {
        let ExprKind::Call { args, .. } = self.body[call].kind else { return false };
        self.body[args].iter().all(|&arg| self.body.lent(arg).is_none() && !self.is_function(arg))
    }

    fn is_function(self, expr: ExprId) -> bool {
        matches!(self.model.types.get(self.body[expr].ty), Type::Func(..))
    }

    fn is_self_contained(self, function: SymbolId) -> bool {
        let module = &self.parsed.modules[self.model.symbols[function].module];
        module.built_in
            && SELF_CONTAINED.contains(&&self.parsed.names[module.name])
            && function != self.model.library.exit
    }
}
