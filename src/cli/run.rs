//! `crowc run`

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::build::Executable;
use super::{Console, Result};
use crate::driver::{Error, Target, platform};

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
    pub fn run(&mut self, console: &Console) -> Result<()> {
        let file = self.program.enter_project(console)?;
        let built = self.program.build(&file, console)?;
        let runner = Target::runner(self.program.target());
        let name = runner.is_none().then_some(&*file);
        let mut command = command_for(&built.file, runner);
        let error = platform::become_program(command.args(&self.arguments), name);
        Err(Error::cannot("run", command.get_program().as_ref(), error).into())
    }
}

pub fn command_for(program: &Path, mut runner: Option<Command>) -> Command {
    runner.as_mut().map(|runner| runner.arg(program));
    runner.unwrap_or_else(|| Command::new(program))
}
