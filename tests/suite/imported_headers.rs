//! A program that imports a header, through every way of building it. No change is ever served stale.

use std::fs;

use crate::build_systems::{cargo, cargo_package, modified, recipe};
use crate::support::{Project, REPOSITORY, Ran, Run, can_read_headers_of, needs_tool};

/// The constant is worked out by crowc, and the function by the C++ compiler.
const DIAL: &str = "import cpp \"<dial.hpp>\"\nconst FIXED = cpp.FIXED\nexport func value() -> int { return FIXED + cpp.computed() }";
const MAIN: &str = "import \"dial\"\nfunc main() -> int { return dial.value() }";

fn header(fixed: i32, computed: i32) -> String {
    format!(
        "#define FIXED ({fixed} + STEP + 100 * (__cplusplus > 201703L))\ninline int computed() {{ return {computed}; }}\n"
    )
}

/// `run` builds with the folders `near` and `far`, C++20 and this `STEP`, and runs the program.
fn follows_every_change(project: &Project, mut run: impl FnMut(i32) -> Ran) {
    project.write("dial.crow", DIAL);
    project.write("main.crow", MAIN);
    project.write("near/other.hpp", "");
    project.write("far/dial.hpp", header(10, 1));
    _ = run(0).exits(111);
    project.write("far/dial.hpp", header(20, 1));
    _ = run(0).exits(121);
    project.write("near/dial.hpp", header(20, 2));
    _ = run(0).exits(122);
    _ = run(5).exits(127);
}

/// Leaves a file alone if it has this text already.
fn update(project: &Project, name: &str, text: &str) {
    if fs::read_to_string(project.path(name)).ok().as_deref() != Some(text) {
        project.write(name, text);
    }
}

/// `script` gives the text of `file` for a step. A second build must find nothing to do.
fn with_tool(file: &str, script: impl Fn(i32) -> String, configure: &[&str], build: &[&str], app: &str) {
    if can_read_headers_of(DIAL) && configure.iter().take(1).chain(&build[..1]).all(|tool| needs_tool(tool)) {
        let project = Project::new(&[]);
        follows_every_change(&project, |step| {
            update(&project, file, &script(step));
            if !configure.is_empty() && !project.path("build").exists() {
                project.run(configure[0], &configure[1..]).ok();
            }
            let [first, second] =
                [(); 2].map(|()| (project.run(build[0], &build[1..]).ok(), modified(&project, app)));
            assert_eq!(first.1, second.1, "{}", second.0);
            project.run(app, &[])
        });
    }
}

#[test]
fn crowc_run() {
    if can_read_headers_of(DIAL) {
        let project = Project::new(&[]);
        follows_every_change(&project, |step| {
            project.crowc(&["run", "main.crow", "-Inear", "-Ifar", "--std=c++20", &format!("-DSTEP={step}")])
        });
        let translate = ["main.crow", "-Inear", "-DSTEP=0", "-o", "near/dial.hpp"];
        project.crowc(&translate).fails("it is an input");
    }
}

#[test]
fn a_header_that_a_flag_includes() {
    let source = "import cpp \"<cstddef>\"\nconst FIXED = cpp.FIXED\nfunc main() -> int = FIXED";
    if can_read_headers_of(source) {
        let project = Project::new(&[("main.crow", source)]);
        for (flags, fixed) in
            [("-include set.h", 1), ("-include set.h", 2), ("-imacrosset.h", 3), ("-imacrosset.h", 4)]
        {
            project.write("set.h", format!("#define FIXED {fixed}\n"));
            _ = project.command("crowc", &["run", "main.crow"]).env("CXXFLAGS", flags).ran().exits(fixed);
        }
    }
}

#[test]
fn make() {
    let script =
        |step| format!("CPPFLAGS = -Inear -Ifar -DSTEP={step}\nCXXFLAGS = -std=c++20\n{}", recipe("make"));
    with_tool("Makefile", script, &[], &["make"], "./app");
}

#[test]
fn meson() {
    let script = |step| {
        let options = format!("'@INPUT@', '-I', '../near', '-I', '../far', '-DSTEP={step}',");
        recipe("meson").replace("'@INPUT@',", &options)
    };
    with_tool(
        "meson.build",
        script,
        &["meson", "setup", "build", "-Dcpp_std=c++20"],
        &["ninja", "-C", "build"],
        "./build/app",
    );
}

fn cmake(generator: &str, tool: &str) {
    let script = |step| {
        let start = recipe("cmake").split("crow_add_library").next().unwrap();
        indoc::formatdoc! {r#"
            {start}
            target_link_libraries(app PRIVATE dial)
            add_library(dial INTERFACE)
            target_include_directories(dial INTERFACE near "$<BUILD_INTERFACE:${{CMAKE_SOURCE_DIR}}/far>")
            target_compile_definitions(dial INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:STEP={step}>")
            target_compile_features(dial INTERFACE cxx_std_20)
        "#}
    };
    with_tool(
        "CMakeLists.txt",
        script,
        &["cmake", "-B", "build", "-G", generator],
        &[tool, "-C", "build"],
        "./build/app",
    );
}

#[test]
fn cmake_with_ninja() {
    cmake("Ninja", "ninja");
}

#[test]
fn cmake_with_make() {
    cmake("Unix Makefiles", "make");
}

#[test]
#[ignore = "slow"]
fn cargo_with_the_feature() {
    let script = r#"fn main() {
        crow_build::Build::new().file("dial.crow").include("near").include("far").std("c++20").compile("dial")
    }"#;
    let main =
        r#"include!(concat!(env!("OUT_DIR"), "/dial.rs")); fn main() { std::process::exit(dial::value()) }"#;
    if can_read_headers_of(DIAL) {
        let project =
            cargo_package("imports", &[("build.rs", script), ("src/main.rs", main), ("dial.crow", DIAL)]);
        assert!(cargo(&project, &["check"]).ran().exits(101).stderr.contains("cannot read headers"));
        project.write(
            "Cargo.toml",
            project.read("Cargo.toml").replace("\" }", "\", features = [\"headers\"] }"),
        );
        follows_every_change(&project, |step| {
            cargo(&project, &["run"]).env("CXXFLAGS", format!("-DSTEP={step}")).ran()
        });
    }
}

#[test]
fn the_example_runs_as_its_readme_says() {
    if can_read_headers_of(DIAL) && needs_tool("cmake") && needs_tool("make") {
        let (project, example) = (Project::new(&[]), format!("{REPOSITORY}/examples/cmake"));
        project
            .run("cmake", &["-S", &example, "-B", "build", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror"])
            .ok();
        project.run("cmake", &["--build", "build"]).ok();
        let shown = format!("```text\n{}```", project.run("./build/till", &[]).ok());
        assert!(fs::read_to_string(format!("{example}/README.md")).unwrap().contains(&shown), "{shown}");
    }
}
