//! Extension modules, as Python meets them. The checks themselves are in `tests/python`.

use std::fs;
use std::path::Path;
use std::process::Command;

use walkdir::WalkDir;

use crate::support::{CROWC, Project, REPOSITORY, Run, is_available, needs_tool};

const WARNINGS: &str = "-Wall -Wextra -Werror";
const TESTS: &[&str] = &["-m", "unittest", "test_values", "test_threads", "test_callbacks"];

fn python_can(what: &str, code: &str) -> bool {
    let output = Command::new("python3").args(["-c", code]).output();
    is_available(what, output.is_ok_and(|output| output.status.success()))
}

fn needs_python() -> bool {
    let code = "import sys, sysconfig; assert sys.version_info >= (3, 11); open(sysconfig.get_path('include') + '/Python.h')";
    python_can("Python 3.11 with its headers", code)
}

fn needs_package(name: &str) -> bool {
    python_can(name, &format!("import {name}"))
}

fn copy_of(folder: &str) -> Project {
    let (project, folder) = (Project::new(&[]), Path::new(REPOSITORY).join(folder));
    for file in
        WalkDir::new(&folder).into_iter().map(|entry| entry.unwrap().into_path()).filter(|it| it.is_file())
    {
        project.write(file.strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    project
}

fn kit(compiler: &str, flags: &str) -> Project {
    let project = copy_of("tests/python");
    let mut build = project.command(CROWC, &["build", "kit.crow", "--python"]);
    assert_eq!(build.env("CXX", compiler).env("CXXFLAGS", flags).ran().exits(0).stderr, "");
    project
}

#[test]
fn a_module_works_leaks_nothing_and_has_a_strict_stub() {
    if !needs_python() {
        return;
    }
    let project = kit("c++", &format!("{WARNINGS} -O1"));
    project.run("python3", &[&["-X", "dev"], TESTS].concat()).ok();
    project.run("python3", &["leaks.py"]).ok();
    if needs_package("numpy") {
        project.run("python3", &["-m", "unittest", "test_numpy"]).ok();
        if needs_package("mypy") {
            project.run("python3", &["-m", "mypy", "--strict", "."]).ok();
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_module_is_clean_under_sanitizers() {
    if !needs_python() {
        return;
    }
    for (sanitizers, runtime) in [("address,undefined", "libasan.so"), ("thread", "libtsan.so")] {
        let project = kit("g++", &format!("-fsanitize={sanitizers} -fno-sanitize-recover=all"));
        // Python is not C++, and the sanitizer must find the function that throws when it starts.
        let preloaded = [runtime, "libstdc++.so"]
            .map(|name| project.run("g++", &[&format!("-print-file-name={name}")]).ok());
        let interpreter = project.run("python3", &["-c", "import sys; print(sys.executable)"]).ok();
        let mut python = project.command(interpreter.trim(), TESTS);
        python.env("LD_PRELOAD", preloaded.concat().replace('\n', " ")).env("PYTHONMALLOC", "malloc");
        python.env("ASAN_OPTIONS", "detect_leaks=0").ran().ok();
    }
}

#[test]
fn clang_builds_a_module_without_warnings() {
    if needs_python() && needs_tool("clang++") {
        kit("clang++", WARNINGS).run("python3", TESTS).ok();
    }
}

#[test]
fn the_output_names_the_module() {
    if !needs_python() {
        return;
    }
    let source = "export func one() -> int { return 1 }\nfunc main() {}";
    let project = Project::new(&[("my-kit.crow", source), ("package/__init__.py", "")]);
    assert!(
        project
            .crowc(&["build", "my-kit.crow", "--python"])
            .exits(2)
            .stderr
            .contains("cannot import `my-kit`")
    );
    project.crowc(&["build", "my-kit.crow", "--python", "-o", "package/_core.abi3.so"]).ok();
    let code = "from package._core import *; print(one(), CrowError)";
    assert_eq!(project.run("python3", &["-c", code]).ok(), "1 <class 'package._core.CrowError'>\n");
    assert!(project.read("package/_core.pyi").contains("def one() -> int"));
    let mut elsewhere = project.command(CROWC, &["build", "my-kit.crow", "--python", "-o", "kit.so"]);
    elsewhere.env("PYTHON", "./no-python").ran().fails("set PYTHON");
}

#[test]
#[ignore = "slow"]
fn pip_installs_the_example() {
    if !(needs_python() && needs_tool("cmake") && needs_package("scikit_build_core") && needs_package("pip"))
    {
        return;
    }
    let project = copy_of("examples/python");
    project
        .run(
            "python3",
            &["-m", "pip", "install", "--no-build-isolation", "--no-index", "--target", "site", "."],
        )
        .ok();
    let mut demo = project.command("python3", &["demo.py"]);
    let printed = demo.env("PYTHONPATH", "site").ran().ok();
    assert!(project.read("README.md").contains(&format!("$ python demo.py\n{printed}```")), "{printed}");
    assert!(project.read("site/signals/_native.pyi").contains("def summarise("));
    assert!(project.read("site/signals-1.0.dist-info/WHEEL").contains("cp311-abi3"));
}
