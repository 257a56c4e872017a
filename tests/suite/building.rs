//! `crowc build` and `crowc run`: the C++ compiler, and the cache in front of it.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use indoc::indoc;

use crate::support::{CROWC, HELLO, Project, Run, needs_tool};

/// crowc with a cache of the project's own.
fn crowc(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(CROWC, args);
    command.env("CROW_CACHE_DIR", project.path("cache")).env_remove("CXX").env_remove("CXXFLAGS");
    command
}

/// Makes `./cxx` a compiler that runs `first`, and then the real one.
fn write_compiler(project: &Project, first: &str) {
    project.write("cxx.txt", format!("#!/bin/sh\n{first}\nexec c++ \"$@\"\n"));
    // A file that this process has had open for writing may be busy, since other tests fork meanwhile.
    project.run("install", &["cxx.txt", "cxx"]).ok();
}

/// Runs `args` with a compiler that keeps a log. Gives the output, and each way in which the compiler was started.
fn logged(project: &Project, args: &[&str]) -> (String, Vec<String>) {
    if !project.path("cxx").exists() {
        write_compiler(project, "echo \"$@\" >> log");
    }
    project.write("log", "");
    let output = crowc(project, args).env("CXX", "./cxx").ran().ok();
    (output, project.read("log").lines().map(str::to_owned).collect())
}

fn compilations(log: &[String]) -> usize {
    log.iter().filter(|line| line.contains(" -c ")).count()
}

/// A module too large for its program to be compiled as one file.
pub fn large_module(value: i32) -> String {
    format!("export func value() -> int {{ return {value} }}\n// {}\n", "padding ".repeat(5000))
}

fn large_project() -> Project {
    let main = "import (\"a\"; \"b\")\nfunc main() { println(\"{}\", a.value() + b.value()) }";
    Project::new(&[("main.crow", main), ("a.crow", &large_module(1)), ("b.crow", &large_module(2))])
}

#[test]
fn run_hands_over_arguments_input_and_status() {
    let echo = indoc! {r#"
        import ("std/io"; "std/os")
        func main() -> int {
          println("{} {}", os.args(), io.read_all())
          return 7
        }
    "#};
    let project = Project::new(&[("echo.crow", echo)]);
    let ran =
        project.command(CROWC, &["run", "echo.crow", "--", "--help", "a b"]).ran_with_input("in").exits(7);
    assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), ("[\"--help\", \"a b\"] in\n", ""));
}

#[test]
fn an_unchanged_program_starts_no_compiler() {
    let project = Project::new(&[("a.crow", HELLO)]);
    // The program, and the code that lists a panic's callers.
    assert_eq!(compilations(&logged(&project, &["run", "a.crow"]).1), 2);
    assert_eq!(logged(&project, &["run", "a.crow"]), ("hello\n".into(), vec![]));
    assert_eq!(logged(&project, &["build", "a.crow"]).1, [""; 0]);
    assert_eq!(project.run("./a", &[]).ok(), "hello\n");

    assert!(logged(&project, &["run", "a.crow", "--release"]).1.iter().any(|line| line.contains("-O2")));
    write_compiler(&project, "echo \"$@\" >> log # a new version");
    assert_eq!(compilations(&logged(&project, &["run", "a.crow"]).1), 2);
}

#[test]
fn small_programs_share_the_code_that_lists_callers() {
    let project = Project::new(&[("a.crow", HELLO), ("b.crow", "func main() { println(\"{}\", 2) }")]);
    logged(&project, &["run", "a.crow"]);
    let (output, log) = logged(&project, &["run", "b.crow"]);
    assert_eq!((output.as_str(), compilations(&log)), ("2\n", 1), "{log:?}");
}

#[test]
fn hello_world_loads_no_cpp_library() {
    if !needs_tool("g++") || !needs_tool("readelf") {
        return;
    }
    let project = Project::new(&[("a.crow", HELLO)]);
    crowc(&project, &["build", "a.crow"]).env("CXX", "g++").ran().ok();
    let needed = project.run("readelf", &["--dynamic", "a"]).ok();
    assert!(needed.contains("[libc.") && !needed.contains("libstdc++"), "{needed}");
}

#[test]
fn an_edit_to_one_body_compiles_one_file() {
    let project = large_project();
    let (output, log) = logged(&project, &["run", "main.crow"]);
    assert!(output == "3\n" && compilations(&log) >= 3, "{log:?}");
    project.write("a.crow", format!("// The lines move.\n{}", large_module(40)));
    let (output, log) = logged(&project, &["run", "main.crow"]);
    assert_eq!((output.as_str(), compilations(&log)), ("42\n", 1), "{log:?}");
}

#[test]
fn the_users_own_files_and_flags_are_followed() {
    let main = indoc! {r#"
        [[extern("C++", "first.hpp")]] decl func first() -> int
        [[extern("C")]] decl func second() -> int
        [[extern("C")]] [[link("third")]] decl func third() -> int
        func main() { println("{} {} {}", first(), second(), third()) }
    "#};
    let project = Project::new(&[
        ("src/main.crow", main),
        ("src/first.hpp", "inline int first() { return 1; }"),
        ("second.c", "#include <step.h>\nint second(void) { int class = BASE; return class + STEP; }"),
        ("include/step.h", "#define STEP 1"),
    ]);
    let make_third = |value: i32| {
        project.write("third.cpp", format!("extern \"C\" int third() {{ return {value}; }}"));
        project.run("c++", &["-c", "third.cpp"]).ok();
        project.run("ar", &["rcs", "libthird.a", "third.o"]).ok();
    };
    let run = |base: i32| {
        let flags = format!("-Iinclude -L. -DBASE={base}");
        crowc(&project, &["run", "src/main.crow", "second.c"]).env("CXXFLAGS", flags).ran().ok()
    };
    make_third(3);
    assert_eq!(run(1), "1 2 3\n");
    project.write("src/first.hpp", "inline int first() { return 4; }");
    assert_eq!(run(1), "4 2 3\n");
    project.write("include/step.h", "#define STEP 4");
    assert_eq!(run(1), "4 5 3\n");
    make_third(6);
    assert_eq!(run(1), "4 5 6\n");
    assert_eq!(run(3), "4 7 6\n");
}

#[test]
fn a_header_edited_during_the_build_is_read_again() {
    let main = "[[extern(\"C\")]] decl func f() -> int\nfunc main() -> int { return f() }";
    let project = Project::new(&[
        ("a.crow", main),
        ("f.cpp", "extern \"C\" int f() { return\n#include \"n.h\"\n; }"),
        ("n.h", "1"),
    ]);
    write_compiler(&project, "case \"$*\" in *f.cpp*) c++ \"$@\" && echo 2 > n.h; exit;; esac");
    let run = || crowc(&project, &["run", "a.crow", "f.cpp"]).env("CXX", "./cxx").ran().status;
    assert_eq!([run(), run()], [Some(1), Some(2)]);
}

#[test]
fn failed_builds_say_why_and_keep_the_earlier_program() {
    let wrong = "[[extern(\"C\")]] decl func nowhere()\nfunc main() { nowhere() }";
    let project =
        Project::new(&[("a.crow", HELLO), ("wrong.crow", wrong), ("lib.crow", ""), ("bad.cpp", "oops")]);
    let build = |args: &[&str]| project.command(CROWC, &[&["build", "-o", "app"], args].concat());
    build(&["a.crow"]).ran().ok();
    build(&["wrong.crow"]).ran().fails("nowhere");
    build(&["a.crow", "bad.cpp"]).ran().fails("could not compile `bad.cpp`");
    build(&["a.crow", "missing.a"]).ran().fails("cannot read `missing.a`");
    build(&["lib.crow"]).ran().fails("no `func main()`");
    build(&["a.crow"]).env("CXX", "no-such-compiler").ran().fails("apt install g++");
    assert_eq!(project.run("./app", &[]).ok(), "hello\n");
}

#[test]
fn killed_and_simultaneous_builds_leave_the_cache_whole() {
    let project = large_project();
    let half_written = "for last; do :; done; echo broken > \"$last\"; kill -9 $PPID; exit";
    write_compiler(
        &project,
        &format!("case \"$*\" in *-MD*) if [ -e kill ]; then {half_written}; fi;; esac"),
    );
    let run = || {
        let mut command = crowc(&project, &["run", "main.crow"]);
        command.env("CXX", "./cxx").env("NUM_JOBS", "1").stdout(Stdio::piped()).spawn().unwrap()
    };
    project.write("kill", "");
    assert_eq!(run().wait().unwrap().code(), None);
    fs::remove_file(project.path("kill")).unwrap();
    for build in [run(), run()] {
        assert_eq!(build.wait_with_output().unwrap().stdout, b"3\n");
    }
}

#[test]
fn the_cache_is_private_and_bounded() {
    let project = Project::new(&[("a.crow", HELLO), ("b.crow", "func main() {}"), ("cache/mine.txt", "")]);
    crowc(&project, &["run", "a.crow"]).env("CROW_CACHE_MIB", "").ran().ok();
    let builds = project.path("cache/builds");
    assert_eq!(builds.metadata().unwrap().permissions().mode() & 0o777, 0o700);

    project.write("cache/builds/crowc-scratch-killed/program.cpp", "");
    project.write("cache/builds/mine/notes.txt", "");
    fs::set_permissions(&builds, Permissions::from_mode(0o755)).unwrap();
    let old: Vec<_> = builds.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    for path in &old {
        File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(86_400)).unwrap();
    }
    // A debug build would use one of the old objects.
    crowc(&project, &["run", "b.crow", "--release"]).env("CROW_CACHE_MIB", "0").ran().ok();
    let left: std::collections::BTreeSet<_> = old.into_iter().filter(|path| path.exists()).collect();
    assert_eq!(left, ["mine", "trimmed"].map(|name| builds.join(name)).into());
    assert_eq!(builds.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert!(project.path("cache/mine.txt").exists());

    fs::set_permissions(&builds, Permissions::from_mode(0o777)).unwrap();
    crowc(&project, &["run", "b.crow"]).ran().fails("another user can write to it");
}

#[test]
fn ccache_hits_from_a_second_checkout() {
    if !needs_tool("ccache") {
        return;
    }
    let shared = Project::new(&[]);
    let [first, second] = [(); 2].map(|()| {
        let project = large_project();
        project.write("include/forced.h", "");
        let mut build = crowc(&project, &["run", "main.crow"]);
        build.env("CXX", "ccache c++").env("CXXFLAGS", "-Iinclude").env("CCACHE_DIR", shared.path("ccache"));
        assert_eq!(build.env("CCACHE_STATSLOG", project.path("stats")).ran().ok(), "3\n");
        project.read("stats")
    });
    let misses = |stats: &str| stats.lines().filter(|&line| line == "cache_miss").count();
    assert!(misses(&first) >= 3 && misses(&second) == 0 && second.contains("cache_hit"), "{second}");
}

#[test]
fn gdb_stops_on_a_crow_line_and_shows_its_locals() {
    if !needs_tool("gdb") {
        return;
    }
    let main = indoc! {r#"
        func triple(seed: int) -> int {
          let answer = seed * 3
          println("{answer}")
          return answer
        }
        func main() { _ = triple(14) }
    "#};
    let project = Project::new(&[("src/main.crow", main)]);
    project.crowc(&["build", "src/main.crow", "-o", "app"]).ok();
    let commands =
        ["-nx", "-batch", "-ex", "break main.crow:3", "-ex", "run", "-ex", "info locals", "../app"];
    let shown = project.command("gdb", &commands).current_dir(project.path("src")).ran().ok();
    for part in ["(seed=14) at src/main.crow:3", "println(\"{answer}\")", "answer = 42"] {
        assert!(shown.contains(part), "{part} in {shown}");
    }
}

#[test]
fn a_c_file_and_an_archive_in_the_flags_are_followed() {
    let source = "[[extern(\"C\")]] { decl func low() -> int; decl func high() -> int }\nfunc main() -> int { return low() + high() }";
    let project = Project::new(&[("main.crow", source), ("low.c", "int low(void) { return 1; }")]);
    for value in [10, 20] {
        project.write("high.cpp", format!("extern \"C\" int high() {{ return {value}; }}"));
        project.run("c++", &["-c", "high.cpp"]).ok();
        project.run("ar", &["rcs", "libhigh.a", "high.o"]).ok();
        let mut command = project.command(crate::support::CROWC, &["run", "main.crow", "low.c"]);
        let ran = command.env("CXXFLAGS", "-std=c++20 -Werror").env("LDFLAGS", "libhigh.a").ran();
        assert_eq!(ran.status, Some(value + 1), "{}", ran.stderr);
    }
}

#[test]
fn a_library_in_the_flags_may_be_parted_from_its_option() {
    let source = "[[extern(\"C\")]] decl func high() -> int\nfunc main() -> int { return high() }";
    let project = Project::new(&[("main.crow", source)]);
    for value in [10, 20] {
        project.write("high.cpp", format!("extern \"C\" int high() {{ return {value}; }}"));
        project.run("c++", &["-c", "high.cpp"]).ok();
        project.run("ar", &["rcs", "libhigh.a", "high.o"]).ok();
        _ = crowc(&project, &["run", "main.crow"]).env("CXXFLAGS", "-l m -L . -l high").ran().exits(value);
    }
}
