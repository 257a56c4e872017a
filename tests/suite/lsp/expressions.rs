//! Labels, named payloads, tuples, patterns, operators and the functions of a type.

use indoc::indoc;
use serde_json::json;

use super::editor::{Editor, list, texts};
use super::reading::references;
use super::rename::rename;

const FILE: &str = "main.crow";
const PROGRAM: &str = indoc! {r#"
    struct Vec2 { x: int, y: int }
    export enum Role { Idle(control: int, count: u8), Busy(int) }
    proto Source[T: Ord] { var func pull() -> Option[T] }
    proto Sum { func +(other: Self) -> Self }

    /// No length.
    func Vec2.zero() -> Vec2 = Vec2{}
    export func Role.fresh() -> Role = .Busy(0)
    func (Vec2) +(other: Vec2) -> Vec2 = Vec2{x: self.x + other.x}
    func (Vec2) -() -> Vec2 = Vec2{x: -self.x}
    func (Vec2) <(other: Vec2) -> bool = self.x < other.x
    func (Vec2) pull() -> Option[int] = .Some(self.y)
    func twice[T: Sum](a: T) -> T = a + a
    func first[T: Ord, S: Source[T]](source: S) -> Option[T] = source.pull()

    func main() {
      var v = twice(Vec2.zero())
      let pair = (1, ("a", 2.5))
      let role: Role = .Idle(control: 1, count: 2)
      rows: loop i in 0..9 by 3 {
        v += -v+v
        if (v) /* > */ >= v { continue rows }
        match role {
          case .Idle(control: n, count: _), .Busy(n) { println("{n} {i}") }
        }
        // here
      }
      let Vec2{x, y: _} = v
      println("{x} {pair.1.0} {} {}", pair.1.1, first(v))
    }
"#};

fn editor() -> Editor {
    let mut editor = Editor::new(&[(FILE, PROGRAM)]);
    editor.open(FILE);
    editor.expect_clean(FILE);
    editor
}

#[test]
fn hover_shows_the_declaration() {
    let mut editor = editor();
    for (marked, code) in [
        ("twice(Vec2.|zero", "func Vec2.zero() -> Vec2"),
        ("v |+= ", "func (Vec2) +(other: Vec2) -> Vec2"),
        ("|-v+v", "func (Vec2) -() -> Vec2"),
        ("-v+|v", "var v: Vec2"),
        ("-v|+v", "var v: Vec2"),
        (">|= v", "func (Vec2) <(other: Vec2) -> bool"),
        ("a |+ a", "func +(other: Self) -> Self"),
        ("continue |rows", "rows: loop"),
        ("|count: 2", "count: u8"),
        (".|Idle(control: 1", "Role.Idle(control: int, count: u8)"),
        (".Busy(|n)", "n: int"),
        ("pair.|1.1", "1: (str, f64)"),
        ("pair.1.|1", "1: f64"),
        ("{pair.1.|0}", "0: str"),
        ("Option[|T] }", "T: Ord"),
        ("-> |Self", "Self"),
    ] {
        let hover = editor.ask_at("hover", FILE, marked);
        let text = hover["contents"]["value"].as_str().expect(marked);
        assert_eq!(text.lines().nth(1), Some(code), "{marked}");
    }
}

#[test]
fn definitions_and_references_are_found() {
    let mut editor = editor();
    for (marked, declared, uses) in [
        ("continue |rows", "20:rows", "22:rows"),
        ("|control: n", "2:control", "19:control 24:control"),
        (".Busy(|n)", "24:n", "24:n 24:n"),
        ("twice(Vec2.|zero", "7:zero", "17:zero"),
        ("v |+= ", "9:+", "13:+ 21:+= 21:+"),
        (">|= v", "11:<", "22:>="),
        ("source.|pull", "3:pull", "14:pull"),
    ] {
        let location = editor.ask_at("definition", FILE, marked);
        assert_eq!(editor.show(&location).replace("main.crow:", ""), declared);
        assert_eq!(references(&mut editor, FILE, marked, false).replace("main.crow:", ""), uses);
    }
}

#[test]
fn names_are_renamed_and_operators_are_not() {
    let mut editor = editor();
    let in_pattern = PROGRAM.replace("Vec2{x, ", "Vec2{x: z, ").replace("{x} ", "{z} ");
    let field = PROGRAM.replace("x:", "z:").replace(".x", ".z").replace("{x, ", "{z: x, ");
    for (marked, expected) in [
        ("|rows:", PROGRAM.replace("rows", "z")),
        ("|control: 1", PROGRAM.replace("control", "z")),
        (".Busy(|n)", PROGRAM.replace(": n,", ": z,").replace("(n)", "(z)").replace("{n}", "{z}")),
        ("Vec2.|zero", PROGRAM.replace("zero", "z")),
        ("(Vec2) |pull", PROGRAM.replace("pull", "z")),
        ("{|x} ", in_pattern),
        ("{ |x: int", field),
    ] {
        let changes = rename(&mut editor, FILE, marked, "z").unwrap();
        assert_eq!(editor.edited(FILE, &changes[editor.uri(FILE)]), expected);
    }
    let both = "struct S {}\nfunc (S) next() -> Option[int] = .None\nfunc (S) iter() -> S = self";
    editor.set("both.crow", both);
    for (file, marked, reason) in [
        (FILE, "v |+= ", "an operator"),
        (FILE, "-> |Self", "the type that meets"),
        ("both.crow", "|next", "loop"),
    ] {
        let refusal = rename(&mut editor, file, marked, "z").unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn half_typed_lines_are_completed() {
    let mut editor = editor();
    for (line, expected) in [
        ("v.|", "pull x y"),
        ("let w = Vec2.|", "zero"),
        ("let w: Vec2 = .|", "zero"),
        ("let r: Role = .|", "Busy Idle fresh"),
        ("if case .| = role {}", "Busy Idle"),
        ("let part = pair.|", "0 1"),
        ("let part = pair.1.|", "0 1"),
        ("let Vec2{|} = v", "x y"),
        ("if case Vec2{x: 0, |} = v {}", "x y"),
        ("inner: loop { break | }", "inner rows"),
        ("let f = func(w: Vec2) = w.|", "pull x y"),
        ("if [v].any(func(w) = w.|", "pull x y"),
        ("let r: Role = if i == 0 { .|", "Busy Idle fresh"),
    ] {
        editor.set(FILE, &PROGRAM.replace("// here", &line.replace('|', "")));
        let found = editor.ask_at("completion", FILE, &format!("    {line}\n"));
        assert_eq!(texts(&found, "label").join(" "), expected, "{line}");
    }
    for (line, expected) in [
        ("let r = Role.Idle(|)", "control:"),
        ("let r: Role = .Idle(control: 1, |", "count:"),
        ("if case .Idle(control: a, |) = role {}", "count:"),
        ("if case .Idle(|) = role {}", "control:"),
    ] {
        editor.set(FILE, &PROGRAM.replace("// here", &line.replace('|', "")));
        let found = editor.ask_at("completion", FILE, &format!("    {line}\n"));
        assert_eq!(found[0]["label"], expected, "{line}");
    }
    editor.set(FILE, &PROGRAM.replace("// here", "let r = Role.Idle(control: 1, "));
    let help = editor.ask_at("signatureHelp", FILE, "Role.Idle(control: 1, |");
    assert_eq!(help["signatures"][0]["label"], "Role.Idle(control: int, count: u8)");
    assert_eq!(help["activeParameter"], 1);
}

#[test]
fn the_outline_and_the_tokens_know_their_kinds() {
    let mut editor = editor();
    let outline = list(&editor.ask("textDocument/documentSymbol", editor.document(FILE)));
    let shown = |at: usize| json!([outline[at]["detail"], outline[at]["name"], outline[at]["kind"]]);
    assert_eq!([shown(4), shown(6)], [json!(["Vec2", "zero", 12]), json!(["Vec2", "+", 6])]);
    assert_eq!(texts(&outline[1]["children"][0]["children"], "name"), ["control", "count"]);

    editor.set("a.crow", "enum E { A(n: E) }\nfunc (E) -() -> E = -self");
    let data = list(&editor.ask("textDocument/semanticTokens/full", editor.document("a.crow"))["data"]);
    let (of_enum, property, variant) = (3, 6, 7);
    let kinds = Vec::from_iter(data.chunks(5).map(|token| token[3].as_u64().unwrap()));
    assert_eq!(kinds, [of_enum, variant, property, of_enum, of_enum, of_enum]);
}
