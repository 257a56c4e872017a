//! Building for other systems. `.ci/targets` also runs the golden programs and the library's tests on each.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use indoc::indoc;

use crate::support::{CROWC, HELLO, Project, REPOSITORY, Ran, Run, needs_tool};

const I686: &str = "i686-unknown-linux-gnu";
const QEMU_I386: &str = "qemu-i386 -L /usr/i686-linux-gnu";
const WINDOWS: &str = "x86_64-pc-windows-gnu";

const LIBRARY: &str = indoc! {r#"
    export struct Row { flag: bool, weight: f64, tags: [str], count: isize }
    export enum Tree { Leaf, Node(Tree, i64) }
    export func grow(row: Row) -> Row = Row{flag: true, weight: row.weight * 2.0, tags: row.tags + ["b"], count: 7}
    export func wrap(tree: Tree) -> Tree = .Node(tree, 1 << 40)
    export func nth(xs: [int], at: i64) -> int = xs[at]
    export func (Row) weighs(weight: f64) -> bool = self.weight == weight
"#};

const HOST: &str = indoc! {r#"
    #include <cstdio>
    #include "rows.hpp"
    int main() {
      const rows::Row row = rows::grow({false, 1.25, {"a"}, 0});
      const bool is_deep = rows::wrap(rows::wrap(rows::Tree::Leaf{})).is<rows::Tree::Node>();
      std::printf("%g %s %td %d\n", row.weight, row.tags[1].c_str(), row.count, is_deep);
      std::fflush(stdout);
    #ifdef __cpp_exceptions
      try {
        rows::nth({1}, 1LL << 32);
      } catch (const crow::Panic& panic) {
        std::puts(panic.message().c_str());
      }
    #else
      rows::nth({1}, 1LL << 32);
    #endif
    }
"#};

const OUT_OF_BOUNDS: &str = "index out of bounds: the index is 4294967296 but the length is 1";

fn run_on(project: &Project, target: &str, runner: &str, args: &[&str], input: &str) -> Ran {
    let mut command =
        project.command(CROWC, &[&["run", "main.crow", "--target", target, "--"], args].concat());
    command.env("CROW_RUNNER", runner).env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8").ran_with_input(input)
}

#[test]
fn the_target_decides_the_width_of_isize() {
    let project =
        Project::new(&[("main.crow", "export const LARGE: isize = 1 << 40"), ("hello.crow", HELLO)]);
    project.crowc(&["check", "main.crow", "--target", WINDOWS]).ok();
    project.crowc(&["check", "main.crow", "--target", "wasm32-wasip1"]).fails("isize");
    let translate = |target| project.crowc(&["hello.crow", "--target", target]).ok();
    assert_eq!(translate(WINDOWS), translate("aarch64-apple-darwin"));

    project.write("narrow.cpp", translate(I686));
    project.run("c++", &["-std=c++17", "-fsyntax-only", "narrow.cpp"]).fails("translated for another target");
}

#[test]
fn a_target_that_cannot_work_is_refused() {
    let project = Project::new(&[("main.crow", HELLO)]);
    for (target, reason) in [("windows", "looks like"), ("s390x-unknown-linux-gnu", "little-endian")] {
        assert!(project.crowc(&["main.crow", "--target", target]).exits(2).stderr.contains(reason));
    }
    project
        .crowc(&["build", "main.crow", "--backend", "llvm", "--target", I686])
        .fails("only for this system");
    for target in ["riscv64-linux-gnu", "x86_64-w64-mingw32", "wasm32-wasi"] {
        let mut build = project.command(CROWC, &["build", "main.crow", "--target", target]);
        build.env("CXX", "g++").ran().fails("the C++ compiler g++ builds for");
    }
}

#[test]
fn the_response_files_have_the_flags_of_the_target() {
    let project = Project::new(&[("main.crow", HELLO)]);
    let options = |option, target| {
        project.crowc(&["main.crow", "-o", "main.cpp", option, "-", "--target", target]).ok()
    };
    assert!(options("--compile-options", "i686-linux-gnu").contains("-msse2\n-mfpmath=sse\n"));
    assert!(options("--link-options", WINDOWS).contains("--stack"));
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn a_program_for_another_system_is_not_given_to_a_shell() {
    if !["clang++", "wasm-ld"].into_iter().all(needs_tool) {
        return;
    }
    let project = Project::new(&[("main.crow", "func main() {}\n[[test]] func passes() {}")]);
    for command in ["run", "test"] {
        project.crowc(&[command, "main.crow", "--target", "wasm32-wasi"]).fails("set CROW_RUNNER");
    }
}

#[test]
fn a_library_without_exceptions_aborts_on_a_panic_and_no_warning_is_given() {
    let project = Project::new(&[("rows.crow", LIBRARY), ("host.cpp", HOST)]);
    project.crowc(&["rows.crow", "-o", "rows.cpp", "--header", "rows.hpp"]).ok();
    for compiler in ["g++", "clang++"].into_iter().filter(|compiler| needs_tool(compiler)) {
        let mut flags = vec!["-std=c++17", "-fno-exceptions", "-Wall", "-Wextra", "-Wshadow", "-Werror"];
        flags.extend((compiler == "g++").then_some("-Wuseless-cast"));
        project.run(compiler, &[&flags[..], &["rows.cpp", "host.cpp", "-o", "host"]].concat()).ok();
        let ran = project.run("./host", &[]);
        assert_eq!((ran.status, &*ran.stdout), (None, "2.5 b 7 1\n"));
        assert!(
            ran.stderr.starts_with(&format!("panic: {OUT_OF_BOUNDS}\n  at rows.crow:5")),
            "{}",
            ran.stderr
        );
    }
}

#[test]
fn cmake_follows_a_32_bit_toolchain() {
    if !["cmake", "i686-linux-gnu-g++", "qemu-i386"].into_iter().all(needs_tool) {
        return;
    }
    let lists = indoc! {"
        cmake_minimum_required(VERSION 3.20)
        project(narrow CXX)
        include(Crow.cmake)
        crow_add_library(rows rows.crow)
        add_executable(host host.cpp)
        target_link_libraries(host PRIVATE rows -static)
    "};
    let project = Project::new(&[("rows.crow", LIBRARY), ("host.cpp", HOST), ("CMakeLists.txt", lists)]);
    project.write("Crow.cmake", project.crowc(&["cmake-module"]).ok());
    project
        .run("cmake", &["-B", "out", "-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_CXX_COMPILER=i686-linux-gnu-g++"])
        .ok();
    project.run("cmake", &["--build", "out"]).ok();
    assert_eq!(project.run("qemu-i386", &["out/host"]).ok(), format!("2.5 b 7 1\n{OUT_OF_BOUNDS}\n"));
}

#[test]
fn cmake_gives_a_wasi_program_its_stack() {
    if !["cmake", "clang++", "wasm-ld", "node"].into_iter().all(needs_tool) {
        return;
    }
    let lists = "cmake_minimum_required(VERSION 3.20)\nproject(deep CXX)\ninclude(Crow.cmake)\ncrow_add_executable(app main.crow)";
    let source =
        "func main() { var big: [int; 200_000]; loop i in 0..200_000 { big[i] = i }; print(\"{}\", big[7]) }";
    let project = Project::new(&[("main.crow", source), ("CMakeLists.txt", lists)]);
    project.write("Crow.cmake", project.crowc(&["cmake-module"]).ok());
    let toolchain = [
        "-DCMAKE_SYSTEM_NAME=Generic",
        "-DCMAKE_CXX_COMPILER=clang++",
        "-DCMAKE_CXX_FLAGS=--target=wasm32-wasi -fno-exceptions",
    ];
    project.run("cmake", &[&["-B", "out"], &toolchain[..]].concat()).ok();
    project.run("cmake", &["--build", "out"]).ok();
    assert_eq!(project.run("node", &[&format!("{REPOSITORY}/tests/targets/wasi.mjs"), "out/app"]).ok(), "7");
}

#[test]
fn wide_numbers_are_not_cut_where_isize_is_narrow() {
    if !["i686-linux-gnu-g++", "qemu-i386"].into_iter().all(needs_tool) {
        return;
    }
    let source = indoc! {r#"
        import "std/os"
        struct Mixed { flag: bool, wide: i64, names: [str] }
        func main() {
          var (rows, far) = ([[1, 2], [3, 4]], (1 << 32) as i64 + os.args().len())
          match os.args()[0] {
            case "sizes" { println("{} {} {}", isize.MAX, usize.MAX, size_of[Mixed]()) }
            case "index" { loop i in 0..2 { rows[far][i] = i } }
            case "slice" { println("{}", rows[-far + 2..]) }
            case "repeat" { println("{}", [0; far]) }
            case _ { println("{}", isize.MAX + os.args().len()) }
          }
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    let run = |what| run_on(&project, I686, QEMU_I386, &[what], "");
    assert_eq!(run("sizes").ok(), "2147483647 4294967295 24\n");
    for (what, message) in [
        ("index", "the index is 4294967297"),
        ("slice", "the range is -4294967295..2"),
        ("repeat", "4294967297 does not fit"),
        ("sum", "integer overflow"),
    ] {
        let stderr = run(what).exits(101).stderr;
        assert!(stderr.contains(message), "{stderr}");
    }
}

#[test]
fn a_windows_program_stands_alone_and_keeps_its_bytes() {
    if !["x86_64-w64-mingw32-g++", "wine"].into_iter().all(needs_tool) {
        return;
    }
    let source = indoc! {r#"
        import ("std/fs"; "std/io"; "std/os"; "std/path"; "std/process")
        func main() -> Result[void, str] {
          let (args, input) = (os.args(), io.read_all())
          loop args[0] == "endless" { println("{}", os.env("GREETING")) }
          if args[0] != "naïve 😀" {
            print("{}{input}", args.join("|"))
            exit(3)
          }
          fs.make_dirs("día\\noche")?
          loop text in ["old", input] { io.write_file(path.join("día\\noche", args[0]), text)? }
          let file = fs.walk("día")?[0]
          println("{file} {} {}", io.read_file(file)? == input, path.parent("C:\\a"))
          {
            var reader = fs.open(file)?
            loop text in ["new", "newer"] { io.write_file(file, text)? }
            assert(reader.read(99)? == input && io.read_file(file)? == "newer")
          }
          let (words, long) = (["a b", "", "\"q\\\" é", "c:\\d e\\", "&%PATH%"], input.repeat(100_000))
          let child = process.run("./main.exe", words, long)?
          println("{} {}", child.status, child.stdout == words.join("|") + long)
          print("{input}")
          // There is no drive Q, so a refusal that fails does no harm.
          let roots = ["Q:", "Q:\\", "q:/", "\\\\?\\Q:\\", "\\??\\Q:\\", "\\\\.\\Q:"]
          loop root in roots + ["Q:.", "Q:\\ ", "Q:\\. .", "Q:\\::$INDEX_ALLOCATION"] {
            assert(fs.remove_tree(root) == .Err(format("cannot remove {root}: it must end in a name")), "{root}")
          }
          loop root in roots + ["\\\\srv\\share\\", "//srv/share/", "\\\\?\\UNC\\srv\\share\\"] {
            let inside = path.join(root, "a")
            assert((path.name(root), path.parent(root), path.name(inside)) == ("", "", "a"), "{root}")
            assert(path.join(path.parent(inside), "a") == inside, "{root}")
          }
          return fs.remove_tree("día")
        }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["build", "main.crow", "--target", WINDOWS]).ok();
    let headers = project.run("x86_64-w64-mingw32-objdump", &["-p", "main.exe"]).ok();
    let libraries = Vec::from_iter(headers.lines().filter_map(|line| line.trim().strip_prefix("DLL Name: ")));
    assert_eq!(libraries, ["KERNEL32.dll", "msvcrt.dll"]);
    let input = "a\r\nb\n\x1ac";
    let output = run_on(&project, WINDOWS, "wine", &["naïve 😀"], input).ok();
    assert_eq!(output, format!("día/noche/naïve 😀 true C:\\\n3 true\n{input}"));
    assert!(!project.path("día").exists());

    let mut endless = project.command("wine", &["main.exe", "endless"]);
    endless.env("GREETING", "é").env("WINEDEBUG", "-all").env("LC_ALL", "C.UTF-8");
    let mut child = endless.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!((&*first, child.wait().unwrap().code()), ("Some(\"é\")", Some(141)));
}

#[test]
fn under_wasi_rounds_run_in_turn_and_no_process_starts() {
    if !["clang++", "wasm-ld", "node"].into_iter().all(needs_tool) {
        return;
    }
    let source = indoc! {r#"
        import ("std/parallel"; "std/process")
        func main() { println("{} {}", parallel.generate(3, func(i) = i * i), process.run("true", [], "")) }
    "#};
    let project = Project::new(&[("main.crow", source)]);
    let runner = format!("node --no-warnings '{REPOSITORY}/tests/targets/wasi.mjs'");
    let output = run_on(&project, "wasm32-wasip1", &runner, &[], "").ok();
    assert_eq!(output, "[0, 1, 4] Err(\"cannot run true: Not supported\")\n");
}
