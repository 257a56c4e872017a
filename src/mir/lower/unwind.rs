//! Deferred code in a library, which must also run when a panic unwinds to the host.
//!
//! Unwinding may start almost anywhere, and the optimiser does not follow it. So the code becomes a function that
//! takes the address of each variable that it uses, and the optimiser leaves such a variable where and as it is:
//!
//! ```text
//! var armed = true
//! on_unwind f_deferred(&armed, &x)
//! …
//! f_deferred(&armed, &x)     // at each way out; it clears `armed`, so it runs only once
//! ```

use super::Lowering;
use super::defer::Deferred;
use super::effects::Effects;
use super::lowering::Binding;
use crate::mir::{
    Block, Check, ExprId, ExprKind, Function, FunctionId, Local, LocalId, Passing, Stmt, StmtKind, Ty,
    TypeDef,
};
use crate::source::Few;
use crate::types::body::{self as checked, LocalKind};
use crate::types::walk::Part;

#[derive(Clone)]
pub(super) struct Cleanup {
    function: FunctionId,
    armed: LocalId,
    used: Few<Used>,
}

/// A variable from outside the deferred code.
#[derive(Clone, Copy)]
struct Used {
    source: checked::LocalId,
    ty: Ty,
    passing: Passing,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn cleanup(&mut self, block: &'a [checked::Stmt]) -> Cleanup {
        let used = self.used_in(block);
        let targets = [TypeDef::BOOL].into_iter().chain(used.iter().map(|used| used.ty));
        let params: Vec<_> = targets.map(|ty| (self.builder.pointer_to(ty), Passing::Value)).collect();
        let Function { name, module, site, .. } = self.builder.program[self.function];
        let name = [self.builder.program[name].trim_end_matches("_deferred"), "_deferred"].concat();
        let function = Function { site, ..self.builder.blank(&name, module, &params, TypeDef::VOID) };
        let function = self.builder.program.add_function(function);

        let bindings: Few<_> = used.iter().map(|used| self.source.bindings[used.source.index()]).collect();
        self.write_function(function, |this| this.cleanup_body(&used, block));
        for (used, binding) in used.iter().zip(bindings) {
            self.source.bindings[used.source.index()] = binding;
        }
        let yes = self.bool(true);
        Cleanup { function, armed: self.variable("armed", yes), used }
    }

    /// Hoists the variables of a region. Unwinding drops them last first, so each cleanup is set up in its turn among them.
    pub(super) fn hoist_with_cleanups(&mut self, body: Block, deferred: &[Deferred]) -> Block {
        let mut waiting = deferred.iter().filter(|code| matches!(code, Deferred::Function(_))).peekable();
        let hoist = |stmt: Stmt| {
            let is_armed_here = |code: &&Deferred| matches!((code, &stmt.kind), (Deferred::Function(it), StmtKind::Let(local, _)) if it.armed == *local);
            let code = waiting.next_if(is_armed_here);
            let hoisted = self.hoist(vec![stmt]);
            code.into_iter().for_each(|code| self.run_on_unwind(code));
            hoisted
        };
        body.into_iter().flat_map(hoist).collect()
    }

    /// Evaluates now those `operands` that may panic, while the resources among the others are still in their
    /// temporaries, where unwinding drops them in their turn. The operands may be evaluated in any order.
    pub(super) fn panic_before_moving(&mut self, operands: &mut [ExprId]) {
        if self.builder.is_library() && operands.iter().any(|&operand| self.is_resource(operand)) {
            for operand in operands {
                if self.effects(*operand).does_something() {
                    *operand = self.spill(*operand);
                }
            }
        }
    }

    fn used_in(&mut self, block: &'a [checked::Stmt]) -> Few<Used> {
        let (body, mut named) = (self.source.body, Vec::new());
        body.walk_block(block, &mut |part| {
            if let Part::Expr(expr) = part
                && let checked::ExprKind::Local(local) = body[expr].kind
            {
                named.push(local);
            }
            true
        });
        named.sort_unstable();
        named.dedup();
        let describe = |source: checked::LocalId| {
            let is_variable = !matches!(body[source].kind, LocalKind::Let | LocalKind::Bound);
            let (ty, may_change) = match self.source.bindings[source.index()]? {
                Binding::Local(local) => {
                    let Local { ty, passing, .. } = self.draft.locals[local.index()].0;
                    (ty, passing != Passing::Lent && (is_variable || self.is_taken(source)))
                }
                Binding::Pointer(pointer) => (self.draft.locals[pointer.index()].0.ty, true),
                Binding::Alias(place) => (self.ty(place), self.is_taken(source)),
            };
            Some(Used { source, ty, passing: if may_change { Passing::Place } else { Passing::Lent } })
        };
        named.into_iter().filter_map(describe).collect()
    }

    fn cleanup_body(&mut self, used: &[Used], block: &'a [checked::Stmt]) {
        let [armed] = self.params(["armed"]);
        let [tested, cleared] = [(); 2].map(|()| self.target_of(armed));
        let has_run = self.not(tested);
        self.when(has_run, |this| this.emit(StmtKind::Return(None)));
        let no = self.bool(false);
        self.assign(cleared, no);
        for (position, &Used { source, ty, passing }) in used.iter().enumerate() {
            let name = self.source.body[source].name;
            self.draft.locals[position + 1].0.name = self.name("address");
            let (local, target) =
                (self.new_local(name, ty, passing), self.target_of(LocalId::new(position + 1)));
            let is_pointer = matches!(self.source.bindings[source.index()], Some(Binding::Pointer(_)));
            self.bind(source, local);
            if is_pointer {
                self.source.bindings[source.index()] = Some(Binding::Pointer(local));
            }
            self.initialise(local, target);
        }
        self.statements(block);
    }

    pub(super) fn target_of(&mut self, pointer: LocalId) -> ExprId {
        let pointer = self.local(pointer);
        self.deref(pointer, Check::Safe)
    }

    pub(super) fn call_cleanup(&mut self, cleanup: &Cleanup) -> ExprId {
        let armed = self.local(cleanup.armed);
        let mut args = vec![self.address_of(armed, Passing::Place)];
        for used in &cleanup.used {
            let place = match self.source.bindings[used.source.index()] {
                Some(Binding::Pointer(pointer)) => self.local(pointer),
                _ => self.variable_named(used.source),
            };
            args.push(self.address_of(place, used.passing));
        }
        let args = self.draft.operands.add(args);
        self.call_function(cleanup.function, args, Effects::CALL)
    }

    pub(super) fn address_of(&mut self, place: ExprId, passing: Passing) -> ExprId {
        self.note_pointer_to(place);
        let (place, pointer) = (self.passed(place, passing), self.builder.pointer_to(self.ty(place)));
        self.node(ExprKind::AddressOf(place), pointer)
    }

    /// Its variable is then neither moved from nor emptied early.
    pub(super) fn note_pointer_to(&mut self, place: ExprId) {
        if let Some(local) = self.root_of(place) {
            self.draft.locals[local.index()].0.escapes = true;
        }
    }
}
