//! `crowc symbols`: the symbol tree and its semantic register, made visible.

mod identifiers;
mod stats;
mod tables;

use std::path::PathBuf;

use clap::ValueEnum;
use rustc_hash::FxHashSet;

use super::{Console, Failure, Result, SourceOptions, print, source_path};
use crate::Analysis;
use crate::driver::find_sources;
use crate::source::{Sources, Span};
use crate::syntax::Bodies;

const EXAMPLES: &str = indoc::indoc! {"
    Examples:
      crowc symbols main.crow
      crowc symbols src --format dot | dot -Tsvg > scopes.svg
      crowc symbols src --identifiers | sort -u | wc -l"
};

/// Show the symbol table of every scope, with kinds, types and positions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Symbols {
    /// Files, or folders to search for them; what they import is shown too
    #[arg(required = true, value_name = "PATH", value_parser = source_path())]
    paths: Vec<PathBuf>,
    /// How to show them
    #[arg(long, default_value = "tree")]
    format: Format,
    /// Instead, list each occurrence of an identifier on a line, in source order
    #[arg(long, conflicts_with = "stats")]
    identifiers: bool,
    /// Instead, count occurrences, names, scopes, symbols and the bytes of each register
    #[arg(long)]
    stats: bool,
    #[command(flatten)]
    source_options: SourceOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Tree,
    Json,
    Dot,
}

/// The part of a program that is to be listed: the user's files that no earlier program has shown.
struct View<'a> {
    analysis: &'a Analysis,
    sources: &'a Sources,
    /// By file.
    shown: Vec<bool>,
}

impl View<'_> {
    fn shows(&self, span: Span) -> bool {
        span != Span::NONE && self.shown[self.sources.file_at(span.start).index()]
    }

    /// A JSON object with the `file`, `line` and `column` of `span`.
    fn locate(&self, span: Span) -> serde_json::Value {
        let position = self.sources.position(span.start);
        let file = self.sources[position.file].path.to_string_lossy();
        serde_json::json!({ "file": file, "line": position.line, "column": position.column })
    }
}

/// One way to list programs. It is shown each of them, and then asked for its text.
trait Listing: Send {
    fn add(&mut self, view: &View);
    fn finish(&mut self) -> String;
}

impl Symbols {
    /// A program with errors is listed as far as it could be understood.
    pub fn run(&mut self, console: &Console) -> Result<()> {
        let files = find_sources(&self.paths)?;
        self.source_options.enter_project_of(files.first().map(PathBuf::as_path), console)?;
        let mut listing = self.listing()?;
        let mut seen = FxHashSet::default();
        self.source_options.with_compiler(console, |compiler| {
            compiler.bodies = Bodies::WithFile;
            let loader = compiler.loader;
            for file in &files {
                if loader.identify(file).is_ok_and(|identity| seen.contains(&identity)) {
                    continue;
                }
                compiler.check(std::slice::from_ref(file), |analysis, _| {
                    let sources = &analysis.parsed.sources;
                    let shown = sources.iter().map(|(_, file)| {
                        !file.built_in
                            && loader.identify(&file.path).is_ok_and(|identity| seen.insert(identity))
                    });
                    listing.add(&View { analysis: &analysis, sources, shown: shown.collect() });
                })?;
            }
            print(listing.finish())
        })
    }

    fn listing(&self) -> Result<Box<dyn Listing>> {
        let as_json = self.format == Format::Json;
        Ok(match self.format {
            Format::Dot if self.identifiers || self.stats => {
                return Err(Failure::Usage(
                    "`--format dot` draws scopes, not --identifiers or --stats".into(),
                ));
            }
            _ if self.identifiers => Box::new(identifiers::Identifiers { as_json, text: String::new() }),
            _ if self.stats => Box::new(stats::Stats::new(as_json)),
            format => Box::new(tables::Tables::new(format)),
        })
    }
}
