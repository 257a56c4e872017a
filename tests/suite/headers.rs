//! How imported headers are found, read and kept. What their uses mean is tested in `tests/golden`.

use indoc::indoc;

use crate::support::{Project, Ran, Run, can_read_headers_of, needs_libclang, needs_tool};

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

#[test]
fn lists_go_as_spans_and_a_destructor_that_throws_blames_where_its_object_was_made() {
    if !needs_libclang() {
        return;
    }
    let header = indoc! {"
        #include <span>
        inline std::span<const long> rest(std::span<const long> all) { return all.subspan(1); }
        inline void fill(std::span<int> all) { for (int& one : all) one = 7; }
        struct Sulky { ~Sulky() noexcept(false) { throw 1; } };
    "};
    let main = indoc! {r#"
        import cpp "spans.hpp"
        func main() {
          var list = [1, 2]
          let copy = list
          cpp.fill(copy)
          cpp.fill(&list)
          let _sulky = cpp.Sulky()
          assert(list == [7, 7] && copy == [1, 2] && cpp.rest([3, 4])[0] == 4 && cpp.rest(copy)[0] == 2)
        }
    "#};
    let project = Project::new(&[("main.crow", main), ("spans.hpp", header)]);
    let panic = project.crowc(&["run", "--std", "c++20", "main.crow"]).exits(101).stderr;
    assert!(panic.contains("C++ exception: unknown\n  at main.crow:7:16"), "{panic}");
}

#[test]
fn headers_are_read_for_webassembly() {
    if !needs_libclang() || !["clang++", "wasm-ld"].into_iter().all(needs_tool) {
        return;
    }
    let source = "import c \"<stdint.h>\"\nfunc main() { println(\"{}\", c.SIZE_MAX - 5) }";
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["main.crow", "--target", "wasm32-wasip1", "-o", "main.cpp"]).ok();
    assert!(project.read("main.cpp").contains("4294967290"));
}
