//! Runs each Crow program under this folder, and compares what comes of it with the files beside it.
//! README.md describes the cases.

mod case;
mod execute;
mod shuffle;
mod snapshot;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crowc::driver::{CppSettings, Disk};
use libtest_mimic::{Arguments, Failed, Trial};
use walkdir::WalkDir;

use case::Case;
use execute::Variant;

const ROOT: &str = "tests/golden";

type Verdict<T = ()> = Result<T, Failed>;

fn main() -> ExitCode {
    let trials = find_cases().into_iter().flat_map(|path| trials(&Case::new(path))).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn find_cases() -> Vec<PathBuf> {
    let mut cases = Vec::new();
    let mut walk = WalkDir::new(ROOT).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        let path = entry.unwrap().into_path();
        if path.join("main.crow").exists() {
            cases.push(path.join("main.crow"));
            walk.skip_current_dir();
        } else if path.extension().is_some_and(|extension| extension == "crow") {
            cases.push(path);
        }
    }
    cases
}

fn trials(case: &Case) -> Vec<Trial> {
    let is_skipped = !is_ci() && case.lacks_something();
    let trial = |suffix: &str, test: Box<dyn FnOnce(&Case) -> Verdict + Send>| {
        let case = case.clone();
        Trial::test(format!("{}{suffix}", case.name), move || test(&case)).with_ignored_flag(is_skipped)
    };
    let mut trials = Vec::new();
    match case.name.split('/').next() {
        Some("refuse") => trials.push(trial("", Box::new(Case::is_refused))),
        Some("run") => trials.extend(Variant::of(case).iter().map(|&variant| {
            trial(variant.suffix(), Box::new(move |case| variant.run(case)))
                .with_ignored_flag(is_skipped || variant.is_skipped())
        })),
        _ => {}
    }
    if execute::TARGET.is_some() {
        return trials.into_iter().filter(|_| case.name.starts_with("run")).collect();
    }
    for &(extension, make) in snapshot::KINDS.iter().filter(|(extension, _)| case.beside(extension).exists())
    {
        let test = move |case: &Case| snapshot::compare(&case.beside(extension), make(case)?.as_bytes());
        trials.push(trial(&format!(" [.{extension}]"), Box::new(test)));
    }
    if trials.is_empty() {
        trials.push(trial("", Box::new(|_| Err("this case has no snapshot, so it tests nothing".into()))));
    }
    trials
}

/// There a missing tool is a failure.
fn is_ci() -> bool {
    std::env::var_os("CI").is_some_and(|ci| ci == "true")
}

/// With a cache of its own for answers about headers.
fn disk() -> Disk {
    let target = execute::TARGET.clone();
    Disk::new(CppSettings { target, cache_dir: Some(lasting_folder("headers")), ..CppSettings::default() })
}

/// A folder under `target` that lasts from one run of the tests to the next.
fn lasting_folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}
