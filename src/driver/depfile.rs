//! Dependency files in Make's syntax, which Ninja, CMake and Meson read too and C++ compilers write.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use super::{Error, Result};

/// A rule that makes `target` depend on `inputs`, then an empty rule for each so that deleting it is no error.
pub fn write(target: &Path, inputs: &[PathBuf]) -> Result<Vec<u8>> {
    let mut text = escape(target, true)?;
    text.push(b':');
    for input in inputs {
        text.extend(b" \\\n  ");
        text.extend(escape(input, false)?);
    }
    text.push(b'\n');
    // Make needs a `%` in a target escaped, and Ninja then takes it for another file.
    for input in inputs.iter().filter(|input| !input.as_os_str().as_bytes().contains(&b'%')) {
        text.push(b'\n');
        text.extend(escape(input, true)?);
        text.extend(b":\n");
    }
    Ok(text)
}

fn escape(path: &Path, is_target: bool) -> Result<Vec<u8>> {
    let name = path.as_os_str().as_bytes();
    let refuse = |why: String| Err(Error::cannot("write a dependency on", path, why));
    // Make would read these as a recipe, an assignment or a pattern, and no escape suits all the readers.
    let unsafe_byte = name.iter().find(|&&byte| byte.is_ascii_control() || b";=|\\".contains(&byte));
    if let Some(&byte) = unsafe_byte {
        return refuse(format!("Make cannot take {:?} in a name", byte as char));
    }
    if is_special_target(path) {
        return refuse("Make reads such a name as a setting".into());
    }
    let mut text = Vec::new();
    for &byte in name {
        match byte {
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
    let name = path.strip_prefix(".").unwrap_or(path).as_os_str().as_bytes();
    matches!(name, [b'.', word @ ..] if word.iter().all(|&byte| byte.is_ascii_uppercase() || byte == b'_'))
}

/// The inputs of the first rule in what a C++ compiler wrote.
pub fn read(text: &[u8]) -> Vec<PathBuf> {
    let mut words = vec![Vec::new()];
    let mut rest = text;
    loop {
        let (byte, length) = match rest {
            [] | [b'\n', ..] => break,
            [b'\\', b'\n', ..] => (None, 2),
            [b' ', ..] => (None, 1),
            [b'\\', byte @ (b' ' | b'\t' | b'#' | b':'), ..] | [b'$', byte @ b'$', ..] => (Some(*byte), 2),
            [byte, ..] => (Some(*byte), 1),
        };
        match (byte, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
        rest = &rest[length..];
    }
    let inputs = words.into_iter().skip_while(|word| !word.ends_with(b":")).skip(1);
    inputs.filter(|word| !word.is_empty()).map(|word| OsString::from_vec(word).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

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
        for name in ["a;touch b", "a\n\ttouch b", "a=b", "a\\", ".IGNORE", "./.DELETE_ON_ERROR"] {
            assert!(write(Path::new("out.cpp"), &[name.into()]).is_err(), "{name}");
        }
    }
}
