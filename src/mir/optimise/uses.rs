//! How an expression uses each place in it.

use super::calls::Param;
use super::effects::Effects;
use super::scan::Scanner;
use super::timeline::{Access, Taker, Use};
use crate::mir::place::{Place, Root};
use crate::mir::*;

impl Scanner<'_> {
    /// Whether reading it is of no interest. Most leaves are like that, and are spared a call.
    #[inline]
    fn is_trivial(&self, expr: ExprId) -> bool {
        match self.body[expr].kind {
            ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) | ExprKind::Zero => true,
            ExprKind::Local(local) => self.timeline.locals[local.index()].is_small,
            _ => false,
        }
    }

    #[inline]
    pub(super) fn look(&mut self, expr: ExprId) {
        if !self.is_trivial(expr) {
            self.borrowed(expr, Use::Look);
        }
    }

    #[inline]
    pub(super) fn take(&mut self, expr: ExprId, taker: Taker) {
        if !self.is_trivial(expr) {
            self.value(expr, taker);
        }
    }

    #[inline]
    pub(super) fn borrowed(&mut self, expr: ExprId, kind: Use) {
        if self.body[expr].kind.is_place() {
            _ = self.access(expr, expr, kind)
        } else {
            self.value(expr, Taker::Nobody)
        }
    }

    fn value(&mut self, expr: ExprId, taker: Taker) {
        let &Expr { ref kind, ty, .. } = &self.body[expr];
        let copying = || if self.context.types[ty].is_worth_lending() { Use::Take(taker) } else { Use::Look };
        match *kind {
            _ if kind.is_place() => _ = self.access(expr, expr, copying()),
            ExprKind::Binary { left, right, .. } => {
                self.look(left);
                self.look(right);
            }
            ExprKind::Move(place) if self.context.owns(ty) => _ = self.access(place, expr, Use::Move(taker)),
            ExprKind::Copy(place) | ExprKind::Move(place) => _ = self.access(place, expr, copying()),
            ExprKind::AddressOf(place) => _ = self.access(place, place, Use::Pin),
            ExprKind::Call { .. } | ExprKind::CallCode { .. } => self.call(expr),
            ExprKind::Storage(op, args) => self.storage(op, &self.body[args], taker),
            ExprKind::Aggregate(_) | ExprKind::Variant { .. } | ExprKind::Box(_) => {
                kind.for_each_operand(&self.body.operands, |part| self.take(part, Taker::Keeper));
            }
            _ => kind.for_each_operand(&self.body.operands, |operand| self.look(operand)),
        }
    }

    #[inline(never)]
    fn call(&mut self, call: ExprId) {
        let callees = self.context.callees;
        let Some((callee, args)) = callees.of_call(self.body, call) else { return };
        if let ExprKind::CallCode { code, .. } = self.body[call].kind {
            self.look(code);
        }
        let mut params = callees.params(callee);
        for &arg in args {
            match params.next().map(|param| (param as Param, callees.passings[param])) {
                Some((param, Passing::Value)) => self.take(arg, Taker::Param(param)),
                Some((param, Passing::Lent)) => self.borrowed(arg, Use::Lend(Some(param))),
                Some((param, Passing::Place)) => self.borrowed(arg, Use::Change(Some(param))),
                None => self.take(arg, Taker::Keeper),
            }
        }
        self.effects(self.context.effects_of_call(self.body, callee, args));
        self.timeline.calls.push((self.now(), call));
    }

    #[inline(never)]
    fn storage(&mut self, op: StorageOp, args: &[ExprId], taker: Taker) {
        use StorageOp::*;
        let look = match op {
            Data => Use::Pin,
            Slice(_) => Use::Slice(taker),
            Len | IsUnique | CompareBytes | HashBytes => Use::Look,
            Append | Concat if !self.context.elements_own(self.body[args[0]].ty) => Use::Look,
            _ => Use::Lend(None),
        };
        for (&arg, passing) in args.iter().zip(op.passings()) {
            match passing {
                Passing::Value => self.take(arg, if op == Concat { Taker::Changer } else { Taker::Keeper }),
                Passing::Lent => self.borrowed(arg, look),
                Passing::Place => self.borrowed(arg, Use::Change(None)),
            }
        }
        if op == FromRaw {
            self.effects(Effects::LOADS);
        }
    }

    /// Records a use of `place`, which is `whole` or its operand, and of all that is evaluated to find it.
    pub(super) fn access(&mut self, place: ExprId, whole: ExprId, kind: Use) -> Place {
        let (mut unshares, mut aliased) = (false, false);
        let found = self.find(place, &mut unshares, &mut aliased);
        if unshares && !kind.changes() {
            self.record(found, Use::Change(None), Some(place), aliased);
        }
        // The table of a proto is a constant.
        let is_code =
            || kind == Use::Look && matches!(self.context.types[self.body[whole].ty].kind, TypeKind::Code(_));
        if found.root == Root::Pointer && !is_code() {
            self.effects(if unshares || kind.changes() { Effects::STORES } else { Effects::LOADS });
        }
        self.record(found, kind, Some(whole), aliased);
        found
    }

    #[inline]
    fn find(&mut self, place: ExprId, unshares: &mut bool, aliased: &mut bool) -> Place {
        let ExprKind::Local(local) = self.body[place].kind else {
            return self.find_part(place, unshares, aliased);
        };
        let home = self.timeline.locals[local.index()].home;
        *aliased = home.root != Root::Local(local);
        home
    }

    fn find_part(&mut self, place: ExprId, unshares: &mut bool, aliased: &mut bool) -> Place {
        let kind = self.body[place].kind;
        match kind {
            ExprKind::Unique(_) => *unshares = true,
            ExprKind::Index { index: operand, .. } | ExprKind::Deref { pointer: operand, .. } => {
                self.look(operand);
            }
            _ if !kind.is_place() => self.value(place, Taker::Keeper),
            _ => {}
        }
        Place::of(kind, |base| self.find(base, unshares, aliased))
    }

    #[inline]
    pub(super) fn record(&mut self, place: Place, kind: Use, expr: Option<ExprId>, aliased: bool) {
        let locals = self.timeline.locals.len();
        let owner = place.root.owner(locals).unwrap_or(locals + 1) as u32;
        self.timeline.accesses.push(Access { point: self.now(), place, owner, kind, expr, aliased });
    }

    fn effects(&mut self, effects: Effects) {
        if !effects.is_none() && self.timeline.effects.last() != Some(&(self.now(), effects)) {
            self.timeline.effects.push((self.now(), effects));
        }
    }
}
