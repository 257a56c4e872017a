//! Each editor gets what it says that it understands.

use serde_json::{Value, json};

use super::editor::{Editor, list, texts};

const SOURCE: &str = indoc::indoc! {"
    struct Point { x: int }
    /// Adds *one*.
    func next(n: int) -> int { return n + 1 }
    func main() {
      let count = next(1)
      count = cuont
    }
"};

fn editor(capabilities: Value) -> (Editor, Value) {
    let (mut editor, offered) = Editor::capable_of(&[("a.crow", SOURCE)], capabilities);
    editor.open("a.crow");
    (editor, offered)
}

fn fixes(editor: &mut Editor, only: Value) -> Value {
    let mut params = editor.at("a.crow", "|cuont");
    params["range"] = json!({ "start": params["position"], "end": params["position"] });
    params["context"] = json!({ "diagnostics": [{ "severity": "new" }], "only": only, "triggerKind": 99 });
    editor.ask("textDocument/codeAction", params)
}

fn completion(editor: &mut Editor, label: &str) -> Value {
    let items = list(&editor.ask_at("completion", "a.crow", "= |cuont"));
    items.into_iter().find(|item| item["label"] == label).unwrap()
}

#[test]
fn an_editor_without_capabilities_gets_the_oldest_forms() {
    let (mut editor, offered) = editor(json!({}));
    assert_eq!((&offered["renameProvider"], &offered["codeActionProvider"]), (&json!(true), &json!(true)));
    let found = editor.diagnostics("a.crow");
    assert!(found.iter().all(|found| found.get("relatedInformation").is_none()));
    assert!(texts(&found.into(), "message").concat().contains("\na.crow:5: "));

    let hover = editor.ask_at("hover", "a.crow", "ne|xt(1)");
    let text = "func next(n: int) -> int\n\nAdds *one*.";
    assert_eq!(hover["contents"], json!({ "kind": "plaintext", "value": text }));
    let signature = &editor.ask_at("signatureHelp", "a.crow", "next(|1)")["signatures"][0];
    assert_eq!(signature["parameters"][0]["label"], "n: int");
    assert_eq!(signature["documentation"], "Adds *one*.");
    assert_eq!(completion(&mut editor, "next")["documentation"], "Adds *one*.");
    assert_eq!(completion(&mut editor, "Point")["kind"], 7);

    let outline = editor.ask("textDocument/documentSymbol", editor.document("a.crow"));
    assert_eq!(texts(&outline, "name"), ["Point", "x", "next", "main"]);
    assert_eq!((&outline[0]["kind"], &outline[1]["containerName"]), (&json!(5), &json!("Point")));
    assert_eq!(editor.show(&outline[0]["location"]), "a.crow:1:struct Point { x: int }");
    assert_eq!(editor.ask("workspace/symbol", json!({ "query": "Point" }))[0]["kind"], 5);
    assert_eq!(fixes(&mut editor, Value::Null), json!([]));
    assert!(editor.requests.is_empty());
}

#[test]
fn an_editor_of_a_later_protocol_gets_what_both_know() {
    let formats = json!(["asciidoc", "markdown", "plaintext"]);
    let (mut editor, offered) = editor(json!({
        "general": { "positionEncodings": ["utf-7", "utf-16"] },
        "workspace": {
            "workspaceEdit": { "documentChanges": true, "resourceOperations": ["copy"], "failureHandling": "retry" },
            "symbol": { "symbolKind": { "valueSet": [23, 99] } },
        },
        "textDocument": {
            "hover": { "contentFormat": ["asciidoc", "plaintext", "markdown"] },
            "completion": {
                "completionItem": { "documentationFormat": formats },
                "completionItemKind": { "valueSet": [22, 99] },
            },
            "signatureHelp": { "signatureInformation": { "documentationFormat": formats } },
            "codeAction": { "codeActionLiteralSupport": {}, "isPreferredSupport": true },
            "rename": { "prepareSupport": true },
            "semanticTokens": { "tokenTypes": ["parameter", "rune"], "tokenModifiers": ["readonly"] },
        },
    }));
    assert_eq!(offered["renameProvider"]["prepareProvider"], true);
    assert_eq!(editor.ask_at("hover", "a.crow", "ne|xt(1)")["contents"]["kind"], "plaintext");
    assert_eq!(completion(&mut editor, "next")["documentation"]["kind"], "markdown");
    assert_eq!(completion(&mut editor, "Point")["kind"], 22);
    assert_eq!(editor.ask("workspace/symbol", json!({ "query": "Point" }))[0]["kind"], 23);

    let mut params = editor.at("a.crow", "next(|1)");
    let shown =
        json!({ "signatures": [{ "label": "", "documentation": { "kind": "asciidoc", "value": "" } }] });
    params["context"] = json!({ "triggerKind": 99, "isRetrigger": true, "activeSignatureHelp": shown });
    let help = editor.ask("textDocument/signatureHelp", params);
    assert_eq!(help["signatures"][0]["documentation"]["kind"], "markdown");

    let legend = json!({ "tokenTypes": ["parameter"], "tokenModifiers": ["readonly"] });
    assert_eq!(offered["semanticTokensProvider"]["legend"], legend);
    let tokens = editor.ask("textDocument/semanticTokens/full", editor.document("a.crow"));
    assert_eq!(tokens["data"], json!([2, 10, 1, 0, 0, 0, 24, 1, 0, 0]));

    assert_eq!(fixes(&mut editor, json!(["refactor", "source.fixAll", "quickfix.other"])), json!([]));
    let fix = &fixes(&mut editor, json!(["refactor", "quickfix"]))[0];
    assert_eq!(fix["isPreferred"], true);
    let document = json!({ "uri": editor.uri("a.crow"), "version": 1 });
    assert_eq!(fix["edit"]["documentChanges"][0]["textDocument"], document);
}

#[test]
fn a_fix_comes_as_a_command_where_literals_are_unknown() {
    let (mut editor, offered) = editor(json!({ "workspace": { "applyEdit": true } }));
    let command = fixes(&mut editor, Value::Null)[0].clone();
    assert_eq!(offered["executeCommandProvider"]["commands"][0], command["command"]);
    editor.ask("workspace/executeCommand", command);
    let request = editor.requests.pop().unwrap();
    assert_eq!(request.method, "workspace/applyEdit");
    let edits = &request.params["edit"]["changes"][editor.uri("a.crow")];
    assert_eq!(editor.edited("a.crow", edits), SOURCE.replace("cuont", "count"));
}
