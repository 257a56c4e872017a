//! The Rust that a user sees: a module for each of Crow's, with safe types and functions.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::rust_callbacks::SHAREABLE;
use super::spelling::{Contents, Language, Spelling, doc_lines, indent};
use super::{
    Case, Documented, EnumKind, Export, Holds, Interface, Literal, Mode, Part, RustOptions, Shape, Slot,
    TypeRef,
};
use crate::backend::identifier::{Words, portable};
use crate::backend::template::fill;
use crate::types::{FloatType, IntType};

pub(super) const LANGUAGE: Language = Language {
    legal,
    legal_module: legal,
    in_tagged_enum: &[],
    in_map: &["new", "iter"],
    in_proto: &["new"],
    has_classes: false,
};

/// Bindings to be `include!`d.
pub fn rust(interface: &Interface) -> String {
    rust_with(interface, &RustOptions::default())
}

pub fn rust_with(interface: &Interface, options: &RustOptions) -> String {
    let interface = &interface.beyond_cpp();
    let bindings = Bindings {
        interface,
        options,
        names: Spelling::new(interface, &LANGUAGE),
        errors: interface.errors(),
    };
    let mut callbacks = String::new();
    if let Some(recall) = &interface.recall_symbol {
        fill(&mut callbacks, include_str!("../../../cpp-templates/callbacks.rs.in"), &[("RECALL", recall)]);
    }
    let modules = bindings.names.modules.iter().zip(&bindings.names.contents).enumerate().map(
        |(index, (name, contents))| {
            let items = indent(&bindings.module(index, contents), "    ");
            format!(
                "/// What the Crow module of this name exports.\n{ALLOWED}\npub mod {name} {{\n{items}}}\n\n"
            )
        },
    );
    // Naming a crate also has it linked.
    let reexport = |(path, name): &(String, String)| {
        format!("#[doc(hidden)]\n{ALLOWED}\npub mod {name} {{\n    pub use {path}::*;\n}}\n\n")
    };
    let modules = modules.chain(interface.reexports.iter().map(reexport));
    let mut text = String::new();
    let holes = [
        ("MODULES", &*modules.collect::<String>()),
        ("ALLOWED", ALLOWED),
        ("PREFIX", &interface.prefix),
        ("FREE", &interface.free_symbol),
        ("POINTER_SIZE", &interface.pointer_size.to_string()),
        ("CALLBACKS", &indent(&callbacks, "    ")),
        ("ABI", &indent(&(bindings.test_runner() + &bindings.abi()), "    ")),
    ];
    fill(&mut text, include_str!("../../../cpp-templates/bindings.rs.in"), &holes);
    text
}

/// Crow's names and signatures need not suit Rust's taste, and the user cannot change this file.
const ALLOWED: &str = "#[allow(nonstandard_style, unused, unsafe_code, unreachable_pub, missing_docs)]\n\
    #[allow(rustdoc::all, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]";

pub const TEXTS: &str = "[impl ::std::convert::AsRef<str>]";

static KEYWORDS: Words = Words::new(
    "abstract as async await become box break const continue do dyn else enum extern false final fn \
    for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try \
    type typeof unsafe unsized use virtual where while yield",
);

/// What cannot be a raw identifier, and what signatures name without a path.
static TAKEN: Words =
    Words::new("_ crate self Self super bool str i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64");

pub fn legal(hint: &str) -> Cow<'_, str> {
    let text = portable(hint);
    if KEYWORDS.contains(&text) {
        format!("r#{text}").into()
    } else if TAKEN.contains(&text) {
        format!("{text}_").into()
    } else {
        text
    }
}

pub fn int_name(int: IntType) -> &'static str {
    match int {
        IntType::I32 => "i32",
        IntType::U32 => "u32",
        _ => int.name(),
    }
}

pub struct Bindings<'i> {
    pub interface: &'i Interface,
    pub options: &'i RustOptions,
    pub names: Spelling,
    pub errors: FxHashSet<TypeRef>,
}

impl Bindings<'_> {
    pub fn ty(&self, id: TypeRef) -> String {
        let crossing = &self.interface[id];
        if let Some((_, module)) = crossing.definition {
            return format!("super::{}::{}", self.names.modules[module], self.names.types[id.index()]);
        }
        match &crossing.shape {
            Shape::Bool => "bool".to_owned(),
            Shape::Char => "u8".to_owned(),
            Shape::Int(int) => int_name(*int).to_owned(),
            Shape::Float(FloatType::F32) => "f32".to_owned(),
            Shape::Float(FloatType::F64) => "f64".to_owned(),
            Shape::Str => "::std::string::String".to_owned(),
            Shape::Pointer(None) => "*mut ::std::ffi::c_void".to_owned(),
            Shape::Pointer(Some(target)) => format!("*mut {}", self.ty(*target)),
            Shape::Array(element, length) => format!("[{}; {length}]", self.ty(*element)),
            Shape::List(element) => format!("::std::vec::Vec<{}>", self.ty(*element)),
            Shape::Tuple(parts) => format!("({})", self.part_types(parts)),
            Shape::Enum(kind, _, cases) => {
                let name = if *kind == EnumKind::Option { "option::Option" } else { "result::Result" };
                format!("::std::{name}<{}>", self.part_types(cases.iter().flat_map(|case| &case.parts)))
            }
            Shape::Handle(_) => {
                format!("::std::sync::Arc<dyn {} + {SHAREABLE}>", self.function_bound(id, "Fn"))
            }
            _ => "()".to_owned(),
        }
    }

    fn part_types<'p>(&self, parts: impl IntoIterator<Item = &'p Part>) -> String {
        let spell = |part: &Part| match part.is_recursive {
            true => format!("::std::boxed::Box<{}>", self.ty(part.ty)),
            false => self.ty(part.ty),
        };
        parts.into_iter().map(spell).collect::<Vec<_>>().join(", ")
    }

    /// What a reference to a value of the type leads to, with strings and lists as slices.
    pub fn viewed(&self, id: TypeRef) -> String {
        match self.interface[id].shape {
            Shape::Str => "str".to_owned(),
            Shape::List(element) => format!("[{}]", self.ty(element)),
            _ => self.ty(id),
        }
    }

    pub fn is_copy(&self, id: TypeRef) -> bool {
        let holds = self.interface[id].holds;
        !holds.storage && !holds.handle
    }

    /// The content of an `Option` parameter that is taken as an `Option` of a reference.
    pub fn optional_view(&self, slot: &Slot) -> Option<TypeRef> {
        let Shape::Enum(EnumKind::Option, _, cases) = &self.interface[slot.ty].shape else { return None };
        let content = cases.iter().flat_map(|case| &case.parts).next()?;
        (slot.mode == Mode::In && !self.is_copy(slot.ty)).then_some(content.ty)
    }

    pub fn param_type(&self, slot: &Slot) -> String {
        match (slot.mode, self.optional_view(slot)) {
            (_, Some(content)) => format!("::std::option::Option<&{}>", self.viewed(content)),
            (Mode::Take, _) => self.ty(slot.ty),
            (Mode::Callback, _) => self.lent_callback(slot.ty),
            (Mode::InPlace { .. }, _) => format!("&mut {}", self.viewed(slot.ty)),
            (Mode::In, _) if slot.is_address && self.interface.is_function(slot.ty) => {
                "&FunctionValue".to_owned()
            }
            (Mode::In, _) if self.is_copy(slot.ty) => self.ty(slot.ty),
            (Mode::In, _) => format!("&{}", self.viewed(slot.ty)),
            _ => format!("&mut {}", self.ty(slot.ty)),
        }
    }

    /// Whether the type is `[str]`, for which a function takes any slice of texts.
    pub fn is_texts(&self, id: TypeRef) -> bool {
        matches!(self.interface[id].shape, Shape::List(element) if matches!(self.interface[element].shape, Shape::Str))
    }

    /// The type of a parameter, where it may be generic.
    pub fn open_param_type(&self, slot: &Slot) -> String {
        if slot.mode == Mode::In && self.is_texts(slot.ty) {
            format!("&{TEXTS}")
        } else {
            self.param_type(slot)
        }
    }

    pub fn result_type(&self, result: Option<&Slot>) -> String {
        result.map(|slot| format!(" -> {}", self.ty(slot.ty))).unwrap_or_default()
    }

    fn module(&self, index: usize, contents: &Contents) -> String {
        let constants = contents.constants.iter().map(|&index| self.constant(index));
        let types = contents.types.iter().map(|&id| match &self.interface[id].borrowed {
            Some(borrowed) => format!("pub use {} as {};\n", borrowed.rust, self.names.types[id.index()]),
            None => self.definition(id) + &self.methods(id) + &self.operators(id) + &self.habits(id),
        });
        let functions = contents.functions.iter().map(|&index| self.function(index));
        constants.chain(types).chain(functions).chain(self.tests(index)).collect::<Vec<_>>().join("\n")
    }

    fn constant(&self, index: usize) -> String {
        let constant = &self.interface.constants[index];
        let ty = self.ty(constant.ty);
        let (ty, value) = match constant.value {
            Literal::Int(value) if ty == "bool" => (&*ty, (value != 0).to_string()),
            Literal::Int(value) => (&*ty, value.to_string()),
            Literal::Float(value) if value.is_finite() => (&*ty, format!("{value:?}")),
            Literal::Float(value) => {
                (&*ty, format!("{:?} / 0.0", if value.is_nan() { 0.0 } else { value.signum() }))
            }
            Literal::Str(ref text) => ("&str", format!("{text:?}")),
        };
        format!("{}pub const {}: {ty} = {value};\n", doc(&constant.label), self.names.constants[index])
    }

    fn definition(&self, id: TypeRef) -> String {
        let (crossing, name) = (&self.interface[id], &self.names.types[id.index()]);
        let members = &self.names.members[id.index()];
        let (layout, keyword, body): (_, _, String) = match &crossing.shape {
            Shape::Struct(parts) => {
                let field = |(part, name): (&Part, _)| {
                    format!("{}pub {name}: {},\n", doc(&part.label), self.ty(part.ty))
                };
                (
                    (!crossing.holds.special).then_some("C"),
                    "struct",
                    parts.iter().zip(members).map(field).collect(),
                )
            }
            Shape::Enum(kind, tag, cases) => {
                let field = |(part, name): (&Part, &String)| format!("{name}: {}", self.part_types([part]));
                let variant = |((case, name), names): ((&Case, _), &Vec<String>)| match &case.parts[..] {
                    _ if *kind == EnumKind::Plain => format!("{}{name} = {},\n", doc(&case.label), case.tag),
                    [] => format!("{}{name},\n", doc(&case.label)),
                    parts if !names.is_empty() => {
                        let fields = Vec::from_iter(parts.iter().zip(names).map(field)).join(", ");
                        format!("{}{name} {{ {fields} }},\n", doc(&case.label))
                    }
                    parts => format!("{}{name}({}),\n", doc(&case.label), self.part_types(parts)),
                };
                (
                    (!crossing.holds.special).then(|| int_name(*tag)),
                    "enum",
                    cases.iter().zip(members).zip(&self.names.parts[id.index()]).map(variant).collect(),
                )
            }
            _ => {
                let kind = match crossing.holds {
                    Holds { hidden_pointer: true, .. } => "ResourceWithPointer",
                    Holds { resource: true, .. } => "Resource",
                    _ => "Value",
                };
                let abi = format!("super::{}", self.interface.prefix);
                (
                    Some("C"),
                    "struct",
                    format!("pub(super) crow_handle: {abi}::Handle<Self, {abi}::{kind}>,\n"),
                )
            }
        };
        let doc = crossing.definition.as_ref().map(|(label, _)| doc(label)).unwrap_or_default();
        let layout = layout.map(|layout| format!("#[repr({layout})]\n")).unwrap_or_default();
        let (attributes, body) = (self.attributes(id), indent(&body, "    "));
        let definition = format!("{layout}{attributes}pub {keyword} {name} {{\n{body}}}\n");
        if !self.interface.is_proto(id) {
            return doc + &definition;
        }
        let proto = &self.names.protos[id.index()];
        format!("/// Any [`{proto}`] that Crow can keep.\n{definition}{}", self.proto_trait(id, &doc))
    }

    fn methods(&self, id: TypeRef) -> String {
        let named = self.names.methods[id.index()].iter().filter(|&&index| !self.is_trait_method(index));
        let mut methods: Vec<String> = named.map(|&index| self.function(index)).collect();
        if self.interface.is_map(id) {
            let new =
                "/// An empty map.\npub fn new() -> Self {\n    ::std::default::Default::default()\n}\n";
            methods.insert(0, new.to_owned());
        }
        match methods.join("\n") {
            none if none.is_empty() => none,
            methods => {
                format!("\nimpl {} {{\n{}}}\n", self.names.types[id.index()], indent(&methods, "    "))
            }
        }
    }

    pub fn is_unsafe(&self, export: &Export) -> bool {
        export.params.iter().chain(&export.result).any(|slot| self.interface[slot.ty].holds.pointer)
    }

    pub fn param_names(&self, index: usize) -> Vec<String> {
        let is_pattern = |name: &str| ["None", "Some", "Ok", "Err"].contains(&name);
        let rename = |name: &String| if is_pattern(name) { format!("crow_{name}") } else { name.clone() };
        self.names.params[index].iter().map(rename).collect()
    }

    /// A parameter as the user sees it, and what is passed on for it.
    fn param(&self, slot: &Slot, name: &str) -> (String, String) {
        let (id, kept) = (slot.ty, format!("{SHAREABLE} + 'static"));
        let (ty, argument) = match slot.mode {
            Mode::Callback if self.interface.is_function(id) => {
                return (
                    format!("mut {name}: impl {}", self.function_bound(id, "FnMut")),
                    format!("&mut {name}"),
                );
            }
            Mode::In if self.interface.is_function(id) => (
                format!("impl {} + {kept}", self.function_bound(id, "Fn")),
                format!("&(::std::sync::Arc::new({name}) as {})", self.ty(id)),
            ),
            Mode::In if self.interface.is_proto(id) => {
                (format!("impl {} + {kept}", self.proto_path(id)), format!("&{}::new({name})", self.ty(id)))
            }
            _ => (self.open_param_type(slot), name.to_owned()),
        };
        (format!("{name}: {ty}"), argument)
    }

    fn receiver(&self, slot: &Slot) -> (String, String) {
        let (param, argument) = match slot.mode {
            Mode::In => ("&self", if self.is_copy(slot.ty) { "*self" } else { "self" }),
            Mode::Take => ("self", "self"),
            _ => ("&mut self", "self"),
        };
        (param.to_owned(), argument.to_owned())
    }

    fn function(&self, index: usize) -> String {
        let (export, names) = (&self.interface.exports[index], self.param_names(index));
        let param = |(position, slot)| match position {
            0 if export.is_method => self.receiver(slot),
            _ => self.param(slot, &names[position]),
        };
        let (params, arguments): (Vec<_>, Vec<_>) = export.params.iter().enumerate().map(param).unzip();
        let mut doc = doc(&export.label);
        let is_unsafe = self.is_unsafe(export);
        if is_unsafe {
            doc += "///\n/// # Safety\n///\n/// Each pointer must be valid for all that the Crow function does with it.\n";
        }
        let (name, safety) = (&self.names.exports[index], if is_unsafe { "unsafe " } else { "" });
        let (params, mut result) = (params.join(", "), self.result_type(export.result.as_ref()));
        let mut call = self.call_of(index, &arguments.join(", "));
        // An `Arc` can be called, but is no `Fn` itself.
        if let Some(Slot { ty, .. }) =
            export.result.as_ref().filter(|slot| self.interface.is_function(slot.ty))
        {
            result = format!(
                " -> impl {} + ::std::clone::Clone + {SHAREABLE} + 'static",
                self.function_bound(*ty, "Fn")
            );
            call = format!("let crow_result = {call};\n    {}", self.forwarder(*ty, "crow_result", ""));
        }
        indoc::formatdoc! {"
            {doc}#[inline]
            #[track_caller]
            pub {safety}fn {name}({params}){result} {{
                {call}
            }}
        "}
    }
}

/// Code in a comment is Crow. So from where a block of it may start, the comment is hidden while rustdoc looks for tests.
pub fn doc(label: &Documented) -> String {
    let mut may_be_code = false;
    let convert = |line: String| {
        may_be_code |= ["```", "~~~", "    "].iter().any(|start| line.contains(start));
        match may_be_code {
            true => format!("#[cfg_attr(not(doctest), doc = {:?})]\n", format!(" {line}")),
            false => format!("///{}{line}\n", if line.is_empty() { "" } else { " " }),
        }
    };
    doc_lines(&label.doc).map(convert).collect()
}
