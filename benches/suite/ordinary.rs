//! Projects of ordinary code, of any size. Each module is one of the repository's own programs, with its lists, maps,
//! enums and strings. They are for building, not for running.

use std::fs;
use std::path::Path;

use crate::measure::{Bench, REPOSITORY};

const PROGRAMS: [&str; 2] = ["benches/programs", "tests/golden/run/programs"];
const MAIN: &str = "\nfunc main() {";
/// A function for the benchmark to edit. Each edit goes before the comment.
const EDITABLE: &str = "\nexport func edited(xs: [int]) -> int {\n  // here\n  return xs.len()\n}\n";
/// So many modules have it.
pub const EDITABLE_MODULES: usize = 3;

pub const EDITS: [(&str, &str); 3] = [
    ("an edit to one body", "if xs.len() == 17 { return 4 }"),
    (
        "an edit that adds a type and instances",
        "var seen: Map[i16, [i8]]; seen[1] = [2]; println(\"{seen}\")",
    ),
    ("an edit that changes how a parameter is used", "xs.push(1)"),
];

pub struct Project {
    folder: String,
    /// The files that have [`EDITABLE`].
    pub editable: Vec<String>,
}

impl Project {
    /// Writes about `lines` lines, with `main.crow` as their root.
    pub fn write(bench: &Bench, folder: &str, lines: usize) -> Project {
        let programs = programs();
        let mut written = 0;
        let is_needed = |text: &&String| {
            let before = written;
            written += text.lines().count();
            before < lines
        };
        let modules: Vec<&String> = programs.iter().cycle().take_while(is_needed).collect();
        let editable: Vec<usize> =
            (1..=EDITABLE_MODULES).map(|n| n * modules.len() / (EDITABLE_MODULES + 1)).collect();
        let (mut imports, mut calls) = (String::new(), String::new());
        for (n, &text) in modules.iter().enumerate() {
            imports += &format!("import \"m{n}\"\n");
            calls += &format!("  m{n}.start()\n");
            let mut text = text.clone();
            if editable.contains(&n) {
                text += EDITABLE;
                calls += &format!("  _ = m{n}.edited(xs)\n");
            }
            bench.write(&format!("{folder}/m{n}.crow"), &text);
        }
        bench.write(
            &format!("{folder}/main.crow"),
            &format!("{imports}\nfunc main() {{\n  let xs = [1]\n{calls}}}\n"),
        );
        Project {
            folder: folder.to_owned(),
            editable: editable.iter().map(|n| format!("{folder}/m{n}.crow")).collect(),
        }
    }

    pub fn root(&self) -> String {
        format!("{}/main.crow", self.folder)
    }

    /// Each `round` has a module and types of its own, so that no cache has seen the result.
    pub fn edit(&self, bench: &Bench, round: usize, statement: &str) {
        let statement = statement.replace("i8", ["i8", "u16", "f32"][round]);
        bench.write(&self.editable[round], &with_statement(&bench.read(&self.editable[round]), &statement));
    }
}

pub fn with_statement(module: &str, statement: &str) -> String {
    module.replacen("  // here\n", &format!("  {statement}\n  // here\n"), 1)
}

/// Each program as a module that exports `start`.
fn programs() -> Vec<String> {
    let entries =
        PROGRAMS.iter().flat_map(|folder| fs::read_dir(Path::new(REPOSITORY).join(folder)).unwrap());
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| crowc::driver::is_source(path));
    paths.sort_by(|a, b| a.file_name().cmp(&b.file_name()));
    let as_module = |text: String| {
        let unnamed: String =
            text.split_inclusive('\n').filter(|line| !line.starts_with("module ")).collect();
        unnamed.replace(MAIN, "\nexport func start() {")
    };
    let texts = paths.iter().map(|path| fs::read_to_string(path).unwrap());
    texts.filter(|text| text.contains(MAIN) && !text.contains("[[extern")).map(as_module).collect()
}
