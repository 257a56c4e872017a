//! What Cargo tells a build script, and what the script tells Cargo.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, io};

use crowc::driver::{
    COMPILER_VARIABLES, Context, Dependencies, Error, PACKAGE_VARIABLES, Result, keep_first_of_each,
};
use crowc::types::DataModel;

const MANIFEST_KEY: &str = "CROW_MANIFEST_";

pub fn out_dir() -> Result<PathBuf> {
    let folder = env::var_os("OUT_DIR").map(PathBuf::from);
    folder.ok_or_else(|| Error("OUT_DIR is not set: crow-build must be called from a build script".into()))
}

/// A property of the system that the package is built for, such as `ARCH`.
pub fn target(property: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{property}")).unwrap_or_default()
}

pub fn data_model() -> Result<DataModel> {
    let bits = target("POINTER_WIDTH").parse().unwrap_or(64);
    let model = DataModel::of(bits, target("ARCH") == "x86").filter(|_| target("ENDIAN") != "big");
    model.ok_or_else(|| Error("Crow needs a little-endian processor with 32-bit or 64-bit pointers".into()))
}

pub fn wants_debug_info() -> bool {
    env::var("DEBUG").is_ok_and(|level| !matches!(level.as_str(), "false" | "0" | "none"))
}

pub fn is_unoptimised() -> bool {
    env::var("OPT_LEVEL").is_ok_and(|level| level == "0")
}

/// A name that no library of another package has, nor one of another version of this package.
pub fn unique_name(library: &str) -> String {
    let variable = |name| env::var(name).unwrap_or_default();
    format!("{}-{library}@{}", variable("CARGO_PKG_NAME"), variable("CARGO_PKG_VERSION"))
}

/// Cargo passes this on to the scripts of the packages that depend on this one, if it has a `links` key.
pub fn publish(library: &str, manifest: &Path) {
    if let Some(path) = manifest.to_str().filter(|path| is_one_line(path)) {
        let package = env::var("CARGO_PKG_NAME").unwrap_or_default();
        println!("cargo:{MANIFEST_KEY}{library}={package} {path}");
    }
}

/// What the package's direct dependencies have published: the name of each, with the manifest of one of its libraries.
pub fn published() -> BTreeSet<(String, PathBuf)> {
    let read = |(name, value): (OsString, OsString)| {
        name.to_str().filter(|name| name.starts_with("DEP_") && name.contains(MANIFEST_KEY))?;
        value.to_str()?.split_once(' ').map(|(package, path)| (package.to_owned(), path.into()))
    };
    env::vars_os().filter_map(read).collect()
}

/// Has the script rerun when one of `paths` changes. Watching an output or a missing path would rerun it always.
pub fn watch<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, out_dir: &Path) {
    let out_dir = out_dir.canonicalize().unwrap_or_else(|_| out_dir.to_owned());
    for path in paths {
        match path.canonicalize() {
            Ok(real) if out_dir.starts_with(&real) => watch(&beside_output(path, &out_dir), &out_dir),
            Ok(real) if !real.starts_with(&out_dir) => rerun_if_changed(path),
            _ => {}
        }
    }
}

/// Has the script rerun when a dependency changes or appears, or a variable that the compiler reads changes.
///
/// Cargo always reruns a script that names a missing file. But in a folder it passes over links that lead nowhere,
/// so `links` is filled with one for each.
pub fn watch_dependencies(dependencies: &Dependencies, links: &Path, out_dir: &Path) -> Result<()> {
    COMPILER_VARIABLES
        .iter()
        .chain(PACKAGE_VARIABLES)
        .for_each(|name| println!("cargo:rerun-if-env-changed={name}"));
    let mut paths = dependencies.paths().cloned().collect();
    keep_first_of_each(&mut paths);
    let (present, missing): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.exists());
    watch(present.iter().filter(|path| !path.is_dir()), out_dir);
    let fill = || -> io::Result<()> {
        fs::create_dir(links)?;
        for (number, path) in missing.iter().enumerate() {
            watch_missing(&std::path::absolute(path)?, &links.join(number.to_string()), out_dir)?;
        }
        // The folder itself must not count as changed since the script started.
        if cfg!(unix) { File::open(links)?.set_modified(SystemTime::UNIX_EPOCH) } else { Ok(()) }
    };
    fill().or_cannot("create", links)?;
    if cfg!(unix) {
        rerun_if_changed(links);
    }
    Ok(())
}

#[cfg(unix)]
fn watch_missing(path: &Path, link: &Path, _out_dir: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(path, link)
}

/// Not every user of Windows may make links, so the folder that would hold the file is watched.
#[cfg(windows)]
fn watch_missing(path: &Path, _link: &Path, out_dir: &Path) -> io::Result<()> {
    watch(&path.parent().map(Path::to_owned), out_dir);
    Ok(())
}

fn rerun_if_changed(path: &Path) {
    if let Some(name) = path.ancestors().filter_map(Path::to_str).find(|name| is_one_line(name)) {
        println!("cargo:rerun-if-changed={name}");
    }
}

/// Cargo watches all that is under a folder. For one that holds the target folder, this gives its other entries.
fn beside_output(folder: &Path, out_dir: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let holds_output = |path: &PathBuf| path.canonicalize().is_ok_and(|real| out_dir.starts_with(real));
    visible.map(|entry| entry.path()).filter(|path| !holds_output(path)).collect()
}

pub fn warn(text: &str) {
    with_full_paths(text).lines().for_each(|line| println!("cargo:warning={line}"));
}

/// Makes the path of each `file:line` that starts a line absolute. A script runs in its package, but what it says is read
/// from the root of the workspace.
pub fn with_full_paths(text: &str) -> String {
    let complete = |line: &str| {
        let rest =
            ["In file included from ", "from "].iter().find_map(|lead| line.trim_start().strip_prefix(lead));
        let (lead, rest) = line.split_at(line.len() - rest.unwrap_or(line).len());
        let colon = rest.find(':').filter(|&at| Path::new(&rest[..at]).is_file())?;
        Some(format!("{lead}{}{}", std::path::absolute(&rest[..colon]).ok()?.display(), &rest[colon..]))
    };
    text.split_inclusive('\n').map(|line| complete(line).unwrap_or_else(|| line.to_owned())).collect()
}

/// Cargo would read `=` and `:` as parting the name from a kind or a rename.
pub fn link(library: &str) -> Result<()> {
    if !is_one_line(library) || library.contains(['=', ':']) {
        return Err(Error(format!("Cargo cannot link a library named {library:?}")));
    }
    println!("cargo:rustc-link-lib={library}");
    Ok(())
}

/// Libraries and their folders reach the packages that depend on this one. Cargo passes on no other flag.
pub fn link_with(flags: &[String]) -> Result<()> {
    if let Some(flag) = flags.iter().find(|flag| !is_one_line(flag)) {
        return Err(Error(format!("Cargo cannot give the linker {flag:?}")));
    }
    let mut flags = flags.iter().map(String::as_str);
    while let Some(flag) = flags.next() {
        let file = Path::new(flag);
        match (flag.split_at_checked(2), file.parent().zip(file.file_name()).filter(|_| file.is_absolute())) {
            (Some(("-l", name)), _) => match name.strip_prefix(':') {
                Some(file) => println!("cargo:rustc-link-lib=dylib:+verbatim={file}"),
                None => link(name)?,
            },
            (Some(("-L", folder)), _) => println!("cargo:rustc-link-search=native={folder}"),
            (_, Some((folder, name))) => {
                println!("cargo:rustc-link-search=native={}", folder.display());
                println!("cargo:rustc-link-lib=dylib:+verbatim={}", name.display());
            }
            _ if flag == "-framework" => {
                flags.next().inspect(|name| println!("cargo:rustc-link-lib=framework={name}"));
            }
            _ => println!("cargo:rustc-link-arg={flag}"),
        }
    }
    Ok(())
}

fn is_one_line(text: &str) -> bool {
    !text.contains(char::is_control)
}
