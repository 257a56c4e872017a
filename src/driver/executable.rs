//! Programs, built outside Cargo.

use std::panic::resume_unwind;
use std::path::Path;
use std::thread;

use super::inputs::{Inputs, digest};
use super::link::link;
use super::toolchain::{environment_key, working_folder};
use super::{Cache, Clang, Compilation, Entry, Error, Job, Observer, Result, Target, Toolchain, on_threads};

/// The compiler that `CXX` names, with these flags before those of `CXXFLAGS`.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Profile<'a> {
    pub flags: &'a [&'a str],
}

impl Profile<'_> {
    pub const DEBUG: Profile<'static> = Profile { flags: &["-O0", "-g"] };
    pub const RELEASE: Profile<'static> = Profile { flags: &["-O2"] };

    /// The program, in the cache. If it is there already, no other process is started.
    pub fn build(self, job: &Job, cache: &Cache, observer: Observer) -> Result<Entry> {
        let key = digest((self, job, environment_key(), working_folder()?));
        if let Some(program) = cache.find(key, &Inputs::new(&[])) {
            return Ok(program);
        }
        let scratch = cache.scratch()?;
        let scratch = scratch.path();
        let compilation = Compilation::start(job, cache, scratch, observer)?;
        let (from_ir, from_cpp) = thread::scope(|scope| {
            let from_ir = job
                .ir
                .as_ref()
                .map(|ir| scope.spawn(|| Clang::find()?.compile(ir, &compilation, cache, observer)));
            let from_cpp = self
                .toolchain(None, scratch, job)
                .and_then(|cpp| Ok((compilation.compile(&cpp, &cpp.for_c(), &on_threads)?, cpp)));
            (from_ir.map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))), from_cpp)
        });
        let from_ir = from_ir.transpose()?;
        let (mut objects, toolchain) = from_cpp?;
        objects.extend(from_ir);

        let program = scratch.join(format!("program{}", Target::suffix(job.target.as_ref())));
        let dependencies = link(job, objects, &program, &toolchain, &compilation)?;
        cache.store(key, &program, dependencies, &compilation.inputs)
    }

    /// Asks `cc`, telling it what it would otherwise learn from Cargo. This runs the compiler once, to learn its family.
    pub(super) fn toolchain(self, compiler: Option<&Path>, scratch: &Path, job: &Job) -> Result<Toolchain> {
        let (host, target) = (Target::host(), job.target.as_ref());
        let mut settings = cc::Build::new();
        settings
            .cpp(true)
            .target(target.map_or(&host, Target::name))
            .host(&host)
            .opt_level(0)
            .debug(false)
            .out_dir(scratch);
        settings.cargo_metadata(false).cargo_warnings(false).inherit_rustflags(false);
        settings.no_default_flags(target.is_none()).shell_escaped_flags(true);
        settings.flags(Target::code_flags(target)).flags(target.and_then(Target::renaming_flag));
        settings.flags(self.flags).flags(&job.flags);
        if let Some(compiler) = compiler {
            settings.compiler(compiler);
        }
        let tool = settings.try_get_compiler().map_err(Error::other)?;
        target.map_or(Ok(()), |target| target.check_compiler(tool.to_command()))?;
        Toolchain::new(&tool.to_command(), tool.is_like_gnu(), &job.header_dirs)
    }
}
