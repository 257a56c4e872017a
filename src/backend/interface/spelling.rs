//! The name of everything in an interface, in one language.

use super::{Case, EnumKind, Export, Interface, Shape, TypeRef};
use crate::backend::identifier::{Identifiers, Legaliser};
use crate::source::Names;

pub struct Language {
    pub legal: Legaliser,
    /// For the name of a module, which shares a scope with the caller's own code.
    pub legal_module: Legaliser,
    /// What the interface itself declares in an enum with payloads, in a `Map`, and in the value of a proto.
    pub in_tagged_enum: &'static [&'static str],
    pub in_map: &'static [&'static str],
    pub in_proto: &'static [&'static str],
    /// A member cannot have its type's name, and the methods of a plain enum stand beside it.
    pub has_classes: bool,
}

#[derive(Default)]
pub struct Spelling {
    pub modules: Vec<String>,
    /// A proto's is that of a value which holds any object, such as `AnyShape`.
    pub types: Vec<String>,
    /// For a proto, the name of what a host's own types implement.
    pub protos: Vec<String>,
    /// The fields or variants of each type.
    pub members: Vec<Vec<String>>,
    /// For each variant of each type, the names of its parts, if they have any.
    pub parts: Vec<Vec<Vec<String>>>,
    /// The exports that are named within each type, or beside it if it can have no members.
    pub methods: Vec<Vec<usize>>,
    pub exports: Vec<String>,
    pub params: Vec<Vec<String>>,
    pub constants: Vec<String>,
    pub contents: Vec<Contents>,
}

/// What stands in one module.
#[derive(Clone, Default)]
pub struct Contents {
    pub types: Vec<TypeRef>,
    /// The functions and the methods.
    exports: Vec<usize>,
    pub functions: Vec<usize>,
    pub constants: Vec<usize>,
}

impl Spelling {
    pub fn new(interface: &Interface, language: &Language) -> Spelling {
        let modules: Vec<&str> = interface.modules.iter().map(String::as_str).collect();
        let mut spelling = Spelling {
            modules: Identifiers::new(&Names::default(), language.legal_module).distinct_texts(&modules, &[]),
            types: vec![String::new(); interface.types.len()],
            protos: vec![String::new(); interface.types.len()],
            members: vec![Vec::new(); interface.types.len()],
            parts: vec![Vec::new(); interface.types.len()],
            methods: interface.types.iter().map(|(id, _)| methods_of(interface, id, language)).collect(),
            exports: vec![String::new(); interface.exports.len()],
            params: vec![Vec::new(); interface.exports.len()],
            constants: vec![String::new(); interface.constants.len()],
            contents: Vec::new(),
        };
        let names = Names::default();
        let mut identifiers = Identifiers::new(&names, language.legal);
        let contents = contents(interface, language);
        for module in &contents {
            let items = spelling.name_items(interface, module, &mut identifiers);
            let (bare, classes): (Vec<TypeRef>, _) =
                module.types.iter().partition(|&&ty| language.has_classes && interface.is_plain_enum(ty));
            classes.iter().for_each(|&ty| spelling.name_members(interface, ty, language, &mut identifiers));
            for ty in &bare {
                spelling.members[ty.index()] = identifiers.distinct_texts(&member_hints(interface, *ty), &[]);
            }
            identifiers.without(&items, |identifiers| {
                for &ty in &bare {
                    let names = identifiers.distinct_texts(&spelling.method_hints(interface, ty), &[]);
                    spelling.set_methods(ty, names);
                }
            });
            // In Rust a parameter that is named like a constant would be a pattern.
            let constants = module.constants.iter().map(|&index| &spelling.constants[index]);
            identifiers.without(constants, |identifiers| {
                for &index in &module.exports {
                    let hints =
                        Vec::from_iter(interface.exports[index].params.iter().map(|slot| &*slot.name));
                    spelling.params[index] = identifiers.distinct_texts(&hints, &[]);
                }
            });
        }
        Spelling { contents, ..spelling }
    }

    /// The name of a part of a variant, if it has one.
    pub fn part(&self, ty: TypeRef, variant: usize, position: usize) -> Option<&String> {
        self.parts[ty.index()].get(variant)?.get(position)
    }

    fn name_items(
        &mut self,
        interface: &Interface,
        module: &Contents,
        identifiers: &mut Identifiers,
    ) -> Vec<String> {
        let functions = Vec::from_iter(module.functions.iter().map(|&index| {
            let export = &interface.exports[index];
            match export.owner.and_then(|owner| interface[owner].definition.as_ref()) {
                Some((owner, _)) => format!("{}_{}", owner.name, export.label.name),
                None => export.label.name.clone(),
            }
        }));
        let constants = module.constants.iter().map(|&index| &interface.constants[index].label);
        let types =
            module.types.iter().filter_map(|&ty| interface[ty].definition.as_ref()).map(|(label, _)| label);
        let hints = functions.iter().chain(constants.chain(types).map(|label| &label.name));
        let protos = Vec::from_iter(module.types.iter().filter(|&&ty| interface.is_proto(ty)));
        let values = protos.iter().filter_map(|&&ty| interface[ty].definition.as_ref());
        let values = Vec::from_iter(values.map(|(label, _)| format!("Any{}", label.name)));
        let hints = Vec::from_iter(hints.chain(&values).map(String::as_str));
        let items = identifiers.distinct_texts(&hints, &[]);
        let mut names = items.iter().cloned();
        module.functions.iter().zip(&mut names).for_each(|(&index, name)| self.exports[index] = name);
        module.constants.iter().zip(&mut names).for_each(|(&index, name)| self.constants[index] = name);
        module.types.iter().zip(&mut names).for_each(|(ty, name)| self.types[ty.index()] = name);
        for (ty, name) in protos.iter().zip(names) {
            self.protos[ty.index()] = std::mem::replace(&mut self.types[ty.index()], name);
        }
        items
    }

    fn name_members(
        &mut self,
        interface: &Interface,
        ty: TypeRef,
        language: &Language,
        identifiers: &mut Identifiers,
    ) {
        let mut reserved = Vec::from_iter(language.has_classes.then_some(&*self.types[ty.index()]));
        reserved
            .extend((language.has_classes && interface.is_proto(ty)).then_some(&*self.protos[ty.index()]));
        reserved.extend(match interface[ty].shape {
            Shape::Enum(EnumKind::Tagged, ..) => language.in_tagged_enum,
            _ if interface.is_proto(ty) => language.in_proto,
            _ if interface.is_map(ty) => language.in_map,
            _ => &[],
        });
        let hints = [member_hints(interface, ty), self.method_hints(interface, ty)];
        let mut names = identifiers.distinct_texts(&hints.concat(), &reserved);
        self.set_methods(ty, names.split_off(hints[0].len()));
        self.members[ty.index()] = names;
        if let Shape::Enum(_, _, cases) = &interface[ty].shape {
            let name_parts = |case: &Case| {
                let named = case.parts.iter().map(|part| &*part.label.name).filter(|name| !name.is_empty());
                identifiers.distinct_texts(&Vec::from_iter(named), &[])
            };
            self.parts[ty.index()] = cases.iter().map(name_parts).collect();
        }
    }

    fn method_hints<'i>(&self, interface: &'i Interface, ty: TypeRef) -> Vec<&'i str> {
        self.methods[ty.index()].iter().map(|&index| &*interface.exports[index].label.name).collect()
    }

    fn set_methods(&mut self, ty: TypeRef, names: Vec<String>) {
        self.methods[ty.index()].iter().zip(names).for_each(|(&index, name)| self.exports[index] = name);
    }
}

fn member_hints(interface: &Interface, ty: TypeRef) -> Vec<&str> {
    match &interface[ty].shape {
        Shape::Struct(parts) => parts.iter().map(|part| &*part.label.name).collect(),
        Shape::Enum(_, _, cases) => cases.iter().map(|case| &*case.label.name).collect(),
        _ => Vec::new(),
    }
}

/// Whether it is named among the items of its module. A function of a plain enum has no argument to tell it from another's.
fn stands_alone(interface: &Interface, export: &Export, language: &Language) -> bool {
    export
        .owner
        .is_none_or(|owner| language.has_classes && !export.is_method && interface.is_plain_enum(owner))
}

/// Operators come last, so that a method keeps its name beside the word for one.
fn methods_of(interface: &Interface, ty: TypeRef, language: &Language) -> Vec<usize> {
    let mut methods = interface[ty].exports.clone();
    methods.retain(|&index| !stands_alone(interface, &interface.exports[index], language));
    methods.sort_by_key(|&index| interface.exports[index].overload.is_some());
    methods
}

fn contents(interface: &Interface, language: &Language) -> Vec<Contents> {
    let mut contents = vec![Contents::default(); interface.modules.len()];
    for (id, crossing) in interface.types.iter() {
        if let Some((_, module)) = crossing.definition {
            contents[module].types.push(id);
        }
    }
    for (index, export) in interface.exports.iter().enumerate() {
        contents[export.module].exports.push(index);
        let is_function = export.role.is_none() && stands_alone(interface, export, language);
        contents[export.module].functions.extend(is_function.then_some(index));
    }
    for (index, constant) in interface.constants.iter().enumerate() {
        contents[constant.module].constants.push(index);
    }
    contents
}

/// The lines of a doc comment, without characters that could end, join or reorder lines of code.
pub fn doc_lines(doc: &str) -> impl Iterator<Item = String> {
    let is_safe =
        |c: &char| !c.is_control() && !matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    doc.lines().map(move |line| {
        line.replace('\t', " ").chars().filter(is_safe).collect::<String>().trim_end().to_owned()
    })
}

/// Moves each line that is not empty to the right.
pub fn indent(text: &str, margin: &str) -> String {
    let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
    let mut indented = String::with_capacity(text.len() + margin.len() * (line_ends.clone().count() + 1));
    line_ends.chain([text.len()]).fold(0, |start, end| {
        let line = &text[start..end];
        indented += if matches!(line, "" | "\n") { "" } else { margin };
        indented += line;
        end
    });
    indented
}
