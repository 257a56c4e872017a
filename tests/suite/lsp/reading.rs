//! Hover, definition, references, symbols and semantic tokens.

use serde_json::json;

use super::editor::{Editor, list, texts};
use super::project;

#[test]
fn hover_shows_types_and_documentation() {
    let mut editor = project();
    for (marked, code, doc) in [
        ("var ti|le", "var tile: Square", ""),
        ("names|.push", "var names: [str]", ""),
        ("1.0, |LIMIT", "const LIMIT = 3", ""),
        ("{tile.si|de}", "side: f64", "\n\nThe length of an edge."),
        ("gr|ow", "func (Square) grow(by: f64, times: int)", "\n\nMakes it larger.\n\nChanges `self`."),
        (".R|ed", "Colour.Red", ""),
        ("|shapes.paint", "import \"geo/shapes\"", ""),
    ] {
        let hover = editor.ask_at("hover", "main.crow", marked);
        assert_eq!(hover["contents"]["value"], format!("```crow\n{code}\n```{doc}"));
    }
    assert!(editor.ask_at("hover", "main.crow", "2.|0").is_null());
}

#[test]
fn definitions_are_found_across_modules() {
    let mut editor = project();
    for (marked, expected) in [
        ("|tile.area", "main.crow:7:tile"),
        ("tile.|area", "shapes.crow:11:area"),
        ("shapes.|Square", "shapes.crow:5:Square"),
        ("Square{|side", "main.crow:6:side"),
        ("\"g|eo/", "shapes.crow:1:"),
        ("|shapes.paint", "shapes.crow:1:"),
    ] {
        let location = editor.ask_at("definition", "main.crow", marked);
        assert_eq!(editor.show(&location), expected);
    }
}

#[test]
fn the_library_can_be_read_and_followed() {
    let mut editor = project();
    let location = editor.ask_at("definition", "main.crow", "names.p|ush");
    let library = location["uri"].as_str().unwrap();
    assert_eq!(editor.excerpt(library, &location["range"]), "push");
    let path = lsp_types::Url::parse(library).unwrap().to_file_path().unwrap();
    assert!(path.metadata().unwrap().permissions().readonly());

    editor.open(library);
    let next = editor.ask_at("definition", library, "return .|None");
    assert!(editor.show(&next).starts_with("option.crow:"), "{next}");
    drop(editor);
    assert!(!path.exists());
}

pub fn references(editor: &mut Editor, name: &str, marked: &str, with_declaration: bool) -> String {
    let mut params = editor.at(name, marked);
    params["context"] = json!({ "includeDeclaration": with_declaration });
    let found = list(&editor.ask("textDocument/references", params));
    found.iter().map(|location| editor.show(location)).collect::<Vec<_>>().join(" ")
}

#[test]
fn references_are_found_in_files_that_import_this_one() {
    let mut editor = project();
    assert_eq!(
        references(&mut editor, "geo/shapes.crow", "struct |Square", false),
        "shapes.crow:11:Square shapes.crow:14:Square main.crow:7:Square other.crow:2:Square"
    );
    assert_eq!(
        references(&mut editor, "main.crow", "tile.|area", true),
        "shapes.crow:2:area shapes.crow:11:area shapes.crow:18:area main.crow:10:area"
    );
    assert_eq!(references(&mut editor, "main.crow", "func |main", true), "main.crow:5:main");
    assert_eq!(list(&editor.ask_at("documentHighlight", "main.crow", "var |tile")).len(), 5);
}

#[test]
fn symbols_are_listed() {
    let mut editor = project();
    let outline = editor.ask("textDocument/documentSymbol", editor.document("geo/shapes.crow"));
    assert_eq!(texts(&outline, "name"), ["Shape", "Square", "area", "grow", "Colour", "paint", "hidden"]);
    assert_eq!(texts(&outline[4]["children"], "name"), ["Red", "Green", "Mixed"]);
    let found = list(&editor.ask("workspace/symbol", json!({ "query": "GR" })));
    let shown: Vec<String> = found.iter().map(|symbol| editor.show(&symbol["location"])).collect();
    assert_eq!(shown, ["shapes.crow:14:grow", "shapes.crow:16:Green"]);
}

#[test]
fn semantic_tokens_tell_names_apart() {
    let mut editor = Editor::uninitialised(&[]);
    let started = editor.ask("initialize", json!({ "capabilities": {} }));
    let legend = &started["capabilities"]["semanticTokensProvider"]["legend"]["tokenTypes"];
    editor.set("a.crow", "struct P { é: int }\nfunc f(p: P) { println(\"😀{p.é}\") }");
    let data = list(&editor.ask("textDocument/semanticTokens/full", editor.document("a.crow"))["data"]);
    let show = |token: &[serde_json::Value]| {
        let kind = legend[token[3].as_u64().unwrap() as usize].as_str().unwrap();
        format!("{} {} {} {kind} {}", token[0], token[1], token[2], token[4])
    };
    let expected = [
        "0 7 1 struct 1",
        "0 4 1 property 1",
        "0 3 3 type 4",
        "1 5 1 function 1",
        "0 2 1 parameter 1",
        "0 3 1 struct 0",
        "0 5 7 function 4",
        "0 12 1 parameter 0",
        "0 2 1 property 0",
    ];
    assert_eq!(data.chunks(5).map(show).collect::<Vec<_>>(), expected);
}
