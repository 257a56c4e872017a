//! Calls from C++ and Rust into Crow libraries.

use std::fs;

use crate::build_systems::{cargo, cargo_package};
use crate::support::{Project, REPOSITORY, Run, can_read_headers_of, needs_tool};

pub const STRICT: [&str; 4] = ["-Wall", "-Wextra", "-Werror", "-pthread"];

fn read(path: &str) -> String {
    fs::read_to_string(format!("{REPOSITORY}/{path}")).unwrap()
}

/// A project with these files of `tests/interop`.
pub fn project_with(files: &[&str]) -> Project {
    let project = Project::new(&[]);
    files.iter().for_each(|file| project.write(file, read(&format!("tests/interop/{file}"))));
    project
}

pub fn compilers() -> impl Iterator<Item = &'static str> {
    ["g++", "clang++"].into_iter().filter(|compiler| needs_tool(compiler))
}

/// Both libraries of `tests/interop`, translated, beside their callers.
fn libraries() -> Project {
    let project = project_with(&["kinds.crow", "time.crow", "check.hpp", "caller.cpp", "caller.rs"]);
    for name in ["kinds", "time"] {
        let [source, body, header, rust] = ["crow", "cpp", "hpp", "rs"].map(|end| format!("{name}.{end}"));
        let ran = project.crowc(&[&source, "-o", &body, "--header", &header, "--rust", &rust]).exits(0);
        assert_eq!(ran.stderr, "");
    }
    project
}

fn call_from_cpp(compiler: &str, flags: &[&str]) {
    let project = libraries();
    project
        .run(compiler, &[flags, &STRICT, &["caller.cpp", "kinds.cpp", "time.cpp", "-o", "caller"]].concat())
        .ok();
    assert_eq!(project.run("./caller", &[]).ok(), "done\n");
}

#[test]
fn every_type_crosses_from_cpp_without_a_leak() {
    call_from_cpp("c++", &["-std=c++17", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]);
}

#[test]
fn calls_from_several_threads_do_not_race() {
    if needs_tool("clang++") {
        call_from_cpp("clang++", &["-std=c++20", "-fsanitize=thread"]);
    }
}

#[test]
fn every_type_crosses_from_rust() {
    let project = libraries();
    project.run("c++", &["-std=c++17", "-fPIC", "-c", "kinds.cpp", "time.cpp"]).ok();
    let link = ["-Clink-arg=kinds.o", "-Clink-arg=time.o", "-Clink-arg=-lstdc++", "-Clink-arg=-lc"];
    project.run("rustc", &[&["--edition=2024", "-Dwarnings", "caller.rs"][..], &link].concat()).ok();
    assert_eq!(project.run("./caller", &[]).ok(), "done\n");
}

/// A library of `tests/interop`, translated, beside its caller.
pub fn library(source: &str, caller: &str) -> Project {
    let project = project_with(&[source, caller, "check.hpp"]);
    let outputs = ["-o", "library.cpp", "--header", "library.hpp", "--rust", "library.rs"];
    assert_eq!(project.crowc(&[&[source][..], &outputs].concat()).exits(0).stderr, "");
    project
}

pub fn run_cpp_host(project: &Project, caller: &str, compiler: &str, flags: &[&str]) {
    project.run(compiler, &[flags, &STRICT, &[caller, "library.cpp", "-o", "host"]].concat()).ok();
    assert_eq!(project.command("./host", &[]).env("CROW_JOBS", "4").ran().ok(), "done\n", "{compiler}");
}

/// A `sanitizer` instruments both languages.
pub fn run_rust_host(project: &Project, caller: &str, sanitizer: Option<&str>) {
    let (mut cpp, mut rust) = (
        project.command("c++", &["-std=c++17", "-fPIC", "-c", "library.cpp"]),
        project.command("rustc", &[]),
    );
    if let Some(sanitizer) = sanitizer {
        cpp.arg(format!("-fsanitize={sanitizer}"));
        // The stable compiler ships the sanitizers, but keeps their option for itself.
        rust.env("RUSTC_BOOTSTRAP", "1")
            .args([&format!("-Zsanitizer={sanitizer}"), "-Cunsafe-allow-abi-mismatch=sanitizer"]);
    }
    cpp.ran().ok();
    let link = ["-Clink-arg=library.o", "-Clink-arg=-lstdc++", "-Clink-arg=-lc", "-Clink-arg=-lgcc_s"];
    rust.args(["--edition=2024", "-Dwarnings", caller, "-o", "host"]).args(link).ran().ok();
    // Rust's own library is not instrumented, so the fences in it are not seen.
    project
        .write("suppressions", "race:std::thread::lifecycle::Packet\nrace:std::thread::scoped::ScopeData\n");
    let mut host = project.command("./host", &[]);
    assert_eq!(host.env("TSAN_OPTIONS", "suppressions=suppressions").ran().ok(), "done\n", "{sanitizer:?}");
}

/// Each piece of safe Rust is refused with that code, in a function that has these parameters.
pub fn refuse_in_rust(project: &Project, params: &str, misuses: &[(&str, &str)]) {
    for (code, misuse) in misuses {
        project
            .write("misuse.rs", format!("include!(\"library.rs\");\npub fn misuse({params}) {{ {misuse} }}"));
        let flags = ["--edition=2024", "--crate-type=lib", "--emit=metadata", "misuse.rs"];
        let stderr = project.run("rustc", &flags).exits(1).stderr;
        assert!(stderr.contains(code), "{misuse}: {stderr}");
    }
}

#[test]
#[ignore = "slow"]
fn tuples_named_payloads_and_operators_reach_cpp() {
    let project = library("operators.crow", "operators.cpp");
    let builds =
        [&["-std=c++17", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"][..], &["-std=c++20"]];
    compilers()
        .zip(builds)
        .for_each(|(compiler, flags)| run_cpp_host(&project, "operators.cpp", compiler, flags));
}

#[test]
fn tuples_named_payloads_and_operators_reach_rust() {
    run_rust_host(&library("operators.crow", "operators.rs"), "operators.rs", None);
}

#[test]
fn cpp_drops_each_resource_once() {
    let project = library("resources.crow", "resources.cpp");
    let flags = ["-std=c++17", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"];
    run_cpp_host(&project, "resources.cpp", "c++", &flags);
    for panic in ["twice", "in a destructor"] {
        let ran = project.run("./host", &[panic]);
        assert!(ran.status.is_none() && ran.stderr.contains("bang"), "{panic}: {}", ran.stderr);
    }
}

#[test]
fn a_panic_drops_what_is_alive_in_order() {
    let project = library("drops.crow", "drops.cpp");
    for (compiler, flag) in compilers().zip(["-fsanitize=address,undefined", "-O1"]) {
        run_cpp_host(&project, "drops.cpp", compiler, &["-std=c++17", flag]);
    }
}

#[test]
fn resources_on_several_threads_do_not_race() {
    if needs_tool("clang++") {
        run_cpp_host(
            &library("resources.crow", "resources.cpp"),
            "resources.cpp",
            "clang++",
            &["-std=c++20", "-O1", "-fsanitize=thread"],
        );
    }
}

#[test]
fn rust_drops_each_resource_once_and_cannot_misuse_one() {
    let project = library("resources.crow", "resources.rs");
    ["address", "thread"].iter().for_each(|it| run_rust_host(&project, "resources.rs", Some(it)));
    let misuses = [
        ("E0599", "file.clone();"),
        ("E0599", "file.crow_handle.clone();"),
        ("E0040", "{ file }.drop();"),
        ("E0382", "file.close(); file.text();"),
        ("E0502", "let mut file = file; file.append(&file);"),
        ("E0277", "let cursor = files::Cursor::nowhere(); let _: &dyn Sync = &cursor;"),
    ];
    refuse_in_rust(&project, "file: files::File", &misuses);
}

#[test]
fn what_would_copy_or_lose_a_resource_is_left_out() {
    let source = indoc::indoc! {"
        [[resource]] export struct Key { id: int }
        export struct Door { key: Key, number: int }
        export let MASTER = Key{id: 0}
        export func refill(keys: &[Key]) { keys.push(Key{id: 1}) }
        export func label(pair: (Key, str)) -> str = pair.1
        export func fits(pair: (Key, int)) -> bool = pair.0.id == pair.1
    "};
    let project = Project::new(&[("keys.crow", source)]);
    let stderr = project.crowc(&["keys.crow", "-o", "keys.cpp", "--header", "keys.hpp"]).exits(0).stderr;
    let header = project.read("keys.hpp");
    for name in ["key", "MASTER", "refill", "label"] {
        assert!(
            stderr.contains(&format!("`{name}` is left out")) && !header.contains(&format!(" {name}(")),
            "{stderr}"
        );
    }
    assert!([" id(", " number(", " fits("].iter().all(|name| header.contains(name)));
    project
        .run(
            "c++",
            &[&STRICT[..], &["-std=c++17", "-fsyntax-only", "keys.cpp", "-xc++", "keys.hpp"]].concat(),
        )
        .ok();
}

#[test]
fn bindings_pass_clippy_and_have_no_doc_tests() {
    let project = libraries();
    project.write("lib.rs", "//! Bindings.\ninclude!(\"kinds.rs\");\ninclude!(\"time.rs\");\n");
    assert!(project.read("kinds.rs").contains("/// A place on a plane."));
    assert!(project.run("rustdoc", &["--edition=2024", "--test", "lib.rs"]).ok().contains("running 0 tests"));
    for edition in ["--edition=2021", "--edition=2024"].into_iter().filter(|_| needs_tool("clippy-driver")) {
        let flags =
            [edition, "--crate-type=lib", "--emit=metadata", "-Dwarnings", "-Wclippy::pedantic", "lib.rs"];
        project.run("clippy-driver", &flags).ok();
    }
}

#[test]
fn what_cannot_cross_is_left_out_with_a_warning() {
    let source = indoc::indoc! {"
        [[resource]] export struct Key { id: int }
        export struct Button { on_click: func([Key]) }
        func (Button) click() { self.on_click([]) }
        export func apply(f: func(Option[Key]) -> int) -> int { return f(.None) }
        export func fine() {}
    "};
    let project = Project::new(&[("ui.crow", source)]);
    let stderr = project.crowc(&["ui.crow", "-o", "ui.cpp", "--header", "ui.hpp"]).exits(0).stderr;
    assert!(stderr.matches("is left out").count() == 2 && stderr.contains("its parameter `f`"), "{stderr}");
    let header = project.read("ui.hpp");
    assert!(header.contains("void fine()") && !header.contains("apply") && !header.contains("Button"));
    project.run("c++", &[&STRICT[..], &["-std=c++17", "-fsyntax-only", "-x", "c++", "ui.hpp"]].concat()).ok();
}

#[test]
fn a_panic_that_would_pass_through_c_ends_the_process() {
    let source = "[[extern(\"C\")]] func halve(n: int) -> int { return 1 / n }";
    let caller =
        "extern \"C\" int halve(int);\nint main() { try { return halve(0); } catch (...) { return 3; } }";
    let project = Project::new(&[("lib.crow", source), ("main.cpp", caller)]);
    let stderr = project.crowc(&["run", "lib.crow", "main.cpp"]).exits(101).stderr;
    assert!(stderr.contains("panic: division by zero: 1 / 0\n  at lib.crow:1:"), "{stderr}");
}

#[test]
fn a_program_with_main_can_be_called_back_through_its_header() {
    let source = indoc::indoc! {r#"
        module app
        let names = ["a", "b"]
        [[extern("C")]] decl func ask() -> int
        export func all() -> [str] { return names }
        func main() -> int { return ask() }
    "#};
    let caller = "#include \"app.hpp\"\nextern \"C\" int ask() { return int(app::all().size()); }";
    let project = Project::new(&[("app.crow", source), ("ask.cpp", caller)]);
    assert_eq!(project.crowc(&["run", "app.crow", "ask.cpp"]).status, Some(2));
}

#[test]
fn the_examples_of_the_manual_run() {
    run_examples("docs/interop.md", "words", "to\n");
    run_examples("docs/callbacks.md", "feed", "9 1\n");
}

fn run_examples(page: &str, name: &str, output: &str) {
    let (manual, file) = (read(page), format!("{name}.crow"));
    let block = |language: &str| {
        manual.split_once(&format!("```{language}\n")).unwrap().1.split("```").next().unwrap()
    };
    let script = &format!("fn main() {{ crow_build::Build::new().file({file:?}).compile({name:?}) }}");
    let files = [
        (&*file, block("crow")),
        ("main.cpp", block("cpp")),
        ("src/main.rs", block("rust")),
        ("build.rs", script),
    ];
    let project = cargo_package(&format!("manual-{name}"), &files);
    assert_eq!(project.crowc(&["run", &file, "main.cpp"]).ok(), output);
    assert_eq!(cargo(&project, &["run"]).ran().ok(), output);
}

#[test]
fn the_mixed_example_plans_a_route() {
    let project = cargo_package("mixed", &[]);
    for file in
        ["build.rs", "crow/angles.crow", "crow/routes.crow", "src/globe.cpp", "src/globe.hpp", "src/main.rs"]
    {
        project.write(file, read(&format!("examples/mixed/{file}")));
    }
    let plan =
        |closed: &str| cargo(&project, &["run", "--", "Lisbon", "Tokyo"]).env("CLOSED", closed).ran().ok();
    assert!(plan("").starts_with("Lisbon - Oslo - Helsinki - Tokyo: 113"));
    assert!(plan("Oslo").starts_with("Lisbon - Istanbul - Delhi - Tokyo: 136"));
}

#[test]
fn two_crates_with_the_same_crow_names_link_into_one_binary() {
    let script = indoc::indoc! {r#"
        fn main() {
            crow_build::Build::new().dir("crow").cpp_file("profile.cpp").compile("same");
        }
    "#};
    let include = "include!(concat!(env!(\"OUT_DIR\"), \"/same.rs\"));";
    let module = |step: &str, probe: &str| {
        indoc::formatdoc! {r#"
            var seen: [int]
            export func next() -> [int] {{ seen.push({step}); return seen }}
            [[extern("C")]] decl func {probe}() -> bool
            export func optimised() -> bool {{ return {probe}() }}
        "#}
    };
    let probe = |name: &str| {
        format!("extern \"C\" bool {name}() {{\n#ifdef __OPTIMIZE__\nreturn true;\n#endif\nreturn false;\n}}")
    };
    let inner = cargo_package("inner-crow", &[("build.rs", script), ("src/lib.rs", include)]);
    inner.write("crow/count.crow", module("1", "inner_probe"));
    inner.write("profile.cpp", probe("inner_probe"));

    let main = indoc::formatdoc! {r#"
        {include}
        fn main() {{
            let counts = [count::next(), inner_crow::count::next(), count::next()];
            println!("{{counts:?}} {{}} {{}}", count::optimised(), inner_crow::count::optimised());
        }}
    "#};
    let outer = cargo_package("outer-crow", &[("build.rs", script), ("src/main.rs", &main)]);
    outer.write("crow/count.crow", module("2", "outer_probe"));
    outer.write("profile.cpp", probe("outer_probe"));
    let dependency = format!(
        "\n[dependencies.inner-crow]\npath = {:?}\n[profile.dev.package.inner-crow]\nopt-level = 1\n",
        inner.path("")
    );
    outer.write("Cargo.toml", outer.read("Cargo.toml") + &dependency);
    assert_eq!(cargo(&outer, &["run"]).ran().ok(), "[[2], [1], [2, 2]] false true\n");
}

#[test]
fn unwinding_runs_deferred_code_and_arguments_are_checked() {
    let project = project_with(&["unwind.crow", "unwind.cpp", "unwind.out"]);
    // Deferred code inside deferred code makes a function share one copy between its ways out.
    let shared = project.read("unwind.crow");
    let copied = shared.replace("defer note(\"inner\")", "").replace("{i}\"))", "{i}\"));  note(\"inner\")");
    let builds = compilers().zip([(shared, "-O2"), (copied, "-fsanitize=address,undefined")]);
    for (compiler, (source, flag)) in builds {
        project.write("unwind.crow", source);
        project.crowc(&["unwind.crow", "-o", "library.cpp", "--header", "unwind.hpp"]).ok();
        let flags = ["-std=c++17", flag, "library.cpp", "unwind.cpp", "-o", "host"];
        project.run(compiler, &[&STRICT[..], &flags].concat()).ok();
        assert_eq!(project.run("./host", &[]).ok(), project.read("unwind.out"), "{compiler}");
        assert!(project.run("./host", &["c"]).exits(101).stderr.contains("7 is no variant of Colour"));
        let twice = project.run("./host", &["again"]);
        assert!(twice.status.is_none() && twice.stderr.contains("panic: second"), "{}", twice.stderr);
    }
}

#[test]
fn a_panic_keeps_its_message_in_every_edition_and_one_of_rusts_passes_through() {
    let source = indoc::indoc! {r#"
        [[extern("C")]] decl func visit()
        /// > ```
        /// > quoted
        /// > ```
        ///
        /// - ~~~
        ///   listed
        ///   ~~~
        export func share(among: int) -> int { return 10 / among }
        /// Indented:
        ///
        /// >     code
        export func tour() { defer print("left ");  visit() }
    "#};
    let caller = indoc::indoc! {r#"
        include!("shares.rs");
        #[unsafe(no_mangle)]
        extern "C-unwind" fn visit() { std::panic::panic_any(7_u8) }
        fn main() {
            let message = std::panic::catch_unwind(|| shares::share(0)).unwrap_err();
            assert!(message.downcast::<String>().unwrap().starts_with("division by zero"));
            print!("{}", std::panic::catch_unwind(shares::tour).unwrap_err().downcast::<u8>().unwrap());
        }
    "#};
    let project = Project::new(&[("shares.crow", source), ("main.rs", caller)]);
    project.crowc(&["shares.crow", "-o", "shares.cpp", "--rust", "shares.rs"]).ok();
    project.run("c++", &["-std=c++17", "-fPIC", "-c", "shares.cpp"]).ok();
    let link = ["-Clink-arg=shares.o", "-Clink-arg=-lstdc++", "-Clink-arg=-lc", "-Clink-arg=-lgcc_s"];
    for edition in ["2015", "2018", "2021", "2024"] {
        project.run("rustc", &[&["--edition", edition, "-Dwarnings", "main.rs"][..], &link].concat()).ok();
        assert_eq!(project.run("./main", &[]).ok(), "left 7");
    }
    assert!(
        project.run("rustdoc", &["--edition=2024", "--test", "main.rs"]).ok().contains("running 0 tests")
    );
}

#[test]
fn imported_types_cross_to_cpp_as_they_are_and_rust_gets_the_rest() {
    if !can_read_headers_of(&read("tests/interop/classes.crow")) {
        return;
    }
    let project = project_with(&["classes.crow", "classes.hpp", "classes.cpp", "check.hpp"]);
    let translate = ["classes.crow", "-o", "library.cpp", "--header", "library.hpp"];
    assert_eq!(project.crowc(&translate).exits(0).stderr, "");
    for compiler in compilers() {
        let flags =
            ["-std=c++17", "-fsanitize=address,undefined", "classes.cpp", "library.cpp", "-o", "caller"];
        project.run(compiler, &[&flags[..], &STRICT].concat()).ok();
        assert_eq!(project.run("./caller", &[]).ok(), "done\n");
    }
    let warnings = project.crowc(&[&translate[..], &["--rust", "library.rs"]].concat()).exits(0).stderr;
    assert!(warnings.contains("`area_at` is left out") && !warnings.contains("`shelf` is"), "{warnings}");
    project.run("rustc", &["--edition=2024", "--crate-type=lib", "-Dwarnings", "library.rs"]).ok();
}
