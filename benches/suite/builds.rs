//! The wait from source to a running program.

use crate::arithmetic::{Language, program};
use crate::measure::{Bench, Cost, comparison, comparisons, has};

pub fn beside_cpp(bench: &mut Bench) {
    bench.write("hello.crow", "func main() { println(\"hello\") }\n");
    bench.write("hello.cpp", "#include <cstdio>\nint main() { std::puts(\"hello\"); }\n");
    bench.write("prog.crow", &program(Language::Crow, 10_000));
    bench.write("prog.cpp", &program(Language::C, 10_000));
    bench.write("small.crow", &program(Language::Crow, 1_000));
    comparisons();

    let [ours, theirs] = Cost::medians(15, |_| {
        bench.remove("cache");
        ["crowc build hello.crow -o ours", "g++ hello.cpp -o theirs"].map(|line| bench.time(line))
    });
    comparison("hello world, source to binary", ours.wall, "g++ on a `<cstdio>` hello", theirs.wall);

    bench.output("crowc prog.crow -o out.cpp");
    let [ours, theirs] = bench.race(3, ["g++ -O0 out.cpp -o ours", "g++ -O0 prog.cpp -o theirs"]);
    assert_eq!(bench.output("./ours"), bench.output("./theirs"));
    comparison(
        "`g++ -O0` on 10,000 translated lines of arithmetic",
        ours.wall,
        "the same in plain C++",
        theirs.wall,
    );

    bench.output("crowc build small.crow -o small");
    let [ours, theirs] = bench.race(41, ["crowc run small.crow", "./small"]);
    comparison("`crowc run` on 1,000 unchanged lines", ours.wall, "the program alone", theirs.wall);

    if has("clang-16") {
        debug_builds(bench);
    }
}

/// The runtime that the LLVM back end links is built once for all programs, so it stays in the cache.
fn debug_builds(bench: &Bench) {
    let lines = ["crowc build --backend llvm prog.crow -o ours", "crowc build prog.crow -o theirs"];
    bench.output(lines[0]);
    let original = bench.read("prog.crow");
    let [ours, theirs] = Cost::medians(3, |round| {
        // No cache has seen any of these functions.
        bench.write("prog.crow", &original.replace("% 1000003", &format!("% {}", 1000004 + round)));
        lines.map(|line| bench.time(line))
    });
    comparison(
        "a debug build of 10,000 lines of arithmetic through LLVM",
        ours.wall,
        "through C++",
        theirs.wall,
    );
}
