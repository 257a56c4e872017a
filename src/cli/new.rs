//! `crowc new`

use std::fs;
use std::path::PathBuf;

use indoc::indoc;

use super::Result;
use crate::driver::{Context, Outputs, PROJECT_FILE};

const MANIFEST: &str = indoc! {r#"
    root = "src/main.crow"
    # import_dirs = ["vendor"]
    # dependencies = ["../geometry"]

    [cpp]
    # sources = ["src/glue.cpp"]
    # definitions = ["LEVEL=2"]
    # flags = ["-Wall"]
    # pkg_config = ["zlib"]
"#};

const PROGRAM: &str = indoc! {r#"
    func main() { println("{}", greeting("world")) }

    export func greeting(name: str) -> str { return "Hello, " + name + "!" }
"#};

const TEST: &str = indoc! {r#"
    import app = "main"

    [[test]]
    func greets_by_name() { assert(app.greeting("Ada") == "Hello, Ada!") }
"#};

/// Start a project: a folder with a crow.toml, a program and a test
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowc new hello && cd hello && crowc run")]
pub struct New {
    /// The folder, which must not exist yet
    #[arg(value_name = "NAME", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

impl New {
    pub fn run(&self) -> Result<()> {
        let folder = &self.folder;
        folder.parent().map_or(Ok(()), fs::create_dir_all).or_cannot("create", folder)?;
        for folder in [folder, &folder.join("src"), &folder.join("tests")] {
            fs::create_dir(folder).or_cannot("create", folder)?;
        }
        let mut outputs = Outputs::default();
        for (name, text) in
            [(PROJECT_FILE, MANIFEST), ("src/main.crow", PROGRAM), ("tests/greeting.crow", TEST)]
        {
            outputs.add(&folder.join(name), text.as_bytes())?;
        }
        Ok(outputs.commit()?)
    }
}
