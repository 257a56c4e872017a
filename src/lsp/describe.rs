//! What to show of a symbol: its declaration and its documentation.

use super::analysis::Analysis;
use super::ownership;
use crate::source::Span;
use crate::symbols::{BuiltIn, NodeId, SymbolId};
use crate::syntax::ast::{Ast, Binding, Function, Generic, ItemKind, StmtKind, Variable};
use crate::syntax::operator::Operator;
use crate::syntax::{ItemId, doc_text};
use crate::types::{SymbolKind, Type, TypeId};

const MOST_LINES: usize = 24;

/// Something that can be called, in the pieces that signature help tells apart.
pub struct Callable {
    pub head: String,
    pub params: Vec<String>,
    pub tail: String,
}

impl Callable {
    fn new(name: &str, params: Vec<String>, result: Option<String>) -> Callable {
        Callable {
            head: format!("{name}("),
            params,
            tail: result.map_or(")".to_owned(), |result| format!(") -> {result}")),
        }
    }

    pub fn text(&self) -> String {
        [&self.head[..], &self.params.join(", "), &self.tail].concat()
    }
}

/// As it would be written in Crow, with the types that were inferred.
pub fn declaration(analysis: &Analysis, symbol: SymbolId) -> String {
    let (ast, name) = (analysis.ast_of(symbol), analysis.name(symbol));
    if let Some(callable) = declared_callable(analysis, symbol) {
        return callable.text();
    }
    let typed = |keyword: &str| match type_of(analysis, symbol) {
        Some(ty) => format!("{keyword}{name}: {}", show(analysis, ty)),
        None => format!("{keyword}{name}"),
    };
    let variable = |variable: Variable| match (variable.binding, variable.value) {
        (Binding::Const, Some(value)) => {
            format!("{} = {}", typed("const "), excerpt(analysis, ast[value].span))
        }
        (Binding::Var, _) => typed("var "),
        _ => typed("let "),
    };
    match analysis.checked.nodes[symbol] {
        NodeId::Item(id) => {
            let model = &analysis.checked.model;
            let data = &model.symbols[symbol];
            let from_name = |keyword| {
                format!(
                    "{keyword} {}",
                    excerpt(analysis, analysis.declaration(symbol).to(analysis.parsed[id].span))
                )
            };
            match &analysis.parsed[id].kind {
                ItemKind::Variable(global) => variable(*global),
                ItemKind::Import { path, .. } => format!("import {path:?}"),
                ItemKind::Error => name.to_owned(),
                ItemKind::Struct { .. } | ItemKind::Enum { .. } if model.is_marked(data.ty) => {
                    format!("[[resource]] {}", from_name(data.kind.noun()))
                }
                _ => from_name(data.kind.noun()),
            }
        }
        NodeId::Local(stmt) => match ast[stmt].kind {
            StmtKind::Let(local) => variable(local),
            _ => typed(""),
        },
        NodeId::Member(id, index) => match &analysis.parsed[id].kind {
            ItemKind::Struct { fields, .. } => {
                format!("{name}: {}", analysis.text(ast[fields[index as usize].ty].span))
            }
            _ => format!("{}.{name}", analysis.text(ast[analysis.parsed[id].name].span)),
        },
        NodeId::Generic(item, index) => {
            generic(analysis, item, index).map_or(name.to_owned(), |generic| bounded(analysis, ast, generic))
        }
        NodeId::Param(_) | NodeId::Bound(_) | NodeId::Receiver => typed(""),
        NodeId::PayloadPart(position) => {
            let variant = analysis.owner(symbol).and_then(|variant| declared_callable(analysis, variant));
            variant.and_then(|it| it.params.into_iter().nth(position as usize)).unwrap_or_else(|| typed(""))
        }
        NodeId::Label => format!("{name}: loop"),
        NodeId::BuiltIn(_) | NodeId::Module(_) | NodeId::MacroParam(_) => name.to_owned(),
    }
}

pub fn documentation(analysis: &Analysis, symbol: SymbolId) -> Option<String> {
    let span = match analysis.checked.nodes[symbol] {
        NodeId::BuiltIn(built_in) => return built_in_doc(built_in).map(str::to_owned),
        NodeId::Item(item) => analysis.parsed[item].doc,
        NodeId::Member(item, index) => match &analysis.parsed[item].kind {
            ItemKind::Struct { fields, .. } => fields[index as usize].doc,
            ItemKind::Enum { variants, .. } => variants[index as usize].doc,
            ItemKind::Proto { methods, .. } => methods[index as usize].doc,
            _ => None,
        },
        _ => None,
    };
    let data = &analysis.checked.model.symbols[symbol];
    let is_changing =
        data.kind == SymbolKind::Method && data.mutable && !ownership::always_takes_self(analysis, symbol);
    span.map(|span| doc_text(analysis.text(span)))
        .into_iter()
        .chain(is_changing.then(|| "Changes `self`.".to_owned()))
        .chain(ownership::notes(analysis, symbol))
        .reduce(|doc, more| format!("{doc}\n\n{more}"))
}

/// A function, macro or variant, or a variable that holds a function value.
pub fn callable(analysis: &Analysis, symbol: SymbolId) -> Option<Callable> {
    declared_callable(analysis, symbol).or_else(|| {
        let types = &analysis.checked.model.types;
        let Type::Func(params, result) = types.get(type_of(analysis, symbol)?) else { return None };
        let params = types.list(params).iter().map(|&ty| show(analysis, ty)).collect();
        Some(Callable::new(
            analysis.name(symbol),
            params,
            (result != Type::VOID).then(|| show(analysis, result)),
        ))
    })
}

fn declared_callable(analysis: &Analysis, symbol: SymbolId) -> Option<Callable> {
    let (ast, name) = (analysis.ast_of(symbol), analysis.name(symbol));
    let (item, member) = match analysis.checked.nodes[symbol] {
        NodeId::BuiltIn(built_in) => return built_in_callable(built_in, name),
        NodeId::Item(item) => (&analysis.parsed[item], None),
        NodeId::Member(item, index) => (&analysis.parsed[item], Some(index as usize)),
        _ => return None,
    };
    match (&item.kind, member) {
        (ItemKind::Function(id), None) => Some(function(analysis, "func", name, &ast[*id])),
        (ItemKind::Proto { methods, .. }, Some(index)) => {
            let keyword = if methods[index].changing { "var func" } else { "func" };
            Some(function(analysis, keyword, name, &ast[methods[index].function]))
        }
        (ItemKind::Macro { params, .. }, None) => {
            let params = params.iter().map(|&param| analysis.text(ast[param].span).to_owned());
            Some(Callable::new(&format!("macro {name}"), params.collect(), None))
        }
        (ItemKind::Enum { variants, .. }, Some(index)) if !variants[index].payload.is_empty() => {
            let payload =
                ast[variants[index].payload].iter().map(|&ty| analysis.text(ast[ty].span).to_owned());
            Some(Callable::new(
                &format!("{}.{name}", analysis.text(ast[item.name].span)),
                payload.collect(),
                None,
            ))
        }
        _ => None,
    }
}

fn function(analysis: &Analysis, keyword: &str, name: &str, function: &Function) -> Callable {
    let ast = analysis.parsed.ast_at(function.span);
    let receiver = function.receiver.as_ref().map(|receiver| {
        format!("{}{}", analysis.text(receiver.span), if receiver.has_self { ' ' } else { '.' })
    });
    let name = if function.operator == Some(Operator::Negate) { "-" } else { name };
    let mut head = format!("{keyword} {}{name}", receiver.unwrap_or_default());
    if !function.generics.is_empty() {
        let generics: Vec<String> =
            function.generics.iter().map(|generic| bounded(analysis, ast, generic)).collect();
        head = format!("{head}[{}]", generics.join(", "));
    }
    let params = function.params.iter().map(|param| {
        let name = ast[param.name].span;
        analysis.text(param.ty.map_or(name, |ty| name.to(ast[ty].span))).to_owned()
    });
    let params = params.chain(function.variadic.then(|| "...".to_owned())).collect();
    Callable::new(&head, params, function.result.map(|result| analysis.text(ast[result].span).to_owned()))
}

fn generic(analysis: &Analysis, item: ItemId, index: u32) -> Option<&Generic> {
    let ast = analysis.parsed.ast(item.file);
    match &analysis.parsed[item].kind {
        ItemKind::Struct { generics, .. }
        | ItemKind::Enum { generics, .. }
        | ItemKind::Proto { generics, .. }
        | ItemKind::Alias { generics, .. } => generics.get(index as usize),
        ItemKind::Function(id) => {
            let inherited = ast[*id].receiver.iter().flat_map(|receiver| &receiver.generics);
            inherited.chain(&ast[*id].generics).nth(index as usize)
        }
        _ => None,
    }
}

fn bounded(analysis: &Analysis, ast: &Ast, generic: &Generic) -> String {
    let name = ast[generic.name].span;
    analysis.text(generic.bounds.last().map_or(name, |&last| name.to(ast[last].span))).to_owned()
}

fn type_of(analysis: &Analysis, symbol: SymbolId) -> Option<TypeId> {
    Some(analysis.checked.model.symbols[symbol].ty).filter(|&ty| ty != Type::UNKNOWN && ty != Type::ERROR)
}

pub fn show(analysis: &Analysis, ty: TypeId) -> String {
    analysis.checked.model.show(ty, &analysis.parsed.names)
}

fn excerpt(analysis: &Analysis, span: Span) -> String {
    const LONGEST_LINE: usize = 200;
    let mut lines = analysis.text(span).lines();
    let shortened = |line: &str| {
        line.char_indices().nth(LONGEST_LINE).map_or(line.to_owned(), |(end, _)| format!("{}…", &line[..end]))
    };
    let mut shown: Vec<String> = lines.by_ref().take(MOST_LINES).map(shortened).collect();
    shown.extend(lines.next().map(|_| "  …".to_owned()));
    shown.join("\n")
}

fn built_in_callable(built_in: BuiltIn, name: &str) -> Option<Callable> {
    use BuiltIn::*;
    let params: &[&str] = match built_in {
        Print | Println | Eprint | Eprintln | Format | Panic => &["format", "..."],
        Assert => &["condition: bool", "format", "..."],
        _ => return None,
    };
    let result = (built_in == Format).then(|| "str".to_owned());
    Some(Callable::new(
        &format!("func {name}"),
        params.iter().map(|&param| param.to_owned()).collect(),
        result,
    ))
}

fn built_in_doc(built_in: BuiltIn) -> Option<&'static str> {
    use BuiltIn::*;
    Some(match built_in {
        Print => {
            "Writes to standard output. In the format, `{}` is the next argument and `{name}` a variable."
        }
        Println => {
            "Writes a line to standard output. In the format, `{}` is the next argument and `{name}` a variable."
        }
        Eprint => "As `print`, to standard error.",
        Eprintln => "As `println`, to standard error.",
        Format => "Gives the text that `print` would write.",
        Panic => "Ends the program with this message and status 101.",
        Assert => "Panics unless the condition holds. The message is optional.",
        Str => "A growable string of bytes, UTF-8 by convention.",
        Char => "One byte.",
        Cstr => "A C string: `*char`.",
        Eq => "Types that have `==`.",
        Ord => "Types that have `<` and `==`.",
        Hash => "Types that can be the key of a `Map`.",
        Number => "Integer and float types.",
        _ => return None,
    })
}
