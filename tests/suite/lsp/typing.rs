//! Completion and signature help, on lines that are half typed.

use serde_json::Value;

use super::editor::{Editor, texts};
use super::{MAIN, project};

/// Asks about the `|` in a line that is put into the middle of `main`.
fn typed(editor: &mut Editor, method: &str, line: &str) -> Value {
    let text =
        MAIN.replace("  println(", &format!("  {}\n  let later = 1\n  println(", line.replace('|', "")));
    editor.set("main.crow", &text);
    editor.ask_at(method, "main.crow", &format!("  {line}\n"))
}

#[test]
fn members_and_variants_are_completed() {
    let mut editor = project();
    let (square, colours) = ("area grow side", "Green Mixed Red");
    for (line, expected) in [
        ("tile.|", square),
        ("tile.gr|", square),
        ("tile.|grow(1.0, 2)", square),
        ("let x = 1.0 + max(2.0, [tile][0].|", square),
        ("if tile.|", square),
        ("println(\"{tile.|}\")", square),
        ("let p: *shapes.Square = &tile; p.|", square),
        ("let s: shapes.Shape = tile; s.|", "area"),
        ("[tile].map(func(t) { return t.| })", square),
        ("let t = shapes.Square{|", "side"),
        ("shapes.|", "Colour Shape Square paint"),
        ("let c: shapes.|", "Colour Shape Square paint"),
        ("shapes.Colour.|", colours),
        ("shapes.paint(tile, .|", colours),
        ("let c: shapes.Colour = .|", colours),
        ("let c: [Option[shapes.Colour]] = [.Some(.M|", colours),
        ("if shapes.Colour.Red == .|", colours),
        ("match shapes.Colour.Red {\n    case .|\n  }", colours),
        ("if case .| = names.pop() {}", "None Some"),
        ("let n = u8.|", "MAX MIN"),
        ("// tile.|", ""),
        ("let s = \"tile.|\"", ""),
        ("let fresh|", ""),
    ] {
        assert_eq!(texts(&typed(&mut editor, "completion", line), "label").join(" "), expected, "{line}");
    }
}

#[test]
fn only_what_can_be_used_is_offered() {
    let mut editor = project();
    for (line, offered, withheld) in [
        ("let own = |", "tile side shapes LIMIT main min println u16 func", "own later hidden take_from"),
        ("names.|", "push join len", "_data_of"),
        ("let a: [int; 1] = [1]; a.|", "len sort", "push join"),
    ] {
        let labels = texts(&typed(&mut editor, "completion", line), "label");
        let is_offered = |name: &str| labels.iter().any(|label| label == name);
        assert!(
            offered.split(' ').all(is_offered) && !withheld.split(' ').any(is_offered),
            "{line}: {labels:?}"
        );
    }
}

#[test]
fn signature_help_marks_the_argument() {
    let mut editor = project();
    for (line, expected) in [
        ("tile.grow(|", "by: f64"),
        ("tile.grow(1.0, |", "times: int"),
        ("tile.grow(1.0 |, 2)", "by: f64"),
        ("tile.grow(max(1.0, 2.0), 1 + |)", "times: int"),
        ("tile.grow(tile.|, 1)", "by: f64"),
        ("tile.grow(max(1.0, |", "b: T"),
        ("shapes.paint(tile, .Mixed(1, |", "int"),
        ("if names.contains(\"a, (|b\"", "x: T"),
        ("println(\"{} {}\", 1, |", "..."),
        ("let f = func(é: u8, b: str) {}; f(1, |", "str"),
    ] {
        let help = typed(&mut editor, "signatureHelp", line);
        let signature = &help["signatures"][0];
        let label: Vec<u16> = signature["label"].as_str().expect(line).encode_utf16().collect();
        let bounds = &signature["parameters"][help["activeParameter"].as_u64().unwrap() as usize]["label"];
        let [start, end] = [0, 1].map(|index| bounds[index].as_u64().unwrap() as usize);
        assert_eq!(String::from_utf16_lossy(&label[start..end]), expected, "{line}");
    }
    assert!(typed(&mut editor, "signatureHelp", "tile.grow(1.0, 2)|").is_null());
}
