//! Random programs, built in every way and compared with an oracle that shares nothing with crowc.
//!
//! `PROGRAMS=5000 SEED=1 cargo test --test random` tries the programs with the seeds from 1 to 5000. The sources of
//! a batch that fails are kept under `target/tmp/random`.

mod batch;
#[path = "../suite/format_safety.rs"]
mod format_safety;
mod generate;
mod oracle;
#[path = "../suite/support.rs"]
pub mod support;
mod text;
mod tree;
mod trials;
mod types;

use std::collections::BTreeMap;
use std::env;
use std::sync::LazyLock;

use batch::Route;
use trials::Subject;

const BATCH: usize = 40;

/// How many programs take every route.
const FEW: u64 = 12;
/// How many take the cheapest.
const MANY: u64 = 400;

static SUBJECTS: LazyLock<Vec<Subject>> = LazyLock::new(|| subjects(FEW));

fn subjects(default_count: u64) -> Vec<Subject> {
    let setting = |name, default: u64| env::var(name).map_or(default, |text| text.parse().expect(name));
    let first = setting("SEED", 1);
    (first..first + setting("PROGRAMS", default_count)).map(trials::subject).collect()
}

const PLAIN: Route = Route {
    name: "plain",
    tool: "c++",
    flags: &["-O0"],
    through_llvm: false,
    shuffled: false,
    importing: false,
    hosted: false,
};
const SANITISED: Route = Route {
    name: "sanitised",
    tool: "clang++",
    flags: &["-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
    ..PLAIN
};
const LLVM: Route = Route { name: "llvm", tool: "clang", flags: &[], through_llvm: true, ..PLAIN };

fn check(route: Route, subjects: &[Subject]) {
    let is_there = match route.through_llvm {
        true => support::is_available("clang 15 or later", crowc::driver::Clang::find().is_ok()),
        false => support::needs_tool(route.tool),
    };
    if is_there {
        let subjects = subjects.iter().filter(|subject| subject.has_resources || !route.hosted);
        // The others should also meet the compiler as it treats a program with neither.
        let (with, without): (Vec<_>, Vec<_>) = subjects.partition(|subject| subject.has_pointers);
        let (owning, without): (Vec<_>, Vec<_>) =
            without.into_iter().partition(|subject| subject.has_resources);
        let batches = [&without, &with, &owning].into_iter().flat_map(|kind| kind.chunks(BATCH));
        let reports: Vec<_> = batches.flat_map(|batch| batch::check(batch, &route)).collect();
        assert!(reports.is_empty(), "{}", reports.join("\n"));
    }
}

#[test]
fn unoptimised_cpp_agrees_with_the_oracle() {
    check(PLAIN, &SUBJECTS);
}

#[test]
fn release_cpp_agrees_with_the_oracle() {
    check(Route { name: "release", flags: &["-O2"], ..PLAIN }, &SUBJECTS);
}

#[test]
fn sanitised_cpp_agrees_with_the_oracle() {
    check(SANITISED, &SUBJECTS);
}

#[test]
fn unwinding_to_a_host_drops_what_the_oracle_does() {
    check(Route { name: "hosted", hosted: true, ..SANITISED }, &SUBJECTS);
}

#[test]
fn unoptimised_llvm_agrees_with_the_oracle() {
    check(LLVM, &subjects(MANY));
}

#[test]
fn release_llvm_agrees_with_the_oracle() {
    check(Route { name: "llvm-release", flags: &["--release"], ..LLVM }, &SUBJECTS);
}

#[test]
fn shuffled_items_agree_with_the_oracle() {
    check(Route { name: "shuffled", shuffled: true, ..PLAIN }, &SUBJECTS);
}

#[test]
fn values_that_pass_through_an_imported_header_agree_with_the_oracle() {
    if support::needs_libclang() {
        check(Route { name: "importing", importing: true, ..PLAIN }, &SUBJECTS);
    }
}

#[test]
fn formatting_keeps_the_meaning() {
    SUBJECTS.iter().for_each(|subject| format_safety::assert_formats_safely(&batch::source(subject, &PLAIN)));
}

/// The other tests would pass on programs that did nothing.
#[test]
fn the_programs_print_and_panic() {
    let outcomes = || SUBJECTS.iter().flat_map(|subject| &subject.trials).map(|(_, outcome)| outcome);
    let mut endings = BTreeMap::<_, usize>::new();
    for outcome in outcomes() {
        *endings.entry(outcome.fault.and_then(|fault| fault.message).unwrap_or("no panic")).or_default() += 1;
    }
    let lines: usize = SUBJECTS.iter().map(|subject| batch::source(subject, &PLAIN).lines().count()).sum();
    let printed: usize = outcomes().map(|outcome| outcome.output.lines().count()).sum();
    println!(
        "{} programs, {lines} lines, {} runs, {printed} lines printed: {endings:?}",
        SUBJECTS.len(),
        outcomes().count()
    );
    assert!(SUBJECTS.len() < 12 || endings.len() > 2 && printed > outcomes().count());
}
