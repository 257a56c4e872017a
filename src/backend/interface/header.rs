//! The C++ that a user sees: a namespace for each module, with its types and the declarations of its functions.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::header_operators::overload_name;
use super::spelling::{Language, Spelling, doc_lines, indent};
use super::{
    Case, Documented, EnumKind, Export, Handle, Interface, Literal, Mode, Part, Shape, Slot, TypeRef,
};
use crate::backend::cpp::{push_float, push_integer, push_string_literal};
use crate::backend::identifier::{Words, legal_in_cpp};
use crate::backend::template::fill;
use crate::types::{FloatType, IntType};

pub(super) const LANGUAGE: Language = Language {
    legal,
    legal_module,
    in_tagged_enum: &["variant", "is", "get", "get_if"],
    in_map: &[],
    in_proto: &[],
    has_classes: true,
};

/// A header that needs only the standard library, and the headers of libraries whose types it uses.
pub fn header(interface: &Interface) -> String {
    let header = Header { interface, names: Spelling::new(interface, &LANGUAGE) };
    let (hide, restore) = header.macro_shields();
    let lenders =
        BTreeSet::from_iter(interface.types.iter().filter_map(|(_, it)| Some(&it.borrowed.as_ref()?.header)));
    let lenders: String = lenders.into_iter().map(|name| format!("#include \"{name}\"\n")).collect();
    let holes = [
        ("LENDERS", &*lenders),
        ("PREFIX", &*interface.prefix),
        ("FREE", &interface.free_symbol),
        ("POINTER_SIZE", &interface.pointer_size.to_string()),
        ("CALLBACKS", if interface.recall_symbol.is_some() { CALLBACKS } else { "" }),
        ("INCLUDES", &interface.includes),
        ("HIDE", &hide),
        ("CROSSING", include_str!("../../../cpp-templates/crossing.hpp")),
        ("SYMBOLS", &header.symbols()),
        ("DECLARATIONS", &header.declarations()),
        ("CONVERSIONS", &header.conversions()),
        ("DEFINITIONS", &header.definitions()),
        ("HASHES", &header.hashes()),
        ("RESTORE", &restore),
    ];
    let mut text = String::new();
    fill(&mut text, include_str!("../../../cpp-templates/interface.hpp"), &holes);
    text
}

const CALLBACKS: &str = include_str!("../../../cpp-templates/callbacks.hpp");

/// The macros of standard headers that a program might well use as names, or that are not in capitals.
static MACROS: Words = Words::new(
    "EOF NULL NAN INFINITY BUFSIZ alloca assert errno math_errhandling offsetof sa_handler \
    sa_sigaction sched_priority setjmp si_addr si_band si_fd si_int si_pid si_ptr si_status si_uid si_value sigmask \
    sigsetjmp st_atime st_ctime st_mtime stderr stdin stdout timeradd timerclear timercmp timerisset timersub \
    va_arg va_copy va_end va_start",
);

/// What the C library declares outside any namespace.
static TAKEN_GLOBALS: Words = Words::new(include_str!("../../../cpp-templates/taken-globals.txt"));

fn legal(hint: &str) -> Cow<'_, str> {
    if hint == "std" || MACROS.contains(hint) { format!("{hint}_").into() } else { legal_in_cpp(hint) }
}

fn legal_module(hint: &str) -> Cow<'_, str> {
    let text = legal(hint);
    let is_taken = text == "main" || text.ends_with("_t") || TAKEN_GLOBALS.contains(&text);
    if is_taken { format!("{text}_").into() } else { text }
}

pub fn int_name(int: IntType) -> String {
    match int {
        IntType::Isize | IntType::Isize32 => "std::ptrdiff_t".to_owned(),
        IntType::Usize | IntType::Usize32 => "std::size_t".to_owned(),
        _ => format!("std::{}int{}_t", if int.is_signed() { "" } else { "u" }, int.bits()),
    }
}

pub struct Header<'i> {
    pub interface: &'i Interface,
    pub names: Spelling,
}

impl Header<'_> {
    /// With its whole path, since a member or a parameter may have the same name.
    pub fn ty(&self, id: TypeRef) -> String {
        let crossing = &self.interface[id];
        if let Some((_, module)) = crossing.definition {
            return self.path(module, &self.names.types[id.index()]);
        }
        match &crossing.shape {
            Shape::Bool => "bool".to_owned(),
            Shape::Char => "char".to_owned(),
            Shape::Int(int) => int_name(*int),
            Shape::Float(FloatType::F32) => "float".to_owned(),
            Shape::Float(FloatType::F64) => "double".to_owned(),
            Shape::Str => "std::string".to_owned(),
            Shape::Pointer(target) => target.map_or("void".to_owned(), |target| self.ty(target)) + "*",
            Shape::Array(element, length) => format!("std::array<{}, {length}>", self.ty(*element)),
            Shape::List(element) => format!("std::vector<{}>", self.ty(*element)),
            Shape::Tuple(parts) => {
                format!(
                    "std::tuple<{}>",
                    Vec::from_iter(parts.iter().map(|part| self.ty(part.ty))).join(", ")
                )
            }
            Shape::Enum(EnumKind::Option, _, cases) => {
                format!("std::optional<{}>", self.part_type(&cases[1].parts[0]))
            }
            Shape::Enum(_, _, cases) => {
                let [value, error] = [0, 1].map(|index| self.part_type(&cases[index].parts[0]));
                format!(
                    "crow::Expected<{}, {error}>",
                    if value == "std::monostate" { "void" } else { &value }
                )
            }
            Shape::Handle(_) => format!("crow::Function<{}>", self.function_signature(id)),
            Shape::Imported(name) if name.contains('(') => format!("crow::detail::Same<{name}>"),
            Shape::Imported(name) => name.clone(),
            _ => "std::monostate".to_owned(),
        }
    }

    /// Another library may have the same name in a module of the same name.
    pub fn path(&self, module: usize, name: &str) -> String {
        format!("::{}::{}::{name}", self.names.modules[module], self.interface.namespace)
    }

    fn part_type(&self, part: &Part) -> String {
        if part.is_recursive { format!("crow::Box<{}>", self.ty(part.ty)) } else { self.ty(part.ty) }
    }

    pub fn param_type(&self, slot: &Slot) -> String {
        match self.interface[slot.ty].shape {
            _ if slot.mode == Mode::Take => self.ty(slot.ty),
            _ if slot.mode == Mode::Callback => self.lent_callback(slot.ty),
            _ if slot.is_address && self.interface.is_function(slot.ty) => {
                format!("const {}&", self.function_value(slot.ty))
            }
            Shape::List(element) if matches!(slot.mode, Mode::InPlace { .. }) => {
                format!("crow::MutableSpan<{}>", self.ty(element))
            }
            _ if slot.mode != Mode::In => format!("{}&", self.ty(slot.ty)),
            Shape::Str => "std::string_view".to_owned(),
            Shape::List(element) => format!("crow::Span<{}>", self.ty(element)),
            Shape::Enum(EnumKind::Plain, ..) => self.ty(slot.ty),
            Shape::Imported(ref name) if !name.ends_with('*') => format!("const {}&", self.ty(slot.ty)),
            Shape::Array(..) | Shape::Struct(_) | Shape::Tuple(_) | Shape::Enum(..) | Shape::Handle(_) => {
                format!("const {}&", self.ty(slot.ty))
            }
            _ => self.ty(slot.ty),
        }
    }

    pub fn result_type(&self, export: &Export) -> String {
        export.result.as_ref().map_or("void".to_owned(), |slot| self.ty(slot.ty))
    }

    /// The indices of the exports that have a name or are operators.
    pub fn public_exports(&self) -> impl Iterator<Item = usize> {
        (0..self.interface.exports.len()).filter(|&index| self.interface.exports[index].role.is_none())
    }

    /// The class that an export is a member of. Operators stand beside theirs, and a plain enum can have no members.
    pub fn class_of(&self, index: usize) -> Option<TypeRef> {
        let export = &self.interface.exports[index];
        export.owner.filter(|&ty| {
            export.overload.is_none() && export.role.is_none() && !self.interface.is_plain_enum(ty)
        })
    }

    /// Whether the first parameter is `*this`.
    pub fn has_this(&self, index: usize) -> bool {
        self.interface.exports[index].is_method && self.class_of(index).is_some()
    }

    pub fn signature(&self, index: usize, scope: &str) -> String {
        let (export, has_this) = (&self.interface.exports[index], self.has_this(index));
        let params = export.params.iter().zip(&self.names.params[index]).skip(has_this.into());
        let params: Vec<String> =
            params.map(|(slot, name)| format!("{} {name}", self.param_type(slot))).collect();
        let result = self.result_type(export);
        let qualifier = match has_this.then(|| export.params[0].mode) {
            Some(Mode::In) => " const",
            Some(Mode::Take) => " &&",
            _ => "",
        };
        let name = match export.overload {
            _ if export.role.is_some() => format!("call_{index}"),
            Some(overload) => overload_name(overload),
            None => self.names.exports[index].clone(),
        };
        format!("{result} {scope}{name}({}){qualifier}", params.join(", "))
    }

    /// The member that holds a part of a variant.
    pub fn part_name(&self, id: TypeRef, variant: usize, position: usize) -> String {
        self.names.part(id, variant, position).cloned().unwrap_or_else(|| format!("_{position}"))
    }

    /// Puts each text into the namespace of its module. The inner ones keep apart the symbols of two libraries, and of
    /// two versions of one.
    pub fn in_namespaces(&self, texts: impl IntoIterator<Item = (usize, String)>) -> String {
        let texts: Vec<(usize, String)> = texts.into_iter().collect();
        let wrap = |run: &[(usize, String)]| {
            let (module, prefix) = (&self.names.modules[run[0].0], &self.interface.prefix);
            let own = &self.interface.namespace;
            let body = run.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join("\n");
            format!(
                "namespace {module} {{\ninline namespace {own} {{ inline namespace {prefix} {{\n\n{body}\n}}}}\n}}  // namespace {module}\n\n"
            )
        };
        texts.chunk_by(|a, b| a.0 == b.0).map(wrap).collect()
    }

    fn declarations(&self) -> String {
        let modules = || self.names.contents.iter().enumerate();
        let forward = modules().map(|(module, contents)| {
            let constants = contents.constants.iter().map(|&index| self.constant(index));
            (module, constants.chain(contents.types.iter().map(|&id| self.forward(id))).collect::<String>())
        });
        let (mut order, mut placed) = (Vec::new(), vec![false; self.interface.types.len()]);
        for (id, _) in self.interface.types.iter() {
            self.place_after_contents(id, &mut placed, &mut order);
        }
        let classes = order.into_iter().filter_map(|id| self.class(id));
        let functions = self.public_exports().filter(|&index| self.class_of(index).is_none());
        let functions =
            functions.map(|index| (self.interface.exports[index].module, self.declaration(index)));
        self.in_namespaces(forward.chain(classes).chain(functions).chain(self.implied_operators()))
    }

    fn declaration(&self, index: usize) -> String {
        let is_static = self.class_of(index).is_some() && !self.has_this(index);
        let (doc, storage) =
            (doc(&self.interface.exports[index].label), if is_static { "static " } else { "" });
        let overrides = self.class_of(index).is_some_and(|class| self.interface.is_proto(class));
        format!(
            "{doc}{storage}inline {}{};\n",
            self.signature(index, ""),
            if overrides { " override" } else { "" }
        )
    }

    fn constant(&self, index: usize) -> String {
        let constant = &self.interface.constants[index];
        let (mut ty, mut value) = (self.ty(constant.ty), String::new());
        match (&constant.value, &self.interface[constant.ty].shape) {
            (Literal::Int(number), Shape::Int(int)) => push_integer(&mut value, *number, *int),
            (Literal::Int(number), _) => value = format!("{ty}({number})"),
            (Literal::Float(number), Shape::Float(float)) => push_float(&mut value, *number, *float),
            (Literal::Float(_), _) => unreachable!("a float has a float's type"),
            (Literal::Str(text), _) => {
                ty = "std::string_view".to_owned();
                push_string_literal(&mut value, text.as_bytes());
                value += &format!(", {}", text.len());
            }
        }
        format!("{}inline constexpr {ty} {}{{{value}}};\n", doc(&constant.label), self.names.constants[index])
    }

    fn forward(&self, id: TypeRef) -> String {
        let (crossing, name) = (&self.interface[id], &self.names.types[id.index()]);
        if let Some(borrowed) = &crossing.borrowed {
            return format!("using {name} = {};\n", borrowed.cpp);
        }
        let (Shape::Enum(EnumKind::Plain, tag, cases), Some((label, _))) =
            (&crossing.shape, &crossing.definition)
        else {
            let names = [name, &self.names.protos[id.index()]].into_iter().filter(|name| !name.is_empty());
            return names.map(|name| format!("struct {name};\n")).collect();
        };
        let enumerator = |(case, name): (&Case, &String)| {
            let mut text = format!("{}{name} = ", doc(&case.label));
            push_integer(&mut text, case.tag, *tag);
            text + ",\n"
        };
        let body: String = cases.iter().zip(&self.names.members[id.index()]).map(enumerator).collect();
        format!("{}enum class {name} : {} {{\n{}}};\n", doc(label), int_name(*tag), indent(&body, "  "))
    }

    fn place_after_contents(&self, id: TypeRef, placed: &mut [bool], order: &mut Vec<TypeRef>) {
        if std::mem::replace(&mut placed[id.index()], true) {
            return;
        }
        let parts: Vec<&Part> = match &self.interface[id].shape {
            Shape::Array(element, _) => return self.place_after_contents(*element, placed, order),
            Shape::Struct(parts) | Shape::Tuple(parts) => parts.iter().collect(),
            Shape::Enum(_, _, cases) => cases.iter().flat_map(|case| &case.parts).collect(),
            _ => Vec::new(),
        };
        parts
            .iter()
            .filter(|part| !part.is_recursive)
            .for_each(|part| self.place_after_contents(part.ty, placed, order));
        order.push(id);
    }

    fn class(&self, id: TypeRef) -> Option<(usize, String)> {
        let (crossing, name) = (&self.interface[id], &self.names.types[id.index()]);
        let (label, module) = crossing
            .definition
            .as_ref()
            .filter(|_| !self.interface.is_plain_enum(id) && crossing.borrowed.is_none())?;
        let members = &self.names.members[id.index()];
        let mut body: String = match &crossing.shape {
            Shape::Struct(parts) => {
                let field =
                    |(part, name): (&Part, _)| format!("{}{} {name};\n", doc(&part.label), self.ty(part.ty));
                parts.iter().zip(members).map(field).collect()
            }
            Shape::Enum(_, _, cases) => self.alternatives(id, cases),
            Shape::Handle(Handle { keep_symbol, drop_symbol, .. }) => {
                let zero = if self.interface.is_map(id) {
                    format!("{{crow::detail::zeros<{}>}}", crossing.size)
                } else {
                    String::new()
                };
                let class = if crossing.holds.resource { "Resource" } else { "Handle" };
                format!("crow::detail::{class}<{keep_symbol}, {drop_symbol}> crow_handle{zero};\n")
            }
            _ => return None,
        };
        let functions = crossing.exports.iter().filter(|&&index| self.class_of(index).is_some());
        body.extend(functions.flat_map(|&index| ["\n".to_owned(), self.declaration(index)]));
        if self.interface.is_proto(id) {
            return Some((*module, self.proto_classes(id, &doc(label), &indent(&body, "  "))));
        }
        let mut text = format!("{}struct {name} {{\n{}}};\n", doc(label), indent(&body, "  "));
        if self.interface.derives_comparison(id) {
            let ty = self.ty(id);
            text += &format!("inline bool operator==(const {ty}& a, const {ty}& b);\n");
            text += &self.inequality(id);
        }
        Some((*module, text))
    }

    fn alternatives(&self, id: TypeRef, cases: &[Case]) -> String {
        let (name, members) = (&self.names.types[id.index()], &self.names.members[id.index()]);
        let mut body = String::new();
        for (variant, (case, member)) in cases.iter().zip(members).enumerate() {
            let values = case.parts.iter().enumerate();
            let values = values
                .map(|(at, part)| format!(" {} {};", self.part_type(part), self.part_name(id, variant, at)));
            body += &format!("{}struct {member} {{{} }};\n", doc(&case.label), values.collect::<String>());
        }
        body += &format!("\nstd::variant<{}> variant;\n\n", members.join(", "));
        body.extend(members.iter().map(|member| format!("inline {name}({member} crow_value);\n")));
        body + indoc::indoc! {"
            template <class crow_Case> bool is() const { return std::holds_alternative<crow_Case>(variant); }
            template <class crow_Case> const crow_Case& get() const { return std::get<crow_Case>(variant); }
            template <class crow_Case> const crow_Case* get_if() const { return std::get_if<crow_Case>(&variant); }
        "}
    }

    /// Any name may be a macro of some header that came before. It is set aside while this one is read.
    fn macro_shields(&self) -> (String, String) {
        let names = &self.names;
        let lists = [&names.modules, &names.types, &names.protos, &names.exports, &names.constants];
        let all = lists
            .into_iter()
            .chain(&names.members)
            .chain(&names.params)
            .chain(names.parts.iter().flatten())
            .flatten();
        let risky: BTreeSet<&String> =
            all.filter(|&name| name.is_ascii() && !matches!(&**name, "" | "defined")).collect();
        let hide = risky.iter().map(|name| format!("#pragma push_macro(\"{name}\")\n#undef {name}\n"));
        (hide.collect(), risky.iter().map(|name| format!("#pragma pop_macro(\"{name}\")\n")).collect())
    }
}

/// A line that ended in a backslash would take the next one into the comment.
pub fn doc(label: &Documented) -> String {
    let comment = |line: String| {
        let end = if line.ends_with('\\') || line.ends_with("??/") { " ." } else { "" };
        format!("///{}{line}{end}\n", if line.is_empty() { "" } else { " " })
    };
    doc_lines(&label.doc).map(comment).collect()
}
