//! The waits that users meet most, on ordinary code.

use crate::arithmetic::{Language, program};
use crate::editor::Editor;
use crate::measure::{Bench, Cost, comparison, comparisons, has, table};
use crate::ordinary::{EDITABLE_MODULES, EDITS, Project};
use crate::translation::phases;

const TCC: &str = "tcc -c prog.c -o prog.o";
const PLAIN_CPP: &str = "g++ -O0 -c prog.cpp -o prog.o";

pub fn on_ordinary_code(bench: &mut Bench) {
    let project = Project::write(bench, "medium", 100_000);
    let translate = format!("crowc {} -o out.cpp", project.root());
    comparisons();
    if has("tcc") {
        bench.write("prog.crow", &program(Language::Crow, 100_000));
        bench.write("prog.c", &program(Language::C, 100_000));
        let [ordinary, arithmetic, tcc] = bench.race(11, [&translate, "crowc prog.crow -o out.cpp", TCC]);
        comparison(
            "translating 100,000 ordinary lines",
            ordinary.wall,
            "`tcc -c` on as many of arithmetic",
            tcc.wall,
        );
        comparison("translating 100,000 lines of arithmetic", arithmetic.wall, "the same", tcc.wall);
    }
    builds(bench);
    let [check] = bench.race(5, [&format!("crowc check {}", project.root())]);
    let mut editor = Editor::open(bench, &project);
    let what = "edit to diagnostics in the language server, 100,000 ordinary lines";
    comparison(what, editor.edit_to_diagnostics(), "`crowc check` on them", check.wall);
    editor.requests();

    let large = format!("crowc {} -o out.cpp", Project::write(bench, "large", 1_000_000).root());
    let [medium, large] = bench.race(3, [&translate, &large]);
    table(&["Ordinary lines", "CPU ms", "wall ms", "MB"]);
    for (lines, cost) in [("100,000", medium), ("1,000,000", large)] {
        println!("| {lines} | {:.0} | {:.0} | {:.0} |", cost.cpu, cost.wall, cost.megabytes);
    }
    phases(bench, &translate);
}

fn builds(bench: &Bench) {
    let project = Project::write(bench, "small", 10_000);
    let build = format!("crowc build {} -o app", project.root());
    bench.write("prog.cpp", &program(Language::C, 10_000));
    let [plain, cold] = Cost::medians(3, |_| {
        bench.remove("cache");
        [bench.time(PLAIN_CPP), bench.time(&build)]
    });
    let beside = "`g++ -O0 -c` on as many of arithmetic in C++";
    comparison("a cold `crowc build` of 10,000 ordinary lines", cold.wall, beside, plain.wall);
    for (what, statement) in EDITS {
        let [again] = Cost::medians(EDITABLE_MODULES, |round| {
            project.edit(bench, round, statement);
            [bench.time(&build)]
        });
        comparison(&format!("the same after {what}"), again.wall, "the same", plain.wall);
    }
}
