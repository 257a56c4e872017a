//! Nothing that crowc writes depends on how many threads it has.

use std::fs;

use crate::support::{CROWC, Project, REPOSITORY, Run};

/// Each of the benchmark's programs as a module, and all of them several times over.
fn many_modules() -> Project {
    let (project, mut imports, mut calls) = (Project::new(&[]), String::new(), String::new());
    let files =
        fs::read_dir(format!("{REPOSITORY}/benches/programs")).unwrap().map(|entry| entry.unwrap().path());
    let programs = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it == "crow")));
    for (number, path) in programs.iter().cycle().take(2 * programs.len()).enumerate() {
        let text = fs::read_to_string(path).unwrap().replace("func main()", "export func start()");
        let lines = Vec::from_iter(text.lines().filter(|line| !line.starts_with("module ")));
        project.write(&format!("m{number}.crow"), lines.join("\n"));
        imports += &format!("import \"m{number}\"\n");
        calls += &format!("  m{number}.start()\n");
    }
    project.write("main.crow", format!("{imports}func main() {{\n{calls}}}"));
    project
}

fn assert_same_on_any_threads(project: &Project, args: &[&str], status: i32) {
    let on = |threads| {
        let ran = project.command(CROWC, args).env("CROW_JOBS", threads).ran().exits(status);
        ran.stdout + &ran.stderr
    };
    let alone = on("1");
    assert!(alone.len() > 1000);
    assert!(["2", "7"].into_iter().all(|threads| on(threads) == alone), "{args:?} differs");
}

#[test]
fn generated_code_is_the_same() {
    let project = many_modules();
    for emit in ["cpp", "llvm"] {
        assert_same_on_any_threads(&project, &["main.crow", "--emit", emit], 0);
    }
}

#[test]
fn diagnostics_are_the_same_when_suggestions_are_scarce() {
    let function =
        |n| format!("func helper{n}(count: int) -> int {{\n  return helpr{n}(cont) + \"\".lenn()\n}}\n");
    let project = Project::new(&[("main.crow", &String::from_iter((0..300).map(function)))]);
    assert_same_on_any_threads(&project, &["check", "main.crow", "--message-format", "json"], 1);
}
