//! `crowc test`

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use rustc_hash::FxHashSet;

use super::build::{BuildOptions, Foreign};
use super::check::check_each;
use super::project::{for_each_project, sources_by_project};
use super::{Console, Failure, Result, print, source_path};
use crate::Compiler;
use crate::diagnostic::{place, printable};
use crate::driver::Target;
use crate::mir::{Goal, Program};
use crate::syntax::{ItemId, Module, Parsed};

/// Run the [[test]] functions in files and folders, each in a fresh process
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crowc test .\n  crowc test src/json.crow --filter parse")]
pub struct Test {
    /// Files, or folders to search for them; C and C++ files, objects and archives are built in [default: the project]
    #[arg(value_name = "PATH", value_parser = source_path())]
    paths: Vec<PathBuf>,
    /// Run only the tests that have this in `module.name`
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    filter: String,
    #[command(flatten)]
    build_options: BuildOptions,
}

struct Case {
    /// Its position in [`Program::tests`].
    number: usize,
    name: String,
    place: String,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
    filtered_out: usize,
}

impl Test {
    /// A file with errors fails the run, but does not keep the tests of the others from running.
    pub fn run(&mut self, console: &Console) -> Result<()> {
        let (foreign, paths): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| !path.is_dir() && Foreign::of(path).is_some());
        let mut tally = Tally::default();
        let outcome = for_each_project(sources_by_project(&paths)?, console, |project, files| {
            self.build_options.source_options.enter_project(project, console)?;
            self.run_files(files, &foreign, &mut tally, console)
        });
        let Tally { passed, failed, filtered_out } = tally;
        let left_out =
            if filtered_out > 0 { format!(", {filtered_out} filtered out") } else { String::new() };
        print(format!("{passed} passed, {failed} failed{left_out}\n"))?;
        if failed > 0 { outcome.and(Err(Failure::Reported)) } else { outcome }
    }

    fn run_files(
        &self,
        files: &[PathBuf],
        foreign: &[PathBuf],
        tally: &mut Tally,
        console: &Console,
    ) -> Result<()> {
        let foreign = [&self.build_options.source_options.project.sources, foreign].concat();
        let mut builds = Vec::new();
        let mut outcome = self.build_options.source_options.with_compiler(console, |compiler| {
            for file in self.files_to_test(compiler, files, tally)? {
                let emit =
                    |program: Program, _: &mut _| (self.cases(&program), self.build_options.job(program));
                builds.extend(compiler.compile(std::slice::from_ref(file), Goal::Tests, emit)?);
            }
            Ok(())
        });
        for (cases, job) in builds {
            match self.build_options.build(job?, &foreign, console) {
                Ok(built) => cases
                    .iter()
                    .try_for_each(|case| run_case(case, &built.file, self.build_options.target(), tally))?,
                Err(failure) => {
                    failure.explain(console);
                    outcome = outcome.and(Err(Failure::Reported));
                }
            }
        }
        outcome
    }

    /// The valid files that have a test to run.
    fn files_to_test<'a>(
        &self,
        compiler: &mut Compiler,
        files: &'a [PathBuf],
        tally: &mut Tally,
    ) -> Result<Vec<&'a PathBuf>> {
        let loader = compiler.loader;
        let named: FxHashSet<PathBuf> = files.iter().filter_map(|file| loader.identify(file).ok()).collect();
        let mut chosen = FxHashSet::default();
        check_each(compiler, files, |identity, module, analysis| {
            for name in test_names(module, &analysis.parsed).filter(|_| named.contains(&identity)) {
                match name.contains(&self.filter) {
                    true => _ = chosen.insert(identity.clone()),
                    false => tally.filtered_out += 1,
                }
            }
        })?;
        Ok(files
            .iter()
            .filter(|file| loader.identify(file).is_ok_and(|identity| chosen.contains(&identity)))
            .collect())
    }

    fn cases(&self, program: &Program) -> Vec<Case> {
        let cases = program.tests.iter().enumerate().filter_map(|(number, &test)| {
            let module = Some(&program[program[test].module]).filter(|module| module.is_root)?;
            let symbol = program.nodes.tree[program[test].symbol?];
            let name = format!("{}.{}", &program[module.name], &program[symbol.name]);
            Some(Case { number, name, place: place(&program.sources, symbol.span.start) })
        });
        cases.filter(|case| case.name.contains(&self.filter)).collect()
    }
}

fn test_names(module: &Module, parsed: &Parsed) -> impl Iterator<Item = String> {
    let names = &parsed.names;
    let is_test = move |&&item: &&ItemId| parsed[item].attributes.iter().any(|it| &names[it.name] == "test");
    let tests = module.items.iter().filter(is_test);
    tests.map(move |&item| format!("{}.{}", &names[module.name], &names[parsed.name_of(item).name]))
}

/// The name comes first, so that a test that never ends can be told.
fn run_case(case: &Case, program: &Path, target: Option<&Target>, tally: &mut Tally) -> Result<()> {
    print(format!("test {} ... ", printable(&case.name)))?;
    let command = Target::command(target, program);
    let started = PathBuf::from(command.get_program());
    let (status, output) = capture(command, case.number)
        .map_err(|error| Target::cannot_start(target, program, &started, error))?;
    if status.success() {
        tally.passed += 1;
        return print("ok\n");
    }
    tally.failed += 1;
    let lines: String =
        String::from_utf8_lossy(&output).lines().map(|line| format!("    {line}\n")).collect();
    print(format!("FAILED\n  {}: {status}\n{lines}", case.place))
}

/// Standard output and standard error share one pipe, which keeps their order.
fn capture(mut command: Command, number: usize) -> io::Result<(ExitStatus, Vec<u8>)> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = command
        .env("CROW_TEST", number.to_string())
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    // It holds the other end of the pipe.
    drop(command);
    let mut output = Vec::new();
    reader.read_to_end(&mut output)?;
    Ok((child.wait()?, output))
}
