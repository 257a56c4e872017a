//! The direction of dependencies, as docs/architecture.md gives it.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::support::REPOSITORY;

/// Each may use only those before it.
const STAGES: [&str; 14] = [
    "source",
    "graph",
    "diagnostic",
    "syntax",
    "symbols",
    "types",
    "expand",
    "check",
    "mir",
    "backend",
    "format",
    "driver",
    "lsp",
    "cli",
];

/// Each line of a stage's code, with where it is.
fn lines_of(stage: &str) -> Vec<(String, String)> {
    let root = Path::new(REPOSITORY).join("src").join(stage);
    let files = WalkDir::new(if root.is_dir() { root } else { root.with_extension("rs") });
    let files = files.into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let lines = files.flat_map(|file| {
        let text = fs::read_to_string(file.path()).unwrap();
        let code = text.split("#[cfg(test)]").next().unwrap().lines().enumerate();
        let code = code.filter(|(_, line)| !line.trim_start().starts_with("//"));
        code.map(|(at, line)| (format!("{}:{}", file.path().display(), at + 1), line.to_owned()))
            .collect::<Vec<_>>()
    });
    lines.collect()
}

fn assert_avoids(stage: &str, paths: &[String]) {
    let mut offenders = lines_of(stage);
    offenders.retain(|(_, line)| paths.iter().any(|path| line.contains(path)));
    assert!(offenders.is_empty(), "{offenders:#?}");
}

#[test]
fn every_folder_is_a_stage() {
    for entry in fs::read_dir(Path::new(REPOSITORY).join("src")).unwrap().map(Result::unwrap) {
        assert!(entry.path().is_file() || STAGES.contains(&entry.file_name().to_str().unwrap()), "{entry:?}");
    }
}

#[test]
fn a_stage_uses_only_those_before_it() {
    for (at, stage) in STAGES.iter().enumerate() {
        assert_avoids(
            stage,
            &STAGES[at + 1..].iter().map(|later| format!("crate::{later}")).collect::<Vec<_>>(),
        );
    }
}

#[test]
fn nothing_after_the_checker_reaches_into_it_or_the_parser() {
    let inner = ["crate::check", "crate::expand", "syntax::lexer", "syntax::parse", "ast::Ast", "ast::Expr"]
        .map(String::from);
    assert_avoids("mir", &inner);
    assert_avoids("backend", &[&inner[..], &["types::body".to_owned()]].concat());
}

#[test]
fn only_the_driver_and_the_ways_in_do_io() {
    let io = [
        "std::fs",
        "std::process",
        "std::env",
        "std::net",
        "io::stdout",
        "io::stdin",
        "io::stderr",
        "println!(",
    ]
    .map(String::from);
    STAGES.iter().take_while(|&&stage| stage != "driver").for_each(|stage| assert_avoids(stage, &io));
}
