//! What a debug build carries besides its line tables: the names of its functions, and a script for gdb.

use crate::mir::{
    ExprKind, Field, Function, Global, GlobalId, Program, Static, Ty, TypeDef, TypeKind, TypeName, Variant,
};
use crate::source::Position;
use crate::symbols::{ScopeKind, SymbolId};

/// C++ that goes after the runtime's core, and lists the callers when a program panics.
pub const CALLERS: &str = concat!(
    include_str!("../../cpp-templates/debug/executable.cpp"),
    include_str!("../../cpp-templates/debug/callers.cpp")
);
/// What goes before the core in that case.
pub const LABEL: &str = include_str!("../../cpp-templates/debug/label.hpp");

/// How a list of callers shows a function that starts at `position`, unless it is the library's or the compiler's.
pub fn caller_label(program: &Program, function: &Function, position: Position) -> Option<String> {
    let (tree, file) = (&program.nodes.tree, &program.sources[position.file]);
    let name = match function.symbol {
        _ if file.built_in || !function.is_defined() => return None,
        Some(symbol) => {
            let scope = &tree[tree[symbol].scope];
            let owner = scope.owner.filter(|_| scope.kind == ScopeKind::Type);
            Vec::from_iter(owner.into_iter().chain([symbol]).map(|it| name_of(program, it))).join(".")
        }
        None if program[function.name].ends_with("_closure") => "a function literal".to_owned(),
        None if program.initialiser.is_some_and(|id| program[id].name == function.name) => {
            "the initialiser of a global".to_owned()
        }
        None => return None,
    };
    Some(format!("{name} at {}", file.path.to_string_lossy()))
}

/// The content of the section `.debug_gdb_scripts`. `symbol` gives what a type is called in the debug information, and
/// `table_symbol` what a proto's table is called in the executable.
pub fn gdb_script(
    program: &Program,
    mut symbol: impl FnMut(Ty) -> Option<String>,
    table_symbol: impl Fn(GlobalId) -> String,
) -> String {
    /// Marks an entry that is Python text, with its name on the first line.
    const PYTHON_TEXT: char = '\x04';
    let layouts = program.types.iter().map(|(ty, def)| {
        let symbol = symbol(ty).unwrap_or_default();
        format!(r#"{{"symbol":"{symbol}","size":{},{}}}"#, def.size, layout(program, ty))
    });
    let (script, layouts) = (include_str!("../../runtime/gdb.py"), Vec::from_iter(layouts).join(","));
    let tables = program.globals.iter().filter_map(|(id, global)| {
        let held = held_with(program, global)?;
        Some(format!(r#""{}":{}"#, table_symbol(id), held.index()))
    });
    let tables = Vec::from_iter(tables).join(",");
    format!("{PYTHON_TEXT}crow-printers\n{script}\nload(r'[{layouts}]', r'{{{tables}}}')\n")
}

/// If `table` is a proto's, the type as which its thunks open their payload.
fn held_with(program: &Program, table: &Global) -> Option<Ty> {
    let Static::Aggregate(slots) = &table.initial else { return None };
    let Some(&Static::Function(thunk)) = slots.first().filter(|_| table.symbol.is_none()) else {
        return None;
    };
    let body = &program[thunk].body;
    body.exprs.iter().find_map(|(_, expr)| match expr.kind {
        ExprKind::Unbox(payload) if body[payload].ty == TypeDef::ERASED => Some(expr.ty),
        _ => None,
    })
}

/// The fields with their offsets.
pub fn placed<'p>(program: &'p Program, fields: &'p [Field]) -> impl Iterator<Item = (u64, &'p Field)> {
    fields.iter().scan(0, |end: &mut u64, field| {
        let offset = end.next_multiple_of(program[field.ty].align);
        *end = offset + program[field.ty].size;
        Some((offset, field))
    })
}

/// Members of a JSON object. Names are identifiers, and so need no escapes.
fn layout(program: &Program, ty: Ty) -> String {
    let holding = |kind, inner: Ty| format!(r#""kind":"{kind}","of":{}"#, inner.index());
    let kind = match &program[ty].kind {
        TypeKind::Bool => "bool",
        TypeKind::Char => "char",
        TypeKind::Int(int) if int.is_signed() => "signed",
        TypeKind::Int(_) => "unsigned",
        TypeKind::Float(_) => "float",
        TypeKind::Str => "str",
        TypeKind::Pointer(_) => "pointer",
        TypeKind::Void => "void",
        TypeKind::Code(_) => "function",
        &TypeKind::List(element) => return holding("list", element),
        &TypeKind::Boxed(content) => return holding("box", content),
        &TypeKind::Array(element, count) => {
            return format!(r#"{},"count":{count}"#, holding("array", element));
        }
        TypeKind::Enum(_, tag, variants) => {
            let variants = Vec::from_iter(variants.iter().map(|it| variant(program, it))).join(",");
            let (tag, offset) = (TypeDef::int(*tag).index(), program[ty].align);
            return format!(r#""kind":"enum","tag":{tag},"offset":{offset},"variants":[{variants}]"#);
        }
        TypeKind::Struct(name, fields) => match (name.symbol, fields.first()) {
            (Some(symbol), Some(first)) if program[name.module].built_in => match name_of(program, symbol) {
                "Map" => return holding("map", program.element(first.ty)),
                "Set" => return holding("set", first.ty),
                "Deque" => return holding("deque", program.element(first.ty)),
                "Heap" => return holding("wrapper", first.ty),
                "SortedMap" => return holding("sorted_map", first.ty),
                _ => return struct_layout(program, *name, fields),
            },
            (None, Some(called)) if fields.last().is_some_and(|it| it.ty == TypeDef::ERASED) => {
                if let TypeKind::Code(_) = program[called.ty].kind {
                    "func"
                } else {
                    "proto"
                }
            }
            // An enum that is a resource has a flag beside it.
            (Some(_), Some(first))
                if first.symbol.is_none() && matches!(program[first.ty].kind, TypeKind::Enum(..)) =>
            {
                return holding("wrapper", first.ty);
            }
            _ => return struct_layout(program, *name, fields),
        },
        _ => "opaque",
    };
    format!(r#""kind":"{kind}""#)
}

fn struct_layout(program: &Program, name: TypeName, fields: &[Field]) -> String {
    let shown = placed(program, fields).filter(|(_, field)| name.symbol.is_none() || field.symbol.is_some());
    let fields = shown.map(|(offset, field)| {
        let label = if name.is_tuple { "" } else { &program[field.name] };
        format!(r#"["{label}",{offset},{}]"#, field.ty.index())
    });
    let title = name.symbol.map_or(&program[name.name], |symbol| name_of(program, symbol));
    let title = if name.is_tuple { "" } else { title };
    format!(r#""kind":"struct","name":"{title}","fields":[{}]"#, Vec::from_iter(fields).join(","))
}

/// Its name, its tag, the type of its payload and a name for each part of that.
fn variant(program: &Program, variant: &Variant) -> String {
    let named = program.nodes.tree.members_of(variant.symbol);
    let part = |at| format!("\"{}\"", named.get(at).map_or("", |&part| name_of(program, part)));
    let parts = Vec::from_iter((0..variant.arity as usize).map(part)).join(",");
    let payload = variant.payload.map_or("null".to_owned(), |ty| ty.index().to_string());
    format!(r#"["{}",{},{payload},[{parts}]]"#, name_of(program, variant.symbol), variant.tag)
}

fn name_of(program: &Program, symbol: SymbolId) -> &str {
    &program[program.nodes.tree[symbol].name]
}
