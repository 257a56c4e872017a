//! The edges of a program: its start, and its functions that C calls.

use super::emitter::Emitter;
use crate::backend::interface;
use crate::mir::{FunctionId, GlobalUse, Static};
use crate::types::Linkage;

impl<'p> Emitter<'p> {
    /// All that is called from outside, in the namespace round the modules.
    pub fn entries(&mut self) {
        self.enter(None);
        self.end_line_directives();
        self.blank_line();
        if self.has_interface() {
            self.declare_claims();
            self.line("static void crow_initialise()");
            self.no_throw();
            self.braces(|this| {
                this.make_claims();
                this.initialisation();
            });
            self.blank_line();
        }
        if let Some(main) = self.program.main {
            self.uses.extend(["crow_start", "crow_exit_status"]);
            self.line("static int crow_main() noexcept");
            self.braces(|this| {
                if this.has_interface() {
                    this.line("");
                    this.mention("crow_get_ready");
                    this.put("(crow_initialise);");
                } else {
                    this.initialisation();
                }
                this.line("return ");
                this.function_name(main);
                this.put("();");
            });
        }
        for (id, function) in self.program.functions.iter() {
            if let Linkage::DefinedForC(symbol) = &function.linkage {
                self.c_entry(id, symbol);
            }
        }
        if self.has_interface() {
            self.glue(&interface::describe(self.program, &self.options.name).0);
        }
        if self.is_library() {
            self.lend_globals();
        }
    }

    /// Whether C++ or Rust may call the exports, even before any `main`.
    pub fn has_interface(&self) -> bool {
        self.is_library() || !self.options.name.is_empty() || !self.program.sharing.libraries.is_empty()
    }

    pub fn initialisation(&mut self) {
        for (id, global) in self.program.globals.iter() {
            if self.program[global.ty].owns && global.initial != Static::Zero {
                self.line("");
                self.global(id);
                self.put(" = ");
                self.static_value(&global.initial, global.ty);
                self.put(";");
            }
        }
        if let Some(initialiser) = self.program.initialiser {
            self.line("");
            self.function_name(initialiser);
            self.put("();");
        }
    }

    pub fn call_host(&mut self, id: FunctionId, method: u32, may_reenter: bool) {
        let function = &self.program[id];
        self.line(if self.is_void(function.result) { "" } else { "return " });
        self.instance("call_host", function.result);
        write!(self, "({method}, crow_gate::{}, ", if may_reenter { "open" } else { "shut" });
        self.commas(function.params(), Self::local);
        self.put(");");
    }

    fn c_entry(&mut self, id: FunctionId, symbol: &str) {
        let head = self.capture(|this| {
            this.begin_function(id, &this.program[id].body);
            this.result_type(this.program[id].result);
            write!(this, " crow_entry_{}", id.index());
            this.parameters(id);
            this.no_throw();
        });
        self.blank_line();
        self.line(&head);
        self.symbol(symbol);
        self.put(";");
        self.line(&head);
        self.braces(|this| {
            this.line("return ");
            if this.has_interface() {
                let needs_lock = this.program[id].global_use != GlobalUse::None;
                this.runtime("called_from_c");
                write!(this, "(crow_initialise, {needs_lock}, [&] {{ return ");
            }
            this.function_name(id);
            this.put("(");
            this.commas(this.program[id].params(), Self::local);
            this.put(if this.has_interface() { "); });" } else { ");" });
        });
        self.leave_scope(0);
    }
}
