//! The library beside what C++ and Rust programs use for the same jobs. The programs are in `benches/library`.

use std::fmt::Write;
use std::time::Instant;

use fastrand::Rng;

use crate::measure::{Bench, Cost, comparison, comparisons, table};
use crate::programs::{AS_FOR_CROW, compare, copy_programs, geometric_mean};

const ROUNDS: usize = 5;

pub fn beside_peers(bench: &mut Bench) {
    for name in copy_programs(bench, "library") {
        bench.output(&format!("crowc build --release {name}.crow -o {name}"));
    }
    comparisons();
    for (work, rounds, calls) in
        [("compute", 500, 400), ("compute", 100_000, 1), ("allocate", 200, 400), ("allocate", 80_000, 1)]
    {
        let lines = ["parallel", "loop"].map(|how| format!("./parallel {work} {how} {rounds} {calls}"));
        race(bench, &format!("`parallel`: {calls} × {rounds} rounds that {work}"), "the loop", lines);
    }

    let has_json = bench.command("g++ -E json.cpp").output().unwrap().status.success();
    if !has_json {
        println!("(skipped: nlohmann/json is not installed)");
    }
    for name in ["sorted_map", "lines"].into_iter().chain(has_json.then_some("json")) {
        bench.output(&format!("g++ -std=c++17 -O2 {AS_FOR_CROW} {name}.cpp -o {name}-twin"));
    }
    let twins = |name: &str, args: &str| [format!("./{name} {args}"), format!("./{name}-twin {args}")];
    for (keys, times) in [(1000, 1000), (1_000_000, 1)] {
        let lines = twins("sorted_map", &format!("{keys} {times}"));
        race(bench, &format!("`SortedMap`: {times} × {keys} keys"), "`std::map`", lines);
    }
    for (count, times) in [(1000, 500), (500_000, 1)] {
        let [json, csv] = records(count);
        bench.write("records.json", &json);
        bench.write("records.csv", &csv);
        let size = format!("{times} × {count} records");
        if has_json {
            let lines = twins("json", &format!("records.json {times}"));
            race(bench, &format!("`json.parse`: {size}"), "nlohmann/json", lines);
        }
        let lines = twins("lines", &format!("records.csv {}", 20 * times));
        race(bench, &format!("`read_line`: {} × {count} lines", 20 * times), "`std::getline`", lines);
        let line = format!("./csv records.csv {times}");
        assert_eq!(bench.output(&line).0.trim(), (count * times).to_string());
        let [ours, theirs] = Cost::medians(ROUNDS, |_| [bench.time(&line), csv_crate(bench, count, times)]);
        comparison(&format!("`csv.parse`: {size}"), ours.wall, "the `csv` crate", theirs.wall);
    }
    sequential_parts(bench);
}

/// Both commands must print the same.
fn race(bench: &Bench, what: &str, beside: &str, [ours, theirs]: [String; 2]) {
    assert_eq!(bench.output(&ours), bench.output(&theirs), "{what}");
    let [ours, theirs] = bench.race(ROUNDS, [&ours, &theirs]);
    comparison(what, ours.wall, beside, theirs.wall);
}

/// The same kind of data as JSON and as CSV.
fn records(count: usize) -> [String; 2] {
    let (mut rng, mut json, mut csv) = (Rng::with_seed(1), Vec::new(), String::new());
    for id in 0..count {
        let [name, city, tag] =
            [(); 3].map(|()| String::from_iter((0..rng.u8(3..12)).map(|_| rng.lowercase())));
        let (score, is_active) = (f64::from(rng.u32(..1_000_000)) / 100.0, rng.bool());
        let note = if id % 8 == 0 { "says \"hello\", and leaves" } else { "none" };
        json.push(format!(
            r#"{{"id": {id}, "name": "{name}", "score": {score:?}, "active": {is_active}, "tags": ["{tag}", "é"], "home": {{"city": "{city}", "note": {note:?}}}}}"#
        ));
        let note =
            if note.contains(',') { format!("\"{}\"", note.replace('"', "\"\"")) } else { note.into() };
        writeln!(csv, "{id},{name},{score:?},{is_active},{tag},{city},{note}").unwrap();
    }
    [format!("[{}]", json.join(",\n")), csv]
}

/// It runs in this process, so unlike its rival it does not pay for starting one.
fn csv_crate(bench: &Bench, count: usize, times: usize) -> Cost {
    let start = Instant::now();
    let text = bench.read("records.csv");
    for _ in 0..times {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        assert_eq!(Vec::from_iter(reader.records().map(Result::unwrap)).len(), count);
    }
    let wall = start.elapsed().as_secs_f64() * 1e3;
    Cost { cpu: wall, wall, megabytes: 0.0 }
}

/// What a program loses by using `std/parallel` somewhere. These are the programs that count the most shares.
fn sequential_parts(bench: &Bench) {
    copy_programs(bench, "programs");
    table(&["Program", "with `std/parallel`, CPU ms", "without, CPU ms", "ratio"]);
    let mut ratios = Vec::new();
    for name in ["binary_trees", "pipelines", "report_text", "tokenizer", "tree_interpreter", "word_count"] {
        let addition = "import \"std/parallel\"\nlet _squares = parallel.generate(100, func(i) = i * i)\n";
        bench.write("with.crow", &(bench.read(&format!("{name}.crow")) + addition));
        let builds = ["with", name].map(|source| format!("crowc build --release {source}.crow"));
        let [with, without] = compare(bench, name, [&builds[0], &builds[1]]);
        println!("| {name} | {with:.0} | {without:.0} | {:.2} |", with / without);
        ratios.push(with / without);
    }
    println!("| **geometric mean** | | | **{:.2}** |", geometric_mean(&ratios).unwrap());
}
