//! Builds several programs into one executable, a module each, and compares their runs with the oracle's.

use std::fs;

use crowc::diagnostic::Code;
use fastrand::Rng;
use indoc::{formatdoc, indoc};

use crate::oracle::Outcome;
use crate::support::{CROWC, Project, Ran, lasting_folder};
use crate::text::commas;
use crate::trials::Subject;

/// The warnings that random code earns.
const POINTLESS: [Code; 5] =
    [Code::EmptyRange, Code::UnusedImport, Code::UnusedItem, Code::UnusedLocal, Code::LostWrite];
const STRICT: &[&str] = &["-std=c++17", "-Wall", "-Wextra", "-Werror", "-I.", "batch.cpp", "-o", "program"];

/// One way to build a program.
pub struct Route {
    pub name: &'static str,
    /// What it needs installed.
    pub tool: &'static str,
    /// For the C++ compiler `tool`, or else for `crowc build --backend llvm`.
    pub flags: &'static [&'static str],
    pub through_llvm: bool,
    pub shuffled: bool,
    /// Values pass through an imported header.
    pub importing: bool,
    /// As a library, whose panics unwind to `host.cpp`.
    pub hosted: bool,
}

fn module(subject: &Subject) -> String {
    format!("p{}", subject.seed)
}

pub fn source(subject: &Subject, route: &Route) -> String {
    let mut items = if route.importing { &subject.importing_items } else { &subject.items }.clone();
    if route.shuffled {
        Rng::with_seed(subject.seed).shuffle(&mut items);
    }
    items.join("\n") + "\n"
}

/// `program POSITION TRIAL` runs one trial. The table keeps an optimiser from making one slow function of them all.
fn dispatcher(subjects: &[&Subject], hosted: bool) -> String {
    let names = || subjects.iter().copied().map(module);
    let imports: String = names().map(|name| format!("import \"{name}\"\n")).collect();
    let table = commas(names().map(|name| name + ".run"));
    let main = indoc! {r#"
        import "std/os"

        func main() {
          let args = os.args()
          start(args[0].parse_int().unwrap(), args[1].parse_int().unwrap())
        }
    "#};
    let main = if hosted { "" } else { main };
    formatdoc! {r#"
        {imports}{main}
        export func start(position: int, trial: int) {{
          let table = [{table}]
          table[position](trial)
        }}
    "#}
}

/// Gives a report for each program that went wrong, or one for the batch if it could not be built.
pub fn check(subjects: &[&Subject], route: &Route) -> Vec<String> {
    let mut files = vec![
        ("batch.crow".into(), dispatcher(subjects, route.hosted)),
        ("host.cpp".into(), include_str!("host.cpp").into()),
        ("relay.hpp".into(), "#pragma once\ntemplate <class T> T relay(T value) { return value; }\n".into()),
        ("kit.crow".into(), include_str!("kit.crow").into()),
    ];
    files.extend(subjects.iter().map(|it| (module(it) + ".crow", source(it, route))));
    let project = Project::new(&[]);
    files.iter().for_each(|(name, text)| project.write(name, text));

    let mut reports = match build(&project, route) {
        Ok(()) => run_all(&project, subjects, route),
        Err(report) => vec![report],
    };
    if !reports.is_empty() {
        let kept = lasting_folder("random").join(format!("{}-{}", route.name, subjects[0].seed));
        fs::create_dir_all(&kept).unwrap();
        files.iter().for_each(|(name, text)| fs::write(kept.join(name), text).unwrap());
        reports.iter_mut().for_each(|report| *report = format!("in {}: {report}", kept.display()));
    }
    reports
}

fn build(project: &Project, route: &Route) -> Result<(), String> {
    let step = |tool: &str, args: &[&[&str]]| {
        let Ran { status, stderr, .. } = project.run(tool, &args.concat());
        let is_expected =
            |line: &str| POINTLESS.iter().any(|code| line.contains(&format!(": warning[{code}]")));
        let errors = stderr.lines().filter(|line| !is_expected(line)).take(20).collect::<Vec<_>>();
        if status == Some(0) && errors.is_empty() {
            Ok(())
        } else {
            Err(format!("{tool} failed\n{}", errors.join("\n")))
        }
    };
    let reading = &["batch.crow", "--message-format", "short"];
    if route.through_llvm {
        return step(CROWC, &[&["build", "--backend", "llvm", "-o", "program"], reading, route.flags]);
    }
    let (header, host): (&[_], &[_]) =
        if route.hosted { (&["--header", "batch.hpp"], &["host.cpp"]) } else { (&[], &[]) };
    step(CROWC, &[reading, &["-o", "batch.cpp"], header])?;
    step(route.tool, &[STRICT, host, route.flags])
}

fn run_all(project: &Project, subjects: &[&Subject], route: &Route) -> Vec<String> {
    // Every module's globals are initialised in every run, in the order of the modules' names.
    let mut preludes: Vec<_> =
        subjects.iter().map(|it| (module(it), it.trials[0].1.prelude.as_str())).collect();
    preludes.sort();
    let prelude: String = preludes.into_iter().map(|(_, text)| text).collect();
    let first_fault = |(position, subject): (usize, &Subject)| {
        let name = module(subject);
        subject.trials.iter().find_map(|(trial, outcome)| {
            let ran = project.run("timeout", &["20", "./program", &position.to_string(), &trial.to_string()]);
            let ending = compare_ending(&ran, outcome, &name, &project.read(&format!("{name}.crow")));
            let unwinding = if route.hosted { &outcome.unwinding[..] } else { "" };
            let compared =
                compare_output(&ran.stdout, &(prelude.clone() + &outcome.output + unwinding)).and(ending);
            compared.err().map(|difference| {
                format!("{name}, run as `program {position} {trial}`, {difference}\n{}", ran.stderr)
            })
        })
    };
    subjects.iter().copied().enumerate().filter_map(first_fault).collect()
}

fn compare_output(actual: &str, expected: &str) -> Result<(), String> {
    if actual == expected {
        return Ok(());
    }
    let same = actual.split('\n').zip(expected.split('\n')).take_while(|(a, b)| a == b).count();
    let [actual, expected] = [actual, expected].map(|text| text.split('\n').nth(same).unwrap_or("nothing"));
    Err(format!("differs at line {} of its output\n  printed:  {actual}\n  expected: {expected}", same + 1))
}

fn compare_ending(ran: &Ran, outcome: &Outcome, module: &str, source: &str) -> Result<(), String> {
    let Some(fault) = outcome.fault else {
        let is_clean = ran.status == Some(0) && ran.stderr.is_empty();
        return is_clean
            .then_some(())
            .ok_or_else(|| format!("should succeed, but ended with {:?}", ran.status));
    };
    let message = fault.message.unwrap();
    let marker = format!("// {}", fault.line);
    let lines: Vec<usize> =
        source.lines().zip(1..).filter(|(line, _)| line.ends_with(&marker)).map(|it| it.1).collect();
    let is_right = ran.status == Some(101)
        && ran.stderr.starts_with(&format!("panic: {message}"))
        && lines.iter().any(|line| ran.stderr.contains(&format!("{module}.crow:{line}:")));
    is_right
        .then_some(())
        .ok_or_else(|| format!("should panic with `{message}` at one of the lines {lines:?}"))
}
