//! Each limit from both sides, and long flat programs, through the whole compiler.

use std::fs::File;
use std::thread;

use crowc::Compiler;
use crowc::backend::cpp;
use crowc::diagnostic::Format;
use crowc::driver::Disk;
use crowc::mir::Goal;

use crate::support::Project;

/// Far less than any pass needs at the limit of nesting.
const SMALL_STACK: usize = 64 << 10;

/// The C++ or else the messages, got as a build script gets them, but from a thread with a small stack.
fn translate(source: &str) -> Result<String, String> {
    let project = Project::new(&[("main.crow", source)]);
    let roots = [project.path("main.crow")];
    let work = move || {
        let disk = Disk::default();
        let mut compiler = Compiler::new(&disk, &[], Format::Plain);
        let text =
            compiler.compile(&roots, Goal::Library, |program, _| cpp::emit(&program, &Default::default()));
        text.unwrap().ok_or_else(|| compiler.messages.to_string())
    };
    thread::Builder::new().stack_size(SMALL_STACK).spawn(work).unwrap().join().unwrap()
}

/// `source(under)` is accepted, and `source(past)` gets one short error that names the `limit`.
#[track_caller]
fn assert_limit(limit: &str, under: usize, past: usize, source: impl Fn(usize) -> String) {
    assert_eq!(translate(&source(under)).err(), None);
    let messages = translate(&source(past)).expect_err("past the limit");
    assert!(messages.contains(limit) && messages.matches("error[").count() == 1, "{messages}");
    assert!(messages.lines().count() < 40, "{messages}");
}

fn nest(open: &str, core: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), core.to_owned(), close.repeat(depth)].concat()
}

fn each(count: usize, text: impl Fn(usize, usize) -> String) -> String {
    (0..count).map(|n| text(n, n + 1)).collect()
}

#[test]
fn nesting() {
    let ways = [
        ["_ = ", "(x + ", "x", ")"],
        ["_ = ", "[", "x", "]"],
        ["var a: ", "[", "int", "; 1]"],
        ["", "if x > 0 { x--\n", "", "}"],
        ["", "defer {\n", "x++", "}"],
        ["", "let g = func() {\n", "", "}; g()\n"],
    ];
    for [before, open, core, close] in ways {
        assert_limit("200", 195, 201, |depth| {
            format!("export func f(x: int) {{ {before}{} }}", nest(open, core, close, depth))
        });
    }
    assert_limit("200", 195, 201, |depth| {
        let pattern = nest(".S(", ".Z", ")", depth);
        format!("export enum E {{ Z, S(E) }}\nexport func f(e: E) {{ if case {pattern} = e {{}} }}")
    });
}

#[test]
fn nesting_that_is_not_written_out() {
    assert_limit("200", 195, 205, |depth| {
        format!("export func f(a0: int) {{ {} }}", each(depth, |n, next| format!("let a{next} = [a{n}]\n")))
    });
    assert_limit("200", 1, 2, |uses| {
        let (body, used) = (nest("(1 + ", "y", ")", 150), nest("m!(", "x", ")", uses));
        format!("macro m(y) = {body}\nexport func f(x: int) {{ _ = {used} }}")
    });
}

#[test]
fn instances() {
    let chain = |argument: &str, length| {
        let calls = each(length, |n, next| format!("func f{n}[T]() {{ f{next}[{argument}]() }}\n"));
        format!("{calls}func f{length}[T]() {{}}\nexport func f() {{ f0[int]() }}")
    };
    assert_limit("64", 62, 66, |length| chain("[T]", length));
    assert_limit("10000 parts", 11, 14, |length| chain("func(T, T)", length));
}

#[test]
fn macros() {
    let chain = |depth: usize| {
        let macros = each(depth - 1, |n, next| format!("macro m{n}(y) = m{next}!(y)\n"));
        format!("{macros}macro m{}(y) = y\nexport func f(x: int) {{ _ = m0!(x) }}", depth - 1)
    };
    assert_limit("64", 64, 65, chain);
    assert!(translate(&chain(65)).unwrap_err().contains("_ = m0!(x)"));
    assert_limit("a million nodes", 10, 100, |uses| {
        format!("macro m(y) = y + y\nexport func f(x: int) {{ _ = {} }}", nest("m!(", "x", ")", uses))
    });
}

#[test]
#[ignore = "slow"]
fn macros_together() {
    // Each use is within its own limit.
    let uses = format!("{{ {} }}\n", "idle!(1);".repeat(900));
    let source = format!(
        "macro idle(x) {{}}\nmacro many() {uses}macro most() {{ {} }}\nexport func f() {{ {} }}",
        "many!();".repeat(300),
        "most!();".repeat(40)
    );
    let messages = translate(&source).unwrap_err();
    assert!(messages.contains("ten million nodes") && messages.matches("error[").count() == 1, "{messages}");
}

#[test]
fn errors_without_end() {
    let project = Project::new(&[("junk.crow", &"$ ".repeat(3_000_000))]);
    let script = "ulimit -v 2000000 && exec crowc junk.crow --message-format short";
    assert_eq!(
        project.run("sh", &["-c", script]).fails("stopped after 50000 errors").lines().count(),
        50_001
    );
}

#[test]
fn the_deepest_types_are_within_the_limits_of_cpp() {
    let [lists, mixed] = [nest("[", "str", "]", 198), nest("[[", "str", "; 1]]", 99)];
    let source = format!(
        "func main() {{ var a: {lists}; var b: {mixed}; println(\"{{}} {{}}\", a == a + a, b.len()) }}"
    );
    assert_eq!(Project::new(&[("main.crow", &source)]).crowc(&["run", "main.crow"]).ok(), "true 0\n");
}

#[test]
fn arrays() {
    assert_limit("1 GiB", (1 << 30) - 1, 1 << 30, |length| format!("export func f(a: &[u8; {length}]) {{}}"));
}

#[test]
fn the_command_keeps_within_small_caps() {
    let deep = |depth| format!("func main() {{ {} }}", nest("loop {\n", "return", "}", depth));
    let project = Project::new(&[("under.crow", &deep(195)), ("past.crow", &deep(100_000))]);
    File::create(project.path("huge.crow")).unwrap().set_len((256 << 20) + 1).unwrap();
    let script = "ulimit -s 256 && ulimit -t 10 && ulimit -v 2000000 && exec crowc \"$0\"";
    let capped = |file| project.run("sh", &["-c", script, file]);
    assert!(capped("under.crow").ok().contains("int main("));
    assert!(capped("past.crow").fails("more than 200 deep").len() < 1000);
    assert!(capped("huge.crow").fails("256 MiB").len() < 1000);
}

#[test]
fn interfaces_need_no_second_full_stack() {
    let chain = each(5_000, |n, next| format!("export struct S{n} {{ rest: [S{next}] }}\n"));
    let project = Project::new(&[("lib.crow", &(chain + "export struct S5000 {}"))]);
    let script = "ulimit -v 1100000 && exec crowc lib.crow -o lib.cpp --header lib.hpp --rust lib.rs";
    project.run("sh", &["-c", script]).ok();
    assert!(project.read("lib.hpp").contains("struct S5000 {"));
}

#[test]
fn chains_of_ten_thousand_items_are_translated() {
    let chain =
        |link: fn(usize, usize) -> String, rest: &str| translate(&(each(10_000, link) + rest)).unwrap();
    let constants = chain(
        |n, next| format!("const C{n} = C{next} + 1\nalias A{n} = A{next}\n"),
        "const C10000 = 1234\nalias A10000 = i64\nexport func f() -> A0 { return C0 }",
    );
    assert!(constants.contains("return 11234;"));

    let globals = chain(
        |n, next| format!("let g{n} = g{next} + 1\n"),
        "let g10000 = 0\nexport func f() -> int { return g0 }",
    );
    assert!(globals.find(" g9998 = crow::add(").unwrap() < globals.find(" g0 = crow::add(").unwrap());

    let structs = chain(
        |n, next| format!("struct S{n} {{ inner: S{next} }}\n"),
        "struct S10000 { text: str }\nexport func f() { var s: S0; println(\"{}\", s == s) }",
    );
    assert!(structs.find("struct S10000 {").unwrap() < structs.find("struct S0 {").unwrap());
}

#[test]
fn long_sums_and_lists_are_translated() {
    let [numbers, texts, tests] = ["+ n", "+ s", "&& n > 0"].map(|term| term.repeat(10_000));
    let elements = each(100_000, |n, _| format!("{n},"));
    let source = format!(
        "export func f(n: int, s: str) {{ println(\"{{}} {{}} {{}} {{}}\", n{numbers}, s{texts}, n > 1{tests}, [{elements}]) }}"
    );
    let text = translate(&source).unwrap();
    assert!(text.contains("99999") && text.len() < 10 * source.len());
}

#[test]
fn a_long_list_pattern_is_checked_like_a_short_one() {
    let long = each(6000, |n, _| format!("{n}, "));
    let matching = |cases: &str| translate(&format!("export func f(xs: [int]) {{ match xs {{ {cases} }} }}"));
    assert_eq!(matching(&format!("case [{long}] {{}} case [] {{}} case [_, ..] {{}}")).err(), None);
    assert_eq!(matching(&format!("case [{long} ..] {{}} case [..] {{}}")).err(), None);
    for rest in ["", ".."] {
        let messages = matching(&format!("case [{long} {rest}] {{}} case [] {{}}")).unwrap_err();
        assert!(messages.contains("E0409") && messages.contains("`[_]`"), "{}", &messages[..200]);
    }
}
