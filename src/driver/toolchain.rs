//! A C or C++ compiler with its flags, and the commands that run it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use indoc::formatdoc;

use super::flags::Flags;
use super::includes::IncludePath;
use super::inputs::{Digest, digest};
use super::{Context, Error, Result};

/// Variables that change what the compiler or the linker does, beside `PATH` and those that `cc` reads.
pub const COMPILER_VARIABLES: &[&str] = &[
    "CCC_OVERRIDE_OPTIONS",
    "COMPILER_PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
    "GCC_EXEC_PREFIX",
    "LD_RUN_PATH",
    "LIBRARY_PATH",
    "MACOSX_DEPLOYMENT_TARGET",
    "SDKROOT",
    "SOURCE_DATE_EPOCH",
];

/// Options that a path may follow without a space.
const PATH_OPTIONS: &[&str] = &["-I", "-iquote", "-isystem", "-idirafter", "-include", "-B", "--sysroot="];

#[derive(Clone)]
pub struct Toolchain {
    is_gcc: bool,
    variables: Vec<(OsString, OsString)>,
    /// The compiler, after any wrapper such as `ccache`.
    programs: Vec<OsString>,
    pub(super) flags: Flags,
    /// As `-x` names it.
    language: &'static str,
    here: PathBuf,
    include_path: OnceLock<IncludePath>,
}

impl Toolchain {
    /// Takes what `cc` found, but not as its types: Cargo can then compile that crate while it compiles this one.
    /// Quoted includes are looked for in `header_dirs`.
    pub fn new(command: &Command, is_gcc: bool, header_dirs: &[PathBuf]) -> Result<Toolchain> {
        let variables =
            command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into()))).collect();
        let mut programs: Vec<OsString> =
            std::iter::once(command.get_program()).chain(command.get_args()).map(Into::into).collect();
        let mut flags = Flags::expand(
            programs.split_off(1 + command.get_args().take_while(|word| !is_option(word)).count()),
        );
        flags.words.extend(header_dirs.iter().flat_map(|folder| ["-iquote".into(), folder.into()]));
        Ok(Toolchain {
            is_gcc,
            variables,
            programs,
            flags,
            language: "c++",
            here: working_folder()?,
            include_path: OnceLock::new(),
        })
    }

    /// The same compiler, for the files of [`Toolchain::is_for_c`].
    pub fn for_c(&self) -> Toolchain {
        let mut flags = self.flags.clone();
        flags.words.retain(|flag| {
            !flag.to_str().is_some_and(|flag| flag.starts_with("-std=") && flag.contains("++"))
        });
        Toolchain { flags, language: "c", include_path: OnceLock::new(), ..self.clone() }
    }

    /// Whether `source` is C or assembly.
    pub fn is_for_c(source: &Path) -> bool {
        source.extension().is_some_and(|extension| ["c", "s", "S", "sx"].map(OsStr::new).contains(&extension))
    }

    pub(super) fn key(&self) -> Digest {
        // Debug information names the folder that it was made in, and a wrapper is given absolute paths.
        let here = (self.has_wrapper() || self.flags_after("-g").next().is_some()).then_some(&self.here);
        digest((&self.programs, &self.flags.words, environment_key(), here))
    }

    /// Every file that is, or could come to be, one of the programs, and those that the flags name.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let candidates = |program: &OsString| match has_folder(program) {
            true => vec![program.into()],
            false => folders.iter().map(|folder| folder.join(program)).collect(),
        };
        let helpers = ["as", "ld"].map(OsString::from);
        self.programs.iter().chain(&helpers).flat_map(candidates).chain(self.flags.files()).collect()
    }

    /// Asks the compiler, once.
    pub(super) fn include_path(&self, scratch: &Path) -> &IncludePath {
        self.include_path.get_or_init(|| {
            let output = self.include_path_command(scratch).stdin(Stdio::null()).output();
            output.map(|output| IncludePath::parse(&output.stderr)).unwrap_or_default()
        })
    }

    pub(super) fn include_path_command(&self, scratch: &Path) -> Command {
        let mut command = self.command();
        command.env("LC_ALL", "C").args(["-E", "-v", "-x", self.language, "/dev/null", "-o"]);
        command.arg(scratch.join(format!("empty.{}.i", self.language)));
        command
    }

    fn has_wrapper(&self) -> bool {
        self.programs.len() > 1
    }

    /// What follows `option` in each flag that starts with it.
    fn flags_after(&self, option: &str) -> impl Iterator<Item = &str> {
        self.flags.words.iter().filter_map(move |flag| flag.to_str()?.strip_prefix(option))
    }

    pub(super) fn command(&self) -> Command {
        self.command_from(self.programs.iter().chain(&self.flags.words).cloned())
    }

    /// Compiles the user's own `source`, which can include what is in `generated`.
    pub(super) fn compile_source(&self, source: &Path, generated: &Path) -> Command {
        let mut command = self.command();
        command.args(self.standard());
        if source.extension() == Some("c".as_ref()) {
            command.args(["-x", "c"]);
        }
        command.arg("-idirafter").arg(generated).arg("-c").arg(as_operand(source));
        command
    }

    /// Compiles the file `name` in the folder `generated`.
    pub(super) fn compile_generated(&self, name: &str, generated: &Path) -> Command {
        let (mut command, source) = match self.has_wrapper() {
            true => (self.command_inside(generated), as_operand(Path::new(name))),
            false => (self.command(), generated.join(name)),
        };
        let mut hide_folder = OsString::from("-fdebug-prefix-map=");
        hide_folder.extend([generated.as_os_str(), "=.".as_ref()]);
        command.args(self.standard()).arg("-ffp-contract=off").arg(hide_folder);
        // The assembler then works while the compiler does.
        command.args(self.is_gcc.then_some("-pipe"));
        if env::var_os("CXXFLAGS").is_none() && self.flags_after("-Werror").next().is_none() {
            // With `-w` alone, GCC still spends a twentieth of its time looking for warnings.
            command.args(["-w", "-Wno-all", "-Wno-extra"]);
        }
        command.arg("-c").arg(source);
        command
    }

    /// A caching wrapper compares the names of files, so for a second checkout to get hits it must see the generated
    /// ones by their bare names. It runs in their folder, and the user's relative paths are made to work from there.
    fn command_inside(&self, folder: &Path) -> Command {
        let program =
            |word: &OsString| if has_folder(word) { self.here.join(word).into() } else { word.clone() };
        let flags =
            self.flags.words.iter().map(|flag| self.with_absolute_path(flag).unwrap_or_else(|| flag.clone()));
        let mut command = self.command_from(self.programs.iter().map(program).chain(flags));
        command.current_dir(folder).env("PWD", folder);
        command.args(self.is_gcc.then_some("-fno-working-directory"));
        command
    }

    fn with_absolute_path(&self, flag: &OsStr) -> Option<OsString> {
        let (option, path) = match is_option(flag) {
            true => PATH_OPTIONS
                .iter()
                .find_map(|&option| Some((option, flag.to_str()?.strip_prefix(option)?.as_ref())))?,
            false => ("", Path::new(flag)),
        };
        path.exists().then(|| [option.as_ref(), self.here.join(path).as_os_str()].into_iter().collect())
    }

    fn command_from(&self, mut words: impl Iterator<Item = OsString>) -> Command {
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).envs(self.variables.iter().cloned());
        command
    }

    fn standard(&self) -> Option<&'static str> {
        (self.language == "c++" && self.flags_after("-std=").next().is_none()).then_some("-std=c++17")
    }
}

/// Gives what the compiler printed. `task` completes "the C++ compiler could not …".
pub(super) fn run(command: &mut Command, task: &str) -> Result<String> {
    let program = PathBuf::from(command.get_program());
    let output = match command.stdin(Stdio::null()).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Err(no_compiler(&program)),
        result => result.or_cannot("run the C++ compiler", &program)?,
    };
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    match output.status.success() {
        true => Ok(said),
        false => {
            Err(Error(format!("the C++ compiler could not {task} ({})\n{}", output.status, said.trim_end())))
        }
    }
}

fn no_compiler(program: &Path) -> Error {
    let advice = formatdoc! {"
        it is not installed
        help: install a C++ compiler, or set CXX to the one to use
              Debian, Ubuntu: apt install g++
              Fedora:         dnf install gcc-c++
              macOS:          xcode-select --install"
    };
    Error::cannot("run the C++ compiler", program, advice)
}

/// Covers all that `cc` and the compiler read from the environment.
pub(super) fn environment_key() -> Digest {
    let matters = |name: &str| {
        ["CXX", "CPPFLAGS"].iter().any(|part| name.contains(part))
            || ["PATH", "CROW_CLANG", "LDFLAGS"].contains(&name)
            || COMPILER_VARIABLES.contains(&name)
    };
    // Their order does not matter.
    env::vars_os()
        .filter(|(name, _)| name.to_str().is_some_and(matters))
        .map(digest)
        .fold(0, Digest::wrapping_add)
}

pub(super) fn working_folder() -> Result<PathBuf> {
    env::current_dir().or_cannot("find", Path::new("."))
}

/// `path` in a form that the compiler cannot take for an option.
pub(super) fn as_operand(path: &Path) -> PathBuf {
    if is_option(path.as_os_str()) { Path::new(".").join(path) } else { path.to_owned() }
}

fn is_option(word: &OsStr) -> bool {
    matches!(word.as_encoded_bytes(), [b'-' | b'@', ..])
}

fn has_folder(program: &OsStr) -> bool {
    program.as_encoded_bytes().contains(&b'/')
}
