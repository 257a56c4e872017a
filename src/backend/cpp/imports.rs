//! The C++ functions that use imported headers. They stand below the headers, and the program calls them through
//! prototypes that have only scalars and `void*`.

use std::fmt::Write;

use super::emitter::Emitter;
use super::files::filled;
use crate::mir::{FunctionId, Ty, TypeKind};
use crate::types::Linkage;
use crate::types::imported::standard_includes;

pub(super) const NARROW: &str = include_str!("../../../cpp-templates/narrow.hpp");

/// What both the questions about headers and the generated code of this `unit` are written with.
pub fn bridge(unit: &str) -> String {
    let parts = [
        NARROW,
        include_str!("../../../cpp-templates/bridge/types.hpp"),
        include_str!("../../../cpp-templates/bridge/uses.hpp"),
        include_str!("../../../cpp-templates/bridge/codecs.hpp"),
        include_str!("../../../cpp-templates/bridge/objects.hpp"),
        include_str!("../../../cpp-templates/bridge/callbacks.hpp"),
    ];
    let holes = [("UNIT", unit), ("PARTS", &parts.join("\n"))];
    filled(include_str!("../../../cpp-templates/bridge/frame.hpp"), &holes)
}

/// Only a program that lends what C++ may keep pays for that.
fn lending(unit: &str, uses: &str) -> String {
    let follow = if uses.contains("crow_bind_text") { " crow_FollowTexts crow_follow(crow_at);" } else { "" };
    let loans = match uses.contains("crow_Lender") {
        true => include_str!("../../../cpp-templates/bridge/lending.hpp"),
        false => "",
    };
    format!("\n{}#define CROW_FOLLOW_TEXTS{follow}\n", filled(loans, &[("UNIT", unit)]))
}

impl<'p> Emitter<'p> {
    /// Each with its module and its code.
    pub fn imported_functions(&self) -> impl Iterator<Item = (FunctionId, u32, &'p str)> + use<'p> {
        self.program.functions.iter().filter_map(|(id, function)| match &function.linkage {
            Linkage::Imported { module, code } => Some((id, *module, code.as_str())),
            _ => None,
        })
    }

    /// Unless such a function is inlined, each object's address escapes, and expression templates stay in memory.
    pub fn drops_cpp_object(&self, id: FunctionId) -> bool {
        let is_dropped =
            |(ty, _): (Ty, _)| self.program[ty].imported.is_some() && self.program[ty].dropper == Some(id);
        self.program[id].generated
            && !self.options.unoptimised
            && self.program[id].param_types().any(is_dropped)
    }

    fn untyped(&self, ty: Ty) -> String {
        match self.program[ty].kind {
            TypeKind::Pointer(_) => "void*".to_owned(),
            _ => self.shim_type(ty),
        }
    }

    fn use_head(&self, id: FunctionId, name: &str) -> String {
        let function = &self.program[id];
        let params = function
            .param_types()
            .enumerate()
            .map(|(index, (ty, _))| format!("{} crow_p{index}, ", self.untyped(ty)));
        format!("{} {name}({}const char* crow_at)", self.untyped(function.result), String::from_iter(params))
    }

    /// The body of the function by which the program calls one.
    pub fn call_use(&mut self, id: FunctionId) {
        let (function, callee) =
            (&self.program[id], format!("::{}_uses::{}", self.options.unit(), self.shim_name(id)));
        self.call_below(id, &callee, &self.use_head(id, "(*)"));
        for param in function.params() {
            write!(self, "({})", self.untyped(self.body[param].ty));
            self.local(param);
            self.put(", ");
        }
        self.put("crow_caller);");
    }

    /// They are `static` where the definitions follow in the same file, so that nothing is left of those that are inlined.
    pub fn use_prototypes(&self, functions: impl Iterator<Item = FunctionId>, is_static: bool) -> String {
        let wanted = functions.filter(|&id| matches!(self.program[id].linkage, Linkage::Imported { .. }));
        let prototype = |id| {
            format!(
                "{}{};\n",
                if is_static { "static inline " } else { "" },
                self.use_head(id, &self.shim_name(id))
            )
        };
        let (text, unit) = (String::from_iter(wanted.map(prototype)), self.options.unit());
        if text.is_empty() {
            text
        } else {
            format!("\nnamespace {unit}_uses {{\n\n{text}\n}}  // namespace {unit}_uses\n")
        }
    }

    /// The imported headers, and all that uses them.
    pub fn use_definitions(&mut self) -> String {
        let imports = &self.program.imports;
        if imports.headers.includes.is_empty() {
            return String::new();
        }
        self.uses.extend(["crow_panic_bytes", "crow_fail_range", "crow_bytes_assign", "crow_failure"]);
        let mut uses = String::new();
        for (id, module, code) in self.imported_functions() {
            let alias = code
                .contains("crow_Returned")
                .then(|| format!("  using crow_Returned = {};\n", self.untyped(self.program[id].result)));
            let definition = format!(
                "{} {{\n{}{code}}}\n",
                self.use_head(id, &self.shim_name(id)),
                alias.unwrap_or_default()
            );
            _ = write!(uses, "\n{}", imports.headers.as_seen_by(module, &definition));
        }
        let (uses, unit) = (imports.headers.aliases(&imports.origins, &uses) + &uses, self.options.unit());
        let holes = [
            ("UNIT", &*unit),
            ("STANDARD", &standard_includes(&uses)),
            ("BRIDGE", &bridge(&unit)),
            ("LENDING", &lending(&unit, &uses)),
            ("INCLUDES", &imports.headers.directives()),
            ("USES", &uses),
        ];
        filled(include_str!("../../../cpp-templates/imports.hpp"), &holes)
    }
}
