//! What the golden cases cannot show of the LLVM back end: the command, the tools round it, and release builds.

use std::fs;

use crowc::driver::Clang;
use indoc::indoc;

use crate::support::{CROWC, HELLO, Project, REPOSITORY, Run, is_available, needs_tool};

/// Between them they use each kind of node, and each way out of a scope.
const THOROUGH_CASES: &[&str] = &["drops", "layout", "scalars"];

pub fn needs_clang() -> bool {
    is_available("clang 15 or later", Clang::find().is_ok())
}

fn golden(case: &str, extension: &str) -> String {
    format!("{REPOSITORY}/tests/golden/run/llvm/{case}.{extension}")
}

fn build(project: &Project, args: &[&str]) {
    project.crowc(&[&["build", "--backend", "llvm", "-o", "app"], args].concat()).ok();
}

#[test]
fn the_ir_passes_llvms_verifier() {
    if !needs_clang() {
        return;
    }
    let (project, clang) = (Project::new(&[]), Clang::find().unwrap().0);
    // Unlike clang's driver, its compiler proper leaves the verifier on.
    let verify = || project.run(clang.to_str().unwrap(), &["-cc1", "-emit-llvm-only", "-w", "out.ll"]);
    for case in THOROUGH_CASES {
        for mode in [&[][..], &["-g"]] {
            project.crowc(&[&[&golden(case, "crow"), "--emit", "llvm", "-o", "out.ll"], mode].concat()).ok();
            verify().ok();
        }
    }
    project
        .write("out.ll", "define i32 @f() {\n  %a = add i32 %b, 1\n  %b = add i32 %a, 1\n  ret i32 %a\n}\n");
    assert_ne!(verify().status, Some(0));
}

#[test]
fn release_builds_do_the_same() {
    for case in THOROUGH_CASES.iter().filter(|_| needs_clang()) {
        let output =
            Project::new(&[]).crowc(&["run", "--backend", "llvm", "--release", &golden(case, "crow")]).ok();
        assert_eq!(output, fs::read_to_string(golden(case, "out")).unwrap(), "{case}");
    }
}

#[test]
fn nothing_leaks() {
    if !needs_clang() || !needs_tool("valgrind") {
        return;
    }
    let project = Project::new(&[]);
    build(&project, &[&golden("drops", "crow")]);
    let checks = ["-q", "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=all", "./app"];
    assert_eq!(project.run("valgrind", &checks).ok(), fs::read_to_string(golden("drops", "out")).unwrap());
}

#[test]
fn gdb_stops_on_a_crow_line() {
    if !needs_clang() || !needs_tool("gdb") {
        return;
    }
    let source = indoc! {r#"
        func twice(n: int) -> int {
          let doubled = n * 2
          return doubled + n - n
        }
        func main() {
          println("{}", twice(4))
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    build(&project, &["main.crow"]);
    let script = ["break main.crow:2", "run", "backtrace", "next"].map(|command| ["-ex", command]).concat();
    let session = project.run("gdb", &[&["-nx", "-batch"], &script[..], &["./app"]].concat()).ok();
    for wanted in ["twice (n=4) at main.crow:2", "main () at main.crow:6", "3\t  return doubled + n - n"] {
        assert!(session.contains(wanted), "no {wanted:?} in:\n{session}");
    }
}

#[test]
fn panics_are_those_of_the_cpp_back_end() {
    let source = indoc! {r#"
        import "std/os"
        macro tenth(xs) = xs[9]
        func main() {
          let least = i64.MIN + os.args().len() - 1
          var n: i8 = -100
          var u: u16 = 7
          var p: *int = null
          var xs = [1, 2]
          match os.args()[0] {
            case "a" { n += n }
            case "b" { u -= 8 }
            case "c" { _ = least * 2 }
            case "d" { _ = least / (n + 99) }
            case "e" { _ = u % (u - 7) }
            case "f" { _ = -least }
            case "g" { _ = u << n }
            case "h" { u = n }
            case "i" { xs[n] = 1 }
            case "j" { _ = xs[1..u] }
            case "k" { *p = 1 }
            case "l" { _ = tenth!(xs) }
            case "m" { xs.remove(u) }
            case "n" { _ = [0; n] }
            case _ { panic("{n:+05} {xs}") }
          }
        }
    "#};
    if !needs_clang() {
        return;
    }
    let project = Project::new(&[("main.crow", source)]);
    build(&project, &["main.crow"]);
    project.crowc(&["build", "main.crow", "-o", "reference"]).ok();
    for choice in ('a'..='o').map(String::from) {
        let [found, wanted] =
            ["./app", "./reference"].map(|program| project.run(program, &[&choice]).exits(101));
        assert_eq!(found.stderr, wanted.stderr);
    }
}

#[test]
fn foreign_calls_keep_cs_convention() {
    let source = indoc! {r#"
        [[extern("C")]] {
          decl func widen(a: i8, b: u8, c: i16, d: bool) -> int
          decl func apply(f: func(i8) -> i8, x: int) -> int
          decl func printf(format: cstr, ...) -> int
          decl func malloc(size: usize) -> *i64
          [[name("malloc")]] decl func bytes(size: isize) -> *u8
          decl func free(block: *u8)
          decl var counter: int
          [[name("doubled")]] decl func doubled_again(n: int) -> int
          func doubled(n: int) -> int { return 2 * n }
          func toascii(n: int) -> int { return n + 1000 }
        }
        [[extern("C++", "glue.hpp")]] [[name("glue::half")]] decl func half(x: f64) -> f64

        func opposite(x: i8) -> i8 { return 0 -% x }

        func main() {
          let wide = 0x7F80 + counter
          println("{} {}", widen(wide as i8, wide as u8, (wide * 2) as i16, true), apply(opposite, 5))
          printf("%d %d %.1f %s\n", wide as i8, wide as u8, 1.5 as f32, "text")
          free(malloc(8) as *u8)
          free(bytes(8))
          println("{} {} {}", doubled_again(4), toascii(200), half(3.0))
        }
    "#};
    // `widen` reads whole registers, as a callee that clang has optimised may.
    let glue = indoc! {"
        int counter = 1;
        int widen(int a, int b, int c, int d) { return a * 1000000 + b * 1000 + c + d; }
        int apply(signed char (*f)(signed char), int x) { return f((signed char)x); }
    "};
    let header = "namespace glue { inline double half(double x) { return x / 2; } }\n";
    let project = Project::new(&[("main.crow", source), ("glue.c", glue), ("glue.hpp", header)]);
    for mode in [&[][..], &["--release"]].into_iter().filter(|_| needs_clang()) {
        build(&project, &[&["main.crow", "glue.c"], mode].concat());
        assert_eq!(project.run("./app", &[]).ok(), "-126871253 -5\n-127 129 1.5 text\n8 1200 1.5\n");
    }
}

#[test]
fn the_optimiser_finds_no_undefined_behaviour() {
    let source = indoc! {r#"
        import "std/os"
        func spin() { loop {} }
        func deep(n: int) -> int {
          var frame: [int; 3_000_000] = [n; 3_000_000]
          frame[n] = deep(n + 1)
          return frame[os.args().len()]
        }
        func main() {
          if os.args().is_empty() { spin() } else { deep(0) }
          println("went on")
        }
    "#};
    if !needs_clang() || !needs_tool("timeout") {
        return;
    }
    let project = Project::new(&[("main.crow", source)]);
    build(&project, &["main.crow", "--release"]);
    assert_eq!(project.run("timeout", &["0.2", "./app"]).exits(124).stdout, "");
    assert_eq!(project.run("./app", &["deep"]).exits(101).stderr, "panic: stack overflow\n");
}

#[test]
fn the_users_text_stays_text() {
    if !needs_clang() {
        return;
    }
    let file = "a \"b\" \\41 é.crow";
    let source = indoc! {r#"
        struct Größe { 値: int }
        func llvm(entry: Größe) { println("\" \\22 \0 é\n@main = external {}", entry) }
        func main() {
          llvm(Größe{値: 1})
          panic("\xFF")
        }
    "#};
    let project = Project::new(&[(file, source)]);
    for mode in [&[][..], &["--release"]] {
        build(&project, &[&[file], mode].concat());
        let ran = project.run("./app", &[]).exits(101);
        assert_eq!(ran.stdout, "\" \\22 \0 é\n@main = external Größe{値: 1}\n");
        assert_eq!(ran.stderr, format!("panic: \u{FFFD}\n  at {file}:5:3\n"));
    }
}

#[test]
fn tests_run_through_it() {
    if needs_clang() {
        let project = Project::new(&[("sums.crow", "[[test]] func adds() { assert(1 + 1 == 2) }")]);
        assert!(
            project.crowc(&["test", "--backend", "llvm", "sums.crow"]).ok().contains("1 passed, 0 failed")
        );
    }
}

#[test]
fn a_library_is_refused() {
    let project = Project::new(&[("lib.crow", "export func one() -> int { return 1 }"), ("main.c", "")]);
    project.crowc(&["lib.crow", "--emit", "llvm"]).fails("only the C++ back end makes libraries");
    project.crowc(&["build", "--backend", "llvm", "lib.crow", "main.c"]).fails("no `func main()`");
}

#[test]
fn it_says_what_to_install() {
    use std::os::unix::fs::PermissionsExt;

    let project =
        Project::new(&[("main.crow", HELLO), ("old", "#!/bin/sh\necho 'Some clang version 14.0.6'\n")]);
    fs::set_permissions(project.path("old"), fs::Permissions::from_mode(0o755)).unwrap();
    for (clang, fault) in [("./old", "`./old` is version 14"), ("./absent", "`./absent` is not installed")] {
        let mut command = project.command(CROWC, &["run", "--backend", "llvm", "main.crow"]);
        assert!(command.env("CROW_CLANG", clang).ran().fails(fault).contains("apt install clang-16"));
    }
}

#[test]
fn other_flags_do_not_find_the_cached_object() {
    if !needs_clang() {
        return;
    }
    let project = Project::new(&[("main.crow", HELLO)]);
    let run = |flags| {
        let mut command = project.command(CROWC, &["run", "--backend", "llvm", "--release", "main.crow"]);
        command.env("CROW_CACHE_DIR", project.path("cache")).env("CXXFLAGS", flags).ran()
    };
    // The flags reach the runtime's core, which a release build compiles into the program's own object.
    project.write("mute.h", "#include <stdio.h>\n#undef stdout\n#define stdout stderr\n");
    assert_eq!(run("").ok(), "hello\n");
    assert_eq!(run("-include mute.h").exits(0).stderr, "hello\n");
}
