//! From LLVM IR to an object file, through clang.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use indoc::formatdoc;

use super::inputs::digest;
use super::toolchain::{environment_key, run};
use super::{
    Cache, Compilation, Context, Dependencies, Entry, Error, Event, Job, Observer, Profile, Result,
    on_threads,
};
use crate::backend::{debug, llvm, runtime};
use crate::mir::Program;

/// The first whose optimiser can be trusted with opaque pointers.
const OLDEST: u32 = 15;
const NEWEST: u32 = 40;
const CORE: &str = "crow.core.cpp";

/// The core as IR, marked for the optimiser but not yet optimised: that is done with the program.
const CORE_AS_IR: Profile = Profile {
    flags: &["-O2", "-fPIE", "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-Qunused-arguments"],
};

/// The part of a [`Job`] that is LLVM IR.
#[derive(Debug, Hash)]
pub struct Ir {
    text: String,
    /// An optimised program takes the runtime's core into its own module, where the fast paths can be inlined.
    /// Any other links it as an object.
    inlined_core: Option<String>,
}

impl Job {
    pub fn from_llvm(program: &mut Program, options: &llvm::Options, import_dirs: &[PathBuf]) -> Result<Job> {
        let mut job = Job::without_code(program, import_dirs);
        let (label, callers) = if options.line_tables { (debug::LABEL, debug::CALLERS) } else { ("", "") };
        let mut core =
            Some(runtime::thread_modes(program, false) + label + &runtime::core(program) + callers);
        let llvm::Output { ir, shims } = llvm::emit(program, options)?;
        let ir = if options.line_tables {
            llvm::set_folder(&ir, &env::current_dir().unwrap_or_default())
        } else {
            ir
        };
        job.ir = Some(Ir { text: ir, inlined_core: core.take_if(|_| options.optimised) });
        job.generated.extend(core.map(|text| (CORE.into(), text)));
        job.generated.extend(shims.map(|text| ("crow.foreign.cpp".into(), label.to_owned() + &text)));
        Ok(job)
    }
}

impl From<llvm::NoMain> for Error {
    fn from(_: llvm::NoMain) -> Error {
        Error(formatdoc! {"
            the LLVM back end needs a program, but there is no `func main()`
            help: only the C++ back end makes libraries"
        })
    }
}

/// A clang that is new enough.
pub struct Clang(pub PathBuf);

impl Clang {
    /// The one that `CROW_CLANG` names, else the newest with a version in its name, else plain `clang`.
    pub fn find() -> Result<Clang> {
        let chosen = env::var_os("CROW_CLANG").filter(|name| !name.is_empty());
        let mut versioned = (OLDEST..=NEWEST).rev().filter_map(|version| on_path(format!("clang-{version}")));
        if let Some(program) = chosen.is_none().then(|| versioned.next()).flatten() {
            return Ok(Clang(program));
        }
        let name = chosen.unwrap_or("clang".into());
        let program = on_path(&name).ok_or_else(|| no_clang(&name, "is not installed"))?;
        match major_version(&program) {
            Some(OLDEST..) => Ok(Clang(program)),
            Some(version) => Err(no_clang(&name, &format!("is version {version}"))),
            None => Err(no_clang(&name, "does not say that it is clang")),
        }
    }

    pub(super) fn compile(
        &self,
        ir: &Ir,
        compilation: &Compilation,
        cache: &Cache,
        observer: Observer,
    ) -> Result<Entry> {
        let key = digest((&self.0, ir, environment_key()));
        if let Some(object) = cache.find(key, &compilation.inputs) {
            return Ok(object);
        }
        let (source, object) =
            (compilation.scratch.join("program.ll"), compilation.scratch.join("program.o"));
        let joined = ir
            .inlined_core
            .as_ref()
            .map(|core| self.with_core(&ir.text, core, cache, observer))
            .transpose()?;
        fs::write(&source, joined.as_ref().unwrap_or(&ir.text)).or_cannot("write", &source)?;
        observer(Event::Compiling { name: Path::new("program.ll"), number: 1, total: 1 });
        let mut command = Command::new(&self.0);
        command.arg(if joined.is_some() { "-O2" } else { "-O0" });
        command.args(["-fPIE", "-ffp-contract=off", "-Wno-override-module", "-c"]);
        compilation.run(command.arg(&source).arg("-o").arg(&object), "compile the LLVM IR")?;
        cache.store(
            key,
            &object,
            Dependencies { read: vec![self.0.clone()], probed: Vec::new() },
            &compilation.inputs,
        )
    }

    fn with_core(&self, program: &str, core: &str, cache: &Cache, observer: Observer) -> Result<String> {
        let job = Job { generated: vec![(CORE.into(), core.into())], ..Job::default() };
        let scratch = cache.scratch()?;
        let clang = CORE_AS_IR.toolchain(Some(&self.0), scratch.path(), &job)?;
        let compilation = Compilation::start(&job, cache, scratch.path(), observer)?;
        let file = compilation.compile(&clang, &clang, &on_threads)?.swap_remove(0).file;
        Ok(llvm::link(program, &fs::read_to_string(&file).or_cannot("read", &file)?))
    }
}

/// A name with a folder in it is taken as it is.
fn on_path(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let name = Path::new(name.as_ref());
    if name.components().count() > 1 {
        return name.is_file().then(|| name.to_owned());
    }
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|file| file.is_file())
}

fn major_version(program: &Path) -> Option<u32> {
    let said = run(Command::new(program).arg("--version"), "tell its version").ok()?;
    said.split_once("clang version ")?.1.split('.').next()?.parse().ok()
}

fn no_clang(name: &OsStr, fault: &str) -> Error {
    Error(formatdoc! {"
        the LLVM back end needs clang {OLDEST} or later, but `{name}` {fault}
        help: install one, or set CROW_CLANG to the one to use
              Debian, Ubuntu: apt install clang-16
              Fedora:         dnf install clang
              macOS:          xcode-select --install",
        name = name.display(),
    })
}
