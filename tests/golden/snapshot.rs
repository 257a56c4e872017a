//! Comparing with expected files, and writing them anew.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crowc::backend::cpp;
use crowc::diagnostic::Format;
use crowc::driver::Disk;
use crowc::mir;
use similar::TextDiff;

use crate::Verdict;
use crate::case::Case;

type Maker = fn(&Case) -> Verdict<String>;

/// The extension of each kind of snapshot, and what it holds.
pub const KINDS: &[(&str, Maker)] = &[
    ("cpp", |case| case.compile(&Disk::default(), |program| generated_cpp(&program))),
    ("mir", |case| case.compile(&Disk::default(), |program| mir::print(&program))),
    ("stderr", |case| case.diagnostics(Format::Report { colour: false })),
    ("symbols", symbols),
];

/// A missing file expects nothing. With `BLESS` set, the file is made to agree.
pub fn compare(expected_file: &Path, actual: &[u8]) -> Verdict {
    if env::var_os("BLESS").is_some() && fs::read(expected_file).unwrap_or_default() != actual {
        fs::write(expected_file, actual)?;
    }
    agrees(expected_file, actual)
}

pub fn agrees(expected_file: &Path, actual: &[u8]) -> Verdict {
    let expected = fs::read(expected_file).unwrap_or_default();
    if expected == actual {
        return Ok(());
    }
    let (expected, actual) = (String::from_utf8_lossy(&expected), String::from_utf8_lossy(actual));
    let diff = TextDiff::from_lines(&expected, &actual);
    Err(diff.unified_diff().header(&expected_file.to_string_lossy(), "actual").to_string().into())
}

/// Leaves out the runtime, a change to which would otherwise show in every snapshot.
fn generated_cpp(program: &mir::Program) -> String {
    let files = cpp::emit_modules(program, &cpp::Options::default());
    let own = files.iter().filter(|(name, _)| !name.contains("runtime"));
    own.map(|(name, text)| format!("// ---- {name}\n{text}")).collect()
}

fn symbols(case: &Case) -> Verdict<String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_crowc"));
    command.current_dir(case.path.parent().unwrap()).arg("symbols").arg(case.path.file_name().unwrap());
    let output = command.output()?;
    match output.status.success() {
        true => Ok(String::from_utf8(output.stdout)?),
        false => Err(String::from_utf8_lossy(&output.stderr).into()),
    }
}
