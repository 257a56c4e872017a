//! Programs for this machine, built outside Cargo.

use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::{env, thread};

use super::inputs::{Inputs, digest};
use super::toolchain::{as_operand, environment_key, working_folder};
use super::{Cache, Clang, Entry, Job, Observer, Result, Toolchain, Workshop};

/// The compiler that `CXX` names, with these flags before those of `CXXFLAGS`.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Native<'a> {
    pub flags: &'a [&'a str],
}

impl Native<'_> {
    pub const DEBUG: Native<'static> = Native { flags: &["-O0", "-g"] };
    pub const RELEASE: Native<'static> = Native { flags: &["-O2"] };

    /// The program, in the cache. If it is there already, no other process is started.
    pub fn build(self, job: &Job, cache: &Cache, observer: Observer) -> Result<Entry> {
        let key = digest((self, job, environment_key(), working_folder()?));
        if let Some(program) = cache.find(key, &Inputs::new(&[])) {
            return Ok(program);
        }
        let workshop = Workshop::open(job, cache, observer)?;
        let (from_ir, from_cpp) = thread::scope(|scope| {
            let from_ir = job
                .ir
                .as_ref()
                .map(|ir| scope.spawn(|| Clang::find()?.compile(ir, &workshop, cache, observer)));
            let from_cpp = Toolchain::find(&self.settings(&workshop.scratch.0), &job.header_dirs)
                .and_then(|toolchain| Ok((workshop.compile(&toolchain)?, toolchain)));
            (from_ir.map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))), from_cpp)
        });
        let from_ir = from_ir.transpose()?;
        let (mut objects, toolchain) = from_cpp?;
        objects.extend(from_ir);

        let program = workshop.scratch.0.join("program");
        let mut command = toolchain.command();
        command.args(objects.iter().map(|object| &object.file));
        command.args(job.archives.iter().map(|archive| as_operand(archive)));
        let options = link_options(job, &toolchain);
        workshop.run(command.args(&options).arg("-o").arg(&program), "link the program")?;

        let mut inputs: Vec<PathBuf> = objects.into_iter().flat_map(|object| object.inputs).collect();
        inputs.extend(job.archives.iter().cloned().chain(static_libraries(&options, &toolchain)));
        inputs.sort();
        inputs.dedup();
        cache.store(key, &program, inputs, &workshop.inputs)
    }

    /// Gives `cc` what it would otherwise learn from Cargo.
    pub(super) fn settings(self, scratch: &Path) -> cc::Build {
        let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
        let triple = format!("{}-{system}", env::consts::ARCH);
        let mut settings = cc::Build::new();
        settings.cpp(true).target(&triple).host(&triple).opt_level(0).debug(false).out_dir(scratch);
        settings.cargo_metadata(false).cargo_warnings(false).inherit_rustflags(false);
        settings.no_default_flags(true).shell_escaped_flags(true).flags(self.flags);
        settings
    }
}

/// A library counts only after the objects that need it, so those in `CXXFLAGS` are named again.
fn link_options(job: &Job, toolchain: &Toolchain) -> Vec<String> {
    let flags = env::var("LDFLAGS").unwrap_or_default();
    let libraries = job.libraries.iter().map(String::as_str).chain(toolchain.values_of("-l"));
    flags.split_whitespace().map(str::to_owned).chain(libraries.map(|name| format!("-l{name}"))).collect()
}

/// The archives that are named outright, and where the linker may have found one for each `-l`,
/// leaving out the system's own folders.
fn static_libraries(options: &[String], toolchain: &Toolchain) -> Vec<PathBuf> {
    let after = |option| options.iter().filter_map(move |word| word.strip_prefix(option));
    let mut folders: Vec<PathBuf> = after("-L").chain(toolchain.values_of("-L")).map(Into::into).collect();
    folders.extend(env::var_os("LIBRARY_PATH").iter().flat_map(env::split_paths));
    folders.extend(options.windows(2).filter(|pair| pair[0] == "-L").map(|pair| PathBuf::from(&pair[1])));
    folders.push("/usr/local/lib".into());
    let named = options.iter().map(PathBuf::from).filter(|path| path.is_file());
    after("-l")
        .flat_map(|name| folders.iter().map(move |folder| folder.join(format!("lib{name}.a"))))
        .chain(named)
        .collect()
}
