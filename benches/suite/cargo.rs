//! `crow-build`, as its users meet it: in an unoptimised build script.

use indoc::{formatdoc, indoc};

use crate::measure::{Bench, Cost, REPOSITORY, table};
use crate::ordinary::{EDITABLE_MODULES, EDITS, Project};

const BUILD_SCRIPT: &str = "fn main() { crow_build::Build::new().dir(\"crow\").compile(\"demo\"); }\n";
const INCLUDE: &str = "include!(concat!(env!(\"OUT_DIR\"), \"/demo.rs\"));\n";

fn package(bench: &Bench, folder: &str, dependencies: &str, script: &str, main: &str) {
    let manifest = format!("[package]\nname = \"demo\"\nedition = \"2024\"\n\n{dependencies}");
    bench.write(&format!("{folder}/Cargo.toml"), &manifest);
    bench.write(&format!("{folder}/build.rs"), script);
    bench.write(&format!("{folder}/src/main.rs"), main);
}

fn crow_package(bench: &Bench, script: &str, main: &str) {
    let dependencies = format!(
        "[build-dependencies]\ncrow-build = {{ path = {:?} }}\n",
        format!("{REPOSITORY}/build-helper")
    );
    package(bench, "ours", &dependencies, script, &format!("{INCLUDE}{main}"));
}

fn build(bench: &Bench, folder: &str) -> Cost {
    bench.time(&format!("cargo build --manifest-path {folder}/Cargo.toml --target-dir {folder}/target"))
}

/// The time of a first build, and how many crates it compiles beside the user's own.
fn cold(bench: &Bench, folder: &str) -> Option<(Cost, usize)> {
    let manifest = format!("--manifest-path {folder}/Cargo.toml");
    bench
        .command(&format!("cargo fetch {manifest}"))
        .output()
        .ok()
        .filter(|fetched| fetched.status.success())?;
    let (tree, _) = bench.output(&format!("cargo tree --prefix none {manifest}"));
    let crates =
        tree.lines().filter(|line| !line.ends_with("(*)")).collect::<std::collections::BTreeSet<_>>().len()
            - 1;
    Some((build(bench, folder), crates))
}

pub fn beside_cxx(bench: &mut Bench) {
    crow_package(bench, BUILD_SCRIPT, "fn main() { println!(\"{}\", sums::add(1, 2)); }\n");
    bench.write("ours/crow/sums.crow", "export func add(a: int, b: int) -> int { return a + b }\n");
    let script = "fn main() { cxx_build::bridge(\"src/main.rs\").compile(\"demo\"); }\n";
    package(
        bench,
        "theirs",
        "[dependencies]\ncxx = \"1\"\n\n[build-dependencies]\ncxx-build = \"1\"\n",
        script,
        CXX_MAIN,
    );
    bench.write("theirs/src/sums.h", "inline int add(int a, int b) { return a + b; }\n");

    table(&["A cold `cargo build`", "wall s", "crates", "crow-build's time over it"]);
    let (ours, crates) = cold(bench, "ours").expect("the crates that crowc needs are at hand");
    println!("| `crow-build` | {:.1} | {crates} | |", ours.wall / 1e3);
    match cold(bench, "theirs") {
        Some((theirs, crates)) => println!(
            "| `cxx` and `cxx-build` | {:.1} | {crates} | {:.2} |",
            theirs.wall / 1e3,
            ours.wall / theirs.wall
        ),
        None => println!("(skipped: cxx could not be fetched)"),
    }
    rebuild(bench);
    calls(bench);
}

fn rebuild(bench: &Bench) {
    bench.remove("ours/crow");
    let project = Project::write(bench, "ours/crow", 10_000);
    bench.write("ours/src/main.rs", &format!("{INCLUDE}fn main() {{ m0::start() }}\n"));
    let whole = build(bench, "ours");
    let [again] = Cost::medians(EDITABLE_MODULES, |round| {
        project.edit(bench, round, EDITS[0].1);
        [build(bench, "ours")]
    });
    table(&["10,000 ordinary lines, with `crow-build` compiled", "wall s", "ratio"]);
    println!(
        "| all of the Crow | {:.2} | |\n| after a one-line edit | {:.2} | {:.2} |",
        whole.wall / 1e3,
        again.wall / 1e3,
        again.wall / whole.wall
    );
}

fn calls(bench: &Bench) {
    bench.remove("ours/crow");
    bench.write("ours/crow/sums.crow", CALLED_CROW);
    bench.write("ours/plain.cpp", CALLED_C);
    let main = formatdoc! {r#"
        use std::hint::black_box;

        unsafe extern "C" {{
            fn plain_add(a: i32, b: i32) -> i32;
            fn plain_last(xs: *const i32, length: usize) -> i32;
            fn plain_set(xs: *mut i32, at: isize, value: i32) -> i32;
        }}

        fn nanoseconds(mut call: impl FnMut() -> i32) -> f64 {{
            let start = std::time::Instant::now();
            (0..{CALLS}).for_each(|_| _ = black_box(call()));
            start.elapsed().as_secs_f64() * 1e9 / {CALLS}.0
        }}

        fn main() {{
            let xs = vec![1; 1000];
            let numbers = (nanoseconds(|| sums::add(black_box(1), 2)), nanoseconds(|| unsafe {{ plain_add(black_box(1), 2) }}));
            let slice = (nanoseconds(|| sums::last(black_box(&xs))), nanoseconds(|| unsafe {{ plain_last(black_box(&xs).as_ptr(), 1000) }}));
            println!("| two numbers | {{:.1}} | {{:.1}} |\n| a slice | {{:.1}} | {{:.1}} |", numbers.0, numbers.1, slice.0, slice.1);
            let mut xs = vec![1; 20_000_000];
            let ours = nanoseconds(|| sums::set(black_box(&mut xs), 7, 2));
            let plain = nanoseconds(|| unsafe {{ plain_set(black_box(&mut xs).as_mut_ptr(), 7, 2) }});
            println!("| 20 million elements, of which it sets one | {{ours:.1}} | {{plain:.1}} |");
        }}
    "#};
    crow_package(bench, &BUILD_SCRIPT.replace(".compile", ".cpp_file(\"plain.cpp\").compile"), &main);
    let (rows, _) =
        bench.output("cargo run --release --manifest-path ours/Cargo.toml --target-dir ours/target");
    table(&["A call from Rust with", "Crow, ns", "plain `extern \"C\"`, ns"]);
    print!("{rows}");
}

const CALLS: u32 = 100_000_000;

const CXX_MAIN: &str = indoc! {r#"
    #[cxx::bridge]
    mod sums {
        unsafe extern "C++" {
            include!("demo/src/sums.h");
            fn add(a: i32, b: i32) -> i32;
        }
    }

    fn main() { println!("{}", sums::add(1, 2)); }
"#};

const CALLED_CROW: &str = indoc! {"
    export func add(a: int, b: int) -> int { return a + b }
    export func last(xs: [int]) -> int { return xs[xs.len() - 1] }
    export func set(xs: &[int], at: isize, value: int) -> int { xs[at] = value; return value }
"};

const CALLED_C: &str = indoc! {r#"
    extern "C" int plain_add(int a, int b) { return a + b; }
    extern "C" int plain_last(const int* xs, unsigned long length) { return xs[length - 1]; }
    extern "C" int plain_set(int* xs, long at, int value) { return xs[at] = value; }
"#};
