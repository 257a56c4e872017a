//! `crowc fmt`

use std::io::{self, BufRead, IsTerminal};
use std::path::{Path, PathBuf};

use super::project::{current_project, sources_by_project};
use super::{Console, Failure, Result, print, source_path};
use crate::diagnostic::{Diagnostic, Messages, printable};
use crate::driver::{Disk, Outputs, find_sources};
use crate::format::{diff, format};
use crate::on_large_stack;
use crate::source::Sources;
use crate::syntax::read_source;

/// Lay files and folders out in the standard style
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crowc fmt src\n  crowc fmt --check .\n  crowc fmt < main.crow")]
pub struct Fmt {
    /// Files, or folders to search for them; `-` formats standard input to standard output
    /// [default: the project, unless there is text on standard input]
    #[arg(value_name = "PATH", value_parser = source_path())]
    paths: Vec<PathBuf>,
    /// Change nothing: show a diff, and fail if there is one
    #[arg(long)]
    check: bool,
}

impl Fmt {
    /// A failure on one file does not keep the others from their turn.
    pub fn run(&self, console: &Console) -> Result<()> {
        let mut failed = false;
        for path in self.files()? {
            match on_large_stack(std::slice::from_ref(&path), || self.format_file(&path, console))? {
                Ok(()) => continue,
                Err(failure) => _ = failure.explain(console),
            }
            failed = true;
        }
        if failed { Err(Failure::Reported) } else { Ok(()) }
    }

    /// An editor that pipes its buffer through `crowc fmt` must get that back, in a project too.
    fn files(&self) -> Result<Vec<PathBuf>> {
        let has_input =
            || !io::stdin().is_terminal() && io::stdin().lock().fill_buf().is_ok_and(|it| !it.is_empty());
        if !self.paths.is_empty() {
            Ok(find_sources(&self.paths)?)
        } else if current_project().is_none() || has_input() {
            Ok(vec![Disk::STANDARD_INPUT.into()])
        } else {
            Ok(sources_by_project(&[])?.into_values().flatten().collect())
        }
    }

    fn format_file(&self, path: &Path, console: &Console) -> Result<()> {
        let mut sources = Sources::default();
        let file = read_source(path, &Disk::default(), &mut sources)
            .map_err(|error| report(&[*error], &sources, console))?;
        let text = &sources[file].text;
        let formatted = format(text).map_err(|errors| report(&errors, &sources, console))?;
        if !self.check && path == Disk::STANDARD_INPUT {
            print(formatted)
        } else if formatted == *text {
            Ok(())
        } else if self.check {
            let name = printable(&path.to_string_lossy()).to_string();
            print(diff(&name, text, &formatted)).and(Err(Failure::Reported))
        } else {
            let mut outputs = Outputs::default();
            outputs.add(path, formatted.into_bytes())?;
            Ok(outputs.commit()?)
        }
    }
}

fn report(errors: &[Diagnostic], sources: &Sources, console: &Console) -> Failure {
    let mut messages = Messages::new(console.format());
    messages.add(errors, sources, &Disk::default());
    console.show_messages(&messages);
    Failure::Reported
}
