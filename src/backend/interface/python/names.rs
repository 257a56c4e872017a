//! What everything is called in Python, where all of a library's modules are one.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::is_close;
use crate::backend::identifier::{Words, portable};
use crate::backend::interface::spelling::{Language, Spelling};
use crate::backend::interface::{Documented, EnumKind, Interface, Role, Shape};
use crate::mir::Overload;

/// The keywords, and the modules that a stub imports.
static RESERVED: Words = Words::new(
    "False None True and as assert async await break class continue def del elif else except finally for from global \
    if import in is lambda nonlocal not or pass raise return try while with yield builtins dataclasses enum typing",
);

const IN_MODULE: &[&str] = &["CrowError", "CrowPanic", "Ok", "Err", "Some"];
const IN_PLAIN_ENUM: &[&str] = &["name", "value", "mro"];

const PYTHON: Language = Language {
    legal,
    legal_module: legal,
    in_tagged_enum: &[],
    in_map: &[],
    in_proto: &[],
    has_classes: false,
};

/// Names that start with `_` are left to Python and to generated code.
fn legal(hint: &str) -> Cow<'_, str> {
    match portable(hint) {
        text if text.starts_with('_') => format!("my{text}").into(),
        text if RESERVED.contains(&text) => format!("{text}_").into(),
        text => text,
    }
}

pub fn spell(interface: &mut Interface) -> Spelling {
    merge_modules(interface);
    avoid_inherited_names(interface);
    let mut spelling = Spelling::new(interface, &PYTHON);
    for (export, name) in interface.exports.iter().zip(&mut spelling.exports) {
        if let Some(overload) = export.overload {
            *name = format!("__{}__", special_method(overload));
        }
        match export.role {
            Some(Role::Call) => *name = "__call__".to_owned(),
            Some(Role::Text) => *name = "__str__".to_owned(),
            Some(Role::Zero) => *name = "_zero".to_owned(),
            _ => {}
        }
    }
    for (id, _) in interface.types.iter().filter(|&(id, _)| interface.is_function(id)) {
        spelling.types[id.index()] = format!("_Function{}", id.index());
    }
    // A variant's class inherits the other variants and the methods.
    for (id, crossing) in interface.types.iter() {
        let methods = crossing.exports.iter().map(|&index| &spelling.exports[index]);
        let inherited: FxHashSet<&String> = methods.chain(&spelling.members[id.index()]).collect();
        for parts in &mut spelling.parts[id.index()] {
            for position in 0..parts.len() {
                let mut name = parts[position].clone();
                while inherited.contains(&name) || (name != parts[position] && parts.contains(&name)) {
                    name.push('_');
                }
                parts[position] = name;
            }
        }
    }
    spelling
}

fn merge_modules(interface: &mut Interface) {
    for (_, crossing) in interface.types.iter_mut() {
        if let Some((label, module)) = &mut crossing.definition {
            avoid(label, IN_MODULE);
            *module = 0;
        }
    }
    for constant in &mut interface.constants {
        avoid(&mut constant.label, IN_MODULE);
        constant.module = 0;
    }
    interface.exports.iter_mut().for_each(|export| export.module = 0);
}

fn avoid_inherited_names(interface: &mut Interface) {
    for index in 0..interface.exports.len() {
        let export = &interface.exports[index];
        let taken = match export.owner {
            None => IN_MODULE,
            Some(owner) if interface.is_plain_enum(owner) => IN_PLAIN_ENUM,
            Some(owner) if interface[owner].holds.resource && !is_close(interface, export) => &["close"],
            Some(_) => &[],
        };
        avoid(&mut interface.exports[index].label, taken);
    }
    for (_, crossing) in interface.types.iter_mut() {
        if let Shape::Enum(EnumKind::Plain, _, cases) = &mut crossing.shape {
            cases.iter_mut().for_each(|case| avoid(&mut case.label, IN_PLAIN_ENUM));
        }
    }
}

fn avoid(label: &mut Documented, taken: &[&str]) {
    if taken.contains(&&*label.name) {
        label.name.push('_');
    }
}

fn special_method(overload: Overload) -> &'static str {
    match overload.word() {
        "add" => "add",
        "subtract" => "sub",
        "multiply" => "mul",
        "divide" => "truediv",
        "remainder" => "mod",
        "negate" => "neg",
        "equals" => "eq",
        "less" => "lt",
        _ => "hash",
    }
}
