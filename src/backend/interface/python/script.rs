//! The Python that makes the classes and constants, with the functions of `cpp-templates/python/classes.py`.

use super::Module;
use crate::backend::interface::spelling::doc_lines;
use crate::backend::interface::{Constant, EnumKind, Literal, Role, Shape, TypeRef};
use crate::mir::Overload;

impl Module {
    pub fn script(&self) -> String {
        let mut script = include_str!("../../../../cpp-templates/python/classes.py").to_owned();
        script.extend(self.wrappers().map(|name| format!("wrapper({name:?})\n")));
        script.extend(self.classes().map(|id| self.make_class(id) + &self.implied_methods(id)));
        let functions = self.interface.types.iter().filter(|&(id, _)| self.interface.is_function(id));
        script.extend(functions.map(|(id, _)| self.make_class(id)));
        for (constant, name) in self.interface.constants.iter().zip(&self.spelling.constants) {
            script += &format!("module.{name} = {}\n", self.value_of(constant));
        }
        script
    }

    fn make_class(&self, id: TypeRef) -> String {
        let (crossing, name, members) =
            (&self.interface[id], self.class_name(id), &self.spelling.members[id.index()]);
        let doc = crossing.definition.as_ref().map_or("", |(label, _)| &label.doc);
        let start = |path: &str, doc: &str| format!("{}, {}", quoted(path), quoted(&doc_text(doc)));
        let record = |path: &str, doc: &str, fields: &[String]| {
            let fields = Vec::from_iter(fields.iter().map(|field| quoted(field))).join(", ");
            let compares = truth(self.interface.overload(id, Overload::EQUAL).is_none());
            let (is_key, has_defaults) = (truth(self.keys.contains(&id)), truth(self.has_defaults(id)));
            format!("record({}, [{fields}], {compares}, {is_key}, {has_defaults})\n", start(path, doc))
        };
        match &crossing.shape {
            Shape::Struct(_) => record(name, doc, members),
            Shape::Enum(EnumKind::Plain, _, cases) => {
                let member =
                    |(name, case): (&String, &super::Case)| format!("({}, {})", quoted(name), case.tag);
                let members = Vec::from_iter(members.iter().zip(cases).map(member));
                format!("plain_enum({}, [{}])\n", start(name, doc), members.join(", "))
            }
            Shape::Enum(_, _, cases) => {
                let variants = cases.iter().enumerate().map(|(index, case)| {
                    record(
                        &format!("{name}.{}", members[index]),
                        &case.label.doc,
                        &self.part_names(id, index, case),
                    )
                });
                format!("empty_class({})\n{}", start(name, doc), String::from_iter(variants))
            }
            _ if self.interface.is_proto(id) => {
                let proto = &self.spelling.protos[id.index()];
                format!("empty_class({})\nempty_class({}, Handle)\n", start(proto, doc), start(name, doc))
            }
            _ if crossing.holds.resource => format!("empty_class({}, Resource)\n", start(name, doc)),
            _ => format!("empty_class({}, Handle)\n", start(name, doc)),
        }
    }

    /// Whether fields may be left out when a struct is made, as they may in Crow.
    pub fn has_defaults(&self, id: TypeRef) -> bool {
        matches!(self.interface[id].shape, Shape::Struct(_))
            && self.interface.helper(id, Role::Zero).is_some()
    }

    /// What follows from the methods that Crow defines.
    fn implied_methods(&self, id: TypeRef) -> String {
        let has = |overload| self.interface.overload(id, overload).is_some();
        let methods = [
            (has(Overload::LESS), "__le__ = not_greater"),
            (has(Overload::EQUAL) && !has(Overload::Hash), "__hash__ = None"),
        ];
        let wanted = methods.iter().filter(|(is_wanted, _)| *is_wanted);
        wanted.map(|(_, method)| format!("module.{}.{method}\n", self.class_name(id))).collect()
    }

    fn value_of(&self, constant: &Constant) -> String {
        match (&constant.value, &self.interface[constant.ty].shape) {
            (&Literal::Int(value), Shape::Bool) => truth(value != 0).to_owned(),
            (&Literal::Int(byte), Shape::Char) => {
                format!("chr({})", if byte < 128 { byte } else { 0xDC00 + byte })
            }
            (Literal::Int(value), _) => value.to_string(),
            (Literal::Float(value), _) => format!("float(\"{value:?}\")"),
            (Literal::Str(text), _) => quoted(text),
        }
    }
}

fn truth(value: bool) -> &'static str {
    if value { "True" } else { "False" }
}

pub fn doc_text(doc: &str) -> String {
    Vec::from_iter(doc_lines(doc)).join("\n")
}

fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
