//! `crowc run`

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::build::Executable;
use super::{Console, Result};
use crate::driver::Error;

/// Build a program and run it; its input, output and exit status are its own
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  crowc run hello.crow\n  crowc run count.crow --release -- words.txt")]
pub struct Run {
    #[command(flatten)]
    program: Executable,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

impl Run {
    /// The program takes over this process, so that signals and the terminal reach it directly.
    pub fn run(&mut self, console: &Console) -> Result<()> {
        let file = self.program.enter_project(console)?;
        let built = self.program.build(&file, console)?;
        let error = Command::new(&built.file).arg0(file).args(&self.arguments).exec();
        Err(Error::cannot("run", &built.file, error).into())
    }
}
