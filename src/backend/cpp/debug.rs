//! What a debug build of a program adds to the C++: see [`crate::backend::debug`].

use super::emitter::Emitter;
use super::literal::push_string_literal;
use crate::backend::debug;
use crate::mir::{ExprId, ExprKind, FunctionId, LocalId, Stmt, Ty, TypeKind, any_statement};
use crate::source::Name;
use crate::syntax::ModuleId;
use crate::types::IntType;

/// Each alias of a local costs a pair of braces, and a search through the rest of its block.
const DEEPEST_ALIAS: usize = 40;

impl<'p> Emitter<'p> {
    /// Writes the type of a variable or field of type `ty`, with what C++ would not remember of it.
    pub fn for_debugger(&mut self, ty: Ty, write: impl FnOnce(&mut Self)) {
        let Some(mark) = self.options.line_directives.then(|| self.mark_of(ty, false)).flatten() else {
            return write(self);
        };
        self.runtime(mark);
        self.put("<");
        write(self);
        self.put(">");
    }

    fn mark_of(&self, ty: Ty, is_element: bool) -> Option<&'static str> {
        match self.program[ty].kind {
            TypeKind::List(element) | TypeKind::Array(element, _) => self.mark_of(element, true),
            TypeKind::Char => Some("OfChars"),
            TypeKind::Int(IntType::U8) if is_element => Some("OfBytes"),
            _ => None,
        }
    }

    /// The script for gdb leaves out the variables that are named so.
    pub fn hidden_name(&mut self, name: Name) -> Name {
        let hidden = ["crow_tmp_", self.identifiers[name].trim_start_matches('_')].concat();
        self.identifiers.intern(&hidden)
    }

    /// Writes `rest`, if a local that hides another has just been given a numbered name. A reference then gives a
    /// debugger its own name, unless `rest` still needs that for the hidden one, as a `defer` may.
    pub fn with_alias(&mut self, rest: &'p [Stmt]) -> bool {
        let aliases = Vec::from_iter(
            std::mem::take(&mut self.frame.renamed)
                .into_iter()
                .filter(|&(_, name)| self.depth < DEEPEST_ALIAS && !self.uses_local_named(rest, name)),
        );
        if aliases.is_empty() {
            return false;
        }
        self.line("");
        self.braces(|this| {
            for (local, name) in aliases {
                this.alias(local, name);
            }
            this.statements(rest);
        });
        true
    }

    fn alias(&mut self, local: LocalId, name: Name) {
        self.line("decltype(");
        self.local(local);
        self.put(")& ");
        self.name(name);
        self.put(" = ");
        self.local(local);
        self.put(";");
    }

    fn uses_local_named(&self, block: &[Stmt], name: Name) -> bool {
        let mut is_named = |expr: ExprId| matches!(self.body[expr].kind, ExprKind::Local(local) if self.frame.names[local.index()] == Some(name));
        any_statement(block, &mut |statement| {
            let mut found = false;
            statement.kind.for_each_expr(|&expr| found = found || self.body.any_node(expr, &mut is_named));
            found
        })
    }

    pub fn is_debug_program(&self) -> bool {
        self.options.line_directives && !self.is_library()
    }

    /// Follows the definition of a function.
    pub fn caller_label(&mut self, id: FunctionId) {
        let function = &self.program[id];
        if self.is_debug_program()
            && let Some(position) = self.sites.outermost(function.site)
            && let Some(label) = debug::caller_label(self.program, function, position)
        {
            self.put(" CROW_LABEL(");
            self.function_name(id);
            self.put(", ");
            push_string_literal(&mut self.out, label.as_bytes());
            self.put(")");
        }
    }

    pub fn gdb_script(&mut self) {
        let (program, names, unit) = (self.program, self.names, self.options.unit());
        let path = |module: ModuleId, name: Name| {
            format!("{unit}::modules::{}::{}", &program[names.modules[module.index()]], &program[name])
        };
        let script = debug::gdb_script(
            program,
            |ty| names.types[ty.index()].path.map(|(module, name)| path(module, name)),
            |table| path(program[table].module, names.globals[table.index()]),
        );
        self.line("#if defined(__ELF__) && !defined(__OPTIMIZE__)");
        self.line("__attribute__((used, section(\".debug_gdb_scripts\"), aligned(1))) static const char crow_gdb_script[] = ");
        push_string_literal(&mut self.out, script.as_bytes());
        self.put(";");
        self.line("#endif\n");
    }
}
