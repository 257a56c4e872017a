//! Reads `[[…]]`.

use crate::check::{Checker, errors};
use crate::source::Span;
use crate::syntax::ast::{Attribute, ExprKind, Item, ItemKind};

/// Those that a program may use.
pub const ATTRIBUTES: [&str; 9] =
    ["resource", "inline", "constexpr", "extern", "name", "link", "pkg_config", "test", "unchecked"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Language {
    C,
    Cpp { header: String },
    Runtime,
}

#[derive(Debug, Default)]
pub(super) struct Attributes {
    pub language: Option<(Language, Span)>,
    pub name: Option<(String, Span)>,
    pub test: Option<Span>,
    pub resource: Option<Span>,
    pub inline: bool,
    pub unchecked: bool,
    /// These two are the library's alone.
    pub intrinsic: bool,
    pub view: bool,
}

impl Checker<'_> {
    pub(super) fn attributes(&mut self, item: &Item) -> Attributes {
        let mut found = Attributes::default();
        for attribute in &item.attributes {
            self.attribute(attribute, &mut found);
        }
        // That of a group starts before the item, and is for the functions in the group.
        if let Some(test) = found.test.filter(|test| test.start >= item.span.start)
            && !matches!(item.kind, ItemKind::Function(_) | ItemKind::Error)
        {
            self.report(errors::test_is_no_function(test));
        }
        let is_type = matches!(item.kind, ItemKind::Struct { .. } | ItemKind::Enum { .. } | ItemKind::Error);
        if let Some(mark) = found.resource.filter(|mark| mark.start >= item.span.start)
            && (!is_type || item.is_decl)
        {
            self.report(errors::resource_is_no_type(mark));
        }
        found
    }

    fn attribute(&mut self, attribute: &Attribute, found: &mut Attributes) {
        let (name, span) = (&self.parsed.names[attribute.name], attribute.span);
        let texts = self.ast[attribute.args].iter().map(|&arg| match self.ast[arg].kind {
            ExprKind::Str(literal) => std::str::from_utf8(&self.ast[literal].bytes).ok(),
            _ => None,
        });
        let in_library = self.in_library();
        match (name, &texts.collect::<Vec<_>>()[..]) {
            ("inline" | "constexpr", []) => found.inline = true,
            ("unchecked", []) => found.unchecked = true,
            ("resource", []) => found.resource = Some(span),
            ("test", []) => found.test = Some(span),
            ("extern", [Some("C")]) => found.language = Some((Language::C, span)),
            ("extern", [Some("C++"), Some(header)]) if is_header_name(header) => {
                found.language = Some((Language::Cpp { header: (*header).to_owned() }, span));
            }
            ("name", [Some(foreign)]) => found.name = Some(((*foreign).to_owned(), span)),
            ("link", [Some(library)]) if is_library_name(library) => {
                if !self.declaring.libraries.iter().any(|known| known == library) {
                    self.declaring.libraries.push((*library).to_owned());
                }
            }
            ("pkg_config", [Some(package)]) if is_library_name(package) => {
                if !self.declaring.packages.iter().any(|(known, _)| known == package) {
                    self.declaring.packages.push(((*package).to_owned(), span));
                }
            }
            ("runtime", []) if in_library => found.language = Some((Language::Runtime, span)),
            ("intrinsic", []) if in_library => found.intrinsic = true,
            ("view", []) if in_library => found.view = true,
            _ if ATTRIBUTES.contains(&name) => {
                self.report(errors::bad_attribute_arguments(span, name));
                // The item was meant to be foreign, so its missing body is no second mistake.
                found.language = found.language.take().or((name == "extern").then_some((Language::C, span)));
            }
            _ => self.report(errors::unknown_attribute(span, name, &ATTRIBUTES)),
        }
    }
}

/// It goes between the quotes of an `#include`, where nothing can be escaped.
fn is_header_name(header: &str) -> bool {
    !header.is_empty()
        && !header.contains("??")
        && !header.contains(|c: char| c.is_control() || matches!(c, '"' | '\\' | '<' | '>'))
}

/// It goes after the linker's `-l`, and into a line that Cargo reads.
fn is_library_name(library: &str) -> bool {
    library.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && library.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '+' | '.'))
}
