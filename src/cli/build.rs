//! `crowc build`, and the building that `run` and `test` share with it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::{ValueEnum, ValueHint};
use rustc_hash::FxHashSet;

use super::{Console, Failure, Result, SourceOptions, python, source_path};
use crate::Compiler;
use crate::backend::{cpp, interface, llvm};
use crate::driver::{self, Context, Disk, Entry, Error, Job, Outputs, Profile, Target, user_cache};
use crate::mir::{Goal, Program};

const EXAMPLES: &str = indoc::indoc! {"
    Examples:
      crowc build main.crow -o app --release
      crowc build kit.crow --python --release
      CXX='ccache clang++' crowc build main.crow glue.cpp libfast.a -o app"
};

/// Make an executable or a Python module, with the C++ compiler that CXX names
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Build {
    #[command(flatten)]
    program: Executable,
    /// Where to put it [default: the file's stem in the current folder, or the project's name in its own]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Make a Python extension module of what the file exports, and its .pyi stub
    #[arg(long)]
    python: bool,
}

/// What an executable is made from.
#[derive(clap::Args)]
pub struct Executable {
    /// The Crow file that has `main`; `-` is standard input [default: the project's root]
    #[arg(value_parser = source_path(), value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// C and C++ files to compile with it, and objects and archives to link
    #[arg(value_name = "MORE")]
    pub more: Vec<PathBuf>,
    /// Make the program list, at its exit, the lines that copied most because a list was shared
    #[arg(long)]
    report_copies: bool,
    #[command(flatten)]
    pub build_options: BuildOptions,
}

/// The options of every command that builds.
#[derive(clap::Args)]
pub struct BuildOptions {
    /// Optimise, and leave out debug information; run-time checks stay on
    #[arg(long)]
    release: bool,
    /// What to build through; `llvm` needs clang 15 or later
    #[arg(long, value_name = "NAME", default_value = "cpp")]
    backend: Backend,
    #[command(flatten)]
    pub source_options: SourceOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    Cpp,
    Llvm,
}

impl Build {
    pub fn run(&mut self, console: &Console) -> Result<()> {
        let file = self.program.enter_project(console)?;
        if self.python {
            return self.build_python(&file, console);
        }
        let output = self.output.clone().or_else(|| {
            let mut name = self.default_output(&file)?.into_os_string();
            name.push(Target::suffix(self.program.target()));
            Some(name.into())
        });
        let output = &output.ok_or(Failure::Usage("name the executable with -o".into()))?;
        let built = self.program.build(&file, console)?;
        let mut outputs = Outputs::protecting(&built.dependencies.read);
        outputs.add_executable(output, fs::read(&built.file).or_cannot("read", &built.file)?)?;
        Ok(outputs.commit()?)
    }

    fn build_python(&self, file: &PathBuf, console: &Console) -> Result<()> {
        if matches!(self.program.build_options.backend, Backend::Llvm) {
            return Err(Failure::Usage(
                "--python needs the C++ back end, since only that makes libraries".into(),
            ));
        }
        let output = match &self.output {
            Some(output) if !output.is_dir() => output.clone(),
            folder => {
                let mut output =
                    self.default_output(file).ok_or(Failure::Usage("name the module with -o".into()))?;
                output.as_mut_os_string().push(python::ENDING);
                folder
                    .as_ref()
                    .zip(output.file_name())
                    .map_or(output.clone(), |(folder, name)| folder.join(name))
            }
        };
        python::build_module(&self.program, file, &output, console)
    }

    fn default_output(&self, file: &Path) -> Option<PathBuf> {
        let stem = file.file_stem().filter(|_| file != Disk::STANDARD_INPUT && file.extension().is_some());
        if self.program.file.is_some() {
            return stem.map(PathBuf::from);
        }
        let project = &self.program.build_options.source_options.project;
        let folder = Path::new(".").join(&project.folder);
        Some(match &project.name {
            Some(name) => folder.join(name),
            None if self.python => folder.join(stem?),
            None => folder.join(folder.canonicalize().ok()?.file_name()?),
        })
    }
}

impl Executable {
    pub fn target(&self) -> Option<&Target> {
        self.build_options.target()
    }

    /// Gives the file to build.
    pub fn enter_project(&mut self, console: &Console) -> Result<PathBuf> {
        let options = &mut self.build_options.source_options;
        let file = options.enter_project_of(self.file.as_deref(), console)?;
        self.more.extend(options.project_sources(&file));
        Ok(file)
    }

    pub fn build(&self, file: &PathBuf, console: &Console) -> Result<Entry> {
        let (sources, has_main, job) =
            self.build_options.source_options.with_compiler(console, |compiler| {
                let emit = |program: Program, compiler: &mut Compiler| {
                    (
                        self.build_options.source_options.disk().dependencies(&program.sources),
                        program.main.is_some(),
                        self.job(file, program, compiler),
                    )
                };
                compiler.compile(std::slice::from_ref(file), Goal::Program, emit)?.ok_or(Failure::Reported)
            })?;
        if !has_main && self.more.is_empty() {
            return Err(Error::cannot("make a program of", file, "it has no `func main()`").into());
        }
        let mut built = self.build_options.build(job?, &self.more, console)?;
        built.dependencies.add(sources);
        Ok(built)
    }

    /// The user's own files may call what the Crow file exports, and find its header under its stem, unless
    /// they have a header of that name themselves.
    fn job(&self, file: &Path, mut program: Program, compiler: &mut Compiler) -> driver::Result<Job> {
        if self.report_copies {
            crate::mir::report_copies(&mut program);
        }
        let exports =
            program.main.is_none() || program.functions.iter().any(|(_, function)| function.exported);
        if exports && !self.more.is_empty() && matches!(self.build_options.backend, Backend::Cpp) {
            return Ok(self.library_job(file, &program, program.root_name(), compiler));
        }
        self.build_options.job(program)
    }

    /// The user's own files may call what the Crow file exports, and find its header under its stem, unless
    /// they have a header of that name themselves.
    pub fn library_job(&self, file: &Path, program: &Program, name: &str, compiler: &mut Compiler) -> Job {
        let options = cpp::Options {
            line_directives: !self.build_options.release,
            unoptimised: !self.build_options.release,
            name: name.to_owned(),
        };
        let mut job = Job::from_cpp(program, &options, self.build_options.source_options.import_dirs());
        let header = format!("{}.hpp", file.file_stem().unwrap_or_default().display());
        if !self.more.is_empty() && !job.header_dirs.iter().any(|folder| folder.join(&header).exists()) {
            let (described, warnings) = interface::describe(program, name);
            compiler.report(&warnings, &program.sources);
            job.generated.push((header, interface::header(&described)));
        }
        job
    }
}

impl BuildOptions {
    pub fn target(&self) -> Option<&Target> {
        self.source_options.disk().cpp.target.as_ref()
    }

    pub fn job(&self, mut program: Program) -> driver::Result<Job> {
        match self.backend {
            Backend::Cpp => {
                let options = cpp::Options {
                    line_directives: !self.release,
                    unoptimised: !self.release,
                    ..Default::default()
                };
                Ok(Job::from_cpp(&program, &options, self.source_options.import_dirs()))
            }
            Backend::Llvm => {
                self.source_options.demand_own_target()?;
                let options = if self.release { llvm::Options::RELEASE } else { llvm::Options::DEBUG };
                Job::from_llvm(&mut program, &options, self.source_options.import_dirs())
            }
        }
    }

    /// Builds `job` with the user's own files `more`.
    pub fn build(&self, job: Job, more: &[PathBuf], console: &Console) -> Result<Entry> {
        let mut job = job.with_settings(self.source_options.disk())?;
        // A file may be named both here and by the project.
        let mut seen = FxHashSet::default();
        for path in
            more.iter().filter(|&path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())))
        {
            match Foreign::of(path) {
                Some(Foreign::Source) => job.sources.push(path.clone()),
                Some(Foreign::Linked) => job.archives.push(path.clone()),
                None => return Err(not_foreign(path)),
            }
            path.metadata().or_cannot("read", path)?;
        }
        let start = Instant::now();
        let profile = if self.release { Profile::RELEASE } else { Profile::DEBUG };
        let built = profile.build(&job, &user_cache()?, &|event| console.observe(event));
        console.end_progress();
        if self.source_options.timings {
            console.show_timings(&[("build", start.elapsed())]);
        }
        Ok(built?)
    }
}

/// A file in another language.
pub enum Foreign {
    Source,
    Linked,
}

impl Foreign {
    pub fn of(path: &Path) -> Option<Foreign> {
        match path.extension()?.to_str()? {
            "c" | "cc" | "cpp" | "cxx" | "c++" | "C" | "s" | "S" => Some(Foreign::Source),
            "a" | "o" | "so" | "dylib" => Some(Foreign::Linked),
            _ => None,
        }
    }
}

fn not_foreign(path: &Path) -> Failure {
    let reason = "it is not a C or C++ file, an object or a library\n\
        help: other Crow files are found through `import`, and a program's arguments go after `--`";
    Failure::Usage(Error::cannot("build with", path, reason).0)
}
