//! Expressions: a copy becomes a call, and a borrowed value gets a local to live in.
//!
//! `len(f())` becomes `var t = zero; len(*keep(&t, f())); drop t`. So nothing changes its turn, and if a `&&` skips
//! the call, what is dropped is zero.

use super::glue::Job;
use super::statement::Rewriter;
use crate::mir::*;

impl Rewriter<'_, '_> {
    /// Rewrites an operand. The locals that it needs are declared in `out`, and wait for `drop_temporaries`.
    pub(super) fn operand(&mut self, root: ExprId, passing: Passing, out: &mut Block) {
        self.operands.push((root, passing));
        while let Some((id, passing)) = self.operands.pop() {
            let Expr { kind, ty, .. } = self.edit.body[id];
            self.queue_operands(kind);
            if !self.edit.owns(ty) || kind.is_place() || matches!(kind, ExprKind::Zero | ExprKind::Str(_)) {
                continue;
            }
            if let ExprKind::Copy(place) = kind {
                let copy = self.edit.copy(place);
                self.edit.body.exprs[id].kind = self.edit.body[copy].kind;
            }
            if passing != Passing::Value {
                self.keep(id, out);
            }
        }
    }

    pub(super) fn drop_temporaries(&mut self, out: &mut Block) {
        out.extend(self.temporaries.drain(..).map(|local| self.edit.drop_local(local)));
    }

    fn keep(&mut self, id: ExprId, out: &mut Block) {
        let expr = self.edit.body[id];
        let local = self.edit.local(expr.ty, Passing::Value);
        out.push(self.edit.declare_zeroed(local));
        self.temporaries.push(local);
        let args = [self.edit.change(local), self.edit.body.exprs.alloc(expr)];
        let pointer = self.edit.call(Job::Keep, args);
        self.edit.body.exprs[id].kind = ExprKind::Deref { pointer, check: Check::Safe };
    }

    fn queue_operands(&mut self, kind: ExprKind) {
        let (program, body) = (self.edit.program(), &self.edit.body);
        let queue = &mut self.operands;
        let mut queue_args = |args, passings: &mut dyn Iterator<Item = Passing>| {
            let args: &[ExprId] = &body.operands[args];
            queue.extend(args.iter().copied().zip(passings.chain(std::iter::repeat(Passing::Value))));
        };
        match kind {
            ExprKind::Call { callee, args } => {
                queue_args(args, &mut program[callee].param_types().map(|param| param.1))
            }
            ExprKind::CallCode { code, args } => {
                queue_args(args, &mut program.signature(body[code].ty).params.iter().map(|param| param.1));
                queue.push((code, Passing::Value));
            }
            ExprKind::Storage(op, args) => queue_args(args, &mut op.passings().iter().copied()),
            ExprKind::Aggregate(_) | ExprKind::Variant { .. } | ExprKind::Box(_) => {
                kind.for_each_operand(&body.operands, |part| queue.push((part, Passing::Value)));
            }
            // The operands of all other nodes are borrowed, or own nothing.
            _ => kind.for_each_operand(&body.operands, |operand| queue.push((operand, Passing::Lent))),
        }
    }
}
