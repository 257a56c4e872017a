use super::{errors_in, parse};

/// For each way to nest: the text before, what opens a level, the core, and what closes a level.
const NESTS: &[[&str; 4]] = &[
    ["let x = ", "(", "1", ")"],
    ["let x = ", "(1 + ", "1", ")"],
    ["let x = ", "-(", "1", ")"],
    ["let x = ", "!", "a", ""],
    ["let x = ", "[", "1", "]"],
    ["let x = ", "f(", "1", ")"],
    ["let x = ", "a.f(", "1", ")"],
    ["let x = ", "a[", "1", "]"],
    ["let x = ", "m!(", "1", ")"],
    ["let x = ", ".Some(", "1", ")"],
    ["let x = ", "S{a: ", "1", "}"],
    ["let x = ", "", "a", ".b"],
    ["let x = ", "", "a", ".f()"],
    ["let x = ", "", "a", "[0]"],
    ["let x = ", "", "a", "?"],
    ["let x = ", "", "a", " as int"],
    ["let x = ", "(", "a", " as int)"],
    ["let x = ", "f(func() { return ", "1", " })"],
    ["var x: ", "[", "int", "]"],
    ["var x: ", "*", "int", ""],
    ["var x: ", "Option[", "int", "]"],
    ["var x: ", "func() -> ", "int", ""],
    ["var x: ", "func(", "int", ")"],
    ["var x: ", "", "a", ".b"],
    ["", "{\n", "", "}\n"],
    ["", "if a {\n", "", "}\n"],
    ["", "if a {} else {\n", "", "}\n"],
    ["", "loop {\n", "", "}\n"],
    ["", "match a { case _ {\n", "", "} }\n"],
    ["", "m!() {\n", "", "}\n"],
    ["", "defer {\n", "", "}\n"],
    ["", "defer ", "f()", ""],
];

fn nest(&[before, open, core, close]: &[&str; 4], depth: usize) -> String {
    format!("func f() {{\n{before}{}{core}{}\n}}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn nesting_just_under_the_limit_is_accepted() {
    NESTS.iter().for_each(|way| _ = parse(&nest(way, 199)));
}

#[test]
fn nesting_past_the_limit_gets_one_error() {
    let patterns = format!("func f() {{ if case {}_{} = x {{}} }}", ".A(".repeat(300), ")".repeat(300));
    let groups = "[[inline]] {\n".repeat(300) + &"}\n".repeat(300);
    let chains_in_chains = nest(&["let x = ", "(", "a", ".b.b.b.b.b.b)"], 50);
    let ways = NESTS.iter().flat_map(|way| [nest(way, 203), nest(way, 2000)]);
    for text in ways.chain([patterns, groups, chains_in_chains]) {
        let errors = errors_in(&text);
        assert!(
            matches!(&errors[..], [error] if error.contains("nested more than 200")),
            "{:?} for {text:.60}",
            &errors[..errors.len().min(3)]
        );
    }
}

#[test]
fn a_flood_of_brackets_gets_few_errors() {
    for flood in ["(", "[", "{", "{\n", "}", ")", "if a {", "f(func() {", "S{a:", "[[a]]{", "@"] {
        let errors = errors_in(&format!("func f() {{ {}", flood.repeat(20_000)));
        assert!((1..=3).contains(&errors.len()), "{} errors for {flood}", errors.len());
    }
}

#[test]
fn length_is_not_nesting() {
    let (elifs, cases) = (" elif a {}".repeat(10_000), "case 1 {}\n".repeat(10_000));
    let (sum, list) = (" + f(a)".repeat(10_000), "1,".repeat(100_000));
    parse(&format!("func f() {{ if a {{}}{elifs}; match a {{ {cases} }}; x = 1{sum}; x = [{list}] }}"));
}

#[test]
fn stacked_attributes_have_a_limit() {
    let errors = errors_in(&("[[inline]]".repeat(600) + "{ func f() {} }"));
    assert_eq!(errors, ["main.crow:1: more than 500 attributes are stacked here"]);
}
