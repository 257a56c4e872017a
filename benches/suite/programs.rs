//! How fast the programs in `benches/programs` run.

use std::fs::{self, File};
use std::path::Path;
use std::thread;

use crate::chart;
use crate::measure::{Bench, Cost, REPOSITORY, has, table};

/// Gives a twin what generated code gives itself: the same thresholds for `malloc`, and the same options for loops.
pub const AS_FOR_CROW: &str = "-include twin.hpp";

/// Copies a folder of `benches` to the scratch folder, and gives the names of its programs.
pub fn copy_programs(bench: &Bench, folder: &str) -> Vec<String> {
    let benches = Path::new(REPOSITORY).join("benches");
    fs::copy(benches.join("twin.hpp"), bench.path("twin.hpp")).unwrap();
    let mut names = Vec::new();
    for file in fs::read_dir(benches.join(folder)).unwrap().map(Result::unwrap) {
        let name = file.file_name().into_string().unwrap();
        fs::copy(file.path(), bench.path(&name)).unwrap();
        names.extend(name.strip_suffix(".crow").map(str::to_owned));
    }
    names.sort();
    names
}

pub fn beside_twins(bench: &mut Bench) {
    let ratios = measure_folder(bench, "programs");
    chart::save("programs", "Run time over that of the C++ twin, with all checks on", &ratios, Some(1.0));
    println!("\nPrograms that no tuning has seen:");
    measure_folder(bench, "untuned");
}

/// Prints a table, and gives each program's time over its twin's.
fn measure_folder(bench: &mut Bench, folder: &str) -> Vec<(String, f64)> {
    let names = copy_programs(bench, folder);
    let has_llvm = has("clang++-16");
    let shown = |ratio: Option<f64>| ratio.map(|ratio| format!("{ratio:.2}")).unwrap_or_default();
    table(&["Program", "Crow, CPU ms", "C++, CPU ms", "ratio", "LLVM over C++ back end"]);
    let (mut over_twins, mut over_cpp) = (Vec::new(), Vec::new());
    for name in names {
        bench.output(&format!("crowc {name}.crow -o out.cpp"));
        let twin = format!("g++ -std=c++17 -O2 {AS_FOR_CROW} {name}.cpp");
        let [ours, twin] = compare(bench, &name, ["g++ -std=c++17 -O2 out.cpp", &twin]);
        let llvm = has_llvm.then(|| {
            let llvm = format!("crowc build --release --backend llvm {name}.crow");
            let [llvm, cpp] = compare(bench, &name, [&llvm, "clang++-16 -std=c++17 -O2 out.cpp"]);
            llvm / cpp
        });
        println!("| {name} | {ours:.0} | {twin:.0} | {:.2} | {} |", ours / twin, shown(llvm));
        over_twins.push((name, ours / twin));
        over_cpp.extend(llvm);
    }
    let mean = geometric_mean(&over_twins.iter().map(|&(_, ratio)| ratio).collect::<Vec<_>>());
    println!("| **geometric mean** | | | **{}** | {} |", shown(mean), shown(geometric_mean(&over_cpp)));
    over_twins
}

/// The CPU times of what two commands build. Each run must print the program's expected output.
pub fn compare(bench: &Bench, name: &str, builds: [&str; 2]) -> [f64; 2] {
    let programs = ["./first", "./second"];
    thread::scope(|scope| {
        for (build, program) in builds.iter().zip(programs) {
            scope.spawn(move || bench.output(&format!("{build} -o {program}")));
        }
    });
    let run = |program| {
        let mut command = bench.command(program);
        command.stdout(File::create(bench.path("printed")).unwrap());
        let cost = Cost::of(command, 0);
        assert_eq!(bench.read("printed"), bench.read(&format!("{name}.out")), "{name}");
        cost
    };
    Cost::medians(3, |_| programs.map(run)).map(|cost| cost.cpu)
}

pub fn geometric_mean(ratios: &[f64]) -> Option<f64> {
    (!ratios.is_empty())
        .then(|| (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp())
}
