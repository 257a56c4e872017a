//! One program of plain arithmetic, of any length, in several languages. Its functions call each other as a binary
//! tree, so all are reachable, and every version prints the same number.

use indoc::formatdoc;

const LINES_PER_FUNCTION: f64 = 21.6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Crow,
    /// It is C++ too.
    C,
    Go,
    Nim,
}

pub fn program(language: Language, lines: usize) -> String {
    let count = (lines as f64 / LINES_PER_FUNCTION).round().max(1.0) as usize;
    let (head, main) = match language {
        Language::Crow => ("module prog\n", "func main() { println(\"{}\", step0(1, 2)) }"),
        Language::C => (
            "#include <stdio.h>\ntypedef long long i64;\n",
            "int main(void) { printf(\"%lld\\n\", step0(1, 2)); return 0; }",
        ),
        Language::Go => ("package main\n", "func main() { println(step0(1, 2)) }"),
        Language::Nim => ("", "echo step0(1, 2)"),
    };
    let mut text = format!("{head}\n");
    for n in (0..count).rev() {
        if n == count - 1 || n % 10 == 9 {
            text += &point(language, n / 10);
        }
        text += &respelled(&function(language, n, count), language);
    }
    text + main + "\n"
}

fn point(language: Language, n: usize) -> String {
    match language {
        Language::Crow => format!("struct Point{n} {{\n    x: i64\n    y: i64\n    z: i64\n}}\n\n"),
        Language::C => format!("typedef struct {{\n    i64 x;\n    i64 y;\n    i64 z;\n}} Point{n};\n\n"),
        Language::Go => format!("type Point{n} struct {{\n    x int64\n    y int64\n    z int64\n}}\n\n"),
        Language::Nim => format!("type Point{n} = object\n    x: int64\n    y: int64\n    z: int64\n\n"),
    }
}

/// With each language's words, but C's punctuation.
fn function(language: Language, n: usize, count: usize) -> String {
    let (k, ty) = (n % 97 + 2, format!("Point{}", n / 10));
    let fields = format!("x: a + {k}, y: b * 3, z: a + b");
    let (head, point, var, zero, repeat) = match language {
        Language::Crow => (
            format!("func step{n}(a: i64, b: i64) -> i64 {{"),
            format!("let p = {ty}{{{fields}}}"),
            "var",
            ": i64",
            "loop",
        ),
        Language::C => (
            format!("i64 step{n}(i64 a, i64 b) {{"),
            format!("{ty} p = {{a + {k}, b * 3, a + b}}"),
            "i64",
            "",
            "while",
        ),
        Language::Go => (
            format!("func step{n}(a int64, b int64) int64 {{"),
            format!("var p = {ty}{{{fields}}}"),
            "var",
            " int64",
            "for",
        ),
        Language::Nim => (
            format!("proc step{n}(a: int64, b: int64): int64 ="),
            format!("let p = {ty}({fields})"),
            "var",
            ": int64",
            "while",
        ),
    };
    let call = |callee: usize, a: &str, b: &str| {
        if callee < count { format!("step{callee}({a}, {b})") } else { format!("{a} + {b}") }
    };
    let (left, right, salt) =
        (call(2 * n + 1, "s % 1000", "i"), call(2 * n + 2, "t % 1000", "p.z % 100"), n + 1);
    formatdoc! {"
        {head}
            {point};
            {var} s = p.x * {k} + p.y;
            {var} i{zero} = 0;
            {repeat} (i < b % 7 + 3) {{
                if ((s + i) % 2 == 0) {{
                    s = s / 2 + p.z * i;
                }} else {{
                    s = (s * 3 + {salt}) % 1000003;
                }}
                i = i + 1;
            }}
            {var} t = {left};
            {var} u = {right};
            if (t > u) {{
                t = t - u + p.x;
            }}
            s = s + t * 2 + u;
            return s % 1000003;
        }}

    "}
}

fn respelled(function: &str, language: Language) -> String {
    if language == Language::C {
        return function.to_owned();
    }
    let lines = function.lines().map(|line| match line.strip_suffix(") {") {
        Some(head) if line.starts_with(' ') => head.replacen('(', "", 1) + " {\n",
        _ => line.trim_end_matches(';').to_owned() + "\n",
    });
    if language != Language::Nim {
        return lines.collect();
    }
    let indented: String = lines.filter(|line| line.trim() != "}").collect();
    indented.replace("} else", "else").replace(" {", ":").replace('%', "mod").replace('/', "div")
}
