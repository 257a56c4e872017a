//! The checks that follow typing, on programs too many or too long to keep as golden files.

use std::fmt::Write;

use crate::support::Project;

/// The short form of the diagnostics.
fn check(source: &str) -> String {
    Project::new(&[("main.crow", source)]).crowc(&["check", "main.crow", "--message-format", "short"]).stderr
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[track_caller]
fn assert_only(messages: &str, text: &str) {
    assert!(messages.matches("error[").count() == 1 && messages.contains(text), "{messages}");
}

/// A pattern for `Option[bool]`, and the values that it matches as bits: `None`, `Some(false)`, `Some(true)`.
const PATTERNS: [(&str, u32); 5] =
    [("_", 0b111), (".None", 0b001), (".Some(_)", 0b110), (".Some(false)", 0b010), (".Some(true)", 0b100)];

#[test]
fn coverage_agrees_with_trying_every_value() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut source = "enum Row { Of(Option[bool], Option[bool], Option[bool]) }\n".to_owned();
    let mut uncovered = Vec::new();
    for number in 0..300 {
        let cases: Vec<_> = (0..random.usize(1..12))
            .map(|_| [(); 3].map(|()| PATTERNS[random.usize(..7).saturating_sub(2)]))
            .collect();
        let text =
            each(cases.len(), |n| format!("case .Of({}) {{}} ", cases[n].map(|(text, _)| text).join(", ")));
        writeln!(source, "func f{number}(row: Row) {{ match row {{ {text} }} }}").unwrap();
        let values = (0..27).map(|n| [n / 9, n / 3 % 3, n % 3]);
        let left: Vec<_> = values.filter(|&value| !cases.iter().any(|case| takes(case, value))).collect();
        uncovered.push(left);
    }
    let messages = check(&source);
    assert!(uncovered.iter().filter(|left| left.is_empty()).count() > 30);
    for (number, left) in uncovered.iter().enumerate() {
        let message = messages.lines().find(|line| line.starts_with(&format!("main.crow:{}:", number + 2)));
        assert_eq!(message.is_none(), left.is_empty(), "f{number}: {message:?}");
        let Some((_, named)) = message.and_then(|message| message.split_once(".Of(")) else { continue };
        let parts = named.strip_suffix(")`").unwrap().split(", ");
        let case: Vec<_> =
            parts.map(|part| *PATTERNS.iter().find(|(text, _)| *text == part).unwrap()).collect();
        assert!(left.iter().any(|&value| takes(&case, value)), "f{number}: {named} is covered");
    }
}

fn takes(case: &[(&str, u32)], value: [u32; 3]) -> bool {
    case.iter().zip(value).all(|((_, bits), part)| bits >> part & 1 == 1)
}

#[test]
fn one_missing_case_is_found_among_ten_thousand() {
    let (variants, cases) =
        (each(10_000, |n| format!("V{n}, ")), each(9_999, |n| format!("case .V{n} {{}}\n")));
    assert_only(
        &check(&format!("enum E {{ {variants} }}\nfunc f(e: E) {{ match e {{ {cases} }} }}")),
        "`.V9999`",
    );
}

#[test]
fn a_match_that_would_take_exponential_time_is_refused() {
    // Every column must be split before the last one shows that all is covered.
    let case = |at: usize, value| each(41, |n| format!("{}, ", if n == at || n == 40 { value } else { "_" }));
    let cases =
        each(41, |at| format!("case .Of({}) {{}}\ncase .Of({}) {{}}\n", case(at, "true"), case(at, "false")));
    let source =
        format!("enum E {{ Of({}) }}\nfunc f(e: E) {{ match e {{ {cases} }} }}", "bool, ".repeat(41));
    assert_only(&check(&source), "too complex");
}

#[test]
fn long_chains_are_followed_to_their_ends() {
    let methods = each(10_000, |n| format!("func (S) m{n}() {{ self.m{}() }}\n", n + 1));
    let source = format!(
        "struct S {{ n: int }}\n{methods}func (S) m10000() {{ self.n++ }}\nfunc f() {{ let s = S{{}}; s.m0() }}"
    );
    assert_only(&check(&source), "changing method `m0`");

    let globals = each(10_000, |n| format!("let g{n}: int = g{}\n", (n + 1) % 10_000));
    assert_only(&check(&globals), "g9998 -> g9999 -> g0");
}

#[test]
fn each_of_many_lent_globals_is_told_apart() {
    let uses = each(200, |n| format!("var g{n} = 0\nfunc f{n}(x: &int) {{ x = g{n}; f{}(&x) }}\n", n + 1));
    let loans = each(199, |n| format!("f{}(&g{n})\n", n + 1));
    let source = format!("{uses}func f200(x: &int) {{}}\nfunc main() {{ {loans}f0(&g150) }}");
    assert_only(&check(&source), "`g150`");
}

#[test]
fn instances_that_multiply_within_the_limits_are_refused() {
    let levels = each(40, |n| format!("func f{n}[T]() {{ f{0}[[T]](); f{0}[*T]() }}\n", n + 1));
    assert_only(&check(&format!("{levels}func f40[T]() {{}}\nfunc main() {{ f0[int]() }}")), "how much code");
}

#[test]
fn a_type_that_is_too_large_is_reported_once() {
    assert_only(&check("func f(x: &Option[[u8; 1 << 30]]) {}"), "1 GiB");
    let parts = "struct Two[T] { a: T, b: T }\nfunc f(x: &Two[[u8; 600_000_000]]) {}";
    assert_only(&check(parts), "`Two[[u8; 600000000]]` takes 1 GiB");
}
