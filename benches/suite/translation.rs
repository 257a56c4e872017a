//! How long crowc itself takes.

use crowc::syntax::lexer;

use crate::arithmetic::{Language, program};
use crate::chart;
use crate::measure::{Bench, Cost, has, median, table};
use crate::workloads::{self, Files};

const TRANSLATE: &str = "crowc prog.crow -o out.cpp";

pub fn beside_peers(bench: &mut Bench) {
    let languages = [
        ("prog.crow", Language::Crow),
        ("prog.c", Language::C),
        ("prog.go", Language::Go),
        ("prog.nim", Language::Nim),
    ];
    for (name, language) in languages {
        bench.write(name, &program(language, 100_000));
    }
    let peers = [
        ("tcc -c prog.c -o prog.o", 21),
        ("g++ -x c++ -fsyntax-only prog.c", 3),
        ("go tool compile -N -l -p main -o go.o prog.go", 1),
        ("nim c --compileOnly --forceBuild --nimcache:nim prog.nim", 1),
    ];
    let peers: Vec<_> = peers.into_iter().filter(|(line, _)| has(line.split(' ').next().unwrap())).collect();
    table(&[
        "100,000 lines",
        "CPU ms",
        "wall ms",
        "MB",
        "crowc's CPU time over it",
        "crowc's wall time over it",
    ]);
    let mut bars = Vec::new();
    for (line, rounds) in peers {
        let [ours, peer] = bench.race(rounds, [TRANSLATE, line]);
        if bars.is_empty() {
            println!("| `{TRANSLATE}` | {:.0} | {:.0} | {:.0} | | |", ours.cpu, ours.wall, ours.megabytes);
            bars.push(("crowc".to_owned(), ours.cpu));
        }
        let name = line.split(' ').next().unwrap();
        println!(
            "| `{line}` | {:.0} | {:.0} | {:.0} | {:.2} | {:.2} |",
            peer.cpu,
            peer.wall,
            peer.megabytes,
            ours.cpu / peer.cpu,
            ours.wall / peer.wall
        );
        bars.push((name.to_owned(), peer.cpu));
    }
    chart::save("translation", "CPU milliseconds for 100,000 lines", &bars, None);
    phases(bench, TRANSLATE);
}

pub fn phases(bench: &Bench, translate: &str) {
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        Some((words.next()?.to_owned(), words.next()?.parse::<f64>().ok()?))
    };
    let run =
        |_| bench.output(&format!("{translate} --timings")).1.lines().filter_map(parse).collect::<Vec<_>>();
    let runs: Vec<_> = (0..7).map(run).collect();
    table(&["Phase", "wall ms"]);
    for (at, (name, _)) in runs[0].iter().enumerate() {
        println!("| {name} | {:.1} |", median(runs.iter().map(|run| run[at].1).collect()));
    }
}

fn tokens(files: &Files) -> f64 {
    files.iter().map(|(_, text)| lexer::lex(text, 1).tokens.len() as f64).sum()
}

pub fn kinds_of_code(bench: &mut Bench) {
    let plain = vec![("prog.crow".to_owned(), program(Language::Crow, 100_000))];
    bench.write("prog.crow", &plain[0].1);
    table(&["Kind of code", "lines", "CPU ms", "per token, over plain code", "4 times the lines, over it"]);
    for workload in workloads::all() {
        for (folder, lines) in [("small", workload.lines), ("large", workload.lines * 4)] {
            bench.remove(folder);
            (workload.make)(lines)
                .iter()
                .for_each(|(name, text)| bench.write(&format!("{folder}/{name}"), text));
        }
        let time = |folder: &str| {
            bench.time_to_status(&format!("crowc {folder}/main.crow -o out.cpp"), workload.status)
        };
        let round = |_| [bench.time(TRANSLATE), time("small"), time("large")];
        let [base, small, large] = Cost::medians(3, round).map(|cost| cost.cpu);
        let count = tokens(&workload.expanded.unwrap_or(workload.make)(workload.lines));
        let per_token = small / count / (base / tokens(&plain));
        println!(
            "| {} | {} | {small:.0} | {per_token:.1} | {:.1} |",
            workload.name,
            workload.lines,
            large / small
        );
    }
}

pub fn interfaces(bench: &mut Bench) {
    for (size, lines) in [("small", 100), ("large", 100_000)] {
        bench.write(&format!("{size}/prog.crow"), &program(Language::Crow, lines));
        bench.write(&format!("{size}/lib.crow"), &workloads::exports(lines));
        bench.write(&format!("{size}/tests.crow"), &workloads::tests(lines.min(2_500)));
    }
    table(&["CPU ms", "100 lines", "100,000 lines"]);
    let lines = [
        "crowc SIZE/prog.crow -o out.cpp",
        "crowc SIZE/prog.crow -g -o out.cpp",
        "crowc check SIZE/prog.crow",
        "crowc symbols SIZE/prog.crow",
        "crowc SIZE/prog.crow --emit mir -o out.mir",
        "crowc SIZE/prog.crow --emit llvm -o out.ll",
        "crowc SIZE/prog.crow --out-dir out",
        "crowc fmt SIZE/prog.crow",
        "crowc SIZE/lib.crow -o out.cpp",
        "crowc SIZE/lib.crow -o out.cpp --header out.hpp",
        "crowc SIZE/lib.crow -o out.cpp --rust out.rs",
    ];
    for line in lines {
        let [small, large] = bench.race(3, [&line.replace("SIZE", "small"), &line.replace("SIZE", "large")]);
        println!("| `{}` | {:.1} | {:.0} |", line.replace("SIZE/", ""), small.cpu, large.cpu);
    }
    let [small, large] = bench.race(3, ["crowc test small/tests.crow", "crowc test large/tests.crow"]);
    table(&["wall ms, already built", "20 tests", "500 tests"]);
    println!("| `crowc test` | {:.0} | {:.0} |", small.wall, large.wall);
}
