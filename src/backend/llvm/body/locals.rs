//! Tells a debugger where the locals of the source are, and what types they have.

use super::{Binding, Emitter};
use crate::backend::debug::placed;
use crate::backend::llvm::debug::type_symbol;
use crate::backend::llvm::ir::{Escaped, put, spelled};
use crate::mir::*;
use crate::source::Names;

/// How many structs deep the fields of a local can be named. The printers show all of it.
const DEEPEST_FIELDS: u32 = 2;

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

    pub(super) fn describe_local(&mut self, id: LocalId, is_parameter: bool) {
        let local = self.body[id];
        let is_shown = !local.temporary && local.name != Names::DISCARD && self.code.is_reachable();
        let Some(scope) = self.subprogram.filter(|_| is_shown).map(|it| it.node) else { return };
        let is_indirect = matches!(self.bindings[id.index()], Binding::Memory(_))
            && (is_parameter || local.passing != Passing::Value);
        let mut slot = self.local_address(id).pointer;
        // A register would not keep the address for long.
        if is_indirect {
            let address = std::mem::replace(&mut slot, self.code.stack_slot("_", "ptr", 8));
            self.code.store(address, slot, "");
        }
        let variable = self.module.metadata.add(&format!(
            "!DILocalVariable(name: \"{}\", arg: {}, scope: !{scope}, type: {})",
            spelled(Escaped(self.program[local.name].as_bytes())),
            if is_parameter { id.index() + 1 } else { 0 },
            type_node(self.program, local.ty, DEEPEST_FIELDS),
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

fn type_node(program: &Program, ty: Ty, depth: u32) -> String {
    let bits = 8 * program[ty].size;
    let basic =
        |name, encoding| format!("!DIBasicType(name: \"{name}\", size: {bits}, encoding: DW_ATE_{encoding})");
    let members = match &program[ty].kind {
        TypeKind::Bool => return basic("bool", "boolean"),
        TypeKind::Char => return basic("char", "unsigned_char"),
        TypeKind::Int(int) => return basic(int.name(), if int.is_signed() { "signed" } else { "unsigned" }),
        TypeKind::Float(_) => return basic(if bits == 32 { "f32" } else { "f64" }, "float"),
        &TypeKind::Pointer(target) => {
            let target = if depth == 0 { "null".to_owned() } else { type_node(program, target, depth - 1) };
            return format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: {target}, size: {bits})");
        }
        TypeKind::Struct(_, fields) if depth > 0 => {
            Vec::from_iter(placed(program, fields).map(|(offset, field)| {
                format!(
                    "!DIDerivedType(tag: DW_TAG_member, name: \"{}\", baseType: {}, size: {}, offset: {})",
                    spelled(Escaped(program[field.name].as_bytes())),
                    type_node(program, field.ty, depth - 1),
                    8 * program[field.ty].size,
                    8 * offset,
                )
            }))
        }
        _ => Vec::new(),
    };
    let (name, members) = (type_symbol(ty), members.join(", "));
    format!(
        "!DICompositeType(tag: DW_TAG_structure_type, name: \"{name}\", size: {bits}, elements: !{{{members}}})"
    )
}
