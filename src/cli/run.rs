//! `crowc run`

use std::ffi::OsString;

use super::build::Executable;
use super::{Console, Result};
use crate::driver::{Target, platform};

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
        let mut command = Target::command(self.program.target(), &built.file);
        let name = self.program.target().is_none().then_some(&*file);
        let error = platform::become_program(command.args(&self.arguments), name);
        Err(Target::cannot_start(self.program.target(), &built.file, command.get_program().as_ref(), error)
            .into())
    }
}
