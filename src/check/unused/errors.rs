//! The wording of the warnings.

use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::syntax::ast::Item;
use crate::types::SymbolKind;

pub fn unused_import(name: &str, span: Span, import: &Item) -> Diagnostic {
    Diagnostic::new(Code::UnusedImport, format!("the import `{name}` is never used"))
        .label(span, "")
        .help("remove it; or, if the module is needed for what it does by itself, write `import _ = \"…\"`")
        .fix(import.span, "")
}

pub fn unused_item(kind: SymbolKind, name: &str, span: Span, item: &Item) -> Diagnostic {
    let warning = Diagnostic::new(Code::UnusedItem, format!("the {} `{name}` is never used", kind.noun()))
        .label(span, "")
        .help(format!("remove it, or name it `_{name}` to keep it"));
    match kind {
        // Its initialiser may have effects.
        SymbolKind::Global => warning.fix(span, format!("_{name}")),
        _ => warning.fix(item.doc.map_or(item.span, |doc| doc.min(item.span).to(item.span)), ""),
    }
}

pub fn unused_local(name: &str, span: Span, is_field_too: bool) -> Diagnostic {
    let quiet = if is_field_too { format!("{name}: _") } else { format!("_{name}") };
    Diagnostic::new(Code::UnusedLocal, format!("`{name}` is never used"))
        .label(span, "")
        .help(format!("if that is meant, write `{quiet}`"))
        .fix(span, quiet)
}
