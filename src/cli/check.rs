//! `crowc check`

use std::hash::BuildHasher;
use std::path::PathBuf;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::project::{for_each_project, sources_by_project};
use super::{Console, Result, SourceOptions, source_path};
use crate::syntax::{Module, Parsed};
use crate::{Analysis, Compiler};

/// Report the mistakes in files and folders, and write nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crowc check main.crow\n  crowc check src tests --message-format short")]
pub struct Check {
    /// Files, or folders to search for them; each file is a program of its own [default: the project]
    #[arg(value_name = "PATH", value_parser = source_path())]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    source_options: SourceOptions,
}

impl Check {
    pub fn run(&mut self, console: &Console) -> Result<()> {
        for_each_project(sources_by_project(&self.paths)?, console, |project, files| {
            self.source_options.enter_project(project, console)?;
            self.source_options.with_compiler(console, |compiler| check_each(compiler, files, |_, _, _| ()))
        })
    }
}

/// Checks each file as a root, and shows `visit` those that are valid, each with the identity of its file.
///
/// A valid program proves its imports valid too, so they need no turn of their own, except for a `main`, which
/// counts only in a root.
pub fn check_each(
    compiler: &mut Compiler,
    files: &[PathBuf],
    mut visit: impl FnMut(PathBuf, &Module, &Analysis) + Send,
) -> Result<()> {
    // Names often follow the order of imports, in which each file would parse all those before it again.
    let mut files: Vec<&PathBuf> = files.iter().collect();
    files.sort_by_cached_key(|file| FxBuildHasher.hash_one(file));
    let mut proven = FxHashSet::default();
    for (index, &file) in files.iter().enumerate() {
        if compiler.loader.identify(file).is_ok_and(|identity| proven.contains(&identity)) {
            continue;
        }
        compiler.check(std::slice::from_ref(file), |analysis, compiler| {
            let (parsed, is_valid) = (&analysis.parsed, analysis.is_valid());
            let is_proven = |module: &&Module| {
                is_valid && !module.built_in && (module.is_root || !has_main(module, parsed))
            };
            for module in parsed.modules.iter().map(|(_, module)| module).filter(is_proven) {
                if let Ok(identity) = compiler.loader.identify(&parsed.sources[module.file].path)
                    && proven.insert(identity.clone())
                {
                    visit(identity, module, &analysis);
                }
            }
            if index + 1 == files.len() {
                // The end of the process frees it all at once.
                std::mem::forget(analysis);
            }
        })?;
    }
    Ok(())
}

fn has_main(module: &Module, parsed: &Parsed) -> bool {
    module.items.iter().any(|&item| &parsed.names[parsed.name_of(item).name] == "main")
}
