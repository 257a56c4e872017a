//! `crowc new`, and commands in a folder with a `crow.toml`.

use indoc::indoc;

use crate::support::{CROWC, HELLO, Project, Ran, Run, needs_tool};

fn crowc_in(project: &Project, folder: &str, args: &[&str]) -> Ran {
    project.command(CROWC, args).current_dir(project.path(folder)).ran()
}

#[test]
fn a_new_project_needs_no_arguments() {
    let project = Project::new(&[]);
    for command in ["build", "run", "test", "check"] {
        assert!(project.crowc(&[command]).exits(2).stderr.contains("no crow.toml"));
    }
    project.crowc(&["new", "my app"]).ok();
    project.crowc(&["new", "my app"]).fails("cannot create `my app`");
    for folder in ["my app", "my app/tests"] {
        assert_eq!(crowc_in(&project, folder, &["run"]).ok(), "Hello, world!\n");
        assert!(crowc_in(&project, folder, &["test"]).ok().ends_with("1 passed, 0 failed\n"));
        assert_eq!(crowc_in(&project, folder, &["check"]).exits(0).stderr, "");
        crowc_in(&project, folder, &["fmt", "--check"]).ok();
    }
    crowc_in(&project, "my app/src", &["build"]).ok();
    assert_eq!(project.run("./my app/my app", &[]).ok(), "Hello, world!\n");
    project.crowc(&["check", "."]).ok();
}

#[test]
fn fmt_takes_the_project_unless_it_is_given_text() {
    let untidy = "func  main() {}\n";
    let manifest = "root = 'a.crow'";
    let project = Project::new(&[
        ("crow.toml", manifest),
        ("a.crow", untidy),
        ("other/crow.toml", manifest),
        ("other/a.crow", untidy),
    ]);
    assert_eq!(project.command(CROWC, &["fmt"]).ran_with_input("const  A = 1\n").ok(), "const A = 1\n");
    assert_eq!(project.read("a.crow"), untidy);
    project.crowc(&["fmt"]).ok();
    assert_eq!([project.read("a.crow"), project.read("other/a.crow")], ["func main() {}\n", untidy]);
}

#[test]
fn settings_and_dependencies_reach_the_compiler_from_any_folder() {
    if !needs_tool("pkg-config") {
        return;
    }
    let app = indoc! {r#"
        root = "src/kit.crow"
        name = "tool"
        import_dirs = ["vendor"]
        dependencies = ["../base", "../base/"]
        [cpp]
        sources = ["host.cpp"]
        definitions = ["TENS=10"]
        pkg_config = ["thousands"]
    "#};
    let base = indoc! {r#"
        root = "base.crow"
        dependencies = ["../app"]
        cpp = { sources = ["sum.cpp"], flags = ["-isystem", "my include", "-DHUNDREDS=300"], definitions = ["TENS=0"], std = "c++20" }
    "#};
    let kit = indoc! {r#"
        import ("base"; "units")
        export func value() -> int { return base.sum() + units.ONES }
        [[test]] func adds_up() { assert(value() == 4311) }
    "#};
    let project = Project::new(&[
        ("app/crow.toml", app),
        ("app/src/kit.crow", kit),
        ("app/vendor/units.crow", "export const ONES = 1"),
        (
            "app/host.cpp",
            "#include <cstdio>\n#include \"kit.hpp\"\nint main() { std::printf(\"%d\", kit::value()); }",
        ),
        ("base/crow.toml", base),
        (
            "base/base.crow",
            "[[extern(\"C\")]] export decl func sum() -> int\n[[test]] func is_not_run() { assert(false) }",
        ),
        ("base/sum.cpp", "#include <sum.h>\nextern \"C\" int sum() { return total(); }"),
        ("base/my include/sum.h", "consteval int total() { return TENS + HUNDREDS + THOUSANDS; }"),
        ("thousands.pc", "Name: t\nDescription: t\nVersion: 1\nCflags: -DTHOUSANDS=4000\n"),
    ]);
    let crowc = |folder: &str, args: &[&str]| {
        let mut command = project.command(CROWC, args);
        command.current_dir(project.path(folder)).env("PKG_CONFIG_PATH", project.path("")).ran().ok()
    };
    crowc("app/src", &["build"]);
    assert_eq!(project.run("./app/tool", &[]).ok(), "4311");
    assert_eq!(crowc("", &["run", "app/src/kit.crow", "base/sum.cpp", "-DTENS=20"]), "4321");
    assert!(crowc("app", &["test"]).ends_with("1 passed, 0 failed\n"));
    crowc("", &["app/src/kit.crow", "-o", "kit.cpp", "--depfile", "kit.d"]);
    assert!(project.read("kit.d").contains("base/crow.toml"));
}

#[test]
fn a_mistake_in_the_file_is_shown_with_its_line() {
    let project = Project::new(&[("main.crow", HELLO), ("empty/notes", "")]);
    for (text, position, message) in [
        ("root = 'main.crow'\n\nsources = []", "3:1", "unknown key `sources`"),
        ("root = 'main.crow'\n[cpp]\n  flag = []", "3:3", "unknown key `flag`"),
        ("root = 'main.crow'\n[package]", "2:2", "unknown key `package`"),
        ("root = 'main.crow'\n'' = 1", "2:1", "unknown key ``"),
        ("root = 'main.crow'\ncpp.flags = '-O2'", "2:13", "expected an array of strings"),
        ("root = 'main.crow'\ncpp.std = 'c++11'", "2:11", "the standards are"),
        ("root = 'main.crow'\nname = '../é'", "2:8", "a project's name"),
        ("root = 'main.crow'\ndependencies = ['empty']", "2:17", "cannot use `empty/crow.toml`"),
        ("root = 'gone.crow'", "1:8", "cannot find `gone.crow`"),
        ("root = 'main.crow'\nroot = 'é'", "2:1", "duplicate key"),
        ("", "1:1", "the project has no `root`"),
    ] {
        project.write("crow.toml", text);
        for command in ["run", "check"] {
            let ran = project.crowc(&[command, "--message-format", "short"]);
            ran.fails(&format!("crow.toml:{position}: error[E0007]: {message}"));
        }
    }
}
