//! Another system for which to build, and how its programs are run here.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, io, mem};

use target_lexicon::{Architecture, Endianness, OperatingSystem, Triple};

use super::{Error, split_words};
use crate::types::DataModel;

/// What Linux gives a program. Windows gives it a quarter of that, and WASI a hundredth.
const STACK_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, Hash)]
pub struct Target {
    /// As Rust spells it, which is how `cc` knows it.
    name: String,
    triple: Triple,
    pub data_model: DataModel,
}

impl std::str::FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> Result<Target, String> {
        let triple = parse_triple(name)
            .map_err(|error| format!("{error}; a target looks like aarch64-unknown-linux-gnu"))?;
        let is_x86 = matches!(triple.architecture, Architecture::X86_32(_));
        if is_x86 && triple.operating_system == OperatingSystem::Windows {
            return Err("Crow needs 64-bit Windows".into());
        }
        let is_little_endian = triple.endianness() == Ok(Endianness::Little);
        let width = triple.pointer_width().ok().filter(|_| is_little_endian);
        let data_model = width.and_then(|width| DataModel::of(width.bits(), is_x86));
        let data_model =
            data_model.ok_or("Crow needs a little-endian processor with 32-bit or 64-bit pointers")?;
        Ok(Target { name: triple.to_string(), triple, data_model })
    }
}

/// Takes GCC's spellings too.
fn parse_triple(name: &str) -> Result<Triple, target_lexicon::ParseError> {
    let mut triple: Triple = name.replace("w64-mingw32", "pc-windows-gnu").parse()?;
    if triple.operating_system == OperatingSystem::Wasi {
        triple.operating_system = OperatingSystem::WasiP1;
    }
    Ok(triple)
}

/// What no flag changes in a compiler: one for x86-64 also takes `-m32`.
fn family(triple: &Triple) -> impl PartialEq + use<> {
    let is_x86 = matches!(triple.architecture, Architecture::X86_32(_) | Architecture::X86_64h);
    let processor = mem::discriminant(if is_x86 { &Architecture::X86_64 } else { &triple.architecture });
    let system = triple.operating_system;
    (processor, system == OperatingSystem::Windows, system == OperatingSystem::Linux, system.is_like_darwin())
}

impl Target {
    /// The system that crowc runs on.
    pub fn host() -> String {
        target_lexicon::HOST.to_string()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_host(&self) -> bool {
        self.triple == target_lexicon::HOST
    }

    fn is_windows(&self) -> bool {
        self.triple.operating_system == OperatingSystem::Windows
    }

    fn is_wasm(&self) -> bool {
        self.triple.architecture == Architecture::Wasm32
    }

    /// Of an executable for `target`, or for this system.
    pub fn suffix(target: Option<&Target>) -> &'static str {
        match target {
            Some(target) if target.is_windows() => ".exe",
            Some(target) if target.is_wasm() => ".wasm",
            Some(_) => "",
            None => env::consts::EXE_SUFFIX,
        }
    }

    /// Whether its linker can list the files that it reads.
    pub(super) fn lists_link_inputs(target: Option<&Target>) -> bool {
        let triple = target.map_or(&target_lexicon::HOST, |target| &target.triple);
        !triple.operating_system.is_like_darwin() && triple.architecture != Architecture::Wasm32
    }

    /// What generated code needs, whichever compiler builds it.
    pub fn code_flags(target: Option<&Target>) -> &'static [&'static str] {
        match target.map(|target| target.data_model).unwrap_or_default() {
            DataModel::I386 => &["-msse2", "-mfpmath=sse", "-D_FILE_OFFSET_BITS=64"],
            // WASI's C++ library cannot throw.
            _ if target.is_some_and(Target::is_wasm) => &["-fno-exceptions"],
            _ => &[],
        }
    }

    /// Debian keeps WASI's C library under the target's earlier name, which `cc` does not know.
    pub(super) fn renaming_flag(&self) -> Option<&'static str> {
        (self.is_wasm()
            && env::var_os("WASI_SYSROOT").is_none()
            && Path::new("/usr/include/wasm32-wasi").is_dir())
        .then_some("--target=wasm32-wasi")
    }

    /// Refuses a compiler that says that it builds for another system.
    pub(super) fn check_compiler(&self, mut compiler: Command) -> super::Result<()> {
        let said = compiler.arg("-dumpmachine").stdin(Stdio::null()).output().map(|output| output.stdout);
        let said = String::from_utf8(said.unwrap_or_default()).unwrap_or_default();
        let (name, program, machine) = (&self.name, compiler.get_program().display(), said.trim());
        match parse_triple(machine) {
            Ok(triple) if family(&triple) != family(&self.triple) => Err(Error(format!(
                "cannot build for {name}: the C++ compiler {program} builds for {machine}\n\
                help: set CXX_{} to a cross compiler",
                name.replace(['-', '.'], "_")
            ))),
            _ => Ok(()),
        }
    }

    /// For an executable.
    pub fn link_flags(&self) -> Vec<String> {
        match self.triple.environment {
            // With the stack first, its overflow traps and overwrites nothing.
            _ if self.is_wasm() => vec![format!("-Wl,--stack-first,-z,stack-size={STACK_BYTES}")],
            _ if !self.is_windows() => Vec::new(),
            target_lexicon::Environment::Msvc => vec![format!("-Wl,/stack:{STACK_BYTES}")],
            _ => vec!["-static".into(), format!("-Wl,--stack,{STACK_BYTES}")],
        }
    }

    /// Runs `program`. For a `target`, the words of `CROW_RUNNER` come first.
    pub fn command(target: Option<&Target>, program: &Path) -> Command {
        let runner = target.and(env::var_os("CROW_RUNNER")).unwrap_or_default();
        let mut words = split_words(runner.as_encoded_bytes());
        words.push(program.into());
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]);
        command
    }

    /// Why the [`Target::command`] that is to run `program` did not start.
    pub fn cannot_start(target: Option<&Target>, program: &Path, started: &Path, error: io::Error) -> Error {
        match target.filter(|_| started == program) {
            Some(Target { name, .. }) => Error(format!(
                "cannot run a program for {name} on this system: {error}\n\
                help: set CROW_RUNNER to the command that runs it, such as wine or qemu-aarch64"
            )),
            None => Error::cannot("run", started, error),
        }
    }
}
