//! The traits that Rust code expects of a type: `Display`, `Error`, `Default`, iteration, and the user's own derives.

use indoc::formatdoc;
use rustc_hash::FxHashSet;

use super::rust::Bindings;
use super::{EnumKind, Interface, Mode, Role, Shape, TypeRef};

/// What a package adds to the types of its bindings.
#[derive(Clone, Debug, Default)]
pub struct RustOptions {
    /// The paths of derive macros, for each struct and enum that holds only data.
    pub derives: Vec<String>,
    /// Attributes, each after the name of its type as `Type` or `module.Type`.
    pub attributes: Vec<(String, String)>,
}

impl RustOptions {
    /// The first name among the attributes that is no type's.
    pub fn unknown_type(&self, interface: &Interface) -> Option<&str> {
        let is_known = |name: &&str| interface.types.iter().any(|(id, _)| interface.is_named(id, name));
        self.attributes.iter().map(|(name, _)| name.as_str()).find(|name| !is_known(name))
    }
}

impl Interface {
    fn is_named(&self, id: TypeRef, name: &str) -> bool {
        let Some((label, module)) = &self[id].definition else { return false };
        name == label.name || name.rsplit_once('.') == Some((&self.modules[*module], &label.name))
    }

    /// The types that are the error of some `Result`.
    pub(super) fn errors(&self) -> FxHashSet<TypeRef> {
        let error = |shape: &Shape| match shape {
            Shape::Enum(EnumKind::Result, _, cases) => Some(cases[1].parts[0].ty),
            _ => None,
        };
        self.types.iter().filter_map(|(_, crossing)| error(&crossing.shape)).collect()
    }
}

impl Bindings<'_> {
    /// Every attribute of a type but its layout.
    pub fn attributes(&self, id: TypeRef) -> String {
        let (holds, mut derives) = (self.interface[id].holds, self.derives(id));
        let has_default = self.safe_helper(id, Role::Zero).is_some();
        for path in self.options.derives.iter().filter(|_| !holds.handle && !holds.pointer) {
            let name = path.rsplit("::").next().unwrap_or_default();
            if !(derives.contains(&name)
                || derives.contains(&path.as_str())
                || has_default && name == "Default")
            {
                derives.push(path);
            }
        }
        let own = self.options.attributes.iter().filter(|(name, _)| self.interface.is_named(id, name));
        format!(
            "#[derive({})]\n{}",
            derives.join(", "),
            own.map(|(_, text)| format!("{text}\n")).collect::<String>()
        )
    }

    fn safe_helper(&self, id: TypeRef, role: Role) -> Option<usize> {
        let holds = self.interface[id].holds;
        // A null pointer does no harm, but a function that takes pointers may.
        let is_safe = !holds.pointer || (role == Role::Zero && !holds.callable);
        self.interface.helper(id, role).filter(|_| is_safe)
    }

    pub fn habits(&self, id: TypeRef) -> String {
        let (ty, mut text) = (self.ty(id), String::new());
        if let Some(index) = self.safe_helper(id, Role::Text) {
            let call = self.call_of(index, if self.is_copy(id) { "*self" } else { "self" });
            text += &formatdoc! {"

                impl ::std::fmt::Display for {ty} {{
                    fn fmt(&self, crow_out: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {{
                        crow_out.pad(&{call})
                    }}
                }}
            "};
            if self.errors.contains(&id) && self.derives(id).contains(&"Debug") {
                text += &format!("\nimpl ::std::error::Error for {ty} {{}}\n");
            }
        }
        if let Some(index) = self.safe_helper(id, Role::Zero) {
            text += &formatdoc! {"

                impl ::std::default::Default for {ty} {{
                    #[track_caller]
                    fn default() -> Self {{ {} }}
                }}
            ", self.call_of(index, "")};
        }
        text + &self.iteration(id).unwrap_or_default()
    }

    /// A map gives its keys and values in their order. One that holds resources gives them up.
    fn iteration(&self, id: TypeRef) -> Option<String> {
        let mut methods =
            self.interface[id].exports.iter().map(|&index| (index, &self.interface.exports[index]));
        let (index, items) = methods.find(|(_, it)| it.label.name == "items" && !self.is_unsafe(it))?;
        let list = items.result.as_ref().filter(|_| self.interface.is_map(id))?;
        let Shape::List(entry) = self.interface[list.ty].shape else { return None };
        let (ty, entry, method) = (self.ty(id), self.ty(entry), &self.names.exports[index]);
        let (iterator, all) =
            (format!("::std::vec::IntoIter<{entry}>"), format!("self.{method}().into_iter()"));
        let implement = |reference: &str| {
            formatdoc! {"

                impl ::std::iter::IntoIterator for {reference}{ty} {{
                    type Item = {entry};
                    type IntoIter = {iterator};
                    fn into_iter(self) -> {iterator} {{ {all} }}
                }}
            "}
        };
        let borrowing = formatdoc! {"
            {}
            impl {ty} {{
                /// Copies of the keys and their values, in order.
                pub fn iter(&self) -> {iterator} {{ {all} }}
            }}
        ", implement("&")};
        Some(implement("") + if items.params[0].mode == Mode::In { &borrowing } else { "" })
    }
}
