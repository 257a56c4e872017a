//! An extension module beside one that nanobind makes of the same functions.

use std::{fs, thread};

use crate::measure::{Bench, Cost, REPOSITORY, comparison, comparisons, has, table};

pub fn beside_nanobind(bench: &mut Bench) {
    if !has("cmake") || !has("python3") {
        return;
    }
    if !bench.command("python3 -m nanobind --cmake_dir").output().is_ok_and(|it| it.status.success()) {
        return println!("(skipped: nanobind is not installed)");
    }
    for name in ["ours.crow", "theirs.cpp", "CMakeLists.txt", "calls.py"] {
        bench.write(name, &fs::read_to_string(format!("{REPOSITORY}/benches/python/{name}")).unwrap());
    }
    // Configuring is not counted against nanobind.
    bench.output("cmake -B build -DCMAKE_BUILD_TYPE=Release");
    let theirs = format!("cmake --build build --clean-first -j{}", thread::available_parallelism().unwrap());
    let [ours, theirs] = Cost::medians(3, |_| {
        bench.remove("cache");
        ["crowc build ours.crow --python --release", &theirs].map(|line| bench.time(line))
    });
    comparisons();
    comparison("a cold, optimised build of a module", ours.wall, "nanobind's, with its library", theirs.wall);
    table(&["A call with", "ns", "nanobind's ns", "ratio"]);
    print!("{}", bench.output("python3 calls.py").0);
}
