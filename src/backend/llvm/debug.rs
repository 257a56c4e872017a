//! Line tables. Only the user's functions get them, so a debugger steps over the library.

use indoc::formatdoc;
use rustc_hash::FxHashMap;

use super::aliasing::Metadata;
use super::ir::{Escaped, Relative, put, spelled};
use crate::mir::{Function, Program};
use crate::source::{File, FileId, Position};

/// The node of the compilation unit, which all parts of the module share.
const UNIT: u32 = Metadata::FIRST - 1;

#[derive(Default)]
pub struct LineTables {
    files: FxHashMap<FileId, Relative>,
}

/// The debug information of one function.
#[derive(Clone, Copy)]
pub struct Subprogram {
    pub node: Relative,
    file: FileId,
}

impl LineTables {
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
        Some(Subprogram { node, file })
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

pub fn describe_unit(root: &File) -> String {
    let (file, version) = (describe_file(root), UNIT - 1);
    formatdoc! {r#"
        !{UNIT} = distinct !DICompileUnit(language: DW_LANG_C99, file: {file}, producer: "crowc", emissionKind: FullDebug)
        !{version} = !{{i32 2, !"Debug Info Version", i32 3}}
        !llvm.dbg.cu = !{{!{UNIT}}}
        !llvm.module.flags = !{{!{version}}}
    "#}
}
