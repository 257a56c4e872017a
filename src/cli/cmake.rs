//! `crowc cmake-step`, which only the CMake module calls.

use std::fs;
use std::path::PathBuf;

use super::{Console, Failure, Result, SourceOptions};
use crate::Compiler;
use crate::backend::{cpp, interface};
use crate::driver::depfile::{self, Reader};
use crate::driver::{Context, Job, Outputs, foreign_headers, response_file};
use crate::mir::{Goal, Program};

/// Translate one target of a CMake project
#[derive(clap::Args)]
pub struct CmakeStep {
    root: PathBuf,
    /// The target's own folder
    #[arg(long)]
    folder: PathBuf,
    /// What keeps a library's symbols apart from those of any other
    #[arg(long)]
    name: String,
    /// For a library, where its header goes
    #[arg(long)]
    header: Option<PathBuf>,
    /// How many translation units the target has; without this, only the plan is written
    #[arg(long)]
    units: Option<std::num::NonZeroUsize>,
    /// The libraries of [[link]] that the project itself gives to the linker
    #[arg(long, num_args = 0..)]
    supplied: Vec<String>,
    #[arg(short = 'g')]
    line_directives: bool,
    /// Every configuration is a debug build; this implies -g
    #[arg(long)]
    unoptimised: bool,
    #[command(flatten)]
    source_options: SourceOptions,
}

impl CmakeStep {
    /// Files that would not change are left alone, so that the build tool does not compile them again.
    pub fn run(&self, console: &Console) -> Result<()> {
        let (dependencies, files) = self.source_options.with_compiler(console, |compiler| {
            let emit = |program: Program, compiler: &mut Compiler| {
                let mut dependencies = self.source_options.disk().dependencies(&program.sources);
                dependencies.read.extend(foreign_headers(&program, self.source_options.import_dirs()));
                (dependencies, self.files(&program, compiler))
            };
            compiler.compile(std::slice::from_ref(&self.root), Goal::Program, emit)?.ok_or(Failure::Reported)
        })?;
        let mut outputs = Outputs::protecting(&dependencies.read);
        for (path, text) in files {
            if !fs::read(&path).is_ok_and(|earlier| earlier == text.as_bytes()) {
                path.parent().map_or(Ok(()), fs::create_dir_all).or_cannot("create the folder of", &path)?;
                outputs.add(&path, text.into_bytes())?;
            }
        }
        if self.units.is_some() {
            let stamp = self.folder.join("stamp");
            outputs
                .add(&stamp.with_extension("d"), depfile::write(&stamp, &dependencies, Reader::Literal)?)?;
            outputs.add(&stamp, &b""[..])?;
        }
        Ok(outputs.commit()?)
    }

    /// The plan is what CMake must know beforehand: the number of units, then each library. When it changes, the
    /// next build configures again.
    fn files(&self, program: &Program, compiler: &mut Compiler) -> Vec<(PathBuf, String)> {
        let is_library = self.header.is_some() || program.main.is_none();
        let name = if is_library { self.name.clone() } else { String::new() };
        let options = cpp::Options {
            line_directives: self.line_directives || self.unoptimised,
            unoptimised: self.unoptimised,
            name,
        };
        let mut job = Job::from_cpp(program, &options, self.source_options.import_dirs());
        let plan = [job.units_wanted().to_string()]
            .iter()
            .chain(&job.libraries)
            .map(|line| format!("{line}\n"))
            .collect();
        let mut files = vec![(self.folder.join("plan"), plan)];
        let Some(units) = self.units.map(usize::from) else { return files };

        if let Some(path) = &self.header {
            let (described, warnings) = interface::describe(program, &options.name);
            compiler.report(&warnings, &program.sources);
            files.push((path.clone(), interface::header(&described)));
        }
        job.libraries.retain(|library| !self.supplied.contains(library));
        files.push((self.folder.join("link"), response_file(job.link_options())));
        if job.bodies().count() > units {
            job.generated = vec![("whole.cpp".into(), cpp::emit(program, &options))];
        }
        files.extend(job.into_units(&self.folder, units));
        files
    }
}
