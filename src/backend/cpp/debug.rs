//! What a debug build of a program adds to the C++: see [`crate::backend::debug`].

use super::emitter::Emitter;
use super::literal::push_string_literal;
use crate::backend::debug;
use crate::mir::FunctionId;

impl Emitter<'_> {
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
        let script = debug::gdb_script(program, |ty| {
            let (module, name) = names.types[ty.index()].path?;
            Some(format!("{unit}::modules::{}::{}", &program[names.modules[module.index()]], &program[name]))
        });
        self.line("#if defined(__ELF__) && !defined(__OPTIMIZE__)");
        self.line("__attribute__((used, section(\".debug_gdb_scripts\"), aligned(1))) static const char crow_gdb_script[] = ");
        push_string_literal(&mut self.out, script.as_bytes());
        self.put(";");
        self.line("#endif\n");
    }
}
