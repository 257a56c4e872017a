//! The recipes of docs/build-systems.md, as they stand there, with the real tools.

use std::fs;
use std::process::Command;
use std::time::SystemTime;

use indoc::formatdoc;

use crate::support::{Project, REPOSITORY, Run, lasting_folder, needs_tool};

const MANUAL: &str = include_str!("../../docs/build-systems.md");

/// The first block in the manual that is marked as `language`.
pub fn recipe(language: &str) -> &'static str {
    MANUAL.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

pub fn answer(value: i32) -> String {
    format!("export func value() -> int {{ return {value} }}")
}

/// `main.crow` prints what the module that it imports gives.
fn project(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write("main.crow", "import \"parts/answer\"\nfunc main() { println(\"{}\", answer.value()) }");
    project.write("parts/answer.crow", answer(1));
    project
}

pub fn modified(project: &Project, name: &str) -> SystemTime {
    project.path(name).metadata().unwrap().modified().unwrap()
}

/// Builds, finds nothing to do, follows an edit to an import, and copes with that import's removal.
fn follows_imports(project: &Project, build: &[&str], app: &str) {
    let build_and_run = || {
        project.run(build[0], &build[1..]).ok();
        (project.run(app, &[]).ok(), modified(project, app))
    };
    let first = build_and_run();
    assert_eq!(first.0, "1\n");
    assert_eq!(build_and_run(), first);
    project.write("parts/answer.crow", answer(2));
    assert_eq!(build_and_run().0, "2\n");
    fs::remove_file(project.path("parts/answer.crow")).unwrap();
    project.write("main.crow", "func main() { println(\"3\") }");
    assert_eq!(build_and_run().0, "3\n");
}

#[test]
fn make() {
    if needs_tool("make") {
        follows_imports(&project(&[("Makefile", recipe("make"))]), &["make"], "./app");
    }
}

#[test]
fn meson() {
    if needs_tool("meson") && needs_tool("ninja") {
        let project = project(&[("meson.build", recipe("meson"))]);
        project.run("meson", &["setup", "build"]).ok();
        follows_imports(&project, &["ninja", "-C", "build"], "./build/app");
    }
}

fn cmake(generator: &str, options: &[&str]) {
    let project = project(&[
        ("CMakeLists.txt", recipe("cmake")),
        ("geometry.crow", "export func area(w: int, h: int) -> int { return w * h }"),
        ("tool.cpp", "#include \"geometry.hpp\"\nint main() { return geometry::area(6, 7); }"),
    ]);
    project.run("cmake", &[&["-B", "build", "-G", generator], options].concat()).ok();
    follows_imports(&project, &["cmake", "--build", "build"], "./build/app");
    assert_eq!(project.run("./build/tool", &[]).status, Some(42));
}

#[test]
fn cmake_with_ninja() {
    if needs_tool("cmake") && needs_tool("ninja") {
        cmake("Ninja", &["-DCMAKE_BUILD_TYPE=Debug"]);
    }
}

#[test]
fn cmake_with_make() {
    if needs_tool("cmake") && needs_tool("make") {
        cmake("Unix Makefiles", &[]);
    }
}

/// A package that uses crow-build from this checkout, with the versions of crates that it has locked.
pub fn cargo_package(name: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    let manifest = formatdoc! {r#"
        [package]
        name = "{name}"
        edition = "2024"
        [build-dependencies]
        crow-build = {{ path = {:?} }}
        [workspace]
    "#, format!("{REPOSITORY}/build-helper")};
    project.write("Cargo.toml", manifest);
    fs::copy(format!("{REPOSITORY}/Cargo.lock"), project.path("Cargo.lock")).unwrap();
    project
}

/// Every package shares one target folder, so that crow-build is compiled once.
pub fn cargo(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(env!("CARGO"), args);
    command.env("CARGO_TARGET_DIR", lasting_folder("cargo")).env("CARGO_NET_OFFLINE", "true");
    command.env("CARGO_TERM_COLOR", "never");
    command
}

#[test]
fn cargo_reruns_exactly_when_it_should() {
    let script = r#"fn main() {
        crow_build::Build::new().dir("crow").import_dir("lib").cpp_file("src/glue.cpp").compile("sums");
    }"#;
    let sums = r#"
        import "answer"
        [[extern("C++", "glue.hpp")]] decl func from_cpp() -> int
        [[extern("C")]] decl func from_rust() -> int
        [[extern("C")]] [[link("m")]] decl func cbrt(x: f64) -> f64
        [[extern("C")]] func total() -> int { return answer.value() + from_cpp() + from_rust() + cbrt(0.0) as int }
    "#;
    let main = r#"
        unsafe extern "C" { safe fn total() -> i32; }
        #[unsafe(no_mangle)] extern "C" fn from_rust() -> i32 { 100 }
        fn main() { println!("{}", total()) }
    "#;
    let glue = |factor: i32| format!("#include \"glue.hpp\"\nint from_cpp() {{ return {factor} * STEP; }}");
    let files = [("build.rs", script), ("crow/sums.crow", sums), ("src/main.rs", main)];
    let project = cargo_package("reruns", &files);
    project.write("lib/answer.crow", answer(1));
    project.write("src/glue.cpp", glue(1));
    project.write("src/glue.hpp", "int from_cpp();\n#define STEP 10");
    let run = || cargo(&project, &["run"]).ran();
    assert_eq!(run().ok(), "111\n");
    assert!(!run().exits(0).stderr.contains("Compiling"));

    project.write("lib/answer.crow", answer(2));
    assert_eq!(run().ok(), "112\n");
    project.write("src/glue.cpp", glue(2));
    assert_eq!(run().ok(), "122\n");
    project.write("src/glue.hpp", "int from_cpp();\n#define STEP 20");
    assert_eq!(run().ok(), "142\n");

    let said = |status, text| {
        let stderr = run().exits(status).stderr;
        assert!(stderr.contains(text), "{stderr}");
    };
    project.write("crow/new/added.crow", "func f() {\n  oops()\n}");
    said(101, "crow/new/added.crow:2:3: error[E");
    project.write("crow/new/added.crow", "func f() { println(\"\", 1) }");
    said(0, "crow/new/added.crow:1:24: warning[W");
    fs::remove_file(project.path("crow/new/added.crow")).unwrap();
    assert!(!run().exits(0).stderr.contains("added.crow"));

    project.write("src/glue.cpp", "not C++");
    said(101, "could not compile `src/glue.cpp`");
    cargo(&project, &["check"]).env("DOCS_RS", "1").ran().ok();
}

#[test]
#[ignore = "slow"]
fn cargo_builds_c_and_assembly_as_cc_does_and_within_its_jobs() {
    let script = r#"fn main() {
        unsafe { std::env::set_var("NUM_JOBS", "4") };
        let mut build = crow_build::Build::new();
        build.file("empty.crow").cpp_file("a.c").cpp_file("b.s").cpp_file("c.S").cpp_file("d.cpp");
        build.configure(|cc| _ = cc.std("c++20")).compile("mixed");
    }"#;
    let main = r#"
        unsafe extern "C" { safe static a: u8; safe static b: u8; safe static c: u8; safe static d: u8; }
        fn main() { println!("{a} {b} {c} {d}") }
    "#;
    let data = |name: &str, value: &str| {
        format!(".section .note.GNU-stack,\"\"\n.data\n.globl {name}\n{name}: {value}\n")
    };
    let project =
        cargo_package("languages", &[("build.rs", script), ("src/main.rs", main), ("empty.crow", "")]);
    project.write("a.c", "char a = VALUE;");
    project.write("b.s", data("b", ".incbin \"b.bin\""));
    project.write("c.S", data("c", ".byte VALUE"));
    project.write("d.cpp", "char d = VALUE;");
    // This compiler fails if another is running. NUM_JOBS alone would allow four.
    project.write(
        "alone.txt",
        "#!/bin/sh\nmkdir busy || exit 1\nc++ \"$@\"\nstatus=$?\nrmdir busy\nexit $status\n",
    );
    project.run("install", &["alone.txt", "alone"]).ok();
    for (byte, expected) in [(2, "1 2 1 4\n"), (3, "1 3 1 4\n")] {
        project.write("b.bin", [byte]);
        let mut run = cargo(&project, &["run", "--jobs", "1"]);
        run.env("CC", project.path("alone")).env("CXX", project.path("alone"));
        assert_eq!(run.env("CFLAGS", "-DVALUE=1").env("CXXFLAGS", "-DVALUE=4").ran().ok(), expected);
    }
}

#[test]
fn crow_build_leaves_out_what_only_the_command_needs() {
    let project = cargo_package("lean", &[("src/lib.rs", "")]);
    let tree = cargo(&project, &["tree", "--prefix", "none"]).ran().ok();
    assert!(tree.contains("\nnom v"), "{tree}");
    for heavy in ["clap", "miette", "serde", "lsp", "tempfile", "syn "] {
        assert!(!tree.contains(&format!("\n{heavy}")), "{tree}");
    }
}
