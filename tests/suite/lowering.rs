//! Programs too long or too deep to keep as files: lowering must keep them flat, small and right.

use crate::support::Project;

const SAY: &str = "func say(n: int) -> int { return n }\n";

fn output_of(source: &str) -> String {
    Project::new(&[("main.crow", source)]).crowc(&["run", "main.crow"]).ok()
}

fn cpp_of(source: &str) -> String {
    Project::new(&[("main.crow", source)]).crowc(&["main.crow"]).ok()
}

fn deepest(cpp: &str, open: char, close: char) -> i32 {
    let depths = cpp.chars().scan(0, |depth, c| {
        *depth += i32::from(c == open) - i32::from(c == close);
        Some(*depth)
    });
    depths.max().unwrap()
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (1..=count).map(text).collect()
}

#[test]
fn long_chains_come_out_flat() {
    let elifs = each(300, |i| format!("elif say(n) + say(0) == {i} {{ print(\"{i} \") }}\n"));
    let guards = each(300, |i| format!("case {i} if n > 1 {{ print(\"{i} \") }}\n"));
    let alternatives = each(600, |i| format!("\"{i}\", "));
    let sum = each(600, |_| " + n".to_owned());
    let source = format!(
        "{SAY}func main() {{ loop n in [1, 300, 301] {{
            if n == 0 {{}} {elifs} else {{ print(\"none \") }}
            match n {{ {guards} case _ {{ print(\"other \") }} }}
            match format(\"{{}}\", n * 2) {{ case {alternatives} \"\" {{ print(\"in \") }} case _ {{}} }}
            println(\"{{}}\", 0{sum})
        }} }}"
    );
    assert_eq!(output_of(&source), "1 other in 600\n300 300 in 180000\nnone other 180600\n");
    let cpp = cpp_of(&source);
    assert!(deepest(&cpp, '{', '}') < 20 && deepest(&cpp, '(', ')') < 100);
}

#[test]
fn deep_nesting_is_not_multiplied() {
    let opening = each(45, |i| {
        format!(
            "if n < 0 {{}} elif let s = format(\"{{n}}\"); s == \"{i}\" {{ println(\"stop {{s}}\") }} else {{
            match say(n) {{ case -1 {{}} case -2 {{}} case k if say(k) + say(1) == 0 {{}} case _ {{
            loop word in format(\"{{n}}\").words() {{\n"
        )
    });
    let closing = "} } }\n n++ }\n n++\n".repeat(45);
    let source = format!(
        "{SAY}func dive(n: int) {{ {opening} println(\"bottom {{word}}\") {closing} }}
        func main() {{ dive(2); dive(40); dive(99) }}"
    );
    assert_eq!(output_of(&source), "stop 2\nstop 40\nbottom 99\n");
    assert!(deepest(&cpp_of(&source), '{', '}') < 3 * 45 + 40);
}

#[test]
fn many_defers_and_exits_grow_linearly() {
    let source = |count| {
        let steps = each(count, |i| {
            format!("let v{i} = say({i})\ndefer total += v{i}\nif n == {i} {{ return -n }}\n")
        });
        format!(
            "{SAY}var total = 0\nfunc steps(n: int) -> int {{\n{steps} return 0 }}
            func main() {{ println(\"{{}} {{}} {{}} {{total}}\", steps(3), total, steps(0)) }}"
        )
    };
    assert_eq!(output_of(&source(100)), "-3 6 0 5056\n");
    assert!(cpp_of(&source(1000)).len() < 11 * cpp_of(&source(100)).len());
}
