//! The private half of the Rust bindings: a function that puts each type into a frame, one that gets it out, and
//! one that makes each call.

use indoc::formatdoc;

use super::plan::{Elements, Get, Put, Step};
use super::rust::{Bindings, TEXTS, int_name};
use super::spelling::indent;
use super::{Boxed, Case, EnumKind, Export, Handle, Part, Shape, Slot, TypeRef};
use crate::types::IntType;

impl Bindings<'_> {
    pub fn abi(&self) -> String {
        let types = self.interface.types.iter().map(|(id, _)| self.conversions(id));
        let calls = self.interface.exports.iter().enumerate().map(|(index, export)| self.call(index, export));
        types.chain(calls).flat_map(|text| ["\n".to_owned(), text]).collect()
    }

    fn conversions(&self, id: TypeRef) -> String {
        let (index, ty) = (id.index(), self.ty(id));
        let viewed = if self.is_texts(id) { TEXTS.to_owned() } else { self.viewed(id) };
        let [put, get] = [self.put(id), self.get(id)].map(|body| indent(&body, "        "));
        let traits = self.handle_traits(id) + &self.serve(id);
        formatdoc! {"
            #[inline]
            unsafe fn put_{index}(value: &{viewed}, at: *mut u8, arena: &mut Arena) {{
                unsafe {{
            {put}
                }}
            }}

            #[inline]
            #[track_caller]
            unsafe fn get_{index}(at: *const u8) -> {ty} {{
                unsafe {{
            {get}
                }}
            }}
            {traits}"}
    }

    /// The value that a `Handle` stands for.
    pub fn wrapped(&self, id: TypeRef, handle: &str) -> String {
        match (&self.interface[id].borrowed, self.ty(id)) {
            (Some(_), ty) => format!("::std::mem::transmute::<Handle<{ty}, Value>, {ty}>({handle})"),
            (None, ty) => format!("{ty} {{ crow_handle: {handle} }}"),
        }
    }

    pub fn handle_address(&self, id: TypeRef, value: &str) -> String {
        match self.interface[id].borrowed {
            Some(_) => format!("address::<{}>(&{value})", self.ty(id)),
            None => format!("{value}.crow_handle.value"),
        }
    }

    fn handle_traits(&self, id: TypeRef) -> String {
        let Some(Handle { keep_symbol, drop_symbol, .. }) = self.interface.handle(id) else {
            return String::new();
        };
        let (index, ty, words) = (id.index(), self.ty(id), self.interface[id].size.div_ceil(8));
        let mut text = formatdoc! {r#"

            unsafe extern "C" {{
                fn {keep_symbol}(value: *const u8) -> *mut u8;
            }}
            unsafe extern "C-unwind" {{
                fn {drop_symbol}(value: *mut u8, failure: *mut u8) -> bool;
            }}
        "#};
        if self.interface[id].borrowed.is_some() {
            return text;
        }
        if self.interface[id].holds.resource {
            text += &format!(
                "\n// Its handle does the work.\nimpl Drop for {ty} {{\n    fn drop(&mut self) {{}}\n}}\n"
            );
        }
        if self.interface.is_map(id) {
            text += &formatdoc! {"

                impl Default for {ty} {{
                    fn default() -> Self {{
                        unsafe {{ get_{index}([0_u64; {words}].as_ptr().cast()) }}
                    }}
                }}
            "};
        }
        text
    }

    fn put(&self, id: TypeRef) -> String {
        let crossing = &self.interface[id];
        match self.interface.put_plan(id) {
            Put::Bytes => format!("at.cast::<{}>().write(*value);", self.ty(id)),
            Put::Lend if matches!(crossing.shape, Shape::Str) => "lend(value.as_bytes(), at);".to_owned(),
            Put::Lend => "lend(value, at);".to_owned(),
            Put::List(elements) => {
                let element = if self.is_texts(id) { "element.as_ref()" } else { "element" };
                format!(
                    "let at = arena.list(at, value.len(), {});\n{}",
                    elements.stride,
                    put_each(elements, element)
                )
            }
            Put::Array(elements) => put_each(elements, "element"),
            Put::Parts(parts) => {
                let put = |(position, part)| match self.names.members[id.index()].get(position) {
                    Some(name) => put_part(part, &format!("&value.{name}")),
                    None => put_part(part, &format!("&value.{position}")),
                };
                Vec::from_iter(parts.iter().enumerate().map(put)).join("\n")
            }
            Put::Cases(_, tag, cases) => self.put_cases(id, tag, cases),
            Put::Handle if self.interface.is_function(id) => self.put_function(id),
            Put::Handle => format!("at.copy_from({}, {});", self.handle_address(id, "value"), crossing.size),
            Put::Resource => {
                format!("arena.resource(at, {}, {});", self.handle_address(id, "value"), crossing.size)
            }
            Put::Nothing => "at.write(0);".to_owned(),
        }
    }

    fn put_cases(&self, id: TypeRef, tag: IntType, cases: &[Case]) -> String {
        let arm = |(index, case): (usize, &Case)| {
            let names: Vec<String> = (0..case.parts.len()).map(|index| format!("part_{index}")).collect();
            let mut body = format!("at.cast::<{}>().write({});\n", int_name(tag), case.tag);
            let enter =
                |it: Boxed| format!("let at = arena.boxed(at.add({}), {});\n", it.offset, it.content_size);
            body.extend(case.boxed.map(enter));
            body.extend(case.parts.iter().zip(&names).map(|(part, name)| put_part(part, name) + "\n"));
            format!("{} => {{\n{}}}\n", self.variant(id, index, case, &names), indent(&body, "    "))
        };
        format!(
            "match value {{\n{}}}",
            indent(&cases.iter().enumerate().map(arm).collect::<String>(), "    ")
        )
    }

    /// A pattern or an expression.
    fn variant(&self, id: TypeRef, index: usize, case: &Case, parts: &[String]) -> String {
        let path = match self.interface[id].shape {
            Shape::Enum(EnumKind::Option | EnumKind::Result, ..) => case.label.name.clone(),
            _ => format!("{}::{}", self.ty(id), self.names.members[id.index()][index]),
        };
        let named = |(position, part)| Some(format!("{}: {part}", self.names.part(id, index, position)?));
        match parts.iter().enumerate().map(named).collect::<Option<Vec<_>>>() {
            _ if parts.is_empty() => path,
            Some(fields) => format!("{path} {{ {} }}", fields.join(", ")),
            None => format!("{path}({})", parts.join(", ")),
        }
    }

    fn get(&self, id: TypeRef) -> String {
        let (ty, members) = (self.ty(id), &self.names.members[id.index()]);
        let each = |it: Elements| format!("|index| get_{}(at.add(index * {}))", it.ty.index(), it.stride);
        match self.interface.get_plan(id) {
            Get::Bytes => format!("at.cast::<{ty}>().read()"),
            Get::Text => "text(at).to_owned()".to_owned(),
            Get::List(elements) => {
                format!("let (at, len) = list(at);\n(0..len).map({}).collect()", each(elements))
            }
            Get::Array(elements) => format!("::std::array::from_fn({})", each(elements)),
            Get::Parts(parts) if matches!(self.interface[id].shape, Shape::Tuple(_)) => {
                format!("({})", Vec::from_iter(parts.iter().map(|part| get_part(part, "at"))).join(", "))
            }
            Get::Parts(parts) => {
                let field = |(part, name)| format!("    {name}: {},\n", get_part(part, "at"));
                format!("{ty} {{\n{}}}", parts.iter().zip(members).map(field).collect::<String>())
            }
            Get::Cases(_, tag, cases) => {
                let arm = |(index, case): (usize, &Case)| {
                    let start =
                        case.boxed.map_or("at".to_owned(), |it| format!("unbox(at.add({}))", it.offset));
                    let parts: Vec<String> = case.parts.iter().map(|part| get_part(part, &start)).collect();
                    format!("    {} => {},\n", case.tag, self.variant(id, index, case, &parts))
                };
                let arms: String = cases.iter().enumerate().map(arm).collect();
                format!("match at.cast::<{}>().read() {{\n{arms}    _ => damaged(),\n}}", int_name(tag))
            }
            Get::Handle(Handle { keep_symbol, drop_symbol, .. }) => {
                let handle = format!("Handle::new(at, {keep_symbol}, {drop_symbol})");
                match self.interface.is_function(id) {
                    true => self.get_function(id, &handle),
                    false => self.wrapped(id, &handle),
                }
            }
            Get::Nothing => "()".to_owned(),
        }
    }

    fn call(&self, index: usize, export: &Export) -> String {
        let (symbol, words) = (&export.symbol, export.frame_size / 8);
        let mut externs = format!("fn {symbol}(frame: *mut u8) -> bool;");
        if let Some(release) = &export.release_symbol {
            externs +=
                &format!("\n    }}\n    unsafe extern \"C\" {{\n        fn {release}(frame: *mut u8);");
        }
        let param = |(position, slot)| format!("argument_{position}: {}", self.open_param_type(slot));
        let params = Vec::from_iter(export.params.iter().enumerate().map(param));
        let body: String =
            self.interface.call_plan(export).iter().map(|step| self.step(export, step)).collect();
        let (params, result, body) =
            (params.join(", "), self.result_type(export.result.as_ref()), indent(&body, "        "));
        // To drop an empty one would cost more than the call.
        let arena = match self.interface.needs_arena(export) {
            true => "Arena::default()",
            false => "*::std::mem::ManuallyDrop::new(Arena::default())",
        };
        formatdoc! {r#"
            #[inline]
            #[track_caller]
            pub unsafe fn call_{index}({params}){result} {{
                unsafe extern "C-unwind" {{
                    {externs}
                }}
                let mut frame = ::std::mem::MaybeUninit::<[u64; {words}]>::uninit();
                let (frame, arena) = (frame.as_mut_ptr().cast::<u8>(), &mut {arena});
                unsafe {{
            {body}    }}
            }}
        "#}
    }

    fn step(&self, export: &Export, step: &Step) -> String {
        let at = |slot: &Slot| format!("frame.add({})", slot.offset);
        let get = |slot: &Slot| format!("get_{}({})", slot.ty.index(), at(slot));
        match *step {
            Step::DemandApart(_) | Step::DemandResourcesApart(_) | Step::Withhold(_) => String::new(),
            Step::LendElements(position, slot) => {
                format!("lend(&raw mut *argument_{position}, {});\n", at(slot))
            }
            Step::LendCallback(position, slot) => self.lend_callback(position, slot),
            Step::Address(position, slot) => {
                format!("{}.cast::<*mut {}>().write(argument_{position});\n", at(slot), self.ty(slot.ty))
            }
            Step::HandleAddress(position, slot) => {
                format!(
                    "{}.cast::<*mut u8>().write({});\n",
                    at(slot),
                    self.handle_address(slot.ty, &format!("argument_{position}"))
                )
            }
            Step::Taking(is_taking) => format!("arena.is_taking = {is_taking};\n"),
            Step::Put(position, slot) => match &self.interface[slot.ty].shape {
                Shape::Enum(_, tag, cases) if self.optional_view(slot).is_some() => {
                    let cases = self.put_cases(slot.ty, *tag, cases);
                    format!("let (value, at) = (argument_{position}, {});\n{cases}\n", at(slot))
                }
                _ => format!("put_{}(&argument_{position}, {}, arena);\n", slot.ty.index(), at(slot)),
            },
            Step::Call => format!("if !{}(frame) {{\n    fail(frame);\n}}\n", export.symbol),
            Step::Guard(release) => format!("let outputs = Finally(frame, {release});\n"),
            Step::ReadChanged(position, slot) => format!("let changed_{position} = {};\n", get(slot)),
            Step::ReadResult(slot) => format!("let result = {};\n", get(slot)),
            Step::Release => "drop(outputs);\n".to_owned(),
            Step::AssignChanged(position) => format!("*argument_{position} = changed_{position};\n"),
            Step::ReturnResult => "result\n".to_owned(),
        }
    }
}

fn put_each(Elements { ty, stride }: Elements, element: &str) -> String {
    formatdoc! {"
        for (index, element) in value.iter().enumerate() {{
            put_{}({element}, at.add(index * {stride}), arena);
        }}", ty.index()}
}

fn put_part(part: &Part, value: &str) -> String {
    format!("put_{}({value}, at.add({}), arena);", part.ty.index(), part.offset)
}

fn get_part(part: &Part, start: &str) -> String {
    let value = format!("get_{}({start}.add({}))", part.ty.index(), part.offset);
    if part.is_recursive { format!("Box::new({value})") } else { value }
}
