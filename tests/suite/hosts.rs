//! Callbacks, lists that are changed in place, and what Rust code expects of bindings.

use indoc::indoc;

use crate::build_systems::{cargo, cargo_package};
use crate::interop::{compilers, library, refuse_in_rust, run_cpp_host, run_rust_host};
use crate::support::{Project, Run, needs_tool};

const ADDRESS: &[&str] = &["-std=c++17", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];

#[test]
#[ignore = "slow"]
fn cpp_gives_and_gets_callbacks() {
    let project = library("callbacks.crow", "callbacks.cpp");
    for (compiler, flags) in compilers().zip([ADDRESS, &["-std=c++20", "-O1", "-fsanitize=thread"]]) {
        run_cpp_host(&project, "callbacks.cpp", compiler, flags);
        let twice = project.run("./host", &["throw while unwinding"]);
        assert!(twice.status.is_none() && twice.stderr.contains("panic: bang"), "{}", twice.stderr);
    }
    assert!(project.read("library.hpp").contains("/// In square units.\n  virtual double area() const = 0;"));
}

#[test]
fn rust_gives_and_gets_callbacks() {
    let project = library("callbacks.crow", "callbacks.rs");
    ["address", "thread"].iter().for_each(|it| run_rust_host(&project, "callbacks.rs", Some(it)));
}

#[test]
fn rust_cannot_misuse_a_callback() {
    let project = library("callbacks.crow", "callbacks.rs");
    let misuses = [
        ("E0373", "let n = 1; bus.subscribe(|_| _ = n + 1);"),
        ("E0277", "let n = std::cell::Cell::new(1); events::add_hook(move |_| n.set(2));"),
        ("E0594", "let mut n = 1; let _ = events::compose(move |_| { n += 1; n }, |n| n);"),
        ("E0521", "let mut kept = \"\"; events::sorted_by_key(&[\"a\"], |word| { kept = word; 1 });"),
        ("E0521", "let mut kept = None; events::with_keys(|key| kept = Some(key), |_| (), Vec::new);"),
        ("E0277", "let n = std::rc::Rc::new(1); events::spread(move |_| *n);"),
        ("E0500", "bus.visit(|_| bus.subscribe(|_| ()));"),
    ];
    refuse_in_rust(&project, "bus: &mut events::Bus", &misuses);
    project.write("lib.rs", "//! Bindings.\ninclude!(\"library.rs\");\n");
    let flags = ["--crate-type=lib", "--emit=metadata", "-Dwarnings", "lib.rs"];
    project.run("rustc", &[&flags[..], &["--edition=2015"]].concat()).ok();
    if needs_tool("clippy-driver") {
        project.run("clippy-driver", &[&flags[..], &["--edition=2021", "-Wclippy::pedantic"]].concat()).ok();
    }
}

#[test]
fn a_callback_that_is_stored_through_a_pointer_is_kept() {
    let source = indoc! {"
        struct Holder { place: *func() }
        var kept: Option[func()]
        export func hide(f: func()) {
          var slot = func() {}
          let holders = [Holder{place: &slot}]
          holders[0].place[0] = f
          kept = .Some(slot)
        }
        export func run() { kept.unwrap()() }
    "};
    let caller = "#include \"hidden.hpp\"\nint main() { int n = 1; hidden::hide([&n] { n = 0; }); hidden::run(); return n; }";
    let project = Project::new(&[("hidden.crow", source), ("main.cpp", caller)]);
    project.crowc(&["run", "hidden.crow", "main.cpp"]).ok();
}

#[test]
fn a_program_with_callbacks_among_its_exports_runs_on_both_back_ends() {
    let source = indoc! {r#"
        export proto Named { func to_str() -> str }
        struct Crow {}
        func (Crow) to_str() -> str = "crow"
        export func show(who: Named, f: func(str) -> str) { println("{}", f(format("{who}"))) }
        [[extern("C")]] decl func visit()
        func main() {
          show(Crow{}, func(text) = text + "!")
          visit()
        }
    "#};
    let caller = indoc! {r#"
        #include "app.hpp"
        struct Guest : app::Named { std::string to_str() const override { return "guest"; } };
        extern "C" void visit() {
          app::show(Guest(), [](auto text) { return std::string(text) + "?"; });
          app::show(Guest(), [](auto) -> std::string { throw std::runtime_error("gone"); });
        }
    "#};
    let project =
        Project::new(&[("app.crow", source), ("host.cpp", caller), ("idle.c", "void visit(void) {}")]);
    let ran = project.crowc(&["run", "app.crow", "host.cpp"]).exits(101);
    assert_eq!((&*ran.stdout, ran.stderr.lines().next()), ("crow!\nguest?\n", Some("panic: gone")));
    if needs_tool("clang-16") {
        assert_eq!(project.crowc(&["run", "--backend", "llvm", "app.crow", "idle.c"]).ok(), "crow!\n");
    }
}

#[test]
fn cpp_lends_elements_in_place() {
    let project = library("in_place.crow", "in_place.cpp");
    for (compiler, flags) in compilers().zip([ADDRESS, &["-std=c++20", "-O2"]]) {
        run_cpp_host(&project, "in_place.cpp", compiler, flags);
    }
}

#[test]
fn rust_lends_elements_in_place() {
    run_rust_host(&library("in_place.crow", "in_place.rs"), "in_place.rs", Some("address"));
}

#[test]
fn bindings_have_the_habits_of_rust() {
    let script = indoc! {r##"
        fn main() {
            let mut build = crow_build::Build::new();
            build.file("habits.crow").derive("serde::Serialize").derive("Debug");
            build.attribute("habits.Fault", r#"#[serde(rename_all = "lowercase")]"#).compile("habits");
        }
    "##};
    let project = cargo_package(
        "habits",
        &[("build.rs", script), ("src/main.rs", include_str!("../interop/habits.rs"))],
    );
    project.write("habits.crow", include_str!("../interop/habits.crow"));
    let dependencies =
        "[dependencies]\nserde = { version = \"1\", features = [\"derive\"] }\nserde_json = \"1\"\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + dependencies);
    assert_eq!(cargo(&project, &["run"]).ran().ok(), "done\n");

    let tested = cargo(&project, &["test"]).ran().exits(101).stdout;
    let expected = [
        "habits::crow_tests::starts_afresh ... ok",
        "habits::crow_tests::starts_afresh_too ... ok",
        "habits::crow_tests::r#type ... ok",
        "habits::crow_tests::panics ... FAILED",
        "on the way\npanic: assertion failed: share(10) == 2: one is not two\n  at habits.crow:",
        "error: Empty",
        "3 passed; 2 failed",
    ];
    expected.iter().for_each(|text| assert!(tested.contains(text), "no {text:?} in:\n{tested}"));

    project.write("habits.crow", "export struct Other {}");
    cargo(&project, &["check"])
        .ran()
        .exits(101)
        .stderr
        .find("an attribute is given for `habits.Fault`")
        .unwrap();
    project.write("habits.crow", "export func broken() -> int = missing");
    let stderr = cargo(&project, &["check"]).ran().exits(101).stderr;
    let file = project.path("habits.crow").canonicalize().unwrap();
    assert!(stderr.contains(&format!("{}:1:31: error", file.display())), "{stderr}");
}
