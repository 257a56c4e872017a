//! The command line: usage, inputs, `check`, `symbols` and `test`.

use std::os::unix::fs::symlink;

use indoc::indoc;
use serde_json::Value;

use crate::support::{CROWC, HELLO, Project, Run};

#[test]
fn bad_usage_exits_with_2() {
    let project = Project::new(&[("a.crow", HELLO)]);
    let lines = [
        "",
        "a.crow --nonsense",
        "check",
        "a.crow -o a.cpp --out-dir out",
        "a.crow --depfile a.d",
        "a.crow --emit llvm --header a.hpp",
        "-I lib check a.crow",
        "run a.crow argument",
        "symbols a.crow --stats --format dot",
    ];
    for line in lines {
        assert_eq!(project.crowc(&line.split_whitespace().collect::<Vec<_>>()).exits(2).stdout, "", "{line}");
    }
    project.crowc(&["--color", "never", "check", "a.crow"]).ok();
}

#[test]
fn help_has_examples_and_completions_know_the_options() {
    let project = Project::new(&[]);
    assert!(project.crowc(&["--help"]).ok().contains("crowc run hello.crow"));
    for command in ["check", "build", "run", "test", "symbols", "completions"] {
        assert!(
            project.crowc(&[command, "--help"]).ok().contains(&format!("  crowc {command} ")),
            "{command}"
        );
    }
    for shell in ["bash", "zsh", "fish"] {
        assert!(project.crowc(&["completions", shell]).ok().contains("message-format"), "{shell}");
    }
}

#[test]
fn unreadable_inputs_are_named() {
    let project = Project::new(&[("folder/notes.txt", "")]);
    project.write("latin.crow", b"// caf\xe9\n");
    project.crowc(&["missing.crow"]).fails("missing.crow");
    project.crowc(&["folder"]).fails("folder");
    project.crowc(&["check", "folder"]).fails("no `.crow` or `.cw` file");
    project.crowc(&["latin.crow"]).fails("UTF-8");
}

#[test]
fn standard_input_imports_from_the_current_folder_and_import_dirs() {
    let project =
        Project::new(&[("near.crow", "export const A = 20"), ("lib/far.crow", "export const B = 22")]);
    let text = "import (\"near\"; \"far\")\nfunc main() -> int { return near.A + far.B }";
    let _ = project.command(CROWC, &["run", "-", "-I", "lib"]).ran_with_input(text).exits(42);
    project
        .command(CROWC, &["check", "-", "--message-format=short"])
        .ran_with_input(text)
        .fails("<stdin>:1:");
    assert!(project.command(CROWC, &["/dev/stdin"]).ran_with_input(HELLO).ok().contains("hello"));
}

#[test]
fn timings_name_each_phase() {
    let said = Project::new(&[("a.crow", HELLO)]).crowc(&["a.crow", "--timings"]).exits(0).stderr;
    let phases: Vec<_> = said.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(phases, ["parse", "symbols", "check", "lower", "optimise", "emit"]);
}

#[test]
fn check_reports_each_mistake_once_and_in_order() {
    let project = Project::new(&[
        ("src/a.crow", "import \"sub/z\"\nfunc main() { z.f(); one() }"),
        ("src/b.cw", "import \"../src/sub/z\"\nfunc main() { z.f() }"),
        ("src/sub/z.crow", "export func f() { two() }\nfunc g() { three() }"),
        ("src/.hidden/bad.crow", "?"),
        ("src/target/bad.crow", "?"),
        ("src/target/CACHEDIR.TAG", ""),
    ]);
    symlink("..", project.path("src/sub/loop")).unwrap();
    symlink("nowhere", project.path("src/dangling")).unwrap();
    let said = project
        .crowc(&["check", "src", "src/a.crow", "--message-format=short"])
        .fails("src/a.crow:2:22: error[E");
    let names: Vec<_> = said.lines().filter_map(|line| line.split('`').nth(1)).collect();
    assert_eq!(names, ["one", "two", "three"], "{said}");
}

#[test]
fn check_gives_an_imported_main_its_turn() {
    for (importer, imported) in [("a", "b"), ("b", "a")] {
        let project = Project::new(&[]);
        project.write(&format!("{importer}.crow"), format!("import \"{imported}\"\nfunc main() {{}}"));
        project.write(&format!("{imported}.crow"), "func main(wrong: int) {}");
        project.crowc(&["check", "."]).fails(&format!("{imported}.crow:1:"));
    }
}

const SHAPES: &str = indoc! {r#"
    module shapes
    import "std/math"
    struct Circle { r: f64 }
    func (Circle) area() -> f64 {
      let r = self.r
      _ = "{not.a.format}"
      return math.PI * r * r
    }
"#};

#[test]
fn symbols_lists_identifiers_and_counts() {
    let project = Project::new(&[("shapes.crow", SHAPES)]);
    let listed = project.crowc(&["symbols", ".", "--identifiers"]).ok();
    assert_eq!(listed.replace('\n', " "), "shapes Circle r f64 Circle area f64 r r _ math PI r r ");

    let objects = project.crowc(&["symbols", ".", "--identifiers", "--format=json"]).ok();
    let field: Value = serde_json::from_str(objects.lines().nth(8).unwrap()).unwrap();
    assert_eq!((&field["kind"], &field["declared"]["line"]), (&"field".into(), &3.into()));

    let stats: Value =
        serde_json::from_str(&project.crowc(&["symbols", ".", "--stats", "--format=json"]).ok()).unwrap();
    assert_eq!((&stats["occurrences"], &stats["distinct_names"]), (&14.into(), &8.into()));
    assert!(project.crowc(&["symbols", ".", "--stats"]).ok().contains("semantic register bytes"));
}

#[test]
fn symbols_knows_labels_and_parts_and_takes_no_operator_for_an_identifier() {
    let text = indoc! {r#"
        enum E { A(n: u8) }
        func (E) -() -> E {
          up: loop { return .A(n: "{no.0.format}".len()) }
        }
    "#};
    let project = Project::new(&[("a.crow", text)]);
    let listed = project.crowc(&["symbols", ".", "--identifiers"]).ok();
    assert_eq!(listed.replace('\n', " "), "E A n u8 E E up A n len ");
    let tree = project.crowc(&["symbols", "."]).ok();
    for row in ["part n: u8", "method unary -: func() -> E", "label up"] {
        assert!(tree.contains(row), "{row} in {tree}");
    }
}

#[test]
fn symbols_shows_each_module_once_in_every_format() {
    let project = Project::new(&[
        ("shapes.crow", SHAPES),
        ("a\"b.crow", "import \"shapes\""),
        ("z.crow", "import \"shapes\""),
    ]);
    let modules: Value =
        serde_json::from_str(&project.crowc(&["symbols", ".", "--format=json"]).ok()).unwrap();
    let names: Vec<_> =
        modules.as_array().unwrap().iter().map(|module| module["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["a\"b", "shapes", "z"]);
    assert_eq!(modules[1]["scopes"][0]["symbols"][0]["type"], "f64");

    let graph = project.crowc(&["symbols", ".", "--format=dot"]).ok();
    assert!(
        graph.starts_with("digraph") && graph.contains(r#"module a\"b"#) && graph.contains("s2 -> s3"),
        "{graph}"
    );
}

#[test]
fn each_test_runs_once_in_a_fresh_process() {
    let counter = indoc! {r#"
        import "other"
        var count = 0
        [[test]] func first() { count++; println("quiet"); assert(count == 1) }
        [[test]] func second() { count++; assert(count == 1) }
        [[test]] func fails() {
          println("count is {count}")
          assert(count == 1)
        }
    "#};
    let project = Project::new(&[
        ("counter.crow", counter),
        ("other.crow", "[[test]] func alone() {}"),
        ("none.crow", ""),
    ]);
    let shown = project.crowc(&["test", "."]).exits(1).stdout;
    for part in
        ["test counter.fails ... FAILED\n  counter.crow:5:15", "count is 0\n    panic: ", "counter.crow:7:"]
    {
        assert!(shown.contains(part), "{part} in {shown}");
    }
    assert!(
        shown.ends_with("test other.alone ... ok\n3 passed, 1 failed\n") && !shown.contains("quiet"),
        "{shown}"
    );

    let filtered = "test counter.second ... ok\n1 passed, 0 failed, 3 filtered out\n";
    assert_eq!(project.crowc(&["test", ".", "--filter", "sec"]).ok(), filtered);
    project.write("none.crow", "func broken(");
    assert_eq!(project.crowc(&["test", ".", "--filter", "sec"]).exits(1).stdout, filtered);
}

#[test]
fn every_test_file_that_cannot_be_built_is_reported() {
    let calling = |name| format!("[[extern(\"C\")]] decl func {name}()\n[[test]] func t() {{ {name}() }}");
    let project =
        Project::new(&[("a.crow", &calling("first_missing")), ("b.crow", &calling("second_missing"))]);
    assert!(project.crowc(&["test", "."]).fails("first_missing").contains("second_missing"));
    project.write("more.c", "void first_missing(void) {}\nvoid second_missing(void) {}");
    assert!(project.crowc(&["test", ".", "more.c"]).ok().ends_with("2 passed, 0 failed\n"));
}

#[test]
fn a_hidden_link_does_not_hide_the_folder_that_it_leads_to() {
    let project = Project::new(&[("lib/a.crow", "let a = missing"), ("b.crow", HELLO)]);
    std::os::unix::fs::symlink("lib", project.path(".current")).unwrap();
    project.crowc(&["check", "."]).fails("`missing`");
}

#[test]
fn a_long_local_name_is_left_out_of_the_ir() {
    let name = "n".repeat(1100);
    let source = format!("func main() {{ var {name} = 1; {name}++; println(\"{{{name}}}\") }}");
    let ir = Project::new(&[("a.crow", &source)]).crowc(&["a.crow", "--emit", "llvm", "-g"]).ok();
    let mut code = ir.lines().filter(|line| !line.starts_with('!'));
    assert!(ir.contains("alloca") && code.all(|line| !line.contains(&name)));
}
