//! What may stand where: places, values and changed paths.

use super::{Phase, Verdict, Verifier, require};
use crate::mir::*;

impl Verifier<'_> {
    pub(super) fn passed(&mut self, id: ExprId, wanted: Ty, passing: Passing, what: &str) -> Verdict {
        let found = self.operand(id, passing)?;
        self.same_type(found, wanted, what)
    }

    pub(super) fn operand(&mut self, id: ExprId, passing: Passing) -> Verdict<Ty> {
        match passing {
            Passing::Value => self.value(id),
            Passing::Lent => self.borrowed(id),
            Passing::Place => self.changed(id),
        }
    }

    pub(super) fn borrowed(&mut self, id: ExprId) -> Verdict<Ty> {
        let used_before = std::mem::replace(&mut self.used_exprs[id.index()], true);
        let expr = self.body[id];
        require(!used_before, format_args!("{:?} has two parents", expr.kind))?;
        self.expression(expr)?;
        Ok(expr.ty)
    }

    pub(super) fn value(&mut self, id: ExprId) -> Verdict<Ty> {
        let ty = self.borrowed(id)?;
        let is_bare = self.body[id].kind.is_place() && self.program[ty].owns;
        require(
            !is_bare || self.phase == Phase::ExplicitDrops,
            format_args!("a place of type {} is taken without a copy or a move", self.spelling.ty(ty)),
        )?;
        Ok(ty)
    }

    pub(super) fn place(&mut self, id: ExprId) -> Verdict<Ty> {
        let kind = self.body[id].kind;
        require(kind.is_place(), format_args!("{kind:?} stands where a place is needed"))?;
        self.borrowed(id)
    }

    pub(super) fn changed(&mut self, id: ExprId) -> Verdict<Ty> {
        let ty = self.place(id)?;
        self.changeable(id)?;
        Ok(ty)
    }

    fn changeable(&self, id: ExprId) -> Verdict {
        match self.body[id].kind {
            ExprKind::Local(local) => {
                let local = self.body[local];
                let name = &self.program[local.name];
                require(local.passing != Passing::Lent, format_args!("`{name}` is lent, but is changed"))?;
                require(local.changed, format_args!("`{name}` is changed, but not marked so"))
            }
            ExprKind::Global(global) => {
                let name = self.spelling.global(global);
                require(self.program[global].changes != Changes::Never, format_args!("{name} is a constant"))
            }
            ExprKind::Index { base, .. } | ExprKind::Unbox(base) => {
                let Expr { kind, ty, .. } = self.body[base];
                let unshared =
                    matches!(self.kind(ty), TypeKind::Array(..)) || matches!(kind, ExprKind::Unique(_));
                require(
                    unshared || self.phase != Phase::Built,
                    "a change goes through storage that may be shared",
                )?;
                self.changeable(base)
            }
            ExprKind::Field { base, .. } | ExprKind::Payload { base, .. } => self.changeable(base),
            // `Unique` has checked its own operand, and neither a pointer nor a temporary protects anything.
            _ => Ok(()),
        }
    }

    /// Whether this is a value, or a place inside one.
    pub(super) fn is_temporary(&self, id: ExprId) -> bool {
        self.body.spine(id).any(|part| !self.body[part].kind.is_place())
    }
}
