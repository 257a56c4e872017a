//! A real editor, and the files that are made for editors.

use crowc::syntax::token::TokenKind;
use serde_json::Value;

use super::{MAIN, OTHER, SHAPES};
use crate::support::{Project, Run, needs_tool};

#[test]
fn neovim_works_as_the_manual_sets_it_up() {
    if !needs_tool("nvim") {
        return;
    }
    let manual = include_str!("../../../docs/editors.md");
    let blocks: Vec<&str> =
        manual.split("```lua").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let init = format!("if vim.fn.has('nvim-0.11') == 1 then {} else {} end", blocks[0], blocks[1]);
    let files =
        [("main.crow", MAIN), ("geo/shapes.crow", SHAPES), ("other.crow", OTHER), ("init.lua", &init)];
    let project = Project::new(&files);
    project.write("session.lua", include_str!("session.lua"));
    project.write(".git/HEAD", "");
    let mut neovim = project
        .command("nvim", &["--headless", "-n", "-i", "NONE", "-u", "init.lua", "-c", "luafile session.lua"]);
    neovim
        .env("XDG_CACHE_HOME", project.path(".cache"))
        .env("XDG_STATE_HOME", project.path(".state"))
        .ran()
        .ok();

    assert_eq!(project.read("main.crow"), MAIN.replace("Square", "Tile"));
    assert_eq!(project.read("other.crow"), OTHER.replace("Square", "Tile"));
}

#[test]
fn the_textmate_grammar_knows_every_keyword() {
    let grammar: Value =
        serde_json::from_str(include_str!("../../../editors/vscode/crow.tmLanguage.json")).unwrap();
    let patterns = grammar["patterns"].as_array().unwrap().iter().filter_map(|rule| rule["match"].as_str());
    let patterns = patterns.collect::<Vec<_>>().join(" ").replace("\\b", " ");
    let words: Vec<&str> = patterns.split(|c: char| !c.is_alphabetic()).collect();
    for keyword in TokenKind::KEYWORDS {
        assert!(words.contains(keyword), "{keyword}");
    }
}
