//! The server reads `crow.toml`.

use serde_json::json;

use super::editor::Editor;

#[test]
fn a_file_gets_the_folders_of_its_project_and_follows_changes_to_it() {
    let mut editor = Editor::new(&[
        ("app/crow.toml", "root = 'main.crow'\ndependencies = ['../shapes']"),
        ("app/main.crow", "import \"shapes\"\nfunc main() { println(\"{}\", shapes.SIDES) }"),
        ("shapes/crow.toml", "root = 'src/shapes.crow'"),
        ("shapes/src/shapes.crow", "export const SIDES = 4"),
    ]);
    editor.open("app/main.crow");
    editor.expect_clean("app/main.crow");

    editor.project.write("app/crow.toml", "root = 'main.crow'\ndependences = ['../shapes']");
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    let mistakes = editor.diagnostics("app/crow.toml");
    assert_eq!(editor.excerpt("app/crow.toml", &mistakes[0]["range"]), "dependences");
    assert_eq!(editor.diagnostics("app/main.crow")[0]["code"], "E0003");
}
