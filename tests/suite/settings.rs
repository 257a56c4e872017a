//! Include folders, definitions, the standard and packages, through every way in.

use std::process::Command;

use crowc::driver::{CppSettings, Disk};
use indoc::{formatdoc, indoc};

use crate::build_systems::{cargo, cargo_package, recipe};
use crate::support::{Project, Run, needs_tool};

const USER: &str = indoc! {r#"
    [[extern("C++", "gauge.hpp")]] [[pkg_config("gauge")]] decl func reading() -> int
    export func value() -> int { return reading() }
"#};
const MAIN: &str = "import \"user\"\nfunc main() -> int { return user.value() }";

/// A library that only its `.pc` file can find. `reading` gives 10 more than `step`.
fn add_package(project: &Project, step: i32) {
    project.write("user.crow", USER);
    project.write("main.crow", MAIN);
    if !project.path("kit/libgauge.a").exists() {
        project.write("kit/gauge.hpp", "int base();\ninline int reading() { return base() + STEP; }");
        project.write("kit/base.cpp", "int base() { return 10; }");
        project.run("c++", &["-c", "kit/base.cpp", "-o", "kit/base.o"]).ok();
        project.run("ar", &["rcs", "kit/libgauge.a", "kit/base.o"]).ok();
    }
    let folder = project.path("kit").display().to_string().replace(' ', "\\ ");
    let text = format!("Cflags: -I{folder} -DSTEP={step}\nLibs: -L{folder} -lgauge\n");
    project.write("kit/gauge.pc", format!("Name: gauge\nDescription: A gauge\nVersion: 1\n{text}"));
}

fn follows_the_package(project: &Project, commands: impl Fn() -> Vec<Command>) {
    for step in [1, 2] {
        add_package(project, step);
        let mut commands = commands();
        commands.iter_mut().for_each(|command| _ = command.env("PKG_CONFIG_PATH", project.path("kit")));
        let mut last = commands.pop().unwrap();
        commands.iter_mut().for_each(|command| _ = command.ran().ok());
        _ = last.ran().exits(10 + step);
    }
}

#[test]
fn a_package_reaches_crowc_run() {
    if needs_tool("pkg-config") {
        let project = Project::new(&[]);
        follows_the_package(&project, || vec![project.command("crowc", &["run", "main.crow"])]);
        let said = project
            .crowc(&["check", "main.crow", "--message-format", "short"])
            .fails("user.crow:1:32: error[E0006]");
        assert_eq!(said.lines().count(), 1, "{said}");
    }
}

#[test]
fn a_package_reaches_make_meson_and_cmake() {
    let cmake = recipe("cmake").split("crow_add_library").next().unwrap();
    let tools: [(&str, &str, &[&str], &str); 3] = [
        ("Makefile", recipe("make"), &["make"], "./app"),
        ("meson.build", recipe("meson"), &["meson setup build", "ninja -C build"], "./build/app"),
        ("CMakeLists.txt", cmake, &["cmake -B build -G Ninja", "ninja -C build"], "./build/app"),
    ];
    for (file, text, steps, app) in tools {
        if needs_tool("pkg-config") && steps.iter().all(|step| needs_tool(step.split(' ').next().unwrap())) {
            let project = Project::new(&[(file, text)]);
            follows_the_package(&project, || {
                let steps = &steps[usize::from(project.path("build").exists())..];
                let words = steps.iter().chain([&app]).map(|step| Vec::from_iter(step.split(' ')));
                words.map(|words| project.command(words[0], &words[1..])).collect()
            });
        }
    }
}

#[test]
fn a_package_reaches_cargo() {
    let script = r#"fn main() { crow_build::Build::new().file("user.crow").compile("user") }"#;
    let main =
        r#"include!(concat!(env!("OUT_DIR"), "/user.rs")); fn main() { std::process::exit(user::value()) }"#;
    if needs_tool("pkg-config") {
        let project = cargo_package("packaged", &[("build.rs", script), ("src/main.rs", main)]);
        follows_the_package(&project, || vec![cargo(&project, &["run"])]);
    }
}

#[test]
fn options_reach_the_compiler() {
    let header =
        "#include <inner.hpp>\ninline int reading() { return INNER + OUTER + (__cplusplus > 201703L); }";
    let main = "[[extern(\"C++\", \"outer.hpp\")]] decl func reading() -> int\nfunc main() -> int { return reading() }";
    let project =
        Project::new(&[("main.crow", main), ("a/outer.hpp", header), ("b/inner.hpp", "#define INNER 40")]);
    let run = |more: &[&str]| project.crowc(&[&["run", "main.crow", "-Ia", "--isystem", "b"], more].concat());
    _ = run(&["-DOUTER=2"]).exits(42);
    _ = run(&["-D", "OUTER=4", "--std", "c++20"]).exits(45);
    assert!(run(&["--std", "c++14"]).exits(2).stderr.contains("the standards are c++17"));
}

#[test]
fn libclang_gets_the_folders_of_the_real_compiler_which_is_asked_once() {
    let project = Project::new(&[("own/a.h", ""), ("system/b.h", "")]);
    let script = formatdoc! {r#"
        #!/bin/sh
        echo >> '{}'
        exec c++ "$@"
    "#, project.path("runs").display()};
    project.write("counting.txt", script);
    project.run("install", &["counting.txt", "counting"]).ok();
    let settings = CppSettings {
        include_dirs: vec![project.path("own"), project.path("later")],
        system_dirs: vec![project.path("system")],
        definitions: vec!["A=1 2".into()],
        compiler: vec![project.path("counting").into(), "-std=gnu++20".into(), "-Wall".into(), "-UB".into()],
        cache_dir: Some(project.path("cache")),
        ..CppSettings::default()
    };
    let ask = || Disk::new(settings.clone()).clang_arguments(&[""; 0]).unwrap().words;
    let option = |name: &str, folder: &str| format!("{name}{}", project.path(folder).display());
    let words = ask();
    let start = [
        "-UB",
        "-DA=1 2",
        "-std=gnu++20",
        "-nostdlibinc",
        &option("-I", "own"),
        &option("-isystem", "system"),
    ];
    assert_eq!(words[1..7], start);
    let folders =
        words.iter().filter_map(|word| word.strip_prefix("-isystem").or(word.strip_prefix("-idirafter")));
    let has = |name: &str| folders.clone().any(|folder| std::path::Path::new(folder).join(name).exists());
    assert!(has("vector") && has("stdio.h") && !has("stdarg.h"), "{words:?}");
    assert_eq!((ask(), project.read("runs").len()), (words, 1));
    project.write("later/c.h", "");
    assert!(ask().contains(&option("-I", "later")));
}
