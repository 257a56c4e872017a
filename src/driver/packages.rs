//! Asking pkg-config how to compile and link with a library.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::Dependencies;
use super::flags::split;
use crate::diagnostic::{Code, Diagnostic, printable};
use crate::source::{Loader, Package, Span};

pub const PACKAGE_VARIABLES: &[&str] =
    &["PKG_CONFIG", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_PATH", "PKG_CONFIG_SYSROOT_DIR"];

/// The packages of `[[pkg_config]]` as one, and an error for each that cannot be used.
pub fn find_packages(named: &[(String, Span)], loader: &dyn Loader) -> (Package, Vec<Diagnostic>) {
    let (mut all, mut errors) = (Package::default(), Vec::new());
    for (name, span) in named {
        match loader.find_package(name) {
            Ok(package) => all.add(package),
            Err(why) => errors.push(
                Diagnostic::new(Code::UnknownPackage, format!("cannot use the package `{name}`"))
                    .label(*span, printable(&why))
                    .help(format!(
                        "install its development files, or add the folder of `{name}.pc` to PKG_CONFIG_PATH"
                    )),
            ),
        }
    }
    (all, errors)
}

/// The error says why the package cannot be used. It is not kept between runs: pkg-config takes a few milliseconds.
pub(super) fn find(name: &str) -> Result<(Package, Dependencies), String> {
    let words = |question| -> Result<Vec<String>, String> {
        let words = split(ask(question, name)?.as_bytes());
        Ok(words.into_iter().filter_map(|word| word.into_string().ok()).collect())
    };
    let package = Package { compile_flags: words("--cflags")?, link_flags: words("--libs")? };
    let file = format!("{name}.pc");
    let folder = ask("--variable=pcfiledir", name)?.trim().replace("\\ ", " ");
    let searched = env::var_os("PKG_CONFIG_PATH");
    let searched = searched.iter().flat_map(env::split_paths).map(|folder| folder.join(&file));
    let (read, probed): (Vec<PathBuf>, _) =
        searched.chain([Path::new(&folder).join(&file)]).partition(|path| path.is_file());
    Ok((package, Dependencies { read, probed }))
}

fn ask(question: &str, name: &str) -> Result<String, String> {
    let program = env::var_os("PKG_CONFIG").filter(|name| !name.is_empty()).unwrap_or("pkg-config".into());
    let shown = program.display();
    match Command::new(&program).args([question, "--short-errors", "--", name]).stdin(Stdio::null()).output()
    {
        Ok(output) if output.status.success() => {
            String::from_utf8(output.stdout).map_err(|_| format!("the answer of `{shown}` is not UTF-8"))
        }
        Ok(output) => match String::from_utf8_lossy(&output.stderr).lines().rfind(|line| !line.is_empty()) {
            Some(reason) => Err(format!("`{shown}` says: {reason}")),
            None => Err(format!("`{shown}` does not know it")),
        },
        Err(error) if error.kind() == ErrorKind::NotFound => Err(format!("`{shown}` is not installed")),
        Err(error) => Err(format!("`{shown}` cannot be run: {error}")),
    }
}
