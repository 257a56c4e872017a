//! Function values and protos in the Rust bindings.

use indoc::formatdoc;

use super::plan::{Callback, Receive};
use super::rust::{Bindings, doc};
use super::spelling::indent;
use super::{Export, Handle, Mode, Shape, Slot, TypeRef};
use crate::mir::Passing;

pub const SHAREABLE: &str = "::std::marker::Send + ::std::marker::Sync";

impl Bindings<'_> {
    /// Such as `(::std::ops::Fn(&str) -> i32)`. The parentheses let `+` follow, and `dyn` precede in any edition.
    pub fn function_bound(&self, id: TypeRef, name: &str) -> String {
        let call = &self.interface.exports[self.interface.methods(id)[0]];
        let params = Vec::from_iter(call.params[1..].iter().map(|slot| self.param_type(slot)));
        format!("(::std::ops::{name}({}){})", params.join(", "), self.result_type(call.result.as_ref()))
    }

    pub fn proto_path(&self, id: TypeRef) -> String {
        let (_, module) = self.interface[id].definition.as_ref().expect("a proto is defined");
        format!("super::{}::{}", self.names.modules[*module], self.names.protos[id.index()])
    }

    /// The type by which a host's object is lent.
    pub fn lent_callback(&self, id: TypeRef) -> String {
        match self.interface.is_function(id) {
            true => format!("&mut dyn {}", self.function_bound(id, "FnMut")),
            false => format!("&{}dyn {}", self.mutability(id), self.proto_path(id)),
        }
    }

    fn mutability(&self, proto: TypeRef) -> &'static str {
        if self.interface.is_changed_by_calls(proto) { "mut " } else { "" }
    }

    /// A closure with the parameters of a function type, which gives them to `callee` after `leading`.
    pub fn forwarder(&self, id: TypeRef, callee: &str, leading: &str) -> String {
        let (params, arguments) =
            self.later_params(&self.interface.exports[self.interface.methods(id)[0]], &[]);
        format!("move |{params}| {callee}({leading}{arguments})")
    }

    /// The declarations and the names of the parameters after `self`.
    fn later_params(&self, export: &Export, names: &[String]) -> (String, String) {
        let name =
            |position: usize| names.get(position).cloned().unwrap_or_else(|| format!("crow_{position}"));
        let later = || export.params.iter().enumerate().skip(1);
        let params = later().map(|(position, slot)| format!("{}: {}", name(position), self.param_type(slot)));
        (
            Vec::from_iter(params).join(", "),
            Vec::from_iter(later().map(|(position, _)| name(position))).join(", "),
        )
    }

    fn method_head(&self, index: usize) -> (String, String) {
        let export = &self.interface.exports[index];
        let (params, arguments) = self.later_params(export, &self.param_names(index));
        let receiver = if export.params[0].mode == Mode::In { "&self" } else { "&mut self" };
        let (name, result) = (&self.names.exports[index], self.result_type(export.result.as_ref()));
        (format!("fn {name}({receiver}, {params}){result}").replace(", )", ")"), arguments)
    }

    /// The trait of a proto, with its implementations for Crow's values and for pointers.
    pub fn proto_trait(&self, id: TypeRef, its_doc: &str) -> String {
        let (proto, name) = (&self.names.protos[id.index()], &self.names.types[id.index()]);
        let methods = |body: &dyn Fn(usize, &str, &str) -> String| {
            let method = |&index: &usize| {
                let (head, arguments) = self.method_head(index);
                body(index, &head, &arguments)
            };
            indent(&self.interface[id].exports.iter().map(method).collect::<String>(), "    ")
        };
        let declared =
            methods(&|index, head, _| format!("{}{head};\n", doc(&self.interface.exports[index].label)));
        let own = methods(&|index, head, arguments| {
            format!("#[track_caller]\n{head} {{ {} }}\n", self.call_of(index, &format!("self, {arguments}")))
        });
        let forwarded = methods(&|index, head, arguments| {
            format!("{head} {{ crow_T::{}(self, {arguments}) }}\n", self.names.exports[index])
        });
        let unwrappers = |shared: &str, exclusive: &str| {
            let option = "::std::option::Option";
            let text = formatdoc! {"
                #[doc(hidden)]
                fn crow_value(&self) -> {option}<&{name}> {{ {shared} }}
                #[doc(hidden)]
                fn crow_value_mut(&mut self) -> {option}<&mut {name}> {{ {exclusive} }}
            "};
            indent(&text, "    ")
        };
        let (none, some) = ("::std::option::Option::None", "::std::option::Option::Some(self)");
        let (of_host, of_crow) = (unwrappers(none, none), unwrappers(some, some));
        let through = |pointer: &str, exclusive: &str| {
            let unwrappers = unwrappers("crow_T::crow_value(self)", exclusive);
            format!(
                "\nimpl<crow_T: {proto} + ?::std::marker::Sized> {proto} for {pointer}<crow_T> {{\n{forwarded}{unwrappers}}}\n"
            )
        };
        let mut pointers = through("::std::boxed::Box", "crow_T::crow_value_mut(self)");
        if !self.interface.is_changed_by_calls(id) {
            pointers += &through("::std::sync::Arc", none);
        }
        let (prefix, index) = (&self.interface.prefix, id.index());
        formatdoc! {"

            {its_doc}pub trait {proto} {{
            {declared}{of_host}}}

            impl {proto} for {name} {{
            {own}{of_crow}}}
            {pointers}
            impl {name} {{
                /// Gives Crow an object to keep. Clones share it.
                pub fn new(object: impl {proto} + {SHAREABLE} + 'static) -> Self {{
                    super::{prefix}::keep_{index}(object)
                }}
            }}
        "}
    }

    pub fn put_function(&self, id: TypeRef) -> String {
        let (index, size) = (id.index(), self.interface[id].size);
        formatdoc! {"
            let value = value.clone();
            let serve = move |method, slots| serve_{index}(&mut &*value, method, slots);
            arena.callback(at, keep({}, serve), {size});", self.wrap_symbol(id)}
    }

    pub fn get_function(&self, id: TypeRef, handle: &str) -> String {
        let call = self.forwarder(id, &format!("call_{}", self.interface.methods(id)[0]), "&value, ");
        format!("let value = FunctionValue {{ crow_handle: {handle} }};\n::std::sync::Arc::new({call})")
    }

    fn wrap_symbol(&self, id: TypeRef) -> &str {
        &self.interface.callable(id).expect("it can be called").wrap_symbol
    }

    pub fn lend_callback(&self, position: usize, slot: &Slot) -> String {
        let (argument, at, index) =
            (format!("argument_{position}"), format!("frame.add({})", slot.offset), slot.ty.index());
        let own = match self.interface.is_proto(slot.ty) {
            false => "None::<&FunctionValue>".to_owned(),
            true if slot.passing == Passing::Place && self.interface.is_changed_by_calls(slot.ty) => {
                format!("{argument}.crow_value_mut()")
            }
            true => format!("{argument}.crow_value()"),
        };
        formatdoc! {"
            let own = {own}.map(|value| value.crow_handle.value);
            let {argument} = RefCell::new({argument});
            let serve = |method, slots| serve_{index}(*{argument}.borrow_mut(), method, slots);
            let _loan = match own {{
                Some(own) => ({at}.cast::<*mut u8>().write(own), None).1,
                None => Some(lend_callback({at}, {}, &serve)),
            }};
        ", self.wrap_symbol(slot.ty)}
    }

    /// The function through which Crow calls a host's object, and for a proto the one that keeps such an object.
    pub fn serve(&self, id: TypeRef) -> String {
        let Some(callable) = self.interface.callable(id) else { return String::new() };
        let arm = |(number, method)| {
            format!(
                "{number} => {{\n{}}}\n",
                indent(&self.callback(id, &self.interface.callback_plan(method)), "    ")
            )
        };
        let arms = indent(
            &self.interface.methods(id).into_iter().enumerate().map(arm).collect::<String>(),
            "            ",
        );
        let (index, wrap, object) = (id.index(), &callable.wrap_symbol, self.lent_callback(id));
        let keeper = if self.interface.is_proto(id) { self.keeper(id) } else { String::new() };
        formatdoc! {r#"

            unsafe extern "C" {{
                fn {wrap}(object: *mut u8, serve: Serve, release: Option<unsafe extern "C" fn(*mut u8)>) -> *mut u8;
            }}

            unsafe fn serve_{index}(object: {object}, method: u32, slots: Slots) {{
                unsafe {{
                    match method {{
            {arms}            _ => {{}}
                    }}
                }}
            }}
            {keeper}"#}
    }

    fn keeper(&self, id: TypeRef) -> String {
        let (index, ty, proto, wrap) = (id.index(), self.ty(id), self.proto_path(id), self.wrap_symbol(id));
        let (object, serve) = match self.interface.is_changed_by_calls(id) {
            true => (
                "Exclusive::new(object)",
                format!("object.with(|object| serve_{index}(object, method, slots))"),
            ),
            false => ("object", format!("serve_{index}(&object, method, slots)")),
        };
        let handle = self.handle_of(id, "value");
        formatdoc! {"

            pub fn keep_{index}(object: impl {proto} + Send + Sync + 'static) -> {ty} {{
                if let Some(value) = object.crow_value() {{
                    return value.clone();
                }}
                let object = {object};
                let value = unsafe {{ keep({wrap}, move |method, slots| {serve}) }};
                {handle}
            }}
        "}
    }

    /// The handle that leads to a value which is at this address already.
    fn handle_of(&self, id: TypeRef, address: &str) -> String {
        let Handle { keep_symbol, drop_symbol, .. } = self.interface.handle(id).expect("it is a handle");
        let fields =
            format!("value: {address}, keep: {keep_symbol}, release: {drop_symbol}, owner: PhantomData");
        self.wrapped(id, &format!("Handle {{ {fields} }}"))
    }

    fn callback(&self, id: TypeRef, plan: &Callback) -> String {
        let (mut text, mut arguments) = (String::new(), Vec::new());
        for &(position, slot, receive) in &plan.arguments {
            let (at, value, index) =
                (format!("*slots.add({position})"), format!("value_{position}"), slot.ty.index());
            let (made, argument) = match receive {
                Receive::Copy => (format!("get_{index}({at})"), self.argument(slot, &value)),
                Receive::View if matches!(self.interface[slot.ty].shape, Shape::Str) => {
                    (format!("text({at})"), value.clone())
                }
                Receive::View => (format!("slice({at})"), value.clone()),
                Receive::Place => (format!("&mut *({at}).cast()"), value.clone()),
                Receive::Borrow => {
                    (format!("ManuallyDrop::new({})", self.handle_of(slot.ty, &at)), format!("&*{value}"))
                }
                Receive::Swap => {
                    let size = self.interface[slot.ty].size;
                    let made = format!(
                        "Swapped::new({at}, {size}, get_{index}, |value| {})",
                        self.handle_address(slot.ty, "value")
                    );
                    (made, format!("&mut {value}.value"))
                }
            };
            text += &format!("let mut {value} = {made};\n");
            arguments.push(argument);
        }
        let (proto, arguments) = (self.interface.is_proto(id), arguments.join(", "));
        text += &match proto {
            true => format!(
                "let value_0 = {}::{}(object, {arguments});\n",
                self.proto_path(id),
                self.names.exports[plan.method]
            ),
            false => format!("let value_0 = object({arguments});\n"),
        };
        for &(position, slot, assigner) in &plan.outputs {
            let (at, value) = (format!("*slots.add({position})"), format!("value_{position}"));
            text += &match assigner {
                Some(index) => {
                    let argument = self.argument(&self.interface.exports[index].params[1], &value);
                    format!("call_{index}({at} as usize, {argument});\n")
                }
                None => format!("({at}).cast::<{}>().write({value});\n", self.ty(slot.ty)),
            };
        }
        text
    }

    /// A variable of the slot's type, as its parameter takes it.
    fn argument(&self, slot: &Slot, variable: &str) -> String {
        match (slot.mode, self.optional_view(slot)) {
            (_, Some(content)) if self.viewed(content) != self.ty(content) => {
                format!("{variable}.as_deref()")
            }
            (_, Some(_)) => format!("{variable}.as_ref()"),
            (Mode::In, _) if !self.is_copy(slot.ty) => format!("&{variable}"),
            (Mode::In | Mode::Take, _) => variable.to_owned(),
            _ => format!("&mut {variable}"),
        }
    }
}
