//! Another system for which to build, and how its programs are run here.

use std::env;
use std::path::Path;
use std::process::Command;

use target_lexicon::{Architecture, Endianness, OperatingSystem, Triple};

use super::split_words;
use crate::types::DataModel;

/// What Linux gives a program. Windows gives it a quarter of that, and WASI a hundredth.
const STACK_BYTES: usize = 8 << 20;

#[derive(Clone, Debug, Hash)]
pub struct Target {
    name: String,
    triple: Triple,
    pub data_model: DataModel,
}

impl std::str::FromStr for Target {
    type Err = String;

    fn from_str(name: &str) -> Result<Target, String> {
        let triple = Triple::from_str(name)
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
        Ok(Target { name: name.to_owned(), triple, data_model })
    }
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

    /// Beside those that `cc` knows.
    pub(super) fn compile_flags(&self) -> &'static [&'static str] {
        // Debian keeps the C library under the target's earlier name.
        let has_earlier_name =
            || env::var_os("WASI_SYSROOT").is_none() && Path::new("/usr/include/wasm32-wasi").is_dir();
        match self.data_model {
            DataModel::I386 => &["-msse2", "-mfpmath=sse", "-D_FILE_OFFSET_BITS=64"],
            _ if self.is_wasm() && has_earlier_name() => &["--target=wasm32-wasi"],
            _ => &[],
        }
    }

    pub(super) fn link_flags(&self) -> Vec<String> {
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
}
