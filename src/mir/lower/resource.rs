//! Resources, whose moves and drops are part of what a program means.
//!
//! Each resource that an expression makes or moves goes into a temporary at once, which is declared at the start of its
//! statement, so that neither a branch nor a change in order can put a drop out of turn. Each variable that owns one is
//! a deferred call of its type's dropper, in one sequence with the `defer`s. A move leaves nothing to drop, so the
//! calls need no conditions:
//!
//! ```text
//! let temp = zero
//! temp = open("log")
//! let size = size_of_file(temp)
//! drop_File(&temp)
//! ```

use super::Lowering;
use super::defer::{Deferred, Scope};
use super::derive::Derived;
use super::effects::Effects;
use super::stmt::diverges;
use crate::mir::{ExprId, ExprKind, LocalId, Passing, StmtKind, Ty};
use crate::source::Id;
use crate::types::body::{self as checked, LocalKind};
use crate::types::walk::Part;

const MOST_SEPARATE_EXITS: usize = 8;

/// Where a statement, or a round of a loop, began.
pub(super) struct Frame {
    start: usize,
    scopes: usize,
    temporaries: usize,
    outer_drops_after: bool,
}

impl<'a> Lowering<'a, '_> {
    #[inline]
    pub(super) fn is_resource(&self, id: ExprId) -> bool {
        self.model.has_resources && self.builder.program[self.ty(id)].is_resource
    }

    pub(super) fn holds_resource(&self, local: checked::LocalId) -> bool {
        self.source.ownership.is_some() && self.model.is_resource(self.concrete(self.source.body[local].ty))
    }

    /// Whether a pattern's or loop's name stands for a part of its operand, and has no value of its own.
    pub(super) fn is_view(&self, name: checked::LocalId) -> bool {
        self.holds_resource(name) && self.source.body[name].kind != LocalKind::Place
    }

    pub(super) fn is_moved(&self, expr: checked::ExprId) -> bool {
        self.source.ownership.is_some_and(|ownership| ownership.moved.contains(&expr))
    }

    #[inline]
    pub(super) fn is_copied(&self, expr: checked::ExprId) -> bool {
        self.source.ownership.is_some_and(|ownership| ownership.copied.contains(&expr))
    }

    pub(super) fn is_taken(&self, local: checked::LocalId) -> bool {
        self.source.ownership.is_some_and(|ownership| ownership.taken.contains(&local))
    }

    /// Whether `stmt` may leave something to be done at the end of its block.
    pub(super) fn defers(&self, stmt: &checked::Stmt) -> bool {
        match stmt {
            checked::Stmt::Defer(_) => true,
            &checked::Stmt::Let(local, _) => self.is_view(local),
            _ => false,
        }
    }

    /// The variable that `place` is all or part of.
    pub(super) fn root_of(&self, place: ExprId) -> Option<LocalId> {
        match self.kind(place) {
            ExprKind::Local(local) => Some(local),
            kind => self.root_of(kind.base()?),
        }
    }

    /// Runs `write`, and then drops the resources among the first `count` locals that the function takes.
    pub(super) fn with_taken_params(&mut self, count: usize, write: impl FnOnce(&mut Self)) {
        let frame = self.open_frame();
        for index in (0..count).filter(|&index| self.is_taken(Id::new(index))).collect::<Vec<_>>() {
            let mut param = self.local(LocalId::new(index));
            // C++ leaves open when it drops parameters, which would show when a panic unwinds.
            if self.builder.is_library() {
                let own = self.declare(Id::new(index));
                self.initialise(own, param);
                param = self.local(own);
            }
            self.drop_at_end(param);
        }
        write(self);
        self.close_frame(frame);
    }

    /// Lowers a statement of a block, and drops its temporaries.
    pub(super) fn with_resources(&mut self, stmt: &'a checked::Stmt) {
        let (frame, outer) = (self.open_frame(), self.site);
        let (mut owner, mut outliving) = (None, Vec::new());
        if self.names_cpp_place(stmt) {
            self.statement(stmt);
            outliving = self.scopes.split_off(frame.scopes);
        } else if self.has_many_exits(stmt) {
            self.draft.drops_after_statement = true;
            self.with_one_exit(
                |this| owner = this.owner_made_by(stmt),
                |this| {
                    let temporaries = this.draft.temporaries[frame.temporaries..].to_vec();
                    temporaries.into_iter().rev().for_each(|local| this.drop_local(local));
                },
            );
        } else {
            owner = self.owner_made_by(stmt);
        }
        owner.into_iter().for_each(|owner| self.forget_drop(owner));
        self.draft.held += i32::from(self.draft.temporaries.len() > frame.temporaries);
        self.close_frame(frame);
        self.scopes.extend(outliving);
        if let Some(owner) = owner {
            let place = self.local(owner);
            self.drop_at_end(place);
        }
        self.site = outer;
    }

    /// Lowers `stmt`, and gives the variable that it leaves owning a resource.
    fn owner_made_by(&mut self, stmt: &'a checked::Stmt) -> Option<LocalId> {
        match *stmt {
            checked::Stmt::Steps(ref steps) => {
                steps.iter().for_each(|step| self.statement(step));
                None
            }
            checked::Stmt::Let(name, value) if self.is_view(name) => {
                self.site = self.site_of(value);
                self.note_home(name, value);
                let (value, local) = (self.unheld(value), self.declare(name));
                self.initialise(local, value);
                Some(local)
            }
            _ => {
                self.statement(stmt);
                self.draft.outliving.take().filter(|_| matches!(stmt, checked::Stmt::Unpack(_)))
            }
        }
    }

    /// If each of them dropped every temporary before it, the code would grow with the square of the statement.
    fn has_many_exits(&self, stmt: &'a checked::Stmt) -> bool {
        use checked::Stmt::*;
        let (body, mut exits) = (self.source.body, 0);
        let &(Let(_, value)
        | Eval(value)
        | Discard(value)
        | Return(Some(value))
        | Assign { value, .. }
        | Update { operand: value, .. }) = stmt
        else {
            return false;
        };
        body.walk_expr(value, &mut |part| {
            let Part::Expr(expr) = part else { return false };
            exits += usize::from(matches!(body[expr].kind, checked::ExprKind::Try { .. }));
            true
        });
        exits > MOST_SEPARATE_EXITS
    }

    pub(super) fn open_frame(&mut self) -> Frame {
        Frame {
            outer_drops_after: std::mem::take(&mut self.draft.drops_after_statement),
            start: self.draft.out.len(),
            scopes: self.scopes.len(),
            temporaries: self.draft.temporaries.len(),
        }
    }

    pub(super) fn close_frame(&mut self, Frame { start, scopes, temporaries, outer_drops_after }: Frame) {
        self.draft.drops_after_statement = outer_drops_after;
        if self.scopes.len() > scopes && !diverges(&self.draft.out[start..]) {
            self.run_deferred(scopes);
        }
        self.scopes.truncate(scopes);
        let declarations = self.draft.temporaries.split_off(temporaries).into_iter().map(|local| {
            let zero = self.node(ExprKind::Zero, self.draft.locals[local.index()].0.ty);
            self.draft.stmts.make(StmtKind::Let(local, zero), self.site)
        });
        let declarations = Vec::from_iter(declarations);
        self.draft.out.splice(start..start, declarations);
    }

    /// An empty variable that is dropped at the end of the statement.
    pub(super) fn temporary(&mut self, ty: Ty) -> LocalId {
        let name = self.name("temp");
        let local = self.new_local(name, ty, Passing::Value);
        self.draft.locals[local.index()].1 = Effects::reading(local);
        self.draft.temporaries.push(local);
        if !self.draft.drops_after_statement {
            let place = self.local(local);
            self.drop_at_end(place);
        }
        local
    }

    /// A variable that starts as `empty`, and is filled by code that may jump.
    pub(super) fn variable_or_temporary(&mut self, name: &str, empty: ExprId) -> LocalId {
        if self.is_resource(empty) { self.temporary(self.ty(empty)) } else { self.variable(name, empty) }
    }

    /// Moves a resource into a temporary now.
    pub(super) fn hold(&mut self, raw: ExprId) -> ExprId {
        let value = self.owned(raw);
        let local = self.temporary(self.ty(value));
        self.set(local, value);
        self.last_use(local)
    }

    /// `raw` is what `expr` has been lowered to.
    pub(super) fn hold_if_owned(&mut self, expr: checked::ExprId, raw: ExprId) -> ExprId {
        let is_borrowed = || self.source.body.is_place(self.model, expr) && !self.is_moved(expr);
        if !self.is_resource(raw) || self.spent_local(raw).is_some() || is_borrowed() {
            raw
        } else {
            self.hold(raw)
        }
    }

    /// Moves from `place`. A temporary that is used up needs no drop.
    pub(super) fn give_up(&mut self, place: ExprId) -> ExprId {
        self.spent_local(place).into_iter().for_each(|local| self.forget_drop(local));
        self.take(place)
    }

    fn forget_drop(&mut self, local: LocalId) {
        if let Some(position) = self.scopes.iter().rposition(|scope| self.dropped_by(scope) == Some(local)) {
            self.scopes.remove(position);
        }
    }

    fn dropped_by(&self, scope: &Scope) -> Option<LocalId> {
        let &Scope::Deferred(Deferred::Drop(place)) = scope else { return None };
        if let ExprKind::Local(local) = self.kind(place) { Some(local) } else { None }
    }

    /// The variable that is the first to be dropped.
    pub(super) fn youngest_resource(&self) -> Option<LocalId> {
        self.dropped_by(self.scopes.last()?)
    }

    pub(super) fn drop_at_end(&mut self, pinned: ExprId) {
        self.scopes.push(Scope::Deferred(Deferred::Drop(pinned)));
    }

    pub(super) fn drop_resource(&mut self, pinned: ExprId) {
        let place = self.repeat(pinned);
        let call = self.call_derived(Derived::Drop(self.ty(place)), &[place]);
        self.discard(call);
    }

    pub(super) fn drop_local(&mut self, local: LocalId) {
        let place = self.local(local);
        self.drop_resource(place);
    }

    pub(super) fn replace_resource(&mut self, place: ExprId, value: ExprId) {
        let value = if self.kind(value).is_place() { value } else { self.hold(value) };
        let call = self.call_derived(Derived::Replace(self.ty(place)), &[place, value]);
        self.discard(call);
    }
}
