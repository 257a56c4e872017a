//! `crowc FILE`

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;
use clap::{ValueEnum, ValueHint};

use super::{Console, Failure, Result, SourceOptions, source_path};
use crate::Compiler;
use crate::backend::{cpp, interface, llvm};
use crate::diagnostic::Diagnostic;
use crate::driver::depfile::{self, Reader};
use crate::driver::{
    self, Context, Job, Linked, Outputs, Target, foreign_headers, response_file, split_words,
};
use crate::isolate::alongside;
use crate::mir::{self, Goal, Program};

#[derive(clap::Args)]
pub struct Translate {
    /// The Crow file to translate, with all that it imports; `-` is standard input
    #[arg(required = true, value_parser = source_path(), value_hint = ValueHint::FilePath)]
    file: Option<PathBuf>,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write a C++ file for each module, and the runtime, into this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "emit"], value_hint = ValueHint::DirPath)]
    out_dir: Option<PathBuf>,
    /// Also write the C++ interface to what the file exports
    #[arg(long, value_name = "FILE")]
    header: Option<PathBuf>,
    /// Also write Rust bindings to what the file exports
    #[arg(long, value_name = "FILE")]
    rust: Option<PathBuf>,
    /// What keeps a library's symbols apart from those of any other [default: the file's module]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// Also write what a library that depends on this one must know
    #[arg(long, value_name = "FILE", requires = "header")]
    manifest: Option<PathBuf>,
    /// Share the types and globals of the library that has this manifest, and find its modules
    #[arg(long, value_name = "MANIFEST")]
    uses: Vec<PathBuf>,
    /// Also write the linker's options for [[link]] and packages, as a response file
    #[arg(long, value_name = "FILE")]
    link_options: Option<PathBuf>,
    /// Also write the compiler's options for -I, -D, --std and packages, as a response file
    #[arg(long, value_name = "FILE")]
    compile_options: Option<PathBuf>,
    /// The compiler that will build the output, with its flags [default: $CXX $CXXFLAGS]
    #[arg(long, value_name = "COMMAND")]
    cxx: Option<OsString>,
    /// List every file that was read, as a rule for Make or Ninja
    #[arg(long, value_name = "FILE")]
    depfile: Option<PathBuf>,
    /// What to translate to
    #[arg(long, value_name = "KIND", default_value = "cpp")]
    emit: Emit,
    /// Add #line directives or line tables, so that a debugger shows the Crow source
    #[arg(short = 'g')]
    line_directives: bool,
    #[command(flatten)]
    source_options: SourceOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    Cpp,
    Mir,
    Llvm,
}

/// A path, and the pieces of what is to be written there.
type Output = (PathBuf, Vec<String>);

impl Translate {
    pub fn run(&mut self, console: &Console) -> Result<()> {
        if matches!(self.emit, Emit::Llvm)
            && (self.header.is_some() || self.rust.is_some() || !self.uses.is_empty())
        {
            return Err(Failure::Usage("--header, --rust and --uses need the C++ back end".into()));
        }
        self.source_options.enter_project_of(self.file.as_deref(), console)?;
        let disk = self.source_options.disk_with(|settings| {
            settings.compiler = split_words(self.cxx.as_deref().unwrap_or_default().as_encoded_bytes());
        });
        let mut linked = Linked::default();
        self.uses.iter().try_for_each(|manifest| linked.add(manifest, "crate", "", disk))?;
        let (mut dependencies, files) =
            self.source_options.with_linked_compiler(&linked, console, |compiler| {
                let emit = |program: Program, compiler: &mut Compiler| {
                    let mut dependencies = disk.dependencies(&program.sources);
                    dependencies.read.extend(foreign_headers(&program, self.source_options.import_dirs()));
                    (dependencies, self.emit(program, compiler))
                };
                compiler.compile(self.file.as_slice(), Goal::Program, emit)?.ok_or(Failure::Reported)
            })?;
        let files = files?;
        let mut outputs = Outputs::protecting(&dependencies.read);
        if let Some(folder) = &self.out_dir {
            fs::create_dir_all(folder).or_cannot("create", folder)?;
        }
        for (path, pieces) in &files {
            outputs.add_pieces(path, pieces)?;
        }
        if let Some(path) = &self.depfile {
            let target = files.iter().map(|(path, _)| path).find(|&path| path != Outputs::STANDARD);
            let target =
                target.ok_or(Failure::Usage("--depfile needs an output file to name: add -o".into()))?;
            // The rule must hold when the project is moved.
            let here = std::env::current_dir().unwrap_or_default();
            for path in dependencies.read.iter_mut().filter(|path| !driver::is_source(path)) {
                *path = path.strip_prefix(&here).unwrap_or(path).to_owned();
            }
            outputs.add(path, depfile::write(target, &dependencies, Reader::of_working_folder())?)?;
        }
        outputs.commit()?;
        if let Some(folder) = &self.out_dir {
            driver::remove_outdated_units(
                folder,
                &files.iter().map(|(path, _)| &**path).collect::<Vec<_>>(),
            )?;
        }
        Ok(())
    }

    fn emit(&self, mut program: Program, compiler: &mut Compiler) -> driver::Result<Vec<Output>> {
        let wants_interface = self.header.is_some() || self.rust.is_some();
        let is_program = program.main.is_some();
        let name = if wants_interface || !is_program {
            self.name.as_deref().unwrap_or(program.root_name())
        } else {
            ""
        };
        let options =
            cpp::Options { line_directives: self.line_directives, unoptimised: false, name: name.to_owned() };
        let output = self.output.as_deref().unwrap_or(Path::new(Outputs::STANDARD)).to_owned();
        let is_file = *output != *Outputs::STANDARD && !output.starts_with("/dev");
        driver::relate_headers(&mut program, self.out_dir.as_deref().or(output.parent().filter(|_| is_file)));
        let (mut files, (interfaces, warnings)) = match self.emit {
            Emit::Llvm => {
                self.source_options.demand_own_target()?;
                let options =
                    if self.line_directives { llvm::Options::DEBUG } else { llvm::Options::RELEASE };
                (vec![(output, vec![llvm::emit(&mut program, &options)?.ir])], Default::default())
            }
            _ if wants_interface => alongside(
                || self.code(&program, &options, output),
                || self.interfaces(&program, &options),
                program.types.len(),
            ),
            Emit::Cpp if self.out_dir.is_none() => {
                (vec![(output, cpp::emit_and_free(&mut program, &options))], Default::default())
            }
            _ => (self.code(&program, &options, output), Default::default()),
        };
        compiler.report(&warnings, &program.sources);
        files.extend(interfaces);
        let mut job = Job::without_code(&program, &[]).with_settings(self.source_options.disk())?;
        if !program.imports.headers.includes.is_empty() {
            // ccache does not notice a header that takes the place of another, but it does notice a flag.
            let read = self.source_options.disk().dependencies(&program.sources).read;
            job.flags.push(format!("-DCROW_FILES_READ=0x{:x}", driver::digest(read) as u64).into());
        }
        job.flags.extend(Target::code_flags(job.target.as_ref()).iter().map(OsString::from));
        job.link_flags.extend(job.target.iter().filter(|_| is_program).flat_map(Target::link_flags));
        files.extend(self.link_options.clone().map(|path| (path, vec![response_file(job.link_options())])));
        files.extend(self.compile_options.clone().map(|path| (path, vec![response_file(&job.flags)])));
        // The process is about to end, which frees it all at once.
        std::mem::forget(program);
        Ok(files)
    }

    fn code(&self, program: &Program, options: &cpp::Options, output: PathBuf) -> Vec<Output> {
        match (self.emit, &self.out_dir) {
            (Emit::Mir, _) => vec![(output, vec![mir::print(program)])],
            (_, Some(folder)) => {
                let modules = cpp::emit_modules(program, options);
                modules.into_iter().map(|(name, text)| (folder.join(name), vec![text])).collect()
            }
            (_, None) => vec![(output, vec![cpp::emit(program, options)])],
        }
    }

    fn interfaces(&self, program: &Program, options: &cpp::Options) -> (Vec<Output>, Vec<Diagnostic>) {
        let (described, mut warnings) = interface::describe(program, &options.name);
        warnings.extend(self.rust.iter().flat_map(|_| described.cpp_only.clone()));
        let header = self.header.iter().map(|path| (path.clone(), vec![interface::header(&described)]));
        let rust = self.rust.iter().map(|path| (path.clone(), vec![interface::rust(&described)]));
        let manifest = self.manifest.iter().zip(&self.header).map(|(path, header)| {
            let (header, folders) =
                (header.file_name().unwrap_or_default().to_string_lossy(), self.source_options.import_dirs());
            (path.clone(), vec![driver::manifest_text(program, &described, &options.name, &header, folders)])
        });
        (header.chain(rust).chain(manifest).collect(), warnings)
    }
}
