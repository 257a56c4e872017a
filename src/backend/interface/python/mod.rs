//! A Python extension module, and its stub.
//!
//! The module's code is fixed, in `cpp-templates/python`, so that compiling it takes no longer for a larger library.
//! What is printed here is data: tables of the types and frames, and a script that makes the classes.

mod duration;
mod names;
mod script;
mod stub;
mod tables;

use rustc_hash::FxHashSet;

use super::spelling::Spelling;
use super::{Case, EnumKind, Export, Interface, Mode, Shape, Slot, TypeRef};
use crate::mir::{Passing, Program};
use crate::types::IntType;

pub struct Extension {
    /// C++, to be linked with the library.
    pub source: String,
    pub stub: String,
}

/// `name` is what Python imports: an identifier in ASCII.
pub fn python(interface: &Interface, program: &Program, name: &str) -> Extension {
    let mut interface = interface.beyond_cpp();
    let spelling = names::spell(&mut interface);
    let mut module = Module { interface, spelling, dicts: FxHashSet::default(), keys: FxHashSet::default() };
    module.find_dicts();
    Extension { source: module.source(program, name), stub: module.stub() }
}

struct Module {
    interface: Interface,
    spelling: Spelling,
    /// The maps that are a `dict`. Any other is a handle.
    dicts: FxHashSet<TypeRef>,
    /// The types in their keys.
    keys: FxHashSet<TypeRef>,
}

impl Module {
    fn find_dicts(&mut self) {
        let interface = &self.interface;
        for (id, _) in interface.types.iter().filter(|&(id, it)| interface.is_map(id) && !it.holds.resource) {
            let keys = self.entry_types(id).and_then(|(key, _)| self.hashable_parts(key));
            if let Some(keys) = keys.filter(|_| self.map_method(id, "items").is_some()) {
                self.dicts.insert(id);
                self.keys.extend(keys);
            }
        }
    }

    /// All the types in a key, unless Python cannot hash one of them.
    fn hashable_parts(&self, key: TypeRef) -> Option<FxHashSet<TypeRef>> {
        let (mut waiting, mut seen) = (vec![key], FxHashSet::default());
        while let Some(id) = waiting.pop() {
            match &self.interface[id].shape {
                _ if !seen.insert(id) || self.is_bytes(id) => {}
                Shape::List(_) | Shape::Array(..) | Shape::Handle(_) => return None,
                Shape::Struct(parts) | Shape::Tuple(parts) => {
                    waiting.extend(parts.iter().map(|part| part.ty))
                }
                Shape::Enum(_, _, cases) => {
                    waiting.extend(cases.iter().flat_map(|case| &case.parts).map(|it| it.ty))
                }
                _ => {}
            }
        }
        Some(seen)
    }

    fn map_method(&self, id: TypeRef, name: &str) -> Option<usize> {
        let mut methods = self.interface[id].exports.iter().copied();
        methods
            .find(|&index| self.interface.exports[index].label.name == name)
            .filter(|_| self.interface.is_map(id))
    }

    /// The key and the value of a map.
    fn entry_types(&self, id: TypeRef) -> Option<(TypeRef, TypeRef)> {
        let params = &self.interface.exports[self.map_method(id, "insert")?].params;
        Some((params[1].ty, params[2].ty))
    }

    fn is_bytes(&self, id: TypeRef) -> bool {
        let (Shape::List(element) | Shape::Array(element, _)) = self.interface[id].shape else {
            return false;
        };
        matches!(self.interface[element].shape, Shape::Int(IntType::U8))
    }

    /// The types that have a class.
    fn classes(&self) -> impl Iterator<Item = TypeRef> {
        self.spelling.contents[0].types.iter().copied().filter(|id| !self.dicts.contains(id))
    }

    /// Whether Python calls it by a name, and not only the module's own code.
    fn is_visible(&self, index: usize) -> bool {
        let has_class = |owner| !self.class_name(owner).is_empty() && !self.dicts.contains(&owner);
        !self.spelling.exports[index].is_empty() && self.interface.exports[index].owner.is_none_or(has_class)
    }

    fn class_name(&self, id: TypeRef) -> &str {
        &self.spelling.types[id.index()]
    }

    /// The class that stands for a variant of `Option` or `Result`. `Some` is needed only to tell it from `None`.
    fn wrapper(&self, kind: EnumKind, index: usize, case: &Case) -> Option<&'static str> {
        let may_be_none =
            |ty: TypeRef| matches!(self.interface[ty].shape, Shape::Void | Shape::Enum(EnumKind::Option, ..));
        match (kind, index) {
            (EnumKind::Result, _) => Some(["Ok", "Err"][index]),
            (EnumKind::Option, 1) if case.parts.iter().all(|part| may_be_none(part.ty)) => Some("Some"),
            _ => None,
        }
    }

    /// Those that the module needs.
    fn wrappers(&self) -> impl Iterator<Item = &str> {
        let mut needed = FxHashSet::default();
        for (_, crossing) in self.interface.types.iter() {
            if let Shape::Enum(kind, _, cases) = &crossing.shape {
                needed.extend(
                    cases.iter().enumerate().filter_map(|(index, case)| self.wrapper(*kind, index, case)),
                );
            }
        }
        ["Ok", "Err", "Some"].into_iter().filter(move |name| needed.contains(name))
    }

    /// The fields of a variant's class.
    fn part_names(&self, id: TypeRef, variant: usize, case: &Case) -> Vec<String> {
        let name = |position| match self.interface[id].definition {
            Some(_) => {
                self.spelling.part(id, variant, position).cloned().unwrap_or_else(|| format!("_{position}"))
            }
            None => "value".to_owned(),
        };
        (0..case.parts.len()).map(name).collect()
    }

    /// Whether a `&` parameter is of a type whose objects cannot be changed, so that its new value is returned.
    fn is_replaced(&self, slot: &Slot) -> bool {
        let is_mutable = match self.interface[slot.ty].shape {
            Shape::Handle(_) => !self.interface.is_function(slot.ty),
            ref shape => matches!(shape, Shape::Struct(_) | Shape::List(_) | Shape::Array(..)),
        };
        slot.passing == Passing::Place && !is_mutable
    }
}

/// What a call returns to Python, which for a `Result` is what `Ok` holds.
fn visible_result(interface: &Interface, export: &Export) -> Option<TypeRef> {
    let ty = export.result.as_ref()?.ty;
    let Shape::Enum(EnumKind::Result, _, cases) = &interface[ty].shape else { return Some(ty) };
    cases[0].parts.first().map(|part| part.ty).filter(|&ty| !matches!(interface[ty].shape, Shape::Void))
}

/// A resource's own `close` that can stand for Python's: it takes the resource, and gives at most an error.
fn is_close(interface: &Interface, export: &Export) -> bool {
    let takes_only_self = matches!(&export.params[..], [only] if export.is_method && only.mode == Mode::Take);
    export.label.name == "close" && takes_only_self && visible_result(interface, export).is_none()
}
