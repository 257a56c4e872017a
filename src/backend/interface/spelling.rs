//! The name of everything in an interface, in one language.

use super::{EnumKind, Interface, Shape, TypeRef};
use crate::backend::identifier::{Identifiers, Legaliser};
use crate::source::Names;

pub struct Language {
    pub legal: Legaliser,
    /// For the name of a module, which shares a scope with the caller's own code.
    pub legal_module: Legaliser,
    /// What the interface itself declares in an enum with payloads, and in a `Map`.
    pub in_tagged_enum: &'static [&'static str],
    pub in_map: &'static [&'static str],
    /// A member cannot have its type's name, and the methods of a plain enum stand beside it.
    pub has_classes: bool,
}

#[derive(Default)]
pub struct Spelling {
    pub modules: Vec<String>,
    pub types: Vec<String>,
    /// The fields or variants of each type.
    pub members: Vec<Vec<String>>,
    /// The exports that are methods of each type.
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
    pub functions: Vec<usize>,
    pub constants: Vec<usize>,
}

impl Spelling {
    pub fn new(interface: &Interface, language: &Language) -> Spelling {
        let modules: Vec<&str> = interface.modules.iter().map(String::as_str).collect();
        let mut spelling = Spelling {
            modules: Identifiers::new(&Names::default(), language.legal_module).distinct_texts(&modules, &[]),
            types: vec![String::new(); interface.types.len()],
            members: vec![Vec::new(); interface.types.len()],
            methods: interface.methods_of(),
            exports: vec![String::new(); interface.exports.len()],
            params: Vec::new(),
            constants: vec![String::new(); interface.constants.len()],
            contents: Vec::new(),
        };
        let mut identifiers = Identifiers::new(&Names::default(), language.legal);
        let contents = contents(interface);
        for module in &contents {
            let items = spelling.name_items(interface, module, &mut identifiers);
            for &ty in &module.types {
                spelling.name_members(interface, ty, &items, language, &mut identifiers);
            }
        }
        for export in &interface.exports {
            let hints: Vec<&str> = export.params.iter().map(|slot| slot.name.as_str()).collect();
            // In Rust a parameter that is named like a constant would be a pattern.
            let constants =
                contents[export.module].constants.iter().map(|&index| spelling.constants[index].as_str());
            spelling.params.push(identifiers.distinct_texts(&hints, &Vec::from_iter(constants)));
        }
        Spelling { contents, ..spelling }
    }

    fn name_items(
        &mut self,
        interface: &Interface,
        module: &Contents,
        identifiers: &mut Identifiers,
    ) -> Vec<String> {
        let functions = module.functions.iter().map(|&index| &interface.exports[index].label);
        let constants = module.constants.iter().map(|&index| &interface.constants[index].label);
        let types =
            module.types.iter().filter_map(|&ty| interface[ty].definition.as_ref()).map(|(label, _)| label);
        let hints: Vec<&str> =
            functions.chain(constants).chain(types).map(|label| label.name.as_str()).collect();
        let items = identifiers.distinct_texts(&hints, &[]);
        let mut names = items.iter().cloned();
        module.functions.iter().zip(&mut names).for_each(|(&index, name)| self.exports[index] = name);
        module.constants.iter().zip(&mut names).for_each(|(&index, name)| self.constants[index] = name);
        module.types.iter().zip(&mut names).for_each(|(ty, name)| self.types[ty.index()] = name);
        items
    }

    fn name_members(
        &mut self,
        interface: &Interface,
        ty: TypeRef,
        items: &[String],
        language: &Language,
        identifiers: &mut Identifiers,
    ) {
        let mut reserved: Vec<&str> =
            language.has_classes.then_some(&*self.types[ty.index()]).into_iter().collect();
        let mut hints: Vec<&str> = match &interface[ty].shape {
            Shape::Struct(parts) => parts.iter().map(|part| &*part.label.name).collect(),
            Shape::Enum(_, _, cases) => cases.iter().map(|case| &*case.label.name).collect(),
            _ => Vec::new(),
        };
        let methods = self.methods[ty.index()].iter().map(|&index| &*interface.exports[index].label.name);
        let names = match interface[ty].shape {
            Shape::Enum(EnumKind::Plain, ..) if language.has_classes => {
                let items: Vec<&str> = items.iter().map(String::as_str).collect();
                [
                    identifiers.distinct_texts(&hints, &[]),
                    identifiers.distinct_texts(&Vec::from_iter(methods), &items),
                ]
                .concat()
            }
            ref shape => {
                reserved.extend(match shape {
                    Shape::Enum(EnumKind::Tagged, ..) => language.in_tagged_enum,
                    Shape::Handle { is_map: true, .. } => language.in_map,
                    _ => &[],
                });
                hints.extend(methods);
                identifiers.distinct_texts(&hints, &reserved)
            }
        };
        let (members, methods) = names.split_at(names.len() - self.methods[ty.index()].len());
        self.members[ty.index()] = members.to_vec();
        self.methods[ty.index()]
            .iter()
            .zip(methods)
            .for_each(|(&index, name)| self.exports[index] = name.clone());
    }
}

fn contents(interface: &Interface) -> Vec<Contents> {
    let mut contents = vec![Contents::default(); interface.modules.len()];
    for (id, crossing) in interface.types.iter() {
        if let Some((_, module)) = crossing.definition {
            contents[module].types.push(id);
        }
    }
    for (index, export) in
        interface.exports.iter().enumerate().filter(|(_, export)| export.receiver.is_none())
    {
        contents[export.module].functions.push(index);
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
