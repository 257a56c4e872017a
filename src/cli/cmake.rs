//! `crowc cmake-step`, which only the CMake module calls.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use super::cmake_settings::add_target_settings;
use super::{Console, Failure, Result, SourceOptions, python};
use crate::backend::{cpp, interface};
use crate::driver::depfile::{self, Reader};
use crate::driver::{
    Context, Dependencies, Job, Linked, MANIFEST_EXTENSION, Outputs, find_packages, foreign_headers,
    manifest_text, response_file,
};
use crate::mir::{Goal, Program};
use crate::{Analysis, Compiler};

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
    /// How the target's C++ is compiled; there is no such file when CMake first configures
    #[arg(long)]
    settings: PathBuf,
    /// That of the toolchain
    #[arg(long, default_value = "bits64")]
    data_model: crate::types::DataModel,
    /// For a library, where its header goes
    #[arg(long)]
    header: Option<PathBuf>,
    /// For a Python module, where its stub goes
    #[arg(long)]
    python: Option<PathBuf>,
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
    pub fn run(&self, console: &Console) -> Result<()> {
        let module = self.python.as_deref().map(python::module_name).transpose()?;
        let goal = if module.is_some() { Goal::Library } else { Goal::Program };
        let settings = fs::read_to_string(&self.settings).unwrap_or_default();
        self.source_options.disk_with(|cpp| add_target_settings(cpp, &settings));
        self.source_options.with_linked_compiler(&self.linked()?, console, |compiler| {
            compiler.data_model = self.data_model;
            let emit = |program: Program, compiler: &mut Compiler| {
                let mut dependencies = self.source_options.disk().dependencies(&program.sources);
                dependencies.read.extend(foreign_headers(&program, self.source_options.import_dirs()));
                (dependencies, self.files(&program, module, compiler))
            };
            let translate = |analysis: Analysis, compiler: &mut Compiler| match self.units {
                None if !analysis.is_valid() => {
                    Some((Default::default(), self.rough_plan(&analysis, compiler)))
                }
                _ => compiler.lower(analysis, goal, emit),
            };
            let made = compiler.check(std::slice::from_ref(&self.root), translate)?;
            let (dependencies, files) = made.ok_or(Failure::Reported)?;
            self.write(&dependencies, files)
        })
    }

    /// A library's manifest lies beside its header, so a target sees those of the libraries that it links.
    fn linked(&self) -> Result<Linked> {
        let mut linked = Linked::default();
        let own = self.header.as_ref().and_then(|header| header.parent());
        for folder in self.source_options.import_dirs().iter().filter(|folder| Some(folder.as_path()) != own)
        {
            let files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            for manifest in BTreeSet::from_iter(
                files.filter(|file| file.extension().is_some_and(|it| it == MANIFEST_EXTENSION)),
            ) {
                linked.add(&manifest, "", &self.name, self.source_options.disk())?;
            }
        }
        // A Python module has classes of its own.
        if self.python.is_some() {
            linked.libraries.iter_mut().for_each(|library| library.types.clear());
        }
        Ok(linked)
    }

    /// Files that would not change are left alone, so that the build tool does not compile them again.
    fn write(&self, dependencies: &Dependencies, files: Vec<(PathBuf, String)>) -> Result<()> {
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
                .add(&stamp.with_extension("d"), depfile::write(&stamp, dependencies, Reader::Literal)?)?;
            outputs.add(&stamp, &b""[..])?;
        }
        Ok(outputs.commit()?)
    }

    /// The plan is what CMake must know beforehand: the number of units, each library, and the packages' options for
    /// the linker. When it changes, the next build configures again.
    fn plan(&self, units: usize, libraries: &[String], options: &[String]) -> Vec<(PathBuf, String)> {
        let options = options.iter().map(|option| format!("={option}\n"));
        let lines = libraries.iter().map(|library| format!("{library}\n")).chain(options);
        vec![(self.folder.join("plan"), format!("{units}\n{}", lines.collect::<String>()))]
    }

    /// Until CMake has generated the settings, headers may be missing. The libraries are known all the same.
    fn rough_plan(&self, analysis: &Analysis, compiler: &Compiler) -> Vec<(PathBuf, String)> {
        let earlier = fs::read_to_string(self.folder.join("plan")).unwrap_or_default();
        let units = earlier.lines().next().and_then(|units| units.parse().ok());
        let (packages, _) = find_packages(&analysis.checked.packages, compiler.loader);
        self.plan(units.unwrap_or(4), &analysis.checked.libraries, &packages.link_flags)
    }

    fn files(
        &self,
        program: &Program,
        module: Option<&str>,
        compiler: &mut Compiler,
    ) -> Vec<(PathBuf, String)> {
        let is_library = self.header.is_some() || program.main.is_none();
        let name = if is_library { self.name.clone() } else { String::new() };
        let options = cpp::Options {
            line_directives: self.line_directives || self.unoptimised,
            unoptimised: self.unoptimised,
            name,
        };
        let mut job = Job::from_cpp(program, &options, self.source_options.import_dirs());
        let mut files = self.plan(job.units_wanted(), &job.libraries, &job.link_flags);
        let Some(units) = self.units.map(usize::from) else { return files };

        if let Some(path) = &self.header {
            let (described, warnings) = interface::describe(program, &options.name);
            compiler.report(&warnings, &program.sources);
            files.push((path.clone(), interface::header(&described)));
            let header = path.file_name().unwrap_or_default().to_string_lossy();
            let manifest = manifest_text(
                program,
                &described,
                &options.name,
                &header,
                &self.source_options.cpp.include_dirs,
            );
            files.push((path.with_extension(MANIFEST_EXTENSION), manifest));
        }
        job.libraries.retain(|library| !self.supplied.contains(library));
        files.push((self.folder.join("link"), response_file(job.link_options())));
        files.push((self.folder.join("flags"), response_file(&job.flags)));
        if job.bodies().count() + usize::from(module.is_some()) > units {
            job.generated = vec![("whole.cpp".into(), cpp::emit(program, &options))];
        }
        if let Some((module, stub)) = module.zip(self.python.clone()) {
            files.push((stub, python::add_module(&mut job, program, &options.name, module, compiler)));
        }
        let read = self.source_options.disk().dependencies(&program.sources).read;
        let headers = Vec::from_iter(read.iter().filter(|path| !crate::driver::is_source(path)));
        files.extend(job.into_units(&self.folder, units, &headers));
        files
    }
}
