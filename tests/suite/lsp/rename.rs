//! Renames that are made, and those that are refused.

use serde_json::{Value, json};

use super::editor::Editor;
use super::{MAIN, OTHER, SHAPES, project};

pub fn rename(editor: &mut Editor, name: &str, marked: &str, new: &str) -> Result<Value, String> {
    let mut params = editor.at(name, marked);
    params["newName"] = json!(new);
    editor
        .try_ask("textDocument/rename", params)
        .map(|edit| edit["changes"].clone())
        .map_err(|error| error.message)
}

/// The three files of the project after a rename in the first.
fn renamed(marked: &str, new: &str) -> [String; 3] {
    let mut editor = project();
    let changes = rename(&mut editor, "main.crow", marked, new).unwrap();
    ["main.crow", "geo/shapes.crow", "other.crow"].map(|name| editor.edited(name, &changes[editor.uri(name)]))
}

#[test]
fn a_field_is_renamed_everywhere() {
    let main = MAIN.replace("{side}", "{edge: side}").replace("tile.side", "tile.edge");
    assert_eq!(
        renamed("tile.|side", "edge"),
        [main, SHAPES.replace("side", "edge"), OTHER.replace("side", "edge")]
    );
}

#[test]
fn short_forms_are_spelled_out() {
    assert_eq!(
        renamed("let |side", "é")[0],
        MAIN.replace("let side", "let é").replace("{side}", "{side: é}")
    );
    assert_eq!(
        renamed("|shapes.paint", "g")[0],
        MAIN.replace("import ", "import g = ").replace("shapes.", "g.")
    );
}

#[test]
fn a_method_takes_its_requirement_along() {
    assert_eq!(
        renamed("tile.|area", "size"),
        [MAIN, SHAPES, OTHER].map(|text| text.replace("area(", "size("))
    );
}

#[test]
fn a_rename_that_changes_a_meaning_is_refused() {
    let mut editor = project();
    let quiet = "let a = 1\n[[extern(\"C\")]] decl func rand() -> int\nfunc f(b: int) -> int { return min(a, b) }\nfunc g[T](x: T, y: T) -> T { return y }";
    editor.set("quiet.crow", quiet);
    for (name, marked, new, reason) in [
        ("main.crow", "var |names", "tile", "main.crow:9"),
        ("main.crow", "tile.|grow", "_grow", "main.crow:8"),
        ("main.crow", "tile.|grow", "side", "shapes.crow:14"),
        ("main.crow", "var |tile", "loop", "cannot be a name"),
        ("main.crow", "var |tile", "a b", "cannot be a name"),
        ("main.crow", "names.|push", "add", "built in"),
        ("main.crow", "func |main", "start", "where a program starts"),
        ("main.crow", "tile.|area", "to_str", "prints"),
        ("main.crow", "2.|0", "two", "no name here"),
        ("quiet.crow", "f(|b", "a", "`a` would then mean something else (quiet.crow:3)"),
        ("quiet.crow", "func |g", "min", "`min` would then mean something else"),
        ("quiet.crow", "|rand", "random", "foreign name"),
    ] {
        let refusal = rename(&mut editor, name, marked, new).unwrap_err();
        assert!(refusal.contains(reason), "{marked} to {new}: {refusal}");
    }
}
