//! The wait from source to a running program.

use std::fs;

use crate::arithmetic::{Language, program};
use crate::measure::{Bench, Cost, has, table};
use crate::workloads;

fn row(what: &str, ours: Cost, beside: &str, theirs: Cost) {
    println!(
        "| {what} | {:.1} | {beside} | {:.1} | {:.2} |",
        ours.wall,
        theirs.wall,
        ours.wall / theirs.wall
    );
}

/// Times two commands in turn, each with an empty object cache.
fn cold(bench: &Bench, rounds: usize, lines: [&str; 2]) -> [Cost; 2] {
    let time = |line| {
        bench.remove("cache");
        bench.time(line)
    };
    let runs: Vec<[Cost; 2]> = (0..rounds).map(|_| lines.map(time)).collect();
    [0, 1].map(|at| Cost::median(runs.iter().map(|round| round[at])))
}

pub fn beside_cpp(bench: &mut Bench) {
    bench.write("hello.crow", "func main() { println(\"hello\") }\n");
    bench.write("hello.cpp", "#include <cstdio>\nint main() { std::puts(\"hello\"); }\n");
    bench.write("prog.crow", &program(Language::Crow, 10_000));
    bench.write("prog.cpp", &program(Language::C, 10_000));
    bench.write("small.crow", &program(Language::Crow, 1_000));
    table(&["What", "wall ms", "Beside", "wall ms", "ratio"]);

    let [ours, theirs] = cold(bench, 15, ["crowc build hello.crow -o ours", "g++ hello.cpp -o theirs"]);
    row("hello world, source to binary", ours, "g++ on a `<cstdio>` hello", theirs);

    bench.output("crowc prog.crow -o out.cpp");
    let [ours, theirs] = bench.race(7, ["g++ -O0 out.cpp -o ours", "g++ -O0 prog.cpp -o theirs"]);
    assert_eq!(bench.output("./ours"), bench.output("./theirs"));
    row("`g++ -O0` on 10,000 translated lines", ours, "the same in plain C++", theirs);

    bench.output("crowc build small.crow -o small");
    let [ours, theirs] = bench.race(41, ["crowc run small.crow", "./small"]);
    row("`crowc run` on 1,000 unchanged lines", ours, "the program alone", theirs);

    rebuild(bench);
    if has("clang-16") {
        debug_builds(bench);
    }
}

/// Changes a number in one function, so that no cache has seen the result.
pub fn edit(bench: &Bench, file: &str, round: usize) {
    let text = fs::read_to_string(bench.path(file)).unwrap();
    bench.write(file, &text.replacen("% 1000003", &format!("% {}", 1000004 + round), 1));
}

fn rebuild(bench: &Bench) {
    workloads::modules(50, 400).iter().for_each(|(name, text)| bench.write(name, text));
    bench.remove("cache");
    let line = "crowc build main.crow -o ours";
    let whole = bench.time(line);
    let again = Cost::median((0..5).map(|round| {
        edit(bench, "part25.crow", round);
        bench.time(line)
    }));
    row("a rebuild of 50 modules after a one-line edit", again, "their cold build", whole);
}

/// The runtime that the LLVM back end links is built once for all programs, so it stays in the cache.
fn debug_builds(bench: &Bench) {
    let lines = ["crowc build --backend llvm prog.crow -o ours", "crowc build prog.crow -o theirs"];
    bench.output(lines[0]);
    let time = |round| {
        edit(bench, "prog.crow", round);
        lines.map(|line| bench.time(line))
    };
    let runs: Vec<[Cost; 2]> = (0..5).map(time).collect();
    let [ours, theirs] = [0, 1].map(|at| Cost::median(runs.iter().map(|round| round[at])));
    row("a debug build of 10,000 lines through LLVM", ours, "through C++", theirs);
}
