//! The MIR as text, for people and for golden files. Nothing reads it back; `docs/mir.md` explains the notation.

mod code;
mod spelling;

use std::fmt::{self, Write};

use super::{Changes, Function, Global, Program, Static, Ty, TypeKind};
use crate::types::Linkage;
use code::BodyPrinter;
pub(super) use spelling::Spelling;

/// The program's types, globals and functions, in that order.
pub fn print(program: &Program) -> String {
    let mut out = String::new();
    write_program(&mut out, &Spelling::new(program)).expect("a String accepts any text");
    out
}

fn write_program(out: &mut String, spelling: &Spelling) -> fmt::Result {
    let program = spelling.program;
    for (ty, _) in program.types.iter() {
        write_type(out, spelling, ty)?;
    }
    for (id, global) in program.globals.iter() {
        write_linkage(out, &global.linkage)?;
        write_global(out, spelling, spelling.global(id), global)?;
    }
    for (id, function) in program.functions.iter() {
        if !out.is_empty() {
            out.push('\n');
        }
        let roles = [
            (program.main == Some(id), "entry"),
            (program.initialiser == Some(id), "initialiser"),
            (program.tests.contains(&id), "test"),
            (function.takes_site, "takes_site"),
        ];
        for (_, role) in roles.iter().filter(|(applies, _)| *applies) {
            write!(out, "[[{role}]] ")?;
        }
        write_function(out, spelling, spelling.function(id), function)?;
    }
    Ok(())
}

fn write_type(out: &mut String, spelling: &Spelling, ty: Ty) -> fmt::Result {
    let program = spelling.program;
    if program[ty].is_resource && matches!(program[ty].kind, TypeKind::Struct(..) | TypeKind::Enum(..)) {
        out.push_str("[[resource]] ");
    }
    match &program[ty].kind {
        TypeKind::Struct(_, fields) => {
            write!(out, "struct {} {{", spelling.ty(ty))?;
            write_list(out, fields, |out, field| {
                write!(out, "{}: {}", &program[field.name], spelling.ty(field.ty))
            })?;
            writeln!(out, "}}")
        }
        TypeKind::Enum(_, repr, variants) => {
            write!(out, "enum {}: {} {{", spelling.ty(ty), repr.name())?;
            write_list(out, variants, |out, variant| match variant.payload {
                Some(payload) => {
                    write!(out, "{}({}) = {}", &program[variant.name], spelling.ty(payload), variant.tag)
                }
                None => write!(out, "{} = {}", &program[variant.name], variant.tag),
            })?;
            writeln!(out, "}}")
        }
        TypeKind::Opaque(_) => writeln!(out, "decl struct {}", spelling.ty(ty)),
        _ => Ok(()),
    }
}

fn write_global(
    out: &mut String,
    spelling: &Spelling,
    name: impl fmt::Display,
    global: &Global,
) -> fmt::Result {
    let keyword = match global.changes {
        Changes::Never => "const",
        Changes::Once => "let",
        Changes::Freely => "var",
    };
    write!(out, "{keyword} {name}: {}", spelling.ty(global.ty))?;
    if global.initial != Static::Zero {
        out.push_str(" = ");
        write_static(out, spelling, &global.initial, global.ty)?;
    }
    writeln!(out)
}

fn write_static(out: &mut String, spelling: &Spelling, value: &Static, ty: Ty) -> fmt::Result {
    match value {
        Static::Zero => write!(out, "zero"),
        Static::Int(bits) => write!(out, "{}", spelling.int(*bits, ty)),
        Static::Float(bits) => write!(out, "{}", spelling.float(*bits, ty)),
        Static::Function(id) => write!(out, "{}", spelling.function(*id)),
        Static::Aggregate(parts) => {
            out.push('{');
            write_list(out, parts.iter().enumerate(), |out, (index, part)| {
                write_static(out, spelling, part, spelling.program.part(ty, index))
            })?;
            write!(out, "}}")
        }
    }
}

fn write_function(
    out: &mut String,
    spelling: &Spelling,
    name: impl fmt::Display,
    function: &Function,
) -> fmt::Result {
    write_linkage(out, &function.linkage)?;
    let export = if function.exported { "export " } else { "" };
    let decl = if function.is_defined() { "" } else { "decl " };
    write!(out, "{export}{decl}func {name}(")?;
    let printer = BodyPrinter::new(spelling, &function.body);
    write_list(out, function.params(), |out, param| printer.declaration(out, param))?;
    if function.is_variadic() {
        out.push_str(", ...");
    }
    out.push(')');
    if !matches!(spelling.program[function.result].kind, TypeKind::Void) {
        write!(out, " -> {}", spelling.ty(function.result))?;
    }
    if function.is_defined() {
        out.push(' ');
        printer.block(out, &function.body.block, 0)?;
    }
    writeln!(out)
}

fn write_linkage(out: &mut String, linkage: &Linkage) -> fmt::Result {
    match linkage {
        Linkage::Crow => Ok(()),
        Linkage::DefinedForC(name) | Linkage::C { name, .. } => write!(out, "[[c({name:?})]] "),
        Linkage::Cpp { name, header, .. } => write!(out, "[[cpp({name:?}, {header:?})]] "),
        Linkage::Imported { code, .. } => write!(out, "[[imported({code:?})]] "),
        Linkage::Host { method, .. } => write!(out, "[[host({method})]] "),
        Linkage::Runtime(name) => write!(out, "[[runtime({name:?})]] "),
    }
}

/// Writes `items` with commas between them.
fn write_list<W: Write, T>(
    out: &mut W,
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut W, T) -> fmt::Result,
) -> fmt::Result {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.write_str(", ")?;
        }
        write_item(out, item)?;
    }
    Ok(())
}
