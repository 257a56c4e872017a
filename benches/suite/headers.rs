//! What it costs to use a C++ library through its header: at each call, and in translation.

use std::fs;

use crate::measure::{Bench, Cost, REPOSITORY, comparison, comparisons, has};
use crate::programs::{AS_FOR_CROW, compare};

const EIGEN: &str = "-I /usr/include/eigen3";

pub fn beside_cpp(bench: &mut Bench) {
    if !has("clang++-16") {
        return;
    }
    fs::copy(format!("{REPOSITORY}/benches/twin.hpp"), bench.path("twin.hpp")).unwrap();
    for file in fs::read_dir(format!("{REPOSITORY}/benches/headers")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), bench.path(file.file_name().to_str().unwrap())).unwrap();
    }
    bench.write("chain.crow", &chain(100, 8));
    bench.write("chain_of_new_types.crow", &chain(100, 100));
    bench.write("plain.crow", "func main() { println(\"caw\") }\n");

    comparisons();
    for name in ["vector", "eigen"] {
        bench.output(&format!("crowc {EIGEN} {name}.crow -o out.cpp"));
        let builds = ["out.cpp".to_owned(), format!("{AS_FOR_CROW} {name}.cpp")];
        let builds = builds.map(|source| format!("g++ -std=c++17 -O2 {EIGEN} {source}"));
        let [ours, twin] = compare(bench, name, [&builds[0], &builds[1]]);
        comparison(&format!("running `{name}`, CPU"), ours, "its C++ twin", twin);
    }
    for name in ["vector", "eigen", "json", "chain", "chain_of_new_types"] {
        let source = bench.read(&format!("{name}.crow"));
        let headers = source.split('"').filter(|piece| piece.starts_with('<') && piece.ends_with('>'));
        bench.write("headers.cpp", &String::from_iter(headers.map(|header| format!("#include {header}\n"))));
        let translate = format!("crowc {EIGEN} {name}.crow -o out.cpp");
        let [first, clang] = Cost::medians(3, |_| {
            bench.remove("cache");
            [
                bench.time(&translate),
                bench.time(&format!("clang++-16 -std=c++17 -fsyntax-only {EIGEN} headers.cpp")),
            ]
        });
        comparison(
            &format!("first translation of `{name}`"),
            first.wall,
            "`clang++ -fsyntax-only`",
            clang.wall,
        );
        let [again, plain] = bench.race(9, [&translate, "crowc plain.crow -o out.cpp"]);
        comparison("the next one", again.wall, "a program without imports", plain.wall);
    }
}

/// Each statement uses the result of the one before. Their types repeat after `period` statements.
fn chain(statements: usize, period: usize) -> String {
    let step = |at: usize| match at % 4 {
        0 => format!("cpp.std.chrono.duration[i64, cpp.std.ratio[1, {}]](v{at}.count())", at % period + 1),
        1 => format!("v{at} * 2"),
        2 => format!(
            "cpp.std.make_shared[cpp.std.chrono.duration[f64, cpp.std.ratio[{}]]](v{at})",
            at % period
        ),
        _ => format!("cpp.std.chrono.floor[cpp.std.chrono.seconds](*v{at})"),
    };
    let body = String::from_iter((0..statements).map(|at| format!("  let v{} = {}\n", at + 1, step(at))));
    indoc::formatdoc! {r#"
        import cpp ("<chrono>"; "<memory>")
        func main() {{
          let v0 = cpp.std.chrono.seconds(1)
        {body}  println("{{}}", v{statements}.count())
        }}
    "#}
}
