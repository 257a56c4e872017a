//! Tells a debugger where the locals of the source are, and what types they have.

use super::{Binding, Emitter};
use crate::backend::llvm::debug::describe_type;
use crate::backend::llvm::ir::{Escaped, put, spelled};
use crate::mir::*;
use crate::source::Names;

impl Emitter<'_, '_> {
    /// A block with locals gets a scope of its own, which its caller closes.
    pub(super) fn open_scope(&mut self, block: &[Stmt]) {
        if let Some(scope) = &mut self.subprogram
            && block
                .iter()
                .any(|stmt| matches!(stmt.kind, StmtKind::Let(local, _) if !self.body[local].temporary))
        {
            scope.node = self.module.metadata.add(&format!(
                "distinct !DILexicalBlock(scope: !{}, file: !{})",
                scope.node, scope.file_node
            ));
        }
    }

    pub(super) fn describe_local(&mut self, id: LocalId, site: Site, is_parameter: bool) {
        let local = self.body[id];
        let is_shown = !local.temporary && local.name != Names::DISCARD && self.code.is_reachable();
        let Some((scope, file)) = self.subprogram.filter(|_| is_shown).map(|it| (it.node, it.file_node))
        else {
            return;
        };
        let line = self.module.sites.outermost(site).map_or(0, |position| position.line);
        let is_indirect = matches!(self.bindings[id.index()], Binding::Memory(_))
            && (is_parameter || local.passing != Passing::Value);
        let mut slot = self.local_address(id).pointer;
        // A register would not keep the address for long.
        if is_indirect {
            let address = std::mem::replace(&mut slot, self.code.stack_slot("_", "ptr", 8));
            self.code.store(address, slot, "");
        }
        let variable = self.module.metadata.add(&format!(
            "!DILocalVariable(name: \"{}\", arg: {}, scope: !{scope}, file: !{file}, line: {line}, type: {})",
            spelled(Escaped(self.program[local.name].as_bytes())),
            if is_parameter { id.index() + 1 } else { 0 },
            describe_type(self.program, local.ty),
        ));
        let name = "@llvm.dbg.declare";
        self.module.declare_with(name, |out| put!(out, " void ", name, "(metadata, metadata, metadata)"));
        self.code.verbatim(&format!(
            "call void {name}(metadata {}, metadata !{variable}, metadata !DIExpression({})), \
             !dbg !DILocation(line: 0, scope: !{scope})",
            spelled(slot),
            if is_indirect { "DW_OP_deref" } else { "" },
        ));
    }
}
