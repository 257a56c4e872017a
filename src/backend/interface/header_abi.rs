//! The half of the C++ header that a user need not read: a function that puts each type into a frame, one that gets
//! it out, and the bodies of all that was declared.

use indoc::formatdoc;

use super::header::{Header, int_name};
use super::plan::{Check, Elements, Get, Put, Step};
use super::spelling::indent;
use super::{Case, EnumKind, Export, Handle, Mode, Part, Role, Shape, Slot, TypeRef};
use crate::backend::cpp::push_integer;
use crate::types::IntType;

/// The host may be compiled without stack probes, so a larger frame is on the heap.
const LARGEST_ON_STACK: u64 = 1024;

impl Header<'_> {
    pub fn symbols(&self) -> String {
        let recall = self.interface.recall_symbol.iter();
        let mut text: String =
            recall.map(|symbol| format!("void {symbol}(void* handle) noexcept;\n")).collect();
        for (id, crossing) in self.interface.types.iter() {
            if let Some(callable) = self.interface.callable(id) {
                let params = "void* object, crow::detail::Serve serve, void (*release)(void*)";
                text += &format!("void* {}({params}) noexcept;\n", callable.wrap_symbol);
            }
            if let Shape::Handle(Handle { keep_symbol, drop_symbol, .. }) = &crossing.shape {
                text += &format!("void* {keep_symbol}(const void* value) noexcept;\n");
                text += &format!("bool {drop_symbol}(void* value, char* failure);\n");
            }
        }
        for export in &self.interface.exports {
            text += &format!("bool {}(char* frame);\n", export.symbol);
            text.extend(
                export.release_symbol.iter().map(|symbol| format!("void {symbol}(char* frame) noexcept;\n")),
            );
        }
        text
    }

    pub fn conversions(&self) -> String {
        let (mut prototypes, mut bodies) = (String::new(), String::new());
        for (id, crossing) in self.interface.types.iter() {
            let (index, ty) = (id.index(), self.ty(id));
            let viewed = match crossing.shape {
                Shape::Str => "std::string_view".to_owned(),
                Shape::List(element) => format!("const Span<{}>&", self.ty(element)),
                _ => format!("{ty} const&"),
            };
            let unused = "[[maybe_unused]]";
            let put =
                format!("inline void put_{index}({unused} {viewed} value, char* at, {unused} Arena& arena)");
            let get = format!("inline {ty} get_{index}({unused} const char* at)");
            let check =
                self.check(id).map(|body| (format!("inline void check_{index}({viewed} value)"), body));
            let serve = self.interface.callable(id).map(|_| self.serve(id));
            // A function could not be declared for a class that is abstract.
            let is_object = self.interface.is_cpp_object(id);
            prototypes.extend(is_object.then(|| format!("inline constexpr GetObject<{ty}> get_{index};\n")));
            let get = (!is_object).then(|| (get, self.get(id)));
            let put = (put, self.checked(id, "", "value") + &self.put(id));
            for (head, body) in [put].into_iter().chain(get).chain(check).chain(serve) {
                prototypes += &format!("{head};\n");
                bodies += &format!("\n{head} {{\n{}\n}}\n", indent(&body, "  "));
            }
            for index in
                [Role::Call, Role::Assign].into_iter().filter_map(|role| self.interface.helper(id, role))
            {
                prototypes += &format!("inline {};\n", self.signature(index, ""));
                bodies += &format!("\n{}", self.call(index));
            }
        }
        prototypes + &bodies
    }

    /// The statement that checks a value, if it needs one.
    pub fn checked(&self, id: TypeRef, scope: &str, value: &str) -> String {
        if self.interface.needs_check(id) {
            format!("{scope}check_{}({value});\n", id.index())
        } else {
            String::new()
        }
    }

    /// Panics unless each enum in `value` is one of its variants.
    fn check(&self, id: TypeRef) -> Option<String> {
        let (ty, name, members) =
            (self.ty(id), &self.names.types[id.index()], &self.names.members[id.index()]);
        Some(match self.interface.check_plan(id)? {
            Check::Elements(element) => {
                format!("for (const auto& element : value) check_{}(element);", element.index())
            }
            Check::Parts(parts) => {
                let check =
                    |(at, part): (usize, &Part)| format!("check_{}(value.{});", part.ty.index(), members[at]);
                Vec::from_iter(parts.into_iter().map(check)).join("\n")
            }
            Check::Variant => {
                let cases: String =
                    members.iter().map(|member| format!("  case {ty}::{member}:\n")).collect();
                format!("switch (value) {{\n{cases}    return;\n}}\nno_variant(value, \"{name}\");")
            }
        })
    }

    fn put(&self, id: TypeRef) -> String {
        let crossing = &self.interface[id];
        match self.interface.put_plan(id) {
            _ if self.interface.is_cpp_object(id) => "arena.object(at, value);".to_owned(),
            Put::Bytes => "store(at, value);".to_owned(),
            // A `vector<bool>` has no array of its own to lend.
            Put::Lend if matches!(crossing.shape, Shape::List(of) if matches!(self.interface[of].shape, Shape::Bool)) => {
                "std::copy(value.begin(), value.end(), arena.list(at, value.size(), 1));".to_owned()
            }
            Put::Lend => "lend(at, value.data(), value.size());".to_owned(),
            Put::List(elements) => {
                format!("at = arena.list(at, value.size(), {});\n{}", elements.stride, put_each(elements))
            }
            Put::Array(elements) => put_each(elements),
            Put::Parts(parts) => {
                let put = |(position, part)| match self.names.members[id.index()].get(position) {
                    Some(name) => put_part(part, &format!("value.{name}")),
                    None => put_part(part, &format!("std::get<{position}>(value)")),
                };
                Vec::from_iter(parts.iter().enumerate().map(put)).join("\n")
            }
            Put::Cases(kind, tag, cases) => self.put_cases(id, kind, tag, cases),
            Put::Handle if self.interface.is_function(id) => self.put_function(id),
            Put::Handle => format!("std::memcpy(at, value.crow_handle.get(), {});", crossing.size),
            Put::Resource => format!("arena.resource(at, value.crow_handle.get(), {});", crossing.size),
            Put::Nothing => "*at = 0;".to_owned(),
        }
    }

    fn put_cases(&self, id: TypeRef, kind: EnumKind, tag: IntType, cases: &[Case]) -> String {
        let which = match kind {
            EnumKind::Option => "value ? 1 : 0",
            EnumKind::Result => "value ? 0 : 1",
            _ => "value.variant.index()",
        };
        let arm = |(index, case): (usize, &Case)| {
            let mut body = format!("store(at, {}({}));\n", int_name(tag), case.tag);
            body.extend(
                case.boxed.map(|it| format!("at = arena.boxed(at + {}, {});\n", it.offset, it.content_size)),
            );
            for (position, part) in case.parts.iter().enumerate() {
                let value = match kind {
                    EnumKind::Result if index == 1 => "value.error()".to_owned(),
                    EnumKind::Option | EnumKind::Result => "*value".to_owned(),
                    _ => format!("std::get<{index}>(value.variant).{}", self.part_name(id, index, position)),
                };
                body += &(put_part(part, &value) + "\n");
            }
            format!("case {index}:\n{}  return;\n", indent(&body, "  "))
        };
        let arms: String = cases.iter().enumerate().map(arm).collect();
        format!(
            "switch ({which}) {{\n{}}}\ncrow::detail::raise(std::bad_variant_access());",
            indent(&arms, "  ")
        )
    }

    fn get(&self, id: TypeRef) -> String {
        let ty = self.ty(id);
        let each = |helper: &str, elements: Elements| {
            format!("return {helper}<{ty}>(at, {}, get_{});", elements.stride, elements.ty.index())
        };
        match self.interface.get_plan(id) {
            Get::Bytes => format!("return load<{ty}>(at);"),
            Get::Text => "return get_text(at);".to_owned(),
            Get::List(elements) => each("get_list", elements),
            Get::Array(elements) => each("get_array", elements),
            Get::Parts(parts) => format!("return {ty}{{{}}};", get_parts(parts, "at")),
            Get::Cases(kind, tag, cases) => {
                let arm = |(index, case): (usize, &Case)| {
                    let start = case.boxed.map_or("at".to_owned(), |it| format!("unbox(at + {})", it.offset));
                    let parts = get_parts(&case.parts, &start);
                    let member = || format!("{ty}::{}", self.names.members[id.index()][index]);
                    let value = match (kind, index) {
                        (EnumKind::Option, 0) => "std::nullopt".to_owned(),
                        (EnumKind::Option, _) => format!("{ty}(std::in_place, {parts})"),
                        (EnumKind::Result, _) => format!("{ty}(std::in_place_index<{index}>, {parts})"),
                        (EnumKind::Plain, _) => member(),
                        (EnumKind::Tagged, _) => format!("{}{{{parts}}}", member()),
                    };
                    let mut label = "  case ".to_owned();
                    push_integer(&mut label, case.tag, tag);
                    format!("{label}: return {value};\n")
                };
                let arms: String = cases.iter().enumerate().map(arm).collect();
                format!("switch (load<{}>(at)) {{\n{arms}  default: damaged();\n}}", int_name(tag))
            }
            Get::Handle(_) if self.interface.is_function(id) => {
                format!("return get_function(at, call_{});", self.interface.methods(id)[0])
            }
            Get::Handle(_) => format!("return {{decltype({ty}::crow_handle)(at)}};"),
            Get::Nothing => "return {};".to_owned(),
        }
    }

    pub fn definitions(&self) -> String {
        let types = self.interface.types.iter().filter_map(|(id, crossing)| {
            let text = self.constructors(id) + &self.equality(id).unwrap_or_default();
            Some((crossing.definition.as_ref()?.1, text))
                .filter(|(_, text)| !text.is_empty() && crossing.borrowed.is_none())
        });
        let calls =
            self.public_exports().map(|index| (self.interface.exports[index].module, self.call(index)));
        self.in_namespaces(types.chain(calls))
    }

    fn constructors(&self, id: TypeRef) -> String {
        if self.interface.is_proto(id) {
            return self.proto_keeper(id);
        }
        let Shape::Enum(EnumKind::Tagged, ..) = self.interface[id].shape else { return String::new() };
        let name = &self.names.types[id.index()];
        let define = |member| {
            format!("inline {name}::{name}({member} crow_value) : variant(std::move(crow_value)) {{}}\n")
        };
        self.names.members[id.index()].iter().map(define).collect()
    }

    fn call(&self, index: usize) -> String {
        let (export, class) = (&self.interface.exports[index], self.class_of(index));
        let mut names: Vec<&str> = self.names.params[index].iter().map(String::as_str).collect();
        // What the arena gives back at its end must still have somewhere to go.
        let mut taken_self = String::new();
        if self.has_this(index) && export.params[0].mode == Mode::Take {
            (names[0], taken_self) = ("crow_self", "  auto crow_self = std::move(*this);\n".to_owned());
        } else if self.has_this(index) {
            names[0] = "(*this)";
        }
        let is_large = export.frame_size > LARGEST_ON_STACK;
        let body: String =
            self.interface.call_plan(export).iter().map(|step| self.step(export, step, &names)).collect();
        let scope = class.map(|class| format!("{}::", self.names.types[class.index()])).unwrap_or_default();
        let (head, size, prefix) = (self.signature(index, &scope), export.frame_size, &self.interface.prefix);
        let arena = "crow::detail::Arena crow_arena;";
        let frame = match is_large {
            true => format!("{arena}\n  char* const crow_frame = crow_arena.room({size});"),
            false => format!("alignas(8) char crow_frame[{size}];\n  {arena}"),
        };
        let body = indent(&body, "  ");
        formatdoc! {"
            inline {head} {{
              namespace crow_abi = crow::detail::{prefix};
            {taken_self}  {frame}
            {body}}}
        "}
    }

    fn step(&self, export: &Export, step: &Step, names: &[&str]) -> String {
        let is_large = export.frame_size > LARGEST_ON_STACK;
        let at = |slot: &Slot| format!("crow_frame + {}", slot.offset);
        let get = |slot: &Slot| format!("crow_abi::get_{}({})", slot.ty.index(), at(slot));
        match *step {
            Step::DemandApart(ref places) => {
                let places = Vec::from_iter(places.iter().map(|&position| names[position]));
                format!("crow::detail::demand_apart({});\n", places.join(", "))
            }
            Step::DemandResourcesApart(ref handles) => {
                let note = |&(position, slot): &(usize, &Slot)| {
                    format!(
                        "crow_arena.note({}.crow_handle.get(), {});\n",
                        names[position],
                        slot.mode != Mode::In
                    )
                };
                handles.iter().map(note).collect::<String>() + "crow_arena.demand_resources_apart();\n"
            }
            Step::Address(position, slot) if self.interface.is_cpp_object(slot.ty) => {
                format!("crow::detail::store({}, crow_arena.view({}));\n", at(slot), names[position])
            }
            Step::Address(position, slot) => {
                let check = self.checked(slot.ty, "crow_abi::", names[position]);
                format!("{check}crow::detail::store({}, std::addressof({}));\n", at(slot), names[position])
            }
            Step::LendElements(position, slot) => {
                let (name, at) = (names[position], at(slot));
                let check = self.checked(slot.ty, "crow_abi::", name);
                format!("{check}crow::detail::lend({at}, {name}.data(), {name}.size());\n")
            }
            Step::LendCallback(position, slot) => self.lend_callback(position, slot, names[position]),
            Step::Withhold(position) => {
                format!(
                    "const crow::detail::Withheld crow_withheld_{position}({}.crow_handle);\n",
                    names[position]
                )
            }
            Step::HandleAddress(position, slot) => {
                format!("crow::detail::store({}, {}.crow_handle.get());\n", at(slot), names[position])
            }
            Step::Taking(is_taking) => format!("crow_arena.is_taking = {is_taking};\n"),
            Step::Put(position, slot) => {
                format!("crow_abi::put_{}({}, {}, crow_arena);\n", slot.ty.index(), names[position], at(slot))
            }
            Step::Call => {
                let symbol = &export.symbol;
                format!(
                    "if (!{symbol}(crow_frame)) crow::detail::fail(crow_frame, crow_abi::free_message);\n"
                )
            }
            Step::Guard(symbol) => {
                format!("const crow::detail::Outputs crow_outputs{{crow_frame, {symbol}}};\n")
            }
            Step::ReadChanged(position, slot) if is_large => {
                let (ty, value) = (self.ty(slot.ty), get(slot));
                format!("const std::unique_ptr<{ty}> crow_changed_{position}(new auto({value}));\n")
            }
            Step::ReadChanged(position, slot) => format!("auto crow_changed_{position} = {};\n", get(slot)),
            Step::ReadResult(slot) => format!("auto crow_result = {};\n", get(slot)),
            Step::Release => String::new(),
            Step::AssignChanged(position) => {
                let star = if is_large { "*" } else { "" };
                format!("{} = std::move({star}crow_changed_{position});\n", names[position])
            }
            Step::ReturnResult if export.result.iter().any(|slot| self.interface.is_cpp_object(slot.ty)) => {
                "return crow::detail::moved(crow_result);\n".to_owned()
            }
            Step::ReturnResult => "return crow_result;\n".to_owned(),
        }
    }
}

fn put_each(Elements { ty, stride }: Elements) -> String {
    format!(
        "for (std::size_t i = 0; i != value.size(); ++i) put_{}(value[i], at + i * {stride}, arena);",
        ty.index()
    )
}

fn put_part(part: &Part, value: &str) -> String {
    format!(
        "put_{}({}{value}, at + {}, arena);",
        part.ty.index(),
        if part.is_recursive { "*" } else { "" },
        part.offset
    )
}

fn get_parts(parts: &[Part], start: &str) -> String {
    parts
        .iter()
        .map(|part| format!("get_{}({start} + {})", part.ty.index(), part.offset))
        .collect::<Vec<_>>()
        .join(", ")
}
