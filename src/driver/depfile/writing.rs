//! The rule that says when a translation is out of date.

use std::collections::BTreeSet;
use std::env;
use std::path::{Path, PathBuf};

use crate::driver::{Dependencies, Error, Result};

/// The target that is out of date whenever it is asked for.
const SHADOWED: &str = "crowc-import-shadowed";

/// The tool that is to read a depfile. They agree on its syntax only for ordinary names.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Make,
    /// Ninja or CMake, which know neither patterns nor functions.
    Literal,
}

impl Reader {
    /// Build tools run their commands in the folder that has their own files.
    pub fn of_working_folder() -> Reader {
        let has = |name| Path::new(name).exists();
        let is_make = !has("build.ninja") || has("Makefile") && env::var_os("MAKELEVEL").is_some();
        if is_make && !has("CMakeFiles") { Reader::Make } else { Reader::Literal }
    }
}

/// A rule that makes `target` depend on the files read, and on the appearance of those probed. An empty rule for
/// each input follows, so that deleting it is no error.
pub fn write(target: &Path, dependencies: &Dependencies, reader: Reader) -> Result<Vec<u8>> {
    let (mut inputs, mut awaited) = (dependencies.read.clone(), Vec::new());
    match reader {
        Reader::Make => awaited.extend(dependencies.probed.iter().filter_map(|path| wildcard(path))),
        Reader::Literal => inputs.extend(watchable_folders(&dependencies.probed, target)),
    }
    let mut text = escape(target, true, reader)?;
    text.push(b':');
    for input in &inputs {
        text.extend(b" \\\n  ");
        text.extend(escape(input, false, reader)?);
    }
    if !awaited.is_empty() {
        text.extend(b" \\\n  $(if $(wildcard ");
        text.extend(awaited.join(&b' '));
        text.extend(format!("),{SHADOWED})").bytes());
        inputs.push(SHADOWED.into());
    }
    text.push(b'\n');
    // Make needs a `%` in a target escaped, and Ninja then takes it for another file.
    for input in inputs.iter().filter(|input| !input.as_os_str().as_encoded_bytes().contains(&b'%')) {
        text.push(b'\n');
        text.extend(escape(input, true, reader)?);
        text.extend(b":\n");
    }
    Ok(text)
}

/// A pattern for Make's `wildcard` that matches `path`. Bytes that could end the call match any byte instead.
fn wildcard(path: &Path) -> Option<Vec<u8>> {
    let pattern = |&byte: &u8| match byte {
        b'*' | b'?' | b'[' | b'~' => vec![b'[', byte, b']'],
        b'/' | b'.' | b'-' | b'_' | 0x80.. => vec![byte],
        _ => vec![if byte.is_ascii_alphanumeric() { byte } else { b'?' }],
    };
    (!path.exists()).then(|| path.as_os_str().as_encoded_bytes().iter().flat_map(pattern).collect())
}

/// A missing input would put the target out of date for good, but a folder changes when a file appears in it. That
/// leaves out those in which the build itself writes.
fn watchable_folders(missing: &[PathBuf], target: &Path) -> BTreeSet<PathBuf> {
    let real = |folder: &Path| Path::new(".").join(folder).canonicalize().ok();
    let busy = [real(Path::new(".")), target.parent().and_then(real)];
    let folders = missing.iter().filter_map(|path| path.ancestors().skip(1).find(|folder| folder.is_dir()));
    let usable =
        |folder: &&Path| !busy.contains(&real(folder)) && escape(folder, false, Reader::Literal).is_ok();
    BTreeSet::from_iter(folders).into_iter().filter(usable).map(Path::to_owned).collect()
}

fn escape(path: &Path, is_target: bool, reader: Reader) -> Result<Vec<u8>> {
    let name = path.as_os_str().as_encoded_bytes();
    let refuse = |why: String| Err(Error::cannot("write a dependency on", path, why));
    // Make would read these as a recipe, an assignment or a pattern, and no escape suits all the readers.
    let unsafe_byte = name.iter().find(|&&byte| byte.is_ascii_control() || b";=|\\".contains(&byte));
    if let Some(&byte) = unsafe_byte {
        return refuse(format!("Make cannot take {:?} in a name", byte as char));
    }
    if is_special_target(path) {
        return refuse("Make reads such a name as a setting".into());
    }
    if reader == Reader::Make && name.ends_with(b")") {
        return refuse("Make reads such a name as a member of an archive".into());
    }
    let mut text = Vec::new();
    for (at, &byte) in name.iter().enumerate() {
        match byte {
            b'[' | b'*' | b'?' if reader == Reader::Make => text.push(b'\\'),
            // Make would take it for a home folder, even after `./` or a backslash.
            b'~' if reader == Reader::Make && matches!(name[..at], [] | [b'.', b'/']) => {
                text.extend(b"[~]");
                continue;
            }
            b'$' => text.push(b'$'),
            b' ' | b'#' | b':' => text.push(b'\\'),
            b'%' if is_target => text.push(b'\\'),
            _ => {}
        }
        text.push(byte);
    }
    Ok(text)
}

/// A rule for `.IGNORE` or one of its kin changes how Make treats every other rule. Make drops a leading `./`.
fn is_special_target(path: &Path) -> bool {
    let name = path.strip_prefix(".").unwrap_or(path).as_os_str().as_encoded_bytes();
    matches!(name, [b'.', word @ ..] if word.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::driver::depfile::read;

    fn write(target: &Path, inputs: &[PathBuf]) -> Result<Vec<u8>> {
        super::write(target, &Dependencies { read: inputs.to_vec(), probed: Vec::new() }, Reader::Make)
    }

    #[test]
    fn awkward_names_come_back() {
        let inputs = ["a b.crow", "#1/$(x).crow", "é:50%.crow"].map(PathBuf::from);
        assert_eq!(read(&write(Path::new("out dir/a.cpp"), &inputs).unwrap()), inputs);
    }

    #[test]
    fn an_input_is_spelled_in_one_way_only() {
        assert_eq!(write(Path::new("a.cpp"), &["50%.crow".into()]).unwrap(), b"a.cpp: \\\n  50%.crow\n");
    }

    #[test]
    fn names_that_make_would_run_are_refused() {
        for name in ["a;touch b", "a\n\ttouch b", "a=b", "a\\", ".IGNORE", "./.DELETE_ON_ERROR", "a(b)"] {
            assert!(write(Path::new("out.cpp"), &[name.into()]).is_err(), "{name}");
        }
    }
}
