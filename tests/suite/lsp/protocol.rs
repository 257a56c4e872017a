//! Diagnostics, the life cycle, and requests that make no sense.

use std::fs::File;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use super::editor::{Editor, position};
use super::{MAIN, SHAPES, project};
use crate::support::{CROWC, Project};

#[test]
fn diagnostics_follow_edits_and_come_with_fixes() {
    let mut editor = project();
    editor.replace("main.crow", "names.push", "nmaes.push");
    let [found] = &editor.diagnostics("main.crow")[..] else { panic!("not one diagnostic") };
    assert_eq!(editor.excerpt("main.crow", &found["range"]), "nmaes");
    assert_eq!((&found["code"], &found["severity"]), (&json!("E0200"), &json!(1)));

    let mut params = editor.document("main.crow");
    (params["range"], params["context"]) = (found["range"].clone(), json!({ "diagnostics": [] }));
    let actions = editor.ask("textDocument/codeAction", params);
    assert_eq!(actions[0]["title"], "Replace `nmaes` with `names`");
    assert_eq!(editor.edited("main.crow", &actions[0]["edit"]["changes"][editor.uri("main.crow")]), MAIN);

    editor.set("main.crow", &MAIN.replace("var names", "let names"));
    let found = editor.diagnostics("main.crow");
    assert_eq!(editor.show(&found[0]["relatedInformation"][0]["location"]), "main.crow:9:names");
}

#[test]
fn an_unsaved_import_counts_until_it_is_closed() {
    let mut editor = project();
    editor.set("geo/shapes.crow", &SHAPES.replace("export func paint", "func paint"));
    assert_eq!(editor.diagnostics("main.crow").len(), 1);
    editor.replace("geo/shapes.crow", "func paint", "export func paint");
    editor.expect_clean("main.crow");
    editor.replace("geo/shapes.crow", "Red", "Blue");
    assert_eq!(editor.diagnostics("main.crow").len(), 1);
    editor.tell("textDocument/didClose", editor.document("geo/shapes.crow"));
    editor.expect_clean("main.crow");
}

#[test]
fn errors_in_files_that_are_not_open_are_shown_and_cleared() {
    let mut editor = project();
    editor.project.write("geo/shapes.crow", format!("{SHAPES}let x: int = true"));
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.diagnostics("geo/shapes.crow").len(), 1);
    editor.tell("textDocument/didClose", editor.document("main.crow"));
    editor.expect_clean("geo/shapes.crow");
}

#[test]
fn included_new_and_unnamed_files_are_understood() {
    let whole = "#include \"part.crow\"\nimport \"tools\"\nfunc base() -> int { return tools.ONE }";
    let part = "func more() -> int { return base() }";
    let mut editor = Editor::new(&[
        ("whole.crow", whole),
        ("part.crow", part),
        ("vendor/tools.crow", "export const ONE = 1"),
    ]);
    editor.open("part.crow");
    editor.expect_clean("part.crow");

    for name in ["new/never saved.crow", "untitled:Untitled-1"] {
        editor.set(name, "\u{feff}let a = missing\r\nlet b = \"😀\" + absent\r\n");
        let found = editor.diagnostics(name);
        let causes: Vec<String> = found.iter().map(|found| editor.excerpt(name, &found["range"])).collect();
        assert_eq!(causes, ["missing", "absent"]);
    }
}

#[test]
fn formatting_touches_only_untidy_lines() {
    let mut editor = project();
    let mut params = editor.document("main.crow");
    params["options"] = json!({ "tabSize": 8, "insertSpaces": false });
    editor.replace("main.crow", "  let side = 2.0", "let side=2.0");
    let edits = editor.ask("textDocument/formatting", params.clone());
    assert_eq!(editor.excerpt("main.crow", &edits[0]["range"]), "let side=2.0\n");
    assert_eq!(editor.edited("main.crow", &edits), MAIN);
    editor.replace("main.crow", "2.0", "(");
    assert_eq!(editor.ask("textDocument/formatting", params), Value::Null);
}

#[test]
fn the_life_cycle_is_kept() {
    let mut editor = Editor::uninitialised(&[]);
    let code = |editor: &mut Editor, method| {
        editor.try_ask(method, json!({ "capabilities": {} })).err().map(|error| error.code)
    };
    assert_eq!(code(&mut editor, "textDocument/hover"), Some(-32002));
    assert_eq!(code(&mut editor, "initialize"), None);
    assert_eq!(code(&mut editor, "initialize"), Some(-32600));
    assert_eq!(code(&mut editor, "no/such"), Some(-32601));
    assert_eq!(code(&mut editor, "textDocument/hover"), Some(-32602));
    editor.tell("textDocument/didOpen", json!(7));
    assert_eq!(code(&mut editor, "shutdown"), None);
    assert_eq!(code(&mut editor, "textDocument/hover"), Some(-32600));
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::new(&[]).exit(), Some(1));
}

#[test]
fn a_bad_message_gets_its_error_and_the_session_goes_on() {
    let frame = |body: &str| format!("Content-Length: {}\r\n\r\n{body}", body.len());
    let call = |fields: &str| frame(&format!(r#"{{"jsonrpc":"2.0",{fields}}}"#));
    let exchanges = [
        (frame("{ not JSON"), Some("null -32700")),
        (call(r#""id":1,"method":"initialize","params":{"capabilities":{}}"#), Some("1 null")),
        (frame(""), Some("null -32700")),
        ("Content-Length: many\r\n\r\n{}".to_owned(), Some("null -32700")),
        (frame("[]"), Some("null -32600")),
        (frame(r#"{"id":2,"method":"shutdown"}"#), Some("2 -32600")),
        (call(r#""id":"three""#), Some("\"three\" -32600")),
        (call(r#""method":4"#), Some("null -32600")),
        (call(r#""id":[5],"method":"shutdown""#), Some("null -32600")),
        (call(r#""id":null,"error":{"code":-32700,"message":""}"#), None),
        (call(r#""id":6,"method":"workspace/symbol","params":{"query":"\ud83d \\ud83d"}"#), Some("6 null")),
        (call(r#""id":7000000000,"method":"shutdown""#), Some("7000000000 null")),
    ];
    let project = Project::new(&[("input", &exchanges.iter().map(|(sent, _)| &**sent).collect::<String>())]);
    let input = File::open(project.path("input")).unwrap();
    let output =
        String::from_utf8(project.command(CROWC, &["lsp"]).stdin(input).output().unwrap().stdout).unwrap();
    let answers = output.split("Content-Length: ").skip(1).map(|frame| {
        let answer: Value = serde_json::from_str(frame.split_once("\r\n\r\n").unwrap().1).unwrap();
        format!("{} {}", answer.get("id").unwrap(), answer["error"]["code"])
    });
    assert_eq!(Vec::from_iter(answers), Vec::from_iter(exchanges.iter().filter_map(|&(_, answer)| answer)));
}

#[test]
fn the_server_ends_with_the_editors_process() {
    let mut process = Command::new("sleep").arg("600").spawn().unwrap();
    let mut editor = Editor::uninitialised(&[]);
    editor.ask("initialize", json!({ "processId": process.id(), "capabilities": {} }));
    process.kill().unwrap();
    process.wait().unwrap();
    assert_eq!(editor.wait(), Some(1));
}

#[test]
fn two_buffers_of_one_file_are_kept_apart() {
    let mut editor = Editor::new(&[("real.crow", "let a = missing\n")]);
    symlink("real.crow", editor.project.path("link.crow")).unwrap();
    let causes = |editor: &mut Editor, name| {
        let found = editor.diagnostics(name);
        found.iter().map(|found| editor.excerpt(name, &found["range"])).collect::<Vec<_>>()
    };
    editor.open("real.crow");
    assert_eq!(causes(&mut editor, "real.crow"), ["missing"]);
    editor.set("link.crow", "\nlet other = absent\n");
    assert_eq!(causes(&mut editor, "link.crow"), ["absent"]);
    assert_eq!(causes(&mut editor, "real.crow"), ["missing"]);

    editor.replace("real.crow", "missing", "true");
    editor.expect_clean("real.crow");
    assert_eq!(causes(&mut editor, "link.crow"), ["absent"]);
    let declaration = editor.ask_at("definition", "link.crow", "ot|her");
    assert_eq!(editor.show(&declaration), "link.crow:2:other");

    editor.tell("textDocument/didClose", editor.document("real.crow"));
    editor.expect_clean("real.crow");
    assert_eq!(causes(&mut editor, "link.crow"), ["absent"]);
    std::fs::remove_file(editor.project.path("link.crow")).unwrap();
    editor.replace("link.crow", "absent", "gone");
    assert_eq!(causes(&mut editor, "link.crow"), ["gone"]);
}

#[test]
fn errors_move_to_the_address_under_which_their_file_is_opened() {
    let mut editor = Editor::new(&[("main.crow", "import \"real\""), ("real.crow", "let a = missing")]);
    symlink("real.crow", editor.project.path("link.crow")).unwrap();
    editor.open("main.crow");
    assert_eq!(editor.diagnostics("real.crow").len(), 1);
    editor.open("link.crow");
    assert_eq!(editor.diagnostics("link.crow").len(), 1);
    editor.expect_clean("real.crow");
}

const METHODS: [&str; 11] = [
    "hover",
    "definition",
    "references",
    "documentHighlight",
    "completion",
    "signatureHelp",
    "documentSymbol",
    "semanticTokens/full",
    "codeAction",
    "formatting",
    "rename",
];

/// Only a rename may be refused, and none may meet a fault.
fn ask_everything(editor: &mut Editor, name: &str, position: Value) {
    let params = json!({
        "textDocument": { "uri": editor.uri(name) },
        "position": position,
        "range": { "start": position, "end": position },
        "context": { "includeDeclaration": true, "diagnostics": [], "triggerKind": 1, "isRetrigger": false },
        "options": { "tabSize": 2, "insertSpaces": true },
        "newName": "fresh",
    });
    for method in METHODS {
        if let Err(error) = editor.try_ask(&format!("textDocument/{method}"), params.clone()) {
            assert_eq!((method, error.code), ("rename", -32803), "at {position} in\n{}", editor.text(name));
        }
    }
}

#[test]
fn any_request_at_any_place_in_damaged_code_is_answered() {
    let mut editor = project();
    for name in ["main.crow", "missing.crow", "geo", "other-scheme:/main.crow"] {
        ask_everything(&mut editor, name, json!({ "line": u32::MAX, "character": u32::MAX }));
    }
    let mut random = fastrand::Rng::with_seed(8);
    for (name, text) in [("geo/shapes.crow", SHAPES), ("main.crow", MAIN)] {
        for _ in 0..10 {
            let mut letters: Vec<char> = text.chars().collect();
            let start = random.usize(..letters.len());
            letters.drain(start..letters.len().min(start + random.usize(..40)));
            let (before, damaged) = (String::from_iter(&letters[..start]), String::from_iter(&letters));
            editor.set(name, &damaged);
            ask_everything(&mut editor, name, position(&damaged, before.len()));
        }
        editor.set(name, text);
    }
}
