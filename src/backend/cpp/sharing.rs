//! What lets libraries share the globals of a module, and keeps them from each having their own.

use std::collections::BTreeSet;

use super::emitter::Emitter;
use crate::backend::interface::share_symbol;
use crate::mir::libraries::module_digest;
use crate::syntax::ModuleId;

impl Emitter<'_> {
    /// For the runtime, above which it stands.
    pub fn lenders(&self) -> String {
        let symbols = Vec::from_iter(self.program.sharing.libraries.iter().map(|library| &*library.symbol));
        let declare = |symbol| {
            format!("extern \"C\" [[gnu::visibility(\"default\")]] bool {symbol}(__SIZE_TYPE__, void*);\n")
        };
        let list = (!symbols.is_empty()).then(|| format!("#define CROW_LENDERS {}\n", symbols.join(", ")));
        symbols.iter().map(declare).chain(list).collect()
    }

    /// Each module whose variables are this program's: the variable that names its first owner, and its own name.
    fn claims(&self) -> BTreeSet<(String, String)> {
        let program = self.program;
        let variables = program.sharing.lent.iter().filter(|lent| lent.is_variable);
        let modules = BTreeSet::from_iter(variables.map(|lent| program[lent.global].module));
        let claim = |id: ModuleId| {
            let digest = module_digest(&program[id], &program.names, &program.sources);
            (format!("crow_owner_of_{digest:032x}"), program[program[id].name].to_owned())
        };
        modules.into_iter().map(claim).collect()
    }

    pub fn declare_claims(&mut self) {
        for (owner, _) in self.claims() {
            self.line_fmt(format_args!(
                "extern \"C\" {{ [[gnu::visibility(\"default\")]] inline const char* {owner}; }}"
            ));
        }
    }

    pub fn make_claims(&mut self) {
        for (owner, module) in self.claims() {
            self.line("");
            self.mention("crow_claim_module");
            write!(self, "(&{owner}, ");
            self.string_literal(self.options.name.as_bytes());
            self.put(", ");
            self.string_literal(module.as_bytes());
            self.put(");");
        }
    }

    pub fn lend_globals(&mut self) {
        let (program, lent) = (self.program, &self.program.sharing.lent);
        self.blank_line();
        self.line("static void* crow_address_of_global([[maybe_unused]] usize index)");
        self.braces(|this| {
            for (index, lent) in lent.iter().enumerate() {
                let address = if program[lent.global].ty == lent.ty { "&" } else { "" };
                this.line_fmt(format_args!("if (index == {index}) return (void*){address}"));
                this.global(lent.global);
                this.put(";");
            }
            this.line("return nullptr;");
        });
        self.c_function(
            "bool",
            &share_symbol(program, &self.options.name),
            "usize request, void* answer",
            |this| {
                this.line("return ");
                this.runtime("answer_borrower");
                let has_variables = lent.iter().any(|lent| lent.is_variable);
                write!(this, "(crow_initialise, {has_variables}, crow_address_of_global, request, answer);");
            },
        );
    }
}
