//! Calls from Crow into C and C++, and the limits of the machine that Crow shares with them.

use crate::interop::{STRICT, compilers, project_with};
use crate::llvm::needs_clang;
use crate::support::Project;

/// The options of `crowc build` for each back end that can be used.
fn back_ends() -> impl Iterator<Item = &'static [&'static str]> {
    [&[][..]].into_iter().chain(needs_clang().then_some(&["--backend", "llvm"][..]))
}

fn values_cross_unchanged_or_panic(project: &Project) {
    let printed = [
        ("wide -5", "-5"),
        ("natural 7", "7"),
        ("byte 200", "200"),
        ("truth 1", "1"),
        ("real 4", "4.0"),
        ("code 200", "200"),
        ("pair 9", "9"),
        ("doubled 2", "2.5"),
        ("generic 300", "1"),
        ("macro 2", "3"),
        ("built 300", "300 300 300 300"),
        ("forwarded 300", "300 44 601 301"),
        ("structs 2", "Span{from: 2, to: 4.5} 6.5"),
        ("text 0", "1 1 22"),
        ("enum 1", "One"),
        ("bases 0", "111 222 1 4"),
        ("leave 0", ""),
    ];
    let run = |args: &str| project.run("./main", &args.split(' ').collect::<Vec<_>>());
    for (args, output) in printed {
        assert_eq!(run(args).ok(), format!("before {output}"), "{args}");
    }
    let panics = [
        ("wide 5000000000", "5000000000 does not fit in i32\n  at header.crow:12:"),
        ("natural -1", "-1 does not fit in u32"),
        ("natural 3000000000", "3000000000 does not fit in i32"),
        ("byte 300", "300 does not fit in u8"),
        ("truth 2", "a bool must be 0 or 1"),
        ("real 16777217", "the float cannot hold this integer"),
        ("pair 256", "256 does not fit in u8"),
        ("doubled 256", "256 does not fit in u8"),
        ("macro 255", "256 does not fit in u8"),
        ("built 70000", "70000 does not fit in i16"),
        ("optional 70000", "70000 does not fit in i16"),
        ("constructed 70000", "70000 does not fit in i16"),
        ("forwarded 70000", "70000 does not fit in i16"),
        ("enum 300", "300 does not fit in u8"),
        ("risky 0", "panic: disk on fire\n  at header.crow:34:"),
        ("odd 0", "panic: a C++ exception"),
    ];
    for (args, message) in panics {
        let ran = run(args).exits(101);
        assert!(ran.stdout == "before " && ran.stderr.contains(message), "{args}: {}", ran.stderr);
    }
}

#[test]
fn a_value_crosses_to_a_cpp_header_and_back_unchanged_or_panics() {
    let project = project_with(&["header.crow", "header.hpp"]);
    project.crowc(&["header.crow", "-o", "main.cpp"]).ok();
    for (compiler, level) in compilers().zip(["-O2", "-O0"]) {
        project.run(compiler, &[&STRICT[..], &["-std=c++17", level, "main.cpp", "-o", "main"]].concat()).ok();
        values_cross_unchanged_or_panic(&project);
    }
    if needs_clang() {
        project.crowc(&["build", "header.crow", "--backend", "llvm", "-o", "main"]).ok();
        values_cross_unchanged_or_panic(&project);
    }
}

#[test]
fn a_declaration_that_cannot_match_its_header_fails_at_its_line() {
    let wrong = [
        ("real(x: f64) -> f64", "real(1.0)"),
        ("byte(x: f32) -> int", "byte(1.0)"),
        ("doubled(x: f64, n: u8) -> int", "doubled(1.0, 1)"),
        ("code(n: int) -> cstr", "code(1)"),
        ("truth(text: str) -> int", "truth(\"\")"),
        ("circle() -> *int", "circle()"),
        ("square() -> i64", "square()"),
        ("apply(f: func(i64, str) -> int) -> int", "apply(other)"),
        ("id_of(widget: *Widget) -> int", "id_of(as_sized())"),
    ];
    let lines =
        wrong.map(|(head, call)| format!("decl func {head}\nfunc use_{}() {{ _ = {call} }}\n", &head[..4]));
    let attribute = "[[extern(\"C++\", \"header.hpp\")]] ";
    let source = format!(
        "{attribute}{}{attribute}decl func as_sized() -> *Widget\n[[extern(\"C\")]] decl struct Widget\n\
        func other(n: i64, text: str) -> int {{ return 0 }}\nfunc main() {{}}",
        lines.join(attribute)
    );
    let project = project_with(&["header.hpp"]);
    project.write("main.crow", source);
    let errors = project.crowc(&["build", "main.crow", "-o", "main"]).fails("main.crow:1:");
    for (index, (head, _)) in wrong.iter().enumerate() {
        assert!(errors.contains(&format!("main.crow:{}:", 2 * index + 1)), "{head}: {errors}");
    }
}

#[test]
fn each_module_gets_the_header_beside_it() {
    let main = "import (\"audio/sound\"; \"video/picture\"; \"text/page\")\n\
        func main() { print(\"{} {} {}\", sound.rate(), picture.rate(), page.rate()) }";
    let project = Project::new(&[("main.crow", main)]);
    let modules = [("audio/sound", "audio"), ("video/picture", "video"), ("text/page", "shared")];
    for (index, (module, folder)) in modules.into_iter().enumerate() {
        project.write(
            &format!("{folder}/glue.hpp"),
            format!("#ifndef GLUE\n#define GLUE\ninline int rate{index}() {{ return {index}; }}\n#endif\n"),
        );
        let source = format!(
            "[[extern(\"C++\", \"glue.hpp\")]] decl func rate{index}() -> int\n\
            export func rate() -> int {{ return rate{index}() }}"
        );
        project.write(&format!("{module}.crow"), source);
    }
    for options in back_ends() {
        assert_eq!(project.crowc(&[&["run", "main.crow", "-I", "shared"], options].concat()).ok(), "0 1 2");
    }
    project.write("out/empty", "");
    project.crowc(&["main.crow", "-I", "shared", "-o", "out/main.cpp"]).ok();
    assert!(project.read("out/main.cpp").contains("#include \"../video/glue.hpp\""));
    project.run("c++", &["-std=c++17", "out/main.cpp", "-o", "main"]).ok();
    assert_eq!(project.run("./main", &[]).ok(), "0 1 2");
}

#[test]
fn a_large_frame_stops_at_the_guard_however_it_is_compiled() {
    let project = project_with(&["frames.crow", "frames.cpp"]);
    project.crowc(&["frames.crow", "-o", "library.cpp", "--header", "frames.hpp"]).ok();
    project.run("c++", &[&STRICT[..], &["-std=c++17", "-c", "frames.cpp"]].concat()).ok();
    for (compiler, level) in compilers().flat_map(|compiler| [(compiler, "-O0"), (compiler, "-O2")]) {
        let flags =
            ["-std=c++17", "-fno-stack-clash-protection", level, "library.cpp", "frames.o", "-o", "host"];
        project.run(compiler, &[&STRICT[..], &flags].concat()).ok();
        assert_eq!(project.run("./host", &["12"]).ok(), "3 1 1 8 1 ", "{compiler} {level}");
        let ran = project.run("./host", &["1"]);
        assert_eq!(ran.status, Some(0), "{compiler} {level}");
        assert!(ran.stdout.contains("-1"), "{compiler} {level}");
    }
}

#[test]
fn a_function_is_probed_if_what_may_be_inlined_into_it_is_large() {
    let is_probed = |calls: usize| {
        let source = format!(
            "func part(n: int) -> int {{ var cells: [u8; 1000];  cells[n] = 1;  return cells[0] }}
            func main() {{ {} }}",
            "_ = part(1)\n".repeat(calls)
        );
        Project::new(&[("main.crow", &source)]).crowc(&["main.crow"]).ok().contains("in_probed_frame")
    };
    assert!(!is_probed(1) && is_probed(5));
}

#[test]
fn globals_may_be_larger_than_an_executable_can_hold() {
    let source = r#"
        enum Mode { Off, On }
        struct Disk { label: [int; 2], mode: Mode, bytes: [u8; 1_000_000_000] }
        var first: [u8; 1_000_000_000]
        var second: [str; 40_000_000]
        var third = Disk{label: [3, 4], mode: .On}
        const FOURTH = Disk{label: [5, 6]}
        let fifth = FOURTH.label[1] + third.label[0]
        func main() {
          first[999_999_999] = 1
          second[39_999_999] += "two"
          third.bytes[999_999_999] = 7
          print("{} {} {} ", first[999_999_999], second[39_999_999], third.bytes[999_999_999])
          print("{} {} {} {fifth}", third.label, third.mode, FOURTH.bytes[first[999_999_999]])
        }"#;
    let project = Project::new(&[("main.crow", source)]);
    for options in back_ends() {
        assert_eq!(project.crowc(&[&["run", "main.crow"], options].concat()).ok(), "1 two 7 [3, 4] On 0 9");
    }
}

#[test]
fn what_c_cannot_take_or_crow_cannot_hold_panics() {
    let source = r#"
        import "std/os"
        enum Colour { Red, Green }
        struct Pixel { colour: Colour }
        func fetched() -> Pixel { var pixel = Pixel{};  store_in(&pixel);  return pixel }
        [[extern("C")]] {
          decl func strlen(text: str) -> usize
          decl func atoi(text: cstr) -> int
          decl func printf(format: str, ...) -> int
          decl func seven() -> Colour
          decl func store(colour: *Colour)
          [[name("store")]] decl func store_in(pixel: *Pixel)
          decl func visit(f: func(Colour) -> str) -> int
          decl func thrower()
          decl var current: Colour
        }
        func name(colour: Colour) -> str { return "" }
        [[extern("C")]] func cut() -> str { return "a\0" + "b" }
        [[extern("C")]] decl func call_cut()
        func main() {
          let text = os.args()[0] + "\0"
          var colour = Colour.Red
          print("before")
          match os.args()[0] {
            case "str" { _ = strlen(text) }
            case "literal" { _ = strlen("a\0b") }
            case "cstr" { _ = atoi(text) }
            case "variadic" { _ = printf("%s", text) }
            case "extra" { _ = printf("%s", "a\0b") }
            case "value" { let f = strlen;  _ = f(text) }
            case "returned" { call_cut() }
            case "result" { colour = seven() }
            case "stored" { store(&colour) }
            case "passed" { store(&colour);  _ = name(colour);  return }
            case "copied" { let pixel = fetched();  match pixel.colour { case .Red {} case .Green {} } }
            case "lent" { var pixel = fetched();  match &pixel.colour { case .Red {} case .Green {} } }
            case "equal" { print("{}", fetched() == Pixel{}) }
            case "ordered" { print("{}", [fetched()] < [Pixel{}]) }
            case "field" { let pixel = fetched();  print("{}", pixel.colour == .Red) }
            case "nested" { match fetched() { case Pixel{colour: .Red} {} case Pixel{colour: .Green} { print("!") } } }
            case "tested" { if case .Some(Pixel{colour: .Red}) = Option.Some(fetched()) { print("!") } }
            case "shown" { _ = format("{}", fetched()) }
            case "element" {
              var all = [Colour.Red]
              store(all.ptr())
              loop one in all { match one { case .Red {} case _ {} } }
            }
            case "callback" { _ = visit(name) }
            case "global" { colour = current }
            case _ { thrower() }
          }
          match colour { case .Red {} case .Green {} }
        }"#;
    let other = r#"
        #include <stdexcept>
        extern "C" {
        int current = 7;
        const char* cut();
        int seven() { return 7; }
        void store(int* colour) { *colour = 7; }
        int visit(const char* (*f)(int)) { return *f(7); }
        void call_cut() { cut(); }
        void thrower() { throw std::runtime_error("disk on fire"); }
        }"#;
    let panics = [
        ("a NUL", "str literal cstr variadic extra value returned"),
        (
            "7 is no variant of Colour\n  at main.crow:",
            "result stored passed copied lent shown equal ordered field nested tested element callback global",
        ),
        ("disk on fire", "exception"),
    ];
    let project = Project::new(&[("main.crow", source), ("other.cpp", other)]);
    for options in back_ends() {
        project
            .crowc(&[&["build", "main.crow", "other.cpp", "--release", "-o", "main"], options].concat())
            .ok();
        for (message, way) in
            panics.iter().flat_map(|(message, ways)| ways.split(' ').map(move |way| (message, way)))
        {
            let ran = project.run("./main", &[way]);
            assert!(ran.status == Some(101) && ran.stderr.contains(message), "{way}: {}", ran.stderr);
            assert_eq!(ran.stdout, "before");
        }
    }
}

#[test]
fn structs_cross_to_c_by_value() {
    let project = project_with(&["structs.crow", "structs.c", "structs.out"]);
    for options in back_ends() {
        for mode in [&[][..], &["--release"]] {
            let args = [&["run", "structs.crow", "structs.c"], options, mode].concat();
            assert_eq!(project.crowc(&args).ok(), project.read("structs.out"), "{args:?}");
        }
    }
}

#[test]
fn a_header_that_is_found_reaches_the_depfile() {
    let main = "[[extern(\"C++\", \"a.hpp\")]] decl func a()\n[[extern(\"C++\", \"b.hpp\")]] decl func b()\nfunc main() { a();  b() }";
    let project = Project::new(&[("src/main.crow", main), ("src/a.hpp", ""), ("more/b.hpp", "")]);
    project.crowc(&["src/main.crow", "-Imore", "-o", "main.cpp", "--depfile", "main.d"]).ok();
    let rule = project.read("main.d");
    assert!(
        ["  src/a.hpp", "  more/b.hpp", "wildcard src/b.hpp"].iter().all(|part| rule.contains(part)),
        "{rule}"
    );
}
