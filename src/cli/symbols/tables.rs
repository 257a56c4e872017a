//! The table of each scope, as an indented tree, as JSON or as a graph.

use serde_json::Value;

use super::{Format, Listing, View};
use crate::diagnostic::{place, printable};
use crate::source::Span;
use crate::symbols::{NodeId, ScopeId, ScopeKind, SymbolId};
use crate::types::{Checked, Detail, SymbolKind, Type, TypeId, Types};

pub struct Tables {
    format: Format,
    /// The text of each module.
    modules: Vec<String>,
    /// How many boxes the graph has so far.
    boxes: usize,
}

/// The tree, indexed from the outside in.
struct Outline<'a> {
    view: &'a View<'a>,
    symbols: Vec<Vec<SymbolId>>,
    children: Vec<Vec<ScopeId>>,
}

struct Row<'a> {
    name: &'a str,
    kind: &'static str,
    ty: Option<String>,
    span: Span,
}

impl Tables {
    pub fn new(format: Format) -> Tables {
        Tables { format, modules: Vec::new(), boxes: 0 }
    }
}

impl Listing for Tables {
    fn add(&mut self, view: &View) {
        let outline = Outline::new(view);
        let scopes = view.analysis.checked.nodes.tree.scopes();
        for (module, _) in
            scopes.filter(|(_, scope)| scope.kind == ScopeKind::Module && view.shows(scope.span))
        {
            let mut text = String::new();
            match self.format {
                Format::Tree => outline.write_tree(module, "", &mut text),
                Format::Json => text = outline.json(module).to_string(),
                Format::Dot => _ = outline.write_dot(module, &mut self.boxes, &mut text),
            }
            self.modules.push(text);
        }
    }

    fn finish(&mut self) -> String {
        match self.format {
            Format::Tree => self.modules.join("\n"),
            Format::Json => format!("[{}]\n", self.modules.join(",\n")),
            Format::Dot => {
                let style = "  rankdir=LR\n  node [shape=box, fontname=monospace]\n";
                format!("digraph symbols {{\n{style}{}}}\n", self.modules.concat())
            }
        }
    }
}

impl<'a> Outline<'a> {
    fn new(view: &'a View) -> Outline<'a> {
        let tree = &view.analysis.checked.nodes.tree;
        let count = tree.scopes().count();
        let (mut symbols, mut children) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let is_written =
            |span: Span| span != Span::NONE && !view.sources[view.sources.file_at(span.start)].built_in;
        for (id, symbol) in tree.symbols().filter(|(_, symbol)| is_written(symbol.span)) {
            symbols[symbol.scope.index()].push(id);
        }
        for (id, scope) in tree.scopes().filter(|(_, scope)| is_written(scope.span)) {
            children[scope.parent.unwrap_or(id).index()].push(id);
        }
        symbols.iter_mut().for_each(|list| list.sort_by_key(|&symbol| tree[symbol].span.start));
        children.iter_mut().for_each(|list| list.sort_by_key(|&scope| tree[scope].span.start));
        Outline { view, symbols, children }
    }

    /// The kind of the scope, the name of its owner, and where it starts.
    fn heading(&self, scope: ScopeId) -> Row<'a> {
        let tree = &self.view.analysis.checked.nodes.tree;
        let owner = tree[scope].owner.map(|owner| self.row(owner));
        let kind = match (tree[scope].kind, &owner) {
            (ScopeKind::Generics, _) => "type parameters",
            (_, Some(owner)) => owner.kind,
            (ScopeKind::Function, None) => "function",
            (_, None) => "block",
        };
        Row { name: owner.map_or("", |owner| owner.name), kind, ty: None, span: tree[scope].span }
    }

    fn rows(&self, scope: ScopeId) -> impl Iterator<Item = Row<'a>> {
        self.symbols[scope.index()].iter().map(|&symbol| self.row(symbol))
    }

    fn row(&self, symbol: SymbolId) -> Row<'a> {
        let (names, model) = (&self.view.analysis.parsed.names, &self.view.analysis.checked.model);
        let (declared, data) = (model.symbols.tree[symbol], &model.symbols[symbol]);
        let is_own_type = matches!(
            data.kind,
            SymbolKind::Struct | SymbolKind::Enum | SymbolKind::Proto | SymbolKind::TypeParam
        );
        let shown = match data.detail {
            // A variant is shown as what makes one from its payload.
            Detail::Variant { payload, .. } if payload != Types::NONE => {
                model.types.intern(Type::Func(payload, data.ty))
            }
            _ => self.type_of_part(symbol).unwrap_or(data.ty),
        };
        let has_type = !is_own_type && !matches!(model.types.get(shown), Type::Unknown | Type::Error);
        let ty = has_type.then(|| model.show(shown, names));
        Row { name: &names[declared.name], kind: data.kind.noun(), ty, span: declared.span }
    }

    /// Only its variant knows the type of a payload's named part.
    fn type_of_part(&self, symbol: SymbolId) -> Option<TypeId> {
        let Checked { nodes, model, .. } = &self.view.analysis.checked;
        let NodeId::PayloadPart(position) = nodes[symbol] else { return None };
        let variant = nodes.tree[nodes.tree[symbol].scope].owner?;
        let Detail::Variant { payload, .. } = model.symbols[variant].detail else { return None };
        model.types.list(payload).get(position as usize).copied()
    }

    fn write_tree(&self, scope: ScopeId, indent: &str, out: &mut String) {
        let at = |row: &Row| place(self.view.sources, row.span.start);
        let heading = self.heading(scope);
        *out += &format!("{indent}scope of {}  {}\n", heading.text(), at(&heading));
        for row in self.rows(scope) {
            *out += &format!("{indent}  {}  {}\n", row.text(), at(&row));
        }
        let indent = format!("{indent}  ");
        self.children[scope.index()].iter().for_each(|&child| self.write_tree(child, &indent, out));
    }

    fn json(&self, scope: ScopeId) -> Value {
        let object = |row: Row| {
            let mut object = self.view.locate(row.span);
            object["name"] = Some(row.name).filter(|name| !name.is_empty()).into();
            object["kind"] = row.kind.into();
            if let Some(ty) = row.ty {
                object["type"] = ty.into();
            }
            object
        };
        let mut table = object(self.heading(scope));
        table["symbols"] = self.rows(scope).map(object).collect();
        table["scopes"] = self.children[scope.index()].iter().map(|&child| self.json(child)).collect();
        table
    }

    /// Gives the number of the scope's box.
    fn write_dot(&self, scope: ScopeId, boxes: &mut usize, out: &mut String) -> usize {
        *boxes += 1;
        let number = *boxes;
        let line = |row: Row| {
            let position = self.view.sources.position(row.span.start);
            let text = row.text().replace('\\', r"\\").replace('"', "\\\"");
            format!("{text}  {}:{}", position.line, position.column)
        };
        let rows: String = self.rows(scope).map(|row| line(row) + r"\l").collect();
        *out += &format!("  s{number} [label=\"{}\\n{rows}\"]\n", line(self.heading(scope)));
        for &child in &self.children[scope.index()] {
            let inner = self.write_dot(child, boxes, out);
            *out += &format!("  s{number} -> s{inner}\n");
        }
        number
    }
}

impl Row<'_> {
    /// `kind name: type`
    fn text(&self) -> String {
        let space = if self.name.is_empty() { "" } else { " " };
        let ty = self.ty.as_ref().map(|ty| format!(": {ty}")).unwrap_or_default();
        format!("{}{space}{}{ty}", self.kind, printable(self.name))
    }
}
