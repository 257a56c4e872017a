//! Adds nodes to a body.

use super::glue::{Glue, Job};
use crate::mir::*;
use crate::source::Names;
use crate::types::Bits;

pub struct Editor<'g, 'p> {
    pub glue: &'g mut Glue<'p>,
    /// Taken out of its function until it is done.
    pub body: Body,
    /// Given to each new node.
    pub site: Site,
}

impl Editor<'_, '_> {
    pub fn program(&self) -> &Program {
        self.glue.program
    }

    pub fn owns(&self, ty: Ty) -> bool {
        self.program()[ty].owns
    }

    pub fn expr(&mut self, kind: ExprKind, ty: Ty) -> ExprId {
        self.body.exprs.alloc(Expr { kind, ty, site: self.site })
    }

    pub fn stmt(&mut self, kind: StmtKind) -> Stmt {
        self.body.stmts.make(kind, self.site)
    }

    pub fn int(&mut self, value: i128, ty: Ty) -> ExprId {
        self.expr(ExprKind::Int(Bits::from_int(value)), ty)
    }

    pub fn local(&mut self, ty: Ty, passing: Passing) -> LocalId {
        let changed = passing == Passing::Place;
        self.body.locals.alloc(Local {
            name: Names::DISCARD,
            ty,
            passing,
            changed,
            escapes: false,
            temporary: true,
        })
    }

    pub fn read(&mut self, local: LocalId) -> ExprId {
        self.expr(ExprKind::Local(local), self.body[local].ty)
    }

    /// The local as a place that is about to change.
    pub fn change(&mut self, local: LocalId) -> ExprId {
        self.body.locals[local].changed = true;
        self.read(local)
    }

    /// Puts `value` in a new local.
    pub fn hold(&mut self, value: ExprId, out: &mut Block) -> LocalId {
        let local = self.local(self.body[value].ty, Passing::Value);
        out.push(self.stmt(StmtKind::Let(local, value)));
        local
    }

    pub fn declare_zeroed(&mut self, local: LocalId) -> Stmt {
        let zero = self.expr(ExprKind::Zero, self.body[local].ty);
        self.stmt(StmtKind::Let(local, zero))
    }

    pub fn overwrite(&mut self, local: LocalId, value: ExprId) -> Stmt {
        let place = self.change(local);
        self.stmt(StmtKind::Assign { place, value })
    }

    /// Calls the function that does `job` for the type of the first argument.
    pub fn call<const N: usize>(&mut self, job: Job, args: [ExprId; N]) -> ExprId {
        let callee = self.glue.function(job, self.body[args[0]].ty);
        let args = self.body.operands.add(args);
        self.expr(ExprKind::Call { callee, args }, self.program()[callee].result)
    }

    /// Whether copying and dropping a value takes more than one share.
    pub fn owns_through_parts(&self, ty: Ty) -> bool {
        use TypeKind::*;
        self.owns(ty) && matches!(self.program()[ty].kind, Struct(..) | Enum(..) | Array(..))
    }

    pub fn copy(&mut self, place: ExprId) -> ExprId {
        let ty = self.body[place].ty;
        if self.owns_through_parts(ty) {
            self.call(Job::Copy, [place])
        } else {
            self.expr(ExprKind::Copy(place), ty)
        }
    }

    /// The place's type must own something.
    pub fn drop(&mut self, place: ExprId) -> Stmt {
        let ty = self.body[place].ty;
        let dropping = if self.owns_through_parts(ty) {
            self.call(Job::Drop, [place])
        } else {
            self.expr(ExprKind::Move(place), ty)
        };
        self.stmt(StmtKind::Eval(dropping))
    }

    pub fn drop_local(&mut self, local: LocalId) -> Stmt {
        let place = self.change(local);
        self.drop(place)
    }
}
