use super::SymbolTreeFactory;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Names, Span};
use crate::symbols::{BuiltIn, ScopeKind, SymbolId};
use crate::syntax::ast::{Ident, IdentId};
use crate::syntax::{LIBRARY_MODULES, ModuleId};

/// What people bring from other languages, and what Crow calls it.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    ("string", "str"),
    ("String", "str"),
    ("float", "f64"),
    ("double", "f64"),
    ("byte", "u8"),
    ("long", "i64"),
    ("boolean", "bool"),
    ("this", "self"),
    ("nil", "null"),
    ("nullptr", "null"),
    ("NULL", "null"),
    ("printf", "print"),
    ("None", ".None"),
    ("Some", ".Some"),
    ("Ok", ".Ok"),
    ("Err", ".Err"),
    ("HashMap", "Map"),
];

/// What newcomers expect to find without an import, by the module that has it.
const IMPORTED_NAMES: &[(&str, &[&str])] = &[
    ("collections", &["Set", "Deque", "Heap", "SortedMap"]),
    ("io", &["read_line", "read_all", "read_file", "write_file"]),
    ("math", &["PI", "sqrt", "pow", "sin", "cos", "floor", "ceil", "round"]),
];

pub(super) fn declared_twice(name: &str, one: Span, other: Span) -> Diagnostic {
    let help = match name.starts_with(['+', '-', '*', '/', '%', '=', '<']) {
        true => "a type defines each operator once; make the other one a method with a name",
        false => {
            "rename one of them: there is no overloading, and types, functions and variables share their names"
        }
    };
    Diagnostic::new(Code::DeclaredTwice, format!("`{name}` is declared twice in the same scope"))
        .label(one.max(other), "declared again here")
        .label(one.min(other), "first declared here")
        .help(help)
}

pub(super) fn nameless_item(span: Span) -> Diagnostic {
    Diagnostic::new(Code::MisusedDiscard, "an item cannot be named `_`").label(span, "give this a name")
}

pub(super) fn label_hides_label(name: &str, inner: Span, outer: Span) -> Diagnostic {
    Diagnostic::new(Code::DeclaredTwice, format!("the label `{name}` hides another"))
        .label(inner, "used again here")
        .label(outer, "a loop around it has the same label")
        .help("rename one of them")
}

pub(super) fn bad_receiver(span: Span, problem: &str) -> Diagnostic {
    Diagnostic::new(
        Code::BadReceiver,
        "a method or function of a type must be on a struct or enum of its own module",
    )
    .label(span, problem)
    .help("write a function that takes the value as a parameter")
}

impl SymbolTreeFactory<'_> {
    #[cold]
    pub(super) fn report_unknown(&mut self, ident: IdentId) {
        let Ident { name, span } = self.ast[ident];
        let written = &self.parsed.names[name];
        let unknown = Diagnostic::new(Code::UnknownName, format!("cannot find `{written}` in this scope"))
            .label(span, "not declared");
        let diagnostic = if name == Names::DISCARD {
            Diagnostic::new(Code::MisusedDiscard, "`_` has no value")
                .label(span, "it can only be assigned, to discard one")
        } else if name == Names::SELF {
            unknown.help("`self` exists only in a method, such as `func (Point) length() -> f64`")
        } else if let Some(local) =
            self.declaring.map(|local| self.ast[local]).filter(|local| local.name == name)
        {
            unknown.label(local.span, "this is visible only after its declaration").help(
                "a local cannot be used in its own value; a function that calls itself goes at the top level",
            )
        } else if self.is_member_of_self(ident) {
            unknown
                .help(format!("a member is reached through `self`: write `self.{written}`"))
                .fix(span, format!("self.{written}"))
        } else if let Some((_, own)) = FOREIGN_NAMES.iter().find(|(foreign, _)| *foreign == written) {
            unknown.help(format!("Crow writes this `{own}`")).fix(span, *own)
        } else if LIBRARY_MODULES.contains(&written) {
            unknown.help(format!("add `import \"std/{written}\"`"))
        } else if let Some((module, _)) = IMPORTED_NAMES.iter().find(|(_, names)| names.contains(&written)) {
            unknown.help(format!("add `import \"std/{module}\"`, and write `{module}.{written}`"))
        } else if matches!(written, "u128" | "i128") {
            unknown.help("the widest integers are `i64` and `u64`; `math.multiply_wide` gives both halves of a product")
        } else if written == "Self" {
            unknown.help("`Self` exists only in a proto; write the name of the type")
        } else if written == "drop" {
            unknown.help("to drop `x` now, write `_ = x`")
        } else if written == "len" {
            unknown.help("it is a method: write `value.len()`")
        } else {
            let built_in = BuiltIn::ALL.iter().flat_map(|(_, spellings)| spellings.iter().copied());
            let scopes = self.tree.ancestors(self.scope).map(|scope| self.tree.symbols_in(scope));
            let candidates = self.suggestions.afford(scopes).map(|symbol| self.spelling(symbol));
            unknown.did_you_mean(span, written, candidates.chain(built_in))
        };
        self.diagnostics.push(diagnostic);
    }

    #[cold]
    pub(super) fn report_unknown_label(&mut self, ident: IdentId) {
        let (written, span) = (&self.parsed.names[self.ast[ident].name], self.ast[ident].span);
        let diagnostic =
            Diagnostic::new(Code::BadJump, format!("no loop around this has the label `{written}`"))
                .label(span, "not found")
                .help(format!("write `{written}:` before the `loop`"))
                .did_you_mean(span, written, self.labels.iter().map(|&label| self.spelling(label)));
        self.diagnostics.push(diagnostic);
    }

    #[cold]
    pub(super) fn report_not_exported(
        &mut self,
        module: ModuleId,
        ident: IdentId,
        private: Option<SymbolId>,
    ) {
        let Ident { name, span } = self.ast[ident];
        let (written, owner) =
            (&self.parsed.names[name], &self.parsed.names[self.parsed.modules[module].name]);
        let diagnostic = if let Some(item) = private {
            Diagnostic::new(Code::Private, format!("`{written}` is private to module `{owner}`"))
                .label(span, "not exported")
                .label(self.tree[item].span, "declared here")
                .help("write `export` before the item to show it to other modules")
        } else {
            let exports = self
                .suggestions
                .afford([self.tree.symbols_in(self.scope_of(module))])
                .filter(|&item| self.is_exported(item));
            let candidates = exports.map(|item| self.spelling(item));
            Diagnostic::new(Code::UnknownName, format!("module `{owner}` has no item `{written}`"))
                .label(span, "not declared there")
                .did_you_mean(span, written, candidates)
        };
        self.diagnostics.push(diagnostic);
    }

    fn spelling(&self, symbol: SymbolId) -> &str {
        &self.parsed.names[self.tree[symbol].name]
    }

    fn is_member_of_self(&self, ident: IdentId) -> bool {
        let functions = self.tree.ancestors(self.scope).filter_map(|scope| self.tree[scope].owner);
        let mut types = functions.map(|function| self.tree[function].scope);
        types.any(|ty| {
            self.tree[ty].kind == ScopeKind::Type && self.tree.lookup_in(ty, self.ast[ident].name).is_some()
        })
    }
}
