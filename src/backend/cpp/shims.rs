//! Calls into C++ headers. Each goes through a shim, which stands below the headers and so, since their macros may
//! have any name, mentions nothing that the user named. `cpp-templates/shims.hpp` does the converting.

use std::fmt::Write;

use rustc_hash::{FxHashMap, FxHashSet};

use super::emitter::Emitter;
use super::imports::NARROW;
use super::push_string_literal;
use super::types::int_name;
use crate::backend::sites::Sites;
use crate::backend::template::fill;
use crate::mir::{FunctionId, Ty, TypeDef, TypeKind};
use crate::types::Linkage;

/// A function that a header declares.
struct Foreign<'p> {
    id: FunctionId,
    name: &'p str,
    /// A directive that makes the compiler blame the next line on the Crow declaration.
    line: String,
    /// The position of that declaration, as a literal.
    site: String,
}

/// For each struct that is pointed to, how many steps have been taken in finding its C++ class.
type Classes = FxHashMap<Ty, usize>;

impl<'p> Emitter<'p> {
    /// The functions that C++ headers declare, with the name and header of each.
    pub fn cpp_functions(&self) -> impl Iterator<Item = (FunctionId, &'p str, &'p str)> + use<'p> {
        self.program.functions.iter().filter_map(|(id, function)| match &function.linkage {
            Linkage::Cpp { name, header, .. } => Some((id, name.as_str(), header.as_str())),
            _ => None,
        })
    }

    pub fn shim_name(&self, id: FunctionId) -> String {
        let module = self.program[id].module.index();
        format!("crow_shim_{module}_{}", &self.identifiers[self.names.functions[id.index()]])
    }

    /// A number, `bool` or `char`, or a pointer that leads to one or to nothing, which both languages can name.
    fn common_type(&self, ty: Ty) -> Option<String> {
        Some(match self.program[ty].kind {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Bool => "bool".to_owned(),
            TypeKind::Char => "char".to_owned(),
            TypeKind::Float(_) => if ty == TypeDef::F32 { "float" } else { "double" }.to_owned(),
            TypeKind::Int(int) if int_name(int) == "int" => "int".to_owned(),
            TypeKind::Int(int) => format!("::{}::{}", self.options.unit(), int_name(int)),
            TypeKind::Pointer(target) => self.common_type(target)? + "*",
            _ => return None,
        })
    }

    /// What a value of `ty` is on its way between Crow and a shim.
    pub fn shim_type(&self, ty: Ty) -> String {
        match self.program[ty].kind {
            TypeKind::Enum(_, tag, _) => self.shim_type(TypeDef::int(tag)),
            _ => self.common_type(ty).unwrap_or_else(|| "void*".to_owned()),
        }
    }

    /// What a value of `ty` is to the header, as nearly as that is known.
    fn header_type(&self, ty: Ty, classes: &Classes) -> String {
        match &self.program[ty].kind {
            TypeKind::Pointer(target) => self.header_type(*target, classes) + "*",
            TypeKind::Struct(..) | TypeKind::Opaque(_) if classes.contains_key(&ty) => {
                format!("{}::Type", class_step(ty, classes[&ty]))
            }
            TypeKind::Struct(..) | TypeKind::Opaque(_) | TypeKind::Array(..) => "void".to_owned(),
            TypeKind::Code(signature) => {
                let params = signature.params.iter().map(|&(param, _)| self.header_type(param, classes));
                let result = self.header_type(signature.result, classes);
                format!("{result} (*)({})", params.collect::<Vec<_>>().join(", "))
            }
            _ => self.shim_type(ty),
        }
    }

    /// The result, `name`, and the parameters.
    fn shim_head(&self, id: FunctionId, name: &str) -> String {
        let function = &self.program[id];
        let param = |(index, (ty, _))| format!("{} crow_{index}", self.shim_type(ty));
        let mut params: Vec<String> = function.param_types().enumerate().map(param).collect();
        if self.is_struct(function.result) {
            params.insert(0, "void* crow_room".into());
            return format!("void {name}({})", params.join(", "));
        }
        format!("{} {name}({})", self.shim_type(function.result), params.join(", "))
    }

    /// One goes to a shim by its address, and comes back through a first parameter.
    fn is_struct(&self, ty: Ty) -> bool {
        matches!(self.program[ty].kind, TypeKind::Struct(..))
    }

    /// The body of a function that a header declares.
    pub fn call_shim(&mut self, id: FunctionId) {
        let (function, shim) =
            (&self.program[id], format!("::{}_shims::{}", self.options.unit(), self.shim_name(id)));
        let (gives_struct, pointer) = (self.is_struct(function.result), self.shim_head(id, "(*)"));
        if gives_struct {
            self.line("");
            self.ty(function.result);
            self.put(" crow_room;");
            self.line("");
            self.callee_below(&shim, &pointer);
            self.put(if function.param_count == 0 { "&crow_room" } else { "&crow_room, " });
        } else {
            self.call_below(id, &shim, &pointer);
        }
        self.commas(function.params(), |this, param| {
            let passed = this.shim_type(this.body[param].ty);
            write!(this, "({passed}){}", if this.is_struct(this.body[param].ty) { "&" } else { "" });
            this.local(param);
        });
        self.put(");");
        if gives_struct {
            self.line("return crow_room;");
        }
    }

    /// Starts to return the result of `callee`, which stands below some headers and has the type `pointer`.
    pub fn call_below(&mut self, id: FunctionId, callee: &str, pointer: &str) {
        self.line("return (");
        self.result_type(self.program[id].result);
        self.put(")");
        self.callee_below(callee, pointer);
    }

    fn callee_below(&mut self, callee: &str, pointer: &str) {
        if self.is_library() {
            write!(self, "{callee}(");
        } else {
            // Seen as `noexcept`, it lets a cancellation pass, where one that really is would end the process.
            write!(self, "reinterpret_cast<{pointer} noexcept>({callee})(");
        }
    }

    pub fn all_shim_prototypes(&self, is_static: bool) -> String {
        self.shim_prototypes(self.cpp_functions().map(|(id, ..)| id))
            + &self.use_prototypes(self.imported_functions().map(|(id, ..)| id), is_static)
    }

    pub fn shim_prototypes(&self, functions: impl Iterator<Item = FunctionId>) -> String {
        let prototype = |id| self.shim_head(id, &self.shim_name(id)) + ";\n";
        let wanted = functions.filter(|&id| matches!(self.program[id].linkage, Linkage::Cpp { .. }));
        let (text, unit) = (wanted.map(prototype).collect::<String>(), self.options.unit());
        if text.is_empty() {
            text
        } else {
            format!("\nnamespace {unit}_shims {{\n\n{text}\n}}  // namespace {unit}_shims\n")
        }
    }

    /// The user's headers, and the shims that call into them.
    pub fn shim_definitions(&mut self) -> String {
        let (mut seen, mut sites) = (FxHashSet::default(), Sites::new(self.program));
        let mut includes = String::new();
        for (id, _, header) in self.cpp_functions().filter(|&(.., header)| seen.insert(header)) {
            if let Linkage::Cpp { shared_guard: Some(guard), .. } = &self.program[id].linkage {
                includes += &format!("#undef {guard}\n");
            }
            includes += &format!("#include \"{header}\"\n");
        }
        let mut file = String::new();
        if includes.is_empty() {
            return file;
        }
        self.uses.extend(["crow_panic_bytes", "crow_fail_range"]);
        let describe = |(id, name, _): (FunctionId, _, _)| {
            let (mut line, mut site, declared) = (String::new(), String::new(), self.program[id].site);
            if let Some(position) = sites.outermost(declared) {
                line = format!("#line {} ", position.line);
                let path = self.program.sources[position.file].path.to_string_lossy();
                push_string_literal(&mut line, path.as_bytes());
            }
            push_string_literal(&mut site, sites.text(declared).unwrap_or_default().as_bytes());
            Foreign { id, name, line, site }
        };
        let functions: Vec<Foreign> = self.cpp_functions().map(describe).collect();
        let mut shims = String::new();
        let classes = self.find_classes(&functions, &mut shims);
        shims.extend(functions.iter().map(|function| function.with_probes(&self.shim(function, &classes))));
        let unit = self.options.unit();
        let holes = [("UNIT", &*unit), ("NARROW", NARROW), ("INCLUDES", &includes), ("SHIMS", &shims)];
        fill(&mut file, include_str!("../../../cpp-templates/shims.hpp"), &holes);
        file
    }

    /// Has the C++ compiler work out the class that each struct stands for, from the headers' functions that use it.
    fn find_classes(&self, functions: &[Foreign], out: &mut String) -> Classes {
        let mut classes = Classes::default();
        let mut step = |ty: Ty, helper: &str, evidence: &str| {
            let (target, depth) = self.struct_behind(ty)?;
            let taken = classes.entry(target).or_default();
            let known = if *taken == 0 { "crow_Class<>".to_owned() } else { class_step(target, *taken) };
            *taken += 1;
            let name = class_step(target, *taken);
            Some(format!("using {name} = {helper}<{known}, decltype({evidence}), {depth}>;"))
        };
        for function in functions {
            let call = function.call(&self.stand_ins(function.id, &Classes::default()));
            let text = step(self.program[function.id].result, "crow_Giving", &call);
            out.extend(text.map(|text| format!("\n{}\n{text}\n", function.line)));
        }
        for function in functions {
            let params = self.program[function.id].param_types().enumerate();
            for (index, (ty, _)) in params.filter(|&(_, (ty, _))| !self.is_struct(ty)) {
                let probe = format!("{}_takes_{index}", self.shim_name(function.id));
                if let Some(text) = step(ty, "crow_Taking", &probe) {
                    let asked = format!("crow_parameter<{index}>(crow_x, {})", function.name);
                    *out +=
                        &function.with_probes(&format!("constexpr auto {probe} = CROW_TRY({asked}); {text}"));
                }
            }
        }
        classes
    }

    /// The struct that a pointer leads to, and through how many pointers.
    fn struct_behind(&self, ty: Ty) -> Option<(Ty, u32)> {
        match self.program[ty].kind {
            TypeKind::Pointer(target) => self.struct_behind(target).map(|(found, depth)| (found, depth + 1)),
            TypeKind::Struct(..) | TypeKind::Opaque(_) => Some((ty, 0)),
            _ => None,
        }
    }

    /// The type of the argument that the header's function is offered for a `ty`.
    fn argument_type(&self, ty: Ty, classes: &Classes) -> String {
        self.common_type(ty).unwrap_or_else(|| match self.program[ty].kind {
            TypeKind::Enum(..) => format!("crow_Number<{}, true>", self.shim_type(ty)),
            TypeKind::Struct(..) => {
                format!("crow_Struct<{}, {}>", self.header_type(ty, classes), self.program[ty].size)
            }
            _ => format!("crow_Pointer<{}>", self.header_type(ty, classes)),
        })
    }

    /// Arguments for a call that is not made.
    fn stand_ins(&self, id: FunctionId, classes: &Classes) -> Vec<String> {
        let stand_in = |(ty, _)| format!("crow_some<{}>()", self.argument_type(ty, classes));
        self.program[id].param_types().map(stand_in).collect()
    }

    fn shim(&self, foreign: &Foreign, classes: &Classes) -> String {
        let (function, stand_ins) = (&self.program[foreign.id], self.stand_ins(foreign.id, classes));
        let probe = |index: usize, tried: &str| {
            let mut arguments = stand_ins.clone();
            arguments[index] = tried.to_owned();
            format!("CROW_TRY({})", foreign.call(&arguments))
        };
        // A macro may put its argument where no lambda can stand.
        let mut locals = String::new();
        let argument = |(index, (ty, _)): (usize, (Ty, _))| {
            let wrapper = self.argument_type(ty, classes);
            if self.common_type(ty).is_some() {
                const TRIED: &str = "crow_some<decltype(crow_x)>()";
                let (braced, plain) = (probe(index, &format!("{{{TRIED}}}")), probe(index, TRIED));
                let of_macro = plain.replacen("CROW_TRY", "CROW_TRY_MACRO", 1);
                locals += &format!("[[maybe_unused]] const auto crow_given_{index} = ");
                locals += &format!("crow_argument(crow_{index}, crow_at, {braced}, {plain}, {of_macro}); ");
                format!("crow_given_{index}.self()")
            } else if let TypeKind::Enum(..) = self.program[ty].kind {
                format!("({wrapper}{{crow_{index}, crow_at}})")
            } else if self.is_struct(ty) {
                format!("({wrapper}{{crow_{index}}})")
            } else {
                format!("({wrapper}{{({})crow_{index}}})", self.header_type(ty, classes))
            }
        };
        let call = foreign.call(&function.param_types().enumerate().map(argument).collect::<Vec<_>>());
        let result = match function.result {
            ty if self.is_void(ty) => format!("(void){call}"),
            ty if self.is_struct(ty) => format!("crow_store<{}>(crow_room, {call})", self.program[ty].size),
            ty => format!("crow_result<{}>({call}, crow_at)", self.header_type(ty, classes)),
        };
        let (head, site) = (self.shim_head(foreign.id, &self.shim_name(foreign.id)), &foreign.site);
        format!(
            "{head} {{ const char* const crow_at = {site}; {locals}return crow_guarded(crow_at, [&] {{ return {result}; }}); }}"
        )
    }
}

impl Foreign<'_> {
    fn call(&self, arguments: &[String]) -> String {
        format!("{}({})", self.name, arguments.join(", "))
    }

    /// One line of `code`, in which `CROW_TRY` asks what the function takes. A macro cannot be given braces, so it
    /// is asked through `CROW_TRY_MACRO`.
    fn with_probes(&self, code: &str) -> String {
        let mut text = format!("\n#ifdef {}\n", self.name.rsplit("::").next().unwrap_or_default());
        text += "#define CROW_TRY CROW_NO_PROBE\n#define CROW_TRY_MACRO CROW_PROBE\n#else\n";
        text += "#define CROW_TRY CROW_PROBE\n#define CROW_TRY_MACRO CROW_NO_PROBE\n#endif\n";
        writeln!(text, "{}\n{code}\n#undef CROW_TRY\n#undef CROW_TRY_MACRO", self.line)
            .expect("a string takes any text");
        text
    }
}

fn class_step(ty: Ty, step: usize) -> String {
    format!("crow_class_{}_{step}", ty.index())
}
