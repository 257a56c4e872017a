//! The edges of a program: its start, its functions that C calls, and its calls into C++ headers.

use super::emitter::Emitter;
use super::types::int_name;
use crate::backend::interface::{self, Reach};
use crate::mir::{FunctionId, Static, Ty, TypeDef, TypeKind};
use crate::types::Linkage;

impl<'p> Emitter<'p> {
    /// All that is called from outside, in the namespace round the modules.
    pub fn entries(&mut self) {
        self.enter(None);
        self.end_line_directives();
        self.blank_line();
        if self.has_interface() {
            self.line("static void crow_initialise()");
            self.no_throw();
            self.braces(Self::initialisation);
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
        let reach = self.has_interface().then(|| Reach::new(self.program));
        for (id, function) in self.program.functions.iter() {
            if let Linkage::DefinedForC(symbol) = &function.linkage {
                self.c_entry(id, symbol, reach.as_ref());
            }
        }
        if let Some(reach) = reach {
            self.glue(&interface::describe_with(self.program, &self.options.name, &reach).0);
        }
    }

    /// Whether C++ or Rust may call the exports, even before any `main`.
    pub fn has_interface(&self) -> bool {
        self.is_library() || !self.options.name.is_empty()
    }

    fn initialisation(&mut self) {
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

    fn c_entry(&mut self, id: FunctionId, symbol: &str, reach: Option<&Reach>) {
        let head = self.capture(|this| {
            this.begin_function(id);
            this.result_type(this.program[id].result);
            write!(this, " crow_entry_{}", id.index());
            this.parameters(id);
            this.put(" noexcept");
        });
        self.blank_line();
        self.line(&head);
        self.symbol(symbol);
        self.put(";");
        self.line(&head);
        self.braces(|this| {
            this.line("return ");
            if let Some(reach) = reach {
                this.runtime("called_from_c");
                write!(this, "(crow_initialise, {}, [&] {{ return ", reach.uses_variables(id));
            }
            this.function_name(id);
            this.put("(");
            this.commas(this.program[id].params(), Self::local);
            this.put(if reach.is_some() { "); });" } else { ");" });
        });
        self.leave_scope(0);
    }

    /// The functions that C++ headers declare, with the name and header of each.
    pub fn cpp_functions(&self) -> impl Iterator<Item = (FunctionId, &'p str, &'p str)> + use<'p> {
        self.program.functions.iter().filter_map(|(id, function)| match &function.linkage {
            Linkage::Cpp { name, header } => Some((id, name.as_str(), header.as_str())),
            _ => None,
        })
    }

    /// A shim stands below the headers, whose macros may have any name, so it mentions nothing that the user named.
    pub fn shim_name(&self, id: FunctionId) -> String {
        let module = self.program[id].module.index();
        format!("crow_shim_{module}_{}", &self.identifiers[self.names.functions[id.index()]])
    }

    /// What a value of `ty` is on its way through a shim, and whether the header's function can take that as it is.
    fn shim_type(&self, ty: Ty) -> (String, bool) {
        let unit = self.options.unit();
        match self.program[ty].kind {
            TypeKind::Void => ("void".to_owned(), true),
            TypeKind::Bool => ("bool".to_owned(), true),
            TypeKind::Char => ("char".to_owned(), true),
            TypeKind::Float(_) => (if ty == TypeDef::F32 { "float" } else { "double" }.to_owned(), true),
            TypeKind::Int(int) if int_name(int) == "int" => ("int".to_owned(), true),
            TypeKind::Int(int) => (format!("{unit}::{}", int_name(int)), true),
            TypeKind::Enum(_, tag, _) => (self.shim_type(TypeDef::int(tag)).0, false),
            TypeKind::Pointer(target) => match self.shim_type(target) {
                (target, true) => (target + "*", true),
                _ => ("void*".to_owned(), false),
            },
            _ => ("void*".to_owned(), false),
        }
    }

    fn shim_head(&self, id: FunctionId) -> String {
        let function = &self.program[id];
        let param = |(index, (ty, _))| format!("{} crow_{index}", self.shim_type(ty).0);
        let params: Vec<String> = function.param_types().enumerate().map(param).collect();
        let no_throw = if self.is_library() { "" } else { " noexcept" };
        format!(
            "{} {}({}){no_throw}",
            self.shim_type(function.result).0,
            self.shim_name(id),
            params.join(", ")
        )
    }

    /// The body of a function that a header declares.
    pub fn call_shim(&mut self, id: FunctionId) {
        let function = &self.program[id];
        self.line("return (");
        self.result_type(function.result);
        write!(self, ")::{}_shims::{}(", self.options.unit(), self.shim_name(id));
        self.commas(function.params(), |this, param| {
            let passed = this.shim_type(this.body[param].ty).0;
            write!(this, "({})", passed.replace("crow_", "::crow_"));
            this.local(param);
        });
        self.put(");");
    }

    pub fn shim_prototypes(&self) -> String {
        self.in_shim_namespace(self.cpp_functions().map(|(id, ..)| self.shim_head(id) + ";\n").collect())
    }

    /// The user's headers, and the shims that call into them.
    pub fn shim_definitions(&mut self) -> String {
        let (mut includes, mut shims) = (String::new(), String::new());
        for (id, name, header) in self.cpp_functions() {
            let include = format!("#include \"{header}\"\n");
            if !includes.contains(&include) {
                includes += &include;
            }
            self.uses.insert("Adapted");
            let argument = |(index, (ty, _))| match self.shim_type(ty) {
                (_, true) => format!("crow_{index}"),
                (passed, false) => {
                    format!("{}::crow::Adapted<{passed}>{{crow_{index}}}", self.options.unit())
                }
            };
            let arguments: Vec<String> = self.program[id].param_types().enumerate().map(argument).collect();
            let (head, result) = (self.shim_head(id), self.shim_type(self.program[id].result).0);
            shims += &format!("{head} {{\n  return ({result}){name}({});\n}}\n", arguments.join(", "));
        }
        if shims.is_empty() {
            shims
        } else {
            format!("\n#undef AT\n{includes}{}", self.in_shim_namespace(shims))
        }
    }

    fn in_shim_namespace(&self, text: String) -> String {
        let unit = self.options.unit();
        if text.is_empty() {
            text
        } else {
            format!("\nnamespace {unit}_shims {{\n\n{text}\n}}  // namespace {unit}_shims\n")
        }
    }
}
