//! Several Crow libraries in one program.

use std::fs;

use indoc::{formatdoc, indoc};

use crate::build_systems::{cargo, cargo_package};
use crate::cmake::{build, for_each_generator};
use crate::interop::{STRICT, compilers};
use crate::support::{Project, REPOSITORY, Run};

const FILES: [(&str, &str); 4] = [
    ("base/counter.crow", include_str!("../libraries/base/counter.crow")),
    ("left/left.crow", include_str!("../libraries/left/left.crow")),
    ("right/right.crow", include_str!("../libraries/right/right.crow")),
    ("host.cpp", include_str!("../libraries/host.cpp")),
];
/// The first number goes to an initialiser, which runs once.
const PRINTED: &str = "234 2 11 2112 30005\n";

/// Writes `NAME.cpp` with its header and manifest.
fn translate(project: &Project, root: &str, name: &str, more: &[&str]) -> crate::support::Ran {
    let [code, header, manifest] = ["cpp", "hpp", "crowlib"].map(|ending| format!("{name}.{ending}"));
    project.crowc(
        &[&[root, "--name", name, "-o", &code, "--header", &header, "--manifest", &manifest], more].concat(),
    )
}

#[test]
#[ignore = "slow"]
fn dependents_share_types_handles_and_globals_among_threads() {
    let project = Project::new(&FILES);
    translate(&project, "base/counter.crow", "counter", &[]).ok();
    translate(&project, "left/left.crow", "left", &["--uses", "counter.crowlib"]).ok();
    translate(&project, "right/right.crow", "right", &["--uses", "counter.crowlib"]).ok();
    for (compiler, sanitizer) in compilers().zip(["-fsanitize=address,undefined", "-fsanitize=thread"]) {
        let files = [
            "-std=c++17",
            sanitizer,
            "-pthread",
            "host.cpp",
            "left.cpp",
            "right.cpp",
            "counter.cpp",
            "-o",
            "host",
        ];
        project.run(compiler, &[&STRICT[..], &files].concat()).ok();
        assert_eq!(project.run("./host", &[]).ok(), PRINTED);
    }
    project.write("base/counter.crow", project.read("base/counter.crow") + "// edited");
    translate(&project, "left/left.crow", "left", &["--uses", "counter.crowlib"])
        .fails("has changed since the library");
}

#[test]
#[ignore = "slow"]
fn cmake_shares_through_its_links() {
    let targets = indoc! {"
        set(CMAKE_CXX_VISIBILITY_PRESET hidden)
        find_package(Threads REQUIRED)
        crow_add_library(left left/left.crow SHARED)
        crow_add_library(right right/right.crow STATIC)
        crow_add_library(counter base/counter.crow SHARED)
        target_link_libraries(left PUBLIC counter)
        target_link_libraries(right PUBLIC counter)
        add_executable(host host.cpp)
        target_link_libraries(host left right Threads::Threads)
        crow_add_executable(app main.crow)
        target_link_libraries(app left)
    "};
    let main = "import (\"left\"; \"counter\")\nfunc main() { print(\"{}{}\", left.next(), counter.next()) }";
    for_each_generator(targets, &[&FILES[..], &[("main.crow", main)]].concat(), |project| {
        build(project);
        assert_eq!(
            project.run("./build/host", &[]).ok() + &project.run("./build/app", &[]).ok(),
            format!("{PRINTED}23")
        );
        project.write("base/counter.crow", FILES[0].1.replace("count += 1", "count += 2"));
        build(project);
        assert_eq!((project.run("./build/app", &[]).ok(), build(project)), ("46".into(), 0));
    });
}

#[test]
#[ignore = "slow"]
fn cargo_shares_through_its_dependencies() {
    let project = cargo_package("right", &FILES);
    let script = |root: &str, name: &str| {
        format!("fn main() {{ crow_build::Build::new().file({root:?}).compile({name:?}) }}")
    };
    for (package, name, needs) in [("base", "counter", ""), ("left", "left", "base = { path = \"../base\" }")]
    {
        let manifest = formatdoc! {r#"
            [package]
            name = "{package}"
            edition = "2024"
            links = "{package}"
            [dependencies]
            {needs}
            [build-dependencies]
            crow-build = {{ path = {:?} }}
        "#, format!("{REPOSITORY}/build-helper")};
        project.write(&format!("{package}/Cargo.toml"), manifest);
        project.write(&format!("{package}/build.rs"), script(&format!("{name}.crow"), name));
        project.write(
            &format!("{package}/src/lib.rs"),
            format!("include!(concat!(env!(\"OUT_DIR\"), \"/{name}.rs\"));"),
        );
    }
    let needs = "[dependencies]\nbase = { path = \"base\" }\nleft = { path = \"left\" }\n";
    project.write("Cargo.toml", project.read("Cargo.toml") + needs);
    project.write("build.rs", script("right/right.crow", "right"));
    project.write("src/main.rs", include_str!("../libraries/host.rs"));
    assert_eq!(cargo(&project, &["run"]).ran().ok(), PRINTED);
    project.write("base/counter.crow", FILES[0].1.replace("count += 1", "count += 2"));
    assert!(cargo(&project, &["run"]).ran().ok().starts_with("468 "));
}

#[test]
fn strangers_can_be_included_together_but_not_both_keep_a_module_s_variables() {
    let state = "export struct Point { x: int }\nvar count = 0\nexport func next() -> int { count += 1;  return count }";
    let api = "import \"state\"\nexport func next() -> state.Point = state.Point{x: state.next()}";
    let host = indoc! {r#"
        #include <cstdio>
        #include "one.hpp"
        #include "two.hpp"
        int main() {
          std::printf("%d ", api::crow_lib_one::next().x);
          try { api::crow_lib_two::next(); } catch (const crow::Panic& panic) { std::puts(panic.what()); }
        }
    "#};
    let project = Project::new(&[("state.crow", state), ("api.crow", api), ("host.cpp", host)]);
    translate(&project, "api.crow", "one", &[]).ok();
    translate(&project, "api.crow", "two", &[]).ok();
    project.run("c++", &["-shared", "-fPIC", "-fvisibility=hidden", "two.cpp", "-o", "libtwo.so"]).ok();
    project.run("c++", &["host.cpp", "one.cpp", "./libtwo.so", "-o", "host"]).ok();
    let said = project.run("./host", &[]).ok();
    let message = "`one` and `two` each have their own variables of the module `state`";
    assert!(said.starts_with("1 ") && said.contains(message), "{said}");
    translate(&project, "api.crow", "three", &["--uses", "one.crowlib", "--uses", "two.crowlib"])
        .fails(message);
}

#[test]
fn a_function_value_in_another_library_s_variable_is_refused_if_it_is_used() {
    let hooks = "var hooks: [func()]\nexport func fire() { loop hook in hooks { hook() } }\nexport func two() -> int = 2";
    let project = Project::new(&[
        ("hooks.crow", hooks),
        ("user.crow", "import \"hooks\"\nexport func f() -> int = hooks.two()"),
    ]);
    translate(&project, "hooks.crow", "hooks", &[]).ok();
    translate(&project, "user.crow", "user", &["--uses", "hooks.crowlib"]).ok();
    project.write("user.crow", "import \"hooks\"\nexport func f() { hooks.fire() }");
    translate(&project, "user.crow", "user", &["--uses", "hooks.crowlib"]).fails("`hooks` cannot be shared");
}

#[test]
fn a_header_of_another_version_fails_to_link_and_to_load() {
    let source = |fields: &str, value: i32| {
        format!("export struct Pair {{ {fields} }}\nexport func first(pair: Pair) -> int = pair.a + {value}")
    };
    let host = "#include <cstdio>\n#include \"pair.hpp\"\nint main() { std::fputs(\"started\", stderr); return pair::first({1, 2}); }";
    let project = Project::new(&[("host.cpp", host)]);
    let make_library = |fields, value| {
        project.write("pair.crow", source(fields, value));
        translate(&project, "pair.crow", "pair", &[]).ok();
        project.run("c++", &["-shared", "-fPIC", "pair.cpp", "-o", "libpair.so"]).ok();
    };
    let link = || project.run("c++", &["host.o", "./libpair.so", "-o", "host"]);
    make_library("a: int, b: int", 0);
    project.run("c++", &["-O2", "-c", "host.cpp"]).ok();
    link().ok();
    make_library("a: int, b: int", 5);
    _ = project.run("./host", &[]).exits(6);
    make_library("b: int, a: int", 5);
    assert!(!project.run("./host", &[]).exits(127).stderr.contains("started"));
    fs::remove_file(project.path("host")).unwrap();
    link().fails("undefined");
}
