//! A cached or incremental build gives what a fresh one would, however an input is named or found.

use std::fs;

use indoc::indoc;

use crate::build_systems::{answer, cargo, cargo_package, recipe};
use crate::support::{CROWC, Project, Run, needs_tool};

const LINKED: &str = "[[extern(\"C\")]] decl func level() -> int\nfunc main() -> int { return level() }";
const INCLUDED: &str =
    "[[extern(\"C++\", \"level.hpp\")]] decl func level() -> int\nfunc main() -> int { return level() }";
const IMPORTER: &str = "import \"answer\"\nfunc main() -> int { return answer.value() }";

/// The exit status of `main.crow`.
fn status(project: &Project, variable: &str, value: &str) -> i32 {
    let ran = project.command(CROWC, &["run", "main.crow"]).env(variable, value).ran();
    assert_eq!(ran.stderr, "", "{variable}={value}");
    ran.status.unwrap()
}

fn make_object(project: &Project, level: i32) {
    project.write("level.c", format!("int level(void) {{ return {level}; }}"));
    project.run("cc", &["-c", "level.c"]).ok();
}

fn make_archive(project: &Project, path: &str, level: i32) {
    make_object(project, level);
    fs::create_dir_all(project.path(path).parent().unwrap()).unwrap();
    project.run("ar", &["rcs", path, "level.o"]).ok();
}

#[test]
fn a_library_is_followed_however_it_is_named() {
    let project = Project::new(&[
        ("main.crow", LINKED),
        ("outer", "@inner"),
        ("inner", "'lib/liblevel.a'"),
        ("lib/libscript.so", "INPUT(-llevel)"),
    ]);
    let spellings = [
        "-L lib -l:liblevel.a",
        "-Wl,-Llib,--library=level",
        "-Xlinker lib/liblevel.a",
        "@outer",
        "-Llib -lscript",
    ];
    for level in [1, 2] {
        make_archive(&project, "lib/liblevel.a", level);
        assert_eq!(spellings.map(|flags| status(&project, "LDFLAGS", flags)), [level; 5]);
    }
}

#[test]
fn the_members_of_a_thin_archive_are_followed() {
    let project = Project::new(&[("main.crow", LINKED), ("lib/empty", "")]);
    make_object(&project, 1);
    project.run("ar", &["rcsT", "lib/libthin.a", "level.o"]).ok();
    assert_eq!(status(&project, "LDFLAGS", "-Llib -lthin"), 1);
    make_object(&project, 2);
    assert_eq!(status(&project, "LDFLAGS", "-Llib -lthin"), 2);
}

#[test]
fn a_library_that_appears_earlier_in_the_search_is_taken() {
    let project = Project::new(&[("main.crow", LINKED), ("search", "-L first -L last")]);
    for (folder, level) in [("last", 1), ("first", 2)] {
        make_archive(&project, &format!("{folder}/liblevel.a"), level);
        assert_eq!(status(&project, "LDFLAGS", "-Wl,@search -llevel"), level);
    }
    project.write("search", "-L last");
    assert_eq!(status(&project, "LDFLAGS", "-Wl,@search -llevel"), 1);
}

#[test]
fn nested_response_files_are_followed() {
    let header = "inline int level() { return LEVEL; }";
    let project = Project::new(&[("main.crow", INCLUDED), ("level.hpp", header), ("outer", "@inner")]);
    for level in [1, 2] {
        project.write("inner", format!("'-DLEVEL=0 + {level}'"));
        assert_eq!(status(&project, "CXXFLAGS", "@outer"), level);
    }
    project.write("inner", "@outer");
    project.command(CROWC, &["run", "main.crow"]).env("CXXFLAGS", "@outer").ran().fails("could not compile");
}

#[test]
fn a_header_that_appears_earlier_in_the_search_is_taken() {
    let header = indoc! {r#"
        #include <deep/angled.h>
        #include "quoted.h"
        #if __has_include("optional.h")
        #define OPTIONAL 100
        #else
        #define OPTIONAL 0
        #endif
        inline int level() { return ANGLED + QUOTED + OPTIONAL; }
    "#};
    let project = Project::new(&[
        ("main.crow", INCLUDED),
        ("own/level.hpp", header),
        ("last/deep/angled.h", "#define ANGLED 1"),
        ("last/quoted.h", "#define QUOTED 10"),
    ]);
    let run = || status(&project, "CXXFLAGS", "-Ifirst -Ilast -Iown");
    assert_eq!(run(), 11);
    for (path, text, expected) in [
        ("first/deep/angled.h", "#define ANGLED 2", 12),
        ("own/quoted.h", "#define QUOTED 20", 22),
        ("last/optional.h", "", 122),
        ("level.hpp", "inline int level() { return 3; }", 3),
    ] {
        project.write(path, text);
        assert_eq!(run(), expected, "{path}");
    }
}

#[test]
fn a_word_in_the_flags_does_not_protect_an_output() {
    let project = Project::new(&[("main.crow", "func main() {}"), ("generic", "")]);
    project
        .command(CROWC, &["build", "main.crow", "-o", "generic"])
        .env("CXXFLAGS", "-mtune=generic")
        .ran()
        .ok();
    project.run("./generic", &[]).ok();
}

#[test]
fn the_unit_of_a_module_that_has_gone_is_removed_from_the_folder() {
    let project =
        Project::new(&[("main.crow", IMPORTER), ("answer.crow", &answer(1)), ("out/own.cpp", "// Mine.")]);
    project.crowc(&["main.crow", "-o", "out/whole.cpp"]).ok();
    let units = || {
        project.crowc(&["main.crow", "--out-dir", "out"]).ok();
        let names = fs::read_dir(project.path("out")).unwrap().map(|entry| entry.unwrap().file_name());
        let names: Vec<_> = names.map(|name| name.into_string().unwrap()).collect();
        ["answer", "own", "whole"].map(|stem| names.iter().any(|name| name.starts_with(stem)))
    };
    assert_eq!(units(), [true; 3]);
    project.write("main.crow", "func main() {}");
    assert_eq!(units(), [false, true, true]);
}

#[test]
fn make_follows_a_header_to_its_new_place() {
    if !needs_tool("make") {
        return;
    }
    let makefile = recipe("make").replace("crowc ", "crowc -I vendor ");
    let project = Project::new(&[("Makefile", &makefile), ("main.crow", INCLUDED)]);
    let status = || {
        project.run("make", &[]).ok();
        project.run("./app", &[]).status
    };
    for (path, level) in [("vendor/level.hpp", 1), ("level.hpp", 2)] {
        project.write(path, format!("inline int level() {{ return {level}; }}"));
        assert_eq!(status(), Some(level));
    }
    fs::remove_file(project.path("level.hpp")).unwrap();
    assert_eq!(status(), Some(1));
}

#[test]
fn make_sees_a_module_that_shadows_another_and_names_that_look_like_patterns() {
    if !needs_tool("make") {
        return;
    }
    let makefile = recipe("make").replace("crowc ", "crowc -I 'lib[1]' ");
    let project = Project::new(&[("Makefile", &makefile), ("main.crow", IMPORTER), ("lib1/answer.crow", "")]);
    for (path, value) in [("lib[1]/answer.crow", 1), ("lib[1]/answer.crow", 2), ("answer.crow", 3)] {
        project.write(path, answer(value));
        project.run("make", &[]).ok();
        assert_eq!(project.run("./app", &[]).status, Some(value));
        project.run("make", &["--question"]).ok();
    }
}

#[test]
fn ninja_sees_a_module_that_shadows_another_and_takes_names_as_they_are() {
    if !needs_tool("ninja") {
        return;
    }
    let rules = indoc! {"
        rule crowc
          command = crowc $in -I 'lib[1]' -o $out --depfile main.d
          depfile = main.d
        build main.cpp: crowc src/main.crow
    "};
    let project = Project::new(&[("build.ninja", rules), ("src/main.crow", IMPORTER)]);
    for (path, value) in [("lib[1]/answer.crow", 1111), ("src/answer.crow", 2222)] {
        project.write(path, answer(value));
        project.run("ninja", &[]).ok();
        assert!(project.read("main.cpp").contains(&format!("return {value};")));
        assert!(project.run("ninja", &[]).ok().contains("no work to do"));
    }
}

#[test]
fn cargo_sees_a_module_or_a_header_that_shadows_another() {
    let script = r#"fn main() {
        crow_build::Build::new().file("sum.crow").import_dir("lib").configure(|cc| _ = cc.include("first").include("last")).compile("sum");
    }"#;
    let sum = r#"
        import "answer"
        [[extern("C++", "level.hpp")]] decl func level() -> int
        export func total() -> int { return answer.value() + level() }
    "#;
    let main = r#"include!(concat!(env!("OUT_DIR"), "/sum.rs")); fn main() { println!("{}", sum::total()) }"#;
    let project = cargo_package("shadows", &[("build.rs", script), ("sum.crow", sum), ("src/main.rs", main)]);
    let level = |value: i32| format!("inline int level() {{ return {value}; }}");
    project.write("lib/answer.crow", answer(1));
    for (path, text, expected) in [
        ("last/level.hpp", level(10), "11\n"),
        ("answer.crow", answer(2), "12\n"),
        ("first/level.hpp", level(20), "22\n"),
        ("lib/level.hpp", level(30), "32\n"),
        ("level.hpp", level(40), "42\n"),
    ] {
        project.write(path, text);
        assert_eq!(cargo(&project, &["run"]).ran().ok(), expected, "{path}");
    }
    assert!(!cargo(&project, &["build"]).ran().exits(0).stderr.contains("Compiling"));
}
