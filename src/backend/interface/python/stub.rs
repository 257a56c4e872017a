//! The `.pyi` file, which tells editors and type checkers what the module has.

use rustc_hash::FxHashSet;

use super::script::doc_text;
use super::{Module, is_close, visible_result};
use crate::backend::interface::spelling::indent;
use crate::backend::interface::{EnumKind, Export, Mode, Part, Shape, Slot, Target, TypeRef};
use crate::mir::{Overload, Passing};

const PREAMBLE: &str = include_str!("../../../../cpp-templates/python/preamble.pyi");
const MARGIN: &str = "    ";

struct Stub<'m> {
    module: &'m Module,
    /// The names in any class. Each hides a builtin or a class from the annotations beside it.
    members: FxHashSet<&'m str>,
    /// Those in the module hide only builtins.
    items: FxHashSet<&'m str>,
}

/// A parameter takes more kinds of object than a result can be.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Parameter,
    Result,
}

impl Module {
    pub fn stub(&self) -> String {
        let spelling = &self.spelling;
        let methods =
            self.classes().flat_map(|id| &self.interface[id].exports).map(|&index| &spelling.exports[index]);
        let members = spelling.members.iter().chain(spelling.parts.iter().flatten()).flatten().chain(methods);
        let items =
            spelling.types.iter().chain(&spelling.protos).chain(&spelling.exports).chain(&spelling.constants);
        Stub {
            module: self,
            members: members.map(String::as_str).collect(),
            items: items.map(String::as_str).collect(),
        }
        .text()
    }

    /// The type as a message names it.
    pub fn annotation(&self, id: TypeRef) -> String {
        Stub { module: self, members: FxHashSet::default(), items: FxHashSet::default() }
            .ty(id, Position::Result)
    }
}

impl Stub<'_> {
    fn text(&self) -> String {
        let Module { interface, spelling, .. } = self.module;
        let mut sections = vec![PREAMBLE.to_owned()];
        sections.extend(self.module.wrappers().map(|name| {
            format!("@dataclasses.dataclass\nclass {name}(typing.Generic[_T]):\n{MARGIN}value: _T\n")
        }));
        for (constant, name) in interface.constants.iter().zip(&spelling.constants) {
            let ty = self.ty(constant.ty, Position::Result);
            sections.push(format!("{name}: typing.Final[{ty}]\n{}", docstring(&constant.label.doc)));
        }
        sections.extend(self.module.classes().map(|id| self.class(id)));
        sections.extend(spelling.contents[0].functions.iter().map(|&index| self.function(index)));
        let classes =
            self.module.classes().map(|id| self.module.class_name(id)).chain(self.module.wrappers());
        let hidden = classes
            .chain(spelling.protos.iter().map(String::as_str))
            .filter(|name| self.members.contains(name));
        sections.extend(hidden.map(|name| format!("_Class_{name} = {name}\n")));
        sections.join("\n")
    }

    fn class(&self, id: TypeRef) -> String {
        let Module { interface, spelling, .. } = self.module;
        let (crossing, name, members) =
            (&interface[id], self.module.class_name(id), &spelling.members[id.index()]);
        let doc = crossing.definition.as_ref().map_or("", |(label, _)| &label.doc);
        let (head, mut body) = match &crossing.shape {
            Shape::Struct(parts) => (
                format!("@dataclasses.dataclass\nclass {name}"),
                self.fields(parts, members, self.module.has_defaults(id)),
            ),
            Shape::Enum(EnumKind::Plain, _, cases) => {
                let lines = members.iter().zip(cases);
                let lines = lines
                    .map(|(name, case)| format!("{name} = {}\n{}", case.tag, docstring(&case.label.doc)));
                (format!("class {name}(enum.Enum)"), lines.collect())
            }
            Shape::Enum(_, _, cases) => {
                let variants = cases.iter().enumerate().map(|(index, case)| {
                    let head = format!(
                        "@dataclasses.dataclass\nclass {}({})",
                        members[index],
                        self.class_named(name)
                    );
                    block(
                        &head,
                        &case.label.doc,
                        &self.fields(&case.parts, &self.module.part_names(id, index, case), false),
                    )
                });
                (format!("class {name}"), variants.collect())
            }
            _ if crossing.holds.resource => (format!("class {name}(_Resource)"), String::new()),
            _ => (format!("class {name}"), String::new()),
        };
        for &index in &crossing.exports {
            let export = &interface.exports[index];
            if !matches!(export.overload, Some(Overload::EQUAL | Overload::Hash))
                && !is_close(interface, export)
            {
                body += &self.function(index);
            }
            if export.overload == Some(Overload::LESS) {
                body += &self.function(index).replacen("__lt__", "__le__", 1);
            }
        }
        if !interface.is_proto(id) {
            return block(&head, doc, &body);
        }
        let proto = &spelling.protos[id.index()];
        let start = format!("def __init__(self, wrapped: {}, /) -> None: ...\n", self.class_named(proto));
        block(&format!("class {proto}(typing.Protocol)"), doc, &body)
            + "\n"
            + &block(&head, "", &(start + &body))
    }

    fn fields(&self, parts: &[Part], names: &[String], has_defaults: bool) -> String {
        let default = if has_defaults { " = ..." } else { "" };
        let field = |(part, name): (&Part, _)| {
            format!("{name}: {}{default}\n{}", self.ty(part.ty, Position::Result), docstring(&part.label.doc))
        };
        parts.iter().zip(names).map(field).collect()
    }

    fn function(&self, index: usize) -> String {
        let Module { interface, spelling, .. } = self.module;
        let export = &interface.exports[index];
        let decorator = match export.target {
            Target::Field(_) => format!("@{}\n", self.builtin("property")),
            _ if export.owner.is_some() && !export.is_method => {
                format!("@{}\n", self.builtin("staticmethod"))
            }
            _ => String::new(),
        };
        // Python's own classes meet a proto, whatever they call the parameters.
        let is_required = export.owner.is_some_and(|owner| interface.is_proto(owner));
        let position = if is_required { Position::Result } else { Position::Parameter };
        let param = |(at, (slot, name))| match at {
            0 if export.is_method => "self".to_owned(),
            _ => format!("{name}: {}", self.parameter(slot, position)),
        };
        let params = export.params.iter().zip(&spelling.params[index]).enumerate().map(param);
        let params = Vec::from_iter(params.chain(is_required.then(|| "/".to_owned()))).join(", ");
        let result = self.outputs(export, Position::Result).unwrap_or("None".to_owned());
        block(
            &format!("{decorator}def {}({params}) -> {result}", spelling.exports[index]),
            &export.label.doc,
            "",
        )
    }

    fn outputs(&self, export: &Export, position: Position) -> Option<String> {
        let replaced = export.params.iter().filter(|slot| self.module.is_replaced(slot)).map(|slot| slot.ty);
        match &Vec::from_iter(visible_result(&self.module.interface, export).into_iter().chain(replaced))[..]
        {
            [] => None,
            &[only] => Some(self.ty(only, position)),
            all => Some(self.generic("tuple", all.iter().map(|&ty| self.ty(ty, position)))),
        }
    }

    /// What a callback is given is a result, from Crow's side.
    fn parameter(&self, slot: &Slot, position: Position) -> String {
        let module = self.module;
        match module.interface[slot.ty].shape {
            _ if slot.passing != Passing::Place || module.is_replaced(slot) => self.ty(slot.ty, position),
            _ if module.is_bytes(slot.ty) && position == Position::Result => self.builtin("bytearray"),
            ref shape @ (Shape::List(element) | Shape::Array(element, _))
                if position == Position::Parameter =>
            {
                let list = self.generic("list", [self.ty(element, Position::Result)]);
                let keeps_length =
                    matches!(shape, Shape::Array(..)) || matches!(slot.mode, Mode::InPlace { .. });
                match keeps_length && self.fits_buffer(element) {
                    true => format!("{list} | _Buffer"),
                    false if module.is_bytes(slot.ty) => format!("{list} | {}", self.builtin("bytearray")),
                    false => list,
                }
            }
            _ if module.interface.is_proto(slot.ty) && slot.mode != Mode::Callback => {
                self.class_named(module.class_name(slot.ty))
            }
            _ => self.ty(slot.ty, Position::Result),
        }
    }

    fn callable(&self, id: TypeRef, position: Position) -> String {
        let call = &self.module.interface.exports[self.module.interface.methods(id)[0]];
        let params =
            Vec::from_iter(call.params[1..].iter().map(|slot| self.parameter(slot, Position::Result)));
        let ignored =
            || if position == Position::Parameter { self.builtin("object") } else { "None".to_owned() };
        format!(
            "_abc.Callable[[{}], {}]",
            params.join(", "),
            self.outputs(call, position).unwrap_or_else(ignored)
        )
    }

    fn fits_buffer(&self, element: TypeRef) -> bool {
        match self.module.interface[element].shape {
            Shape::Array(inner, _) => self.fits_buffer(inner),
            ref shape => matches!(shape, Shape::Int(_) | Shape::Float(_) | Shape::Bool | Shape::Char),
        }
    }

    fn ty(&self, id: TypeRef, position: Position) -> String {
        let (module, crossing) = (self.module, &self.module.interface[id]);
        match &crossing.shape {
            Shape::Void => "None".to_owned(),
            Shape::Bool => self.builtin("bool"),
            Shape::Char | Shape::Str => self.builtin("str"),
            Shape::Int(_) | Shape::Pointer(_) => self.builtin("int"),
            Shape::Float(_) => self.builtin("float"),
            &(Shape::List(element) | Shape::Array(element, _)) => match position {
                Position::Result if module.is_bytes(id) => self.builtin("bytes"),
                Position::Result => self.generic("list", [self.ty(element, position)]),
                Position::Parameter => {
                    let buffer = if self.fits_buffer(element) { " | _Buffer" } else { "" };
                    format!("_abc.Sequence[{}]{buffer}", self.ty(element, position))
                }
            },
            Shape::Tuple(parts) => self.generic("tuple", parts.iter().map(|part| self.ty(part.ty, position))),
            Shape::Enum(kind, _, cases) if crossing.definition.is_none() => {
                let choices = cases.iter().enumerate().map(|(index, case)| {
                    let payload =
                        |position| case.parts.first().map_or("None".into(), |it| self.ty(it.ty, position));
                    match module.wrapper(*kind, index, case) {
                        Some(class) => format!("{}[{}]", self.class_named(class), payload(Position::Result)),
                        None => payload(position),
                    }
                });
                let mut choices = Vec::from_iter(choices);
                choices.sort_by_key(|choice| choice == "None");
                choices.join(" | ")
            }
            _ if module.interface.is_function(id) => self.callable(id, position),
            _ if module.interface.is_proto(id) => self.class_named(&module.spelling.protos[id.index()]),
            _ => match module.entry_types(id).filter(|_| module.dicts.contains(&id)) {
                Some((key, value)) => {
                    let parts = [self.ty(key, Position::Result), self.ty(value, position)];
                    match position {
                        Position::Result => self.generic("dict", parts),
                        Position::Parameter => format!("_abc.Mapping[{}]", parts.join(", ")),
                    }
                }
                None => self.class_named(module.class_name(id)),
            },
        }
    }

    fn generic(&self, name: &str, arguments: impl IntoIterator<Item = String>) -> String {
        format!("{}[{}]", self.builtin(name), Vec::from_iter(arguments).join(", "))
    }

    fn builtin(&self, name: &str) -> String {
        if self.members.contains(name) || self.items.contains(name) {
            format!("builtins.{name}")
        } else {
            name.to_owned()
        }
    }

    fn class_named(&self, name: &str) -> String {
        if self.members.contains(name) { format!("_Class_{name}") } else { name.to_owned() }
    }
}

/// A class or a function.
fn block(head: &str, doc: &str, body: &str) -> String {
    match docstring(doc) + body {
        inside if inside.is_empty() => format!("{head}: ...\n"),
        inside => format!("{head}:\n{}", indent(&inside, MARGIN)),
    }
}

fn docstring(doc: &str) -> String {
    let text = doc_text(doc).replace('\\', "\\\\").replace('"', "\\\"");
    if text.is_empty() { text } else { format!("\"\"\"{text}\"\"\"\n") }
}
