//! Debug information. Only the user's functions get it, so a debugger steps over the library.

use std::path::Path;

use indoc::formatdoc;
use rustc_hash::FxHashMap;

use super::aliasing::Metadata;
use super::ir::{Escaped, Relative, put, spelled};
use super::module::Module;
use super::names::Names;
use crate::backend::debug::{self, placed};
use crate::mir::{Function, FunctionId, Global, Program, Ty, TypeKind};
use crate::source::{File, FileId, Position};

/// The node of the compilation unit, which all parts of the module share.
const UNIT: u32 = Metadata::FIRST - 1;
/// How many structs deep the fields of a variable can be named. The printers show all of it.
const DEEPEST_FIELDS: u32 = 2;

#[derive(Default)]
pub struct LineTables {
    files: FxHashMap<FileId, Relative>,
    /// The members of the unit's list of globals.
    globals: Vec<String>,
}

/// The debug information of one function.
#[derive(Clone, Copy)]
pub struct Subprogram {
    /// The innermost scope that is open.
    pub node: Relative,
    pub file_node: Relative,
    file: FileId,
}

impl LineTables {
    /// The node for one of the user's globals.
    pub fn global(&mut self, metadata: &mut Metadata, program: &Program, global: &Global) -> Option<String> {
        global.symbol.filter(|_| !program[global.module].built_in)?;
        let (name, ty) =
            (spelled(Escaped(program[global.name].as_bytes())), describe_type(program, global.ty));
        let variable = metadata.add(&format!(
            "distinct !DIGlobalVariable(name: \"{name}\", scope: !{UNIT}, type: {ty}, isLocal: true, isDefinition: true)"
        ));
        let node =
            metadata.add(&format!("!DIGlobalVariableExpression(var: !{variable}, expr: !DIExpression())"));
        self.globals.push(format!("!{}", node.1));
        self.globals.last().cloned()
    }

    pub fn subprogram(
        &mut self,
        metadata: &mut Metadata,
        program: &Program,
        function: &Function,
        Position { file, line, .. }: Position,
    ) -> Option<Subprogram> {
        let source = Some(&program.sources[file]).filter(|source| !source.built_in)?;
        let file_node = *self.files.entry(file).or_insert_with(|| metadata.add(&describe_file(source)));
        let name = spelled(Escaped(program[function.name].as_bytes()));
        let node = metadata.add(&format!(
            "distinct !DISubprogram(name: \"{name}\", file: !{file_node}, line: {line}, scopeLine: {line}, \
             type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: !{UNIT})"
        ));
        Some(Subprogram { node, file_node, file })
    }
}

impl Subprogram {
    /// Makes `location` the attachment for code at `position`, unless that is in another file.
    pub fn locate(self, position: Position, location: &mut String) {
        if position.file == self.file {
            location.clear();
            put!(location, ", !dbg !DILocation(line: ", position.line, ", scope: !", self.node, ")");
        }
    }
}

fn describe_file(file: &File) -> String {
    let path = spelled(Escaped(file.path.as_os_str().as_encoded_bytes()));
    format!("!DIFile(filename: \"{path}\", directory: \"\")")
}

/// Only in C++ does gdb let a script say what `xs[i]` means.
pub fn describe_unit(root: &File, tables: &LineTables) -> String {
    let (file, version, globals) = (describe_file(root), UNIT - 1, tables.globals.join(", "));
    formatdoc! {r#"
        !{UNIT} = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: {file}, producer: "crowc", emissionKind: FullDebug, globals: !{{{globals}}})
        !{version} = !{{i32 2, !"Debug Info Version", i32 3}}
        !llvm.dbg.cu = !{{!{UNIT}}}
        !llvm.module.flags = !{{!{version}}}
    "#}
}

/// Says which folder the relative paths in `ir` start from.
pub fn set_folder(ir: &str, folder: &Path) -> String {
    let folder = spelled(Escaped(folder.as_os_str().as_encoded_bytes()));
    ir.replace("directory: \"\")", &format!("directory: \"{folder}\")"))
}

/// The printers know a type by this name.
fn type_symbol(ty: Ty) -> String {
    format!("crow_type_{}", ty.index())
}

pub fn describe_type(program: &Program, ty: Ty) -> String {
    type_node(program, ty, DEEPEST_FIELDS)
}

fn type_node(program: &Program, ty: Ty, depth: u32) -> String {
    let bits = 8 * program[ty].size;
    let name = type_symbol(ty);
    let basic =
        |encoding| format!("!DIBasicType(name: \"{name}\", size: {bits}, encoding: DW_ATE_{encoding})");
    let members = match &program[ty].kind {
        TypeKind::Bool => return basic("boolean"),
        TypeKind::Char => return basic("unsigned_char"),
        TypeKind::Int(int) => return basic(if int.is_signed() { "signed" } else { "unsigned" }),
        TypeKind::Float(_) => return basic("float"),
        &TypeKind::Pointer(target) => {
            let target = if depth == 0 { "null".to_owned() } else { type_node(program, target, depth - 1) };
            return format!("!DIDerivedType(tag: DW_TAG_pointer_type, baseType: {target}, size: {bits})");
        }
        TypeKind::Struct(_, fields) if depth > 0 => {
            Vec::from_iter(placed(program, fields).map(|(offset, field)| {
                format!(
                    "!DIDerivedType(tag: DW_TAG_member, name: \"{}\", baseType: {}, size: {}, offset: {})",
                    spelled(Escaped(program[field.name].as_bytes())),
                    type_node(program, field.ty, depth - 1),
                    8 * program[field.ty].size,
                    8 * offset,
                )
            }))
        }
        _ => Vec::new(),
    };
    let members = members.join(", ");
    format!(
        "!DICompositeType(tag: DW_TAG_structure_type, name: \"{name}\", size: {bits}, elements: !{{{members}}})"
    )
}

/// Adds the entry by which a panic's list of callers knows the function.
pub fn put_caller_label(module: &mut Module, id: FunctionId, out: &mut String) {
    let function = &module.program[id];
    if module.options.line_tables
        && cfg!(target_os = "linux")
        && let Some(position) = module.sites.outermost(function.site)
        && let Some(label) = debug::caller_label(module.program, function, position)
    {
        let text = module.constant(&c_string(&label));
        put!(out, "@.label", id.index(), " = internal global { ptr, ptr } { ptr ", module.names.function(id));
        put!(out, ", ", text, " }, section \"crow_fns\", align 8\n\n");
    }
}

/// The definition of the global that holds the script for gdb.
pub fn gdb_script(program: &Program, names: &Names) -> String {
    let table_symbol = |table| names.global(table).trim_matches(['@', '"']).replace('\\', "");
    let script = c_string(&debug::gdb_script(program, |ty| Some(type_symbol(ty)), table_symbol));
    format!("@.gdb = internal constant {script}, section \".debug_gdb_scripts\", align 1\n")
}

fn c_string(text: &str) -> String {
    format!("[{} x i8] c\"{}\\00\"", text.len() + 1, spelled(Escaped(text.as_bytes())))
}
