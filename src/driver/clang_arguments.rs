//! The arguments with which libclang sees headers as the compiler that builds the output will, even if that is GCC.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::flags::Flags;
use super::includes::IncludePath;
use super::inputs::digest;
use super::platform::os_str;
use super::toolchain::{environment_key, run, working_folder};
use super::{Dependencies, Disk, Result, Standard, Toolchain};
use crate::source::Loader;

/// Options that change what a header means, and whose value may be the next word.
const WITH_VALUE: &[&str] = &["-D", "-U", "-include", "-imacros"];
/// Likewise after `-f` or `-fno-`.
const FEATURES: &[&str] = &[
    "char8_t",
    "exceptions",
    "fast-math",
    "ms-extensions",
    "operator-names",
    "pack-struct",
    "rtti",
    "short-enums",
    "short-wchar",
    "signed-char",
    "unsigned-char",
];

pub struct ClangArguments {
    pub words: Vec<String>,
    path: IncludePath,
}

impl ClangArguments {
    /// The files that libclang `read`, with the paths at which a new one would be found instead.
    pub fn dependencies(&self, read: Vec<PathBuf>) -> Dependencies {
        Dependencies { probed: self.path.probed(&read), read }
    }
}

impl Disk {
    /// For the settings, and the `packages` that the source names. One of those that is unknown is left out, since
    /// it is reported where it is named. The compiler is started only if it or its flags are new.
    pub fn clang_arguments(&self, packages: &[impl AsRef<str>]) -> Result<ClangArguments> {
        let mut flags = self.compile_flags()?;
        let named = packages.iter().filter_map(|name| self.find_package(name.as_ref()).ok());
        flags.extend(named.flat_map(|package| package.compile_flags).map(OsString::from));
        let key = digest(("include path", &self.cpp, &flags, environment_key(), working_folder()?));
        let (answer, _) = self.cache()?.remember(key, |scratch| {
            let toolchain = toolchain(&self.cpp, flags, scratch)?;
            let report = run(&mut toolchain.include_path_command(scratch), "list its include folders")?;
            let probed = [toolchain.files(), IncludePath::parse(report.as_bytes()).folders()].concat();
            let words = toolchain.flags.words.iter().map(|word| word.as_encoded_bytes());
            let answer = Vec::from_iter([report.as_bytes()].into_iter().chain(words)).join(&0);
            Ok((answer, Dependencies { read: Vec::new(), probed }))
        })?;
        let mut parts = answer.split(|&byte| byte == 0);
        let report = parts.next().unwrap_or_default();
        let flags = Flags::expand(parts.map(|part| os_str(part).to_owned()));
        let path = IncludePath::parse(report);
        let target = report.split(|&byte| byte == b'\n').find_map(|line| line.strip_prefix(b"Target: "));
        let mut words =
            Vec::from_iter(target.map(|name| format!("--target={}", String::from_utf8_lossy(name))));
        words.extend(language_options(&flags));
        words.extend(folder_options(&path, &flags));
        Ok(ClangArguments { words, path })
    }
}

#[cfg_attr(not(feature = "cli"), expect(unused_variables))]
fn toolchain(settings: &super::CppSettings, flags: Vec<OsString>, scratch: &Path) -> Result<Toolchain> {
    let compiler = &settings.compiler;
    #[cfg(feature = "cli")]
    if compiler.is_empty() {
        let job = super::Job { flags, target: settings.target.clone(), ..Default::default() };
        return super::Profile { flags: &[] }.toolchain(None, scratch, &job);
    }
    let mut command = Command::new(compiler.first().map_or("c++".as_ref(), OsString::as_os_str));
    Toolchain::new(command.args(compiler.iter().skip(1)).args(flags), false, &[])
}

fn language_options(flags: &Flags) -> Vec<String> {
    let (mut kept, mut standard) = (Vec::new(), Standard::OLDEST);
    let mut words = flags.words.iter().map(|word| word.to_string_lossy().into_owned());
    while let Some(word) = words.next() {
        let feature = word.strip_prefix("-fno-").or(word.strip_prefix("-f"));
        if let Some(name) = word.strip_prefix("-std=") {
            standard = name.parse().unwrap_or(Standard::OLDEST);
        } else if WITH_VALUE.contains(&&*word) {
            kept.extend(words.next().into_iter().flat_map(|value| [word.clone(), value]));
        } else if word.starts_with("-X") || word == "-mllvm" || word == "-include-pch" {
            words.next();
        } else if WITH_VALUE.iter().chain(&["-m", "-pthread"]).any(|option| word.starts_with(option))
            || feature.and_then(|name| name.split('=').next()).is_some_and(|name| FEATURES.contains(&name))
        {
            kept.push(word);
        }
    }
    kept.push(standard.flag());
    kept
}

/// The compiler's own folder is left out, and clang's takes its place in the order.
fn folder_options(path: &IncludePath, flags: &Flags) -> Vec<String> {
    let is_builtin = |folder: &Path| {
        folder.ends_with("include-fixed")
            || folder.join("stdarg.h").exists() && !folder.join("stdio.h").exists()
    };
    let mut options = vec!["-nostdlibinc".to_owned()];
    options.extend(path.quoted().map(|folder| format!("-iquote{}", folder.display())));
    let mut option = "-I";
    for folder in path.angled() {
        if option == "-I" && !flags.values_of("-I").any(|named| folder == named) {
            option = "-isystem";
        }
        match option != "-I" && is_builtin(folder) {
            true => option = "-idirafter",
            false => options.push(format!("{option}{}", folder.display())),
        }
    }
    options
}
