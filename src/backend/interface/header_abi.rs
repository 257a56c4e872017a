//! The half of the C++ header that a user need not read: a function that puts each type into a frame, one that gets
//! it out, and the bodies of all that was declared.

use indoc::formatdoc;

use super::header::{Header, int_name};
use super::plan::{Put, Step};
use super::spelling::indent;
use super::{Case, EnumKind, Export, Mode, Part, Shape, Slot, TypeRef};
use crate::mir::Passing;
use crate::types::IntType;

/// The host may be compiled without stack probes, so a larger frame is on the heap.
const LARGEST_ON_STACK: u64 = 1024;

impl Header<'_> {
    pub fn symbols(&self) -> String {
        let mut text = String::new();
        for (_, crossing) in self.interface.types.iter() {
            if let Shape::Handle { keep_symbol, drop_symbol, .. } = &crossing.shape {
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
            let checked = check.iter().map(|_| format!("check_{index}(value);\n")).collect::<String>();
            for (head, body) in [(put, checked + &self.put(id)), (get, self.get(id))].into_iter().chain(check)
            {
                prototypes += &format!("{head};\n");
                bodies += &format!("\n{head} {{\n{}\n}}\n", indent(&body, "  "));
            }
        }
        prototypes + &bodies
    }

    /// Whether the type crosses as it lies, or as a list of such, and has an enum in it.
    fn needs_check(&self, id: TypeRef) -> bool {
        let id = if let Shape::List(element) = self.interface[id].shape { element } else { id };
        self.interface[id].holds.plain_enum && !self.interface[id].holds.special
    }

    /// Panics unless each enum in `value` is one of its variants.
    fn check(&self, id: TypeRef) -> Option<String> {
        let crossing = Some(&self.interface[id]).filter(|_| self.needs_check(id))?;
        Some(match &crossing.shape {
            Shape::List(element) | Shape::Array(element, _) => {
                format!("for (const auto& element : value) check_{}(element);", element.index())
            }
            Shape::Struct(parts) => {
                let fields = parts.iter().zip(&self.names.members[id.index()]);
                let checks = fields.filter(|(part, _)| self.needs_check(part.ty));
                checks
                    .map(|(part, name)| format!("check_{}(value.{name});", part.ty.index()))
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            _ => {
                let (ty, name) = (self.ty(id), &self.names.types[id.index()]);
                let case = |member| format!("  case {ty}::{member}:\n");
                let cases: String = self.names.members[id.index()].iter().map(case).collect();
                format!("switch (value) {{\n{cases}    return;\n}}\nno_variant(value, \"{name}\");")
            }
        })
    }

    fn put(&self, id: TypeRef) -> String {
        let crossing = &self.interface[id];
        match self.interface.put_plan(id) {
            Put::Bytes => "store(at, value);".to_owned(),
            // A `vector<bool>` has no array of its own to lend.
            Put::Lend if matches!(crossing.shape, Shape::List(of) if matches!(self.interface[of].shape, Shape::Bool)) => {
                "std::copy(value.begin(), value.end(), arena.list(at, value.size(), 1));".to_owned()
            }
            Put::Lend => "lend(at, value.data(), value.size());".to_owned(),
            Put::Elements { element, size, is_list } => {
                let list =
                    if is_list { &format!("at = arena.list(at, value.size(), {size});\n") } else { "" };
                format!(
                    "{list}for (std::size_t i = 0; i != value.size(); ++i) put_{element}(value[i], at + i * {size}, arena);"
                )
            }
            Put::Parts(parts) => {
                let put = |(position, part)| match self.names.members[id.index()].get(position) {
                    Some(name) => put_part(part, &format!("value.{name}")),
                    None => put_part(part, &format!("std::get<{position}>(value)")),
                };
                Vec::from_iter(parts.iter().enumerate().map(put)).join("\n")
            }
            Put::Cases(kind, tag, cases) => self.put_cases(id, kind, tag, cases),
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
            let mut body = format!("store(at, {}({index}));\n", int_name(tag));
            match case.box_size {
                Some(size) => body += &format!("at = arena.boxed(at + {}, {size});\n", case.offset),
                None if case.parts.is_empty() => {}
                None => body += &format!("at += {};\n", case.offset),
            }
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
        format!("switch ({which}) {{\n{}}}\nthrow std::bad_variant_access();", indent(&arms, "  "))
    }

    fn get(&self, id: TypeRef) -> String {
        let (crossing, ty) = (&self.interface[id], self.ty(id));
        let each = |helper: &str, element: &TypeRef| {
            format!("return {helper}<{ty}>(at, {}, get_{});", self.interface[*element].size, element.index())
        };
        match &crossing.shape {
            _ if !crossing.holds.special => format!("return load<{ty}>(at);"),
            Shape::Str => "return get_text(at);".to_owned(),
            Shape::List(element) => each("get_list", element),
            Shape::Array(element, _) => each("get_array", element),
            Shape::Struct(parts) => format!("return {{{}}};", get_parts(parts, "at")),
            Shape::Tuple(parts) => format!("return {ty}{{{}}};", get_parts(parts, "at")),
            Shape::Enum(kind, tag, cases) if !cases.is_empty() => {
                let arm = |(index, case): (usize, &Case)| {
                    let start = format!("at + {}", case.offset);
                    let parts = get_parts(
                        &case.parts,
                        &if case.box_size.is_some() { format!("unbox({start})") } else { start },
                    );
                    let value = match (kind, index) {
                        (EnumKind::Option, 0) => "std::nullopt".to_owned(),
                        (EnumKind::Option, _) => format!("{ty}(std::in_place, {parts})"),
                        (EnumKind::Result, _) => format!("{ty}(std::in_place_index<{index}>, {parts})"),
                        _ => format!("{ty}::{}{{{parts}}}", self.names.members[id.index()][index]),
                    };
                    format!("  case {index}: return {value};\n")
                };
                let arms: String = cases.iter().enumerate().map(arm).collect();
                format!("switch (load<{}>(at)) {{\n{arms}}}\ndamaged();", int_name(*tag))
            }
            Shape::Handle { .. } => format!("return {{decltype({ty}::crow_handle)(at)}};"),
            _ => "return {};".to_owned(),
        }
    }

    pub fn definitions(&self) -> String {
        let types = self.interface.types.iter().filter_map(|(id, crossing)| {
            let text = self.constructors(id) + &self.equality(id).unwrap_or_default();
            Some((crossing.definition.as_ref()?.1, text)).filter(|(_, text)| !text.is_empty())
        });
        let calls = self
            .interface
            .exports
            .iter()
            .enumerate()
            .map(|(index, export)| (export.module, self.call(index)));
        self.in_namespaces(types.chain(calls))
    }

    fn constructors(&self, id: TypeRef) -> String {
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
        let mut body = String::new();
        let lent = export.params.iter().zip(&names).filter(|(slot, _)| slot.passing == Passing::Place);
        if let lent @ [_, _, ..] = &lent.map(|(_, &name)| name).collect::<Vec<_>>()[..] {
            body += &format!("crow::detail::demand_apart({});\n", lent.join(", "));
        }
        let is_large = export.frame_size > LARGEST_ON_STACK;
        body.extend(self.interface.call_plan(export).iter().map(|step| self.step(export, step, &names)));
        let scope = class.map(|class| format!("{}::", self.names.types[class.index()])).unwrap_or_default();
        let (head, size, prefix) = (self.signature(index, &scope), export.frame_size, &self.interface.prefix);
        let arena = "crow::detail::Arena crow_arena;";
        let frame = match is_large {
            true => format!("{arena}\n  char* const crow_frame = crow_arena.room({size});"),
            false => format!("alignas(8) char crow_frame[{size}];\n  {arena}"),
        };
        let body = indent(&body, "  ");
        formatdoc! {"
            {head} {{
              namespace crow_abi = crow::detail::{prefix};
            {taken_self}  {frame}
            {body}}}
        "}
    }

    /// Panics if a resource that is changed or taken is given twice, which C++ alone cannot prevent.
    fn resources_apart(&self, export: &Export, names: &[&str]) -> String {
        let resources =
            export.params.iter().zip(names).filter(|(slot, _)| self.interface[slot.ty].holds.resource);
        if resources.clone().count() < 2 || resources.clone().all(|(slot, _)| slot.mode == Mode::In) {
            return String::new();
        }
        let note = |(slot, name): (&Slot, _)| {
            format!("crow_arena.note({name}.crow_handle.get(), {});\n", slot.mode != Mode::In)
        };
        resources.filter(|(slot, _)| slot.is_address).map(note).collect::<String>()
            + "crow_arena.demand_resources_apart();\n"
    }

    fn step(&self, export: &Export, step: &Step, names: &[&str]) -> String {
        let is_large = export.frame_size > LARGEST_ON_STACK;
        let at = |slot: &Slot| format!("crow_frame + {}", slot.offset);
        let get = |slot: &Slot| format!("crow_abi::get_{}({})", slot.ty.index(), at(slot));
        match *step {
            Step::Address(position, slot) => {
                let (name, index) = (names[position], slot.ty.index());
                let check = if self.needs_check(slot.ty) {
                    &format!("crow_abi::check_{index}({name});\n")
                } else {
                    ""
                };
                format!("{check}crow::detail::store({}, &{name});\n", at(slot))
            }
            Step::HandleAddress(position, slot) => {
                format!("crow::detail::store({}, {}.crow_handle.get());\n", at(slot), names[position])
            }
            Step::Taking(is_taking) => format!("crow_arena.is_taking = {is_taking};\n"),
            Step::Put(position, slot) => {
                format!("crow_abi::put_{}({}, {}, crow_arena);\n", slot.ty.index(), names[position], at(slot))
            }
            Step::Call => {
                let (symbol, free) = (&export.symbol, &self.interface.free_symbol);
                let checks = self.resources_apart(export, names);
                format!("{checks}if (!{symbol}(crow_frame)) crow::detail::fail(crow_frame, {free});\n")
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
            Step::ReturnResult => "return crow_result;\n".to_owned(),
        }
    }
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
