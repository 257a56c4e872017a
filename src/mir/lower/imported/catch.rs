//! `cpp.try`. Each use inside it sets a flag instead of panicking, and the code then jumps to its end.

use crate::mir::lower::Lowering;
use crate::mir::lower::defer::{Exit, Scope};
use crate::mir::{ExprId, LocalId, StmtKind, Ty, TypeDef};
use crate::types::body::{self as checked, LoopId};

#[derive(Clone, Copy)]
pub(in crate::mir::lower) struct Catcher {
    pub message: LocalId,
    pub failed: LocalId,
    /// Leaving it is like leaving a loop.
    block: LoopId,
}

impl Lowering<'_, '_> {
    pub(in crate::mir::lower) fn catch(&mut self, value: checked::ExprId, ty: Ty) -> ExprId {
        let (label, empty) = (self.new_label(), self.all_zero(ty));
        let result = self.variable_or_temporary("result", empty);
        let catcher = Catcher {
            message: self.lasting(TypeDef::STR),
            failed: self.lasting(TypeDef::BOOL),
            block: LoopId(u32::MAX - label.0),
        };
        let (outer, floor) = (self.draft.catcher.replace(catcher), self.scopes.len());
        self.scopes.push(Scope::Loop(catcher.block, label));
        let block = self.block(|this| {
            let value = this.expr(value);
            let succeeded = this.variant(ty, 0, &[value]);
            this.set(result, succeeded);
        });
        self.scopes.remove(floor);
        self.draft.catcher = outer;
        self.emit(StmtKind::Labelled(label, block));
        let failed = self.local(catcher.failed);
        self.when(failed, |this| {
            let message = this.local(catcher.message);
            let message = this.take(message);
            let error = this.variant(ty, 1, &[message]);
            this.set(result, error);
        });
        self.last_use(result)
    }

    pub(super) fn leave_if_caught(&mut self, catcher: Catcher) {
        let failed = self.local(catcher.failed);
        // Deferred code on the way out is not written inside the `try`.
        let outer = self.draft.catcher.take();
        self.when(failed, |this| this.leave(Exit::Break(catcher.block), None));
        self.draft.catcher = outer;
    }
}
