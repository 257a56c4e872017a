//! The `crowc` command: one file for each subcommand, which holds its options and carries it out.

mod build;
mod check;
mod cmake;
mod cmake_settings;
mod console;
mod explain;
mod fmt;
mod lsp;
mod new;
mod project;
mod python;
mod run;
mod settings;
mod symbols;
mod test;
mod translate;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, CommandFactory, FromArgMatches, Parser, Subcommand};
use indoc::indoc;

use crate::driver::{self, CppSettings, Dependencies, Disk, Linked, Project, write_standard_output};
use crate::{Compiler, Crash};
use console::Console;
use settings::CppOptions;

pub fn main() -> ExitCode {
    // Unoptimised, clap's builders need more stack than the main thread may have.
    let Arguments { command, mut translate, console } =
        std::thread::spawn(parse_arguments).join().expect("clap exits on a mistake");
    let result = match command {
        None => translate.run(&console),
        Some(Command::New(new)) => new.run(),
        Some(Command::Check(mut check)) => check.run(&console),
        Some(Command::Build(mut build)) => build.run(&console),
        Some(Command::Run(mut run)) => run.run(&console),
        Some(Command::Test(mut test)) => test.run(&console),
        Some(Command::Symbols(mut symbols)) => symbols.run(&console),
        Some(Command::Fmt(fmt)) => fmt.run(&console),
        Some(Command::Lsp(lsp)) => lsp.run(),
        Some(Command::Explain(explain)) => explain.run(),
        Some(Command::Completions { shell }) => print(completions(shell)),
        Some(Command::CmakeModule) => print(include_str!("../../cpp-templates/Crow.cmake")),
        Some(Command::CmakeStep(step)) => step.run(&console),
    };
    result.map_or_else(|failure| failure.explain(&console), |()| ExitCode::SUCCESS)
}

/// Only the options about messages may come before a subcommand: any other would be ignored there.
fn parse_arguments() -> Arguments {
    let mut grammar = Arguments::command();
    let matches = grammar.get_matches_mut();
    let is_given =
        |option: &&Arg| matches.value_source(option.get_id().as_str()) == Some(ValueSource::CommandLine);
    let early = grammar
        .get_arguments()
        .filter(|option| !option.is_global_set() && option.get_id() != "help" && option.get_id() != "version")
        .find(is_given);
    if let (Some(name), Some(option)) = (matches.subcommand_name(), early) {
        let message = format!("`{option}` cannot come before `{name}`");
        grammar.error(ErrorKind::ArgumentConflict, message).exit();
    }
    Arguments::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

const EXAMPLES: &str = indoc! {"
    Examples:
      crowc new hello                           Start a project, in which commands need no paths
      crowc run hello.crow                      Build a program and run it
      crowc build main.crow -o app --release    Make an optimised executable
      crowc main.crow -o main.cpp               Translate to one C++17 file
      crowc check src                           Report the mistakes in a folder
      crowc test src --filter parse             Run the tests with `parse` in their names

    Exit status: 0 for success; 1 for a mistake in the source or a failed read, write, build or test;
    2 for bad usage; 70 for a bug in crowc."
};

/// Compiles Crow to C++
#[derive(Parser)]
#[command(name = "crowc", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(subcommand_negates_reqs = true)]
#[command(override_usage = "crowc [OPTIONS] <FILE>\n       crowc <COMMAND> [OPTIONS] ...")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    translate: translate::Translate,
    #[command(flatten)]
    console: Console,
}

#[derive(Subcommand)]
enum Command {
    New(new::New),
    Check(check::Check),
    Build(build::Build),
    Run(run::Run),
    Test(test::Test),
    Symbols(symbols::Symbols),
    Fmt(fmt::Fmt),
    Lsp(lsp::Lsp),
    Explain(explain::Explain),
    /// Print a script that lets a shell complete crowc's arguments
    #[command(
        after_help = "Example:\n  crowc completions bash > ~/.local/share/bash-completion/completions/crowc"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the CMake module that defines crow_add_executable and crow_add_library
    #[command(after_help = "Example:\n  crowc cmake-module > cmake/Crow.cmake")]
    CmakeModule,
    #[command(hide = true)]
    CmakeStep(cmake::CmakeStep),
}

/// The options of every command that reads Crow.
#[derive(clap::Args)]
struct SourceOptions {
    #[command(flatten)]
    cpp: CppOptions,
    /// Show how long each phase took
    #[arg(long)]
    timings: bool,
    #[arg(skip)]
    project: Project,
    #[arg(skip)]
    disk: OnceLock<Disk>,
}

impl SourceOptions {
    fn disk(&self) -> &Disk {
        self.disk_with(|_| ())
    }

    /// Lets a command `add` to the settings, if it asks before anything is read.
    fn disk_with(&self, add: impl FnOnce(&mut CppSettings)) -> &Disk {
        self.disk.get_or_init(|| {
            let mut settings = self.cpp.settings();
            add(&mut settings);
            self.project.add_to(&mut settings);
            let disk = Disk::new(settings);
            disk.record(Dependencies { read: self.project.files.clone(), probed: Vec::new() });
            disk
        })
    }

    fn import_dirs(&self) -> &[PathBuf] {
        &self.disk().cpp.include_dirs
    }

    fn demand_own_target(&self) -> driver::Result<()> {
        let refusal =
            "the LLVM back end works only for this system\nhelp: for another --target, use the C++ back end";
        if self.disk().cpp.target.is_some() { Err(driver::Error(refusal.into())) } else { Ok(()) }
    }

    /// Lends `work` a compiler, then shows what that has reported. Fails if there was an error.
    fn with_compiler<T>(
        &self,
        console: &Console,
        work: impl FnOnce(&mut Compiler) -> Result<T>,
    ) -> Result<T> {
        self.with_linked_compiler(&Linked::default(), console, work)
    }

    fn with_linked_compiler<T>(
        &self,
        linked: &Linked,
        console: &Console,
        work: impl FnOnce(&mut Compiler) -> Result<T>,
    ) -> Result<T> {
        self.disk().named_packages()?;
        let import_dirs = linked.import_dirs_after(self.import_dirs());
        let mut compiler = Compiler {
            linked: &linked.libraries,
            ..Compiler::new(self.disk(), &import_dirs, console.format())
        };
        compiler.data_model = self.disk().cpp.data_model();
        let result = work(&mut compiler);
        console.show_messages(&compiler.messages);
        if self.timings {
            console.show_timings(&compiler.timings);
        }
        result.and_then(
            |value| if compiler.messages.error_count() == 0 { Ok(value) } else { Err(Failure::Reported) },
        )
    }
}

/// Reads the path of a source, where `-` is standard input.
fn source_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| if path == *"-" { Disk::STANDARD_INPUT.into() } else { path })
}

fn print(text: impl AsRef<[u8]>) -> Result<()> {
    Ok(write_standard_output(text)?)
}

fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "crowc", &mut script);
    script
}

type Result<T> = std::result::Result<T, Failure>;

enum Failure {
    /// The user has been told already.
    Reported,
    Usage(String),
    Driver(driver::Error),
    Crash(Crash),
}

impl Failure {
    fn explain(self, console: &Console) -> ExitCode {
        let (status, message) = match self {
            Failure::Reported => return ExitCode::FAILURE,
            Failure::Driver(error) => (1, error.0),
            Failure::Usage(message) => (2, message),
            Failure::Crash(crash) => (70, crash.to_string()),
        };
        console.say("error", &message);
        ExitCode::from(status)
    }
}

impl From<driver::Error> for Failure {
    fn from(error: driver::Error) -> Failure {
        Failure::Driver(error)
    }
}

impl From<Crash> for Failure {
    fn from(crash: Crash) -> Failure {
        Failure::Crash(crash)
    }
}
