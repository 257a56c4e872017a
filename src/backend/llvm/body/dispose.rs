//! Giving up a share.

use super::{ATTRIBUTES, Emitter};
use crate::backend::llvm::ir::{Atom, Code, Scalar, Value, put};
use crate::backend::llvm::module::Module;
use crate::mir::{ExprId, Ty, TypeDef, TypeKind};

const DESTROY: &str = "@crow_box_destroy";

impl Emitter<'_, '_> {
    pub(super) fn release(&mut self, place: ExprId) {
        let ty = self.body[place].ty;
        if let TypeKind::Boxed(content) = self.program[ty].kind {
            let (block, [dispose, end]) = (self.scalar(place), [(); 2].map(|()| self.code.label()));
            let was_last = self.runtime(Some(Scalar::Bool), "@crow_release", &[block]);
            self.code.branch(was_last, dispose, end);
            self.code.place(dispose);
            self.code.call(None, disposer(content), &[block]);
            self.code.place(end);
            // The descriptor may need functions, which must be known before all have been defined.
            self.module.descriptor(content);
            self.module.disposed.insert(content);
        } else if ty == TypeDef::ERASED {
            let block = self.scalar(place);
            self.runtime(None, "@crow_erased_drop", &[block]);
        } else {
            let args = [self.address(place).pointer, self.element_descriptor(ty)];
            self.runtime(None, "@crow_list_drop", &args);
        }
    }
}

/// A function for each boxed type, into which the optimiser folds the runtime's general way of freeing a box.
pub fn define_disposers(module: &mut Module, code: &mut Code, out: &mut String) {
    for content in std::mem::take(&mut module.disposed) {
        let (block, descriptor) = (code.local("box", Scalar::Pointer), module.descriptor(content));
        put!(out, "define internal void ", disposer(content), "(", block, ")", ATTRIBUTES, " noinline");
        module.declare(DESTROY, None, [Scalar::Pointer; 2].into_iter(), ") nounwind");
        module.call(code, None, "@crow_dispose", &[Value::pointer(Atom::Global(DESTROY)), block, descriptor]);
        code.give_back(None);
        code.finish(out);
    }
}

fn disposer(content: Ty) -> Atom<'static> {
    Atom::Numbered("@dispose.t", content.index() as u32)
}
