//! What copy-on-write copies, and what memory it keeps.

use indoc::{formatdoc, indoc};

use crate::support::Project;

fn report(source: &str) -> String {
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["run", "main.crow", "--report-copies"]).exits(0).stderr
}

#[test]
fn the_lines_that_copied_most_are_reported() {
    let source = indoc! {r#"
        func main() {
          var xs = [0; 1000]
          var kept: [[int]]
          loop i in 0..3 {
            kept.push(xs)
            xs[i] = 1; kept.push(xs); xs.reverse()
          }
          kept.push(kept[1] + [2])
          exit(kept.len() - 7)
        }
    "#};
    let expected = "lines that copied most:\n  main.crow:6: 24000 bytes in 6 copies\n  main.crow:8: 4000 bytes in 1 copy\n";
    assert_eq!(report(source), expected);
    assert_eq!(report("func main() {}"), "no shared list was copied\n");
}

#[test]
fn no_loop_copies_a_list_in_every_round() {
    let report = report(include_str!("../../golden/run/optimiser/no_copies.crow"));
    let most = report.split_whitespace().nth(5).and_then(|bytes| bytes.parse::<u64>().ok());
    // The small slices that are copied instead come to this much, and a whole list to over 8,000,000.
    assert!(most.is_some_and(|bytes| bytes <= 100_000), "{report}");
}

/// The peak of a program that keeps ten of what the body gives, each made from 20 MB or more.
fn peak_megabytes(ty: &str, body: &str) -> u32 {
    let source = formatdoc! {r#"
        [[extern("C")]] decl func getrusage(who: int, usage: *i64) -> int
        func made() -> {ty} {{
          {body}
          return kept
        }}
        func main() {{
          var all: [{ty}]
          loop _ in 0..10 {{ all.push(made()) }}
          var usage: [i64; 18]
          assert(getrusage(0, &usage[0]) == 0 && all.len() == 10)
          println("{{}}", usage[4] / 1000)
        }}
    "#};
    let project = Project::new(&[("main.crow", &source)]);
    project.crowc(&["build", "main.crow", "-o", "app"]).ok();
    // A process starts with the peak of its parent, so a small one goes between.
    project.run("sh", &["-c", "./app && true"]).ok().trim().parse().unwrap()
}

#[test]
fn a_small_slice_lets_go_of_its_storage_when_it_is_changed() {
    for change in ["kept.push(2)", "kept[0] = 2", "kept.resize(3, 2)"] {
        let peak = peak_megabytes("[int]", &format!("var kept = [1; 5_000_000][..5000]; {change}"));
        assert!(peak < 70, "{peak} MB after {change}");
    }
}

#[test]
fn a_map_that_has_shrunk_gives_its_memory_back() {
    let fill = "var kept: Map[int, [int; 500]]; loop i in 0..10_000 { kept[i][0] = 1 }";
    let removals =
        ["0..9_990", "9_999..9 by -1"].map(|keys| format!("loop i in {keys} {{ _ = kept.remove(i) }}"));
    for removal in removals.iter().map(String::as_str).chain(["kept.clear()"]) {
        let peak = peak_megabytes("Map[int, [int; 500]]", &format!("{fill}; {removal}"));
        assert!(peak < 100, "{peak} MB after {removal}");
    }
}
