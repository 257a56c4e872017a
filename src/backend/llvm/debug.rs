//! Line tables. Only the user's functions get them, so a debugger steps over the library.

use indoc::formatdoc;
use rustc_hash::FxHashMap;

use super::aliasing::Metadata;
use super::ir::{Escaped, put, spelled};
use crate::mir::{Function, Program};
use crate::source::{FileId, Position};

#[derive(Default)]
pub struct LineTables {
    unit: Option<u32>,
    files: FxHashMap<FileId, u32>,
}

/// The debug information of one function.
#[derive(Clone, Copy)]
pub struct Subprogram {
    pub node: u32,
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
        let file_node = *self.files.entry(file).or_insert_with(|| {
            let path = spelled(Escaped(source.path.as_os_str().as_encoded_bytes()));
            metadata.add(&format!("!DIFile(filename: \"{path}\", directory: \"\")"))
        });
        let unit = *self.unit.get_or_insert_with(|| add_unit(metadata, file_node));
        let name = spelled(Escaped(program[function.name].as_bytes()));
        let node = metadata.add(&format!(
            "distinct !DISubprogram(name: \"{name}\", file: !{file_node}, line: {line}, scopeLine: {line}, \
             type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: !{unit})"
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

fn add_unit(metadata: &mut Metadata, file: u32) -> u32 {
    let unit = metadata.add(&format!(
        "distinct !DICompileUnit(language: DW_LANG_C99, file: !{file}, producer: \"crowc\", emissionKind: FullDebug)"
    ));
    let version = metadata.add("!{i32 2, !\"Debug Info Version\", i32 3}");
    metadata.text += &formatdoc! {"
        !llvm.dbg.cu = !{{!{unit}}}
        !llvm.module.flags = !{{!{version}}}
    "};
    unit
}
