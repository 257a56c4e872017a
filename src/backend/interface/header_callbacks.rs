//! Function values and protos in the C++ header.

use indoc::formatdoc;

use super::header::{Header, doc};
use super::plan::{Callback, Receive};
use super::spelling::indent;
use super::{Handle, Slot, TypeRef};

const SERVE_PARAMS: &str = "std::uint32_t crow_method, char* const* crow_slots";

impl Header<'_> {
    /// Such as `int(std::string_view)`.
    pub fn function_signature(&self, id: TypeRef) -> String {
        let call = &self.interface.exports[self.interface.methods(id)[0]];
        let params = Vec::from_iter(call.params[1..].iter().map(|slot| self.param_type(slot)));
        format!("{}({})", self.result_type(call), params.join(", "))
    }

    /// The type by which a host's object is lent.
    pub fn lent_callback(&self, id: TypeRef) -> String {
        let Some((_, module)) = self.interface[id].definition else {
            return format!("crow::FunctionRef<{}>", self.function_signature(id));
        };
        let constness = if self.interface.is_changed_by_calls(id) { "" } else { "const " };
        format!("{constness}{}&", self.path(module, &self.names.protos[id.index()]))
    }

    /// The type of a function value's own handle.
    pub fn function_value(&self, id: TypeRef) -> String {
        let Handle { keep_symbol, drop_symbol, .. } = self.interface.handle(id).expect("it is a handle");
        format!("crow::detail::FunctionValue<{keep_symbol}, {drop_symbol}>")
    }

    /// The abstract class of a proto, and then the class of Crow's values, which has these `members` too.
    pub fn proto_classes(&self, id: TypeRef, its_doc: &str, members: &str) -> String {
        let (proto, name) = (&self.names.protos[id.index()], &self.names.types[id.index()]);
        let declare = |&index: &usize| {
            format!(
                "\n{}virtual {} = 0;\n",
                doc(&self.interface.exports[index].label),
                self.signature(index, "")
            )
        };
        let methods = indent(&self.interface[id].exports.iter().map(declare).collect::<String>(), "  ");
        let (ty, shared) = (self.ty(id), format!("std::shared_ptr<{proto}>"));
        formatdoc! {"
            {its_doc}struct {proto} {{
              virtual ~{proto}() = default;
              virtual const {ty}* crow_value() const {{ return nullptr; }}
            {methods}}};

            /// Any `{proto}` that Crow can keep: one of its own, or a `shared_ptr` or `unique_ptr` to one of yours.
            struct {name} final : {proto} {{
            {members}
              {name}(decltype(crow_handle) crow_given) : crow_handle(std::move(crow_given)) {{}}
              template <class crow_Pointer, class = std::enable_if_t<std::is_convertible_v<crow_Pointer, {shared}>>>
              {name}(crow_Pointer crow_object) : crow_handle(crow_keep(std::move(crow_object))) {{}}
              inline static crow::detail::Adopted crow_keep({shared} crow_object);
              const {name}* crow_value() const override {{ return this; }}
            }};
        "}
    }

    pub fn proto_keeper(&self, id: TypeRef) -> String {
        let (proto, name) = (&self.names.protos[id.index()], &self.names.types[id.index()]);
        formatdoc! {r#"
            inline crow::detail::Adopted {name}::crow_keep(std::shared_ptr<{proto}> crow_object) {{
              if (!crow_object) crow::detail::raise(std::invalid_argument("a null pointer was given for a Crow proto"));
              return {{{}}};
            }}
        "#, self.kept(id, "crow_object", "*crow_object")}
    }

    /// A new handle for a copy of `owner`, from which `object` is reached.
    fn kept(&self, id: TypeRef, owner: &str, object: &str) -> String {
        format!("crow::detail::keep({}, {})", self.wrap_symbol(id), self.server(id, owner, object))
    }

    fn server(&self, id: TypeRef, capture: &str, object: &str) -> String {
        let serve = format!("crow::detail::{}::serve_{}", self.interface.prefix, id.index());
        format!("[{capture}]({SERVE_PARAMS}) {{ {serve}({object}, crow_method, crow_slots); }}")
    }

    fn wrap_symbol(&self, id: TypeRef) -> &str {
        &self.interface.callable(id).expect("it can be called").wrap_symbol
    }

    fn recall_symbol(&self) -> &str {
        self.interface.recall_symbol.as_deref().expect("there are callbacks")
    }

    pub fn put_function(&self, id: TypeRef) -> String {
        let (kept, size) = (self.kept(id, "value", "value"), self.interface[id].size);
        format!("arena.callback(at, Wrapped({kept}, {}), {size});", self.recall_symbol())
    }

    pub fn lend_callback(&self, position: usize, slot: &Slot, name: &str) -> String {
        let own = match self.interface.is_proto(slot.ty) {
            true => &format!("{name}.crow_value() ? {name}.crow_value()->crow_handle.get() : nullptr"),
            false => "nullptr",
        };
        let (wrap, recall, server) =
            (self.wrap_symbol(slot.ty), self.recall_symbol(), self.server(slot.ty, "&", name));
        format!(
            "const crow::detail::Loan crow_loan_{position}(crow_frame + {}, {wrap}, {recall}, {own}, {server});\n",
            slot.offset
        )
    }

    /// The head and the body of the function through which Crow calls a host's object.
    pub fn serve(&self, id: TypeRef) -> (String, String) {
        let case = |(number, method)| {
            let body = indent(&self.callback(id, &self.interface.callback_plan(method)), "  ");
            format!("if (method == {number}) {{\n{body}}}")
        };
        let (object, unused) = (self.lent_callback(id), "[[maybe_unused]]");
        let params =
            format!("{unused} {object} object, {unused} std::uint32_t method, {unused} char* const* slots");
        let cases = Vec::from_iter(self.interface.methods(id).into_iter().enumerate().map(case));
        (format!("inline void serve_{}({params})", id.index()), cases.join("\n"))
    }

    fn callback(&self, id: TypeRef, plan: &Callback) -> String {
        let mut text = String::new();
        for &(position, slot, receive) in &plan.arguments {
            let (ty, at, get) =
                (self.ty(slot.ty), format!("slots[{position}]"), format!("get_{}", slot.ty.index()));
            let (value, held) = (format!("value_{position}"), format!("held_{position}"));
            text += &match receive {
                Receive::Copy => format!("auto {value} = {get}({at});\n"),
                Receive::View => format!("const auto {value} = view<{}>({at});\n", self.param_type(slot)),
                Receive::Place => format!("auto& {value} = *reinterpret_cast<{ty}*>({at});\n"),
                Receive::Borrow => {
                    format!("const Borrowed<{ty}> {held}({at});\nauto& {value} = {held}.value;\n")
                }
                Receive::Swap => {
                    let size = self.interface[slot.ty].size;
                    format!("Swapped<{ty}> {held}({at}, {size}, {get});\nauto& {value} = {held}.value;\n")
                }
            };
        }
        let arguments =
            Vec::from_iter(plan.arguments.iter().map(|(position, ..)| format!("value_{position}")));
        let result =
            if self.interface.exports[plan.method].result.is_some() { "auto value_0 = " } else { "" };
        let member =
            if self.interface.is_proto(id) { &format!(".{}", self.names.exports[plan.method]) } else { "" };
        text += &format!("{result}object{member}({});\n", arguments.join(", "));
        for &(position, slot, assigner) in &plan.outputs {
            let (value, at) = (format!("value_{position}"), format!("slots[{position}]"));
            text += &match assigner {
                Some(index) => format!("call_{index}(detail::address({at}), std::move({value}));\n"),
                None => format!("{}detail::store({at}, {value});\n", self.checked(slot.ty, "", &value)),
            };
        }
        text
    }
}
