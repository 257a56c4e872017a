//! How fast the programs in `benches/programs` run.

use std::fs;
use std::path::Path;

use crate::chart;
use crate::measure::{Bench, REPOSITORY, has, table};

pub fn beside_twins(bench: &mut Bench) {
    let ratios = compare(bench, ["Crow", "C++"], |bench, name| {
        bench.output(&format!("crowc {name}.crow -o out.cpp"));
        bench.output("g++ -std=c++17 -O2 out.cpp -o ours");
        bench.output(&format!("g++ -std=c++17 -O2 {name}.cpp -o theirs"));
    });
    chart::save("programs", "Run time over that of the C++ twin, with all checks on", &ratios, Some(1.0));
}

pub fn llvm_beside_cpp(bench: &mut Bench) {
    if has("clang++-16") {
        compare(bench, ["through LLVM", "through C++"], |bench, name| {
            bench.output(&format!("crowc build --release --backend llvm {name}.crow -o ours"));
            bench.output(&format!("crowc {name}.crow -o out.cpp"));
            bench.output("clang++-16 -std=c++17 -O2 out.cpp -o theirs");
        });
    }
}

/// `build` makes `ours` and `theirs` from one program. Both must print its expected output.
fn compare(bench: &Bench, [left, right]: [&str; 2], build: impl Fn(&Bench, &str)) -> Vec<(String, f64)> {
    let mut names = Vec::new();
    for file in fs::read_dir(Path::new(REPOSITORY).join("benches/programs")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), bench.path(file.file_name().to_str().unwrap())).unwrap();
        names.extend(file.file_name().to_str().unwrap().strip_suffix(".crow").map(str::to_owned));
    }
    names.sort();
    table(&["Program", &format!("{left}, CPU ms"), &format!("{right}, CPU ms"), "ratio"]);
    let ratio = |name: String| {
        build(bench, &name);
        let expected = fs::read_to_string(bench.path(&format!("{name}.out"))).unwrap();
        assert_eq!(
            [bench.output("./ours").0, bench.output("./theirs").0],
            [expected.clone(), expected],
            "{name}"
        );
        let [ours, theirs] = bench.race(5, ["./ours", "./theirs"]);
        println!("| {name} | {:.0} | {:.0} | {:.2} |", ours.cpu, theirs.cpu, ours.cpu / theirs.cpu);
        (name, ours.cpu / theirs.cpu)
    };
    let ratios: Vec<(String, f64)> = names.into_iter().map(ratio).collect();
    let mean = (ratios.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("| **geometric mean** | | | **{mean:.2}** |");
    ratios
}
