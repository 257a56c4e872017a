//! The generated C++ and its runtime: what a case with one expected output cannot show.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::process::Stdio;
use std::time::Duration;

use crate::support::{Project, REPOSITORY, Run, needs_tool};

const STRICT: [&str; 4] = ["-std=c++17", "-Wall", "-Wextra", "-Werror"];

/// A project in which `source` has become the executable `main`.
fn built(source: &str, compiler: &str, flags: &[&str]) -> Project {
    let project = Project::new(&[("main.crow", source)]);
    project.crowc(&["main.crow", "-o", "main.cpp"]).ok();
    project.run(compiler, &[&STRICT, flags, &["main.cpp", "-o", "main"]].concat()).ok();
    project
}

#[test]
fn each_header_of_the_runtime_compiles_alone() {
    let files = walkdir::WalkDir::new(format!("{REPOSITORY}/runtime")).into_iter().map(Result::unwrap);
    let headers = files.filter(|file| file.path().extension().is_some_and(|end| end == "hpp"));
    // A port replaces pieces of the others, and is compiled with them by `.ci/targets`.
    let headers = headers.filter(|file| {
        file.depth() == 1 && file.file_name() != "wasi.hpp" || file.path().parent().unwrap().ends_with("cpp")
    });
    let project = Project::new(&[]);
    for header in headers {
        project.write("user.cpp", format!("#include {:?}\n", header.path()));
        project
            .run("c++", &[&STRICT[..], &["-Wno-unused-function", "-fsyntax-only", "user.cpp"]].concat())
            .ok();
    }
}

#[test]
fn a_program_gets_no_runtime_that_it_does_not_use() {
    let project = Project::new(&[("main.crow", "func main() { println(\"hello\") }")]);
    let text = project.crowc(&["main.crow"]).ok();
    assert!(text.contains("crow::print(\"hello\\n\");") && !text.contains("crow_allocate"), "{text}");
    assert!(text.find("#include") > text.find("hello"));
}

#[test]
fn a_program_links_without_the_cpp_library() {
    let source = r#"
        enum Tree { Leaf(str), Pair(Tree, Tree) }
        var counts: Map[str, f64]
        func main() {
          counts["a"] += 0.5
          let show = func(tree: Tree) { println("{tree} {counts}") }
          show(.Pair(.Leaf("l"), .Leaf("r")))
        }"#;
    if needs_tool("gcc") {
        assert_eq!(
            built(source, "gcc", &[]).run("./main", &[]).ok(),
            "Pair(Leaf(\"l\"), Leaf(\"r\")) {\"a\": 0.5}\n"
        );
    }
}

#[test]
fn an_endless_loop_survives_optimisation_and_a_closed_pipe_ends_one_quietly() {
    let source = r#"
        import "std/os"
        func main() {
          var n = os.args().len()
          loop n == 0 { n = n *% 3 }
          loop { println("{n}") }
        }"#;
    let project = built(source, "c++", &["-O2"]);
    let mut spinning = project.command("./main", &[]).stdout(Stdio::piped()).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(100));
    spinning.kill().unwrap();
    assert!(spinning.wait_with_output().unwrap().stdout.is_empty());

    let mut ignoring = project.command("sh", &["-c", "trap '' PIPE; exec ./main 1"]);
    let mut printing = ignoring.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    printing.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let ended = printing.wait_with_output().unwrap();
    assert_eq!((ended.status.code(), &ended.stderr[..]), (Some(141), &[][..]));
}

#[test]
fn float_operations_are_not_fused_for_the_native_processor() {
    let source = r#"
        import "std/os"
        func main() { println("{}", (0.1 + os.args().len() as f64) * 10.0 - 1.0) }"#;
    for compiler in ["g++", "clang++"].into_iter().filter(|compiler| needs_tool(compiler)) {
        assert_eq!(built(source, compiler, &["-O2", "-march=native"]).run("./main", &[]).ok(), "0.0\n");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn loops_are_aligned_at_no_cost_to_inlining() {
    if !needs_tool("g++") {
        return;
    }
    let project = Project::new(&[]);
    project.crowc(&[&format!("{REPOSITORY}/benches/programs/binary_trees.crow"), "-o", "main.cpp"]).ok();
    let version = project.run("g++", &["-dumpversion"]).ok();
    let major: u32 = version.trim().split('.').next().unwrap().parse().unwrap();
    let flags = ["-O2", "-S", "-o", "-", "-fopt-info-inline-missed=missed", "main.cpp"];
    let assembly = project.run("g++", &[&STRICT[..], &flags].concat()).ok();
    assert_eq!(assembly.contains(".p2align 6"), major >= 12);
    let missed = project.read("missed");
    let mut refused = missed.lines().filter(|line| line.contains("attribute mismatch"));
    assert_eq!(refused.find(|line| !line.contains("crow_main")), None);
}

/// Rust's digits, laid out as Crow does it.
fn shortest(rust: String) -> String {
    match rust.split_once('e') {
        Some((digits, exponent)) => format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap()),
        None => rust.replace("NaN", "nan"),
    }
}

#[test]
fn floats_print_as_rust_prints_them() {
    let source = r#"
        import "std/io"
        func main() {
          loop case .Some(line) = io.read_line() {
            var bits = line.parse_int().unwrap()
            var high = (bits >> 32) as i32
            let wide = *(&bits as *f64)
            println("{wide} {} {wide:.0} {wide:.3} {wide:.19}", *(&high as *f32))
          }
        }"#;
    let mut random = fastrand::Rng::with_seed(1);
    let powers = (0..4096_u64).flat_map(|power| [power << 52, (power << 52).wrapping_sub(1), power]);
    let decimals: Vec<u64> = (0..20_000).map(|_| (f64::from(random.i32(..)) / 2000.0).to_bits()).collect();
    let all: Vec<u64> = powers.chain(decimals).chain((0..20_000).map(|_| random.u64(..))).collect();
    let input: String = all.iter().map(|&bits| format!("{}\n", bits as i64)).collect();
    let output = built(source, "c++", &["-O1"]).command("./main", &[]).ran_with_input(&input).ok();
    assert_eq!(output.lines().count(), all.len());
    for (line, bits) in output.lines().zip(all) {
        let (wide, narrow) = (f64::from_bits(bits), f32::from_bits((bits >> 32) as u32));
        let fixed = format!("{wide:.0} {wide:.3} {wide:.19}").replace("NaN", "nan");
        let printed: Vec<&str> = line.splitn(3, ' ').collect();
        assert_eq!(printed[2], fixed);
        // Where two texts are equally short and equally near, Rust rounds up and Crow, like Python, to even.
        let agrees = |text: &str, rust: String| text == rust || (text.len() == rust.len() && text < &*rust);
        assert!(agrees(printed[0], shortest(format!("{wide:?}"))), "{line}");
        assert!(agrees(printed[1], shortest(format!("{narrow:?}"))), "{line}");
        assert!(wide.is_nan() || printed[0].parse() == Ok(wide), "{line}");
        assert!(narrow.is_nan() || printed[1].parse() == Ok(narrow), "{line}");
    }
}

#[test]
fn long_and_deep_programs_stay_within_the_limits_of_compilers() {
    let all = |spell: &dyn Fn(usize) -> String| (1..300).map(spell).collect::<String>();
    let branches = all(&|i| format!(" elif n < {i} {{ r = {i} }}"));
    let (terms, tests) = (all(&|_| " + n".into()), all(&|i| format!(" || n > {i}")));
    let (pieces, names) = (all(&|_| "{n},".into()), all(&|i| format!("\"{i}\", ")));
    let types = all(&|i| {
        let j = i - 1;
        format!(
            "struct L{i} {{ inner: [L{j}] }}\nstruct P{i} {{ inner: P{j} }}\nenum E{i} {{ Z, A(E{j}) }}\n"
        )
    });
    let (inner, wrap, close) = (".inner".repeat(60), ".A(".repeat(61), ")".repeat(61));
    let (loops, ends) = ("loop x in [n] { loop i in 0..=n { let k = i\n".repeat(95), "}}".repeat(95));
    let source = indoc::formatdoc! {r#"
        struct L0 {{ name: str }};  struct P0 {{ n: int }};  enum E0 {{ A(str) }}
        {types}
        func pick(n: int) -> int {{ var r = 0;  if n < 0 {{}}{branches};  return r }}
        func nest(n: int) {{ {loops}{ends} }}
        func main() {{
          var n = pick(0)
          var p: P60
          p{inner}.n = 4
          let e: E60 = {wrap}"a" + "b"{close}
          println("{{}} {{}} {{}} {{}}", pick(200), n{terms}, n < 0{tests}, format("{pieces}").len())
          println("{{}} {{}} {{}} {{}}", [{names}][9], [L299{{}}].len(), [p][0]{inner}.n, [e, e][1] == e)
        }}
    "#};
    for compiler in ["g++", "clang++"].into_iter().filter(|compiler| needs_tool(compiler)) {
        assert_eq!(built(&source, compiler, &[]).run("./main", &[]).ok(), "201 300 false 598\n10 1 4 true\n");
    }
}

#[test]
fn an_edit_to_one_body_changes_one_file_of_a_cyclic_program() {
    let main = "import \"even\"\nexport struct Step { text: str }\nexport var steps: [Step]\n\
        export func is_odd(n: int) -> bool { return n != 0 && even.is_even(n - 1) }\n\
        func main() { println(\"{} {steps}\", is_odd(3)) }\n";
    let even = "import \"main\"\nexport func is_even(n: int) -> bool {\nmain.steps.push(main.Step{})\n\
        return n == 0 || main.is_odd(n - 1)\n}\nfunc spare(n: int) -> int { return n * 2 }\n";
    let project = Project::new(&[("main.crow", main), ("even.crow", even)]);
    let translate = || -> BTreeMap<String, String> {
        project.crowc(&["main.crow", "-g", "--out-dir", "out"]).ok();
        let names = fs::read_dir(project.path("out")).unwrap().map(|file| file.unwrap().file_name());
        names
            .map(|name| format!("out/{}", name.display()))
            .map(|name| (name.clone(), project.read(&name)))
            .collect()
    };
    let before = translate();
    project.write(
        "even.crow",
        even.replace("return n == 0", "\n\nprintln(\"{} new\", n as f64 / 4.0)\nreturn n == 0"),
    );
    let after = translate();
    let changed: Vec<&String> = after.keys().filter(|&name| before.get(name) != after.get(name)).collect();
    assert_eq!(changed, ["out/even.crow.cpp"]);

    let bodies: Vec<&str> = after.keys().filter(|name| name.ends_with(".cpp")).map(String::as_str).collect();
    project.run("c++", &[&STRICT[..], &bodies, &["-o", "main"]].concat()).ok();
    assert_eq!(
        project.run("./main", &[]).ok(),
        "0.5 new\n0.0 new\ntrue [Step{text: \"\"}, Step{text: \"\"}]\n"
    );
}

#[test]
fn a_long_list_literal_keeps_its_order_and_stays_off_the_stack() {
    let source = format!(
        "struct Page {{ cells: [i64; 2000] }}
        func next(n: &int) -> Option[str] {{ n++; return .Some(format(\"{{n}}\")) }}
        func main() {{
          var crow_all = 0
          let page = Page{{}}
          let counted = [{}]
          let pages = [{}]
          println(\"{{}} {{}} {{}}\", counted[256], counted.last(), pages.len())
        }}",
        "next(&crow_all), ".repeat(600),
        "page, ".repeat(600),
    );
    let printed = Project::new(&[("main.crow", &source)]).crowc(&["run", "main.crow"]).ok();
    assert_eq!(printed, "Some(\"257\") Some(Some(\"600\")) 600\n");
}

#[test]
fn only_a_loop_that_must_end_goes_without_a_barrier() {
    let has_barrier = |body: &str| {
        let source = format!(
            "func reset(n: &int) {{ n = 0 }}\nfunc f(i: int, skip: bool) {{ loop i < 9 {{ {body} }} }}\nfunc main() {{}}"
        );
        Project::new(&[("main.crow", &source)]).crowc(&["main.crow"]).ok().contains("keep_looping();")
    };
    for body in
        ["i++; i = 0", "i++; reset(&i)", "if skip { continue }; i++", "if skip { continue }; println()"]
    {
        assert!(has_barrier(body), "{body}");
    }
    assert!(!has_barrier("i++"));
}

#[test]
fn an_endless_recursion_is_not_optimised_away() {
    let source = r#"
        import "std/os"
        func up(n: u32) -> u32 { if n == 1 { return 0 };  return up(n +% 2) +% 1 }
        func ping() { pong() }
        func pong() { ping() }
        func back(n: u8) { n = n & 7 | 1;  back(n - 1) }
        struct Knot { next: func(Knot) }
        func untie(knot: Knot) { knot.next(knot) }
        func main() {
          match os.args()[0] {
            case "itself" { _ = up(0) }
            case "mutual" { ping() }
            case "undone" { back(0) }
            case _ { untie(Knot{next: untie}) }
          }
        }"#;
    for compiler in ["g++", "clang++"].into_iter().filter(|compiler| needs_tool(compiler)) {
        let project = built(source, compiler, &["-O2"]);
        for way in ["itself", "mutual", "undone", "value"] {
            let ran = project.run("timeout", &["0.2", "./main", way]);
            assert!(ran.status == Some(124) || ran.stderr == "panic: stack overflow\n", "{compiler}: {way}");
        }
    }
}

#[test]
fn an_accessor_on_a_cycle_of_calls_stays_a_call() {
    let source = "
        func hop(xs: [int], i: int) -> int { return walk(xs, i) }
        func walk(xs: [int], k: int) -> int {
          loop i in 0..xs.len() { return xs[hop(xs, k)] }
          return 7
        }
        func main() {}";
    let text = Project::new(&[("main.crow", source)]).crowc(&["main.crow"]).ok();
    assert!(text.contains("xs.at(hop(xs, k)"), "{text}");
}

#[test]
fn accessors_do_not_multiply() {
    let accessor =
        |name, inner: &str| format!("func {name}() -> bool {{ return C[0]{} }}\n", inner.repeat(13));
    let accessors = accessor("a", " && b()") + &accessor("b", " && c()") + &accessor("c", "");
    let source = format!("var C = [true]\n{accessors}func main() {{ loop i in 0..9 {{ C[0] = a() }} }}");
    let text = Project::new(&[("main.crow", &source)]).crowc(&["main.crow"]).ok();
    assert!(text.matches("C.at(0").count() < 10, "{text}");
}

#[test]
fn stepping_a_pointer_does_not_count_as_progress() {
    let source = "func walk(p: *u8) -> int { return walk(p + 1) }\nfunc main() {}";
    assert!(Project::new(&[("main.crow", source)]).crowc(&["main.crow"]).ok().contains("crow::keep_looping"));
}

#[test]
fn a_recursion_that_must_end_goes_without_a_barrier() {
    let source = "
        struct Tree { children: [Tree] }
        func size(tree: Tree) -> int { var n = 1;  loop child in tree.children { n += size(child) };  return n }
        func fib(n: int) -> int { if n < 2 { return n };  return fib(n - 1) + fib(n - 2) }
        func main() {}";
    let text = Project::new(&[("main.crow", source)]).crowc(&["main.crow"]).ok();
    assert!(text.contains(" fib(") && !text.contains("keep_looping"), "{text}");
}

#[test]
fn deep_loops_with_long_steps_stay_within_clangs_limit() {
    let head = "loop var s = format(\"{n}\"); s.len() > 0; s = format(\"\") {\nlet k = [n]\nif k[0] == 190 { continue }\nn++\n";
    let source =
        format!("func main() {{\nvar n = 0\n{}{}\nprintln(\"{{n}}\")\n}}", head.repeat(195), "}".repeat(195));
    if needs_tool("clang++") {
        assert_eq!(built(&source, "clang++", &[]).run("./main", &[]).ok(), "190\n");
    }
}

/// Only an optimised build takes the way of its own that these have.
#[test]
fn a_product_with_a_small_constant_overflows_just_at_the_edges() {
    let types: [(&str, i128, i128); 4] = [
        ("i8", -128, 127),
        ("u16", 0, 65535),
        ("i64", i64::MIN.into(), i64::MAX.into()),
        ("u64", 0, u64::MAX.into()),
    ];
    let products = [("x * 3", 3), ("10 * x", 10)];
    let cases: Vec<_> = types.iter().flat_map(|ty| products.map(|product| (ty, product))).collect();
    let mut source = "import \"std/os\"\nfunc main() {\n  let args = os.args()\n".to_owned();
    for (index, ((ty, ..), (product, _))) in cases.iter().enumerate() {
        let value = format!("args[1].parse_int().unwrap() as {ty}");
        source += &format!("  if args[0] == \"{index}\" {{ let x = {value}; print(\"{{}}\", {product}) }}\n");
    }
    let project = built(&(source + "}\n"), "c++", &["-O2"]);
    assert!(project.read("main.cpp").contains("crow::mul_small("));
    for (index, &(&(_, least, most), (_, factor))) in cases.iter().enumerate() {
        let edges = [least / factor - 1, least / factor, most / factor, most / factor + 1];
        for x in edges.into_iter().filter(|&x| x >= least) {
            let ran = project.run("./main", &[&index.to_string(), &x.to_string()]);
            match (least..=most).contains(&(x * factor)) {
                true => assert_eq!(ran.ok(), (x * factor).to_string()),
                false => assert!(ran.stderr.starts_with("panic: integer overflow"), "{x}: {}", ran.stderr),
            }
        }
    }
}

#[test]
fn tests_that_contradict_each_other_compile_quietly() {
    let of_number =
        ["# % 2 == 0", "(# & 1) != 0", "(# & 3) == 2", "# == 1", "# != 2", "# < 1", "(# | 1) > 1"];
    let of_number =
        [&of_number[..], &["!(# == 4)", "# +% 1 == 4", "(# as u8) as u32 == 7", "(# & 1) == y * 0"]];
    let subjects = ["x", "s.n"].map(|name| of_number.concat().iter().map(|t| t.replace('#', name)).collect());
    let others = ["s.on", "!s.on", "s.on == false", "s.xs.len() == 1", "s.xs.len() != 2", "s.xs.len() == 3"];
    let kinds = ["s.kind == .A", "s.kind == .B", "s.kind != .A", "s.kind != .C"];
    let groups: [Vec<String>; 2] =
        [&others[..], &kinds].map(|tests| tests.iter().map(|&t| t.into()).collect());
    let mut source = String::from(
        "export enum Kind { A, B, C }
         export struct S { n: u32, on: bool, kind: Kind, xs: [int] }
         export func count(c: bool, x: u32, y: u32, s: S) -> [bool] { return [\n",
    );
    for tests in subjects.iter().chain(&groups) {
        for (a, b) in tests.iter().flat_map(|a| tests.iter().map(move |b| (a, b))) {
            source += &format!("{a} && {b}, {a} || {b}, c && {a} && {b}, c || {a} || {b},\n");
        }
    }
    let project = Project::new(&[("tests.crow", &(source + "] }"))]);
    project.crowc(&["tests.crow", "-o", "tests.cpp"]).ok();
    project.run("c++", &[&STRICT[..], &["-O2", "-c", "tests.cpp"]].concat()).ok();
}
