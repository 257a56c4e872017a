//! How imported headers are found, read and kept. What their uses mean is tested in `tests/golden`.

use crate::support::{Project, Ran, Run, can_read_headers_of};

const MAIN: &str =
    "import cpp \"size.hpp\"\nconst SIZE = cpp.SIZE\nfunc main() { println(\"size {}\", SIZE + 1000) }\n";

fn without_libclang(project: &Project, args: &[&str]) -> Ran {
    project.command("crowc", args).env("LIBCLANG_PATH", project.path("nowhere")).ran()
}

#[test]
fn only_a_program_that_imports_a_header_needs_libclang() {
    let project = Project::new(&[("main.crow", MAIN), ("size.hpp", ""), ("plain.crow", "func main() {}")]);
    let message = without_libclang(&project, &["check", "main.crow"]).fails("libclang-16-dev");
    assert!(message.contains("main.crow:1:12") && message.matches("error[").count() == 1, "{message}");
    without_libclang(&project, &["check", "plain.crow"]).ok();
}

#[test]
fn answers_are_kept_until_a_header_or_a_flag_changes() {
    if !can_read_headers_of(MAIN) {
        return;
    }
    let size = "#include <inner.hpp>\nconstexpr int SIZE = INNER + EXTRA;\n";
    let project =
        Project::new(&[("main.crow", MAIN), ("size.hpp", size), ("late/inner.hpp", "#define INNER 10\n")]);
    project.write("early/other.hpp", "");
    let args = |define| ["main.crow", "-o", "main.cpp", "-I", "early", "-I", "late", define];
    let gives = |define, size: &str| {
        project.crowc(&args(define)).ok();
        assert!(project.read("main.cpp").contains(size), "no {size}");
    };
    gives("-DEXTRA=1", "1011");
    without_libclang(&project, &args("-DEXTRA=1")).ok();
    gives("-DEXTRA=2", "1012");
    project.write("late/inner.hpp", "#define INNER 20\n");
    gives("-DEXTRA=2", "1022");
    project.write("early/inner.hpp", "#define INNER 30\n");
    gives("-DEXTRA=2", "1032");
}
